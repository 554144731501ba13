//! Panels and other flat things over the picture.

use std::sync::Arc;

use egui::epaint::{Mesh, Primitive, Vertex};
use egui::{ClippedPrimitive, Color32, ColorImage, pos2};

use crate::gpu::UiFrame;
use crate::{Error, Pixel, Rect};

/// The longest side of an image that every Vulkan device takes.
const LONGEST_ATLAS_SIDE: u32 = 4096;

/// Textured triangles in the window's physical pixels, as egui and Dear ImGui make them. All share one image, the atlas.
/// Colours are sRGB, multiplied by their alpha.
#[derive(Clone)]
pub struct Overlay {
    primitives: Vec<ClippedPrimitive>,
    atlas: Arc<ColorImage>,
}

/// A corner of an [`Overlay`]'s triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OverlayVertex {
    /// From the window's top left.
    pub position: [f32; 2],
    /// In the atlas, from 0 to 1.
    pub uv: [f32; 2],
    /// Multiplies the atlas's colour.
    pub color: [u8; 4],
}

impl Default for Overlay {
    /// No triangles, and a white atlas.
    fn default() -> Self {
        Self {
            primitives: Vec::new(),
            atlas: Arc::new(ColorImage::filled([1, 1], Color32::WHITE)),
        }
    }
}

impl std::fmt::Debug for Overlay {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Overlay").finish_non_exhaustive()
    }
}

impl Overlay {
    /// Replaces the atlas. It has four bytes a pixel, row by row, and sides of 1 to 4096 pixels.
    pub fn set_atlas(&mut self, size: [u32; 2], rgba: &[u8]) -> Result<(), Error> {
        let fits = size
            .iter()
            .all(|side| (1..=LONGEST_ATLAS_SIDE).contains(side));
        let [width, height] = size.map(|side| side as usize);
        if !fits || rgba.len() != width * height * 4 {
            return Err(Error::Unsupported(format!(
                "an atlas has sides of 1 to {LONGEST_ATLAS_SIDE} pixels, and four bytes for each pixel"
            )));
        }
        self.atlas = Arc::new(ColorImage::from_rgba_premultiplied([width, height], rgba));
        Ok(())
    }

    /// Removes the triangles, and keeps the atlas.
    pub fn clear(&mut self) {
        self.primitives.clear();
    }

    /// Adds triangles over those so far, three indices each. They show only inside `clip`.
    pub fn add(
        &mut self,
        clip: Rect,
        vertices: impl IntoIterator<Item = OverlayVertex>,
        indices: &[u32],
    ) -> Result<(), Error> {
        let vertex = |vertex: OverlayVertex| {
            let [red, green, blue, alpha] = vertex.color;
            Vertex {
                pos: vertex.position.into(),
                uv: vertex.uv.into(),
                color: Color32::from_rgba_premultiplied(red, green, blue, alpha),
            }
        };
        let mesh = Mesh {
            vertices: vertices.into_iter().map(vertex).collect(),
            indices: indices.to_vec(),
            ..Mesh::default()
        };
        if !mesh.is_valid() || !indices.len().is_multiple_of(3) {
            let reason = "an overlay's triangle needs three indices, each of one of its vertices";
            return Err(Error::Unsupported(reason.into()));
        }
        // Vulkan takes no scissor that starts before the image, or whose end overflows.
        let reachable = Rect::new((0, 0), (i32::from(u16::MAX), i32::from(u16::MAX)));
        if let Some(clip) = clip.intersection(reachable).filter(|_| !indices.is_empty()) {
            let corner = |pixel: Pixel| pos2(pixel.x as f32, pixel.y as f32);
            self.primitives.push(ClippedPrimitive {
                clip_rect: egui::Rect::from_min_max(
                    corner(clip.min()),
                    corner(clip.max()) + egui::Vec2::splat(1.0),
                ),
                primitive: Primitive::Mesh(mesh),
            });
        }
        Ok(())
    }

    pub(super) fn frame(&self) -> UiFrame<'_> {
        UiFrame {
            primitives: &self.primitives,
            atlas: &self.atlas,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_gpu_could_not_read_is_refused() {
        let mut overlay = Overlay::default();
        let corner = OverlayVertex {
            position: [0.0; 2],
            uv: [0.0; 2],
            color: [255; 4],
        };
        let clip = Rect::new((-5, -5), (i32::MAX, 9));
        assert!(overlay.add(clip, [corner; 3], &[0, 1, 3]).is_err());
        assert!(overlay.add(clip, [corner; 3], &[0, 1]).is_err());
        assert!(overlay.set_atlas([2, 2], &[0; 12]).is_err());
        assert!(overlay.set_atlas([0, 2], &[]).is_err());
        overlay.add(clip, [corner; 3], &[0, 1, 2]).unwrap();
        let clips: Vec<_> = overlay.primitives.iter().map(|one| one.clip_rect).collect();
        assert_eq!(
            clips,
            [egui::Rect::from_min_max(
                pos2(0.0, 0.0),
                pos2(65536.0, 10.0)
            )]
        );
    }
}

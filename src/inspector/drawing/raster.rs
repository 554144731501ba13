//! Paints egui's shapes onto a finished picture, on the CPU. A screenshot needs this, as the engine reads back only the
//! scene. egui smooths edges with geometry, so one sample at each pixel's centre is enough.

use egui::epaint::{ColorImage, Primitive, Vertex};
use egui::{Context, FontDefinitions, Pos2, RawInput, Rect, ViewportId, pos2, vec2};
use glam::{Vec2, Vec4};

use super::{Canvas, bidi};
use vkpick::Image;
use vkpick::scene::View;

/// `view` is the picture's, and `scale` its pixels for each of egui's points.
pub fn paint_onto(
    image: &mut Image,
    view: View,
    scale: f32,
    fonts: FontDefinitions,
    paint: impl Fn(&Canvas),
) {
    let [width, height] = image.size.map(|side| side as f32 / scale);
    let mut input = RawInput {
        screen_rect: Some(Rect::from_min_size(Pos2::ZERO, vec2(width, height))),
        ..RawInput::default()
    };
    let viewport = input.viewports.entry(ViewportId::ROOT).or_default();
    viewport.native_pixels_per_point = Some(scale);
    let context = Context::default();
    context.set_fonts(fonts);
    let mut output = context.run_ui(input, |ui| {
        paint(&Canvas {
            painter: ui.painter().clone(),
            view,
            corner: pos2(0.0, 0.0),
        })
    });
    // The only texture is the font atlas, which is read whole. egui insists that no update is dropped unseen.
    output.textures_delta.clear();
    let atlas = context.fonts(|fonts| fonts.image());
    for clipped in &mut output.shapes {
        bidi::set_in_reading_order(&mut clipped.shape, scale);
    }
    for clipped in context.tessellate(output.shapes, scale) {
        let Primitive::Mesh(mesh) = clipped.primitive else {
            continue;
        };
        for triangle in mesh.indices.as_chunks::<3>().0 {
            let corners = triangle.map(|index| mesh.vertices[index as usize]);
            fill(image, &atlas, corners, scale);
        }
    }
}

/// Blends a triangle in as egui's own renderers do: premultiplied, on sRGB values.
fn fill(image: &mut Image, atlas: &ColorImage, corners: [Vertex; 3], scale: f32) {
    // Shapes are often aligned to pixels. Off centre, no sample is on the edge between two triangles, to count twice.
    const SAMPLE: Vec2 = Vec2::new(0.503, 0.507);
    let [a, b, c] = corners.map(|corner| Vec2::new(corner.pos.x, corner.pos.y) * scale);
    let area = (b - a).perp_dot(c - a);
    if area == 0.0 {
        return;
    }
    let first = a.min(b).min(c).floor().as_uvec2();
    let end = a.max(b).max(c).ceil().as_uvec2().min(image.size.into());
    for y in first.y..end.y {
        for x in first.x..end.x {
            let sample = Vec2::new(x as f32, y as f32) + SAMPLE;
            let weights = [(b, c), (c, a), (a, b)]
                .map(|(from, to)| (to - from).perp_dot(sample - from) / area);
            if weights.iter().any(|&weight| weight < 0.0) {
                continue;
            }
            let color = shade(atlas, corners, weights);
            let start = 4 * (y as usize * image.size[0] as usize + x as usize);
            for (channel, value) in image.rgba[start..start + 3]
                .iter_mut()
                .zip(color.to_array())
            {
                *channel = (value * 255.0 + f32::from(*channel) * (1.0 - color.w)).round() as u8;
            }
        }
    }
}

/// Glyphs are drawn at the size that they have in the atlas, so the nearest texel will do.
fn shade(atlas: &ColorImage, corners: [Vertex; 3], weights: [f32; 3]) -> Vec4 {
    let mut color = Vec4::ZERO;
    let mut uv = Vec2::ZERO;
    for (corner, weight) in corners.into_iter().zip(weights) {
        color += Vec4::from(corner.color.to_normalized_gamma_f32()) * weight;
        uv += Vec2::new(corner.uv.x, corner.uv.y) * weight;
    }
    let texel = |share: f32, side: usize| ((share * side as f32) as usize).min(side - 1);
    let [width, height] = atlas.size;
    let coverage = atlas[(texel(uv.x, width), texel(uv.y, height))];
    color * Vec4::from(coverage.to_normalized_gamma_f32())
}

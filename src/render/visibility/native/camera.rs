//! The camera's uniforms, and what the shaders compute from them alone.

use glam::{Affine3A, IVec2, Mat3A, UVec2, Vec2, Vec3A, Vec4};

use super::rule::{PixelBox, ScreenVertex, UNSNAPPED};
use crate::render::abi::{CameraRecord, GUARD_BAND, SUBPIXELS};
use crate::render::uniforms::{camera_record, planes_from_eye};
use crate::scene::{Aabb, Scene, View, exact};

/// As in `gpu_scene/bounds.glsl`.
const ROUNDING: f32 = 1e-6;

pub(super) struct Camera {
    pub record: CameraRecord,
    pub is_orthographic: bool,
    pub screen_from_eye: Affine3A,
    /// The image's middle, in subpixels.
    pub middle: IVec2,
    pub sections: Vec<[f32; 4]>,
}

impl Camera {
    pub fn new(scene: &Scene, view: &View) -> Self {
        let record = camera_record(scene, view);
        let [x, y] = [record.screen_x, record.screen_y].map(Vec4::from);
        let rows = Mat3A::from_cols(
            Vec3A::from_vec4(x),
            Vec3A::from_vec4(y),
            record.forward.into(),
        );
        Self {
            record,
            is_orthographic: view.is_orthographic(),
            screen_from_eye: Affine3A {
                matrix3: rows.transpose(),
                translation: Vec3A::new(x.w, y.w, 0.0),
            },
            middle: (UVec2::from(view.size()) / 2 * SUBPIXELS).as_ivec2(),
            sections: planes_from_eye(scene, view).collect(),
        }
    }

    #[inline]
    pub fn is_in_front(&self, vertex: Vec3A) -> bool {
        self.is_orthographic || vertex.z > 1e-30
    }

    /// Takes homogeneous screen coordinates.
    #[inline]
    pub fn snap(&self, vertex: Vec3A) -> ScreenVertex {
        let (nearness, at) = if self.is_orthographic {
            (-vertex.z, vertex)
        } else {
            let nearness = exact::reciprocal(vertex.z);
            (nearness, vertex * nearness)
        };
        let snaps = self.is_in_front(vertex)
            & (at.abs().cmplt(Vec3A::splat(GUARD_BAND as f32)).bitmask() & 3 == 3);
        let rounded = at + 12_582_912.0;
        let integer = |value: f32| value.to_bits().wrapping_sub(0x4b40_0000) as i32;
        let snapped = IVec2::new(integer(rounded.x), integer(rounded.y)).wrapping_add(self.middle);
        ScreenVertex {
            at: if snaps {
                snapped
            } else {
                IVec2::splat(UNSNAPPED)
            },
            nearness,
        }
    }

    #[inline]
    pub fn depth_of(&self, nearness: f32) -> u32 {
        let bits = (nearness.to_bits() & 0x7fff_ffff).min(0x7eff_ffff);
        match self.is_orthographic {
            true if nearness > 0.0 => 0,
            true => 0x7f00_0000 - bits,
            false => bits.max(1),
        }
    }

    /// A bit for each section that crosses a triangle, or `None` if one cuts all of it away.
    pub fn crossing_sections(&self, from_eye: [Vec3A; 3]) -> Option<u32> {
        let mut crossing = 0;
        for (index, &plane) in self.sections.iter().enumerate() {
            let cut = from_eye
                .map(|corner| exact::dot(Vec3A::from_slice(&plane), corner) + plane[3] > 0.0);
            if cut == [true; 3] {
                return None;
            }
            crossing |= u32::from(cut.contains(&true)) << index;
        }
        Some(crossing)
    }

    pub fn is_cut_away(&self, sections: u32, pixel: IVec2, nearness: f32) -> bool {
        let record = &self.record;
        let slope = (pixel.as_vec2() + 0.5 - record.centre) * record.pixel_size;
        let across = record.right * slope.x + record.down * slope.y;
        let (position, scale) = match self.is_orthographic {
            true => (across - record.forward * nearness, 1.0),
            false => (record.forward + across, nearness),
        };
        let cuts = |plane: &[f32; 4]| {
            exact::dot(Vec3A::from_slice(plane), position.into()) + plane[3] * scale > 0.0
        };
        (0..)
            .zip(&self.sections)
            .any(|(index, plane)| sections >> index & 1 == 1 && cuts(plane))
    }

    /// The pixels of `area` that a box may cover, and a depth that it is nowhere in front of.
    #[inline]
    pub fn project_box(
        &self,
        screen_from_local: &Affine3A,
        bounds: Aabb,
        area: PixelBox,
    ) -> (PixelBox, u32) {
        let matrix = screen_from_local.matrix3;
        let [local_centre, local_reach] = [bounds.centre(), bounds.reach()].map(Vec3A::from);
        let centre = screen_from_local.transform_point3a(local_centre);
        let slack = (matrix.abs() * (local_centre.abs() + local_reach)
            + screen_from_local.translation.abs())
            * ROUNDING;
        let mut reach = matrix.abs() * local_reach + slack;
        let nearest = (centre.z - reach.z).max(0.0) * (1.0 - ROUNDING);
        let mut at = centre;
        if !self.is_orthographic {
            if nearest < 1e-30 {
                return (area, u32::MAX);
            }
            // Measured from the ray through the centre, which keeps the rectangle tight away from the view axis.
            at = centre / centre.z;
            let across = |axis: Vec3A| (axis - at * axis.z).abs();
            let spread = Mat3A::from_cols(
                across(matrix.x_axis),
                across(matrix.y_axis),
                across(matrix.z_axis),
            );
            reach = (spread * local_reach + slack + at.abs() * slack.z) / nearest;
        }
        reach += (reach + at.abs()) * ROUNDING + 4.0;
        let subpixels = |point: Vec3A| {
            point
                .truncate()
                .clamp(Vec2::splat(-1e8), Vec2::splat(1e8))
                .as_ivec2()
                + self.middle
        };
        let depth = self.depth_of(if self.is_orthographic {
            -nearest
        } else {
            nearest.recip()
        });
        (
            area.between(subpixels(at - reach), subpixels(at + reach)),
            depth,
        )
    }
}

//! Projects objects' triangles on the CPU, with bounds on how far the GPU's own arithmetic may differ.

use glam::{DMat4, DVec4, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::tile::Margins;
use crate::render::main_pass::Shot;
use crate::scene::Posed;

/// Bounds the relative error of a vertex's way through single precision, on the GPU and here together.
const ROUNDING: f64 = 1.5e-6;
/// Bounds the relative error of the rasteriser's depths.
const DEPTH_ROUNDING: f32 = 4e-6;
/// The same for a triangle that clipping may have cut into slivers.
const CLIPPED_DEPTH_ROUNDING: f32 = 1e-3;
/// In pixels. A triangle with more is left to the rasteriser, and clipping moves no edge this far.
const WIDEST_MARGIN: f32 = 0.25;

/// One object's way onto the image.
pub(super) struct Lens {
    /// Clip space, but with x and y in pixels.
    image_from_local: Mat4,
    size: Vec2,
    snapping: f32,
    /// How far the GPU's x and y, its z and its w may be from these.
    errors: Vec3,
    /// Each section plane's distance, and how far the GPU's may be from it.
    sections: Option<(Mat4, f32)>,
}

impl Lens {
    pub fn new(Shot { stage, frame, .. }: Shot, posed: &Posed, snapping: f32) -> Self {
        let mut eye_from_local = posed.world_from_local;
        eye_from_local.translation -= frame.eye_high.as_dvec3() + frame.eye_low.as_dvec3();
        let reach = eye_from_local.matrix3.abs() * posed.local_bounds.reach()
            + eye_from_local.translation.abs();
        // The GPU's translations are pairs of single-precision numbers.
        let error =
            reach.max_element() * ROUNDING + f64::from(frame.eye_high.abs().max_element()) * 2e-14;
        let row = |row: [f32; 4]| Vec4::from(row).as_dvec4();
        let from_local = |[x, y, z, w]: [DVec4; 4]| {
            (DMat4::from_cols(x, y, z, w).transpose() * DMat4::from(eye_from_local)).as_mat4()
        };
        let [x, y, z, w] = [frame.clip_x, frame.clip_y, frame.clip_z, frame.clip_w].map(row);
        let (half, gain) = (frame.size.as_dvec2() / 2.0, |row: DVec4| {
            row.truncate().length() * error
        });
        let sideways = ((gain(x) + gain(w)) * half.x).max((gain(y) + gain(w)) * half.y);
        // The first plane also stands in for those that are not in use.
        let planes = [0, 1, 2, 3].map(|n| {
            row(frame.sections[if n < stage.scene.sections().len() {
                n
            } else {
                0
            }])
        });
        let plane_error =
            error + planes.iter().map(|plane| plane.w.abs()).fold(0.0, f64::max) * ROUNDING;
        Self {
            image_from_local: from_local([(x + w) * half.x, (y + w) * half.y, z, w]),
            size: frame.size,
            snapping,
            errors: Vec3::new(sideways as f32, gain(z) as f32, gain(w) as f32),
            sections: (!stage.scene.sections().is_empty())
                .then(|| (from_local(planes), plane_error as f32)),
        }
    }

    /// Replaces `projected` with each vertex's place in pixels, its depth, and one over its w. Returns their box.
    #[inline]
    pub fn project(
        &self,
        vertices: impl Iterator<Item = Vec3>,
        projected: &mut Vec<Vec4>,
    ) -> [Vec4; 2] {
        let project = |vertex: Vec3| {
            let clip = self.image_from_local * vertex.extend(1.0);
            clip.with_w(1.0) / clip.wwww()
        };
        projected.clear();
        projected.extend(vertices.map(project));
        projected
            .iter()
            .fold([Vec4::INFINITY, Vec4::NEG_INFINITY], |[low, high], &at| {
                [low.min(at), high.max(at)]
            })
    }

    /// For all within a box of projected vertices. `None` if it reaches a depth plane, or rounding is too coarse.
    pub fn margins(&self, [low, high]: [Vec4; 2]) -> Option<Margins> {
        let place = self.snapping + self.errors.x * high.w;
        let depth = (self.errors.y + self.errors.z * high.z) * high.w + DEPTH_ROUNDING * high.z;
        let is_between_planes = low.w > 0.0 && low.z > depth && high.z + depth < 1.0;
        (is_between_planes && place < WIDEST_MARGIN).then_some(Margins { place, depth })
    }

    pub fn is_unclipped(&self, [low, high]: [Vec4; 2], margins: Margins) -> bool {
        low.xy().min_element() >= margins.place
            && (high.xy() + margins.place).cmple(self.size).all()
    }

    /// For a triangle that crosses the image's edge. Clipping makes new vertices, whose rounding goes with the farthest
    /// of the old ones.
    pub fn clipped_margins(&self, [low, high]: [Vec4; 2], margins: Margins) -> Margins {
        let farthest = (low.abs().max(high.abs()).xy() / self.size).max_element();
        Margins {
            place: WIDEST_MARGIN + margins.place * farthest,
            depth: margins.depth + CLIPPED_DEPTH_ROUNDING * high.z,
        }
    }

    /// With room to spare, since a fragment's test is on an interpolated value.
    #[inline]
    pub fn is_uncut(&self, corner: impl Fn(usize) -> Vec3) -> bool {
        self.sections.is_none_or(|(planes, error)| {
            let [a, b, c] = [0, 1, 2].map(|number| planes * corner(number).extend(1.0));
            let (least, most) = (a.min(b).min(c), a.max(b).max(c));
            (most + error).cmple(0.1 * least).all()
        })
    }
}

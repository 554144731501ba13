//! The part of the world that a few pixels see.

use ash::vk;

use crate::query::Rect;

/// Four planes around the rays of a pick's pixels. A scissor saves no vertex work, so cull with this before drawing.
///
/// ```
/// use ash::vk;
/// use vkpick::{Pixel, pick::Frustum};
/// let identity = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];
/// let viewport = vk::Viewport::default().width(100.0).height(100.0);
/// let frustum = Frustum::new(Pixel::new(75, 50).into(), &viewport, &identity);
/// assert!(frustum.touches_sphere([0.5, 0.0, 0.5], 0.1));
/// assert!(!frustum.touches_box([-0.1; 3], [0.1; 3]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    planes: [[f32; 4]; 4],
}

impl Frustum {
    /// `clip_from_world` is column-major, as in GLSL and glam's `to_cols_array_2d`. The planes run along the pixels'
    /// outer edges, half a pixel from where they are sampled, which leaves room for rounding.
    pub fn new(area: Rect, viewport: &vk::Viewport, clip_from_world: &[[f32; 4]; 4]) -> Self {
        let row = |row: usize| clip_from_world.map(|column| f64::from(column[row]));
        let axes = [
            (area.min().x, area.max().x, viewport.x, viewport.width),
            (area.min().y, area.max().y, viewport.y, viewport.height),
        ];
        let planes = [0, 1, 2, 3].map(|side| {
            let (first, last, origin, length) = axes[side % 2];
            let (edge, inward) = if side < 2 {
                (f64::from(first), 1.0)
            } else {
                (f64::from(last) + 1.0, -1.0)
            };
            let edge = (edge - f64::from(origin)) / f64::from(length) * 2.0 - 1.0;
            let plane = [0, 1, 2, 3].map(|i| row(side % 2)[i] - edge * row(3)[i]);
            let scale =
                inward * f64::from(length.signum()) / plane[0].hypot(plane[1]).hypot(plane[2]);
            plane.map(|value| (value * scale) as f32)
        });
        Self { planes }
    }

    /// The frustum whose [`planes`](Self::planes) these are.
    pub fn from_planes(planes: [[f32; 4]; 4]) -> Self {
        Self { planes }
    }

    /// Each plane as `[x, y, z, d]`, with a unit normal that points inward.
    pub fn planes(&self) -> [[f32; 4]; 4] {
        self.planes
    }

    /// False only if the sphere is certainly outside.
    pub fn touches_sphere(&self, centre: [f32; 3], radius: f32) -> bool {
        !self
            .planes
            .iter()
            .any(|plane| distance(plane, centre) < -radius)
    }

    /// False only if the axis-aligned box is certainly outside.
    pub fn touches_box(&self, min: [f32; 3], max: [f32; 3]) -> bool {
        let innermost = |plane: &[f32; 4]| {
            [0, 1, 2].map(|axis| {
                if plane[axis] > 0.0 {
                    max[axis]
                } else {
                    min[axis]
                }
            })
        };
        !self
            .planes
            .iter()
            .any(|plane| distance(plane, innermost(plane)) < 0.0)
    }
}

fn distance(plane: &[f32; 4], [x, y, z]: [f32; 3]) -> f32 {
    plane[0] * x + plane[1] * y + plane[2] * z + plane[3]
}

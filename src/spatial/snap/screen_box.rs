//! Where the box of an object or a cluster lies in a search's square.

use glam::{DAffine3, DVec2, DVec3};

use super::Search;
use crate::scene::{Bounds, Section};

/// More than rounding can move a corner: in pixels, and as a share of its distance.
const SCREEN_ROUNDING: f64 = 1e-3;
const DEPTH_ROUNDING: f64 = 1e-6;
/// In pixels of a box for each element in it.
const LARGE_ELEMENT: f64 = 12.0;

#[derive(Clone, Copy)]
pub(super) struct ScreenBox {
    pub low: DVec2,
    pub high: DVec2,
    /// Nothing in it is nearer to the eye, or closer on screen to the pixel's centre.
    pub depth: f64,
    pub distance: f64,
    /// In pixels, with what lies outside the square.
    pub area: f64,
}

impl ScreenBox {
    /// Brings it to the front of the queue if its elements are large, since those hide the most.
    pub fn of_elements(self, count: usize) -> Self {
        let distance = if self.area > LARGE_ELEMENT * count as f64 {
            0.0
        } else {
            self.distance
        };
        Self { distance, ..self }
    }

    /// Whether most of it lies outside the square.
    pub fn is_mostly_outside(&self) -> bool {
        self.area > 8.0 * (self.high - self.low).element_product()
    }

    /// `None` if all of it is out of reach, or cut away by one of `planes`. `sprite_reach` is for points and lines.
    pub fn new(
        search: Search,
        local: Bounds,
        transform: &DAffine3,
        planes: &[Section],
        sprite_reach: Option<f64>,
    ) -> Option<Self> {
        let view = search.view;
        let middle = transform.transform_point3(local.centre());
        let half = local.size() / 2.0;
        let arms = [0, 1, 2].map(|axis| transform.matrix3.col(axis) * half[axis]);
        let extent = |direction: DVec3| {
            let of_arms: f64 = arms.iter().map(|arm| arm.dot(direction).abs()).sum();
            let from_eye = (middle - view.camera().eye).abs().dot(direction.abs());
            of_arms + (of_arms + from_eye) * DEPTH_ROUNDING
        };
        if planes
            .iter()
            .any(|plane| plane.height(middle) > extent(plane.normal))
        {
            return None;
        }

        let depth = view.depth_of(middle) - extent(view.forward);
        let [mut low, mut high] = search.square();
        let mut area = f64::INFINITY;
        if depth > 0.0 {
            let centre = view.homogeneous(middle);
            let [x, y, z] = arms.map(|arm| view.homogeneous(middle + arm) - centre);
            let (mut first, mut last) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
            for diagonal in [x + y + z, x + y - z, x - y + z, x - y - z] {
                for corner in [centre + diagonal, centre - diagonal] {
                    let at = corner.truncate() / corner.z;
                    (first, last) = (first.min(at), last.max(at));
                }
            }
            area = (last - first).element_product();
            let margin = sprite_reach.unwrap_or(SCREEN_ROUNDING);
            (low, high) = (low.max(first - margin), high.min(last + margin));
        }
        let distance = search.centre.min(high).max(low).distance(search.centre);
        (low.cmple(high).all() && distance <= search.reach).then_some(Self {
            low,
            high,
            depth,
            distance,
            area,
        })
    }
}

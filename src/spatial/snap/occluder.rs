//! The space that a triangle hides from the eye.

use glam::DVec3;

use super::span::Span;
use crate::scene::{Section, View};

/// A point is hidden only if it lies this share of its distance behind the triangle. Faces that touch, and vertices in
/// single precision, are that far off.
pub(super) const DEPTH_TOLERANCE: f64 = 1e-5;
/// Neighbouring triangles overlap by this share of the distance, so that nothing shows between them.
const OVERLAP: f64 = 1e-10;

/// A half-space: its unit normal, which points inward, and a point on its border.
type Side = (DVec3, DVec3);

pub(super) struct Occluder {
    sides: [Side; 3],
    back: Side,
}

impl Occluder {
    /// `None` if the triangle has no area on screen.
    pub fn new(corners: [DVec3; 3], view: &View) -> Option<Self> {
        let normal = (corners[1] - corners[0])
            .cross(corners[2] - corners[0])
            .try_normalize()?;
        let sight = view.sight_to(corners[0]);
        let facing = normal.dot(sight);
        if facing.abs() <= 1e-12 * sight.length() {
            return None;
        }
        let side = |corner: usize| {
            let (from, to) = (corners[corner], corners[(corner + 1) % 3]);
            let inward = view.sight_to(from).cross(to - from) * facing.signum();
            Some((inward.try_normalize()?, from))
        };
        Some(Self {
            sides: [side(0)?, side(1)?, side(2)?],
            back: (normal * facing.signum(), corners[0]),
        })
    }

    /// The part of a segment that it hides. `distance` is that of the point in question from the eye.
    pub fn hidden_part(&self, ends: [DVec3; 2], distance: f64) -> Span {
        let inside = |(normal, on): Side, margin: f64| {
            ends.map(|end| normal.dot(end - on) + margin * distance)
        };
        let behind = Span::WHOLE.where_positive(inside(self.back, -DEPTH_TOLERANCE));
        self.sides.iter().fold(behind, |span, &side| {
            span.where_positive(inside(side, OVERLAP))
        })
    }

    /// The same space as planes that cut away all else, measured from the eye.
    pub fn shadow(&self, view: &View, distance: f64) -> [Section; 4] {
        let plane = |(inward, on): Side, margin: f64| Section {
            normal: -inward,
            distance: margin * distance - inward.dot(on - view.camera().eye),
        };
        let [a, b, c] = self.sides.map(|side| plane(side, OVERLAP));
        [a, b, c, plane(self.back, -DEPTH_TOLERANCE)]
    }

    /// Where the line of sight to a point meets the triangle's plane.
    pub fn crossing(&self, point: DVec3, view: &View) -> DVec3 {
        let ((normal, on), sight) = (self.back, view.sight_to(point));
        point - sight * (normal.dot(point - on) / normal.dot(sight))
    }
}

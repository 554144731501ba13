//! A ray against a triangle, with no gaps between neighbours.
//!
//! Each corner is projected along the ray by itself, so triangles that share it get the same two numbers. The side of
//! an edge on which the ray passes is then one difference of two products, which only changes sign when the edge is
//! reversed. Whatever the rounding, a ray is inside one of two neighbours, or on their edge and so inside both.
//! This is done in world space, so it also holds between objects.

use glam::{DVec2, DVec3};

use crate::scene::Ray;

/// A ray of unit length, with axes across it.
pub(super) struct Sight {
    pub ray: Ray,
    across: [DVec3; 2],
}

pub(super) struct Crossing {
    pub distance: f64,
    pub barycentric: DVec3,
    /// How the corners wind, seen from the ray's origin.
    pub is_clockwise: bool,
}

impl Sight {
    /// `None` if the ray is not finite or has no direction.
    pub fn new(ray: Ray) -> Option<Self> {
        let rescaled = || (ray.direction / ray.direction.abs().max_element()).try_normalize();
        let direction = ray.direction.try_normalize().or_else(rescaled)?;
        let (right, up) = direction.any_orthonormal_pair();
        ray.origin.is_finite().then_some(Self {
            ray: Ray { direction, ..ray },
            across: [right, up],
        })
    }

    /// Where the ray meets a triangle, from either side.
    #[inline]
    pub fn crosses(&self, corners: &[DVec3; 3]) -> Option<Crossing> {
        let offsets = [
            corners[0] - self.ray.origin,
            corners[1] - self.ray.origin,
            corners[2] - self.ray.origin,
        ];
        let project =
            |offset: DVec3| DVec2::new(offset.dot(self.across[0]), offset.dot(self.across[1]));
        let (a, b, c) = (
            project(offsets[0]),
            project(offsets[1]),
            project(offsets[2]),
        );
        let sides = DVec3::new(c.perp_dot(b), a.perp_dot(c), b.perp_dot(a));
        let area = sides.element_sum();
        let is_outside = (sides.min_element() < 0.0) & (sides.max_element() > 0.0);
        if is_outside | (area == 0.0) {
            return None;
        }
        // Seen edge-on, the sides are all rounding and could agree although the ray passes beyond the corners.
        if a.min(b).min(c).max_element() > 0.0 || a.max(b).max(c).min_element() < 0.0 {
            return None;
        }
        let barycentric = (sides / area).abs();
        let distance = blend(&offsets, barycentric).dot(self.ray.direction);
        (distance > 0.0).then_some(Crossing {
            distance,
            barycentric,
            is_clockwise: area < 0.0,
        })
    }
}

/// The point with these weights. A coordinate that the corners share comes out exactly.
#[inline]
pub(super) fn blend(&[a, b, c]: &[DVec3; 3], barycentric: DVec3) -> DVec3 {
    a + (b - a) * barycentric.y + (c - a) * barycentric.z
}

//! Circles through a mesh's vertices.

use glam::{DMat3, DVec2, DVec3};

/// A vertex is on a circle if it is within this share of the radius.
const ROUNDNESS: f64 = 0.005;

/// A circle has at least eight sides, so it turns by no more than this at a vertex. A square is no circle.
pub(super) const SHARPEST_TURN_DEGREES: f64 = 46.0;

/// A circle in space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Circle {
    /// Its centre.
    pub centre: DVec3,
    /// The unit normal of its plane.
    pub axis: DVec3,
    /// Its radius.
    pub radius: f64,
}

impl Circle {
    /// The circle that best fits some points as they are seen along an axis, by Kåsa's linear least squares.
    /// It lies in the plane of the first. `None` if they are on one line.
    pub(super) fn fit(points: &[DVec3], axis: DVec3) -> Option<Self> {
        let origin = *points.first()?;
        let (across, up) = axis.any_orthonormal_pair();
        let flat =
            |point: &DVec3| DVec2::new((point - origin).dot(across), (point - origin).dot(up));
        let scale = points
            .iter()
            .map(|point| flat(point).length())
            .fold(0.0, f64::max);
        let mut matrix = DMat3::ZERO;
        let mut sums = DVec3::ZERO;
        for point in points.iter().map(|point| flat(point) / scale) {
            let row = (2.0 * point).extend(1.0);
            matrix += DMat3::from_cols(row * row.x, row * row.y, row);
            sums += row * point.length_squared();
        }
        let is_solvable = matrix.determinant() > 1e-10 * (points.len() as f64).powi(3);
        let solution = is_solvable.then(|| matrix.inverse() * sums)?;
        Some(Self {
            centre: origin + (across * solution.x + up * solution.y) * scale,
            axis,
            radius: (solution.z + solution.truncate().length_squared()).sqrt() * scale,
        })
    }

    /// From the axis straight out to a point.
    pub(super) fn spoke(&self, point: DVec3) -> DVec3 {
        (point - self.centre).reject_from_normalized(self.axis)
    }

    /// Whether a point is on the cylinder through this circle.
    pub(super) fn has_on_cylinder(&self, point: DVec3) -> bool {
        (self.spoke(point).length() - self.radius).abs() <= ROUNDNESS * self.radius
    }

    pub(super) fn has(&self, point: DVec3) -> bool {
        self.has_on_cylinder(point)
            && (point - self.centre).dot(self.axis).abs() <= ROUNDNESS * self.radius
    }

    /// Whether points go far enough round to tell a circle from any other curve: three would fit anything, and so
    /// would a short arc.
    pub(super) fn is_borne_out_by(&self, points: &[DVec3]) -> bool {
        const FEWEST_DIRECTIONS: usize = 5;
        const SHORTEST_ARC_DEGREES: f64 = 45.0;
        let (across, up) = self.axis.any_orthonormal_pair();
        let degrees = |&point: &DVec3| {
            self.spoke(point)
                .dot(up)
                .atan2(self.spoke(point).dot(across))
                .to_degrees()
        };
        let mut angles: Vec<_> = points.iter().map(degrees).collect();
        angles.sort_unstable_by(f64::total_cmp);
        angles.dedup_by(|later, earlier| *later - *earlier < 0.5);
        let (Some(first), Some(last)) = (angles.first(), angles.last()) else {
            return false;
        };
        let gaps = angles
            .array_windows()
            .map(|[earlier, later]| later - earlier);
        let widest_gap = gaps.fold(first + 360.0 - last, f64::max);
        angles.len() >= FEWEST_DIRECTIONS && 360.0 - widest_gap >= SHORTEST_ARC_DEGREES
    }
}

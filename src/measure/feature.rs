//! Distances and angles between points, edges and faces.

use glam::DVec3;

/// Directions that differ by less than this sine are parallel, as far as a file's rounding lets one tell.
const PARALLEL: f64 = 1e-4;

/// Something to measure from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Feature {
    /// A point.
    Point(DVec3),
    /// A straight edge between two ends.
    Edge([DVec3; 2]),
    /// A flat face, which counts as its whole plane.
    Face {
        /// A point on it, such as the one that was picked.
        point: DVec3,
        /// Its unit normal, on either side.
        normal: DVec3,
    },
}

impl Feature {
    /// The ends of the line that measures the distance from this feature to another.
    ///
    /// It is square to a face, and to an edge that a point or a parallel edge is measured from. Two faces that are not
    /// parallel have no distance, so it then joins their `point`s.
    pub fn nearest_points(&self, other: &Self) -> [DVec3; 2] {
        match (*self, *other) {
            (Self::Point(from), Self::Point(to)) => [from, to],
            (Self::Point(from), Self::Edge([a, b])) => [
                from,
                a + (from - a).project_onto_normalized(direction([a, b])),
            ],
            (Self::Point(from), Self::Face { point, normal }) => {
                [from, from - normal * normal.dot(from - point)]
            }
            (Self::Edge(first), Self::Edge(second))
                if are_parallel(direction(first), direction(second)) =>
            {
                Self::Point(first[0].midpoint(first[1])).nearest_points(other)
            }
            (Self::Edge(first), Self::Edge(second)) => between_segments(first, second),
            (Self::Edge([a, b]), Self::Face { point, normal }) => {
                let [start, end] = [a, b].map(|end| normal.dot(end - point));
                let share = if (start - end).abs() <= PARALLEL * a.distance(b) {
                    0.5
                } else {
                    (start / (start - end)).clamp(0.0, 1.0)
                };
                Self::Point(a.lerp(b, share)).nearest_points(other)
            }
            (
                Self::Face { point, normal },
                Self::Face {
                    point: to,
                    normal: other_normal,
                },
            ) => {
                let target = if are_parallel(normal, other_normal) {
                    *other
                } else {
                    Self::Point(to)
                };
                Self::Point(point).nearest_points(&target)
            }
            _ => {
                let [to, from] = other.nearest_points(self);
                [from, to]
            }
        }
    }

    /// The angle between two edges or faces in degrees, from 0 to 90. `None` if one of them is a point.
    pub fn angle_to(&self, other: &Self) -> Option<f64> {
        let axis = |feature: &Self| match *feature {
            Self::Point(_) => None,
            Self::Edge(ends) => Some((direction(ends), false)),
            Self::Face { normal, .. } => Some((normal, true)),
        };
        let ((a, a_is_normal), (b, b_is_normal)) = (axis(self)?, axis(other)?);
        let between = a.cross(b).length().atan2(a.dot(b).abs()).to_degrees();
        Some(if a_is_normal == b_is_normal {
            between
        } else {
            90.0 - between
        })
    }
}

fn direction([a, b]: [DVec3; 2]) -> DVec3 {
    (b - a).normalize_or(DVec3::X)
}

fn are_parallel(a: DVec3, b: DVec3) -> bool {
    a.cross(b).length() <= PARALLEL
}

/// The point of a segment that is closest to another point.
pub(super) fn closest_on([a, b]: [DVec3; 2], point: DVec3) -> DVec3 {
    let share = (point - a).dot(b - a) / a.distance_squared(b);
    if share.is_finite() {
        a.lerp(b, share.clamp(0.0, 1.0))
    } else {
        a
    }
}

/// The closest points of two segments that are not parallel.
fn between_segments(first: [DVec3; 2], second: [DVec3; 2]) -> [DVec3; 2] {
    let (along, other) = (first[1] - first[0], second[1] - second[0]);
    let across = other.cross(along.cross(other));
    let share = (second[0] - first[0]).dot(across) / along.dot(across);
    let start = first[0]
        + along
            * if share.is_finite() {
                share.clamp(0.0, 1.0)
            } else {
                0.0
            };
    let on_second = closest_on(second, start);
    [closest_on(first, on_second), on_second]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pair_of_features_has_its_distance_and_angle() {
        let point = |x, y, z| DVec3::new(x, y, z);
        let floor = Feature::Face {
            point: point(7.0, 0.0, 7.0),
            normal: DVec3::Y,
        };
        let ceiling = Feature::Face {
            point: point(-3.0, 2.5, 0.0),
            normal: DVec3::NEG_Y,
        };
        let roof = Feature::Face {
            point: point(7.0, 3.0, 3.0),
            normal: point(0.5, 0.75_f64.sqrt(), 0.0),
        };
        let rail = Feature::Edge([point(0.0, 1.0, 0.0), point(4.0, 1.0, 0.0)]);
        let far_rail = Feature::Edge([point(9.0, 1.0, 3.0), point(8.0, 1.0, 3.0)]);
        let post = Feature::Edge([point(7.0, 5.0, 0.0), point(7.0, 9.0, 0.0)]);
        let lamp = Feature::Point(point(9.0, 4.0, 4.0));
        for (a, b, distance, angle) in [
            (floor, ceiling, 2.5, Some(0.0)),
            (floor, roof, 5.0, Some(30.0)),
            (floor, rail, 1.0, Some(0.0)),
            (floor, post, 5.0, Some(90.0)),
            (floor, lamp, 4.0, None),
            (rail, far_rail, 3.0, Some(0.0)),
            (rail, post, 5.0, Some(90.0)),
            (rail, lamp, 5.0, None),
        ] {
            for (a, b) in [(a, b), (b, a)] {
                let [from, to] = a.nearest_points(&b);
                assert!(
                    (from.distance(to) - distance).abs() < 1e-9,
                    "{a:?} to {b:?}"
                );
                assert_eq!(
                    a.angle_to(&b).map(|angle| (angle * 1e6).round() / 1e6),
                    angle
                );
            }
        }
    }
}

//! The distance between two triangles. A line or a point is a triangle that repeats a corner.
//!
//! Unless an edge of one pierces the other, their nearest points lie on an edge of each, or at a corner and inside a face.

use glam::DVec3;

type Triangle = [DVec3; 3];

/// Whether some point of one is at most `clearance` from some point of the other.
pub(super) fn are_within(a: Triangle, b: Triangle, clearance: f64) -> bool {
    let mut meets_face = false;
    for (face, other) in [(a, b), (b, a)] {
        let Some(normal) = (face[1] - face[0]).cross(face[2] - face[0]).try_normalize() else {
            continue;
        };
        let heights = DVec3::from(other.map(|corner| normal.dot(corner - face[0])));
        if heights.min_element() > clearance || heights.max_element() < -clearance {
            return false;
        }
        let is_over_face = |point: DVec3| {
            edges(face)
                .iter()
                .all(|&[from, to]| (to - from).cross(point - from).dot(normal) >= 0.0)
        };
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            meets_face |= heights[from].abs() <= clearance && is_over_face(other[from]);
            if heights[from] * heights[to] < 0.0 {
                let share = heights[from] / (heights[from] - heights[to]);
                meets_face |= is_over_face(other[from].lerp(other[to], share));
            }
        }
    }
    let is_near_b = |own| {
        edges(b)
            .into_iter()
            .any(|other| between_segments(own, other) <= clearance)
    };
    meets_face || edges(a).into_iter().any(is_near_b)
}

fn edges([a, b, c]: Triangle) -> [[DVec3; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// It starts from where the two lines come nearest, and clamps to each segment in turn. For parallel lines, any start
/// will do.
fn between_segments(first: [DVec3; 2], second: [DVec3; 2]) -> f64 {
    let along = first[1] - first[0];
    let other = second[1] - second[0];
    let across = along.cross(other);
    let share = (second[0] - first[0]).cross(other).dot(across) / across.length_squared();
    let on_second = nearest_on(second, first[0] + along * clamped(share));
    nearest_on(first, on_second).distance(on_second)
}

fn nearest_on([from, to]: [DVec3; 2], point: DVec3) -> DVec3 {
    let along = to - from;
    from + along * clamped((point - from).dot(along) / along.length_squared())
}

/// To a share of a segment. One of no length gives 0/0, which counts as its start.
fn clamped(share: f64) -> f64 {
    if share > 0.0 { share.min(1.0) } else { 0.0 }
}

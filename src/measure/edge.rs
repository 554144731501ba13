//! Follows a picked edge through the mesh, to the whole straight edge or circle that it is a piece of.

use glam::{DVec3, Vec3};

use super::circle::{Circle, SHARPEST_TURN_DEGREES};
use crate::query::Hit;
use crate::scene::Scene;
use crate::spatial::{Neighbours, Placed, Spatial};

/// An edge goes straight on if it turns by less than this.
const STRAIGHT_DEGREES: f64 = 0.05;
/// How many pieces are followed each way.
const MOST_PIECES: usize = 1024;

/// The whole of an edge that a mesh has in pieces.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Curve {
    /// A straight edge between two ends. One piece of a curve that is not round counts as that too.
    Straight([DVec3; 2]),
    /// A circle, or an arc of one.
    Round(Circle),
}

/// A vertex: where it is stored, and where it is in the world.
type Stop = (Vec3, DVec3);

/// The curve that a hit was snapped to an edge of.
pub(crate) fn curve(spatial: &Spatial, scene: &Scene, hit: &Hit) -> Option<Curve> {
    let (slot, element_index) = scene.source_of(hit)?;
    let neighbours = Neighbours::new(spatial, Placed::new(scene, slot));
    let shape = neighbours.placed.shape(element_index);
    let stop = |corner: u8| {
        (
            shape.stored(corner.into()),
            shape.corners[usize::from(corner)],
        )
    };
    let [a, b] = hit.source?.edge?.map(stop);
    let ends = [
        straight_on(&neighbours, b, a),
        straight_on(&neighbours, a, b),
    ];
    let round = circle_through(&neighbours, ends)
        .or_else(|| circle_through(&neighbours, [ends[1], ends[0]]));
    Some(round.map_or(Curve::Straight(ends.map(|(_, end)| end)), Curve::Round))
}

/// The far end of the sharp edge that goes on from another with the least turn, and that turn in degrees.
fn next_stop(neighbours: &Neighbours, from: Stop, at: Stop) -> Option<(Stop, f64)> {
    let mut best: Option<(Stop, f64)> = None;
    for shape in neighbours.having(&[at.0]) {
        for &corners in shape.edges() {
            let Some(near) = corners
                .iter()
                .position(|&corner| shape.stored(corner) == at.0)
            else {
                continue;
            };
            let far = corners[1 - near];
            let next = (shape.stored(far), shape.corners[far]);
            let (before, after) = (at.1 - from.1, next.1 - at.1);
            let turn = before
                .cross(after)
                .length()
                .atan2(before.dot(after))
                .to_degrees();
            let limit = best.map_or(SHARPEST_TURN_DEGREES, |(_, least)| least);
            if next.0 != at.0 && turn < limit && neighbours.is_sharp(&shape, corners) {
                best = Some((next, turn));
            }
        }
    }
    best
}

/// Where the edge from one vertex through another stops being straight.
fn straight_on(neighbours: &Neighbours, from: Stop, mut at: Stop) -> Stop {
    for _ in 0..MOST_PIECES {
        match next_stop(neighbours, from, at) {
            Some((next, turn)) if turn < STRAIGHT_DEGREES => at = next,
            _ => break,
        }
    }
    at
}

/// The circle that one straight piece and the next span, if more pieces follow it.
fn circle_through(neighbours: &Neighbours, [first, second]: [Stop; 2]) -> Option<Circle> {
    let step = |from: Stop, at: Stop| {
        Some(straight_on(
            neighbours,
            at,
            next_stop(neighbours, from, at)?.0,
        ))
    };
    let third = step(first, second)?;
    let mut points = vec![first.1, second.1, third.1];
    let fit = |points: &[DVec3]| {
        let spokes = points
            .array_windows()
            .map(|[a, b]| (a - points[0]).cross(b - points[0]));
        let axis = spokes.fold(DVec3::ZERO, |sum, spoke| {
            sum + spoke * if sum.dot(spoke) < 0.0 { -1.0 } else { 1.0 }
        });
        Circle::fit(points, axis.try_normalize()?)
    };
    let mut circle = fit(&points)?;
    for (mut from, mut at) in [(second, third), (second, first)] {
        while let Some(next) =
            step(from, at).filter(|next| circle.has(next.1) && !points.contains(&next.1))
        {
            points.push(next.1);
            // Three vertices of a fine circle place it only roughly.
            if points.len().is_power_of_two() {
                circle = fit(&points)?;
            }
            if points.len() > MOST_PIECES {
                break;
            }
            (from, at) = (at, next);
        }
    }
    fit(&points).filter(|circle| circle.is_borne_out_by(&points))
}

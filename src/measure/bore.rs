//! Finds the cylinder that a picked triangle is a facet of.
//!
//! Any two facets of a cylinder give its axis, but a neighbour may as well belong to a chamfer or a fillet. So several
//! are tried, and the cylinder that takes in the most surface wins.

use std::collections::HashSet;

use glam::DVec3;

use super::circle::{Circle, SHARPEST_TURN_DEGREES};
use crate::query::Hit;
use crate::scene::Scene;
use crate::spatial::{Neighbours, Placed, Shape, Spatial};

/// How many of the nearest triangles are looked at for a second facet, and how many of those are tried.
const NEAREST_TRIANGLES: usize = 64;
const MOST_TRIES: usize = 6;
/// More facets than this do not make the circle any better.
const MOST_FACETS: usize = 4096;
/// The sine of the angle by which a facet may lean along the axis. Those around a hole in the wall are skewed.
const MOST_LEAN: f64 = 0.1;

/// The circle through the vertices of a bore or a shaft, at the height of the hit.
pub(crate) fn bore(spatial: &Spatial, scene: &Scene, hit: &Hit) -> Option<Circle> {
    let (slot, element_index) = scene.source_of(hit)?;
    let neighbours = Neighbours::new(spatial, Placed::new(scene, slot));
    let seed = neighbours.placed.shape(element_index);
    let mut seen = HashSet::new();
    let near = neighbours.flood(seed, SHARPEST_TURN_DEGREES, &mut seen, |_| true);
    let guess = |other: Shape| {
        let axis = normal(&seed).cross(normal(&other));
        let axis = (axis.length() > 0.01).then(|| axis.normalize())?;
        Circle::fit(&[seed.corners, other.corners].concat(), axis)
    };
    let guesses = near
        .take(NEAREST_TRIANGLES)
        .filter_map(guess)
        .take(MOST_TRIES);
    let cylinders = guesses.filter_map(|guess| refine(&neighbours, seed, guess));
    let (_, circle) = cylinders.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let height = (hit.position - circle.centre).dot(circle.axis);
    Some(Circle {
        centre: circle.centre + circle.axis * height,
        ..circle
    })
}

fn normal(shape: &Shape) -> DVec3 {
    shape.area_vector().normalize_or_zero()
}

/// Takes the facets that fit a cylinder and fits it to them, in turn. Returns their area too.
fn refine<'a>(
    neighbours: &Neighbours<'a>,
    seed: Shape<'a>,
    mut circle: Circle,
) -> Option<(f64, Circle)> {
    let mut area = 0.0;
    let mut points = Vec::new();
    // A guess from two facets holds only near them, and each round reaches further.
    for _ in 0..4 {
        let fits = |shape: &Shape| {
            normal(shape).dot(circle.axis).abs() <= MOST_LEAN
                && shape
                    .corners
                    .iter()
                    .all(|&corner| circle.has_on_cylinder(corner))
        };
        let mut seen = HashSet::new();
        let facets: Vec<_> = neighbours
            .flood(seed, SHARPEST_TURN_DEGREES, &mut seen, fits)
            .take(MOST_FACETS)
            .collect();
        let last_area = std::mem::replace(
            &mut area,
            facets
                .iter()
                .map(|facet| facet.area_vector().length())
                .sum(),
        );
        points = facets.iter().flat_map(|facet| facet.corners).collect();
        circle = Circle::fit(&points, axis_of(&facets, circle.axis))?;
        if area == last_area {
            break;
        }
    }
    let holds_seed = seed
        .corners
        .iter()
        .all(|&corner| circle.has_on_cylinder(corner));
    (holds_seed && circle.is_borne_out_by(&points)).then_some((area, circle))
}

/// The direction that is most nearly square to all the facets' normals, starting from a guess.
fn axis_of(facets: &[Shape], guess: DVec3) -> DVec3 {
    let mut spread = glam::DMat3::ZERO;
    for facet in facets {
        let (weighted, unit) = (facet.area_vector(), normal(facet));
        spread += glam::DMat3::from_cols(weighted * unit.x, weighted * unit.y, weighted * unit.z);
    }
    // That is the eigenvector with the least eigenvalue, which inverse iteration finds. The adjugate stands in for the
    // inverse, since a true cylinder's matrix has none.
    let [x, y, z] = [spread.x_axis, spread.y_axis, spread.z_axis];
    let adjugate = glam::DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    (0..3).fold(guess, |axis, _| (adjugate * axis).normalize_or(axis))
}

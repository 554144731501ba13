//! The thickness of a wall, from one picked point.

use glam::DVec3;

use super::feature::closest_on;
use crate::query::Hit;
use crate::scene::{Ray, Scene};
use crate::spatial::{Neighbours, Placed, Spatial};

/// The two sides of the wall under a hit: straight into a surface, or across a cut face from its nearest border.
pub(crate) fn wall(spatial: &Spatial, scene: &Scene, hit: &Hit) -> Option<[DVec3; 2]> {
    let (slot, element_index) = scene.source_of(hit)?;
    let placed = Placed::new(scene, slot);
    let normal = hit.normal?;
    // A pick on the GPU is only as precise as single precision, and may lie just off the surface.
    let on_surface = placed.shape(element_index).corners[0];
    let position = hit.position - normal * normal.dot(hit.position - on_surface);
    let owner = Placed::new(scene, scene.objects.slot(hit.id)?);
    let beyond = |origin: DVec3, direction: DVec3| {
        let clearance = scene.lasting_bounds(owner.object).size().length() * 1e-6;
        let ray = Ray {
            origin: origin + direction * clearance,
            direction,
        };
        Some(ray.origin + direction * spatial.distance_within(&owner, ray)?)
    };
    if !hit.cap {
        // The normal is turned toward the eye, so it points inward where the inside of a wall is seen through a cut.
        return Some([
            position,
            beyond(position, -normal).or_else(|| beyond(position, normal))?,
        ]);
    }
    let border = nearest_border(&Neighbours::new(spatial, placed), position)?;
    let across = (position - border)
        .reject_from_normalized(normal)
        .try_normalize()?;
    Some([border, beyond(position, across)?])
}

/// The point of a cut face's outline that is closest to a point on it.
fn nearest_border(cap: &Neighbours, point: DVec3) -> Option<DVec3> {
    let clusters = 0..cap.placed.posed.mesh.clusters.len() as u32;
    let mut edges = Vec::new();
    for shape in clusters.flat_map(|cluster| cap.placed.shapes_in(cluster)) {
        for &corners in shape.edges().iter().filter(|_| shape.is_triangle()) {
            let closest = closest_on(corners.map(|corner| shape.corners[corner]), point);
            edges.push((closest, shape, corners));
        }
    }
    edges.sort_by(|a, b| {
        a.0.distance_squared(point)
            .total_cmp(&b.0.distance_squared(point))
    });
    // Where two planes meet, the cap has a crease, but the part has no surface.
    let is_on_surface = |closest: DVec3| {
        let tolerance = cap.placed.posed.local_bounds.size().length() * 1e-6;
        let planes = cap.placed.scene.cutting_planes().iter();
        planes
            .filter(|plane| plane.height(closest).abs() <= tolerance * plane.normal.length())
            .count()
            < 2
    };
    let mut edges = edges.into_iter();
    let found = edges
        .find(|(closest, shape, corners)| is_on_surface(*closest) && cap.is_sharp(shape, *corners));
    found.map(|(closest, ..)| closest)
}

//! Which elements of a mesh meet. They are found through the tree of its clusters, so nothing is built or kept.
//!
//! Elements meet where their stored positions are equal. Files often give each face vertices of its own.

use std::collections::{HashSet, VecDeque};

use glam::{DVec3, Vec3};

use super::Spatial;
use super::clusters::ClusterIndex;
use super::shape::{CREASE_DEGREES, Placed, Shape, away_from_edge, is_sharp};
use crate::query::{ElementSet, Part};
use crate::scene::{Bounds, CLUSTER_SIZE, Posed, Scene};

/// Triangles that are within this of a plane's direction lie in that plane, as far as a file's rounding lets one tell.
const FLAT_DEGREES: f64 = 1.0;

/// How far a selection of triangles grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Patch {
    /// Over all that it touches in the same plane, within a degree.
    Flat,
    /// Up to the borders, and the creases of over 20 degrees.
    Smooth,
}

#[derive(Clone, Copy)]
pub(crate) struct Neighbours<'a> {
    pub placed: Placed<'a>,
    clusters: &'a ClusterIndex,
}

impl<'a> Neighbours<'a> {
    pub fn new(spatial: &'a Spatial, placed: Placed<'a>) -> Self {
        let clusters = &spatial.meshes[placed.object.mesh.index()];
        Self { placed, clusters }
    }

    /// The elements that have a corner at each of some stored positions, in rising order.
    pub fn having(&self, positions: &[Vec3]) -> Vec<Shape<'a>> {
        let mesh = self.placed.posed.mesh;
        let at_rest = Posed {
            deformation: None,
            ..self.placed.posed
        };
        let wanted = Bounds::of(positions.iter().map(|position| position.as_dvec3()));
        let mut found = Vec::new();
        let visit = |number: u32| {
            let cluster = &mesh.clusters[number as usize];
            let primitive = &mesh.mesh.primitives[cluster.primitive as usize];
            let elements = cluster
                .indices(&mesh.mesh)
                .chunks(primitive.topology.corners());
            for (element_index, indices) in (number * CLUSTER_SIZE..).zip(elements) {
                let has = |position: &Vec3| {
                    indices
                        .iter()
                        .any(|&index| primitive.positions[index as usize] == *position)
                };
                if positions.iter().all(has) {
                    found.push(self.placed.shape(element_index));
                }
            }
        };
        let holds = |bounds: Bounds| bounds.contains(&wanted);
        self.clusters
            .clusters_where(&at_rest, |boxes| boxes.passing(holds), visit);
        found.sort_unstable_by_key(|shape| shape.element_index);
        found
    }

    /// The triangles on one of a shape's edges, itself included, each with its direction away from that edge.
    fn wings(
        &self,
        shape: &Shape,
        corners: [usize; 2],
    ) -> impl Iterator<Item = (Shape<'a>, DVec3)> + use<'a> {
        let stored = corners.map(|corner| shape.stored(corner));
        let ends = corners.map(|corner| shape.corners[corner]);
        let triangles = self.having(&stored).into_iter().filter(Shape::is_triangle);
        triangles.filter_map(move |other| {
            let third = (0..3).find(|&corner| !stored.contains(&other.stored(corner)))?;
            Some((other, away_from_edge(ends, other.corners[third])?))
        })
    }

    /// Whether one of a shape's edges is a line, a border or a crease.
    pub fn is_sharp(&self, shape: &Shape, corners: [usize; 2]) -> bool {
        let wings = || self.wings(shape, corners).map(|(_, wing)| wing);
        !shape.is_triangle() || is_sharp(&wings().collect::<Vec<_>>())
    }

    /// The triangles that go on from one, across an edge where the surface turns by at most so many degrees.
    pub fn beyond(&self, shape: &Shape, degrees: f64) -> Vec<Shape<'a>> {
        let least_opposed = degrees.to_radians().cos();
        let mut found = Vec::new();
        for &[a, b] in shape.edges().iter().filter(|_| shape.is_triangle()) {
            let Some(own) = away_from_edge(
                [shape.corners[a], shape.corners[b]],
                shape.corners[3 - a - b],
            ) else {
                continue;
            };
            let smooth = self
                .wings(shape, [a, b])
                .filter(|(_, wing)| -own.dot(*wing) >= least_opposed);
            found.extend(smooth.map(|(other, _)| other));
        }
        found
    }

    /// The triangles that can be reached from a seed, nearest first. It passes only those that `accepts` takes, and
    /// notes them in `seen`.
    pub fn flood(
        &self,
        seed: Shape<'a>,
        degrees: f64,
        seen: &mut HashSet<u32>,
        accepts: impl Fn(&Shape) -> bool,
    ) -> impl Iterator<Item = Shape<'a>> {
        let mut queue = VecDeque::from_iter(seen.insert(seed.element_index).then_some(seed));
        std::iter::from_fn(move || {
            let shape = queue.pop_front()?;
            let next = self.beyond(&shape, degrees).into_iter();
            queue.extend(next.filter(|other| accepts(other) && seen.insert(other.element_index)));
            Some(shape)
        })
    }
}

impl Spatial {
    /// A set with each of its triangles grown to its whole patch.
    pub(crate) fn grow(&self, scene: &Scene, set: &ElementSet, patch: Patch) -> ElementSet {
        let mut grown = ElementSet::default();
        for (&id, parts) in &set.0 {
            let current = scene
                .posed_revision(id, parts.revision)
                .and(scene.objects.slot(id));
            let Some(slot) = current else {
                continue;
            };
            let neighbours = Neighbours::new(self, Placed::new(scene, slot));
            let mut list = parts.list.clone();
            let mut seen = HashSet::new();
            for &part in &parts.list {
                let Part::Element(element_index) = part else {
                    continue;
                };
                let seed = neighbours.placed.shape(element_index);
                let normal = seed.area_vector().normalize_or_zero();
                let least_parallel = FLAT_DEGREES.to_radians().cos();
                let accepts = |shape: &Shape| {
                    patch == Patch::Smooth
                        || shape.area_vector().normalize_or_zero().dot(normal).abs()
                            >= least_parallel
                };
                let reached = neighbours.flood(seed, CREASE_DEGREES, &mut seen, accepts);
                list.extend(reached.map(|shape| Part::Element(shape.element_index)));
            }
            grown.insert(id, parts.revision, list);
        }
        grown
    }
}

//! The area and the volume of a part.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::DVec3;
use rayon::prelude::*;

use crate::query::ObjectId;
use crate::scene::Scene;
use crate::spatial::{Placed, Shape};

/// A surface has no volume to speak of if its openings, taken together, are more than this share of its area.
const MOST_OPENING: f64 = 0.02;

/// How large a part is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Size {
    /// The area of all its triangles.
    pub area: f64,
    /// What they enclose; `None` if they are wide open, as a sheet is.
    pub volume: Option<f64>,
    /// Whether every edge has a triangle on each side. If not, the volume is an estimate.
    pub is_closed: bool,
}

/// Sums over triangles.
#[derive(Clone, Copy, Default)]
struct Sums {
    area: f64,
    area_vector: DVec3,
    volume: f64,
    /// An edge's hash counts once for each way that it is walked, with opposite signs. So a closed surface sums to 0.
    edges: u64,
}

impl Sums {
    fn of(shape: &Shape, centre: DVec3) -> Self {
        let hash = |from: usize, to: usize| {
            let mut hasher = DefaultHasher::new();
            // Adding zero turns -0 into 0.
            [from, to]
                .map(|corner| (shape.stored(corner) + 0.0).to_array().map(f32::to_bits))
                .hash(&mut hasher);
            hasher.finish()
        };
        let edges = shape
            .edges()
            .iter()
            .map(|&[a, b]| hash(a, b).wrapping_sub(hash(b, a)));
        let area_vector = shape.area_vector();
        Self {
            area: area_vector.length(),
            area_vector,
            volume: area_vector.dot(shape.corners[0] - centre) / 3.0,
            edges: edges.fold(0, u64::wrapping_add),
        }
    }

    fn add(self, other: Self) -> Self {
        Self {
            area: self.area + other.area,
            area_vector: self.area_vector + other.area_vector,
            volume: self.volume + other.volume,
            edges: self.edges.wrapping_add(other.edges),
        }
    }
}

/// The size of a whole object in its current pose, whatever the sections cut away. `None` for an unknown ID.
pub fn size(scene: &Scene, id: ObjectId) -> Option<Size> {
    let placed = Placed::new(scene, scene.objects.slot(id)?);
    let centre = placed
        .posed
        .world_from_local
        .transform_point3(placed.posed.local_bounds.centre());
    let of_cluster = |cluster: u32| {
        let triangles = placed.shapes_in(cluster).filter(Shape::is_triangle);
        triangles
            .map(|shape| Sums::of(&shape, centre))
            .fold(Sums::default(), Sums::add)
    };
    // Summed in order, so that the last digits are the same on every run.
    let clusters: Vec<_> = (0..placed.posed.mesh.clusters.len() as u32)
        .into_par_iter()
        .map(of_cluster)
        .collect();
    let sums = clusters.into_iter().fold(Sums::default(), Sums::add);
    let is_closed = sums.area > 0.0 && sums.edges == 0;
    let encloses = is_closed || sums.area_vector.length() < MOST_OPENING * sums.area;
    Some(Size {
        area: sums.area,
        volume: encloses.then_some(sums.volume.abs()),
        is_closed,
    })
}

//! Cuts a mesh into clusters: the small, compact runs of elements that culling keeps or drops.
//!
//! Clusters are listed primitive by primitive. An *element index* names one triangle, line or point of a mesh: it is
//! its cluster's number times [`CLUSTER_SIZE`], plus its place in that cluster.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::element_order::{FEWEST_FOR_WINDOWS, sort_whole, sort_within_windows};
use super::fit::Fit;
use super::{Aabb, Deformation, MaterialId, Mesh, Primitive, Stamp, Topology};

pub(crate) const CLUSTER_SIZE: u32 = 64;

/// A primitive this small gains nothing from a better order.
const SMALLEST_WORTH_SORTING: usize = 4096;

#[derive(Clone, Debug)]
pub(crate) struct Cluster {
    pub primitive: u32,
    pub elements: Range<u32>,
    /// Holds every keyframe, but knows nothing of skins and morphs.
    pub bounds: Aabb,
}

/// A checked mesh, with all that is derived from it once.
#[derive(Clone, Debug)]
pub(crate) struct ClusteredMesh {
    pub mesh: Mesh,
    pub clusters: Vec<Cluster>,
    /// Tells it from the meshes that it replaces, and from those that replace it.
    pub revision: Stamp,
    /// Its primitives' materials, each once.
    pub materials: Vec<MaterialId>,
    /// The union of the clusters' bounds.
    pub bounds: Aabb,
    /// How many keyframes it has; 0 for most meshes.
    pub frames: u32,
    /// Whether a skin or morph moves its vertices, so that cluster bounds do not hold in a pose.
    pub deforms: bool,
    /// If so, how poses move each cluster.
    pub deformations: Vec<Deformation>,
    /// Whether it has lines or points, which are drawn wider than their bounds.
    pub has_sprites: bool,
    /// The sizes of its default proxies, found when first needed.
    pub(super) fit: OnceLock<Fit>,
}

impl Cluster {
    /// The corners of its elements, among its primitive's vertices.
    pub fn indices<'a>(&self, mesh: &'a Mesh) -> &'a [u32] {
        let primitive = &mesh.primitives[self.primitive as usize];
        let corners = primitive.topology.corners();
        &primitive.indices
            [self.elements.start as usize * corners..self.elements.end as usize * corners]
    }
}

impl ClusteredMesh {
    pub fn new(mut mesh: Mesh, keeps_order: impl Fn(&Primitive) -> bool) -> Self {
        let mut clusters = Vec::new();
        for (index, primitive) in mesh.primitives.iter_mut().enumerate() {
            let mut bounds = cluster_bounds(primitive);
            if !keeps_order(primitive) && is_worth_sorting(primitive, &bounds) {
                bounds = sort_spatially(primitive);
            }
            let (size, count) = (CLUSTER_SIZE as usize, primitive.element_count());
            clusters.par_extend(bounds.into_par_iter().with_min_len(1024).enumerate().map(
                |(cluster, bounds)| Cluster {
                    primitive: index as u32,
                    elements: (cluster * size) as u32..((cluster + 1) * size).min(count) as u32,
                    bounds,
                },
            ));
        }

        let primitives = || mesh.primitives.iter();
        let deforms = primitives().any(Primitive::deforms);
        let deformation = |cluster: &Cluster| {
            Deformation::of(
                &mesh.primitives[cluster.primitive as usize],
                cluster.indices(&mesh),
            )
        };
        let deformations = if deforms {
            clusters
                .par_iter()
                .with_min_len(64)
                .map(deformation)
                .collect()
        } else {
            Vec::new()
        };
        Self {
            bounds: clusters
                .iter()
                .fold(Aabb::EMPTY, |all, cluster| all.union(cluster.bounds)),
            frames: primitives()
                .map(|p| p.keyframes.len() as u32)
                .max()
                .unwrap_or(0),
            deforms,
            deformations,
            has_sprites: primitives().any(|p| p.topology != Topology::Triangles),
            fit: OnceLock::new(),
            clusters,
            revision: Stamp::fresh(),
            materials: materials_of(&mesh),
            mesh,
        }
    }

    pub fn change_materials(&mut self, new: impl Fn(MaterialId) -> MaterialId) {
        for primitive in &mut self.mesh.primitives {
            primitive.material = new(primitive.material);
        }
        self.materials = materials_of(&self.mesh);
        self.revision = Stamp::fresh();
    }

    /// The index of the primitive that an element index lies in, and the element's place there.
    #[inline]
    pub fn place_of(&self, element_index: u32) -> (usize, usize) {
        // Spares a ray into a large mesh one trip to memory.
        if self.mesh.primitives.len() == 1 {
            return (0, element_index as usize);
        }
        let cluster = &self.clusters[(element_index / CLUSTER_SIZE) as usize];
        let element = cluster.elements.start + element_index % CLUSTER_SIZE;
        (cluster.primitive as usize, element as usize)
    }

    /// The primitive and the element that an element index names.
    #[inline]
    pub fn element_at(&self, element_index: u32) -> (&Primitive, usize) {
        let (primitive, element) = self.place_of(element_index);
        (&self.mesh.primitives[primitive], element)
    }
}

fn materials_of(mesh: &Mesh) -> Vec<MaterialId> {
    let mut materials: Vec<_> = mesh.primitives.iter().map(|p| p.material).collect();
    materials.sort_unstable();
    materials.dedup();
    materials
}

fn cluster_bounds(primitive: &Primitive) -> Vec<Aabb> {
    let topology = primitive.topology;
    let bounds_of = |indices: &[u32]| {
        let frames = primitive
            .keyframes
            .iter()
            .map(|frame| &frame.positions)
            .chain([&primitive.positions]);
        frames.fold(Aabb::EMPTY, |all, frame| {
            all.union(Aabb::of(indices.iter().map(|&i| frame[i as usize])))
        })
    };
    let indices_per_cluster = CLUSTER_SIZE as usize * topology.corners();
    primitive
        .indices
        .par_chunks(indices_per_cluster)
        .with_min_len(1024)
        .map(bounds_of)
        .collect()
}

/// A skinned cluster's box grows with the range of its weights, so there compact clusters always pay.
fn is_worth_sorting(primitive: &Primitive, clusters: &[Aabb]) -> bool {
    primitive.element_count() >= SMALLEST_WORTH_SORTING
        && (!primitive.influences.is_empty() || is_scattered(clusters))
}

/// Whether a ray through the primitive would meet many clusters: that number goes with their boxes' area.
fn is_scattered(clusters: &[Aabb]) -> bool {
    let area = |aabb: &Aabb| {
        let size = aabb.to_f64().size();
        size.x * size.y + size.y * size.z + size.z * size.x
    };
    let whole = clusters.iter().copied().fold(Aabb::EMPTY, Aabb::union);
    clusters.iter().map(area).sum::<f64>() > 6.0 * area(&whole)
}

/// Orders the elements so that each cluster is compact, and returns the clusters' bounds.
fn sort_spatially(primitive: &mut Primitive) -> Vec<Aabb> {
    if primitive.element_count() >= FEWEST_FOR_WINDOWS {
        sort_within_windows(primitive);
        let bounds = cluster_bounds(primitive);
        if !is_scattered(&bounds) {
            return bounds;
        }
    }
    sort_whole(primitive);
    cluster_bounds(primitive)
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn scattered_triangles_are_regrouped_and_keep_their_numbers() {
        let mut cells: Vec<u32> = (0..10_000).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut cells);
        let corner = |cell: &u32| Vec3::new((cell % 100) as f32, (cell / 100) as f32, 0.0);
        let positions = cells
            .iter()
            .map(corner)
            .flat_map(|p| [p, p + Vec3::X, p + Vec3::Y])
            .collect();
        let clustered = ClusteredMesh::new(
            Primitive::triangles(positions, (0..30_000).collect()).into(),
            |_| false,
        );

        let primitive = &clustered.mesh.primitives[0];
        let bounds: Vec<_> = clustered
            .clusters
            .iter()
            .map(|cluster| cluster.bounds)
            .collect();
        assert!(!is_scattered(&bounds));
        for element in 0..10_000 {
            assert_eq!(
                primitive.element(element)[0],
                primitive.numbers[element] * 3
            );
        }
    }
}

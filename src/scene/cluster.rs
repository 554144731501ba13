//! Cuts a mesh into clusters: the small, compact runs of elements that culling keeps or drops.
//!
//! Clusters are listed in draw order, with the transparent ones last. An *element index* names one triangle, line or
//! point of a mesh: it is its cluster's number times [`CLUSTER_SIZE`], plus its place in that cluster.

use std::ops::Range;
use std::sync::OnceLock;

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use super::fit::Fit;
use super::{Aabb, Deformation, Mesh, Primitive, Topology};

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
    /// The clusters from this one on are transparent.
    pub first_transparent: u32,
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
    pub fn new(mut mesh: Mesh, is_transparent: impl Fn(&Primitive) -> bool) -> Self {
        let (mut clusters, mut transparent) = (Vec::new(), Vec::new());
        for (index, primitive) in mesh.primitives.iter_mut().enumerate() {
            // Transparent surfaces tie in file order, which their author may have chosen.
            let (list, may_sort) = if is_transparent(primitive) {
                (&mut transparent, false)
            } else {
                (&mut clusters, true)
            };
            let mut bounds = cluster_bounds(primitive);
            if may_sort && is_scattered(primitive, &bounds) {
                sort_spatially(primitive);
                bounds = cluster_bounds(primitive);
            }
            let (size, count) = (CLUSTER_SIZE as usize, primitive.element_count());
            list.extend(
                bounds
                    .into_iter()
                    .enumerate()
                    .map(|(cluster, bounds)| Cluster {
                        primitive: index as u32,
                        elements: (cluster * size) as u32..((cluster + 1) * size).min(count) as u32,
                        bounds,
                    }),
            );
        }
        let first_transparent = clusters.len() as u32;
        clusters.append(&mut transparent);
        let primitives = || mesh.primitives.iter();
        let deforms = primitives().any(|p| !p.influences.is_empty() || !p.morphs.is_empty());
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
            first_transparent,
            mesh,
        }
    }

    /// The transparent clusters, or the opaque ones.
    pub fn clusters_of_kind(&self, transparent: bool) -> Range<u32> {
        if transparent {
            self.first_transparent..self.clusters.len() as u32
        } else {
            0..self.first_transparent
        }
    }

    /// The primitive and the element that an element index names.
    #[inline]
    pub fn element_at(&self, element_index: u32) -> (&Primitive, usize) {
        // Spares a ray into a large mesh one trip to memory.
        if let [
            only @ Primitive {
                topology: Topology::Triangles,
                ..
            },
        ] = self.mesh.primitives.as_slice()
        {
            return (only, element_index as usize);
        }
        let cluster = &self.clusters[(element_index / CLUSTER_SIZE) as usize];
        let primitive = &self.mesh.primitives[cluster.primitive as usize];
        let element = cluster.elements.start + element_index % CLUSTER_SIZE;
        (primitive, element as usize)
    }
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

/// Whether a ray through the primitive would meet many clusters: that number goes with their boxes' area.
fn is_scattered(primitive: &Primitive, clusters: &[Aabb]) -> bool {
    let area = |aabb: &Aabb| {
        let size = aabb.to_f64().size();
        size.x * size.y + size.y * size.z + size.z * size.x
    };
    let whole = clusters.iter().copied().fold(Aabb::EMPTY, Aabb::union);
    primitive.element_count() >= SMALLEST_WORTH_SORTING
        && clusters.iter().map(area).sum::<f64>() > 6.0 * area(&whole)
}

/// Orders the elements along a Morton curve, remembering their numbers in the file.
fn sort_spatially(primitive: &mut Primitive) {
    let whole = Aabb::of(primitive.positions.iter().copied());
    let cells_per_unit = 2_097_151.0 / (whole.max - whole.min).max_element().max(f32::MIN_POSITIVE);
    let keyed = |element: usize| {
        let corners = primitive.element(element);
        let centre = corners
            .iter()
            .map(|&i| primitive.positions[i as usize])
            .sum::<Vec3>()
            / corners.len() as f32;
        (
            morton(((centre - whole.min) * cells_per_unit).as_uvec3()),
            element as u32,
        )
    };
    let mut order: Vec<(u64, u32)> = (0..primitive.element_count())
        .into_par_iter()
        .map(keyed)
        .collect();
    order.par_sort_unstable();
    let order = || order.iter().map(|&(_, element)| element as usize);
    let mut indices = Vec::with_capacity(primitive.indices.len());
    order().for_each(|element| indices.extend_from_slice(primitive.element(element)));
    primitive.indices = indices;
    primitive.numbers = order()
        .map(|e| primitive.numbers.get(e).copied().unwrap_or(e as u32))
        .collect();
    primitive.faces = order()
        .filter_map(|e| primitive.faces.get(e).copied())
        .collect();
}

/// Interleaves the low 21 bits of each coordinate.
pub(crate) fn morton(cell: UVec3) -> u64 {
    let spread = |value: u32| {
        let steps = [
            (32, 0x001f_0000_0000_ffff),
            (16, 0x001f_0000_ff00_00ff),
            (8, 0x100f_00f0_0f00_f00f),
            (4, 0x10c3_0c30_c30c_30c3),
            (2, 0x1249_2492_4924_9249),
        ];
        steps
            .into_iter()
            .fold(u64::from(value.min(0x1f_ffff)), |bits, (shift, mask)| {
                (bits | bits << shift) & mask
            })
    };
    spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2
}

#[cfg(test)]
mod tests {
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
        assert!(!is_scattered(primitive, &bounds));
        for element in 0..10_000 {
            assert_eq!(
                primitive.element(element)[0],
                primitive.numbers[element] * 3
            );
        }
    }
}

//! The clusters on the GPU, as what is elsewhere called meshlets: each lists its vertices once, and its elements
//! index that list. A mesh's clusters are followed by the groups of its opaque ones, then of its transparent ones.

use std::ops::Range;

use rayon::prelude::*;

use super::upload::{Pool, Uploader};
use crate::gpu::Result;
use crate::render::abi::{CLUSTER_SIZE, ClusterRecord, GROUP_SIZE, NONE, PrimitiveRecord};
use crate::scene::{Aabb, Cluster, ClusteredMesh, Deformation, Mesh, Topology};

/// How many clusters one task packs, and how many are packed before they go up.
const CLUSTERS_PER_TASK: usize = 256;
const CLUSTERS_PER_WAVE: usize = 64 * CLUSTERS_PER_TASK;

pub(super) struct Clusters {
    pub records: Pool,
    pub elements: Pool,
}

impl Default for Clusters {
    fn default() -> Self {
        Self {
            records: Pool::new("clusters"),
            elements: Pool::new("the scene's triangles"),
        }
    }
}

/// Where a mesh's opaque or transparent groups start, counted from its first cluster.
pub(super) fn first_group(mesh: &ClusteredMesh, transparent: bool) -> u32 {
    let opaque_groups = mesh.first_transparent.div_ceil(GROUP_SIZE);
    mesh.clusters.len() as u32 + if transparent { opaque_groups } else { 0 }
}

fn groups(mesh: &ClusteredMesh) -> impl Iterator<Item = Range<usize>> {
    [false, true].into_iter().flat_map(|transparent| {
        let Range { start, end } = mesh.clusters_of_kind(transparent);
        (start..end)
            .step_by(GROUP_SIZE as usize)
            .map(move |first| first as usize..end.min(first + GROUP_SIZE) as usize)
    })
}

/// A mesh on its way up, whose primitives are already there.
pub(super) struct NewMesh<'a> {
    pub mesh: &'a ClusteredMesh,
    pub first_primitive: u32,
    pub primitives: &'a [PrimitiveRecord],
}

impl Clusters {
    /// Returns the place of each mesh's first cluster. Deformations go into `geometry`.
    pub fn append(
        &mut self,
        uploader: &mut Uploader,
        geometry: &mut Pool,
        meshes: &[NewMesh],
    ) -> Result<Vec<u32>> {
        let clusters: Vec<_> = meshes
            .iter()
            .flat_map(|new| {
                new.mesh
                    .clusters
                    .iter()
                    .map(|cluster| (&new.mesh.mesh, cluster))
            })
            .collect();
        let mut packed = self.append_elements(uploader, &clusters)?.into_iter();
        let mut records = Vec::with_capacity(clusters.len());
        let mut first_clusters = Vec::with_capacity(meshes.len());
        let mut deformations = DeformationWords {
            start: geometry.len::<u32>(),
            words: Vec::new(),
        };
        for NewMesh {
            mesh,
            first_primitive,
            primitives,
        } in meshes
        {
            let first = records.len();
            first_clusters.push(self.records.len::<ClusterRecord>() + first as u32);
            for (index, (cluster, (elements, vertex_count))) in
                mesh.clusters.iter().zip(&mut packed).enumerate()
            {
                let primitive = &primitives[cluster.primitive as usize];
                records.push(ClusterRecord {
                    centre: cluster.bounds.centre(),
                    reach: cluster.bounds.reach(),
                    flags: primitive.flags,
                    deformation: deformations.add(mesh.deformations.get(index)),
                    primitive: first_primitive + cluster.primitive,
                    positions: primitive.positions,
                    elements,
                    counts: cluster.elements.len() as u32 | vertex_count << 16,
                });
            }
            for group in groups(mesh) {
                let flags = records[first..][group.clone()]
                    .iter()
                    .fold(0, |all, cluster| all | cluster.flags);
                records.push(ClusterRecord {
                    flags,
                    ..group_record(mesh, group, &mut deformations)
                });
            }
        }
        uploader.append(geometry, &deformations.words)?;
        uploader.append(&mut self.records, &records)?;
        Ok(first_clusters)
    }

    /// Returns each cluster's place, and how many vertices it has.
    fn append_elements(
        &mut self,
        uploader: &mut Uploader,
        clusters: &[(&Mesh, &Cluster)],
    ) -> Result<Vec<(u32, u32)>> {
        // A sample tells nearly how much room all will take, which spares the pool from growing.
        let step = clusters.len().div_ceil(CLUSTERS_PER_TASK).max(1);
        let sample: Vec<_> = clusters.iter().step_by(step).copied().collect();
        let expected_bytes = size_of_val(pack(&sample).words.as_slice()) * step;
        uploader.reserve_more(
            &mut self.elements,
            expected_bytes + if step > 1 { expected_bytes / 32 } else { 0 },
        )?;

        let mut places = Vec::with_capacity(clusters.len());
        for wave in clusters.chunks(CLUSTERS_PER_WAVE) {
            let tasks: Vec<_> = wave.par_chunks(CLUSTERS_PER_TASK).map(pack).collect();
            for task in tasks {
                let start = uploader.append(&mut self.elements, &task.words)?;
                places.extend(
                    task.places
                        .iter()
                        .map(|&(place, vertices)| (start + place, vertices)),
                );
            }
        }
        Ok(places)
    }
}

fn group_record(
    mesh: &ClusteredMesh,
    group: Range<usize>,
    deformations: &mut DeformationWords,
) -> ClusterRecord {
    let bounds = mesh.clusters[group.clone()]
        .iter()
        .fold(Aabb::EMPTY, |all, cluster| all.union(cluster.bounds));
    let deformation = mesh.deformations.get(group).map(|members| {
        let mut all = Deformation::default();
        for member in members {
            all.add(member);
        }
        all
    });
    ClusterRecord {
        centre: bounds.centre(),
        reach: bounds.reach(),
        deformation: deformations.add(deformation.as_ref()),
        ..ClusterRecord::default()
    }
}

/// Deformations as `gpu_scene/bounds.glsl` reads them, bound for the place `start`.
struct DeformationWords {
    start: u32,
    words: Vec<u32>,
}

impl DeformationWords {
    fn add(&mut self, deformation: Option<&Deformation>) -> u32 {
        let Some(Deformation { pulls, targets }) = deformation else {
            return NONE;
        };
        let place = self.start + self.words.len() as u32;
        self.words
            .extend([pulls.len() as u32, targets.len() as u32]);
        for pull in pulls {
            self.words
                .extend([pull.matrix, pull.least.to_bits(), pull.most.to_bits()]);
        }
        for target in targets {
            self.words.extend(bytemuck::cast::<_, [u32; 6]>([
                target.centre(),
                target.reach(),
            ]));
        }
        place
    }
}

#[derive(Default)]
struct Packed {
    words: Vec<u32>,
    /// Each cluster's place in `words`, and how many vertices it has.
    places: Vec<(u32, u32)>,
}

fn pack(clusters: &[(&Mesh, &Cluster)]) -> Packed {
    let mut packed = Packed::default();
    for (mesh, cluster) in clusters {
        let start = packed.words.len() as u32;
        let indices = cluster.indices(mesh);
        let vertex_count = match mesh.primitives[cluster.primitive as usize].topology {
            Topology::Points => {
                packed.words.extend(indices);
                indices.len()
            }
            topology => pack_shared(indices, topology.corners(), &mut packed.words),
        };
        packed.places.push((start, vertex_count as u32));
    }
    packed
}

/// Appends the distinct vertices, then a word for each element. Returns how many vertices there are.
fn pack_shared(indices: &[u32], corners: usize, words: &mut Vec<u32>) -> usize {
    // A hash table with open addressing, of places in the list of vertices. It is never more than 3/8 full.
    const TABLE_BITS: u32 = 9;
    const VACANT: u8 = u8::MAX;
    let mut table = [VACANT; 1 << TABLE_BITS];
    let start = words.len();
    let mut place_of = |index: u32| {
        let mut cell = (index.wrapping_mul(0x9e37_79b1) >> (32 - TABLE_BITS)) as usize;
        while table[cell] != VACANT && words[start + usize::from(table[cell])] != index {
            cell = (cell + 1) % table.len();
        }
        if table[cell] == VACANT {
            table[cell] = (words.len() - start) as u8;
            words.push(index);
        }
        table[cell]
    };
    let mut elements = [0; CLUSTER_SIZE as usize];
    for (word, element) in elements.iter_mut().zip(indices.chunks_exact(corners)) {
        *word = u32::from_le_bytes([
            place_of(element[0]),
            place_of(element[1]),
            place_of(element[corners - 1]),
            0,
        ]);
    }
    let vertex_count = words.len() - start;
    words.extend(&elements[..indices.len() / corners]);
    vertex_count
}

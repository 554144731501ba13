//! Packs clusters for the GPU, as what is elsewhere called meshlets. `gpu_scene/cluster.glsl` reads them.
//!
//! Each cluster has its own copy of its vertices. That takes up to a third more memory than shared vertices would,
//! but spares the rasteriser a dependent load, and lets a mesh lie in any number of pages.

use std::ops::Range;

use bytemuck::Pod;
use glam::Vec3;

use crate::render::abi::{self, CLUSTER_SIZE, ClusterRecord, GROUP_SIZE, flags};
use crate::scene::{Aabb, Cluster, ClusteredMesh, Deformation, Primitive, Shape, Topology};

/// Some whole groups of a mesh. The `data` of each record counts bytes from the start of `words`.
#[derive(Default)]
pub(super) struct Packed {
    pub words: Vec<u32>,
    pub clusters: Vec<ClusterRecord>,
    pub groups: Vec<ClusterRecord>,
}

impl Packed {
    pub fn new(mesh: &ClusteredMesh, groups: Range<usize>) -> Self {
        let mut packed = Self::default();
        let most: usize = groups.clone().map(|group| most_bytes(mesh, group)).sum();
        packed.words.reserve(most / size_of::<u32>());
        for group in groups {
            let members = clusters_of(mesh, group);
            let first = packed.clusters.len();
            for cluster in members.clone() {
                packed.add_cluster(mesh, cluster);
            }
            packed.add_group(mesh, members, first);
        }
        packed
    }

    /// Makes the records point at the words, once their address is known.
    pub fn move_to(&mut self, address: u64) {
        for record in self.clusters.iter_mut().chain(&mut self.groups) {
            record.data += address;
        }
    }

    pub fn bytes(&self) -> usize {
        let records = self.clusters.len() + self.groups.len();
        size_of_val(self.words.as_slice()) + records * size_of::<ClusterRecord>()
    }

    fn add_cluster(&mut self, mesh: &ClusteredMesh, number: usize) {
        let cluster = &mesh.clusters[number];
        let primitive = &mesh.mesh.primitives[cluster.primitive as usize];
        let indices = cluster.indices(&mesh.mesh);
        let shared;
        let (vertices, elements) = match primitive.topology {
            Topology::Points => (indices, &[][..]),
            topology => {
                shared = SharedVertices::of(indices, topology.corners());
                (
                    shared.vertices(),
                    &shared.elements[..cluster.elements.len()],
                )
            }
        };
        let data = size_of_val(self.words.as_slice()) as u64;
        self.add_streams(primitive, vertices, elements);
        let deformation = mesh.deformations.get(number);
        self.add_deformation(deformation);

        let counts = cluster.elements.len() | vertices.len() << 8;
        self.clusters.push(ClusterRecord {
            centre: cluster.bounds.centre(),
            reach: cluster.bounds.reach(),
            flags: primitive_flags(primitive)
                | flags([(abi::CLUSTER_DEFORMS, deformation.is_some())]),
            material: primitive.material.index() as u32,
            data,
            counts: (counts | primitive.influences_per_vertex() << 16) as u32,
            shape_count: shapes(primitive).len() as u32,
        });
    }

    /// In the order of `streams_of`.
    fn add_streams(&mut self, primitive: &Primitive, vertices: &[u32], elements: &[u32]) {
        self.gather(&primitive.positions, vertices);
        self.words.extend(elements);
        self.gather(&primitive.colors, vertices);
        self.gather(&primitive.normals, vertices);
        self.gather(&primitive.uvs, vertices);
        self.gather(&primitive.second_uvs, vertices);
        let influences = primitive.influences_per_vertex();
        if influences > 0 {
            for &vertex in vertices {
                let own = &primitive.influences[vertex as usize * influences..][..influences];
                self.words.extend(bytemuck::cast_slice::<_, u32>(own));
            }
        }
        for shape in shapes(primitive) {
            self.gather(&shape.positions, vertices);
        }
        if has_shape_normals(primitive) {
            for shape in shapes(primitive) {
                // A shape without normals gets zeros.
                let end = self.words.len() + 3 * vertices.len();
                self.gather(&shape.normals, vertices);
                self.words.resize(end, 0);
            }
        }
        if has_tangents(primitive) {
            let tangents = vertices
                .iter()
                .map(|&vertex| primitive.tangents[vertex as usize]);
            self.words
                .extend(tangents.flat_map(|tangent| tangent.to_array().map(f32::to_bits)));
        }
    }

    /// Adds an attribute's values at some vertices, unless the primitive lacks it.
    fn gather<T: Pod>(&mut self, values: &[T], vertices: &[u32]) {
        if values.is_empty() {
            return;
        }
        let start = self.words.len();
        let words = vertices.len() * size_of::<T>() / size_of::<u32>();
        self.words.resize(start + words, 0);
        let gathered: &mut [T] = bytemuck::cast_slice_mut(&mut self.words[start..]);
        for (value, &vertex) in gathered.iter_mut().zip(vertices) {
            *value = values[vertex as usize];
        }
    }

    /// As `gpu_scene/bounds.glsl` reads it.
    fn add_deformation(&mut self, deformation: Option<&Deformation>) {
        let Some(Deformation { pulls, targets }) = deformation else {
            return;
        };
        self.words
            .extend([pulls.len() as u32, targets.len() as u32]);
        for pull in pulls {
            self.words
                .extend([pull.matrix, pull.least.to_bits(), pull.most.to_bits()]);
        }
        for target in targets {
            let aabb = [target.centre(), target.reach()];
            self.words.extend(bytemuck::cast::<_, [u32; 6]>(aabb));
        }
    }

    /// `first` is where the members' records start.
    fn add_group(&mut self, mesh: &ClusteredMesh, members: Range<usize>, first: usize) {
        let boxes = mesh.clusters[members.clone()].iter();
        let bounds = boxes.fold(Aabb::EMPTY, |all, cluster| all.union(cluster.bounds));
        let deformation = mesh.deformations.get(members).map(|members| {
            let mut all = Deformation::default();
            for member in members {
                all.add(member);
            }
            all
        });
        let data = size_of_val(self.words.as_slice()) as u64;
        self.add_deformation(deformation.as_ref());

        let records = &self.clusters[first..];
        let material = records[0].material;
        let is_mixed = records.iter().any(|record| record.material != material);
        let own_flags = flags([(abi::GROUP_MIXES_MATERIALS, is_mixed)]);
        self.groups.push(ClusterRecord {
            centre: bounds.centre(),
            reach: bounds.reach(),
            flags: records.iter().fold(own_flags, |all, one| all | one.flags),
            material,
            data,
            ..ClusterRecord::default()
        });
    }
}

pub(super) fn group_count(mesh: &ClusteredMesh) -> usize {
    mesh.clusters.len().div_ceil(GROUP_SIZE as usize)
}

fn clusters_of(mesh: &ClusteredMesh, group: usize) -> Range<usize> {
    let first = group * GROUP_SIZE as usize;
    first..mesh.clusters.len().min(first + GROUP_SIZE as usize)
}

/// About what a group's streams would take if no element shared a vertex.
pub(super) fn most_bytes(mesh: &ClusteredMesh, group: usize) -> usize {
    let members = clusters_of(mesh, group);
    let of_cluster = |cluster: &Cluster| {
        let primitive = &mesh.mesh.primitives[cluster.primitive as usize];
        let per_element = primitive.topology.corners() * bytes_per_vertex(primitive);
        CLUSTER_SIZE as usize * (per_element + size_of::<u32>())
    };
    let ends = [members.start, members.end - 1].map(|number| &mesh.clusters[number]);
    // Nearly every group of a large mesh lies in one primitive.
    if ends[0].primitive == ends[1].primitive {
        return members.len() * of_cluster(ends[0]);
    }
    mesh.clusters[members].iter().map(of_cluster).sum()
}

fn bytes_per_vertex(primitive: &Primitive) -> usize {
    let shape_streams = shapes(primitive).len() * (1 + usize::from(has_shape_normals(primitive)));
    let triples = 1 + shape_streams + usize::from(!primitive.normals.is_empty());
    let lengths = [
        primitive.uvs.len(),
        primitive.second_uvs.len(),
        primitive.colors.len(),
    ];
    let attributes = lengths.iter().filter(|&&length| length > 0).count();
    let pairs =
        attributes + 2 * usize::from(has_tangents(primitive)) + primitive.influences_per_vertex();
    triples * size_of::<Vec3>() + pairs * size_of::<[u32; 2]>()
}

/// All but the flags that come from the material.
fn primitive_flags(primitive: &Primitive) -> u32 {
    let topology = primitive.topology;
    flags([
        (abi::CLUSTER_LINES, topology == Topology::Lines),
        (abi::CLUSTER_POINTS, topology == Topology::Points),
        (abi::CLUSTER_DOUBLE_SIDED, topology != Topology::Triangles),
        (abi::CLUSTER_KEYFRAMED, !primitive.keyframes.is_empty()),
        (abi::CLUSTER_COLORS, !primitive.colors.is_empty()),
        (abi::CLUSTER_NORMALS, !primitive.normals.is_empty()),
        (abi::CLUSTER_UVS, !primitive.uvs.is_empty()),
        (abi::CLUSTER_SECOND_UVS, !primitive.second_uvs.is_empty()),
        (abi::CLUSTER_TANGENTS, has_tangents(primitive)),
        (abi::CLUSTER_SHAPE_NORMALS, has_shape_normals(primitive)),
    ])
}

fn shapes(primitive: &Primitive) -> &[Shape] {
    if primitive.keyframes.is_empty() {
        &primitive.morphs
    } else {
        &primitive.keyframes
    }
}

/// They mean nothing without the normals that they were made for.
fn has_tangents(primitive: &Primitive) -> bool {
    !primitive.tangents.is_empty() && !primitive.normals.is_empty()
}

fn has_shape_normals(primitive: &Primitive) -> bool {
    let mut shapes = shapes(primitive).iter();
    shapes.any(|shape| !shape.normals.is_empty())
}

/// The distinct vertices of a cluster's lines or triangles, and the elements in terms of those.
struct SharedVertices {
    list: [u32; 3 * CLUSTER_SIZE as usize],
    count: usize,
    /// A byte for each corner. A line repeats its second.
    elements: [u32; CLUSTER_SIZE as usize],
}

impl SharedVertices {
    fn of(indices: &[u32], corners: usize) -> Self {
        // A hash table with open addressing, of places in the list. It is never more than 3/8 full.
        const TABLE_BITS: u32 = 9;
        const VACANT: u8 = u8::MAX;
        let mut table = [VACANT; 1 << TABLE_BITS];
        let mut list = [0; _];
        let mut count = 0;
        let mut place_of = |index: u32| {
            let mut cell = (index.wrapping_mul(0x9e37_79b1) >> (32 - TABLE_BITS)) as usize;
            while table[cell] != VACANT && list[usize::from(table[cell])] != index {
                cell = (cell + 1) % table.len();
            }
            if table[cell] == VACANT {
                table[cell] = count as u8;
                list[count] = index;
                count += 1;
            }
            table[cell]
        };
        let mut elements = [0; _];
        for (word, element) in elements.iter_mut().zip(indices.chunks_exact(corners)) {
            *word = u32::from_le_bytes([
                place_of(element[0]),
                place_of(element[1]),
                place_of(element[corners - 1]),
                0,
            ]);
        }
        Self {
            list,
            count,
            elements,
        }
    }

    fn vertices(&self) -> &[u32] {
        &self.list[..self.count]
    }
}

//! The meshes on the GPU. Each is stored once, however many objects share it.
//!
//! A mesh is a *table*, which holds a header, its clusters' records and its groups' records, and any number of blocks
//! with the clusters' data.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::clusters::{Packed, group_count, most_bytes};
use super::heap::{Block, Heap};
use super::storage::Storage;
use super::upload::Place;
use crate::gpu::Result;
use crate::render::abi::{self, ClusterRecord, GROUP_SIZE, MeshHeader, flags};
use crate::scene::{ClusteredMesh, MeshId, Primitive, Scene, Topology};

/// A task packs about this much at most, into one block.
const TASK_BYTES: usize = 2 << 20;
/// How many full tasks each thread gets before all of them go up.
const TASKS_PER_THREAD: usize = 4;
/// How many groups are packed to estimate the size of a large mesh.
const SAMPLE_GROUPS: usize = 32;

struct GpuMesh {
    /// Kept for reading hits, since the scene may replace it meanwhile.
    source: Arc<ClusteredMesh>,
    table: Block,
    address: u64,
    data: Vec<Block>,
}

/// A mesh that has gone, but that queries up to a submission may have hit.
struct Retired {
    index: usize,
    last_submission: u64,
    source: Arc<ClusteredMesh>,
}

/// Some groups of the mesh with this index.
type Task = (usize, Range<usize>);

/// Its indices are those of the scene's meshes.
#[derive(Default)]
pub(super) struct Meshes {
    stored: Vec<Option<GpuMesh>>,
    /// Those for which there was no room.
    pub refused: BTreeSet<usize>,
    /// Oldest first.
    retired: VecDeque<Retired>,
}

impl Meshes {
    pub fn index_limit(&self) -> usize {
        self.stored.len()
    }

    /// The address of a mesh's table, unless it was refused.
    #[inline]
    pub fn address(&self, mesh: MeshId) -> Option<u64> {
        self.stored[mesh.index()].as_ref().map(|mesh| mesh.address)
    }

    /// The mesh that had this index when a submission was made.
    pub fn as_submitted(&self, index: usize, submission: u64) -> &ClusteredMesh {
        let mut retired = self.retired.iter();
        let old = retired.find(|old| old.index == index && old.last_submission >= submission);
        let current = || self.stored[index].as_ref().map(|mesh| &mesh.source);
        let source = old.map(|old| &old.source).or_else(current);
        source.expect("a mesh is kept while a query may have hit it")
    }

    /// Lets go of the meshes that no submission from this one on has seen.
    pub fn forget_before(&mut self, submission: u64) {
        let seen = |old: &Retired| old.last_submission < submission;
        self.retired.drain(..self.retired.partition_point(seen));
    }

    /// Frees what the scene no longer has at these indices.
    pub fn free(&mut self, heap: &mut Heap, scene: &Scene, changed: &[usize], submitted: u64) {
        let limit = self.stored.len().max(scene.meshes.index_limit());
        self.stored.resize_with(limit, || None);
        for &index in changed {
            self.refused.remove(&index);
            let current = scene.meshes.at(index).map(|(_, mesh)| mesh);
            let is_stale =
                |old: &mut GpuMesh| current.is_none_or(|mesh| !Arc::ptr_eq(mesh, &old.source));
            if let Some(old) = self.stored[index].take_if(is_stale) {
                self.retired.push_back(Retired {
                    index,
                    last_submission: submitted,
                    source: old.free(heap),
                });
            }
        }
    }

    /// Uploads the scene's meshes at these indices, unless they are there.
    pub fn upload(
        &mut self,
        storage: &mut Storage,
        scene: &Scene,
        indices: &[usize],
    ) -> Result<()> {
        let wave_bytes = TASK_BYTES * TASKS_PER_THREAD * rayon::current_num_threads();
        let mut wave = Vec::new();
        let mut bytes = 0;
        for &index in indices {
            let missing = self.stored[index].is_none();
            let Some((_, mesh)) = scene.meshes.at(index).filter(|_| missing) else {
                continue;
            };
            self.begin(storage, index, mesh)?;
            for (groups, task_bytes) in tasks(mesh) {
                if self.stored[index].is_none() {
                    break;
                }
                wave.push((index, groups));
                bytes += task_bytes;
                if bytes >= wave_bytes {
                    self.upload_wave(storage, &std::mem::take(&mut wave))?;
                    bytes = 0;
                }
            }
        }
        self.upload_wave(storage, &wave)
    }

    /// Makes a mesh's table, or refuses the mesh.
    fn begin(
        &mut self,
        storage: &mut Storage,
        index: usize,
        mesh: &Arc<ClusteredMesh>,
    ) -> Result<()> {
        self.refused.remove(&index);
        let is_hopeless =
            group_count(mesh) > SAMPLE_GROUPS && estimated_bytes(mesh) > storage.heap.room();
        let table_bytes = record_offset(mesh.clusters.len() + group_count(mesh));
        let table = match is_hopeless {
            true => None,
            false => storage.allocate(table_bytes)?,
        };
        let Some(table) = table else {
            self.refuse(storage, index, mesh);
            return Ok(());
        };
        let place = storage.heap.place(&table);
        self.stored[index] = Some(GpuMesh {
            source: mesh.clone(),
            table,
            address: place.address(),
            data: Vec::new(),
        });
        let header = MeshHeader {
            cluster_count: mesh.clusters.len() as u32,
            index: index as u32,
            unused: [0; 2],
        };
        storage
            .uploader
            .write_at(place, bytemuck::bytes_of(&header))
    }

    fn refuse(&mut self, storage: &mut Storage, index: usize, mesh: &ClusteredMesh) {
        let what = match &mesh.mesh.name {
            Some(name) => format!("the mesh {name:?}"),
            None => "a mesh".into(),
        };
        storage.note_refusal(&what, estimated_bytes(mesh));
        self.refused.insert(index);
    }

    /// Packs on all cores, then finds each task a block.
    fn upload_wave(&mut self, storage: &mut Storage, tasks: &[Task]) -> Result<()> {
        let pack = |(index, groups): &Task| {
            let mesh = self.stored[*index].as_ref()?;
            Some(Packed::new(&mesh.source, groups.clone()))
        };
        let mut packed: Vec<_> = tasks.par_iter().map(pack).collect();

        let mut writes = Vec::with_capacity(3 * tasks.len());
        let mut abandoned = Vec::new();
        for (&(index, ref groups), packed) in tasks.iter().zip(&mut packed) {
            let (Some(mesh), Some(packed)) = (&mut self.stored[index], packed) else {
                continue;
            };
            match storage.allocate(size_of_val(packed.words.as_slice()))? {
                Some(block) => writes.extend(mesh.take(storage.heap, block, groups, packed)),
                None => abandoned.extend(self.stored[index].take().map(|mesh| (index, mesh))),
            }
        }
        // Neighbours in one page go up in one copy.
        writes.sort_by_key(|(place, _)| place.address());
        storage.uploader.write_all(&writes)?;

        for (index, mesh) in abandoned {
            let source = mesh.free(storage.heap);
            self.refuse(storage, index, &source);
            storage.uploader.barrier()?;
        }
        Ok(())
    }
}

impl GpuMesh {
    /// Takes a block for some packed groups, and returns what is to be written where.
    fn take<'a>(
        &mut self,
        heap: &Heap,
        block: Block,
        groups: &Range<usize>,
        packed: &'a mut Packed,
    ) -> [(Place, &'a [u8]); 3] {
        let data = heap.place(&block);
        self.data.push(block);
        packed.move_to(data.address());
        let table = heap.place(&self.table);
        let clusters = table.after(record_offset(groups.start * GROUP_SIZE as usize));
        let groups = table.after(record_offset(self.source.clusters.len() + groups.start));
        [
            (data, bytemuck::cast_slice(&packed.words)),
            (clusters, bytemuck::cast_slice(&packed.clusters)),
            (groups, bytemuck::cast_slice(&packed.groups)),
        ]
    }

    fn free(self, heap: &mut Heap) -> Arc<ClusteredMesh> {
        for block in self.data.into_iter().chain([self.table]) {
            heap.free(block);
        }
        self.source
    }
}

/// Where a record starts in a table.
fn record_offset(record: usize) -> usize {
    size_of::<MeshHeader>() + record * size_of::<ClusterRecord>()
}

/// Cuts a mesh's groups into runs of about [`TASK_BYTES`], each with the most that it may take.
fn tasks(mesh: &ClusteredMesh) -> impl Iterator<Item = (Range<usize>, usize)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let first = next;
        let mut bytes = 0;
        while next < group_count(mesh) && bytes < TASK_BYTES {
            bytes += most_bytes(mesh, next);
            next += 1;
        }
        (next > first).then_some((first..next, bytes))
    })
}

fn estimated_bytes(mesh: &ClusteredMesh) -> u64 {
    let groups = group_count(mesh);
    let sample = (0..groups).step_by(groups.div_ceil(SAMPLE_GROUPS).max(1));
    let size = |group| Packed::new(mesh, group..group + 1).bytes();
    let bytes: usize = sample.clone().map(size).sum();
    (bytes * groups / sample.len().max(1)) as u64
}

/// The parts of the shaders that a primitive needs, whatever its material.
pub(super) fn features_of(primitive: &Primitive) -> u32 {
    flags([
        (abi::FEATURE_KEYFRAMES, !primitive.keyframes.is_empty()),
        (abi::FEATURE_LINES, primitive.topology == Topology::Lines),
        (abi::FEATURE_POINTS, primitive.topology == Topology::Points),
        (abi::FEATURE_NORMALS, !primitive.normals.is_empty()),
        (abi::FEATURE_COLORS, !primitive.colors.is_empty()),
    ])
}

//! The draw order: every object's opaque clusters by slot, then every object's glass.
//! Neighbouring slots with one mesh form a run, which is one instanced draw.

use std::ops::Range;

use super::drawer::Drawer;
use super::records::{RunRecord, draw};
use super::upload::{Pool, Uploader};
use crate::gpu::{Commands, GpuError, Result};
use crate::scene::{CLUSTER_SIZE, ClusteredMesh, Scene};

/// How many tasks one dispatch takes. It bounds the scratch memory, whatever the scene's size.
pub(super) const TASKS_AT_ONCE: u32 = 1 << 20;

struct Run {
    slots: Range<u32>,
    addresses: Range<u32>,
}

pub(super) struct Runs {
    /// [`draw::OPAQUE`] or [`draw::GLASS`].
    class: u32,
    runs: Vec<Run>,
    pub records: Pool,
    pub task_count: u32,
    /// The cluster count of the run with the most objects, for `interleaved` in `tasks.glsl`.
    pub stride: u32,
}

impl Runs {
    pub fn new(class: u32) -> Self {
        Self {
            class,
            runs: Vec::new(),
            records: Pool::new("the draw list"),
            task_count: 0,
            stride: 1,
        }
    }

    pub fn len(&self) -> u32 {
        self.runs.len() as u32
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn rebuild(&mut self, uploader: &mut Uploader, scene: &Scene) -> Result<()> {
        self.runs.clear();
        let (mut records, mut first_slot, mut tasks) = (Vec::new(), 0, 0_u64);
        for entries in scene
            .objects
            .entries
            .chunk_by(|a, b| a.object.mesh == b.object.mesh)
        {
            let mesh = &scene.meshes[entries[0].object.mesh.index()];
            let clusters = if self.class == draw::GLASS {
                mesh.first_glass..mesh.clusters.len() as u32
            } else {
                0..mesh.first_glass
            };
            let (slots, cluster_count) = (
                first_slot..first_slot + entries.len() as u32,
                clusters.len() as u32,
            );
            first_slot = slots.end;
            if cluster_count > 0 {
                records.push(RunRecord {
                    first_task: tasks as u32,
                    first_slot: slots.start,
                    first_cluster: clusters.start,
                    cluster_count,
                });
                tasks += entries.len() as u64 * u64::from(cluster_count);
                self.runs.push(Run {
                    slots,
                    addresses: addresses(mesh, clusters),
                });
            }
        }
        self.task_count = u32::try_from(tasks)
            .ok()
            .filter(|&tasks| tasks < 1 << 31)
            .ok_or_else(|| {
                let (triangles, limit) = (
                    tasks * u64::from(CLUSTER_SIZE),
                    u64::from(CLUSTER_SIZE) << 31,
                );
                GpuError::TooLarge(format!(
                    "the objects have about {triangles} triangles, but at most {limit} can be drawn"
                ))
            })?;
        let crowd = self
            .runs
            .iter()
            .zip(&records)
            .max_by_key(|(run, _)| run.slots.len())
            .filter(|(run, _)| run.slots.len() >= 32);
        self.stride = crowd.map_or(1, |(_, record)| record.cluster_count.min(1024));
        uploader.write(&mut self.records, 0, &records)
    }

    /// The first task and the number of tasks of each dispatch, and how many workgroups of 128 it needs.
    pub fn dispatches(&self) -> impl Iterator<Item = (u32, u32, u32)> + use<> {
        let (total, stride) = (self.task_count, self.stride);
        (0..total)
            .step_by(TASKS_AT_ONCE as usize)
            .map(move |first| {
                let count = TASKS_AT_ONCE.min(total - first);
                (
                    first,
                    count,
                    count.next_multiple_of(32 * stride).div_ceil(128),
                )
            })
    }

    /// Each object's slot and addresses.
    pub fn objects(&self) -> impl Iterator<Item = (u32, Range<u32>)> {
        self.runs
            .iter()
            .flat_map(|run| run.slots.clone().map(|slot| (slot, run.addresses.clone())))
    }

    /// Draws everything, without culling.
    pub fn draw_all(&self, commands: &Commands) {
        let mut drawer = Drawer::new(commands, self.class);
        self.runs
            .iter()
            .for_each(|run| drawer.draw(run.slots.clone(), run.addresses.clone()));
    }
}

/// The addresses of some clusters, less the unused ones at the end.
pub(super) fn addresses(mesh: &ClusteredMesh, clusters: Range<u32>) -> Range<u32> {
    let last = &mesh.clusters[clusters.end as usize - 1];
    let used = last.elements.len() as u32
        * mesh.mesh.primitives[last.primitive as usize]
            .topology
            .addresses_per_element();
    clusters.start * CLUSTER_SIZE..(clusters.end - 1) * CLUSTER_SIZE + used
}

//! The draw order: by slot, then by cluster within the mesh. `gpu_scene/draw_list.glsl` reads it.
//!
//! An element's rank is its place in that order. Ranks have 32 bits, so a very long list is drawn in *parts*, each
//! with ranks of its own. A part is drawn in *batches* that fit the rasteriser's lists.

use std::ops::Range;

use super::clusters::first_group;
use super::upload::{Pool, Uploader};
use crate::gpu::{GpuError, Result};
use crate::render::abi::{CLUSTER_SIZE, DrawListRecord, GROUP_SIZE, RunRecord};
use crate::scene::Scene;

/// Rank 0 means "none", so a part's first cluster instance starts at the rank after one cluster's.
const CLUSTERS_PER_PART: u32 = u32::MAX / CLUSTER_SIZE;
const MOST_CLUSTER_INSTANCES: u64 = 1 << 31;

/// Some group instances, by their numbers.
pub(in crate::render) type Batch = Range<u32>;

pub(in crate::render) struct Part {
    pub record: DrawListRecord,
    groups: Batch,
}

pub(in crate::render) struct DrawList {
    /// Neighbouring slots with one mesh, and how many they are.
    runs: Vec<(RunRecord, u32)>,
    records: Pool,
    pub cluster_instance_count: u32,
    pub group_instance_count: u32,
    /// How many clusters each object has in the run with the most objects, if that is a crowd; otherwise 1.
    pub crowd_clusters: u32,
}

impl Default for DrawList {
    fn default() -> Self {
        Self {
            runs: Vec::new(),
            records: Pool::new("the draw list"),
            cluster_instance_count: 0,
            group_instance_count: 0,
            crowd_clusters: 1,
        }
    }
}

impl DrawList {
    /// Lists the scene's opaque clusters, or its transparent ones.
    pub fn rebuild(
        &mut self,
        uploader: &mut Uploader,
        scene: &Scene,
        transparent: bool,
    ) -> Result<()> {
        self.runs.clear();
        let mut slot = 0;
        let mut cluster_instances = 0_u64;
        let mut group_instances = 0_u64;
        for entries in scene
            .objects
            .entries
            .chunk_by(|a, b| a.object.mesh == b.object.mesh)
        {
            let mesh = &scene.meshes[entries[0].object.mesh.index()];
            let clusters = mesh.clusters_of_kind(transparent);
            let cluster_count = clusters.len() as u32;
            if cluster_count > 0 {
                let run = RunRecord {
                    first_group_instance: group_instances as u32,
                    first_cluster_instance: cluster_instances as u32,
                    first_slot: slot,
                    first_cluster: clusters.start,
                    first_group: first_group(mesh, transparent),
                    cluster_count,
                };
                self.runs.push((run, entries.len() as u32));
            }
            slot += entries.len() as u32;
            cluster_instances += entries.len() as u64 * u64::from(cluster_count);
            group_instances += entries.len() as u64 * u64::from(cluster_count.div_ceil(GROUP_SIZE));
        }
        if cluster_instances >= MOST_CLUSTER_INSTANCES {
            let [triangles, limit] = [cluster_instances, MOST_CLUSTER_INSTANCES]
                .map(|clusters| clusters * u64::from(CLUSTER_SIZE));
            return Err(GpuError::TooLarge(format!(
                "the objects have about {triangles} triangles, but at most {limit} can be drawn"
            )));
        }
        self.cluster_instance_count = cluster_instances as u32;
        self.group_instance_count = group_instances as u32;
        let crowd = self
            .runs
            .iter()
            .max_by_key(|(_, objects)| *objects)
            .filter(|(_, objects)| *objects >= 32);
        self.crowd_clusters = crowd.map_or(1, |(run, _)| run.cluster_count);
        let records: Vec<_> = self.runs.iter().map(|(run, _)| *run).collect();
        uploader.write(&mut self.records, 0, &records)
    }

    /// The whole list, with the ranks of its first part.
    pub fn record(&self) -> DrawListRecord {
        DrawListRecord {
            runs: self.records.address(),
            run_count: self.runs.len() as u32,
            rank_origin: u32::MAX,
        }
    }

    /// The slots and the clusters of each run.
    pub fn runs(&self) -> impl Iterator<Item = (Range<u32>, Range<u32>)> {
        self.runs.iter().map(|(run, objects)| {
            (
                run.first_slot..run.first_slot + objects,
                run.first_cluster..run.first_cluster + run.cluster_count,
            )
        })
    }

    /// In a list of one part: what to add to one of a listed object's element indices to get its rank.
    pub fn rank_offset(&self, slot: u32) -> u32 {
        let (run, _) = self.runs[self.runs.partition_point(|(run, _)| run.first_slot <= slot) - 1];
        let first = run.first_cluster_instance + (slot - run.first_slot) * run.cluster_count;
        (first + 1)
            .wrapping_sub(run.first_cluster)
            .wrapping_mul(CLUSTER_SIZE)
    }

    pub fn parts(&self) -> Vec<Part> {
        let part = |groups: Batch| {
            let rank_origin = self.clusters_before(groups.start).wrapping_sub(1);
            Part {
                record: DrawListRecord {
                    rank_origin,
                    ..self.record()
                },
                groups,
            }
        };
        self.divide(0..self.group_instance_count, CLUSTERS_PER_PART)
            .into_iter()
            .map(part)
            .collect()
    }

    /// `capacity` counts cluster instances, and is at least a group's.
    pub fn batches(&self, part: &Part, capacity: u32) -> Vec<Batch> {
        self.divide(part.groups.clone(), capacity)
    }

    /// Cuts a range of group instances into pieces of at most `most_clusters` cluster instances.
    fn divide(&self, mut groups: Batch, most_clusters: u32) -> Vec<Batch> {
        let mut pieces = Vec::new();
        while !groups.is_empty() {
            let limit = self
                .clusters_before(groups.start)
                .saturating_add(most_clusters);
            // A binary search for the last end that fits.
            let mut ends = groups.start + 1..groups.end + 1;
            while ends.len() > 1 {
                let middle = ends.start.midpoint(ends.end);
                if self.clusters_before(middle) <= limit {
                    ends.start = middle;
                } else {
                    ends.end = middle;
                }
            }
            pieces.push(groups.start..ends.start);
            groups.start = ends.start;
        }
        pieces
    }

    /// How many cluster instances the group instances before this one have.
    fn clusters_before(&self, group_instance: u32) -> u32 {
        let later = self
            .runs
            .partition_point(|(run, _)| run.first_group_instance <= group_instance);
        let (run, _) = self.runs[later - 1];
        let groups_each = run.cluster_count.div_ceil(GROUP_SIZE);
        let within = group_instance - run.first_group_instance;
        run.first_cluster_instance
            + within / groups_each * run.cluster_count
            + within % groups_each * GROUP_SIZE
    }
}

//! The draw order: by slot, then by cluster within the mesh. `gpu_scene/draw_list.glsl` reads it.
//!
//! An element's rank is its place in that order. Ranks have 32 bits, so a very long list is drawn in *parts*, each
//! with ranks of its own. A part is drawn in *batches* that fit the rasteriser's lists.

use std::ops::Range;

use super::upload::{Pool, Uploader};
use crate::gpu::{GpuError, Result};
use crate::render::abi::{CLUSTER_SIZE, DrawListRecord, GROUP_SIZE, RunRecord};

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
    /// They cover every slot. The last has no clusters and no end.
    runs: Vec<RunRecord>,
    records: Pool,
    pub cluster_instance_count: u32,
    pub group_instance_count: u32,
}

impl Default for DrawList {
    fn default() -> Self {
        Self {
            runs: vec![RunRecord::default()],
            records: Pool::new("the draw list"),
            cluster_instance_count: 0,
            group_instance_count: 0,
        }
    }
}

impl DrawList {
    /// Takes some slots, in rising order, each with how many clusters it now has, or `None` if it is empty.
    /// Only the runs from the first change on are renumbered, so adding objects costs nothing for the older ones.
    pub fn update(
        &mut self,
        uploader: &mut Uploader,
        slots: impl Iterator<Item = (u32, Option<u32>)>,
    ) -> Result<()> {
        let changed = |(slot, count): (u32, Option<u32>)| {
            let listed = self.runs[self.run_of(slot)].cluster_count;
            // An emptied slot of one group costs culling one thread, which is less than renumbering does.
            let count = count.unwrap_or(if listed <= GROUP_SIZE { listed } else { 0 });
            (count != listed).then_some((slot, count))
        };
        let changes: Vec<_> = slots.filter_map(changed).collect();
        let Some(&(first_slot, _)) = changes.first() else {
            return Ok(());
        };
        let first_run = self.run_of(first_slot);
        let old = self.runs.split_off(first_run);
        let mut changes = changes.into_iter().peekable();
        for (index, run) in old.iter().enumerate() {
            let end = old.get(index + 1).map_or(u32::MAX, |next| next.first_slot);
            self.start_run(run.first_slot, run.cluster_count)?;
            while let Some((slot, count)) = changes.next_if(|&(slot, _)| slot < end) {
                self.start_run(slot, count)?;
                self.start_run(slot + 1, run.cluster_count)?;
            }
        }
        let end = self.runs[self.runs.len() - 1];
        self.cluster_instance_count = end.first_cluster_instance;
        self.group_instance_count = end.first_group_instance;
        uploader.write(&mut self.records, first_run, &self.runs[first_run..])
    }

    /// Gives the slots from this one on a count of clusters.
    fn start_run(&mut self, first_slot: u32, cluster_count: u32) -> Result<()> {
        self.runs.pop_if(|last| last.first_slot == first_slot);
        let last = match self.runs.last() {
            Some(last) if last.cluster_count == cluster_count => return Ok(()),
            last => last.copied().unwrap_or_default(),
        };
        let objects = first_slot - last.first_slot;
        let clusters = u64::from(last.first_cluster_instance)
            + u64::from(objects) * u64::from(last.cluster_count);
        if clusters >= MOST_CLUSTER_INSTANCES {
            let limit = MOST_CLUSTER_INSTANCES * u64::from(CLUSTER_SIZE);
            return Err(GpuError::TooLarge(format!(
                "the objects have more triangles than the {limit} that can be drawn"
            )));
        }
        self.runs.push(RunRecord {
            first_group_instance: last.first_group_instance
                + objects * last.cluster_count.div_ceil(GROUP_SIZE),
            first_cluster_instance: clusters as u32,
            first_slot,
            cluster_count,
        });
        Ok(())
    }

    fn run_of(&self, slot: u32) -> usize {
        self.runs.partition_point(|run| run.first_slot <= slot) - 1
    }

    /// How many clusters each object has in the run with the most objects, if that is a crowd; otherwise 1.
    pub fn crowd_clusters(&self) -> u32 {
        let sizes = self
            .runs
            .array_windows()
            .map(|[run, next]| (next.first_slot - run.first_slot, run.cluster_count));
        let crowds = sizes.filter(|&(objects, clusters)| objects >= 32 && clusters > 0);
        crowds.max().map_or(1, |(_, clusters)| clusters)
    }

    /// The whole list, with the ranks of its first part.
    pub fn record(&self) -> DrawListRecord {
        DrawListRecord {
            runs: self.records.address(),
            run_count: self.runs.len() as u32 - 1,
            rank_origin: u32::MAX,
        }
    }

    /// In a list of one part: what to add to one of a listed object's element indices to get its rank.
    pub fn rank_offset(&self, slot: u32) -> u32 {
        let run = self.runs[self.run_of(slot)];
        let first = run.first_cluster_instance + (slot - run.first_slot) * run.cluster_count;
        (first + 1).wrapping_mul(CLUSTER_SIZE)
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
            .partition_point(|run| run.first_group_instance <= group_instance);
        let run = self.runs[later - 1];
        let groups_each = run.cluster_count.div_ceil(GROUP_SIZE).max(1);
        let within = group_instance - run.first_group_instance;
        run.first_cluster_instance
            + within / groups_each * run.cluster_count
            + within % groups_each * GROUP_SIZE
    }
}

//! Where things are: culling for the pick pass, and the queries that run on the CPU. No Vulkan.

mod beam;
mod bvh;
mod cast;
mod clusters;
mod cull;
mod objects;
mod overlap;
mod packet;
mod solids;
#[cfg(test)]
mod tests;
mod triangles;
mod volume;
mod watertight;

use std::sync::OnceLock;

use rayon::prelude::*;

use self::clusters::ClusterIndex;
pub(crate) use self::cull::{AreaCuller, Candidate};
use self::objects::ObjectTree;
use self::triangles::TriangleTrees;
pub use self::volume::Volume;
use crate::query::{Filter, ObjectId};
use crate::scene::{Bounds, CLUSTER_SIZE, Changes, Object, Picking, Scene};

/// Generous estimates of the memory that building takes, the upload of clusters to the GPU included.
const BYTES_PER_OBJECT: usize = 192;
const BYTES_PER_CLUSTER: usize = 400;
const BYTES_PER_TRIANGLE: usize = 100;

/// The trees over one scene. Queries must be given the scene as it was at the last [`update`](Self::update).
#[derive(Default)]
pub(crate) struct Spatial {
    /// The identity of that scene.
    scene: u64,
    objects: ObjectTree,
    /// The same with boxes around the proxies, which stick out of their objects'. Built when first needed.
    proxies: OnceLock<ObjectTree>,
    /// Whether a rig moves the object in each slot.
    is_rigged: Vec<bool>,
    meshes: Vec<ClusterIndex>,
    triangles: TriangleTrees,
    has_sprites: bool,
    /// About how much the tree of the largest new mesh and the proxies' tree will take. Whoever checks it resets it.
    pub(crate) bytes_for_lazy_trees: usize,
}

impl Spatial {
    /// About how much memory [`update`](Self::update) will take at its peak.
    pub(crate) fn bytes_to_update(&self, scene: &Scene, changes: &Changes) -> usize {
        let objects = if changes.all_objects {
            scene.objects.entries.len()
        } else {
            changes.slots.len()
        };
        let new_meshes = scene.meshes.iter().skip(self.meshes.len());
        let clusters: usize = new_meshes.map(|mesh| mesh.clusters.len()).sum();
        objects * BYTES_PER_OBJECT + clusters * BYTES_PER_CLUSTER
    }

    /// Catches up with the scene, at a cost that goes with how much has changed.
    pub(crate) fn update(&mut self, scene: &Scene, changes: &Changes) {
        if self.scene != scene.identity.0 {
            *self = Self {
                scene: scene.identity.0,
                ..Self::default()
            };
            return self.update(scene, &Changes::everything());
        }
        let new_meshes = &scene.meshes[self.meshes.len()..];
        if let Some(clusters) = new_meshes.iter().map(|mesh| mesh.clusters.len()).max() {
            let for_triangles = clusters * CLUSTER_SIZE as usize * BYTES_PER_TRIANGLE;
            let for_proxies = scene.objects.entries.len() * BYTES_PER_OBJECT;
            self.bytes_for_lazy_trees = self
                .bytes_for_lazy_trees
                .max(for_triangles.max(for_proxies));
            self.has_sprites |= new_meshes.iter().any(|mesh| mesh.has_sprites);
            self.meshes
                .par_extend(new_meshes.par_iter().map(ClusterIndex::new));
        }
        self.triangles.update(scene, changes);
        let mut moved = self.outgrown(scene, changes);
        self.objects.update(scene, changes, &moved);
        if let Some(proxies) = self.proxies.get_mut() {
            if changes.poses {
                moved.extend(scene.animated_proxies());
            }
            proxies.update(scene, changes, &moved);
        }
    }

    /// Notes which objects are rigged, and lists them if their envelopes have grown.
    fn outgrown(&mut self, scene: &Scene, changes: &Changes) -> Vec<u32> {
        let entries = &scene.objects.entries;
        self.is_rigged.resize(entries.len(), false);
        let note = |slot: u32| {
            self.is_rigged[slot as usize] = entries[slot as usize].object.pose.is_some()
        };
        let everyone = if changes.all_objects {
            0..entries.len() as u32
        } else {
            0..0
        };
        everyone.chain(changes.slots.iter().copied()).for_each(note);
        if changes.all_objects || !changes.envelopes {
            return Vec::new();
        }
        (0..)
            .zip(&self.is_rigged)
            .filter_map(|(slot, is_rigged)| is_rigged.then_some(slot))
            .collect()
    }

    /// Holds every object at any time, hidden ones too. Agents count where they start.
    pub(crate) fn bounds(&self) -> Bounds {
        self.objects.to_world(self.objects.tree().extent().to_f64())
    }
}

/// The object in a slot and how it responds to a query, unless the query passes through it.
#[inline]
fn respond<'a>(
    scene: &'a Scene,
    slot: u32,
    filter: &Filter,
) -> Option<(ObjectId, &'a Object, Picking)> {
    let entry = &scene.objects.entries[slot as usize];
    let id = entry.id?;
    let response = entry.object.response(id, filter);
    (response != Picking::PassThrough).then_some((id, &entry.object, response))
}

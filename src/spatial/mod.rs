//! Where things are: culling for the pick pass, and the queries that run on the CPU. No Vulkan.

mod bvh;
mod caps;
mod cast;
mod clusters;
mod coverage;
mod cull;
mod nearness;
mod neighbours;
mod objects;
mod overlap;
mod packet;
mod parts;
mod separation;
mod shape;
mod snap;
mod solids;
mod sprites;
#[cfg(test)]
mod tests;
mod triangles;
mod volume;
mod watertight;

use std::sync::OnceLock;

use rayon::prelude::*;

use self::clusters::ClusterIndex;
pub(crate) use self::cull::{AreaCuller, Candidate};
pub(crate) use self::nearness::objects_near;
pub(crate) use self::neighbours::Neighbours;
pub use self::neighbours::Patch;
use self::objects::ObjectTree;
pub(crate) use self::shape::{Placed, Shape};
use self::triangles::TriangleTrees;
pub use self::volume::Volume;
use crate::query::{Filter, ObjectId};
use crate::scene::{Bounds, Changes, Object, Picking, Scene};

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
    /// About how much the tree of the largest new mesh and the proxies' tree will take.
    bytes_for_lazy_trees: usize,
}

impl Spatial {
    /// About how much memory [`update`](Self::update) will take at its peak.
    pub(crate) fn bytes_to_update(&self, scene: &Scene, changes: &Changes) -> usize {
        let objects = if changes.all_objects {
            scene.objects.entries.len()
        } else {
            changes.slots.len()
        };
        let changed = changes.meshes.list(scene.meshes.index_limit());
        let new_meshes = changed
            .into_iter()
            .filter_map(|index| scene.meshes.at(index));
        let clusters: usize = new_meshes.map(|(_, mesh)| mesh.clusters.len()).sum();
        objects * BYTES_PER_OBJECT + clusters * BYTES_PER_CLUSTER
    }

    /// Gives `check` about how much memory the next query on the CPU may take for trees, until that has passed once.
    pub(crate) fn check_lazy_trees<E>(
        &mut self,
        check: impl FnOnce(usize) -> Result<(), E>,
    ) -> Result<(), E> {
        check(self.bytes_for_lazy_trees)?;
        self.bytes_for_lazy_trees = 0;
        Ok(())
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
        self.update_meshes(scene, changes);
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

    fn update_meshes(&mut self, scene: &Scene, changes: &Changes) {
        self.meshes
            .resize_with(scene.meshes.index_limit(), ClusterIndex::default);
        let changed = changes.meshes.list(self.meshes.len());
        let mesh_at = |index| scene.meshes.at(index).map(|(_, mesh)| &**mesh);
        for mesh in changed.iter().copied().filter_map(mesh_at) {
            let for_triangles = mesh.mesh.triangle_count() * BYTES_PER_TRIANGLE;
            let for_proxies = scene.objects.entries.len() * BYTES_PER_OBJECT;
            self.bytes_for_lazy_trees = self
                .bytes_for_lazy_trees
                .max(for_triangles.max(for_proxies));
            self.has_sprites |= mesh.has_sprites;
        }
        let build = |&index: &usize| mesh_at(index).map(ClusterIndex::new).unwrap_or_default();
        let built: Vec<_> = changed.par_iter().map(build).collect();
        for (index, clusters) in changed.into_iter().zip(built) {
            self.meshes[index] = clusters;
        }
    }

    /// Notes which objects are rigged, and lists them if their animated bounds have grown.
    fn outgrown(&mut self, scene: &Scene, changes: &Changes) -> Vec<u32> {
        if scene.poses().len() == 0 {
            self.is_rigged.clear();
            return Vec::new();
        }
        let entries = &scene.objects.entries;
        self.is_rigged.resize(entries.len(), false);
        let note = |slot: u32| {
            let object = entries[slot as usize].live();
            self.is_rigged[slot as usize] = object.is_some_and(|object| object.pose.is_some());
        };
        let everyone = if changes.all_objects {
            0..entries.len() as u32
        } else {
            0..0
        };
        everyone.chain(changes.slots.iter().copied()).for_each(note);
        if changes.all_objects || !changes.animated_bounds {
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

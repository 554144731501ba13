//! The GPU's copy of a scene, kept up to date from its changes.

mod assets;
mod clusters;
mod draw_list;
mod gpu_transforms;
mod heap;
mod looks;
mod materials;
mod meshes;
mod mips;
mod objects;
mod storage;
mod textures;
mod upload;

use std::sync::Arc;

pub(super) use draw_list::{Batch, DrawList, Part};
pub(super) use gpu_transforms::GpuTransforms;
pub(super) use looks::GpuLooks;
pub(crate) use looks::LookAssets;
pub(super) use objects::stored_transform;
pub(super) use upload::{Pool, Uploader};

use self::assets::Assets;
use self::objects::{Objects, changed_ranges};
use super::FrameInputs;
use super::abi::{self, flags};
use super::uniforms::FrameUniforms;
use crate::gpu::{Device, GpuError, Queue, Result, TextureTable};
use crate::query::Filter;
use crate::scene::{Bounds, Changes, ClusteredMesh, MaterialId, MeshId, Object, Scene, View};

pub(super) struct GpuScene {
    pub opaque: DrawList,
    pub transparent: DrawList,
    pub gpu_transforms: Option<GpuTransforms>,
    /// The parts of the shaders that the scene needs.
    pub features: u32,
    pub looks: GpuLooks,
    objects: Objects,
    assets: Assets,
}

impl GpuScene {
    pub fn new(
        device: &Arc<Device>,
        table: Option<Arc<TextureTable>>,
        memory_limit: Option<u64>,
    ) -> Self {
        Self {
            opaque: DrawList::default(),
            transparent: DrawList::default(),
            gpu_transforms: None,
            features: 0,
            objects: Objects::default(),
            looks: GpuLooks::default(),
            assets: Assets::new(device, table, memory_limit),
        }
    }

    /// Gets ready for another scene. The meshes and textures that it shares with this one, as a clone does, will stay.
    pub fn forget_objects(&mut self) {
        self.opaque = DrawList::default();
        self.transparent = DrawList::default();
        self.gpu_transforms = None;
        self.objects = Objects::default();
        self.assets.features = 0;
    }

    /// Returns why a new mesh or texture did not fit, if one did not. All else is up to date all the same.
    /// On the last try, that includes one whose memory could not be allocated.
    pub fn update(
        &mut self,
        queue: &mut Queue,
        scene: &Scene,
        changes: &Changes,
        is_last_try: bool,
    ) -> Result<Option<GpuError>> {
        let mut uploader = Uploader::new(queue);
        let outcome = self
            .assets
            .update(&mut uploader, scene, changes, is_last_try)?;
        let changes = match outcome.has_recovered_meshes {
            true => &Changes::everything(),
            false => changes,
        };
        self.objects
            .update(&mut uploader, scene, &self.assets.meshes, changes)?;
        let slots = changed_ranges(changes, scene.objects.entries.len());
        for (list, transparent) in [(&mut self.opaque, false), (&mut self.transparent, true)] {
            let count = |slot: usize| {
                let object = scene.objects.entries[slot].live();
                let stored =
                    object.filter(|object| self.assets.meshes.address(object.mesh).is_some());
                (
                    slot as u32,
                    stored.map(|object| listed_clusters(scene, object, transparent)),
                )
            };
            list.update(&mut uploader, slots.iter().cloned().flatten().map(count))?;
        }
        // Like the assets' features, this one stays once it has been needed.
        self.assets.features |= flags([(abi::FEATURE_RIGS, scene.poses().len() > 0)]);
        self.features =
            self.assets.features | flags([(abi::FEATURE_GPU_TRANSFORMS, scene.flock.is_some())]);
        uploader.finish()?;
        Ok(outcome.refusal)
    }

    /// Whether a mesh is on the GPU. It is, unless there was no room for it.
    #[inline]
    pub fn holds(&self, mesh: MeshId) -> bool {
        self.assets.meshes.address(mesh).is_some()
    }

    /// The indices of the meshes for which there was no room.
    pub fn refused_meshes(&self) -> impl Iterator<Item = usize> {
        self.assets.meshes.refused.iter().copied()
    }

    /// The mesh that had this index when a submission was made.
    pub fn mesh_as_submitted(&self, index: usize, submission: u64) -> &ClusteredMesh {
        self.assets.meshes.as_submitted(index, submission)
    }

    /// Lets go of the replaced meshes that no submission from this one on has seen.
    pub fn forget_meshes_before(&mut self, submission: u64) {
        self.assets.meshes.forget_before(submission);
    }

    /// Whether a query with this filter is sure to see just what the picture shows.
    pub fn shows_picture(&self, filter: &Filter) -> bool {
        filter.layers == u32::MAX && filter.exclude.is_empty() && !self.objects.has_ghosts
    }

    pub fn cluster_instance_count(&self) -> u64 {
        u64::from(self.opaque.cluster_instance_count)
            + u64::from(self.transparent.cluster_instance_count)
    }

    /// Holds all that is drawn.
    pub fn bounds(&self, inputs: FrameInputs) -> Bounds {
        let moving = self
            .gpu_transforms
            .as_ref()
            .map_or(Bounds::EMPTY, GpuTransforms::bounds);
        inputs.spatial.bounds().union(moving)
    }

    /// [`FrameUniforms::new`], with the scene's addresses and features.
    pub fn uniforms(
        &self,
        device: &Arc<Device>,
        inputs: FrameInputs,
        views: &[View],
        filter: Option<&Filter>,
    ) -> Result<FrameUniforms> {
        let mut uniforms = FrameUniforms::new(device, inputs, views, filter)?;
        uniforms.features |= self.features;
        let frame = &mut uniforms.record;
        frame.objects = self.objects.records.address();
        frame.poses = self.objects.poses.address();
        frame.materials = self.assets.materials.address();
        frame.textures = self.assets.textures.records.address();
        if let Some(transforms) = &self.gpu_transforms {
            frame.gpu_transforms = transforms.records.address();
            frame.first_moving_slot = transforms.slots.start;
            frame.objects_per_transform = transforms.objects_per_transform;
        }
        Ok(uniforms)
    }
}

/// An object is listed with all its clusters if any of them is of the list's kind.
fn listed_clusters(scene: &Scene, object: &Object, transparent: bool) -> u32 {
    let mesh = &scene.meshes[object.mesh];
    let materials = object
        .material
        .as_ref()
        .map_or(&mesh.materials[..], std::slice::from_ref);
    let is_of_kind = |&id: &MaterialId| scene.materials[id].is_transparent() == transparent;
    let is_listed = if mesh.mesh.is_cap() {
        !transparent
    } else {
        materials.iter().any(is_of_kind)
    };
    if is_listed {
        mesh.clusters.len() as u32
    } else {
        0
    }
}

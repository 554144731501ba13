//! The GPU's copy of a scene, kept up to date from its changes.

mod clusters;
mod draw_list;
mod geometry;
mod gpu_transforms;
mod materials;
mod objects;
mod upload;

use std::sync::Arc;

pub(super) use draw_list::{Batch, DrawList, Part};
pub(super) use gpu_transforms::GpuTransforms;
pub(super) use objects::stored_transform;
pub(super) use upload::{Pool, Uploader};

use self::geometry::Geometry;
use self::materials::Materials;
use self::objects::Objects;
use super::FrameInputs;
use super::abi::{self, flags};
use super::uniforms::FrameUniforms;
use crate::gpu::{Device, Queue, Result};
use crate::query::Filter;
use crate::scene::{Bounds, Changes, Scene, View};

#[derive(Default)]
pub(super) struct GpuScene {
    pub opaque: DrawList,
    pub transparent: DrawList,
    pub gpu_transforms: Option<GpuTransforms>,
    /// The parts of the shaders that the scene needs.
    pub features: u32,
    objects: Objects,
    geometry: Geometry,
    materials: Materials,
}

impl GpuScene {
    pub fn update(&mut self, queue: &mut Queue, scene: &Scene, changes: &Changes) -> Result<()> {
        let mut uploader = Uploader::new(queue);
        if self.geometry.is_behind(scene) {
            self.materials.update(&mut uploader, scene)?;
            self.geometry.update(&mut uploader, scene)?;
        }
        self.objects
            .update(&mut uploader, scene, &self.geometry, changes)?;
        if changes.layout {
            self.opaque.rebuild(&mut uploader, scene, false)?;
            self.transparent.rebuild(&mut uploader, scene, true)?;
        }
        self.features = self.geometry.features
            | flags([
                (abi::FEATURE_RIGS, !scene.poses().is_empty()),
                (abi::FEATURE_GPU_TRANSFORMS, scene.flock.is_some()),
            ]);
        uploader.finish()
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
        frame.clusters = self.geometry.clusters.records.address();
        frame.elements = self.geometry.clusters.elements.address();
        frame.primitives = self.geometry.primitives.address();
        frame.geometry = self.geometry.streams.address();
        frame.materials = self.materials.records.address();
        frame.texels = self.materials.texels.address();
        if let Some(transforms) = &self.gpu_transforms {
            frame.gpu_transforms = transforms.records.address();
            frame.first_moving_slot = transforms.slots.start;
            frame.objects_per_transform = transforms.objects_per_transform;
        }
        Ok(uniforms)
    }
}

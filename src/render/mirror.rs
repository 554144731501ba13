//! The GPU's copy of a scene, kept up to date from its changes.

use super::features::{self, flags};
use super::geometry::Geometry;
use super::materials::Materials;
use super::objects::Objects;
use super::records::{FrameRecord, draw};
use super::runs::Runs;
use super::upload::Uploader;
use crate::gpu::{Queue, Result};
use crate::scene::{CLUSTER_SIZE, Changes, Scene};

pub(super) struct Mirror {
    pub opaque: Runs,
    pub glass: Runs,
    pub objects: Objects,
    geometry: Geometry,
    materials: Materials,
}

impl Default for Mirror {
    fn default() -> Self {
        let (objects, geometry, materials) = Default::default();
        Self {
            opaque: Runs::new(draw::OPAQUE),
            glass: Runs::new(draw::GLASS),
            objects,
            geometry,
            materials,
        }
    }
}

impl Mirror {
    pub fn update(&mut self, queue: &mut Queue, scene: &Scene, changes: &Changes) -> Result<()> {
        let mut uploader = Uploader::new(queue);
        if self.geometry.is_behind(scene) {
            self.materials.update(&mut uploader, scene)?;
            self.geometry.update(&mut uploader, scene)?;
        }
        self.objects
            .update(&mut uploader, scene, &self.geometry, changes)?;
        if changes.layout {
            self.opaque.rebuild(&mut uploader, scene)?;
            self.glass.rebuild(&mut uploader, scene)?;
        }
        uploader.finish()
    }

    pub fn runs(&self, class: u32) -> &Runs {
        if class == draw::GLASS {
            &self.glass
        } else {
            &self.opaque
        }
    }

    /// A step from slot to slot that ranks every triangle of the scene, if there are ranks enough.
    pub fn rank_stride(&self, scene: &Scene) -> Option<u32> {
        let stride = self.geometry.most_clusters * CLUSTER_SIZE;
        (scene.objects.entries.len() as u64 * u64::from(stride) <= 1 << 31).then_some(stride)
    }

    /// The parts of the shaders that the scene needs.
    pub fn features(&self, scene: &Scene) -> u32 {
        self.geometry.features
            | flags([
                (features::RIGS, !scene.poses().is_empty()),
                (features::WALKERS, scene.flock.is_some()),
                (features::SECTIONS, !scene.sections().is_empty()),
            ])
    }

    pub fn write_addresses(&self, frame: &mut FrameRecord) {
        frame.objects = self.objects.records.address();
        frame.poses = self.objects.poses.address();
        frame.clusters = self.geometry.clusters.address();
        frame.parts = self.geometry.parts.address();
        frame.geometry = self.geometry.streams.address();
        frame.materials = self.materials.records.address();
        frame.texels = self.materials.texels.address();
    }
}

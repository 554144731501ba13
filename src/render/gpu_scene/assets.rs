//! What objects share on the GPU: meshes, materials and textures. Only what has changed goes up.

use std::sync::Arc;

use super::heap::Heap;
use super::materials;
use super::meshes::{self, Meshes};
use super::storage::Storage;
use super::textures::Textures;
use super::upload::{Pool, Uploader};
use crate::gpu::{Device, GpuError, Result, TextureTable};
use crate::render::abi::{self, flags};
use crate::scene::{Changes, Scene};

pub(super) struct Assets {
    pub meshes: Meshes,
    pub materials: Pool,
    pub textures: Textures,
    /// The parts of the shaders that any of them has needed. Removals leave it, or they would recompile shaders.
    pub features: u32,
    heap: Heap,
}

/// How an update went.
#[derive(Default)]
pub(super) struct Outcome {
    /// Why something new did not fit.
    pub refusal: Option<GpuError>,
    /// Whether a mesh that was refused earlier is there now.
    pub has_recovered_meshes: bool,
}

impl Assets {
    pub fn new(
        device: &Arc<Device>,
        table: Option<Arc<TextureTable>>,
        memory_limit: Option<u64>,
    ) -> Self {
        Self {
            meshes: Meshes::default(),
            materials: Pool::new("materials"),
            textures: Textures::new(table),
            features: 0,
            heap: Heap::new(device, memory_limit),
        }
    }

    /// Frees first, so that what is new can take the room of what it replaces.
    pub fn update(
        &mut self,
        uploader: &mut Uploader,
        scene: &Scene,
        changes: &Changes,
        is_last_try: bool,
    ) -> Result<Outcome> {
        // After a change of scenes, either of them may have the higher indices.
        let mesh_limit = scene.meshes.index_limit().max(self.meshes.index_limit());
        let texture_limit = scene
            .textures
            .index_limit()
            .max(self.textures.index_limit());
        let changed_meshes = changes.meshes.list(mesh_limit);
        let changed_textures = changes.textures.list(texture_limit);
        let used_before = self.heap.used();
        self.meshes
            .free(&mut self.heap, scene, &changed_meshes, uploader.submitted());
        let mut wanted = self.textures.free(&mut self.heap, scene, &changed_textures);
        let refused_before: Vec<_> = self.meshes.refused.iter().copied().collect();

        let mut storage = Storage {
            uploader,
            heap: &mut self.heap,
            is_last_try,
            refusal: None,
        };
        let changed_materials = changes.materials.list(scene.materials.index_limit());
        for (id, material) in changed_materials
            .iter()
            .filter_map(|&index| scene.materials.at(index))
        {
            for (texture, uses) in materials::textures_of(material) {
                wanted.entry(texture).or_default().add(uses);
            }
            self.features |= materials::features_of(material);
            let record = materials::record(material);
            storage
                .uploader
                .write(&mut self.materials, id.index(), &[record])?;
        }
        for (texture, uses) in wanted {
            self.textures.upload(&mut storage, scene, texture, uses)?;
        }
        self.features |= flags([(
            abi::FEATURE_MAPS_IN_BUFFERS,
            self.textures.has_maps_in_buffers,
        )]);
        for (_, mesh) in changed_meshes
            .iter()
            .filter_map(|&index| scene.meshes.at(index))
        {
            for primitive in &mesh.mesh.primitives {
                self.features |= meshes::features_of(primitive);
            }
        }
        self.meshes.upload(&mut storage, scene, &changed_meshes)?;

        // Those that were refused get another try when there is more room, and are not reported again.
        let refusal = storage.refusal.take();
        if storage.heap.used() < used_before {
            storage.is_last_try = true;
            self.meshes.upload(&mut storage, scene, &refused_before)?;
        }
        storage.heap.trim();
        let is_recovered = |index| !self.meshes.refused.contains(index);
        Ok(Outcome {
            refusal,
            has_recovered_meshes: refused_before.iter().any(is_recovered),
        })
    }
}

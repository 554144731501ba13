//! What some objects are made of. Moving or hiding them does not change that, so it is kept from edit to edit.

use std::collections::BTreeSet;
use std::sync::Arc;

use vkpick::ObjectId;
use vkpick::scene::{MaterialId, Scene};

use super::related;

#[derive(Default)]
pub struct Makeup {
    objects: Arc<[ObjectId]>,
    pub triangles: u64,
    pub materials: BTreeSet<MaterialId>,
}

impl Makeup {
    /// Does nothing if it was last given this very list. A scene that replaces another brings lists of its own.
    pub fn follow(&mut self, scene: &Scene, objects: &Arc<[ObjectId]>) {
        if Arc::ptr_eq(&self.objects, objects) {
            return;
        }
        let meshes = objects
            .iter()
            .filter_map(|&id| scene.mesh(scene.object(id)?.mesh));
        let (triangles, materials) = rayon::join(
            || meshes.map(|mesh| mesh.triangle_count() as u64).sum(),
            || related::materials(scene, objects),
        );
        *self = Self {
            objects: objects.clone(),
            triangles,
            materials,
        };
    }
}

//! A scene, with what the package adds to it: class labels, and IDs that a pickle can restore.

use std::collections::HashMap;

use vkpick::ObjectId;
use vkpick::glam::DAffine3;
use vkpick::scene::{Object, Scene, SceneError};

use crate::error::{Result, invalid};

#[derive(Clone, Default)]
pub struct Contents {
    pub scene: Scene,
    /// By ID. An object without an entry is of class 0.
    pub classes: HashMap<u32, u32>,
    /// The last ID that was handed out. The scene's own count cannot be set, so it could not be unpickled.
    pub last_id: u32,
    /// Rises with each change to the scene.
    pub version: u64,
    /// The version whose changes a renderer took last. A scene hands out each change only once.
    pub taken_version: u64,
    /// How many objects have been removed since their meshes were last freed.
    removals: usize,
}

impl Contents {
    pub fn loaded(scene: Scene) -> Self {
        let last_id = scene.objects().map(|(id, _)| id.get()).max().unwrap_or(0);
        Self {
            scene,
            last_id,
            ..Self::default()
        }
    }

    pub fn edit(&mut self) -> &mut Scene {
        self.version += 1;
        &mut self.scene
    }

    pub fn object(&self, id: ObjectId) -> Result<&Object> {
        Ok(self.scene.object(id).ok_or(SceneError::NoSuchObject(id))?)
    }

    pub fn class(&self, id: u32) -> u32 {
        self.classes.get(&id).copied().unwrap_or(0)
    }

    pub fn set_class(&mut self, id: ObjectId, class: u32) {
        if class == 0 {
            self.classes.remove(&id.get());
        } else {
            self.classes.insert(id.get(), class);
        }
    }

    pub fn add(&mut self, object: Object, class: u32) -> Result<u32> {
        let id = self.next_ids(1)?[0];
        self.edit().add_with_id(id, object)?;
        self.last_id = id.get();
        self.set_class(id, class);
        Ok(id.get())
    }

    /// Objects keep their classes, unless one is given for all.
    pub fn append(
        &mut self,
        other: Self,
        transform: DAffine3,
        class: Option<u32>,
    ) -> Result<Vec<u32>> {
        let classes: Vec<_> = other
            .scene
            .objects()
            .map(|(id, _)| class.unwrap_or_else(|| other.class(id.get())))
            .collect();
        let wanted = self.next_ids(classes.len())?;
        let given = self.edit().append(other.scene, transform)?.objects;
        if given != wanted {
            for (&id, object) in wanted.iter().zip(self.take_out(&given)?) {
                self.scene.add_with_id(id, object)?;
            }
        }
        for (&id, class) in wanted.iter().zip(classes) {
            self.set_class(id, class);
            self.last_id = id.get();
        }
        Ok(wanted.into_iter().map(ObjectId::get).collect())
    }

    /// Removes objects so that those added next take their places in the draw order. The last place freed is filled first.
    pub fn take_out(&mut self, ids: &[ObjectId]) -> Result<Vec<Object>> {
        let scene = self.edit();
        let mut objects = Vec::with_capacity(ids.len());
        for &id in ids.iter().rev() {
            objects.push(scene.remove(id)?);
        }
        objects.reverse();
        Ok(objects)
    }

    pub fn remove(&mut self, id: ObjectId) -> Result<()> {
        self.edit().remove(id)?;
        self.classes.remove(&id.get());
        self.removals += 1;
        // Looking for what is unused visits the whole scene, so its cost is spread over many removals.
        if self.removals > self.scene.object_count() {
            self.free_unused();
        }
        Ok(())
    }

    /// Frees the meshes, materials, textures and nodes that only removed objects used.
    pub fn free_unused(&mut self) {
        if std::mem::take(&mut self.removals) == 0 {
            return;
        }
        let scene = self.edit();
        let roots = scene.children(None);
        let empty: Vec<_> = roots
            .filter(|&root| scene.objects_under(root).is_empty())
            .collect();
        for root in empty {
            scene
                .remove_node(root)
                .expect("the scene has just listed it");
        }
        scene.remove_unused();
    }

    fn next_ids(&self, count: usize) -> Result<Vec<ObjectId>> {
        let unused = (self.last_id..u32::MAX).filter_map(|last| ObjectId::new(last + 1));
        let ids: Vec<_> = unused.take(count).collect();
        if ids.len() < count {
            return Err(invalid("the scene has used up its IDs"));
        }
        Ok(ids)
    }
}

//! Moves one scene into another.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DAffine3;

use super::{
    MAX_OBJECTS, Material, MaterialId, MeshId, Node, NodeId, Object, PreparedMesh, Scene,
    SceneError, TextureId, require,
};
use crate::query::ObjectId;

/// What [`Scene::append`] added.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Appended {
    /// A new node above all of it. It has the file's name, if the scene came from one file.
    pub root: NodeId,
    /// The objects' new IDs, in the order of the other scene's [`objects`](Scene::objects).
    pub objects: Vec<ObjectId>,
}

/// From the other scene's handles to this one's.
#[derive(Default)]
struct NewHandles {
    textures: HashMap<TextureId, TextureId>,
    materials: HashMap<MaterialId, MaterialId>,
    meshes: HashMap<MeshId, MeshId>,
    nodes: HashMap<NodeId, NodeId>,
}

impl Scene {
    /// Moves another scene's objects in, with `transform` applied, and with all that they need: hierarchy, meshes,
    /// materials, textures, skins, animation and proxies. Its warnings come too, but not its cameras or settings.
    ///
    /// For more copies of a model, [`add`](Self::add) clones of its objects. They share its meshes, and each plays
    /// its own [`playback`](Object::playback).
    ///
    /// ```
    /// use vkpick::formats::Loader;
    /// use vkpick::glam::{DAffine3, DVec3};
    /// use vkpick::scene::Scene;
    ///
    /// let sail = Loader::new().load_bytes("sail.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")?;
    /// let mut scene = Scene::new();
    /// let added = scene.append(sail, DAffine3::from_translation(DVec3::X))?;
    /// assert_eq!(scene.bounds_of(&added.objects).max.x, 2.0);
    ///
    /// scene.remove_node(added.root)?;
    /// scene.remove_unused();
    /// assert_eq!(scene.meshes().count(), 0);
    /// # Ok::<(), vkpick::Error>(())
    /// ```
    pub fn append(
        &mut self,
        mut other: Scene,
        transform: DAffine3,
    ) -> Result<Appended, SceneError> {
        other.remove_caps();
        self.check_append(&other, transform)?;
        let name = other.sources.only_file().and_then(|file| file.file_name());
        let root = self.add_node(Node {
            name: name.map(|name| name.to_string_lossy().into()),
            ..Node::default()
        })?;
        let mut handles = NewHandles::default();
        for (id, node) in other.nodes() {
            let parent = node.parent.map_or(root, |parent| handles.nodes[&parent]);
            let new = self.add_node(node.clone().under(parent))?;
            handles.nodes.insert(id, new);
        }
        self.append_assets(&mut other, &mut handles)?;
        let rigs = self.animation.append(other.animation, &handles.meshes);

        // An object takes its node's name, so those without a node get one that has no name.
        let mut nameless = None;
        let mut objects = Vec::with_capacity(other.objects.len());
        for (slot, entry) in (0..).zip(other.objects.entries) {
            if entry.id.is_none() {
                continue;
            }
            let old = entry.object;
            let node = match (old.node, nameless) {
                (Some(node), _) => handles.nodes[&node],
                (None, Some(node)) => node,
                (None, None) => *nameless.insert(self.add_node(Node::default().under(root))?),
            };
            let (id, new_slot) = self.insert(
                None,
                Object {
                    mesh: handles.meshes[&old.mesh],
                    material: old.material.map(|material| handles.materials[&material]),
                    node: Some(node),
                    transform: transform * old.transform,
                    pose: old.pose.map(|pose| pose.in_rig(rigs[&pose.rig])),
                    ..old
                },
            )?;
            if let Some(proxies) = other.proxies.remove(&slot) {
                self.proxies.insert(new_slot, proxies);
            }
            objects.push(id);
        }
        self.sources.append(other.sources);
        Ok(Appended { root, objects })
    }

    /// Refuses beforehand all that a later step would, so that a failure leaves nothing behind.
    fn check_append(&self, other: &Scene, transform: DAffine3) -> Result<(), SceneError> {
        require!(other.flock.is_none(), "a flock cannot be appended");
        require!(
            self.object_count() + other.object_count() <= MAX_OBJECTS,
            "a scene holds at most {MAX_OBJECTS} objects"
        );
        self.objects.check_fresh_ids(other.object_count())?;
        self.check_room_for_materials(other.materials.len())?;
        for (_, object) in other.objects() {
            let moved = object.clone().with_transform(transform * object.transform);
            moved.check_placement(&other.meshes[object.mesh].mesh)?;
        }
        Ok(())
    }

    fn append_assets(
        &mut self,
        other: &mut Scene,
        handles: &mut NewHandles,
    ) -> Result<(), SceneError> {
        for (id, texture) in std::mem::take(&mut other.textures).into_entries() {
            let new = self.add_shared_texture(texture);
            handles.textures.insert(id, new);
        }
        for (id, mut material) in std::mem::take(&mut other.materials).into_entries() {
            for map in material.maps_mut().into_iter().flatten() {
                map.texture = handles.textures[&map.texture];
            }
            let is_shared = id == MaterialId::default()
                && material == Material::default()
                && material == self.materials[id];
            let new = if is_shared {
                id
            } else {
                self.add_material(material)?
            };
            handles.materials.insert(id, new);
        }
        for (id, mut mesh) in std::mem::take(&mut other.meshes).into_entries() {
            Arc::make_mut(&mut mesh).change_materials(|material| handles.materials[&material]);
            let new = self.add_prepared_mesh(PreparedMesh(mesh))?;
            self.sources.set_file(new, other.sources.file(id).cloned());
            handles.meshes.insert(id, new);
        }
        Ok(())
    }
}

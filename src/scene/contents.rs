//! The scene itself: what it holds, its objects and its settings.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::animation::Animation;
use super::handle::Arena;
use super::proxy::ProxyTable;
use super::sections::Cuts;
use super::sources::Sources;
use super::users::{Users, Uses};
use super::{
    Camera, Changes, ClusteredMesh, Entry, Flock, Material, MaterialId, Mesh, MeshId, Mount, Node,
    NodeId, Object, ObjectTable, Primitive, SceneError, Texture, TextureId, Topology, require,
};
use crate::query::ObjectId;

/// How many pixels wide a point can be drawn.
pub const MAX_POINT_SIZE: u32 = 9;

/// A camera that came with the scene.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NamedCamera {
    /// Its name in the file.
    pub name: Option<String>,
    /// The camera, where the scene's time puts it.
    pub camera: Camera,
    pub(crate) mount: Option<Mount>,
}

/// Everything that can be drawn and picked. A clone shares the meshes and textures, so it is cheap to keep for undo.
#[derive(Clone)]
pub struct Scene {
    pub(crate) meshes: Arena<MeshId, Arc<ClusteredMesh>>,
    pub(crate) materials: Arena<MaterialId, Material>,
    pub(crate) textures: Arena<TextureId, Arc<Texture>>,
    pub(crate) nodes: Arena<NodeId, Node>,
    pub(crate) objects: ObjectTable,
    pub(crate) flock: Option<Flock>,
    pub(crate) changes: Changes,
    /// Differs between scenes, so that a copy of one is never updated from another.
    pub(crate) identity: Identity,
    pub(super) animation: Animation,
    pub(super) proxies: ProxyTable,
    pub(super) sources: Sources,
    /// The meshes that use each material.
    pub(super) material_users: Uses,
    /// The materials that use each texture.
    pub(super) texture_users: Uses,
    pub(super) children: Users,
    pub(super) cameras: Vec<NamedCamera>,
    pub(super) cuts: Cuts,
    pub(crate) unit: Option<f64>,
    pub(crate) up: Option<DVec3>,
    min_alpha: f32,
    point_size: u32,
}

/// A number that no other scene has, not even a clone.
#[derive(Debug)]
pub(crate) struct Identity(pub u64);

impl Default for Identity {
    fn default() -> Self {
        static NEXT: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(1);
        Self(NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed))
    }
}

impl Clone for Identity {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (objects, meshes) = (self.object_count(), self.meshes().count());
        f.debug_struct("Scene")
            .field("objects", &objects)
            .field("meshes", &meshes)
            .finish_non_exhaustive()
    }
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        Self {
            meshes: Arena::default(),
            materials: Arena::with_default(Material::default()),
            textures: Arena::default(),
            nodes: Arena::default(),
            objects: ObjectTable::default(),
            flock: None,
            changes: Changes::everything(),
            identity: Identity::default(),
            animation: Animation::default(),
            proxies: ProxyTable::new(),
            sources: Sources::default(),
            cameras: Vec::new(),
            material_users: Uses::default(),
            texture_users: Uses::default(),
            children: Users::default(),
            cuts: Cuts::default(),
            unit: None,
            up: None,
            min_alpha: 0.01,
            point_size: 3,
        }
    }

    /// Adds an object under the next unused ID. IDs count from 1 and are never handed out twice.
    pub fn add(&mut self, object: Object) -> Result<ObjectId, SceneError> {
        self.insert(None, object).map(|(id, _)| id)
    }

    /// Adds an object under a new node with this name, below the object's own node if it has one.
    pub fn add_named(&mut self, name: &str, object: Object) -> Result<ObjectId, SceneError> {
        self.check(&object)?;
        let node = self.add_node(Node {
            parent: object.node,
            ..Node::named(name)
        })?;
        self.add(object.with_node(node))
    }

    /// Adds an object under an ID of the caller's.
    pub fn add_with_id(&mut self, id: ObjectId, object: Object) -> Result<(), SceneError> {
        self.insert(Some(id), object).map(drop)
    }

    /// Returns the object's ID and slot.
    pub(super) fn insert(
        &mut self,
        id: Option<ObjectId>,
        object: Object,
    ) -> Result<(ObjectId, u32), SceneError> {
        self.check(&object)?;
        let (id, slot) = self.objects.insert(id, object)?;
        let stored = &mut self.objects.entries[slot as usize].object;
        self.animation.acquire(stored, &mut self.changes);
        self.changes.touch(slot, self.objects.entries.len());
        Ok((id, slot))
    }

    fn check(&self, object: &Object) -> Result<(), SceneError> {
        let mesh = self.meshes.require(object.mesh)?;
        if let Some(material) = object.material {
            self.materials.require(material)?;
        }
        if let Some(node) = object.node {
            self.nodes.require(node)?;
        }
        self.animation.check(object)?;
        object.check_placement(&mesh.mesh)?;
        require!(
            object.playback.phase.is_finite() && object.playback.speed.is_finite(),
            "the playback is not finite"
        );
        Ok(())
    }

    /// Edits an object: moves it, hides it, gives it another mesh, material or node, or changes how it is picked.
    pub fn update(
        &mut self,
        id: ObjectId,
        edit: impl FnOnce(&mut Object),
    ) -> Result<(), SceneError> {
        let slot = self.objects.slot(id).ok_or(SceneError::NoSuchObject(id))?;
        let mut object = self.objects.entries[slot as usize].object.clone();
        edit(&mut object);
        self.check(&object)?;
        if self.objects.entries[slot as usize].object != object {
            self.animation.acquire(&mut object, &mut self.changes);
            let old = self.objects.replace(slot, object);
            self.animation.release(&old, &mut self.changes);
            self.changes.touch(slot, self.objects.entries.len());
        }
        Ok(())
    }

    /// Takes an object out. A pick that is already under way may still report its ID, but never for another object.
    pub fn remove(&mut self, id: ObjectId) -> Result<Object, SceneError> {
        let slot = self.objects.slot(id).ok_or(SceneError::NoSuchObject(id))?;
        self.changes.touch(slot, self.objects.entries.len());
        self.proxies.remove(&slot);
        let object = self.objects.remove(slot, !self.is_agent(slot));
        self.animation.release(&object, &mut self.changes);
        Ok(object)
    }

    /// Takes out every object, so that IDs count from 1 again. Only for a scene that no engine has seen.
    pub(crate) fn restart_objects(&mut self) {
        let old = std::mem::take(&mut self.objects);
        for object in old.entries.iter().filter_map(Entry::live) {
            self.animation.release(object, &mut self.changes);
        }
        self.proxies.clear();
    }

    /// The object with this ID.
    pub fn object(&self, id: ObjectId) -> Option<&Object> {
        self.objects
            .slot(id)
            .map(|slot| &self.objects.entries[slot as usize].object)
    }

    /// From an object's mesh to the world, with the current animation of its glTF node. A skin moves the vertices
    /// by its joints instead; [`element`](Self::element) gives those as they are drawn.
    pub fn world_transform(&self, id: ObjectId) -> Option<DAffine3> {
        let object = self.object(id)?;
        let Some(pose) = self.pose_of(object) else {
            return Some(object.transform);
        };
        let stored_from_mesh = DAffine3::from_translation(-self.meshes[object.mesh].mesh.origin);
        Some(object.transform * pose.matrix.as_daffine3() * stored_from_mesh)
    }

    /// Every object, in draw order.
    pub fn objects(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.objects.entries.iter().filter_map(Entry::listed)
    }

    /// How many objects there are.
    pub fn object_count(&self) -> usize {
        self.objects.len()
    }

    /// How many triangles the objects have, each instance counted.
    pub fn triangle_count(&self) -> u64 {
        self.sum_over_objects(Mesh::triangle_count)
    }

    /// How many points the objects have, each instance counted.
    pub fn point_count(&self) -> u64 {
        self.sum_over_objects(|mesh| {
            let clouds = mesh
                .primitives
                .iter()
                .filter(|primitive| primitive.topology == Topology::Points);
            clouds.map(Primitive::element_count).sum()
        })
    }

    fn sum_over_objects(&self, count: impl Fn(&Mesh) -> usize) -> u64 {
        let mut counts = vec![0; self.meshes.index_limit()];
        for (id, mesh) in self.meshes() {
            counts[id.index()] = count(mesh) as u64;
        }
        self.objects()
            .map(|(_, object)| counts[object.mesh.index()])
            .sum()
    }

    /// An object's name: that of its node.
    pub fn name(&self, id: ObjectId) -> Option<&str> {
        self.node(self.object(id)?.node?)?.name.as_deref()
    }

    /// The first object with this name.
    pub fn find(&self, name: &str) -> Option<ObjectId> {
        self.objects()
            .map(|(id, _)| id)
            .find(|&id| self.name(id) == Some(name))
    }

    /// The cameras that came with the scene.
    pub fn cameras(&self) -> &[NamedCamera] {
        &self.cameras
    }

    /// Drops the scene's cameras, so that the default one frames everything.
    pub fn remove_cameras(&mut self) {
        self.cameras.clear();
    }

    pub(crate) fn add_camera(&mut self, camera: NamedCamera) {
        if let Some(mount) = camera.mount {
            self.animation.keep_for_camera(mount.rig);
        }
        self.cameras.push(camera);
    }

    pub(crate) fn cameras_mut(&mut self) -> &mut Vec<NamedCamera> {
        &mut self.cameras
    }

    /// The scene's first camera, or else a view of everything in an image of `size`.
    pub fn default_camera(&self, size: [u32; 2]) -> Camera {
        self.cameras.first().map_or_else(
            || Camera::overview(self.bounds(), self.up.unwrap_or(DVec3::Y), size),
            |named| named.camera,
        )
    }

    /// The lowest alpha at which glass is hit; 0.01 by default.
    pub fn min_alpha(&self) -> f32 {
        self.min_alpha
    }

    /// Sets the lowest alpha at which glass is hit, from 0 to 1.
    pub fn set_min_alpha(&mut self, alpha: f32) -> Result<(), SceneError> {
        require!(
            (0.0..=1.0).contains(&alpha),
            "the minimum alpha must be from 0 to 1"
        );
        self.changes.cuts |= self.min_alpha != alpha;
        self.changes.any |= self.changes.cuts;
        self.min_alpha = alpha;
        Ok(())
    }

    /// How many pixels wide points are; 3 by default.
    pub fn point_size(&self) -> u32 {
        self.point_size
    }

    /// Sets how wide points are drawn and picked, from 1 to [`MAX_POINT_SIZE`] pixels.
    pub fn set_point_size(&mut self, pixels: u32) -> Result<(), SceneError> {
        require!(
            (1..=MAX_POINT_SIZE).contains(&pixels),
            "the point size must be from 1 to {MAX_POINT_SIZE} pixels"
        );
        self.changes.any |= self.point_size != pixels;
        self.point_size = pixels;
        Ok(())
    }

    /// How many pixels beyond their bounds lines and points can be drawn, at most.
    pub(crate) fn sprite_reach(&self) -> f64 {
        f64::from(self.point_size.max(3) + 3) / 2.0
    }

    /// Whether the GPU walks some objects about. Only it knows where they are, so the CPU's methods refuse the scene.
    pub fn has_flock(&self) -> bool {
        self.flock.is_some()
    }

    /// Whether an object is one of those.
    pub fn is_in_flock(&self, id: ObjectId) -> bool {
        self.objects
            .slot(id)
            .is_some_and(|slot| self.is_agent(slot))
    }

    /// Whether the GPU moves the object in this slot.
    pub(crate) fn is_agent(&self, slot: u32) -> bool {
        self.flock
            .as_ref()
            .is_some_and(|flock| flock.slots().contains(&slot))
    }
}

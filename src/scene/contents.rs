//! The scene itself: what it holds, and the checks on the way in.

use std::num::NonZeroU32;

use glam::{DMat3, DVec3};

use super::animation::Animation;
use super::proxy::ProxyTable;
use super::sources::Sources;
use super::{
    Alpha, Camera, Changes, ClusteredMesh, Flock, Material, Mesh, Mount, Node, Object, ObjectTable,
    SceneError, Texture, require,
};
use crate::query::ObjectId;

/// The most section planes that can cut at once.
pub const MAX_SECTIONS: usize = 4;

/// Addresses times three must fit a shader's signed vertex index.
const MAX_CLUSTERS: usize = (i32::MAX as u32 / 3 / super::CLUSTER_SIZE) as usize;

macro_rules! handle {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(NonZeroU32);

        impl $name {
            pub(crate) fn new(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            pub(crate) fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    };
}

handle!(
    /// A mesh of the scene that returned this.
    pub MeshId
);
handle!(
    /// A material of the scene that returned this. Every scene has the default one.
    pub MaterialId
);
handle!(
    /// A texture of the scene that returned this.
    pub TextureId
);
handle!(
    /// A node of the scene that returned this.
    pub NodeId
);
handle!(pub(crate) PoseId);

impl Default for MaterialId {
    fn default() -> Self {
        Self::new(0)
    }
}

/// Cuts away every point `p` with `normal · p > distance`. The cut is not capped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    /// Points at the side that goes.
    pub normal: DVec3,
    /// The plane's distance from the origin, in lengths of `normal`.
    pub distance: f64,
}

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

/// Everything that can be drawn and picked. Objects come and go; meshes, materials, textures and nodes stay.
#[derive(Clone)]
pub struct Scene {
    pub(crate) meshes: Vec<ClusteredMesh>,
    pub(crate) materials: Vec<Material>,
    pub(crate) textures: Vec<Texture>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) objects: ObjectTable,
    pub(crate) flock: Option<Flock>,
    pub(crate) changes: Changes,
    /// Differs between scenes, so that a copy of one is never updated from another.
    pub(crate) identity: Identity,
    pub(super) animation: Animation,
    pub(super) proxies: ProxyTable,
    pub(super) sources: Sources,
    cameras: Vec<NamedCamera>,
    warnings: Vec<String>,
    sections: Vec<Section>,
    min_alpha: f32,
    cluster_count: usize,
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
        let (objects, meshes) = (self.object_count(), self.meshes.len());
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
            meshes: Vec::new(),
            materials: vec![Material::default()],
            textures: Vec::new(),
            nodes: Vec::new(),
            objects: ObjectTable::default(),
            flock: None,
            changes: Changes::everything(),
            identity: Identity::default(),
            animation: Animation::default(),
            proxies: ProxyTable::new(),
            sources: Sources::default(),
            cameras: Vec::new(),
            warnings: Vec::new(),
            sections: Vec::new(),
            min_alpha: 0.01,
            cluster_count: 0,
        }
    }

    /// Adds an image for materials to use.
    pub fn add_texture(&mut self, texture: Texture) -> TextureId {
        self.textures.push(texture);
        TextureId::new(self.textures.len() - 1)
    }

    /// Adds a material for primitives to use.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId, SceneError> {
        let known = material
            .maps()
            .iter()
            .flatten()
            .all(|map| map.texture.index() < self.textures.len());
        require!(known, "the material uses a texture of another scene");
        self.materials.push(material);
        Ok(MaterialId::new(self.materials.len() - 1))
    }

    /// Checks a mesh and adds it for objects to use. A large, scattered primitive is reordered for culling;
    /// hits still number its triangles as they were given.
    pub fn add_mesh(&mut self, mesh: impl Into<Mesh>) -> Result<MeshId, SceneError> {
        let mesh = mesh.into();
        require!(mesh.origin.is_finite(), "the mesh's origin is not finite");
        for primitive in &mesh.primitives {
            require!(
                primitive.material.index() < self.materials.len(),
                "the mesh uses a material of another scene"
            );
            primitive.check()?;
        }
        let mesh = ClusteredMesh::new(mesh, |primitive| {
            self.materials[primitive.material.index()].alpha == Alpha::Blend
        });
        let (clusters, limit) = (
            self.cluster_count + mesh.clusters.len(),
            MAX_CLUSTERS * super::CLUSTER_SIZE as usize,
        );
        require!(
            clusters <= MAX_CLUSTERS,
            "a scene's distinct meshes can hold at most {limit} triangles"
        );
        self.cluster_count = clusters;
        self.animation.add_keyframe_clips(&mesh.mesh);
        self.meshes.push(mesh);
        Ok(MeshId::new(self.meshes.len() - 1))
    }

    /// Adds a node to the hierarchy.
    pub fn add_node(&mut self, node: Node) -> Result<NodeId, SceneError> {
        require!(
            node.parent
                .is_none_or(|parent| parent.index() < self.nodes.len()),
            "the parent is of another scene"
        );
        self.nodes.push(node);
        Ok(NodeId::new(self.nodes.len() - 1))
    }

    /// Adds an object under the next unused ID. IDs count from 1 and are never handed out twice.
    pub fn add(&mut self, object: Object) -> Result<ObjectId, SceneError> {
        self.insert(None, object)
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

    fn insert(&mut self, id: Option<ObjectId>, object: Object) -> Result<ObjectId, SceneError> {
        self.check(&object)?;
        let (id, slot) = self.objects.insert(id, object)?;
        self.changes.layout = true;
        self.changes.touch(slot, self.objects.entries.len());
        Ok(id)
    }

    fn check(&self, object: &Object) -> Result<(), SceneError> {
        require!(
            object.mesh.index() < self.meshes.len(),
            "the object uses a mesh of another scene"
        );
        require!(
            object
                .node
                .is_none_or(|node| node.index() < self.nodes.len()),
            "the node is of another scene"
        );
        if let Some(pose) = object.pose {
            let bound = (pose.index() < self.poses().len()).then(|| self.binding_of(pose));
            let fits =
                bound.is_some_and(|(rig, binding)| rig.bindings[binding].mesh == object.mesh);
            require!(
                fits,
                "an object that a glTF animation moves must keep its mesh and its scene"
            );
        }
        let placement = self.placement(object);
        let sane = placement.translation.abs_diff_eq(DVec3::ZERO, 1e30)
            && placement.matrix3.abs_diff_eq(DMat3::ZERO, 1e30);
        require!(sane, "the object's transform is not finite, or beyond 1e30");
        require!(
            object.playback.phase.is_finite() && object.playback.speed.is_finite(),
            "the playback is not finite"
        );
        Ok(())
    }

    /// Edits an object: moves it, hides it, or changes how it is picked.
    pub fn update(
        &mut self,
        id: ObjectId,
        edit: impl FnOnce(&mut Object),
    ) -> Result<(), SceneError> {
        let slot = self.objects.slot(id).ok_or(SceneError::NoSuchObject(id))?;
        let mut object = self.objects.entries[slot as usize].object.clone();
        edit(&mut object);
        self.check(&object)?;
        let stored = &mut self.objects.entries[slot as usize].object;
        if *stored != object {
            self.changes.layout |= stored.mesh != object.mesh;
            *stored = object;
            self.changes.touch(slot, self.objects.entries.len());
        }
        Ok(())
    }

    /// Takes an object out. A pick that is already under way may still report its ID, but never for another object.
    pub fn remove(&mut self, id: ObjectId) -> Result<Object, SceneError> {
        let slot = self.objects.slot(id).ok_or(SceneError::NoSuchObject(id))?;
        self.changes.touch(slot, self.objects.entries.len());
        self.proxies.remove(&slot);
        Ok(self.objects.remove(slot, !self.is_agent(slot)))
    }

    /// The object with this ID.
    pub fn object(&self, id: ObjectId) -> Option<&Object> {
        self.objects
            .slot(id)
            .map(|slot| &self.objects.entries[slot as usize].object)
    }

    /// Every object, in draw order.
    pub fn objects(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.objects
            .entries
            .iter()
            .filter_map(|entry| Some((entry.id?, &entry.object)))
    }

    /// How many objects there are.
    pub fn object_count(&self) -> usize {
        self.objects.len()
    }

    /// How many triangles the objects have, each instance counted.
    pub fn triangle_count(&self) -> u64 {
        let counts: Vec<_> = self
            .meshes
            .iter()
            .map(|mesh| mesh.mesh.triangle_count() as u64)
            .collect();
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

    /// A node; `None` if the handle is another scene's.
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id.index())
    }

    /// Every node, parents before their children.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.nodes
            .iter()
            .enumerate()
            .map(|(index, node)| (NodeId::new(index), node))
    }

    /// A mesh; `None` if the handle is another scene's.
    pub fn mesh(&self, id: MeshId) -> Option<&Mesh> {
        self.meshes.get(id.index()).map(|mesh| &mesh.mesh)
    }

    /// A material; `None` if the handle is another scene's.
    pub fn material(&self, id: MaterialId) -> Option<&Material> {
        self.materials.get(id.index())
    }

    /// A texture; `None` if the handle is another scene's.
    pub fn texture(&self, id: TextureId) -> Option<&Texture> {
        self.textures.get(id.index())
    }

    /// The cameras that came with the scene.
    pub fn cameras(&self) -> &[NamedCamera] {
        &self.cameras
    }

    pub(crate) fn cameras_mut(&mut self) -> &mut Vec<NamedCamera> {
        &mut self.cameras
    }

    /// The scene's first camera, or else a view of everything in an image of `size`.
    pub fn default_camera(&self, size: [u32; 2]) -> Camera {
        self.cameras.first().map_or_else(
            || Camera::overview(self.bounds(), DVec3::Y, size),
            |named| named.camera,
        )
    }

    /// What the loaders had to skip or repair. Each names its file.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub(crate) fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    /// The section planes.
    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    /// Cuts the picture and every query by up to [`MAX_SECTIONS`] planes.
    pub fn set_sections(&mut self, sections: &[Section]) -> Result<(), SceneError> {
        require!(
            sections.len() <= MAX_SECTIONS,
            "at most {MAX_SECTIONS} section planes can cut at once"
        );
        let usable = |section: &Section| {
            section.normal.try_normalize().is_some() && section.distance.is_finite()
        };
        require!(
            sections.iter().all(usable),
            "a section plane needs finite numbers and a normal that is not zero"
        );
        self.changes.any |= self.sections != sections;
        self.sections = sections.to_vec();
        Ok(())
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
        self.changes.any |= self.min_alpha != alpha;
        self.min_alpha = alpha;
        Ok(())
    }

    /// Whether the GPU moves the object in this slot.
    pub(crate) fn is_agent(&self, slot: u32) -> bool {
        self.flock
            .as_ref()
            .is_some_and(|flock| flock.slots().contains(&slot))
    }
}

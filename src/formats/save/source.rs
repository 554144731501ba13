//! Chooses the objects to save, and reads what the scene's public interface does not tell of them.

use glam::DAffine3;

use super::container::Document;
use crate::query::ObjectId;
use crate::scene::{
    Binding, Mesh, MeshId, Object, Picking, Playback, Primitive, Rig, Scene, SceneError, Skin,
    Switches,
};

/// An object to save. Its place in the list of all is its *rank*, which the file follows as far as it can.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub id: ObjectId,
    pub object: &'a Object,
    pub rigged: Option<(SceneRig<'a>, &'a Binding)>,
}

#[derive(Clone, Copy)]
pub(super) struct SceneRig<'a> {
    pub index: usize,
    pub rig: &'a Rig,
    /// If its clips flip switches: each node's own at rest.
    pub rest_switches: Option<&'a [Switches]>,
}

impl<'a> SceneRig<'a> {
    pub fn at(scene: &'a Scene, index: usize) -> Self {
        let (rig, rest_switches) = scene.rig_at(index);
        Self {
            index,
            rig,
            rest_switches,
        }
    }
}

impl<'a> Item<'a> {
    fn new(scene: &'a Scene, id: ObjectId, object: &'a Object) -> Self {
        let rigged = object.pose.map(|pose| {
            let (rig, binding) = scene.binding_of(pose);
            (
                SceneRig::at(scene, pose.rig.index()),
                &rig.bindings[binding],
            )
        });
        Self { id, object, rigged }
    }

    /// From its rig's coordinates to the world's, or from its mesh's if it has no rig.
    pub fn base(&self, scene: &Scene) -> DAffine3 {
        let anchor = self.object.pose.map(|pose| scene.anchor_of(pose));
        self.object.transform * DAffine3::from_translation(-anchor.unwrap_or_default())
    }

    /// Its skin, if that moves any of its vertices.
    pub fn skin(&self, scene: &Scene) -> Option<&'a Skin> {
        let (rig, binding) = self.rigged?;
        let skin = &rig.rig.skins[binding.skin? as usize];
        let mut primitives = drawn(mesh(scene, self.object.mesh));
        primitives
            .any(|primitive| !primitive.influences.is_empty())
            .then_some(skin)
    }
}

pub(super) fn mesh(scene: &Scene, id: MeshId) -> &Mesh {
    let mesh = scene.mesh(id);
    mesh.expect("a scene keeps the meshes that are in use")
}

/// The chosen objects, or else all, by rank.
pub(super) fn items<'a>(
    scene: &'a Scene,
    chosen: Option<&[ObjectId]>,
    document: &mut Document,
) -> Result<Vec<Item<'a>>, SceneError> {
    let mut chosen = chosen.map(<[_]>::to_vec);
    if let Some(chosen) = &mut chosen {
        if let Some(&unknown) = chosen.iter().find(|&&id| scene.object(id).is_none()) {
            return Err(SceneError::NoSuchObject(unknown));
        }
        chosen.sort_unstable();
    }
    let mut items = Vec::new();
    for (id, object) in scene.objects() {
        if chosen
            .as_ref()
            .is_some_and(|ids| ids.binary_search(&id).is_err())
        {
            continue;
        }
        if drawn(mesh(scene, object.mesh)).next().is_none() {
            document.warn("objects without any triangle, line or point are left out");
        } else {
            items.push(Item::new(scene, id, object));
        }
    }
    // Loading numbers the objects from 1, so such IDs can be kept. Otherwise the draw order is, which settles ties.
    if items
        .iter()
        .all(|item| item.id.get() as usize <= items.len())
    {
        items.sort_unstable_by_key(|item| item.id);
    }
    warn_of_losses(scene, &items, document);
    Ok(items)
}

fn warn_of_losses(scene: &Scene, items: &[Item], document: &mut Document) {
    let any = |is_lost: fn(&Object) -> bool| items.iter().any(|item| is_lost(item.object));
    if any(|object| object.picking == Picking::Blocks || object.hovering == Picking::Blocks) {
        document.warn("objects that block picks are saved as letting them pass through");
    }
    if any(|object| object.layers != 1) {
        document.warn("layers are not saved");
    }
    if any(|object| object.playback != Playback::default()) {
        document.warn("each object's own clip, phase and speed are not saved");
    }
    if scene.flock.is_some() {
        document.warn("a flock is saved where it starts, and no longer walks");
    }
}

/// The primitives that have any element. glTF allows no others.
pub(super) fn drawn(mesh: &Mesh) -> impl Iterator<Item = &Primitive> {
    let all = mesh.primitives.iter();
    all.filter(|primitive| primitive.element_count() > 0)
}

//! The creatures of `assets/`, read by the same loaders as any other file.

use glam::{DAffine3, DMat3, DVec3};

use crate::formats::{self, LoadError};
use crate::scene::{Object, Scene, SceneError};

/// Each one's name, model and skin.
const KEYFRAMED: [(&str, &[u8], &[u8]); 4] = [
    (
        "Dino",
        include_bytes!("../../assets/dino.md2"),
        include_bytes!("../../assets/dino.png"),
    ),
    (
        "Fox",
        include_bytes!("../../assets/fox.md2"),
        include_bytes!("../../assets/fox.png"),
    ),
    (
        "Penguin",
        include_bytes!("../../assets/penguin.md2"),
        include_bytes!("../../assets/penguin.png"),
    ),
    (
        "Toadstool",
        include_bytes!("../../assets/toadstool.md2"),
        include_bytes!("../../assets/toadstool.png"),
    ),
];
const ASTRONAUT: &[u8] = include_bytes!("../../assets/astronaut.glb");

/// A scene with one object for each MD2 creature.
pub(super) fn keyframed() -> Result<Scene, SceneError> {
    let mut scene = Scene::new();
    for (name, model, skin) in KEYFRAMED {
        let mesh = formats::add_md2_mesh(&mut scene, name, model, skin).map_err(refusal)?;
        scene.add_named(name, Object::new(mesh))?;
    }
    Ok(scene)
}

/// Adds the skinned glTF creature, which is one object.
pub(super) fn with_astronaut(mut scene: Scene) -> Result<Scene, SceneError> {
    formats::add_bytes(&mut scene, "astronaut.glb", ASTRONAUT).map_err(refusal)?;
    Ok(scene)
}

/// The assets are valid, but memory can run out while they load.
fn refusal(error: LoadError) -> SceneError {
    SceneError::Invalid(format!("cannot build the demo: {error}"))
}

/// Turns a model to face +Z. By convention a glTF already does, and an MD2 faces +X.
pub(super) fn forward(scene: &Scene, object: &Object) -> DAffine3 {
    let is_md2 = scene.meshes[object.mesh].frames > 0;
    DAffine3::from_mat3(if is_md2 {
        DMat3::from_cols(DVec3::Z, DVec3::Y, DVec3::NEG_X)
    } else {
        DMat3::IDENTITY
    })
}

/// The clips that an object's playback can choose from.
pub(super) fn clip_names<'a>(scene: &'a Scene, object: &Object) -> Vec<&'a str> {
    match object.pose {
        Some(pose) => scene
            .binding_of(pose)
            .0
            .clips
            .iter()
            .map(|clip| &*clip.name)
            .collect(),
        None => scene.meshes[object.mesh]
            .mesh
            .clips
            .iter()
            .map(|clip| &*clip.name)
            .collect(),
    }
}

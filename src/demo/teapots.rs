//! A ring of teapots, close enough that their bounding volumes overlap.

use std::f64::consts::{FRAC_PI_4, TAU};

use glam::{DAffine3, DQuat, DVec3};

use super::shapes;
use crate::scene::{Camera, Material, Mesh, Node, Object, Scene, SceneError};

/// The distance between neighbours. A teapot is 1.9 long.
const SPACING: f64 = 1.55;

/// A ring of `count` instances of one teapot, each in its own colour.
///
/// ```
/// assert_eq!(vkpick::demo::teapots(16)?.object_count(), 16);
/// # Ok::<(), vkpick::scene::SceneError>(())
/// ```
pub fn teapots(count: u32) -> Result<Scene, SceneError> {
    let mut scene = Scene::new();
    super::crowd::reserve(&mut scene, count.into())?;
    let glaze = Material {
        name: Some("Glaze".into()),
        roughness: 0.25,
        ..Material::colored([0.85; 3])
    };
    let glaze = scene.add_material(glaze)?;
    let mesh = scene.add_mesh(Mesh {
        name: Some("Teapot".into()),
        ..shapes::teapot().with_material(glaze).into()
    })?;
    let node = scene.add_node(Node::named("Teapot"))?;
    let radius = f64::from(count) * SPACING / TAU;
    for instance in 0..count {
        let angle = f64::from(instance) / f64::from(count) * TAU;
        let position = DQuat::from_rotation_y(angle) * DVec3::Z * radius;
        let transform = DAffine3::from_rotation_translation(
            DQuat::from_rotation_y(angle - FRAC_PI_4),
            position,
        );
        let tint =
            [0.0, 1.0, 2.0].map(|third| (155.0 + 70.0 * (angle - third * TAU / 3.0).cos()) as u8);
        scene.add(Object {
            transform,
            tint,
            node: Some(node),
            instance: Some(instance),
            ..Object::new(mesh)
        })?;
    }
    let reach = radius + 1.0;
    let camera = Camera::look_at(
        DVec3::new(0.0, 1.05, 1.65) * reach,
        DVec3::new(0.0, 0.0, 0.25 * reach),
    );
    super::set_camera(&mut scene, "Teapots", camera);
    Ok(scene)
}

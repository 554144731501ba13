//! The scene's cameras.

use glam::DAffine3;
use serde_json::json;

use super::container::{Document, named, push};
use super::layout::Layout;
use super::rigs::Role;
use super::source::SceneRig;
use super::transform::relative;
use super::tree::Label;
use crate::scene::{NamedCamera, Projection, Scene};

/// Adds the rig nodes that carry cameras, and returns each camera's. It must come before the nodes are placed.
pub(super) fn mount<'a>(scene: &'a Scene, layout: &mut Layout<'a, '_>) -> Vec<Option<usize>> {
    let node = |camera: &NamedCamera| {
        let mount = camera.mount?;
        let rig = SceneRig::at(scene, mount.rig);
        let placement = layout.rigs.placement(rig, DAffine3::IDENTITY);
        let node = mount.node;
        Some(layout.rig_node(Role { placement, node }))
    };
    scene.cameras().iter().map(node).collect()
}

pub(super) fn add<'a>(
    scene: &'a Scene,
    mounts: &[Option<usize>],
    layout: &mut Layout<'a, '_>,
    document: &mut Document,
) {
    let mut is_bare: Vec<_> = layout.vacancies.is_from_file.clone();
    is_bare.resize(layout.tree.nodes.len(), false);
    for (index, node) in layout.tree.nodes.iter().enumerate() {
        is_bare[index] &= node.objects.is_empty() && !layout.rigs.roles.contains_key(&index);
        if let Some(parent) = node.parent {
            is_bare[parent] = false;
        }
    }
    let mut bare: Vec<_> = (0..is_bare.len()).filter(|&node| is_bare[node]).collect();

    for (camera, &mount) in scene.cameras().iter().zip(mounts) {
        let Some(index) = add_lens(camera, document) else {
            continue;
        };
        let name = camera.name.as_deref();
        let node = mount.unwrap_or_else(|| {
            // A loaded camera has left an empty node behind, which most often has its name.
            let is_namesake = |&node: &usize| layout.tree.nodes[node].label.name == name;
            let node = match bare.iter().position(is_namesake) {
                Some(found) => bare.remove(found),
                None => layout.tree.add(None, Label { name, extras: None }),
            };
            let (ground, world) = layout.ground(layout.tree.nodes[node].parent);
            let wanted = DAffine3::from_mat4(camera.camera.gltf_transform());
            layout.tree.nodes[node].parent = ground;
            layout.tree.set_transform(node, relative(world, wanted));
            node
        });
        layout.tree.nodes[node].camera = Some(index);
    }
}

fn add_lens(named_camera: &NamedCamera, document: &mut Document) -> Option<usize> {
    /// glTF demands clip planes. They go this many times nearer and farther than the target.
    const DEPTH_RANGE: f64 = 1000.0;
    let camera = named_camera.camera;
    let distance = camera.eye.distance(camera.target);
    let json = match camera.projection {
        Projection::Perspective { fov_degrees } => json!({
            "type": "perspective",
            "perspective": {"yfov": fov_degrees.to_radians(), "znear": distance / DEPTH_RANGE},
        }),
        Projection::Orthographic { height } => json!({
            "type": "orthographic",
            "orthographic": {"xmag": height / 2.0, "ymag": height / 2.0, "znear": 0, "zfar": distance * DEPTH_RANGE},
        }),
        Projection::Intrinsics { .. } => {
            document.warn("cameras that are given by intrinsics are left out");
            return None;
        }
    };
    let json = named(named_camera.name.as_deref(), json);
    Some(push(&mut document.cameras, json))
}

//! Cameras that a rig carries.

use glam::{DAffine3, DVec3};

use super::{Camera, Projection};

/// The rig node that a camera moves with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mount {
    pub rig: usize,
    pub node: u32,
    /// How far ahead of the eye the target is.
    pub depth: f64,
}

impl Camera {
    /// The camera of a glTF node, which looks along the node's -Z.
    pub(crate) fn on_node(world_from_node: DAffine3, depth: f64, projection: Projection) -> Self {
        let eye = world_from_node.translation;
        let axes = world_from_node.matrix3;
        Self {
            eye,
            target: eye - axes.z_axis.normalize_or_zero() * depth,
            up: axes.y_axis.normalize_or(DVec3::Y),
            projection,
        }
    }
}

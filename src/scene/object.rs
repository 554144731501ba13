//! Objects, the unit of picking, and the nodes that name and group them.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use super::{MaterialId, Mesh, MeshId, NodeId, PoseId, SceneError, require};
use crate::query::{Filter, ObjectId};

/// How an object responds to a query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Picking {
    /// It is found.
    #[default]
    Pickable,
    /// It is never found, and hides what is behind it.
    Blocks,
    /// Queries go through it.
    PassThrough,
}

/// How one object plays its animation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playback {
    /// Which of its model's clips it plays, unless the scene has chosen one for all.
    pub clip: Option<u16>,
    /// How many seconds into the clip it is at time 0.
    pub phase: f32,
    /// Seconds of the clip per second of the scene.
    pub speed: f32,
}

impl Default for Playback {
    fn default() -> Self {
        Self {
            clip: None,
            phase: 0.0,
            speed: 1.0,
        }
    }
}

/// A mesh placed in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// Its geometry.
    pub mesh: MeshId,
    /// From the mesh's coordinates to the world's. For an animated glTF node, it applies on top of the animation.
    pub transform: DAffine3,
    /// Stands in for the materials of all its mesh's primitives.
    pub material: Option<MaterialId>,
    /// Gives it a name and a place in the hierarchy.
    pub node: Option<NodeId>,
    /// Its index among the instances of its node.
    pub instance: Option<u32>,
    /// Whether it is drawn. What is not drawn is never hit.
    pub visible: bool,
    /// How it responds to clicks and other queries.
    pub picking: Picking,
    /// How it responds to hovering.
    pub hovering: Picking,
    /// The layers that it is on, one bit each. The first by default.
    pub layers: u32,
    /// Multiplies its base colour; sRGB.
    pub tint: [u8; 3],
    /// How it plays its MD2 keyframes or its glTF model's clips. Give all objects of one model the same.
    pub playback: Playback,
    pub(crate) pose: Option<PoseId>,
}

impl Object {
    /// A visible, pickable object at the origin.
    pub fn new(mesh: MeshId) -> Self {
        Self {
            mesh,
            transform: DAffine3::IDENTITY,
            material: None,
            node: None,
            instance: None,
            visible: true,
            picking: Picking::Pickable,
            hovering: Picking::Pickable,
            layers: 1,
            tint: [255; 3],
            playback: Playback::default(),
            pose: None,
        }
    }

    /// This object, moved to `position`.
    pub fn at(mut self, position: impl Into<DVec3>) -> Self {
        self.transform.translation = position.into();
        self
    }

    /// This object with another transform.
    pub fn with_transform(self, transform: DAffine3) -> Self {
        Self { transform, ..self }
    }

    /// This object under a node.
    pub fn with_node(self, node: NodeId) -> Self {
        Self {
            node: Some(node),
            ..self
        }
    }

    /// Takes its mesh's stored positions to the world, or its pose's output if it has one.
    #[inline]
    pub(super) fn placement(&self, mesh: &Mesh) -> DAffine3 {
        let origin = if self.pose.is_some() {
            DVec3::ZERO
        } else {
            mesh.origin
        };
        DAffine3 {
            translation: self.transform.transform_point3(origin),
            ..self.transform
        }
    }

    pub(super) fn check_placement(&self, mesh: &Mesh) -> Result<(), SceneError> {
        let placement = self.placement(mesh);
        let sane = placement.translation.abs_diff_eq(DVec3::ZERO, 1e30)
            && placement.matrix3.abs_diff_eq(DMat3::ZERO, 1e30);
        require!(sane, "the object's transform is not finite, or beyond 1e30");
        Ok(())
    }

    /// How this object, under `id`, responds to a query with `filter`.
    pub(crate) fn response(&self, id: ObjectId, filter: &Filter) -> Picking {
        if !self.visible || self.layers & filter.layers == 0 || filter.exclude.contains(&id) {
            Picking::PassThrough
        } else if filter.hover {
            self.hovering
        } else {
            self.picking
        }
    }
}

/// A place in the hierarchy. It names and groups objects; their transforms are their own.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// Its name, which its objects share.
    pub name: Option<Arc<str>>,
    /// The node above it.
    pub parent: Option<NodeId>,
    /// Its index in the glTF file.
    pub source_index: Option<u32>,
    /// Its [properties](Self::properties), as JSON. In glTF they are its `extras`.
    pub extras: Option<Box<str>>,
}

impl Node {
    /// A node at the top of the hierarchy.
    pub fn named(name: &str) -> Self {
        Self {
            name: Some(name.into()),
            ..Self::default()
        }
    }

    /// This node below another.
    pub fn under(self, parent: NodeId) -> Self {
        Self {
            parent: Some(parent),
            ..self
        }
    }
}

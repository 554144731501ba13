//! The lowest level, which only CPU rays need: a tree of each mesh's triangles, built when a ray first reaches it.
//!
//! A keyframed mesh has one tree, whose boxes hold every frame. A skinned or morphed mesh's tree is refitted
//! for each pose that a ray reaches, and kept until the time changes.

use std::ops::Range;
use std::sync::OnceLock;

use glam::Vec3;

use super::bvh::{Extent, Tree};
use crate::scene::{CLUSTER_SIZE, Changes, ClusteredMesh, Object, Posed, Primitive, Scene, Topology};

/// Two triangles in a row share a leaf if their joint box has at most this times the area of their own two.
const PAIRING_WASTE: f32 = 1.25;

#[derive(Default)]
pub(super) struct TriangleTrees {
    of_meshes: Vec<OnceLock<Tree>>,
    of_poses: Vec<OnceLock<Tree>>,
}

impl TriangleTrees {
    pub fn update(&mut self, scene: &Scene, changes: &Changes) {
        self.of_meshes.resize_with(scene.meshes.len(), OnceLock::new);
        if changes.poses {
            self.of_poses.clear();
        }
        self.of_poses.resize_with(scene.poses().len(), OnceLock::new);
    }

    /// A tree in the coordinates of [`Posed::vertex`]. Its items are read with [`Leaf`].
    #[inline]
    pub fn of(&self, object: &Object, posed: &Posed) -> &Tree {
        let at_rest = self.of_meshes[object.mesh.index()].get_or_init(|| build(posed.mesh));
        match object.pose.filter(|_| posed.deformation.is_some()) {
            Some(pose) => self.of_poses[pose.index()].get_or_init(|| refit(at_rest, posed)),
            None => at_rest,
        }
    }
}

/// One triangle, or two in a row. As an item, it is the first one's address with a bit for the second below it.
pub(super) struct Leaf<'a> {
    pub address: u32,
    pub primitive: &'a Primitive,
    pub elements: Range<usize>,
}

impl<'a> Leaf<'a> {
    #[inline]
    pub fn new(mesh: &'a ClusteredMesh, item: u32) -> Self {
        let (primitive, first) = mesh.element_at(item >> 1);
        Self { address: item >> 1, primitive, elements: first..first + 1 + (item & 1) as usize }
    }

    fn extent_in(&self, positions: &[Vec3]) -> Extent {
        let indices = &self.primitive.indices[self.elements.start * 3..self.elements.end * 3];
        indices.iter().fold(Extent::EMPTY, |all, &index| all.union(Extent::point(positions[index as usize])))
    }

    fn lasting_extent(&self) -> Extent {
        let frames = self.primitive.keyframes.iter().map(|frame| self.extent_in(&frame.positions));
        let extent = frames.fold(self.extent_in(&self.primitive.positions), Extent::union);
        if self.primitive.keyframes.is_empty() {
            return extent;
        }
        // A blend of two frames can round to just beyond both.
        let rounding = extent.min.abs().max(extent.max.abs()) * 4.0 * f32::EPSILON;
        Extent { min: extent.min - rounding, max: extent.max + rounding }
    }
}

fn build(mesh: &ClusteredMesh) -> Tree {
    let extent_of = |item: u32| Leaf::new(mesh, item).lasting_extent();
    let mut items = Vec::new();
    for (cluster, first) in mesh.clusters.iter().zip((0..).step_by(CLUSTER_SIZE as usize)) {
        if mesh.mesh.primitives[cluster.primitive as usize].topology != Topology::Triangles {
            continue;
        }
        let singles = (first..first + cluster.elements.len() as u32).map(|address: u32| address << 1);
        let mut singles = singles.map(|item| (item, extent_of(item))).peekable();
        while let Some((item, own)) = singles.next() {
            let is_close =
                |(_, next): &(u32, Extent)| own.union(*next).area() <= (own.area() + next.area()) * PAIRING_WASTE;
            items.push(item | u32::from(singles.next_if(is_close).is_some()));
        }
    }
    Tree::build_aside(items, extent_of)
}

fn refit(at_rest: &Tree, posed: &Posed) -> Tree {
    let pose =
        |primitive: &Primitive| (0..primitive.positions.len() as u32).map(|i| posed.vertex(primitive, i)).collect();
    let positions: Vec<Vec<Vec3>> = posed.mesh.mesh.primitives.iter().map(pose).collect();
    at_rest.refitted(|item| {
        let leaf = Leaf::new(posed.mesh, item);
        leaf.extent_in(&positions[posed.mesh.clusters[(leaf.address / CLUSTER_SIZE) as usize].primitive as usize])
    })
}

//! The lowest level, which only CPU rays need: a tree of each mesh's triangles, built when a ray first reaches it.
//!
//! A still mesh's tree holds packets. An animated mesh's holds element indices, and a triangle is posed only when the ray
//! reaches its box. The boxes are refitted for each pair of keyframes that a ray comes to, and kept. With a skin or
//! morphs they are refitted for each pose, and kept until the time changes.

use std::sync::OnceLock;

use glam::Vec3;

use super::bvh::{Extent, Tree, aside, in_groups};
use super::packet::{PACKET_SIZE, Packet, Sieve};
use crate::scene::{
    CLUSTER_SIZE, Changes, ClusteredMesh, Object, Posed, Primitive, Scene, Topology,
};

#[derive(Default)]
pub(super) struct TriangleTrees {
    of_meshes: Vec<OnceLock<TriangleTree>>,
    of_poses: Vec<OnceLock<TriangleTree>>,
}

impl TriangleTrees {
    pub fn update(&mut self, scene: &Scene, changes: &Changes) {
        self.of_meshes
            .resize_with(scene.meshes.index_limit(), OnceLock::new);
        for index in changes.meshes.list(self.of_meshes.len()) {
            self.of_meshes[index].take();
        }
        if changes.poses {
            self.of_poses.clear();
        }
        self.of_poses
            .resize_with(scene.poses().index_limit(), OnceLock::new);
    }

    #[inline]
    pub fn of(&self, object: &Object, posed: &Posed) -> &TriangleTree {
        let at_rest =
            self.of_meshes[object.mesh.index()].get_or_init(|| TriangleTree::new(posed.mesh));
        match object.pose.filter(|_| posed.deformation.is_some()) {
            Some(pose) => self.of_poses[pose.index()].get_or_init(|| at_rest.in_pose(posed)),
            None => at_rest.between_keyframes(posed),
        }
    }
}

pub(super) struct TriangleTree {
    /// In the coordinates of [`Posed::vertex`].
    pub tree: Tree,
    /// What the tree's items index. If there are none, the items are element indices.
    packets: Vec<Packet>,
    /// For each keyframe, tighter trees for the blends from it: one to the next frame, one to a clip's start.
    /// Each is stored with the frame that it leads to.
    blends: Vec<[OnceLock<(usize, TriangleTree)>; 2]>,
}

impl TriangleTree {
    fn new(mesh: &ClusteredMesh) -> Self {
        let clusters = mesh
            .clusters
            .iter()
            .zip((0..).step_by(CLUSTER_SIZE as usize));
        let element_indices = clusters
            .filter(|(cluster, _)| {
                mesh.mesh.primitives[cluster.primitive as usize].topology == Topology::Triangles
            })
            .flat_map(|(cluster, first)| first..first + cluster.elements.len() as u32);
        let extent_of =
            |element_index: u32| extent_over(mesh, element_index, 0..mesh.frames as usize);
        aside(mesh.clusters.len() * CLUSTER_SIZE as usize, || {
            if mesh.deforms || mesh.frames > 0 {
                let blends = (0..mesh.frames).map(|_| Default::default()).collect();
                return Self {
                    blends,
                    ..Self::of_elements(Tree::build(element_indices, extent_of))
                };
            }
            let stored = |element_index: u32| {
                corners(mesh, element_index, |primitive, index| {
                    primitive.positions[index as usize]
                })
            };
            let packets = in_groups(element_indices, extent_of, PACKET_SIZE, |group| {
                Packet::new(group, stored)
            });
            let extents: Vec<Extent> = packets.iter().map(Packet::extent).collect();
            let tree = Tree::build(0..packets.len() as u32, |packet| extents[packet as usize]);
            Self {
                tree,
                packets,
                blends: Vec::new(),
            }
        })
    }

    fn of_elements(tree: Tree) -> Self {
        Self {
            tree,
            packets: Vec::new(),
            blends: Vec::new(),
        }
    }

    /// The tightest tree that there is for an object's frames. This one holds them all, so it is the last resort.
    #[inline]
    fn between_keyframes(&self, posed: &Posed) -> &Self {
        let (from, to, _) = posed.frames;
        let Some(blends) = self.blends.get(from) else {
            return self;
        };
        let refit = || {
            self.tree.refitted(|element_index| {
                extent_over(posed.mesh, element_index, [from, to].into_iter())
            })
        };
        let (target, blend) =
            blends[usize::from(to != from + 1)].get_or_init(|| (to, Self::of_elements(refit())));
        if *target == to { blend } else { self }
    }

    fn in_pose(&self, posed: &Posed) -> Self {
        let (mesh, primitives) = (posed.mesh, &posed.mesh.mesh.primitives);
        let pose = |of: &Primitive| {
            (0..of.positions.len() as u32)
                .map(|index| posed.vertex(of, index))
                .collect()
        };
        let positions: Vec<Vec<Vec3>> = primitives.iter().map(pose).collect();
        let tree = self.tree.refitted(|element_index| {
            let positions = &positions
                [mesh.clusters[(element_index / CLUSTER_SIZE) as usize].primitive as usize];
            extent(corners(mesh, element_index, |_, index| {
                positions[index as usize]
            }))
        });
        Self::of_elements(tree)
    }

    /// Visits the element index and the posed corners of an item's triangles, but for some that the sieve rules out.
    #[inline]
    pub fn visit(
        &self,
        item: u32,
        posed: &Posed,
        sieve: &Sieve,
        mut visit: impl FnMut(u32, [Vec3; 3]),
    ) {
        match self.packets.get(item as usize) {
            Some(packet) => packet.sift(sieve, visit),
            None => visit(
                item,
                corners(posed.mesh, item, |primitive, index| {
                    posed.vertex(primitive, index)
                }),
            ),
        }
    }
}

#[inline]
fn corners(
    mesh: &ClusteredMesh,
    element_index: u32,
    vertex: impl Fn(&Primitive, u32) -> Vec3,
) -> [Vec3; 3] {
    let (primitive, element) = mesh.element_at(element_index);
    let indices = &primitive.indices[element * 3..][..3];
    [
        vertex(primitive, indices[0]),
        vertex(primitive, indices[1]),
        vertex(primitive, indices[2]),
    ]
}

#[inline]
fn extent([a, b, c]: [Vec3; 3]) -> Extent {
    Extent::point(a)
        .union(Extent::point(b))
        .union(Extent::point(c))
}

/// Holds a triangle in some keyframes and between them, or as it is stored if it has none.
#[inline]
fn extent_over(
    mesh: &ClusteredMesh,
    element_index: u32,
    frames: impl Iterator<Item = usize>,
) -> Extent {
    let within = |positions: &[Vec3]| {
        extent(corners(mesh, element_index, |_, index| {
            positions[index as usize]
        }))
    };
    let primitive = mesh.element_at(element_index).0;
    let shapes = frames.filter_map(|frame| primitive.keyframes.get(frame));
    let Some(all) = shapes
        .map(|shape| within(&shape.positions))
        .reduce(Extent::union)
    else {
        return within(&primitive.positions);
    };
    // A blend of two frames can round to just beyond both.
    let rounding = all.min.abs().max(all.max.abs()) * 4.0 * f32::EPSILON;
    Extent {
        min: all.min - rounding,
        max: all.max + rounding,
    }
}

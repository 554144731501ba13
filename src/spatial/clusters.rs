//! The level below the objects: finds a mesh's clusters by their boxes.

use super::bvh::{Child, Lanes, Tree, set_bits};
use crate::scene::{Aabb, ClusteredMesh, Deformation, Posed};

/// Up to this many clusters are tested one after another, so that a small mesh costs no tree.
const MOST_WITHOUT_TREE: usize = 24;

#[derive(Default)]
pub(super) struct ClusterIndex {
    /// Over the clusters at rest.
    tree: Option<Tree>,
    /// For a skinned or morphed mesh, how poses move what is below each of the tree's nodes. A search poses only
    /// the boxes that it meets, so a new pose costs nothing beforehand.
    node_deformations: Vec<Deformation>,
}

impl ClusterIndex {
    pub fn new(mesh: &ClusteredMesh) -> Self {
        let clusters = &mesh.clusters;
        let build = || {
            Tree::build(0..clusters.len() as u32, |cluster| {
                clusters[cluster as usize].bounds.into()
            })
        };
        let tree = (clusters.len() > MOST_WITHOUT_TREE).then(build);
        let node_deformations = match &tree {
            Some(tree) if mesh.deforms => tree.summarise(&mesh.deformations, Deformation::add),
            _ => Vec::new(),
        };
        Self {
            tree,
            node_deformations,
        }
    }

    /// Visits, in no order, the clusters whose posed boxes pass `test`.
    #[inline]
    pub fn clusters_where(
        &self,
        posed: &Posed,
        test: impl Fn(&Lanes) -> u32,
        mut visit: impl FnMut(u32),
    ) {
        match (&self.tree, posed.deformation) {
            (Some(tree), None) => tree.search(test, visit),
            (Some(tree), Some(pose)) => {
                let moved = |child, rest: Aabb| match child {
                    Child::Node(node) => self.node_deformations[node].bounds(rest, pose),
                    Child::Item(cluster) => posed.cluster_bounds(cluster),
                };
                tree.search_moved(&moved, &test, &mut visit);
            }
            (None, _) => {
                let count = posed.mesh.clusters.len() as u32;
                for first in (0..count).step_by(4) {
                    let boxes =
                        (first..count.min(first + 4)).map(|cluster| posed.cluster_bounds(cluster));
                    for lane in set_bits(test(&Lanes::of(boxes))) {
                        visit(first + lane as u32);
                    }
                }
            }
        }
    }
}

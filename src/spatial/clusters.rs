//! The level below the objects: finds a mesh's clusters by their boxes.

use std::ops::Range;

use super::bvh::{Lanes, Tree, set_bits};
use crate::scene::{Aabb, ClusteredMesh, Posed};

/// Up to this many clusters are tested one after another, so that a small mesh costs no tree.
const MOST_WITHOUT_TREE: usize = 24;

pub(super) struct ClusterIndex(Option<Tree>);

impl ClusterIndex {
    pub fn new(mesh: &ClusteredMesh) -> Self {
        let clusters = &mesh.clusters;
        let build = || {
            Tree::build(0..clusters.len() as u32, |cluster| {
                clusters[cluster as usize].bounds.into()
            })
        };
        Self((clusters.len() > MOST_WITHOUT_TREE).then(build))
    }

    /// Visits, in no order, runs of clusters whose boxes pass `test`.
    /// A skinned or morphed mesh has only one box for them all.
    #[inline]
    pub fn clusters_where(
        &self,
        posed: &Posed,
        test: impl Fn(&Lanes) -> u32,
        mut visit: impl FnMut(Range<u32>),
    ) {
        let clusters = &posed.mesh.clusters;
        if posed.deformation.is_some() {
            if test(&Lanes::of([Aabb::around(posed.local_bounds)].into_iter())) != 0 {
                visit(0..clusters.len() as u32);
            }
        } else if let Some(tree) = &self.0 {
            tree.search(test, |cluster| visit(cluster..cluster + 1));
        } else {
            for (four, first) in clusters.chunks(4).zip((0..).step_by(4)) {
                let passed = set_bits(test(&Lanes::of(four.iter().map(|cluster| cluster.bounds))));
                passed
                    .map(|lane| first + lane as u32)
                    .for_each(|cluster| visit(cluster..cluster + 1));
            }
        }
    }
}

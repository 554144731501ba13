//! Lists the objects whose surfaces come within a clearance of some others'.
//!
//! The trees narrow each pair of objects down to pairs of clusters, and boxes narrow those down to pairs of elements.
//! The exact distance between two elements then decides.

use std::cell::Cell;

use glam::DVec3;
use rayon::prelude::*;

use super::separation::are_within;
use super::{Placed, Spatial};
use crate::query::{Filter, ObjectId};
use crate::scene::{Bounds, Picking, Scene};

/// The pickable objects near any of `subjects`, without those, sorted by ID.
pub(crate) fn objects_near(
    spatial: &Spatial,
    scene: &Scene,
    subjects: &[ObjectId],
    clearance: f64,
    filter: &Filter,
) -> Vec<ObjectId> {
    let mut slots: Vec<_> = subjects
        .iter()
        .filter_map(|&id| scene.objects.slot(id))
        .collect();
    slots.sort_unstable();
    let search = Search {
        spatial,
        scene,
        clearance,
    };
    let counts = |slot: u32| {
        let response = super::respond(scene, slot, filter).map(|(.., response)| response);
        response == Some(Picking::Pickable)
            && scene.objects.entries[slot as usize].owner.is_none()
            && slots.binary_search(&slot).is_err()
    };
    // Each pair is another object, and a subject that its box comes near.
    let mut pairs: Vec<_> = slots
        .par_iter()
        .flat_map_iter(|&subject| {
            let others = search.candidates(subject, counts);
            others.into_iter().map(move |other| (other, subject))
        })
        .collect();
    pairs.par_sort_unstable();
    let mut found: Vec<_> = pairs
        .par_chunk_by(|a, b| a.0 == b.0)
        .filter_map(|pairs| {
            let other = Placed::new(scene, pairs[0].0);
            let is_near = |&(_, subject): &_| search.are_near(&Placed::new(scene, subject), &other);
            pairs.iter().any(is_near).then_some(other.id)
        })
        .collect();
    found.sort_unstable();
    found
}

struct Search<'a> {
    spatial: &'a Spatial,
    scene: &'a Scene,
    clearance: f64,
}

impl Search<'_> {
    /// The slots whose boxes come near that of a subject.
    fn candidates(&self, subject: u32, counts: impl Fn(u32) -> bool) -> Vec<u32> {
        let own = world_box(&Placed::new(self.scene, subject), None);
        let objects = &self.spatial.objects;
        let is_near = |bounds| self.may_be_near(own, objects.to_world(bounds));
        let mut slots = Vec::new();
        objects.tree().search(
            |boxes| boxes.passing(is_near),
            |slot| slots.extend(counts(slot).then_some(slot)),
        );
        slots
    }

    fn may_be_near(&self, a: Bounds, b: Bounds) -> bool {
        let rounding = a.reach().max_element() * 16.0 * f64::EPSILON;
        let gap = (a.min - b.max).max(b.min - a.max).max(DVec3::ZERO);
        gap.length() <= self.clearance + rounding
    }

    fn are_near(&self, subject: &Placed, other: &Placed) -> bool {
        self.any_cluster(subject, world_box(other, None), |own_cluster| {
            let own_box = world_box(subject, Some(own_cluster));
            let mut own = None;
            self.any_cluster(other, own_box, |cluster| {
                let own = own.get_or_insert_with(|| elements(subject, own_cluster));
                let others = elements(other, cluster).into_iter();
                others
                    .filter(|&(bounds, _)| self.may_be_near(bounds, own_box))
                    .any(|(bounds, corners)| {
                        own.iter().any(|&(own_bounds, own_corners)| {
                            self.may_be_near(own_bounds, bounds)
                                && are_within(own_corners, corners, self.clearance)
                        })
                    })
            })
        })
    }

    /// Whether any cluster that comes near a box passes `test`.
    fn any_cluster(
        &self,
        placed: &Placed,
        near: Bounds,
        mut test: impl FnMut(u32) -> bool,
    ) -> bool {
        let found = Cell::new(false);
        let is_worth_a_look = |local: Bounds| {
            !found.get()
                && self.may_be_near(local.transformed(&placed.posed.world_from_local), near)
        };
        self.spatial.meshes[placed.object.mesh.index()].clusters_where(
            &placed.posed,
            |boxes| boxes.passing(is_worth_a_look),
            |cluster| found.set(found.get() || test(cluster)),
        );
        found.get()
    }
}

/// The box of one cluster, or else of the whole object.
fn world_box(placed: &Placed, cluster: Option<u32>) -> Bounds {
    let posed = &placed.posed;
    let local = cluster.map_or(posed.local_bounds, |cluster| {
        posed.cluster_bounds(cluster).to_f64()
    });
    local.transformed(&posed.world_from_local)
}

fn elements(placed: &Placed, cluster: u32) -> Vec<(Bounds, [DVec3; 3])> {
    let shapes = placed.shapes_in(cluster);
    shapes
        .map(|shape| (Bounds::of(shape.corners), shape.corners))
        .collect()
}

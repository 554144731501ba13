//! Cut faces. Each object that crosses a section plane is cut on the CPU, and the cut is filled with triangles.
//!
//! `slice` finds the segments where the plane meets the object's triangles, `loops` joins them, and `fill` makes the
//! mesh. Drawing back faces at the plane's depth would be cheaper, but is wrong wherever a part has a cavity.

mod fill;
mod loops;
mod slice;

use rayon::prelude::*;

use self::fill::CapBuilder;
use super::Spatial;
use crate::scene::{Bounds, Changes, ClusteredMesh, Scene, Section};

/// Loose ends of a cut are joined within this share of the object's diagonal.
const JOIN_TOLERANCE: f64 = 0.002;

impl Spatial {
    /// The new cap, or none, for each slot whose cap may be out of date after these changes, which the trees have seen.
    pub(crate) fn stale_caps(
        &self,
        scene: &Scene,
        changes: &Changes,
    ) -> Vec<(u32, Option<ClusteredMesh>)> {
        let is_on = scene.has_caps() && !scene.cutting_planes().is_empty();
        let mut slots: Vec<u32> = Vec::new();
        if !is_on || changes.cuts || changes.all_objects {
            slots.extend(scene.capped());
        }
        if !is_on {
            return slots.into_iter().map(|slot| (slot, None)).collect();
        }
        if changes.cuts || changes.all_objects {
            slots.extend(self.objects_on_planes(scene));
        } else if changes.time {
            let moves = |&slot: &u32| {
                let object = scene.objects.entries[slot as usize].live();
                object.is_some_and(|object| {
                    object.pose.is_some() || scene.meshes[object.mesh].frames > 0
                })
            };
            slots.extend(self.objects_on_planes(scene).into_iter().filter(moves));
        }
        slots.extend(&changes.slots);
        slots.sort_unstable();
        slots.dedup();
        let cap = |slot: u32| (slot, self.cap(scene, slot));
        slots.into_par_iter().with_min_len(8).map(cap).collect()
    }

    fn objects_on_planes(&self, scene: &Scene) -> Vec<u32> {
        let planes = scene.cutting_planes();
        let may_be_cut = |bounds: Bounds| {
            let bounds = self.objects.to_world(bounds);
            let ranges = || planes.iter().map(|plane| heights(plane, bounds));
            ranges().all(|[low, _]| low <= 0.0) && ranges().any(|[_, high]| high >= 0.0)
        };
        let mut slots = Vec::new();
        let tree = self.objects.tree();
        tree.search(|boxes| boxes.passing(may_be_cut), |slot| slots.push(slot));
        slots
    }

    fn cap(&self, scene: &Scene, slot: u32) -> Option<ClusteredMesh> {
        let (_, object) = scene.objects.entries[slot as usize].listed()?;
        if !object.visible || scene.is_agent(slot) {
            return None;
        }
        let posed = scene.posed(object);
        let bounds = posed.loose_bounds();
        let diagonal = (posed.world_from_local.matrix3 * posed.local_bounds.size()).length();
        let planes = scene.cutting_planes();
        let mut builder = CapBuilder::default();
        for (index, plane) in planes.iter().enumerate() {
            // A plane that is given twice would get two faces.
            if planes[..index].contains(plane) {
                continue;
            }
            let clusters = &self.meshes[object.mesh.index()];
            let Some(cut) =
                slice::Cut::new(scene, object, &posed, clusters, plane, bounds.centre())
            else {
                continue;
            };
            let outline = loops::join(&cut.segments, JOIN_TOLERANCE * diagonal);
            let others: Vec<_> = planes
                .iter()
                .filter(|other| *other != plane)
                .copied()
                .collect();
            builder.add(&cut, &outline, &others);
        }
        builder.finish()
    }
}

/// The least and the greatest height of a box above a plane.
#[inline]
fn heights(plane: &Section, bounds: Bounds) -> [f64; 2] {
    let middle = plane.height(bounds.centre());
    let reach = plane.normal.abs().dot(bounds.size()) / 2.0;
    [middle - reach, middle + reach]
}

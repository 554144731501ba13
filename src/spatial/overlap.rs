//! Lists the objects that reach into a volume, or lie inside it.
//!
//! Triangles, lines and points decide, in the current pose and less what sections cut away.
//! A volume has no eye and samples no texture, so sides and alpha play no part. Nor do caps.

use super::Spatial;
use super::volume::{Convex, Polygon, Volume};
use crate::query::{Filter, ObjectId};
use crate::scene::{Bounds, Object, Picking, Scene};

impl Spatial {
    /// The pickable objects that overlap a volume, or that are `wholly` in it, sorted by ID.
    pub(crate) fn objects_in(
        &self,
        scene: &Scene,
        volume: &Volume,
        wholly: bool,
        filter: &Filter,
    ) -> Vec<ObjectId> {
        let search = Search {
            spatial: self,
            scene,
            volume: volume.into(),
            uncut: Convex::Planes(scene.cutting_planes().into()),
        };
        let mut found = Vec::new();
        let visit = |slot: u32| {
            if let Some((id, object, Picking::Pickable)) = super::respond(scene, slot, filter)
                && scene.objects.entries[slot as usize].owner.is_none()
                && search.finds(object, wholly)
            {
                found.push(id);
            }
        };
        let may_touch = |bounds: Bounds| search.volume.may_touch(self.objects.to_world(bounds));
        self.objects
            .tree()
            .search(|boxes| boxes.passing(may_touch), visit);
        found.sort_unstable();
        found
    }
}

struct Search<'a> {
    spatial: &'a Spatial,
    scene: &'a Scene,
    volume: Convex,
    /// What the sections leave.
    uncut: Convex,
}

impl Search<'_> {
    fn finds(&self, object: &Object, wholly: bool) -> bool {
        let bounds = self.scene.lasting_bounds(object);
        if self.volume.holds(bounds) && self.uncut.holds(bounds) {
            return true;
        }
        let volume = &self.volume;
        let leaves = |polygon: &mut Polygon| !volume.holds_all(&polygon.corners);
        self.has_piece(
            object,
            |bounds| volume.may_touch(bounds),
            |polygon| volume.touches(polygon),
        ) && !(wholly && self.has_piece(object, |bounds| !volume.holds(bounds), leaves))
    }

    /// Whether what the sections leave of any element passes `test`. Looks only in world boxes that pass `may_hold`.
    fn has_piece(
        &self,
        object: &Object,
        may_hold: impl Fn(Bounds) -> bool,
        test: impl Fn(&mut Polygon) -> bool,
    ) -> bool {
        let posed = self.scene.posed(object);
        let (found, mut polygon) = (std::cell::Cell::new(false), Polygon::default());
        let is_worth_a_look = |local: Bounds| {
            let bounds = local.transformed(&posed.world_from_local);
            let bounds = bounds.grown(bounds.reach().max_element() * 8.0 * f64::EPSILON);
            !found.get() && may_hold(bounds) && self.uncut.may_touch(bounds)
        };
        let visit = |cluster: u32| {
            let cluster = &posed.mesh.clusters[cluster as usize];
            let primitive = &posed.mesh.mesh.primitives[cluster.primitive as usize];
            let mut elements = cluster
                .indices(&posed.mesh.mesh)
                .chunks(primitive.topology.corners());
            let passes = |indices: &[u32]| {
                polygon.corners.clear();
                polygon.corners.extend(
                    indices
                        .iter()
                        .map(|&index| posed.world_vertex(primitive, index)),
                );
                polygon.clip(self.scene.cutting_planes()) && test(&mut polygon)
            };
            found.set(found.get() || elements.any(passes));
        };
        self.spatial.meshes[object.mesh.index()].clusters_where(
            &posed,
            |boxes| boxes.passing(is_worth_a_look),
            visit,
        );
        found.get()
    }
}

//! The top level: a tree of every object's world box, kept in step with the scene.
//!
//! Boxes are single precision, measured from a point in the thick of the scene, so they stay tight far from the origin.

use glam::DVec3;

use super::bvh::{EditableTree, Extent, Tree};
use super::cull::GPU_ROUNDING;
use crate::scene::{Aabb, Bounds, Changes, Object, Scene};

/// About how many objects have a say in where the tree's origin is.
const ORIGIN_SAMPLES: usize = 63;

/// Gives the world box of the object in a slot.
pub(super) type BoundsOf = fn(&Scene, u32, &Object) -> Bounds;

pub(super) struct ObjectTree {
    pub origin: DVec3,
    slots: EditableTree,
    bounds_of: BoundsOf,
}

impl Default for ObjectTree {
    fn default() -> Self {
        Self { origin: DVec3::ZERO, slots: EditableTree::default(), bounds_of: drawn_bounds }
    }
}

impl ObjectTree {
    pub fn new(scene: &Scene, bounds_of: BoundsOf) -> Self {
        let entries = &scene.objects.entries;
        let origin = typical_position(scene);
        let slots = (0..entries.len() as u32).filter_map(|slot| occupant(scene, slot).map(|_| slot)).collect();
        let extent_of = |slot: u32| relative(bounds_of(scene, slot, &entries[slot as usize].object), origin);
        Self { origin, slots: EditableTree::new(Tree::build_aside(slots, extent_of), entries.len()), bounds_of }
    }

    /// Follows `changes`, and the animation of the slots in `moved`.
    pub fn update(&mut self, scene: &Scene, changes: &Changes, moved: &[u32]) {
        let edits = changes.slots.len() + moved.len();
        if changes.all_objects || edits > scene.object_count() / 2 || (edits > 0 && self.slots.is_worn()) {
            // Freed first, so that two trees never exist at once.
            self.slots = EditableTree::default();
            *self = Self::new(scene, self.bounds_of);
            return;
        }
        for &slot in changes.slots.iter().chain(moved) {
            let bounds = occupant(scene, slot).map(|object| (self.bounds_of)(scene, slot, object));
            self.slots.set(slot, bounds.map(|bounds| relative(bounds, self.origin)));
        }
    }

    /// Its items are slots.
    pub fn tree(&self) -> &Tree {
        self.slots.tree()
    }

    /// Takes one of the tree's boxes to the world.
    pub fn to_world(&self, bounds: Bounds) -> Bounds {
        Bounds { min: bounds.min + self.origin, max: bounds.max + self.origin }
    }
}

/// Holds an object as the GPU draws it at any time, rounding included.
fn drawn_bounds(scene: &Scene, _slot: u32, object: &Object) -> Bounds {
    let (local, placement) = (scene.lasting_local_bounds(object), scene.placement(object));
    let rounding = (placement.matrix3.abs() * local.reach()).max_element() * 2.0 * GPU_ROUNDING;
    local.transformed(&placement).grown(rounding)
}

/// The object in a slot, if there is one and its mesh has anything in it.
fn occupant(scene: &Scene, slot: u32) -> Option<&Object> {
    let entry = &scene.objects.entries[slot as usize];
    (entry.id.is_some() && !scene.meshes[entry.object.mesh.index()].clusters.is_empty()).then_some(&entry.object)
}

fn relative(bounds: Bounds, origin: DVec3) -> Extent {
    let rounding = bounds.reach().max_element() * 4.0 * f64::EPSILON;
    Aabb::around(Bounds { min: bounds.min - origin, max: bounds.max - origin }.grown(rounding)).into()
}

/// The median of some objects' places, which a stray one far away does not move.
fn typical_position(scene: &Scene) -> DVec3 {
    let slots = scene.objects.entries.len();
    let sample = (0..slots as u32).step_by(slots / ORIGIN_SAMPLES + 1).filter_map(|slot| occupant(scene, slot));
    let mut places: Vec<DVec3> = sample.map(|object| scene.lasting_bounds(object).centre()).collect();
    DVec3::from_array([0, 1, 2].map(|axis| {
        places.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
        places.get(places.len() / 2).map_or(0.0, |place| place[axis])
    }))
}

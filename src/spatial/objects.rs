//! The top level: a tree of every object's world box, kept in step with the scene.
//!
//! Boxes are single precision, measured from a point in the thick of the scene, so they stay tight far from the origin.

use glam::DVec3;
use rayon::prelude::*;

use super::bvh::{EditableTree, Extent, Tree};
use super::cull::GPU_ROUNDING;
use crate::scene::{Bounds, Changes, Object, Scene};

/// About how many objects have a say in where the tree's origin is.
const ORIGIN_SAMPLES: usize = 63;
/// Up to one object in this many, it is cheaper to edit the tree for each than to go over it all.
const FEW: usize = 8;

/// What the boxes of an [`ObjectTree`] hold.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Contents {
    #[default]
    Geometry,
    Proxies,
}

impl Contents {
    /// The object in a slot, if there is one and it has anything to put a box around.
    #[inline]
    fn occupant(self, scene: &Scene, slot: u32) -> Option<&Object> {
        let object = scene.objects.entries[slot as usize].live()?;
        if self == Self::Proxies && scene.objects.entries[slot as usize].owner.is_some() {
            return None;
        }
        let has_geometry = !scene.meshes[object.mesh].clusters.is_empty();
        (has_geometry || (self == Self::Proxies && scene.has_own_proxies(slot))).then_some(object)
    }

    #[inline]
    fn bounds(self, scene: &Scene, slot: u32) -> Bounds {
        let object = &scene.objects.entries[slot as usize].object;
        match self {
            Self::Geometry => drawn_bounds(scene, object),
            Self::Proxies => scene.proxy_bounds(slot, object),
        }
    }
}

#[derive(Default)]
pub(super) struct ObjectTree {
    pub origin: DVec3,
    slots: EditableTree,
    contents: Contents,
}

impl ObjectTree {
    pub fn new(scene: &Scene, contents: Contents) -> Self {
        let (count, origin) = (scene.objects.entries.len(), typical_position(scene));
        let slots = (0..count as u32).filter(|&slot| contents.occupant(scene, slot).is_some());
        let tree = Tree::build(slots, |slot| relative(contents.bounds(scene, slot), origin));
        Self {
            origin,
            slots: EditableTree::new(tree, count),
            contents,
        }
    }

    /// Follows `changes`, and the animation of the slots in `moved`.
    pub fn update(&mut self, scene: &Scene, changes: &Changes, moved: &[u32]) {
        let edits = changes.slots.len() + moved.len();
        if edits == 0 && !changes.all_objects {
            return;
        }
        let is_few = !changes.all_objects && edits <= scene.object_count() / FEW;
        if self.slots.is_worn() || !(is_few || self.refit(scene)) {
            // Freed first, so that two trees never exist at once.
            self.slots = EditableTree::default();
            *self = Self::new(scene, self.contents);
        } else if is_few {
            changes
                .slots
                .iter()
                .chain(moved)
                .for_each(|&slot| self.place(scene, slot));
        }
    }

    fn place(&mut self, scene: &Scene, slot: u32) {
        let bounds = self
            .contents
            .occupant(scene, slot)
            .map(|_| self.contents.bounds(scene, slot));
        self.slots
            .set(slot, bounds.map(|bounds| relative(bounds, self.origin)));
    }

    /// Catches up with every object while keeping the tree's shape. Returns false if a new tree would be better.
    fn refit(&mut self, scene: &Scene) -> bool {
        let Self {
            origin, contents, ..
        } = *self;
        // In the order of the slots. In that of the tree, each object would cost a trip to memory.
        let extent_of = |slot| {
            contents.occupant(scene, slot).map_or(Extent::EMPTY, |_| {
                relative(contents.bounds(scene, slot), origin)
            })
        };
        let slots = (0..scene.objects.entries.len() as u32)
            .into_par_iter()
            .with_min_len(4096);
        let extents: Vec<_> = slots.map(extent_of).collect();
        let came_or_went =
            |&slot: &u32| (extents[slot as usize] != Extent::EMPTY) != self.slots.holds(slot);
        let few = scene.object_count() / FEW;
        let changed: Vec<u32> = (0..scene.objects.entries.len() as u32)
            .filter(came_or_went)
            .take(few + 1)
            .collect();
        if changed.len() > few {
            return false;
        }
        changed.into_iter().for_each(|slot| self.place(scene, slot));
        self.slots.refit(|slot| extents[slot as usize])
    }

    /// Its items are slots.
    pub fn tree(&self) -> &Tree {
        self.slots.tree()
    }

    /// Takes one of the tree's boxes to the world.
    pub fn to_world(&self, bounds: Bounds) -> Bounds {
        Bounds {
            min: bounds.min + self.origin,
            max: bounds.max + self.origin,
        }
    }
}

/// Holds an object as the GPU draws it at any time, rounding included.
#[inline]
fn drawn_bounds(scene: &Scene, object: &Object) -> Bounds {
    let (local, placement) = (scene.lasting_local_bounds(object), scene.placement(object));
    let rounding = (placement.matrix3.abs() * local.reach()).max_element() * 2.0 * GPU_ROUNDING;
    local.transformed(&placement).grown(rounding)
}

#[inline]
fn relative(bounds: Bounds, origin: DVec3) -> Extent {
    let rounding = bounds.reach().max_element() * 4.0 * f64::EPSILON;
    Extent::around(
        Bounds {
            min: bounds.min - origin,
            max: bounds.max - origin,
        }
        .grown(rounding),
    )
}

/// The median of some objects' places, which a stray one far away does not move.
fn typical_position(scene: &Scene) -> DVec3 {
    let slots = scene.objects.entries.len();
    let sample = (0..slots as u32)
        .step_by(slots / ORIGIN_SAMPLES + 1)
        .filter_map(|slot| Contents::Geometry.occupant(scene, slot));
    let mut places: Vec<DVec3> = sample
        .map(|object| scene.lasting_bounds(object).centre())
        .collect();
    DVec3::from_array([0, 1, 2].map(|axis| {
        places.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
        places
            .get(places.len() / 2)
            .map_or(0.0, |place| place[axis])
    }))
}

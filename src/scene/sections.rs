//! Section planes, the section box, and the hidden objects that cap their cuts.
//!
//! A *cap* fills the cut through one object, its *owner*. It is an entry of the object table with a mesh of its own and
//! its owner's ID, so every pass and method draws and hits it like any object. Nothing public lists it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

use super::{Bounds, ClusteredMesh, Object, Scene, SceneError, require};

/// The most section planes that can cut at once, beside the section box.
pub const MAX_SECTIONS: usize = 4;

/// Cuts away every point `p` with `normal · p > distance`. [`Scene::set_caps`] fills the cut.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    /// Points at the side that goes.
    pub normal: DVec3,
    /// The plane's distance from the origin, in lengths of `normal`.
    pub distance: f64,
}

impl Section {
    /// How far a point is on the side that goes, in lengths of the normal.
    #[inline]
    pub(crate) fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.distance
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Cuts {
    /// The caller's planes, then the box's six.
    planes: Vec<Section>,
    section_box: Option<Bounds>,
    has_caps: bool,
    /// The slot of each cap, by its owner's.
    caps: BTreeMap<u32, u32>,
}

impl Scene {
    /// The section planes.
    pub fn sections(&self) -> &[Section] {
        let of_box = self.cuts.section_box.map_or(0, |_| 6);
        &self.cuts.planes[..self.cuts.planes.len() - of_box]
    }

    /// Cuts the picture and every query by up to [`MAX_SECTIONS`] planes.
    pub fn set_sections(&mut self, sections: &[Section]) -> Result<(), SceneError> {
        require!(
            sections.len() <= MAX_SECTIONS,
            "at most {MAX_SECTIONS} section planes can cut at once"
        );
        let usable = |section: &Section| {
            section.normal.try_normalize().is_some() && section.distance.is_finite()
        };
        require!(
            sections.iter().all(usable),
            "a section plane needs finite numbers and a normal that is not zero"
        );
        self.set_planes(sections.to_vec(), self.cuts.section_box);
        Ok(())
    }

    /// The box outside which all is cut away.
    pub fn section_box(&self) -> Option<Bounds> {
        self.cuts.section_box
    }

    /// Cuts away all that is outside a box, as well as what the planes do.
    pub fn set_section_box(&mut self, bounds: Option<Bounds>) -> Result<(), SceneError> {
        let usable = |bounds: Bounds| bounds.size().is_finite() && !bounds.is_empty();
        require!(
            bounds.is_none_or(usable),
            "a section box needs finite corners, with `min` nowhere above `max`"
        );
        self.set_planes(self.sections().to_vec(), bounds);
        Ok(())
    }

    fn set_planes(&mut self, mut planes: Vec<Section>, section_box: Option<Bounds>) {
        if let Some(Bounds { min, max }) = section_box {
            for axis in DVec3::AXES {
                for (normal, corner) in [(axis, max), (DVec3::ZERO - axis, min)] {
                    let distance = normal.dot(corner);
                    planes.push(Section { normal, distance });
                }
            }
        }
        self.changes.cuts |= planes != self.cuts.planes;
        self.changes.any |= self.changes.cuts;
        self.cuts.planes = planes;
        self.cuts.section_box = section_box;
    }

    /// Whether cuts are capped.
    pub fn has_caps(&self) -> bool {
        self.cuts.has_caps
    }

    /// Fills the cut through each object with a face in its colour, which is drawn and picked as that object.
    ///
    /// The cut's loops are filled even-odd. Loose ends are joined within 0.2% of the object's diagonal, and what stays
    /// open is only outlined. A flock's creatures get no caps.
    pub fn set_caps(&mut self, has_caps: bool) {
        self.changes.cuts |= has_caps != self.cuts.has_caps;
        self.changes.any |= self.changes.cuts;
        self.cuts.has_caps = has_caps;
    }

    /// The section planes and those of the box.
    #[inline]
    pub(crate) fn cutting_planes(&self) -> &[Section] {
        &self.cuts.planes
    }

    /// The planes that cut the object in a slot. A cap is already cut to size, and lies right on a plane.
    #[inline]
    pub(crate) fn planes_for(&self, slot: u32) -> &[Section] {
        match self.objects.entries[slot as usize].owner {
            Some(_) => &[],
            None => self.cutting_planes(),
        }
    }

    /// The slot of the cap of the object in a slot.
    pub(crate) fn cap_of(&self, owner: u32) -> Option<u32> {
        self.cuts.caps.get(&owner).copied()
    }

    /// The slots of the objects that have caps.
    pub(crate) fn capped(&self) -> impl Iterator<Item = u32> {
        self.cuts.caps.keys().copied()
    }

    /// Gives the object in a slot a cap, in world coordinates, or takes its cap away.
    pub(crate) fn set_cap(&mut self, owner: u32, mesh: Option<ClusteredMesh>) {
        if let Some(slot) = self.cuts.caps.remove(&owner) {
            let mesh = self.objects.remove_cap(slot).mesh;
            self.meshes.remove(mesh);
            self.changes.meshes.insert(mesh.index());
            self.changes.touch(slot, self.objects.entries.len());
        }
        let Some(mesh) = mesh else {
            return;
        };
        let mesh = self.meshes.insert(Arc::new(mesh));
        let original = &self.objects.entries[owner as usize].object;
        let cap = Object {
            picking: original.picking,
            hovering: original.hovering,
            layers: original.layers,
            tint: original.tint,
            ..Object::new(mesh)
        };
        let slot = self.objects.insert_cap(owner, cap);
        self.cuts.caps.insert(owner, slot);
        self.changes.meshes.insert(mesh.index());
        self.changes.touch(slot, self.objects.entries.len());
    }

    pub(super) fn remove_caps(&mut self) {
        for owner in self.capped().collect::<Vec<_>>() {
            self.set_cap(owner, None);
        }
    }
}

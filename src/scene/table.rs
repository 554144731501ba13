//! Where objects are kept.
//!
//! Each has a *slot*, its place in every per-object array on the CPU and the GPU, and its rank in draw order.
//! Slots are reused. The IDs that the table hands out are not, so a late result cannot name a newcomer.

use std::collections::HashMap;

use super::{Object, SceneError, require};
use crate::query::ObjectId;

/// The most objects that a scene can hold.
pub const MAX_OBJECTS: usize = 1 << 24;

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// `None` once the object is removed; it is then invisible.
    pub id: Option<ObjectId>,
    /// How many objects the scene had lost when this one came. See [`ObjectTable::removals`].
    pub born: u32,
    pub object: Object,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ObjectTable {
    pub entries: Vec<Entry>,
    /// Counts removals. An entry born after a query was made was not in its slot, or under its ID, back then.
    pub removals: u32,
    /// Only the IDs that are not their slot plus one, so that a loaded scene needs no map.
    slots_by_id: HashMap<ObjectId, u32>,
    free_slots: Vec<u32>,
    last_assigned: u32,
    len: usize,
}

impl ObjectTable {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn slot(&self, id: ObjectId) -> Option<u32> {
        let usual = id.get() - 1;
        match self.entries.get(usual as usize) {
            Some(entry) if entry.id == Some(id) => Some(usual),
            _ => self.slots_by_id.get(&id).copied(),
        }
    }

    /// The object with this ID, if it is the one that had it when the count of removals was `removals`.
    pub fn survivor(&self, id: ObjectId, removals: u32) -> Option<&Entry> {
        self.slot(id)
            .map(|slot| &self.entries[slot as usize])
            .filter(|entry| entry.born <= removals)
    }

    /// Returns the object's ID and slot.
    pub fn insert(
        &mut self,
        id: Option<ObjectId>,
        object: Object,
    ) -> Result<(ObjectId, u32), SceneError> {
        require!(
            self.len < MAX_OBJECTS,
            "a scene holds at most {MAX_OBJECTS} objects"
        );
        let id = match id {
            Some(id) if self.slot(id).is_some() => return Err(SceneError::DuplicateId(id)),
            Some(id) => id,
            None => self.fresh_id()?,
        };
        let entry = Entry {
            id: Some(id),
            born: self.removals,
            object,
        };
        let slot = self.free_slots.pop().unwrap_or(self.entries.len() as u32);
        match self.entries.get_mut(slot as usize) {
            Some(free) => *free = entry,
            None => self.entries.push(entry),
        }
        if id.get() - 1 != slot {
            self.slots_by_id.insert(id, slot);
        }
        self.len += 1;
        Ok((id, slot))
    }

    fn fresh_id(&mut self) -> Result<ObjectId, SceneError> {
        let mut unassigned =
            (self.last_assigned..u32::MAX).filter_map(|number| ObjectId::new(number + 1));
        let id = unassigned.find(|&id| self.slot(id).is_none());
        let id = id.ok_or_else(|| SceneError::Invalid("every object ID has been used".into()))?;
        self.last_assigned = id.get();
        Ok(id)
    }

    pub fn remove(&mut self, slot: u32, reuse_slot: bool) -> Object {
        let entry = &mut self.entries[slot as usize];
        let object = entry.object.clone();
        self.slots_by_id
            .remove(&entry.id.take().expect("the slot is in use"));
        entry.object.visible = false;
        self.free_slots.extend(reuse_slot.then_some(slot));
        self.removals += 1;
        self.len -= 1;
        object
    }
}

/// What has changed in a scene since its copies were last brought up to date.
/// Meshes, materials and textures are only ever appended, so their counts tell the rest.
#[derive(Clone, Debug, Default)]
pub(crate) struct Changes {
    /// Slots that were filled, emptied or edited, in any order and perhaps repeated.
    pub slots: Vec<u32>,
    /// Any object may have changed, whatever `slots` says.
    pub all_objects: bool,
    /// A slot was added or given another mesh.
    pub layout: bool,
    /// The rigs' poses have moved.
    pub poses: bool,
    /// The envelope of a pose has grown, so the bounds of rigged objects have too.
    pub envelopes: bool,
    /// Something that shows in the picture has changed: any of the above, or the time or a setting.
    pub any: bool,
}

impl Changes {
    pub fn everything() -> Self {
        Self {
            slots: Vec::new(),
            all_objects: true,
            layout: true,
            poses: true,
            envelopes: true,
            any: true,
        }
    }

    /// Adds what has happened since.
    pub fn merge(&mut self, later: &Self, slot_count: usize) {
        later
            .slots
            .iter()
            .for_each(|&slot| self.touch(slot, slot_count));
        self.all_objects |= later.all_objects;
        self.layout |= later.layout;
        self.poses |= later.poses;
        self.envelopes |= later.envelopes;
        self.any |= later.any;
    }

    pub fn touch(&mut self, slot: u32, slot_count: usize) {
        self.any = true;
        if self.slots.len() > slot_count / 4 + 64 {
            self.all_objects = true;
            self.slots = Vec::new();
        }
        if !self.all_objects {
            self.slots.push(slot);
        }
    }
}

//! Where objects are kept.
//!
//! Each has a *slot*, its place in every per-object array on the CPU and the GPU, and its rank in draw order.
//! Slots are reused. The IDs that the table hands out are not, so a late result cannot name a newcomer.

use std::collections::HashMap;

use super::users::Users;
use super::{MaterialId, NodeId, Object, SceneError, require};
use crate::query::ObjectId;

/// The most objects that a scene can hold.
pub const MAX_OBJECTS: usize = 1 << 24;

const NO_IDS: &str = "every object ID has been used";

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// `None` once the object is removed; it is then invisible, and its handles may be stale.
    pub id: Option<ObjectId>,
    /// How many objects the scene had lost when this one came. See [`ObjectTable::removals`].
    pub born: u32,
    pub object: Object,
    /// For a cap, the slot of the object whose ID it has.
    pub owner: Option<u32>,
}

impl Entry {
    /// The object, unless it was removed.
    #[inline]
    pub fn live(&self) -> Option<&Object> {
        self.id.map(|_| &self.object)
    }

    /// The object and its ID, as the scene lists them. A cap is not listed, as it only borrows its owner's ID.
    #[inline]
    pub fn listed(&self) -> Option<(ObjectId, &Object)> {
        let id = self.id.filter(|_| self.owner.is_none())?;
        Some((id, &self.object))
    }
}

/// The indices of what an object uses.
#[derive(Default)]
struct Used {
    mesh: Option<usize>,
    node: Option<usize>,
    material: Option<usize>,
}

impl Used {
    fn by(object: &Object) -> Self {
        Self {
            mesh: Some(object.mesh.index()),
            node: object.node.map(NodeId::index),
            material: object.material.map(MaterialId::index),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ObjectTable {
    pub entries: Vec<Entry>,
    /// Counts removals. An entry born after a query was made was not in its slot, or under its ID, back then.
    pub removals: u32,
    /// The slots that use each mesh, node and material.
    pub(super) by_mesh: Users,
    pub(super) by_node: Users,
    pub(super) by_material: Users,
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
            Some(entry) if entry.id == Some(id) && entry.owner.is_none() => Some(usual),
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
        let used = Used::by(&object);
        let slot = self.occupy(Some(id), object, None);
        self.change_users(slot, Used::default(), used);
        if id.get() - 1 != slot {
            self.slots_by_id.insert(id, slot);
        }
        self.len += 1;
        Ok((id, slot))
    }

    fn occupy(&mut self, id: Option<ObjectId>, object: Object, owner: Option<u32>) -> u32 {
        let entry = Entry {
            id,
            born: self.removals,
            object,
            owner,
        };
        let slot = self.free_slots.pop().unwrap_or(self.entries.len() as u32);
        match self.entries.get_mut(slot as usize) {
            Some(free) => *free = entry,
            None => self.entries.push(entry),
        }
        slot
    }

    /// A cap takes a slot, but does not count as an object.
    pub fn insert_cap(&mut self, owner: u32, cap: Object) -> u32 {
        self.occupy(self.entries[owner as usize].id, cap, Some(owner))
    }

    pub fn remove_cap(&mut self, slot: u32) -> &Object {
        self.free_slots.push(slot);
        let entry = &mut self.entries[slot as usize];
        entry.id = None;
        entry.object.visible = false;
        &entry.object
    }

    fn fresh_ids(&self) -> impl Iterator<Item = ObjectId> {
        let unassigned =
            (self.last_assigned..u32::MAX).filter_map(|number| ObjectId::new(number + 1));
        unassigned.filter(|&id| self.slot(id).is_none())
    }

    pub fn check_fresh_ids(&self, count: usize) -> Result<(), SceneError> {
        require!(self.fresh_ids().take(count).count() == count, "{NO_IDS}");
        Ok(())
    }

    fn fresh_id(&mut self) -> Result<ObjectId, SceneError> {
        let id = self.fresh_ids().next();
        let id = id.ok_or_else(|| SceneError::Invalid(NO_IDS.into()))?;
        self.last_assigned = id.get();
        Ok(id)
    }

    /// Returns the old object.
    pub fn replace(&mut self, slot: u32, object: Object) -> Object {
        let now = Used::by(&object);
        let old = std::mem::replace(&mut self.entries[slot as usize].object, object);
        self.change_users(slot, Used::by(&old), now);
        old
    }

    fn change_users(&mut self, slot: u32, from: Used, to: Used) {
        self.by_mesh.change(slot, from.mesh, to.mesh);
        self.by_node.change(slot, from.node, to.node);
        self.by_material.change(slot, from.material, to.material);
    }

    pub fn remove(&mut self, slot: u32, reuse_slot: bool) -> Object {
        let entry = &mut self.entries[slot as usize];
        let object = entry.object.clone();
        self.slots_by_id
            .remove(&entry.id.take().expect("the slot is in use"));
        entry.object.visible = false;
        self.change_users(slot, Used::by(&object), Used::default());
        self.free_slots.extend(reuse_slot.then_some(slot));
        self.removals += 1;
        self.len -= 1;
        object
    }
}

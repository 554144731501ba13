//! All that can be undone. Its long lists are shared, so a copy is cheap.

use std::sync::Arc;

use vkpick::scene::NodeId;
use vkpick::{Hit, Level, ObjectId, SelectMode};

use super::elements::ElementSelection;
use super::sections::Sections;
use crate::review::{Arrangement, Measurement, Note, SavedView};

/// The selected objects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// Sorted.
    pub objects: Arc<[ObjectId]>,
    /// The group that was selected as a whole, if one was.
    pub node: Option<NodeId>,
    /// The point that was clicked, if its object is among `objects`.
    pub hit: Option<Hit>,
}

impl Selection {
    pub fn of(sorted: Arc<[ObjectId]>) -> Self {
        Self {
            objects: sorted,
            ..Self::default()
        }
    }

    pub fn contains(&self, id: ObjectId) -> bool {
        self.objects.binary_search(&id).is_ok()
    }

    pub fn changed(&self, mode: SelectMode, given: Vec<ObjectId>, hit: Option<Hit>) -> Self {
        let mut changed = Self::of(mode.apply(&self.objects, &sorted(given)).into());
        changed.hit = hit.filter(|hit| changed.contains(hit.id));
        changed
    }
}

fn sorted(mut objects: Vec<ObjectId>) -> Vec<ObjectId> {
    objects.sort_unstable();
    objects.dedup();
    objects
}

#[derive(Clone, Default)]
pub struct State {
    pub selection: Selection,
    pub elements: ElementSelection,
    pub arrangement: Arrangement,
    pub sections: Sections,
    pub measurements: Vec<Measurement>,
    pub notes: Vec<Note>,
    pub views: Vec<Arc<SavedView>>,
}

impl State {
    /// Selects whole objects, which leaves any other mode.
    pub fn select(&mut self, mode: SelectMode, objects: Vec<ObjectId>, hit: Option<Hit>) {
        self.elements.set_level(Level::Object);
        self.selection = self.selection.changed(mode, objects, hit);
    }

    /// Hides objects with `Add`, and shows them with `Remove`. What is hidden leaves the selection.
    pub fn change_hidden(&mut self, mode: SelectMode, objects: Vec<ObjectId>) {
        let hidden = mode.apply(&self.arrangement.hidden, &sorted(objects));
        let remaining = SelectMode::Remove.apply(&self.selection.objects, &hidden);
        if remaining.len() < self.selection.objects.len() {
            self.select_only(remaining);
        }
        self.elements
            .remove_objects(|id| hidden.binary_search(&id).is_ok());
        self.arrangement.hidden = hidden.into();
    }

    fn select_only(&mut self, remaining: Vec<ObjectId>) {
        let hit = self.selection.hit.take();
        self.selection = self.selection.changed(SelectMode::Replace, remaining, hit);
    }

    /// Drops the points that were clicked, once their surfaces have gone elsewhere.
    pub fn forget_clicks(&mut self) {
        self.selection.hit = None;
        self.elements.hit = None;
    }

    /// The selected objects, or below the object, those with selected parts. They are sorted.
    pub fn subjects(&self) -> Arc<[ObjectId]> {
        if self.elements.is_active() {
            self.elements.set().objects().collect()
        } else {
            self.selection.objects.clone()
        }
    }

    /// Whether the current mode has anything selected.
    pub fn has_selection(&self) -> bool {
        if self.elements.is_active() {
            !self.elements.set().is_empty()
        } else {
            !self.selection.objects.is_empty()
        }
    }

    /// The point that was last clicked in the current mode.
    pub fn clicked(&self) -> Option<&Hit> {
        if self.elements.is_active() {
            self.elements.hit.as_ref()
        } else {
            self.selection.hit.as_ref()
        }
    }

    /// Whether two states differ in no more than their selections, which are not worth asking about before quitting.
    pub fn has_work_of(&self, other: &Self) -> bool {
        self.arrangement == other.arrangement
            && self.sections == other.sections
            && self.measurements == other.measurements
            && self.notes == other.notes
            && self.views == other.views
    }

    pub(super) fn highlights_as(&self, other: &Self) -> bool {
        self.selects_as(other) && self.elements.level() == other.elements.level()
    }

    fn selects_as(&self, other: &Self) -> bool {
        self.selection.objects == other.selection.objects
            && self
                .elements
                .sets_apart_from(&other.elements)
                .next()
                .is_none()
    }

    /// Another click on the same object, or a change of mode, is not worth a step of its own.
    pub(super) fn is_a_step_from(&self, other: &Self) -> bool {
        !(self.selects_as(other) && self.has_work_of(other))
    }

    /// About how much memory it keeps alive that the next state does not.
    pub(super) fn bytes_beside(&self, next: &Self) -> usize {
        /// What a set takes for each element, edge or vertex, and what a note, a measurement or a move takes.
        const BYTES_PER_PART: usize = 16;
        const BYTES_PER_RECORD: usize = 400;
        let unshared = |own: &Arc<[ObjectId]>, later| {
            if Arc::ptr_eq(own, later) {
                0
            } else {
                own.len()
            }
        };
        let ids = unshared(&self.selection.objects, &next.selection.objects)
            + unshared(&self.arrangement.hidden, &next.arrangement.hidden);
        let parts: usize = self
            .elements
            .sets_apart_from(&next.elements)
            .map(|set| set.len())
            .sum();
        let records = self.arrangement.moves.len() + self.measurements.len() + self.notes.len();
        ids * size_of::<ObjectId>() + parts * BYTES_PER_PART + records * BYTES_PER_RECORD
    }
}

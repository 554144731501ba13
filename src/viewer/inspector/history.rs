//! The one undo history. A step holds all that can be undone, and shares what did not change with its neighbours.

use std::collections::VecDeque;
use std::sync::Arc;

use super::elements::ElementSelection;
use super::measure::Measurement;
use crate::scene::NodeId;
use crate::{Hit, ObjectId, SelectMode};

const MAX_STEPS: usize = 1000;
const MAX_BYTES: usize = 64 << 20;
/// What a set takes for each element, edge or vertex.
const BYTES_PER_PART: usize = 16;

/// The selected objects.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Selection {
    /// Sorted.
    pub objects: Arc<[ObjectId]>,
    /// The group that was selected as a whole, if one was.
    pub node: Option<NodeId>,
    /// The point that was clicked, if its object is among `objects`.
    pub hit: Option<Hit>,
}

impl Selection {
    pub fn contains(&self, id: ObjectId) -> bool {
        self.objects.binary_search(&id).is_ok()
    }

    pub fn changed(&self, mode: SelectMode, mut given: Vec<ObjectId>, hit: Option<Hit>) -> Self {
        given.sort_unstable();
        let others = || {
            self.objects
                .iter()
                .copied()
                .filter(|id| given.binary_search(id).is_err())
        };
        let mut objects: Vec<_> = match mode {
            SelectMode::Replace => given,
            SelectMode::Add => others().chain(given.iter().copied()).collect(),
            SelectMode::Remove => others().collect(),
            SelectMode::Toggle => others()
                .chain(given.iter().copied().filter(|&id| !self.contains(id)))
                .collect(),
        };
        objects.sort();
        let hit = hit.filter(|hit| objects.binary_search(&hit.id).is_ok());
        Self {
            objects: objects.into(),
            node: None,
            hit,
        }
    }
}

/// A state to go to. Applying it gives the step that takes it back.
pub(super) struct Step {
    pub selection: Selection,
    pub elements: ElementSelection,
    pub measurements: Arc<[Measurement]>,
    /// The objects to show if they are hidden, and to hide if they are shown.
    pub flipped: Vec<ObjectId>,
}

impl Step {
    /// Another click on the same object, or a change of mode, is not worth a step of its own.
    pub fn differs_from(&self, other: &Self) -> bool {
        let mut other_sets = self.elements.sets_apart_from(&other.elements);
        !self.flipped.is_empty()
            || self.selection.objects != other.selection.objects
            || self.measurements != other.measurements
            || other_sets.next().is_some()
    }

    /// About how much memory it keeps alive that the next state does not.
    fn bytes_beside(&self, next: &Self) -> usize {
        let ids = self.selection.objects.len() + self.flipped.len();
        let sets = self.elements.sets_apart_from(&next.elements);
        let parts: usize = sets.map(|set| set.len()).sum();
        ids * size_of::<ObjectId>() + parts * BYTES_PER_PART
    }
}

#[derive(Default)]
pub(super) struct History {
    /// Each step with its size in bytes.
    past: VecDeque<(Step, usize)>,
    future: Vec<Step>,
}

impl History {
    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    /// Notes the step that takes back a new change, which led to `now`.
    pub fn record(&mut self, undo: Step, now: &Step) {
        self.future.clear();
        self.push_undo(undo, now);
    }

    pub fn push_undo(&mut self, undo: Step, now: &Step) {
        let bytes = undo.bytes_beside(now);
        self.past.push_back((undo, bytes));
        while self.past.len() > MAX_STEPS || (self.past.len() > 1 && self.bytes() > MAX_BYTES) {
            self.past.pop_front();
        }
    }

    pub fn pop_undo(&mut self) -> Option<Step> {
        self.past.pop_back().map(|(step, _)| step)
    }

    pub fn push_redo(&mut self, redo: Step) {
        self.future.push(redo);
    }

    pub fn pop_redo(&mut self) -> Option<Step> {
        self.future.pop()
    }

    fn bytes(&self) -> usize {
        self.past.iter().map(|(_, bytes)| bytes).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mode_leaves_a_sorted_set() {
        let ids = |numbers: &[u32]| {
            numbers
                .iter()
                .filter_map(|&number| ObjectId::new(number))
                .collect::<Vec<_>>()
        };
        let selection = Selection::default().changed(SelectMode::Replace, ids(&[5, 2]), None);
        let after = |mode| {
            selection
                .changed(mode, ids(&[5, 3, 1]), None)
                .objects
                .to_vec()
        };
        assert_eq!(after(SelectMode::Replace), ids(&[1, 3, 5]));
        assert_eq!(after(SelectMode::Add), ids(&[1, 2, 3, 5]));
        assert_eq!(after(SelectMode::Remove), ids(&[2]));
        assert_eq!(after(SelectMode::Toggle), ids(&[1, 2, 3]));
    }
}

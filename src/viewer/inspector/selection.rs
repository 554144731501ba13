//! The selection and what is hidden, with undo and redo.
//!
//! The GPU applies a click to its own copy of the selection at once. This copy follows in the order of the clicks.

use std::collections::VecDeque;
use std::sync::Arc;

use super::session::Session;
use crate::scene::NodeId;
use crate::{Hit, ObjectId, SelectMode};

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

/// One undoable change. Applying it gives the step that takes it back.
struct Step {
    selection: Selection,
    /// The objects to show if they are hidden, and to hide if they are shown.
    flipped: Vec<ObjectId>,
}

#[derive(Default)]
pub(super) struct History {
    past: VecDeque<Step>,
    future: Vec<Step>,
}

impl History {
    const MAX_STEPS: usize = 1000;
    /// 64 MB of IDs.
    const MAX_IDS: usize = 1 << 24;

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    fn record(&mut self, step: Step) {
        self.future.clear();
        self.past.push_back(step);
        let ids = |past: &VecDeque<Step>| {
            past.iter()
                .map(|s| s.selection.objects.len() + s.flipped.len())
                .sum::<usize>()
        };
        while self.past.len() > Self::MAX_STEPS
            || (self.past.len() > 1 && ids(&self.past) > Self::MAX_IDS)
        {
            self.past.pop_front();
        }
    }
}

impl Session {
    /// Follows a pick that the engine has applied by itself.
    pub fn note_selection(&mut self, selection: Selection) {
        self.commit(Step {
            selection,
            flipped: Vec::new(),
        });
    }

    /// Selects from the tree, a list or a key. `node` is the group that `objects` make up.
    pub fn select(
        &mut self,
        mode: SelectMode,
        objects: Vec<ObjectId>,
        node: Option<NodeId>,
        hit: Option<Hit>,
    ) {
        self.settle();
        let node = node.filter(|_| mode == SelectMode::Replace);
        self.note_selection(Selection {
            node,
            ..self.selection.changed(mode, objects, hit)
        });
        self.send_selection();
    }

    pub fn send_selection(&mut self) {
        self.engine
            .select(SelectMode::Replace, &self.selection.objects);
        self.wishes.redraw = true;
    }

    /// Selects everything in the nearest group that holds the whole selection, above the one selected now.
    pub fn select_parent(&mut self) {
        let selection = self.selection.clone();
        if let Some((node, objects)) = self.outline().group_above(&selection) {
            self.select(SelectMode::Replace, objects, Some(node), selection.hit);
        }
    }

    /// Shows or hides each object for which `wanted` has an answer. What is hidden leaves the selection.
    pub fn set_visible(&mut self, wanted: impl Fn(ObjectId) -> Option<bool>) {
        self.settle();
        let changing = self
            .scene()
            .objects()
            .filter(|&(id, object)| wanted(id) == Some(!object.visible));
        let flipped: Vec<_> = changing.map(|(id, _)| id).collect();
        let going: Vec<_> = self
            .selection
            .objects
            .iter()
            .copied()
            .filter(|&id| wanted(id) == Some(false))
            .collect();
        let mut selection = self.selection.clone();
        if !going.is_empty() {
            selection = selection.changed(SelectMode::Remove, going, selection.hit.clone());
        }
        self.commit(Step { selection, flipped });
        self.send_selection();
    }

    pub fn undo(&mut self) {
        if let Some(step) = self.history.past.pop_back() {
            let redo = self.apply(step);
            self.history.future.push(redo);
            self.stack.clear();
            self.send_selection();
        }
    }

    pub fn redo(&mut self) {
        if let Some(step) = self.history.future.pop() {
            let undo = self.apply(step);
            self.history.past.push_back(undo);
            self.stack.clear();
            self.send_selection();
        }
    }

    /// Another click on the same object is not worth a step of its own.
    fn commit(&mut self, step: Step) {
        let matters = !step.flipped.is_empty() || step.selection.objects != self.selection.objects;
        let undo = self.apply(step);
        if matters {
            self.history.record(undo);
        }
    }

    fn apply(&mut self, Step { selection, flipped }: Step) -> Step {
        for &id in &flipped {
            let mut shown = false;
            let flip = self.engine.scene_mut().update(id, |object| {
                (shown, object.visible) = (!object.visible, !object.visible)
            });
            flip.expect("the history is cleared with each new scene");
            self.hidden = if shown {
                self.hidden - 1
            } else {
                self.hidden + 1
            };
        }
        if !flipped.is_empty() {
            self.picks.look_again();
        }
        self.revision += 1;
        self.wishes.redraw = true;
        Step {
            selection: std::mem::replace(&mut self.selection, selection),
            flipped,
        }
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

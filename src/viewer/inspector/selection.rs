//! The changes that can be undone: to the selection, to what is hidden, and to the list of measurements.
//!
//! The GPU applies a click to its own copy of the selection at once. This copy follows in the order of the clicks.

use super::history::{Selection, Step};
use super::measure::Measurement;
use super::session::Session;
use crate::scene::NodeId;
use crate::{ElementSet, Hit, Level, ObjectId, Patch, SelectMode};

impl Session {
    /// Follows a pick that the engine has applied by itself.
    pub fn note_selection(&mut self, selection: Selection) {
        self.commit(Step {
            selection,
            ..self.state()
        });
    }

    /// Likewise below the object.
    pub fn note_elements(&mut self, mode: SelectMode, given: &ElementSet, hit: Option<Hit>) {
        let elements = self.elements.changed(mode, given, hit);
        self.commit(Step {
            elements,
            ..self.state()
        });
    }

    pub fn select_elements(&mut self, mode: SelectMode, given: &ElementSet) {
        self.note_elements(
            mode,
            given,
            self.elements
                .hit
                .clone()
                .filter(|_| mode == SelectMode::Add),
        );
        self.send_selection();
    }

    pub fn grow_selection(&mut self, patch: Patch) {
        let caster = self.engine.ray_caster();
        match caster.map(|caster| caster.grow(self.elements.set(), patch)) {
            Ok(grown) => self.select_elements(SelectMode::Add, &grown),
            Err(error) => self.fail(error),
        }
    }

    pub fn set_level(&mut self, level: Level) {
        self.elements.set_level(level);
        self.forget_hover();
        self.revision += 1;
        self.send_selection();
    }

    pub fn edit_measurements(&mut self, edit: impl FnOnce(&mut Vec<Measurement>)) {
        let mut list = self.measurements.to_vec();
        edit(&mut list);
        self.commit(Step {
            measurements: list.into(),
            ..self.state()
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
        if self.elements.is_active() {
            self.set_level(Level::Object);
        }
        let node = node.filter(|_| mode == SelectMode::Replace);
        self.note_selection(Selection {
            node,
            ..self.selection.changed(mode, objects, hit)
        });
        self.send_selection();
    }

    /// Only the current mode's selection is highlighted.
    pub fn send_selection(&mut self) {
        let objects = if self.elements.is_active() {
            &[]
        } else {
            &*self.selection.objects
        };
        self.engine.select(SelectMode::Replace, objects);
        self.engine
            .select_elements(SelectMode::Replace, self.elements.set());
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
        let elements = self.elements.without(|id| wanted(id) == Some(false));
        self.commit(Step {
            selection,
            elements,
            flipped,
            ..self.state()
        });
        self.send_selection();
    }

    pub fn undo(&mut self) {
        if let Some(step) = self.history.pop_undo() {
            let redo = self.go_to(step);
            self.history.push_redo(redo);
        }
    }

    pub fn redo(&mut self) {
        if let Some(step) = self.history.pop_redo() {
            let undo = self.go_to(step);
            self.history.push_undo(undo, &self.state());
        }
    }

    /// A step brings back its mode too, so that what it changes is seen.
    fn go_to(&mut self, step: Step) -> Step {
        let back = self.apply(step);
        self.stack.clear();
        self.set_level(self.elements.level());
        back
    }

    /// The step that changes nothing.
    fn state(&self) -> Step {
        Step {
            selection: self.selection.clone(),
            elements: self.elements.clone(),
            measurements: self.measurements.clone(),
            flipped: Vec::new(),
        }
    }

    fn commit(&mut self, step: Step) {
        let undo = self.apply(step);
        let now = self.state();
        if undo.differs_from(&now) {
            self.history.record(undo, &now);
        }
    }

    fn apply(&mut self, step: Step) -> Step {
        let Step {
            selection,
            elements,
            measurements,
            flipped,
        } = step;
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
            elements: std::mem::replace(&mut self.elements, elements),
            measurements: std::mem::replace(&mut self.measurements, measurements),
            flipped,
        }
    }
}

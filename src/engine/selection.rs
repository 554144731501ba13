//! The selection and the hover. Clicks whose results are still on the GPU keep their place among the CPU's edits.

use std::collections::VecDeque;

use super::{Engine, Ticket};
use crate::query::{ElementSet, ObjectId, SelectMode};
use crate::render::{ElementHighlights, Highlights, Source};
use crate::scene::Scene;

/// What a request highlights: objects, or parts of them.
pub(super) enum Found {
    Objects(Vec<ObjectId>),
    Elements(ElementSet),
}

/// A request that is under way.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Awaited {
    pub ticket: Ticket,
    pub is_of_elements: bool,
}

enum Edit {
    Known(Found),
    Awaited(Awaited),
}

#[derive(Default)]
pub(super) struct Selection {
    /// Sorted.
    selected: Vec<ObjectId>,
    elements: ElementSet,
    /// Counts the changes of `elements`.
    element_revision: u64,
    /// Edits that wait for the first of them to be answered.
    edits: VecDeque<(SelectMode, Edit)>,
    hovered: Option<ObjectId>,
    hovered_elements: ElementSet,
    /// A newer hover than `hovered`.
    awaited_hover: Option<Awaited>,
    /// The request that `hovered` answers, or the last one before it was set by hand. Older answers are stale.
    hover_ticket: Option<Ticket>,
    /// The scene's count when `selected` was last pruned.
    removals: u32,
    revisions: [u64; 2],
}

impl Selection {
    pub fn clear(&mut self) {
        self.overrule_hovers();
        *self = Self {
            element_revision: self.element_revision + 1,
            revisions: self.revisions.map(|revision| revision + 1),
            hover_ticket: self.hover_ticket,
            ..Self::default()
        };
    }

    /// Drops the objects that have gone, and the elements of meshes that have.
    pub fn forget_removed(&mut self, scene: &Scene) {
        let objects = self.elements.0.len();
        self.elements
            .0
            .retain(|&id, parts| scene.posed_revision(id, parts.revision).is_some());
        self.element_revision += u64::from(self.elements.0.len() < objects);
        if std::mem::replace(&mut self.removals, scene.objects.removals) != self.removals {
            self.selected.retain(|&id| scene.object(id).is_some());
            self.revisions[0] += 1;
        }
    }

    pub fn await_edit(&mut self, mode: SelectMode, awaited: Awaited) {
        self.edits.push_back((mode, Edit::Awaited(awaited)));
        self.revisions[0] += 1;
    }

    pub fn await_hover(&mut self, awaited: Awaited) {
        self.awaited_hover = Some(awaited);
        self.revisions[1] += 1;
    }

    /// Makes the answers of the hovers that are under way stale.
    fn overrule_hovers(&mut self) {
        let newest = self.awaited_hover.take().map(|awaited| awaited.ticket);
        self.hover_ticket = newest.or(self.hover_ticket);
    }

    /// Takes what a hover found, or `None` if it failed, in which case it changes nothing.
    pub fn answer_hover(&mut self, ticket: Ticket, found: Option<Found>) {
        if Some(ticket) <= self.hover_ticket {
            return;
        }
        self.hover_ticket = Some(ticket);
        self.awaited_hover = self.awaited_hover.filter(|awaited| awaited.ticket > ticket);
        self.revisions[1] += 1;
        (self.hovered, self.hovered_elements) = match found {
            Some(Found::Objects(objects)) => (objects.first().copied(), ElementSet::default()),
            Some(Found::Elements(elements)) => (None, elements),
            None => return,
        };
    }

    /// Likewise for a click or a region.
    pub fn answer_edit(&mut self, ticket: Ticket, found: Option<Found>) {
        let is_its =
            |edit: &Edit| matches!(edit, Edit::Awaited(awaited) if awaited.ticket == ticket);
        let Some(place) = self.edits.iter().position(|(_, edit)| is_its(edit)) else {
            return;
        };
        match found {
            Some(found) => self.edits[place].1 = Edit::Known(found),
            None => _ = self.edits.remove(place),
        }
        self.apply_known_edits();
    }

    fn apply_known_edits(&mut self) {
        self.revisions[0] += 1;
        let is_known = |(_, edit): &mut (SelectMode, Edit)| matches!(edit, Edit::Known(_));
        while let Some((mode, Edit::Known(found))) = self.edits.pop_front_if(is_known) {
            match found {
                Found::Objects(mut objects) => {
                    objects.sort_unstable();
                    objects.dedup();
                    self.selected = mode.apply(&self.selected, &objects);
                }
                Found::Elements(elements) => {
                    self.elements.change(mode, &elements);
                    self.element_revision += 1;
                }
            }
        }
    }

    /// What a frame shows. `on_gpu` tells where a frame can read a request's result before the CPU can.
    pub fn highlights(&self, on_gpu: impl Fn(Ticket) -> Option<Source<'static>>) -> Highlights<'_> {
        let as_pick = |awaited: Awaited| match on_gpu(awaited.ticket)? {
            Source::Pick(ticket) => Some(ticket),
            _ => None,
        };
        let mut edits = Vec::new();
        let mut clicks = Vec::new();
        for &(mode, ref edit) in &self.edits {
            match *edit {
                Edit::Known(Found::Objects(ref objects)) => {
                    edits.push((mode, Source::Known(objects)))
                }
                Edit::Known(Found::Elements(_)) => {}
                Edit::Awaited(awaited) if awaited.is_of_elements => {
                    clicks.extend(as_pick(awaited).map(|pick| (mode, pick)))
                }
                Edit::Awaited(awaited) => {
                    edits.extend(on_gpu(awaited.ticket).map(|source| (mode, source)))
                }
            }
        }
        let newest = self
            .awaited_hover
            .and_then(|awaited| Some((as_pick(awaited)?, awaited.is_of_elements)));
        let (hovered, hover) = match newest {
            Some((pick, false)) => (Source::Pick(pick), None),
            Some((pick, true)) => (Source::Known(&[]), Some(pick)),
            None => (Source::Known(self.hovered.as_slice()), None),
        };
        Highlights {
            selected: &self.selected,
            edits,
            hovered,
            elements: ElementHighlights {
                selected: &self.elements,
                revision: self.element_revision,
                clicks,
                hovered: &self.hovered_elements,
                hover,
            },
            revisions: self.revisions,
        }
    }
}

impl Engine {
    /// The selected elements, edges and vertices. They are apart from the selected objects. The picture highlights the
    /// elements; edges and vertices are the caller's to draw.
    pub fn selected_elements(&self) -> &ElementSet {
        &self.selection.elements
    }

    /// Changes the selected elements, after the requests that were made before.
    pub fn select_elements(&mut self, mode: SelectMode, elements: &ElementSet) {
        self.notice_new_scene();
        let edit = Edit::Known(Found::Elements(elements.clone()));
        self.selection.edits.push_back((mode, edit));
        self.selection.apply_known_edits();
    }

    /// The selected objects, sorted by ID. A [request](Self::request) that selects counts once it is answered.
    pub fn selection(&self) -> Vec<ObjectId> {
        self.selected().collect()
    }

    /// How many objects are selected.
    pub fn selection_len(&self) -> usize {
        self.selected().count()
    }

    fn selected(&self) -> impl Iterator<Item = ObjectId> {
        self.selection
            .selected
            .iter()
            .copied()
            .filter(|&id| self.scene.object(id).is_some())
    }

    /// Whether an object is selected.
    pub fn is_selected(&self, id: ObjectId) -> bool {
        self.selection.selected.binary_search(&id).is_ok() && self.scene.object(id).is_some()
    }

    /// Changes the selection, after the requests that were made before. Unknown IDs are ignored.
    pub fn select(&mut self, mode: SelectMode, objects: &[ObjectId]) {
        self.notice_new_scene();
        let known = objects
            .iter()
            .copied()
            .filter(|&id| self.scene.object(id).is_some());
        self.selection
            .edits
            .push_back((mode, Edit::Known(Found::Objects(known.collect()))));
        self.selection.apply_known_edits();
    }

    /// The object that the last answered hover found.
    pub fn hovered(&self) -> Option<ObjectId> {
        self.selection
            .hovered
            .filter(|&id| self.scene.object(id).is_some())
    }

    /// Highlights an object as hovered, or none, overruling the hovers that are under way.
    pub fn set_hovered(&mut self, object: Option<ObjectId>) {
        self.notice_new_scene();
        let selection = &mut self.selection;
        let has_other = selection.awaited_hover.is_some() || !selection.hovered_elements.is_empty();
        if selection.hovered != object || has_other {
            selection.overrule_hovers();
            selection.hovered_elements = ElementSet::default();
            selection.hovered = object;
            selection.revisions[1] += 1;
        }
    }
}

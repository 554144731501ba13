//! The selection and the hover. Clicks whose results are still on the GPU keep their place among the CPU's edits.

use std::collections::VecDeque;

use super::{Engine, Ticket};
use crate::query::{ObjectId, SelectMode};
use crate::render::{Highlights, Source};
use crate::scene::Scene;

enum Objects {
    Known(Vec<ObjectId>),
    Awaited(Ticket),
}

#[derive(Default)]
pub(super) struct Selection {
    /// Sorted.
    selected: Vec<ObjectId>,
    /// Edits that wait for the first of them to be answered.
    edits: VecDeque<(SelectMode, Objects)>,
    hovered: Option<ObjectId>,
    /// A newer hover than `hovered`.
    awaited_hover: Option<Ticket>,
    /// The request that `hovered` answers, or the last one before it was set by hand. Older answers are stale.
    hover_ticket: Option<Ticket>,
    /// The scene's count when `selected` was last pruned.
    removals: u32,
    revisions: [u64; 2],
}

impl Selection {
    pub fn clear(&mut self) {
        let hover_ticket = self.awaited_hover.or(self.hover_ticket);
        *self = Self {
            revisions: self.revisions.map(|revision| revision + 1),
            hover_ticket,
            ..Self::default()
        };
    }

    pub fn forget_removed(&mut self, scene: &Scene) {
        if std::mem::replace(&mut self.removals, scene.objects.removals) != self.removals {
            self.selected.retain(|&id| scene.object(id).is_some());
            self.revisions[0] += 1;
        }
    }

    pub fn await_edit(&mut self, mode: SelectMode, ticket: Ticket) {
        self.edits.push_back((mode, Objects::Awaited(ticket)));
        self.revisions[0] += 1;
    }

    pub fn await_hover(&mut self, ticket: Ticket) {
        self.awaited_hover = Some(ticket);
        self.revisions[1] += 1;
    }

    /// Takes a request's objects, or `None` if it failed, in which case it changes nothing.
    pub fn answer(&mut self, ticket: Ticket, is_hover: bool, objects: Option<&[ObjectId]>) {
        if is_hover && Some(ticket) > self.hover_ticket {
            self.hover_ticket = Some(ticket);
            self.hovered = objects.map_or(self.hovered, |objects| objects.first().copied());
            self.awaited_hover = self.awaited_hover.filter(|&awaited| awaited > ticket);
            self.revisions[1] += 1;
        }
        if let Some(edit) = self
            .edits
            .iter_mut()
            .find(|(_, objects)| matches!(objects, Objects::Awaited(awaited) if *awaited == ticket))
        {
            *edit = (
                objects.map_or(SelectMode::Add, |_| edit.0),
                Objects::Known(objects.unwrap_or_default().to_vec()),
            );
            self.apply_known_edits();
        }
    }

    fn apply_known_edits(&mut self) {
        self.revisions[0] += 1;
        while let Some((mode, Objects::Known(mut objects))) = self
            .edits
            .pop_front_if(|(_, objects)| matches!(objects, Objects::Known(_)))
        {
            objects.sort_unstable();
            objects.dedup();
            let old = std::mem::take(&mut self.selected);
            let kept = old
                .iter()
                .filter(|id| mode != SelectMode::Replace && objects.binary_search(id).is_err());
            let joined = objects.iter().filter(|id| match mode {
                SelectMode::Replace | SelectMode::Add => true,
                SelectMode::Remove => false,
                SelectMode::Toggle => old.binary_search(id).is_err(),
            });
            self.selected = kept.chain(joined).copied().collect();
            self.selected.sort();
        }
    }

    /// What a frame shows. `on_gpu` tells where a frame can read a request's result before the CPU can.
    pub fn highlights(&self, on_gpu: impl Fn(Ticket) -> Option<Source<'static>>) -> Highlights<'_> {
        let edits = self
            .edits
            .iter()
            .filter_map(|(mode, objects)| match objects {
                Objects::Known(objects) => Some((*mode, Source::Known(objects))),
                Objects::Awaited(ticket) => Some((*mode, on_gpu(*ticket)?)),
            });
        let newest_hover = self
            .awaited_hover
            .and_then(&on_gpu)
            .filter(|source| matches!(source, Source::Pick(_)));
        let hovered = newest_hover.unwrap_or(Source::Known(self.hovered.as_slice()));
        Highlights {
            selected: &self.selected,
            edits: edits.collect(),
            hovered,
            revisions: self.revisions,
        }
    }
}

impl Engine {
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
            .push_back((mode, Objects::Known(known.collect())));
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
        if selection.hovered != object || selection.awaited_hover.is_some() {
            selection.hover_ticket = selection.awaited_hover.take().or(selection.hover_ticket);
            selection.hovered = object;
            selection.revisions[1] += 1;
        }
    }
}

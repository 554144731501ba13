//! What the user works on: a scene in its engine, and the [`State`] that has been given to it.
//!
//! Every change to the state goes through [`Document::edit`], which brings the engine in line and records a step. So
//! the one undo history covers them all.

pub mod elements;
mod history;
pub mod makeup;
pub mod outline;
pub mod parts;
pub mod related;
pub mod saving;
mod search;
pub mod sections;
mod state;

use std::sync::Arc;

use glam::DAffine3;
use vkpick::scene::{Bounds, Picking, Scene, SceneError};
use vkpick::{Engine, Error, Method, ObjectId, SelectMode};

use self::history::History;
use self::outline::Outline;
use self::sections::Sections;
pub use self::state::{Selection, State};
use crate::report::printable;
use crate::review::{Baseline, Opened, Pin, Review};

/// What does not change while a scene is open.
#[derive(Clone, Copy)]
pub struct Facts {
    /// Of all objects, as the scene was opened.
    pub bounds: Bounds,
    pub triangles: u64,
    pub points: u64,
}

/// An opened scene with all that a document derives from it. That takes a while, so any thread may do it.
pub struct Prepared {
    pub opened: Opened,
    outline: Outline,
    facts: Facts,
}

impl Prepared {
    pub fn new(opened: Opened) -> Self {
        let scene = &opened.scene;
        let facts = || Facts {
            bounds: scene.bounds_of(&Vec::from_iter(scene.objects().map(|(id, _)| id))),
            triangles: scene.triangle_count(),
            points: scene.point_count(),
        };
        let (outline, facts) = rayon::join(|| Outline::new(scene), facts);
        Self {
            opened,
            outline,
            facts,
        }
    }
}

pub struct Document {
    /// Its camera, look and time are free to change. Its objects, cuts and selection follow the state.
    pub engine: Engine,
    pub outline: Outline,
    facts: Facts,
    state: State,
    baseline: Baseline,
    history: History,
    /// Counts the changes to the scene and the state, for whatever is derived from them.
    revision: u64,
}

impl Document {
    /// The engine's scene must be empty.
    pub fn new(engine: Engine) -> Self {
        Self {
            engine,
            outline: Outline::default(),
            facts: Facts {
                bounds: Bounds::EMPTY,
                triangles: 0,
                points: 0,
            },
            state: State::default(),
            baseline: Baseline::default(),
            history: History::default(),
            revision: 0,
        }
    }

    /// Takes another scene, with an empty history, and returns what its review holds beside the state. If the device has
    /// no room for it, the old one stays.
    pub fn replace(&mut self, prepared: Prepared) -> Result<Review, Error> {
        let Prepared {
            mut opened,
            outline,
            facts,
        } = prepared;
        let sections = Sections::of(&opened.scene, &opened.review, facts.bounds);
        sections.apply(&mut opened.scene)?;
        let old = self.engine.set_scene(opened.scene);
        // Only uploading tells whether the device has room. The first scene has no other to fall back on.
        if old.object_count() > 0
            && let Err(error) = self.engine.prepare(Method::Ssbo)
        {
            self.engine.set_scene(old);
            self.show_selection();
            return Err(error);
        }
        let mut review = opened.review;
        let level = self.state.elements.level();
        self.state = State {
            selection: Selection::of(opened.selected),
            elements: Default::default(),
            arrangement: opened.arrangement,
            sections,
            measurements: std::mem::take(&mut review.measurements),
            notes: std::mem::take(&mut review.notes),
            views: review.views.drain(..).map(Arc::new).collect(),
        };
        if self.state.selection.objects.is_empty() && !self.scene().has_flock() {
            self.state.elements.set_level(level);
        }
        self.baseline = opened.baseline;
        self.outline = outline;
        self.facts = facts;
        self.history = History::default();
        self.revision += 1;
        self.show_selection();
        Ok(review)
    }

    pub fn scene(&self) -> &Scene {
        self.engine.scene()
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn facts(&self) -> Facts {
        self.facts
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    /// The scene as it was loaded, and the scene itself, which some of that is worked out from.
    pub fn baseline(&mut self) -> (&mut Baseline, &mut Scene) {
        (&mut self.baseline, self.engine.scene_mut())
    }

    /// Changes the state, as one step of the history. A change that the scene refuses is taken back.
    pub fn edit(&mut self, change: impl FnOnce(&mut State)) {
        self.history.end_gesture();
        self.adjust(change);
        self.history.end_gesture();
    }

    /// As [`edit`](Self::edit), but all until [`end_gesture`](Self::end_gesture) are one step. It is for drags and typing.
    pub fn adjust(&mut self, change: impl FnOnce(&mut State)) {
        let mut next = self.state.clone();
        change(&mut next);
        let before = self.go_to(next);
        if before.is_a_step_from(&self.state) {
            self.history.record(before, &self.state);
        }
    }

    pub fn end_gesture(&mut self) {
        self.revision += u64::from(self.history.is_in_gesture());
        self.history.end_gesture();
    }

    /// Takes back the gesture that is under way, as if it had never been.
    pub fn abandon_gesture(&mut self) {
        if let Some(before) = self.history.abandon_gesture() {
            self.go_to(before);
        }
    }

    pub fn undo(&mut self) {
        if let Some(earlier) = self.history.undo(&self.state) {
            self.go_to(earlier);
        }
    }

    pub fn redo(&mut self) {
        if let Some(later) = self.history.redo(&self.state) {
            self.go_to(later);
        }
    }

    /// Returns the state that it leaves.
    fn go_to(&mut self, next: State) -> State {
        let before = self.state.clone();
        match self.change_scene(&before, &next) {
            Ok(()) => self.state = next,
            Err(error) => {
                log::warn!("{error}");
                self.change_scene(&next, &before)
                    .expect("the scene was like this before");
            }
        }
        self.revision += 1;
        if !self.state.highlights_as(&before) {
            self.show_selection();
        }
        before
    }

    fn change_scene(&mut self, from: &State, to: &State) -> Result<(), SceneError> {
        let scene = self.engine.scene_mut();
        self.baseline
            .rearrange(scene, &from.arrangement, &to.arrangement)?;
        to.sections.apply(scene)
    }

    /// Makes the engine highlight the current mode's selection, and nothing else.
    pub fn show_selection(&mut self) {
        let State {
            selection,
            elements,
            ..
        } = &self.state;
        let objects = if elements.is_active() {
            &[]
        } else {
            &*selection.objects
        };
        self.engine.select(SelectMode::Replace, objects);
        self.engine
            .select_elements(SelectMode::Replace, elements.set());
    }

    /// From where a pinned point is stored to where it is now.
    pub fn displacement(&self, pin: &Pin) -> DAffine3 {
        pin.object.map_or(DAffine3::IDENTITY, |id| {
            self.baseline.displacement(id, &self.state.arrangement)
        })
    }

    /// The same, or `None` while its part is hidden.
    pub fn placement(&self, pin: &Pin) -> Option<DAffine3> {
        let is_hidden = |id| {
            self.scene()
                .object(id)
                .is_some_and(|object| !object.visible)
        };
        (!pin.object.is_some_and(is_hidden)).then(|| self.displacement(pin))
    }

    /// Holds all that is shown. It visits every object only once the scene has been taken apart.
    pub fn extent(&self) -> Bounds {
        if self.state.arrangement.is_taken_apart() {
            self.facts.bounds.union(self.scene().bounds())
        } else {
            self.facts.bounds
        }
    }

    /// Only the GPU knows where an agent is now, so one is taken to be where it was clicked.
    pub fn selection_bounds(&self) -> Bounds {
        let State {
            selection,
            elements,
            ..
        } = &self.state;
        if elements.is_active() {
            return elements.bounds(self.scene());
        }
        let bounds = self.scene().bounds_of(&selection.objects);
        match &selection.hit {
            Some(hit) if self.scene().is_in_flock(hit.id) && selection.objects.len() == 1 => {
                Bounds {
                    min: hit.position - bounds.size(),
                    max: hit.position + bounds.size(),
                }
            }
            _ => bounds,
        }
    }

    /// The objects that a click can select.
    pub fn selectable(&self) -> impl Iterator<Item = ObjectId> {
        let objects = self.scene().objects();
        objects
            .filter(|(_, object)| object.visible && object.picking == Picking::Pickable)
            .map(|(id, _)| id)
    }

    /// An object's name, or a stand-in, as it is safe to show.
    pub fn label(&self, id: ObjectId) -> String {
        let instance = self.scene().object(id).and_then(|object| object.instance);
        match (self.scene().label(id), instance) {
            (Some(name), Some(instance)) => format!("{} [{instance}]", printable(name)),
            (Some(name), None) => printable(name),
            (None, _) => format!("Object {id}"),
        }
    }
}

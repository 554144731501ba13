//! The selection below the object: the mode, and what is selected in each of the face, edge and vertex modes.

use std::sync::Arc;

use vkpick::scene::{Bounds, Scene};
use vkpick::{ElementSet, Hit, Level, ObjectId, SelectMode};

/// The modes in the toolbar's order, each with its name.
pub const MODES: [(Level, &str); 4] = [
    (Level::Object, "Object"),
    (Level::Element, "Face"),
    (Level::Edge, "Edge"),
    (Level::Vertex, "Vertex"),
];

/// Each mode keeps its own set while another is in use. A copy shares the sets, so it costs nothing.
#[derive(Clone)]
pub struct ElementSelection {
    level: Level,
    /// The mode that was last used below the object.
    last_level: Level,
    /// In the order of [`MODES`]. The object mode's stays empty.
    sets: [Arc<ElementSet>; MODES.len()],
    /// The point that was last clicked in this mode.
    pub hit: Option<Hit>,
}

impl Default for ElementSelection {
    fn default() -> Self {
        Self {
            level: Level::Object,
            last_level: Level::Element,
            sets: Default::default(),
            hit: None,
        }
    }
}

impl ElementSelection {
    pub fn level(&self) -> Level {
        self.level
    }

    /// Whether clicks select below the object.
    pub fn is_active(&self) -> bool {
        self.level != Level::Object
    }

    pub fn set_level(&mut self, level: Level) {
        if level != self.level {
            self.hit = None;
        }
        self.level = level;
        if self.is_active() {
            self.last_level = level;
        }
    }

    /// The mode that the key for going in and out of objects leads to.
    pub fn other_level(&self) -> Level {
        if self.is_active() {
            Level::Object
        } else {
            self.last_level
        }
    }

    pub fn mode_name(&self) -> &'static str {
        MODES[self.place()].1
    }

    fn place(&self) -> usize {
        let place = MODES.iter().position(|&(level, _)| level == self.level);
        place.expect("every level has a mode")
    }

    /// What is selected in the current mode.
    pub fn set(&self) -> &Arc<ElementSet> {
        &self.sets[self.place()]
    }

    /// Follows a click or a region. A set that ends up the same stays shared.
    pub fn change(&mut self, mode: SelectMode, given: &ElementSet, hit: Option<Hit>) {
        let mut set = match mode {
            SelectMode::Replace => ElementSet::default(),
            _ => ElementSet::clone(self.set()),
        };
        set.change(mode, given);
        self.hit = hit;
        if set != **self.set() {
            self.sets[self.place()] = Arc::new(set);
        }
    }

    /// Drops the parts of some objects, in every mode.
    pub fn remove_objects(&mut self, goes: impl Fn(ObjectId) -> bool) {
        self.hit.take_if(|hit| goes(hit.id));
        for set in &mut self.sets {
            if set.objects().any(&goes) {
                Arc::make_mut(set).retain_objects(|id| !goes(id));
            }
        }
    }

    /// The sets that another selection does not share.
    pub fn sets_apart_from<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a ElementSet> {
        let pairs = self.sets.iter().zip(&other.sets);
        pairs
            .filter(|(own, others)| !Arc::ptr_eq(own, others))
            .map(|(own, _)| &**own)
    }

    /// It visits every selected part, so it is not for each frame.
    pub fn bounds(&self, scene: &Scene) -> Bounds {
        let parts = scene.elements(self.set());
        Bounds::of(parts.flat_map(|(_, element)| element.corners))
    }
}

//! Notices a scene that is too heavy for the device, so that its frames are spent on what the user asks for.

use std::time::Duration;

use vkpick::ObjectId;
use vkpick::scene::View;

use super::document::Document;

const SLUGGISH_FRAME: Duration = Duration::from_secs(1);
/// With fewer triangles, a frame that slow was compiling shaders or waiting for the window system.
const HEAVY_SCENE: u64 = 1_000_000;

#[derive(Default)]
pub struct Pace {
    /// What the last whole frame took, if that was too long. Nothing is hovered then, and a click's frame waits for
    /// its result.
    pub sluggish_frame: Option<Duration>,
    /// What the last frame showed. One that shows the same only redraws the panels.
    shown: Option<(View, Option<f64>, Option<ObjectId>, u64)>,
    has_been_sluggish: bool,
}

impl Pace {
    pub fn is_sluggish(&self) -> bool {
        self.sluggish_frame.is_some()
    }

    /// Returns whether this is the scene's first frame that was too slow.
    pub fn note_frame(&mut self, document: &Document, cost: Duration) -> bool {
        let engine = &document.engine;
        let shown = (
            *engine.view(),
            document.scene().time(),
            engine.hovered(),
            document.revision(),
        );
        // A scene's first frame includes its upload.
        if self
            .shown
            .replace(shown)
            .is_some_and(|before| before != shown)
        {
            let is_heavy = document.facts().triangles > HEAVY_SCENE;
            self.sluggish_frame = Some(cost).filter(|&cost| is_heavy && cost > SLUGGISH_FRAME);
        }
        let is_first = self.is_sluggish() && !self.has_been_sluggish;
        self.has_been_sluggish |= is_first;
        is_first
    }
}

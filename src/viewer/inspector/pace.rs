//! Notices a scene that is too heavy for the device, so that its frames are spent on what the user asks for.

use std::time::Duration;

use super::session::Session;
use crate::ObjectId;
use crate::scene::View;

const SLUGGISH_FRAME: Duration = Duration::from_secs(1);

/// With fewer triangles, a frame that slow was compiling shaders or waiting for the window system.
const HEAVY_SCENE: u64 = 1_000_000;

#[derive(Default)]
pub(super) struct Pace {
    /// While this holds, nothing is hovered, and a click's frame waits for its result.
    pub is_sluggish: bool,
    /// What the last frame showed. One that shows the same only redraws the panels.
    shown: Option<(View, Option<f64>, Option<ObjectId>, u64)>,
    has_warned: bool,
}

impl Session {
    pub fn note_frame(&mut self, cost: Duration) {
        let shown = (
            *self.engine.view(),
            self.scene().time(),
            self.engine.hovered(),
            self.revision,
        );
        // A scene's first frame includes its upload.
        if self
            .pace
            .shown
            .replace(shown)
            .is_some_and(|before| before != shown)
        {
            self.pace.is_sluggish = cost > SLUGGISH_FRAME && self.triangles > HEAVY_SCENE;
        }
        if self.pace.is_sluggish
            && self.has_ui
            && !std::mem::replace(&mut self.pace.has_warned, true)
        {
            let off = if self.player.due(self.scene()).is_some() {
                " and the animation is paused"
            } else {
                ""
            };
            self.player.pause();
            self.complain(format!(
                "A frame takes {:.1} s on this device, so hovering is off{off}.",
                cost.as_secs_f64()
            ));
        }
    }
}

//! The JSON lines of `--print-events`, and with `VKPICK_TRACE_FRAMES` set, one more after each frame for tests.

use std::io::Write;

use serde_json::{Value, json};

use super::export::MeasurementJson;
use super::session::Session;
use crate::render::Effort;
use crate::report::{HitJson, write_json_line};
use crate::{Hit, ObjectId, Pixel};

pub(super) struct Events {
    prints: bool,
    traces: bool,
    is_ready: bool,
}

impl Events {
    pub fn new(prints: bool) -> Self {
        Self {
            prints,
            traces: prints && std::env::var_os("VKPICK_TRACE_FRAMES").is_some(),
            is_ready: false,
        }
    }
}

impl Session {
    pub fn announce_selection(&mut self, hit: Option<&Hit>) {
        if self.events.prints {
            let hit = hit.map(|hit| HitJson::new(self.scene(), hit));
            let mut event =
                json!({ "event": "select", "selected": self.selected_numbers(), "hit": hit });
            if self.elements.is_active() {
                event["mode"] = self.elements.mode_name().to_lowercase().into();
                event["count"] = self.elements.set().len().into();
            }
            self.print(&event);
        }
    }

    /// `corner` is where the scene's part of the window starts, and `recoveries` counts the failures survived.
    pub fn announce_frame(
        &mut self,
        window_size: [u32; 2],
        corner: Pixel,
        effort: Effort,
        recoveries: u32,
    ) {
        if self.events.prints
            && self.files.generation > 0
            && !std::mem::replace(&mut self.events.is_ready, true)
        {
            self.print(&json!({ "event": "ready" }));
        }
        if self.events.traces {
            self.print(&json!({
                "event": "frame",
                "window": window_size,
                "corner": [corner.x, corner.y],
                "size": self.engine.view().size(),
                "scale": self.mouse.gestures.scale_factor,
                "view": self.view_args(),
                "loads": self.files.generation,
                "selected": self.selected_numbers(),
                "highlighted": self.engine.selection_len(),
                "hovered": self.picks.hovered.as_ref().map(|(_, hit)| hit.id.get()),
                "recoveries": recoveries,
                "draft": matches!(effort, Effort::Draft(_)),
                "samples": self.engine.samples_shown(),
                "look": self.appearance.arguments(self.engine.look()),
                "hidden": self.hidden,
                "mode": self.elements.mode_name(),
                "elements": self.elements.set().len(),
                "highlighted_elements": self.engine.selected_elements().len(),
                "hovered_elements": self.picks.hovered_elements.len(),
                "snap": self.ruler.pointed_at().map(|anchor| anchor.name()),
                "measurements": MeasurementJson::list(&self.measurements),
                "notice": self.notice.as_ref().map(|notice| &notice.text),
                "prompt": self.dialogs.prompt.as_ref().map(|(_, typed)| typed),
            }));
        }
    }

    fn selected_numbers(&self) -> Vec<u32> {
        self.subjects().iter().copied().map(ObjectId::get).collect()
    }

    /// When the reader has gone, the window closes quietly.
    fn print(&mut self, event: &Value) {
        let mut out = std::io::stdout().lock();
        self.wishes.quit |= write_json_line(&mut out, event)
            .and_then(|()| out.flush())
            .is_err();
    }
}

//! The JSON lines of `--print-events`.

use std::io::{self, Write};

use serde_json::{Value, json};
use vkpick::Hit;

use super::document::Document;
use crate::report::{HitJson, write_json_line};

pub struct Events {
    prints: bool,
    is_ready: bool,
    /// Set when the reader has gone, at which the window closes quietly.
    pub is_closed: bool,
}

impl Events {
    pub fn new(prints: bool) -> Self {
        Self {
            prints,
            is_ready: false,
            is_closed: false,
        }
    }

    /// For each frame of a scene. Only the first counts.
    pub fn ready(&mut self) {
        if !self.is_ready {
            self.is_ready = true;
            self.print(|| json!({ "event": "ready" }));
        }
    }

    pub fn selection(&mut self, document: &Document, hit: Option<&Hit>) {
        self.print(|| {
            let elements = &document.state().elements;
            let hit = hit.map(|hit| HitJson::new(document.scene(), hit));
            let mut event =
                json!({ "event": "select", "selected": selected_numbers(document), "hit": hit });
            if elements.is_active() {
                event["mode"] = elements.mode_name().to_lowercase().into();
                event["count"] = elements.set().len().into();
            }
            event
        });
    }

    pub fn print(&mut self, event: impl FnOnce() -> Value) {
        if self.prints {
            let mut out = io::stdout().lock();
            self.is_closed |= write_json_line(&mut out, &event())
                .and_then(|()| out.flush())
                .is_err();
        }
    }
}

pub fn selected_numbers(document: &Document) -> Vec<u32> {
    document
        .state()
        .subjects()
        .iter()
        .map(|id| id.get())
        .collect()
}

//! Pins a note to the point that is clicked.

use vkpick::Reply;

use super::tool::{Context, Tool};

pub struct NoteTool;

impl Tool for NoteTool {
    fn hint(&self) -> Option<String> {
        Some("Click the point to pin a note to".into())
    }

    fn aims_at_surface(&self) -> bool {
        true
    }

    fn take_click(&mut self, cx: &mut Context, reply: &Reply) {
        cx.requests.note_at = reply.answer.hit().cloned();
        cx.requests.leave_tool = cx.requests.note_at.is_some();
    }
}

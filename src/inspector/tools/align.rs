//! Lays a section plane on the face that is clicked.

use vkpick::Reply;

use super::tool::{Context, Tool};

pub struct AlignTool {
    pub plane: usize,
}

impl Tool for AlignTool {
    fn hint(&self) -> Option<String> {
        Some("Click the face to lay the plane on".into())
    }

    fn aims_at_surface(&self) -> bool {
        true
    }

    fn take_click(&mut self, cx: &mut Context, reply: &Reply) {
        let Some(hit) = reply.answer.hit().filter(|hit| hit.normal.is_some()) else {
            return cx.notices.tell("No face is there");
        };
        cx.document
            .edit(|state| state.sections.align(self.plane, hit));
        cx.requests.leave_tool = true;
    }
}

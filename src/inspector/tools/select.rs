//! The plain tool. Clicks select, and a drag from a section's handle moves the cut.

use vkpick::Pixel;
use vkpick::interact::{Grip, Modifiers};

use super::tool::{Context, Tool};
use crate::inspector::document::Document;
use crate::inspector::document::sections::{Grab, Handle};
use crate::inspector::drawing::{Canvas, handles};

#[derive(Default)]
pub struct SelectTool {
    /// The handle that the pointer is on, and that same handle once the button is down.
    handle: Option<Handle>,
    grab: Option<Grab>,
}

impl SelectTool {
    fn point_at(&mut self, cx: &mut Context, at: Option<Pixel>) {
        let handles = cx.document.state().sections.handles();
        let at = at.filter(|_| cx.has_ui);
        let handle = at.and_then(|at| Handle::at(handles, cx.document.engine.view(), at, cx.scale));
        cx.requests.redraw |= handle != self.handle;
        self.handle = handle;
    }
}

impl Tool for SelectTool {
    fn hint(&self) -> Option<String> {
        self.handle.map(|_| "Drag to move the cut".into())
    }

    fn poll(&mut self, cx: &mut Context, at: Option<Pixel>) -> bool {
        if self.grab.is_none() {
            self.point_at(cx, at);
        }
        false
    }

    fn grab(&mut self, cx: &mut Context, grip: Grip) -> bool {
        self.point_at(cx, Some(grip.start));
        let handle = self
            .handle
            .filter(|_| grip.modifiers == Modifiers::default());
        self.grab = handle.map(|handle| Grab {
            handle,
            start: grip.start,
        });
        self.grab.is_some()
    }

    fn drag(&mut self, cx: &mut Context, to: Pixel, _: Modifiers) {
        if let Some(grab) = self.grab {
            let position = grab.position_for(cx.document.engine.view(), to);
            cx.document
                .adjust(|state| state.sections.move_to(grab.handle.held, position));
        }
    }

    fn release(&mut self, _: &mut Context) {
        self.grab = None;
    }

    fn paint(&self, canvas: &Canvas, document: &Document) {
        handles::show(
            canvas,
            &document.state().sections,
            self.handle.map(|handle| handle.held),
        );
    }
}

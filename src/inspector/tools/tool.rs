//! What every tool can be asked, and what it has at hand.

use vkpick::interact::{Grip, Modifiers};
use vkpick::{Hit, Pixel, Query, Reply};

use crate::inspector::document::Document;
use crate::inspector::drawing::Canvas;
use crate::inspector::notices::Notices;
use crate::inspector::picks::{Picks, Purpose};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Box,
    Circle,
    Lasso,
}

/// What is wanted of the window. Each is taken as it is carried out.
#[derive(Default)]
pub struct Requests {
    pub redraw: bool,
    pub quit: bool,
    pub focus_search: bool,
    pub clipboard: Option<String>,
    /// The tool has done its work.
    pub leave_tool: bool,
    /// Asks for the text of a note on this point.
    pub note_at: Option<Hit>,
}

pub struct Context<'a> {
    pub document: &'a mut Document,
    pub picks: &'a mut Picks,
    pub notices: &'a mut Notices,
    pub requests: &'a mut Requests,
    /// Physical pixels for each logical one.
    pub scale: f64,
    /// Without the panels, nothing that a tool paints is seen.
    pub has_ui: bool,
    /// Whether frames are so slow that only what the user asks for is worth one.
    pub is_sluggish: bool,
}

impl Context<'_> {
    pub fn ask(&mut self, query: Query, purpose: Purpose) {
        self.picks.ask(self.document, self.notices, query, purpose);
        // A click's highlight is in the very next frame.
        self.requests.redraw = true;
    }

    /// Selects the object behind the selected one at a pixel, going round.
    pub fn step_through(&mut self, at: Pixel) {
        if !self.document.state().elements.is_active() {
            self.ask(
                self.picks.by_method(Query::pixel(at).all()),
                Purpose::StepThrough,
            );
        }
    }
}

/// Pixels count from the scene's corner. By default a tool does nothing, so clicks select and drags move the camera.
pub trait Tool {
    /// What to do next, for the status bar.
    fn hint(&self) -> Option<String>;

    /// Whether the pointer stands for a point of a surface, picked exactly. Clicks then come to
    /// [`take_click`](Self::take_click), and select nothing.
    fn aims_at_surface(&self) -> bool {
        false
    }

    fn take_click(&mut self, _: &mut Context, _: &Reply) {}

    /// What is under the pointer, or `None` once it has left.
    fn take_hover(&mut self, _: &mut Context, _: Option<&Reply>) {}

    /// Called whenever the event loop wakes, with where the pointer hovers. Returns whether to call again soon.
    fn poll(&mut self, _: &mut Context, _: Option<Pixel>) -> bool {
        false
    }

    /// The name of the handle or the snap that the pointer is on.
    fn pointed_at(&self) -> Option<&'static str> {
        None
    }

    /// The left button went down. Returns whether a drag from here is the tool's.
    fn grab(&mut self, _: &mut Context, _: Grip) -> bool {
        false
    }

    fn drag(&mut self, _: &mut Context, _: Pixel, _: Modifiers) {}

    /// The drag has ended. If it was cancelled, [`back_out`](Self::back_out) came first.
    fn release(&mut self, _: &mut Context) {}

    /// Drops what is half done, and says whether there was any.
    fn back_out(&mut self) -> bool {
        false
    }

    fn paint(&self, _: &Canvas, _: &Document) {}

    /// Its settings, in the sidebar.
    fn settings(&mut self, _: &mut egui::Ui, _: &Document) {}
}

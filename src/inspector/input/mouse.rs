//! Shares the mouse's gestures among the tool, the camera and the selection.

use std::time::Instant;

use vkpick::interact::{Button, Gesture, Gestures, Grip, Input, Modifiers};
use vkpick::{Level, Pixel, Query};

use super::action::MouseAction;
use super::bindings::{self, Trigger};
use crate::inspector::navigator::Navigator;
use crate::inspector::picks::Purpose;
use crate::inspector::tools::{Context, RegionTool, Tool};

/// Whose the button is, from its press to its release.
enum Holder {
    Tool,
    Orbit,
    Pan,
    /// A modifier key draws a region, whatever the tool.
    Region(RegionTool),
}

#[derive(Default)]
pub struct Mouse {
    pub modifiers: Modifiers,
    gestures: Gestures,
    holder: Option<Holder>,
}

impl Mouse {
    pub fn is_held(&self) -> bool {
        self.holder.is_some()
    }

    pub fn hovering(&self) -> Option<Pixel> {
        self.gestures.hovering()
    }

    /// The region that is being drawn by way of a modifier key.
    pub fn region(&mut self) -> Option<&mut RegionTool> {
        match &mut self.holder {
            Some(Holder::Region(region)) => Some(region),
            _ => None,
        }
    }

    /// Takes input whose pixels count from the scene's corner.
    pub fn take(
        &mut self,
        input: Input,
        tool: &mut dyn Tool,
        navigator: &mut Navigator,
        cx: &mut Context,
    ) {
        match (input, &mut self.holder) {
            (Input::Modifiers(modifiers), _) => self.modifiers = modifiers,
            (Input::Cancel, Some(Holder::Tool)) => {
                tool.back_out();
                cx.document.abandon_gesture();
            }
            (Input::Cancel, Some(Holder::Region(region))) => _ = region.back_out(),
            _ => {}
        }
        self.gestures.set_scale_factor(cx.scale);
        for gesture in self.gestures.feed(input, Instant::now()) {
            match gesture {
                Gesture::Press(grip) => {
                    cx.notices.dismiss_problem();
                    cx.document.end_gesture();
                    self.holder = Some(holder_for(grip, tool, cx));
                }
                Gesture::Drag { from, to, .. } => match &mut self.holder {
                    Some(Holder::Tool) => tool.drag(cx, to, self.modifiers),
                    Some(Holder::Region(region)) => region.drag(cx, to, self.modifiers),
                    Some(Holder::Orbit) => navigator.orbit(cx.document, from, to),
                    Some(Holder::Pan) => navigator.pan(cx.document, from, to),
                    None => {}
                },
                Gesture::Release {
                    grip, at, clicks, ..
                } => {
                    self.release(tool, cx);
                    if clicks > 0 {
                        click(grip, at, clicks == 2, tool, cx);
                    }
                }
                _ => {}
            }
        }
    }

    fn release(&mut self, tool: &mut dyn Tool, cx: &mut Context) {
        match self.holder.take() {
            Some(Holder::Tool) => tool.release(cx),
            Some(Holder::Region(mut region)) => {
                region.release(cx);
                cx.requests.leave_tool = false;
            }
            _ => {}
        }
        cx.document.end_gesture();
    }
}

fn holder_for(grip: Grip, tool: &mut dyn Tool, cx: &mut Context) -> Holder {
    if grip.button == Button::Left && tool.grab(cx, grip) {
        return Holder::Tool;
    }
    let bound = |modifiers| bindings::for_mouse(modifiers, Trigger::Drag(grip.button));
    match bound(grip.modifiers).or(bound(Modifiers::default())) {
        Some(MouseAction::Region(shape, mode)) => {
            let mut region = RegionTool::new(shape);
            region.begin(grip.start, mode);
            Holder::Region(region)
        }
        Some(MouseAction::Orbit) => Holder::Orbit,
        _ => Holder::Pan,
    }
}

fn click(grip: Grip, at: Pixel, is_second: bool, tool: &dyn Tool, cx: &mut Context) {
    let level = cx.document.state().elements.level();
    let bound = |trigger| bindings::for_mouse(grip.modifiers, trigger);
    match bound(Trigger::Click(grip.button)) {
        _ if grip.button == Button::Left && tool.aims_at_surface() => {
            cx.ask(Query::pixel(at), Purpose::Tool)
        }
        Some(MouseAction::Menu) if cx.has_ui => cx.ask(Query::pixel(at), Purpose::Menu),
        Some(MouseAction::Select(mode)) => {
            let is_double = is_second && bound(Trigger::DoubleClick).is_some();
            cx.ask(
                cx.picks.query_at(at, level, cx.scale),
                Purpose::Select {
                    level,
                    mode,
                    is_double,
                },
            );
            if cx.has_ui && level == Level::Object {
                cx.ask(cx.picks.by_method(Query::pixel(at).all()), Purpose::Stack);
            }
        }
        Some(MouseAction::StepThrough) => cx.step_through(at),
        _ => {}
    }
}

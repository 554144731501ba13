//! What the mouse does in the scene's part of the window.

use std::time::Instant;

use glam::DVec2;

use super::bindings::{self, MouseAction, Tool, Trigger};
use super::picks::Purpose;
use super::session::Session;
use crate::interact::{Button, CameraControl, Gesture, Gestures, Grip, Input, Modifiers};
use crate::{Pixel, Rect, Region, SelectMode};

#[derive(Default)]
pub(super) struct Mouse {
    pub gestures: Gestures,
    pub modifiers: Modifiers,
    held: bool,
    /// What the drag under way does, and the pixels that it has passed.
    drag: Option<(MouseAction, Vec<Pixel>)>,
}

impl Mouse {
    pub fn is_held(&self) -> bool {
        self.held
    }

    pub fn hovering(&self) -> Option<Pixel> {
        self.gestures.hovering()
    }

    /// The region that is being drawn.
    pub fn region(&self) -> Option<Region> {
        let (MouseAction::Region(tool, _), path) = self.drag.as_ref()? else {
            return None;
        };
        let point = |pixel: &Pixel| DVec2::new(pixel.x.into(), pixel.y.into());
        let (first, last) = (path.first()?, path.last()?);
        Some(match tool {
            Tool::Circle => Region::Circle {
                centre: point(first),
                radius: point(first).distance(point(last)),
            },
            // A stroke with no area still needs three corners.
            Tool::Lasso => Region::Lasso(path.iter().chain([last]).map(point).collect()),
            _ => Rect::new(*first, *last).into(),
        })
    }
}

impl Session {
    /// Takes input whose pixels count from the scene's corner.
    pub fn pointer(&mut self, input: Input) {
        if let Input::Modifiers(modifiers) = input {
            self.mouse.modifiers = modifiers;
        }
        if input == Input::Cancel {
            self.wishes.redraw |= self.mouse.drag.take().is_some();
        }
        for gesture in self.mouse.gestures.feed(input, Instant::now()) {
            match gesture {
                Gesture::Hover(_) => {}
                Gesture::Press(_) => self.mouse.held = true,
                Gesture::Drag { grip, from, to } => self.drag(grip, from, to),
                Gesture::Release { grip, at, clicks } => {
                    self.mouse.held = false;
                    self.end_drag();
                    if clicks > 0 && grip.button == Button::Left {
                        self.left_click(at, grip.modifiers, clicks == 2);
                    }
                }
            }
        }
    }

    pub fn wheel(&mut self, factor: f64) {
        let Some(at) = self.mouse.hovering() else {
            return;
        };
        if bindings::for_mouse(Modifiers::default(), Trigger::Wheel) == Some(MouseAction::Zoom) {
            // A hover from before the camera moved, or of something beside the pointer, would pull the view aside.
            let view = self.engine.view();
            let is_under_pointer =
                |seen: DVec2| seen.distance(DVec2::new(at.x.into(), at.y.into()) + 0.5) < 2.0;
            let hovered = self.picks.hovered.as_ref().map(|(_, hit)| hit.position);
            let surface =
                hovered.filter(|&point| view.project(point).is_some_and(is_under_pointer));
            self.set_camera(self.control.zoom(view, at, surface, factor));
        }
    }

    fn left_click(&mut self, at: Pixel, modifiers: Modifiers, double: bool) {
        let sets_pivot = double
            && bindings::for_mouse(modifiers, Trigger::DoubleClick) == Some(MouseAction::SetPivot);
        match bindings::for_mouse(modifiers, Trigger::Click) {
            _ if self.tool == Tool::Measure => self.click(at, Purpose::Measure),
            Some(MouseAction::Select(mode)) => self.click(at, Purpose::Select { mode, sets_pivot }),
            Some(MouseAction::StepThrough) => self.click(at, Purpose::StepThrough),
            _ => {}
        }
    }

    /// A region tool takes over the left button, and the modifiers then only choose how the selection changes.
    fn drag_action(&self, grip: Grip) -> Option<MouseAction> {
        let bound = bindings::for_mouse(grip.modifiers, Trigger::Drag(grip.button));
        match (self.tool, grip.button, bound) {
            (tool @ (Tool::Box | Tool::Circle | Tool::Lasso), Button::Left, bound) => {
                let mode = if let Some(MouseAction::Region(_, mode)) = bound {
                    mode
                } else {
                    SelectMode::Replace
                };
                Some(MouseAction::Region(tool, mode))
            }
            _ => bound.or(bindings::for_mouse(
                Modifiers::default(),
                Trigger::Drag(grip.button),
            )),
        }
    }

    fn drag(&mut self, grip: Grip, from: Pixel, to: Pixel) {
        if self.mouse.drag.is_none() {
            self.mouse.drag = self.drag_action(grip).map(|action| (action, vec![from]));
        }
        let steer = match &mut self.mouse.drag {
            Some((MouseAction::Orbit, _)) => CameraControl::orbit,
            Some((MouseAction::Pan, _)) => CameraControl::pan,
            Some((_, path)) => {
                path.push(to);
                self.wishes.redraw |= self.has_ui;
                return;
            }
            None => return,
        };
        self.set_camera(steer(&self.control, self.engine.view(), from, to));
    }

    fn end_drag(&mut self) {
        let region = self.mouse.region();
        if let (Some((MouseAction::Region(_, mode), _)), Some(region)) =
            (self.mouse.drag.take(), region)
        {
            self.select_region(region, mode);
            if self.tool != Tool::Measure {
                self.tool = Tool::Select;
            }
        }
    }
}

//! What the mouse does in the scene's part of the window.

use std::time::Instant;

use glam::DVec2;

use super::bindings::{self, MouseAction, Tool, Trigger};
use super::picks::Purpose;
use super::sections::{Grab, Handle, Held};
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
    /// The section handle that the pointer is on, and that same handle once the button is down.
    handle: Option<Handle>,
    grab: Option<Grab>,
}

impl Mouse {
    pub fn is_held(&self) -> bool {
        self.held
    }

    pub fn hovering(&self) -> Option<Pixel> {
        self.gestures.hovering()
    }

    /// What the handle moves that is being dragged, or else pointed at.
    pub fn active_handle(&self) -> Option<Held> {
        let handle = self.grab.map(|grab| grab.handle).or(self.handle);
        handle.map(|handle| handle.held)
    }

    /// How the region that is being drawn will change the selection.
    pub fn region_mode(&self) -> Option<SelectMode> {
        match self.drag {
            Some((MouseAction::Region(_, mode), _)) => Some(mode),
            _ => None,
        }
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
                Gesture::Hover(at) => self.point_at_handle(at),
                Gesture::Press(grip) => self.press(grip),
                Gesture::Drag { grip, from, to } => self.drag(grip, from, to),
                Gesture::Release { grip, at, clicks } => {
                    self.mouse.held = false;
                    self.mouse.grab = None;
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
            self.pacer.steer();
        }
    }

    /// Handles would be in the way of the other tools, and are not drawn without the panels.
    pub fn shows_handles(&self) -> bool {
        self.has_ui && self.tool == Tool::Select
    }

    fn point_at_handle(&mut self, at: Option<Pixel>) {
        let scale = self.mouse.gestures.scale_factor;
        let at = at.filter(|_| self.shows_handles());
        let handle =
            at.and_then(|at| Handle::at(self.sections.handles(), self.engine.view(), at, scale));
        self.wishes.redraw |= handle != self.mouse.handle;
        self.mouse.handle = handle;
    }

    /// A plain drag from a handle moves it. A click there still goes to what is behind.
    fn press(&mut self, grip: Grip) {
        self.mouse.held = true;
        self.point_at_handle(Some(grip.start));
        let is_plain = grip.button == Button::Left && grip.modifiers == Modifiers::default();
        let handle = self.mouse.handle.filter(|_| is_plain);
        self.mouse.grab = handle.map(|handle| Grab {
            handle,
            start: grip.start,
        });
    }

    fn left_click(&mut self, at: Pixel, modifiers: Modifiers, double: bool) {
        let sets_pivot = double
            && bindings::for_mouse(modifiers, Trigger::DoubleClick) == Some(MouseAction::SetPivot);
        let level = self.elements.level();
        match (self.tool, bindings::for_mouse(modifiers, Trigger::Click)) {
            (Tool::Measure(gauge), _) => self.click(at, Purpose::Measure(gauge)),
            (Tool::Align(plane), _) => self.click(at, Purpose::Align(plane)),
            (_, Some(MouseAction::Select(mode))) => self.click(
                at,
                Purpose::Select {
                    level,
                    mode,
                    sets_pivot,
                },
            ),
            (_, Some(MouseAction::StepThrough)) if !self.elements.is_active() => {
                self.click(at, Purpose::StepThrough)
            }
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
        if let Some(grab) = self.mouse.grab {
            let position = grab.position_for(self.engine.view(), to);
            return self.edit_sections(|sections| sections.move_to(grab.handle.held, position));
        }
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
        self.pacer.steer();
    }

    fn end_drag(&mut self) {
        let region = self.mouse.region();
        if let (Some((MouseAction::Region(_, mode), _)), Some(region)) =
            (self.mouse.drag.take(), region)
        {
            self.select_region(region, mode);
            if matches!(self.tool, Tool::Box | Tool::Circle | Tool::Lasso) {
                self.tool = Tool::Select;
            }
        }
    }
}

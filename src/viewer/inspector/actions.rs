//! Carries out what a key, a menu or a button asks for.

use glam::DVec3;

use super::bindings::{Action, Side, Tool};
use super::dialog::Errand;
use super::session::Session;
use crate::interact::{Input, Rotation};
use crate::scene::{Bounds, Picking, Projection, Section};
use crate::{Method, ObjectId, SelectMode};

impl Session {
    pub fn perform(&mut self, action: Action) {
        self.settle();
        self.wishes.redraw = true;
        if let Some(switch) = self.switch(action) {
            *switch = !*switch;
            return;
        }
        let (view, selection) = (*self.engine.view(), self.selection.clone());
        match action {
            Action::FrameSelection if !selection.objects.is_empty() => {
                self.frame(self.selection_bounds())
            }
            Action::FrameSelection | Action::FrameAll => self.frame(self.scene().bounds()),
            Action::ResetCamera => {
                self.control.pivot = None;
                self.set_camera(self.first_camera);
            }
            Action::LookFrom(side) => {
                let [right, top, front] = self.control.axes();
                self.look_from(match side {
                    Side::Front => front,
                    Side::Back => -front,
                    Side::Right => right,
                    Side::Left => -right,
                    Side::Top => top,
                    Side::Bottom => -top,
                });
            }
            Action::Orthographic if view.is_orthographic() => {
                self.set_camera(self.control.perspective(&view, self.fov_degrees));
            }
            Action::Orthographic => {
                if let Projection::Perspective { fov_degrees } = view.camera().projection {
                    self.fov_degrees = fov_degrees;
                }
                self.set_camera(self.control.orthographic(&view, self.bounds));
            }
            Action::Arcball if self.control.rotation == Rotation::Arcball => {
                self.control.rotation = Rotation::Turntable
            }
            Action::Arcball => self.control.rotation = Rotation::Arcball,
            Action::Use(tool) => self.use_tool(if tool == self.tool {
                Tool::Select
            } else {
                tool
            }),
            Action::SelectAll => self.select(SelectMode::Replace, self.selectable(), None, None),
            Action::SelectNone => self.select(SelectMode::Replace, Vec::new(), None, None),
            Action::Invert => self.select(SelectMode::Toggle, self.selectable(), None, None),
            Action::SelectParent => self.select_parent(),
            Action::Cancel => self.cancel(),
            Action::Hide | Action::Isolate | Action::Export if selection.objects.is_empty() => {
                self.tell("Nothing is selected");
            }
            Action::Hide => self.set_visible(|id| selection.contains(id).then_some(false)),
            Action::Isolate => self.set_visible(|id| Some(selection.contains(id))),
            Action::ShowAll => self.set_visible(|_| Some(true)),
            Action::Undo => self.undo(),
            Action::Redo => self.redo(),
            Action::Section if self.scene().sections().is_empty() => {
                let toward_eye = DVec3::AXES[view.forward.abs().max_position()];
                self.cut_through_middle(-toward_eye * view.forward.dot(toward_eye).signum());
                self.shown.sidebar = true;
            }
            Action::Section => self.set_sections(&[]),
            Action::Search => (self.shown.tree, self.wishes.focus_search) = (true, true),
            Action::NextMethod => {
                let after = Method::ALL
                    .iter()
                    .cycle()
                    .skip_while(|&&method| method != self.method)
                    .skip(1);
                let next = after.copied().find(|&method| self.can_use(method));
                self.use_method(next.unwrap_or_default());
            }
            Action::Play => self.player.toggle(),
            Action::Step(steps) => self.player.step(self.engine.scene_mut(), steps),
            Action::NextClip(steps) => {
                // The scene's own choice of clips comes before the first one.
                let (count, current) = (
                    self.scene().clips().len() + 1,
                    self.scene().clip().map_or(0, |clip| clip + 1),
                );
                self.play_clip(
                    ((current + count).saturating_add_signed(steps.into()) % count).checked_sub(1),
                );
            }
            Action::Open => self.dialogs.ask(Errand::Open, self.files.folder()),
            Action::Reload => self.files.reload(),
            Action::Screenshot => self.save_screenshot(),
            Action::Export => self.dialogs.ask(Errand::Export, None),
            Action::CopyView => {
                self.wishes.clipboard = Some(self.view_command());
                self.tell("Copied a command that shows this view");
            }
            Action::Quit => self.wishes.quit = true,
            _ => unreachable!("{action:?} is a switch"),
        }
    }

    /// The flag that an action flips, if that is all it does.
    fn switch(&mut self, action: Action) -> Option<&mut bool> {
        Some(match action {
            Action::XRay => &mut self.x_ray,
            Action::Enclosed => &mut self.enclosed,
            Action::DebugView => &mut self.engine.look_mut().debug_view,
            Action::IdInset => &mut self.engine.look_mut().id_inset,
            Action::Wireframe => &mut self.engine.look_mut().wireframe,
            Action::Ssao => &mut self.engine.look_mut().ssao,
            Action::Grid => &mut self.engine.look_mut().grid,
            Action::Proxies => &mut self.shown.proxies,
            Action::Tree => &mut self.shown.tree,
            Action::Sidebar => &mut self.shown.sidebar,
            Action::Stats => &mut self.shown.stats,
            Action::Help => &mut self.shown.help,
            _ => return None,
        })
    }

    /// Whether what the action turns on and off is on; `None` for other actions.
    pub fn is_on(&mut self, action: Action) -> Option<bool> {
        match action {
            Action::Orthographic => Some(self.engine.view().is_orthographic()),
            Action::Arcball => Some(self.control.rotation == Rotation::Arcball),
            Action::Use(tool) => Some(self.tool == tool),
            Action::Section => Some(!self.scene().sections().is_empty()),
            _ => self.switch(action).map(|switch| *switch),
        }
    }

    /// Whether the action has anything to work on.
    pub fn is_available(&self, action: Action) -> bool {
        match action {
            Action::Hide
            | Action::Isolate
            | Action::Export
            | Action::SelectParent
            | Action::SelectNone => !self.selection.objects.is_empty(),
            Action::ShowAll => self.hidden > 0,
            Action::Undo => self.history.can_undo(),
            Action::Redo => self.history.can_redo(),
            Action::Reload => self.files.name().is_some(),
            _ => true,
        }
    }

    /// The CPU cannot know where a flock is.
    pub fn can_use(&self, method: Method) -> bool {
        !(method.runs_on_cpu() && self.scene().flock.is_some())
    }

    pub fn use_method(&mut self, method: Method) {
        self.method = method;
        self.picks.look_again();
    }

    pub fn look_from(&mut self, side: DVec3) {
        self.set_camera(self.control.look_from(self.engine.view(), side));
    }

    pub fn play_clip(&mut self, clip: Option<usize>) {
        if let Err(error) = self.engine.scene_mut().set_clip(clip) {
            return self.complain(error);
        }
        if self.scene().is_animated() && self.scene().flock.is_none() {
            self.engine.scene_mut().set_time(Some(0.0));
        }
        self.picks.look_again();
    }

    /// Cuts away the half of the scene that `normal` points at.
    pub fn cut_through_middle(&mut self, normal: DVec3) {
        let middle = if self.bounds.is_empty() {
            DVec3::ZERO
        } else {
            self.bounds.centre()
        };
        self.set_sections(&[Section {
            normal,
            distance: normal.dot(middle),
        }]);
    }

    pub fn set_sections(&mut self, sections: &[Section]) {
        if let Err(error) = self.engine.scene_mut().set_sections(sections) {
            self.complain(error);
        }
        self.picks.look_again();
    }

    /// Only the GPU knows where an agent is now, so one is taken to be where it was clicked.
    pub fn selection_bounds(&self) -> Bounds {
        let bounds = self.scene().bounds_of(&self.selection.objects);
        match &self.selection.hit {
            Some(hit) if self.walks(hit.id) && self.selection.objects.len() == 1 => Bounds {
                min: hit.position - bounds.size(),
                max: hit.position + bounds.size(),
            },
            _ => bounds,
        }
    }

    pub fn walks(&self, id: ObjectId) -> bool {
        self.scene()
            .objects
            .slot(id)
            .is_some_and(|slot| self.scene().is_agent(slot))
    }

    fn frame(&mut self, part: Bounds) {
        if !part.is_empty() {
            let camera = self.control.frame(self.engine.view(), part, self.bounds);
            self.set_camera(camera);
        }
    }

    fn selectable(&self) -> Vec<ObjectId> {
        let objects = self.scene().objects();
        objects
            .filter(|(_, object)| object.visible && object.picking == Picking::Pickable)
            .map(|(id, _)| id)
            .collect()
    }

    fn use_tool(&mut self, tool: Tool) {
        self.tool = tool;
        self.picks.look_again();
        if tool == Tool::Measure {
            self.player.pause();
        }
    }

    /// Backs out of one thing, the most recent kind first.
    fn cancel(&mut self) {
        if self.shown.help {
            self.shown.help = false;
        } else if self.mouse.is_held() {
            self.pointer(Input::Cancel);
        } else if self.files.progress().is_some() {
            self.files.cancel();
        } else if self
            .notice
            .take()
            .is_none_or(|notice| notice.until.is_some())
        {
            self.ruler.points.clear();
            self.use_tool(Tool::Select);
        }
    }
}

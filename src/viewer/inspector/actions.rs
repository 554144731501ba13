//! Carries out what a key, a menu or a button asks for.

use glam::DVec3;

use super::bindings::{Action, Side, Tool};
use super::dialog::Errand;
use super::sections::Sections;
use super::session::Session;
use crate::interact::{Input, Rotation};
use crate::scene::{Bounds, MAX_SECTIONS, Picking, Projection};
use crate::{ColorBy, ElementSet, Level, Method, ObjectId, SelectMode};

impl Session {
    pub fn perform(&mut self, action: Action) {
        self.settle();
        self.wishes.redraw = true;
        if let Some(switch) = self.switch(action) {
            *switch = !*switch;
            return;
        }
        let view = *self.engine.view();
        let subjects = self.subjects();
        let is_subject = |id| subjects.binary_search(&id).is_ok();
        let is_below_object = self.elements.is_active();
        match action {
            Action::FrameSelection if self.has_selection() => self.frame(self.selection_bounds()),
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
            Action::Mode(level) => self.use_mode(level),
            Action::OtherMode => self.use_mode(self.elements.other_level()),
            Action::Grow(patch) if self.is_available(action) => self.grow_selection(patch),
            Action::Grow(_) => self.tell("Select a face first, in face mode"),
            Action::SelectAll if is_below_object => self.select_all_in_view(SelectMode::Replace),
            Action::Invert if is_below_object => self.select_all_in_view(SelectMode::Toggle),
            Action::SelectNone if is_below_object => {
                self.select_elements(SelectMode::Replace, &ElementSet::default())
            }
            Action::SelectAll => self.select(SelectMode::Replace, self.selectable(), None, None),
            Action::SelectNone => self.select(SelectMode::Replace, Vec::new(), None, None),
            Action::Invert => self.select(SelectMode::Toggle, self.selectable(), None, None),
            Action::SelectParent => self.select_parent(),
            Action::Cancel => self.cancel(),
            Action::Hide | Action::Isolate | Action::Export if !self.has_selection() => {
                self.tell("Nothing is selected");
            }
            Action::Hide => self.set_visible(|id| is_subject(id).then_some(false)),
            Action::Isolate => self.set_visible(|id| Some(is_subject(id))),
            Action::ShowAll => self.set_visible(|_| Some(true)),
            Action::Undo => self.undo(),
            Action::Redo => self.redo(),
            Action::AddPlane if !self.sections.can_add_plane() => {
                self.tell(format!("At most {MAX_SECTIONS} planes can cut at once"))
            }
            Action::Section => self.edit_sections(|sections| sections.toggle_planes(-view.forward)),
            Action::AddPlane => self.edit_sections(|sections| sections.add_plane(-view.forward)),
            Action::AlignPlane => {
                self.use_tool(Tool::Align(self.sections.planes.len().saturating_sub(1)))
            }
            Action::SectionBox => {
                let part = self.selection_bounds();
                self.edit_sections(|sections| sections.toggle_box(part))
            }
            Action::Caps => self.edit_sections(|sections| sections.has_caps = !sections.has_caps),
            Action::ClearMeasurements => self.edit_measurements(Vec::clear),
            Action::ExportMeasurements if self.measurements.is_empty() => {
                self.tell("Nothing is measured")
            }
            Action::ExportMeasurements => self.dialogs.ask(Errand::ExportMeasurements, None),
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
            Action::XRay => self.toggle_x_ray(),
            Action::LookPanel => {
                self.shown.look = !(self.shown.look && self.shown.sidebar);
                self.shown.sidebar = true;
            }
            Action::NextColoring => self.color_by(match self.appearance.color_by() {
                None => Some(ColorBy::Object),
                Some(ColorBy::Object) => Some(ColorBy::Material),
                Some(ColorBy::Material) => Some(ColorBy::Height),
                Some(_) => None,
            }),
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
            Action::Enclosed => &mut self.enclosed,
            Action::DebugView => &mut self.engine.look_mut().debug_view,
            Action::IdInset => &mut self.engine.look_mut().id_inset,
            Action::Wireframe => &mut self.engine.look_mut().wireframe,
            Action::Ssao => &mut self.engine.look_mut().ssao,
            Action::Grid => &mut self.engine.look_mut().grid,
            Action::Edges => &mut self.engine.look_mut().edges,
            Action::Ghosting => &mut self.engine.look_mut().ghosting,
            Action::OutlineOnly => &mut self.engine.look_mut().outline_only,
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
            Action::Mode(level) => Some(self.elements.level() == level),
            Action::Section => Some(self.sections.has_plane_on()),
            Action::SectionBox => Some(self.sections.cutting_box().is_some()),
            Action::Caps => Some(self.sections.has_caps),
            Action::XRay => Some(self.x_ray),
            Action::LookPanel => Some(self.shown.look && self.shown.sidebar),
            _ => self.switch(action).map(|switch| *switch),
        }
    }

    /// Whether the action has anything to work on.
    pub fn is_available(&self, action: Action) -> bool {
        match action {
            Action::Hide | Action::Isolate | Action::Export | Action::SelectNone => {
                self.has_selection()
            }
            Action::SelectParent => !self.selection.objects.is_empty(),
            Action::Grow(_) => self.elements.level() == Level::Element && self.has_selection(),
            // Edges and vertices are found on the CPU, which cannot know where a flock is.
            Action::Mode(Level::Edge | Level::Vertex) => self.scene().flock.is_none(),
            Action::AddPlane => self.sections.can_add_plane(),
            Action::ClearMeasurements | Action::ExportMeasurements => !self.measurements.is_empty(),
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

    fn toggle_x_ray(&mut self) {
        self.x_ray = !self.x_ray;
        self.show_x_ray();
    }

    /// X-ray draws all that is hidden, so a scene can be too large for it.
    pub fn show_x_ray(&mut self) {
        let most = if self.engine.is_software() {
            4_000_000
        } else {
            1_000_000_000
        };
        let fits = self.triangles + self.points <= most;
        self.engine.look_mut().x_ray = self.x_ray && fits;
        if self.x_ray && !fits {
            self.tell("Regions reach through, but the scene is too large to draw what is hidden");
        }
    }

    pub fn color_by(&mut self, by: Option<ColorBy>) {
        if let Err(error) = self.appearance.set_color_by(&mut self.engine, by) {
            self.complain(error);
        }
        self.wishes.redraw = true;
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

    /// Changes the sections, and cuts the scene by them. A change that the scene refuses is taken back.
    pub fn edit_sections(&mut self, edit: impl FnOnce(&mut Sections)) {
        let mut edited = self.sections.clone();
        edit(&mut edited);
        if let Err(error) = edited.apply(self.engine.scene_mut()) {
            self.complain(error);
            edited = self.sections.clone();
            edited
                .apply(self.engine.scene_mut())
                .expect("it took these before");
        }
        self.shown.sidebar |= self.sections.is_empty() && !edited.is_empty();
        self.sections = edited;
        self.wishes.redraw = true;
        self.picks.look_again();
    }

    /// Only the GPU knows where an agent is now, so one is taken to be where it was clicked.
    pub fn selection_bounds(&self) -> Bounds {
        if self.elements.is_active() {
            return self.elements.bounds(self.scene());
        }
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

    pub fn use_tool(&mut self, tool: Tool) {
        self.tool = tool;
        self.forget_hover();
        if matches!(tool, Tool::Measure(_)) {
            self.ruler.start_over();
            self.player.pause();
        } else {
            self.ruler.reset();
        }
    }

    fn use_mode(&mut self, level: Level) {
        if !self.is_available(Action::Mode(level)) {
            return self.tell("A flock's edges and vertices are known only to the GPU");
        }
        if matches!(self.tool, Tool::Measure(_) | Tool::Align(_)) {
            self.use_tool(Tool::Select);
        }
        self.set_level(level);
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
            let is_half_done = !self.ruler.anchors().is_empty();
            self.use_tool(if is_half_done {
                self.tool
            } else {
                Tool::Select
            });
        }
    }
}

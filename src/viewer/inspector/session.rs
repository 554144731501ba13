//! What the user works on: the scene, the camera, the selection and the state of every tool.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::appearance::Appearance;
use super::bindings::Tool;
use super::dialog::Dialogs;
use super::drawing::{Canvas, legend};
use super::elements::ElementSelection;
use super::events::Events;
use super::history::{History, Selection};
use super::loading::Files;
use super::measure::{Measurement, Ruler};
use super::mouse::Mouse;
use super::outline::Outline;
use super::pace::Pace;
use super::picks::Picks;
use super::playback::Player;
use super::sections::Sections;
use super::{AnyError, ViewerOptions, Wake};
use crate::interact::CameraControl;
use crate::report::printable;
use crate::scene::{Bounds, Camera, NodeId, Scene};
use crate::viewer::effort::Pacer;
use crate::{Engine, Error, Hit, Method, ObjectId};

/// Which of the window's parts are on.
pub(super) struct Shown {
    pub tree: bool,
    pub sidebar: bool,
    pub stats: bool,
    pub help: bool,
    pub proxies: bool,
    pub look: bool,
}

/// A line for the user. Good news goes by itself; a problem stays until it is dismissed.
pub(super) struct Notice {
    pub text: String,
    pub until: Option<Instant>,
}

/// What the session wants of the event loop, which takes each wish as it carries it out.
#[derive(Default)]
pub(super) struct Wishes {
    pub redraw: bool,
    pub quit: bool,
    pub focus_search: bool,
    pub clipboard: Option<String>,
    /// The engine may have started over on a fresh device.
    pub resend_textures: bool,
    /// Errors that the session cannot deal with by telling the user.
    pub failures: Vec<Error>,
}

pub(super) struct Session {
    pub engine: Engine,
    /// Of the whole scene as it was loaded.
    pub bounds: Bounds,
    pub triangles: u64,
    pub points: u64,
    pub hidden: usize,
    /// Built when the tree is first shown.
    pub outline: Option<Outline>,
    /// Counts changes to the scene, to what is visible and to the selection, for whatever is derived from them.
    pub revision: u64,

    pub control: CameraControl,
    pub first_camera: Camera,
    /// The field of view to go back to from an orthographic view.
    pub fov_degrees: f64,

    pub method: Method,
    pub radius: Option<f64>,
    pub tool: Tool,
    pub x_ray: bool,
    pub enclosed: bool,
    pub mouse: Mouse,
    pub picks: Picks,
    pub selection: Selection,
    pub elements: ElementSelection,
    pub measurements: Arc<[Measurement]>,
    pub history: History,
    /// Everything under the last click, near to far.
    pub stack: Vec<Hit>,
    pub ruler: Ruler,
    pub sections: Sections,
    pub player: Player,
    pub pace: Pace,
    pub pacer: Pacer,
    pub appearance: Appearance,

    pub files: Files,
    pub dialogs: Dialogs,
    pub events: Events,
    pub has_ui: bool,
    pub shown: Shown,
    pub notice: Option<Notice>,
    pub wishes: Wishes,
}

impl Session {
    /// Starts on an empty scene. The real one arrives through [`Files`].
    pub fn new(mut options: ViewerOptions, wake: Wake) -> Result<Self, AnyError> {
        let has_ui = !options.no_ui;
        options.engine.timestamps |= has_ui;
        let mut engine = Engine::with_options(Scene::new(), options.engine.clone());
        engine.set_size(options.size)?;
        *engine.look_mut() = options.look;
        // The demos bring their own ground, and colours that tell their objects apart.
        let is_review = has_ui && options.scene.is_none();
        engine.look_mut().grid |= is_review;
        engine.look_mut().edges |= is_review;
        let appearance = Appearance::new(
            &mut engine,
            options.environment.take(),
            options.color_by.take(),
        );
        let control = CameraControl {
            up: options.look.up,
            ..CameraControl::default()
        };
        Ok(Self {
            engine,
            bounds: Bounds::EMPTY,
            triangles: 0,
            points: 0,
            hidden: 0,
            outline: None,
            revision: 0,
            control,
            first_camera: Camera::default(),
            fov_degrees: 45.0,
            method: options.method,
            radius: options.radius,
            tool: Tool::default(),
            x_ray: options.look.x_ray,
            enclosed: false,
            mouse: Mouse::default(),
            picks: Picks::default(),
            selection: Selection::default(),
            elements: ElementSelection::default(),
            measurements: Arc::default(),
            sections: Sections::default(),
            history: History::default(),
            stack: Vec::new(),
            ruler: Ruler::default(),
            player: Player::new(options.play),
            pace: Pace::default(),
            pacer: Pacer::default(),
            appearance,
            dialogs: Dialogs::new(wake.clone()),
            events: Events::new(options.print_events),
            has_ui,
            shown: Shown {
                tree: true,
                sidebar: true,
                stats: false,
                help: false,
                proxies: options.show_proxies,
                look: false,
            },
            notice: None,
            wishes: Wishes::default(),
            files: Files::new(options, wake)?,
        })
    }

    pub fn scene(&self) -> &Scene {
        self.engine.scene()
    }

    /// An object's name, or a stand-in, as it is safe to show.
    pub fn label(&self, id: ObjectId) -> String {
        let instance = self.scene().object(id).and_then(|object| object.instance);
        match (self.scene().label(id), instance) {
            (Some(name), Some(instance)) => format!("{} [{instance}]", printable(name)),
            (Some(name), None) => printable(name),
            (None, _) => format!("Object {id}"),
        }
    }

    pub fn group_label(&self, node: NodeId) -> String {
        let node = self.scene().node(node);
        let name = node
            .and_then(|node| node.name.as_deref())
            .filter(|name| !name.is_empty());
        let numbered = node
            .and_then(|node| node.source_index)
            .map(|index| format!("Node {index}"));
        name.map(printable).or(numbered).unwrap_or("Group".into())
    }

    /// The selected objects, or below the object, those with selected parts. They are sorted.
    pub fn subjects(&self) -> Arc<[ObjectId]> {
        if self.elements.is_active() {
            self.elements.set().objects().collect()
        } else {
            self.selection.objects.clone()
        }
    }

    /// Whether the current mode has anything selected.
    pub fn has_selection(&self) -> bool {
        if self.elements.is_active() {
            !self.elements.set().is_empty()
        } else {
            !self.selection.objects.is_empty()
        }
    }

    /// The point that was last clicked in the current mode.
    pub fn clicked(&self) -> Option<&Hit> {
        if self.elements.is_active() {
            self.elements.hit.as_ref()
        } else {
            self.selection.hit.as_ref()
        }
    }

    pub fn show_legend(&self, canvas: &Canvas) {
        if let Some((by, shown)) = self.appearance.color_by().zip(self.engine.legend()) {
            legend::show(canvas, &by.to_string(), shown);
        }
    }

    pub fn title(&self) -> String {
        let selected = match *self.selection.objects {
            _ if self.elements.is_active() => None,
            [] => None,
            [id] => Some(format!("{} (ID {id})", self.label(id))),
            ref many => Some(format!("{} objects", many.len())),
        };
        let parts: Vec<_> = [Some("vkpick".into()), self.files.name(), selected]
            .into_iter()
            .flatten()
            .collect();
        parts.join(" - ")
    }

    /// Moves the camera. A move that would make it degenerate is ignored.
    pub fn set_camera(&mut self, camera: Camera) {
        self.wishes.redraw |= self.engine.set_camera(camera).is_ok();
    }

    pub fn tell(&mut self, text: impl Into<String>) {
        let text = printable(&text.into());
        log::info!("{text}");
        self.notice = Some(Notice {
            text,
            until: Some(Instant::now() + Duration::from_secs(4)),
        });
        self.wishes.redraw |= self.has_ui;
    }

    pub fn complain(&mut self, problem: impl std::fmt::Display) {
        let text = printable(&problem.to_string());
        log::warn!("{text}");
        self.notice = Some(Notice { text, until: None });
        self.wishes.redraw |= self.has_ui;
    }

    /// Tells the user of a refusal, and hands a failure of the device to the event loop.
    pub fn fail(&mut self, error: Error) {
        if matches!(error, Error::Gpu(_)) || error.is_out_of_memory() {
            self.wishes.failures.push(error)
        } else {
            self.complain(error)
        }
    }
}

//! Holds the inspector's parts, and passes the pointer and the picks between them.

use std::path::PathBuf;

use glam::DVec3;
use vkpick::interact::Input;
use vkpick::scene::Scene;
use vkpick::viewer::Presented;
use vkpick::{Engine, Hit, Level, Pixel, Query};

use super::appearance::Appearance;
use super::document::Document;
use super::document::saving::{self, Origin, SceneFile};
use super::events::Events;
use super::files::Wake;
use super::files::dialog::{Dialogs, Prompt, Wanted};
use super::files::loading::{Loading, Occasion};
use super::files::recent;
use super::input::Mouse;
use super::launch::Launch;
use super::navigator::Navigator;
use super::notices::Notices;
use super::pace::Pace;
use super::picks::{Outcome, Picks};
use super::playback::Player;
use super::tools::{Context, Requests, Tool, ToolKind, Toolbox};
use crate::options::shot::Shot;
use crate::review::{Note, Review};

/// Past this many failures the event loop is sure to give up, and asking again would only reset the GPU again.
const MOST_FAILURES_WHILE_WAITING: usize = 2;

/// The window, and which of its parts are on.
#[derive(Default)]
pub struct Shown {
    pub has_ui: bool,
    /// Physical pixels for each logical one.
    pub scale: f64,
    pub tree: bool,
    pub sidebar: bool,
    pub stats: bool,
    pub help: bool,
    pub proxies: bool,
    pub look: bool,
    /// The context menu: where it is, and what is there.
    pub menu: Option<(Pixel, Option<Hit>)>,
    /// How near is near, for that menu.
    pub clearance: f64,
    pub last_frame: Option<Presented>,
    /// The panels', with those of the system that they have needed.
    pub fonts: egui::FontDefinitions,
}

/// Where scenes come from.
pub struct Files {
    pub origin: Origin,
    pub loading: Loading,
    /// How many scenes have been put on screen.
    pub generation: u32,
    /// Those dropped since the event loop last woke, which open together.
    pub dropped: Vec<PathBuf>,
    pub recent: Vec<PathBuf>,
    /// The reviews from before each change of models, which undoing goes back to.
    pub earlier: Vec<Review>,
    /// A new scene's camera, until the panels have been laid out around it.
    pub awaited_shot: Option<Shot>,
    /// From the command line. It stands in for the up axis of each model that is opened.
    pub up: Option<DVec3>,
}

pub struct Workspace {
    pub document: Document,
    pub navigator: Navigator,
    pub player: Player,
    pub appearance: Appearance,
    pub pace: Pace,
    pub picks: Picks,
    pub tools: Toolbox,
    pub mouse: Mouse,
    pub files: Files,
    pub dialogs: Dialogs,
    pub notices: Notices,
    pub shown: Shown,
    pub requests: Requests,
    pub events: Events,
}

impl Workspace {
    /// Starts on an empty scene, while the real one loads.
    pub fn new(launch: Launch, wake: Wake) -> anyhow::Result<Self> {
        let mut options = launch.engine.clone();
        options.timestamps |= launch.has_ui;
        let mut engine = Engine::with_options(Scene::new(), options);
        engine.set_size(launch.review.view.shot.size())?;
        engine.look_mut().samples = launch.samples;
        let mut files = Files {
            origin: Origin {
                is_given: launch.given.is_some(),
                saved: Some(Default::default()),
                ..Origin::default()
            },
            loading: Loading::new(launch.engine.clone(), launch.watch, wake.clone())?,
            generation: 0,
            dropped: Vec::new(),
            recent: if launch.has_ui {
                recent::list()
            } else {
                Vec::new()
            },
            earlier: Vec::new(),
            awaited_shot: None,
            up: launch
                .review
                .view
                .shot
                .given_up()
                .filter(|_| launch.path.is_none()),
        };
        let file = launch.path.map(SceneFile::as_now);
        files
            .loading
            .start(Occasion::Start, launch.review, file, launch.given);
        Ok(Self {
            document: Document::new(engine),
            navigator: Navigator::default(),
            player: Player::new(launch.autoplay),
            appearance: Appearance::default(),
            pace: Pace::default(),
            picks: Picks::new(launch.method, launch.radius),
            tools: Toolbox::new(launch.engine),
            mouse: Mouse::default(),
            files,
            dialogs: Dialogs::new(wake),
            notices: Notices::default(),
            shown: Shown {
                has_ui: launch.has_ui,
                scale: 1.0,
                tree: true,
                sidebar: true,
                proxies: launch.show_proxies,

                ..Shown::default()
            },
            requests: Requests::default(),
            events: Events::new(launch.print_events),
        })
    }

    /// All that opens the document again as it is now.
    pub fn review(&mut self) -> Review {
        self.review_that(true)
    }

    /// The same, for models that are about to gain parts, which must not come hidden.
    pub fn review_for_change(&mut self) -> Review {
        self.review_that(false)
    }

    fn review_that(&mut self, may_isolate: bool) -> Review {
        let style = self.appearance.style(self.document.engine.look());
        saving::review(&mut self.document, &self.files.origin, style, may_isolate)
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.files.origin.has_unsaved_work(&self.document)
    }

    /// Lends out the mouse, the tool in use and the navigator, with what a tool works on.
    pub fn with_tool<T>(
        &mut self,
        work: impl FnOnce(&mut Mouse, &mut dyn Tool, &mut Navigator, &mut Context) -> T,
    ) -> T {
        let mut cx = Context {
            document: &mut self.document,
            picks: &mut self.picks,
            notices: &mut self.notices,
            requests: &mut self.requests,
            scale: self.shown.scale,
            has_ui: self.shown.has_ui,
            is_sluggish: self.pace.is_sluggish(),
        };
        let result = work(
            &mut self.mouse,
            self.tools.tool(),
            &mut self.navigator,
            &mut cx,
        );
        if let Some(hit) = self.requests.note_at.take() {
            self.begin_note(&hit);
        }
        if std::mem::take(&mut self.requests.leave_tool) {
            self.use_tool(ToolKind::Select);
        }
        result
    }

    pub fn use_tool(&mut self, kind: ToolKind) {
        if self.mouse.is_held() {
            self.pointer(Input::Cancel);
        }
        self.forget_hover();
        self.tools.choose(kind);
        if !matches!(kind, ToolKind::Select | ToolKind::Region(_)) {
            self.player.pause();
        }
        self.requests.redraw = true;
    }

    /// Asks for the text of a note.
    pub fn begin_note(&mut self, hit: &Hit) {
        let mut note = Note::default();
        note.pin.object = Some(hit.id);
        note.at = self
            .document
            .displacement(&note.pin)
            .inverse()
            .transform_point3(hit.position);
        self.dialogs.prompt = Some(Prompt::new(Wanted::NoteText(note), ""));
        self.requests.redraw = true;
    }

    /// Takes input whose pixels count from the scene's corner.
    pub fn pointer(&mut self, input: Input) {
        // A drag of the gizmo moves what the clicks before it have selected.
        if matches!(input, Input::Press(_)) && self.tools.kind() == ToolKind::Transform {
            self.settle();
        }
        self.with_tool(|mouse, tool, navigator, cx| mouse.take(input, tool, navigator, cx));
    }

    pub fn wheel(&mut self, factor: f64) {
        if let Some(at) = self.mouse.hovering() {
            let hovered = self.picks.hovered.as_ref().map(|hit| hit.position);
            self.navigator.zoom(&mut self.document, at, hovered, factor);
        }
    }

    /// Acts on the picks that have ended, and hovers if the pointer or the picture has moved. It never waits. Returns
    /// whether the tool wants to be polled again soon.
    pub fn poll(&mut self) -> bool {
        while self.notices.failures.is_empty() && self.finish_oldest_pick(false) {}
        let at = self.mouse.hovering();
        match at.filter(|_| !self.pace.is_sluggish()) {
            _ if self.mouse.is_held()
                || self.picks.is_hover_in_flight()
                || !self.notices.failures.is_empty() => {}
            Some(at) => self.hover(at),
            None => self.forget_hover(),
        }
        self.with_tool(|mouse, tool, _, cx| {
            if let Some(region) = mouse.region() {
                region.poll(cx, at);
            }
            tool.poll(cx, at)
        })
    }

    /// Waits for the clicks in flight, so that a key pressed right after a click acts on what was clicked.
    pub fn settle(&mut self) {
        while self.picks.has_clicks() && self.notices.failures.len() <= MOST_FAILURES_WHILE_WAITING
        {
            self.finish_oldest_pick(true);
        }
    }

    fn hover(&mut self, at: Pixel) {
        let level = self.document.state().elements.level();
        let tool = self.tools.tool();
        let (query, highlighted) = if tool.aims_at_surface() {
            (Query::pixel(at), None)
        } else {
            (
                self.picks.query_at(at, level, self.shown.scale),
                Some(level),
            )
        };
        self.picks
            .hover(&mut self.document, &mut self.notices, query, highlighted);
    }

    /// Takes away what the pointer highlights, until it has been asked again.
    pub fn forget_hover(&mut self) {
        if self.picks.forget_hover(&mut self.document) {
            self.with_tool(|_, tool, _, cx| tool.take_hover(cx, None));
            self.requests.redraw = true;
        }
    }

    /// Returns whether one had ended.
    fn finish_oldest_pick(&mut self, waits: bool) -> bool {
        let Some(outcome) = self
            .picks
            .finish_oldest(&mut self.document, &mut self.notices, waits)
        else {
            return false;
        };
        self.requests.redraw |= !matches!(outcome, Outcome::Hovered { is_news: false, .. });
        match outcome {
            Outcome::Nothing => {}
            Outcome::Hovered { reply, .. } => {
                self.with_tool(|_, tool, _, cx| tool.take_hover(cx, Some(&reply)))
            }
            Outcome::ToolClick(reply) => {
                self.with_tool(|_, tool, _, cx| tool.take_click(cx, &reply))
            }
            Outcome::Menu { at, hit } => {
                if self.document.state().elements.level() == Level::Object && hit.is_some() {
                    self.events.selection(&self.document, hit.as_ref());
                }
                self.shown.menu = Some((at, hit));
            }
            Outcome::Selected { hit, is_double } => {
                self.events.selection(&self.document, hit.as_ref());
                if let Some(hit) = hit.filter(|_| is_double) {
                    self.navigator.double_click(&mut self.document, &hit);
                }
            }
        }
        true
    }

    pub fn title(&self) -> String {
        let state = self.document.state();
        let selected = match *state.selection.objects {
            _ if state.elements.is_active() => None,
            [] => None,
            [id] => Some(format!("{} (ID {id})", self.document.label(id))),
            ref many => Some(format!("{} objects", many.len())),
        };
        let mark = if self.shown.has_ui && self.has_unsaved_work() {
            "*"
        } else {
            ""
        };
        let name = self.files.origin.name().map(|name| name + mark);
        let parts: Vec<_> = [Some("vkpick".into()), name, selected]
            .into_iter()
            .flatten()
            .collect();
        parts.join(" - ")
    }
}

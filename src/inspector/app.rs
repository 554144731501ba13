//! The event loop: it shares input between the panels and the scene, and draws only when something has changed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use vkpick::interact::Input;
use vkpick::scene::{Scene, View};
use vkpick::viewer::{Error, Frame, Presenter};
use vkpick::{Engine, Look, Pixel};
use winit::application::ApplicationHandler;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Window, WindowId};

use super::actions::{self, opening, saving};
use super::input::{Action, bindings};
use super::launch::Launch;
use super::layout::{Margins, Sizing};
use super::notices::Notice;
use super::trace;
use super::ui::Panels;
use super::workspace::Workspace;
use crate::report::sentence;
use crate::viewer::platform::{self, POLL_INTERVAL};

/// A graphics card answers a pick sooner than a timer can wake us.
const SPIN_FOR_PICK: Duration = Duration::from_micros(500);
/// A first load that ends this soon does so before the window opens, so a mistyped name flashes no window.
const QUICK_LOAD: Duration = Duration::from_millis(200);

/// Opens the window, and returns when it is closed.
pub fn run(launch: Launch) -> Result<(), Error> {
    let event_loop = platform::event_loop()?;
    let proxy = event_loop.create_proxy();
    let sizing = Sizing::of(&launch);
    // Sending fails only once the loop has ended.
    let mut workspace =
        Workspace::new(launch, Arc::new(move || _ = proxy.send_event(()))).map_err(not_opened)?;
    let started = Instant::now();
    while workspace.files.loading.progress().is_some() && started.elapsed() < QUICK_LOAD {
        opening::poll(&mut workspace).map_err(not_opened)?;
        std::thread::sleep(POLL_INTERVAL);
    }
    let mut app = App {
        end: Ok(()),
        title: workspace.title(),
        workspace,
        panels: None,
        window: None,
        presenter: Presenter::default(),
        sizing,
        margins: Margins::default(),
        cursor: None,
        scene_has_pointer: true,
        occluded: false,
        drawn: None,
    };
    event_loop
        .run_app(&mut app)
        .map_err(|error| Error::WindowSystem(error.to_string()))?;
    app.end
}

fn not_opened(error: anyhow::Error) -> Error {
    Error::Open(sentence(&error).into())
}

/// A frame is due whenever any of this has changed.
#[derive(PartialEq)]
struct Drawn {
    revision: u64,
    view: View,
    look: Look,
    notice: Option<Notice>,
}

impl Drawn {
    fn of(workspace: &Workspace) -> Self {
        let document = &workspace.document;
        Self {
            revision: document.revision(),
            view: *document.engine.view(),
            look: *document.engine.look(),
            notice: workspace
                .notices
                .current
                .clone()
                .filter(|_| workspace.shown.has_ui),
        }
    }
}

struct App {
    end: Result<(), Error>,
    workspace: Workspace,
    /// Holds the clipboard, which must go before the window.
    panels: Option<Panels>,
    window: Option<Arc<Window>>,
    presenter: Presenter,
    sizing: Sizing,
    margins: Margins,
    cursor: Option<Pixel>,
    /// Whether the pointer is the scene's rather than a panel's. A held button keeps it where it went down.
    scene_has_pointer: bool,
    occluded: bool,
    title: String,
    /// What the last frame that was asked for shows.
    drawn: Option<Drawn>,
}

impl App {
    fn handle(&mut self, window: &Window, event: &WindowEvent) -> Result<(), Error> {
        self.workspace.shown.scale = window.scale_factor();
        let is_key_press =
            matches!(event, WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed());
        let pointer_input = platform::pointer_input(event);
        if is_key_press || pointer_input.is_some() {
            self.presenter.note_input();
            // However slow the frames, the panels act on each press and release before the next input: it may have
            // focused a text field, or let go of a slider.
            let has_backlog = self
                .panels
                .as_ref()
                .is_some_and(|panels| panels.has_backlog(&self.workspace, pointer_input));
            if let Some(size) = platform::drawable_size(window).filter(|_| has_backlog) {
                self.lay_out(window, size)?;
                self.workspace.requests.redraw = true;
            }
        }
        let mut for_panels = true;
        match event {
            WindowEvent::RedrawRequested => return self.draw(window),
            WindowEvent::CloseRequested => actions::perform(&mut self.workspace, Action::Quit),
            WindowEvent::Destroyed => self.workspace.requests.quit = true,
            WindowEvent::Occluded(occluded) => {
                self.occluded = *occluded;
                self.workspace.requests.redraw = true;
            }
            WindowEvent::DroppedFile(path) => self.workspace.files.dropped.push(path.clone()),
            WindowEvent::Resized(size) if size.width > 0 && size.height > 0 => {
                // A click may come before the next frame.
                self.lay_out(window, (*size).into())?;
                self.workspace.requests.redraw = true;
            }
            WindowEvent::KeyboardInput {
                event,
                is_synthetic: false,
                ..
            } => for_panels = !self.take_key(event),
            _ => {
                if let Some(input) = pointer_input {
                    for_panels = self.route(window, input);
                } else if let Some(factor) =
                    platform::zoom_factor(event).filter(|_| self.scene_has_pointer)
                {
                    self.workspace.wheel(factor);
                    for_panels = false;
                }
            }
        }
        if let Some(panels) = self.panels.as_mut().filter(|_| for_panels) {
            self.workspace.requests.redraw |= panels.take_event(window, event);
        }
        Ok(())
    }

    /// Returns whether the key was the scene's rather than a panel's.
    fn take_key(&mut self, event: &KeyEvent) -> bool {
        let workspace = &mut self.workspace;
        let modifiers = workspace.mouse.modifiers;
        let is_pressed = event.state.is_pressed();
        let action = bindings::for_key(modifiers, event).filter(|_| is_pressed);
        let panels_want = self
            .panels
            .as_ref()
            .is_some_and(|panels| panels.wants_key(workspace, action));
        let is_free = !(panels_want || modifiers.control || modifiers.alt);
        if let Some(stride) = bindings::stride_for(event)
            .filter(|_| workspace.navigator.is_walking() && (is_free || !is_pressed))
        {
            workspace.navigator.set_stride(
                &mut workspace.document,
                stride,
                is_pressed,
                modifiers.shift,
            );
            return is_pressed;
        }
        let Some(action) = action.filter(|_| !panels_want) else {
            return false;
        };
        if !event.repeat || action.repeats() {
            actions::perform(workspace, action);
        }
        true
    }

    /// Gives pointer input to the scene or says that it is the panels'. Neither sees the other's.
    fn route(&mut self, window: &Window, input: Input) -> bool {
        let workspace = &mut self.workspace;
        match input {
            Input::Move(at) => self.cursor = Some(at),
            Input::Leave => self.cursor = None,
            Input::Press(_) | Input::Release(_) => {}
            _ => {
                if input == Input::Cancel {
                    workspace.navigator.halt();
                }
                workspace.pointer(input);
                return true;
            }
        }
        let in_scene = self.cursor.map(|at| self.margins.in_scene(at));
        if let Some(panels) = self.panels.as_mut().filter(|panels| !panels.holds_button())
            && !workspace.mouse.is_held()
        {
            let is_inside =
                in_scene.is_some_and(|at| workspace.document.engine.view().rect().contains(at));
            self.scene_has_pointer =
                is_inside && self.cursor.is_some_and(|at| !panels.covers(workspace, at));
            workspace.requests.redraw |=
                panels.point_at(window, self.cursor.filter(|_| !self.scene_has_pointer));
            if self.scene_has_pointer && matches!(input, Input::Press(_)) {
                panels.drop_focus();
            }
        }
        // Panels can open and close under a resting pointer, so each input says afresh where it is.
        workspace.pointer(
            in_scene
                .filter(|_| self.scene_has_pointer)
                .map_or(Input::Leave, Input::Move),
        );
        if self.scene_has_pointer && matches!(input, Input::Press(_) | Input::Release(_)) {
            workspace.pointer(input);
        }
        // egui would miss the release of a drag that has left the window.
        !self.scene_has_pointer && input != Input::Leave
    }

    fn lay_out(&mut self, window: &Window, size: [u32; 2]) -> Result<(), Error> {
        let mut place = |workspace: &mut Workspace, margins: Margins| {
            self.margins = margins.within(size);
            workspace
                .document
                .engine
                .set_size(self.margins.picture_size(size))?;
            match workspace.files.awaited_shot.take() {
                Some(shot) => workspace
                    .navigator
                    .start(&mut workspace.document, &shot, size)
                    .map_err(not_opened),
                None => Ok(()),
            }
        };
        match &mut self.panels {
            Some(panels) => panels.lay_out(window, size, &mut self.workspace, place),
            None => place(&mut self.workspace, Margins::default()),
        }
    }

    fn draw(&mut self, window: &Window) -> Result<(), Error> {
        let Some(size) = platform::drawable_size(window) else {
            return Ok(());
        };
        let workspace = &mut self.workspace;
        workspace.requests.redraw = false;
        workspace
            .navigator
            .tick(&mut workspace.document, workspace.mouse.modifiers.shift);
        if std::mem::take(&mut workspace.navigator.has_steered) {
            self.presenter.note_steering();
        }
        // A click's own frame shows the pose that was clicked.
        let ticked = !workspace.picks.has_clicks()
            && workspace
                .player
                .tick(workspace.document.engine.scene_mut(), Instant::now());
        // egui often needs another pass to settle, which costs far less than another frame.
        for _ in 0..3 {
            self.lay_out(window, size)?;
            if self
                .panels
                .as_ref()
                .and_then(Panels::repaint_at)
                .is_none_or(|due| due > Instant::now())
            {
                break;
            }
        }
        let workspace = &mut self.workspace;
        let has_scene = workspace.files.generation > 0;
        if has_scene {
            self.sizing.fit(window, self.margins);
        }
        self.drawn = Some(Drawn::of(workspace));
        let mut frame = Frame::new(size);
        frame.corner = self.margins.near;
        frame.overlay = self.panels.as_ref().map(Panels::overlay);
        // On Wayland, presenting to a covered window blocks. Told of each frame, winit asks for none meanwhile.
        let before_present = || window.pre_present_notify();
        let Some(presented) =
            self.presenter
                .present(&mut workspace.document.engine, frame, before_present)?
        else {
            return Ok(());
        };
        workspace.shown.last_frame = Some(presented);
        if ticked {
            workspace.player.frame_took(presented.cost, Instant::now());
        }
        if !presented.is_draft
            && workspace
                .pace
                .note_frame(&workspace.document, presented.cost)
            && workspace.shown.has_ui
        {
            workspace.player.pause();
            workspace.requests.redraw = true;
        }
        if has_scene {
            workspace.events.ready();
        }
        if trace::is_wanted() {
            let event = trace::frame(
                workspace,
                self.panels.as_ref(),
                frame,
                presented,
                self.presenter.recoveries(),
            );
            workspace.events.print(|| event);
        }
        Ok(())
    }

    /// Does what has come due, and says when to come back.
    fn catch_up(&mut self, window: &Window) -> Result<ControlFlow, Error> {
        let is_seen = !self.occluded && platform::drawable_size(window).is_some();
        if is_seen
            && self
                .presenter
                .retry_at()
                .is_some_and(|due| due <= Instant::now())
        {
            self.draw(window)?;
        }
        let workspace = &mut self.workspace;
        let now = Instant::now();
        saving::poll_dialog(workspace);
        opening::poll(workspace).map_err(not_opened)?;
        let tool_is_waiting = workspace.poll();
        for failure in std::mem::take(&mut workspace.notices.failures) {
            self.presenter
                .tolerate(failure, &workspace.document.engine)?;
        }
        let title = workspace.title();
        if title != self.title {
            window.set_title(&title);
            self.title = title;
        }

        let has_clicks = workspace.picks.has_clicks();
        let animation = workspace.player.due(workspace.document.scene());
        let improvement =
            self.presenter
                .improves_at(&workspace.document.engine, animation.is_some(), now);
        let unless_clicked = animation
            .into_iter()
            .chain(improvement)
            .filter(|_| !has_clicks);
        let repaint = self.panels.as_ref().and_then(Panels::repaint_at);
        let stride = workspace.navigator.is_striding().then_some(now);
        let next_frame = unless_clicked
            .chain(repaint)
            .chain(stride)
            .min()
            .filter(|_| is_seen);
        let drawn = Some(Drawn::of(workspace));
        let is_due = workspace.requests.redraw
            || drawn != self.drawn
            || next_frame.is_some_and(|due| due <= now);
        if is_due && !(workspace.pace.is_sluggish() && has_clicks) {
            workspace.requests.redraw = false;
            self.drawn = drawn;
            window.request_redraw();
        }

        let waiting = workspace.picks.waiting();
        if waiting.is_some_and(|waiting| waiting < SPIN_FOR_PICK) {
            return Ok(ControlFlow::Poll);
        }
        let poll_at = (waiting.is_some() || tool_is_waiting).then(|| now + POLL_INTERVAL);
        let retry_at = self.presenter.retry_at().filter(|_| is_seen);
        let wakes = [next_frame.filter(|&due| due > now), poll_at, retry_at];
        Ok(wakes
            .into_iter()
            .flatten()
            .min()
            .map_or(ControlFlow::Wait, ControlFlow::WaitUntil))
    }

    fn step(
        &mut self,
        event_loop: &ActiveEventLoop,
        work: impl FnOnce(&mut Self, &Window) -> Result<(), Error>,
    ) {
        let Some(window) = self.window.clone().filter(|_| !event_loop.exiting()) else {
            return;
        };
        self.end = work(self, &window);
        if self.end.is_err() || self.workspace.requests.quit || self.workspace.events.is_closed {
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_some() {
            return;
        }
        let size = self.sizing.first_size();
        match platform::open(
            event_loop,
            &self.title,
            size,
            &mut self.workspace.document.engine,
            &mut self.presenter,
        ) {
            Ok(window) => {
                self.panels = self.workspace.shown.has_ui.then(|| Panels::new(&window));
                window.request_redraw();
                self.window = Some(window);
            }
            Err(error) => {
                self.end = Err(error);
                event_loop.exit();
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.step(event_loop, |app, window| app.handle(window, &event));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.step(event_loop, |app, window| {
            app.catch_up(window)
                .map(|flow| event_loop.set_control_flow(flow))
        });
    }

    /// The swapchain and the clipboard must go while the connection to the window system is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.workspace.files.loading.cancel();
        self.panels = None;
        let engine = std::mem::replace(
            &mut self.workspace.document.engine,
            Engine::new(Scene::new()),
        );
        let finished = engine.finish().and(self.workspace.tools.finish());
        if self.end.is_ok() {
            self.end = finished.map_err(Error::from);
        }
    }
}

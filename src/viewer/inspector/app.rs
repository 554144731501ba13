//! The event loop: it shares input between the panels and the scene, and draws only when something has changed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Window, WindowId};

use super::session::Session;
use super::ui::Panels;
use super::{ViewerOptions, Wake, bindings};
use crate::interact::Input;
use crate::render::{Effort, Presentation};
use crate::scene::{MAX_IMAGE_SIDE, Scene};
use crate::viewer::Error;
use crate::viewer::platform::{self, POLL_INTERVAL, SizeUnit};
use crate::viewer::recovery::Recovery;
use crate::{Engine, Pixel};

/// A graphics card answers a pick sooner than a timer can wake us.
const SPIN_FOR_PICK: Duration = Duration::from_micros(500);

/// A first load that ends this soon does so before the window opens, so a mistyped name flashes no window.
const QUICK_LOAD: Duration = Duration::from_millis(200);

pub(super) struct App {
    pub end: Result<(), Error>,
    session: Session,
    /// Holds the clipboard, which must go before the window.
    panels: Option<Panels>,
    window: Option<Arc<Window>>,
    /// What the panels take of the window: left and top, then right and bottom.
    margins: [[u32; 2]; 2],
    cursor: Option<Pixel>,
    /// Whether the pointer is the scene's rather than a panel's. A held button keeps it where it went down.
    scene_has_pointer: bool,
    occluded: bool,
    title: String,
    size_unit: SizeUnit,
    recovery: Recovery,
}

impl App {
    pub fn new(options: ViewerOptions, wake: Wake) -> Result<Self, Error> {
        let size_unit = if options.is_size_chosen {
            SizeUnit::Physical
        } else {
            SizeUnit::Logical
        };
        let (mut session, started) = (
            Session::new(options, wake).map_err(Error::Open)?,
            Instant::now(),
        );
        while session.files.progress().is_some() && started.elapsed() < QUICK_LOAD {
            session.poll_files().map_err(Error::Open)?;
            std::thread::sleep(POLL_INTERVAL);
        }
        Ok(Self {
            end: Ok(()),
            title: session.title(),
            size_unit,
            session,
            panels: None,
            window: None,
            margins: [[0; 2]; 2],
            cursor: None,
            scene_has_pointer: true,
            occluded: false,
            recovery: Recovery::default(),
        })
    }

    fn corner(&self) -> Pixel {
        Pixel::new(self.margins[0][0] as i32, self.margins[0][1] as i32)
    }

    fn handle(&mut self, window: &Window, event: &WindowEvent) -> Result<(), Error> {
        self.session.mouse.gestures.scale_factor = window.scale_factor();
        let is_key_press =
            matches!(event, WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed());
        let pointer_input = platform::pointer_input(event);
        if is_key_press || pointer_input.is_some() {
            self.session.pacer.note_input();
        }
        // However slow the frames, the panels act on each press and release before the next input: it may have
        // focused a text field, or let go of a slider.
        let has_backlog = self
            .panels
            .as_ref()
            .is_some_and(|panels| panels.has_backlog(&self.session, pointer_input));
        if has_backlog && (is_key_press || pointer_input.is_some()) {
            platform::drawable_size(window).map_or(Ok(()), |size| self.lay_out(window, size))?;
            self.session.wishes.redraw = true;
        }
        let mut for_panels = true;
        match event {
            WindowEvent::RedrawRequested => return self.draw(window),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.session.wishes.quit = true,
            WindowEvent::Occluded(occluded) => {
                (self.occluded, self.session.wishes.redraw) = (*occluded, true)
            }
            WindowEvent::DroppedFile(path) => self.session.files.dropped.push(path.clone()),
            WindowEvent::Resized(size) if size.width > 0 && size.height > 0 => {
                // A click may come before the next frame.
                self.lay_out(window, (*size).into())?;
                self.session.wishes.redraw = true;
            }
            WindowEvent::KeyboardInput {
                event,
                is_synthetic: false,
                ..
            } if is_key_press => {
                let action = bindings::for_key(self.session.mouse.modifiers, event);
                let panels_want = |action| {
                    self.panels
                        .as_ref()
                        .is_some_and(|panels| panels.wants_key(action))
                };
                if let Some(action) = action.filter(|&action| !panels_want(action)) {
                    for_panels = false;
                    if !event.repeat || action.repeats() {
                        self.session.perform(action);
                    }
                }
            }
            _ => {
                if let Some(input) = pointer_input {
                    for_panels = self.route(window, input);
                } else if let Some(factor) =
                    platform::zoom_factor(event).filter(|_| self.scene_has_pointer)
                {
                    self.session.wheel(factor);
                    for_panels = false;
                }
            }
        }
        if let Some(panels) = self.panels.as_mut().filter(|_| for_panels) {
            self.session.wishes.redraw |= panels.take_event(window, event);
        }
        Ok(())
    }

    /// Gives pointer input to the scene or says that it is the panels'. Neither sees the other's.
    fn route(&mut self, window: &Window, input: Input) -> bool {
        match input {
            Input::Move(at) => self.cursor = Some(at),
            Input::Leave => self.cursor = None,
            Input::Press(_) | Input::Release(_) => {}
            Input::Modifiers(_) | Input::Cancel => {
                self.session.pointer(input);
                return true;
            }
        }
        let corner = self.corner();
        let in_scene = self
            .cursor
            .map(|at| Pixel::new(at.x.saturating_sub(corner.x), at.y.saturating_sub(corner.y)));
        if let Some(panels) = self.panels.as_mut().filter(|panels| !panels.holds_button())
            && !self.session.mouse.is_held()
        {
            let is_inside =
                in_scene.is_some_and(|at| self.session.engine.view().rect().contains(at));
            self.scene_has_pointer = is_inside && self.cursor.is_some_and(|at| !panels.covers(at));
            self.session.wishes.redraw |=
                panels.point_at(window, self.cursor.filter(|_| !self.scene_has_pointer));
            if self.scene_has_pointer && matches!(input, Input::Press(_)) {
                panels.drop_focus();
            }
        }
        // Panels can open and close under a resting pointer, so each input says afresh where it is.
        self.session.pointer(
            in_scene
                .filter(|_| self.scene_has_pointer)
                .map_or(Input::Leave, Input::Move),
        );
        if self.scene_has_pointer && matches!(input, Input::Press(_) | Input::Release(_)) {
            self.session.pointer(input);
        }
        // egui would miss the release of a drag that has left the window.
        !self.scene_has_pointer && input != Input::Leave
    }

    fn lay_out(&mut self, window: &Window, size: [u32; 2]) -> Result<(), Error> {
        let mut place = |session: &mut Session, margins| {
            self.margins = margins;
            fit(session, size, &mut self.margins)?;
            session.aim_at_new_scene(size).map_err(Error::Open)
        };
        match &mut self.panels {
            Some(panels) => panels.lay_out(window, size, &mut self.session, place),
            None => place(&mut self.session, [[0; 2]; 2]),
        }
    }

    fn draw(&mut self, window: &Window) -> Result<(), Error> {
        let Some(size) = platform::drawable_size(window) else {
            return Ok(());
        };
        let (session, started) = (&mut self.session, Instant::now());
        session.wishes.redraw = false;
        // A click's own frame shows the pose that was clicked.
        let ticked =
            !session.picks.has_clicks() && session.player.tick(session.engine.scene_mut(), started);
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
        let session = &mut self.session;
        let effort = session.pacer.effort(&session.engine, started);
        let presentation = Presentation {
            window_size: size,
            effort,
            corner: self.margins[0],
            ui: None,
            // On Wayland, presenting to a covered window blocks. Told of each frame, winit asks for none meanwhile.
            before_present: &|| window.pre_present_notify(),
        };
        let result = match &mut self.panels {
            Some(panels) => panels.present(&mut session.engine, presentation),
            None => session.engine.present_as(presentation),
        };
        let presented = match result {
            Ok(presented) => presented,
            Err(error) => {
                session.wishes.failures.push(error);
                return Ok(());
            }
        };
        self.recovery.note_frame(presented, &session.engine);
        if !presented {
            return Ok(());
        }
        if ticked {
            session.player.frame_took(started.elapsed(), Instant::now());
        }
        session
            .pacer
            .note_frame(&session.engine, effort, started.elapsed());
        if !matches!(effort, Effort::Draft(_)) {
            session.note_frame(started.elapsed());
        }
        self.session
            .announce_frame(size, self.corner(), effort, self.recovery.survived);
        Ok(())
    }

    /// Does what has come due, and says when to come back.
    fn catch_up(&mut self, window: &Window) -> Result<ControlFlow, Error> {
        if self.recovery.take_retry() && !self.occluded {
            self.draw(window)?;
        }
        let (session, now) = (&mut self.session, Instant::now());
        session.poll_dialog();
        session.poll_files().map_err(Error::Open)?;
        session.poll_picks();
        for failure in std::mem::take(&mut session.wishes.failures) {
            self.recovery.tolerate(failure, &session.engine)?;
            (session.wishes.redraw, session.wishes.resend_textures) = (true, true);
        }
        let title = session.title();
        if title != self.title {
            window.set_title(&title);
            self.title = title;
        }

        let is_seen = !self.occluded && platform::drawable_size(window).is_some();
        let animation = session
            .player
            .due(session.scene())
            .filter(|_| !session.picks.has_clicks());
        let repaint = self.panels.as_ref().and_then(Panels::repaint_at);
        // A frame that the window did not take is tried again by the recovery, at its own pace.
        let improvement = session
            .pacer
            .due(&session.engine, animation.is_some(), now)
            .filter(|_| self.recovery.retry_at().is_none() && !session.picks.has_clicks());
        let next_frame = animation
            .into_iter()
            .chain(repaint)
            .chain(improvement)
            .min()
            .filter(|_| is_seen);
        let is_due = session.wishes.redraw || next_frame.is_some_and(|due| due <= now);
        if is_due && !(session.pace.is_sluggish && session.picks.has_clicks()) {
            session.wishes.redraw = false;
            window.request_redraw();
        }
        let waiting = session.picks.waiting();
        if waiting.is_some_and(|waiting| waiting < SPIN_FOR_PICK) {
            return Ok(ControlFlow::Poll);
        }
        let wakes = next_frame
            .filter(|&due| due > now)
            .into_iter()
            .chain(waiting.map(|_| now + POLL_INTERVAL))
            .chain(self.recovery.retry_at());
        Ok(wakes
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
        if self.end.is_err() || self.session.wishes.quit {
            event_loop.exit();
        }
    }
}

/// Sizes the view to what the margins leave of the window, shrinking them until that is at least a pixel.
fn fit(
    session: &mut Session,
    window: [u32; 2],
    [near, far]: &mut [[u32; 2]; 2],
) -> Result<(), Error> {
    *near = [0, 1].map(|axis| near[axis].min(window[axis] - 1));
    let size = [0, 1].map(|axis| {
        (window[axis] - near[axis])
            .saturating_sub(far[axis])
            .clamp(1, MAX_IMAGE_SIDE)
    });
    Ok(session.engine.set_size(size)?)
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_some() {
            return;
        }
        match platform::open(
            event_loop,
            &self.title,
            self.size_unit,
            &mut self.session.engine,
            &mut self.recovery,
        ) {
            Ok(window) => {
                self.panels = self.session.has_ui.then(|| Panels::new(&window));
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
        self.session.files.cancel();
        self.panels = None;
        let finished =
            std::mem::replace(&mut self.session.engine, Engine::new(Scene::new())).finish();
        if self.end.is_ok() {
            self.end = finished.map_err(Error::from);
        }
    }
}

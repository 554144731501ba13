//! A window for a library user's scene and handlers, with no panels.

use std::sync::Arc;
use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::NamedKey;
use winit::window::WindowId;

use super::platform::{self, POLL_INTERVAL};
use super::{Error, Frame, Presenter};
use crate::interact::{Button, CameraControl, Event, EventKind, Input, Target};

use crate::scene::Scene;
use crate::{Engine, Pixel, Pointer};

type FrameHandler = Box<dyn FnMut(&mut Engine, f64)>;

/// Shows a scene and calls your handlers. Animations play, the wheel zooms, and Escape closes the window.
/// A drag that no handler takes moves the camera: the left button orbits and the others pan.
///
/// ```no_run
/// use vkpick::interact::{EventKind, Target};
/// use vkpick::{SelectMode, viewer::Window};
///
/// Window::new(vkpick::formats::load("model.glb")?)
///     .on(Target::Scene, EventKind::Click, |event, engine| {
///         println!("{:?}", event.hit);
///         engine.select(SelectMode::Replace, event.object().as_slice());
///     })
///     .run()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "the window opens in `run`"]
pub struct Window {
    engine: Engine,
    pointer: Pointer,
    title: String,
    size: Size,
    on_frame: Option<FrameHandler>,
}

impl Window {
    /// A window of 1280x720 logical pixels on the scene's default camera.
    pub fn new(scene: Scene) -> Self {
        let engine = Engine::new(scene);
        Self {
            size: LogicalSize::<u32>::from(engine.view().size()).into(),
            ..Self::with_engine(engine)
        }
    }

    /// A window with the size in physical pixels, camera, look and device of an engine that you have set up.
    pub fn with_engine(engine: Engine) -> Self {
        Self {
            size: PhysicalSize::<u32>::from(engine.view().size()).into(),
            engine,
            pointer: Pointer::new(),
            title: "vkpick".into(),

            on_frame: None,
        }
    }

    /// Sets the title.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ..self
        }
    }

    /// Adds a handler, as [`Pointer::on`] does.
    pub fn on(
        mut self,
        target: impl Into<Target>,
        kind: EventKind,
        handler: impl FnMut(&mut Event, &mut Engine) + 'static,
    ) -> Self {
        self.pointer.on(target, kind, handler);
        self
    }

    /// Uses a pointer that you have set up, in place of the handlers added so far.
    pub fn pointer(self, pointer: Pointer) -> Self {
        Self { pointer, ..self }
    }

    /// Draws without pause, and calls this before each frame with the seconds since the window opened.
    pub fn on_frame(self, handler: impl FnMut(&mut Engine, f64) + 'static) -> Self {
        Self {
            on_frame: Some(Box::new(handler)),
            ..self
        }
    }

    /// Opens the window, and returns when it is closed. Call it once in a program, on the main thread.
    pub fn run(self) -> Result<(), Error> {
        let event_loop = platform::event_loop()?;
        let control = CameraControl {
            up: self.engine.look().up,
            ..CameraControl::default()
        };

        let mut app = App {
            setup: self,
            window: None,
            control,
            cursor: Pixel::default(),
            presenter: Presenter::default(),
            improves_at: None,
            opened: Instant::now(),
            end: Ok(()),
        };
        event_loop
            .run_app(&mut app)
            .map_err(|error| Error::WindowSystem(error.to_string()))?;
        app.end
    }
}

struct App {
    setup: Window,
    window: Option<Arc<winit::window::Window>>,
    control: CameraControl,
    cursor: Pixel,
    presenter: Presenter,
    /// When another frame of the same view will look better.
    improves_at: Option<Instant>,
    opened: Instant,
    end: Result<(), Error>,
}

impl App {
    fn handle(
        &mut self,
        window: &winit::window::Window,
        event: &WindowEvent,
    ) -> Result<(), crate::Error> {
        let Window {
            engine, pointer, ..
        } = &mut self.setup;
        if let Some(input) = platform::pointer_input(event) {
            if let Input::Move(at) = input {
                self.cursor = at;
            }
            self.presenter.note_input();
            pointer.set_scale_factor(window.scale_factor());
            pointer.input(engine, input)?;
            window.request_redraw();
        } else if let Some(factor) = platform::zoom_factor(event) {
            engine.set_camera(self.control.zoom(engine.view(), self.cursor, None, factor))?;
            self.presenter.note_steering();
            window.request_redraw();
        } else if let WindowEvent::Resized(_) = event {
            window.request_redraw();
        } else if let WindowEvent::RedrawRequested = event {
            self.draw(window)?;
        }
        Ok(())
    }

    fn draw(&mut self, window: &winit::window::Window) -> Result<(), crate::Error> {
        let Some(size) = platform::drawable_size(window) else {
            return Ok(());
        };
        let Window {
            engine,
            pointer,
            on_frame,
            ..
        } = &mut self.setup;
        let seconds = self.opened.elapsed().as_secs_f64();
        let is_animated = engine.scene().is_animated();
        if is_animated {
            engine.scene_mut().set_time(Some(seconds));
        }
        if let Some(on_frame) = on_frame {
            on_frame(engine, seconds);
            pointer.refresh();
        }
        engine.set_size(size)?;
        let presented = self
            .presenter
            .present(engine, Frame::new(size), || window.pre_present_notify())?;
        self.improves_at = self
            .presenter
            .improves_at(engine, is_animated, Instant::now());
        if presented.is_some() && (is_animated || on_frame.is_some()) {
            window.request_redraw();
        }
        Ok(())
    }

    fn dispatch(&mut self, window: &winit::window::Window) -> Result<(), crate::Error> {
        let Window {
            engine, pointer, ..
        } = &mut self.setup;
        let (was_waiting, unhandled) = (pointer.is_waiting(), pointer.dispatch(engine)?);
        for drag in unhandled
            .iter()
            .filter(|event| event.kind == EventKind::Drag)
        {
            let steer = if drag.button == Some(Button::Left) {
                CameraControl::orbit
            } else {
                CameraControl::pan
            };
            engine.set_camera(steer(&self.control, engine.view(), drag.from, drag.at))?;
            self.presenter.note_steering();
        }
        if was_waiting {
            window.request_redraw();
        }
        Ok(())
    }

    /// A window without area is drawn when it gets one.
    fn retry_at(&self) -> Option<Instant> {
        platform::drawable_size(self.window.as_ref()?).and(self.presenter.retry_at())
    }

    fn with_window(
        &mut self,
        event_loop: &ActiveEventLoop,
        work: impl FnOnce(&mut Self, &winit::window::Window) -> Result<(), crate::Error>,
    ) {
        let Some(window) = self.window.clone().filter(|_| !event_loop.exiting()) else {
            return;
        };
        if let Err(error) = work(self, &window) {
            self.end = self
                .presenter
                .tolerate(error, &self.setup.engine)
                .map_err(Error::from)
                .inspect_err(|_| event_loop.exit());
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_none() {
            let opened = platform::open(
                event_loop,
                &self.setup.title,
                self.setup.size,
                &mut self.setup.engine,
                &mut self.presenter,
            );
            self.end = opened
                .map(|window| self.window = Some(window))
                .inspect_err(|_| event_loop.exit());
            self.opened = Instant::now();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::KeyboardInput { event, .. } if event.logical_key == NamedKey::Escape => {
                event_loop.exit()
            }
            _ => self.with_window(event_loop, |app, window| app.handle(window, &event)),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.with_window(event_loop, Self::dispatch);
        if self.retry_at().is_some_and(|due| due <= Instant::now()) {
            self.with_window(event_loop, Self::draw);
        }
        if let Some(window) = &self.window
            && self
                .improves_at
                .take_if(|due| *due <= Instant::now())
                .is_some()
        {
            window.request_redraw();
        }
        let poll_at = self
            .setup
            .pointer
            .is_waiting()
            .then(|| Instant::now() + POLL_INTERVAL);
        let wake_at = poll_at
            .into_iter()
            .chain(self.retry_at())
            .chain(self.improves_at)
            .min();
        event_loop.set_control_flow(wake_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The swapchain must go while the connection to the window system is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        let finished =
            std::mem::replace(&mut self.setup.engine, Engine::new(Scene::new())).finish();
        if self.end.is_ok() {
            self.end = finished.map_err(Error::from);
        }
    }
}

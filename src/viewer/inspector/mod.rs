//! The command's window: a scene with panels and tools around it.
//!
//! `app` runs the event loop and `session` holds what the user works on. Keys, menus and the mouse all go through
//! the table in `bindings`; `ui` draws the panels, and `drawing` what lies over the scene. `elements`, `sections`,
//! `measure`, `appearance` and `history` each hold one part of the work, and know nothing of the session.

mod actions;
mod app;
mod appearance;
mod bindings;
mod dialog;
mod drawing;
mod elements;
mod events;
mod export;
mod history;
mod loading;
mod measure;
mod mouse;
mod numbers;
mod outline;
mod pace;
mod picks;
mod playback;
mod sections;
mod selection;
mod session;
mod sight;
mod theme;
mod ui;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;

use super::{Error, platform};
use crate::formats::Loader;
use crate::scene::{Camera, Environment, Scene};
use crate::{ColorBy, Look, Method, Options};

type AnyError = Box<dyn std::error::Error + Send + Sync>;
type Prepare = dyn Fn(Scene) -> Result<Scene, AnyError> + Send + Sync;
type ChooseCamera = dyn Fn(&Scene, [u32; 2]) -> Result<Camera, AnyError>;

/// Wakes the event loop from another thread.
type Wake = Arc<dyn Fn() + Send + Sync>;

/// What the command line says of the window.
pub(crate) struct ViewerOptions {
    /// A ready-made scene. Without one, `files` are loaded in the background.
    pub scene: Option<Scene>,
    pub files: Vec<PathBuf>,
    pub loader: Loader,
    /// For the files that are opened later.
    pub plain_loader: Loader,
    /// Finishes `scene`, or each load of `files`.
    pub prepare: Box<Prepare>,
    /// The first camera, for the scene's part of the window.
    pub camera: Box<ChooseCamera>,
    pub size: [u32; 2],
    /// A size that the user chose is in physical pixels, and the default in logical ones.
    pub is_size_chosen: bool,
    pub engine: Options,
    pub look: Look,
    /// The look's, with the name that it was asked for by.
    pub environment: Option<(String, Environment)>,
    pub color_by: Option<ColorBy>,
    /// Stands in for each scene's own up axis.
    pub up: Option<glam::DVec3>,
    pub method: Method,
    pub radius: Option<f64>,
    pub no_ui: bool,
    pub print_events: bool,
    pub watch: bool,
    pub show_proxies: bool,
    /// Whether animations start by themselves.
    pub play: bool,
    /// The options that, with `files`, name the scene on a command line.
    pub scene_args: Vec<String>,
}

/// Opens the window, and returns when it is closed.
pub(crate) fn run(options: ViewerOptions) -> Result<(), Error> {
    let event_loop = platform::event_loop()?;
    let proxy = event_loop.create_proxy();
    // Sending fails only once the loop has ended.
    let mut app = app::App::new(options, Arc::new(move || _ = proxy.send_event(())))?;
    event_loop
        .run_app(&mut app)
        .map_err(|error| Error::WindowSystem(error.to_string()))?;
    app.end
}

//! What the command line says of the window.

use std::path::PathBuf;

use vkpick::scene::Scene;
use vkpick::{Method, Options};

use crate::review::Review;

pub struct Launch {
    /// The first scene, with its view and its look.
    pub review: Review,
    /// The scene file that it came from.
    pub path: Option<PathBuf>,
    /// A ready-made scene, which stands in for the review's models.
    pub given: Option<Scene>,
    /// In physical pixels.
    pub window_size: Option<[u32; 2]>,
    pub engine: Options,
    pub samples: u32,
    pub method: Method,
    pub radius: Option<f64>,
    pub has_ui: bool,
    pub print_events: bool,
    pub watch: bool,
    pub show_proxies: bool,
    /// Whether animations start by themselves.
    pub autoplay: bool,
}

//! Why a window could not open or go on.

use crate::scene::SceneError;

/// Why a window could not open or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no window system to connect to. The text says what was tried.
    #[error(
        "cannot open a window, as {0}: run this in a desktop session or under xvfb-run, or use `vkpick pick` or `vkpick render`, which need no display"
    )]
    NoDisplay(String),
    /// The window system refused something.
    #[error("the window system failed: {0}")]
    WindowSystem(String),
    /// The engine failed, and could not recover.
    #[error(transparent)]
    Engine(#[from] crate::Error),
    /// The first scene could not be loaded or set up.
    #[error(transparent)]
    Open(Box<dyn std::error::Error + Send + Sync>),
}

impl From<SceneError> for Error {
    fn from(error: SceneError) -> Self {
        Self::Engine(error.into())
    }
}

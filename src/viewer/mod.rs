//! Windows: a ready one for your scene and handlers, and a [`Presenter`] for an event loop of your own.

mod effort;
mod error;
mod overlay;
pub(crate) mod platform;
mod presenter;
mod recovery;
mod window;

pub use error::Error;
pub use overlay::{Overlay, OverlayVertex};
pub use presenter::{Frame, Presented, Presenter};
pub use window::Window;

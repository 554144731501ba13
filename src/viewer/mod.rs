//! Windows: a plain one for your own scene and handlers, and the command's inspector.

mod effort;
mod error;
#[cfg(feature = "cli")]
mod inspector;
mod platform;
mod recovery;
mod window;

pub use error::Error;
#[cfg(feature = "cli")]
pub(crate) use inspector::{ViewerOptions, run};
pub use window::Window;

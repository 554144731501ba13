//! The safe front door: holds a scene and a view, and sends each query to its method.

mod cpu;
mod decode;
mod error;
mod images;
mod jobs;
mod options;
mod pointer;
#[cfg(feature = "cli")]
mod proof;
mod queries;
mod selection;
mod state;
mod tickets;
#[cfg(feature = "viewer")]
mod window;

pub use error::Error;
pub use images::{Image, Masks};
pub use options::Options;
pub use pointer::Pointer;
pub use state::Engine;
pub use tickets::{Highlight, Reply, Status, Ticket};

//! The safe front door: holds a scene and a view, and sends each query to its method.

mod batch;
mod cpu;
mod decode;
mod error;
mod images;
mod jobs;
mod looks;
mod pointer;
#[cfg(feature = "cli")]
mod proof;
mod queries;
mod queue;
mod rendered;
mod selection;
mod state;
mod tickets;
mod viewports;
#[cfg(feature = "viewer")]
mod window;

pub use batch::BatchView;
pub use cpu::RayCaster;
pub use error::Error;
pub use images::{Image, Masks};
pub use pointer::Pointer;
pub use queue::PickQueue;
pub use rendered::{Coverage, Rendered};
pub use state::Engine;
pub use tickets::{Highlight, Reply, Status, Ticket};
pub use viewports::ViewportId;

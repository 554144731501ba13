//! What comes from the disk, and what goes to it.

pub mod dialog;
pub mod export;
pub mod loading;
pub mod recent;
pub mod typed_path;
mod watch;

use std::sync::Arc;

/// Wakes the event loop from another thread.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

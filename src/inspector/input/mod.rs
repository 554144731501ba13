//! Keys and the mouse.

mod action;
pub mod bindings;
mod mouse;

pub use action::{Action, Side};
pub use mouse::Mouse;

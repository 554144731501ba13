//! Pointer events and camera control. No window types and no Vulkan.
//!
//! Raw [`Input`] becomes gestures, gestures wait in order for their picks and become [`Event`]s, and events bubble
//! to handlers. `vkpick::Pointer` drives all of that; [`CameraControl`] turns drags into camera moves.

mod camera;
mod event;
mod gesture;
mod handlers;
mod router;

pub use camera::{CameraControl, Rotation};
pub use event::{Button, Event, EventKind, Input, Modifiers, Target};
pub use gesture::{Gesture, Gestures, Grip};
pub(crate) use handlers::Handlers;
pub(crate) use router::{Found, Router};

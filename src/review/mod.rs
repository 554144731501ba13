//! Scene files (`.vkpick`): some models, a view of them, and all that a reviewer has done with them.
//!
//! `schema` is the format, and `storage` reads and writes it. `identity` names parts in a way that outlasts changes to
//! a model. `arrangement` hides and moves them, with `moves` to add the moves up. `opening` applies a whole review to a
//! scene that was just loaded.

mod arrangement;
mod identity;
mod moves;
mod opening;
mod schema;
mod storage;

pub use arrangement::Arrangement;
pub use opening::{Baseline, Opened, open};
pub use schema::{MAX_EXPLODE, Measurement, MeasurementKind, Model, Note, Pin, Review, SavedView};
pub use storage::{EXTENSION, is_review, read, write};

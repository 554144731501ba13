//! The measuring tools.
//!
//! `snap` turns the pointer into an *anchor*: a point, an edge or a face. `ruler` gathers anchors until they make a
//! `measurement`, which is plain data that outlasts the tool.

mod angle;
mod measurement;
mod ruler;
mod snap;

pub(super) use measurement::{Figure, Measurement};
pub(super) use ruler::{Gauge, Ruler};
pub(super) use snap::{Anchor, AnchorKind, Probe};

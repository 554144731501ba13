//! The passes that make a picture of the visibility buffer.

mod element_highlights;
mod highlights;
mod id_view;
mod shading;

pub(crate) use element_highlights::ElementHighlights;
pub(super) use highlights::{HighlightPass, mark_outlines, queue_silhouettes};
pub(crate) use highlights::{Highlights, Source};
pub(super) use id_view::{draw_debug_ids, show_ids};
pub(super) use shading::{Samples, add_sample, blend, composite, draw_edges, shade};

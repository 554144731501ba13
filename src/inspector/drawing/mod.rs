//! Paints things of the scene over its picture, with egui's shapes. It knows nothing of panels or windows, so that a
//! screenshot can use it too.

mod bidi;
mod canvas;
pub mod dimensions;
pub mod handles;
pub mod legend;
mod marks;
pub mod notes;
mod raster;

pub use bidi::set_in_reading_order;
pub use canvas::{Canvas, SHADOW};
pub use marks::Marks;
pub use raster::paint_onto;

//! Pixels, IDs, queries and hits: the words that every layer shares. No Vulkan.

#[cfg(feature = "engine")]
mod elements;
#[cfg(feature = "engine")]
mod hit;
mod pixel;
mod polygon;
#[cfg(feature = "engine")]
mod question;
#[cfg(feature = "engine")]
mod region;
#[cfg(feature = "engine")]
mod select;

#[cfg(feature = "engine")]
pub(crate) use elements::Part;
#[cfg(feature = "engine")]
pub use elements::{ElementSet, Level, Snap};
#[cfg(feature = "engine")]
pub(crate) use hit::HitSource;
#[cfg(feature = "engine")]
pub use hit::{Answer, Hit, ObjectId, Vertices};
pub use pixel::{Pixel, Rect};
pub(crate) use polygon::fill_polygon;
#[cfg(feature = "engine")]
pub use question::{Filter, Method, Query};
#[cfg(feature = "engine")]
pub(crate) use question::{Snapping, Target};
#[cfg(feature = "engine")]
pub(crate) use region::PixelSet;
#[cfg(feature = "engine")]
pub use region::Region;
#[cfg(feature = "engine")]
pub use select::SelectMode;

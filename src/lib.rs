//! Exact object picking for Vulkan.

#[cfg(feature = "engine")]
pub mod demo;
#[cfg(feature = "engine")]
pub mod formats;
mod query;
#[cfg(feature = "viewer")]
mod report;
#[cfg(feature = "engine")]
pub mod scene;
#[cfg(feature = "engine")]
mod spatial;

#[cfg(feature = "engine")]
pub use glam;
#[cfg(feature = "engine")]
pub use query::{Answer, Filter, Hit, Method, ObjectId, Query, Region, SelectMode};
pub use query::{Pixel, Rect};
#[cfg(feature = "engine")]
pub use spatial::Volume;

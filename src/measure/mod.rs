//! Measures what was picked: distances and angles, bores, walls, areas and volumes. All are in the file's units.
//!
//! ```
//! use vkpick::glam::DVec3;
//! use vkpick::measure::Feature;
//!
//! let floor = Feature::Face { point: DVec3::ZERO, normal: DVec3::Y };
//! let rafter = Feature::Edge([DVec3::new(0.0, 2.0, 0.0), DVec3::new(1.0, 3.0, 0.0)]);
//! let [from, to] = floor.nearest_points(&rafter);
//! assert_eq!(from.distance(to), 2.0);
//! assert!((floor.angle_to(&rafter).unwrap() - 45.0).abs() < 1e-9);
//! ```

mod bore;
mod circle;
mod edge;
mod feature;
mod size;
mod wall;

pub(crate) use bore::bore;
pub use circle::Circle;
pub use edge::Curve;
pub(crate) use edge::curve;
pub use feature::Feature;
pub use size::{Size, size};
pub(crate) use wall::wall;

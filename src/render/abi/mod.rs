//! The records and constants that Rust shares with GLSL.

mod records;

pub(crate) use constants::*;
pub(crate) use records::*;

use crate::query::Rect;

/// `shaders/abi/constants.glsl`, which documents them.
#[allow(dead_code, reason = "some are only for shaders")]
mod constants {
    include!(concat!(env!("OUT_DIR"), "/constants.rs"));
}

const _: () = assert!(MAX_PLANES as usize == crate::scene::MAX_SECTIONS + 6);
const _: () = assert!(CLUSTER_SIZE == crate::scene::CLUSTER_SIZE);

const _: () = assert!(MOST_SAMPLED_IMAGES == crate::gpu::TABLE_CAPACITY);
const _: () = assert!(SAMPLER_COUNT == crate::gpu::SAMPLER_COUNT);

/// The features that change where a vertex is on screen.
pub const POSE_FEATURES: u32 = FEATURE_KEYFRAMES
    | FEATURE_RIGS
    | FEATURE_GPU_TRANSFORMS
    | FEATURE_LINES
    | FEATURE_POINTS
    | FEATURE_ORTHOGRAPHIC
    | FEATURE_MANY_VIEWS;
/// Those that change which pixels an element covers.
pub const COVERAGE_FEATURES: u32 = POSE_FEATURES
    | FEATURE_CUTOUTS
    | FEATURE_TRANSPARENCY
    | FEATURE_COLOR_MAPS
    | FEATURE_COLORS
    | FEATURE_TRANSMISSION
    | FEATURE_SECTIONS;
/// Those that change its colour.
pub const SHADING_FEATURES: u32 = POSE_FEATURES
    | FEATURE_COLOR_MAPS
    | FEATURE_OTHER_MAPS
    | FEATURE_NORMALS
    | FEATURE_COLORS
    | FEATURE_TRANSMISSION
    | FEATURE_MAPS_IN_BUFFERS
    | FEATURE_ENVIRONMENTS
    | FEATURE_COLORING
    | FEATURE_EDGES
    | FEATURE_WIREFRAME;

/// The union of the bits whose condition holds.
pub fn flags<const N: usize>(bits: [(u32, bool); N]) -> u32 {
    let set = bits.into_iter().filter(|&(_, is_set)| is_set);
    set.fold(0, |all, (bit, _)| all | bit)
}

/// A position as two single-precision parts, whose sum has nearly all of its precision.
pub fn split(position: glam::DVec3) -> (glam::Vec3, glam::Vec3) {
    let high = position.as_vec3();
    (high, (position - high.as_dvec3()).as_vec3())
}

/// A rectangle as shaders take it: its first pixel, then its last.
pub fn area_record(area: Rect) -> [i32; 4] {
    [area.min().x, area.min().y, area.max().x, area.max().y]
}

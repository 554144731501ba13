//! The bits of the shaders' specialisation constant. Mirrors `scene.glsl`.

pub const KEYFRAMES: u32 = 1;
pub const RIGS: u32 = 2;
pub const WALKERS: u32 = 4;
pub const SPRITES: u32 = 8;
pub const ALPHA: u32 = 16;
pub const COLOR_MAPS: u32 = 32;
pub const OTHER_MAPS: u32 = 64;
pub const NORMALS: u32 = 128;
pub const COLORS: u32 = 256;
pub const SECTIONS: u32 = 512;
pub const WIREFRAME: u32 = 1024;
pub const SSAO: u32 = 2048;
pub const GRID: u32 = 4096;
pub const HIGHLIGHTS: u32 = 8192;
/// The vertex shader draws only from lists of triangles.
pub const ONLY_LISTS: u32 = 16_384;
/// The pixels that are shaded show no surface.
pub const ONLY_BACKDROP: u32 = 32_768;

/// All that changes where a triangle is.
pub const POSE: u32 = KEYFRAMES | RIGS | WALKERS | SPRITES;
/// All that changes which pixels it covers.
pub const COVERAGE: u32 = POSE | ALPHA | COLOR_MAPS | COLORS | SECTIONS;
/// All that changes its colour.
pub const SHADING: u32 = COVERAGE | OTHER_MAPS | NORMALS | WIREFRAME;

/// The union of the bits whose condition holds.
pub fn flags<const N: usize>(bits: [(u32, bool); N]) -> u32 {
    bits.into_iter()
        .filter(|&(_, set)| set)
        .fold(0, |all, (bit, _)| all | bit)
}

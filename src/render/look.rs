//! Options of the picture.

use glam::DVec3;

/// What the picture shows where there is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Background {
    /// Shades of grey.
    #[default]
    Gradient,
    /// One sRGB colour.
    Color([u8; 3]),
    /// Nothing. Smoothed edges and glass get their own colour and an alpha, so they fit on any image.
    Transparent,
}

/// How the picture looks. None of it changes a pick or a mask.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// Shows the pick pass's R32 ID attachment instead, one flat colour for each ID.
    pub debug_view: bool,
    /// Shows that attachment as an inset at the bottom right.
    pub id_inset: bool,
    /// Draws the triangles' edges on top.
    pub wireframe: bool,
    /// Darkens creases by screen-space ambient occlusion.
    pub ssao: bool,
    /// Draws a grid on the ground below the scene.
    pub grid: bool,
    /// Where the sky is, for the light and the grid.
    pub up: DVec3,
    /// What is behind the scene.
    pub background: Background,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            debug_view: false,
            id_inset: false,
            wireframe: false,
            ssao: false,
            grid: false,
            up: DVec3::Y,
            background: Background::Gradient,
        }
    }
}

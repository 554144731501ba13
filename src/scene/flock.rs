//! What the GPU needs to walk a crowd about: who walks, where they start, and the ground.

use std::ops::Range;

use glam::{DAffine3, DQuat, DVec3, Vec2};

/// The length of one simulation step, in seconds.
pub(crate) const FLOCK_STEP: f64 = 1.0 / 30.0;

/// A square of ground centred on the origin. Mirrors `ground_height` in `flock.comp`.
#[derive(Clone, Debug)]
pub(crate) struct HeightMap {
    /// Half the length of a side.
    pub reach: f32,
    /// How many cells lie along a side.
    pub cells: u32,
    /// `(cells + 1)²` heights, in rows along +X from -Z. Each cell is split between its +X and +Z corners.
    pub heights: Vec<f32>,
}

impl HeightMap {
    /// The height of the triangles at (x, z).
    pub fn height(&self, at: Vec2) -> f32 {
        let cells = self.cells as f32;
        let grid = ((at / self.reach + 1.0) * 0.5 * cells).clamp(Vec2::ZERO, Vec2::splat(cells));
        let cell = grid.floor().min(Vec2::splat(cells - 1.0));
        let Vec2 { x: u, y: v } = grid - cell;
        let corner = |x: u32, z: u32| {
            self.heights[((cell.y as u32 + z) * (self.cells + 1) + cell.x as u32 + x) as usize]
        };
        if u + v <= 1.0 {
            corner(0, 0) * (1.0 - u - v) + corner(1, 0) * u + corner(0, 1) * v
        } else {
            corner(1, 1) * (u + v - 1.0) + corner(1, 0) * (1.0 - v) + corner(0, 1) * (1.0 - u)
        }
    }
}

/// Where an agent is at time 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Start {
    /// x and z.
    pub position: Vec2,
    /// The turn about +Y, in radians, from facing +Z.
    pub heading: f32,
}

/// Objects that the GPU moves. Their transforms in the scene are those at time 0.
#[derive(Clone, Debug)]
pub(crate) struct Flock {
    /// The first agent's first object. The others follow without a gap.
    pub first_slot: u32,
    pub objects_per_agent: u32,
    pub starts: Vec<Start>,
    pub ground: HeightMap,
    /// How far apart agents like to be.
    pub spacing: f32,
    /// In world units a second.
    pub speed: f32,
}

impl Flock {
    pub fn slots(&self) -> Range<u32> {
        self.first_slot..self.first_slot + self.starts.len() as u32 * self.objects_per_agent
    }

    /// From an agent's own coordinates, in which it stands on the origin facing +Z, to the world at time 0.
    pub fn start_frame(&self, agent: usize) -> DAffine3 {
        let Start { position, heading } = self.starts[agent];
        let feet = DVec3::new(
            position.x.into(),
            self.ground.height(position).into(),
            position.y.into(),
        );
        DAffine3::from_rotation_translation(DQuat::from_rotation_y(heading.into()), feet)
    }
}

//! Light from all directions, for what is elsewhere called image-based lighting.
//!
//! The image is blurred in advance for several roughnesses, so a shader needs one look-up for a surface's reflection.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;

use super::{MAX_IMAGE_SIDE, SceneError, require};

/// The heights of the levels, for roughnesses from 0 to 1. A small image keeps its own size in the first.
const HEIGHTS: [usize; 6] = [1024, 64, 32, 16, 16, 16];
/// Up to this level, a texel is as wide as the reflection's blur, so shrinking the image is all that it takes.
const LAST_SHRUNK_LEVEL: usize = 1;

/// An equirectangular image of the light around a scene. A clone shares the pixels.
///
/// Its top row is straight up. Its middle is along +X, or along +Y if X is up.
///
/// ```
/// use vkpick::scene::{Environment, Scene};
///
/// let mut engine = vkpick::Engine::new(Scene::new());
/// // A blue sky over a dark ground.
/// let sky = Environment::new([1, 2], &[[0.4, 0.6, 1.0], [0.1, 0.1, 0.1]])?;
/// engine.look_mut().lighting.environment = Some(engine.add_environment(sky));
/// # Ok::<(), vkpick::Error>(())
/// ```
#[derive(Clone)]
pub struct Environment {
    pub(crate) levels: Arc<[Level]>,
}

/// An image that is twice as wide as high.
pub(crate) struct Level {
    pub height: usize,
    pub texels: Vec<Vec3>,
}

impl std::fmt::Debug for Environment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Environment").finish_non_exhaustive()
    }
}

impl Environment {
    /// The names of the [built-in](Self::built_in) environments.
    pub const BUILT_IN: &[&str] = &["daylight", "overcast", "sunset"];

    /// Takes linear RGB, row by row from the top. Under an even light of 1, a white surface shows as white.
    /// An image of more than 2048x1024 pixels is shrunk to that. What is negative or not finite counts as 0.
    pub fn new(size: [u32; 2], rgb: &[[f32; 3]]) -> Result<Self, SceneError> {
        let [width, height] = size.map(|side| side as usize);
        require!(
            size.iter().all(|side| (1..=MAX_IMAGE_SIDE).contains(side)),
            "the environment is {width}x{height}, but each side must be from 1 to {MAX_IMAGE_SIDE} pixels"
        );
        require!(
            rgb.len() == width * height,
            "a {width}x{height} environment needs {} pixels, not {}",
            width * height,
            rgb.len()
        );
        let usable = |value: f32| {
            if value.is_finite() {
                value.clamp(0.0, 1e12)
            } else {
                0.0
            }
        };
        let first_height = height
            .max(width / 2)
            .next_power_of_two()
            .clamp(HEIGHTS[1], HEIGHTS[0]);
        Ok(Self::of(Level::resampled(
            [width, height],
            first_height,
            |index| Vec3::from(rgb[index]).map(usable),
        )))
    }

    /// One of [`BUILT_IN`](Self::BUILT_IN). Each is a sky over level ground.
    pub fn built_in(name: &str) -> Option<Self> {
        let sky = match name {
            "daylight" => Sky {
                zenith: [0.16, 0.3, 0.62],
                horizon: [0.62, 0.7, 0.78],
                sun: [0.9, 0.83, 0.7],
                elevation: 0.85,
            },
            "overcast" => Sky {
                zenith: [1.0, 1.0, 1.03],
                horizon: [0.5, 0.52, 0.56],
                sun: [0.0; 3],
                elevation: 1.0,
            },
            "sunset" => Sky {
                zenith: [0.1, 0.16, 0.36],
                horizon: [0.8, 0.45, 0.28],
                sun: [1.0, 0.55, 0.24],
                elevation: 0.2,
            },
            _ => return None,
        };
        const HEIGHT: usize = 256;
        let texels = (0..2 * HEIGHT * HEIGHT)
            .map(|index| sky.light(direction(HEIGHT, index)))
            .collect();
        Some(Self::of(Level {
            height: HEIGHT,
            texels,
        }))
    }

    fn of(sharp: Level) -> Self {
        let small = sharp.shrunk(HEIGHTS[LAST_SHRUNK_LEVEL]);
        let source = small.shrunk(HEIGHTS[LAST_SHRUNK_LEVEL + 1]);
        let mut levels = vec![sharp, small];
        for (number, &height) in HEIGHTS.iter().enumerate().skip(levels.len()) {
            levels.push(source.blurred(height, number as f32 / (HEIGHTS.len() - 1) as f32));
        }
        Self {
            levels: levels.into(),
        }
    }
}

/// The direction of a texel's centre: along the image's middle, to the right of that, and up.
fn direction(height: usize, index: usize) -> Vec3 {
    let width = 2 * height;
    let turn = ((index % width) as f32 + 0.5) / width as f32 * TAU - PI;
    let (across, up) = (((index / width) as f32 + 0.5) / height as f32 * PI).sin_cos();
    Vec3::new(across * turn.cos(), across * turn.sin(), up)
}

impl Level {
    /// Each texel is the mean of the pixels that it overlaps, by area. So even a tiny sun keeps its energy.
    fn resampled(size: [usize; 2], height: usize, pixel: impl Fn(usize) -> Vec3 + Sync) -> Self {
        let width = 2 * height;
        let texel = |index: usize| {
            let mut sum = Vec3::ZERO;
            for (row, row_share) in overlaps(index / width, height, size[1]) {
                for (column, share) in overlaps(index % width, width, size[0]) {
                    sum += pixel(row * size[0] + column) * (row_share * share);
                }
            }
            sum
        };
        let texels = (0..width * height).into_par_iter().map(texel).collect();
        Self { height, texels }
    }

    fn shrunk(&self, height: usize) -> Self {
        Self::resampled([2 * self.height, self.height], height, |index| {
            self.texels[index]
        })
    }

    /// Convolves with GGX's lobe as it is seen head on. At a roughness of 1, that is a matt surface's cosine.
    fn blurred(&self, height: usize, roughness: f32) -> Self {
        let alpha_squared = roughness.powi(4);
        let sources: Vec<_> = (0..self.texels.len())
            .map(|index| direction(self.height, index))
            .collect();
        let texel = |index| {
            let normal = direction(height, index);
            let (mut sum, mut total) = (Vec3::ZERO, 0.0);
            for (source, light) in sources.iter().zip(&self.texels) {
                let cosine = normal.dot(*source).max(0.0);
                let spread = (1.0 + cosine) / 2.0 * (alpha_squared - 1.0) + 1.0;
                // Texels shrink toward the poles.
                let solid_angle = source.truncate().length();
                let weight = cosine * solid_angle / (spread * spread);
                sum += *light * weight;
                total += weight;
            }
            sum / total
        };
        let texels = (0..2 * height * height)
            .into_par_iter()
            .map(texel)
            .collect();
        Self { height, texels }
    }
}

/// The cells of a row of `old_count` that one of `count` overlaps, each with its share of that one.
fn overlaps(cell: usize, count: usize, old_count: usize) -> impl Iterator<Item = (usize, f32)> {
    // In units of which the whole row has `count * old_count`.
    let (start, end) = (cell * old_count, (cell + 1) * old_count);
    (start / count..end.div_ceil(count)).map(move |old| {
        let length = end.min((old + 1) * count) - start.max(old * count);
        (old, length as f32 / old_count as f32)
    })
}

struct Sky {
    zenith: [f32; 3],
    horizon: [f32; 3],
    /// What a white surface that faces the sun shows of it.
    sun: [f32; 3],
    /// The sun's, in radians.
    elevation: f32,
}

impl Sky {
    fn light(&self, direction: Vec3) -> Vec3 {
        /// The sun is a soft spot about this many radians wide, so that it spans several texels.
        const SUN_RADIUS: f32 = 0.04;
        const SUN_TURN: f32 = 0.9;
        const GROUND: Vec3 = Vec3::new(0.2, 0.18, 0.15);
        let (zenith, horizon, sun) = (
            Vec3::from(self.zenith),
            Vec3::from(self.horizon),
            Vec3::from(self.sun),
        );
        let (up, across) = self.elevation.sin_cos();
        let to_sun = Vec3::new(across * SUN_TURN.cos(), across * SUN_TURN.sin(), up);
        let radii = direction.distance(to_sun) / SUN_RADIUS;
        let disc = sun * (-radii * radii).exp() / (SUN_RADIUS * SUN_RADIUS);
        let sky = horizon.lerp(zenith, direction.z.max(0.0).sqrt()) + disc;
        let ground = GROUND * (zenith.midpoint(horizon) + sun * up);
        ground.lerp(sky, (direction.z * 30.0 + 0.5).clamp(0.0, 1.0))
    }
}

//! What is drawn: a block of cubes that hide one another, and a camera that slides past it.

use ash::vk;

pub const SIZE: vk::Extent2D = vk::Extent2D {
    width: 320,
    height: 200,
};
pub const CUBE_COUNT: u32 = 120;
/// Of the sphere around a cube.
pub const CUBE_RADIUS: f32 = HALF_SIDE * 1.733;
const HALF_SIDE: f32 = 0.3;

/// Column-major.
pub type Matrix = [[f32; 4]; 4];

/// Each cube's ID and centre, in no order of depth.
pub fn cubes() -> impl Iterator<Item = (u32, [f32; 3])> {
    (1..=CUBE_COUNT).map(|id| {
        let place = id * 49 % CUBE_COUNT;
        (
            id,
            [
                (place % 8) as f32 - 3.5,
                (place / 8 % 5) as f32 - 2.0,
                -((place / 40) as f32),
            ],
        )
    })
}

pub fn cube_vertices() -> Vec<[f32; 3]> {
    let face = |index: usize| {
        [
            [-1.0, -1.0],
            [1.0, -1.0],
            [1.0, 1.0],
            [-1.0, -1.0],
            [1.0, 1.0],
            [-1.0, 1.0],
        ]
        .map(|[u, v]| {
            let mut corner =
                [if index < 3 { 1.0 } else { -1.0 }, u, v].map(|unit| unit * HALF_SIDE);
            corner.rotate_right(index % 3);
            corner
        })
    };
    (0..6).flat_map(face).collect()
}

/// A perspective view down -Z, with depth from 0 at the near plane to 1 at infinity.
pub fn clip_from_world(frame: u64) -> Matrix {
    let (eye_x, eye_z, near) = ((frame as f32 * 0.1).sin(), 6.0, 0.5);
    let (zoom_x, zoom_y) = (2.0 * SIZE.height as f32 / SIZE.width as f32, -2.0);
    [
        [zoom_x, 0.0, 0.0, 0.0],
        [0.0, zoom_y, 0.0, 0.0],
        [0.0, 0.0, -1.0, -1.0],
        [-eye_x * zoom_x, 0.0, eye_z - near, eye_z],
    ]
}

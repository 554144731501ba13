//! The one kind of mesh that the scenes are made of.

use std::f32::consts::{PI, TAU};

use serde_json::{Value, json};
use vkpick::glam::{Vec2, Vec3};

use crate::container::{Buffer, FLOAT};

const UNSIGNED_INT: u32 = 5125;

/// Returns the accessor's index.
pub fn add_positions(buffer: &mut Buffer, positions: &[Vec3]) -> usize {
    let positions = || positions.iter().copied();
    let accessor = buffer.add(positions(), "VEC3", FLOAT);
    let min = positions().fold(Vec3::MAX, Vec3::min);
    let max = positions().fold(Vec3::MIN, Vec3::max);
    buffer.set_range(accessor, &min.to_array(), &max.to_array());
    accessor
}

/// A grid of cells, each of two triangles, bent into shape.
pub struct Sheet {
    pub positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Sheet {
    /// `shape` takes the unit square.
    pub fn new([columns, rows]: [u32; 2], shape: impl Fn(Vec2) -> Vec3) -> Self {
        let grid = |columns: u32, rows: u32| {
            (0..rows).flat_map(move |y| (0..columns).map(move |x| (x, y)))
        };
        let position = |(x, y)| shape(Vec2::new(x as f32 / columns as f32, y as f32 / rows as f32));
        let cell = |(x, y): (u32, u32)| {
            let (near, far) = (y * (columns + 1) + x, (y + 1) * (columns + 1) + x);
            [[near, far, near + 1], [near + 1, far, far + 1]]
        };
        Self {
            positions: grid(columns + 1, rows + 1).map(position).collect(),
            triangles: grid(columns, rows).flat_map(cell).collect(),
        }
    }

    /// A fluted skittle, two units tall. Each `twist` gives another.
    pub fn figure(cells: [u32; 2], twist: f32) -> Self {
        Self::new(cells, |at| {
            let (angle, polar) = (at.x * TAU, at.y * PI);
            let radius = polar.sin()
                * (0.5 + 0.18 * (3.0 * polar).cos())
                * (1.0 + 0.25 * (4.0 * angle + twist).sin());
            Vec3::new(
                radius * angle.cos(),
                1.0 - polar.cos(),
                radius * angle.sin(),
            )
        })
    }

    /// A unit cube around the origin.
    pub fn cube() -> Self {
        let corner = |bits: u32| {
            Vec3::new(
                (bits & 1) as f32,
                (bits >> 1 & 1) as f32,
                (bits >> 2) as f32,
            ) - 0.5
        };
        let faces = [
            [0, 4, 6, 2],
            [1, 3, 7, 5],
            [0, 1, 5, 4],
            [2, 6, 7, 3],
            [0, 2, 3, 1],
            [4, 5, 7, 6],
        ];
        Self {
            positions: (0..8).map(corner).collect(),
            triangles: faces
                .into_iter()
                .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
                .collect(),
        }
    }

    pub fn mesh(&self, buffer: &mut Buffer, with_normals: bool) -> Value {
        let mut attributes = json!({"POSITION": add_positions(buffer, &self.positions)});
        if with_normals {
            let mut sums = vec![Vec3::ZERO; self.positions.len()];
            for corners in &self.triangles {
                let [a, b, c] = corners.map(|corner| self.positions[corner as usize]);
                corners
                    .iter()
                    .for_each(|&corner| sums[corner as usize] += (b - a).cross(c - a));
            }
            attributes["NORMAL"] = buffer
                .add(
                    sums.iter().map(|sum| sum.normalize_or(Vec3::Y)),
                    "VEC3",
                    FLOAT,
                )
                .into();
        }
        let indices = buffer.add(
            self.triangles.iter().flatten().copied(),
            "SCALAR",
            UNSIGNED_INT,
        );
        json!({"primitives": [{"attributes": attributes, "indices": indices}]})
    }
}

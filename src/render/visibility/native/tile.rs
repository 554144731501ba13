//! One tile's depths and winners.

use std::ops::Range;

use glam::{IVec2, Vec3A};

use super::Texel;
use super::camera::Camera;
use super::rule::{Footprint, PixelBox, pixel_centre};
use crate::query::Rect;
use crate::render::abi::SUBPIXELS;
use crate::scene::exact::wide_to_float;

/// In a box at least this wide, solving for the ends of each row costs less than testing every pixel.
const SOLVED_WIDTH: i32 = 12;

/// The element that a pixel shows. At one depth the greater wins, as with ranks.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Winner {
    pub slot: u32,
    pub element_index: u32,
}

pub(super) struct Tile {
    pub area: Rect,
    pub pixels: PixelBox,
    pub triangles_drawn: u64,
    depths: Vec<u32>,
    winners: Vec<Winner>,
}

impl Tile {
    pub fn new(area: Rect) -> Self {
        let [first, last] = [area.min(), area.max()].map(|pixel| IVec2::new(pixel.x, pixel.y));
        let count = area.pixel_count();
        Self {
            area,
            pixels: PixelBox { first, last },
            triangles_drawn: 0,
            depths: vec![0; count],
            winners: vec![Winner::default(); count],
        }
    }

    #[inline]
    fn index(&self, pixel: IVec2) -> usize {
        let within = pixel - self.pixels.first;
        (within.y * (self.pixels.last.x - self.pixels.first.x + 1) + within.x) as usize
    }

    /// Whether there are no pixels, or each already shows something strictly nearer than `depth`.
    #[inline]
    pub fn hides(&self, pixels: PixelBox, depth: u32) -> bool {
        let is_row_hidden = |y| {
            let row = &self.depths
                [self.index(pixels.first.with_y(y))..=self.index(pixels.last.with_y(y))];
            row.iter().fold(true, |all, &shown| all & (shown > depth))
        };
        pixels.is_empty() || (pixels.first.y..pixels.last.y + 1).all(is_row_hidden)
    }

    /// `sections` has a bit for each that crosses the triangle.
    #[inline]
    pub fn draw(&mut self, camera: &Camera, footprint: &Footprint, sections: u32, winner: Winner) {
        let Footprint { edges, pixels, .. } = footprint;
        let width = pixels.last.x - pixels.first.x + 1;
        if width >= SOLVED_WIDTH && self.hides(*pixels, nearest_depth(camera, footprint)) {
            return;
        }
        self.triangles_drawn += 1;
        let least = edges.map(|edge| edge.least_inside());
        let steps = edges.map(|edge| edge.normal.as_i64vec2() * i64::from(SUBPIXELS));
        let mut row_values = edges.map(|edge| edge.value_at(pixel_centre(pixels.first)));
        for y in pixels.first.y..pixels.last.y + 1 {
            let mut columns = 0..i64::from(width);
            if width >= SOLVED_WIDTH {
                for edge in 0..3 {
                    narrow(&mut columns, row_values[edge] - least[edge], steps[edge].x);
                }
            }
            let row_start = self.index(pixels.first.with_y(y));
            for column in columns {
                let values = [0, 1, 2].map(|edge| row_values[edge] + steps[edge].x * column);
                if (values[0] - least[0]) | (values[1] - least[1]) | (values[2] - least[2]) < 0 {
                    continue;
                }
                let pixel = IVec2::new(pixels.first.x + column as i32, y);
                let coordinates = if footprint.by_edges {
                    values.map(wide_to_float).into()
                } else {
                    from_middle(camera, pixel)
                };
                let nearness = footprint.nearness.at(coordinates);
                if sections == 0 || !camera.is_cut_away(sections, pixel, nearness) {
                    self.keep(
                        row_start + column as usize,
                        camera.depth_of(nearness),
                        winner,
                    );
                }
            }
            row_values = [0, 1, 2].map(|edge| row_values[edge] + steps[edge].y);
        }
    }

    #[inline]
    fn keep(&mut self, index: usize, depth: u32, winner: Winner) {
        let shown = self.depths[index];
        if depth > shown || (depth == shown && winner > self.winners[index]) {
            self.depths[index] = depth;
            self.winners[index] = winner;
        }
    }

    /// Fills the tile's rows of an image from each pixel's depth, which is 0 for nothing, and winner.
    pub fn write(&self, rows: Vec<&mut [Texel]>, mut texel: impl FnMut(u32, Winner) -> Texel) {
        let width = self.area.width() as usize;
        for ((row, depths), winners) in rows
            .into_iter()
            .zip(self.depths.chunks(width))
            .zip(self.winners.chunks(width))
        {
            for ((target, &depth), &winner) in row.iter_mut().zip(depths).zip(winners) {
                *target = texel(depth, winner);
            }
        }
    }
}

#[inline]
fn from_middle(camera: &Camera, pixel: IVec2) -> Vec3A {
    (pixel_centre(pixel) - camera.middle)
        .as_vec2()
        .extend(1.0)
        .into()
}

/// A depth that no fragment of the footprint is in front of.
fn nearest_depth(camera: &Camera, footprint: &Footprint) -> u32 {
    let Footprint {
        pixels,
        nearness: plane,
        ..
    } = footprint;
    // Rounding keeps a plane monotonic, so it is nearest at a corner of the box.
    let corner = IVec2::select(
        plane.slopes.truncate().cmpgt(glam::Vec2::ZERO),
        pixels.last,
        pixels.first,
    );
    let nearness = if footprint.by_edges {
        plane.most
    } else {
        plane.at(from_middle(camera, corner))
    };
    camera.depth_of(if camera.is_orthographic {
        nearness.min(0.0)
    } else {
        nearness
    })
}

/// Keeps the columns at which `start + step * column` is not negative.
#[inline]
fn narrow(columns: &mut Range<i64>, start: i64, step: i64) {
    match step.signum() {
        1 => columns.start = columns.start.max(-start.div_euclid(step)),
        -1 => columns.end = columns.end.min(start.div_euclid(-step) + 1),
        _ if start < 0 => columns.end = 0,
        _ => {}
    }
}

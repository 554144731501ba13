//! Paints a figure's skin: a tile for each part, coloured by where each texel lies on the body.

use image::{Rgb, RgbImage};
use vkpick::glam::{Vec2, Vec3};

use crate::figure::{Figure, Mark, Part, channels};

const TILES: u32 = 3;
const TILE: u32 = 160;
/// Keeps a tile's neighbours out of its smaller mipmaps.
const BORDER: f32 = 8.0;
pub const SIDE: u32 = TILES * TILE;

/// Where a place on a part lies in the skin, in texels.
pub fn texel(part: usize, place: Vec2) -> Vec2 {
    let tile = Vec2::new((part as u32 % TILES) as f32, (part as u32 / TILES) as f32);
    tile * TILE as f32 + BORDER + place * (TILE as f32 - 2.0 * BORDER)
}

pub fn paint_png(figure: &Figure) -> Vec<u8> {
    assert!(figure.parts.len() as u32 <= TILES * TILES);
    let image = RgbImage::from_fn(SIDE, SIDE, |x, y| {
        let index = (y / TILE * TILES + x / TILE) as usize;
        let (start, end) = (texel(index, Vec2::ZERO), texel(index, Vec2::ONE));
        let place = ((Vec2::new(x as f32, y as f32) + 0.5 - start) / (end - start))
            .clamp(Vec2::ZERO, Vec2::ONE);
        let color = figure
            .parts
            .get(index)
            .map_or(channels(figure.parts[0].color), |part| {
                color_at(part, place)
            });
        Rgb((color * 255.0)
            .round()
            .to_array()
            .map(|channel| channel as u8))
    });
    let mut png = Vec::new();
    let (compression, filter) = (
        image::codecs::png::CompressionType::Best,
        image::codecs::png::FilterType::Adaptive,
    );
    let encoder = image::codecs::png::PngEncoder::new_with_quality(&mut png, compression, filter);
    image
        .write_with_encoder(encoder)
        .expect("writing to memory cannot fail");
    png
}

fn color_at(part: &Part, place: Vec2) -> Vec3 {
    let cells = Vec2::new(part.sides as f32, (part.rings.len() - 1) as f32);
    let cell = (place * cells).floor().min(cells - 1.0);
    let (within, side, ring) = (place * cells - cell, cell.x as usize, cell.y as usize);
    let around = |ring: usize| {
        part.corner(ring, side)
            .lerp(part.corner(ring, side + 1), within.x)
    };
    let point = around(ring).lerp(around(ring + 1), within.y);
    let point = point.with_x(point.x.abs());
    part.marks.iter().fold(
        channels(part.color),
        |color, &Mark(centre, radii, paint)| {
            const SOFT_EDGE: f32 = 0.007;
            let radii = Vec3::from(radii);
            let depth =
                (1.0 - ((point - Vec3::from(centre)) / radii).length()) * radii.min_element();
            color.lerp(channels(paint), (depth / SOFT_EDGE + 0.5).clamp(0.0, 1.0))
        },
    )
}

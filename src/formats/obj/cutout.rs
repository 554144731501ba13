//! Bakes an MTL material's colour image and opacity image into one, as a material takes its alpha from its colour map.
//!
//! Maps that are placed alike are joined texel by texel. Otherwise both are resampled over a *window* of texture
//! coordinates: a stretch after which both repeat, or else all that the model uses.

use std::collections::HashMap;

use glam::{Affine2, Vec2};

use super::mtl::Channel;
use crate::formats::error::Result;
use crate::formats::job::Job;
use crate::scene::{Alpha, Scene, Texture, TextureId, TextureMap, Wrap};

/// The most texels across a window, unless an image itself has more.
const LARGEST_WINDOW: u32 = 4096;

#[derive(Clone, Copy)]
pub(super) struct Cutout {
    pub map: TextureMap,
    /// A mask, unless much of the image is half clear.
    pub alpha: Alpha,
}

/// What tells one use of an image from another: its clamping, and the bits of its transform.
type Key = (TextureId, bool, [u32; 6]);

fn key(map: TextureMap) -> Key {
    let transform = map.transform.to_cols_array().map(f32::to_bits);
    (map.texture, map.wrap[0] == Wrap::Clamp, transform)
}

/// The cutouts of one model. Materials with the same maps share one.
pub(super) struct Cutouts<'a> {
    uvs: &'a [Vec2],
    baked: HashMap<(Option<Key>, Key, Option<Channel>), Cutout>,
}

impl<'a> Cutouts<'a> {
    pub fn new(uvs: &'a [Vec2]) -> Self {
        Self {
            uvs,
            baked: HashMap::new(),
        }
    }

    pub fn get(
        &mut self,
        scene: &mut Scene,
        job: &Job,
        color: Option<TextureMap>,
        opacity: TextureMap,
        channel: Option<Channel>,
    ) -> Result<Cutout> {
        let is_placed_apart =
            |color: TextureMap| color.transform != opacity.transform || color.wrap != opacity.wrap;
        if color.is_some_and(is_placed_apart) {
            return self.baked(scene, job, color, opacity, channel);
        }
        let unplaced = |map: TextureMap| TextureMap::new(map.texture);
        let mut cutout = self.baked(scene, job, color.map(unplaced), unplaced(opacity), channel)?;
        cutout.map.transform = opacity.transform;
        cutout.map.wrap = opacity.wrap;
        Ok(cutout)
    }

    fn baked(
        &mut self,
        scene: &mut Scene,
        job: &Job,
        color: Option<TextureMap>,
        opacity: TextureMap,
        channel: Option<Channel>,
    ) -> Result<Cutout> {
        let key = (color.map(key), key(opacity), channel);
        if let Some(&known) = self.baked.get(&key) {
            return Ok(known);
        }
        let layer = |map: TextureMap| Layer {
            map,
            image: &scene.textures[map.texture],
        };
        let color = color.map(layer);
        let opacity = layer(opacity);
        let layers = [color.unwrap_or(opacity), opacity];
        let [across, down] = [0, 1].map(|axis| Window::of(&layers, axis, self.uvs));
        job.textures
            .claim(across.texels as usize * down.texels as usize, 4)?;

        let channel = channel.unwrap_or_else(|| usual_channel(color, opacity));
        let texture = bake(color, opacity, channel, [across, down])?;
        let alpha = mask_or_blend(&texture);
        let start = Vec2::new(across.start, down.start);
        let length = Vec2::new(across.length, down.length);
        let map = TextureMap {
            wrap: [across.wrap, down.wrap],
            transform: Affine2::from_scale(length.recip()) * Affine2::from_translation(-start),
            ..TextureMap::new(scene.add_texture(texture))
        };
        self.baked.insert(key, Cutout { map, alpha });
        Ok(Cutout { map, alpha })
    }
}

/// An image as a map places it. MTL only scales and shifts, so the two axes are independent.
#[derive(Clone, Copy)]
struct Layer<'a> {
    map: TextureMap,
    image: &'a Texture,
}

impl Layer<'_> {
    fn scale(&self, axis: usize) -> f32 {
        self.map.transform.matrix2.col(axis)[axis].abs()
    }

    /// The image's column or row that is nearest to each of the window's.
    fn nearest(&self, axis: usize, window: Window) -> Vec<usize> {
        let size = self.image.size()[axis] as f32;
        let texel = |index: u32| {
            let at = window.start + window.length * (index as f32 + 0.5) / window.texels as f32;
            let placed = self.map.transform.transform_point2(Vec2::splat(at))[axis];
            let wrapped = match self.map.wrap[axis] {
                Wrap::Clamp => placed,
                _ => placed.rem_euclid(1.0),
            };
            (wrapped * size).clamp(0.0, size - 1.0) as usize
        };
        (0..window.texels).map(texel).collect()
    }
}

/// The texture coordinates that a baked image covers along one axis.
#[derive(Clone, Copy)]
struct Window {
    start: f32,
    length: f32,
    wrap: Wrap,
    texels: u32,
}

impl Window {
    fn of(layers: &[Layer; 2], axis: usize, uvs: &[Vec2]) -> Self {
        let (start, length, wrap) = match shared_period(layers, axis) {
            Some(period) => (0.0, period, Wrap::Repeat),
            None => {
                let used = uvs
                    .iter()
                    .map(|uv| uv[axis])
                    .filter(|value| value.abs() < 1e6);
                let start = used.clone().fold(0.0, f32::min).floor();
                let end = used.fold(1.0, f32::max).ceil();
                (start, end - start, Wrap::Clamp)
            }
        };
        let texels_of = |layer: Layer| {
            let size = layer.image.size()[axis];
            let needed = (length * layer.scale(axis) * size as f32).round() as u32;
            needed.clamp(1, size.max(LARGEST_WINDOW))
        };
        Self {
            start,
            length,
            wrap,
            texels: texels_of(layers[0]).max(texels_of(layers[1])),
        }
    }
}

/// A stretch after which both layers repeat, if it is within a few tiles of the coarser one.
fn shared_period(layers: &[Layer; 2], axis: usize) -> Option<f32> {
    const MOST_TILES: u8 = 8;
    let [a, b] = layers.map(|layer| layer.scale(axis));
    let (coarse, fine) = (a.min(b), a.max(b));
    let repeats = layers
        .iter()
        .all(|layer| layer.map.wrap[axis] == Wrap::Repeat);
    if !repeats || coarse < 1e-6 {
        return None;
    }
    let mut periods = (1..=MOST_TILES).map(|tiles| f32::from(tiles) / coarse);
    periods.find(|period| (period * fine - (period * fine).round()).abs() < 1e-4)
}

/// Where the opacity is if the file does not say: in the alpha if there is any, else in the grey.
fn usual_channel(color: Option<Layer>, opacity: Layer) -> Channel {
    let has_alpha = texels(opacity.image).iter().any(|texel| texel[3] < 255);
    let is_color_image = color.is_some_and(|color| color.map.texture == opacity.map.texture);
    if has_alpha || is_color_image {
        Channel::Alpha
    } else {
        Channel::Green
    }
}

fn bake(
    color: Option<Layer>,
    opacity: Layer,
    channel: Channel,
    windows: [Window; 2],
) -> Result<Texture> {
    let size = windows.map(|window| window.texels);
    let mut rgba = vec![255; size[0] as usize * size[1] as usize * 4];
    let baked = rgba.as_chunks_mut::<4>().0;
    if let Some(color) = color {
        resample(color, windows, baked, |texel, source| *texel = source);
    }
    resample(
        opacity,
        windows,
        baked,
        |texel, [red, green, blue, alpha]| {
            texel[3] = match channel {
                Channel::Red => red,
                Channel::Green => green,
                Channel::Blue => blue,
                Channel::Alpha => alpha,
                // The weights of Rec. 709, in 256ths.
                Channel::Luminance => {
                    ((54 * u32::from(red) + 183 * u32::from(green) + 19 * u32::from(blue)) >> 8)
                        as u8
                }
            }
        },
    );
    Ok(Texture::new(size, rgba)?)
}

/// Calls `put` with each baked texel and the layer's texel at its place.
fn resample(
    layer: Layer,
    windows: [Window; 2],
    baked: &mut [[u8; 4]],
    put: impl Fn(&mut [u8; 4], [u8; 4]),
) {
    let [columns, rows] = [0, 1].map(|axis| layer.nearest(axis, windows[axis]));
    let width = layer.image.size()[0] as usize;
    for (baked_row, row) in baked.chunks_mut(columns.len()).zip(rows) {
        let source = &texels(layer.image)[row * width..];
        for (texel, &column) in baked_row.iter_mut().zip(&columns) {
            put(texel, source[column]);
        }
    }
}

fn mask_or_blend(image: &Texture) -> Alpha {
    let texels = texels(image);
    let half_clear = texels.iter().filter(|texel| (16..240).contains(&texel[3]));
    if half_clear.count() * 4 > texels.len() {
        Alpha::Blend
    } else {
        Alpha::Mask(0.5)
    }
}

pub(super) fn texels(image: &Texture) -> &[[u8; 4]] {
    image.rgba().as_chunks().0
}

//! The colours that stand for classes and for numbers. An entry is a place in a palette.

use glam::Vec3;

use crate::render::abi::PALETTE_SIZE;

/// The entry and the colour of what has no value.
pub(super) const NO_VALUE: u8 = 0;
pub(super) const GREY: [u8; 3] = [150; 3];
const COLOR_COUNT: usize = PALETTE_SIZE as usize - 1;

/// From dark blue to yellow. It gets lighter all the way, so it also reads without telling red from green.
const RAMP: [[u8; 3]; 5] = [
    [58, 44, 140],
    [42, 112, 196],
    [38, 176, 168],
    [140, 214, 84],
    [252, 236, 80],
];

pub(super) fn class_entry(class: usize) -> u8 {
    1 + (class % COLOR_COUNT) as u8
}

/// `share` is from 0 to 1.
pub(super) fn ramp_entry(share: f64) -> u8 {
    1 + (share.clamp(0.0, 1.0) * (COLOR_COUNT - 1) as f64).round() as u8
}

/// Steps of the golden angle keep near classes far apart in hue. Three shades part those whose hues meet again.
pub(super) fn class_color(class: usize) -> [u8; 3] {
    const GOLDEN_TURN: f32 = 0.381_966;
    const SHADES: [(f32, f32); 3] = [(0.62, 0.92), (0.42, 0.98), (0.72, 0.72)];
    let class = class % COLOR_COUNT;
    let hue = (0.58 + class as f32 * GOLDEN_TURN).fract();
    let (saturation, value) = SHADES[class / 5 % SHADES.len()];
    let pure = ((hue + Vec3::new(3.0, 2.0, 1.0) / 3.0).fract() * 6.0 - 3.0).abs() - 1.0;
    bytes(Vec3::ONE.lerp(pure.clamp(Vec3::ZERO, Vec3::ONE), saturation) * value * 255.0)
}

pub(super) fn ramp_color(share: f64) -> [u8; 3] {
    let place = share as f32 * (RAMP.len() - 1) as f32;
    let first = (place as usize).min(RAMP.len() - 2);
    let [from, to] = [first, first + 1].map(|stop| Vec3::from(RAMP[stop].map(f32::from)));
    bytes(from.lerp(to, place - first as f32))
}

fn bytes(color: Vec3) -> [u8; 3] {
    color.to_array().map(|channel| channel.round() as u8)
}

/// The whole palette, as the shaders read it.
pub(super) fn words(is_ramp: bool) -> Vec<u32> {
    let color = |index: usize| match is_ramp {
        true => ramp_color(index as f64 / (COLOR_COUNT - 1) as f64),
        false => class_color(index),
    };
    let colors = [GREY].into_iter().chain((0..COLOR_COUNT).map(color));
    colors
        .map(|[red, green, blue]| u32::from_le_bytes([red, green, blue, 255]))
        .collect()
}

//! The sRGB transfer curves, for values from 0 to 1. `abi/srgb.glsl` has them for shaders.

pub(crate) fn linear_from_srgb(value: f32) -> f32 {
    if value <= 0.04045 {
        value / 12.92
    } else {
        ((value + 0.055) / 1.055).powf(2.4)
    }
}

fn srgb_from_linear(value: f32) -> f32 {
    if value <= 0.003_130_8 {
        value * 12.92
    } else {
        1.055 * value.powf(1.0 / 2.4) - 0.055
    }
}

pub(crate) fn linear_from_byte(byte: u8) -> f32 {
    linear_from_srgb(f32::from(byte) / 255.0)
}

pub(crate) fn byte_from_linear(value: f32) -> u8 {
    (srgb_from_linear(value) * 255.0).round() as u8
}

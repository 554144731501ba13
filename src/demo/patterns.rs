//! The gallery's textures, computed from formulas.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4};

use super::surface::outward;
use crate::scene::Texture;

/// `color` takes texture coordinates to sRGB and alpha, from 0 to 255.
fn painted([width, height]: [u32; 2], color: impl Fn(Vec2) -> Vec4) -> Texture {
    let size = Vec2::new(width as f32, height as f32);
    let centres = (0..height)
        .flat_map(|y| (0..width).map(move |x| (Vec2::new(x as f32, y as f32) + 0.5) / size));
    let rgba = centres
        .flat_map(|uv| color(uv).to_array().map(|channel| channel as u8))
        .collect();
    Texture::new([width, height], rgba).expect("there are four bytes for each texel")
}

/// A soft step from 0 to 1, `width` wide, as `value` passes 0.
fn edge(value: f32, width: f32) -> f32 {
    (value / width + 0.5).clamp(0.0, 1.0)
}

/// The map of an imaginary planet.
pub(super) fn planet() -> Texture {
    painted([512, 256], |uv| {
        let (sin, cos) = (uv.y * PI).sin_cos();
        let mut point = (outward(uv.x) * sin + Vec3::Y * cos) * 2.6;
        let (mut altitude, mut weight) = (-0.1, 1.0);
        for _ in 0..4 {
            altitude +=
                weight * (point.x + 1.3 * point.y.sin()).sin() * (point.z + point.x.cos()).cos();
            (point, weight) = (
                Vec3::new(point.y + 1.7, point.z - 0.6, point.x) * 2.1,
                weight * 0.5,
            );
        }
        let sea = Vec3::new(20.0, 70.0, 150.0)
            .lerp(Vec3::new(50.0, 150.0, 205.0), edge(altitude + 0.15, 0.4));
        let land = Vec3::new(80.0, 160.0, 75.0)
            .lerp(Vec3::new(215.0, 190.0, 120.0), edge(altitude - 0.6, 0.7));
        let ice = edge(cos.abs() + 0.05 * altitude - 0.94, 0.01);
        sea.lerp(land, edge(altitude, 0.04))
            .lerp(Vec3::splat(245.0), ice)
            .extend(255.0)
    })
}

/// A round floor of `radius`, seen from above: a pool of light, with a soft shadow under each (centre, radius).
pub(super) fn floor(radius: f32, shadows: &[(Vec2, f32)]) -> Texture {
    painted([256, 256], |uv| {
        let at = (uv * 2.0 - 1.0) * radius;
        let light = |&(centre, size): &(Vec2, f32)| {
            let outside = edge(at.distance(centre + Vec2::new(0.08, -0.06)) - size, 0.7);
            0.45 + 0.55 * outside * (2.0 - outside)
        };
        let stone = Vec3::new(112.0, 116.0, 126.0)
            .lerp(Vec3::new(66.0, 72.0, 88.0), (at / radius).length_squared());
        (stone * shadows.iter().map(light).product::<f32>()).extend(255.0)
    })
}

/// One cell of a trellis: white, with a diamond of no alpha between the bars.
pub(super) fn trellis() -> Texture {
    painted([64, 64], |uv| {
        let from_bar = ((uv - 0.5).abs().element_sum() - 0.5).abs();
        Vec3::splat(255.0).extend(255.0 * edge(0.11 - from_bar, 0.06))
    })
}

/// Slanted red and white stripes.
pub(super) fn candy() -> Texture {
    painted([64, 64], |uv| {
        let stripe = edge((uv.element_sum() * TAU).sin(), 0.2);
        Vec3::new(215.0, 40.0, 50.0)
            .lerp(Vec3::splat(245.0), stripe)
            .extend(255.0)
    })
}

//! The things in the demos. Each stands on the origin and is about one unit tall.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, Quat, Vec3};

use super::surface::{faceted, joined, lathe, loft, moved, outward, smoothed, tube};
use crate::scene::Primitive;

/// A sphere whose centre is at `height`. Its texture coordinates are longitude and latitude.
pub(super) fn sphere(radius: f32, height: f32) -> Primitive {
    const STEPS: u32 = 24;
    let point = |step: u32| {
        let (sin, cos) = (step as f32 / STEPS as f32 * PI).sin_cos();
        [radius * sin.max(0.0), height - radius * cos]
    };
    lathe(48, &(0..=STEPS).map(point).collect::<Vec<_>>())
}

/// A cylinder with rounded edges.
pub(super) fn drum(radius: f32, height: f32) -> Primitive {
    let edge = (height / 4.0).min(0.02);
    let (inner, top) = (radius - edge, height - edge);
    let outline = [
        [0.0, 0.0],
        [inner, 0.0],
        [radius, edge],
        [radius, top],
        [inner, height],
        [0.0, height],
    ];
    lathe(if radius > 1.0 { 128 } else { 48 }, &outline)
}

/// Its spout points along +X.
pub(super) fn teapot() -> Primitive {
    let pot = [
        [0.0, 0.0],
        [0.36, 0.0],
        [0.38, 0.03],
        [0.58, 0.2],
        [0.54, 0.5],
        [0.33, 0.66],
        [0.33, 0.7],
        [0.26, 0.66],
    ];
    let lid = [
        [0.3, 0.66],
        [0.26, 0.75],
        [0.04, 0.78],
        [0.03, 0.83],
        [0.11, 0.87],
        [0.06, 0.94],
        [0.0, 0.94],
    ];
    let spout = [
        [0.4, 0.24, 0.0, 0.15],
        [0.68, 0.26, 0.0, 0.11],
        [0.74, 0.5, 0.0, 0.065],
        [0.82, 0.66, 0.0, 0.05],
        [0.93, 0.7, 0.0, 0.05],
    ];
    let mut spout = smoothed(2, &spout);
    spout.extend([[0.935, 0.702, 0.0, 0.035], [0.936, 0.7024, 0.0, 0.0]]);
    let handle = [
        [-0.4, 0.54],
        [-0.68, 0.66],
        [-0.92, 0.56],
        [-0.84, 0.28],
        [-0.46, 0.17],
    ];
    joined([
        lathe(32, &smoothed(2, &pot)),
        lathe(32, &smoothed(1, &lid)),
        tube(14, &spout, false),
        tube(
            12,
            &smoothed(2, &handle.map(|[x, y]| [x, y, 0.0, 0.048])),
            false,
        ),
    ])
}

pub(super) fn trefoil() -> Primitive {
    const STEPS: u32 = 192;
    let point = |step: u32| {
        let t = step as f32 / STEPS as f32 * TAU;
        let (x, y) = (
            t.sin() + 2.0 * (2.0 * t).sin(),
            2.0 * (2.0 * t).cos() - t.cos(),
        );
        [x * 0.16, 0.425 + y * 0.16, (3.0 * t).sin() * 0.17, 0.095]
    };
    tube(20, &(0..STEPS).map(point).collect::<Vec<_>>(), true)
}

pub(super) fn vase() -> Primitive {
    let outside = [
        [0.0, 0.0],
        [0.2, 0.0],
        [0.2, 0.03],
        [0.14, 0.08],
        [0.34, 0.42],
        [0.33, 0.66],
        [0.1, 0.8],
    ];
    let neck = [
        [0.1, 0.98],
        [0.22, 1.1],
        [0.19, 1.11],
        [0.07, 0.98],
        [0.0, 0.8],
    ];
    lathe(48, &smoothed(2, &[&outside[..], &neck].concat()))
}

pub(super) fn bell_jar() -> Primitive {
    let dome = [
        [0.38, 0.0],
        [0.35, 0.05],
        [0.35, 0.5],
        [0.35, 0.9],
        [0.05, 0.93],
        [0.03, 0.98],
        [0.09, 1.03],
    ];
    lathe(
        48,
        &smoothed(3, &[&dome[..], &[[0.05, 1.1], [0.0, 1.1]]].concat()),
    )
}

pub(super) fn gem() -> Primitive {
    faceted(lathe(
        8,
        &[
            [0.0, 0.0],
            [0.5, 0.62],
            [0.5, 0.66],
            [0.3, 0.88],
            [0.0, 0.88],
        ],
    ))
}

pub(super) fn pawn() -> Primitive {
    let foot = [
        [0.0, 0.0],
        [0.3, 0.0],
        [0.31, 0.02],
        [0.31, 0.1],
        [0.22, 0.13],
        [0.25, 0.18],
        [0.13, 0.26],
    ];
    let neck = [
        [0.08, 0.56],
        [0.2, 0.58],
        [0.2, 0.63],
        [0.08, 0.65],
        [0.0, 0.7],
    ];
    joined([
        lathe(48, &smoothed(2, &[&foot[..], &neck].concat())),
        sphere(0.17, 0.8),
    ])
}

/// It stands on its teeth, with its axle along Z.
pub(super) fn gear() -> Primitive {
    const CORNERS: usize = 14 * 4;
    let ring = |(radius, tooth, y): (f32, f32, f32)| {
        let corner = |corner: usize| {
            let radius = radius + if corner % 4 < 2 { tooth } else { 0.0 };
            outward((corner as f32 - 0.5) / CORNERS as f32) * radius + Vec3::Y * y
        };
        (0..CORNERS).map(corner).collect()
    };
    let face = [
        (0.11, 0.0, 0.11),
        (0.19, 0.0, 0.11),
        (0.21, 0.0, 0.04),
        (0.31, 0.0, 0.04),
        (0.33, 0.0, 0.08),
    ];
    let face = [&face[..], &[(0.38, 0.1, 0.08), (0.395, 0.105, 0.06)]].concat();
    let back = face.iter().map(|&(radius, tooth, y)| (radius, tooth, -y));
    let rings: Vec<_> = back
        .clone()
        .chain(face.iter().rev().copied())
        .chain(back.take(1))
        .map(ring)
        .collect();
    faceted(moved(
        loft(&rings),
        Affine3A::from_rotation_translation(Quat::from_rotation_x(FRAC_PI_2), Vec3::Y * 0.5),
    ))
}

/// It stands on its rim, with its hole along Z.
pub(super) fn ring() -> Primitive {
    const STEPS: u32 = 64;
    let point = |step: u32| {
        let (sin, cos) = (step as f32 / STEPS as f32 * TAU).sin_cos();
        [0.34 * cos, 0.5 + 0.34 * sin, 0.0, 0.16]
    };
    tube(24, &(0..STEPS).map(point).collect::<Vec<_>>(), true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_faces_outward_and_stands_on_the_origin() {
        let shapes = [
            sphere(0.5, 0.5),
            drum(1.0, 1.0),
            teapot(),
            trefoil(),
            vase(),
            gem(),
            pawn(),
            gear(),
            ring(),
        ];
        for (number, shape) in shapes.into_iter().enumerate() {
            let corner =
                |triangle: &[u32], corner: usize| shape.positions[triangle[corner] as usize];
            let volume: f32 = shape
                .indices
                .chunks(3)
                .map(|t| corner(t, 0).dot(corner(t, 1).cross(corner(t, 2))))
                .sum();
            let lowest = shape
                .positions
                .iter()
                .map(|point| point.y)
                .fold(f32::INFINITY, f32::min);
            assert!(
                volume > 0.0 && lowest.abs() < 0.02,
                "shape {number}: volume {volume}, lowest point {lowest}"
            );
        }
    }
}

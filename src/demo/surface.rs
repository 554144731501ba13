//! Turns outlines and curves into closed triangle meshes.

use std::collections::HashMap;
use std::f32::consts::TAU;

use glam::{Affine3A, FloatExt, Vec2, Vec3};

use crate::scene::Primitive;

/// Joins rings of equal length, each counter-clockwise seen from the next. Points that coincide share a normal,
/// weighted by area, so that a narrow chamfer shades as a rounded edge.
pub(super) fn loft(rings: &[Vec<Vec3>]) -> Primitive {
    let sides = rings[0].len();
    let mut surface = Primitive::default();
    for (row, ring) in rings.iter().enumerate() {
        let v = 1.0 - row as f32 / (rings.len() - 1) as f32;
        // Adding zero turns -0 into 0, so that equal points have equal bits.
        surface
            .positions
            .extend((0..=sides).map(|side| ring[side % sides] + 0.0));
        surface
            .uvs
            .extend((0..=sides).map(|side| Vec2::new(side as f32 / sides as f32, v)));
    }
    let bits = |point: Vec3| point.to_array().map(f32::to_bits);
    let mut normals: HashMap<_, Vec3> = HashMap::new();
    for first in
        (0..rings.len() - 1).flat_map(|row| (0..sides).map(move |side| row * (sides + 1) + side))
    {
        let quad = [first, first + 1, first + sides + 2, first + sides + 1];
        let corners @ [a, b, c, d] = quad.map(|corner| surface.positions[corner]);
        for corner in corners {
            *normals.entry(bits(corner)).or_default() += (c - a).cross(d - b);
        }
        for (triangle, has_area) in [([0, 1, 2], a != b), ([0, 2, 3], c != d)] {
            surface.indices.extend(
                triangle
                    .iter()
                    .filter(|_| has_area)
                    .map(|&corner| quad[corner] as u32),
            );
        }
    }
    surface.normals = surface
        .positions
        .iter()
        .map(|&point| normals[&bits(point)].normalize_or(Vec3::Y))
        .collect();
    surface
}

/// The unit vector at a fraction of a turn about +Y, from -Z.
pub(super) fn outward(turns: f32) -> Vec3 {
    let (sin, cos) = (turns * TAU).sin_cos();
    Vec3::new(-sin, 0.0, -cos)
}

/// Spins an outline of (radius, height) points, listed from the bottom up, about +Y.
pub(super) fn lathe(sides: usize, outline: &[[f32; 2]]) -> Primitive {
    let ring = |&[radius, y]: &[f32; 2]| {
        (0..sides)
            .map(|side| outward(side as f32 / sides as f32) * radius + Vec3::Y * y)
            .collect()
    };
    loft(&outline.iter().map(ring).collect::<Vec<_>>())
}

/// Sweeps a circle along (x, y, z, radius) points. The path must never run along Z.
pub(super) fn tube(sides: usize, path: &[[f32; 4]], closed: bool) -> Primitive {
    let count = path.len();
    let centre = |index: usize| {
        Vec3::from_slice(
            &path[if closed {
                index % count
            } else {
                index.min(count - 1)
            }],
        )
    };
    let ring = |index: usize| {
        let before = if closed {
            index + count - 1
        } else {
            index.saturating_sub(1)
        };
        let along = (centre(index + 1) - centre(before)).normalize();
        let across = along.cross(Vec3::Z).normalize();
        let corner = |side: usize| {
            let (sin, cos) = (side as f32 / sides as f32 * TAU).sin_cos();
            centre(index) + (across * cos + along.cross(across) * sin) * path[index % count][3]
        };
        (0..sides).map(corner).collect()
    };
    loft(
        &(0..count + usize::from(closed))
            .map(ring)
            .collect::<Vec<_>>(),
    )
}

/// Cuts the corners of a polyline again and again, which tends to a smooth curve with the same ends.
pub(super) fn smoothed<const N: usize>(rounds: u32, points: &[[f32; N]]) -> Vec<[f32; N]> {
    (0..rounds).fold(points.to_vec(), |points, _| {
        let between = |pair: &[[f32; N]], t: f32| {
            std::array::from_fn(|axis| pair[0][axis].lerp(pair[1][axis], t))
        };
        let cuts = points
            .windows(2)
            .flat_map(|pair| [between(pair, 0.25), between(pair, 0.75)]);
        [points[0]]
            .into_iter()
            .chain(cuts)
            .chain([points[points.len() - 1]])
            .collect()
    })
}

/// The same triangles, each shaded flat.
pub(super) fn faceted(mut surface: Primitive) -> Primitive {
    surface.normals.clear();
    surface
}

/// The surface after a turn, a shift or a uniform scale.
pub(super) fn moved(mut surface: Primitive, transform: Affine3A) -> Primitive {
    surface
        .positions
        .iter_mut()
        .for_each(|point| *point = transform.transform_point3(*point));
    surface
        .normals
        .iter_mut()
        .for_each(|normal| *normal = transform.transform_vector3(*normal).normalize());
    surface
}

/// One primitive with the triangles of several, which must have the same attributes.
pub(super) fn joined(parts: impl IntoIterator<Item = Primitive>) -> Primitive {
    parts
        .into_iter()
        .fold(Primitive::default(), |mut whole, part| {
            whole.indices.extend(
                part.indices
                    .iter()
                    .map(|index| index + whole.positions.len() as u32),
            );
            whole.positions.extend(part.positions);
            whole.normals.extend(part.normals);
            whole.uvs.extend(part.uvs);
            whole
        })
}

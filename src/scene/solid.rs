//! The shapes that proxies have.

use std::f64::consts::TAU;

use glam::{DAffine3, DMat3, DVec3};

use super::Bounds;

/// How many segments draw a full circle.
const RING_SEGMENTS: u32 = 48;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Solid {
    /// All within `radius` of a segment. With equal ends, a sphere.
    Round {
        ends: [DVec3; 2],
        radius: f64,
    },
    Box {
        bounds: Bounds,
        transform: DAffine3,
    },
}

impl Solid {
    /// A round solid stays round, and grows enough to hold what an uneven scale would make of it.
    pub fn transformed(self, by: &DAffine3) -> Self {
        match self {
            Self::Round { ends, radius } => Self::Round {
                ends: ends.map(|end| by.transform_point3(end)),
                radius: radius * stretch(&by.matrix3),
            },
            Self::Box { bounds, transform } => Self::Box {
                bounds,
                transform: *by * transform,
            },
        }
    }

    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Round { ends, radius } => Bounds::of(*ends).grown(*radius),
            Self::Box { bounds, transform } => bounds.transformed(transform),
        }
    }

    /// Polylines on the surface. A closed one ends with its first point.
    pub fn outlines(&self) -> Vec<Vec<DVec3>> {
        match *self {
            Self::Round {
                ends: [from, to],
                radius,
            } => {
                let along = (to - from).normalize_or(DVec3::Y);
                let (u, v) = along.any_orthonormal_pair();
                let arc = move |centre: DVec3, [x, y]: [DVec3; 2], segments: u32| {
                    let angles = (0..=segments).map(|step| {
                        TAU * f64::from(step % RING_SEGMENTS) / f64::from(RING_SEGMENTS)
                    });
                    angles.map(move |angle| centre + (x * angle.cos() + y * angle.sin()) * radius)
                };
                let lengthwise = |side: DVec3| {
                    let caps = arc(to, [side, along], RING_SEGMENTS / 2).chain(arc(
                        from,
                        [-side, -along],
                        RING_SEGMENTS / 2,
                    ));
                    caps.chain([to + side * radius]).collect()
                };
                let waists = if from == to {
                    vec![from]
                } else {
                    vec![from, to]
                };
                let rings = waists
                    .into_iter()
                    .map(|centre| arc(centre, [u, v], RING_SEGMENTS).collect());
                rings.chain([u, v].map(lengthwise)).collect()
            }
            Self::Box { bounds, transform } => {
                let corner = |&bits: &u8| transform.transform_point3(bounds.corner(bits));
                let paths: [&[u8]; 6] = [
                    &[0, 1, 3, 2, 0],
                    &[4, 5, 7, 6, 4],
                    &[0, 4],
                    &[1, 5],
                    &[2, 6],
                    &[3, 7],
                ];
                paths
                    .iter()
                    .map(|path| path.iter().map(corner).collect())
                    .collect()
            }
        }
    }
}

/// At least the most that a matrix lengthens any vector; exactly that for a scale followed by a rotation.
pub(super) fn stretch(matrix: &DMat3) -> f64 {
    ((matrix.transpose() * *matrix).abs() * DVec3::ONE)
        .max_element()
        .sqrt()
}

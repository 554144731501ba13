//! The one test that walks the trees: a beam against four boxes.
//!
//! A beam is a ray whose origin and direction are intervals. At parameter `t` it covers, along each axis, all from
//! `lowest origin + t * lowest direction` to the same of the highest. A pixel's frustum is a thin beam, and a ray is
//! one just wide enough that single precision cannot lose it.

use glam::{DAffine3, DMat3, DVec3, Vec3A, Vec4};

use super::lanes::Lanes;
use crate::scene::{Aabb, Bounds, Ray};

/// The limit of a search that has none. It is finite, so that an empty box, entered at infinity, is missed.
pub const UNLIMITED: f32 = f32::MAX;

/// Covers the relative error of converting to single precision, and of the test's few operations.
const ROUNDING: f32 = 4.0 * f32::EPSILON;
/// Slopes are kept this far from 0, so that their reciprocals are finite.
const LEAST_SLOPE: f32 = 1e-36;

/// Where one edge of the beam crosses planes that lie across an axis.
#[derive(Clone, Copy)]
struct Edge {
    origin: Vec4,
    per_unit: Vec4,
}

#[derive(Clone, Copy)]
struct Axis {
    /// Meets a box first.
    leading: Edge,
    trailing: Edge,
    /// Whether the leading edge meets the high side of a box, rather than the low.
    descends: bool,
    /// Whether the edges go opposite ways, so that the beam never leaves a box along this axis.
    spreads: bool,
}

pub struct Beam([Axis; 3]);

impl Beam {
    /// The rays whose origins are within `width` of this one's on each axis, and whose directions within `spread`.
    #[inline]
    pub fn new(ray: Ray, width: DVec3, spread: DVec3) -> Self {
        let (origin, direction) = (ray.origin.as_vec3a(), ray.direction.as_vec3a());
        let widened =
            |middle: Vec3A, by: DVec3| by.as_vec3a() * (1.0 + ROUNDING) + middle.abs() * ROUNDING;
        let descends = direction.cmplt(Vec3A::ZERO);
        let forward = Vec3A::select(descends, Vec3A::NEG_ONE, Vec3A::ONE);
        let width = (widened(origin, width) + f32::MIN_POSITIVE) * forward;
        let spread = widened(direction, spread);
        let (fastest, slowest) = (
            (direction.abs() + spread).max(Vec3A::splat(LEAST_SLOPE)),
            direction.abs() - spread,
        );
        let spreads = slowest.cmplt(Vec3A::splat(LEAST_SLOPE));
        let slowest = Vec3A::select(spreads, slowest.min(Vec3A::splat(-LEAST_SLOPE)), slowest);
        let (leading, trailing) = (
            (origin + width, forward / fastest),
            (origin - width, forward / slowest),
        );
        let axis = |axis: usize| {
            let edge = |(origin, per_unit): (Vec3A, Vec3A)| Edge {
                origin: Vec4::splat(origin[axis]),
                per_unit: Vec4::splat(per_unit[axis]),
            };
            let (descends, spreads) = (descends.test(axis), spreads.test(axis));
            Axis {
                leading: edge(leading),
                trailing: edge(trailing),
                descends,
                spreads,
            }
        };
        Self([axis(0), axis(1), axis(2)])
    }

    /// A bit for each box that the beam meets from 0 to `limit`, and where it enters each.
    #[inline(always)]
    pub fn enters(&self, boxes: &Lanes, limit: f32) -> (u32, [f32; 4]) {
        let (mut entry, mut exit) = (Vec4::ZERO, Vec4::splat(limit));
        for (axis, sides) in self.0.iter().zip(&boxes.0) {
            let crossing =
                |edge: &Edge, high: bool| (sides[usize::from(high)] - edge.origin) * edge.per_unit;
            entry = entry.max(crossing(&axis.leading, axis.descends));
            let trailing = crossing(&axis.trailing, !axis.descends);
            if axis.spreads {
                std::hint::cold_path();
                entry = entry.max(trailing);
            } else {
                exit = exit.min(trailing);
            }
        }
        (entry.cmple(exit).bitmask(), entry.to_array())
    }

    #[inline(always)]
    pub fn meets(&self, boxes: &Lanes) -> u32 {
        self.enters(boxes, UNLIMITED).0
    }

    /// As [`Self::meets`], for the boxes after `matrix`. The slow way, for transforms that have no [`Inverse`].
    pub fn meets_turned(&self, boxes: &Lanes, matrix: DMat3) -> u32 {
        let turned = |local: Bounds| Aabb::around(local.transformed(&DAffine3::from_mat3(matrix)));
        boxes.passing(|local| self.meets(&Lanes::of([turned(local)].into_iter())) != 0)
    }
}

/// The way from the world into an object's own coordinates.
pub struct Inverse {
    pub matrix: DMat3,
    translation: DVec3,
    /// How far along each local axis a step of at most 1 along each world axis can lead.
    pub gain: DVec3,
}

impl Inverse {
    /// `None` if the transform flattens space, or so nearly that its inverse cannot be trusted.
    #[inline]
    pub fn of(transform: &DAffine3) -> Option<Self> {
        let DMat3 {
            x_axis,
            y_axis,
            z_axis,
        } = transform.matrix3;
        let adjugate = DMat3::from_cols(
            y_axis.cross(z_axis),
            z_axis.cross(x_axis),
            x_axis.cross(y_axis),
        );
        let volume = z_axis.dot(adjugate.z_axis);
        let matrix = adjugate.transpose() * volume.recip();
        let gain = matrix.x_axis.abs() + matrix.y_axis.abs() + matrix.z_axis.abs();
        let squared_volume_if_square =
            x_axis.length_squared() * y_axis.length_squared() * z_axis.length_squared();
        let trusted = volume * volume > 1e-12 * squared_volume_if_square
            && gain.cmplt(DVec3::splat(1e20)).all()
            && gain.cmpgt(DVec3::splat(1e-20)).all();
        trusted.then_some(Self {
            matrix,
            translation: transform.translation,
            gain,
        })
    }

    /// The ray in local coordinates, with the same parameter.
    #[inline]
    pub fn ray(&self, ray: &Ray) -> Ray {
        Ray {
            origin: self.matrix * (ray.origin - self.translation),
            direction: self.matrix * ray.direction,
        }
    }
}

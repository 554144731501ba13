//! Boxes laid out for SIMD: one at a time for building, and four abreast for searching.

use glam::{Vec3A, Vec4};

use crate::scene::{Aabb, Bounds};

/// An [`Aabb`] in SIMD registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Extent {
    pub const EMPTY: Self = Self {
        min: Vec3A::INFINITY,
        max: Vec3A::NEG_INFINITY,
    };

    pub fn point(point: impl Into<Vec3A>) -> Self {
        let point = point.into();
        Self {
            min: point,
            max: point,
        }
    }

    /// A box that holds `bounds`, which must not be empty. Quicker than [`Aabb::around`], and a little looser.
    #[inline]
    pub fn around(bounds: Bounds) -> Self {
        let (min, max) = (
            bounds.min.as_vec3a().min(Vec3A::MAX),
            bounds.max.as_vec3a().max(Vec3A::MIN),
        );
        let rounding = |side: Vec3A| side.abs() * (2.0 * f32::EPSILON) + f32::MIN_POSITIVE;
        Self {
            min: min - rounding(min),
            max: max + rounding(max),
        }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    pub fn centre(self) -> Vec3A {
        (self.min + self.max) * 0.5
    }

    /// Half the surface area, which goes with the chance that a ray meets the box.
    #[inline]
    pub fn area(self) -> f32 {
        let size = self.max - self.min;
        size.dot(glam::Vec3Swizzles::yzx(size))
    }

    pub fn to_f64(self) -> Bounds {
        Bounds {
            min: self.min.as_dvec3(),
            max: self.max.as_dvec3(),
        }
    }
}

impl From<Aabb> for Extent {
    fn from(aabb: Aabb) -> Self {
        Self {
            min: aabb.min.into(),
            max: aabb.max.into(),
        }
    }
}

/// Four boxes: for each axis, their low sides and then their high sides.
#[derive(Clone, Copy)]
pub struct Lanes(pub [[Vec4; 2]; 3]);

impl Lanes {
    pub const EMPTY: Self = Self([[Vec4::INFINITY, Vec4::NEG_INFINITY]; 3]);

    /// Takes the first four boxes; missing ones are empty.
    #[inline]
    pub fn of(mut boxes: impl Iterator<Item = Aabb>) -> Self {
        let [a, b, c, d] = std::array::from_fn(|_| boxes.next().unwrap_or(Aabb::EMPTY));
        Self(std::array::from_fn(|axis| {
            [
                Vec4::new(a.min[axis], b.min[axis], c.min[axis], d.min[axis]),
                Vec4::new(a.max[axis], b.max[axis], c.max[axis], d.max[axis]),
            ]
        }))
    }

    pub fn get(&self, lane: usize) -> Extent {
        let corner = |side: usize| {
            Vec3A::new(
                self.0[0][side][lane],
                self.0[1][side][lane],
                self.0[2][side][lane],
            )
        };
        Extent {
            min: corner(0),
            max: corner(1),
        }
    }

    pub fn set(&mut self, lane: usize, extent: Extent) {
        for (axis, [low, high]) in self.0.iter_mut().enumerate() {
            (low[lane], high[lane]) = (extent.min[axis], extent.max[axis]);
        }
    }

    pub fn union(&self) -> Extent {
        Extent {
            min: Vec3A::from_array(self.0.map(|[low, _]| low.min_element())),
            max: Vec3A::from_array(self.0.map(|[_, high]| high.max_element())),
        }
    }

    /// A bit for each box that is not empty and passes `test`.
    pub fn passing(&self, test: impl Fn(Bounds) -> bool) -> u32 {
        let passes = |bounds: Bounds| !bounds.is_empty() && test(bounds);
        (0..4)
            .map(|lane| u32::from(passes(self.get(lane).to_f64())) << lane)
            .sum()
    }
}

/// The lanes whose bits are set in a mask.
#[inline]
pub fn set_bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = mask.trailing_zeros() as usize;
        (mask != 0).then(|| {
            mask &= mask - 1;
            lane
        })
    })
}

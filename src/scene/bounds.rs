//! Axis-aligned boxes.

use glam::{BVec3, DAffine3, DVec3, Vec3};

/// An axis-aligned box in double precision. It is empty when `min` exceeds `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Bounds {
    /// The box that holds nothing.
    pub const EMPTY: Self = Self {
        min: DVec3::INFINITY,
        max: DVec3::NEG_INFINITY,
    };

    /// The smallest box that holds the points.
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| {
            bounds.union(Self {
                min: point,
                max: point,
            })
        })
    }

    /// Whether the box holds nothing.
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    /// Whether `other` lies wholly inside.
    pub fn contains(&self, other: &Self) -> bool {
        self.min.cmple(other.min).all() && self.max.cmpge(other.max).all()
    }

    /// The middle of the box.
    pub fn centre(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    /// The length of each side.
    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    /// One of the eight corners. The three bits choose the high side along x, y and z.
    pub(crate) fn corner(&self, bits: u8) -> DVec3 {
        DVec3::select(
            BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0),
            self.max,
            self.min,
        )
    }

    /// How far from the origin the box reaches along each axis.
    pub(crate) fn reach(&self) -> DVec3 {
        self.min.abs().max(self.max.abs())
    }

    /// The box with each side moved out by `margin`.
    pub(crate) fn grown(&self, margin: f64) -> Self {
        Self {
            min: self.min - margin,
            max: self.max + margin,
        }
    }

    /// The smallest axis-aligned box that holds this one after `transform`.
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        let centre = transform.transform_point3(self.centre());
        let reach = transform.matrix3.abs() * (self.size() / 2.0);
        Self {
            min: centre - reach,
            max: centre + reach,
        }
    }
}

/// An axis-aligned box in a mesh's own single-precision coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    pub const EMPTY: Self = Self {
        min: Vec3::INFINITY,
        max: Vec3::NEG_INFINITY,
    };

    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::with)
    }

    /// The smallest box that holds `bounds`, rounded outward.
    pub fn around(bounds: Bounds) -> Self {
        if bounds.is_empty() {
            return Self::EMPTY;
        }
        Self {
            min: bounds.min.as_vec3().map(f32::next_down),
            max: bounds.max.as_vec3().map(f32::next_up),
        }
    }

    pub fn centre(self) -> Vec3 {
        self.min / 2.0 + self.max / 2.0
    }

    /// Half of its size.
    pub fn reach(self) -> Vec3 {
        self.max / 2.0 - self.min / 2.0
    }

    pub fn with(self, point: Vec3) -> Self {
        Self {
            min: self.min.min(point),
            max: self.max.max(point),
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    pub fn to_f64(self) -> Bounds {
        Bounds {
            min: self.min.as_dvec3(),
            max: self.max.as_dvec3(),
        }
    }
}

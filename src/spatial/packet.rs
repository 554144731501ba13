//! The leaves of a still mesh's triangle tree: copies of a few triangles, side by side in memory.
//!
//! In a large mesh a ray's time goes into waiting for memory. A packet arrives in one trip, where the two lowest
//! levels of a tree, the indices and the positions would take four. SIMD then sifts out the triangles worth testing.

use glam::{DVec3, Vec3, Vec4};

use super::bvh::{Extent, set_bits};
use crate::scene::Ray;

/// How many triangles a packet holds. A power of two from 4 to 32.
pub(super) const PACKET_SIZE: usize = 16;

/// Bounds the relative error of a [`Sieve`]'s single-precision sums.
const ROUNDING: f64 = 1e-6;

/// Four triangles, by axis and then by corner. Missing ones are NaN.
type Four = [[Vec4; 3]; 3];

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Packet {
    fours: [Four; PACKET_SIZE / 4],
    element_indices: [u32; PACKET_SIZE],
}

impl Packet {
    pub fn new(element_indices: &[u32], corners_at: impl Fn(u32) -> [Vec3; 3]) -> Self {
        let mut packet = Self {
            fours: [[[Vec4::NAN; 3]; 3]; PACKET_SIZE / 4],
            element_indices: [0; PACKET_SIZE],
        };
        for (place, &element_index) in element_indices.iter().enumerate() {
            packet.element_indices[place] = element_index;
            for (corner, position) in corners_at(element_index).into_iter().enumerate() {
                (0..3).for_each(|axis| {
                    packet.fours[place / 4][axis][corner][place % 4] = position[axis]
                });
            }
        }
        packet
    }

    pub fn extent(&self) -> Extent {
        let along = |axis: usize| {
            self.fours
                .iter()
                .flat_map(move |four| four[axis])
                .flat_map(|lanes| lanes.to_array())
        };
        Extent {
            min: [0, 1, 2]
                .map(|axis| along(axis).fold(f32::INFINITY, f32::min))
                .into(),
            max: [0, 1, 2]
                .map(|axis| along(axis).fold(f32::NEG_INFINITY, f32::max))
                .into(),
        }
    }

    /// Visits the element index and corners of each triangle that gets through the sieve.
    #[inline]
    pub fn sift(&self, sieve: &Sieve, mut visit: impl FnMut(u32, [Vec3; 3])) {
        let passed = self
            .fours
            .iter()
            .enumerate()
            .map(|(index, four)| sieve.passes(four) << (4 * index))
            .sum();
        let element_indices = std::hint::black_box(self.element_indices);
        for place in set_bits(passed).map(|place| place % PACKET_SIZE) {
            let ([x, y, z], lane) = (&self.fours[place / 4], place % 4);
            let corner =
                |corner: usize| Vec3::new(x[corner][lane], y[corner][lane], z[corner][lane]);
            visit(element_indices[place], [corner(0), corner(1), corner(2)]);
        }
    }
}

/// Looks along a ray, and passes the triangles whose outlines' bounding rectangles hold it.
pub(super) struct Sieve {
    /// The axis that the ray follows most closely.
    depth: usize,
    across: [Band; 2],
}

/// Along `axis`, the ray is from `low` to `high`, plus `slope` times the depth coordinate.
#[derive(Clone, Copy)]
struct Band {
    axis: usize,
    slope: Vec4,
    low: Vec4,
    high: Vec4,
}

impl Sieve {
    /// Passes every triangle.
    pub const OPEN: Self = Self {
        depth: 0,
        across: [Band {
            axis: 0,
            slope: Vec4::ZERO,
            low: Vec4::NEG_INFINITY,
            high: Vec4::INFINITY,
        }; 2],
    };

    /// For the same rays as a [`Beam`](super::bvh::Beam), and corners with no coordinate beyond `reach`.
    #[inline]
    pub fn new(ray: &Ray, width: DVec3, spread: DVec3, reach: f64) -> Self {
        let depth = ray.direction.abs().max_position();
        let per_depth = ray.direction[depth].recip();
        let relative = ROUNDING + 2.0 * spread.max_element() * per_depth.abs();
        let tolerance =
            (ray.origin.abs().max_element() + reach) * relative + 2.0 * width.max_element();
        let band = |axis: usize| {
            let slope = ray.direction[axis] * per_depth;
            let middle = ray.origin[axis] - slope * ray.origin[depth];
            let lanes = |value: f64| Vec4::splat(value as f32);
            Band {
                axis,
                slope: lanes(slope),
                low: lanes(middle - tolerance),
                high: lanes(middle + tolerance),
            }
        };
        Self {
            depth,
            across: [band((depth + 1) % 3), band((depth + 2) % 3)],
        }
    }

    #[inline(always)]
    fn passes(&self, four: &Four) -> u32 {
        let straddles = |band: &Band| {
            let corner =
                |corner: usize| four[band.axis][corner] - four[self.depth][corner] * band.slope;
            let (a, b, c) = (corner(0), corner(1), corner(2));
            a.min(b).min(c).cmple(band.high) & a.max(b).max(c).cmpge(band.low)
        };
        (straddles(&self.across[0]) & straddles(&self.across[1])).bitmask()
    }
}

//! Repairs that every format's vertices need: precision far from the origin, numbers that are not finite, normals.

use std::fmt::Display;

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::job::Job;
use super::parallel::{GRAIN, each, each_mut, first_where, mapped};
use crate::scene::{Bounds, Primitive, Topology, linear_from_srgb};

/// Whether a scene accepts the point.
pub(super) fn is_usable(point: DVec3) -> bool {
    point.abs().cmplt(DVec3::splat(1e29)).all()
}

/// The bounds of the usable points that these items stand for.
pub(super) fn usable_bounds<T: Sync>(items: &[T], point: impl Fn(&T) -> DVec3 + Sync) -> Bounds {
    let of_chunk =
        |chunk: &[T]| Bounds::of(chunk.iter().map(&point).filter(|&point| is_usable(point)));
    items
        .par_chunks(GRAIN)
        .map(of_chunk)
        .reduce(|| Bounds::EMPTY, Bounds::union)
}

/// What to subtract from the points of a mesh with these bounds, so that single precision is enough for them.
///
/// It is zero unless that would cost precision, and otherwise a round number, so that subtracting it seldom rounds
/// and meshes that touch stay sealed.
pub(super) fn origin_for(bounds: Bounds) -> DVec3 {
    if bounds.is_empty() {
        return DVec3::ZERO;
    }
    let size = bounds.size().max_element().max(1e-9);
    let step = (size.log2().floor() - 2.0).exp2();
    // Where the points reach towards zero, moving them would cost those their precision.
    let is_far = bounds
        .centre()
        .abs()
        .cmpgt(bounds.size().max(DVec3::splat((64.0 * size).min(1024.0))));
    DVec3::select(is_far, (bounds.centre() / step).round() * step, DVec3::ZERO)
}

/// Moves primitives that hold a file's own coordinates near to zero, and returns their origin.
pub(super) fn recentre(primitives: &mut [Primitive]) -> DVec3 {
    let bounds = primitives
        .iter()
        .map(|primitive| usable_bounds(&primitive.positions, |position| position.as_dvec3()))
        .fold(Bounds::EMPTY, Bounds::union);
    let origin = origin_for(bounds);
    for primitive in primitives {
        subtract(&mut primitive.positions, origin);
    }
    origin
}

pub(super) fn subtract(positions: &mut [Vec3], origin: DVec3) {
    if origin != DVec3::ZERO {
        each_mut(positions)
            .for_each(|position| *position = (position.as_dvec3() - origin).as_vec3());
    }
}

/// The first vertex that a scene does not accept.
pub(super) fn first_unusable(positions: &[Vec3]) -> Option<usize> {
    first_where(positions, |position| !is_usable(position.as_dvec3()))
}

/// Drops the elements that have an unusable vertex, and mends the other attributes. The indices must be in range.
/// `name_vertex` says where a vertex is in the file.
pub(super) fn repair<P: Display>(
    primitive: &mut Primitive,
    job: &Job,
    name_vertex: impl Fn(usize) -> P,
) {
    if let Some(vertex) = first_unusable(&primitive.positions) {
        let dropped = drop_unusable_elements(primitive);
        let kind = match primitive.topology {
            Topology::Triangles => "triangles",
            Topology::Lines => "lines",
            Topology::Points => "points",
        };
        job.warn(format_args!(
            "{} is not finite, or is beyond 1e29; {kind} left out: {dropped}",
            name_vertex(vertex)
        ));
    }
    for uvs in [&mut primitive.uvs, &mut primitive.second_uvs] {
        if let Some(vertex) = first_where(uvs, |uv| !uv.is_finite()) {
            job.warn(format_args!(
                "{} has texture coordinates that are not finite",
                name_vertex(vertex)
            ));
            each_mut(uvs)
                .filter(|uv| !uv.is_finite())
                .for_each(|uv| *uv = Vec2::ZERO);
        }
    }
    mend_normals(primitive);
}

/// Returns how many. The others keep their numbers.
pub(super) fn drop_unusable_elements(primitive: &mut Primitive) -> usize {
    let usable = mapped(&primitive.positions, |position| {
        is_usable(position.as_dvec3())
    });
    let (count, corners) = (primitive.element_count(), primitive.topology.corners());
    let is_whole = |element: &u32| {
        let corners = primitive.element(*element as usize);
        corners.iter().all(|&index| usable[index as usize])
    };
    let elements = (0..count as u32).into_par_iter().with_min_len(GRAIN);
    let kept: Vec<u32> = elements.filter(is_whole).collect();
    let slots = (0..kept.len() * corners)
        .into_par_iter()
        .with_min_len(GRAIN);
    primitive.indices = slots
        .map(|slot| primitive.element(kept[slot / corners] as usize)[slot % corners])
        .collect();
    if !primitive.faces.is_empty() {
        primitive.faces = mapped(&kept, |&element| primitive.faces[element as usize]);
    }
    let dropped = count - kept.len();
    primitive.numbers = if primitive.numbers.is_empty() {
        kept
    } else {
        mapped(&kept, |&element| primitive.numbers[element as usize])
    };
    let first_usable = first_where(&usable, |&usable| usable);
    let stand_in = first_usable.map_or(Vec3::ZERO, |index| primitive.positions[index]);
    each_mut(&mut primitive.positions)
        .zip(&usable)
        .filter(|(_, usable)| !**usable)
        .for_each(|(position, _)| *position = stand_in);
    dropped
}

/// Normals that are all useless go, so that the surface is shaded flat. If only some are, those are rebuilt.
fn mend_normals(primitive: &mut Primitive) {
    each_mut(&mut primitive.normals).for_each(|normal| *normal = normal.normalize_or_zero());
    let useless = each(&primitive.normals)
        .filter(|&&normal| normal == Vec3::ZERO)
        .count();
    if useless == primitive.normals.len()
        || (useless > 0 && primitive.topology != Topology::Triangles)
    {
        primitive.normals = Vec::new();
    } else if useless > 0 {
        let rebuilt = smooth_normals(&primitive.positions, primitive.indices.iter().copied());
        for (normal, rebuilt) in primitive.normals.iter_mut().zip(rebuilt) {
            *normal = normal.normalize_or(rebuilt);
        }
    }
}

/// A unit normal for each vertex: the mean of its triangles', weighted by their areas.
pub(super) fn smooth_normals(
    positions: &[Vec3],
    mut indices: impl Iterator<Item = u32>,
) -> Vec<Vec3> {
    let mut sums = vec![DVec3::ZERO; positions.len()];
    while let (Some(a), Some(b), Some(c)) = (indices.next(), indices.next(), indices.next()) {
        let corners = [a, b, c].map(|index| index as usize);
        let [a, b, c] = corners.map(|corner| positions[corner].as_dvec3());
        let normal = (b - a).cross(c - a);
        corners
            .into_iter()
            .for_each(|corner| sums[corner] += normal);
    }
    sums.into_iter()
        .map(|sum| sum.normalize_or(DVec3::Y).as_vec3())
        .collect()
}

/// A colour channel from 0 to 1, as a vertex stores it.
pub(super) fn color_channel(linear: f32) -> u16 {
    (linear * 65535.0 + 0.5) as u16
}

/// The value of a channel at its brightest, for colours whose type does not tell: 1, 255 or 65535.
///
/// Most of the colours decide, so that a few overbright ones do not darken the rest. Black fits any scale.
pub(super) fn full_channel(colors: impl ParallelIterator<Item = Vec3> + Clone) -> f32 {
    let levels = colors
        .filter(|color| color.is_finite())
        .map(Vec3::max_element)
        .filter(|&level| level > 0.0);
    let count = levels.clone().count();
    let most_reach =
        |least: f32| levels.clone().filter(|&level| level >= least).count() * 2 > count;
    // Whole numbers above 1 are bytes. Fractions a little above 1 are light that is brighter than white.
    let are_whole = levels.clone().all(|level| level.fract() == 0.0);
    let has_full_byte = are_whole && levels.clone().any(|level| level == 255.0);
    if most_reach(256.0) {
        65535.0
    } else if most_reach(if are_whole { 2.0 } else { 8.0 }) || has_full_byte {
        255.0
    } else {
        1.0
    }
}

/// An opaque vertex colour, from sRGB channels between 0 and 1.
pub(super) fn vertex_color(srgb: Vec3) -> [u16; 4] {
    srgb.map(linear_from_srgb)
        .extend(1.0)
        .to_array()
        .map(color_channel)
}

/// Numbers the keys of one primitive's vertices in order of first use. Each key has an index into a pool that many
/// primitives share, and the cost of a primitive does not grow with that pool.
pub(super) struct Renumbering<K> {
    pub keys: Vec<(u32, K)>,
    /// For each pool index, where its first key is in `keys`. It may be stale, so it is checked on use.
    first: Vec<u32>,
    others: std::collections::HashMap<(u32, K), u32>,
}

impl<K: Copy + Eq + std::hash::Hash> Renumbering<K> {
    pub fn new() -> Self {
        Self {
            keys: Vec::new(),
            first: Vec::new(),
            others: Default::default(),
        }
    }

    /// Starts on another primitive, whose indices are below `pool_size`.
    pub fn restart(&mut self, pool_size: usize) {
        self.first.resize(self.first.len().max(pool_size), 0);
        self.keys.clear();
        self.others = Default::default();
    }

    pub fn number(&mut self, index: u32, rest: K) -> u32 {
        let (first, fresh) = (&mut self.first[index as usize], self.keys.len() as u32);
        let number = match self.keys.get(*first as usize) {
            Some(&key) if key == (index, rest) => *first,
            Some(&(owner, _)) if owner == index => {
                *self.others.entry((index, rest)).or_insert(fresh)
            }
            _ => {
                *first = fresh;
                fresh
            }
        };
        if number == fresh {
            self.keys.push((index, rest));
        }
        number
    }
}

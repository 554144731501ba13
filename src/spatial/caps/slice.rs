//! Finds where a plane meets an object's triangles.

use glam::{DVec2, DVec3, Vec3};

use super::heights;
use crate::scene::{Alpha, Bounds, Object, Posed, Primitive, Scene, Section, Topology};
use crate::spatial::clusters::ClusterIndex;

/// The colour is the mean of that at about so many triangles.
const COLOR_SAMPLES: usize = 8;
/// Up to this many, testing all of a primitive's vertices once is quicker than testing those of each triangle.
const FEW_VERTICES: usize = 2048;
/// Room for so many spares most cuts a reallocation.
const USUAL_SEGMENTS: usize = 256;

/// One plane's cut through one object.
pub(super) struct Cut {
    /// In no order and no direction, along `axes` from `origin`.
    pub segments: Vec<[DVec2; 2]>,
    origin: DVec3,
    axes: [DVec3; 2],
    /// Linear.
    pub color: Vec3,
}

impl Cut {
    /// `None` if the plane misses the object. `centre` is a point near the object, from which coordinates stay small.
    pub fn new(
        scene: &Scene,
        object: &Object,
        posed: &Posed,
        clusters: &ClusterIndex,
        plane: &Section,
        centre: DVec3,
    ) -> Option<Self> {
        let transform = &posed.world_from_local;
        let local = Section {
            normal: transform.matrix3.transpose() * plane.normal,
            distance: -plane.height(transform.translation),
        };
        let rounding = local.normal.abs().dot(posed.local_bounds.reach()) * 1e-12;
        let is_crossed = |bounds: Bounds| {
            let [low, high] = heights(&local, bounds);
            low <= rounding && high >= -rounding
        };
        if !is_crossed(posed.local_bounds) {
            return None;
        }
        let normal = plane.normal.normalize();
        let (across, up) = normal.any_orthonormal_pair();
        let origin = centre - normal * (plane.height(centre) / plane.normal.length());
        let offset = transform.translation - origin;
        let on_plane = |point: DVec3| {
            let from_origin = transform.matrix3 * point + offset;
            DVec2::new(from_origin.dot(across), from_origin.dot(up))
        };

        let mut segments = Vec::with_capacity(USUAL_SEGMENTS);
        let mut crossed = Vec::with_capacity(USUAL_SEGMENTS);
        // For each vertex of one primitive, whether it is cut away.
        let (mut sides, mut sides_are_of) = (Vec::new(), None);
        let visit = |cluster: u32| {
            let cluster = &posed.mesh.clusters[cluster as usize];
            let primitive = &posed.mesh.mesh.primitives[cluster.primitive as usize];
            if !is_solid(scene, object, primitive) {
                return;
            }
            let is_still = posed.deformation.is_none() && primitive.keyframes.is_empty();
            let corner = |vertex: u32| match is_still {
                true => primitive.positions[vertex as usize].as_dvec3(),
                false => posed.vertex(primitive, vertex).as_dvec3(),
            };
            let uses_sides = is_still && primitive.positions.len() <= FEW_VERTICES;
            if uses_sides && sides_are_of.replace(cluster.primitive) != Some(cluster.primitive) {
                sides.clear();
                sides.extend(
                    primitive
                        .positions
                        .iter()
                        .map(|at| local.height(at.as_dvec3()) > 0.0),
                );
            }
            let side = |vertex: u32| sides[vertex as usize];
            for &[a, b, c] in cluster.indices(&posed.mesh.mesh).as_chunks::<3>().0 {
                if uses_sides && (side(a) == side(b)) & (side(b) == side(c)) {
                    continue;
                }
                if let Some([from, to]) = crossing([corner(a), corner(b), corner(c)], &local) {
                    segments.push([on_plane(from), on_plane(to)]);
                    crossed.push((primitive, a));
                }
            }
        };
        clusters.clusters_where(posed, |boxes| boxes.passing(is_crossed), visit);
        if segments.is_empty() {
            return None;
        }
        let samples = crossed
            .iter()
            .step_by(crossed.len().div_ceil(COLOR_SAMPLES));
        let color_at =
            |&(primitive, vertex): &(&Primitive, u32)| scene.base_color(object, primitive, vertex);
        Some(Self {
            color: samples.clone().map(color_at).sum::<Vec3>() / samples.len() as f32,
            segments,
            origin,
            axes: [across, up],
        })
    }

    pub fn to_world(&self, point: DVec2) -> DVec3 {
        self.origin + self.axes[0] * point.x + self.axes[1] * point.y
    }
}

/// What is too clear to be hit has no cut face either.
fn is_solid(scene: &Scene, object: &Object, primitive: &Primitive) -> bool {
    let material = scene.material_of(object, primitive);
    let coverage = if material.alpha == Alpha::Blend {
        material.color.w
    } else {
        1.0
    };
    let is_clear = coverage * material.transmitted_alpha(1.0, 1.0) < scene.min_alpha();
    primitive.topology == Topology::Triangles && !is_clear
}

/// The segment in which a plane crosses a triangle. A corner on the plane counts as kept.
#[inline(always)]
fn crossing(corners: [DVec3; 3], plane: &Section) -> Option<[DVec3; 2]> {
    // Written out, as `map` is not inlined here, and most triangles end at the test.
    let heights = [
        plane.height(corners[0]),
        plane.height(corners[1]),
        plane.height(corners[2]),
    ];
    let goes = [heights[0] > 0.0, heights[1] > 0.0, heights[2] > 0.0];
    if (goes[0] == goes[1]) & (goes[1] == goes[2]) {
        return None;
    }
    let alone = match goes {
        [_, b, c] if b == c => 0,
        [a, _, c] if a == c => 1,
        _ => 2,
    };
    // It always goes from the kept end, so that both triangles of an edge get the very same point.
    let on_edge = |other: usize| {
        let (kept, gone) = if heights[alone] > 0.0 {
            (other, alone)
        } else {
            (alone, other)
        };
        let share = heights[kept] / (heights[kept] - heights[gone]);
        corners[kept] + (corners[gone] - corners[kept]) * share
    };
    Some([on_edge((alone + 1) % 3), on_edge((alone + 2) % 3)])
}

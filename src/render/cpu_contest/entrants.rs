//! Finds the triangles that may cover a tile, and enters them for its pixels.

use std::ops::Range;

use glam::{Vec4, Vec4Swizzles};

use super::lens::Lens;
use super::tile::{Margins, Tile, Triangle};
use crate::render::main_pass::Shot;
use crate::scene::{Alpha, CLUSTER_SIZE};

/// The box around more vertices than this would give needlessly wide margins.
const SMALL_VERTEX_COUNT: usize = 6000;

/// Enters all that may cover the shot's area.
pub(super) fn enter_all(shot: Shot, snapping: f32, tile: &mut Tile) {
    let (scene, mut candidates, mut projected) = (shot.stage.scene, Vec::new(), Vec::new());
    shot.stage.spatial.cull(
        scene,
        shot.stage.view,
        shot.area,
        shot.filter,
        &mut candidates,
    );
    for runs in candidates.chunk_by(|a, b| a.slot == b.slot) {
        let (slot, cluster_count) = (
            runs[0].slot,
            runs.iter().map(|run| run.clusters.len()).sum::<usize>(),
        );
        let posed = scene.posed(&scene.objects.entries[slot as usize].object);
        let lens = Lens::new(shot, &posed, snapping);
        // The primitive whose vertices are all projected, and the box around the projected ones.
        let (mut whole, mut bounds) = (None, [Vec4::ZERO; 2]);
        for number in runs.iter().flat_map(|run| run.clusters.clone()) {
            let cluster = &posed.mesh.clusters[number as usize];
            let primitive = &posed.mesh.mesh.primitives[cluster.primitive as usize];
            let vertex = |index: u32| posed.vertex(primitive, index);
            let indices = &primitive.indices
                [cluster.elements.start as usize * 3..cluster.elements.end as usize * 3];
            // A small primitive's vertices are projected once; a large one's, for each corner that is wanted.
            let is_small =
                primitive.positions.len() <= SMALL_VERTEX_COUNT.min(cluster_count * CORNERS.len());
            if !is_small {
                (whole, bounds) = (
                    None,
                    lens.project(indices.iter().copied().map(vertex), &mut projected),
                );
            } else if whole.replace(cluster.primitive) != Some(cluster.primitive) {
                bounds = lens.project(
                    (0..primitive.positions.len() as u32).map(vertex),
                    &mut projected,
                );
            }
            let material = &scene.materials[primitive.material.index()];
            let facing = if posed.mirrored { 1.0 } else { -1.0 };
            let batch = Batch {
                first: (number < posed.mesh.first_glass).then_some([slot, number * CLUSTER_SIZE]),
                triangles: if is_small {
                    indices
                } else {
                    &CORNERS[..indices.len()]
                }
                .as_chunks()
                .0,
                projected: &projected,
                facing: if material.double_sided { 0.0 } else { facing },
            };
            let is_solid = |triangle: usize| {
                material.alpha == Alpha::Opaque
                    && lens.is_uncut(|corner| vertex(indices[3 * triangle + corner]))
            };
            match lens
                .margins(bounds)
                .filter(|margins| lens.is_unclipped(bounds, *margins))
            {
                Some(margins) => batch.enter(0..batch.triangles.len(), margins, is_solid, tile),
                None => batch.enter_one_by_one(&lens, is_solid, tile),
            }
        }
    }
}

/// The indices of a cluster whose corners are not shared.
const CORNERS: [u32; 3 * CLUSTER_SIZE as usize] = {
    let (mut corners, mut corner) = ([0; _], 0);
    while corner < corners.len() {
        corners[corner] = corner as u32;
        corner += 1;
    }
    corners
};

/// One cluster of one object.
struct Batch<'a> {
    /// `None` for glass.
    first: Option<Triangle>,
    triangles: &'a [[u32; 3]],
    projected: &'a [Vec4],
    /// The sign of the area of the triangles that are drawn, or 0 if all are.
    facing: f32,
}

fn has_pixels(pixels: Vec4) -> bool {
    pixels.cmple(pixels.zwzw()).all()
}

impl Batch<'_> {
    fn triangle(&self, number: usize) -> Option<Triangle> {
        self.first
            .map(|[slot, address]| [slot, address + number as u32])
    }

    #[inline]
    fn corners(&self, number: usize) -> [Vec4; 3] {
        let [a, b, c] = self.triangles[number];
        [
            self.projected[a as usize],
            self.projected[b as usize],
            self.projected[c as usize],
        ]
    }

    #[inline]
    fn enter(
        &self,
        numbers: Range<usize>,
        margins: Margins,
        is_solid: impl Fn(usize) -> bool,
        tile: &mut Tile,
    ) {
        // Which triangles matter is a coin toss, so they are first gathered without a branch.
        let (mut kept, mut count) = ([(0, false, Vec4::ZERO); CLUSTER_SIZE as usize], 0);
        for number in numbers {
            let [a, b, c] = self.corners(number);
            let (low, high) = (
                a.min(b).min(c) - margins.place,
                a.max(b).max(c) + margins.place,
            );
            let (front, pixels) = (
                (b - a).xy().perp_dot((c - a).xy()) * self.facing,
                tile.pixels_within(low.xy(), high.xy()),
            );
            kept[count] = (number, front >= 0.0, pixels);
            // Snapping can turn a thin triangle over.
            count += usize::from(
                (front >= -2.0 * margins.place * (high - low).xy().element_sum())
                    & has_pixels(pixels),
            );
        }
        for &(number, is_front, pixels) in &kept[..count] {
            tile.enter(
                self.triangle(number),
                self.corners(number),
                margins,
                is_front && is_solid(number),
                pixels,
            );
        }
    }

    fn enter_one_by_one(
        &self,
        lens: &Lens,
        is_solid: impl Fn(usize) -> bool + Copy,
        tile: &mut Tile,
    ) {
        for number in 0..self.triangles.len() {
            let [a, b, c] = self.corners(number);
            let bounds = [a.min(b).min(c), a.max(b).max(c)];
            match lens.margins(bounds) {
                Some(margins) if lens.is_unclipped(bounds, margins) => {
                    self.enter(number..number + 1, margins, is_solid, tile)
                }
                Some(margins) => self.enter(
                    number..number + 1,
                    lens.clipped_margins(bounds, margins),
                    |_| false,
                    tile,
                ),
                None => tile.enter_unknown(self.triangle(number)),
            }
        }
    }
}

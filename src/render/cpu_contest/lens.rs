//! Projects objects' triangles on the CPU, with bounds on how far the GPU's own arithmetic may differ.

use std::ops::Range;

use glam::{DMat4, DVec4, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::tile::{Margins, Tile, Triangle};
use crate::render::main_pass::Shot;
use crate::scene::{Alpha, CLUSTER_SIZE, Posed};
use crate::spatial::Candidate;

/// Bounds the relative error of a vertex's way through single precision, on the GPU and here together.
const ROUNDING: f64 = 1.5e-6;
/// Bounds the relative error of the rasteriser's depths.
const DEPTH_ROUNDING: f32 = 4e-6;
/// In pixels. A triangle with more is left to the rasteriser, and clipping moves no edge this far.
const WIDEST_MARGIN: f32 = 0.25;

/// Enters all that may cover the shot's area.
pub(super) fn enter_all(shot: Shot, snapping: f32, tile: &mut Tile) {
    let (scene, mut candidates, mut projected) = (shot.stage.scene, Vec::new(), Vec::new());
    shot.stage.spatial.cull(scene, shot.stage.view, shot.area, shot.filter, &mut candidates);
    for runs in candidates.chunk_by(|a, b| a.slot == b.slot) {
        let (Candidate { slot, .. }, cluster_count) =
            (&runs[0], runs.iter().map(|run| run.clusters.len()).sum::<usize>());
        let posed = scene.posed(&scene.objects.entries[*slot as usize].object);
        let lens = Lens::new(shot, &posed, snapping);
        // The primitive whose vertices are all projected, and the box around the projected ones.
        let (mut whole, mut bounds) = (None, [Vec4::ZERO; 2]);
        for number in runs.iter().flat_map(|run| run.clusters.clone()) {
            let cluster = &posed.mesh.clusters[number as usize];
            let primitive = &posed.mesh.mesh.primitives[cluster.primitive as usize];
            let vertex = |index: u32| posed.vertex(primitive, index);
            let indices = &primitive.indices[cluster.elements.start as usize * 3..cluster.elements.end as usize * 3];
            // A small primitive's vertices are projected once; a large one's, for each corner that is wanted.
            let is_small = primitive.positions.len() <= cluster_count.min(32) * CORNERS.len();
            if !is_small {
                (whole, bounds) = (None, lens.project(indices.iter().copied().map(vertex), &mut projected));
            } else if whole.replace(cluster.primitive) != Some(cluster.primitive) {
                bounds = lens.project((0..primitive.positions.len() as u32).map(vertex), &mut projected);
            }
            let material = &scene.materials[primitive.material.index()];
            let facing = if posed.mirrored { 1.0 } else { -1.0 };
            let batch = Batch {
                first: (number < posed.mesh.first_glass).then_some([*slot, number * CLUSTER_SIZE]),
                triangles: if is_small { indices } else { &CORNERS[..indices.len()] }.as_chunks().0,
                projected: &projected,
                facing: if material.double_sided { 0.0 } else { facing },
            };
            let is_solid = |triangle: usize| {
                material.alpha == Alpha::Opaque && lens.is_uncut(|corner| vertex(indices[3 * triangle + corner]))
            };
            match lens.margins(bounds).filter(|margins| lens.is_unclipped(bounds, *margins)) {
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
        self.first.map(|[slot, address]| [slot, address + number as u32])
    }

    #[inline]
    fn corners(&self, number: usize) -> [Vec4; 3] {
        let [a, b, c] = self.triangles[number];
        [self.projected[a as usize], self.projected[b as usize], self.projected[c as usize]]
    }

    /// For triangles that the rasteriser does not clip.
    #[inline]
    fn enter(&self, numbers: Range<usize>, margins: Margins, is_solid: impl Fn(usize) -> bool, tile: &mut Tile) {
        // Which triangles matter is a coin toss, so they are first gathered without a branch.
        let (mut kept, mut count) = ([(0, false, Vec4::ZERO); CLUSTER_SIZE as usize], 0);
        for number in numbers {
            let [a, b, c] = self.corners(number);
            let (low, high) = (a.min(b).min(c) - margins.place, a.max(b).max(c) + margins.place);
            let (front, pixels) =
                ((b - a).xy().perp_dot((c - a).xy()) * self.facing, tile.pixels_within(low.xy(), high.xy()));
            kept[count] = (number, front >= 0.0, pixels);
            // Snapping can turn a thin triangle over.
            count +=
                usize::from((front >= -2.0 * margins.place * (high - low).xy().element_sum()) & has_pixels(pixels));
        }
        for &(number, is_front, pixels) in &kept[..count] {
            tile.enter(self.triangle(number), self.corners(number), margins, is_front && is_solid(number), pixels);
        }
    }

    fn enter_one_by_one(&self, lens: &Lens, is_solid: impl Fn(usize) -> bool + Copy, tile: &mut Tile) {
        for number in 0..self.triangles.len() {
            let [a, b, c] = self.corners(number);
            let bounds @ [low, high] = [a.min(b).min(c), a.max(b).max(c)];
            match lens.margins(bounds) {
                Some(margins) if lens.is_unclipped(bounds, margins) => {
                    self.enter(number..number + 1, margins, is_solid, tile)
                }
                Some(margins) => {
                    // Clipping makes new vertices, whose rounding goes with the farthest of the old ones.
                    let farthest = (low.abs().max(high.abs()).xy() / lens.size).max_element();
                    let margin = WIDEST_MARGIN + margins.place * farthest;
                    let pixels = tile.pixels_within(low.xy() - margin, high.xy() + margin);
                    if has_pixels(pixels) {
                        tile.enter_unknown(self.triangle(number), Some(pixels));
                    }
                }
                None => tile.enter_unknown(self.triangle(number), None),
            }
        }
    }
}

/// One object's way onto the image.
struct Lens {
    /// Clip space, but with x and y in pixels.
    image_from_local: Mat4,
    size: Vec2,
    snapping: f32,
    /// How far the GPU's x and y, its z and its w may be from these.
    errors: Vec3,
    /// Each section plane's distance, and how far the GPU's may be from it.
    sections: Option<(Mat4, f32)>,
}

impl Lens {
    fn new(Shot { stage, frame, .. }: Shot, posed: &Posed, snapping: f32) -> Self {
        let mut eye_from_local = posed.world_from_local;
        eye_from_local.translation -= frame.eye_high.as_dvec3() + frame.eye_low.as_dvec3();
        let reach = eye_from_local.matrix3.abs() * posed.local_bounds.reach() + eye_from_local.translation.abs();
        // The GPU's translations are pairs of single-precision numbers.
        let error = reach.max_element() * ROUNDING + f64::from(frame.eye_high.abs().max_element()) * 2e-14;
        let row = |row: [f32; 4]| Vec4::from(row).as_dvec4();
        let from_local = |[x, y, z, w]: [DVec4; 4]| {
            (DMat4::from_cols(x, y, z, w).transpose() * DMat4::from(eye_from_local)).as_mat4()
        };
        let [x, y, z, w] = [frame.clip_x, frame.clip_y, frame.clip_z, frame.clip_w].map(row);
        let (half, gain) = (frame.size.as_dvec2() / 2.0, |row: DVec4| row.truncate().length() * error);
        let sideways = ((gain(x) + gain(w)) * half.x).max((gain(y) + gain(w)) * half.y);
        let planes = frame.sections.map(row);
        let plane_error = error + planes.iter().map(|plane| plane.w.abs()).fold(0.0, f64::max) * ROUNDING;
        Self {
            image_from_local: from_local([(x + w) * half.x, (y + w) * half.y, z, w]),
            size: frame.size,
            snapping,
            errors: Vec3::new(sideways as f32, gain(z) as f32, gain(w) as f32),
            sections: (!stage.scene.sections().is_empty()).then(|| (from_local(planes), plane_error as f32)),
        }
    }

    /// Replaces `projected` with each vertex's place in pixels, its depth, and one over its w. Returns their box.
    #[inline]
    fn project(&self, vertices: impl Iterator<Item = Vec3>, projected: &mut Vec<Vec4>) -> [Vec4; 2] {
        let project = |vertex: Vec3| {
            let clip = self.image_from_local * vertex.extend(1.0);
            clip.with_w(1.0) / clip.wwww()
        };
        projected.clear();
        projected.extend(vertices.map(project));
        projected.iter().fold([Vec4::INFINITY, Vec4::NEG_INFINITY], |[low, high], &at| [low.min(at), high.max(at)])
    }

    /// For all within a box of projected vertices. `None` if it reaches a depth plane, or rounding is too coarse.
    fn margins(&self, [low, high]: [Vec4; 2]) -> Option<Margins> {
        let place = self.snapping + self.errors.x * high.w;
        let depth = (self.errors.y + self.errors.z * high.z) * high.w + DEPTH_ROUNDING * high.z;
        let is_between_planes = low.w > 0.0 && low.z > depth && high.z + depth < 1.0;
        (is_between_planes && place < WIDEST_MARGIN).then_some(Margins { place, depth })
    }

    fn is_unclipped(&self, [low, high]: [Vec4; 2], margins: Margins) -> bool {
        low.xy().min_element() >= margins.place && (high.xy() + margins.place).cmple(self.size).all()
    }

    /// With room to spare, since a fragment's test is on an interpolated value.
    #[inline]
    fn is_uncut(&self, corner: impl Fn(usize) -> Vec3) -> bool {
        self.sections.is_none_or(|(planes, error)| {
            let [a, b, c] = [0, 1, 2].map(|number| planes * corner(number).extend(1.0));
            let (least, most) = (a.min(b).min(c), a.max(b).max(c));
            // A plane that is not in use is all zeros.
            ((most + error).cmple(0.1 * least) | (least.cmpeq(Vec4::ZERO) & most.cmpeq(Vec4::ZERO))).all()
        })
    }
}

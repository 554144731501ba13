//! Cuts polygons into triangles that keep their winding.

use earcut::Earcut;
use glam::{DVec2, DVec3};

/// Ear clipping is quadratic on an awkward outline, and cubic on one that crosses itself.
const MOST_CORNERS_CLIPPED: usize = 20_000;
const MOST_CORNERS_UNCHECKED: usize = 32;

/// The pairs of edges that a file's large polygons may have side by side, at first and for each corner. The time to
/// check and to clip them goes with that number.
const FIRST_PAIRS: usize = 200_000_000;
const PAIRS_PER_CORNER: usize = 1024;

/// Each slit to a hole brings an outline back to a point once more.
const MOST_VISITS: usize = 4;

#[derive(Default)]
pub(super) struct Triangulator {
    points: Vec<DVec3>,
    outline: Vec<DVec2>,
    corners: Vec<u32>,
    earcut: Earcut<f64>,
    /// How many concave polygons were filled as if they were convex.
    fanned: usize,
    corners_checked: usize,
    pairs_checked: usize,
}

impl Triangulator {
    /// Three corner numbers for each triangle. Of `n` corners come at most `n - 2` triangles.
    pub fn triangulate(&mut self, points: impl ExactSizeIterator<Item = DVec3>) -> &[u32] {
        if points.len() <= 3 {
            return &[0, 1, 2][..points.len() / 3 * 3];
        }
        self.points.clear();
        self.points.extend(points);
        let first = self.points[0];
        let fan = || {
            self.points[1..]
                .windows(2)
                .map(|edge| (edge[0] - first).cross(edge[1] - first))
        };
        let normal: DVec3 = fan().sum();
        let folds_over = fan().any(|triangle| triangle.dot(normal) < 0.0);
        if !(folds_over && self.clip_ears(normal)) {
            self.corners.clear();
            self.corners
                .extend((2..self.points.len() as u32).flat_map(|corner| [0, corner - 1, corner]));
        }
        &self.corners
    }

    /// Whether a polygon draws on the whole file's allowance of work, so that the file's own triangulator must cut it.
    /// Any triangulator gives the same answer for the others, and has no warning about them.
    pub fn is_large(corners: usize) -> bool {
        corners > MOST_CORNERS_UNCHECKED
    }

    fn clip_ears(&mut self, normal: DVec3) -> bool {
        // Dropping an axis, unlike turning into the plane, keeps corners that are in line exactly so.
        let axis = normal.abs().max_position();
        let (first, across, up) = (self.points[0], (axis + 1) % 3, (axis + 2) % 3);
        self.outline.clear();
        self.outline.extend(
            self.points
                .iter()
                .map(|&point| point - first)
                .map(|p| DVec2::new(p[across], p[up])),
        );
        if !self
            .outline
            .iter()
            .all(|point| point.abs().cmplt(DVec2::splat(1e30)).all())
        {
            return false;
        }
        let count = self.outline.len();
        if count > MOST_CORNERS_CLIPPED || (count > MOST_CORNERS_UNCHECKED && self.is_tangled()) {
            self.fanned += 1;
            return false;
        }
        self.earcut.earcut(
            self.outline.iter().map(DVec2::to_array),
            &[],
            &mut self.corners,
        );
        for triangle in self.corners.as_chunks_mut::<3>().0 {
            let [a, b, c] = triangle.map(|corner| self.outline[corner as usize]);
            if (b - a).perp_dot(c - a) * normal[axis] < 0.0 {
                triangle.swap(1, 2);
            }
        }
        self.corners.truncate((count - 2) * 3);
        // A warped polygon's outline is only one view of it. Corners that cross or line up there still span a surface.
        if self.corners.len() < (count - 2) * 3 && self.is_warped(normal) {
            if count <= MOST_CORNERS_UNCHECKED && self.is_tangled() {
                return false;
            }
            self.restore_corners();
        }
        true
    }

    /// Whether the corners are further from one plane than a file's rounding explains.
    fn is_warped(&self, normal: DVec3) -> bool {
        const FLATNESS: f64 = 1e-3;
        let offsets = self.points.iter().map(|&point| point - self.points[0]);
        let size = offsets.clone().map(DVec3::length).fold(0.0, f64::max);
        let normal = normal.normalize_or_zero();
        let height = offsets
            .map(|offset| offset.dot(normal).abs())
            .fold(0.0, f64::max);
        height > size * FLATNESS
    }

    /// Joins each run of corners that no triangle uses to the used corners on either side of it, by a fan.
    fn restore_corners(&mut self) {
        let count = self.points.len() as u32;
        let mut used = self.corners.clone();
        used.sort_unstable();
        used.dedup();
        let first = used.first().copied().unwrap_or(0);
        used.push(first + count);
        for ends in used.windows(2) {
            for corner in ends[0] + 1..ends[1] {
                self.corners
                    .extend([ends[0], corner % count, (corner + 1) % count]);
            }
        }
        self.corners.truncate((count as usize - 2) * 3);
    }

    /// Whether the outline crosses or retraces itself, or is too costly to tell. It may touch itself, as along a slit.
    fn is_tangled(&mut self) -> bool {
        let ends = self.outline.iter().zip(self.outline.iter().cycle().skip(1));
        let mut edges: Vec<_> = ends
            .filter(|(a, b)| a != b)
            .map(|(&a, &b)| [a, b])
            .collect();
        edges.sort_unstable_by_key(|edge| edge.map(|end| end.to_array().map(f64::to_bits)));
        let is_retraced = |leaving: &[[DVec2; 2]]| {
            leaving.len() > MOST_VISITS || leaving.windows(2).any(|e| e[0] == e[1])
        };
        if edges.chunk_by(|a, b| a[0] == b[0]).any(is_retraced) {
            return true;
        }
        edges
            .iter_mut()
            .filter(|[a, b]| a.x > b.x)
            .for_each(|edge| edge.swap(0, 1));
        edges.sort_unstable_by(|a, b| a[0].x.total_cmp(&b[0].x));
        self.corners_checked += edges.len();
        let allowed = FIRST_PAIRS + self.corners_checked * PAIRS_PER_CORNER;
        let separates = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| {
            (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0
        };
        edges.iter().enumerate().any(|(index, &edge)| {
            let later = &edges[index + 1..];
            let beside = &later[..later.partition_point(|other| other[0].x < edge[1].x)];
            self.pairs_checked += beside.len();
            self.pairs_checked > allowed
                || beside
                    .iter()
                    .any(|&other| separates(edge, other) && separates(other, edge))
        })
    }

    pub fn warning(&self) -> Option<String> {
        (self.fanned > 0).then(|| {
            let cause =
                format!("they cross themselves, are too intricate, or have over {MOST_CORNERS_CLIPPED} corners");
            format!("{} concave polygons were filled as if convex: {cause}", self.fanned)
        })
    }
}

//! Cuts polygons into triangles that keep their winding.

use earcut::Earcut;
use glam::{DVec2, DVec3};

/// Ear clipping is quadratic on an awkward outline, and cubic on one that crosses itself.
const MOST_CORNERS_CLIPPED: usize = 20_000;
const MOST_CORNERS_UNCHECKED: usize = 32;

#[derive(Default)]
pub(super) struct Triangulator {
    points: Vec<DVec3>,
    outline: Vec<DVec2>,
    corners: Vec<u32>,
    earcut: Earcut<f64>,
    /// How many concave polygons were filled as if they were convex.
    fanned: usize,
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
        let fan = || self.points[1..].windows(2).map(|edge| (edge[0] - first).cross(edge[1] - first));
        let normal: DVec3 = fan().sum();
        let folds_over = fan().any(|triangle| triangle.dot(normal) < 0.0);
        if !(folds_over && self.clip_ears(normal)) {
            self.corners.clear();
            self.corners.extend((2..self.points.len() as u32).flat_map(|corner| [0, corner - 1, corner]));
        }
        &self.corners
    }

    fn clip_ears(&mut self, normal: DVec3) -> bool {
        // Dropping an axis, unlike turning into the plane, keeps corners that are in line exactly so.
        let axis = normal.abs().max_position();
        let (first, across, up) = (self.points[0], (axis + 1) % 3, (axis + 2) % 3);
        self.outline.clear();
        self.outline.extend(self.points.iter().map(|&point| point - first).map(|p| DVec2::new(p[across], p[up])));
        if !self.outline.iter().all(|point| point.abs().cmplt(DVec2::splat(1e30)).all()) {
            return false;
        }
        let count = self.outline.len();
        if count > MOST_CORNERS_CLIPPED || (count > MOST_CORNERS_UNCHECKED && is_tangled(&self.outline)) {
            self.fanned += 1;
            return false;
        }
        self.earcut.earcut(self.outline.iter().map(DVec2::to_array), &[], &mut self.corners);
        for triangle in self.corners.as_chunks_mut::<3>().0 {
            let [a, b, c] = triangle.map(|corner| self.outline[corner as usize]);
            if (b - a).perp_dot(c - a) * normal[axis] < 0.0 {
                triangle.swap(1, 2);
            }
        }
        self.corners.truncate((count - 2) * 3);
        true
    }

    pub fn warning(&self) -> Option<String> {
        (self.fanned > 0).then(|| {
            let cause = format!("they cross themselves or have over {MOST_CORNERS_CLIPPED} corners");
            format!("{} concave polygons were filled as if convex: {cause}", self.fanned)
        })
    }
}

/// Whether two edges cross. They may touch, as along the slit that joins a hole to its outline.
fn is_tangled(outline: &[DVec2]) -> bool {
    let ends = outline.iter().zip(outline.iter().cycle().skip(1));
    let mut edges: Vec<_> = ends.map(|(&a, &b)| if a.x <= b.x { [a, b] } else { [b, a] }).collect();
    edges.sort_unstable_by(|a, b| a[0].x.total_cmp(&b[0].x));
    let separates = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0;
    edges.iter().enumerate().any(|(index, &edge)| {
        let mut overlapping = edges[index + 1..].iter().take_while(|other| other[0].x < edge[1].x);
        overlapping.any(|&other| separates(edge, other) && separates(other, edge))
    })
}

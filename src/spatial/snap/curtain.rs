//! Finds a depth behind which the large triangles in front hide all of a search.

use glam::{DVec2, DVec3};

use super::Search;
use super::occluder::{DEPTH_TOLERANCE, Occluder};
use crate::scene::{Section, View};
use crate::spatial::shape::Shape;
use crate::spatial::volume::Polygon;

/// Only the nearest so many triangles are tried, which bounds the work.
const MOST_TRIANGLES: usize = 24;

pub(super) struct Curtain<'a> {
    view: &'a View,
    /// The search's square, at a depth of 1.
    square: [DVec3; 4],
    /// Each triangle's greatest depth within the square, and its sides.
    triangles: Vec<(f64, [Section; 3])>,
    has_news: bool,
    depth: f64,
}

impl<'a> Curtain<'a> {
    pub fn new(search: Search<'a>) -> Self {
        let corner = |side: (f64, f64)| {
            let at = search.centre + DVec2::from(side) * search.reach;
            let ray = search.view.ray_through(at);
            ray.origin + ray.direction
        };
        Self {
            view: search.view,
            square: [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(corner),
            triangles: Vec::new(),
            has_news: false,
            depth: f64::INFINITY,
        }
    }

    /// Whether nothing shows from this depth on, as of the last [`draw`](Self::draw).
    pub fn hides(&self, depth: f64) -> bool {
        depth > self.depth * (1.0 + 100.0 * DEPTH_TOLERANCE)
    }

    /// Takes a triangle that is opaque and whole.
    pub fn add(&mut self, shape: &Shape) {
        let Some(occluder) = Occluder::new(shape, self.view) else {
            return;
        };
        let mut covered = Polygon::new(self.square.to_vec());
        if !covered.clip(&occluder.sides()) {
            return;
        }
        let depth = |&corner: &DVec3| self.view.depth_of(occluder.crossing(corner, self.view));
        let depths = || covered.corners.iter().map(depth);
        if depths().all(|depth| depth > 0.0 && depth < self.depth) {
            let farthest = depths().fold(0.0, f64::max);
            self.triangles.push((farthest, occluder.sides()));
            self.has_news = true;
        }
    }

    /// Takes the triangles off the square, the nearest first, until none of it is left.
    pub fn draw(&mut self) {
        if !std::mem::take(&mut self.has_news) {
            return;
        }
        self.triangles.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        self.triangles.truncate(MOST_TRIANGLES);
        let mut gaps = vec![Polygon::new(self.square.to_vec())];
        for (depth, sides) in &self.triangles {
            gaps = gaps
                .into_iter()
                .flat_map(|gap| beside(gap, sides))
                .collect();
            if gaps.is_empty() {
                self.depth = *depth;
                return;
            }
        }
    }
}

/// The convex pieces of a polygon that a triangle leaves uncovered.
fn beside(mut rest: Polygon, sides: &[Section; 3]) -> Vec<Polygon> {
    let is_beyond = |side: &Section| {
        rest.corners
            .iter()
            .all(|&corner| side.height(corner) >= 0.0)
    };
    if sides.iter().any(is_beyond) {
        return vec![rest];
    }
    let mut pieces = Vec::new();
    for &side in sides {
        if rest.corners.iter().any(|&corner| side.height(corner) > 0.0) {
            let mut piece = Polygon::new(rest.corners.clone());
            piece.clip(&[Section {
                normal: -side.normal,
                distance: -side.distance,
            }]);
            pieces.push(piece);
            rest.clip(&[side]);
        }
    }
    pieces
}

//! Joins a cut's segments into loops. Real parts are rarely quite closed, so it bridges small gaps.
//!
//! The segments are the edges of a graph. Edges form closed loops exactly when every point has an even number of them,
//! so the points with an odd number are the loose ends.

use std::collections::{HashMap, VecDeque};

use foldhash::fast::FixedState;
use glam::DVec2;

const NONE: u32 = u32::MAX;

/// Corners that are off the straight line by less than this share of the tolerance are rounding, and go.
const STRAIGHTNESS: f64 = 1e-4;

#[derive(Debug, Default)]
pub(super) struct Outline {
    pub loops: Vec<Vec<DVec2>>,
    /// The segments that are in no loop.
    pub open: Vec<[DVec2; 2]>,
}

/// Loose ends are joined if they are within `tolerance`.
pub(super) fn join(segments: &[[DVec2; 2]], tolerance: f64) -> Outline {
    let mut graph = Graph::of(segments);
    let mut outline = Outline::default();
    if graph.loose_ends().next().is_some() {
        graph.bridge_gaps(tolerance);
        graph.take_dead_ends(&mut outline.open);
        graph.take_partitions(&mut outline.open);
    }
    for start in 0..graph.points.len() as u32 {
        while graph.degrees[start as usize] > 0 {
            let corners =
                without_straight_corners(graph.take_loop(start), tolerance * STRAIGHTNESS);
            outline
                .loops
                .extend((corners.len() >= 3).then_some(corners));
        }
    }
    outline
}

/// An edge is two *ends*, numbered `2 * edge` and `2 * edge + 1`. Each point has a linked list of its ends.
struct Graph {
    points: Vec<DVec2>,
    degrees: Vec<u32>,
    first_ends: Vec<u32>,
    /// For each end: its point, and the next end there.
    ends: Vec<(u32, u32)>,
    is_taken: Vec<bool>,
}

impl Graph {
    fn of(segments: &[[DVec2; 2]]) -> Self {
        let count = segments.len();
        let mut graph = Self {
            points: Vec::with_capacity(count),
            degrees: Vec::with_capacity(count),
            first_ends: Vec::with_capacity(count),
            ends: Vec::with_capacity(2 * count),
            is_taken: Vec::with_capacity(count),
        };
        let mut numbers = HashMap::with_capacity_and_hasher(count, FixedState::default());
        for &[start, end] in segments {
            let mut number_of = |end: DVec2| {
                // Adding zero turns -0 into 0.
                let key = ((end.x + 0.0).to_bits(), (end.y + 0.0).to_bits());
                *numbers.entry(key).or_insert_with(|| graph.add_point(end))
            };
            let (a, b) = (number_of(start), number_of(end));
            if a != b {
                graph.add_edge(a, b);
            }
        }
        graph
    }

    fn add_point(&mut self, point: DVec2) -> u32 {
        self.points.push(point);
        self.degrees.push(0);
        self.first_ends.push(NONE);
        self.points.len() as u32 - 1
    }

    fn add_edge(&mut self, a: u32, b: u32) {
        for point in [a, b] {
            let next =
                std::mem::replace(&mut self.first_ends[point as usize], self.ends.len() as u32);
            self.ends.push((point, next));
            self.degrees[point as usize] += 1;
        }
        self.is_taken.push(false);
    }

    /// The ends at a point whose edges are still there.
    fn ends_at(&self, point: u32) -> impl Iterator<Item = u32> {
        let some = |end: u32| (end != NONE).then_some(end);
        let next = move |&end: &u32| some(self.ends[end as usize].1);
        let all = std::iter::successors(some(self.first_ends[point as usize]), next);
        all.filter(|&end| !self.is_taken[end as usize / 2])
    }

    fn far_point(&self, end: u32) -> u32 {
        self.ends[end as usize ^ 1].0
    }

    /// Removes the edge of an end, and returns it as a segment.
    fn take(&mut self, end: u32) -> [DVec2; 2] {
        self.is_taken[end as usize / 2] = true;
        [self.far_point(end ^ 1), self.far_point(end)].map(|point| {
            self.degrees[point as usize] -= 1;
            self.points[point as usize]
        })
    }

    fn is_loose(&self, point: u32) -> bool {
        self.degrees[point as usize] % 2 == 1
    }

    fn loose_ends(&self) -> impl Iterator<Item = u32> {
        (0..self.points.len() as u32).filter(|&point| self.is_loose(point))
    }

    /// Joins loose ends in pairs, the closest first.
    fn bridge_gaps(&mut self, tolerance: f64) {
        /// Each loose end is offered only so many partners, so that a cut of countless shreds stays quick.
        const MOST_PARTNERS: usize = 256;
        let at = |point: u32| self.points[point as usize];
        let mut loose: Vec<_> = self.loose_ends().collect();
        loose.sort_by(|&a, &b| at(a).x.total_cmp(&at(b).x));
        let mut gaps = Vec::new();
        for (index, &a) in loose.iter().enumerate() {
            let later = loose[index + 1..].iter().take(MOST_PARTNERS);
            for &b in later.take_while(|&&b| at(b).x - at(a).x <= tolerance) {
                let width = at(a).distance(at(b));
                // The two ends of one short segment leave no gap between them.
                if width <= tolerance && !self.ends_at(a).any(|end| self.far_point(end) == b) {
                    gaps.push((width, a, b));
                }
            }
        }
        gaps.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (_, a, b) in gaps {
            if self.is_loose(a) && self.is_loose(b) {
                self.add_edge(a, b);
            }
        }
    }

    /// Removes each chain that ends nowhere, as a sheet or a fin gives.
    fn take_dead_ends(&mut self, open: &mut Vec<[DVec2; 2]>) {
        for mut point in 0..self.points.len() as u32 {
            while self.degrees[point as usize] == 1 {
                let end = self.ends_at(point).next().expect("it has one");
                open.push(self.take(end));
                point = self.far_point(end);
            }
        }
    }

    /// Removes a shortest path between each two loose ends that are left, as a wall inside a solid gives.
    fn take_partitions(&mut self, open: &mut Vec<[DVec2; 2]>) {
        for start in self.loose_ends().collect::<Vec<_>>() {
            if !self.is_loose(start) {
                continue;
            }
            // A breadth-first search, which notes the end by which it left for each point.
            let mut reached_by = HashMap::from([(start, NONE)]);
            let mut queue = VecDeque::from([start]);
            let mut point = start;
            while point == start || !self.is_loose(point) {
                point = queue
                    .pop_front()
                    .expect("loose ends are connected in pairs");
                for end in self.ends_at(point) {
                    reached_by.entry(self.far_point(end)).or_insert_with(|| {
                        queue.push_back(self.far_point(end));
                        end
                    });
                }
            }
            while point != start {
                let end = reached_by[&point];
                open.push(self.take(end));
                point = self.far_point(end ^ 1);
            }
        }
    }

    /// With no loose ends, a walk can only stop where it began.
    fn take_loop(&mut self, start: u32) -> Vec<DVec2> {
        let mut corners = Vec::with_capacity(self.points.len().min(256));
        let mut point = start;
        while corners.is_empty() || point != start {
            let end = self.ends_at(point).next().expect("no end is loose");
            corners.push(self.take(end)[0]);
            point = self.far_point(end);
        }
        corners
    }
}

/// The diagonal of a flat face leaves a corner on a straight line, which is no vertex of the cut.
fn without_straight_corners(corners: Vec<DVec2>, tolerance: f64) -> Vec<DVec2> {
    let mut kept: Vec<DVec2> = Vec::with_capacity(corners.len());
    for (index, &corner) in corners.iter().enumerate() {
        let before = kept.last().copied().unwrap_or(corners[corners.len() - 1]);
        let after = corners
            .get(index + 1)
            .or(kept.first())
            .copied()
            .unwrap_or(corner);
        let chord = after - before;
        if chord.perp_dot(corner - before).abs() > tolerance * chord.length() {
            kept.push(corner);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chain(points: &[(f64, f64)]) -> Vec<[DVec2; 2]> {
        points
            .array_windows()
            .map(|&[a, b]| [a.into(), b.into()])
            .collect()
    }

    fn shape(segments: &[Vec<[DVec2; 2]>]) -> (Vec<usize>, usize) {
        let outline = join(&segments.concat(), 0.01);
        (
            outline.loops.iter().map(Vec::len).collect(),
            outline.open.len(),
        )
    }

    #[test]
    fn small_gaps_close_and_all_else_stays_open() {
        let square = |gap| {
            chain(&[
                (0.0, 0.0),
                (0.5, 0.0),
                (1.0, 0.0),
                (1.0, 1.0),
                (0.5, 1.0),
                (0.0, 1.0),
                (0.0, gap),
            ])
        };
        assert_eq!(shape(&[square(0.0)]), (vec![4], 0));
        assert_eq!(shape(&[square(0.009)]), (vec![4], 0));
        assert_eq!(shape(&[square(0.011)]), (vec![], 6));
        let fin = chain(&[(1.0, 1.0), (2.0, 2.0), (3.0, 2.0)]);
        assert_eq!(shape(&[square(0.0), fin]), (vec![4], 2));
        let partition = chain(&[(0.5, 0.0), (0.5, 1.0)]);
        assert_eq!(shape(&[square(0.0), partition]), (vec![4], 1));
    }
}

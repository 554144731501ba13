//! Which of the nearby triangles meet at each edge, and so which edges are borders or creases.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::nearby::Nearby;
use crate::spatial::shape::{away_from_edge, is_sharp};

/// The object, and the stored positions of the two ends.
type Key = (usize, [u32; 3], [u32; 3]);

/// One triangle's side: the element, its two corners, and the side that was found before it on the same edge.
struct Side {
    element: usize,
    corners: [usize; 2],
    earlier: Option<usize>,
}

#[derive(Default)]
pub(super) struct Edges {
    latest_sides: HashMap<Key, usize, FixedState>,
    sides: Vec<Side>,
}

impl Edges {
    /// Returns whether this is the first side on its edge whose triangle is drawn.
    pub fn add(&mut self, nearby: &Nearby, element: usize, corners: [usize; 2]) -> bool {
        let earlier = self
            .latest_sides
            .insert(key(nearby, element, corners), self.sides.len());
        self.sides.push(Side {
            element,
            corners,
            earlier,
        });
        let is_shown = |element: usize| nearby.elements[element].is_shown;
        is_shown(element) && !self.sides_from(earlier).any(|side| is_shown(side.element))
    }

    /// All the triangles on the edge must have been added.
    pub fn is_sharp(&self, nearby: &Nearby, element: usize, corners: [usize; 2]) -> bool {
        let latest = self.latest_sides.get(&key(nearby, element, corners));
        let wing = |side: &Side| {
            let ([a, b], corners) = (side.corners, nearby.elements[side.element].shape.corners);
            away_from_edge([corners[a], corners[b]], corners[3 - a - b])
        };
        let wings: Vec<_> = self.sides_from(latest.copied()).filter_map(wing).collect();
        is_sharp(&wings)
    }

    fn sides_from(&self, latest: Option<usize>) -> impl Iterator<Item = &Side> {
        let side = |index: Option<usize>| index.map(|index| &self.sides[index]);
        std::iter::successors(side(latest), move |later| side(later.earlier))
    }
}

fn key(nearby: &Nearby, element: usize, corners: [usize; 2]) -> Key {
    let near = &nearby.elements[element];
    // Adding zero turns -0 into 0.
    let [a, b] = corners.map(|corner| {
        (near.shape.stored(corner) + 0.0)
            .to_array()
            .map(f32::to_bits)
    });
    (near.object, a.min(b), a.max(b))
}

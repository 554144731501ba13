//! What a search has still to look at, the closest on screen first.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::candidates::{Candidate, Feature};
use super::screen_box::ScreenBox;

/// Room for so many spares most searches a reallocation.
const USUAL_ITEMS: usize = 256;

pub(super) enum Item {
    Object {
        slot: u32,
        bounds: ScreenBox,
    },
    /// `object` indexes the objects that have been opened.
    Cluster {
        object: usize,
        cluster: u32,
        bounds: ScreenBox,
    },
    Feature(Feature),
    Candidate(Box<Candidate>),
}

/// The greatest comes first.
struct Entry {
    distance: f64,
    /// At one distance, boxes go before what may be in them.
    stage: u8,
    depth: f64,
    /// Of candidates at one place, the one that is drawn last wins, as in a pick.
    rank: u64,
    item: usize,
}

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_distance = other.distance.total_cmp(&self.distance);
        by_distance
            .then(other.stage.cmp(&self.stage))
            .then(other.depth.total_cmp(&self.depth))
            .then(self.rank.cmp(&other.rank))
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Entry {}

pub(super) struct Queue {
    /// Apart from the items, so that the heap has little to move.
    order: BinaryHeap<Entry>,
    items: Vec<Option<Item>>,
}

impl Queue {
    pub fn new() -> Self {
        Self {
            order: BinaryHeap::with_capacity(USUAL_ITEMS),
            items: Vec::with_capacity(USUAL_ITEMS),
        }
    }

    pub fn push(&mut self, item: Item) {
        let (distance, stage, depth, rank) = match &item {
            Item::Object { bounds, .. } | Item::Cluster { bounds, .. } => {
                (bounds.distance, 0, bounds.depth, 0)
            }
            Item::Feature(feature) => (feature.distance, 1, 0.0, 0),
            Item::Candidate(candidate) => (candidate.distance, 2, candidate.depth, candidate.rank),
        };
        self.order.push(Entry {
            distance,
            stage,
            depth,
            rank,
            item: self.items.len(),
        });
        self.items.push(Some(item));
    }

    pub fn pop(&mut self) -> Option<Item> {
        self.items[self.order.pop()?.item].take()
    }
}

impl Extend<Candidate> for Queue {
    fn extend<T: IntoIterator<Item = Candidate>>(&mut self, candidates: T) {
        for candidate in candidates {
            self.push(Item::Candidate(Box::new(candidate)));
        }
    }
}

//! A bounding volume hierarchy whose nodes have four children, tested together in SIMD lanes.
//!
//! The same tree holds objects, clusters and triangles. It is our own because the object level needs, all at once,
//! edits that take microseconds, a million items in 50 MB, and a search by a widening beam rather than by a ray.

mod beam;
mod build;
mod edit;
mod lanes;
mod moved;
mod sweep;

pub(super) use beam::{Beam, Inverse, UNLIMITED};
pub(super) use build::{aside, in_groups};
pub(super) use edit::EditableTree;
pub(super) use lanes::{Extent, Lanes, set_bits};
pub(super) use moved::Child;

/// Marks a child as an item rather than a node.
const ITEM: u32 = 1 << 31;
/// No child, or no parent.
const NONE: u32 = u32::MAX;
/// How many children wait their turn before a walk recurses instead.
const WAITING: usize = 32;

/// Exactly two cache lines.
#[derive(Clone, Copy)]
#[repr(C, align(128))]
struct Node {
    boxes: Lanes,
    children: [u32; 4],
    /// Kept only by [`EditableTree`].
    parent: u32,
    /// For [`EditableTree`]: how many more insertions the subtree takes before it is rebuilt.
    credit: u32,
}

impl Node {
    const EMPTY: Self = Self {
        boxes: Lanes::EMPTY,
        children: [NONE; 4],
        parent: NONE,
        credit: 0,
    };

    fn set(&mut self, lane: usize, child: u32, extent: Extent) {
        self.children[lane] = child;
        self.boxes.set(lane, extent);
    }

    /// Reads a word from each of its cache lines.
    #[inline]
    fn fetch(&self) {
        std::hint::black_box((self.children[0], self.boxes.0[0][0].x));
    }

    fn used_lanes(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        let children = self.children;
        (0..4).filter(move |&lane| children[lane] != NONE)
    }
}

/// The item that a child is, if it is not a node.
fn as_item(child: u32) -> Option<u32> {
    (child & ITEM != 0).then_some(child & !ITEM)
}

/// Boxes around items, which are numbers below 2³¹ - 1.
#[derive(Clone)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    root: u32,
}

impl Default for Tree {
    fn default() -> Self {
        Self {
            nodes: vec![Node::EMPTY],
            root: 0,
        }
    }
}

impl Tree {
    pub fn extent(&self) -> Extent {
        self.nodes[self.root as usize].boxes.union()
    }

    /// Visits, in no order, the items whose boxes pass `test`. That returns a bit for each lane, never an empty one's.
    pub fn search(&self, test: impl Fn(&Lanes) -> u32, mut visit: impl FnMut(u32)) {
        self.search_from(self.root, &test, &mut visit);
    }

    /// Goes level by level, so that the processor can fetch several nodes at once and has few branches to guess.
    fn search_from(&self, node: u32, test: &impl Fn(&Lanes) -> u32, visit: &mut impl FnMut(u32)) {
        let (nodes, mut queue) = (&*self.nodes, [node; WAITING]);
        let (mut head, mut tail) = (0, 1);
        while head != tail {
            let child = queue[head % WAITING];
            head += 1;
            if let Some(item) = as_item(child) {
                visit(item);
            } else if tail - head + 4 > WAITING {
                self.search_from(child, test, visit);
            } else {
                let node = &nodes[child as usize];
                let passed = test(&node.boxes) as usize;
                for (lane, &child) in node.children.iter().enumerate() {
                    queue[tail % WAITING] = child;
                    tail += passed >> lane & 1;
                }
            }
        }
    }

    /// Visits, roughly near to far, the items that the beam reaches within `limit`. Each visit returns the new limit.
    /// `fetch` reads a little of an item that may soon be visited, so that several trips to memory overlap.
    pub fn trace(
        &self,
        beam: &Beam,
        limit: f32,
        fetch: impl Fn(u32),
        mut visit: impl FnMut(u32) -> f32,
    ) {
        self.trace_from(self.root, beam, limit, &fetch, &mut visit);
    }

    fn trace_from(
        &self,
        mut child: u32,
        beam: &Beam,
        mut limit: f32,
        fetch: &impl Fn(u32),
        visit: &mut impl FnMut(u32) -> f32,
    ) -> f32 {
        let mut postponed = [(0.0, 0); WAITING];
        let mut count = 0;
        loop {
            if let Some(item) = as_item(child) {
                limit = visit(item);
            } else if count + 4 > WAITING {
                limit = self.trace_from(child, beam, limit, fetch, visit);
            } else {
                let node = &self.nodes[child as usize];
                let (reached, entries) = beam.enters(&node.boxes, limit);
                let mut reached =
                    set_bits(reached).map(|lane| (entries[lane % 4], node.children[lane % 4]));
                if let Some(mut nearest) = reached.next() {
                    for other in reached {
                        let closer = other.0 < nearest.0;
                        postponed[count] = std::hint::select_unpredictable(closer, nearest, other);
                        nearest = std::hint::select_unpredictable(closer, other, nearest);
                        match as_item(postponed[count].1) {
                            Some(item) => fetch(item),
                            None => self.nodes[postponed[count].1 as usize].fetch(),
                        }
                        count += 1;
                    }
                    child = nearest.1;
                    continue;
                }
            }
            child = loop {
                let Some(top) = count.checked_sub(1) else {
                    return limit;
                };
                count = top;
                if postponed[top].0 <= limit {
                    break postponed[top].1;
                }
            };
        }
    }

    /// This tree with new boxes for the same items.
    pub fn refitted(&self, extent_of: impl Fn(u32) -> Extent) -> Self {
        let mut nodes: Vec<Node> = Vec::with_capacity(self.nodes.len());
        // A built tree lists children before their parents.
        for mut node in self.nodes.iter().copied() {
            for lane in node.used_lanes() {
                let child = node.children[lane];
                node.boxes.set(
                    lane,
                    as_item(child).map_or_else(|| nodes[child as usize].boxes.union(), &extent_of),
                );
            }
            nodes.push(node);
        }
        Self {
            nodes,
            root: self.root,
        }
    }
}

//! Moves, adds and removes items without rebuilding the tree.
//!
//! An item goes in where it grows the boxes least. That alone would let the tree decay, so a subtree is rebuilt once
//! it has taken as many insertions as it had items: small ones often, large ones seldom.

use rayon::prelude::*;

use super::{Extent, ITEM, NONE, Node, Tree, as_item};

/// The credit of even the smallest subtree.
const LEAST_CREDIT: u32 = 16;

/// Refitting may grow the typical node's area by this power of two before a new tree pays.
const MOST_LOOSENING: f64 = 0.75;

pub struct EditableTree {
    tree: Tree,
    /// The node that holds each item.
    holders: Vec<u32>,
    free_nodes: Vec<u32>,
    /// What [`Self::looseness`] was before the first refit.
    first_looseness: Option<f64>,
}

impl Default for EditableTree {
    fn default() -> Self {
        Self::new(Tree::default(), 0)
    }
}

impl EditableTree {
    /// Takes over a tree whose items are below `item_limit`.
    pub fn new(tree: Tree, item_limit: usize) -> Self {
        let mut editable = Self {
            tree,
            holders: vec![NONE; item_limit],
            free_nodes: Vec::new(),
            first_looseness: None,
        };
        editable.link(editable.tree.root);
        editable
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Whether the whole tree is due to be rebuilt, which is left to its owner.
    pub fn is_worn(&self) -> bool {
        self.tree.nodes[self.tree.root as usize].credit == 0
    }

    pub fn holds(&self, item: u32) -> bool {
        self.holders
            .get(item as usize)
            .is_some_and(|&holder| holder != NONE)
    }

    /// Gives every item a new box where it is in the tree. Returns whether the tree is still a good one.
    pub fn refit(&mut self, extent_of: impl Fn(u32) -> Extent + Sync) -> bool {
        let first = self.first_looseness.unwrap_or_else(|| self.looseness());
        self.first_looseness = Some(first);
        self.tree
            .nodes
            .par_iter_mut()
            .enumerate()
            .with_min_len(512)
            .for_each(|(at, node)| {
                for lane in node.used_lanes() {
                    // A free node still lists the items that it once had.
                    if let Some(item) = as_item(node.children[lane])
                        .filter(|&item| self.holders[item as usize] == at as u32)
                    {
                        node.boxes.set(lane, extent_of(item));
                    }
                }
            });
        self.tighten(self.tree.root);
        self.looseness() <= first + MOST_LOOSENING
    }

    /// Fits the boxes in a subtree to their children's, and returns the box around it all.
    fn tighten(&mut self, at: u32) -> Extent {
        let children = self.node(at).children;
        let lanes = self.node(at).used_lanes();
        let subtrees = lanes.filter(|&lane| as_item(children[lane]).is_none());
        // A large tree is not in the cache. Asking for all children first lets their trips to memory overlap.
        for lane in subtrees.clone() {
            self.node(children[lane]).fetch();
        }
        for lane in subtrees {
            let extent = self.tighten(children[lane]);
            self.node(at).boxes.set(lane, extent);
        }
        self.node(at).boxes.union()
    }

    /// The mean logarithm of the nodes' areas, which no giant dominates.
    fn looseness(&self) -> f64 {
        let nodes = &self.tree.nodes;
        let log_area = |node: &Node| {
            let area = node.boxes.union().area();
            f64::from(area.max(f32::MIN_POSITIVE).log2().min(128.0))
        };
        let of_all: f64 = nodes.par_iter().with_min_len(512).map(log_area).sum();
        let free = self.free_nodes.iter().map(|&at| &nodes[at as usize]);
        let of_free: f64 = free.map(log_area).sum();
        (of_all - of_free) / (nodes.len() - self.free_nodes.len()) as f64
    }

    /// Gives an item a new box, whether or not it was in the tree. `None` takes it out.
    pub fn set(&mut self, item: u32, extent: Option<Extent>) {
        if self.holders.len() <= item as usize {
            self.holders.resize(item as usize + 1, NONE);
        }
        let holder = self.holders[item as usize];
        if holder != NONE {
            let lane = self.lane_of(holder, item | ITEM);
            let around = self.node(holder).boxes.union();
            if let Some(extent) = extent.filter(|extent| around.union(*extent) == around) {
                self.node(holder).boxes.set(lane, extent);
                return self.refit_above(holder);
            }
            self.holders[item as usize] = NONE;
            self.clear(holder, lane);
        }
        if let Some(extent) = extent {
            self.insert(item | ITEM, extent);
        }
    }

    fn node(&mut self, node: u32) -> &mut Node {
        &mut self.tree.nodes[node as usize]
    }

    fn lane_of(&mut self, node: u32, child: u32) -> usize {
        self.node(node)
            .children
            .iter()
            .position(|&held| held == child)
            .expect("parents and children agree")
    }

    fn set_parent(&mut self, child: u32, parent: u32) {
        match as_item(child) {
            Some(item) => self.holders[item as usize] = parent,
            None => self.node(child).parent = parent,
        }
    }

    fn attach(&mut self, node: u32, lane: usize, child: u32, extent: Extent) {
        self.node(node).set(lane, child, extent);
        self.set_parent(child, node);
    }

    fn allocate(&mut self, node: Node) -> u32 {
        let Some(free) = self.free_nodes.pop() else {
            self.tree.nodes.push(node);
            return self.tree.nodes.len() as u32 - 1;
        };
        *self.node(free) = node;
        free
    }

    /// Fills in the parents and credits of a subtree that was just built. Returns how many items it has.
    fn link(&mut self, node: u32) -> u32 {
        let mut items = 0;
        for child in self
            .node(node)
            .children
            .into_iter()
            .filter(|&child| child != NONE)
        {
            self.set_parent(child, node);
            items += if as_item(child).is_some() {
                1
            } else {
                self.link(child)
            };
        }
        self.node(node).credit = items.max(LEAST_CREDIT);
        items
    }

    fn refit_above(&mut self, mut node: u32) {
        while node != self.tree.root {
            let (parent, extent) = (self.node(node).parent, self.node(node).boxes.union());
            let lane = self.lane_of(parent, node);
            if self.node(parent).boxes.get(lane) == extent {
                return;
            }
            self.node(parent).boxes.set(lane, extent);
            node = parent;
        }
    }

    /// Empties a lane. A node that is left with one child gives way to it, so nodes never outnumber items by much.
    fn clear(&mut self, node: u32, lane: usize) {
        self.node(node).set(lane, NONE, Extent::EMPTY);
        let left = *self.node(node);
        if node == self.tree.root || left.used_lanes().count() > 1 {
            return self.refit_above(node);
        }
        let place = self.lane_of(left.parent, node);
        self.free_nodes.push(node);
        let Some(last) = left.used_lanes().next() else {
            return self.clear(left.parent, place);
        };
        self.attach(
            left.parent,
            place,
            left.children[last],
            left.boxes.get(last),
        );
        self.refit_above(left.parent);
    }

    fn insert(&mut self, child: u32, extent: Extent) {
        let (mut at, mut worn) = (self.tree.root, None);
        loop {
            self.node(at).credit = self.node(at).credit.saturating_sub(1);
            let node = *self.node(at);
            worn = worn.or((node.credit == 0 && at != self.tree.root).then_some(at));
            let lane = cheapest_lane(&node, extent);
            let (sibling, beside) = (node.children[lane], node.boxes.get(lane));
            if sibling == NONE {
                break self.attach(at, lane, child, extent);
            }
            if as_item(sibling).is_some() {
                let pair = self.allocate(Node {
                    credit: LEAST_CREDIT,
                    ..Node::EMPTY
                });
                self.attach(pair, 0, sibling, beside);
                self.attach(pair, 1, child, extent);
                break self.attach(at, lane, pair, beside.union(extent));
            }
            self.node(at).boxes.set(lane, beside.union(extent));
            at = sibling;
        }
        if let Some(worn) = worn {
            self.rebuild(worn);
        }
    }

    fn rebuild(&mut self, node: u32) {
        let parent = self.node(node).parent;
        let lane = self.lane_of(parent, node);
        let mut items = Vec::new();
        self.dismantle(node, &mut items);
        let fresh = Tree::build(0..items.len() as u32, |index| items[index as usize].1);
        let mut places = Vec::with_capacity(fresh.nodes.len());
        for mut node in fresh.nodes.iter().copied() {
            for child in node.children.iter_mut().filter(|child| **child != NONE) {
                *child = as_item(*child)
                    .map_or_else(|| places[*child as usize], |index| items[index as usize].0);
            }
            places.push(self.allocate(node));
        }
        let root = places[fresh.root as usize];
        self.attach(parent, lane, root, fresh.extent());
        self.link(root);
    }

    /// Frees a subtree's nodes, and lists its items with their boxes.
    fn dismantle(&mut self, at: u32, items: &mut Vec<(u32, Extent)>) {
        let node = *self.node(at);
        self.free_nodes.push(at);
        for lane in node.used_lanes() {
            match as_item(node.children[lane]) {
                Some(_) => items.push((node.children[lane], node.boxes.get(lane))),
                None => self.dismantle(node.children[lane], items),
            }
        }
    }
}

/// The lane in which a new box adds the least area. A free lane is taken unless a subtree has room for the box.
fn cheapest_lane(node: &Node, extent: Extent) -> usize {
    let cost = |lane: usize| {
        let (child, held) = (node.children[lane], node.boxes.get(lane));
        let joined = held.union(extent).area();
        match as_item(child) {
            _ if child == NONE => (f32::MIN_POSITIVE, 0.0),
            Some(_) => (joined, joined),
            None => (joined - held.area(), joined),
        }
    };
    let costs = [0, 1, 2, 3].map(cost);
    (1..4).fold(0, |best, lane| {
        if costs[lane] < costs[best] {
            lane
        } else {
            best
        }
    })
}

#[cfg(test)]
mod tests {
    use glam::Vec3A;

    use super::*;

    fn unit_box(corner: Vec3A) -> Extent {
        Extent {
            min: corner,
            max: corner + 1.0,
        }
    }

    /// Checks the links and boxes below a node, lists the items, and returns the depth.
    fn audit(tree: &EditableTree, at: u32, items: &mut [Option<Extent>]) -> usize {
        let node = &tree.tree.nodes[at as usize];
        let depth_below = |lane: usize| match (node.children[lane], as_item(node.children[lane])) {
            (_, Some(item)) => {
                assert_eq!(tree.holders[item as usize], at);
                assert_eq!(items[item as usize].replace(node.boxes.get(lane)), None);
                0
            }
            (child, None) => {
                let below = &tree.tree.nodes[child as usize];
                assert_eq!(
                    (below.parent, below.boxes.union()),
                    (at, node.boxes.get(lane))
                );
                audit(tree, child, items)
            }
        };
        1 + node.used_lanes().map(depth_below).max().unwrap_or(0)
    }

    #[test]
    fn a_refit_serves_a_drift_but_not_a_shuffle() {
        let place = |item: u32| Vec3A::new((item % 50) as f32, 0.0, (item / 50) as f32) * 2.0;
        let mut tree = EditableTree::new(Tree::build(0..2500, |item| unit_box(place(item))), 2500);
        (0..500).for_each(|item| tree.set(item, None));
        let drifted = |item: u32| unit_box(place(item) + 9.0 + (item % 3) as f32 * 0.1);
        assert!(tree.refit(drifted));
        let mut found = vec![None; 2500];
        audit(&tree, tree.tree.root, &mut found);
        assert!(
            found
                .into_iter()
                .eq((0..2500).map(|item| (item >= 500).then(|| drifted(item))))
        );
        assert!(!tree.refit(|item| unit_box(place(item * 771 % 2500))));
    }

    #[test]
    fn endless_churn_leaves_the_tree_right_shallow_and_small() {
        const ITEMS: u32 = 5000;
        let mut rng = fastrand::Rng::with_seed(1);
        let mut anywhere = || unit_box(Vec3A::new(rng.f32(), rng.f32(), rng.f32()) * 40.0);
        let mut boxes: Vec<_> = (0..ITEMS).map(|_| Some(anywhere())).collect();
        let mut tree = EditableTree::new(
            Tree::build(0..ITEMS, |item| boxes[item as usize].unwrap()),
            ITEMS as usize,
        );
        for round in 0..30 {
            for item in 0..ITEMS {
                let extent = match round % 6 {
                    // In a row, which makes a list of a tree that is never rebalanced.
                    0 => Some(unit_box(Vec3A::X * (round * ITEMS + item) as f32)),
                    1 => Some(unit_box(Vec3A::ZERO)),
                    2 => item.is_multiple_of(3).then(&mut anywhere),
                    3 => None,
                    _ => Some(anywhere()),
                };
                boxes[item as usize] = extent;
                tree.set(item, extent);
            }
            let mut found = vec![None; ITEMS as usize];
            let depth = audit(&tree, tree.tree.root, &mut found);
            assert!(found == boxes, "round {round}");
            assert!(
                depth <= 32 && tree.tree.nodes.len() < ITEMS as usize,
                "{depth} deep, {}",
                tree.tree.nodes.len()
            );
        }
    }
}

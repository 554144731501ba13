//! Builds a tree in two steps. A Morton curve cuts the items into chunks that fit the cache, at eight bytes an item.
//! The surface area heuristic then builds each chunk's subtree, and the tree above the chunks.

use std::ops::Range;

use glam::Vec3A;
use rayon::prelude::*;

use super::{Extent, ITEM, Node, Tree, as_item};
use crate::scene::morton;

/// The most items in a chunk. A tree of no more is built on the calling thread.
const CHUNK: usize = 2048;
/// How many chunks' nodes exist twice at a time, on their way into the tree.
const CHUNKS_AT_ONCE: usize = 32;

/// An item or a finished subtree.
#[derive(Clone, Copy)]
struct Piece {
    extent: Extent,
    child: u32,
}

/// An item with its place on the curve in the high half.
type Keyed = u64;

impl Tree {
    /// A tree of the items, whose boxes must not be empty.
    pub fn build(items: impl Iterator<Item = u32>, extent_of: impl Fn(u32) -> Extent + Sync) -> Self {
        let mut items: Vec<Keyed> = items.map(Keyed::from).collect();
        let piece = |&item: &Keyed| Piece { extent: extent_of(item as u32), child: item as u32 | ITEM };
        // Ample, so that neither building nor later edits move the nodes. Untouched pages cost nothing.
        let mut nodes = Vec::with_capacity(items.len() / 2 + 1);
        let pieces: Vec<Piece> = if items.len() <= CHUNK {
            items.iter().map(piece).collect()
        } else {
            let mut chunks = Vec::new();
            cut_into_chunks(&mut items, &extent_of, &mut chunks);
            let subtree = |chunk: &&[Keyed]| {
                let mut nodes = Vec::with_capacity(chunk.len() / 2 + 1);
                (join(&chunk.iter().map(piece).collect::<Vec<_>>(), &mut nodes), nodes)
            };
            let batches = chunks.chunks(CHUNKS_AT_ONCE);
            let subtrees = batches.flat_map(|batch| batch.par_iter().map(subtree).collect::<Vec<_>>());
            subtrees.map(|(extent, subtree)| Piece { extent, child: append(&mut nodes, subtree) }).collect()
        };
        join(&pieces, &mut nodes);
        Self { root: nodes.len() as u32 - 1, nodes }
    }

    /// As [`Self::build`], for the inside of a `OnceLock`. A rayon worker that waits for parallel work takes up
    /// other jobs meanwhile, and one of them could want the very lock that it holds. So this uses threads of its own.
    pub fn build_aside(items: Vec<u32>, extent_of: impl Fn(u32) -> Extent + Send + Sync) -> Self {
        let is_serial = items.len() <= CHUNK;
        let build = || Self::build(items.into_iter(), extent_of);
        if is_serial {
            return build();
        }
        let in_own_pool = || rayon::ThreadPoolBuilder::new().build().expect("threads can be started").install(build);
        std::thread::scope(|scope| scope.spawn(in_own_pool).join()).unwrap_or_else(|e| std::panic::resume_unwind(e))
    }
}

/// Moves a subtree's nodes to the end of a tree's, and returns its root.
fn append(nodes: &mut Vec<Node>, subtree: Vec<Node>) -> u32 {
    let offset = nodes.len() as u32;
    let moved = |child: u32| if as_item(child).is_some() { child } else { child + offset };
    nodes.extend(subtree.into_iter().map(|node| Node { children: node.children.map(moved), ..node }));
    nodes.len() as u32 - 1
}

fn cut_into_chunks<'a>(
    items: &'a mut [Keyed],
    extent_of: &(impl Fn(u32) -> Extent + Sync),
    chunks: &mut Vec<&'a [Keyed]>,
) {
    if items.len() <= CHUNK {
        return chunks.push(items);
    }
    let differing_bits = |items: &[Keyed]| (items[0] ^ items[items.len() - 1]) >> 32;
    if differing_bits(items) == 0 {
        sort_along_curve(items, extent_of);
    }
    let middle = match differing_bits(items).checked_ilog2() {
        Some(bit) => items.partition_point(|item| item >> (32 + bit) & 1 == 0),
        None => items.len() / 2,
    };
    let (low, high) = items.split_at_mut(middle);
    cut_into_chunks(low, extent_of, chunks);
    cut_into_chunks(high, extent_of, chunks);
}

fn sort_along_curve(items: &mut [Keyed], extent_of: &(impl Fn(u32) -> Extent + Sync)) {
    let centres = items.par_iter().map(|&item| Extent::point(extent_of(item as u32).centre()));
    let centres = centres.reduce(|| Extent::EMPTY, Extent::union);
    let span = (centres.max - centres.min).max_element();
    items.par_iter_mut().for_each(|item| {
        let extent = extent_of(*item as u32);
        let cell = ((extent.centre() - centres.min) * (1023.0 / span)).min(Vec3A::splat(1023.0));
        // Large items go into chunks of their own, or a few of them would swell every chunk.
        let is_large = (extent.max - extent.min).max_element() > span / 8.0;
        *item = (u64::from(is_large) << 30 | morton(cell.as_uvec3())) << 32 | Keyed::from(*item as u32);
    });
    items.par_sort_unstable();
}

/// Adds nodes over the pieces, the root last, and returns its box.
fn join(pieces: &[Piece], nodes: &mut Vec<Node>) -> Extent {
    let extent = pieces.iter().fold(Extent::EMPTY, |all, piece| all.union(piece.extent));
    let sorted = |axis: usize| {
        let key = |(piece, index): (&Piece, u64)| {
            let bits = piece.extent.centre()[axis].to_bits();
            u64::from(if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }) << 32 | index
        };
        let mut keys: Vec<u64> = pieces.iter().zip(0..).map(key).collect();
        keys.sort_unstable();
        keys.into_iter().map(|key| key as u32).collect()
    };
    let mut sweep = Sweep {
        pieces,
        orders: [0, 1, 2].map(sorted),
        is_low: vec![false; pieces.len()],
        displaced: vec![0; pieces.len()],
        tails: vec![Extent::EMPTY; pieces.len()],
        nodes,
    };
    sweep.add_node(Part { range: 0..pieces.len(), extent });
    extent
}

/// A run of places in the orders, which all hold the same pieces there.
#[derive(Clone)]
struct Part {
    range: Range<usize>,
    extent: Extent,
}

struct Sweep<'a> {
    pieces: &'a [Piece],
    /// Indices into `pieces`, sorted along each axis within each part.
    orders: [Vec<u32>; 3],
    is_low: Vec<bool>,
    displaced: Vec<u32>,
    /// The box of the pieces from each place to the end of the part.
    tails: Vec<Extent>,
    nodes: &'a mut Vec<Node>,
}

impl Sweep<'_> {
    fn add_node(&mut self, whole: Part) -> u32 {
        let mut parts = [whole.clone(), whole.clone(), whole.clone(), whole];
        let mut count = 1;
        while count < 4 {
            let splittable = (0..count).filter(|&part| parts[part].range.len() > 4);
            let area = |&part: &usize| parts[part].extent.area();
            let Some(widest) = splittable.max_by(|a, b| area(a).total_cmp(&area(b))) else { break };
            [parts[widest], parts[count]] = self.split(parts[widest].range.clone());
            count += 1;
        }
        let (mut node, mut lane, mut spare_lanes) = (Node::EMPTY, 0, 4 - count);
        for part in parts.into_iter().take(count) {
            if part.range.len() <= spare_lanes + 1 {
                spare_lanes = spare_lanes + 1 - part.range.len();
                for piece in self.orders[0][part.range].iter().map(|&index| self.pieces[index as usize]) {
                    node.set(lane, piece.child, piece.extent);
                    lane += 1;
                }
            } else {
                let extent = part.extent;
                node.set(lane, self.add_node(part), extent);
                lane += 1;
            }
        }
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }

    /// Splits more than four pieces where it costs least, leaving a multiple of four on one side to fill its nodes.
    fn split(&mut self, range: Range<usize>) -> [Part; 2] {
        let count = range.len();
        let mut best = (f32::INFINITY, usize::MAX);
        let mut choice = (0, 0, [Extent::EMPTY; 2]);
        for (axis, order) in self.orders.iter().enumerate() {
            let extents = || order[range.clone()].iter().map(|&index| self.pieces[index as usize].extent);
            let tails = &mut self.tails[..count];
            let (mut head, mut tail) = (Extent::EMPTY, Extent::EMPTY);
            for (extent, stored) in extents().zip(tails.iter_mut()).rev() {
                tail = tail.union(extent);
                *stored = tail;
            }
            for (low, (extent, &tail)) in (1_usize..count).zip(extents().zip(&tails[1..])) {
                head = head.union(extent);
                let high = count - low;
                if !low.is_multiple_of(4) && !high.is_multiple_of(4) {
                    continue;
                }
                // Equal boxes, and ones so large that areas overflow, are split evenly.
                let imbalance = low.abs_diff(high);
                let weight = |count: usize| count as i32 as f32;
                let cost = head.area() * weight(low) + tail.area() * weight(high);
                let cost = (cost * (1.0 + 1e-6 * weight(imbalance))).min(f32::MAX);
                if cost < best.0 || (cost == best.0 && imbalance < best.1) {
                    (best, choice) = ((cost, imbalance), (axis, low, [head, tail]));
                }
            }
        }
        let (axis, low, [head, tail]) = choice;
        self.partition(range.clone(), axis, low);
        let middle = range.start + low;
        [Part { range: range.start..middle, extent: head }, Part { range: middle..range.end, extent: tail }]
    }

    /// Brings the first `low` pieces along `axis` to the front of the other two orders, which stay sorted.
    fn partition(&mut self, range: Range<usize>, axis: usize, low: usize) {
        for (place, &index) in self.orders[axis][range.clone()].iter().enumerate() {
            self.is_low[index as usize] = place < low;
        }
        for other in [(axis + 1) % 3, (axis + 2) % 3] {
            let order = &mut self.orders[other][range.clone()];
            let mut kept = 0;
            for place in 0..order.len() {
                let index = order[place];
                (order[kept], self.displaced[place - kept]) = (index, index);
                kept += usize::from(self.is_low[index as usize]);
            }
            order[low..].copy_from_slice(&self.displaced[..range.len() - low]);
        }
    }
}

//! The surface area heuristic, for a few thousand pieces: sorts them once along each axis, then sweeps those orders
//! for the split whose two boxes a ray is least likely to meet.

use std::ops::Range;

use super::{Extent, Node};

/// An item or a finished subtree.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub extent: Extent,
    pub child: u32,
}

/// Adds nodes over the pieces, the root last, and returns its box.
pub(super) fn join(pieces: &[Piece], nodes: &mut Vec<Node>) -> Extent {
    let whole = Part::of_all(pieces);
    Sweep::new(pieces).add_node(whole.clone(), nodes);
    whole.extent
}

/// Makes something of each compact group of the pieces' children. All groups but one have `size`, a power of two.
pub(super) fn grouped<T>(pieces: &[Piece], size: usize, make: impl Fn(&[u32]) -> T) -> Vec<T> {
    let (mut sweep, mut parts) = (Sweep::new(pieces), vec![Part::of_all(pieces)]);
    let (mut made, mut group) = (Vec::with_capacity(pieces.len().div_ceil(size)), Vec::new());
    while let Some(Part { range, .. }) = parts.pop() {
        if range.len() > size {
            parts.extend(sweep.split(range, size));
        } else if !range.is_empty() {
            group.clear();
            group.extend(
                sweep.orders[0][range]
                    .iter()
                    .map(|&index| pieces[index as usize].child),
            );
            made.push(make(&group));
        }
    }
    made
}

/// A run of places in the orders, which all hold the same pieces there.
#[derive(Clone)]
struct Part {
    range: Range<usize>,
    extent: Extent,
}

impl Part {
    fn of_all(pieces: &[Piece]) -> Self {
        Self {
            range: 0..pieces.len(),
            extent: pieces
                .iter()
                .fold(Extent::EMPTY, |all, piece| all.union(piece.extent)),
        }
    }
}

struct Sweep<'a> {
    pieces: &'a [Piece],
    /// Indices into `pieces`, sorted along each axis within each part.
    orders: [Vec<u32>; 3],
    is_low: Vec<bool>,
    displaced: Vec<u32>,
    /// The box of the pieces from each place to the end of the part.
    tails: Vec<Extent>,
}

impl<'a> Sweep<'a> {
    fn new(pieces: &'a [Piece]) -> Self {
        let sorted = |axis: usize| {
            let key = |(piece, index): (&Piece, u64)| {
                let bits = piece.extent.centre()[axis].to_bits();
                u64::from(if bits >> 31 == 0 {
                    bits | 1 << 31
                } else {
                    !bits
                }) << 32
                    | index
            };
            let mut keys: Vec<u64> = pieces.iter().zip(0..).map(key).collect();
            keys.sort_unstable();
            keys.into_iter().map(|key| key as u32).collect()
        };
        Self {
            pieces,
            orders: [0, 1, 2].map(sorted),
            is_low: vec![false; pieces.len()],
            displaced: vec![0; pieces.len()],
            tails: vec![Extent::EMPTY; pieces.len()],
        }
    }

    fn add_node(&mut self, whole: Part, nodes: &mut Vec<Node>) -> u32 {
        // Parts of these sizes make full nodes, which saves memory and levels.
        let grain = if whole.range.len() > 16 { 16 } else { 4 };
        let mut parts = [whole.clone(), whole.clone(), whole.clone(), whole];
        let mut count = 1;
        while count < 4 {
            let splittable = (0..count).filter(|&part| parts[part].range.len() > grain);
            let area = |&part: &usize| parts[part].extent.area();
            let Some(widest) = splittable.max_by(|a, b| area(a).total_cmp(&area(b))) else {
                break;
            };
            [parts[widest], parts[count]] = self.split(parts[widest].range.clone(), grain);
            count += 1;
        }
        let (mut node, mut lane, mut spare_lanes) = (Node::EMPTY, 0, 4 - count);
        for part in parts.into_iter().take(count) {
            if part.range.len() <= spare_lanes + 1 {
                spare_lanes = spare_lanes + 1 - part.range.len();
                for piece in self.orders[0][part.range]
                    .iter()
                    .map(|&index| self.pieces[index as usize])
                {
                    node.set(lane, piece.child, piece.extent);
                    lane += 1;
                }
            } else {
                let extent = part.extent;
                node.set(lane, self.add_node(part, nodes), extent);
                lane += 1;
            }
        }
        nodes.push(node);
        nodes.len() as u32 - 1
    }

    /// Splits where it costs least, leaving a multiple of `grain`, which is a power of two, on one side.
    fn split(&mut self, range: Range<usize>, grain: usize) -> [Part; 2] {
        let count = range.len();
        let mut best = (f32::INFINITY, usize::MAX);
        let mut choice = (0, 0, [Extent::EMPTY; 2]);
        for (axis, order) in self.orders.iter().enumerate() {
            let extents = || {
                order[range.clone()]
                    .iter()
                    .map(|&index| self.pieces[index as usize].extent)
            };
            let tails = &mut self.tails[..count];
            let (mut head, mut tail) = (Extent::EMPTY, Extent::EMPTY);
            for (extent, stored) in extents().zip(tails.iter_mut()).rev() {
                tail = tail.union(extent);
                *stored = tail;
            }
            for (low, (extent, &tail)) in (1_usize..count).zip(extents().zip(&tails[1..])) {
                head = head.union(extent);
                let high = count - low;
                if low & (grain - 1) != 0 && high & (grain - 1) != 0 {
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
        [
            Part {
                range: range.start..middle,
                extent: head,
            },
            Part {
                range: middle..range.end,
                extent: tail,
            },
        ]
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

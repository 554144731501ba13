//! Builds a tree in two steps. A Morton curve cuts the items into chunks that fit the cache, at eight bytes an item.
//! The surface area heuristic then builds each chunk's subtree, and the tree above the chunks.

use glam::Vec3A;
use rayon::prelude::*;

use super::sweep::{Piece, grouped, join};
use super::{Extent, ITEM, Node, Tree, as_item};

/// The most items in a chunk. A tree of no more is built on the calling thread.
const CHUNK: usize = 2048;
/// For each thread, how many chunks' nodes exist twice at a time, on their way into the tree.
const CHUNKS_PER_THREAD: usize = 16;

/// An item with its place on the curve in the high half.
type Keyed = u64;

impl Tree {
    /// A tree of the items, whose boxes must not be empty.
    pub fn build(
        items: impl Iterator<Item = u32>,
        extent_of: impl Fn(u32) -> Extent + Sync,
    ) -> Self {
        let mut items: Vec<Keyed> = items.map(Keyed::from).collect();
        // Ample, so that neither building nor later edits move the nodes. Untouched pages cost nothing.
        let mut nodes = Vec::with_capacity(items.len() / 2 + 1);
        let top = if items.len() <= CHUNK {
            pieces(&items, &extent_of, ITEM)
        } else {
            let subtree = |chunk: &[Keyed]| {
                let mut nodes = Vec::with_capacity(chunk.len() / 2 + 1);
                (join(&pieces(chunk, &extent_of, ITEM), &mut nodes), nodes)
            };
            let mut roots = Vec::new();
            for_each_chunk(&mut items, &extent_of, subtree, |subtrees| {
                append(&mut nodes, &mut roots, subtrees)
            });
            roots
        };
        join(&top, &mut nodes);
        Self {
            root: nodes.len() as u32 - 1,
            nodes,
        }
    }
}

/// Sorts items into compact groups of at most `size`, a power of two, and makes something of each.
pub fn in_groups<T: Send>(
    items: impl Iterator<Item = u32>,
    extent_of: impl Fn(u32) -> Extent + Sync,
    size: usize,
    make: impl Fn(&[u32]) -> T + Sync,
) -> Vec<T> {
    let mut items: Vec<Keyed> = items.map(Keyed::from).collect();
    let groups = |chunk: &[Keyed]| grouped(&pieces(chunk, &extent_of, 0), size, &make);
    if items.len() <= CHUNK {
        return groups(&items);
    }
    // With room for the chunks' last groups, which are not full.
    let mut made = Vec::with_capacity(items.len() / size + items.len() / (CHUNK / 16));
    for_each_chunk(&mut items, &extent_of, groups, |batch| {
        made.extend(batch.into_iter().flatten())
    });
    made
}

/// Runs a build of at most `items` inside a `OnceLock`. A rayon worker that waits for parallel work takes up other
/// jobs meanwhile, and one of them could want the very lock that it holds. So a parallel build gets its own threads.
pub fn aside<T: Send>(items: usize, build: impl FnOnce() -> T + Send) -> T {
    if items <= CHUNK {
        return build();
    }
    let threads = items.div_ceil(4 * CHUNK).min(rayon::current_num_threads());
    let in_own_pool = || {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .expect("threads can be started")
            .install(build)
    };
    std::thread::scope(|scope| scope.spawn(in_own_pool).join())
        .unwrap_or_else(|e| std::panic::resume_unwind(e))
}

fn pieces(items: &[Keyed], extent_of: impl Fn(u32) -> Extent, mark: u32) -> Vec<Piece> {
    items
        .iter()
        .map(|&item| Piece {
            extent: extent_of(item as u32),
            child: item as u32 | mark,
        })
        .collect()
}

/// Does `work` on the chunks in parallel, and hands the results to `take` in order, a batch at a time.
fn for_each_chunk<T: Send>(
    items: &mut [Keyed],
    extent_of: &(impl Fn(u32) -> Extent + Sync),
    work: impl Fn(&[Keyed]) -> T + Sync,
    take: impl FnMut(Vec<T>),
) {
    let mut chunks = Vec::new();
    cut_into_chunks(items, extent_of, &mut chunks);
    let results = |batch: &[&[Keyed]]| {
        batch
            .par_iter()
            .map(|chunk| work(chunk))
            .collect::<Vec<_>>()
    };
    chunks
        .chunks(CHUNKS_PER_THREAD * rayon::current_num_threads())
        .map(results)
        .for_each(take);
}

/// Moves subtrees' nodes to the end of a tree's, in parallel, and notes their roots.
fn append(nodes: &mut Vec<Node>, roots: &mut Vec<Piece>, subtrees: Vec<(Extent, Vec<Node>)>) {
    let mut offset = nodes.len();
    let added = subtrees.iter().map(|(_, subtree)| subtree.len()).sum();
    nodes.par_extend(rayon::iter::repeat_n(Node::EMPTY, added));
    let mut free = &mut nodes[offset..];
    let mut moves = Vec::new();
    for (extent, subtree) in subtrees {
        let target;
        (target, free) = free.split_at_mut(subtree.len());
        let first = offset as u32;
        offset += subtree.len();
        // A subtree lists its root last.
        roots.push(Piece {
            extent,
            child: offset as u32 - 1,
        });
        moves.push((target, subtree, first));
    }
    moves.into_par_iter().for_each(|(target, subtree, first)| {
        let moved = |child: u32| as_item(child).map_or_else(|| child + first, |_| child);
        for (target, node) in target.iter_mut().zip(subtree) {
            *target = Node {
                children: node.children.map(moved),
                ..node
            };
        }
    });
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
    // Strays that the sample misses land in the outermost cells.
    let mut rng = fastrand::Rng::with_seed(0);
    let sample = (0..CHUNK)
        .map(|_| Extent::point(extent_of(items[rng.usize(..items.len())] as u32).centre()));
    let centres = sample.fold(Extent::EMPTY, Extent::union);
    let span = (centres.max - centres.min).max_element();
    items.par_iter_mut().for_each(|item| {
        let extent = extent_of(*item as u32);
        let cell = ((extent.centre() - centres.min) * (1023.0 / span)).min(Vec3A::splat(1023.0));
        // Large items go into chunks of their own, or a few of them would swell every chunk.
        let is_large = (extent.max - extent.min).max_element() > span / 8.0;
        *item =
            (u64::from(is_large) << 30 | morton(cell.as_uvec3())) << 32 | Keyed::from(*item as u32);
    });
    items.par_sort_unstable();
}

/// Interleaves the low 21 bits of each coordinate.
fn morton(cell: glam::UVec3) -> u64 {
    let spread = |value: u32| {
        let steps = [
            (32, 0x001f_0000_0000_ffff),
            (16, 0x001f_0000_ff00_00ff),
            (8, 0x100f_00f0_0f00_f00f),
            (4, 0x10c3_0c30_c30c_30c3),
            (2, 0x1249_2492_4924_9249),
        ];
        steps
            .into_iter()
            .fold(u64::from(value.min(0x1f_ffff)), |bits, (shift, mask)| {
                (bits | bits << shift) & mask
            })
    };
    spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2
}

//! Welds corners into shared vertices, on all cores.
//!
//! A corner is known by a *key*, such as the bits of its position, and equal keys become one vertex. Neighbours in a
//! file are mostly neighbours in space, so each block of corners is first welded by itself, in a table that fits the
//! cache. Only the keys that are left then meet in one table for the whole mesh.
//!
//! Vertices are numbered in order of first use, so the result does not depend on the threads.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::fast::RandomState;
use rayon::prelude::*;

use super::blocks::{in_rounds, runs};
use super::error::{Result, ensure};
use super::memory::{check_memory, zeroed};
use super::parallel::{GRAIN, append_all, each_mut};

/// A multiple of 3, so that a block is whole triangles.
const BLOCK_CORNERS: usize = 3 << 14;

/// Marks a free slot of the table.
const FREE: u32 = u32::MAX;

pub(super) trait Key: Copy + Default + Eq + Hash + Send + Sync {}

impl<K: Copy + Default + Eq + Hash + Send + Sync> Key for K {}

pub(super) struct Welded<K> {
    /// One for each vertex.
    pub keys: Vec<K>,
    /// Each corner's vertex.
    pub indices: Vec<u32>,
}

/// `read` gives the keys of a run of corners. `progress` hears on the calling thread how many have been read.
pub(super) fn weld<K: Key>(
    corners: usize,
    read: impl Fn(Range<usize>) -> Result<Vec<K>> + Sync,
    progress: impl Fn(usize) -> Result<()>,
) -> Result<Welded<K>> {
    let mut indices: Vec<u32> = zeroed(corners)?;
    let mut keys = Vec::new();
    // Where each block's keys start.
    let mut starts = Vec::new();
    in_rounds(
        runs(corners, BLOCK_CORNERS).zip(indices.chunks_mut(BLOCK_CORNERS)),
        |(run, indices)| Ok(weld_block(&read(run)?, indices)),
        |round| {
            let mut start = keys.len();
            for block in &round {
                starts.push(start);
                start += block.len();
            }
            append_all(&mut keys, round.iter())?;
            progress(starts.len() * BLOCK_CORNERS)
        },
    )?;
    if starts.len() > 1 {
        let vertex_of_key = weld_across_blocks(&mut keys)?;
        let blocks = indices.par_chunks_mut(BLOCK_CORNERS).zip(starts);
        blocks.for_each(|(indices, start)| {
            for index in indices {
                *index = vertex_of_key[start + *index as usize];
            }
        });
    }
    Ok(Welded { keys, indices })
}

/// Returns the distinct keys, and writes each corner's place among them.
fn weld_block<K: Key>(corners: &[K], indices: &mut [u32]) -> Vec<K> {
    let mut places = HashMap::with_capacity_and_hasher(corners.len() / 2, RandomState::default());
    let mut keys = Vec::new();
    for (&key, index) in corners.iter().zip(indices) {
        *index = *places.entry(key).or_insert_with(|| {
            keys.push(key);
            keys.len() as u32 - 1
        });
    }
    keys
}

/// Drops the keys that repeat an earlier one, and returns the new place of every key.
fn weld_across_blocks<K: Key>(keys: &mut Vec<K>) -> Result<Vec<u32>> {
    ensure!(keys.len() < FREE as usize, TooLarge: "a mesh has over {FREE} vertices");
    let firsts = first_equals(keys)?;

    // Each chunk of keys moves those that are the first of their kind to its own run of the new list.
    let kept_in = |chunk: Range<usize>| chunk.filter(|&place| firsts[place] as usize == place);
    let chunks: Vec<_> = runs(keys.len(), GRAIN).collect();
    let counts: Vec<usize> = chunks
        .par_iter()
        .map(|chunk| kept_in(chunk.clone()).count())
        .collect();
    let mut starts = Vec::new();
    let mut total = 0;
    for count in counts {
        starts.push(total);
        total += count;
    }
    let mut new_places: Vec<u32> = zeroed(keys.len())?;
    let mut kept = Vec::new();
    in_rounds(
        chunks
            .into_iter()
            .zip(starts)
            .zip(new_places.chunks_mut(GRAIN)),
        |((chunk, start), new_places)| {
            let mut kept = Vec::new();
            for place in kept_in(chunk) {
                new_places[place % GRAIN] = (start + kept.len()) as u32;
                kept.push(keys[place]);
            }
            Ok(kept)
        },
        |round| append_all(&mut kept, round.iter()),
    )?;
    *keys = kept;

    let mut places = firsts;
    each_mut(&mut places).for_each(|place| *place = new_places[*place as usize]);
    Ok(places)
}

/// For each key, the place of the first that equals it.
///
/// The threads share a hash table with linear probing. A slot holds the lowest place of one kind of key so far.
fn first_equals<K: Key>(keys: &[K]) -> Result<Vec<u32>> {
    /// So many slots are fetched together, as an atomic write waits for memory all by itself.
    const BATCH: usize = 32;
    let size = (keys.len() * 2).min(FREE as usize);
    check_memory(size * size_of::<u32>())?;
    let free_slots = (0..size).into_par_iter().with_min_len(GRAIN);
    let table: Vec<AtomicU32> = free_slots.map(|_| AtomicU32::new(FREE)).collect();
    let hasher = RandomState::default();
    let home = |key: &K| (((hasher.hash_one(key) >> 32) * size as u64) >> 32) as u32;
    // Finds or claims the slot of a key's kind, from this one on.
    let enter = |place: usize, slot: &mut u32| loop {
        let entry = &table[*slot as usize];
        match entry.compare_exchange(FREE, place as u32, Relaxed, Relaxed) {
            Ok(_) => break,
            Err(held) if keys[held as usize] == keys[place] => {
                entry.fetch_min(place as u32, Relaxed);
                break;
            }
            Err(_) => *slot = (*slot + 1) % size as u32,
        }
    };
    let mut slots: Vec<u32> = zeroed(keys.len())?;
    let batches = slots.par_chunks_mut(BATCH).enumerate();
    batches.for_each(|(batch, slots)| {
        for (slot, key) in slots.iter_mut().zip(&keys[batch * BATCH..]) {
            *slot = home(key);
            std::hint::black_box(table[*slot as usize].load(Relaxed));
        }
        for (place, slot) in (batch * BATCH..).zip(slots) {
            enter(place, slot);
        }
    });
    let mut firsts = slots;
    each_mut(&mut firsts).for_each(|slot| *slot = table[*slot as usize].load(Relaxed));
    Ok(firsts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vertices_are_numbered_in_order_of_first_use_across_blocks() {
        let mut rng = fastrand::Rng::with_seed(1);
        let corners: Vec<u32> = (0..5 * BLOCK_CORNERS + 7)
            .map(|_| rng.u32(..100_000))
            .collect();
        let welded = weld(corners.len(), |run| Ok(corners[run].to_vec()), |_| Ok(())).unwrap();
        let mut indices = vec![0; corners.len()];
        assert!(welded.keys == weld_block(&corners, &mut indices));
        assert!(welded.indices == indices);
    }
}

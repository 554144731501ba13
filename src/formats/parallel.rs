//! Passes over long lists, on all cores. A short list stays on the calling thread, as a file may have a million.

use rayon::prelude::*;

use super::error::Result;
use super::memory::reserve;

/// The fewest items that are worth handing to another thread.
pub(super) const GRAIN: usize = 1 << 14;

pub(super) fn each<T: Sync>(items: &[T]) -> impl IndexedParallelIterator<Item = &T> + Clone {
    items.par_iter().with_min_len(GRAIN)
}

pub(super) fn each_mut<T: Send>(items: &mut [T]) -> impl IndexedParallelIterator<Item = &mut T> {
    items.par_iter_mut().with_min_len(GRAIN)
}

pub(super) fn mapped<T: Sync, U: Send>(items: &[T], map: impl Fn(&T) -> U + Send + Sync) -> Vec<U> {
    each(items).map(map).collect()
}

/// The numbers from 0 up to `count`, which must be at most 2³².
pub(super) fn counting(count: usize) -> Vec<u32> {
    let numbers = (0..count).into_par_iter().with_min_len(GRAIN);
    numbers.map(|number| number as u32).collect()
}

/// The place of the first item that passes `test`.
pub(super) fn first_where<T: Sync>(items: &[T], test: impl Fn(&T) -> bool + Sync) -> Option<usize> {
    let in_chunk =
        |(chunk, items): (usize, &[T])| Some(chunk * GRAIN + items.iter().position(&test)?);
    items.par_chunks(GRAIN).enumerate().find_map_first(in_chunk)
}

/// Lengthens a list to `length` with copies of `value`.
pub(super) fn pad<T: Copy + Send>(list: &mut Vec<T>, length: usize, value: T) -> Result<()> {
    let missing = length - list.len();
    reserve(list, missing)?;
    list.par_extend(rayon::iter::repeat_n(value, missing).with_min_len(GRAIN));
    Ok(())
}

/// Copies the pieces to the end of a list, in order.
pub(super) fn append_all<'a, T: Copy + Default + Send + Sync + 'a>(
    list: &mut Vec<T>,
    pieces: impl Iterator<Item = &'a Vec<T>>,
) -> Result<()> {
    let pieces: Vec<_> = pieces.filter(|piece| !piece.is_empty()).collect();
    let start = list.len();
    let added: usize = pieces.iter().map(|piece| piece.len()).sum();
    pad(list, start + added, T::default())?;
    let mut rest = &mut list[start..];
    let mut copies = Vec::new();
    for piece in pieces {
        let target;
        (target, rest) = rest.split_at_mut(piece.len());
        copies.push((target, piece));
    }
    copies
        .into_par_iter()
        .for_each(|(target, piece)| target.copy_from_slice(piece));
    Ok(())
}

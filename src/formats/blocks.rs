//! Streams a file through all cores.
//!
//! The file is cut into *blocks*, and a *round* of them is read and parsed at once. Between rounds the loading thread
//! joins the results in the file's order and reports progress, so only one round's bytes are ever in memory.

use std::ops::Range;

use rayon::prelude::*;

use super::error::Result;
use super::source::Span;
use super::text::{Lines, Words};

/// Small enough for a core's cache, and large enough to make a system call cheap.
pub(super) const BLOCK_BYTES: usize = 1 << 19;

/// Several for each thread, so that a slow block does not leave the other threads idle.
pub(super) fn blocks_per_round() -> usize {
    4 * rayon::current_num_threads()
}

/// Cuts `count` items into runs of `size`.
pub(super) fn runs(count: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count)
        .step_by(size)
        .map(move |start| start..count.min(start + size))
}

/// Does `work` on the blocks in parallel. `take` gets each round's results in order, on the calling thread.
pub(super) fn in_rounds<B: Send, T: Send>(
    mut blocks: impl Iterator<Item = B>,
    work: impl Fn(B) -> Result<T> + Sync,
    mut take: impl FnMut(Vec<T>) -> Result<()>,
) -> Result<()> {
    loop {
        let round: Vec<B> = blocks.by_ref().take(blocks_per_round()).collect();
        if round.is_empty() {
            return Ok(());
        }
        let results: Vec<Result<T>> = round.into_par_iter().map(&work).collect();
        take(results.into_iter().collect::<Result<_>>()?)?;
    }
}

/// Cuts a text into blocks of whole lines. Each but the last ends with a line that passes `may_end`.
pub(super) fn text_blocks(
    text: Span<'_>,
    may_end: fn(Words) -> bool,
) -> impl Iterator<Item = Result<Span<'_>>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        (start < text.len()).then(|| {
            let end = line_end(text, start + BLOCK_BYTES, may_end)?;
            let block = text.part(start, end - start);
            start = end;
            block
        })
    })
}

/// The end of the first line that starts after `offset` and passes `may_end`; else the end of the text.
pub(super) fn line_end(text: Span, offset: usize, may_end: fn(Words) -> bool) -> Result<usize> {
    if offset >= text.len() {
        return Ok(text.len());
    }
    let rest = text.after(offset)?;
    let mut length = 1024;
    loop {
        let window = rest.head(length)?;
        let mut lines = Lines::new(&window);
        // The first line may have begun before the window, and the last may go on after it.
        lines.next();
        if lines.any(may_end) && !lines.rest.is_empty() {
            return Ok(offset + window.len() - lines.rest.len());
        }
        if window.len() == rest.len() {
            return Ok(text.len());
        }
        length *= 4;
    }
}

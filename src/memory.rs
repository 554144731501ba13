//! Asks whether memory is there before a step needs it, since a failed allocation aborts the program.
//!
//! Each trial also keeps some headroom free, which the small allocations up to the next one live on.

use std::cell::Cell;

pub(crate) const MIB: usize = 1 << 20;

/// Past 32 MiB, glibc takes a trial straight from the system and does not retune its heap for it.
pub(crate) const HEADROOM: usize = 33 * MIB;

/// How much may be allocated on the strength of one trial.
pub(crate) const TRIAL_INTERVAL: usize = 2 * MIB;

thread_local! {
    /// What this thread has announced since its last trial.
    static UNTRIED: Cell<usize> = const { Cell::new(0) };
}

/// Whether the allocator would grant `bytes` now. Touches no memory, and is cheap for small amounts.
pub(crate) fn has_room(bytes: usize) -> bool {
    let untried = UNTRIED.take().saturating_add(bytes);
    if untried < TRIAL_INTERVAL {
        UNTRIED.set(untried);
        return true;
    }
    let mut trial = Vec::<u8>::new();
    let has_room = trial
        .try_reserve_exact(bytes.saturating_add(HEADROOM))
        .is_ok();
    std::hint::black_box(&trial);
    has_room
}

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

/// How many more bytes the system can back with memory or swap, within a container's limit. `None` if it does not say.
///
/// [`has_room`] cannot tell: a system that overcommits grants more than it has, and ends the program on its use.
pub(crate) fn available() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    if system.total_memory() == 0 {
        return None;
    }
    // A control group's own `free_memory` counts cached files as used, although they give way.
    let in_container = system.cgroup_limits().map_or(u64::MAX, |limits| {
        limits.total_memory.saturating_sub(limits.rss)
    });
    Some(system.available_memory().min(in_container) + system.free_swap())
}

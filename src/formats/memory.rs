//! Makes a lack of memory an error. A failed allocation would otherwise abort the program.
//!
//! Lists that grow with a file grow through [`reserve`]. Before any other step whose memory grows with the file,
//! [`check_memory`] asks the allocator for an estimate of it and gives that back. Both keep some headroom free, which
//! the small allocations in between live on.

use std::cell::Cell;

use super::error::{Result, ensure};
use crate::scene::{Mesh, Primitive, Scene};

pub(super) const MIB: usize = 1 << 20;

/// Past 32 MiB, glibc takes a trial straight from the system and does not retune its heap for it.
const HEADROOM: usize = 33 * MIB;

/// How much may be allocated on the strength of one trial.
const TRIAL_INTERVAL: usize = 2 * MIB;

thread_local! {
    /// What this thread has announced since its last trial.
    static UNTRIED: Cell<usize> = const { Cell::new(0) };
}

/// Fails if the allocator would refuse `bytes` now. Touches no memory, and is cheap for small amounts.
pub(super) fn check_memory(bytes: usize) -> Result<()> {
    let untried = UNTRIED.take().saturating_add(bytes);
    if untried < TRIAL_INTERVAL {
        UNTRIED.set(untried);
        return Ok(());
    }
    let wanted = bytes.saturating_add(HEADROOM);
    let mut trial = Vec::<u8>::new();
    let has_room = trial.try_reserve_exact(wanted).is_ok();
    std::hint::black_box(&trial);
    ensure!(has_room, TooLarge: "there is no memory for {} MiB more", wanted / MIB);
    Ok(())
}

/// Makes room for `count` more items.
#[inline]
pub(super) fn reserve<T>(list: &mut Vec<T>, count: usize) -> Result<()> {
    if count <= list.capacity() - list.len() {
        return Ok(());
    }
    grow(list, count)
}

#[cold]
fn grow<T>(list: &mut Vec<T>, count: usize) -> Result<()> {
    // A list at least doubles.
    let bytes = count.max(list.capacity()).saturating_mul(size_of::<T>());
    check_memory(bytes)?;
    let has_grown = list.try_reserve(count).is_ok();
    ensure!(has_grown, TooLarge: "there is no memory for {} MiB more", bytes / MIB);
    Ok(())
}

/// Makes room for a scene to take a mesh.
pub(super) fn reserve_mesh(scene: &mut Scene, mesh: &Mesh) -> Result<()> {
    /// To sort a primitive into clusters, the scene makes a key for each element and a copy of its numbers.
    const PER_ELEMENT: usize = 40;
    /// A small mesh is mostly its own lists and names.
    const PER_PRIMITIVE: usize = 1024;
    let elements = mesh
        .primitives
        .iter()
        .map(Primitive::element_count)
        .sum::<usize>();
    reserve(&mut scene.meshes, 1)?;
    check_memory(elements * PER_ELEMENT + mesh.primitives.len() * PER_PRIMITIVE)
}

//! Makes a lack of memory an error. A failed allocation would otherwise abort the program.
//!
//! Lists that grow with a file grow through [`reserve`]. Before any other step whose memory grows with the file,
//! [`check_memory`] asks the allocator for an estimate of it and gives that back.

use super::error::{Fault, Result};
pub(super) use crate::memory::MIB;
use crate::memory::{HEADROOM, has_room};
use crate::scene::{Mesh, Primitive, Scene};

/// Fails if the allocator would refuse `bytes` now.
pub(super) fn check_memory(bytes: usize) -> Result<()> {
    if has_room(bytes) {
        return Ok(());
    }
    Err(no_memory(bytes.saturating_add(HEADROOM)))
}

/// Makes room for `count` more items.
#[inline]
pub(super) fn reserve<T>(list: &mut Vec<T>, count: usize) -> Result<()> {
    if count <= list.capacity() - list.len() {
        return Ok(());
    }
    grow(list, count)
}

#[inline]
pub(super) fn push<T>(list: &mut Vec<T>, item: T) -> Result<()> {
    reserve(list, 1)?;
    list.push(item);
    Ok(())
}

#[cold]
fn grow<T>(list: &mut Vec<T>, count: usize) -> Result<()> {
    // A list at least doubles.
    let bytes = count.max(list.capacity()).saturating_mul(size_of::<T>());
    check_memory(bytes)?;
    list.try_reserve(count).map_err(|_| no_memory(bytes))
}

/// A list of zeros. The system supplies a large one's pages on first use, so the threads that fill it share that cost.
pub(super) fn zeroed<T: bytemuck::Zeroable>(count: usize) -> Result<Vec<T>> {
    let bytes = count.saturating_mul(size_of::<T>());
    check_memory(bytes)?;
    bytemuck::try_zeroed_vec(count).map_err(|()| no_memory(bytes))
}

fn no_memory(bytes: usize) -> Fault {
    Fault::TooLarge(format!("there is no memory for {} MiB more", bytes / MIB))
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
    reserve(&mut scene.meshes.cells, 1)?;
    check_memory(elements * PER_ELEMENT + mesh.primitives.len() * PER_PRIMITIVE)
}

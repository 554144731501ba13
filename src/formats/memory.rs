//! Makes a lack of memory an error. A failed allocation would otherwise abort the program.
//!
//! Lists that grow with a file grow through [`reserve`]. Before any other step whose memory grows with the file,
//! [`check_memory`] asks the allocator for an estimate of it and gives that back.

use super::error::{Result, ensure};
pub(super) use crate::memory::MIB;
use crate::memory::{HEADROOM, has_room};
use crate::scene::{Mesh, Primitive, Scene};

/// Fails if the allocator would refuse `bytes` now.
pub(super) fn check_memory(bytes: usize) -> Result<()> {
    let wanted = bytes.saturating_add(HEADROOM);
    ensure!(has_room(bytes), TooLarge: "there is no memory for {} MiB more", wanted / MIB);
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
    reserve(&mut scene.meshes.cells, 1)?;
    check_memory(elements * PER_ELEMENT + mesh.primitives.len() * PER_PRIMITIVE)
}

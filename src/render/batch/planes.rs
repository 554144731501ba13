//! What a batch can give, and the buffers that it comes in. A *plane* holds one kind of value for all of its views.

use std::sync::Arc;

use crate::gpu::{Buffer, Device, MemoryLocation, Result};
use crate::render::abi;

const COUNT: usize = abi::PLANE_COUNT as usize;

/// What [`Engine::render_batch`](crate::Engine::render_batch) makes. [`Rendered`](crate::Rendered) describes each.
///
/// ```
/// let mut outputs = vkpick::Outputs::default();
/// outputs.ids = true;
/// outputs.depth = true;
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outputs {
    /// The picture.
    pub color: bool,
    /// The object at each pixel.
    pub ids: bool,
    /// The distance along the view axis.
    pub depth: bool,
    /// The triangle's normal.
    pub normals: bool,
    /// The point in the world.
    pub positions: bool,
    /// The number of the triangle, line segment or point.
    pub elements: bool,
    /// The weights of the triangle's corners.
    pub barycentrics: bool,
    /// The texture coordinates.
    pub uvs: bool,
    /// Each object's count of pixels, and the box around them.
    pub coverage: bool,
}

impl Outputs {
    /// How many words each plane has for a view: none if it is not needed.
    pub(super) fn words(self, pixels: usize, coverage_entries: usize) -> [usize; COUNT] {
        // The CPU works out uvs, and needs the element to put barycentrics into the file's order.
        let has_weights = self.barycentrics || self.uvs;
        let has_elements = self.elements || has_weights;
        let mut words = [0; COUNT];
        for (plane, is_needed, count) in [
            (abi::PLANE_IDS, self.ids, pixels),
            (abi::PLANE_DEPTH, self.depth, pixels),
            (abi::PLANE_NORMALS, self.normals, 3 * pixels),
            (abi::PLANE_POSITIONS, self.positions, 3 * pixels),
            (abi::PLANE_BARYCENTRICS, has_weights, 3 * pixels),
            (abi::PLANE_ELEMENTS, has_elements, pixels),
            (abi::PLANE_MESHES, has_elements, pixels),
            (
                abi::PLANE_COVERAGE,
                self.coverage,
                coverage_entries * abi::COVERAGE_WORDS as usize,
            ),
            (abi::PLANE_COLOR, self.color, pixels),
        ] {
            words[plane as usize] = if is_needed { count } else { 0 };
        }
        words
    }
}

#[derive(Default)]
pub(crate) struct Planes {
    buffers: [Option<Buffer>; COUNT],
    /// How much of each is in use.
    words: [usize; COUNT],
    /// The values mean something only once this has finished.
    pub submission: u64,
}

/// The values of planes in host memory, view after view. `queries/masks.comp` and `coverage.comp` describe them.
pub(crate) struct PlaneValues<'a> {
    pub ids: &'a [u32],
    pub depth: &'a [f32],
    pub normals: &'a [[f32; 3]],
    pub positions: &'a [[f32; 3]],
    pub barycentrics: &'a mut [[f32; 3]],
    pub elements: &'a mut [u32],
    pub meshes: &'a [u32],
    pub coverage: &'a [[u32; abi::COVERAGE_WORDS as usize]],
    pub color: &'a [[u8; 4]],
}

impl Planes {
    /// Makes room, and frees the planes that are not needed.
    pub(super) fn fit(
        &mut self,
        device: &Arc<Device>,
        words: [usize; COUNT],
        location: MemoryLocation,
    ) -> Result<()> {
        self.words = words;
        for (buffer, words) in self.buffers.iter_mut().zip(words) {
            let bytes = 4 * words as u64;
            buffer.take_if(|buffer| bytes == 0 || buffer.bytes < bytes);
            if buffer.is_none() && bytes > 0 {
                *buffer = Some(Buffer::new(device, "masks", bytes, location)?);
            }
        }
        Ok(())
    }

    pub(super) fn bytes(&self) -> usize {
        4 * self.words.iter().sum::<usize>()
    }

    pub(super) fn get(&self, plane: u32) -> Option<&Buffer> {
        self.buffers[plane as usize].as_ref()
    }

    pub fn values(&mut self) -> PlaneValues<'_> {
        let mut words = self.words.into_iter();
        let mut bytes = self.buffers.each_mut().map(|buffer| {
            let count = 4 * words.next().unwrap_or(0);
            buffer.as_mut().map(|buffer| &mut buffer.mapped()[..count])
        });
        fn cast<T: bytemuck::Pod>(bytes: Option<&mut [u8]>) -> &mut [T] {
            bytes.map(bytemuck::cast_slice_mut).unwrap_or_default()
        }
        let mut take = |plane: u32| bytes[plane as usize].take();
        PlaneValues {
            ids: cast(take(abi::PLANE_IDS)),
            depth: cast(take(abi::PLANE_DEPTH)),
            normals: cast(take(abi::PLANE_NORMALS)),
            positions: cast(take(abi::PLANE_POSITIONS)),
            barycentrics: cast(take(abi::PLANE_BARYCENTRICS)),
            elements: cast(take(abi::PLANE_ELEMENTS)),
            meshes: cast(take(abi::PLANE_MESHES)),
            coverage: cast(take(abi::PLANE_COVERAGE)),
            color: cast(take(abi::PLANE_COLOR)),
        }
    }
}

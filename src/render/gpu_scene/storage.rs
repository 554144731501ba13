//! What an update of meshes and textures has at hand, and what it does about one that does not fit.

use super::heap::{Block, Heap};
use super::upload::Uploader;
use crate::gpu::{GpuError, Result, SampledImage, TexelFormat};

pub(super) struct Storage<'a, 'queue> {
    pub uploader: &'a mut Uploader<'queue>,
    pub heap: &'a mut Heap,
    /// Whether a failed allocation counts as a lack of room. Otherwise it is an error, since it may pass.
    pub is_last_try: bool,
    /// Why the first thing that was refused did not fit.
    pub refusal: Option<GpuError>,
}

impl Storage<'_, '_> {
    /// `None` if there is no room.
    pub fn allocate(&mut self, bytes: usize) -> Result<Option<Block>> {
        let allocated = self.heap.allocate(bytes);
        self.unless_refused(allocated)
    }

    /// `None` if there is no room. The heap counts it as `bytes`.
    pub fn new_image(
        &mut self,
        size: [u32; 2],
        format: TexelFormat,
        bytes: u64,
    ) -> Result<Option<SampledImage>> {
        if !self.heap.claim(bytes) {
            return Ok(None);
        }
        let made = SampledImage::new(self.uploader.commands()?, size, format);
        if made.is_err() {
            self.heap.release(bytes);
        }
        self.unless_refused(made)
    }

    fn unless_refused<T>(&self, allocated: Result<T>) -> Result<Option<T>> {
        match allocated {
            Ok(value) => Ok(Some(value)),
            Err(GpuError::TooLarge(_)) => Ok(None),
            Err(GpuError::OutOfMemory(_)) if self.is_last_try => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn note_refusal(&mut self, what: &str, bytes: u64) {
        let mebibytes = |bytes: u64| bytes.div_ceil(1 << 20);
        let (needed, used) = (mebibytes(bytes), mebibytes(self.heap.used()));
        let room = match self.heap.room() {
            room if room < bytes => format!("there is room for {} MiB", room >> 20),
            _ => "the GPU cannot allocate that".into(),
        };
        self.refusal.get_or_insert(GpuError::TooLarge(format!(
            "{what} needs about {needed} MiB of GPU memory, but {room} beside the {used} MiB of other meshes and \
             textures, so it is not drawn"
        )));
    }
}

//! Growable arrays in device memory, and the way into them.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use crate::gpu::{Buffer, Commands, GpuError, MemoryLocation, Queue, Result};

/// How much is staged in one buffer.
const BATCH_BYTES: usize = 4 << 20;
/// How much may be staged before the uploader waits for the GPU, so that loading takes little memory.
const STAGING_LIMIT: usize = 32 << 20;

/// An array that keeps its contents as it grows.
pub(in crate::render) struct Pool {
    name: &'static str,
    buffer: Option<Arc<Buffer>>,
    /// How many bytes have been appended.
    end: u64,
}

impl Pool {
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            buffer: None,
            end: 0,
        }
    }

    pub fn address(&self) -> u64 {
        self.buffer.as_ref().map_or(0, |buffer| buffer.address)
    }

    /// How many values of this type have been appended.
    pub fn len<T>(&self) -> u32 {
        (self.end / size_of::<T>() as u64) as u32
    }
}

/// Gathers writes into few copies. They take effect after all earlier submissions, and before all later ones.
pub(in crate::render) struct Uploader<'a> {
    queue: &'a mut Queue,
    commands: Option<Commands>,
    target: Option<Arc<Buffer>>,
    bytes: Vec<u8>,
    regions: Vec<vk::BufferCopy>,
    staged: usize,
}

impl<'a> Uploader<'a> {
    pub fn new(queue: &'a mut Queue) -> Self {
        Self {
            queue,
            commands: None,
            target: None,
            bytes: Vec::new(),
            regions: Vec::new(),
            staged: 0,
        }
    }

    fn commands(&mut self) -> Result<&Commands> {
        let commands = match self.commands.take() {
            Some(commands) => commands,
            None => self.queue.begin().inspect(Commands::barrier)?,
        };
        Ok(self.commands.insert(commands))
    }

    /// Makes the pool at least this many bytes long.
    pub fn reserve(&mut self, pool: &mut Pool, bytes: u64) -> Result<()> {
        let old_bytes = pool.buffer.as_ref().map_or(0, |buffer| buffer.bytes);
        if bytes <= old_bytes {
            return Ok(());
        }
        // Shaders index by 32-bit words, and some drivers turn that into a 32-bit byte offset.
        if bytes > u64::from(u32::MAX) {
            return Err(GpuError::TooLarge(format!(
                "{} MiB are needed for {}, but the limit is 4096",
                bytes >> 20,
                pool.name
            )));
        }
        self.flush()?;
        let commands = self.commands()?;
        let roomy = (old_bytes * 3 / 2).min(commands.device().physical.max_allocation);
        let larger = Arc::new(Buffer::new(
            commands.device(),
            pool.name,
            bytes.max(roomy),
            MemoryLocation::Device,
        )?);
        if let Some(old) = pool.buffer.replace(larger.clone()) {
            commands.barrier();
            commands.copy(&old, &larger, &[vk::BufferCopy::default().size(old_bytes)]);
            commands.barrier();
        }
        Ok(())
    }

    /// Makes room to append this many more bytes.
    pub fn reserve_more(&mut self, pool: &mut Pool, bytes: usize) -> Result<()> {
        self.reserve(pool, pool.end + bytes as u64)
    }

    /// Returns the first value's place, in 32-bit words.
    pub fn append<T: Pod>(&mut self, pool: &mut Pool, values: &[T]) -> Result<u32> {
        let start = pool.end;
        self.write(pool, start, values)?;
        pool.end += size_of_val(values) as u64;
        Ok((start / 4) as u32)
    }

    /// The writes of one upload must not overlap.
    pub fn write<T: Pod>(&mut self, pool: &mut Pool, mut offset: u64, values: &[T]) -> Result<()> {
        self.reserve(pool, offset + size_of_val(values) as u64)?;
        for chunk in bytemuck::cast_slice::<T, u8>(values).chunks(BATCH_BYTES) {
            let same_target =
                self.target.as_ref().map(Arc::as_ptr) == pool.buffer.as_ref().map(Arc::as_ptr);
            if !same_target || self.bytes.len() + chunk.len() > BATCH_BYTES {
                self.flush()?;
                self.target = pool.buffer.clone();
            }
            let size = chunk.len() as u64;
            match self.regions.last_mut() {
                Some(last) if last.dst_offset + last.size == offset => last.size += size,
                _ => self.regions.push(vk::BufferCopy {
                    src_offset: self.bytes.len() as u64,
                    dst_offset: offset,
                    size,
                }),
            }
            self.bytes.extend_from_slice(chunk);
            offset += size;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        let Some(target) = self.target.take() else {
            return Ok(());
        };
        self.commands()?;
        let commands = self.commands.as_ref().expect("they were just begun");
        if let ([region], ..=16_384) = (self.regions.as_slice(), self.bytes.len()) {
            commands.update(&target, region.dst_offset, &self.bytes);
        } else {
            let staging = Buffer::with(commands.device(), "an upload", &self.bytes)?;
            commands.copy(&staging, &target, &self.regions);

            self.staged += self.bytes.len();
        }
        self.bytes.clear();
        self.regions.clear();
        if self.staged > STAGING_LIMIT {
            self.staged = 0;
            self.submit()?;
            self.queue.wait(self.queue.submitted())?;
        }
        Ok(())
    }

    fn submit(&mut self) -> Result<()> {
        let Some(commands) = self.commands.take() else {
            return Ok(());
        };
        commands.barrier();
        self.queue.submit(commands).map(drop)
    }

    /// Submits what is left, if anything was written.
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        self.submit()
    }
}

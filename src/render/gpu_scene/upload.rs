//! The way into device memory, and arrays there that can grow.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use rayon::prelude::*;

use crate::gpu::{Band, Buffer, Commands, GpuError, MemoryLocation, Queue, Result, SampledImage};

/// Small writes are gathered until they come to this much.
const BATCH_BYTES: usize = 4 << 20;
/// Up to this many writes, of this many bytes in all, go into the command buffer itself.
const INLINE: (usize, usize) = (8, 16 << 10);
/// How much may be on its way before the uploader waits for the GPU, so that loading takes little memory.
const STAGING_LIMIT: u64 = 32 << 20;

/// Somewhere in a buffer.
#[derive(Clone)]
pub(super) struct Place {
    pub buffer: Arc<Buffer>,
    pub offset: u64,
}

impl Place {
    pub fn address(&self) -> u64 {
        self.buffer.address + self.offset
    }

    pub fn after(&self, bytes: usize) -> Self {
        Self {
            buffer: self.buffer.clone(),
            offset: self.offset + bytes as u64,
        }
    }

    fn shares_buffer(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.buffer, &other.buffer)
    }
}

/// An array that keeps its contents as it grows.
pub(in crate::render) struct Pool {
    name: &'static str,
    buffer: Option<Arc<Buffer>>,
}

impl Pool {
    pub const fn new(name: &'static str) -> Self {
        Self { name, buffer: None }
    }

    pub fn address(&self) -> u64 {
        self.buffer.as_ref().map_or(0, |buffer| buffer.address)
    }
}

/// Gathers writes into few copies. They take effect after all earlier submissions, and before all later ones.
/// Writes must not overlap, unless a [`barrier`](Self::barrier) lies between them.
pub(in crate::render) struct Uploader<'a> {
    queue: &'a mut Queue,
    commands: Option<Commands>,
    gathered: Vec<u8>,
    /// Where each part of `gathered` goes.
    destinations: Vec<(Place, Range<usize>)>,
    /// Staging buffers, oldest first, each with the submission that reads it.
    stagings: VecDeque<(Buffer, u64)>,
    /// How many bytes the commands that are being recorded read from those.
    unsubmitted: usize,
}

impl<'a> Uploader<'a> {
    pub fn new(queue: &'a mut Queue) -> Self {
        Self {
            queue,
            commands: None,
            gathered: Vec::new(),
            destinations: Vec::new(),
            stagings: VecDeque::new(),
            unsubmitted: 0,
        }
    }

    /// The last submission so far.
    pub fn submitted(&self) -> u64 {
        self.queue.submitted()
    }

    pub(super) fn commands(&mut self) -> Result<&Commands> {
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
        // Some drivers turn an index into a 32-bit byte offset.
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

    /// Writes values into a pool, from the value with this index on.
    pub fn write<T: Pod>(&mut self, pool: &mut Pool, first: usize, values: &[T]) -> Result<()> {
        let offset = (first * size_of::<T>()) as u64;
        self.reserve(pool, offset + size_of_val(values) as u64)?;
        match pool.buffer.clone() {
            Some(buffer) => self.write_at(Place { buffer, offset }, bytemuck::cast_slice(values)),
            None => Ok(()),
        }
    }

    pub(super) fn write_at(&mut self, mut place: Place, bytes: &[u8]) -> Result<()> {
        for chunk in bytes.chunks(BATCH_BYTES) {
            if self.gathered.len() + chunk.len() > BATCH_BYTES {
                self.flush()?;
            }
            let start = self.gathered.len();
            self.gathered.extend_from_slice(chunk);
            let next = place.after(chunk.len());
            match self.destinations.last_mut() {
                Some((last, range))
                    if last.shares_buffer(&place)
                        && last.offset + range.len() as u64 == place.offset =>
                {
                    range.end += chunk.len()
                }
                _ => self.destinations.push((place, start..self.gathered.len())),
            }
            place = next;
        }
        Ok(())
    }

    /// As [`write_at`](Self::write_at) for each, but on all cores if they are large.
    pub(super) fn write_all(&mut self, writes: &[(Place, &[u8])]) -> Result<()> {
        if writes.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() >= BATCH_BYTES {
            return self.send(writes);
        }
        for (place, bytes) in writes {
            self.write_at(place.clone(), bytes)?;
        }
        Ok(())
    }

    /// Fills every mip level of a new image.
    pub(super) fn write_image(
        &mut self,
        image: &SampledImage,
        levels: &[impl AsRef<[u8]>],
    ) -> Result<()> {
        let (mut bytes, mut bands) = (Vec::new(), Vec::new());
        for (level, texels) in (0..).zip(levels) {
            let row_bytes = image.row_bytes(level);
            let most_rows = (BATCH_BYTES / row_bytes).max(1);
            for (index, rows) in texels.as_ref().chunks(most_rows * row_bytes).enumerate() {
                if bytes.len() + rows.len() > BATCH_BYTES {
                    self.send_bands(
                        image,
                        &std::mem::take(&mut bytes),
                        &std::mem::take(&mut bands),
                    )?;
                }
                let first = index * most_rows;
                bands.push(Band {
                    level,
                    rows: first..first + rows.len() / row_bytes,
                    offset: bytes.len(),
                });
                bytes.extend_from_slice(rows);
            }
        }
        self.send_bands(image, &bytes, &bands)
    }

    fn send_bands(&mut self, image: &SampledImage, bytes: &[u8], bands: &[Band]) -> Result<()> {
        let mut staging = self.staging_for(bytes.len() as u64)?;
        staging.mapped()[..bytes.len()].copy_from_slice(bytes);
        image.write(self.commands()?, &staging, bands);
        self.keep_until_read(staging, bytes.len())
    }

    /// Orders the writes so far before those that follow.
    pub(super) fn barrier(&mut self) -> Result<()> {
        self.flush()?;
        self.commands().map(Commands::barrier)
    }

    fn flush(&mut self) -> Result<()> {
        let mut gathered = std::mem::take(&mut self.gathered);
        let destinations = self.destinations.drain(..);
        let writes: Vec<_> = destinations
            .map(|(place, range)| (place, &gathered[range]))
            .collect();
        self.send(&writes)?;
        gathered.clear();
        self.gathered = gathered;
        Ok(())
    }

    fn send(&mut self, writes: &[(Place, &[u8])]) -> Result<()> {
        let total: usize = writes.iter().map(|(_, bytes)| bytes.len()).sum();
        if writes.len() <= INLINE.0 && total <= INLINE.1 {
            for (place, bytes) in writes {
                self.commands()?.update(&place.buffer, place.offset, bytes);
            }
            return Ok(());
        }
        let mut staging = self.staging_for(total as u64)?;
        fill(staging.mapped(), writes, total >= BATCH_BYTES);
        let commands = self.commands()?;
        let mut source = 0;
        for batch in writes.chunk_by(|(a, _), (b, _)| a.shares_buffer(b)) {
            let mut regions = Vec::with_capacity(batch.len());
            for (place, bytes) in batch {
                let size = bytes.len() as u64;
                regions.push(vk::BufferCopy {
                    src_offset: source,
                    dst_offset: place.offset,
                    size,
                });
                source += size;
            }
            commands.copy(&staging, &batch[0].0.buffer, &regions);
        }
        self.keep_until_read(staging, total)
    }

    fn keep_until_read(&mut self, staging: Buffer, bytes: usize) -> Result<()> {
        let serial = self.commands()?.serial;
        self.stagings.push_back((staging, serial));
        self.unsubmitted += bytes;
        // The GPU copies a large batch while the next is made.
        if self.unsubmitted >= BATCH_BYTES / 2 {
            self.submit()?;
        }
        Ok(())
    }

    /// An old buffer once many are on their way, since mapped memory is slow to allocate.
    fn staging_for(&mut self, bytes: u64) -> Result<Buffer> {
        let staged: u64 = self.stagings.iter().map(|(buffer, _)| buffer.bytes).sum();
        let submitted = self.queue.submitted();
        if staged + bytes > STAGING_LIMIT
            && self.stagings.len() > 1
            && let Some((oldest, reader)) = self.stagings.pop_front_if(|(_, by)| *by <= submitted)
        {
            self.queue.wait(reader)?;
            if oldest.bytes >= bytes {
                return Ok(oldest);
            }
        }
        // A little to spare lets it serve later batches of about this size.
        let roomy = if bytes > BATCH_BYTES as u64 {
            bytes + bytes / 8
        } else {
            bytes.next_power_of_two()
        };
        let device = self.commands()?.device();
        Buffer::new(device, "an upload", roomy, MemoryLocation::Host)
    }

    fn submit(&mut self) -> Result<()> {
        let Some(commands) = self.commands.take() else {
            return Ok(());
        };
        commands.barrier();
        self.unsubmitted = 0;
        self.queue.submit(commands).map(drop)
    }

    /// Submits what is left, if anything was written.
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        self.submit()
    }
}

/// Copies the bytes of the writes into a staging buffer, one after another.
fn fill(mut staging: &mut [u8], writes: &[(Place, &[u8])], in_parallel: bool) {
    let mut copies = Vec::with_capacity(writes.len());
    for &(_, bytes) in writes {
        let room = staging.split_off_mut(..bytes.len());
        copies.push((room.expect("the buffer holds them all"), bytes));
    }
    let copy = |(room, bytes): (&mut [u8], &[u8])| room.copy_from_slice(bytes);
    if in_parallel {
        copies.into_par_iter().for_each(copy);
    } else {
        copies.into_iter().for_each(copy);
    }
}

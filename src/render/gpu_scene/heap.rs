//! Device memory for meshes and textures, in pages that are shared out and given back.
//!
//! Shaders reach each block by its own 64-bit address, so the only limit on all of them is the device's memory.

use std::ops::Range;
use std::sync::Arc;

use range_alloc::RangeAllocator;

use super::upload::Place;
use crate::gpu::{Buffer, Device, GpuError, MemoryLocation, Result};

/// A new page is a quarter of the heap, within these sizes. So a small scene wastes little, and a huge one stays far
/// below the 4,096 allocations that a driver must allow.
const PAGE_BYTES: Range<u64> = 1 << 20..256 << 20;
/// That of the records which shaders read in rows of four words.
const ALIGNMENT: u64 = 16;

struct Page {
    buffer: Arc<Buffer>,
    free: RangeAllocator<u64>,
}

/// Part of a page. It is taken until it is [freed](Heap::free).
pub(super) struct Block {
    page: usize,
    bytes: Range<u64>,
}

pub(super) struct Heap {
    device: Arc<Device>,
    pages: Vec<Option<Page>>,
    /// The most that all pages may have.
    limit: u64,
    /// What they have, and how much of that is in blocks.
    capacity: u64,
    used: u64,
    may_have_empty_pages: bool,
}

impl Heap {
    /// Without a limit of the caller's, an eighth of the device's memory, up to 1 GiB, is left for the frame's images.
    pub fn new(device: &Arc<Device>, limit: Option<u64>) -> Self {
        let memory = device.physical.info.memory;
        let spare = memory.map(|memory| memory - (memory / 8).min(1 << 30));
        Self {
            device: device.clone(),
            pages: Vec::new(),
            limit: limit.or(spare).unwrap_or(u64::MAX),
            capacity: 0,
            used: 0,
            may_have_empty_pages: false,
        }
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Counts memory outside the pages, as that of an image, against the limit. False if there is no room.
    pub fn claim(&mut self, bytes: u64) -> bool {
        if bytes > self.limit - self.capacity {
            self.trim();
        }
        let fits = bytes <= self.limit - self.capacity;
        if fits {
            self.capacity += bytes;
            self.used += bytes;
        }
        fits
    }

    pub fn release(&mut self, bytes: u64) {
        self.capacity -= bytes;
        self.used -= bytes;
    }

    pub fn used(&self) -> u64 {
        self.used
    }

    /// How much more the limit allows.
    pub fn room(&self) -> u64 {
        self.limit - self.used
    }

    /// Fails with [`GpuError::TooLarge`] beyond the limit.
    pub fn allocate(&mut self, bytes: usize) -> Result<Block> {
        let bytes = (bytes as u64).max(1).next_multiple_of(ALIGNMENT);
        // The oldest pages go first, so that the large, later ones can become empty.
        let mut pages = self.pages.iter_mut().enumerate();
        let found = pages.find_map(|(index, page)| {
            Some((index, page.as_mut()?.free.allocate_range(bytes).ok()?))
        });
        let (page, range) = match found {
            Some(found) => found,
            None => self.allocate_in_new_page(bytes)?,
        };
        self.used += bytes;
        Ok(Block { page, bytes: range })
    }

    fn allocate_in_new_page(&mut self, bytes: u64) -> Result<(usize, Range<u64>)> {
        self.trim();
        let allowed = self.limit - self.capacity;
        if bytes > allowed {
            return Err(GpuError::TooLarge("the heap is full".into()));
        }
        let usual = (self.capacity / 4).clamp(PAGE_BYTES.start, PAGE_BYTES.end);
        let size = (usual.min(allowed) / ALIGNMENT * ALIGNMENT).max(bytes);
        let name = "meshes and textures";
        let buffer = Buffer::new(&self.device, name, size, MemoryLocation::Device)?;
        let mut free = RangeAllocator::new(0..size);
        let range = free
            .allocate_range(bytes)
            .expect("the page is large enough");
        self.capacity += size;

        let vacant = self.pages.iter().position(Option::is_none);
        let index = vacant.unwrap_or_else(|| {
            self.pages.push(None);
            self.pages.len() - 1
        });
        let buffer = Arc::new(buffer);
        self.pages[index] = Some(Page { buffer, free });
        Ok((index, range))
    }

    /// Work that is already submitted may still read the block, since every upload waits for that on the GPU.
    pub fn free(&mut self, block: Block) {
        let page = self.pages[block.page].as_mut().expect(PAGE_IS_KEPT);
        self.used -= block.bytes.end - block.bytes.start;
        page.free.free_range(block.bytes);
        self.may_have_empty_pages = true;
    }

    /// Gives the empty pages back to the device.
    pub fn trim(&mut self) {
        if !std::mem::take(&mut self.may_have_empty_pages) {
            return;
        }
        for page in &mut self.pages {
            if let Some(empty) = page.take_if(|page| page.free.is_empty()) {
                self.capacity -= empty.buffer.bytes;
            }
        }
    }

    pub fn place(&self, block: &Block) -> Place {
        let page = self.pages[block.page].as_ref().expect(PAGE_IS_KEPT);
        Place {
            buffer: page.buffer.clone(),
            offset: block.bytes.start,
        }
    }
}

const PAGE_IS_KEPT: &str = "a page stays while it has a block";

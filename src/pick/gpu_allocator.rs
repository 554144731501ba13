//! The caller's gpu-allocator as a source of memory.

use std::ptr::NonNull;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator};

use super::{Error, HostAccess, Memory};

// SAFETY: gpu-allocator keeps both locations of `bind` mapped and coherent for as long as the allocation lives.
unsafe impl Memory for Allocator {
    type Block = Allocation;

    unsafe fn bind(
        &mut self,
        device: &ash::Device,
        buffer: vk::Buffer,
        access: HostAccess,
    ) -> Result<(Self::Block, NonNull<u8>), Error> {
        let location = match access {
            HostAccess::Read => MemoryLocation::GpuToCpu,
            HostAccess::Write => MemoryLocation::CpuToGpu,
        };
        // SAFETY: as the caller promises.
        let block = unsafe { bind_new(self, device, buffer, location) }?;
        let pointer = block.mapped_ptr().expect("these locations are mapped");
        Ok((block, pointer.cast()))
    }

    unsafe fn bind_device_local(
        &mut self,
        device: &ash::Device,
        buffer: vk::Buffer,
    ) -> Result<Self::Block, Error> {
        // SAFETY: as the caller promises.
        unsafe { bind_new(self, device, buffer, MemoryLocation::GpuOnly) }
    }

    unsafe fn free(&mut self, _: &ash::Device, block: Self::Block) {
        Self::free(self, block).expect("the block came from this allocator");
    }
}

/// # Safety
/// As for [`Memory::bind`].
unsafe fn bind_new(
    allocator: &mut Allocator,
    device: &ash::Device,
    buffer: vk::Buffer,
    location: MemoryLocation,
) -> Result<Allocation, Error> {
    let description = AllocationCreateDesc {
        name: "vkpick pick buffer",
        // SAFETY: the caller vouches for the buffer.
        requirements: unsafe { device.get_buffer_memory_requirements(buffer) },
        location,
        linear: true,
        allocation_scheme: AllocationScheme::GpuAllocatorManaged,
    };
    let block = allocator
        .allocate(&description)
        .map_err(|error| Error::Memory(error.to_string()))?;
    // SAFETY: the block was allocated for this buffer's requirements, and the GPU has never seen it.
    unsafe {
        if let Err(error) = device.bind_buffer_memory(buffer, block.memory(), block.offset()) {
            Memory::free(allocator, device, block);
            return Err(error.into());
        }
    }
    Ok(block)
}

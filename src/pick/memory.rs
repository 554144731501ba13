//! Where a picker's two small buffers get their memory.

use std::ptr::NonNull;

use ash::vk;

use super::Error;

/// What the CPU does with a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostAccess {
    /// It reads results, so cached memory is best.
    Read,
    /// It only writes, so device-local memory is best.
    Write,
}

/// A source of mapped memory. [`OwnMemory`] is one, and so is gpu-allocator's `Allocator` with the
/// `gpu-allocator` feature.
///
/// # Safety
/// The pointer from [`bind`](Self::bind) must address the whole buffer, in host-visible and host-coherent memory,
/// and stay valid on any thread until the block is freed.
pub unsafe trait Memory {
    /// What [`free`](Self::free) needs.
    type Block;

    /// Allocates memory for `buffer`, binds it and maps it.
    ///
    /// # Safety
    /// `buffer` must belong to `device` and have no memory yet, and `self` must serve that device.
    unsafe fn bind(
        &mut self,
        device: &ash::Device,
        buffer: vk::Buffer,
        access: HostAccess,
    ) -> Result<(Self::Block, NonNull<u8>), Error>;

    /// Gives a block back.
    ///
    /// # Safety
    /// The block must come from [`bind`](Self::bind) on this source, and the GPU must be done with it.
    unsafe fn free(&mut self, device: &ash::Device, block: Self::Block);
}

/// Takes memory straight from `vkAllocateMemory`.
#[derive(Clone, Debug)]
pub struct OwnMemory {
    properties: vk::PhysicalDeviceMemoryProperties,
}

impl OwnMemory {
    /// A source for devices made from `physical`.
    ///
    /// # Safety
    /// `physical` must belong to `instance`.
    pub unsafe fn new(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Self {
        // SAFETY: the caller vouches for the handle.
        let properties = unsafe { instance.get_physical_device_memory_properties(physical) };
        Self { properties }
    }

    fn allocate(
        &self,
        device: &ash::Device,
        needs: vk::MemoryRequirements,
        access: HostAccess,
    ) -> Result<vk::DeviceMemory, Error> {
        use vk::MemoryPropertyFlags as Flags;
        let required = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
        let preferred = if access == HostAccess::Read {
            Flags::HOST_CACHED
        } else {
            Flags::DEVICE_LOCAL
        };
        let mut result = Err(Error::Memory(
            "the device has no host-visible, coherent memory".into(),
        ));
        for flags in [required | preferred, required] {
            let mut types = (0..).zip(self.properties.memory_types_as_slice());
            let found = types.find(|(index, kind)| {
                needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(flags)
            });
            if let (Some((index, _)), true) = (found, result.is_err()) {
                let info = vk::MemoryAllocateInfo::default()
                    .allocation_size(needs.size)
                    .memory_type_index(index);
                // SAFETY: the type index is one of this device's.
                result = unsafe { device.allocate_memory(&info, None) }.map_err(Error::from);
            }
        }
        result
    }
}

// SAFETY: each block is a whole host-visible, coherent allocation that stays mapped until it is freed.
unsafe impl Memory for OwnMemory {
    type Block = vk::DeviceMemory;

    unsafe fn bind(
        &mut self,
        device: &ash::Device,
        buffer: vk::Buffer,
        access: HostAccess,
    ) -> Result<(Self::Block, NonNull<u8>), Error> {
        // SAFETY: the caller vouches for the buffer; the memory is new, fits it and is host-visible.
        unsafe {
            let memory = self.allocate(
                device,
                device.get_buffer_memory_requirements(buffer),
                access,
            )?;
            let mapped = device
                .bind_buffer_memory(buffer, memory, 0)
                .and_then(|()| {
                    device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())
                })
                .and_then(|pointer| {
                    NonNull::new(pointer.cast()).ok_or(vk::Result::ERROR_MEMORY_MAP_FAILED)
                });
            Ok((
                memory,
                mapped.inspect_err(|_| device.free_memory(memory, None))?,
            ))
        }
    }

    unsafe fn free(&mut self, device: &ash::Device, block: Self::Block) {
        // SAFETY: the caller vouches that the block is ours and idle.
        unsafe { device.free_memory(block, None) }
    }
}

#[cfg(feature = "gpu-allocator")]
// SAFETY: gpu-allocator keeps both locations used here mapped and coherent for as long as the allocation lives.
unsafe impl Memory for gpu_allocator::vulkan::Allocator {
    type Block = gpu_allocator::vulkan::Allocation;

    unsafe fn bind(
        &mut self,
        device: &ash::Device,
        buffer: vk::Buffer,
        access: HostAccess,
    ) -> Result<(Self::Block, NonNull<u8>), Error> {
        use gpu_allocator::{MemoryLocation, vulkan};
        let description = vulkan::AllocationCreateDesc {
            name: "vkpick pick buffer",
            // SAFETY: the caller vouches for the buffer.
            requirements: unsafe { device.get_buffer_memory_requirements(buffer) },
            location: if access == HostAccess::Read {
                MemoryLocation::GpuToCpu
            } else {
                MemoryLocation::CpuToGpu
            },
            linear: true,
            allocation_scheme: vulkan::AllocationScheme::GpuAllocatorManaged,
        };
        let block = self
            .allocate(&description)
            .map_err(|error| Error::Memory(error.to_string()))?;
        // SAFETY: the block was allocated for this buffer's requirements.
        let bound = unsafe { device.bind_buffer_memory(buffer, block.memory(), block.offset()) };
        match bound.and(
            block
                .mapped_ptr()
                .ok_or(vk::Result::ERROR_MEMORY_MAP_FAILED),
        ) {
            Ok(pointer) => Ok((block, pointer.cast())),
            Err(error) => {
                // SAFETY: the GPU has never seen the block.
                unsafe { Memory::free(self, device, block) };
                Err(error.into())
            }
        }
    }

    unsafe fn free(&mut self, _: &ash::Device, block: Self::Block) {
        Self::free(self, block).expect("the block came from this allocator");
    }
}

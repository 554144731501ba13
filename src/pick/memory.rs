//! Where a picker's buffers get their memory.

use std::ptr::NonNull;

use ash::vk::{self, MemoryPropertyFlags as Flags};

use super::Error;

/// What the CPU does with a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostAccess {
    /// It reads results, so cached memory is best.
    Read,
    /// It only writes, so device-local memory is best.
    Write,
}

/// A source of memory. [`OwnMemory`] is one, and so is gpu-allocator's `Allocator` with the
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

    /// Allocates device-local memory for `buffer` and binds it. The CPU never touches it. Regions are drawn there,
    /// so replace this default, which takes mapped memory and may be far slower.
    ///
    /// # Safety
    /// As for [`bind`](Self::bind).
    unsafe fn bind_device_local(
        &mut self,
        device: &ash::Device,
        buffer: vk::Buffer,
    ) -> Result<Self::Block, Error> {
        // SAFETY: as the caller promises.
        unsafe { self.bind(device, buffer, HostAccess::Write) }.map(|(block, _)| block)
    }

    /// Gives a block back.
    ///
    /// # Safety
    /// The block must come from this source, and the GPU must be done with it.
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

    /// Binds `buffer` to new memory with the first of `choices` that can be had.
    ///
    /// # Safety
    /// As for [`Memory::bind`].
    unsafe fn bind_new(
        &self,
        device: &ash::Device,
        buffer: vk::Buffer,
        choices: [Flags; 2],
    ) -> Result<vk::DeviceMemory, Error> {
        // SAFETY: the caller vouches for the buffer; the memory is new and fits it.
        unsafe {
            let memory = self.allocate(
                device,
                device.get_buffer_memory_requirements(buffer),
                choices,
            )?;
            device
                .bind_buffer_memory(buffer, memory, 0)
                .inspect_err(|_| device.free_memory(memory, None))?;
            Ok(memory)
        }
    }

    fn allocate(
        &self,
        device: &ash::Device,
        needs: vk::MemoryRequirements,
        choices: [Flags; 2],
    ) -> Result<vk::DeviceMemory, Error> {
        let mut result = Err(Error::Memory(
            "the device has no memory of the kind needed".into(),
        ));
        for flags in choices {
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

// SAFETY: each block of `bind` is a whole host-visible, coherent allocation that stays mapped until it is freed.
unsafe impl Memory for OwnMemory {
    type Block = vk::DeviceMemory;

    unsafe fn bind(
        &mut self,
        device: &ash::Device,
        buffer: vk::Buffer,
        access: HostAccess,
    ) -> Result<(Self::Block, NonNull<u8>), Error> {
        let required = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
        let preferred = match access {
            HostAccess::Read => Flags::HOST_CACHED,
            HostAccess::Write => Flags::DEVICE_LOCAL,
        };
        // SAFETY: the caller vouches for the buffer; the memory is new and host-visible.
        unsafe {
            let memory = self.bind_new(device, buffer, [required | preferred, required])?;
            let mapped = device
                .map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())
                .and_then(|pointer| {
                    NonNull::new(pointer.cast()).ok_or(vk::Result::ERROR_MEMORY_MAP_FAILED)
                });
            Ok((
                memory,
                mapped.inspect_err(|_| device.free_memory(memory, None))?,
            ))
        }
    }

    unsafe fn bind_device_local(
        &mut self,
        device: &ash::Device,
        buffer: vk::Buffer,
    ) -> Result<Self::Block, Error> {
        // SAFETY: as the caller promises.
        unsafe { self.bind_new(device, buffer, [Flags::DEVICE_LOCAL, Flags::empty()]) }
    }

    unsafe fn free(&mut self, device: &ash::Device, block: Self::Block) {
        // SAFETY: the caller vouches that the block is ours and idle.
        unsafe { device.free_memory(block, None) }
    }
}

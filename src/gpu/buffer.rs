//! Buffers. Shaders reach them by address, so they need no descriptors and have no binding limit.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use gpu_allocator::vulkan::Allocation;

use super::graveyard::Remains;
use super::{Context, Device, Result};

/// Where a buffer lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MemoryLocation {
    Device,
    /// Mapped and cached: for results and for staging.
    Host,
    /// Mapped, but on the device if it can be: for what the CPU writes and shaders read often.
    Shared,
}

pub(crate) struct Buffer {
    pub raw: vk::Buffer,
    pub address: u64,
    pub bytes: u64,
    allocation: Allocation,
    device: Arc<Device>,
}

impl Buffer {
    /// `name` says what it is for, in errors.
    pub fn new(
        device: &Arc<Device>,
        name: &str,
        bytes: u64,
        location: MemoryLocation,
    ) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let bytes = bytes.max(1).next_multiple_of(16);
        device.check_size(name, bytes)?;
        let usage = Usage::SHADER_DEVICE_ADDRESS
            | Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::INDIRECT_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(bytes).usage(usage);
        // SAFETY: the size is above 0 and within the device's limit.
        let raw = unsafe { device.raw.create_buffer(&info, None) }.to("create a buffer")?;
        let mut buffer = Self {
            raw,
            address: 0,
            bytes,
            allocation: Allocation::default(),
            device: device.clone(),
        };

        let location = match location {
            MemoryLocation::Device => gpu_allocator::MemoryLocation::GpuOnly,
            MemoryLocation::Host => gpu_allocator::MemoryLocation::GpuToCpu,
            MemoryLocation::Shared => gpu_allocator::MemoryLocation::CpuToGpu,
        };
        // SAFETY: the buffer is new, and gets memory that was allocated for its requirements.
        unsafe {
            let mut requirements = device.raw.get_buffer_memory_requirements(raw);
            requirements.alignment = requirements.alignment.max(16);
            buffer.allocation = device.allocate(name, requirements, location, true)?;
            device
                .raw
                .bind_buffer_memory(raw, buffer.allocation.memory(), buffer.allocation.offset())
                .to("bind a buffer")?;
            buffer.address = device
                .raw
                .get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(raw));
        }
        Ok(buffer)
    }

    /// A mapped buffer that holds `values`.
    pub fn with<T: Pod>(device: &Arc<Device>, name: &str, values: &[T]) -> Result<Self> {
        let mut buffer = Self::new(
            device,
            name,
            size_of_val(values) as u64,
            MemoryLocation::Host,
        )?;
        buffer.write(0, values);
        Ok(buffer)
    }

    /// Writes into a mapped buffer, at a place that no pending command uses.
    pub fn write<T: Pod>(&mut self, offset: usize, values: &[T]) {
        self.mapped()[offset..][..size_of_val(values)]
            .copy_from_slice(bytemuck::cast_slice(values));
    }

    /// The bytes of a mapped buffer. Those that a pending command uses must be left alone.
    pub fn mapped(&mut self) -> &mut [u8] {
        self.allocation
            .mapped_slice_mut()
            .expect("the buffer is mapped")
    }

    /// The first `count` values of a mapped buffer that the GPU has finished writing.
    pub fn read<T: Pod>(&self, count: usize) -> &[T] {
        bytemuck::cast_slice(
            &self
                .allocation
                .mapped_slice()
                .expect("the buffer is mapped")[..count * size_of::<T>()],
        )
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let allocation = std::mem::take(&mut self.allocation);
        self.device.retire(Remains::Buffer(self.raw, allocation));
    }
}

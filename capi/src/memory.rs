//! The caller's allocator as a source of memory.

use std::ffi::c_void;
use std::ptr::{NonNull, null_mut};

use ash::vk::{self, Handle, Result as VulkanResult};
use vkpick::pick::{Error, HostAccess, Memory, OwnMemory};

/// What a buffer's memory must be.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub enum VkpickMemoryUse {
    /// Host-visible, host-coherent and mapped. The CPU reads it, so cached memory is best.
    VkpickMemoryHostRead = 0,
    /// Host-visible, host-coherent and mapped. The CPU only writes it, so device-local memory is best.
    VkpickMemoryHostWrite = 1,
    /// Device-local. It is never mapped.
    VkpickMemoryDevice = 2,
}

/// Allocates memory for a buffer and binds it. It sets `block` to whatever VkpickFree needs, and for the host's
/// uses, `mapped` to the buffer's first byte.
pub type VkpickAllocate = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        buffer: vk::Buffer,
        memory_use: VkpickMemoryUse,
        block: *mut u64,
        mapped: *mut *mut c_void,
    ) -> VulkanResult,
>;

/// Gives a block back. Its buffer has been destroyed.
pub type VkpickFree = Option<unsafe extern "C" fn(user: *mut c_void, block: u64)>;

pub struct Callbacks {
    pub allocate: VkpickAllocate,
    pub free: VkpickFree,
    pub user: *mut c_void,
}

impl Callbacks {
    unsafe fn allocate(
        &self,
        buffer: vk::Buffer,
        memory_use: VkpickMemoryUse,
    ) -> Result<(u64, *mut c_void), Error> {
        let allocate = self.allocate.expect("both callbacks were checked");
        let (mut block, mut mapped) = (0, null_mut());
        // SAFETY: the caller of vkpick_create vouches for the callback.
        let result = unsafe { allocate(self.user, buffer, memory_use, &mut block, &mut mapped) };
        result
            .result()
            .map_err(|error| Error::Memory(format!("the allocate callback returned {error:?}")))?;
        Ok((block, mapped))
    }

    unsafe fn free(&self, block: u64) {
        let free = self.free.expect("both callbacks were checked");
        // SAFETY: the caller of vkpick_create vouches for the callback.
        unsafe { free(self.user, block) }
    }
}

pub enum Source {
    Own(Box<OwnMemory>),
    Callers(Callbacks),
}

// SAFETY: `OwnMemory` keeps the promise, and VkpickMemoryUse asks it of the callbacks.
unsafe impl Memory for Source {
    type Block = u64;

    unsafe fn bind(
        &mut self,
        device: &ash::Device,
        buffer: vk::Buffer,
        access: HostAccess,
    ) -> Result<(u64, NonNull<u8>), Error> {
        let memory_use = match access {
            HostAccess::Read => VkpickMemoryUse::VkpickMemoryHostRead,
            HostAccess::Write => VkpickMemoryUse::VkpickMemoryHostWrite,
        };
        // SAFETY: as the caller promises; a block that is freed here was never used.
        unsafe {
            match self {
                Self::Own(own) => own
                    .bind(device, buffer, access)
                    .map(|(memory, pointer)| (memory.as_raw(), pointer)),
                Self::Callers(callbacks) => {
                    let (block, mapped) = callbacks.allocate(buffer, memory_use)?;
                    let Some(pointer) = NonNull::new(mapped.cast()) else {
                        callbacks.free(block);
                        return Err(Error::Memory(
                            "the allocate callback left `mapped` null".into(),
                        ));
                    };
                    Ok((block, pointer))
                }
            }
        }
    }

    unsafe fn bind_device_local(
        &mut self,
        device: &ash::Device,
        buffer: vk::Buffer,
    ) -> Result<u64, Error> {
        // SAFETY: as the caller promises.
        unsafe {
            match self {
                Self::Own(own) => own.bind_device_local(device, buffer).map(Handle::as_raw),
                Self::Callers(callbacks) => Ok(callbacks
                    .allocate(buffer, VkpickMemoryUse::VkpickMemoryDevice)?
                    .0),
            }
        }
    }

    unsafe fn free(&mut self, device: &ash::Device, block: u64) {
        // SAFETY: as the caller promises.
        unsafe {
            match self {
                Self::Own(own) => own.free(device, vk::DeviceMemory::from_raw(block)),
                Self::Callers(callbacks) => callbacks.free(block),
            }
        }
    }
}

//! The Vulkan objects that a picker owns. All are made up front, so that a pick makes none.

use std::ffi::CStr;
use std::ops::Range;
use std::ptr::NonNull;

use ash::{khr, vk};

use super::plan::{MAX_ROUNDS, Round};
use super::{Config, Error, HostAccess, Memory, shader};

pub(super) struct MappedBuffer<M: Memory> {
    pub handle: vk::Buffer,
    pub pointer: NonNull<u8>,
    pub bytes: usize,
    block: M::Block,
}

// SAFETY: `Memory` promises that the mapping is valid on any thread.
unsafe impl<M: Memory<Block: Send>> Send for MappedBuffer<M> {}

impl<M: Memory> MappedBuffer<M> {
    /// # Safety
    /// `memory` must serve `device`.
    pub unsafe fn new(
        device: &ash::Device,
        memory: &mut M,
        bytes: usize,
        access: HostAccess,
    ) -> Result<Self, Error> {
        let usage = match access {
            HostAccess::Read => vk::BufferUsageFlags::STORAGE_BUFFER,
            HostAccess::Write => vk::BufferUsageFlags::UNIFORM_BUFFER,
        };
        // SAFETY: the buffer is new, and the mapping covers it.
        unsafe {
            let handle = device.create_buffer(
                &vk::BufferCreateInfo::default()
                    .size(bytes as u64)
                    .usage(usage),
                None,
            )?;
            let (block, pointer) = memory
                .bind(device, handle, access)
                .inspect_err(|_| device.destroy_buffer(handle, None))?;
            pointer.write_bytes(0, bytes);
            Ok(Self {
                handle,
                pointer,
                bytes,
                block,
            })
        }
    }

    /// # Safety
    /// The words must be in the buffer, and the GPU must not be writing them.
    pub unsafe fn words(&self, range: Range<usize>) -> &[u32] {
        // SAFETY: as the caller promises; a mapping is aligned.
        unsafe {
            std::slice::from_raw_parts(self.pointer.cast().add(range.start).as_ptr(), range.len())
        }
    }

    /// # Safety
    /// The words must be in the buffer, and the GPU must not be using them.
    pub unsafe fn words_mut(&mut self, range: Range<usize>) -> &mut [u32] {
        // SAFETY: as the caller promises; a mapping is aligned.
        unsafe {
            std::slice::from_raw_parts_mut(
                self.pointer.cast().add(range.start).as_ptr(),
                range.len(),
            )
        }
    }

    /// # Safety
    /// The GPU must be done with the buffer, and `memory` must be the one that made it.
    pub unsafe fn destroy(self, device: &ash::Device, memory: &mut M) {
        // SAFETY: as the caller promises.
        unsafe {
            device.destroy_buffer(self.handle, None);
            memory.free(device, self.block);
        }
    }
}

/// Handles that are null until made, so that half a set can be destroyed.
#[derive(Default)]
pub(super) struct Objects {
    pub set_layout: vk::DescriptorSetLayout,
    pub set: vk::DescriptorSet,
    /// It has the regions' device memory in place of the pick buffer, so that the caller's shader serves for both.
    pub region_set: vk::DescriptorSet,
    pool: vk::DescriptorPool,
    /// Without and with the debug attachment.
    pub ready_shaders: [vk::ShaderModule; 2],
    pub render_pass: vk::RenderPass,
    /// Squares of doubling size. A tiling driver pays for a framebuffer's area, so the smallest that fits is used.
    pub framebuffers: Vec<(u32, vk::Framebuffer)>,
}

impl Objects {
    pub fn create(
        &mut self,
        device: &ash::Device,
        config: &Config,
        largest_framebuffer: u32,
    ) -> Result<(), Error> {
        let kinds = [
            vk::DescriptorType::STORAGE_BUFFER,
            vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC,
        ];
        let bindings = [
            (0, vk::ShaderStageFlags::ALL),
            (1, vk::ShaderStageFlags::FRAGMENT),
        ]
        .map(|(number, stages)| {
            let binding = vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .stage_flags(stages);
            binding
                .descriptor_type(kinds[number as usize])
                .descriptor_count(1)
        });
        let sizes = kinds.map(|ty| vk::DescriptorPoolSize {
            ty,
            descriptor_count: 2,
        });
        // SAFETY: each call is given only live objects and descriptions that outlast it.
        unsafe {
            let layout = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            self.set_layout = device.create_descriptor_set_layout(&layout, None)?;
            let pool = vk::DescriptorPoolCreateInfo::default()
                .max_sets(2)
                .pool_sizes(&sizes);
            self.pool = device.create_descriptor_pool(&pool, None)?;
            let layouts = [self.set_layout; 2];
            let set = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(self.pool)
                .set_layouts(&layouts);
            let sets = device.allocate_descriptor_sets(&set)?;
            (self.set, self.region_set) = (sets[0], sets[1]);
        }
        for (module, debug) in self.ready_shaders.iter_mut().zip([false, true]) {
            let code = shader::ready_fragment(config, debug);
            // SAFETY: the code is valid, and needs only the features that the configuration was checked for.
            *module = unsafe {
                device
                    .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)
            }?;
        }
        if config.dynamic_rendering {
            Ok(())
        } else {
            self.create_render_pass(device, largest_framebuffer)
        }
    }

    fn create_render_pass(&mut self, device: &ash::Device, largest: u32) -> Result<(), Error> {
        let subpass =
            [vk::SubpassDescription::default()
                .pipeline_bind_point(vk::PipelineBindPoint::GRAPHICS)];
        // SAFETY: one subpass without attachments is a valid render pass.
        self.render_pass = unsafe {
            device.create_render_pass(
                &vk::RenderPassCreateInfo::default().subpasses(&subpass),
                None,
            )
        }?;
        for side in std::iter::successors(Some(256), |&side| {
            (side < largest).then(|| largest.min(side * 2))
        }) {
            let info = vk::FramebufferCreateInfo::default()
                .render_pass(self.render_pass)
                .width(side)
                .height(side)
                .layers(1);
            // SAFETY: the size is within the device's limits.
            self.framebuffers
                .push((side, unsafe { device.create_framebuffer(&info, None) }?));
        }
        Ok(())
    }

    /// # Safety
    /// No command buffer that binds the set may be pending.
    pub unsafe fn point_at(
        &self,
        device: &ash::Device,
        set: vk::DescriptorSet,
        cells: vk::Buffer,
        rounds: vk::Buffer,
    ) {
        let cells = [vk::DescriptorBufferInfo::default()
            .buffer(cells)
            .range(vk::WHOLE_SIZE)];
        let rounds = [vk::DescriptorBufferInfo::default()
            .buffer(rounds)
            .range(size_of::<Round>() as u64)];
        let write = vk::WriteDescriptorSet::default().dst_set(set);
        let writes = [
            write
                .dst_binding(0)
                .descriptor_type(vk::DescriptorType::STORAGE_BUFFER)
                .buffer_info(&cells),
            write
                .dst_binding(1)
                .descriptor_type(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC)
                .buffer_info(&rounds),
        ];
        // SAFETY: as the caller promises.
        unsafe { device.update_descriptor_sets(&writes, &[]) }
    }

    /// # Safety
    /// The GPU must be done with all of them.
    pub unsafe fn destroy(&self, device: &ash::Device) {
        // SAFETY: as the caller promises; null handles are ignored.
        unsafe {
            self.framebuffers
                .iter()
                .for_each(|&(_, framebuffer)| device.destroy_framebuffer(framebuffer, None));
            device.destroy_render_pass(self.render_pass, None);
            self.ready_shaders
                .iter()
                .for_each(|&module| device.destroy_shader_module(module, None));
            device.destroy_descriptor_pool(self.pool, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}

/// Where each ticket's rounds are in the uniform buffer. The first place is left as zeros: a round that picks nothing.
#[derive(Clone, Copy)]
pub(super) struct RoundPlaces {
    stride: usize,
}

impl RoundPlaces {
    pub fn new(limits: &vk::PhysicalDeviceLimits) -> Self {
        Self {
            stride: size_of::<Round>()
                .next_multiple_of(limits.min_uniform_buffer_offset_alignment.max(1) as usize),
        }
    }

    pub fn offset(self, ticket: usize, round: usize) -> usize {
        (1 + ticket * MAX_ROUNDS + round) * self.stride
    }
}

/// Finds dynamic rendering's commands under the extension's names or Vulkan 1.3's.
pub(super) fn load_dynamic_rendering(
    instance: &ash::Instance,
    device: &ash::Device,
) -> Result<khr::dynamic_rendering::DeviceFn, Error> {
    let mut complete = true;
    let functions = khr::dynamic_rendering::DeviceFn::load(|name: &CStr| {
        let core = if name == c"vkCmdBeginRenderingKHR" {
            c"vkCmdBeginRendering"
        } else {
            c"vkCmdEndRendering"
        };
        // SAFETY: the device belongs to the instance, and the names end in NUL.
        let found = [name, core].into_iter().find_map(|name| unsafe {
            instance.get_device_proc_addr(device.handle(), name.as_ptr())
        });
        complete &= found.is_some();
        found.map_or(std::ptr::null(), |function| function as *const _)
    });
    complete
        .then_some(functions)
        .ok_or(Error::MissingFeature("dynamicRendering"))
}

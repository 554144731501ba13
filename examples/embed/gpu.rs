//! Ordinary Vulkan plumbing, as any ash renderer has it. Nothing here knows of picking.

use std::cell::RefCell;
use std::error::Error;

use ash::{khr, vk};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A Vulkan 1.1 instance.
pub struct Instance {
    pub raw: ash::Instance,
}

impl Instance {
    /// `info` may name layers; `extensions` are added to those that the platform needs.
    ///
    /// # Safety
    /// `info` must be valid, and `entry` must outlive the instance.
    pub unsafe fn new(
        entry: &ash::Entry,
        info: vk::InstanceCreateInfo,
        extensions: &[&std::ffi::CStr],
    ) -> Result<Self> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
        let mut extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let mut info = info.application_info(&application);
        if cfg!(target_vendor = "apple") {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            info.flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        // SAFETY: as the caller promises.
        let raw =
            unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) }?;
        Ok(Self { raw })
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: every device borrows the instance, so all are gone.
        unsafe { self.raw.destroy_instance(None) }
    }
}

type Destructor = Box<dyn FnOnce(&ash::Device)>;

/// A device with one queue. What is made through it lives as long as it does.
pub struct Gpu<'a> {
    pub instance: &'a ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    pub name: String,
    family: u32,
    destructors: RefCell<Vec<Destructor>>,
}

/// A mapped buffer.
pub struct Buffer {
    pub raw: vk::Buffer,
    pub bytes: *mut [u8],
}

/// A command buffer, and the fence that says when it has run.
#[derive(Clone, Copy)]
pub struct Commands {
    pub raw: vk::CommandBuffer,
    fence: vk::Fence,
}

impl<'a> Gpu<'a> {
    /// Opens the best device there is, hardware first.
    ///
    /// # Safety
    /// `info` must be valid but for its queues.
    pub unsafe fn new(
        instance: &'a Instance,
        info: vk::DeviceCreateInfo,
        extensions: &[&std::ffi::CStr],
    ) -> Result<Self> {
        use vk::PhysicalDeviceType as Kind;
        let instance = &instance.raw;
        // SAFETY: the handles come from this instance, and the caller vouches for `info`.
        unsafe {
            let devices = instance.enumerate_physical_devices()?.into_iter();
            let (physical, properties) = devices
                .map(|physical| (physical, instance.get_physical_device_properties(physical)))
                .min_by_key(|(_, found)| {
                    (
                        found.device_type == Kind::CPU,
                        found.device_type != Kind::DISCRETE_GPU,
                    )
                })
                .ok_or("there is no Vulkan device")?;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
            let family = families
                .iter()
                .position(|family| family.queue_flags.contains(needed));
            let family = family.ok_or("the device cannot draw")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0])];
            let mut extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
            extensions.extend(
                cfg!(target_vendor = "apple").then_some(khr::portability_subset::NAME.as_ptr()),
            );
            let info = info
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions);
            let name = properties
                .device_name_as_c_str()?
                .to_string_lossy()
                .into_owned();
            let device = instance.create_device(physical, &info, None)?;
            Ok(Self {
                instance,
                physical,
                device,
                name,
                family,
                destructors: RefCell::default(),
            })
        }
    }

    /// Has `handle` destroyed with the device.
    ///
    /// # Safety
    /// `handle` must be this device's, and nothing else may destroy it.
    pub unsafe fn own<T: Copy + 'static>(
        &self,
        handle: T,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>),
    ) -> T {
        self.destructors
            .borrow_mut()
            // SAFETY: destructors run once, on an idle device, newest first.
            .push(Box::new(move |device| unsafe {
                destroy(device, handle, None)
            }));
        handle
    }

    fn memory(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        // SAFETY: the type is one of this device's, and the memory is new.
        unsafe {
            let properties = self
                .instance
                .get_physical_device_memory_properties(self.physical);
            let (index, _) = (0..)
                .zip(properties.memory_types_as_slice())
                .find(|(index, kind)| {
                    needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(flags)
                })
                .ok_or("no memory type fits")?;
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index(index);
            Ok(self.own(
                self.device.allocate_memory(&info, None)?,
                ash::Device::free_memory,
            ))
        }
    }

    pub fn buffer(&self, contents: &[u8], usage: vk::BufferUsageFlags) -> Result<Buffer> {
        let info = vk::BufferCreateInfo::default()
            .size(contents.len() as u64)
            .usage(usage);
        let flags = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the buffer and its memory are new, and the mapping covers the contents.
        unsafe {
            let raw = self.own(
                self.device.create_buffer(&info, None)?,
                ash::Device::destroy_buffer,
            );
            let memory = self.memory(self.device.get_buffer_memory_requirements(raw), flags)?;
            self.device.bind_buffer_memory(raw, memory, 0)?;
            let start = self
                .device
                .map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?
                .cast::<u8>();
            start.copy_from_nonoverlapping(contents.as_ptr(), contents.len());
            Ok(Buffer {
                raw,
                bytes: std::ptr::slice_from_raw_parts_mut(start, contents.len()),
            })
        }
    }

    /// An image to draw into: depth if the format is `D32_SFLOAT`, else colour that can be copied.
    pub fn attachment(
        &self,
        format: vk::Format,
        size: vk::Extent2D,
    ) -> Result<(vk::Image, vk::ImageView)> {
        use vk::ImageUsageFlags as Usage;
        let usage = match format {
            vk::Format::D32_SFLOAT => Usage::DEPTH_STENCIL_ATTACHMENT,
            _ => Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC,
        };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .usage(usage);
        let info = info
            .extent(size.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1);
        // SAFETY: the image and its memory are new.
        unsafe {
            let image = self.own(
                self.device.create_image(&info, None)?,
                ash::Device::destroy_image,
            );
            let needs = self.device.get_image_memory_requirements(image);
            self.device.bind_image_memory(
                image,
                self.memory(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?,
                0,
            )?;
            let view = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D);
            let view = self
                .device
                .create_image_view(&view.format(format).subresource_range(whole(format)), None)?;
            Ok((image, self.own(view, ash::Device::destroy_image_view)))
        }
    }

    /// # Safety
    /// `code` must be valid SPIR-V for this device.
    pub unsafe fn shader(&self, code: &[u8]) -> Result<vk::ShaderModule> {
        let words = ash::util::read_spv(&mut std::io::Cursor::new(code))?;
        // SAFETY: as the caller promises.
        unsafe {
            let module = self
                .device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)?;
            Ok(self.own(module, ash::Device::destroy_shader_module))
        }
    }

    /// # Safety
    /// `sets` must be this device's.
    pub unsafe fn layout(
        &self,
        sets: &[vk::DescriptorSetLayout],
        push_bytes: usize,
    ) -> Result<vk::PipelineLayout> {
        let range = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::ALL)
            .size(push_bytes as u32)];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(sets)
            .push_constant_ranges(&range);
        // SAFETY: as the caller promises.
        Ok(unsafe {
            self.own(
                self.device.create_pipeline_layout(&info, None)?,
                ash::Device::destroy_pipeline_layout,
            )
        })
    }

    /// A pipeline for triangles, with a dynamic viewport and scissor. With a depth test it draws into one colour
    /// attachment and depth; without, into nothing.
    ///
    /// # Safety
    /// `base` must give the layout, the vertex input and the pass, and they must suit the shaders.
    pub unsafe fn pipeline(
        &self,
        base: vk::GraphicsPipelineCreateInfo,
        [vertex, fragment]: [vk::ShaderModule; 2],
        depth_test: Option<vk::CompareOp>,
    ) -> Result<vk::Pipeline> {
        let stage = |kind, module| {
            vk::PipelineShaderStageCreateInfo::default()
                .stage(kind)
                .module(module)
                .name(c"main")
        };
        let stages = [
            stage(vk::ShaderStageFlags::VERTEX, vertex),
            stage(vk::ShaderStageFlags::FRAGMENT, fragment),
        ];
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewport_count(1)
            .scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(depth_test.is_some())
            .depth_write_enable(depth_test.is_some())
            .depth_compare_op(depth_test.unwrap_or_default());
        let opaque = vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA);
        let colors = depth_test.map(|_| opaque);
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(colors.as_slice());
        let dynamic = [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let info = base
            .stages(&stages)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport);
        let info = info
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth);
        let info = [info.color_blend_state(&blend).dynamic_state(&dynamic)];
        // SAFETY: as the caller promises.
        unsafe {
            let made =
                self.device
                    .create_graphics_pipelines(vk::PipelineCache::null(), &info, None);
            Ok(self.own(
                made.map_err(|(_, error)| error)?[0],
                ash::Device::destroy_pipeline,
            ))
        }
    }

    pub fn commands(&self) -> Result<Commands> {
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        // SAFETY: every object is new.
        unsafe {
            let pool = self
                .device
                .create_command_pool(&pool.queue_family_index(self.family), None)?;
            let pool = self.own(pool, ash::Device::destroy_command_pool);
            let one = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool)
                .command_buffer_count(1);
            let fence = self.own(
                self.device.create_fence(&Default::default(), None)?,
                ash::Device::destroy_fence,
            );
            Ok(Commands {
                raw: self.device.allocate_command_buffers(&one)?[0],
                fence,
            })
        }
    }

    /// # Safety
    /// `commands` must be recording, and valid.
    pub unsafe fn submit(&self, commands: Commands) -> Result<()> {
        let buffers = [commands.raw];
        let work = [vk::SubmitInfo::default().command_buffers(&buffers)];
        // SAFETY: as the caller promises; a `Gpu` stays on one thread.
        unsafe {
            self.device.end_command_buffer(commands.raw)?;
            self.device.reset_fences(&[commands.fence])?;
            Ok(self.device.queue_submit(
                self.device.get_device_queue(self.family, 0),
                &work,
                commands.fence,
            )?)
        }
    }

    /// Waits for commands that have been submitted.
    pub fn wait(&self, commands: Commands) -> Result<()> {
        // SAFETY: the fence lives as long as the device.
        Ok(unsafe {
            self.device
                .wait_for_fences(&[commands.fence], true, u64::MAX)
        }?)
    }

    /// Records a copy of a colour image in the `GENERAL` layout, for the CPU to read.
    ///
    /// # Safety
    /// `commands` must be recording, after a barrier for the image, and the buffer must be large enough.
    pub unsafe fn read_back(
        &self,
        commands: vk::CommandBuffer,
        image: vk::Image,
        size: vk::Extent2D,
        to: &Buffer,
    ) {
        let color = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(1);
        let all = [vk::BufferImageCopy::default()
            .image_subresource(color)
            .image_extent(size.into())];
        // SAFETY: as the caller promises.
        unsafe {
            self.device.cmd_copy_image_to_buffer(
                commands,
                image,
                vk::ImageLayout::GENERAL,
                to.raw,
                &all,
            );
            self.show_host(
                commands,
                vk::PipelineStageFlags::TRANSFER,
                vk::AccessFlags::TRANSFER_WRITE,
            );
        }
    }

    /// Records a barrier from these writes to the CPU.
    ///
    /// # Safety
    /// `commands` must be recording, outside a render pass.
    pub unsafe fn show_host(
        &self,
        commands: vk::CommandBuffer,
        stage: vk::PipelineStageFlags,
        writes: vk::AccessFlags,
    ) {
        let barrier = [vk::MemoryBarrier::default()
            .src_access_mask(writes)
            .dst_access_mask(vk::AccessFlags::HOST_READ)];
        let host = vk::PipelineStageFlags::HOST;
        // SAFETY: as the caller promises.
        unsafe {
            self.device.cmd_pipeline_barrier(
                commands,
                stage,
                host,
                Default::default(),
                &barrier,
                &[],
                &[],
            )
        }
    }
}

impl Drop for Gpu<'_> {
    fn drop(&mut self) {
        // SAFETY: the device is idle or lost, and its objects go before it.
        unsafe {
            self.device.device_wait_idle().ok();
            self.destructors
                .take()
                .into_iter()
                .rev()
                .for_each(|destroy| destroy(&self.device));
            self.device.destroy_device(None);
        }
    }
}

/// All of an image from [`Gpu::attachment`].
pub fn whole(format: vk::Format) -> vk::ImageSubresourceRange {
    let aspect = if format == vk::Format::D32_SFLOAT {
        vk::ImageAspectFlags::DEPTH
    } else {
        vk::ImageAspectFlags::COLOR
    };
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect)
        .level_count(1)
        .layer_count(1)
}

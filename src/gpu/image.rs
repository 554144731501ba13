//! Two-dimensional images with one sample.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::Allocation;

use super::graveyard::Remains;
use super::{Commands, Context, Device, GpuError, Result};

pub(crate) struct Image {
    pub raw: vk::Image,
    pub view: vk::ImageView,
    pub size: [u32; 2],
    pub(super) aspect: vk::ImageAspectFlags,
    pub(super) texel_bytes: u64,
    allocation: Allocation,
    device: Arc<Device>,
}

impl Image {
    /// Makes an image that can also be copied from, and records its move into the `GENERAL` layout.
    pub fn new(
        commands: &Commands,
        name: &str,
        size: [u32; 2],
        format: vk::Format,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self> {
        Self::with_levels(commands, name, size, 1, format, usage)
    }

    /// The same with mip levels, of which there may be as many as it takes to reach one texel.
    pub fn with_levels(
        commands: &Commands,
        name: &str,
        size: [u32; 2],
        levels: u32,
        format: vk::Format,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self> {
        assert!(levels <= size[0].max(size[1]).ilog2() + 1);
        let (device, [width, height]) = (commands.device(), size);
        let limits = &device.physical.limits;
        let largest = limits
            .max_image_dimension2_d
            .min(limits.max_framebuffer_width)
            .min(limits.max_framebuffer_height);
        if width.max(height) > largest {
            let device = &device.physical.info.name;
            return Err(GpuError::TooLarge(format!(
                "the image is {width}x{height}, but {device} draws at most {largest} pixels a side"
            )));
        }
        let texel_bytes = if format == vk::Format::R32G32_UINT {
            8
        } else {
            4
        };
        device.check_size(name, u64::from(width) * u64::from(height) * texel_bytes)?;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D {
                width,
                height,
                depth: 1,
            })
            .mip_levels(levels)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | vk::ImageUsageFlags::TRANSFER_SRC);
        check_support(device, &info)?;
        // SAFETY: the size is within the limits, and the device supports the format for this usage.
        let raw = unsafe { device.raw.create_image(&info, None) }.to("create an image")?;
        let aspect = if format == vk::Format::D32_SFLOAT {
            vk::ImageAspectFlags::DEPTH
        } else {
            vk::ImageAspectFlags::COLOR
        };
        let mut image = Self {
            raw,
            view: vk::ImageView::null(),
            size,
            aspect,
            texel_bytes,
            allocation: Allocation::default(),
            device: device.clone(),
        };

        // SAFETY: the image is new, and gets memory that was allocated for its requirements.
        unsafe {
            image.allocation = device.allocate(
                name,
                device.raw.get_image_memory_requirements(raw),
                MemoryLocation::GpuOnly,
                false,
            )?;
            device
                .raw
                .bind_image_memory(raw, image.allocation.memory(), image.allocation.offset())
                .to("bind an image")?;
        }
        image.view = create_view(device, raw, format, aspect)?;
        commands.change_layout(
            raw,
            aspect,
            vk::ImageLayout::UNDEFINED,
            vk::ImageLayout::GENERAL,
        );
        Ok(image)
    }
}

/// Vulkan leaves some uses optional, such as `D32_SFLOAT` as an attachment.
fn check_support(device: &Device, info: &vk::ImageCreateInfo) -> Result<()> {
    // SAFETY: the handle is this instance's.
    let support = unsafe {
        device
            .instance
            .raw
            .get_physical_device_image_format_properties(
                device.physical.raw,
                info.format,
                info.image_type,
                info.tiling,
                info.usage,
                info.flags,
            )
    };
    match support {
        Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED) => Err(GpuError::Unsupported(format!(
            "{} cannot use {:?} images for {:?}: choose another device",
            device.physical.info.name, info.format, info.usage
        ))),
        other => other.map(drop).to("ask about an image format"),
    }
}

pub(super) fn whole(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect)
        .level_count(vk::REMAINING_MIP_LEVELS)
        .layer_count(1)
}

pub(super) fn create_view(
    device: &Device,
    image: vk::Image,
    format: vk::Format,
    aspect: vk::ImageAspectFlags,
) -> Result<vk::ImageView> {
    let info = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(vk::ImageViewType::TYPE_2D)
        .format(format);
    // SAFETY: callers pass a bound image, with its own format and aspect.
    unsafe {
        device
            .raw
            .create_image_view(&info.subresource_range(whole(aspect)), None)
    }
    .to("create an image view")
}

impl Drop for Image {
    fn drop(&mut self) {
        let allocation = std::mem::take(&mut self.allocation);
        self.device
            .retire(Remains::Image(self.raw, self.view, allocation));
    }
}

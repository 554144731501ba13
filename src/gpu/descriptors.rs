//! Descriptor sets, each in a pool of its own and written once.

use std::sync::Arc;

use ash::vk;

use super::graveyard::Remains;
use super::{Buffer, Context, Device, Image, Result};

pub(crate) struct SetLayout {
    pub raw: vk::DescriptorSetLayout,
    kinds: Vec<vk::DescriptorType>,
    device: Arc<Device>,
}

impl SetLayout {
    /// One binding of each kind, numbered from 0.
    pub fn new(
        device: &Arc<Device>,
        kinds: &[vk::DescriptorType],
        stages: vk::ShaderStageFlags,
    ) -> Result<Self> {
        let binding = vk::DescriptorSetLayoutBinding::default()
            .descriptor_count(1)
            .stage_flags(stages);
        let bindings: Vec<_> = (0..)
            .zip(kinds)
            .map(|(number, &kind)| binding.binding(number).descriptor_type(kind))
            .collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the bindings have distinct numbers.
        let raw = unsafe { device.raw.create_descriptor_set_layout(&info, None) }
            .to("create a descriptor layout")?;
        Ok(Self {
            raw,
            kinds: kinds.to_vec(),
            device: device.clone(),
        })
    }
}

impl Drop for SetLayout {
    fn drop(&mut self) {
        // SAFETY: layouts live as long as the renderer, which waits for the GPU before it goes.
        unsafe {
            self.device
                .raw
                .destroy_descriptor_set_layout(self.raw, None)
        };
    }
}

pub(crate) enum Resource<'a> {
    Image(&'a Image),
    /// With the size of the range that a dynamic offset moves.
    Buffer(&'a Buffer, u64),
}

pub(crate) struct DescriptorSet {
    pub raw: vk::DescriptorSet,
    pool: vk::DescriptorPool,
    device: Arc<Device>,
}

impl DescriptorSet {
    /// One resource for each of the layout's bindings. They must outlive the set's use.
    pub fn new(layout: &SetLayout, resources: &[Resource]) -> Result<Self> {
        let device = &layout.device;
        let sizes: Vec<_> = layout
            .kinds
            .iter()
            .map(|&ty| vk::DescriptorPoolSize {
                ty,
                descriptor_count: 1,
            })
            .collect();
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(1)
            .pool_sizes(&sizes);
        // SAFETY: the description is complete.
        let pool = unsafe { device.raw.create_descriptor_pool(&info, None) }
            .to("create a descriptor pool")?;
        let mut set = Self {
            raw: vk::DescriptorSet::null(),
            pool,
            device: device.clone(),
        };
        let layouts = [layout.raw];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool)
            .set_layouts(&layouts);
        // SAFETY: the pool was sized for this layout.
        set.raw = unsafe { device.raw.allocate_descriptor_sets(&info) }
            .to("allocate a descriptor set")?[0];

        for (number, (resource, &kind)) in (0..).zip(resources.iter().zip(&layout.kinds)) {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set.raw)
                .dst_binding(number)
                .descriptor_type(kind);
            let (image_info, buffer_info);
            let write = match resource {
                Resource::Image(image) => {
                    image_info = [vk::DescriptorImageInfo::default()
                        .image_view(image.view)
                        .image_layout(vk::ImageLayout::GENERAL)];
                    write.image_info(&image_info)
                }
                Resource::Buffer(buffer, range) => {
                    buffer_info = [vk::DescriptorBufferInfo::default()
                        .buffer(buffer.raw)
                        .range(*range)];
                    write.buffer_info(&buffer_info)
                }
            };
            // SAFETY: the set is new, so nothing uses it.
            unsafe { device.raw.update_descriptor_sets(&[write], &[]) };
        }
        Ok(set)
    }
}

impl Drop for DescriptorSet {
    fn drop(&mut self) {
        self.device.retire(Remains::DescriptorPool(self.pool));
    }
}

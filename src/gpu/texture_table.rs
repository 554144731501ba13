//! One descriptor set with every texture and every sampler, which shaders index: what is elsewhere called bindless.
//! `passes/maps.glsl` reads it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::vk;

use super::{Context, Device, Result, SampledImage};

pub(crate) const TABLE_CAPACITY: u32 = 16_384;
/// In the order of the shaders' numbers for them.
const WRAPPINGS: [vk::SamplerAddressMode; 3] = [
    vk::SamplerAddressMode::REPEAT,
    vk::SamplerAddressMode::CLAMP_TO_EDGE,
    vk::SamplerAddressMode::MIRRORED_REPEAT,
];
/// Each wrapping along u, with each along v, with smooth and then with nearest magnification.
pub(crate) const SAMPLER_COUNT: u32 = 3 * 3 * 2;
const ANISOTROPY: f32 = 8.0;

/// Whether a device with room for so many images and samplers holds the table, beside the frame's own images.
pub(super) fn fits([images, samplers]: [u32; 2]) -> bool {
    images >= 2 * TABLE_CAPACITY && samplers >= SAMPLER_COUNT
}

pub(crate) struct TextureTable {
    pub layout: vk::DescriptorSetLayout,
    pub(super) set: vk::DescriptorSet,
    pool: vk::DescriptorPool,
    samplers: Vec<vk::Sampler>,
    /// The free indices, oldest first, each with the last submission that may have read it.
    vacant: Mutex<VecDeque<(u32, u64)>>,
    device: Arc<Device>,
}

/// An image in the table. Its index is free again once it is dropped.
pub(crate) struct TableEntry {
    pub index: u32,
    _image: SampledImage,
    table: Arc<TextureTable>,
}

impl TextureTable {
    /// `None` if the device has no descriptor indexing.
    pub fn new(device: &Arc<Device>) -> Result<Option<Arc<Self>>> {
        if !device.has_texture_table {
            return Ok(None);
        }
        let mut table = Self {
            layout: vk::DescriptorSetLayout::null(),
            set: vk::DescriptorSet::null(),
            pool: vk::DescriptorPool::null(),
            samplers: Vec::new(),
            vacant: Mutex::new((0..TABLE_CAPACITY).map(|index| (index, 0)).collect()),
            device: device.clone(),
        };
        for number in 0..SAMPLER_COUNT as usize {
            table.samplers.push(sampler(device, number)?);
        }
        table.layout = layout(device, &table.samplers)?;
        table.allocate_set()?;
        Ok(Some(Arc::new(table)))
    }

    fn allocate_set(&mut self) -> Result<()> {
        let sizes = [
            (vk::DescriptorType::SAMPLER, SAMPLER_COUNT),
            (vk::DescriptorType::SAMPLED_IMAGE, TABLE_CAPACITY),
        ]
        .map(|(ty, descriptor_count)| vk::DescriptorPoolSize {
            ty,
            descriptor_count,
        });
        let info = vk::DescriptorPoolCreateInfo::default()
            .flags(vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND)
            .max_sets(1)
            .pool_sizes(&sizes);
        // SAFETY: the description is complete, and within the device's limits.
        self.pool = unsafe { self.device.raw.create_descriptor_pool(&info, None) }
            .to("create a descriptor pool")?;
        let layouts = [self.layout];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(self.pool)
            .set_layouts(&layouts);
        // SAFETY: the pool was sized for this layout.
        self.set = unsafe { self.device.raw.allocate_descriptor_sets(&info) }
            .to("allocate a descriptor set")?[0];
        Ok(())
    }

    fn vacant(&self) -> MutexGuard<'_, VecDeque<(u32, u64)>> {
        self.vacant.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has_room(&self) -> bool {
        let (_, finished) = self.device.progress();
        self.vacant()
            .front()
            .is_some_and(|&(_, reader)| reader <= finished)
    }

    /// The table must [have room](Self::has_room).
    pub fn insert(self: &Arc<Self>, image: SampledImage) -> TableEntry {
        assert!(self.has_room());
        let (index, _) = self.vacant().pop_front().expect("it has room");
        let info = [vk::DescriptorImageInfo::default()
            .image_view(image.image.view)
            .image_layout(vk::ImageLayout::GENERAL)];
        let write = vk::WriteDescriptorSet::default()
            .dst_set(self.set)
            .dst_binding(1)
            .dst_array_element(index)
            .descriptor_type(vk::DescriptorType::SAMPLED_IMAGE)
            .image_info(&info);
        // SAFETY: the binding may be updated while it is in use, and no pending submission reads this element.
        unsafe { self.device.raw.update_descriptor_sets(&[write], &[]) };
        TableEntry {
            index,
            _image: image,
            table: self.clone(),
        }
    }
}

fn sampler(device: &Device, number: usize) -> Result<vk::Sampler> {
    let is_nearest = number >= 9;
    let info = vk::SamplerCreateInfo::default()
        .address_mode_u(WRAPPINGS[number % 3])
        .address_mode_v(WRAPPINGS[number / 3 % 3])
        .mag_filter(if is_nearest {
            vk::Filter::NEAREST
        } else {
            vk::Filter::LINEAR
        })
        .min_filter(vk::Filter::LINEAR)
        .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
        .max_lod(vk::LOD_CLAMP_NONE)
        // With anisotropy, a device may ignore the nearest filter.
        .anisotropy_enable(device.physical.has_anisotropy && !is_nearest && !device.is_software())
        .max_anisotropy(ANISOTROPY);
    // SAFETY: anisotropy is asked for only where it is enabled, and such a device allows at least 16.
    unsafe { device.raw.create_sampler(&info, None) }.to("create a sampler")
}

fn layout(device: &Device, samplers: &[vk::Sampler]) -> Result<vk::DescriptorSetLayout> {
    use vk::DescriptorBindingFlags as Flags;
    let binding =
        vk::DescriptorSetLayoutBinding::default().stage_flags(vk::ShaderStageFlags::COMPUTE);
    let bindings = [
        binding
            .binding(0)
            .descriptor_type(vk::DescriptorType::SAMPLER)
            .immutable_samplers(samplers),
        binding
            .binding(1)
            .descriptor_type(vk::DescriptorType::SAMPLED_IMAGE)
            .descriptor_count(TABLE_CAPACITY),
    ];
    let flags = [
        Flags::empty(),
        Flags::PARTIALLY_BOUND | Flags::UPDATE_AFTER_BIND | Flags::UPDATE_UNUSED_WHILE_PENDING,
    ];
    let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
    let info = vk::DescriptorSetLayoutCreateInfo::default()
        .flags(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL)
        .bindings(&bindings)
        .push_next(&mut flags);
    // SAFETY: the device was opened with the features that these flags need.
    unsafe { device.raw.create_descriptor_set_layout(&info, None) }.to("create a descriptor layout")
}

impl Drop for TableEntry {
    fn drop(&mut self) {
        let (begun, _) = self.table.device.progress();
        self.table.vacant().push_back((self.index, begun));
    }
}

impl Drop for TextureTable {
    fn drop(&mut self) {
        self.device.wait_idle();
        // SAFETY: the GPU is idle, and the layout goes before its samplers. A null handle is ignored.
        unsafe {
            self.device.raw.destroy_descriptor_pool(self.pool, None);
            self.device
                .raw
                .destroy_descriptor_set_layout(self.layout, None);
            for &sampler in &self.samplers {
                self.device.raw.destroy_sampler(sampler, None);
            }
        }
    }
}

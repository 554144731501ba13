//! The device memory in which regions are drawn, and the shader that reduces it to a list.

use std::io::Cursor;

use ash::vk;

use super::barriers::{self, Barriers};
use super::plan::{CELL_WORDS, CLAIMED, DEPTH, ID, Plan, RANK};
use super::request::Kind;
use super::{Config, Error, Memory};
use crate::query::Rect;

const SHADER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/regions.comp.spv"));
const WORKGROUP_SIZE: [u32; 2] = [16, 8];
const COUNTERS: usize = 2;

// The shapes of a region.
const RECT: u32 = 0;
const MASK: u32 = 1;
const CIRCLE: u32 = 2;

/// The push constants of `regions.comp`, which explains them.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Reduction {
    corner: [i32; 2],
    size: [u32; 2],
    origin: [i32; 2],
    shape: u32,
    reach: u32,
    list: u32,
    mask: u32,
    capacity: u32,
    table_size: u32,
    id_word: u32,
    drawn_word: u32,
    is_listing: u32,
}

impl Reduction {
    /// For a plan, given its first word and those of its pixels that are in the viewport.
    pub fn new(plan: &Plan, start: usize, visible: Rect, config: &Config) -> Self {
        let area = plan.request.area;
        let (shape, origin, reach) = match plan.request.kind {
            Kind::Closest { centre, radius } => (CIRCLE, centre, radius.into()),
            Kind::Mask { .. } => (MASK, area.min(), area.width()),
            _ => (RECT, visible.min(), 0),
        };
        let (id_word, drawn_word) = if config.ranks_are_ids {
            (RANK, DEPTH)
        } else {
            (ID, CLAIMED)
        };
        Self {
            corner: [visible.min().x, visible.min().y],
            size: [visible.width(), visible.height()],
            origin: [origin.x, origin.y],
            shape,
            reach,
            list: (start / CELL_WORDS) as u32,
            mask: ((start + plan.mask_start()) / CELL_WORDS) as u32,
            capacity: plan.capacity(),
            table_size: table_size(visible.pixel_count()) as u32,
            id_word: id_word as u32,
            drawn_word: drawn_word as u32,
            is_listing: 0,
        }
    }
}

/// Even with an ID for each pixel, a fifth of the table stays empty, which keeps searches short.
fn table_size(pixels: usize) -> usize {
    pixels.saturating_add(pixels / 4 + 1)
}

pub(super) fn scratch_bytes(pixels: usize) -> usize {
    let words = pixels.saturating_mul(CELL_WORDS).saturating_add(COUNTERS);
    words.saturating_add(table_size(pixels)).saturating_mul(4)
}

/// Regions use it one after another, so its size does not depend on how many are open.
pub(super) struct Regions<M: Memory> {
    pub pixels: usize,
    pub scratch: vk::Buffer,
    block: Option<M::Block>,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
}

impl<M: Memory> Regions<M> {
    /// # Safety
    /// `memory` must serve `device`, and `set_layout` must be the picker's.
    pub unsafe fn new(
        device: &ash::Device,
        memory: &mut M,
        set_layout: vk::DescriptorSetLayout,
        pixels: usize,
    ) -> Result<Self, Error> {
        let mut regions = Self {
            pixels,
            scratch: vk::Buffer::null(),
            block: None,
            layout: vk::PipelineLayout::null(),
            pipeline: vk::Pipeline::null(),
        };
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default()
            .size(scratch_bytes(pixels) as u64)
            .usage(usage);
        let mut make = || {
            // SAFETY: the buffer is new, and the caller vouches for the rest.
            unsafe {
                regions.scratch = device.create_buffer(&info, None)?;
                regions.block = Some(memory.bind_device_local(device, regions.scratch)?);
            }
            regions.create_pipeline(device, set_layout)
        };
        if let Err(error) = make() {
            // SAFETY: the GPU has seen none of it.
            unsafe { regions.destroy(device, memory) };
            return Err(error);
        }
        Ok(regions)
    }

    fn create_pipeline(
        &mut self,
        device: &ash::Device,
        set_layout: vk::DescriptorSetLayout,
    ) -> Result<(), Error> {
        let code =
            ash::util::read_spv(&mut Cursor::new(SHADER)).expect("the build made valid SPIR-V");
        let sets = [set_layout; 2];
        let constants = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
            .size(size_of::<Reduction>() as u32)];
        let layout = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(&constants);
        // SAFETY: the shader suits the layout and needs no feature, and a pipeline outlives its module.
        unsafe {
            self.layout = device.create_pipeline_layout(&layout, None)?;
            let module = device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(module)
                .name(c"main");
            let info = vk::ComputePipelineCreateInfo::default()
                .stage(stage)
                .layout(self.layout);
            let made = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            device.destroy_shader_module(module, None);
            self.pipeline = made.map_err(|(_, error)| error)?[0];
        }
        Ok(())
    }

    /// Makes the memory ready for the rounds of a region of `pixels`.
    ///
    /// # Safety
    /// The barriers' command buffer must be outside any render pass, and there must be room for the pixels.
    pub unsafe fn clear(&self, barriers: Barriers, pixels: usize) {
        let Barriers { device, commands } = barriers;
        // SAFETY: as the caller promises.
        unsafe {
            barriers.add(barriers::EARLIER_WRITES, barriers::CLEARING);
            device.cmd_fill_buffer(commands, self.scratch, 0, scratch_bytes(pixels) as u64, 0);
            barriers.add(barriers::CLEARING, barriers::SHADERS);
        }
    }

    /// Lists what those rounds have drawn. `sets` hold the scratch buffer and the pick buffer.
    ///
    /// # Safety
    /// As for [`clear`](Self::clear), and the queue must run compute shaders.
    pub unsafe fn reduce(
        &self,
        barriers: Barriers,
        sets: [vk::DescriptorSet; 2],
        reduction: Reduction,
    ) {
        let Barriers { device, commands } = barriers;
        let point = vk::PipelineBindPoint::COMPUTE;
        let [columns, rows] =
            [0, 1].map(|axis| reduction.size[axis].div_ceil(WORKGROUP_SIZE[axis]));
        // SAFETY: as the caller promises.
        unsafe {
            device.cmd_bind_pipeline(commands, point, self.pipeline);
            device.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &sets, &[0; 2]);
        }
        for is_listing in [0, 1] {
            let constants = Reduction {
                is_listing,
                ..reduction
            };
            let (stage, bytes) = (
                vk::ShaderStageFlags::COMPUTE,
                bytemuck::bytes_of(&constants),
            );
            // SAFETY: as the caller promises; the constants fill the layout's range.
            unsafe {
                device.cmd_push_constants(commands, self.layout, stage, 0, bytes);
                device.cmd_dispatch(commands, columns, rows, 1);
                barriers.add(barriers::COMPUTE_WRITES, barriers::SHADERS_AND_HOST);
            }
        }
    }

    /// # Safety
    /// The GPU must be done with it, and `memory` must be the one that made it.
    pub unsafe fn destroy(self, device: &ash::Device, memory: &mut M) {
        // SAFETY: as the caller promises; null handles are ignored.
        unsafe {
            device.destroy_pipeline(self.pipeline, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_buffer(self.scratch, None);
            if let Some(block) = self.block {
                memory.free(device, block);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use super::*;

    #[test]
    fn a_reduction_has_the_shaders_layout() {
        macro_rules! offsets {
            ($($field:ident),*) => { [$((stringify!($field), offset_of!(Reduction, $field))),*] };
        }
        let ours = offsets![
            corner, size, origin, shape, reach, list, mask, capacity, table_size, id_word,
            drawn_word, is_listing
        ];
        crate::reflect::assert_layout("Reduction", &ours, size_of::<Reduction>());
    }
}

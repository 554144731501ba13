//! A command buffer that is being recorded.
//!
//! Whatever a command names must be alive when it is recorded. From then on, dropping it only retires it.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::image::whole;
use super::{Buffer, DescriptorSet, Device, Image, Pipeline, TextureTable};
use crate::query::Rect;

pub(crate) struct Commands {
    pub raw: vk::CommandBuffer,
    /// The number that its submission will have.
    pub serial: u64,
    pub(super) layout: vk::PipelineLayout,
    pub(super) device: Arc<Device>,
}

pub(crate) fn viewport([width, height]: [u32; 2]) -> vk::Viewport {
    vk::Viewport::default()
        .width(width as f32)
        .height(height as f32)
        .max_depth(1.0)
}

pub(super) fn layers(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default()
        .aspect_mask(aspect)
        .layer_count(1)
}

fn image_copy(image: &Image, area: Rect, buffer: &Buffer, offset: u64) -> vk::BufferImageCopy {
    assert!(offset + area.pixel_count() as u64 * image.texel_bytes <= buffer.bytes);
    vk::BufferImageCopy::default()
        .buffer_offset(offset)
        .image_subresource(layers(image.aspect))
        .image_offset(vk::Offset3D {
            x: area.min().x,
            y: area.min().y,
            z: 0,
        })
        .image_extent(vk::Extent3D {
            width: area.width(),
            height: area.height(),
            depth: 1,
        })
}

#[cfg(feature = "viewer")]
pub(super) fn attachment(view: vk::ImageView, clear: bool) -> vk::RenderingAttachmentInfo<'static> {
    vk::RenderingAttachmentInfo::default()
        .image_view(view)
        .image_layout(vk::ImageLayout::GENERAL)
        .load_op(if clear {
            vk::AttachmentLoadOp::CLEAR
        } else {
            vk::AttachmentLoadOp::LOAD
        })
        .store_op(vk::AttachmentStoreOp::STORE)
}

const ALL: vk::PipelineStageFlags = vk::PipelineStageFlags::ALL_COMMANDS;
const ANY_ACCESS: vk::AccessFlags = vk::AccessFlags::from_raw(
    vk::AccessFlags::MEMORY_READ.as_raw() | vk::AccessFlags::MEMORY_WRITE.as_raw(),
);

impl Commands {
    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    /// All earlier work finishes, and its writes are seen by all later work.
    pub fn barrier(&self) {
        self.global_barrier(ALL, ANY_ACCESS);
    }

    /// As [`Self::barrier`], and the CPU sees the writes too once the submission has finished.
    pub fn barrier_to_host(&self) {
        self.global_barrier(
            ALL | vk::PipelineStageFlags::HOST,
            ANY_ACCESS | vk::AccessFlags::HOST_READ,
        );
    }

    fn global_barrier(&self, stages: vk::PipelineStageFlags, access: vk::AccessFlags) {
        let barrier = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(access)];
        // SAFETY: the buffer is recording, outside a pass.
        unsafe {
            self.device.raw.cmd_pipeline_barrier(
                self.raw,
                ALL,
                stages,
                vk::DependencyFlags::empty(),
                &barrier,
                &[],
                &[],
            )
        }
    }

    pub(super) fn change_layout(
        &self,
        image: vk::Image,
        aspect: vk::ImageAspectFlags,
        from: vk::ImageLayout,
        to: vk::ImageLayout,
    ) {
        let barrier = [vk::ImageMemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(ANY_ACCESS)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .old_layout(from)
            .new_layout(to)
            .image(image)
            .subresource_range(whole(aspect))];
        // SAFETY: the buffer is recording, outside a pass, and the image is in the layout `from`.
        unsafe {
            self.device.raw.cmd_pipeline_barrier(
                self.raw,
                ALL,
                ALL,
                vk::DependencyFlags::empty(),
                &[],
                &[],
                &barrier,
            )
        }
    }

    /// Sets every word of a buffer.
    pub fn fill(&self, buffer: &Buffer, word: u32) {
        // SAFETY: the buffer is recording, outside a pass.
        unsafe {
            self.device
                .raw
                .cmd_fill_buffer(self.raw, buffer.raw, 0, vk::WHOLE_SIZE, word)
        }
    }

    /// Writes up to 64 KiB of whole words, which travel in the command buffer.
    pub fn update(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) {
        assert!(offset + bytes.len() as u64 <= buffer.bytes);
        // SAFETY: the buffer is recording, outside a pass, and the range is inside the target.
        unsafe {
            self.device
                .raw
                .cmd_update_buffer(self.raw, buffer.raw, offset, bytes)
        }
    }

    pub fn copy(&self, from: &Buffer, to: &Buffer, regions: &[vk::BufferCopy]) {
        assert!(
            regions
                .iter()
                .all(|r| r.src_offset + r.size <= from.bytes && r.dst_offset + r.size <= to.bytes)
        );
        // SAFETY: the buffer is recording, outside a pass, and the ranges are inside both buffers.
        unsafe {
            self.device
                .raw
                .cmd_copy_buffer(self.raw, from.raw, to.raw, regions)
        }
    }

    /// Copies part of an image, row by row.
    pub fn read_image(&self, image: &Image, area: Rect, to: &Buffer, offset: u64) {
        let region = [image_copy(image, area, to, offset)];
        // SAFETY: the buffer is recording, outside a pass, and the texels fit the target.
        unsafe {
            self.device.raw.cmd_copy_image_to_buffer(
                self.raw,
                image.raw,
                vk::ImageLayout::GENERAL,
                to.raw,
                &region,
            )
        }
    }

    /// Fills part of an image, row by row.
    pub fn write_image(&self, image: &Image, area: Rect, from: &Buffer, offset: u64) {
        let region = [image_copy(image, area, from, offset)];
        // SAFETY: `image_copy` has checked that the source holds the texels, and the area is part of the image.
        unsafe { self.write_levels(image, from, &region) }
    }

    /// Fills parts of an image's mip levels.
    ///
    /// # Safety
    /// Each region must lie inside its level, and its texels inside the buffer.
    pub(super) unsafe fn write_levels(
        &self,
        image: &Image,
        from: &Buffer,
        regions: &[vk::BufferImageCopy],
    ) {
        // SAFETY: the buffer is recording, outside a pass, and the caller vouches for the regions.
        unsafe {
            self.device.raw.cmd_copy_buffer_to_image(
                self.raw,
                from.raw,
                image.raw,
                vk::ImageLayout::GENERAL,
                regions,
            )
        }
    }

    pub fn bind(&self, pipeline: &Pipeline) {
        // SAFETY: the buffer is recording.
        unsafe {
            self.device
                .raw
                .cmd_bind_pipeline(self.raw, pipeline.point, pipeline.raw)
        }
    }

    /// Binds a set for both drawing and compute.
    pub fn bind_set(&self, number: u32, set: &DescriptorSet, offsets: &[u32]) {
        for point in [
            vk::PipelineBindPoint::GRAPHICS,
            vk::PipelineBindPoint::COMPUTE,
        ] {
            // SAFETY: the buffer is recording, and the set fits the shared layout.
            unsafe {
                self.device.raw.cmd_bind_descriptor_sets(
                    self.raw,
                    point,
                    self.layout,
                    number,
                    &[set.raw],
                    offsets,
                )
            }
        }
    }

    /// Binds the table of textures for compute.
    pub fn bind_table(&self, number: u32, table: &TextureTable) {
        let point = vk::PipelineBindPoint::COMPUTE;
        // SAFETY: the buffer is recording, and the set fits the shared layout.
        unsafe {
            self.device.raw.cmd_bind_descriptor_sets(
                self.raw,
                point,
                self.layout,
                number,
                &[table.set],
                &[],
            )
        }
    }

    pub fn push<T: Pod>(&self, offset: u32, constants: &T) {
        assert!(offset as usize + size_of::<T>() <= 128);
        let bytes = bytemuck::bytes_of(constants);
        // SAFETY: the buffer is recording, and the range is inside the shared layout's.
        unsafe {
            self.device.raw.cmd_push_constants(
                self.raw,
                self.layout,
                vk::ShaderStageFlags::ALL,
                offset,
                bytes,
            )
        }
    }

    /// Runs a compute pipeline over a grid of workgroups.
    pub fn compute<T: Pod>(&self, pipeline: &Pipeline, constants: &T, [x, y, z]: [u32; 3]) {
        self.bind(pipeline);
        self.push(0, constants);
        // SAFETY: the buffer is recording, outside a pass, with the pipeline's sets bound.
        unsafe { self.device.raw.cmd_dispatch(self.raw, x, y, z) }
    }

    /// Runs a compute pipeline over as many workgroups as an earlier command wrote.
    pub fn compute_indirect<T: Pod>(
        &self,
        pipeline: &Pipeline,
        constants: &T,
        arguments: &Buffer,
        offset: u64,
    ) {
        self.bind(pipeline);
        self.push(0, constants);
        // SAFETY: as for `compute`.
        unsafe {
            self.device
                .raw
                .cmd_dispatch_indirect(self.raw, arguments.raw, offset)
        }
    }

    /// Records `draw` inside a pass without attachments, over `area` of an image of this size.
    pub fn pass(&self, size: [u32; 2], area: Rect, draw: impl FnOnce()) {
        let info = vk::RenderingInfo::default()
            .render_area(area.into())
            .layer_count(1);
        // SAFETY: the buffer is recording, outside a pass, and the size is one that images can have.
        unsafe {
            self.device.raw.cmd_begin_rendering(self.raw, &info);
            self.device
                .raw
                .cmd_set_viewport(self.raw, 0, &[viewport(size)]);
            self.device.raw.cmd_set_scissor(self.raw, 0, &[area.into()]);
        }
        draw();
        // SAFETY: the pass was begun above.
        unsafe { self.device.raw.cmd_end_rendering(self.raw) };
    }

    /// Names the commands that follow to a debugger, up to [`end_label`](Self::end_label).
    pub fn begin_label(&self, name: &CStr) {
        if let Some(labels) = &self.device.labels {
            let label = vk::DebugUtilsLabelEXT::default().label_name(name);
            // SAFETY: the buffer is recording, and the extension is enabled.
            unsafe { labels.cmd_begin_debug_utils_label(self.raw, &label) };
        }
    }

    pub fn end_label(&self) {
        if let Some(labels) = &self.device.labels {
            // SAFETY: the buffer is recording, and the encoder ends only the labels that it began.
            unsafe { labels.cmd_end_debug_utils_label(self.raw) };
        }
    }

    pub fn draw(&self, vertices: std::ops::Range<u32>, instances: std::ops::Range<u32>) {
        let (vertex_count, instance_count) = (
            vertices.end - vertices.start,
            instances.end - instances.start,
        );
        // SAFETY: the buffer is recording, inside a pass, with a pipeline and its sets bound.
        unsafe {
            self.device.raw.cmd_draw(
                self.raw,
                vertex_count,
                instance_count,
                vertices.start,
                instances.start,
            )
        }
    }

    pub fn draw_indirect(&self, arguments: &Buffer, offset: u64) {
        // SAFETY: as for `draw`; an earlier command wrote the arguments.
        unsafe {
            self.device
                .raw
                .cmd_draw_indirect(self.raw, arguments.raw, offset, 1, 16)
        }
    }
}

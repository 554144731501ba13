//! Records the commands of the pick pass.

use ash::{khr, vk};

use super::barriers::{
    Barriers, EARLIER_WORK, EVERYTHING, FRAGMENT_ACCESS, FRAGMENT_WRITES, SHADERS_AND_HOST,
};
use super::regions::{Reduction, Regions};
use super::resources::{Objects, RoundPlaces};
use super::{Config, DebugAttachment, Draw, Memory, Pass};
use crate::query::Rect;

impl From<Rect> for vk::Rect2D {
    fn from(rect: Rect) -> Self {
        let offset = vk::Offset2D {
            x: rect.min().x,
            y: rect.min().y,
        };
        Self {
            offset,
            extent: vk::Extent2D {
                width: rect.width(),
                height: rect.height(),
            },
        }
    }
}

/// A request with pixels in the viewport.
pub(super) struct Job {
    pub call: Draw,
    pub round_count: usize,
}

/// Every method has the safety contract of [`Picker::record`](super::Picker::record).
pub(super) struct Recorder<'a> {
    pub device: &'a ash::Device,
    pub dynamic_rendering: Option<&'a khr::dynamic_rendering::DeviceFn>,
    pub config: &'a Config,
    pub objects: &'a Objects,
    pub places: RoundPlaces,
    pub commands: vk::CommandBuffer,
    pub pass: &'a Pass,
}

impl Recorder<'_> {
    /// This draw picks nothing. Some drivers clip by the scissor, so its depths could differ from a later round's.
    pub unsafe fn debug_round(
        &self,
        attachment: &DebugAttachment,
        area: Rect,
        draw: &mut impl FnMut(&Draw),
    ) {
        let call = Draw {
            ticket: None,
            index: 0,
            area,
            debug: true,
            viewport: self.pass.viewport,
        };
        // SAFETY: the contract; the calls open and close one pass.
        unsafe {
            self.barriers().add(EVERYTHING, EVERYTHING);
            self.begin(area, Some(attachment));
            self.aim(self.objects.set, &call, 0);
            draw(&call);
            self.end();
            self.barriers().add(EVERYTHING, EVERYTHING);
        }
    }

    /// Draws jobs straight into the pick buffer. They share each round's render pass instance.
    pub unsafe fn picks(&self, jobs: &[Job], draw: &mut impl FnMut(&Draw)) {
        if jobs.is_empty() {
            return;
        }
        // SAFETY: the contract.
        unsafe {
            // Earlier readers have other slots, but synchronisation validation sees only one buffer.
            self.barriers().add(EARLIER_WORK, FRAGMENT_ACCESS);
            self.rounds(self.objects.set, jobs, draw);
        }
    }

    /// Draws a job into device memory, which must have room for it, and lists its IDs in the pick buffer.
    pub unsafe fn region<M: Memory>(
        &self,
        regions: &Regions<M>,
        (job, reduction): &(Job, Reduction),
        draw: &mut impl FnMut(&Draw),
    ) {
        let sets = [self.objects.region_set, self.objects.set];
        // SAFETY: the contract.
        unsafe {
            regions.clear(self.barriers(), job.call.area.pixel_count());
            self.rounds(sets[0], std::slice::from_ref(job), draw);
            regions.reduce(self.barriers(), sets, *reduction);
            // The caller is promised that the pick buffer stays bound.
            self.aim(sets[1], &job.call, 0);
        }
    }

    unsafe fn rounds(&self, set: vk::DescriptorSet, jobs: &[Job], draw: &mut impl FnMut(&Draw)) {
        // Vulkan repeats a depth exactly only under the same state, so every round has the same render area.
        let area = jobs
            .iter()
            .map(|job| job.call.area)
            .reduce(Rect::union)
            .expect("there is a job");
        let round_count = jobs.iter().map(|job| job.round_count).fold(0, usize::max);
        for round in 0..round_count {
            let is_last = round + 1 == round_count;
            let readers = if is_last {
                SHADERS_AND_HOST
            } else {
                FRAGMENT_ACCESS
            };
            // SAFETY: the contract; the calls open and close one pass.
            unsafe {
                self.begin(area, None);
                for job in jobs.iter().filter(|job| round < job.round_count) {
                    self.aim(set, &job.call, round);
                    draw(&job.call);
                }
                self.end();
                self.barriers().add(FRAGMENT_WRITES, readers);
            }
        }
    }

    fn barriers(&self) -> Barriers<'_> {
        Barriers {
            device: self.device,
            commands: self.commands,
        }
    }

    unsafe fn begin(&self, area: Rect, debug: Option<&DebugAttachment>) {
        if let Some(functions) = self.dynamic_rendering {
            let far = vk::ClearDepthStencilValue {
                depth: if self.config.reversed_depth { 0.0 } else { 1.0 },
                stencil: 0,
            };
            let attachments = debug.map(|debug| {
                let attachment = vk::RenderingAttachmentInfo::default()
                    .image_layout(vk::ImageLayout::GENERAL)
                    .load_op(if debug.clear {
                        vk::AttachmentLoadOp::CLEAR
                    } else {
                        vk::AttachmentLoadOp::LOAD
                    })
                    .store_op(vk::AttachmentStoreOp::STORE);
                let nothing = vk::ClearValue {
                    color: vk::ClearColorValue { uint32: [0; 4] },
                };
                let depth = attachment
                    .image_view(debug.depth)
                    .clear_value(vk::ClearValue { depth_stencil: far });
                (
                    [attachment.image_view(debug.ids).clear_value(nothing)],
                    depth,
                )
            });
            let mut info = vk::RenderingInfo::default()
                .render_area(area.into())
                .layer_count(1);
            if let Some((ids, depth)) = &attachments {
                info = info.color_attachments(ids).depth_attachment(depth);
            }
            // SAFETY: the contract; the area is inside the viewport, which the attachments cover.
            unsafe { (functions.cmd_begin_rendering_khr)(self.commands, &info) };
        } else {
            let framebuffers = &self.objects.framebuffers;
            let fitting = framebuffers
                .partition_point(|&(side, _)| side as i32 <= area.max().x.max(area.max().y));
            let info = vk::RenderPassBeginInfo::default()
                .render_pass(self.objects.render_pass)
                .framebuffer(framebuffers[fitting].1)
                .render_area(area.into());
            // SAFETY: the contract; the framebuffer holds the area.
            unsafe {
                self.device
                    .cmd_begin_render_pass(self.commands, &info, vk::SubpassContents::INLINE)
            };
        }
        // SAFETY: the contract.
        unsafe {
            self.device
                .cmd_set_viewport(self.commands, 0, &[self.pass.viewport])
        };
    }

    /// Points the scissor and the shader at one request.
    unsafe fn aim(&self, set: vk::DescriptorSet, call: &Draw, round: usize) {
        let offset = call
            .ticket
            .map_or(0, |ticket| self.places.offset(ticket.index(), round));
        // SAFETY: the contract; the offset is aligned and inside the buffer.
        unsafe {
            self.device
                .cmd_set_scissor(self.commands, 0, &[call.area.into()]);
            self.device.cmd_bind_descriptor_sets(
                self.commands,
                vk::PipelineBindPoint::GRAPHICS,
                self.pass.layout,
                self.config.set,
                &[set],
                &[offset as u32],
            );
        }
    }

    unsafe fn end(&self) {
        // SAFETY: the contract; `begin` opened the same kind of pass.
        unsafe {
            match self.dynamic_rendering {
                Some(functions) => (functions.cmd_end_rendering_khr)(self.commands),
                None => self.device.cmd_end_render_pass(self.commands),
            }
        }
    }
}

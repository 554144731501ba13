//! Records the pick pass.

use ash::vk;

use super::request::MAX_ROUNDS;
use super::tickets::Stage;
use super::{DebugAttachment, Draw, Error, Memory, Pass, Picker};
use crate::query::Rect;

impl<M: Memory> Picker<M> {
    /// Records the pick pass for every waiting request, or nothing if none waits. Record it before the main pass.
    ///
    /// `draw` is called inside the pass, up to three times for each request: bind your pick pipeline and draw.
    /// The pipeline has a dynamic viewport and scissor, one sample, no attachments, and the main pass's vertex shader
    /// and culling. That shader must be built without `VKPICK_READ_ONLY` here.
    ///
    /// It fails, recording nothing and leaving the requests to wait, if the pass's frame has already finished, if
    /// the pass has a debug attachment and the picker no dynamic rendering, or if it would draw a pixel beyond the
    /// device's largest framebuffer.
    ///
    /// **State changed:** the viewport, the scissor, and the graphics descriptor set [`Config::descriptor_set`].
    ///
    /// **Barriers,** all global: before the first round, from the execution of all earlier work to the fragment
    /// shader; between rounds, from fragment shader writes to fragment shader reads and writes; after the last, from
    /// those writes to every shader and the host. Before and after the debug attachment's round, a full barrier.
    ///
    /// # Safety
    /// `commands` must be a primary command buffer for a graphics queue of the picker's device, recording, and outside
    /// any render pass. The pass's layout must hold [`set_layout`](Self::set_layout) at the configured set, and its
    /// viewport must be valid. `draw` must record only what is valid inside this pass. The commands must be
    /// submitted once, as part of the pass's frame, or else reported through [`frames_lost`](Self::frames_lost).
    ///
    /// [`Config::descriptor_set`]: super::Config::descriptor_set
    pub unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        pass: &Pass,
        mut draw: impl FnMut(&Draw),
    ) -> Result<(), Error> {
        if pass.debug.is_some() && self.dynamic_rendering.is_none() {
            return Err(Error::MissingFeature("dynamicRendering"));
        }
        if self.tickets.is_finished(pass.frame) {
            return Err(Error::FrameFinished(pass.frame));
        }
        let viewport = pass.pixels();
        // Vulkan repeats a depth exactly only under the same state, so every round has the same render area.
        let render_area = viewport.and_then(|viewport| self.waiting_area(viewport));
        let debug_area = pass.debug.and(viewport);
        if let Some(area) = debug_area.or(render_area) {
            self.check_fits_framebuffer(area)?;
        }
        let recorder = Recorder { commands, pass };
        let waiting = std::mem::take(&mut self.waiting);
        // The draw for one ticket in one round. A request outside the viewport has none, and so reads as a miss.
        let plan = |picker: &mut Self, index: usize, round: usize| {
            let entry = picker
                .tickets
                .get(waiting[index])
                .expect("cancelled tickets leave the list");
            (entry.stage, entry.busy_until) =
                (Stage::Recorded { frame: pass.frame }, Some(pass.frame));
            let area = entry.request.area.intersection(viewport?)?;
            let draw = Draw {
                ticket: Some(waiting[index]),
                index,
                area,
                debug: false,
                viewport: pass.viewport,
            };
            (round < entry.request.round_count(picker.config.atomics64)).then_some(draw)
        };

        // This draw picks nothing. Some drivers clip by the scissor, so its depths could differ from a later round's.
        if let Some((attachment, area)) = pass.debug.zip(viewport) {
            let call = Draw {
                ticket: None,
                index: 0,
                area,
                debug: true,
                viewport: pass.viewport,
            };
            // SAFETY: as the caller promises.
            unsafe { recorder.debug_round(self, &attachment, &call, &mut draw) };
        }
        let mut drawn = false;
        for round in 0..MAX_ROUNDS {
            let draw_count = (0..waiting.len())
                .filter_map(|index| plan(self, index, round))
                .count();
            let Some(area) = render_area.filter(|_| draw_count > 0) else {
                continue;
            };
            // SAFETY: as the caller promises.
            unsafe {
                if drawn {
                    recorder.barrier(self, FRAGMENT_WRITES, FRAGMENT_ACCESS);
                } else {
                    // Earlier readers have other slots, but synchronisation validation sees only one buffer.
                    recorder.barrier(self, EARLIER_WORK, FRAGMENT_ACCESS);
                }
                recorder.begin(self, area, None);
                for index in 0..waiting.len() {
                    if let Some(call) = plan(self, index, round) {
                        recorder.aim(self, &call, round);
                        draw(&call);
                    }
                }
                recorder.end(self);
            }
            drawn = true;
        }
        if drawn {
            // SAFETY: as the caller promises.
            unsafe { recorder.barrier(self, FRAGMENT_WRITES, SHADERS_AND_HOST) };
        }
        self.waiting = waiting;
        self.waiting.clear();
        Ok(())
    }

    /// Around all that the waiting requests ask of the viewport.
    fn waiting_area(&mut self, viewport: Rect) -> Option<Rect> {
        self.waiting
            .iter()
            .filter_map(|&ticket| {
                self.tickets
                    .get(ticket)?
                    .request
                    .area
                    .intersection(viewport)
            })
            .reduce(Rect::union)
    }

    fn check_fits_framebuffer(&self, area: Rect) -> Result<(), Error> {
        let largest = self.largest_framebuffer;
        if area.max().x.max(area.max().y) as u32 >= largest {
            return Err(Error::BeyondFramebuffer { largest });
        }
        Ok(())
    }

    /// Binds the picker's descriptor set, for a shader that highlights with `VKPICK_READ_ONLY`.
    ///
    /// # Safety
    /// `commands` must be recording, and `layout` must hold [`set_layout`](Self::set_layout) at the configured set.
    pub unsafe fn bind(
        &self,
        commands: vk::CommandBuffer,
        point: vk::PipelineBindPoint,
        layout: vk::PipelineLayout,
    ) {
        // SAFETY: as the caller promises.
        unsafe {
            self.device.cmd_bind_descriptor_sets(
                commands,
                point,
                layout,
                self.config.set,
                &[self.objects.set],
                &[0],
            )
        }
    }
}

type Scope = (vk::PipelineStageFlags, vk::AccessFlags);

const fn scope(stages: u32, access: u32) -> Scope {
    (
        vk::PipelineStageFlags::from_raw(stages),
        vk::AccessFlags::from_raw(access),
    )
}

const EARLIER_WORK: Scope = (
    vk::PipelineStageFlags::ALL_COMMANDS,
    vk::AccessFlags::empty(),
);
const FRAGMENT_WRITES: Scope = (
    vk::PipelineStageFlags::FRAGMENT_SHADER,
    vk::AccessFlags::SHADER_WRITE,
);
const FRAGMENT_ACCESS: Scope = scope(
    vk::PipelineStageFlags::FRAGMENT_SHADER.as_raw(),
    vk::AccessFlags::SHADER_READ.as_raw() | vk::AccessFlags::SHADER_WRITE.as_raw(),
);
const SHADERS_AND_HOST: Scope = scope(
    vk::PipelineStageFlags::ALL_COMMANDS.as_raw() | vk::PipelineStageFlags::HOST.as_raw(),
    FRAGMENT_ACCESS.1.as_raw() | vk::AccessFlags::HOST_READ.as_raw(),
);
const EVERYTHING: Scope = scope(
    vk::PipelineStageFlags::ALL_COMMANDS.as_raw(),
    vk::AccessFlags::MEMORY_READ.as_raw() | vk::AccessFlags::MEMORY_WRITE.as_raw(),
);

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

/// Every method has the safety contract of [`Picker::record`].
struct Recorder<'a> {
    commands: vk::CommandBuffer,
    pass: &'a Pass,
}

impl Recorder<'_> {
    unsafe fn debug_round<M: Memory>(
        &self,
        picker: &Picker<M>,
        attachment: &DebugAttachment,
        call: &Draw,
        draw: impl FnOnce(&Draw),
    ) {
        // SAFETY: the contract; the calls open and close one pass.
        unsafe {
            self.barrier(picker, EVERYTHING, EVERYTHING);
            self.begin(picker, call.area, Some(attachment));
            self.aim(picker, call, 0);
            draw(call);
            self.end(picker);
            self.barrier(picker, EVERYTHING, EVERYTHING);
        }
    }

    unsafe fn barrier<M: Memory>(&self, picker: &Picker<M>, from: Scope, to: Scope) {
        let barrier = [vk::MemoryBarrier::default()
            .src_access_mask(from.1)
            .dst_access_mask(to.1)];
        // SAFETY: the contract.
        unsafe {
            picker.device.cmd_pipeline_barrier(
                self.commands,
                from.0,
                to.0,
                vk::DependencyFlags::empty(),
                &barrier,
                &[],
                &[],
            )
        }
    }

    unsafe fn begin<M: Memory>(
        &self,
        picker: &Picker<M>,
        area: Rect,
        debug: Option<&DebugAttachment>,
    ) {
        if let Some(functions) = &picker.dynamic_rendering {
            let far = vk::ClearDepthStencilValue {
                depth: if picker.config.reversed_depth {
                    0.0
                } else {
                    1.0
                },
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
            let framebuffers = &picker.objects.framebuffers;
            let fitting = framebuffers
                .partition_point(|&(side, _)| side as i32 <= area.max().x.max(area.max().y));
            let info = vk::RenderPassBeginInfo::default()
                .render_pass(picker.objects.render_pass)
                .framebuffer(framebuffers[fitting].1)
                .render_area(area.into());
            // SAFETY: the contract; the framebuffer holds the area.
            unsafe {
                picker.device.cmd_begin_render_pass(
                    self.commands,
                    &info,
                    vk::SubpassContents::INLINE,
                )
            };
        }
        // SAFETY: the contract.
        unsafe {
            picker
                .device
                .cmd_set_viewport(self.commands, 0, &[self.pass.viewport])
        };
    }

    /// Points the scissor and the shader at one request.
    unsafe fn aim<M: Memory>(&self, picker: &Picker<M>, call: &Draw, round: usize) {
        let offset =
            call.ticket
                .map_or(0, |ticket| picker.places.offset(ticket.index(), round)) as u32;
        let (point, set) = (vk::PipelineBindPoint::GRAPHICS, [picker.objects.set]);
        // SAFETY: the contract; the offset is aligned and inside the buffer.
        unsafe {
            picker
                .device
                .cmd_set_scissor(self.commands, 0, &[call.area.into()]);
            picker.device.cmd_bind_descriptor_sets(
                self.commands,
                point,
                self.pass.layout,
                picker.config.set,
                &set,
                &[offset],
            );
        }
    }

    unsafe fn end<M: Memory>(&self, picker: &Picker<M>) {
        // SAFETY: the contract; `begin` opened the same kind of pass.
        unsafe {
            match &picker.dynamic_rendering {
                Some(functions) => (functions.cmd_end_rendering_khr)(self.commands),
                None => picker.device.cmd_end_render_pass(self.commands),
            }
        }
    }
}

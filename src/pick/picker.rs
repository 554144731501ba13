//! The picker: a request's way from asking, through recording, to its answer.

use ash::{khr, vk};

use super::plan::{CELL_WORDS, Plan, RECORD_WORDS};
use super::recorder::{Job, Recorder};
use super::regions::{Reduction, Regions, scratch_bytes};
use super::request::Kind;
use super::resources::{MappedBuffer, Objects, RoundPlaces, load_dynamic_rendering};
use super::tickets::{Stage, Tickets};
use super::{
    Config, Draw, Error, HostAccess, Mask, Memory, OwnMemory, Pass, Request, Status, Ticket,
};
use crate::query::Rect;

const WAITING_ARE_OPEN: &str = "cancelled tickets leave the waiting list";

/// Picks in the caller's command buffers. See the [module](super) for an example.
///
/// Dropping it without [`destroy`](Self::destroy) leaks its Vulkan objects.
pub struct Picker<M: Memory = OwnMemory> {
    device: ash::Device,
    config: Config,
    objects: Objects,
    dynamic_rendering: Option<khr::dynamic_rendering::DeviceFn>,
    places: RoundPlaces,
    /// In pixels a side.
    largest_framebuffer: u32,
    tickets: Tickets,
    /// Requested and not yet recorded, in order.
    waiting: Vec<Ticket>,
    results: MappedBuffer<M>,
    rounds: MappedBuffer<M>,
    regions: Option<Regions<M>>,
    max_bytes: usize,
}

impl<M: Memory> std::fmt::Debug for Picker<M> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Picker")
            .field("config", &self.config)
            .finish_non_exhaustive()
    }
}

impl<M: Memory> Picker<M> {
    /// Makes the pick buffer and all else that picks need. Fails with the name of a feature that is missing.
    ///
    /// # Safety
    /// `device` must be made from `physical`, for Vulkan 1.1 or later, with the features that `config` claims, and
    /// must outlive the picker. `physical` must belong to `instance`, and `memory` must serve `device`.
    pub unsafe fn new(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        device: &ash::Device,
        memory: &mut M,
        config: &Config,
    ) -> Result<Self, Error> {
        if !config.fragment_stores {
            return Err(Error::MissingFeature("fragmentStoresAndAtomics"));
        }
        if config.atomics64 && !config.shader_int64 {
            return Err(Error::MissingFeature("shaderInt64"));
        }
        let dynamic_rendering = config
            .dynamic_rendering
            .then(|| load_dynamic_rendering(instance, device))
            .transpose()?;
        // SAFETY: the caller vouches for the handles.
        let limits = unsafe { instance.get_physical_device_properties(physical) }.limits;
        let (places, max_bytes) = (
            RoundPlaces::new(&limits),
            limits.max_storage_buffer_range as usize,
        );
        let bytes = usable_size(config.buffer_bytes, max_bytes)?;

        // SAFETY: the caller vouches for the memory, and the GPU has seen nothing that is destroyed on failure.
        let (results, rounds) = unsafe {
            let results = MappedBuffer::new(device, memory, bytes, HostAccess::Read)?;
            match MappedBuffer::new(
                device,
                memory,
                places.offset(config.max_tickets as usize, 0),
                HostAccess::Write,
            ) {
                Ok(rounds) => (results, rounds),
                Err(error) => {
                    results.destroy(device, memory);
                    return Err(error);
                }
            }
        };
        let largest_framebuffer = limits
            .max_framebuffer_width
            .min(limits.max_framebuffer_height);
        let mut picker = Self {
            device: device.clone(),
            config: config.clone(),
            objects: Objects::default(),
            dynamic_rendering,
            places,
            largest_framebuffer,
            tickets: Tickets::new(config.max_tickets, bytes / 4),
            waiting: Vec::new(),
            results,
            rounds,
            regions: None,
            max_bytes,
        };
        if let Err(error) = picker.objects.create(device, config, largest_framebuffer) {
            // SAFETY: nothing has been recorded.
            unsafe { picker.destroy(memory) };
            return Err(error);
        }
        // SAFETY: nothing has been recorded.
        unsafe {
            picker.objects.point_at(
                device,
                picker.objects.set,
                picker.results.handle,
                picker.rounds.handle,
            )
        };
        Ok(picker)
    }

    /// Destroys all that the picker made.
    ///
    /// # Safety
    /// The GPU must have finished every command buffer that the picker recorded into, and `memory` must be the
    /// source that it was made with.
    pub unsafe fn destroy(self, memory: &mut M) {
        // SAFETY: as the caller promises.
        unsafe {
            self.objects.destroy(&self.device);
            self.results.destroy(&self.device, memory);
            self.rounds.destroy(&self.device, memory);
            if let Some(regions) = self.regions {
                regions.destroy(&self.device, memory);
            }
        }
    }

    /// Moves to a pick buffer that is `bytes` larger. Open tickets keep their results.
    ///
    /// # Safety
    /// As for [`destroy`](Self::destroy); and no command buffer that was recorded before may be submitted after.
    pub unsafe fn grow(&mut self, memory: &mut M, bytes: usize) -> Result<(), Error> {
        let old_bytes = self.results.bytes;
        let bytes = usable_size(old_bytes.saturating_add(bytes.max(1)), self.max_bytes)?;
        // SAFETY: the GPU is idle, and the new mapping is the larger.
        unsafe {
            let larger = MappedBuffer::new(&self.device, memory, bytes, HostAccess::Read)?;
            larger
                .pointer
                .copy_from_nonoverlapping(self.results.pointer, old_bytes);
            std::mem::replace(&mut self.results, larger).destroy(&self.device, memory);
            self.objects.point_at(
                &self.device,
                self.objects.set,
                self.results.handle,
                self.rounds.handle,
            );
        }
        self.tickets.add_words(old_bytes / 4..bytes / 4);
        Ok(())
    }

    /// Takes device memory in which to draw regions of up to `pixels`, at 21 bytes each. Give it the window's area,
    /// and call it again when the window grows. It does nothing if there is room already.
    ///
    /// [`Request::closest`] and [`request_mask`](Self::request_mask) need it, and [`Request::rect`] is much faster
    /// with it. Only the pixels inside the viewport count, and all regions share the memory.
    ///
    /// # Safety
    /// As for [`grow`](Self::grow). The queue that runs the picks must also support compute shaders.
    pub unsafe fn reserve_regions(&mut self, memory: &mut M, pixels: usize) -> Result<(), Error> {
        if pixels <= self.reserved_pixels() {
            return Ok(());
        }
        usable_size(scratch_bytes(pixels), self.max_bytes)?;
        let (device, objects) = (&self.device, &self.objects);
        // SAFETY: the GPU is idle, and the caller vouches for the memory.
        unsafe {
            let larger = Regions::new(device, memory, objects.set_layout, pixels)?;
            objects.point_at(
                device,
                objects.region_set,
                larger.scratch,
                self.rounds.handle,
            );
            if let Some(smaller) = self.regions.replace(larger) {
                smaller.destroy(device, memory);
            }
        }
        Ok(())
    }

    fn reserved_pixels(&self) -> usize {
        self.regions.as_ref().map_or(0, |regions| regions.pixels)
    }

    /// The layout to put into your pick pipeline's layout, at [`Config::descriptor_set`].
    pub fn set_layout(&self) -> vk::DescriptorSetLayout {
        self.objects.set_layout
    }

    /// The render pass to build your pick pipeline for: one single-sample subpass, without attachments.
    /// It is null with dynamic rendering, where the pipeline has no attachment formats instead.
    pub fn render_pass(&self) -> vk::RenderPass {
        self.objects.render_pass
    }

    /// A ready fragment shader, with the entry point `main`. It takes the ID from a `flat out uint` of your vertex
    /// shader at [`Config::id_location`]. Ties go to the highest ID.
    pub fn fragment_shader(&self) -> vk::ShaderModule {
        self.objects.ready_shaders[0]
    }

    /// The ready fragment shader for the pipeline that also writes the debug attachment.
    pub fn debug_fragment_shader(&self) -> vk::ShaderModule {
        self.objects.ready_shaders[1]
    }

    /// Asks for a pick, which the next [`record`](Self::record) draws. Poll or cancel every ticket in the end.
    pub fn request(&mut self, request: Request) -> Result<Ticket, Error> {
        self.open(request, &[])
    }

    /// Asks for every ID that is the nearest at some pixel of a mask, with room for `capacity` of them. It is answered
    /// as [`Request::rect`] is, and needs [`reserve_regions`](Self::reserve_regions).
    pub fn request_mask(&mut self, mask: &Mask, capacity: u32) -> Result<Ticket, Error> {
        let (area, kind) = (mask.area(), Kind::Mask { capacity });
        self.open(Request { area, kind }, &mask.bits)
    }

    fn open(&mut self, request: Request, mask: &[u32]) -> Result<Ticket, Error> {
        let plan = Plan::new(request, self.regions.is_some())?;
        let ticket = self.tickets.open(plan)?;
        let words = self
            .tickets
            .get(ticket)
            .expect("it was just opened")
            .words
            .clone();
        // SAFETY: the ticket alone holds these words, and no pending frame uses them.
        let words = unsafe { self.results.words_mut(words) };
        words[..plan.words().1].fill(0);
        if !mask.is_empty() {
            words[plan.mask_start()..][..mask.len()].copy_from_slice(mask);
        }
        self.waiting.push(ticket);
        Ok(ticket)
    }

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
    /// A region in device memory also changes the compute pipeline, its descriptor sets, and the push constants.
    ///
    /// **Barriers,** all global: before the first round, from the execution of all earlier work to the fragment
    /// shader; between rounds, from fragment shader writes to fragment shader reads and writes; after the last, from
    /// those writes to every shader and the host. Before and after the debug attachment's round, a full barrier.
    /// Those around a region's clear and dispatches are in `docs/embedding.md`.
    ///
    /// # Safety
    /// `commands` must be a primary command buffer for a graphics queue of the picker's device, recording, and outside
    /// any render pass. The pass's layout must hold [`set_layout`](Self::set_layout) at the configured set, and its
    /// viewport must be valid. `draw` must record only what is valid inside this pass. The commands must be
    /// submitted once, as part of the pass's frame, or else reported through [`frames_lost`](Self::frames_lost).
    pub unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        pass: &Pass,
        mut draw: impl FnMut(&Draw),
    ) -> Result<(), Error> {
        self.check(pass)?;
        let (picks, regions) = self.take_waiting(pass);
        let recorder = Recorder {
            device: &self.device,
            dynamic_rendering: self.dynamic_rendering.as_ref(),
            config: &self.config,
            objects: &self.objects,
            places: self.places,
            commands,
            pass,
        };
        // SAFETY: as the caller promises; a region without room has no job.
        unsafe {
            if let Some((attachment, area)) = pass.debug.zip(pass.pixels()) {
                recorder.debug_round(&attachment, area, &mut draw);
            }
            recorder.picks(&picks, &mut draw);
            for region in &regions {
                recorder.region(
                    self.regions.as_ref().expect("it is reserved"),
                    region,
                    &mut draw,
                );
            }
        }
        Ok(())
    }

    fn check(&mut self, pass: &Pass) -> Result<(), Error> {
        if pass.debug.is_some() && self.dynamic_rendering.is_none() {
            return Err(Error::MissingFeature("dynamicRendering"));
        }
        if self.tickets.is_finished(pass.frame) {
            return Err(Error::FrameFinished(pass.frame));
        }
        let Some(viewport) = pass.pixels() else {
            return Ok(());
        };
        let largest = self.largest_framebuffer;
        let check_fits = |area: Rect| {
            let fits = (area.max().x.max(area.max().y) as u32) < largest;
            fits.then_some(())
                .ok_or(Error::BeyondFramebuffer { largest })
        };
        if pass.debug.is_some() {
            check_fits(viewport)?;
        }
        for &ticket in &self.waiting {
            let plan = self.tickets.get(ticket).expect(WAITING_ARE_OPEN).plan;
            if let Some(visible) = plan.request.area.intersection(viewport) {
                check_fits(visible)?;
            }
        }
        Ok(())
    }

    /// Marks the waiting requests as recorded, and writes their rounds. Returns the jobs that are drawn in the pick
    /// buffer, and those in device memory. A request outside the viewport has none, and so reads as a miss.
    fn take_waiting(&mut self, pass: &Pass) -> (Vec<Job>, Vec<(Job, Reduction)>) {
        let (mut picks, mut regions) = (Vec::new(), Vec::new());
        let (viewport, reserved) = (pass.pixels(), self.reserved_pixels());
        for (index, ticket) in self.waiting.drain(..).enumerate() {
            let entry = self.tickets.get(ticket).expect(WAITING_ARE_OPEN);
            entry.stage = Stage::Recorded { frame: pass.frame };
            entry.busy_until = Some(pass.frame);
            let (plan, start) = (entry.plan, entry.words.start);
            let Some(area) = viewport.and_then(|viewport| viewport.intersection(plan.request.area))
            else {
                continue;
            };
            let pixels = area.pixel_count();
            if plan.on_device && pixels > reserved {
                entry.stage = Stage::TooLarge { pixels };
                continue;
            }
            for (number, round) in plan.rounds(start, area, &self.config).enumerate() {
                let offset = self.places.offset(ticket.index(), number);
                // SAFETY: the buffer has places for every ticket's rounds, and no pending frame uses this one's.
                unsafe {
                    self.rounds
                        .pointer
                        .add(offset)
                        .cast()
                        .write_unaligned(round)
                };
            }
            let call = Draw {
                ticket: Some(ticket),
                index,
                area,
                debug: false,
                viewport: pass.viewport,
            };
            let job = Job {
                call,
                round_count: plan.steps(&self.config).len(),
            };
            if plan.on_device {
                regions.push((job, Reduction::new(&plan, start, area, &self.config)));
            } else {
                picks.push(job);
            }
        }
        (picks, regions)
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

    /// Says that the GPU has finished `frame` and all before it.
    ///
    /// # Safety
    /// It must be true: you have seen that frame's fence or timeline value signalled.
    pub unsafe fn frame_finished(&mut self, frame: u64) {
        self.tickets.finish(frame);
    }

    /// Says that the frames from `first` on will never run, because their submission failed or was skipped, or the
    /// device is lost. Their tickets end with [`Error::FrameLost`]. It concerns only what is recorded so far:
    /// call it before you record the next frame, which may take the same number.
    ///
    /// # Safety
    /// The GPU must not run those frames' commands, now or later.
    pub unsafe fn frames_lost(&mut self, first: u64) {
        self.tickets.lose(first);
    }

    /// The ticket's result if it is ready. It never waits.
    pub fn poll(&mut self, ticket: Ticket) -> Status {
        let Some(entry) = self.tickets.get(ticket).cloned() else {
            return Status::Failed(Error::UnknownTicket);
        };
        let status = match entry.stage {
            Stage::Recorded { frame } if self.tickets.is_finished(frame) => {
                // SAFETY: the frame that wrote the words has finished after a barrier to the host, and later frames
                // only read them.
                let words = unsafe { self.results.words(entry.words) };
                entry.plan.result(words, &self.config)
            }
            Stage::Lost => Status::Failed(Error::FrameLost),
            Stage::TooLarge { pixels } => Status::Failed(Error::RegionTooLarge { pixels }),
            _ => return Status::Pending,
        };
        self.tickets.end(ticket);
        status
    }

    /// Ends a ticket without reading it, such as a hover that a newer one has replaced.
    pub fn cancel(&mut self, ticket: Ticket) {
        self.waiting.retain(|&waiting| waiting != ticket);
        self.tickets.end(ticket);
    }

    /// The slot that a shader of `frame` passes to `vkpick_is_picked`, to highlight this pick without the CPU.
    /// The slot stays as it is until that frame has finished, even if the ticket ends first.
    /// `None` unless the ticket is an open [`Request::nearest`] or [`Request::closest`] that has been recorded.
    pub fn highlight(&mut self, ticket: Ticket, frame: u64) -> Option<u32> {
        let entry = self.tickets.get(ticket)?;
        let cell = entry.plan.hit_cell()?;
        matches!(entry.stage, Stage::Recorded { .. }).then(|| {
            entry.busy_until = entry.busy_until.max(Some(frame));
            (entry.words.start / CELL_WORDS + cell) as u32
        })
    }

    /// The pick buffer, for a descriptor of your own. [`bind`](Self::bind) saves you that. [`grow`](Self::grow)
    /// replaces it.
    pub fn buffer(&self) -> vk::Buffer {
        self.results.handle
    }
}

fn usable_size(bytes: usize, limit: usize) -> Result<usize, Error> {
    let rounded = bytes
        .max(1)
        .checked_next_multiple_of(RECORD_WORDS * 4)
        .filter(|&rounded| rounded <= limit);
    rounded.ok_or_else(|| {
        Error::Memory(format!(
            "it would take {bytes} bytes, and the device binds at most {limit}"
        ))
    })
}

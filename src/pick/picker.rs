//! The picker: its making, its requests and their results.

use ash::{khr, vk};

use super::request::{CELL_WORDS, RECORD_WORDS};
use super::resources::{MappedBuffer, Objects, RoundPlaces, load_dynamic_rendering};
use super::tickets::{Stage, Tickets};
use super::{Config, Error, HostAccess, Memory, OwnMemory, Request, Status, Ticket};

/// Picks in the caller's command buffers. See the [module](super) for an example.
///
/// Dropping it without [`destroy`](Self::destroy) leaks its Vulkan objects.
pub struct Picker<M: Memory = OwnMemory> {
    pub(super) device: ash::Device,
    pub(super) config: Config,
    pub(super) objects: Objects,
    pub(super) dynamic_rendering: Option<khr::dynamic_rendering::DeviceFn>,
    pub(super) places: RoundPlaces,
    /// In pixels a side.
    pub(super) largest_framebuffer: u32,
    pub(super) tickets: Tickets,
    /// Requested and not yet recorded, in order.
    pub(super) waiting: Vec<Ticket>,
    results: MappedBuffer<M>,
    rounds: MappedBuffer<M>,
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
            max_bytes,
        };
        if let Err(error) = picker.objects.create(device, config, largest_framebuffer) {
            // SAFETY: nothing has been recorded.
            unsafe { picker.destroy(memory) };
            return Err(error);
        }
        // SAFETY: nothing has been recorded.
        unsafe {
            picker
                .objects
                .point_at(device, picker.results.handle, picker.rounds.handle)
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
            self.objects
                .point_at(&self.device, self.results.handle, self.rounds.handle);
        }
        self.tickets.add_words(old_bytes / 4..bytes / 4);
        Ok(())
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
        let ticket = self.tickets.open(request)?;
        let slot = self
            .tickets
            .get(ticket)
            .expect("it was just opened")
            .words
            .start;
        // SAFETY: the ticket alone holds these words and these places, and no pending frame uses them.
        unsafe {
            self.results
                .pointer
                .add(slot * 4)
                .write_bytes(0, request.words().1 * 4)
        };
        for (index, round) in request
            .rounds(slot, self.config.atomics64, self.config.reversed_depth)
            .enumerate()
        {
            // SAFETY: as above; the buffer has places for every ticket's rounds.
            unsafe {
                self.rounds
                    .pointer
                    .add(self.places.offset(ticket.index(), index))
                    .cast()
                    .write_unaligned(round)
            };
        }
        self.waiting.push(ticket);
        Ok(ticket)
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
                let first = self.results.pointer.cast::<u32>();
                // SAFETY: the words are in the mapping, which is aligned; the frame that wrote them has finished
                // after a barrier to the host, and later frames only read them.
                let words = unsafe {
                    std::slice::from_raw_parts(
                        first.add(entry.words.start).as_ptr(),
                        entry.words.len(),
                    )
                };
                entry.request.result(words, self.config.reversed_depth)
            }
            Stage::Lost => Status::Failed(Error::FrameLost),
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
    /// `None` unless the ticket is an open [`Request::nearest`] that has been recorded.
    pub fn highlight(&mut self, ticket: Ticket, frame: u64) -> Option<u32> {
        let entry = self.tickets.get(ticket)?;
        let readable = entry.request.is_nearest() && matches!(entry.stage, Stage::Recorded { .. });
        readable.then(|| {
            entry.busy_until = entry.busy_until.max(Some(frame));
            (entry.words.start / CELL_WORDS) as u32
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

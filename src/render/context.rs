//! What every pass borrows: the device, its queue, the pipelines, the uniforms and the picking core.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use ash::vk;
use gpu_allocator::vulkan::Allocator;

use super::pipelines::Pipelines;
use super::uniforms::Uniforms;
use super::{Options, Result};
use crate::gpu::{Device, PipelineLayout, Queue, SetLayout, TextureTable, Timer};
use crate::pick::{self, Config, Picker, Request, Ticket};

/// How many picks can be open at once.
pub(crate) const MAX_TICKETS: usize = 4096;

/// The numbers of the descriptor sets. Set 0 holds the uniforms.
const PICKER_SET: u32 = 1;
pub(super) const TARGETS_SET: u32 = 2;
pub(super) const TEXTURES_SET: u32 = 3;

/// The bindings of `passes/targets.glsl`.
const TARGET_BINDINGS: [vk::DescriptorType; 5] = [
    vk::DescriptorType::SAMPLED_IMAGE,
    vk::DescriptorType::STORAGE_IMAGE,
    vk::DescriptorType::SAMPLED_IMAGE,
    vk::DescriptorType::STORAGE_IMAGE,
    vk::DescriptorType::STORAGE_IMAGE,
];

pub(super) struct Context {
    pub queue: Queue,
    pub picker: ManuallyDrop<Picker<Allocator>>,
    pub pipelines: Pipelines,
    pub uniforms: Uniforms,
    pub targets_layout: SetLayout,
    pub texture_table: Option<Arc<TextureTable>>,
    pub timer: Option<Timer>,
    pub device: Arc<Device>,
}

impl Context {
    pub fn new(device: Arc<Device>, options: &Options) -> Result<Self> {
        let uniforms = Uniforms::new(&device)?;
        let stages = vk::ShaderStageFlags::COMPUTE | vk::ShaderStageFlags::FRAGMENT;
        let targets_layout = SetLayout::new(&device, &TARGET_BINDINGS, stages)?;
        let texture_table = TextureTable::new(&device)?;
        let is_timed = options.timestamps && device.physical.has_timestamps;
        let timer = is_timed.then(|| Timer::new(&device)).transpose()?;

        let config = Config::new(&device.features)
            .atomics64(device.atomics64)
            .dynamic_rendering(true)
            .reversed_depth(true)
            .descriptor_set(PICKER_SET)
            .buffer_bytes(6 << 20)
            .max_tickets(2 * MAX_TICKETS as u32);
        // SAFETY: the device has the features claimed, and `drop` destroys the picker before it.
        let picker = unsafe {
            Picker::new(
                &device.instance.raw,
                device.physical.raw,
                &device.raw,
                &mut *device.allocator(),
                &config,
            )
        }?;
        let mut sets = vec![uniforms.layout.raw, picker.set_layout(), targets_layout.raw];
        sets.extend(texture_table.iter().map(|table| table.layout));
        let layout = match PipelineLayout::new(&device, &sets) {
            Ok(layout) => layout,
            Err(error) => {
                // SAFETY: it has recorded nothing.
                unsafe { picker.destroy(&mut device.allocator()) };
                return Err(error.into());
            }
        };
        Ok(Self {
            queue: Queue::new(&device, &layout),
            picker: ManuallyDrop::new(picker),
            pipelines: Pipelines::new(layout, &device),
            uniforms,
            targets_layout,
            texture_table,
            timer,
            device,
        })
    }

    /// The last submission that has finished, without waiting.
    pub fn poll(&mut self) -> Result<u64> {
        let finished = self.queue.poll()?;
        // SAFETY: the queue has seen that submission's fence.
        unsafe { self.picker.frame_finished(finished) };
        Ok(finished)
    }

    pub fn wait(&mut self, serial: u64) -> Result<()> {
        self.queue.wait(serial)?;
        // SAFETY: the queue has seen that submission's fence.
        unsafe { self.picker.frame_finished(self.queue.finished()) };
        Ok(())
    }

    /// Asks the picking core for a pick, with a larger buffer if it needs one.
    pub fn open_ticket(&mut self, request: Request) -> Result<Ticket> {
        match self.picker.request(request) {
            Err(pick::Error::BufferFull { bytes }) => {
                self.wait(self.queue.submitted())?;
                // SAFETY: the GPU is idle, no encoder borrows this context, and the allocator is the picker's own.
                unsafe {
                    self.picker
                        .grow(&mut self.device.allocator(), bytes.max(8 << 20))
                }?;
                Ok(self.picker.request(request)?)
            }
            opened => Ok(opened?),
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.device.wait_idle();
        // SAFETY: the GPU is idle, the allocator is the picker's own, and the picker is not used again.
        unsafe { ManuallyDrop::take(&mut self.picker).destroy(&mut self.device.allocator()) };
    }
}

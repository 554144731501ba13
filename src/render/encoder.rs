//! Records a frame or a query: its commands, and the uniforms and images that they see.

use std::collections::VecDeque;
use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::Result;
use super::abi::Address;
use super::context::{Context, TARGETS_SET, TEXTURES_SET};
use super::pipelines::Shader;
use super::uniforms::FrameUniforms;
use crate::gpu::{Buffer, Commands, DescriptorSet, Device, viewport};
use crate::pick::{self, DebugAttachment, Ticket};

/// Commands that need the step before them to have finished.
pub(super) struct Step {
    pub name: &'static CStr,
    pub record: Box<RecordStep>,
}

type RecordStep = dyn FnOnce(&mut Encoder) -> Result<()>;

impl Step {
    pub fn new(
        name: &'static CStr,
        record: impl FnOnce(&mut Encoder) -> Result<()> + 'static,
    ) -> Self {
        Self {
            name,
            record: Box::new(record),
        }
    }
}

pub(super) struct Encoder<'a> {
    context: &'a mut Context,
    pub commands: Commands,
    /// The bits of the shaders' specialisation constant, from the bound uniforms.
    pub features: u32,
    uniforms: Option<FrameUniforms>,
    targets: Option<Arc<DescriptorSet>>,
    is_timed: bool,
    /// Each with its features.
    side_steps: VecDeque<(Step, u32)>,
    /// Whether a side step still lacks its barrier.
    has_open_step: bool,
}

impl<'a> Encoder<'a> {
    pub fn begin(context: &'a mut Context) -> Result<Self> {
        let commands = context.queue.begin()?;
        Ok(Self {
            context,
            commands,
            features: 0,
            uniforms: None,
            targets: None,
            is_timed: false,
            side_steps: VecDeque::new(),
            has_open_step: false,
        })
    }

    pub fn context(&self) -> &Context {
        self.context
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.context.device
    }

    /// Whether a submission has finished, without waiting.
    pub fn has_finished(&mut self, serial: u64) -> Result<bool> {
        Ok(self.context.poll()? >= serial)
    }

    /// Waits until at most this many earlier submissions are unfinished.
    pub fn keep_ahead_by(&mut self, submissions: u64) -> Result<()> {
        self.context
            .wait(self.commands.serial.saturating_sub(submissions + 1))
    }

    /// Times the passes that follow, if the engine is asked to.
    pub fn start_timing(&mut self) {
        if let Some(timer) = &mut self.context.timer {
            timer.start(&self.commands);
            self.is_timed = true;
        }
    }

    pub fn bind_uniforms(&mut self, uniforms: FrameUniforms) -> Result<()> {
        let Context {
            uniforms: ring,
            queue,
            ..
        } = self.context;
        ring.bind(queue, &self.commands, &uniforms)?;
        self.features = uniforms.features;
        self.uniforms = Some(uniforms);
        Ok(())
    }

    pub fn bind_targets(&mut self, set: &Arc<DescriptorSet>) {
        self.commands.bind_set(TARGETS_SET, set, &[]);
        self.targets = Some(set.clone());
    }

    /// Lets compute shaders sample the scene's textures, if the device can.
    pub fn bind_textures(&self) {
        if let Some(table) = &self.context.texture_table {
            self.commands.bind_table(TEXTURES_SET, table);
        }
    }

    /// Puts values where this submission can read them.
    pub fn transient<T: Pod>(&self, values: &[T]) -> Result<Address> {
        Ok(Buffer::with(self.device(), "a query", values)?.address)
    }

    /// Records a pass, which ends with a barrier. Debuggers and `vkpick bench` show its name.
    pub fn pass<T>(
        &mut self,
        name: &'static CStr,
        record: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.commands.begin_label(name);
        let output = record(self)?;
        self.commands.barrier();
        if let Some(timer) = self.context.timer.as_mut().filter(|_| self.is_timed) {
            timer.mark(&self.commands, name);
        }
        self.commands.end_label();
        self.has_open_step = !self.side_steps.is_empty();
        if let Some((step, features)) = self.side_steps.pop_front() {
            let own_features = std::mem::replace(&mut self.features, features);
            self.commands.begin_label(step.name);
            (step.record)(self)?;
            self.commands.end_label();
            self.features = own_features;
        }
        Ok(output)
    }

    /// Queues steps that share nothing with the coming passes. One follows the barrier of each pass, and so runs
    /// beside the next: a step with little work costs a GPU mostly its latency, which is then hidden.
    pub fn queue_side_steps(&mut self, steps: impl IntoIterator<Item = Step>) {
        let features = self.features;
        self.side_steps
            .extend(steps.into_iter().map(|step| (step, features)));
    }

    /// Records the side steps that are left, and a barrier after the last.
    pub fn finish_side_steps(&mut self, name: &'static CStr) -> Result<()> {
        while !self.side_steps.is_empty() || self.has_open_step {
            self.pass(name, |_| Ok(()))?;
        }
        Ok(())
    }

    /// Records with more features than the uniforms ask for.
    pub fn with_features<T>(&mut self, features: u32, record: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.features;
        self.features |= features;
        let output = record(self);
        self.features = before;
        output
    }

    pub fn dispatch<T: Pod>(
        &mut self,
        shader: &Shader,
        constants: &T,
        workgroups: [u32; 3],
    ) -> Result<()> {
        let pipeline = self.context.pipelines.get(shader, self.features)?;
        self.commands.compute(pipeline, constants, workgroups);
        Ok(())
    }

    /// Dispatches as many workgroups as an earlier pass wrote at `offset` in `arguments`.
    pub fn dispatch_indirect<T: Pod>(
        &mut self,
        shader: &Shader,
        constants: &T,
        arguments: &Buffer,
        offset: u64,
    ) -> Result<()> {
        let pipeline = self.context.pipelines.get(shader, self.features)?;
        self.commands
            .compute_indirect(pipeline, constants, arguments, offset);
        Ok(())
    }

    pub fn bind_graphics(&mut self, shader: &Shader) -> Result<()> {
        self.commands
            .bind(self.context.pipelines.get(shader, self.features)?);
        Ok(())
    }

    /// Records the picking core's pass, for the open tickets and the debug attachment, in an image of this size.
    /// The attachment must have that size, and the bound pipeline must suit it.
    pub fn record_picks(
        &mut self,
        size: [u32; 2],
        debug: Option<DebugAttachment>,
        mut draw: impl FnMut(&Commands, &pick::Draw),
    ) -> Result<()> {
        let commands = &self.commands;
        let pass = pick::Pass::new(
            commands.serial,
            viewport(size),
            self.context.pipelines.layout.raw,
        );
        let pass = debug.map_or(pass, |attachment| pass.debug(attachment));
        // SAFETY: the commands are outside a pass, and every pipeline has this layout. They are submitted once; if
        // that fails, the renderer closes.
        Ok(unsafe {
            self.context
                .picker
                .record(commands.raw, &pass, |call| draw(commands, call))
        }?)
    }

    /// Lets compute shaders read the pick buffer.
    pub fn bind_pick_buffer(&self) {
        let layout = self.context.pipelines.layout.raw;
        // SAFETY: the commands are recording, and the shared layout holds the picker's set.
        unsafe {
            self.context
                .picker
                .bind(self.commands.raw, vk::PipelineBindPoint::COMPUTE, layout)
        };
    }

    /// Where this submission can read a ticket's result in the pick buffer.
    pub fn record_index_of(&mut self, ticket: Ticket) -> Option<u32> {
        self.context.picker.highlight(ticket, self.commands.serial)
    }

    /// Between two passes: submits what is recorded, and goes on in a new submission with the same bindings.
    /// Drivers reset a GPU whose submission takes seconds.
    pub fn split(&mut self) -> Result<()> {
        self.context.queue.split(&mut self.commands)?;
        if let Some(set) = self.targets.take() {
            self.bind_targets(&set);
        }
        if let Some(uniforms) = &self.uniforms {
            self.context
                .uniforms
                .bind(&mut self.context.queue, &self.commands, uniforms)?;
        }
        Ok(())
    }

    /// Returns the submission's number.
    pub fn submit(self) -> Result<u64> {
        Ok(self.context.queue.submit(self.commands)?)
    }

    /// Submits so that the CPU sees the results once the submission has finished.
    pub fn submit_for_host(self) -> Result<u64> {
        self.commands.barrier_to_host();
        self.submit()
    }
}

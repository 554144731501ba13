//! Submissions: their command buffers and their order.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;

use super::{Commands, Context, Device, PipelineLayout, Result, fault};

/// Waking from a fence costs more than a whole pick, but next to nothing beside work that takes this long.
const LONGEST_SPIN: Duration = Duration::from_millis(4);

struct Submission {
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    fence: vk::Fence,
    device: Arc<Device>,
}

impl Submission {
    fn new(device: &Arc<Device>) -> Result<Self> {
        let mut made = Self {
            pool: Default::default(),
            commands: Default::default(),
            fence: Default::default(),
            device: device.clone(),
        };
        let pool =
            vk::CommandPoolCreateInfo::default().queue_family_index(device.physical.queue_family);
        // SAFETY: the descriptions are complete, and the family is the device's.
        unsafe {
            made.pool = device
                .raw
                .create_command_pool(&pool, None)
                .to("create a command pool")?;
            let one = vk::CommandBufferAllocateInfo::default()
                .command_pool(made.pool)
                .command_buffer_count(1);
            made.commands = device
                .raw
                .allocate_command_buffers(&one)
                .to("allocate a command buffer")?[0];
            made.fence = device
                .raw
                .create_fence(&vk::FenceCreateInfo::default(), None)
                .to("create a fence")?;
        }
        Ok(made)
    }
}

impl Drop for Submission {
    fn drop(&mut self) {
        // SAFETY: the queue waits for the GPU before it drops its submissions.
        unsafe {
            self.device.raw.destroy_fence(self.fence, None);
            self.device.raw.destroy_command_pool(self.pool, None);
        }
    }
}

/// Submissions are numbered from 1, and finish in order.
pub(crate) struct Queue {
    device: Arc<Device>,
    layout: vk::PipelineLayout,
    recording: Option<Submission>,
    pending: VecDeque<Submission>,
    spare: Vec<Submission>,
    submitted: u64,
    hang: Option<fault::Hang>,
}

impl Queue {
    pub fn new(device: &Arc<Device>, layout: &PipelineLayout) -> Self {
        Self {
            device: device.clone(),
            layout: layout.raw,
            recording: None,
            pending: VecDeque::new(),
            spare: Vec::new(),
            submitted: 0,
            hang: None,
        }
    }

    pub fn submitted(&self) -> u64 {
        self.submitted
    }

    /// The last submission that is known to have finished.
    pub fn finished(&self) -> u64 {
        self.submitted - self.pending.len() as u64
    }

    /// Starts the next submission. It never waits: there are as many command buffers as are in flight.
    pub fn begin(&mut self) -> Result<Commands> {
        let submission = match self.recording.take().or_else(|| self.spare.pop()) {
            Some(submission) => submission,
            None => Submission::new(&self.device)?,
        };
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the submission is not pending.
        unsafe {
            self.device
                .raw
                .reset_command_pool(submission.pool, vk::CommandPoolResetFlags::empty())
                .to("reset commands")?;
            self.device
                .raw
                .begin_command_buffer(submission.commands, &once)
                .to("begin commands")?;
        }
        self.device.note_begun(self.submitted + 1);
        let raw = self.recording.insert(submission).commands;
        if self.device.is_software() {
            // Lavapipe drops a barrier that opens a command buffer, and does not track buffers used by address, so an
            // upload could overtake the last submission's fragments. Any command before the barrier prevents that.
            // SAFETY: the buffer is recording.
            unsafe { self.device.raw.cmd_set_line_width(raw, 1.0) };
        }
        Ok(Commands {
            raw,
            serial: self.submitted + 1,
            layout: self.layout,
            device: self.device.clone(),
        })
    }

    pub fn submit(&mut self, commands: Commands) -> Result<u64> {
        self.submit_between(commands, &[], &[])
    }

    /// Submits what is recorded, and lets `commands` record the next submission. Nothing stays bound.
    pub fn split(&mut self, commands: &mut Commands) -> Result<()> {
        self.submit(Commands {
            device: commands.device.clone(),
            ..*commands
        })?;
        *commands = self.begin()?;
        Ok(())
    }

    pub(super) fn submit_between(
        &mut self,
        commands: Commands,
        after: &[vk::Semaphore],
        then: &[vk::Semaphore],
    ) -> Result<u64> {
        let submission = self.recording.take().expect("commands come from `begin`");
        let (buffers, stages) = ([commands.raw], [vk::PipelineStageFlags::ALL_COMMANDS]);
        let info = vk::SubmitInfo::default()
            .command_buffers(&buffers)
            .wait_semaphores(after)
            .wait_dst_stage_mask(&stages[..after.len()])
            .signal_semaphores(then);
        fault::inject("submit", vk::Result::ERROR_DEVICE_LOST).to("submit")?;
        // SAFETY: the commands are complete, the fence is not pending, and only this queue submits.
        unsafe {
            self.device
                .raw
                .end_command_buffer(commands.raw)
                .to("end commands")?;
            self.device
                .raw
                .reset_fences(&[submission.fence])
                .to("reset a fence")?;
            self.device
                .raw
                .queue_submit(self.device.queue, &[info], submission.fence)
                .to("submit")?;
        }
        self.pending.push_back(submission);
        self.submitted += 1;
        Ok(self.submitted)
    }

    /// Notes what has finished, without waiting.
    pub fn poll(&mut self) -> Result<u64> {
        while let Some(oldest) = self.pending.front() {
            let status = match &self.hang {
                Some(hang) if hang.serial == self.finished() + 1 => hang.fence_status(),
                // SAFETY: the fence is alive.
                _ => unsafe { self.device.raw.get_fence_status(oldest.fence) },
            };
            if !status.to("check a fence")? {
                break;
            }
            self.spare.extend(self.pending.pop_front());
        }
        // SAFETY: their fences have signalled.
        unsafe { self.device.note_finished(self.finished()) };
        Ok(self.finished())
    }

    /// Polls briefly for a submission, so that a [`wait`](Self::wait) for a short one need not sleep.
    /// It keeps a core busy, so it is only for results that a caller is blocked on.
    pub fn spin(&mut self, serial: u64) -> Result<()> {
        // A software device needs that core for the work itself.
        if self.device.is_tuned_for_software() {
            return Ok(());
        }
        let start = Instant::now();
        while self.poll()? < serial && start.elapsed() < LONGEST_SPIN {
            std::hint::spin_loop();
        }
        Ok(())
    }

    /// Sleeps until a submission has finished.
    pub fn wait(&mut self, serial: u64) -> Result<()> {
        fault::inject("wait", vk::Result::ERROR_DEVICE_LOST).to("wait")?;
        while self.poll()? < serial {
            let fence = [self.pending[(serial - self.finished() - 1) as usize].fence];
            // SAFETY: the fence is pending, so the wait ends when it signals or the device is lost.
            unsafe { self.device.raw.wait_for_fences(&fence, true, u64::MAX) }
                .to("wait for the GPU")?;
        }
        Ok(())
    }

    /// Makes the last submission hang, if a test asks for that.
    #[cfg(feature = "viewer")]
    pub(super) fn inject_hang(&mut self) {
        if self.hang.is_none() {
            self.hang = fault::Hang::inject(self.submitted);
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.device.wait_idle();
        // SAFETY: the GPU is idle, and without its queue the device gets no more work.
        unsafe { self.device.note_finished(u64::MAX) };
    }
}

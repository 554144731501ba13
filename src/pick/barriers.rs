//! The picker's barriers. All are global, so that no buffer or image of the caller's needs naming.

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stages};

/// One side of a barrier.
pub(super) type Scope = (Stages, Access);

const fn either(a: Access, b: Access) -> Access {
    Access::from_raw(a.as_raw() | b.as_raw())
}

const SHADER_ACCESS: Access = either(Access::SHADER_READ, Access::SHADER_WRITE);

pub(super) const EARLIER_WORK: Scope = (Stages::ALL_COMMANDS, Access::empty());
pub(super) const EARLIER_WRITES: Scope = (
    Stages::ALL_COMMANDS,
    either(Access::SHADER_WRITE, Access::TRANSFER_WRITE),
);
pub(super) const CLEARING: Scope = (Stages::TRANSFER, Access::TRANSFER_WRITE);
pub(super) const FRAGMENT_WRITES: Scope = (Stages::FRAGMENT_SHADER, Access::SHADER_WRITE);
pub(super) const FRAGMENT_ACCESS: Scope = (Stages::FRAGMENT_SHADER, SHADER_ACCESS);
pub(super) const COMPUTE_WRITES: Scope = (Stages::COMPUTE_SHADER, Access::SHADER_WRITE);
pub(super) const SHADERS: Scope = (Stages::ALL_COMMANDS, SHADER_ACCESS);
pub(super) const SHADERS_AND_HOST: Scope = (
    Stages::from_raw(Stages::ALL_COMMANDS.as_raw() | Stages::HOST.as_raw()),
    either(SHADER_ACCESS, Access::HOST_READ),
);
pub(super) const EVERYTHING: Scope = (
    Stages::ALL_COMMANDS,
    either(Access::MEMORY_READ, Access::MEMORY_WRITE),
);

/// A command buffer to add barriers to.
#[derive(Clone, Copy)]
pub(super) struct Barriers<'a> {
    pub device: &'a ash::Device,
    pub commands: vk::CommandBuffer,
}

impl Barriers<'_> {
    /// # Safety
    /// The command buffer must be the device's, recording, and outside any render pass.
    pub unsafe fn add(self, from: Scope, to: Scope) {
        let barrier = [vk::MemoryBarrier::default()
            .src_access_mask(from.1)
            .dst_access_mask(to.1)];
        let flags = vk::DependencyFlags::empty();
        // SAFETY: as the caller promises.
        unsafe {
            self.device
                .cmd_pipeline_barrier(self.commands, from.0, to.0, flags, &barrier, &[], &[])
        }
    }
}

//! Delays the destruction of what the GPU may still use, so that dropping a resource is always safe.

use std::collections::VecDeque;

use ash::vk;
use gpu_allocator::vulkan::Allocation;

/// The handles of a resource that has been dropped.
pub(super) enum Remains {
    Buffer(vk::Buffer, Allocation),
    Image(vk::Image, vk::ImageView, Allocation),
    DescriptorPool(vk::DescriptorPool),
}

#[derive(Default)]
pub(super) struct Graveyard {
    /// The last submission whose recording has begun. No later one can name what is dropped now.
    pub begun: u64,
    pub finished: u64,
    /// Each waits for the submission with its number.
    waiting: VecDeque<(u64, Remains)>,
}

impl Graveyard {
    pub fn bury(&mut self, remains: Remains) {
        self.waiting.push_back((self.begun, remains));
    }

    /// The oldest remains, if the GPU has finished with them.
    pub fn take_unused(&mut self) -> Option<Remains> {
        let finished = self.finished;
        let unused = self.waiting.pop_front_if(|(serial, _)| *serial <= finished);
        unused.map(|(_, remains)| remains)
    }
}

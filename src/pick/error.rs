//! What can go wrong in the picking core.

use ash::vk;

/// Why the picker could not be made, or a request could not be answered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The device was created without a feature that is needed.
    #[error(
        "picking needs the Vulkan feature {0}: enable it on the device, and say so in the picker's configuration"
    )]
    MissingFeature(&'static str),
    /// A Vulkan call failed.
    #[error("a Vulkan call for picking failed: {0}")]
    Vulkan(#[from] vk::Result),
    /// No suitable memory could be had.
    #[error("cannot allocate a buffer for picking: {0}")]
    Memory(String),
    /// Every ticket is open.
    #[error(
        "all {0} pick tickets are open: poll or cancel some, or raise the configuration's max_tickets"
    )]
    TooManyTickets(u32),
    /// The pick buffer has no room for the request now.
    #[error(
        "the pick buffer has no room for {bytes} more bytes: poll open tickets, or raise the configuration's buffer_bytes; for a rectangle, call reserve_regions"
    )]
    BufferFull {
        /// What the request needs.
        bytes: usize,
    },
    /// More fragments reached the pixel, or more IDs show in the region, than the request had room for.
    #[error(
        "{needed} surfaces were found, more than the request had room for: ask again with that capacity"
    )]
    Overflow {
        /// The capacity that would have been enough.
        needed: u32,
    },
    /// The frame with the request will never finish.
    #[error("the frame that held the pick was lost")]
    FrameLost,
    /// A pass was given the number of a frame that has finished, so its picks would be read before they are drawn.
    #[error(
        "frame {0} has already finished: number frames by a count that only rises, not by their slot in flight"
    )]
    FrameFinished(u64),
    /// The pass would draw a pixel that no framebuffer of the device can hold.
    #[error(
        "the pick lies beyond the device's largest framebuffer, of {largest} pixels a side: use a smaller viewport"
    )]
    BeyondFramebuffer {
        /// The device's limit.
        largest: u32,
    },
    /// A region has more pixels than [`Picker::reserve_regions`](super::Picker::reserve_regions) was given.
    #[error(
        "too little device memory is reserved for a region of {pixels} pixels: call reserve_regions with the window's area"
    )]
    RegionTooLarge {
        /// What the region needs.
        pixels: usize,
    },
    /// A mask could not be made, for this reason.
    #[error("cannot make the mask: {0}")]
    BadMask(&'static str),
    /// The ticket has already ended, or is another picker's.
    #[error("the pick ticket has already ended, or is another picker's")]
    UnknownTicket,
}

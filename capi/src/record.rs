//! Recording the pick pass, and reading it in the same frame.

use std::ffi::c_void;

use ash::vk;
use vkpick::pick::{DebugAttachment, Draw, Pass};

use crate::arguments::{handle, invalid, required, sized};
use crate::error::VkpickResult;
use crate::picker::{PickerPointer, State, VkpickTicket, with};

/// One call to draw. Draw the same things with the same ranks every time that you are called for a ticket.
#[repr(C)]
pub struct VkpickDraw {
    /// Later versions may add fields, and then make this larger.
    pub struct_size: u32,
    pub commands: vk::CommandBuffer,
    /// The request that this draw is for; 0 if it only fills the debug attachment.
    pub ticket: VkpickTicket,
    /// That request's place among those that this pass records, in the order they were made.
    pub index: usize,
    /// The scissor. Whatever cannot cover these pixels may be left out; see vkpick_frustum.
    pub area: vk::Rect2D,
    pub viewport: vk::Viewport,
    /// Whether the debug attachment is bound, so that the pipeline for it is needed.
    pub debug: bool,
}

/// Binds your pick pipeline and draws. It must leave the viewport, the scissor and the picker's set alone.
pub type VkpickDrawFunction =
    Option<unsafe extern "C" fn(user: *mut c_void, draw: *const VkpickDraw)>;

/// The frame that vkpick_record records into.
#[repr(C)]
pub struct VkpickPass {
    pub struct_size: u32,
    /// It rises from one frame to the next, like a count or a timeline value. It is not the slot in flight.
    pub frame: u64,
    /// The main pass's, flipped or offset as that is.
    pub viewport: vk::Viewport,
    /// The pick pipeline's.
    pub layout: vk::PipelineLayout,
    /// It is called up to three times for each request.
    pub draw: VkpickDrawFunction,
    /// It is passed to `draw`, and may be null.
    pub user: *mut c_void,
    /// Null, or the debug attachment, of VK_FORMAT_R32_UINT. It needs dynamic rendering.
    pub debug_ids: vk::ImageView,
    /// The depth attachment that goes with it, of VK_FORMAT_D32_SFLOAT.
    pub debug_depth: vk::ImageView,
    /// Draws on top of what those two hold, instead of clearing them.
    pub debug_keep_contents: bool,
}

/// Records the pick pass for every waiting request, or nothing if none waits. `commands` must be a primary command
/// buffer of a graphics queue, outside any render pass. Submit it once, or else call vkpick_frames_lost.
/// The guide lists the state that this changes, and its barriers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vkpick_record(
    picker: PickerPointer,
    commands: vk::CommandBuffer,
    pass: *const VkpickPass,
) -> VkpickResult {
    with(
        picker,
        |State {
             picker, tickets, ..
         }| {
            // SAFETY: as the header asks of the caller.
            let given = unsafe { &*sized(pass, "pass")? };
            let commands = handle(commands, "commands")?;
            let callback = required(given.draw, "draw")?;
            if given.viewport.min_depth == given.viewport.max_depth {
                return Err(invalid(
                    "the viewport's minDepth equals its maxDepth, so no surface is nearer than another",
                ));
            }
            let mut pass = Pass::new(given.frame, given.viewport, handle(given.layout, "layout")?);
            if [given.debug_ids, given.debug_depth] != [vk::ImageView::null(); 2] {
                let attachment = DebugAttachment::new(
                    handle(given.debug_ids, "debug_ids")?,
                    handle(given.debug_depth, "debug_depth")?,
                );
                pass = pass.debug(attachment.keep_contents(given.debug_keep_contents));
            }
            let draw = |draw: &Draw| {
                let draw = VkpickDraw {
                    struct_size: size_of::<VkpickDraw>() as u32,
                    commands,
                    ticket: draw.ticket.map_or(0, |ticket| tickets.number(ticket)),
                    index: draw.index,
                    area: draw.area.into(),
                    viewport: given.viewport,
                    debug: draw.debug,
                };
                // SAFETY: the caller vouches for the callback.
                unsafe { callback(given.user, &draw) }
            };
            // SAFETY: as the comment asks of the caller.
            Ok(unsafe { picker.record(commands, &pass, draw) }?)
        },
    )
}

/// Gives the slot that a shader of `frame` passes to vkpick_is_picked. The ticket must be a recorded one for the
/// nearest or the closest surface. The slot stays good until that frame has finished. On failure it is UINT32_MAX.
#[unsafe(no_mangle)]
pub extern "C" fn vkpick_highlight(
    picker: PickerPointer,
    ticket: VkpickTicket,
    frame: u64,
    slot: Option<&mut u32>,
) -> VkpickResult {
    let slot = slot.map(|slot| {
        *slot = u32::MAX;
        slot
    });
    with(picker, |state| {
        let slot = required(slot, "slot")?;
        let found = state.picker.highlight(state.tickets.ticket(ticket)?, frame);
        *slot = found.ok_or_else(|| {
            invalid("call vkpick_record first, and highlight only a nearest or closest request")
        })?;
        Ok(())
    })
}

/// Binds the picker's descriptor set, for a shader that highlights. `layout` must hold its set layout.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vkpick_bind(
    picker: PickerPointer,
    commands: vk::CommandBuffer,
    point: vk::PipelineBindPoint,
    layout: vk::PipelineLayout,
) -> VkpickResult {
    with(picker, |state| {
        let (commands, layout) = (handle(commands, "commands")?, handle(layout, "layout")?);
        // SAFETY: as the comment asks of the caller.
        unsafe { state.picker.bind(commands, point, layout) };
        Ok(())
    })
}

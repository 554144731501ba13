//! Saying how frames ended, and reading their answers.

use ash::vk;
use vkpick::pick::Status;

use crate::arguments::{invalid, not_null, required, sized};
use crate::error::VkpickResult;
use crate::error::VkpickResult::{VkpickPending, VkpickSuccess};
use crate::picker::{PickerPointer, VkpickTicket, with, with_code};

/// One surface at one pixel.
#[repr(C)]
pub struct VkpickHit {
    pub struct_size: u32,
    /// The shader's ID. All 32 bits count, and 0 is an ID like any other.
    pub id: u32,
    /// The fragment's depth, or the one that the shader gave.
    pub depth: f32,
    /// In a region, it is the one at which this ID is nearest.
    pub pixel: vk::Offset2D,
    /// The shader's payload. Zeros if it gave none, and for a region.
    pub payload: [u32; 12],
}

/// Says that the GPU has finished `frame` and all before it. You must have seen its fence or timeline value signalled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vkpick_frame_finished(picker: PickerPointer, frame: u64) -> VkpickResult {
    with(picker, |state| {
        // SAFETY: as the comment asks of the caller.
        unsafe { state.picker.frame_finished(frame) };
        Ok(())
    })
}

/// Says that the recorded frames from `first` on will never run. Call it before you record the next frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vkpick_frames_lost(picker: PickerPointer, first: u64) -> VkpickResult {
    with(picker, |state| {
        // SAFETY: as the comment asks of the caller.
        unsafe { state.picker.frames_lost(first) };
        Ok(())
    })
}

/// Looks for a ticket's answer, and never waits. On success `hit_count` is 0 for a miss, and vkpick_get_hit reads the
/// hits until the next poll. An answer ends the ticket, and so does a request's failure.
#[unsafe(no_mangle)]
pub extern "C" fn vkpick_poll(
    picker: PickerPointer,
    ticket: VkpickTicket,
    hit_count: Option<&mut u32>,
) -> VkpickResult {
    with_code(picker, |state| {
        let hit_count = required(hit_count, "hit_count")?;
        *hit_count = 0;
        state.hits.clear();
        let ticket = state.tickets.ticket(ticket)?;
        let status = state.picker.poll(ticket);
        if status == Status::Pending {
            return Ok(VkpickPending);
        }
        state.tickets.remove(ticket);
        match status {
            Status::Hit(hit) => state.hits.push(hit),
            Status::Hits(hits) => state.hits = hits,
            Status::Failed(error) => return Err(error.into()),
            _ => {}
        }
        *hit_count = state.hits.len() as u32;
        Ok(VkpickSuccess)
    })
}

/// Fills `hit`, whose struct_size you have set, with a hit of the last poll. They run from near to far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vkpick_get_hit(
    picker: PickerPointer,
    index: u32,
    hit: *mut VkpickHit,
) -> VkpickResult {
    with(picker, |state| {
        // SAFETY: as the header asks of the caller.
        let hit = unsafe { &mut *sized(hit, "hit")? };
        let count = state.hits.len();
        let found = state.hits.get(index as usize);
        let found = found.ok_or_else(|| {
            invalid(format!(
                "the last poll had {count} hits, so there is no hit {index}"
            ))
        })?;
        hit.id = found.id;
        hit.depth = found.depth;
        hit.pixel = vk::Offset2D {
            x: found.pixel.x,
            y: found.pixel.y,
        };
        hit.payload = found.payload;
        Ok(())
    })
}

/// Copies the IDs of the last poll's hits, which is much quicker than getting each hit. `ids` has room for `room` of
/// them, which must be no fewer than that poll's hit_count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vkpick_get_ids(
    picker: PickerPointer,
    room: u32,
    ids: *mut u32,
) -> VkpickResult {
    with(picker, |state| {
        let count = state.hits.len();
        if count > room as usize {
            return Err(invalid(format!(
                "there is room for {room} IDs, but the last poll had {count}"
            )));
        }
        if count > 0 {
            not_null(ids, "ids")?;
        }
        for (index, hit) in state.hits.iter().enumerate() {
            // SAFETY: the caller promises room for this many.
            unsafe { ids.add(index).write(hit.id) };
        }
        Ok(())
    })
}

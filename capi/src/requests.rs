//! Asking for picks.

use ash::vk;
use vkpick::Pixel;
use vkpick::pick::{Mask, Picker, Request, Ticket};

use crate::arguments::{array, invalid, not_null, rect, required};
use crate::error::{Failure, VkpickResult};
use crate::memory::Source;
use crate::picker::{PickerPointer, VkpickTicket, with};

fn open(
    picker: PickerPointer,
    ticket: Option<&mut VkpickTicket>,
    ask: impl FnOnce(&mut Picker<Source>) -> Result<Ticket, Failure>,
) -> VkpickResult {
    with(picker, |state| {
        let ticket = required(ticket, "ticket")?;
        *ticket = 0;
        *ticket = state.tickets.add(ask(&mut state.picker)?);
        Ok(())
    })
}

/// Asks for the nearest surface at a pixel of the framebuffer. Poll or cancel every ticket in the end.
#[unsafe(no_mangle)]
pub extern "C" fn vkpick_request_nearest(
    picker: PickerPointer,
    at: vk::Offset2D,
    ticket: Option<&mut VkpickTicket>,
) -> VkpickResult {
    open(picker, ticket, |picker| {
        Ok(picker.request(Request::nearest((at.x, at.y)))?)
    })
}

/// Asks for every ID at a pixel, with room for `capacity` fragments.
#[unsafe(no_mangle)]
pub extern "C" fn vkpick_request_all(
    picker: PickerPointer,
    at: vk::Offset2D,
    capacity: u32,
    ticket: Option<&mut VkpickTicket>,
) -> VkpickResult {
    open(picker, ticket, |picker| {
        Ok(picker.request(Request::all((at.x, at.y), capacity))?)
    })
}

/// Asks for the surface at the covered pixel that is closest to `at`, within a radius of up to 65,535 pixels.
/// It needs vkpick_reserve_regions.
#[unsafe(no_mangle)]
pub extern "C" fn vkpick_request_closest(
    picker: PickerPointer,
    at: vk::Offset2D,
    radius: u32,
    ticket: Option<&mut VkpickTicket>,
) -> VkpickResult {
    open(picker, ticket, |picker| {
        let radius = radius
            .try_into()
            .map_err(|_| invalid("the radius is over 65,535"))?;
        Ok(picker.request(Request::closest((at.x, at.y), radius))?)
    })
}

/// Asks for every ID that shows in a rectangle, with room for `capacity` of them.
/// Without vkpick_reserve_regions it is slow, and holds 16 bytes of the pick buffer for each pixel instead.
#[unsafe(no_mangle)]
pub extern "C" fn vkpick_request_rect(
    picker: PickerPointer,
    area: vk::Rect2D,
    capacity: u32,
    ticket: Option<&mut VkpickTicket>,
) -> VkpickResult {
    open(picker, ticket, |picker| {
        Ok(picker.request(Request::rect(rect(area)?).capacity(capacity))?)
    })
}

/// The same for the pixels of `window` whose centres are inside a polygon, by the even-odd rule. `points` holds x and
/// y in turn, with pixel centres at whole numbers. It needs vkpick_reserve_regions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vkpick_request_lasso(
    picker: PickerPointer,
    window: vk::Rect2D,
    points: *const f32,
    point_count: u32,
    capacity: u32,
    ticket: Option<&mut VkpickTicket>,
) -> VkpickResult {
    open(picker, ticket, |picker| {
        // SAFETY: as the comment asks of the caller.
        let points = unsafe { array(points.cast::<[f32; 2]>(), point_count as usize, "points") }?;
        let points: Vec<_> = points.iter().map(|point| point.map(f64::from)).collect();
        Ok(picker.request_mask(&Mask::lasso(rect(window)?, &points)?, capacity)?)
    })
}

/// The same for any pixels. `inside` has a byte for each pixel of `area`, row by row without gaps, and a pixel counts
/// unless its byte is 0. It needs vkpick_reserve_regions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vkpick_request_mask(
    picker: PickerPointer,
    area: vk::Rect2D,
    inside: *const u8,
    capacity: u32,
    ticket: Option<&mut VkpickTicket>,
) -> VkpickResult {
    open(picker, ticket, |picker| {
        let area = rect(area)?;
        not_null(inside, "inside")?;
        let is_inside = |Pixel { x, y }| {
            let (column, row) = (x.abs_diff(area.min().x), y.abs_diff(area.min().y));
            let index = row as usize * area.width() as usize + column as usize;
            // SAFETY: the comment asks for a byte for each pixel of the area, and this is one of them.
            unsafe { inside.add(index).read() != 0 }
        };
        Ok(picker.request_mask(&Mask::new(area, is_inside)?, capacity)?)
    })
}

/// Ends a ticket without reading it, such as a hover that a newer one has replaced.
#[unsafe(no_mangle)]
pub extern "C" fn vkpick_cancel(picker: PickerPointer, ticket: VkpickTicket) -> VkpickResult {
    with(picker, |state| {
        let ticket = state.tickets.ticket(ticket)?;
        state.picker.cancel(ticket);
        state.tickets.remove(ticket);
        Ok(())
    })
}

//! Checks on what a caller passes.

use ash::vk::{self, Handle};
use vkpick::Rect;

use crate::error::Failure;
use crate::error::VkpickResult::{VkpickErrorArgument, VkpickErrorStructSize};

pub fn invalid(message: impl Into<String>) -> Failure {
    Failure::new(VkpickErrorArgument, message)
}

pub fn required<T>(value: Option<T>, name: &str) -> Result<T, Failure> {
    value.ok_or_else(|| invalid(format!("{name} is null")))
}

pub fn not_null<T>(pointer: *const T, name: &str) -> Result<(), Failure> {
    required((!pointer.is_null()).then_some(()), name)
}

pub fn handle<T: Handle + Copy>(handle: T, name: &str) -> Result<T, Failure> {
    required(Some(handle).filter(|handle| !handle.is_null()), name)
}

/// Makes sure that a struct is as large as `T`, before anything after its size is touched.
/// A struct that gains fields must go on taking its earlier sizes, with zeros for what they lack.
/// So new fields must start beyond the old size, not in its padding.
///
/// # Safety
/// The pointer must be null, or point to a struct that starts with its size as a `u32`.
pub unsafe fn sized<T>(pointer: *const T, name: &str) -> Result<*mut T, Failure> {
    // SAFETY: as the caller promises.
    let size = *required(unsafe { pointer.cast::<u32>().as_ref() }, name)?;
    let known = size_of::<T>();
    if size as usize != known {
        let message = format!(
            "the struct_size of {name} is {size}, not {known}: set it to the struct's sizeof, \
             and use a library that is no older than the header"
        );
        return Err(Failure::new(VkpickErrorStructSize, message));
    }
    Ok(pointer.cast_mut())
}

/// # Safety
/// The pointer must be null, or point to `count` values.
pub unsafe fn array<'a, T>(
    pointer: *const T,
    count: usize,
    name: &str,
) -> Result<&'a [T], Failure> {
    if count == 0 {
        return Ok(&[]);
    }
    not_null(pointer, name)?;
    // SAFETY: as the caller promises.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

pub fn rect(vk::Rect2D { offset, extent }: vk::Rect2D) -> Result<Rect, Failure> {
    let last = |first: i32, length: u32| first.checked_add_unsigned(length.checked_sub(1)?);
    let far = last(offset.x, extent.width).zip(last(offset.y, extent.height));
    let far = far.ok_or_else(|| invalid("the rectangle is empty, or reaches beyond INT32_MAX"))?;
    Ok(Rect::new((offset.x, offset.y), far))
}

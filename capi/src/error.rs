//! Result codes, and the message of each thread's last error.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use vkpick::pick::Error;

/// Errors are negative, and vkpick_error_message explains them. Later versions may add more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum VkpickResult {
    VkpickSuccess = 0,
    /// The ticket is not recorded yet, or its frame has not finished.
    VkpickPending = 1,
    /// A null pointer or handle, or a value that is out of range.
    VkpickErrorArgument = -1,
    /// A struct_size is none that this library knows.
    VkpickErrorStructSize = -2,
    /// The device was created without a feature that is needed.
    VkpickErrorMissingFeature = -3,
    /// A Vulkan call failed.
    VkpickErrorVulkan = -4,
    /// No suitable memory could be had.
    VkpickErrorMemory = -5,
    /// Every ticket is open.
    VkpickErrorTooManyTickets = -6,
    /// The pick buffer has no room. vkpick_error_amount gives the bytes that the request needs.
    VkpickErrorBufferFull = -7,
    /// More was found than the request had room for. vkpick_error_amount gives the capacity that it needs.
    VkpickErrorOverflow = -8,
    /// The frame with the request will never finish.
    VkpickErrorFrameLost = -9,
    /// The pass has the number of a frame that has finished.
    VkpickErrorFrameFinished = -10,
    /// The pass would draw beyond the device's largest framebuffer, whose side vkpick_error_amount gives.
    VkpickErrorBeyondFramebuffer = -11,
    /// A region has more pixels than are reserved. vkpick_error_amount gives them.
    VkpickErrorRegionTooLarge = -12,
    /// The ticket has already ended, or is another picker's.
    VkpickErrorUnknownTicket = -13,
    /// The picker was called from its own callback, or from two threads at once.
    VkpickErrorBusy = -14,
    /// A bug in vkpick. The picker can now only be destroyed.
    VkpickErrorInternal = -15,
}

use VkpickResult::*;

pub struct Failure {
    code: VkpickResult,
    message: String,
    amount: u64,
}

impl Failure {
    pub fn new(code: VkpickResult, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            amount: 0,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let (code, amount) = match error {
            Error::MissingFeature(_) => (VkpickErrorMissingFeature, 0),
            Error::Vulkan(_) => (VkpickErrorVulkan, 0),
            Error::Memory(_) => (VkpickErrorMemory, 0),
            Error::TooManyTickets(_) => (VkpickErrorTooManyTickets, 0),
            Error::BufferFull { bytes } => (VkpickErrorBufferFull, bytes as u64),
            Error::Overflow { needed } => (VkpickErrorOverflow, needed.into()),
            Error::FrameLost => (VkpickErrorFrameLost, 0),
            Error::FrameFinished(_) => (VkpickErrorFrameFinished, 0),
            Error::BeyondFramebuffer { largest } => (VkpickErrorBeyondFramebuffer, largest.into()),
            Error::RegionTooLarge { pixels } => (VkpickErrorRegionTooLarge, pixels as u64),
            Error::BadMask(_) => (VkpickErrorArgument, 0),
            Error::UnknownTicket => (VkpickErrorUnknownTicket, 0),
            _ => (VkpickErrorInternal, 0),
        };
        Self {
            code,
            message: error.to_string(),
            amount,
        }
    }
}

thread_local! {
    static LAST_ERROR: RefCell<(CString, u64)> = RefCell::default();
}

/// Runs the body of a function of the interface, and turns a failure or a panic into a code.
pub fn guard(body: impl FnOnce() -> Result<VkpickResult, Failure>) -> VkpickResult {
    let failure = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(code)) => return code,
        Ok(Err(failure)) => failure,
        Err(_) => Failure::new(
            VkpickErrorInternal,
            "vkpick has a bug, which it has described on stderr",
        ),
    };
    let last = (
        CString::new(failure.message).unwrap_or_default(),
        failure.amount,
    );
    // The variable is gone once its thread is ending, as it is for the destructor of a C++ global.
    LAST_ERROR.try_with(|error| error.replace(last)).ok();
    failure.code
}

/// What this thread's last error was. The text is never null, and lasts until the thread's next error.
#[unsafe(no_mangle)]
pub extern "C" fn vkpick_error_message() -> *const c_char {
    LAST_ERROR
        .try_with(|error| error.borrow().0.as_ptr())
        .unwrap_or(c"".as_ptr())
}

/// The number that goes with this thread's last error, where VkpickResult says that there is one.
#[unsafe(no_mangle)]
pub extern "C" fn vkpick_error_amount() -> u64 {
    LAST_ERROR.try_with(|error| error.borrow().1).unwrap_or(0)
}

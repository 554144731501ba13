//! Ends the command with a message and status 1, not a crash, when an allocation fails that nothing can recover from.
//!
//! Rust aborts on such a failure, and has no stable hook for it. The allocator cannot end the process itself, as its
//! caller may be a `try_reserve` that copes. So it only records the failure, and the handler of SIGABRT acts on it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// The system's allocator, which remembers that it has run out.
pub struct Allocator;

fn noted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        HAS_FAILED.store(true, Relaxed);
    }
    block
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        noted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        noted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        noted(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Any other abort takes its usual course.
#[cfg(unix)]
pub(super) fn catch_aborts() {
    use signal_hook::{consts::SIGABRT, low_level};

    const MESSAGE: &[u8] = b"error: there is not enough memory for this scene and image size\n";
    let last_words = || {
        if HAS_FAILED.load(Relaxed) {
            // SAFETY: the pointer and the length are those of one slice.
            unsafe { libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len()) };
            low_level::exit(1);
        }
        let _ = low_level::emulate_default_handler(SIGABRT);
    };
    // SAFETY: an atomic load, `write`, `_exit` and raising a signal are all allowed in a signal handler.
    unsafe { low_level::register(SIGABRT, last_words) }.expect("SIGABRT can be caught");
}

#[cfg(not(unix))]
pub(super) fn catch_aborts() {}

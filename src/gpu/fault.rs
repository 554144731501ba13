//! Failures on demand, to test recovery. Only builds with debug assertions have them.
//!
//! `VKPICK_FAULT=submit:5` fails the process's fifth submission, and `submit:5+` every one from then on.
//! `wait`, `allocate` and `swapchain` (its creation) work alike. `acquire` times out, and `hang` makes a presented
//! frame hang the GPU.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use ash::vk;

struct Plan {
    call: String,
    number: u64,
    lasting: bool,
}

static PLAN: LazyLock<Option<Plan>> = LazyLock::new(|| {
    let setting = std::env::var("VKPICK_FAULT").ok()?;
    let (call, when) = setting.split_once(':')?;
    Some(Plan {
        call: call.into(),
        number: when.trim_end_matches('+').parse().ok()?,
        lasting: when.ends_with('+'),
    })
});

/// Returns `failure` if this call is the one to fail.
pub(super) fn inject(call: &str, failure: vk::Result) -> Result<(), vk::Result> {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    if cfg!(debug_assertions)
        && let Some(plan) = PLAN.as_ref().filter(|plan| plan.call == call)
    {
        let number = CALLS.fetch_add(1, Ordering::Relaxed) + 1;
        if number == plan.number || (plan.lasting && number > plan.number) {
            return Err(failure);
        }
    }
    Ok(())
}

/// A submission that never finishes. As with a real hang, the loss of the device is reported only some time later.
pub(super) struct Hang {
    pub serial: u64,
    began: Instant,
}

impl Hang {
    #[cfg(feature = "viewer")]
    pub fn inject(serial: u64) -> Option<Self> {
        let hangs = inject("hang", vk::Result::ERROR_DEVICE_LOST).is_err();
        hangs.then(|| Self {
            serial,
            began: Instant::now(),
        })
    }

    /// Stands in for `vkGetFenceStatus`.
    pub fn fence_status(&self) -> Result<bool, vk::Result> {
        const TIME_TO_RESET: Duration = Duration::from_millis(200);
        if self.began.elapsed() < TIME_TO_RESET {
            Ok(false)
        } else {
            Err(vk::Result::ERROR_DEVICE_LOST)
        }
    }
}

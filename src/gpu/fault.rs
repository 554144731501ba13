//! Failures on demand, to test recovery. Only builds with debug assertions have them.
//!
//! `VKPICK_FAULT=submit:5` fails the process's fifth submission, and `submit:5+` every one from then on.
//! `wait` and `allocate` work alike.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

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

//! Holds back the signals that end a process while it has temporary files to remove.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::{consts, flag, low_level};

struct Signals {
    /// While set, a signal ends the process at once.
    immediate: Arc<AtomicBool>,
    /// The last signal that came, or 0.
    pending: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals {
        immediate: Arc::new(true.into()),
        pending: Arc::default(),
    };
    for signal in fatal_signals() {
        flag::register_usize(signal, signals.pending.clone(), signal as usize)
            .and_then(|_| flag::register_conditional_default(signal, signals.immediate.clone()))
            .expect("these signals can be caught");
    }
    signals
});

/// Those from a keyboard, a closed terminal, `kill` and `ulimit`. One that the process was told to ignore, as `nohup`
/// does with SIGHUP, is left out: catching it would make it fatal again.
#[cfg(unix)]
fn fatal_signals() -> Vec<c_int> {
    use consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};

    let is_ignored = |signal| {
        // SAFETY: all zeros is a valid `sigaction`.
        let mut current: libc::sigaction = unsafe { std::mem::zeroed() };
        // SAFETY: with no new action, the call only fills in `current`.
        unsafe { libc::sigaction(signal, std::ptr::null(), &mut current) };
        current.sa_sigaction == libc::SIG_IGN
    };
    let mut signals = vec![SIGINT, SIGQUIT, SIGHUP, SIGTERM, SIGXCPU, SIGXFSZ];
    signals.retain(|&signal| !is_ignored(signal));
    signals
}

#[cfg(not(unix))]
fn fatal_signals() -> Vec<c_int> {
    vec![consts::SIGINT, consts::SIGTERM]
}

/// A signal that comes while this lives ends the process when this is dropped.
pub(super) struct DeferredSignals(());

impl DeferredSignals {
    pub fn new() -> Self {
        SIGNALS.immediate.store(false, SeqCst);
        Self(())
    }

    pub fn is_pending(&self) -> bool {
        SIGNALS.pending.load(SeqCst) != 0
    }
}

impl Drop for DeferredSignals {
    fn drop(&mut self) {
        SIGNALS.immediate.store(true, SeqCst);
        let signal = SIGNALS.pending.load(SeqCst);
        if signal != 0 {
            // Should this fail to end the process, the next write does.
            let _ = low_level::emulate_default_handler(signal as c_int);
        }
    }
}

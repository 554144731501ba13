//! Runs work without the GIL, stops it on Ctrl-C, and keeps a forked process from hanging.
//!
//! A fork copies memory but no threads. So a child must never wait for its parent's threads: those of the pool, those
//! of a Vulkan driver, or one that held a lock.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Result;
use crate::error::exceptions::{ForkError, InternalError, TooLargeError};

/// How often a waiting call lets Python handle its signals.
const PATIENCE: Duration = Duration::from_millis(50);

const FORK_ADVICE: &str =
    "start workers with multiprocessing.get_context(\"spawn\"), or before the first render";

/// The process that has loaded Vulkan, or 0.
static VULKAN_PROCESS: AtomicU32 = AtomicU32::new(0);

/// Comes before any use of Vulkan.
pub fn claim_vulkan() -> Result<()> {
    let own = process::id();
    match VULKAN_PROCESS.compare_exchange(0, own, Relaxed, Relaxed) {
        Err(other) if other != own => {
            let message = format!(
                "this process was forked from one that had used Vulkan, which does not survive a fork: {FORK_ADVICE}"
            );
            Err(ForkError::new_err(message).into())
        }
        _ => Ok(()),
    }
}

/// This process's threads. Rayon's global pool could be the parent's.
fn pool() -> Result<&'static ThreadPool> {
    // Only ever locked with the GIL held, so no fork comes in between.
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let mut known = POOL.lock();
    if let Some((_, pool)) = known.filter(|&(owner, _)| owner == process::id()) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new()
        .thread_name(|_| "vkpick".into())
        .build();
    let pool =
        pool.map_err(|error| TooLargeError::new_err(format!("cannot start threads: {error}")))?;
    let pool = &*Box::leak(Box::new(pool));
    *known = Some((process::id(), pool));
    Ok(pool)
}

/// Tells long work that a signal's handler has raised an exception.
#[derive(Clone, Default)]
pub struct Stop(std::sync::Arc<AtomicBool>);

impl Stop {
    pub fn check(&self) -> Result<()> {
        if self.0.load(Relaxed) {
            return Err(PyKeyboardInterrupt::new_err(()).into());
        }
        Ok(())
    }
}

/// Does `work` on the pool, while this thread handles signals. It must take no lock, since a pool's thread that waits
/// for its own tasks may start another caller's.
pub fn run<T: Send>(py: Python, work: impl FnOnce(&Stop) -> Result<T> + Send) -> Result<T> {
    let pool = pool()?;
    let stop = &Stop::default();
    py.detach(|| {
        let (sender, receiver) = mpsc::channel();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| _ = sender.send(catch_unwind(AssertUnwindSafe(|| work(stop)))));
            loop {
                match receiver.recv_timeout(PATIENCE) {
                    Ok(Ok(result)) => return result,
                    Err(RecvTimeoutError::Timeout) => {}
                    _ => {
                        return Err(InternalError::new_err(
                            "a bug in vkpick; standard error has the details",
                        )
                        .into());
                    }
                }
                if let Err(raised) = Python::attach(|py| py.check_signals()) {
                    stop.0.store(true, Relaxed);
                    return Err(raised.into());
                }
            }
        })
    })
}

/// A value that one thread uses at a time.
pub struct Shared<T> {
    value: Mutex<T>,
    /// The process that locked it last.
    holder: AtomicU32,
}

impl<T: Send> Shared<T> {
    pub fn new(value: T) -> Self {
        Self {
            value: Mutex::new(value),
            holder: AtomicU32::new(0),
        }
    }

    /// Waits without the GIL, which the thread that has the value needs in order to finish.
    pub fn lock(&self, py: Python) -> Result<MutexGuard<'_, T>> {
        loop {
            if let Some(guard) = self.value.try_lock() {
                self.holder.store(process::id(), Relaxed);
                return Ok(guard);
            }
            if self.holder.load(Relaxed) != process::id() {
                let message = format!(
                    "another thread was using this when the process was forked: {FORK_ADVICE}"
                );
                return Err(ForkError::new_err(message).into());
            }
            py.detach(|| drop(self.value.try_lock_for(PATIENCE)));
            py.check_signals()?;
        }
    }
}

//! Refuses a model that cannot fit the host or the GPU, from the counts in its header.
//!
//! The sizes are lower bounds, so that nothing that fits is refused.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::error::{Result, ensure};
use crate::memory::{self, MIB};

/// A smaller model loads in about the time that it takes to ask a driver, so it is not worth refusing early.
const LEAST_WORTH_ASKING: u64 = 256 * MIB as u64;

/// Finds how many bytes of memory the GPU has. It may be slow, as it starts a driver.
pub(super) type AskGpu = dyn Fn() -> Option<u64> + Send + Sync;

/// What a header says of one primitive.
#[derive(Default)]
pub(super) struct Counts {
    pub vertices: usize,
    pub has_normals: bool,
    pub has_uvs: bool,
    pub has_colors: bool,
    pub triangles: usize,
    /// Of its triangles, lines and points.
    pub indices: usize,
}

impl Counts {
    fn vertex_bytes(&self) -> u64 {
        let size = 12
            + 12 * u64::from(self.has_normals)
            + 8 * u64::from(self.has_uvs)
            + 8 * u64::from(self.has_colors);
        size.saturating_mul(self.vertices as u64)
    }

    fn host_bytes(&self) -> u64 {
        let indices = (self.indices as u64).saturating_mul(4);
        self.vertex_bytes().saturating_add(indices)
    }

    /// The GPU keeps a triangle in one word, as three indices within its cluster.
    fn gpu_bytes(&self) -> u64 {
        let triangles = (self.triangles as u64).saturating_mul(4);
        self.vertex_bytes().saturating_add(triangles)
    }
}

/// The room for all the files of one load.
pub(super) struct Capacity {
    gpu_memory: Cell<Option<u64>>,
    gpu_needed: Cell<u64>,
    ask_gpu: Cell<Option<Arc<AskGpu>>>,
    /// The load goes on while this thread asks.
    asking: RefCell<Option<JoinHandle<Option<u64>>>>,
}

impl Capacity {
    pub fn new(gpu_memory: Option<u64>, ask_gpu: Option<Arc<AskGpu>>) -> Self {
        Self {
            gpu_memory: Cell::new(gpu_memory),
            gpu_needed: Cell::new(0),
            ask_gpu: Cell::new(ask_gpu),
            asking: RefCell::default(),
        }
    }

    /// Fails if a file of these primitives cannot fit beside the earlier files.
    pub fn admit(&self, primitives: impl IntoIterator<Item = Counts>) -> Result<()> {
        let (mut host, mut gpu) = (0u64, self.gpu_needed.get());
        for counts in primitives {
            host = host.saturating_add(counts.host_bytes());
            gpu = gpu.saturating_add(counts.gpu_bytes());
        }
        self.gpu_needed.set(gpu);
        self.check_gpu()?;
        if host >= LEAST_WORTH_ASKING
            && let Some(available) = memory::available()
        {
            ensure!(
                host <= available,
                TooLarge: "it needs at least {} of memory, and {} are available",
                shown(host),
                shown(available)
            );
        }
        if gpu >= LEAST_WORTH_ASKING
            && let Some(ask) = self.ask_gpu.take()
        {
            // Without a thread to spare, the upload is what refuses the model.
            let thread = thread::Builder::new().spawn(move || ask());
            self.asking.replace(thread.ok());
        }
        Ok(())
    }

    /// Fails if the GPU is known by now to be too small.
    pub fn check_gpu(&self) -> Result<()> {
        let has_answered = self
            .asking
            .borrow()
            .as_ref()
            .is_some_and(JoinHandle::is_finished);
        if has_answered {
            self.take_answer();
        }
        let needed = self.gpu_needed.get();
        let memory = self.gpu_memory.get().unwrap_or(u64::MAX);
        ensure!(
            needed <= memory,
            TooLarge: "the scene needs at least {} of GPU memory, and the device has {}",
            shown(needed),
            shown(memory)
        );
        Ok(())
    }

    /// As [`Self::check_gpu`], once the device has answered.
    pub fn wait_for_gpu(&self) -> Result<()> {
        self.take_answer();
        self.check_gpu()
    }

    fn take_answer(&self) {
        if let Some(thread) = self.asking.take() {
            self.gpu_memory.set(thread.join().ok().flatten());
        }
    }
}

impl Drop for Capacity {
    /// A driver may crash if the program ends while it starts.
    fn drop(&mut self) {
        self.take_answer();
    }
}

fn shown(bytes: u64) -> String {
    match bytes {
        ..0x10_0000 => format!("{bytes} bytes"),
        _ => format!("{} MiB", bytes / MIB as u64),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(vertices: usize) -> [Counts; 1] {
        [Counts {
            vertices,
            ..Counts::default()
        }]
    }

    #[test]
    fn the_device_is_asked_only_about_a_large_scene_and_the_load_does_not_wait() {
        let (answer, answered) = std::sync::mpsc::channel();
        let answered = std::sync::Mutex::new(answered);
        let ask = move || answered.lock().unwrap().recv().ok();
        let capacity = Capacity::new(None, Some(Arc::new(ask)));
        capacity.admit(points(20 * MIB)).unwrap();
        assert!(capacity.asking.borrow().is_none());

        capacity.admit(points(5 * MIB)).unwrap();
        answer.send(299 * MIB as u64).unwrap();
        assert_eq!(
            capacity.wait_for_gpu().unwrap_err().to_string(),
            "the scene needs at least 300 MiB of GPU memory, and the device has 299 MiB"
        );
    }
}

//! The frame and the GPU's queries, a file to a pass. `frame.rs` shows a whole frame, and `pick_pass.rs` a whole pick.

mod color_key;
mod contest;
mod cpu_contest;
mod drawer;
mod features;
mod flock;
mod flock_cull;
mod frame;
mod geometry;
mod glass;
mod highlight;
mod look;
mod main_pass;
mod materials;
mod mirror;
mod objects;
mod pick_pass;
mod readback;
mod records;
mod region;
mod renderer;
mod runs;
mod shaders;
mod shading;
mod sieve;
mod survivors;
mod targets;
mod uniforms;
mod upload;
#[cfg(feature = "viewer")]
mod window;

pub(crate) use color_key::KeyWindows;
pub(crate) use highlight::{Highlights, Source};
pub use look::Look;
pub(crate) use readback::{Extent, Readback};
pub(crate) use records::HitRecord;
pub(crate) use renderer::{MAX_TICKETS, Renderer, Settings, Stage};

use crate::gpu::GpuError;
use crate::pick;

/// A failure of the device, or of the picking core.
#[derive(Clone, Debug)]
pub(crate) enum Failure {
    Gpu(GpuError),
    Pick(pick::Error),
}

impl From<GpuError> for Failure {
    fn from(error: GpuError) -> Self {
        Self::Gpu(error)
    }
}

impl From<pick::Error> for Failure {
    fn from(error: pick::Error) -> Self {
        Self::Pick(error)
    }
}

pub(crate) type Result<T> = std::result::Result<T, Failure>;

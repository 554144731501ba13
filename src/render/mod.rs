//! The frame and the GPU's queries. docs/architecture.md gives the overview.
//!
//! `frame.rs` shows a whole frame, and `queries/pick.rs` a whole pick. A pass is a struct that owns its buffers,
//! declares its shaders, and records through an [`Encoder`](encoder::Encoder).

mod abi;
mod batch;
mod coloring;
mod context;
mod crowd;
mod encoder;
mod frame;
mod gpu_scene;
mod inputs;
mod lights;
mod look;
mod options;
mod passes;
mod picture;
mod pipelines;
mod queries;
mod renderer;
mod uniforms;
mod view;
mod visibility;
#[cfg(feature = "viewer")]
mod window;

pub(crate) use abi::HitRecord;
pub use batch::Outputs;
pub(crate) use batch::{BatchRequest, PlaneValues, Planes};
pub(crate) use coloring::Coloring;
pub use coloring::{ColorBy, Legend};
pub(crate) use context::MAX_TICKETS;
pub(crate) use gpu_scene::LookAssets;
pub(crate) use inputs::FrameInputs;
pub(crate) use look::Surroundings;
pub use look::{Background, EnvironmentId, Lighting, Look, MAX_SAMPLES};
pub use options::Options;
pub(crate) use passes::{ElementHighlights, Highlights, Source};
#[cfg(feature = "cli")]
pub(crate) use queries::SurfaceKey;
pub(crate) use queries::{Extent, KeyWindows, Readback, ShownElement};
pub(crate) use renderer::Renderer;
#[cfg(feature = "cli")]
pub(crate) use visibility::Counters;
#[cfg(feature = "viewer")]
pub(crate) use window::{Effort, Presentation};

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

//! Everything that can go wrong in the engine.

use crate::formats::LoadError;
use crate::gpu::GpuError;
use crate::pick;
use crate::render::Failure;
use crate::scene::SceneError;

/// Why the engine could not do something. Each prints as one sentence.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scene or the camera refused a change.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// A file could not be loaded.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// Vulkan failed. The engine keeps its scene and selection, and the next call opens a fresh device.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// A pick failed.
    #[error(transparent)]
    Pick(#[from] pick::Error),
    /// A query or a call cannot work as asked. The text gives the reason.
    #[error("{0}")]
    Unsupported(String),
    /// A file could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file.
        path: std::path::PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
}

impl Error {
    /// Whether the GPU was lost. Trying again may work.
    pub fn is_device_lost(&self) -> bool {
        matches!(self, Self::Gpu(GpuError::DeviceLost))
    }

    /// Whether the GPU's memory ran out. Trying again may work.
    pub fn is_out_of_memory(&self) -> bool {
        matches!(
            self,
            Self::Gpu(GpuError::OutOfMemory(_)) | Self::Pick(pick::Error::Memory(_))
        )
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Gpu(error) => error.into(),
            Failure::Pick(error) => error.into(),
        }
    }
}

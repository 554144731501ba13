//! Everything that can go wrong in the engine.

use crate::formats::{LoadError, SaveError};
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
    /// A scene could not be saved.
    #[error(transparent)]
    Save(#[from] SaveError),
    /// Vulkan failed. The engine keeps its scene and selection, and the next call opens a fresh device.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// A pick failed.
    #[error(transparent)]
    Pick(#[from] pick::Error),
    /// A query or a call cannot work as asked. The text gives the reason.
    #[error("{0}")]
    Unsupported(String),
    /// The host has too little memory left. Nothing is lost, so the call can be tried again.
    #[error("there is no memory for {purpose}, which needs about {mebibytes} MiB more")]
    #[non_exhaustive]
    HostMemory {
        /// What it was wanted for.
        purpose: &'static str,
        /// An estimate.
        mebibytes: usize,
    },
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
    /// Fails if a step that needs about this many bytes would run out of them, and so abort the program.
    pub(crate) fn check_room(purpose: &'static str, bytes: usize) -> Result<(), Self> {
        if crate::memory::has_room(bytes) {
            return Ok(());
        }
        Err(Self::HostMemory {
            purpose,
            mebibytes: bytes.div_ceil(1 << 20),
        })
    }

    /// Whether trying again, on a fresh device, may work.
    pub(crate) fn may_pass(&self) -> bool {
        self.is_device_lost() || self.is_out_of_memory()
    }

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

/// Refuses a query whose parts cannot be combined.
pub(super) fn check(query: &crate::Query) -> Result<(), Error> {
    let conflict = query.conflict();
    conflict.map_or(Ok(()), |reason| Err(Error::Unsupported(reason.into())))
}

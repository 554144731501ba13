//! Why a save fails.

use std::io;
use std::path::PathBuf;

use crate::formats::error::shown;
use crate::scene::SceneError;

/// Why a scene could not be saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The file could not be written. One that was there stays as it was.
    #[error("cannot write {}: {cause}", shown(path))]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The caller's writer failed, and may hold a part of the file.
    #[error("cannot write the GLB: {0}")]
    Stream(io::Error),
    /// The file would be larger than GLB allows.
    #[error(
        "the GLB would take at least {bytes} bytes, and the format's limit is {limit} (4 GiB); \
         save fewer objects in each file"
    )]
    #[non_exhaustive]
    TooLarge {
        /// The size of the parts that were counted before the limit was passed.
        bytes: u64,
        /// The largest size of a GLB.
        limit: u64,
    },
    /// An object that was asked for is not in the scene, or the scene holds a value that glTF cannot.
    #[error("cannot save the scene: {0}")]
    Scene(#[from] SceneError),
}

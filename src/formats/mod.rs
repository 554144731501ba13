//! Turns model files into a [`Scene`]: glTF and GLB, OBJ with MTL, STL, PLY, MD2, IFC, STEP, FBX, 3MF, and point
//! clouds in LAS, LAZ, E57, PCD, XYZ and PTS. [`save()`] writes a scene as GLB.
//!
//! A file that is damaged gives a [`LoadError`] that names it and the place. Where the rest is usable it loads, and
//! the fault is listed in [`Scene::warnings`]. Nothing is ever fetched from a network.

// Some of what the readers share is used only by those that are optional.
#![cfg_attr(
    not(all(feature = "fbx", feature = "3mf", feature = "scans", feature = "ifc")),
    allow(dead_code)
)]

mod archive;
mod assembly;
mod axes;
mod blocks;
mod budget;
mod capacity;
mod detect;
mod encoding;
mod environment;
mod error;
#[cfg(feature = "fbx")]
mod fbx;
mod geometry;
mod gltf;
mod gzip;
#[cfg(feature = "ifc")]
mod ifc;
mod images;
mod isolated;
mod job;
mod kinds;
mod ktx2;
mod loader;
mod md2;
mod memory;
mod obj;
mod parallel;
mod ply;
mod polygon;
mod readers;
mod save;
#[cfg(feature = "scans")]
mod scans;
mod side_files;
mod source;
mod step;
mod stl;
mod text;
#[cfg(feature = "3mf")]
mod three_mf;
mod weld;

use std::path::Path;

pub use environment::load_environment;
pub use error::LoadError;
pub use kinds::EXTENSIONS;
pub use loader::Loader;
pub(crate) use loader::{add_bytes, add_md2_mesh};
#[cfg(feature = "cli")]
pub(crate) use readers::run_task;
pub use save::{SaveError, Saved, Saver, save};

use crate::scene::Scene;

/// The subcommand by which the `vkpick` command serves as a [helper](Loader::helper).
pub(crate) const HELPER_COMMAND: &str = "read-isolated";

/// Loads one model file. [`Loader`] has the options.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("sail.obj");
/// std::fs::write(&path, "o sail\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")?;
/// let scene = vkpick::formats::load(&path)?;
/// assert!(scene.find("sail").is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn load(path: impl AsRef<Path>) -> Result<Scene, LoadError> {
    Loader::new().load(&[path])
}

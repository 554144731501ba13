//! Turns model files into a [`Scene`]: glTF and GLB, OBJ with MTL, STL, PLY and MD2. [`save()`] writes a scene as GLB.
//!
//! A file that is damaged gives a [`LoadError`] that names it and the place. Where the rest is usable it loads, and
//! the fault is listed in [`Scene::warnings`]. Nothing is ever fetched from a network.

mod blocks;
mod budget;
mod capacity;
mod detect;
mod encoding;
mod error;
mod geometry;
mod gltf;
mod gzip;
mod images;
mod job;
mod loader;
mod md2;
mod memory;
mod obj;
mod parallel;
mod ply;
mod polygon;
mod save;
mod side_files;
mod source;
mod stl;
mod text;
mod weld;

use std::path::Path;

pub use error::LoadError;
pub use loader::Loader;
pub(crate) use loader::{add_bytes, add_md2_mesh};
pub use save::{SaveError, Saved, Saver, save};

use crate::scene::Scene;

/// The file name extensions of the formats that can be loaded, in lower case and without the dot.
pub const EXTENSIONS: &[&str] = &["glb", "gltf", "obj", "stl", "ply", "md2"];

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

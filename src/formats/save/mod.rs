//! Writes a scene as GLB.
//!
//! The file is planned first, as JSON and a list of arrays that still lie in the scene. So its size is known before
//! the first byte is written, and the geometry goes from the scene to the file without a copy in between.

mod animation;
mod binary;
mod cameras;
mod clips;
mod container;
mod error;
mod instancing;
mod keys;
mod layout;
mod materials;
mod meshes;
mod plan;
mod rigs;
mod skins;
mod source;
mod transform;
mod tree;
mod vertices;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

pub use error::SaveError;

use crate::query::ObjectId;
use crate::scene::Scene;

/// Saves a whole scene as GLB. [`Saver`] has the options.
///
/// ```
/// use vkpick::{demo, formats};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("teapots.glb");
/// formats::save(&demo::teapots(3)?, &path)?;
/// assert_eq!(formats::load(&path)?.object_count(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn save(scene: &Scene, path: impl AsRef<Path>) -> Result<Saved, SaveError> {
    Saver::new().save(scene, path)
}

/// Saves a scene, or some of its objects, as GLB: in its rest pose, with its clips.
///
/// ```
/// use vkpick::demo::{self, Demo};
/// use vkpick::formats::{Loader, Saver};
///
/// let gallery = demo::build(Demo::Gallery);
/// let teapot = gallery.find("Teapot").unwrap();
/// let mut glb = Vec::new();
/// let saved = Saver::new().objects(&[teapot]).write(&gallery, &mut glb)?;
/// assert_eq!(saved.objects, [teapot]);
/// assert_eq!(Loader::new().load_bytes("teapot.glb", &glb)?.object_count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Saver {
    objects: Option<Vec<ObjectId>>,
}

/// What went into a saved file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Saved {
    /// The objects in the file's order. Loading the file gives the first ID 1, the second ID 2, and so on.
    pub objects: Vec<ObjectId>,
    /// What glTF could not hold.
    pub warnings: Vec<String>,
    /// The file's size.
    pub bytes: u64,
}

impl Saver {
    /// Saves everything.
    pub fn new() -> Self {
        Self::default()
    }

    /// Saves only these objects, with the nodes above them and all that they use, and no cameras.
    pub fn objects(mut self, ids: &[ObjectId]) -> Self {
        self.objects = Some(ids.to_vec());
        self
    }

    /// Writes the file whole or not at all: after a failure, a file that was there stays as it was.
    /// A name that promises another model format, such as `a.obj`, is refused.
    pub fn save(&self, scene: &Scene, path: impl AsRef<Path>) -> Result<Saved, SaveError> {
        let path = path.as_ref();
        let in_file = |cause| SaveError::Write {
            path: path.into(),
            cause,
        };
        check_destination(path).map_err(in_file)?;
        let (glb, saved) = plan::plan(scene, self.objects.as_deref())?;
        replace(path, |file| glb.write(file)).map_err(in_file)?;
        Ok(saved)
    }

    /// Writes to any stream, which needs no buffer. If the scene is refused, nothing is written.
    pub fn write(&self, scene: &Scene, mut writer: impl Write) -> Result<Saved, SaveError> {
        let (glb, saved) = plan::plan(scene, self.objects.as_deref())?;
        glb.write(&mut writer).map_err(SaveError::Stream)?;
        Ok(saved)
    }
}

fn check_destination(path: &Path) -> io::Result<()> {
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_model = super::EXTENSIONS.iter().any(|&known| ending == known);
    let reason = if is_model && ending != "glb" {
        "scenes are saved as GLB, so end the name in .glb"
    } else if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        "it is not a regular file"
    } else {
        return Ok(());
    };
    Err(io::Error::new(io::ErrorKind::InvalidInput, reason))
}

/// Fills a new file beside `path`, and renames it once it is safely on the disk.
fn replace(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    // A link stays, and the file that it leads to is replaced.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    // Made like any other file, where a temporary one would be private to its owner.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(&path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    fill(file.as_file_mut())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

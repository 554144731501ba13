//! The loader's options, and the way from each file to its format's reader.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::capacity::{AskGpu, Capacity};
use super::detect::{Format, detect};
use super::encoding::Decoder;
use super::error::{LoadError, Result, shown};
use super::job::Job;
use super::side_files::SideFiles;
use super::source::{Source, Span};
use super::{gltf, gzip, md2, obj, ply, stl};
use crate::scene::{MeshId, Node, Scene};

/// Loads model files, with options.
///
/// ```
/// use std::ops::ControlFlow;
/// use vkpick::formats::Loader;
///
/// let loader = Loader::new().strict(true).on_progress(|fraction| {
///     eprintln!("{:.0}%", fraction * 100.0);
///     ControlFlow::Continue(())
/// });
/// let scene = loader.load_bytes("sail.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")?;
/// assert_eq!(scene.triangle_count(), 1);
/// # Ok::<(), vkpick::formats::LoadError>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Loader {
    scene: Option<usize>,
    skin: Option<PathBuf>,
    encoding: Option<String>,
    strict: bool,
    gpu_memory: Option<u64>,
    ask_gpu: Option<Arc<AskGpu>>,
    progress: Option<Arc<dyn Fn(f32) -> ControlFlow<()> + Send + Sync>>,
    side_file: Option<Arc<SideFileReport>>,
}

type SideFileReport = dyn Fn(&Path) + Send + Sync;

impl std::fmt::Debug for Loader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self {
            scene,
            skin,
            encoding,
            strict,
            gpu_memory,
            ..
        } = self;
        f.debug_struct("Loader")
            .field("scene", scene)
            .field("skin", skin)
            .field("encoding", encoding)
            .field("strict", strict)
            .field("gpu_memory", gpu_memory)
            .finish_non_exhaustive()
    }
}

impl Loader {
    /// A loader with the default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Loads this scene of each glTF file, counted from 0, instead of the file's default.
    pub fn scene(self, index: usize) -> Self {
        Self {
            scene: Some(index),
            ..self
        }
    }

    /// Dresses each MD2 model in this image instead of its own skin.
    pub fn skin(self, image: impl Into<PathBuf>) -> Self {
        Self {
            skin: Some(image.into()),
            ..self
        }
    }

    /// Reads text in this encoding, such as `gbk` or `windows-1251`, unless it has a byte-order mark. Without one, a
    /// name that is not UTF-8 is read as Windows-1252. An unknown label fails the load.
    pub fn encoding(self, label: impl Into<String>) -> Self {
        Self {
            encoding: Some(label.into()),
            ..self
        }
    }

    /// Whether a warning fails the load.
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Refuses files that cannot fit in a GPU of this many bytes, such as [`DeviceInfo::memory`](crate::DeviceInfo).
    ///
    /// The header of a PLY, binary STL or glTF file decides that, and the load ends with [`LoadError::TooLarge`] before
    /// the rest is read. Only vertices and triangles are counted, so a model that passes may still not fit.
    pub fn gpu_memory_limit(self, bytes: u64) -> Self {
        Self {
            gpu_memory: Some(bytes),
            ..self
        }
    }

    /// As [`Self::gpu_memory_limit`], for the device that an engine with these options will open. The device is asked
    /// only about large models, and while they load.
    #[cfg(feature = "cli")]
    pub(crate) fn for_device(self, options: &crate::Options) -> Self {
        let device = options.device.clone();
        Self {
            ask_gpu: Some(Arc::new(move || crate::gpu::memory_of(device.as_deref()))),
            ..self
        }
    }

    /// Calls `report` on the loading thread with the share of the work that is done, which rises from 0 to 1.
    /// If it returns `Break`, the load ends with [`LoadError::Cancelled`].
    pub fn on_progress(
        self,
        report: impl Fn(f32) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            progress: Some(Arc::new(report)),
            ..self
        }
    }

    /// Calls `report` with each side file that a load read or missed, even if the load fails.
    #[cfg(feature = "cli")]
    pub(crate) fn on_side_file(self, report: impl Fn(&Path) + Send + Sync + 'static) -> Self {
        Self {
            side_file: Some(Arc::new(report)),
            ..self
        }
    }

    /// Loads files into one scene, and numbers their objects in that order. If there are several, each one's nodes
    /// go under a node that has the file's name.
    pub fn load(&self, paths: &[impl AsRef<Path>]) -> Result<Scene, LoadError> {
        let mut scene = Scene::new();
        let capacity = self.capacity();
        for (index, path) in paths.iter().map(AsRef::as_ref).enumerate() {
            let report = |fraction| self.report((index as f32 + fraction) / paths.len() as f32);
            let first_mesh = scene.meshes.len();
            let job = Job::new(path, SideFiles::beside(Some(path)), &capacity, &report);
            self.run(&mut scene, job, |scene, job| {
                if paths.len() > 1 {
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    job.root = Some(scene.add_node(Node::named(&name))?);
                }
                self.read(scene, job, Source::open(path)?.span())?;
                scene.add_model(path, first_mesh);
                scene.add_inputs([path.to_owned()]);
                scene.add_inputs(job.side_files.existing());
                Ok(())
            })?;
        }
        Ok(scene)
    }

    /// Loads a file that is in memory. `name` stands for it in messages, and its extension tells the format where
    /// the contents do not. The file cannot make the loader read anything from disk: its side files count as missing.
    pub fn load_bytes(&self, name: &str, bytes: &[u8]) -> Result<Scene, LoadError> {
        let mut scene = Scene::new();
        self.add_bytes(&mut scene, name, bytes)?;
        scene.add_model(Path::new(name), 0);
        Ok(scene)
    }

    fn add_bytes(&self, scene: &mut Scene, name: &str, bytes: &[u8]) -> Result<(), LoadError> {
        self.run_in_memory(scene, name, |scene, job| {
            self.read(scene, job, Source::Memory(bytes.into()).span())
        })
    }

    fn run_in_memory<T>(
        &self,
        scene: &mut Scene,
        name: &str,
        work: impl FnOnce(&mut Scene, &mut Job) -> Result<T>,
    ) -> Result<T, LoadError> {
        let capacity = self.capacity();
        let report = |fraction| self.report(fraction);
        let job = Job::new(Path::new(name), SideFiles::beside(None), &capacity, &report);
        self.run(scene, job, work)
    }

    fn capacity(&self) -> Capacity {
        Capacity::new(self.gpu_memory, self.ask_gpu.clone())
    }

    /// Does one file's work, and puts the file's name on its error or its warnings.
    fn run<T>(
        &self,
        scene: &mut Scene,
        mut job: Job,
        work: impl FnOnce(&mut Scene, &mut Job) -> Result<T>,
    ) -> Result<T, LoadError> {
        let path = job.path;
        if let Some(label) = &self.encoding {
            job.set_decoder(Decoder::for_label(label).map_err(|fault| fault.in_file(path))?);
        }
        let done = job
            .progress(0.0..1.0, 0, 1)
            .and_then(|()| work(scene, &mut job));
        if let Some(report) = &self.side_file {
            job.side_files
                .consulted()
                .iter()
                .for_each(|path| report(path));
        }
        let done = done
            .and_then(|done| job.finish().map(|()| done))
            .map_err(|fault| fault.in_file(path))?;
        for warning in job.into_warnings() {
            if self.strict {
                return Err(LoadError::Strict {
                    path: path.to_owned(),
                    warning,
                });
            }
            scene.warn(format!("{}: {warning}", shown(path)));
        }
        Ok(done)
    }

    fn read(&self, scene: &mut Scene, job: &Job, file: Span) -> Result<()> {
        job.credit(file.len());
        if file.head(gzip::SIGNATURE.len())? == gzip::SIGNATURE {
            let unpacked = gzip::unpack(&file.read()?, &job.geometry)?;
            return self.read_unpacked(scene, job, Source::Memory(unpacked.into()).span());
        }
        self.read_unpacked(scene, job, file)
    }

    fn read_unpacked(&self, scene: &mut Scene, job: &Job, file: Span) -> Result<()> {
        match detect(job.file_name(), job.decoder, file)? {
            Format::Gltf => gltf::load(scene, job, file, self.scene),
            Format::Md2 => md2::load(scene, job, &file.read()?, self.skin.as_deref()),
            Format::Obj => obj::load(scene, job, file),
            Format::Stl => stl::load(scene, job, file),
            Format::Ply => ply::load(scene, job, file),
        }
    }

    fn report(&self, fraction: f32) -> ControlFlow<()> {
        self.progress
            .as_ref()
            .map_or(ControlFlow::Continue(()), |report| report(fraction))
    }
}

/// Adds a file that is in memory to a scene. If it fails, the scene may hold a part of it.
pub(crate) fn add_bytes(scene: &mut Scene, name: &str, bytes: &[u8]) -> Result<(), LoadError> {
    Loader::new().add_bytes(scene, name, bytes)
}

/// Adds an MD2 file as a mesh without an object, dressed in an image file. Both are in memory.
pub(crate) fn add_md2_mesh(
    scene: &mut Scene,
    name: &str,
    md2: &[u8],
    skin: &[u8],
) -> Result<MeshId, LoadError> {
    Loader::new().run_in_memory(scene, name, |scene, job| {
        md2::add_mesh(scene, job, md2, skin)
    })
}

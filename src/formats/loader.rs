//! The loader's options, and the steps that every file goes through.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::archive::{self, Archive, UNPACKING_SHARE, find_model};
use super::axes::{Axes, FirstOfFile, SharedAxes};
use super::capacity::{AskGpu, Capacity};
use super::detect::detect;
use super::encoding::Decoder;
use super::error::{Fault, LoadError, Result, Within, ensure, printable, shown};
use super::job::{Isolation, Job};
use super::kinds::{Format, foreign_format};
use super::readers::{self, Choices};
use super::side_files::SideFiles;
use super::source::{Source, Span};
use super::{gzip, md2};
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
    align: bool,
    isolation: Isolation,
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

    /// Whether to convert each file to the [unit](Scene::unit) and the [up axis](Scene::up) of the first that has them.
    /// A file that does not say stays as it is. One that is converted loses its cameras.
    pub fn align(self, align: bool) -> Self {
        Self { align, ..self }
    }

    /// Names the `vkpick` command, as a program and any arguments that lead to it. IFC and LAZ files are then read in a
    /// child process, with limits on its time and memory. Without one they are read on a thread, where a damaged file
    /// can abort the program, or keep a core busy after its load is cancelled.
    pub fn helper(mut self, command: impl IntoIterator<Item: Into<OsString>>) -> Self {
        self.isolation.helper = command.into_iter().map(Into::into).collect();
        self
    }

    /// How much of the processors' time a reader in a child process may take for one file. By default that is
    /// 3 seconds, and 100 more for each MiB.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.isolation.time_limit = Some(limit);
        self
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
    pub fn for_device(self, options: &crate::Options) -> Self {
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
    pub fn on_side_file(self, report: impl Fn(&Path) + Send + Sync + 'static) -> Self {
        Self {
            side_file: Some(Arc::new(report)),
            ..self
        }
    }

    /// Loads files into one scene, and numbers their objects in that order. If there are several, each one's nodes
    /// go under a node that has the file's name. A folder or a ZIP archive stands for the one model in it.
    pub fn load(&self, paths: &[impl AsRef<Path>]) -> Result<Scene, LoadError> {
        let mut scene = Scene::new();
        let capacity = self.capacity();
        let mut axes = SharedAxes::default();
        for (index, named) in paths.iter().map(AsRef::as_ref).enumerate() {
            let report = |fraction| self.report((index as f32 + fraction) / paths.len() as f32);
            let path = &match named.is_dir() {
                true => model_in(named)?,
                false => named.to_owned(),
            };
            let source = Source::open(path).map_err(|fault| fault.in_file(path))?;
            let first_mesh = scene.meshes.len();
            let first = FirstOfFile::next_in(&scene);
            let mut job = Job::new(path, SideFiles::beside(Some(path)), &capacity, &report);
            job.opened = Some((path, &source));
            self.run(&mut scene, job, |scene, job| {
                if paths.len() > 1 {
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    job.root = Some(scene.add_node(Node::named(&name))?);
                }
                self.read(scene, job, source.span())?;
                axes.add(scene, (path, job.axes()), first, self.align)?;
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
        let axes = self.add_bytes(&mut scene, name, bytes)?;
        (scene.unit, scene.up) = (axes.unit, axes.up);
        scene.add_model(Path::new(name), 0);
        Ok(scene)
    }

    fn add_bytes(&self, scene: &mut Scene, name: &str, bytes: &[u8]) -> Result<Axes, LoadError> {
        self.run_in_memory(scene, name, |scene, job| {
            self.read(scene, job, Source::Memory(bytes.into()).span())?;
            Ok(job.axes())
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
        job.isolation = self.isolation.clone();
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
        if file.head(archive::SIGNATURE.len())? == archive::SIGNATURE {
            return self.read_archive(scene, job, file);
        }
        let format = detect(job.file_name(), job.decoder, file)?;
        let choices = Choices {
            scene: self.scene,
            skin: self.skin.as_deref(),
        };
        readers::read(scene, job, format, file, choices)
    }

    fn read_archive(&self, scene: &mut Scene, job: &Job, file: Span) -> Result<()> {
        if let Some(advice) = foreign_format(job.file_name()) {
            return Err(Fault::Unsupported(format!("it is {advice}")));
        }
        let mut archive = Archive::open(file)?;
        if archive.is_3mf() || Format::of_name(job.file_name()) == Some(Format::ThreeMf) {
            return readers::read_3mf(scene, job, archive);
        }
        ensure!(!job.is_unpacked, Unsupported: "it is an archive within an archive: unpack the outer one first");
        let folder = archive.unpack(job)?;
        let path = find_model(folder.path(), "the archive")?;
        let name = path.strip_prefix(folder.path()).unwrap_or(&path);
        let source = Source::open(&path)?;
        let report = |done: f32| match job
            .progress(0.0..UNPACKING_SHARE + (1.0 - UNPACKING_SHARE) * done, 1, 1)
            .and_then(|()| job.check_cancelled())
        {
            Err(Fault::Cancelled) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        };
        let mut inner = Job::new(
            name,
            SideFiles::within(folder.path(), &path)?,
            job.capacity,
            &report,
        );
        inner.credit(file.len());
        inner.is_unpacked = true;
        inner.opened = Some((&path, &source));
        inner.root = job.root;
        inner.isolation = job.isolation.clone();
        inner.set_decoder(job.decoder);
        self.read(scene, &inner, source.span())
            .within(|| name.display())?;
        job.set_axes(inner.axes().unit, inner.axes().up);
        for warning in inner.into_warnings() {
            job.warn(format_args!("{}: {warning}", name.display()));
        }
        Ok(())
    }

    fn report(&self, fraction: f32) -> ControlFlow<()> {
        self.progress
            .as_ref()
            .map_or(ControlFlow::Continue(()), |report| report(fraction))
    }
}

/// A folder that does not stand for one model cannot be read at all.
fn model_in(folder: &Path) -> Result<PathBuf, LoadError> {
    find_model(folder, "the folder").map_err(|fault| {
        let error = std::io::Error::new(
            std::io::ErrorKind::InvalidInput,
            printable(&fault.to_string()),
        );
        Fault::Io(error).in_file(folder)
    })
}

/// Adds a file that is in memory to a scene. If it fails, the scene may hold a part of it.
pub(crate) fn add_bytes(scene: &mut Scene, name: &str, bytes: &[u8]) -> Result<(), LoadError> {
    Loader::new().add_bytes(scene, name, bytes).map(drop)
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

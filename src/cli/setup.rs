//! The options of every command that takes a scene, and the engine that they describe.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::exit::usage;
use super::progress;
use crate::formats::Loader;
use crate::options::shot::Shot;
use crate::options::source::Source;
use crate::options::style::Style;
use crate::review::{self, Opened, Review};
use crate::scene::Scene;
use crate::{Engine, Method, Options, Query, SelectMode};

#[derive(Clone, clap::Args)]
pub(super) struct Setup {
    #[command(flatten)]
    pub source: Source,
    /// Start from this one of a .vkpick file's saved views
    #[arg(long, value_name = "NAME", requires = "files")]
    saved_view: Option<String>,
    #[command(flatten)]
    pub shot: Shot,
    #[command(flatten)]
    device: Device,
    /// The scene file, if that is what the command line names. Its models and options are then in the fields above.
    #[arg(skip)]
    pub scene_file: Option<(PathBuf, Review)>,
    /// Its size is that of the picture, whereas `--size` gives the viewer that of its window.
    #[arg(skip)]
    pub has_size_from_file: bool,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Vulkan")]
struct Device {
    /// The device's number, or part of its name, as `vkpick devices` lists them
    #[arg(long, value_name = "N|NAME")]
    device: Option<String>,
    /// Run under the validation layer, and fail on any error or leak
    #[arg(long)]
    validate: bool,
    /// Pick as devices without 64-bit atomics do; the answers are the same
    #[arg(long)]
    no_atomics64: bool,
    /// Filter textures as devices without descriptor indexing do; no ID changes
    #[arg(long)]
    no_samplers: bool,
    /// Draw every triangle of every frame; no ID changes
    #[arg(long)]
    no_frame_culling: bool,
    /// Who rasterises; by default, what suits the device; no ID changes
    #[arg(long, value_enum)]
    raster: Option<Raster>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Raster {
    /// Compute shaders for everything
    Compute,
    /// Compute shaders for small triangles, and the hardware rasteriser for large ones
    Hardware,
    /// The CPU for opaque triangles, and as `hardware` for the rest
    Cpu,
}

impl Setup {
    /// If the scene is a scene file, takes from it all that the command line leaves open.
    pub fn read_scene_file(&mut self, style: Option<&mut Style>) -> Result<()> {
        let path = match self.source.files.as_slice() {
            [path] if review::is_review(path) => path.clone(),
            files if files.iter().any(|file| review::is_review(file)) => {
                return Err(usage(
                    "a .vkpick file names its own models, so give it alone",
                ));
            }
            _ if self.saved_view.is_some() => {
                return Err(usage("--saved-view needs a .vkpick file"));
            }
            _ => return Ok(()),
        };
        let mut review = review::read(&path)?;
        if let Some(name) = &self.saved_view {
            review
                .use_saved_view(name)
                .with_context(|| path.display().to_string())?;
        }
        if let Some(style) = style {
            *style = style.clone().or(&review.style());
            style.sky = style.sky.filter(|_| self.shot.up.is_none());
        }
        self.source = self.source.clone().or(review.source());
        self.has_size_from_file = self.shot.size.is_none();
        self.shot = self.shot.clone().or(&review.view.shot);
        self.scene_file = Some((path, review));
        Ok(())
    }

    /// The scene and its view, with all else that a scene file holds.
    pub fn review(&self) -> Review {
        let mut review = self
            .scene_file
            .as_ref()
            .map(|(_, review)| review.clone())
            .unwrap_or_default();
        review.set_source(self.source.clone());
        review.view.shot = self.shot.clone();
        review
    }

    /// The files that these options name, and those that loading `scene` led to.
    pub fn inputs<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = &'a Path> {
        let scene_file = self.scene_file.iter().map(|(path, _)| path.as_path());
        self.source.inputs(scene).chain(scene_file)
    }

    pub fn check(&self) -> Result<()> {
        self.source.check().map_err(usage)?;
        self.shot.check().map_err(usage)
    }

    /// Refuses a query that cannot work, before any time is spent on loading.
    pub fn check_query(&self, query: &Query) -> Result<()> {
        if self.source.flock && query.method.runs_on_cpu() {
            return Err(usage(format!(
                "a flock's positions live on the GPU, where {} cannot see them",
                query.method
            )));
        }
        if self.source.flock && query.reads_geometry() {
            return Err(usage(
                "a flock's positions live on the GPU, so only its visible elements can be picked, without snapping",
            ));
        }
        query.conflict().map_or(Ok(()), |reason| Err(usage(reason)))
    }

    pub fn options(&self) -> Options {
        let Device {
            device,
            validate,
            no_atomics64,
            no_samplers,
            no_frame_culling,
            raster,
        } = self.device.clone();
        Options {
            device,
            validate,
            atomics64: !no_atomics64,
            samplers: !no_samplers,
            frame_culling: !no_frame_culling,
            cpu_culling: raster.map(|raster| raster == Raster::Cpu),
            hardware_raster: raster.map(|raster| raster != Raster::Compute),
            ..Options::default()
        }
    }

    /// The loader for a scene that this method will pick in. If that uses Vulkan, it refuses what the device cannot hold.
    pub fn loader(&self, method: Method) -> Loader {
        let loader = self.source.loader();
        if method.runs_on_cpu() {
            return loader;
        }
        loader.for_device(&self.options())
    }

    /// The scene, loaded and posed.
    pub fn scene(&self, loader: Loader) -> Result<Scene> {
        self.check()?;
        Ok(self.open(loader)?.scene)
    }

    /// As [`Self::scene`], with the rest of a scene file. It does not check the options.
    pub fn open(&self, loader: Loader) -> Result<Opened> {
        let loaded = self.source.load(progress::shown(loader))?;
        let mut opened = review::open(self.review(), loaded).with_context(|| self.source.name())?;
        self.shot
            .pose(&mut opened.scene)
            .with_context(|| self.source.name())?;
        Ok(opened)
    }

    pub fn engine(&self, method: Method) -> Result<Engine> {
        self.check()?;
        let opened = self.open(self.loader(method))?;
        let mut engine = self.engine_for(opened.scene, self.options())?;
        engine.select(SelectMode::Replace, &opened.selected);
        Ok(engine)
    }

    pub fn engine_for(&self, scene: Scene, options: Options) -> Result<Engine> {
        let view = self.shot.view(&scene).with_context(|| self.source.name())?;
        Ok(Engine::with_view(scene, options, Some(view)))
    }
}

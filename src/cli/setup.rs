//! The options of every command that takes a scene, and the engine that they describe.

use anyhow::{Context, Result};

use super::exit::usage;
use super::shot::Shot;
use super::source::Source;
use crate::formats::Loader;
use crate::scene::Scene;
use crate::{Engine, Method, Options, Query};

#[derive(Clone, clap::Args)]
pub(super) struct Setup {
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub shot: Shot,
    #[command(flatten)]
    device: Device,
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
    pub fn check(&self) -> Result<()> {
        self.source.check()?;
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
        self.prepare(self.source.load(loader)?)
    }

    /// Applies every option that changes a scene to one that was just loaded.
    pub fn prepare(&self, loaded: Scene) -> Result<Scene> {
        let mut scene = self
            .source
            .complete(loaded)
            .with_context(|| self.source.name())?;
        self.shot
            .pose(&mut scene)
            .with_context(|| self.source.name())?;
        Ok(scene)
    }

    pub fn engine(&self, method: Method) -> Result<Engine> {
        self.engine_for(self.scene(self.loader(method))?, self.options())
    }

    pub fn engine_for(&self, scene: Scene, options: Options) -> Result<Engine> {
        let view = self.shot.view(&scene).with_context(|| self.source.name())?;
        Ok(Engine::with_view(scene, options, Some(view)))
    }
}

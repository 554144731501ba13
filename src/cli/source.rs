//! The options that say which scene to open.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;

use super::exit::usage;
use super::{progress, values};
use crate::demo::{self, Demo};
use crate::formats::Loader;
use crate::scene::{MAX_OBJECTS, MAX_POINT_SIZE, Scene};

/// How to start this program again, for the readers that run in a child process.
pub(super) static OWN_COMMAND: OnceLock<Vec<OsString>> = OnceLock::new();

/// A loader without any of the options.
pub(super) fn plain_loader() -> Loader {
    Loader::new().helper(OWN_COMMAND.get().into_iter().flatten())
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Scene")]
pub(super) struct Source {
    /// Files that make one scene: glTF, OBJ, STL, PLY, MD2, IFC, STEP, FBX, 3MF, LAS, E57, PCD or XYZ, or a zip or folder with one
    #[arg(value_name = "FILE", help_heading = None)]
    pub files: Vec<PathBuf>,
    /// A built-in scene instead of files [default: gallery]
    #[arg(long, value_name = "NAME", value_parser = values::demo(), conflicts_with_all = ["files", "scene", "skin"])]
    demo: Option<Demo>,
    /// How many creatures, teapots, or copies of the files to make a crowd of
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_OBJECTS as i64))]
    pub count: Option<u32>,
    /// Walk the crowd about on the GPU, over hills
    #[arg(long)]
    pub flock: bool,
    /// Which of a glTF file's scenes to load, counted from 0
    #[arg(long, value_name = "N", requires = "files")]
    scene: Option<usize>,
    /// The image to dress MD2 models in
    #[arg(long, value_name = "IMAGE", requires = "files")]
    skin: Option<PathBuf>,
    /// The code page of old files' text, such as gbk or windows-1251 [default: UTF-8, else windows-1252]
    #[arg(long, value_name = "LABEL", value_parser = values::encoding, requires = "files")]
    encoding: Option<String>,
    /// Glass is hit where its alpha is at least this [default: 0.01]
    #[arg(long, value_name = "A", value_parser = values::fraction, allow_negative_numbers = true)]
    min_alpha: Option<f32>,
    /// How many pixels wide points are drawn and picked [default: 3]
    #[arg(long, value_name = "PX", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_POINT_SIZE)))]
    point_size: Option<u32>,
    /// Convert the files to the unit and the up axis of the first
    #[arg(long, requires = "files")]
    align: bool,
    /// The processor time that reading an IFC, STEP or LAZ file may take [default: 3, and 100 for each MiB]
    #[arg(long, value_name = "SECONDS", value_parser = values::duration, allow_negative_numbers = true, requires = "files")]
    time_limit: Option<Duration>,
    /// Fail on any loading warning
    #[arg(long)]
    strict: bool,
}

impl Source {
    /// The built-in scene, unless there are files.
    pub fn demo(&self) -> Option<Demo> {
        let implied = if self.count.is_some() || self.flock {
            Demo::Crowd
        } else {
            Demo::Gallery
        };
        self.files.is_empty().then(|| self.demo.unwrap_or(implied))
    }

    pub fn is_crowd(&self) -> bool {
        self.demo()
            .map_or(self.count.is_some(), |demo| demo == Demo::Crowd)
    }

    pub fn check(&self) -> Result<()> {
        if self.flock && !self.is_crowd() {
            return Err(usage(
                "--flock needs a crowd: use --demo crowd, or a file with --count",
            ));
        }
        if self.count.is_some() && self.demo() == Some(Demo::Gallery) {
            return Err(usage(
                "the gallery has no --count: use --demo crowd, --demo teapots or a file",
            ));
        }
        Ok(())
    }

    /// What to call the scene in a message.
    pub fn name(&self) -> String {
        match self.demo() {
            Some(demo) => format!("the {} demo", demo.name()),
            None => self
                .files
                .iter()
                .map(|file| file.display().to_string())
                .collect::<Vec<_>>()
                .join(", "),
        }
    }

    /// The files that these options name, and those that loading `scene` led to.
    pub fn inputs<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = &'a Path> {
        let named = self.files.iter().chain(&self.skin);
        named.map(PathBuf::as_path).chain(scene.inputs())
    }

    pub fn loader(&self) -> Loader {
        let mut loader = plain_loader().strict(self.strict).align(self.align);
        if let Some(limit) = self.time_limit {
            loader = loader.time_limit(limit);
        }
        if let Some(scene) = self.scene {
            loader = loader.scene(scene);
        }
        if let Some(skin) = &self.skin {
            loader = loader.skin(skin);
        }
        if let Some(label) = &self.encoding {
            loader = loader.encoding(label);
        }
        loader
    }

    /// Builds the demo, or reads the files and prints their warnings. [`Self::complete`] comes next.
    pub fn load(&self, loader: Loader) -> Result<Scene> {
        let scene = match self.demo() {
            Some(Demo::Crowd) => demo::crowd(self.count.unwrap_or(demo::CROWD_COUNT), self.flock)?,
            Some(Demo::Teapots) => demo::teapots(self.count.unwrap_or(demo::TEAPOT_COUNT))?,
            Some(other) => demo::try_build(other)?,
            None => progress::load(loader, &self.files)?,
        };
        scene
            .warnings()
            .iter()
            .for_each(|warning| log::warn!("{warning}"));
        Ok(scene)
    }

    /// Applies the options that the loader does not know.
    pub fn complete(&self, mut scene: Scene) -> Result<Scene> {
        if let Some(count) = self.count.filter(|_| !self.files.is_empty()) {
            scene = demo::crowd_of(scene, count, self.flock)?;
        }
        if let Some(alpha) = self.min_alpha {
            scene.set_min_alpha(alpha)?;
        }
        if let Some(pixels) = self.point_size {
            scene.set_point_size(pixels)?;
        }
        Ok(scene)
    }

    /// The options, but for the files, that open this scene again.
    pub fn arguments(&self) -> Vec<String> {
        let valued = [
            ("--demo", self.demo().map(|demo| demo.name().to_owned())),
            ("--count", self.count.map(|count| count.to_string())),
            ("--scene", self.scene.map(|scene| scene.to_string())),
            (
                "--skin",
                self.skin.as_ref().map(|skin| skin.display().to_string()),
            ),
            ("--encoding", self.encoding.clone()),
            (
                "--time-limit",
                self.time_limit.map(|limit| limit.as_secs_f64().to_string()),
            ),
            ("--min-alpha", self.min_alpha.map(|alpha| alpha.to_string())),
        ];
        let valued = valued
            .into_iter()
            .filter_map(|(option, value)| Some([option.to_owned(), value?]))
            .flatten();
        valued
            .chain(self.flock.then(|| "--flock".to_owned()))
            .chain(self.align.then(|| "--align".to_owned()))
            .collect()
    }
}

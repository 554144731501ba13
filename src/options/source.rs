//! The options that say which scene to open.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{as_text, values};
use vkpick::demo::{self, Demo};
use vkpick::formats::Loader;
use vkpick::scene::{MAX_OBJECTS, MAX_POINT_SIZE, Scene};

/// How to start this program again, for the readers that run in a child process.
pub static OWN_COMMAND: OnceLock<Vec<OsString>> = OnceLock::new();

#[derive(Clone, Debug, Default, PartialEq, clap::Args, Deserialize, Serialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Scene")]
pub struct Source {
    /// Files that make one scene: glTF, OBJ, STL, PLY, MD2, IFC, STEP, FBX, 3MF, LAS, E57, PCD or XYZ, or a zip or folder with one; or one .vkpick file
    #[arg(value_name = "FILE", help_heading = None)]
    #[serde(skip)]
    pub files: Vec<PathBuf>,
    /// A built-in scene instead of files [default: gallery]
    #[arg(long, value_name = "NAME", value_parser = values::demo(), conflicts_with_all = ["files", "scene", "skin"])]
    #[serde(with = "as_text")]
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
    pub skin: Option<PathBuf>,
    /// The code page of old files' text, such as gbk or windows-1251 [default: UTF-8, else windows-1252]
    #[arg(long, value_name = "LABEL", value_parser = values::encoding, requires = "files")]
    encoding: Option<String>,
    /// Glass is hit where its alpha is at least this [default: 0.01]
    #[arg(long, value_name = "A", value_parser = values::fraction, allow_negative_numbers = true)]
    min_alpha: Option<f32>,
    /// How many pixels wide points are drawn and picked [default: 3]
    #[arg(long, value_name = "PX", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_POINT_SIZE)))]
    pub point_size: Option<u32>,
    /// Convert the files to the unit and the up axis of the first
    #[arg(long, requires = "files")]
    pub align: bool,
    /// The processor time that reading an IFC, STEP or LAZ file may take [default: 3, and 100 for each MiB]
    #[arg(long, value_name = "SECONDS", value_parser = values::duration, allow_negative_numbers = true, requires = "files")]
    #[serde(skip)]
    time_limit: Option<Duration>,
    /// Fail on any loading warning
    #[arg(long)]
    #[serde(skip)]
    pub strict: bool,
}

impl Source {
    /// The files of `base`, with its options where these say nothing.
    pub fn or(self, base: Self) -> Self {
        Self {
            files: base.files,
            demo: base.demo,
            count: self.count.or(base.count),
            flock: self.flock || base.flock,
            scene: self.scene.or(base.scene),
            skin: self.skin.or(base.skin),
            encoding: self.encoding.or(base.encoding),
            min_alpha: self.min_alpha.or(base.min_alpha),
            point_size: self.point_size.or(base.point_size),
            align: self.align || base.align,
            time_limit: self.time_limit,
            strict: self.strict,
        }
    }

    /// The same scene, with a demo that is only implied spelled out.
    pub fn explicit(self) -> Self {
        Self {
            demo: self.demo(),
            ..self
        }
    }

    pub fn names_demo(&self) -> bool {
        self.demo.is_some()
    }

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
        ensure!(
            !self.flock || self.is_crowd(),
            "--flock needs a crowd: use --demo crowd, or a file with --count"
        );
        ensure!(
            self.count.is_none() || self.demo() != Some(Demo::Gallery),
            "the gallery has no --count: use --demo crowd, --demo teapots or a file"
        );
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
        let mut loader = Loader::new()
            .helper(OWN_COMMAND.get().into_iter().flatten())
            .strict(self.strict)
            .align(self.align);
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
        let scene = match (self.demo(), self.count) {
            (Some(Demo::Crowd), count) => {
                demo::crowd(count.unwrap_or(demo::CROWD_COUNT), self.flock)?
            }
            (Some(Demo::Teapots), Some(count)) => demo::teapots(count)?,
            (Some(other), _) => demo::try_build(other)?,
            (None, _) => loader.load(&self.files)?,
        };
        for warning in scene.warnings() {
            log::warn!("{warning}");
        }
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
}

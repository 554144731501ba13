//! The outputs of `render`: their options, their names and their contents.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::masks::{self, Gray16};
use crate::cli::exit::usage;
use crate::options::values;
use crate::report::{Claims, Contents, Format, Group, check_place, is_stream};
use crate::{Image, Outputs, Rendered};

const PLACEHOLDER: &str = "{view}";

#[derive(clap::Args)]
#[group(required = true)]
pub(super) struct Files {
    /// The shaded picture
    #[arg(short, long, value_name = "FILE.png")]
    pub output: Option<PathBuf>,
    /// The object ID at each pixel, or 0: uint32, height x width, or a 16-bit PNG
    #[arg(long, value_name = "FILE.npy|png")]
    ids: Option<PathBuf>,
    /// The distance along the view axis, or inf: float32, height x width, or a 16-bit PNG
    #[arg(long, value_name = "FILE.npy|png")]
    depth: Option<PathBuf>,
    /// For a PNG of depths: store each times S, such as 1000 for millimetres from metres; 0 is nothing
    #[arg(long, value_name = "S", value_parser = values::positive, allow_negative_numbers = true, requires = "depth")]
    depth_scale: Option<f64>,
    /// The normal in world space, or zeros: float32, height x width x 3
    #[arg(long, value_name = "FILE.npy")]
    normals: Option<PathBuf>,
    /// The point in world space, or zeros: float32, height x width x 3
    #[arg(long, value_name = "FILE.npy")]
    positions: Option<PathBuf>,
    /// The number of the triangle, line segment or point, or 4294967295: uint32, height x width
    #[arg(long, value_name = "FILE.npy")]
    elements: Option<PathBuf>,
    /// The weights of the triangle's corners, or zeros: float32, height x width x 3
    #[arg(long, value_name = "FILE.npy")]
    barycentrics: Option<PathBuf>,
    /// The texture coordinates, or zeros: float32, height x width x 2
    #[arg(long, value_name = "FILE.npy")]
    uvs: Option<PathBuf>,
    /// Each visible object, with its pixel count and bounding box
    #[arg(long, value_name = "FILE.json")]
    objects: Option<PathBuf>,
}

#[derive(Clone, Copy)]
enum Kind {
    Picture,
    Ids,
    IdImage,
    Depth,
    DepthImage { scale: f64 },
    Normals,
    Positions,
    Elements,
    Barycentrics,
    Uvs,
    Objects,
}

impl Kind {
    fn format(self) -> Format {
        match self {
            Self::Picture | Self::IdImage | Self::DepthImage { .. } => Format::Png,
            Self::Objects => Format::Json,
            _ => Format::Npy,
        }
    }

    fn contents<'a>(self, view: Rendered<'a>) -> Result<Contents<'a>> {
        let size = view.size;
        Ok(match self {
            Self::Picture => Box::new(move |out| {
                let rgba = view.color.as_flattened().to_vec();
                Image { size, rgba }.write_png(out)
            }),
            Self::Ids => masks::npy(size, view.ids),
            Self::IdImage => Gray16::of_ids(size, view.ids)?.png(),
            Self::Depth => masks::npy(size, view.depth),
            Self::DepthImage { scale } => Gray16::of_depths(size, view.depth, scale)?.png(),
            Self::Normals => masks::npy(size, view.normals.as_flattened()),
            Self::Positions => masks::npy(size, view.positions.as_flattened()),
            Self::Elements => masks::npy(size, view.elements),
            Self::Barycentrics => masks::npy(size, view.barycentrics.as_flattened()),
            Self::Uvs => masks::npy(size, view.uvs.as_flattened()),
            Self::Objects => masks::objects(view),
        })
    }
}

impl Files {
    /// Those that are asked for. Their names are patterns, which may hold `{view}`.
    fn wanted(&self) -> impl Iterator<Item = (&Path, Kind)> {
        let ids = match &self.ids {
            Some(path) if is_png(path) => Kind::IdImage,
            _ => Kind::Ids,
        };
        let depth = match self.depth_scale {
            Some(scale) => Kind::DepthImage { scale },
            None => Kind::Depth,
        };
        let all = [
            (&self.output, Kind::Picture),
            (&self.ids, ids),
            (&self.depth, depth),
            (&self.normals, Kind::Normals),
            (&self.positions, Kind::Positions),
            (&self.elements, Kind::Elements),
            (&self.barycentrics, Kind::Barycentrics),
            (&self.uvs, Kind::Uvs),
            (&self.objects, Kind::Objects),
        ];
        all.into_iter()
            .filter_map(|(path, kind)| Some((path.as_deref()?, kind)))
    }

    pub fn patterns(&self) -> impl Iterator<Item = &Path> {
        self.wanted().map(|(pattern, _)| pattern)
    }

    /// What the engine must make for them.
    pub fn outputs(&self) -> Outputs {
        Outputs {
            color: self.output.is_some(),
            ids: self.ids.is_some(),
            depth: self.depth.is_some(),
            normals: self.normals.is_some(),
            positions: self.positions.is_some(),
            elements: self.elements.is_some(),
            barycentrics: self.barycentrics.is_some(),
            uvs: self.uvs.is_some(),
            coverage: self.objects.is_some(),
        }
    }

    /// Checks all that can be known before the scene is loaded.
    pub fn check(&self, mut claims: Claims) -> Result<()> {
        let extension = self.output.as_deref().and_then(Path::extension);
        if let Some(other) = extension.filter(|extension| !extension.eq_ignore_ascii_case("png")) {
            return Err(usage(format!(
                "-o writes a PNG file, so its name cannot end in .{}",
                other.display()
            )));
        }
        if self.depth.as_deref().is_some_and(is_png) && self.depth_scale.is_none() {
            return Err(usage(
                "a PNG holds whole numbers: give --depth-scale, such as 1000 for millimetres from metres, or end the name in .npy",
            ));
        }
        for (pattern, kind) in self.wanted() {
            claims.claim(pattern)?;
            kind.format().check_name(pattern)?;
            if !has_numbered_folder(pattern) {
                check_place(pattern)?;
            }
        }
        Ok(())
    }

    /// Refuses to let a second view overwrite the first.
    pub fn check_count(&self, views: u64) -> Result<()> {
        let overwritten = |path: &&Path| views == 2 && !is_numbered(path) && !is_stream(path);
        match self.patterns().find(overwritten) {
            Some(path) => Err(usage(format!(
                "each view would overwrite {}: put {{view}} in its name",
                path.display()
            ))),
            None => Ok(()),
        }
    }

    /// Where a script reads its lines of JSON: the stream of `--objects`, else standard output if that is free.
    pub fn answer_stream(&self) -> Option<&Path> {
        let objects = self.objects.as_deref().filter(|path| is_stream(path));
        let is_free = !self.patterns().any(is_stream);
        objects.or(is_free.then_some(Path::new("-")))
    }

    pub fn claim(&self, claims: &mut Claims, number: usize) -> Result<()> {
        for pattern in self.patterns() {
            claims.claim(&path_for(pattern, number))?;
        }
        Ok(())
    }

    /// All that is written for the view with this number.
    pub fn group<'a>(&self, view: Rendered<'a>, number: usize) -> Result<Group<'a>> {
        let output = |(pattern, kind): (&Path, Kind)| {
            let path = path_for(pattern, number);
            let contents = kind
                .contents(view)
                .with_context(|| format!("cannot write {}", path.display()))?;
            if has_numbered_folder(pattern)
                && let Some(folder) = path.parent()
            {
                std::fs::create_dir_all(folder)
                    .with_context(|| format!("cannot create {}", folder.display()))?;
            }
            Ok((path, contents))
        };
        self.wanted().map(output).collect()
    }
}

fn is_png(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("png"))
}

fn is_numbered(path: &Path) -> bool {
    path.to_str().is_some_and(|name| name.contains(PLACEHOLDER))
}

fn has_numbered_folder(pattern: &Path) -> bool {
    pattern.parent().is_some_and(is_numbered)
}

/// The path of one view's file.
fn path_for(pattern: &Path, number: usize) -> PathBuf {
    match pattern.to_str() {
        Some(text) => text.replace(PLACEHOLDER, &number.to_string()).into(),
        None => pattern.into(),
    }
}

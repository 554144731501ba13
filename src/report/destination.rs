//! Decides whether a result may be written to a path: it must replace no input and no other result, and must be what
//! its name says.

use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};

/// Why a path will not do for a result, whatever the state of the disk.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("{} is used twice: it is an input, so no output may replace it", .0.display())]
    Input(PathBuf),
    #[error("{} is named twice: each output needs a file of its own", .0.display())]
    Output(PathBuf),
    #[error("{} would hold {}, which its name does not say: end it in .{}", .0.display(), .1.name(), .1.endings()[0])]
    Misnamed(PathBuf, Format),
}

/// A format that results are written in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Png,
    Npy,
    Json,
    Csv,
    Svg,
}

/// Endings by which other programs choose a reader. Any other ending, such as `.bin` or `.out`, promises nothing.
const KNOWN_ENDINGS: &str = "\
    avif bmp dds exr gif hdr heic jpeg jpg ktx ktx2 pcx pfm pgm png ppm psd svg tga tif tiff webp \
    csv h5 hdf5 htm html json jsonl mat ndjson npy npz parquet pdf pkl pt toml tsv txt xls xlsx xml yaml yml \
    3mf dae e57 fbx glb gltf ifc las laz md2 mtl obj pcd ply step stl stp usd usdz vkpick xyz \
    7z bz2 gz tar xz zip zst";

impl Format {
    fn name(self) -> &'static str {
        match self {
            Self::Png => "a PNG image",
            Self::Npy => "a NumPy array",
            Self::Json => "JSON",
            Self::Csv => "CSV",
            Self::Svg => "an SVG image",
        }
    }

    /// The endings that are true of it, the usual one first.
    fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Png => &["png"],
            Self::Npy => &["npy"],
            Self::Json => &["json", "jsonl", "ndjson", "txt"],
            Self::Csv => &["csv", "txt"],
            Self::Svg => &["svg", "xml", "txt"],
        }
    }

    /// Refuses a name whose ending promises another format.
    pub fn check_name(self, path: &Path) -> Result<(), Refusal> {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        let is_known = KNOWN_ENDINGS.split(' ').any(|known| ending == known);
        let is_true = self.endings().iter().any(|&own| ending == own);
        if is_known && !is_true {
            return Err(Refusal::Misnamed(path.into(), self));
        }
        Ok(())
    }
}

/// The files that a run reads and writes, each by the one path that all of its names lead to.
pub(crate) struct Claims {
    inputs: HashSet<PathBuf>,
    outputs: HashSet<PathBuf>,
    /// Remembered, since thousands of views a second may go to one.
    streams: HashSet<PathBuf>,
}

impl Claims {
    /// `-` is standard input, which the shell may have opened on a file.
    pub fn reading(inputs: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        let file_of = |input: &Path| {
            if input == "-" {
                resolved(Path::new("/dev/stdin"))
            } else {
                resolved(input)
            }
        };
        let inputs = inputs.into_iter().map(|input| file_of(input.as_ref()));
        Self {
            inputs: inputs.collect(),
            outputs: HashSet::new(),
            streams: HashSet::new(),
        }
    }

    /// Whether a path that has been claimed is a stream.
    pub(super) fn is_stream(&self, output: &Path) -> bool {
        self.streams.contains(output)
    }

    /// Reserves a file for one output. Any number of outputs may share a stream.
    pub fn claim(&mut self, output: &Path) -> Result<(), Refusal> {
        if self.is_stream(output) {
            return Ok(());
        }
        if is_stream(output) {
            self.streams.insert(output.into());
            return Ok(());
        }
        let file = resolved(output);
        if self.inputs.contains(&file) {
            return Err(Refusal::Input(output.into()));
        }
        let is_first = self.outputs.insert(file);
        if !is_first {
            return Err(Refusal::Output(output.into()));
        }
        Ok(())
    }
}

/// Whether the path is standard output, a pipe or a device, which is written to rather than replaced.
pub(crate) fn is_stream(path: &Path) -> bool {
    let names_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd"]
        .iter()
        .any(|name| path.starts_with(name));
    path == "-"
        || names_descriptor
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Finds the usual reasons why a file cannot be written, before the work of making it.
pub(crate) fn check_place(path: &Path) -> Result<()> {
    let name = path.display();
    let folder = folder_of(path);
    ensure!(!path.is_dir(), "cannot write {name}: it is a folder");
    ensure!(
        folder.is_dir(),
        "cannot write {name}: there is no folder {}",
        folder.display()
    );
    Ok(())
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// The file that a path leads to, even if the file, or folders on the way to it, are still to be made.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    /// As many as Linux follows. Links may form a loop.
    const MOST_LINKS: u32 = 40;
    resolve(path, &mut { MOST_LINKS })
}

fn resolve(path: &Path, links_left: &mut u32) -> PathBuf {
    if let Ok(real) = fs::canonicalize(path) {
        return real;
    }
    match path.components().next_back() {
        Some(Component::Normal(name)) => {
            let folder = resolve(folder_of(path), links_left);
            let file = folder.join(name);
            match fs::read_link(&file) {
                Ok(target) if *links_left > 0 => {
                    *links_left -= 1;
                    resolve(&folder.join(target), links_left)
                }
                _ => file,
            }
        }
        Some(Component::ParentDir) => {
            let mut folder = resolve(folder_of(path), links_left);
            folder.pop();
            folder
        }
        _ => path.into(),
    }
}

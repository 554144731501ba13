//! ZIP archives, and finding the one model in an archive or a folder.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use zip::ZipArchive;

use super::error::{Fault, Result, Within, ensure, invalid};
use super::job::Job;
use super::kinds::{Format, foreign_format};
use super::source::{Span, Stream};

pub(super) const SIGNATURE: &[u8] = b"PK\x03\x04";
const MOST_FILES: usize = 100_000;

pub(super) struct Archive(ZipArchive<Box<dyn Stream>>);

impl Archive {
    pub fn open(file: Span) -> Result<Self> {
        let archive = ZipArchive::new(file.stream()?)
            .map_err(|error| invalid!("the ZIP archive is damaged or cut short ({error})"))?;
        ensure!(archive.len() <= MOST_FILES, TooLarge: "the archive holds {} files, and the limit is {MOST_FILES}", archive.len());
        Ok(Self(archive))
    }

    /// Whether it is a 3MF file, whatever its name.
    pub fn is_3mf(&self) -> bool {
        self.0.index_for_name("_rels/.rels").is_some()
            && self.0.file_names().any(|name| name.ends_with(".model"))
    }

    /// A file by its name in any letter case, and its size, which is claimed from the budget and holds.
    pub fn file(&mut self, job: &Job, name: &str) -> Result<(impl Read, usize)> {
        let name = name.trim_start_matches('/');
        let decoded = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
        let in_any_case = || {
            self.0.file_names().position(|own| {
                own.eq_ignore_ascii_case(name) || own.eq_ignore_ascii_case(&decoded)
            })
        };
        let index = self.0.index_for_name(name).or_else(in_any_case);
        let file = self
            .0
            .by_index(index.ok_or_else(|| invalid!("the archive has no such file"))?)
            .map_err(unpacking)?;
        let size = file.size();
        job.geometry.claim(size as usize, 1)?;
        Ok((file.take(size), size as usize))
    }

    /// Unpacks everything into a folder, which goes when it is dropped.
    pub fn unpack(&mut self, job: &Job) -> Result<TempDir> {
        let mut total = 0usize;
        for index in 0..self.0.len() {
            total = total
                .saturating_add(self.0.by_index_raw(index).map_err(unpacking)?.size() as usize);
        }
        job.geometry.check_limit(total)?;
        let folder = tempfile::Builder::new().prefix("vkpick-").tempdir()?;
        let mut done = 0;
        for index in 0..self.0.len() {
            let mut packed = self.0.by_index(index).map_err(unpacking)?;
            // Windows' own tools have written backslashes.
            let name = job.name(packed.name_raw()).replace('\\', "/");
            let parts = || name.split('/').filter(|part| !["", "."].contains(part));
            let stays_inside = parts().all(|part| part != ".." && !part.contains(':'));
            if name.ends_with('/') || packed.is_symlink() || !stays_inside {
                continue;
            }
            let path = parts().fold(folder.path().to_owned(), |path, part| path.join(part));
            let size = packed.size();
            let report = |bytes| {
                done += bytes;
                job.progress(0.0..UNPACKING_SHARE, done, total)
            };
            copy(&mut packed, size, &path, report).within(|| name)?;
        }
        Ok(folder)
    }
}

/// The share of an archive's load that unpacking counts for.
pub(super) const UNPACKING_SHARE: f32 = 0.3;

fn unpacking(error: zip::result::ZipError) -> Fault {
    match error {
        zip::result::ZipError::UnsupportedArchive(reason) => Fault::Unsupported(format!(
            "the archive cannot be unpacked here ({reason}): unpack it first"
        )),
        _ => invalid!("the ZIP archive is damaged ({error})"),
    }
}

/// The size that the archive declares may lie, so no more than that is written.
fn copy(
    packed: &mut impl Read,
    size: u64,
    path: &Path,
    mut report: impl FnMut(usize) -> Result<()>,
) -> Result<()> {
    const STEP: u64 = 1 << 20;
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = File::create(path)?;
    let mut left = size;
    while left > 0 {
        let copied = io::copy(&mut packed.by_ref().take(left.min(STEP)), &mut file)?;
        ensure!(copied > 0, "it is shorter than the archive declares");
        left -= copied;
        report(copied as usize)?;
    }
    // Reading its end also checks its sum.
    ensure!(
        packed.read(&mut [0])? == 0,
        "it is longer than the archive declares"
    );
    Ok(())
}

/// The model that is nearest the top of a folder. `what` is the folder's name in a message.
pub(super) fn find_model(folder: &Path, what: &str) -> Result<PathBuf> {
    let mut level = vec![folder.to_owned()];
    let mut foreign = None;
    let mut count = 0;
    while !level.is_empty() {
        let mut models = Vec::new();
        for entry in std::mem::take(&mut level)
            .iter()
            .flat_map(fs::read_dir)
            .flatten()
            .flatten()
        {
            count += 1;
            ensure!(count <= MOST_FILES, TooLarge: "{what} holds over {MOST_FILES} files: name the model itself");
            let path = entry.path();
            // macOS adds hidden files with the models' own endings.
            if entry.file_name().as_encoded_bytes().starts_with(b".")
                || entry.file_name() == "__MACOSX"
            {
                continue;
            }
            if entry.file_type()?.is_dir() {
                level.push(path);
            } else if Format::of_name(super::gzip::inner_name(&path)).is_some() {
                models.push(path);
            } else {
                foreign = foreign.or(foreign_format(&path));
            }
        }
        models.sort();
        match &models[..] {
            [] => {}
            [model] => return Ok(model.clone()),
            several => {
                let names: Vec<_> = several
                    .iter()
                    .take(10)
                    .map(|path| path.strip_prefix(folder).unwrap_or(path).to_string_lossy())
                    .collect();
                return Err(Fault::Unsupported(format!(
                    "{what} holds {} models, so open the ones that you want: {}",
                    several.len(),
                    names.join(", ")
                )));
            }
        }
    }
    Err(Fault::Unsupported(match foreign {
        Some(advice) => format!("{what} holds {advice}"),
        None => format!("{what} holds no model"),
    }))
}

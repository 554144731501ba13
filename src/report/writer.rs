//! Writes results: to streams, and to files that appear whole or not at all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use tempfile::NamedTempFile;

use super::destination::{Claims, check_place, folder_of, is_stream, resolved};
use super::signals::DeferredSignals;

const BUFFER: usize = 1 << 16;

/// Writes one output's contents.
pub(crate) type Contents<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'a>;

/// The outputs of one run. None of them replaces an input, or another of them.
pub(crate) struct Writer {
    claims: Claims,
    closed_streams: HashSet<PathBuf>,
}

impl Writer {
    pub fn new(claims: Claims) -> Self {
        Self {
            claims,
            closed_streams: HashSet::new(),
        }
    }

    /// Whether the path is a stream whose reader has gone. What is written to it is dropped.
    pub fn is_closed(&self, path: &Path) -> bool {
        self.closed_streams.contains(path)
    }

    /// Writes outputs that belong together. Streams come last, so whoever reads one finds the files in place.
    pub fn write(&mut self, outputs: Vec<(PathBuf, Contents)>) -> Result<()> {
        for (path, _) in &outputs {
            self.claims.claim(path)?;
        }
        let (streams, files): (Vec<_>, Vec<_>) =
            outputs.into_iter().partition(|(path, _)| is_stream(path));
        replace_files(files)?;
        for (path, contents) in streams {
            if self.is_closed(&path) {
                continue;
            }
            match write_stream(&path, contents) {
                Err(error) if is_closed_pipe(&error) => _ = self.closed_streams.insert(path),
                written => written?,
            }
        }
        Ok(())
    }
}

/// Whether a write failed only because its reader had read enough, as `head` does.
pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref::<io::Error>();
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Writes to standard output, and flushes it.
pub(crate) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    buffered(io::stdout().lock(), write).context("cannot write to standard output")
}

fn buffered(
    sink: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER, sink);
    write(&mut out)?;
    out.flush()
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn write_stream(path: &Path, contents: Contents) -> Result<()> {
    if path == "-" {
        return print(contents);
    }
    let stream = File::options().append(true).open(path);
    stream
        .and_then(|stream| buffered(stream, contents))
        .with_context(|| cannot_write(path))
}

/// Writes files beside their places, then moves them in together. An error or a signal leaves the old ones.
fn replace_files(files: Vec<(PathBuf, Contents)>) -> Result<()> {
    let signals = DeferredSignals::new();
    let stage = |(path, contents): (PathBuf, Contents)| {
        check_place(&path)?;
        let staged = stage(&resolved(&path), contents).with_context(|| cannot_write(&path))?;
        Ok((path, staged))
    };
    let staged: Vec<_> = files.into_par_iter().map(stage).collect::<Result<_>>()?;
    ensure!(!signals.is_pending(), "interrupted");
    for (path, staged) in staged {
        staged
            .persist(resolved(&path))
            .map_err(|failure| failure.error)
            .with_context(|| cannot_write(&path))?;
    }
    Ok(())
}

fn stage(path: &Path, contents: Contents) -> io::Result<NamedTempFile> {
    // Created by hand to get the usual permissions: a temporary file's are for its owner alone.
    let staged = tempfile::Builder::new()
        .prefix(".vkpick-")
        .make_in(folder_of(path), |name| File::create_new(name))?;
    if let Ok(old) = fs::metadata(path) {
        if old.permissions().readonly() {
            return Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                "it is read-only",
            ));
        }
        staged.as_file().set_permissions(old.permissions())?;
    }
    buffered(staged.as_file(), contents)?;
    Ok(staged)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("selection.csv");
        fs::write(&path, "old").unwrap();
        let failing: Contents = Box::new(|out| {
            out.write_all(b"new")?;
            Err(io::ErrorKind::StorageFull.into())
        });
        replace_files(vec![(path.clone(), failing)]).unwrap_err();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}

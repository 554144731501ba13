//! Writes results: to streams, and to files that appear whole or not at all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use tempfile::NamedTempFile;

use super::destination::{Claims, check_place, folder_of, resolved};
use super::signals::DeferredSignals;

const BUFFER: usize = 1 << 16;
/// Enough to keep the cores busy, and few enough for the limit on open files.
const GROUPS_AT_ONCE: usize = 16;

/// Writes one output's contents.
pub(crate) type Contents<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'a>;

/// Outputs that belong together. Their files appear all at once, and before anything goes to their streams.
pub(crate) type Group<'a> = Vec<(PathBuf, Contents<'a>)>;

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

    pub fn write(&mut self, group: Group) -> Result<()> {
        self.write_each([Ok(group)].into_iter(), || {})
    }

    /// Writes groups in order, up to the first that is an error or fails. Their files are encoded in parallel.
    pub fn write_each<'a>(
        &mut self,
        groups: impl Iterator<Item = Result<Group<'a>>>,
        mut on_written: impl FnMut(),
    ) -> Result<()> {
        let mut groups = groups.peekable();
        while groups.peek().is_some() {
            let mut files = Vec::new();
            let mut streams = Vec::new();
            let claimed = groups.by_ref().take(GROUPS_AT_ONCE).try_for_each(|group| {
                let (own_streams, own_files) = self.claim(group?)?;
                files.push(own_files);
                streams.push(own_streams);
                anyhow::Ok(())
            });
            let mut replaced_count = 0;
            let replaced = replace_files(files, || replaced_count += 1);
            for group in streams.into_iter().take(replaced_count) {
                self.write_streams(group)?;
                on_written();
            }
            replaced.and(claimed)?;
        }
        Ok(())
    }

    /// Returns a group's streams, and its files.
    fn claim<'a>(&mut self, group: Group<'a>) -> Result<(Group<'a>, Group<'a>)> {
        for (path, _) in &group {
            self.claims.claim(path)?;
        }
        Ok(group
            .into_iter()
            .partition(|(path, _)| self.claims.is_stream(path)))
    }

    fn write_streams(&mut self, streams: Group) -> Result<()> {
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

/// Writes files beside their places, then moves them in, a group at a time. An error or a signal leaves the old ones.
fn replace_files(groups: Vec<Group>, mut on_replaced: impl FnMut()) -> Result<()> {
    // Waking other threads for nothing would slow down a run that has only streams.
    if groups.iter().all(Vec::is_empty) {
        groups.iter().for_each(|_| on_replaced());
        return Ok(());
    }
    let signals = DeferredSignals::new();
    let stage = |(path, contents): (PathBuf, Contents)| {
        check_place(&path)?;
        let staged = stage(&resolved(&path), contents).with_context(|| cannot_write(&path))?;
        Ok((path, staged))
    };
    let stage_group = |files: Group| files.into_par_iter().map(stage).collect();
    let groups: Vec<Result<Vec<_>>> = groups.into_par_iter().map(stage_group).collect();
    ensure!(!signals.is_pending(), "interrupted");
    for group in groups {
        for (path, staged) in group? {
            staged
                .persist(resolved(&path))
                .map_err(|failure| failure.error)
                .with_context(|| cannot_write(&path))?;
        }
        on_replaced();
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
        replace_files(vec![vec![(path.clone(), failing)]], || {}).unwrap_err();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}

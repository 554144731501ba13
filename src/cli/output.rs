//! Where results go: standard output, and files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use serde::{Serialize, Serializer};
use signal_hook::consts::{SIGINT, SIGTERM};
use tempfile::NamedTempFile;

use super::exit::usage;
use crate::report::write_json_line;

const BUFFER: usize = 1 << 16;

/// Writes one file's contents.
pub(super) type Contents<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'a>;

fn buffered(
    sink: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER, sink);
    write(&mut out)?;
    out.flush()
}

/// Writes to standard output, and flushes it.
pub(super) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    buffered(io::stdout().lock(), write).context("cannot write to standard output")
}

pub(super) fn print_json(value: &impl Serialize) -> Result<()> {
    print(|out| write_json_line(out, value))
}

/// Serialises an iterator as a list without collecting it.
pub(super) struct List<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// `{"objects": [...]}`.
#[derive(Serialize)]
pub(super) struct Objects<T> {
    pub objects: T,
}

/// Whether the path is standard output, a pipe or a device, which is written to rather than replaced.
pub(super) fn is_stream(path: &Path) -> bool {
    let names_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd"]
        .iter()
        .any(|name| path.starts_with(name));
    path == "-"
        || names_descriptor
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// The file that a path leads to, whether or not it exists yet.
fn resolved(path: &Path) -> PathBuf {
    let in_folder = || {
        Some(
            fs::canonicalize(folder_of(path))
                .ok()?
                .join(path.file_name()?),
        )
    };
    fs::canonicalize(path)
        .ok()
        .or_else(in_folder)
        .unwrap_or_else(|| path.into())
}

/// Refuses outputs that would replace an input or each other.
pub(super) fn check_distinct<'a>(
    outputs: &[&Path],
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let mut taken: Vec<_> = inputs.into_iter().map(|input| resolved(input)).collect();
    for output in outputs.iter().filter(|output| !is_stream(output)) {
        if taken.contains(&resolved(output)) {
            return Err(usage(format!(
                "{} is named twice: each output needs a file of its own",
                output.display()
            )));
        }
        taken.push(resolved(output));
    }
    Ok(())
}

/// Finds the usual reasons why a file cannot be written, before the work of making it.
pub(super) fn check_place(path: &Path) -> Result<()> {
    let (name, folder) = (path.display(), folder_of(path));
    ensure!(!path.is_dir(), "cannot write {name}: it is a folder");
    ensure!(
        folder.is_dir(),
        "cannot write {name}: there is no folder {}",
        folder.display()
    );
    Ok(())
}

/// Writes files beside their places, then moves them in together. An error or a signal leaves the old ones.
pub(super) fn write_files(files: Vec<(PathBuf, Contents)>) -> Result<()> {
    let cannot = |path: &Path| format!("cannot write {}", path.display());
    let (streams, files): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|(path, _)| is_stream(path));
    for (path, contents) in streams {
        if path == Path::new("-") {
            print(contents)?;
        } else {
            let stream = File::options().append(true).open(&path);
            stream
                .and_then(|stream| buffered(stream, contents))
                .with_context(|| cannot(&path))?;
        }
    }
    let _deferred = DeferredSignals::new();
    let stage = |(path, contents): (PathBuf, Contents)| {
        check_place(&path)?;
        let staged = stage(&resolved(&path), contents).with_context(|| cannot(&path))?;
        Ok((path, staged))
    };
    let staged: Vec<_> = files.into_par_iter().map(stage).collect::<Result<_>>()?;
    if SIGNALS.pending.load(SeqCst) != 0 {
        bail!("interrupted");
    }
    for (path, staged) in staged {
        staged
            .persist(resolved(&path))
            .map_err(|failure| failure.error)
            .with_context(|| cannot(&path))?;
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

struct Signals {
    /// While set, a signal ends the process at once.
    immediate: Arc<AtomicBool>,
    pending: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals {
        immediate: Arc::new(true.into()),
        pending: Arc::default(),
    };
    for signal in [SIGINT, SIGTERM] {
        let registered =
            signal_hook::flag::register_usize(signal, signals.pending.clone(), signal as usize)
                .and_then(|_| {
                    signal_hook::flag::register_conditional_default(
                        signal,
                        signals.immediate.clone(),
                    )
                });
        registered.expect("these signals can be caught");
    }
    signals
});

/// Holds back Ctrl-C until it is dropped, so that temporary files are removed first.
struct DeferredSignals;

impl DeferredSignals {
    fn new() -> Self {
        SIGNALS.immediate.store(false, SeqCst);
        Self
    }
}

impl Drop for DeferredSignals {
    fn drop(&mut self) {
        SIGNALS.immediate.store(true, SeqCst);
        let signal = SIGNALS.pending.load(SeqCst);
        if signal != 0 {
            // Should this fail to end the process, the next write does.
            let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
        }
    }
}

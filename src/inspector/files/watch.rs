//! Notices when a scene's files change.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use notify_debouncer_mini::notify::{self, RecommendedWatcher, RecursiveMode};
use notify_debouncer_mini::{DebounceEventResult, DebouncedEventBatch, Debouncer, new_debouncer};

use super::Wake;

/// How long a file must rest before it counts as written.
const QUIET: Duration = Duration::from_millis(200);

/// It watches folders, as many programs save by putting a new file in the old one's place.
pub struct Watch {
    files: HashSet<PathBuf>,
    folders: HashSet<PathBuf>,
    batches: mpsc::Receiver<DebounceEventResult>,
    debouncer: Debouncer<RecommendedWatcher>,
}

impl Watch {
    pub fn new(wake: Wake) -> notify::Result<Self> {
        let (sender, batches) = mpsc::channel();
        let debouncer = new_debouncer(QUIET, move |batch| {
            _ = sender.send(batch).inspect(|()| wake())
        })?;
        Ok(Self {
            files: HashSet::new(),
            folders: HashSet::new(),
            batches,
            debouncer,
        })
    }

    /// Folders that stay are watched without a gap, so a change during a reload is not missed.
    pub fn set_files(&mut self, files: impl Iterator<Item = PathBuf>) -> notify::Result<()> {
        self.files = files
            .flat_map(|file| [in_real_folder(&file), file.canonicalize().ok()])
            .flatten()
            .collect();
        let folders: HashSet<_> = self
            .files
            .iter()
            .filter_map(|file| file.parent())
            .map(Path::to_owned)
            .collect();
        let (old, watcher) = (
            std::mem::replace(&mut self.folders, folders),
            self.debouncer.watcher(),
        );
        // This fails only if the folder has gone.
        old.difference(&self.folders)
            .for_each(|folder| _ = watcher.unwatch(folder));
        self.folders
            .iter()
            .try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))
    }

    /// Whether one of the files has changed, or may have, since the last call.
    pub fn take_change(&self) -> bool {
        let concerns_us = |batch: &DebounceEventResult| match batch {
            Ok(DebouncedEventBatch::Events(events)) => {
                events.iter().any(|event| self.files.contains(&event.path))
            }
            _ => true,
        };
        self.batches.try_iter().filter(concerns_us).count() > 0
    }
}

/// The path that the watcher reports for a file, which need not exist yet.
fn in_real_folder(file: &Path) -> Option<PathBuf> {
    Some(
        std::path::absolute(file)
            .ok()?
            .parent()?
            .canonicalize()
            .ok()?
            .join(file.file_name()?),
    )
}

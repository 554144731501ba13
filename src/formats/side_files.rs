//! Finds the files that a model names, although it may have been written on another system.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::encoding::Decoder;
use super::error::{Result, ensure, invalid};

/// A folder's entries by their [`folded`] names.
type Listing = HashMap<String, PathBuf>;

pub(super) struct SideFiles {
    /// The model's folder; `None` for a model in memory, which may not reach the disk.
    folder: Option<PathBuf>,
    /// For a model from an archive: the folder that was unpacked, which it may not leave.
    fence: Option<PathBuf>,
    /// For the names on disk, which an old archive may have left in its code page.
    pub decoder: Decoder,
    listings: RefCell<HashMap<PathBuf, Listing>>,
    /// The files that were opened, and those that were expected but missing.
    consulted: RefCell<BTreeSet<PathBuf>>,
    /// The files that belong to the model, whether or not they are needed.
    mentioned: RefCell<BTreeSet<PathBuf>>,
}

impl SideFiles {
    pub fn beside(model: Option<&Path>) -> Self {
        let folder =
            model.and_then(|model| Some(std::path::absolute(model).ok()?.parent()?.to_owned()));
        Self {
            folder,
            fence: None,
            decoder: Decoder::default(),
            listings: RefCell::default(),
            consulted: RefCell::default(),
            mentioned: RefCell::default(),
        }
    }

    /// For a model in an archive that has been unpacked into `root`.
    pub fn within(root: &Path, model: &Path) -> Result<Self> {
        Ok(Self {
            fence: Some(root.canonicalize()?),
            ..Self::beside(Some(model))
        })
    }

    /// Whether the model is a file of the user's, which may name any other.
    pub fn may_reach_anywhere(&self) -> bool {
        self.folder.is_some() && self.fence.is_none()
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// The canonical path of the file that a name refers to.
    pub fn find(&self, name: &str) -> Result<PathBuf> {
        let is_url = name
            .split_once("://")
            .is_some_and(|(scheme, _)| !scheme.eq_ignore_ascii_case("file"));
        let folder = self
            .folder()
            .ok_or_else(|| invalid!("a model in memory has no side files"))?;
        let found = self.find_from(folder, name);
        ensure!(
            found.is_some() || !is_url,
            "nothing is fetched from a network; put the file beside the model"
        );
        found.ok_or_else(|| {
            self.note(&folder.join(name.replace('\\', "/").trim_start_matches('/')));
            invalid!("the file was not found")
        })
    }

    /// Remembers that the model depends on a file. Returns whether that is news.
    pub fn note(&self, path: &Path) -> bool {
        self.consulted.borrow_mut().insert(path.to_owned())
    }

    pub fn consulted(&self) -> BTreeSet<PathBuf> {
        self.consulted.borrow().clone()
    }

    /// Remembers a file that the model names. One that is not read, such as a specular map, is still a part of it.
    pub fn mention(&self, name: &str) {
        let found = self
            .folder()
            .and_then(|folder| self.find_from(folder, name));
        self.mentioned.borrow_mut().extend(found);
    }

    /// The model's side files that are on disk.
    pub fn existing(&self) -> Vec<PathBuf> {
        let consulted = self.consulted.borrow();
        let mentioned = self.mentioned.borrow();
        let all = consulted.union(&mentioned);
        all.filter(|path| path.exists()).cloned().collect()
    }

    /// Tries the whole name, then ever shorter tails of it, below `folder` and in any letter case.
    pub fn find_from(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        const DEEPEST: usize = 32;
        let name = name
            .strip_prefix("file://")
            .unwrap_or(name)
            .replace('\\', "/");
        // On Windows, two leading slashes name another computer.
        let whole = (!name.starts_with("//"))
            .then(|| folder.join(&name))
            .filter(|path| path.exists());
        let parts: Vec<_> = name
            .split('/')
            .filter(|part| !matches!(*part, "" | "."))
            .collect();
        let mut tails =
            (parts.len().saturating_sub(DEEPEST)..parts.len()).map(|start| &parts[start..]);
        let follow = |tail: &[&str]| {
            tail.iter()
                .try_fold(folder.to_owned(), |path, part| self.entry(&path, part))
        };
        let allowed = |path: PathBuf| {
            let real = path.canonicalize().ok()?;
            self.fence
                .as_ref()
                .is_none_or(|fence| real.starts_with(fence))
                .then_some(real)
        };
        whole
            .and_then(allowed)
            .or_else(|| tails.find_map(|tail| allowed(follow(tail)?)))
    }

    fn entry(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        if name == ".." {
            return folder.parent().map(Path::to_owned);
        }
        let mut listings = self.listings.borrow_mut();
        listings
            .entry(folder.to_owned())
            .or_insert_with(|| list(folder, self.decoder))
            .get(&folded(name))
            .cloned()
    }
}

/// A name without the differences that Windows and macOS ignore: letter case, and how accents are composed.
fn folded(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

fn list(folder: &Path, decoder: Decoder) -> Listing {
    let mut entries: Vec<_> = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .collect();
    // Of names that differ only in case, the same one wins on every run.
    entries.sort_by_cached_key(|entry| entry.file_name());
    entries
        .iter()
        .map(|entry| {
            (
                folded(&decoder.name(entry.file_name().as_encoded_bytes())),
                entry.path(),
            )
        })
        .collect()
}

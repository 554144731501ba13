//! The files that were last opened or saved. They are kept in the user's data folder, a path a line.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

use crate::report::{Claims, Writer, resolved};

const MOST_KEPT: usize = 10;
const FILE_NAME: &str = "recent.txt";

/// Where the inspector keeps what is the user's own.
pub fn data_folder() -> Result<PathBuf> {
    let folders = etcetera::choose_base_strategy().context("there is no home folder")?;
    Ok(folders.data_dir().join("vkpick"))
}

/// The latest first. A list that cannot be read counts as empty.
pub fn list() -> Vec<PathBuf> {
    let text =
        data_folder().and_then(|folder| Ok(std::fs::read_to_string(folder.join(FILE_NAME))?));
    text.unwrap_or_default()
        .lines()
        .map(PathBuf::from)
        .collect()
}

/// Reads the list afresh, as another window may have added to it. Returns it as it is then.
pub fn add(file: &Path) -> Vec<PathBuf> {
    let file = resolved(file);
    let mut files = list();
    // The scene file of a copied view is not one that the user knows by name.
    if data_folder().is_ok_and(|own| file.starts_with(resolved(&own))) {
        return files;
    }
    files.retain(|other| *other != file);
    files.insert(0, file);
    files.truncate(MOST_KEPT);
    if let Err(error) = store(&files) {
        log::debug!("the recent files are not kept: {error:#}");
    }
    files
}

fn store(files: &[PathBuf]) -> Result<()> {
    let folder = data_folder()?;
    std::fs::create_dir_all(&folder)?;
    let lines = files
        .iter()
        .filter_map(|file| file.to_str())
        .filter(|line| !line.contains(['\n', '\r']));
    let text: String = lines.flat_map(|line| [line, "\n"]).collect();
    let contents = Box::new(|out: &mut dyn std::io::Write| out.write_all(text.as_bytes()));
    Writer::new(Claims::reading([] as [&Path; 0])).write(vec![(folder.join(FILE_NAME), contents)])
}

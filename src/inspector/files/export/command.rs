//! The view as a command for a shell.
//!
//! What is hidden, moved or measured does not fit in options. So the command names a scene file in the user's data folder.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::inspector::files::recent::data_folder;
use crate::options::arguments;
use crate::review::{self, Review};

/// A scene that another program gave has no file to name, so its command holds only the camera.
pub fn for_view(review: Review, is_given: bool) -> Result<String> {
    // These repeat what the file holds, for whoever wants the numbers. As options, `size` would be the whole window's,
    // and `up` would be the sky's too.
    let mut shot = review.view.shot.clone();
    let mut words = vec!["vkpick".to_owned()];
    if !is_given {
        shot.size = None;
        shot.up = shot.up.filter(|_| review.style().sky.is_none());
        words.push(keep(review)?.display().to_string());
    }
    words.extend(arguments(&shot));
    Ok(words
        .iter()
        .map(|word| shell_quoted(word))
        .collect::<Vec<_>>()
        .join(" "))
}

/// The file is named after its contents, and is read-only, so a command that names it always shows the same.
fn keep(review: Review) -> Result<PathBuf> {
    let folder = data_folder()?.join("views");
    std::fs::create_dir_all(&folder)
        .with_context(|| format!("cannot make {}", folder.display()))?;
    let mut hasher = DefaultHasher::new();
    (
        serde_json::to_string(&review)?,
        std::env::current_dir().ok(),
    )
        .hash(&mut hasher);
    let path = folder.join(format!("{:016x}.{}", hasher.finish(), review::EXTENSION));
    if !path.exists() {
        review::write(review, &path, std::iter::empty())?;
        let mut permissions = path.metadata()?.permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(&path, permissions)?;
    }
    Ok(path)
}

fn shell_quoted(word: &str) -> String {
    if !word.is_empty()
        && word
            .chars()
            .all(|character| character.is_alphanumeric() || "-_=.,/:+".contains(character))
    {
        word.into()
    } else if cfg!(windows) {
        format!("\"{word}\"")
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn a_shell_reads_a_quoted_word_back() {
        for word in ["--eye=-1,2.5,3", "it's a $HOME `model`.glb", "*", ""] {
            let echo = format!("printf '[%s]' {}", shell_quoted(word));
            let printed = std::process::Command::new("sh")
                .args(["-c", &echo])
                .output()
                .unwrap()
                .stdout;
            assert_eq!(String::from_utf8(printed).unwrap(), format!("[{word}]"));
        }
    }
}

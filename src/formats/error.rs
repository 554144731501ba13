//! Why a load fails.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use crate::scene::SceneError;

/// Why a file could not be loaded. The message names the file, and is safe to print to a terminal.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The file is missing, is not a regular file, or may not be read.
    #[error("cannot read {}: {error}", shown(path))]
    #[non_exhaustive]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What the operating system said.
        error: io::Error,
    },
    /// The file is damaged, or lacks something that it needs or that was asked for.
    #[error("{}: {reason}", shown(path))]
    #[non_exhaustive]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The place and the fault.
        reason: String,
    },
    /// The file needs a format, version or extension that is not supported.
    #[error("{}: {reason}", shown(path))]
    #[non_exhaustive]
    Unsupported {
        /// The file.
        path: PathBuf,
        /// What it needs.
        reason: String,
    },
    /// The file is past a limit, or does not fit in memory.
    #[error("{}: {reason}", shown(path))]
    #[non_exhaustive]
    TooLarge {
        /// The file.
        path: PathBuf,
        /// Its size and the limit.
        reason: String,
    },
    /// The file caused a warning, and the loader is [strict](super::Loader::strict).
    #[error("{}: {warning} (strict loading makes this an error)", shown(path))]
    #[non_exhaustive]
    Strict {
        /// The file.
        path: PathBuf,
        /// Its first warning.
        warning: String,
    },
    /// The [progress callback](super::Loader::on_progress) asked to stop.
    #[error("loading was cancelled")]
    Cancelled,
}

pub(super) fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

/// A [`LoadError`] that does not know its file yet.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Unsupported(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("cancelled")]
    Cancelled,
}

pub(super) type Result<T, E = Fault> = std::result::Result<T, E>;

impl Fault {
    pub fn in_file(self, path: &Path) -> LoadError {
        let path = path.to_owned();
        match self {
            Self::Io(error) => LoadError::Unreadable { path, error },
            Self::Invalid(reason) => LoadError::Invalid {
                path,
                reason: printable(&reason),
            },
            Self::Unsupported(reason) => LoadError::Unsupported {
                path,
                reason: printable(&reason),
            },
            Self::TooLarge(reason) => LoadError::TooLarge {
                path,
                reason: printable(&reason),
            },
            Self::Cancelled => LoadError::Cancelled,
        }
    }
}

impl From<SceneError> for Fault {
    fn from(error: SceneError) -> Self {
        Self::Invalid(error.to_string())
    }
}

/// Says where in a file a fault lies.
pub(super) trait Within<T> {
    fn within<P: Display>(self, place: impl FnOnce() -> P) -> Result<T>;
}

impl<T, E: Into<Fault>> Within<T> for Result<T, E> {
    fn within<P: Display>(self, place: impl FnOnce() -> P) -> Result<T> {
        self.map_err(|fault| {
            let placed = |reason: &dyn Display| format!("{}: {reason}", place());
            match fault.into() {
                Fault::Io(error) => Fault::Invalid(placed(&error)),
                Fault::Invalid(reason) => Fault::Invalid(placed(&reason)),
                Fault::Unsupported(reason) => Fault::Unsupported(placed(&reason)),
                Fault::TooLarge(reason) => Fault::TooLarge(placed(&reason)),
                Fault::Cancelled => Fault::Cancelled,
            }
        })
    }
}

/// Runs another crate's decoder, whose bugs on damaged data must not end the program.
pub(super) fn contained<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(invalid!("the data is damaged: its decoder failed on it")))
}

/// A [`Fault::Invalid`] with a formatted message.
macro_rules! invalid {
    ($($message:tt)+) => { $crate::formats::error::Fault::Invalid(format!($($message)+)) };
}

/// Returns a fault with the message unless the condition holds. It is `Invalid` unless a kind is named.
macro_rules! ensure {
    ($condition:expr, $kind:ident: $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::formats::error::Fault::$kind(format!($($message)+)));
        }
    };
    ($condition:expr, $($message:tt)+) => { $crate::formats::error::ensure!($condition, Invalid: $($message)+) };
}

pub(super) use {ensure, invalid};

/// Escapes what a terminal would obey rather than show, and cuts the middle out of a very long message.
pub(super) fn printable(text: &str) -> String {
    const KEPT_AT_EACH_END: usize = 400;
    let cut = KEPT_AT_EACH_END..text.chars().count().saturating_sub(KEPT_AT_EACH_END);
    let mut shown = String::new();
    for (index, char) in text.chars().enumerate() {
        if cut.contains(&index) {
            shown.extend((index == cut.start).then_some('…'));
        } else if char.is_control()
            || matches!(char, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
        {
            shown.extend(char.escape_default());
        } else {
            shown.push(char);
        }
    }
    shown
}

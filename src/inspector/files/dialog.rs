//! Asks the user for files and texts: with the desktop's dialog where there is one, else with a prompt in the window.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::Wake;
use crate::review::{self, Note};

/// rfd reports a missing dialog as a cancelled one. Nobody cancels this fast.
const TOO_FAST_FOR_A_PERSON: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DialogPurpose {
    Open,
    AddModel,
    Save,
    ExportSelection,
    ExportMeasurements,
    ExportParts,
    ExportScene,
}

impl DialogPurpose {
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a model or a review",
            Self::AddModel => "Add a model",
            Self::Save => "Save the review",
            Self::ExportSelection => "Export the selection",
            Self::ExportMeasurements => "Export the measurements",
            Self::ExportParts => "Export the parts list",
            Self::ExportScene => "Export the scene",
        }
    }

    pub fn verb(self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::AddModel => "Add",
            Self::Save => "Save",
            _ => "Export",
        }
    }

    /// Of the files that it writes, the usual one first. There are none if it reads.
    pub fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Open | Self::AddModel => &[],
            Self::Save => &[review::EXTENSION],
            Self::ExportSelection => &["json", "csv", "glb"],
            Self::ExportMeasurements | Self::ExportParts => &["csv", "json"],
            Self::ExportScene => &["glb"],
        }
    }

    /// If there is only one ending, a path that has none gets it.
    pub fn completed(self, path: PathBuf) -> PathBuf {
        match self.endings() {
            [ending] if path.extension().is_none() && !path.is_dir() => path.with_extension(ending),
            _ => path,
        }
    }

    /// `None` if it could not be shown, or was cancelled.
    fn show_desktop_dialog(self, suggestion: &Path) -> Option<Vec<PathBuf>> {
        let mut dialog = rfd::FileDialog::new().set_title(self.title());
        if let Some(folder) = suggestion.parent().filter(|folder| folder.is_dir()) {
            dialog = dialog.set_directory(folder);
        }
        if self.endings().is_empty() {
            let reviews: &[_] = if self == Self::Open {
                &[review::EXTENSION]
            } else {
                &[]
            };
            let endings = [
                vkpick::formats::EXTENSIONS,
                &["gz", "zip", "ifczip"],
                reviews,
            ]
            .concat();
            return dialog
                .add_filter("Models", &endings)
                .add_filter("All files", &["*"])
                .pick_files();
        }
        for ending in self.endings() {
            dialog = dialog.add_filter(ending.to_uppercase(), &[ending]);
        }
        let name = suggestion.file_name().unwrap_or_default().to_string_lossy();
        dialog
            .set_file_name(name)
            .save_file()
            .map(|path| vec![path])
    }
}

/// What a prompt asks for.
#[derive(Clone)]
pub enum Wanted {
    Path(DialogPurpose),
    NoteText(Note),
    ViewName,
}

pub struct Prompt {
    pub wanted: Wanted,
    pub typed: String,
    /// Why the last answer would not do.
    pub problem: Option<String>,
    /// The names that the last completion could not choose among.
    pub choices: Vec<String>,
    /// Until it has been shown. It then selects its text, so that typing replaces that.
    pub is_new: bool,
}

impl Prompt {
    pub fn new(wanted: Wanted, typed: impl Into<String>) -> Self {
        Self {
            wanted,
            typed: typed.into(),
            problem: None,
            choices: Vec::new(),
            is_new: true,
        }
    }
}

/// What would lose the work that is not saved.
#[derive(Clone)]
pub enum Leaving {
    Quit,
    Open(Vec<PathBuf>),
}

pub enum Answer {
    Paths(Vec<PathBuf>),
    /// There is no dialog on this desktop. This is the path that it was to suggest.
    NoDialog(PathBuf),
}

pub struct Dialogs {
    pub prompt: Option<Prompt>,
    /// While the user is asked whether to save first.
    pub question: Option<Leaving>,
    /// While the user chooses where to save first.
    pub after_saving: Option<Leaving>,
    open: Option<(DialogPurpose, mpsc::Receiver<Answer>)>,
    wake: Wake,
}

impl Dialogs {
    pub fn new(wake: Wake) -> Self {
        Self {
            prompt: None,
            question: None,
            after_saving: None,
            open: None,
            wake,
        }
    }

    /// Whether something in the window takes all keys.
    pub fn is_modal(&self) -> bool {
        self.prompt.is_some() || self.question.is_some()
    }

    /// Opens the desktop's dialog, unless one is open.
    pub fn ask(&mut self, purpose: DialogPurpose, suggestion: PathBuf) {
        if self.open.is_some() {
            return;
        }
        let (sender, receiver) = mpsc::channel();
        let wake = self.wake.clone();
        self.open = Some((purpose, receiver));
        std::thread::spawn(move || {
            let asked = Instant::now();
            let answer = match purpose.show_desktop_dialog(&suggestion) {
                None if asked.elapsed() < TOO_FAST_FOR_A_PERSON => Answer::NoDialog(suggestion),
                paths => Answer::Paths(paths.unwrap_or_default()),
            };
            // Nobody listens once the window has closed.
            _ = sender.send(answer);
            wake();
        });
    }

    /// The desktop dialog's answer, once it has come.
    pub fn poll(&mut self) -> Option<(DialogPurpose, Answer)> {
        let answer = self.open.as_ref()?.1.try_recv().ok()?;
        self.open.take().map(|(purpose, _)| (purpose, answer))
    }
}

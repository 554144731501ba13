//! Asks the user for files: with the desktop's dialog where there is one, else with a prompt in the window.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::Wake;
use super::session::Session;

/// rfd reports a missing dialog as a cancelled one. Nobody cancels this fast.
const TOO_FAST_FOR_A_PERSON: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Errand {
    Open,
    Export,
    ExportMeasurements,
}

pub(super) struct Dialogs {
    /// The prompt in the window, and what has been typed into it.
    pub prompt: Option<(Errand, String)>,
    /// The dialog that is open. It answers `None` if it could not be shown.
    open: Option<(Errand, mpsc::Receiver<Option<Vec<PathBuf>>>)>,
    wake: Wake,
}

impl Dialogs {
    pub fn new(wake: Wake) -> Self {
        Self {
            prompt: None,
            open: None,
            wake,
        }
    }

    pub fn ask(&mut self, errand: Errand, folder: Option<PathBuf>) {
        if self.open.is_some() {
            return;
        }
        let ((sender, receiver), wake) = (mpsc::channel(), self.wake.clone());
        self.open = Some((errand, receiver));
        std::thread::spawn(move || {
            let (dialog, asked) = (
                folder
                    .into_iter()
                    .fold(rfd::FileDialog::new(), |d, f| d.set_directory(f)),
                Instant::now(),
            );
            let paths = match errand {
                Errand::Open => dialog
                    .add_filter(
                        "Models",
                        &[crate::formats::EXTENSIONS, &["gz", "zip", "ifczip"]].concat(),
                    )
                    .add_filter("All files", &["*"])
                    .pick_files(),
                Errand::Export => dialog
                    .add_filter("JSON", &["json"])
                    .add_filter("CSV", &["csv"])
                    .add_filter("Geometry", &["glb"])
                    .set_file_name("selection.json")
                    .save_file()
                    .map(|path| vec![path]),
                Errand::ExportMeasurements => dialog
                    .add_filter("CSV", &["csv"])
                    .add_filter("JSON", &["json"])
                    .set_file_name("measurements.csv")
                    .save_file()
                    .map(|path| vec![path]),
            };
            // Nobody listens once the window has closed.
            _ = sender
                .send(paths.or_else(|| (asked.elapsed() > TOO_FAST_FOR_A_PERSON).then(Vec::new)));
            wake();
        });
    }
}

impl Session {
    pub fn poll_dialog(&mut self) {
        let answered = self
            .dialogs
            .open
            .as_ref()
            .and_then(|(errand, answer)| Some((*errand, answer.try_recv().ok()?)));
        let Some((errand, answer)) = answered else {
            return;
        };
        (self.dialogs.open, self.wishes.redraw) = (None, true);
        match answer {
            Some(paths) => self.run_errand(errand, paths),
            None if self.has_ui => self.dialogs.prompt = Some((errand, String::new())),
            None => {
                self.complain("no file dialog is available: install a desktop portal or zenity")
            }
        }
    }

    pub fn run_errand(&mut self, errand: Errand, paths: Vec<PathBuf>) {
        match (errand, paths.first()) {
            (_, None) => {}
            (Errand::Open, _) => self.files.open(paths),
            (Errand::Export, Some(path)) => self.export_selection(path),
            (Errand::ExportMeasurements, Some(path)) => self.export_measurements(path),
        }
    }
}

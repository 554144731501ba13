//! Saves the review, exports, and acts on what dialogs are told.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::opening;
use crate::inspector::document::saving::{SceneFile, save_view};
use crate::inspector::drawing::{self, Marks, dimensions, legend, notes};
use crate::inspector::files::dialog::{Answer, DialogPurpose, Leaving, Prompt, Wanted};
use crate::inspector::files::export::{Exporter, command};
use crate::inspector::files::loading::Change;
use crate::inspector::files::{recent, typed_path};
use crate::inspector::workspace::Workspace;
use crate::report::sentence;
use crate::review;

/// The dialog starts beside the review, with a name that is made from the review's.
pub fn ask_for_path(workspace: &mut Workspace, purpose: DialogPurpose) {
    let place = workspace
        .files
        .origin
        .place()
        .filter(|place| !is_read_only(place) || !review::is_review(place));
    let place = place.unwrap_or("demo".into());
    let stem = place.file_stem().unwrap_or_default().to_string_lossy();
    let name = match purpose {
        DialogPurpose::Open | DialogPurpose::AddModel | DialogPurpose::Save => stem.into(),
        DialogPurpose::ExportSelection => format!("{stem}-selection"),
        DialogPurpose::ExportMeasurements => format!("{stem}-measurements"),
        DialogPurpose::ExportParts => format!("{stem}-parts"),
        DialogPurpose::ExportScene => format!("{stem}-arranged"),
    };
    let ending = purpose.endings().first().unwrap_or(&"");
    workspace.dialogs.after_saving = None;
    workspace
        .dialogs
        .ask(purpose, place.with_file_name(format!("{name}.{ending}")));
}

fn is_read_only(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|found| found.permissions().readonly())
}

/// Acts on the desktop's dialog once it has closed.
pub fn poll_dialog(workspace: &mut Workspace) {
    let Some((purpose, answer)) = workspace.dialogs.poll() else {
        return;
    };
    workspace.requests.redraw = true;
    let suggestion = match answer {
        Answer::NoDialog(_) if purpose.endings().is_empty() => PathBuf::new(),
        Answer::NoDialog(suggestion) => suggestion,
        Answer::Paths(paths) => {
            let completed: Vec<_> = paths
                .iter()
                .cloned()
                .map(|path| purpose.completed(path))
                .collect();
            // The desktop has not asked whether to replace a file whose ending we have added.
            if completed == paths || !completed[0].exists() {
                if let Err(error) = use_paths(workspace, purpose, completed) {
                    workspace.notices.complain(sentence(&error));
                }
                return;
            }
            completed[0].clone()
        }
    };
    if workspace.shown.has_ui {
        workspace.dialogs.prompt = Some(Prompt::new(
            Wanted::Path(purpose),
            suggestion.to_string_lossy(),
        ));
    } else {
        workspace
            .notices
            .complain("no file dialog is available: install a desktop portal or zenity");
    }
}

/// The file that the text in a prompt stands for.
pub fn typed_file(purpose: DialogPurpose, typed: &str) -> PathBuf {
    purpose.completed(typed_path::parse(typed, std::env::home_dir().as_deref()))
}

/// Acts on the prompt in the window. If that fails, it stays as it was typed, and says why.
pub fn confirm_prompt(workspace: &mut Workspace) {
    let Some(mut prompt) = workspace.dialogs.prompt.take() else {
        return;
    };
    let text = prompt.typed.trim();
    match &prompt.wanted {
        &Wanted::Path(purpose) => {
            if let Err(error) = use_paths(workspace, purpose, vec![typed_file(purpose, text)]) {
                prompt.problem = Some(sentence(&error));
                workspace.dialogs.prompt = Some(prompt);
            }
        }
        Wanted::NoteText(note) => {
            let mut note = note.clone();
            note.text = text.into();
            workspace.document.edit(|state| state.notes.push(note));
        }
        Wanted::ViewName => save_view(&mut workspace.document, text),
    }
    workspace.requests.redraw = true;
}

fn use_paths(workspace: &mut Workspace, purpose: DialogPurpose, paths: Vec<PathBuf>) -> Result<()> {
    let Some(path) = paths.first().cloned() else {
        return Ok(());
    };
    if purpose.endings().is_empty() {
        path.metadata()
            .with_context(|| format!("cannot open {}", path.display()))?;
    }
    let exporter = Exporter {
        document: &workspace.document,
        origin: &workspace.files.origin,
    };
    match purpose {
        DialogPurpose::Open => opening::ask_to_leave(workspace, Leaving::Open(paths)),
        DialogPurpose::AddModel => opening::change(workspace, Change::Add(paths)),
        DialogPurpose::Save => save_to(workspace, &path)?,
        DialogPurpose::ExportSelection => exporter.selection(&path)?,
        DialogPurpose::ExportMeasurements => exporter.measurements(&path)?,
        DialogPurpose::ExportParts => exporter.parts(&path)?,
        DialogPurpose::ExportScene => exporter.scene(&path)?,
    }
    if purpose.verb() == "Export" {
        workspace
            .notices
            .tell(format!("Exported to {}", path.display()));
    }
    Ok(())
}

/// Saves to the review's own file, or asks for one. Only if that works does it go on to `then`.
pub fn save(workspace: &mut Workspace, then: Option<Leaving>) {
    let own = workspace.files.origin.file.clone();
    let mut own = own.filter(|file| !is_read_only(&file.path));
    let changed = own.take_if(|file| file.has_changed());
    if own.is_none() {
        ask_for_path(workspace, DialogPurpose::Save);
    }
    if let Some(file) = changed {
        workspace.notices.complain(format!(
            "something else has changed {}, so choose another name or replace it",
            file.path.display()
        ));
    }
    workspace.dialogs.after_saving = then;
    if let Some(Err(error)) = own.map(|file| save_to(workspace, &file.path)) {
        workspace.notices.complain(sentence(&error));
    }
}

fn save_to(workspace: &mut Workspace, path: &Path) -> Result<()> {
    ensure!(
        review::is_review(path),
        "{} would hold a review, which its name does not say: end it in .{}",
        path.display(),
        review::EXTENSION
    );
    review::write(
        workspace.review(),
        path,
        workspace.document.scene().inputs(),
    )?;
    let files = &mut workspace.files;
    files.origin.file = Some(SceneFile::as_now(path.into()));
    files.origin.saved = Some(workspace.document.state().clone());
    files.recent = recent::add(path);
    workspace.notices.tell(format!("Saved {}", path.display()));
    if let Err(error) = files.loading.watch_scene_file(Some(path.into())) {
        workspace.notices.complain(sentence(&error));
    }
    if let Some(leaving) = workspace.dialogs.after_saving.take() {
        opening::leave(workspace, leaving);
    }
    Ok(())
}

/// Saves the scene's part of the window, with what is measured and noted in it.
pub fn screenshot(workspace: &mut Workspace) {
    let document = &mut workspace.document;
    let samples = document.engine.look().samples;
    document.engine.look_mut().samples = samples.min(
        workspace
            .shown
            .last_frame
            .map_or(1, |frame| frame.most_samples),
    );
    let rendered = document.engine.render();
    document.engine.look_mut().samples = samples;
    let mut image = match rendered {
        Ok(image) => image,
        Err(error) => return workspace.notices.fail(error),
    };
    let mut marks = Marks::default();
    marks.update(document, false);
    let fonts = workspace.shown.fonts.clone();
    drawing::paint_onto(
        &mut image,
        *document.engine.view(),
        workspace.shown.scale as f32,
        fonts,
        |canvas| {
            marks.show(canvas);
            dimensions::measurements(canvas, document, None);
            notes::show(canvas, document);
            legend::show(canvas, &workspace.appearance, &document.engine);
        },
    );
    let origin = &workspace.files.origin;
    match (Exporter { document, origin }).screenshot(&image) {
        Ok(path) => workspace.notices.tell(format!("Saved {}", path.display())),
        Err(error) => workspace.notices.complain(sentence(&error)),
    }
}

pub fn copy_view(workspace: &mut Workspace) {
    match command::for_view(workspace.review(), workspace.files.origin.is_given) {
        Ok(line) => {
            workspace.requests.clipboard = Some(line);
            workspace
                .notices
                .tell("Copied a command that shows this view");
        }
        Err(error) => workspace.notices.complain(sentence(&error)),
    }
}

//! The questions that wait for an answer: a path, a text, or whether to save.

use egui::text::{CCursor, CCursorRange};
use egui::{Id, Key, Label, Modal, ModalResponse, Modifiers, RichText, TextEdit, Ui, vec2};

use crate::inspector::actions::{opening, saving};
use crate::inspector::files::dialog::{Prompt, Wanted};
use crate::inspector::files::typed_path;
use crate::inspector::theme;
use crate::inspector::workspace::Workspace;
use crate::report::printable;

const WIDTH: f32 = 460.0;
const MOST_CHOICES_SHOWN: usize = 24;

pub fn show(ui: &Ui, workspace: &mut Workspace) {
    if let Some(prompt) = &mut workspace.dialogs.prompt {
        let answer = modal(ui, "prompt", |ui| ask(ui, prompt));
        if answer.inner {
            saving::confirm_prompt(workspace);
        } else if answer.should_close() {
            workspace.dialogs.prompt = None;
        }
    } else if workspace.dialogs.question.is_some()
        && modal(ui, "question", |ui| ask_to_save(ui, workspace)).should_close()
    {
        workspace.dialogs.question = None;
    }
}

fn modal<T>(ui: &Ui, name: &str, contents: impl FnOnce(&mut Ui) -> T) -> ModalResponse<T> {
    let width = WIDTH.min(ui.content_rect().width() - 50.0).max(100.0);
    Modal::new(Id::new(name))
        .frame(theme::card().inner_margin(18))
        .show(ui, |ui| {
            ui.set_width(width);
            ui.spacing_mut().item_spacing.y = 9.0;
            contents(ui)
        })
}

fn take_key(ui: &Ui, modifiers: Modifiers, key: Key) -> bool {
    ui.input_mut(|input| input.consume_key(modifiers, key))
}

/// Returns whether the answer was confirmed.
fn ask(ui: &mut Ui, prompt: &mut Prompt) -> bool {
    let (title, hint, verb) = match prompt.wanted {
        Wanted::Path(purpose) => {
            let hint = match purpose.endings() {
                [] => "The file's path. Tab completes it.".into(),
                endings => format!(
                    "A path that ends in .{}. Tab completes it.",
                    endings.join(" or .")
                ),
            };
            (purpose.title(), hint, purpose.verb())
        }
        Wanted::NoteText(_) => (
            "Pin a note",
            "It stays on its part when that moves.".into(),
            "Pin",
        ),
        Wanted::ViewName => (
            "Save this view",
            "It keeps the camera, the cuts, and what is hidden or exploded.".into(),
            "Save",
        ),
    };
    ui.heading(title);
    let is_entered = take_key(ui, Modifiers::NONE, Key::Enter);
    field(ui, prompt);
    match &prompt.problem {
        Some(problem) => {
            ui.add(Label::new(RichText::new(printable(problem)).color(theme::PROBLEM)).wrap())
        }
        None if prompt.choices.is_empty() => ui.weak(hint),
        None => {
            let shown = &prompt.choices[..prompt.choices.len().min(MOST_CHOICES_SHOWN)];
            let more = if shown.len() < prompt.choices.len() {
                "    …"
            } else {
                ""
            };
            ui.add(Label::new(RichText::new(printable(&shown.join("    ")) + more).weak()).wrap())
        }
    };
    // Replacing a file takes a click.
    let replaces = matches!(prompt.wanted, Wanted::Path(purpose) if !purpose.endings().is_empty() && saving::typed_file(purpose, &prompt.typed).is_file());
    let buttons = ui.horizontal(|ui| {
        let is_clicked = ui.button(if replaces { "Replace" } else { verb }).clicked();
        if ui.button("Cancel").clicked() {
            ui.close();
        }
        if replaces {
            ui.colored_label(theme::ACCENT, "A file of that name is there.");
        }
        is_clicked || (is_entered && !replaces)
    });
    buttons.inner && !prompt.typed.trim().is_empty()
}

fn field(ui: &mut Ui, prompt: &mut Prompt) {
    let id = Id::new("prompt's field");
    let completes =
        take_key(ui, Modifiers::NONE, Key::Tab) && matches!(prompt.wanted, Wanted::Path(_));
    if completes {
        (prompt.typed, prompt.choices) =
            typed_path::complete(&prompt.typed, std::env::home_dir().as_deref());
        prompt.problem = None;
    }
    if completes || prompt.is_new {
        let end = CCursor::new(prompt.typed.chars().count());
        let start = if completes { end } else { CCursor::new(0) };
        let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
        state
            .cursor
            .set_char_range(Some(CCursorRange::two(start, end)));
        state.store(ui.ctx(), id);
        prompt.is_new = ui.is_sizing_pass();
    }
    ui.memory_mut(|memory| {
        if !memory.has_focus(id) {
            memory.request_focus(id);
        }
    });
    let field = TextEdit::singleline(&mut prompt.typed)
        .id(id)
        .lock_focus(true)
        .margin(vec2(8.0, 4.0));
    if ui.add(field.desired_width(f32::INFINITY)).changed() {
        prompt.problem = None;
        prompt.choices.clear();
    }
}

fn ask_to_save(ui: &mut Ui, workspace: &mut Workspace) {
    let name = workspace.files.origin.name().unwrap_or("the demo".into());
    ui.heading("Save the review first?");
    ui.add(Label::new(format!("What you have done with {name} is not saved.")).wrap());
    ui.horizontal(|ui| {
        let saves = ui.button("Save").on_hover_text("Enter").clicked()
            || take_key(ui, Modifiers::NONE, Key::Enter);
        let discards = ui.button("Don't save").on_hover_text("Ctrl+D").clicked()
            || take_key(ui, Modifiers::COMMAND, Key::D);
        if ui.button("Cancel").clicked() {
            ui.close();
        }
        match workspace.dialogs.question.take_if(|_| saves || discards) {
            Some(leaving) if saves => saving::save(workspace, Some(leaving)),
            Some(leaving) => opening::leave(workspace, leaving),
            None => {}
        }
    });
}

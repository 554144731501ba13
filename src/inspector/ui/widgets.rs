//! Small parts that several panels use.

use egui::{Align, Button, Label, Layout, Response, RichText, Sense, Ui, vec2};
use glam::DVec3;

use crate::inspector::actions;
use crate::inspector::input::Action;
use crate::inspector::numbers::{rounded, thousands};
use crate::inspector::theme;
use crate::inspector::workspace::Workspace;

const KEY_WIDTH: f32 = 66.0;

/// A button for an action, lit while that is on, with its key as a tooltip.
pub fn action_button(ui: &mut Ui, workspace: &mut Workspace, text: &str, action: Action) {
    let button = match actions::is_on(workspace, action) {
        Some(on) => Button::selectable(on, text),
        None => Button::new(text),
    };
    let mut response = add_for(ui, workspace, action, button);
    if let Some(binding) = action.binding() {
        response = response.on_hover_text(format!("{}  ({})", binding.label, shortcut(action)));
    }
    if response.clicked() {
        actions::perform(workspace, action);
    }
}

/// Adds a button that is greyed out, and says why, while its action cannot be carried out.
fn add_for(ui: &mut Ui, workspace: &Workspace, action: Action, button: Button) -> Response {
    match actions::obstacle(workspace, action) {
        Some(reason) => ui.add_enabled(false, button).on_disabled_hover_text(reason),
        None => ui.add(button),
    }
}

/// An entry of a menu, with its key. Without a text, it has that of its binding.
pub fn menu_entry(ui: &mut Ui, workspace: &mut Workspace, text: Option<&str>, action: Action) {
    let text = text
        .or(action.binding().map(|binding| binding.label))
        .unwrap_or_default();
    let button = Button::new(text)
        .shortcut_text(shortcut(action))
        .selected(actions::is_on(workspace, action) == Some(true));
    if add_for(ui, workspace, action, button).clicked() {
        actions::perform(workspace, action);
        ui.close();
    }
}

/// A row of a list, with a cross at its right. Returns whether that was clicked.
pub fn removable_row(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) -> bool {
    let row = ui.horizontal(|ui| {
        let from_right = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let is_removed = remove_button(ui);
            ui.with_layout(Layout::left_to_right(Align::Center), contents);
            is_removed
        });
        from_right.inner
    });
    row.inner
}

/// A button that reads like a line of a list.
pub fn list_button(ui: &mut Ui, text: impl Into<egui::WidgetText>) -> Response {
    ui.add(
        Button::new(text.into())
            .frame_when_inactive(false)
            .truncate(),
    )
}

/// A cross that takes a row out of a list. Returns whether it was clicked.
pub fn remove_button(ui: &mut Ui) -> bool {
    let cross = Button::new(RichText::new("×").size(17.0)).small();
    let response = ui.add(cross.frame_when_inactive(false));
    response.on_hover_text("Remove").clicked()
}

pub fn shortcut(action: Action) -> String {
    action
        .binding()
        .and_then(|binding| binding.shortcuts().next())
        .unwrap_or_default()
}

/// A part of the sidebar that folds away.
pub fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let heading = RichText::new(title.to_uppercase())
        .small()
        .extra_letter_spacing(0.8)
        .color(theme::FAINT);
    egui::CollapsingHeader::new(heading)
        .default_open(true)
        .show_unindented(ui, contents);
    ui.separator();
}

/// A fact about something.
#[derive(Clone)]
pub struct Field {
    pub key: String,
    pub shown: String,
    /// Unrounded and unabridged.
    pub copied: String,
}

impl Field {
    pub fn text(key: &str, value: impl ToString) -> Self {
        const LONGEST_SHOWN: usize = 600;
        let copied = value.to_string();
        let cut = copied
            .char_indices()
            .nth(LONGEST_SHOWN)
            .map(|(at, _)| format!("{}…", &copied[..at]));
        Self {
            key: key.into(),
            shown: cut.unwrap_or(copied.clone()),
            copied,
        }
    }

    pub fn count(key: &str, value: u64) -> Self {
        Self {
            key: key.into(),
            shown: thousands(value),
            copied: value.to_string(),
        }
    }

    /// Numbers, rounded to a few millionths of `scale`.
    pub fn numbers(key: &str, values: &[f64], scale: f64) -> Self {
        let join =
            |text: &dyn Fn(&f64) -> String| values.iter().map(text).collect::<Vec<_>>().join(", ");
        Self {
            key: key.into(),
            shown: join(&|&value| rounded(value, scale)),
            copied: join(&f64::to_string),
        }
    }

    pub fn vector(key: &str, value: DVec3, scale: f64) -> Self {
        Self::numbers(key, &value.to_array(), scale)
    }
}

/// Rows of facts. A click on a value copies it.
pub fn fields(ui: &mut Ui, workspace: &mut Workspace, fields: &[Field]) {
    fields_with_keys_of(KEY_WIDTH, ui, workspace, fields);
}

pub fn fields_with_keys_of(width: f32, ui: &mut Ui, workspace: &mut Workspace, fields: &[Field]) {
    for field in fields {
        ui.horizontal_top(|ui| {
            ui.allocate_ui_with_layout(vec2(width, 0.0), Layout::top_down(Align::Min), |ui| {
                ui.set_width(width);
                ui.add(Label::new(RichText::new(&field.key).weak()).truncate());
            });
            let value = ui.add(Label::new(&field.shown).wrap().sense(Sense::click()));
            if value.on_hover_text("Click to copy").clicked() {
                workspace.requests.clipboard = Some(field.copied.clone());
                workspace.notices.tell(format!("Copied: {}", field.key));
            }
        });
    }
}

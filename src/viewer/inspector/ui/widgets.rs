//! Small parts that several panels use, and numbers as they are shown.

use egui::{Align, Button, Label, Layout, RichText, Sense, Ui, vec2};
use glam::DVec3;

use super::theme;
use crate::viewer::inspector::bindings::Action;
use crate::viewer::inspector::session::Session;

const KEY_WIDTH: f32 = 66.0;

/// A button for an action, lit while that is on, with its key as a tooltip.
pub fn action_button(ui: &mut Ui, session: &mut Session, text: &str, action: Action) {
    let button = match session.is_on(action) {
        Some(on) => Button::selectable(on, text),
        None => Button::new(text),
    };
    let mut response = ui.add_enabled(session.is_available(action), button);
    if let Some(binding) = action.binding() {
        response = response.on_hover_text(format!("{}  ({})", binding.label, shortcut(action)));
    }
    if response.clicked() {
        session.perform(action);
    }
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
    pub key: &'static str,
    pub shown: String,
    /// Unrounded and unabridged.
    pub copied: String,
}

impl Field {
    pub fn text(key: &'static str, value: impl ToString) -> Self {
        const LONGEST_SHOWN: usize = 600;
        let copied = value.to_string();
        let cut = copied
            .char_indices()
            .nth(LONGEST_SHOWN)
            .map(|(at, _)| format!("{}…", &copied[..at]));
        Self {
            key,
            shown: cut.unwrap_or(copied.clone()),
            copied,
        }
    }

    pub fn count(key: &'static str, value: u64) -> Self {
        Self {
            key,
            shown: thousands(value),
            copied: value.to_string(),
        }
    }

    /// Numbers, rounded to a few millionths of `scale`.
    pub fn numbers(key: &'static str, values: &[f64], scale: f64) -> Self {
        let join =
            |text: &dyn Fn(&f64) -> String| values.iter().map(text).collect::<Vec<_>>().join(", ");
        Self {
            key,
            shown: join(&|&value| rounded(value, scale)),
            copied: join(&f64::to_string),
        }
    }

    pub fn vector(key: &'static str, value: DVec3, scale: f64) -> Self {
        Self::numbers(key, &value.to_array(), scale)
    }
}

/// Rows of facts. A click on a value copies it.
pub fn fields(ui: &mut Ui, session: &mut Session, fields: &[Field]) {
    for field in fields {
        ui.horizontal_top(|ui| {
            ui.allocate_ui_with_layout(vec2(KEY_WIDTH, 0.0), Layout::top_down(Align::Min), |ui| {
                ui.set_width(KEY_WIDTH);
                ui.weak(field.key);
            });
            let value = ui.add(Label::new(&field.shown).wrap().sense(Sense::click()));
            if value.on_hover_text("Click to copy").clicked() {
                session.wishes.clipboard = Some(field.copied.clone());
                session.tell(format!("Copied: {}", field.key));
            }
        });
    }
}

/// Five digits of something as large as `scale`, with no zeros at the end.
pub fn rounded(value: f64, scale: f64) -> String {
    let magnitude = if scale.is_normal() {
        scale.abs().log10().floor()
    } else {
        0.0
    };
    let text = format!("{value:.*}", (4.0 - magnitude).clamp(0.0, 15.0) as usize);
    let text = if text.contains('.') {
        text.trim_end_matches('0').trim_end_matches('.')
    } else {
        &text
    };
    if text == "-0" { "0" } else { text }.into()
}

pub fn thousands(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", thousands(number / 1000), number % 1000)
    }
}

pub fn counted(count: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        thousands(count),
        if count == 1 { "" } else { "s" }
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_rounded_for_the_size_of_the_thing() {
        assert_eq!(rounded(4_500_000.123_456, 12.0), "4500000.123");
        assert_eq!(rounded(0.000_123_456, 0.001), "0.0001235");
        assert_eq!(rounded(-1e-9, 1.0), "0");
        assert_eq!(rounded(200_000.0, 1e6), "200000");
        assert_eq!(thousands(1_002_030), "1,002,030");
    }
}

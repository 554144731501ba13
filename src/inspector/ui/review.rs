//! The sidebar's parts for what a review gathers: measurements, notes, saved views, and moves.

use egui::{Label, RichText, Sense, Slider, SliderClamping, TextEdit, Ui};

use super::widgets::{action_button, list_button, removable_row};
use crate::inspector::document::saving::restore_view;
use crate::inspector::drawing::dimensions;
use crate::inspector::input::Action;
use crate::inspector::numbers::rounded;
use crate::inspector::theme;
use crate::inspector::tools::{Gauge, ToolKind};
use crate::inspector::workspace::Workspace;
use crate::report::{printable, sentence};
use crate::review::{MAX_EXPLODE, Measurement, MeasurementKind};

/// Returns the measurement whose row the pointer is on.
pub fn measurements(ui: &mut Ui, workspace: &mut Workspace) -> Option<usize> {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 5.0;
        for (gauge, name) in Gauge::ALL {
            action_button(ui, workspace, name, Action::Use(ToolKind::Measure(gauge)));
        }
    });
    if let ToolKind::Measure(_) = workspace.tools.kind() {
        workspace.tools.tool().settings(ui, &workspace.document);
    }
    let list = workspace.document.state().measurements.clone();
    let mut pointed_row = None;
    for (index, measurement) in list.iter().enumerate() {
        let row =
            ui.scope(|ui| removable_row(ui, |ui| measurement_row(ui, workspace, measurement)));
        if row.inner {
            workspace
                .document
                .edit(|state| _ = state.measurements.remove(index));
        }
        if ui.rect_contains_pointer(row.response.rect) {
            pointed_row = Some(index);
        }
    }
    if !list.is_empty() {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            action_button(ui, workspace, "Export", Action::ExportMeasurements);
            action_button(ui, workspace, "Remove all", Action::ClearMeasurements);
            ui.add(Label::new(RichText::new("In the file's units").weak().small()).truncate());
        });
    }
    pointed_row
}

fn measurement_row(ui: &mut Ui, workspace: &mut Workspace, measurement: &Measurement) {
    let tooltip = match (measurement.kind, measurement.points.as_slice()) {
        (MeasurementKind::Distance, &[from, to]) => {
            let [x, y, z] = (to - from)
                .abs()
                .to_array()
                .map(|span| rounded(span, measurement.value));
            format!("X {x}   Y {y}   Z {z}\nClick to copy")
        }
        _ => "Click to copy".into(),
    };
    let value = Label::new(RichText::new(dimensions::text(measurement)).color(theme::ACCENT));
    if ui
        .add(value.sense(Sense::click()))
        .on_hover_text(tooltip)
        .clicked()
    {
        workspace.requests.clipboard = Some(measurement.value.to_string());
        workspace
            .notices
            .tell(format!("Copied the {}", measurement.kind.name()));
    }
    let of = if measurement.kind == MeasurementKind::Thickness {
        "wall of "
    } else {
        ""
    };
    ui.add(
        Label::new(RichText::new(format!("{of}{}", printable(&measurement.subject))).weak())
            .truncate(),
    );
}

pub fn notes(ui: &mut Ui, workspace: &mut Workspace) {
    for (index, note) in workspace
        .document
        .state()
        .notes
        .clone()
        .into_iter()
        .enumerate()
    {
        let mut text = note.text.clone();
        let is_removed = removable_row(ui, |ui| {
            let number = list_button(
                ui,
                RichText::new((index + 1).to_string()).color(theme::NOTE),
            );
            if number.on_hover_text("Bring it to the middle").clicked() {
                let point = workspace
                    .document
                    .displacement(&note.pin)
                    .transform_point3(note.at);
                workspace
                    .navigator
                    .centre_on(&mut workspace.document, point);
            }
            ui.add(
                TextEdit::multiline(&mut text)
                    .desired_rows(1)
                    .desired_width(ui.available_width()),
            );
        });
        if is_removed {
            return workspace
                .document
                .edit(|state| _ = state.notes.remove(index));
        }
        if text != note.text {
            workspace
                .document
                .adjust(|state| state.notes[index].text = text);
        }
    }
}

pub fn views(ui: &mut Ui, workspace: &mut Workspace) {
    ui.spacing_mut().item_spacing.y = 1.0;
    for (index, saved) in workspace
        .document
        .state()
        .views
        .clone()
        .into_iter()
        .enumerate()
    {
        let mut is_chosen = false;
        let is_removed = removable_row(ui, |ui| {
            is_chosen = list_button(ui, printable(&saved.name)).clicked()
        });
        if is_removed {
            return workspace
                .document
                .edit(|state| _ = state.views.remove(index));
        }
        if is_chosen {
            workspace.player.pause();
            workspace.navigator.control.pivot = None;
            if let Err(error) = restore_view(&mut workspace.document, &saved) {
                workspace.notices.complain(sentence(&error));
            }
        }
    }
    ui.add_space(3.0);
    action_button(ui, workspace, "Save this view…", Action::SaveView);
}

pub fn taking_apart(ui: &mut Ui, workspace: &mut Workspace) {
    let mut explode = workspace.document.state().arrangement.explode;
    ui.horizontal(|ui| {
        ui.weak("Explode");
        ui.spacing_mut().slider_width = (ui.available_width() - 60.0).max(20.0);
        if ui
            .add(
                Slider::new(&mut explode, 0.0..=2.0)
                    .clamping(SliderClamping::Never)
                    .max_decimals(2),
            )
            .changed()
        {
            workspace.document.adjust(|state| {
                state.arrangement.explode = if explode > 0.0 {
                    explode.min(MAX_EXPLODE)
                } else {
                    0.0
                };
                state.forget_clicks();
            });
        }
    });
    if workspace.tools.kind() == ToolKind::Transform {
        workspace.tools.tool().settings(ui, &workspace.document);
    }
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let put_back = if workspace.document.state().has_selection() {
            "Put back"
        } else {
            "Put all back"
        };
        action_button(ui, workspace, put_back, Action::PutBack);
        action_button(ui, workspace, "Export as GLB…", Action::ExportScene);
    });
}

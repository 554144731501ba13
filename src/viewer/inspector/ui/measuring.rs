//! The sidebar's part for measuring: the tools, what they snap to, and the list.

use egui::{Align, Label, Layout, RichText, Sense, Ui};

use super::theme;
use super::widgets::{action_button, remove_button};
use crate::viewer::inspector::bindings::{Action, Tool};
use crate::viewer::inspector::measure::{Figure, Gauge, Measurement};
use crate::viewer::inspector::numbers::rounded;
use crate::viewer::inspector::session::Session;

/// Returns the measurement whose row the pointer is on.
pub fn show(ui: &mut Ui, session: &mut Session) -> Option<usize> {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 5.0;
        for (gauge, name) in Gauge::ALL {
            action_button(ui, session, name, Action::Use(Tool::Measure(gauge)));
        }
    });
    if matches!(session.tool, Tool::Measure(gauge) if gauge.snaps()) {
        ui.horizontal_wrapped(|ui| {
            let targets = &mut session.ruler.targets;
            ui.weak("Snap to");
            ui.checkbox(&mut targets.vertices, "Vertices");
            ui.checkbox(&mut targets.midpoints, "Midpoints");
            ui.checkbox(&mut targets.centres, "Centres");
            ui.checkbox(&mut targets.edges, "Edges");
            ui.checkbox(&mut targets.faces, "Faces");
        });
    }
    let mut pointed_row = None;
    for (index, measurement) in session.measurements.clone().iter().enumerate() {
        let row = ui.horizontal(|ui| row(ui, session, index, measurement));
        if ui.rect_contains_pointer(row.response.rect) {
            pointed_row = Some(index);
        }
    }
    if !session.measurements.is_empty() {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            action_button(ui, session, "Export", Action::ExportMeasurements);
            action_button(ui, session, "Remove all", Action::ClearMeasurements);
            ui.add(Label::new(RichText::new("In the file's units").weak().small()).truncate());
        });
    }
    pointed_row
}

fn row(ui: &mut Ui, session: &mut Session, index: usize, measurement: &Measurement) {
    let value = Label::new(RichText::new(measurement.text()).color(theme::ACCENT));
    let value = ui.add(value.sense(Sense::click()));
    if value.on_hover_text(tooltip(measurement)).clicked() {
        session.wishes.clipboard = Some(measurement.value().to_string());
        session.tell(format!("Copied the {}", measurement.kind()));
    }
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        if remove_button(ui) {
            session.edit_measurements(|list| _ = list.remove(index));
        }
        let subject = match measurement.figure {
            Figure::Thickness(_) => format!("wall of {}", measurement.subject),
            _ => measurement.subject.clone(),
        };
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(RichText::new(subject).weak()).truncate())
        });
    });
}

fn tooltip(measurement: &Measurement) -> String {
    let Figure::Distance {
        ends: [from, to], ..
    } = measurement.figure
    else {
        return "Click to copy".into();
    };
    let [x, y, z] = (to - from)
        .abs()
        .to_array()
        .map(|span| rounded(span, measurement.value()));
    format!("X {x}   Y {y}   Z {z}\nClick to copy")
}

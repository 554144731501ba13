//! The sidebar: the tools in use, the selection, what lies behind it, and the scene's warnings.

use egui::{Button, Label, RichText, ScrollArea, Sense, Ui};

use super::properties::Details;
use super::widgets::{Field, action_button, fields, fields_with_keys_of, section};
use super::{look, measuring, sections, theme};
use crate::report::printable;
use crate::viewer::inspector::bindings::{Action, Tool};
use crate::viewer::inspector::drawing::Marks;
use crate::viewer::inspector::numbers::{counted, rounded, thousands};
use crate::viewer::inspector::session::Session;
use crate::{Level, Patch, SelectMode};

const MOST_WARNINGS_LISTED: usize = 100;

/// Returns the measurement whose row the pointer is on.
pub fn show(
    ui: &mut Ui,
    session: &mut Session,
    details: &mut Details,
    marks: &Marks,
) -> Option<usize> {
    let mut pointed_row = None;
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        if session.shown.look {
            section(ui, "Look", |ui| look::show(ui, session));
        }
        if !session.sections.is_empty() {
            section(ui, "Sections", |ui| sections::show(ui, session));
        }
        if matches!(session.tool, Tool::Measure(_)) || !session.measurements.is_empty() {
            section(ui, "Measurements", |ui| {
                pointed_row = measuring::show(ui, session)
            });
        }
        if session.elements.is_active() {
            details.refresh(session);
            section(ui, "Selection", |ui| elements(ui, session, details, marks));
            if !details.point.is_empty() {
                section(ui, "Clicked point", |ui| {
                    fields(ui, session, &details.point)
                });
            }
        } else if session.selection.objects.is_empty() {
            section(ui, "Selection", |ui| {
                _ = ui.weak("Click an object to inspect it.")
            });
            section(ui, "Scene", |ui| scene(ui, session));
        } else {
            details.refresh(session);
            section(ui, "Selection", |ui| selection(ui, session, details));
            if !details.point.is_empty() {
                section(ui, "Clicked point", |ui| {
                    fields(ui, session, &details.point)
                });
            }
            if session.stack.len() > 1 && session.selection.hit.is_some() {
                section(ui, "Under the click, near to far", |ui| stack(ui, session));
            }
            if !details.properties.is_empty() {
                section(ui, "Properties", |ui| {
                    properties(ui, session, &details.properties)
                });
            }
        }
        let warnings = session.scene().warnings();
        if !warnings.is_empty() {
            section(ui, &counted(warnings.len() as u64, "warning"), |ui| {
                for warning in warnings.iter().take(MOST_WARNINGS_LISTED) {
                    ui.add(
                        Label::new(RichText::new(printable(warning)).color(theme::ACCENT))
                            .wrap()
                            .selectable(true),
                    );
                }
                if warnings.len() > MOST_WARNINGS_LISTED {
                    ui.weak("`vkpick info` lists the rest.");
                }
            });
        }
    });
    pointed_row
}

fn elements(ui: &mut Ui, session: &mut Session, details: &Details, marks: &Marks) {
    if !session.has_selection() {
        ui.weak(match session.elements.level() {
            Level::Edge => "Click an edge, or select with a box.",
            Level::Vertex => "Click a vertex or a point, or select with a box.",
            _ => "Click a face, or select with a box.",
        });
        return;
    }
    ui.label(RichText::new(&details.title).heading().color(theme::ACCENT));
    fields(ui, session, &details.object);
    if let Some(drawn) = marks.thinned_to() {
        ui.weak(format!(
            "Only {} of them are drawn.",
            thousands(drawn as u64)
        ));
    }
    ui.add_space(2.0);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.spacing_mut().button_padding.x = 6.0;
        if session.elements.level() == Level::Element {
            action_button(ui, session, "Grow flat", Action::Grow(Patch::Flat));
            action_button(ui, session, "Grow smooth", Action::Grow(Patch::Smooth));
        }
        action_button(ui, session, "Frame", Action::FrameSelection);
        action_button(ui, session, "Export", Action::Export);
    });
}

fn scene(ui: &mut Ui, session: &mut Session) {
    let (bounds, scale) = (
        Some(session.bounds).filter(|bounds| !bounds.is_empty()),
        session.bounds.size().max_element(),
    );
    let facts = [
        session.files.name().map(|name| Field::text("File", name)),
        Some(Field::count(
            "Objects",
            session.scene().object_count() as u64,
        )),
        Some(Field::count("Triangles", session.triangles)),
        bounds.map(|bounds| Field::vector("Size", bounds.size(), scale)),
        bounds.map(|bounds| Field::vector("Centre", bounds.centre(), scale)),
    ];
    fields(
        ui,
        session,
        &facts.into_iter().flatten().collect::<Vec<_>>(),
    );
}

fn selection(ui: &mut Ui, session: &mut Session, details: &Details) {
    let title = Label::new(RichText::new(&details.title).heading().color(theme::ACCENT)).truncate();
    if ui
        .add(title.sense(Sense::click()))
        .on_hover_text("Click to copy")
        .clicked()
    {
        session.wishes.clipboard = Some(details.title.clone());
        session.tell("Copied: Name");
    }
    fields(ui, session, &details.object);
    ui.add_space(2.0);
    ui.horizontal_wrapped(|ui| {
        (
            ui.spacing_mut().item_spacing.x,
            ui.spacing_mut().button_padding.x,
        ) = (4.0, 6.0);
        for (text, action) in [
            ("Frame", Action::FrameSelection),
            ("Hide", Action::Hide),
            ("Isolate", Action::Isolate),
        ] {
            action_button(ui, session, text, action);
        }
        if details.has_parent {
            action_button(ui, session, "Parent", Action::SelectParent);
        }
        if ui
            .button("Copy")
            .on_hover_text("Copy all properties")
            .clicked()
        {
            session.wishes.clipboard = Some(details.as_text());
            session.tell("Copied all properties");
        }
    });
}

/// A part may have hundreds, so their groups start folded.
fn properties(ui: &mut Ui, session: &mut Session, groups: &[(String, Vec<Field>)]) {
    for (number, (group, own)) in groups.iter().enumerate() {
        if group.is_empty() {
            fields(ui, session, own);
        } else {
            let rows =
                |ui: &mut Ui| fields_with_keys_of(ui.available_width() / 2.0, ui, session, own);
            egui::CollapsingHeader::new(group)
                .id_salt((group, number))
                .show(ui, rows);
        }
    }
}

fn stack(ui: &mut Ui, session: &mut Session) {
    const ROW_HEIGHT: f32 = 21.0;
    let (first, scale) = (
        session.stack[0].distance,
        session.bounds.size().max_element(),
    );
    ui.spacing_mut().item_spacing.y = 1.0;
    ScrollArea::vertical()
        .max_height(ROW_HEIGHT * 12.0)
        .show_rows(ui, ROW_HEIGHT, session.stack.len(), |ui, rows| {
            for hit in session.stack.get(rows).unwrap_or_default().to_vec() {
                let behind =
                    RichText::new(format!("+{}", rounded(hit.distance - first, scale))).weak();
                let row =
                    Button::selectable(session.selection.contains(hit.id), session.label(hit.id))
                        .right_text(behind);
                if ui
                    .add_sized([ui.available_width(), ROW_HEIGHT], row.truncate())
                    .clicked()
                {
                    session.select(SelectMode::Replace, vec![hit.id], None, Some(hit));
                }
            }
        });
}

//! The sidebar: the tools in use, the selection, what lies behind it, and the scene's warnings.

use egui::{Button, Label, RichText, ScrollArea, Sense, Ui};

use super::properties::Details;
use super::widgets::{Field, action_button, fields, fields_with_keys_of, section};
use super::{look, models, review, sections};
use crate::inspector::drawing::Marks;
use crate::inspector::input::Action;
use crate::inspector::numbers::{counted, rounded, thousands};
use crate::inspector::theme;
use crate::inspector::tools::ToolKind;
use crate::inspector::workspace::Workspace;
use crate::report::printable;
use vkpick::{Level, Patch, SelectMode};

const MOST_WARNINGS_LISTED: usize = 100;

/// Returns the measurement whose row the pointer is on.
pub fn show(
    ui: &mut Ui,
    workspace: &mut Workspace,
    details: &mut Details,
    marks: &Marks,
) -> Option<usize> {
    let mut pointed_row = None;
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        pointed_row = tools(ui, workspace);
        if workspace.document.state().elements.is_active() {
            details.refresh(workspace);
            section(ui, "Selection", |ui| {
                elements(ui, workspace, details, marks)
            });
            clicked_point(ui, workspace, details);
        } else if workspace.document.state().selection.objects.is_empty() {
            section(ui, "Selection", |ui| {
                _ = ui.weak("Click an object to inspect it.")
            });
            section(ui, "Scene", |ui| scene(ui, workspace));
            if !workspace.files.origin.review.models.is_empty() {
                section(ui, "Models", |ui| models::list(ui, workspace));
            } else if !workspace.files.origin.is_given {
                section(ui, "Your own model", |ui| models::welcome(ui, workspace));
            }
        } else {
            details.refresh(workspace);
            section(ui, "Selection", |ui| selection(ui, workspace, details));
            // A part's properties say more than the point on it does, so they come before it.
            let has_properties = !details.properties.is_empty();
            if !has_properties {
                clicked_point(ui, workspace, details);
            }
            if workspace.picks.stack.len() > 1 && workspace.document.state().selection.hit.is_some()
            {
                section(ui, "Under the click, near to far", |ui| {
                    stack(ui, workspace)
                });
            }
            if has_properties {
                section(ui, "Properties", |ui| {
                    properties(ui, workspace, &details.properties)
                });
                clicked_point(ui, workspace, details);
            }
        }
        let warnings = workspace.document.scene().warnings();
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

/// The parts for what is in use or has been gathered. Returns the measurement whose row the pointer is on.
fn tools(ui: &mut Ui, workspace: &mut Workspace) -> Option<usize> {
    let state = workspace.document.state().clone();
    let tool = workspace.tools.kind();
    let mut pointed_row = None;
    let missing = workspace.files.origin.missing.len() as u64;
    if missing > 0 {
        section(
            ui,
            &format!("{} not found", counted(missing, "part")),
            |ui| models::missing(ui, workspace),
        );
    }
    if workspace.shown.look {
        section(ui, "Look", |ui| look::show(ui, workspace));
    }
    // While the slider is held it stays, even at 0.
    let is_sliding = workspace.document.history().is_in_gesture()
        && ui.data(|data| data.get_temp(ui.id())) == Some(true);
    let shows_moves =
        tool == ToolKind::Transform || state.arrangement.is_taken_apart() || is_sliding;
    ui.data_mut(|data| data.insert_temp(ui.id(), shows_moves));
    if shows_moves {
        section(ui, "Take apart", |ui| review::taking_apart(ui, workspace));
    }
    if !state.sections.is_empty() {
        section(ui, "Sections", |ui| sections::show(ui, workspace));
    }
    if matches!(tool, ToolKind::Measure(_)) || !state.measurements.is_empty() {
        section(ui, "Measurements", |ui| {
            pointed_row = review::measurements(ui, workspace)
        });
    }
    if !state.notes.is_empty() {
        section(ui, "Notes", |ui| review::notes(ui, workspace));
    }
    if !state.views.is_empty() {
        section(ui, "Saved views", |ui| review::views(ui, workspace));
    }
    pointed_row
}

fn clicked_point(ui: &mut Ui, workspace: &mut Workspace, details: &Details) {
    if !details.point.is_empty() {
        section(ui, "Clicked point", |ui| {
            fields(ui, workspace, &details.point)
        });
    }
}

fn elements(ui: &mut Ui, workspace: &mut Workspace, details: &Details, marks: &Marks) {
    if !workspace.document.state().has_selection() {
        ui.weak(match workspace.document.state().elements.level() {
            Level::Edge => "Click an edge, or select with a box.",
            Level::Vertex => "Click a vertex or a point, or select with a box.",
            _ => "Click a face, or select with a box.",
        });
        return;
    }
    ui.label(RichText::new(&details.title).heading().color(theme::ACCENT));
    fields(ui, workspace, &details.object);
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
        if workspace.document.state().elements.level() == Level::Element {
            action_button(ui, workspace, "Grow flat", Action::Grow(Patch::Flat));
            action_button(ui, workspace, "Grow smooth", Action::Grow(Patch::Smooth));
        }
        action_button(ui, workspace, "Frame", Action::FrameSelection);
        action_button(ui, workspace, "Export", Action::Export);
    });
}

fn scene(ui: &mut Ui, workspace: &mut Workspace) {
    let (bounds, scale) = (
        Some(workspace.document.facts().bounds).filter(|bounds| !bounds.is_empty()),
        workspace.document.facts().bounds.size().max_element(),
    );
    let facts = [
        Some(Field::count(
            "Objects",
            workspace.document.scene().object_count() as u64,
        )),
        Some(Field::count(
            "Triangles",
            workspace.document.facts().triangles,
        )),
        bounds.map(|bounds| Field::vector("Size", bounds.size(), scale)),
        bounds.map(|bounds| Field::vector("Centre", bounds.centre(), scale)),
    ];
    fields(
        ui,
        workspace,
        &facts.into_iter().flatten().collect::<Vec<_>>(),
    );
}

fn selection(ui: &mut Ui, workspace: &mut Workspace, details: &Details) {
    let title = Label::new(RichText::new(&details.title).heading().color(theme::ACCENT)).wrap();
    if ui
        .add(title.sense(Sense::click()))
        .on_hover_text("Click to copy")
        .clicked()
    {
        workspace.requests.clipboard = Some(details.title.clone());
        workspace.notices.tell("Copied: Name");
    }
    fields(ui, workspace, &details.object);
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
            action_button(ui, workspace, text, action);
        }
        if details.has_parent {
            action_button(ui, workspace, "Parent", Action::SelectParent);
        }
        if ui
            .button("Copy")
            .on_hover_text("Copy all properties")
            .clicked()
        {
            workspace.requests.clipboard = Some(details.as_text());
            workspace.notices.tell("Copied all properties");
        }
    });
}

/// A part may have hundreds, so their groups start folded.
fn properties(ui: &mut Ui, workspace: &mut Workspace, groups: &[(String, Vec<Field>)]) {
    for (number, (group, own)) in groups.iter().enumerate() {
        if group.is_empty() {
            fields_with_keys_of(ui.available_width() * 0.36, ui, workspace, own);
        } else {
            let rows =
                |ui: &mut Ui| fields_with_keys_of(ui.available_width() / 2.0, ui, workspace, own);
            egui::CollapsingHeader::new(group)
                .id_salt((group, number))
                .show(ui, rows);
        }
    }
}

fn stack(ui: &mut Ui, workspace: &mut Workspace) {
    const ROW_HEIGHT: f32 = 21.0;
    let (first, scale) = (
        workspace.picks.stack[0].distance,
        workspace.document.facts().bounds.size().max_element(),
    );
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.spacing_mut().scroll = egui::style::ScrollStyle::thin();
    ScrollArea::vertical()
        .max_height(ROW_HEIGHT * 5.6)
        .show_rows(ui, ROW_HEIGHT, workspace.picks.stack.len(), |ui, rows| {
            for hit in workspace.picks.stack.get(rows).unwrap_or_default().to_vec() {
                let is_selected = workspace.document.state().selection.contains(hit.id);
                let behind = RichText::new(format!("+{}", rounded(hit.distance - first, scale)))
                    .color(theme::aside(is_selected));
                let row = Button::selectable(is_selected, workspace.document.label(hit.id))
                    .right_text(behind);
                if ui
                    .add_sized([ui.available_width(), ROW_HEIGHT], row.truncate())
                    .clicked()
                {
                    workspace
                        .document
                        .edit(|state| state.select(SelectMode::Replace, vec![hit.id], Some(hit)));
                }
            }
        });
}

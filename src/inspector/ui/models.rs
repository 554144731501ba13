//! The models of the review, the recent files, and how to open one.

use egui::{Label, RichText, Ui};

use super::widgets::{action_button, list_button, removable_row, shortcut};
use crate::inspector::actions::opening;
use crate::inspector::document::saving::name_of;
use crate::inspector::files::dialog::Leaving;
use crate::inspector::files::loading::Change;
use crate::inspector::input::Action;
use crate::inspector::theme;
use crate::inspector::workspace::Workspace;
use crate::report::printable;

const MOST_MISSING_LISTED: usize = 100;

/// For the first minute.
pub fn welcome(ui: &mut Ui, workspace: &mut Workspace) {
    let optional = [
        (cfg!(feature = "fbx"), "FBX"),
        (cfg!(feature = "3mf"), "3MF"),
        (cfg!(feature = "ifc"), "IFC"),
        (true, "STEP"),
        (cfg!(feature = "scans"), "LAS, LAZ, E57, PCD, XYZ"),
    ];
    let mut formats = vec!["glTF, GLB, OBJ, STL, PLY, MD2"];
    formats.extend(
        optional
            .into_iter()
            .filter_map(|(is_built, name)| is_built.then_some(name)),
    );
    ui.label(format!(
        "Drop a file on this window, or press {}.",
        shortcut(Action::Open)
    ));
    action_button(ui, workspace, "Open a model…", Action::Open);
    ui.add(
        Label::new(
            RichText::new(format!(
                "Reads {}, and .vkpick reviews.",
                formats.join(", ")
            ))
            .weak(),
        )
        .wrap(),
    );
    if !workspace.files.recent.is_empty() {
        ui.add_space(4.0);
        ui.weak("Recent");
        recent(ui, workspace);
    }
}

pub fn recent(ui: &mut Ui, workspace: &mut Workspace) {
    if workspace.files.recent.is_empty() {
        ui.weak("None yet");
    }
    ui.spacing_mut().item_spacing.y = 1.0;
    for path in workspace.files.recent.clone() {
        let paths = vec![path];
        let button = list_button(ui, name_of(&paths).unwrap_or_default());
        if button
            .on_hover_text(printable(&paths[0].to_string_lossy()))
            .clicked()
        {
            opening::ask_to_leave(workspace, Leaving::Open(paths));
        }
    }
}

fn names(workspace: &Workspace) -> Vec<String> {
    let files = workspace.files.origin.review.source().files;
    files.chunks(1).filter_map(name_of).collect()
}

/// For a menu.
pub fn removable(ui: &mut Ui, workspace: &mut Workspace) {
    let names = names(workspace);
    if names.len() < 2 {
        ui.weak("The last one stays");
        return;
    }
    for (index, name) in names.into_iter().enumerate() {
        if ui.button(name).clicked() {
            opening::change(workspace, Change::Remove(index));
        }
    }
}

pub fn list(ui: &mut Ui, workspace: &mut Workspace) {
    let names = names(workspace);
    for (index, name) in names.iter().enumerate() {
        let label = |ui: &mut Ui| _ = ui.add(Label::new(name).truncate());
        if names.len() == 1 {
            label(ui);
        } else if removable_row(ui, label) {
            opening::change(workspace, Change::Remove(index));
        }
    }
    let mut align = workspace.files.origin.review.options.source.align;
    if names.len() > 1
        && ui
            .checkbox(&mut align, "In the first one's unit and up axis")
            .changed()
    {
        opening::change(workspace, Change::Align(align));
    }
    action_button(ui, workspace, "Add a model…", Action::AddModel);
}

/// The parts that the review names and its models lack.
pub fn missing(ui: &mut Ui, workspace: &mut Workspace) {
    let missing = &workspace.files.origin.missing;
    ui.add(
        Label::new(RichText::new("The models have changed since the review was saved.").weak())
            .wrap(),
    );
    for name in missing.iter().take(MOST_MISSING_LISTED) {
        ui.add(
            Label::new(RichText::new(printable(name)).color(theme::ACCENT))
                .wrap()
                .selectable(true),
        );
    }
    if missing.len() > MOST_MISSING_LISTED {
        ui.weak(format!("and {} more", missing.len() - MOST_MISSING_LISTED));
    }
    let button = ui.button("Forget them");
    if button
        .on_hover_text("Until then the review keeps what it says of them, in case they come back")
        .clicked()
    {
        workspace
            .files
            .origin
            .forget_missing(&mut workspace.document);
    }
}

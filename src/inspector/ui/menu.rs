//! The top bar: menus and tools.

use egui::{Button, Ui};
use glam::DVec3;
use vkpick::{Level, Method, Patch};

use super::models;
use super::widgets::{action_button, menu_entry};
use crate::inspector::actions;
use crate::inspector::document::elements::MODES;
use crate::inspector::input::{Action, Side};
use crate::inspector::tools::{Gauge, Shape, ToolKind};
use crate::inspector::workspace::Workspace;
use crate::report::printable;

/// A line of a menu.
#[derive(Clone, Copy)]
enum Line {
    Of(&'static [Action]),
    Rule,
    Submenu(&'static str, fn(&mut Ui, &mut Workspace)),
}

const MENUS: &[(&str, &[Line])] = {
    use Action::*;
    use Line::*;
    use Side::*;
    &[
        (
            "File",
            &[
                Of(&[Open]),
                Submenu("Open recent", models::recent),
                Of(&[AddModel]),
                Submenu("Remove a model", models::removable),
                Of(&[Reload]),
                Rule,
                Of(&[Save, SaveAs]),
                Rule,
                Of(&[
                    Screenshot,
                    ExportParts,
                    Export,
                    ExportMeasurements,
                    ExportScene,
                    CopyView,
                ]),
                Rule,
                Of(&[Quit]),
            ],
        ),
        (
            "Edit",
            &[
                Of(&[Undo, Redo]),
                Rule,
                Of(&[
                    Mode(Level::Object),
                    Mode(Level::Element),
                    Mode(Level::Edge),
                    Mode(Level::Vertex),
                ]),
                Rule,
                Of(&[Grow(Patch::Flat), Grow(Patch::Smooth)]),
                Rule,
                Of(&[SelectAll, SelectNone, Invert, SelectParent, Search]),
                Rule,
                Of(&[Hide, Isolate, ShowAll]),
            ],
        ),
        (
            "Camera",
            &[
                Of(&[FrameSelection, FrameAll, ResetCamera]),
                Rule,
                Of(&[
                    LookFrom(Front),
                    LookFrom(Back),
                    LookFrom(Right),
                    LookFrom(Left),
                    LookFrom(Top),
                    LookFrom(Bottom),
                ]),
                Rule,
                Of(&[Walk, Orthographic, Arcball]),
                Submenu("Up axis", up_axis),
                Rule,
                Of(&[SaveView]),
                Submenu("The scene's cameras", scene_cameras),
            ],
        ),
        (
            "View",
            &[
                Of(&[LookPanel, NextColoring]),
                Rule,
                Of(&[Edges, Ghosting, OutlineOnly]),
                Rule,
                Of(&[Grid, Wireframe, Ssao]),
                Rule,
                Of(&[XRay, Enclosed]),
                Rule,
                Of(&[Tree, Sidebar]),
            ],
        ),
        (
            "Tools",
            &[
                Of(&[Use(ToolKind::Transform), Explode, PutBack]),
                Rule,
                Of(&[Section, AddPlane, AlignPlane, SectionBox, Caps]),
                Rule,
                Of(&[
                    Use(ToolKind::Measure(Gauge::Distance)),
                    Use(ToolKind::Measure(Gauge::Angle)),
                    Use(ToolKind::Measure(Gauge::Diameter)),
                    Use(ToolKind::Measure(Gauge::Thickness)),
                    Use(ToolKind::Measure(Gauge::Size)),
                    ClearMeasurements,
                ]),
                Rule,
                Of(&[Use(ToolKind::Note)]),
            ],
        ),
        (
            "Developer",
            &[
                Submenu("Pick by", methods),
                Of(&[DebugView, IdInset, Proxies, Stats]),
            ],
        ),
    ]
};

/// The toolbar's runs of buttons. A narrow window drops those that do not fit.
fn toolbar(workspace: &Workspace) -> [Vec<(&'static str, Action)>; 4] {
    let measure = match workspace.tools.kind() {
        ToolKind::Measure(gauge) => gauge,
        _ => Gauge::Distance,
    };
    let region = |shape| Action::Use(ToolKind::Region(shape));
    [
        MODES
            .map(|(level, name)| (name, Action::Mode(level)))
            .into(),
        vec![
            ("Measure", Action::Use(ToolKind::Measure(measure))),
            ("Section", Action::Section),
            ("Move", Action::Use(ToolKind::Transform)),
            ("Note", Action::Use(ToolKind::Note)),
            ("Walk", Action::Walk),
        ],
        vec![
            ("Select", Action::Use(ToolKind::Select)),
            ("Box", region(Shape::Box)),
            ("Circle", region(Shape::Circle)),
            ("Lasso", region(Shape::Lasso)),
        ],
        vec![("X-ray", Action::XRay), ("Enclosed", Action::Enclosed)],
    ]
}

pub fn show(ui: &mut Ui, workspace: &mut Workspace) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        ui.spacing_mut().item_spacing.x = 2.0;
        for &(title, lines) in MENUS {
            ui.menu_button(title, |ui| menu(ui, workspace, lines));
        }
        action_button(ui, workspace, "Help", Action::Help);
        for run in toolbar(workspace) {
            let width: f32 = run
                .iter()
                .map(|(text, _)| 18.0 + 7.0 * text.len() as f32)
                .sum();
            if ui.available_width() < width + 14.0 {
                break;
            }
            ui.add(egui::Separator::default().spacing(14.0));
            for (text, action) in run {
                action_button(ui, workspace, text, action);
            }
        }
    });
}

fn menu(ui: &mut Ui, workspace: &mut Workspace, lines: &[Line]) {
    ui.set_min_width(210.0);
    for &line in lines {
        match line {
            Line::Of(actions) => {
                for &action in actions {
                    menu_entry(ui, workspace, None, action);
                }
            }
            Line::Rule => _ = ui.separator(),
            Line::Submenu(title, contents) => {
                _ = ui.menu_button(title, |ui| contents(ui, workspace))
            }
        }
    }
}

fn up_axis(ui: &mut Ui, workspace: &mut Workspace) {
    for (sign, direction) in [("+", 1.0), ("-", -1.0)] {
        for (name, axis) in ["X", "Y", "Z"].into_iter().zip(DVec3::AXES) {
            // Adding zero turns -0 into 0.
            let up = axis * direction + 0.0;
            if ui
                .selectable_label(
                    workspace.navigator.control.up == up,
                    format!("{sign}{name}"),
                )
                .clicked()
            {
                workspace.navigator.set_up(&mut workspace.document, up);
                // Heights count along the new axis.
                actions::color_by(workspace, workspace.appearance.color_by().cloned());
            }
        }
    }
}

fn scene_cameras(ui: &mut Ui, workspace: &mut Workspace) {
    let cameras = workspace.document.scene().cameras().to_vec();
    if cameras.is_empty() {
        ui.weak("It has none");
    }
    egui::ScrollArea::vertical().show(ui, |ui| {
        for (index, named) in cameras.iter().enumerate() {
            if ui
                .button(
                    named
                        .name
                        .as_deref()
                        .map_or(format!("Camera {index}"), printable),
                )
                .clicked()
            {
                workspace
                    .navigator
                    .use_scene_camera(&mut workspace.document, named.camera);
            }
        }
    });
}

fn methods(ui: &mut Ui, workspace: &mut Workspace) {
    for &method in Method::ALL {
        let button = Button::selectable(method == workspace.picks.method, method.name());
        let response = ui.add_enabled(actions::can_use(workspace, method), button);
        if response
            .on_disabled_hover_text("Only the GPU knows where a flock is")
            .clicked()
        {
            workspace.picks.method = method;
        }
    }
}

//! The top bar: menus, tools and the picking method.

use egui::{Align, Button, ComboBox, Layout, Ui};

use super::widgets::{action_button, shortcut};
use crate::report::printable;
use crate::viewer::inspector::bindings::{Action, Side, Tool};
use crate::viewer::inspector::elements::MODES;
use crate::viewer::inspector::loading::aimed_into;
use crate::viewer::inspector::measure::Gauge;
use crate::viewer::inspector::session::Session;
use crate::{Level, Method, Patch};

/// Each menu's runs of entries.
const MENUS: &[(&str, &[&[Action]])] = {
    use Action::*;
    use Side::*;
    &[
        (
            "File",
            &[
                &[Open, Reload],
                &[Screenshot, Export, ExportMeasurements, CopyView],
                &[Quit],
            ],
        ),
        (
            "Edit",
            &[
                &[Undo, Redo],
                &[
                    Mode(Level::Object),
                    Mode(Level::Element),
                    Mode(Level::Edge),
                    Mode(Level::Vertex),
                ],
                &[Grow(Patch::Flat), Grow(Patch::Smooth)],
                &[SelectAll, SelectNone, Invert, SelectParent, Search],
                &[Hide, Isolate, ShowAll],
            ],
        ),
        (
            "Camera",
            &[
                &[FrameSelection, FrameAll, ResetCamera],
                &[
                    LookFrom(Front),
                    LookFrom(Back),
                    LookFrom(Right),
                    LookFrom(Left),
                    LookFrom(Top),
                    LookFrom(Bottom),
                ],
                &[Orthographic, Arcball],
            ],
        ),
        (
            "View",
            &[
                &[LookPanel, NextColoring],
                &[Edges, Ghosting, OutlineOnly],
                &[Grid, Wireframe, Ssao],
                &[DebugView, IdInset, Proxies, Stats],
                &[Tree, Sidebar],
            ],
        ),
        (
            "Tools",
            &[
                &[Section, AddPlane, AlignPlane, SectionBox, Caps],
                &[
                    Use(Tool::Measure(Gauge::Distance)),
                    Use(Tool::Measure(Gauge::Angle)),
                    Use(Tool::Measure(Gauge::Diameter)),
                    Use(Tool::Measure(Gauge::Thickness)),
                    Use(Tool::Measure(Gauge::Size)),
                ],
                &[ClearMeasurements],
            ],
        ),
    ]
};

/// The toolbar's runs of buttons. A narrow window drops them from the end.
fn toolbar(session: &Session) -> [Vec<(&'static str, Action)>; 4] {
    let measure = match session.tool {
        Tool::Measure(gauge) => gauge,
        _ => Gauge::Distance,
    };
    [
        MODES
            .map(|(level, name)| (name, Action::Mode(level)))
            .into(),
        vec![
            ("Select", Action::Use(Tool::Select)),
            ("Box", Action::Use(Tool::Box)),
            ("Circle", Action::Use(Tool::Circle)),
            ("Lasso", Action::Use(Tool::Lasso)),
        ],
        vec![
            ("Measure", Action::Use(Tool::Measure(measure))),
            ("Section", Action::Section),
        ],
        vec![("X-ray", Action::XRay), ("Enclosed", Action::Enclosed)],
    ]
}

pub fn show(ui: &mut Ui, session: &mut Session) {
    egui::MenuBar::new().ui(ui, |ui| {
        (
            ui.spacing_mut().button_padding.x,
            ui.spacing_mut().item_spacing.x,
        ) = (8.0, 2.0);
        for &(title, runs) in MENUS {
            ui.menu_button(title, |ui| {
                ui.set_min_width(210.0);
                for (index, run) in runs.iter().enumerate() {
                    if index > 0 {
                        ui.separator();
                    }
                    run.iter().for_each(|&action| entry(ui, session, action));
                }
                if title == "Camera" {
                    file_cameras(ui, session);
                }
            });
        }
        action_button(ui, session, "Help", Action::Help);
        for run in toolbar(session) {
            if ui.available_width() < 70.0 * run.len() as f32 {
                break;
            }
            ui.add(egui::Separator::default().spacing(18.0));
            run.iter()
                .for_each(|&(text, action)| action_button(ui, session, text, action));
        }
        if ui.available_width() > 170.0 {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                method(ui, session)
            });
        }
    });
}

fn entry(ui: &mut Ui, session: &mut Session, action: Action) {
    let label = action.binding().map_or("", |binding| binding.label);
    let button = Button::new(label)
        .shortcut_text(shortcut(action))
        .selected(session.is_on(action) == Some(true));
    if ui
        .add_enabled(session.is_available(action), button)
        .clicked()
    {
        session.perform(action);
    }
}

fn file_cameras(ui: &mut Ui, session: &mut Session) {
    let cameras = session.scene().cameras().to_vec();
    if cameras.is_empty() {
        return;
    }
    ui.separator();
    ui.menu_button("The scene's cameras", |ui| {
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
                    session.control.pivot = None;
                    session.set_camera(aimed_into(named.camera, session.bounds));
                }
            }
        });
    });
}

fn method(ui: &mut Ui, session: &mut Session) {
    ui.style_mut().visuals.widgets.inactive.weak_bg_fill = super::theme::RAISED;
    ComboBox::from_id_salt("method")
        .width(96.0)
        .height(400.0)
        .selected_text(session.method.name())
        .show_ui(ui, |ui| {
            for &method in Method::ALL {
                let button = Button::selectable(method == session.method, method.name());
                let response = ui.add_enabled(session.can_use(method), button);
                if response
                    .on_disabled_hover_text("A flock's positions are known only to the GPU")
                    .clicked()
                {
                    session.use_method(method);
                }
            }
        });
    ui.add_space(6.0);
    ui.weak("Pick by");
}

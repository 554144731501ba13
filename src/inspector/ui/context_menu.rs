//! The menu of a right click in the scene: questions about the selection, and what can be done at the point.

use egui::{Align, DragValue, Id, LayerId, Layout, Popup, PopupCloseBehavior, PopupKind, Ui};
use vkpick::Hit;

use super::widgets::menu_entry;
use crate::inspector::document::related::Relation;
use crate::inspector::drawing::Canvas;
use crate::inspector::input::Action;
use crate::inspector::numbers::round_length;
use crate::inspector::workspace::Workspace;
use crate::inspector::{actions, sight, theme};

pub fn show(ui: &Ui, workspace: &mut Workspace, canvas: &Canvas) {
    let Some((at, hit)) = workspace.shown.menu.clone() else {
        return;
    };
    let mut is_open = true;
    Popup::new(
        Id::new("context menu"),
        ui.ctx().clone(),
        canvas.place(sight::centre_of(at)),
        LayerId::background(),
    )
    .kind(PopupKind::Menu)
    .open_bool(&mut is_open)
    .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
    .layout(Layout::top_down_justified(Align::Min))
    .style(egui::containers::menu::menu_style)
    .show(|ui| {
        ui.set_width(230.0);
        if workspace.document.state().has_selection() {
            about_selection(ui, workspace);
        }
        match &hit {
            Some(hit) => about_point(ui, workspace, hit),
            None => {
                menu_entry(ui, workspace, None, Action::ShowAll);
                menu_entry(ui, workspace, None, Action::FrameAll);
            }
        }
    });
    if !is_open {
        workspace.shown.menu = None;
    }
}

fn about_selection(ui: &mut Ui, workspace: &mut Workspace) {
    for (text, relation) in [
        ("Select the same mesh", Relation::Mesh),
        ("Select the same material", Relation::Material),
        ("Select the same class", Relation::Class),
        ("Select what touches it", Relation::Touching),
    ] {
        menu_entry(ui, workspace, Some(text), Action::SelectRelated(relation));
    }
    ui.horizontal(|ui| {
        menu_entry(
            ui,
            workspace,
            Some("Select what is within"),
            Action::SelectRelated(Relation::Near),
        );
        ui.visuals_mut().widgets.inactive.weak_bg_fill = theme::WELL;
        let speed = round_length(workspace.document.facts().bounds) / 20.0;
        let field = ui.add(
            DragValue::new(&mut workspace.shown.clearance)
                .speed(speed)
                .range(0.0..=f64::MAX)
                .max_decimals(6),
        );
        let field = field.on_hover_text("The clearance, in the file's units");
        if field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
            actions::perform(workspace, Action::SelectRelated(Relation::Near));
            ui.close();
        }
    });
    ui.separator();
    for (text, action) in [
        ("Frame", Action::FrameSelection),
        ("Hide", Action::Hide),
        ("Isolate", Action::Isolate),
    ] {
        menu_entry(ui, workspace, Some(text), action);
    }
    ui.separator();
}

fn about_point(ui: &mut Ui, workspace: &mut Workspace, hit: &Hit) {
    if ui.button("Pin a note here…").clicked() {
        workspace.begin_note(hit);
        ui.close();
    }
    if ui.button("Stand here").clicked() {
        workspace.navigator.stand_at(&mut workspace.document, hit);
        ui.close();
    }
}

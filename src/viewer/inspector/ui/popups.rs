//! What floats over the scene and takes clicks: notices, a load's progress, the help and the path prompt.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{
    Align2, Area, Grid, Id, Key, Label, Modal, ProgressBar, Rect, RichText, ScrollArea, TextEdit,
    Ui, vec2,
};

use super::theme;
use crate::viewer::inspector::bindings::{Binding, GROUPS};
use crate::viewer::inspector::dialog::Errand;
use crate::viewer::inspector::session::Session;

pub fn show(ui: &Ui, session: &mut Session, scene: Rect) {
    notice(ui, session, scene);
    let middle = || {
        Area::new(Id::new("middle"))
            .pivot(Align2::CENTER_CENTER)
            .fixed_pos(scene.center())
    };
    if let Some((name, done)) = session.files.progress() {
        middle().show(ui, |ui| {
            theme::card().show(ui, |ui| {
                ui.set_width(280.0);
                ui.add(Label::new(format!("Loading {name}")).truncate());
                ui.add(ProgressBar::new(done).desired_height(6.0));
                if ui.button("Cancel").clicked() {
                    session.files.cancel();
                }
            });
        });
        ui.request_repaint_after(Duration::from_millis(200));
    } else if session.scene().object_count() == 0
        || ui.input(|input| !input.raw.hovered_files.is_empty())
    {
        middle().interactable(false).show(ui, |ui| {
            theme::card().show(ui, |ui| {
                ui.add(Label::new("Drop a glTF, OBJ, STL, PLY or MD2 file to open it").extend())
            });
        });
    }
    if session.shown.help {
        session.shown.help = !Modal::new(Id::new("help"))
            .frame(theme::card().inner_margin(18))
            .show(ui, help)
            .should_close();
    }
    prompt(ui, session);
}

fn notice(ui: &Ui, session: &mut Session, scene: Rect) {
    let now = Instant::now();
    session
        .notice
        .take_if(|notice| notice.until.is_some_and(|until| until <= now));
    let Some(notice) = &session.notice else {
        return;
    };
    notice
        .until
        .inspect(|&until| ui.request_repaint_after(until - now));
    let area = Area::new(Id::new(("notice", &notice.text)))
        .pivot(Align2::CENTER_BOTTOM)
        .interactable(notice.until.is_none());
    let area = area
        .fixed_pos(scene.center_bottom() - vec2(0.0, 16.0))
        .default_width((scene.width() - 60.0).clamp(80.0, 560.0));
    let dismissed = area.show(ui, |ui| {
        theme::card().show(ui, |ui| {
            let is_problem = notice.until.is_none();
            let text = RichText::new(&notice.text).color(if is_problem {
                theme::PROBLEM
            } else {
                theme::TEXT
            });
            ui.add(Label::new(text).wrap().selectable(is_problem));
            is_problem && ui.button("Dismiss").clicked()
        })
    });
    session.notice.take_if(|_| dismissed.inner.inner);
}

fn help(ui: &mut Ui) {
    const COLUMN_WIDTH: f32 = 350.0;
    let room = ui.content_rect().size() - vec2(70.0, 110.0);
    let columns = ((room.x / COLUMN_WIDTH) as usize).clamp(1, 3);
    ui.heading("Keys and mouse");
    let area = ScrollArea::both()
        .max_width(room.x)
        .max_height(room.y)
        .min_scrolled_height(room.y);
    area.min_scrolled_width(room.x).show(ui, |ui| {
        ui.horizontal_top(|ui| {
            for column in GROUPS.chunks(GROUPS.len().div_ceil(columns)) {
                let grid = Grid::new(column[0].0)
                    .spacing([14.0, 1.5])
                    .min_row_height(17.0);
                grid.show(ui, |ui| {
                    column
                        .iter()
                        .for_each(|(heading, bindings)| help_group(ui, heading, bindings))
                });
                ui.add_space(14.0);
            }
        });
    });
}

fn help_group(ui: &mut Ui, heading: &str, bindings: &[Binding]) {
    ui.label(
        RichText::new(format!("\n{}", heading.to_uppercase()))
            .small()
            .extra_letter_spacing(0.8)
            .weak(),
    );
    ui.end_row();
    for binding in bindings {
        ui.colored_label(
            theme::ACCENT,
            binding.shortcuts().collect::<Vec<_>>().join(" or "),
        );
        ui.label(binding.label.trim_end_matches('…'));
        ui.end_row();
    }
}

fn prompt(ui: &Ui, session: &mut Session) {
    let Some((errand, typed)) = &mut session.dialogs.prompt else {
        return;
    };
    let errand = *errand;
    let modal = Modal::new(Id::new("prompt"))
        .frame(theme::card().inner_margin(18))
        .show(ui, |ui| {
            let is_taken = std::path::Path::new(typed.trim()).is_file();
            let export = if is_taken { "Replace" } else { "Export" };
            let (title, hint, verb) = match errand {
                Errand::Open => ("Open a model", "The file's path", "Open"),
                Errand::Export => (
                    "Export the selection",
                    "A path that ends in .json, .csv or .glb",
                    export,
                ),
                Errand::ExportMeasurements => (
                    "Export the measurements",
                    "A path that ends in .json or .csv",
                    export,
                ),
            };
            ui.heading(title);
            ui.add(
                TextEdit::singleline(typed)
                    .hint_text(hint)
                    .margin(vec2(8.0, 4.0))
                    .desired_width(380.0),
            )
            .request_focus();
            let buttons = ui.horizontal(|ui| {
                // Replacing a file takes a click.
                let entered = verb != "Replace" && ui.input(|input| input.key_pressed(Key::Enter));
                let confirmed = ui.button(verb).clicked() || entered;
                if ui.button("Cancel").clicked() {
                    ui.close();
                }
                confirmed && !typed.trim().is_empty()
            });
            buttons.inner.then(|| PathBuf::from(typed.trim()))
        });
    if modal.inner.is_some() || modal.should_close() {
        session.dialogs.prompt = None;
        session.run_errand(errand, modal.inner.into_iter().collect());
    }
}

//! What floats over the scene and takes clicks: notices, a load's progress and the help.

use std::time::{Duration, Instant};

use egui::{
    Align2, Area, Grid, Id, Label, Modal, ProgressBar, Rect, RichText, ScrollArea, Ui, vec2,
};

use crate::inspector::input::bindings::{Binding, GROUPS};
use crate::inspector::theme;

use crate::inspector::workspace::Workspace;

pub fn show(ui: &Ui, workspace: &mut Workspace, scene: Rect) {
    notice(ui, workspace, scene);
    let middle = || {
        Area::new(Id::new("middle"))
            .pivot(Align2::CENTER_CENTER)
            .fixed_pos(scene.center())
    };
    if let Some((name, done)) = workspace
        .files
        .loading
        .progress()
        .map(|(name, done)| (name.to_owned(), done))
    {
        middle().show(ui, |ui| {
            theme::card().show(ui, |ui| {
                ui.set_width(280.0);
                ui.add(Label::new(format!("Loading {name}")).truncate());
                ui.add(ProgressBar::new(done).desired_height(6.0));
                if ui.button("Cancel").clicked() {
                    workspace.files.loading.cancel();
                }
            });
        });
        ui.request_repaint_after(Duration::from_millis(200));
    } else if workspace.document.scene().object_count() == 0
        || ui.input(|input| !input.raw.hovered_files.is_empty())
    {
        middle().interactable(false).show(ui, |ui| {
            theme::card().show(ui, |ui| {
                ui.add(Label::new("Drop a model or a review here to open it").extend())
            });
        });
    }
    if workspace.shown.help {
        workspace.shown.help = !Modal::new(Id::new("help"))
            .frame(theme::card().inner_margin(18))
            .show(ui, help)
            .should_close();
    }
}

fn notice(ui: &Ui, workspace: &mut Workspace, scene: Rect) {
    let now = Instant::now();
    workspace
        .notices
        .current
        .take_if(|notice| notice.until.is_some_and(|until| until <= now));
    let Some(notice) = &workspace.notices.current else {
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
    workspace.notices.current.take_if(|_| dismissed.inner.inner);
}

fn help(ui: &mut Ui) {
    const COLUMN_WIDTH: f32 = 350.0;
    let room = ui.content_rect().size() - vec2(70.0, 110.0);
    let columns = ((room.x / COLUMN_WIDTH) as usize).clamp(1, 4);
    ui.heading("Keys and mouse");
    // It does not fit a small window, and a bar that hides would not say so.
    ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
    let area = ScrollArea::both()
        .max_width(room.x)
        .max_height(room.y)
        .min_scrolled_height(room.y);
    area.min_scrolled_width(room.x).show(ui, |ui| {
        ui.horizontal_top(|ui| {
            for column in help_columns(columns) {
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

/// The groups in runs of about equal length.
fn help_columns(
    count: usize,
) -> impl Iterator<Item = &'static [(&'static str, &'static [Binding])]> {
    let lines = |(_, bindings): &(_, &[Binding])| bindings.len() + 2;
    let each = GROUPS.iter().map(lines).sum::<usize>().div_ceil(count);
    let mut before = 0;
    GROUPS.chunk_by(move |group, next| {
        let column = (before + lines(group) / 2) / each;
        before += lines(group);
        (before + lines(next) / 2) / each == column
    })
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

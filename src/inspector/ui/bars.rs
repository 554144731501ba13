//! The bars at the bottom: status and animation.

use egui::{Align, Button, ComboBox, DragValue, Label, Layout, RichText, Slider, Ui, vec2};

use super::properties::part_name;
use super::widgets::shortcut;
use crate::inspector::actions;
use crate::inspector::input::Action;
use crate::inspector::numbers::{counted, thousands};
use crate::inspector::playback::current_clip;
use crate::inspector::theme;
use crate::inspector::tools::ToolKind;
use crate::inspector::workspace::Workspace;
use crate::report::printable;
use vkpick::scene::Scene;

pub fn status(ui: &mut Ui, workspace: &mut Workspace) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let objects = counted(workspace.document.scene().object_count() as u64, "object");
            ui.weak(format!(
                "{objects}  ·  {}",
                counted(workspace.document.facts().triangles, "triangle")
            ));
            let hidden = workspace.document.state().arrangement.hidden.len();
            if hidden > 0 {
                let text = RichText::new(format!("{} hidden: show all", thousands(hidden as u64)));
                if ui
                    .add(Button::new(text.color(theme::ACCENT)).small())
                    .clicked()
                {
                    actions::perform(workspace, Action::ShowAll);
                }
            }
            if let Some(cost) = workspace.pace.sluggish_frame {
                let text = format!(
                    "A frame takes {:.1} s, so hovering is off",
                    cost.as_secs_f64()
                );
                ui.colored_label(theme::ACCENT, text);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(hint(workspace)).truncate())
            });
        });
    });
}

fn hint(workspace: &mut Workspace) -> RichText {
    let leave = shortcut(Action::Cancel);
    let text = match (workspace.tools.tool().hint(), &workspace.picks.hovered) {
        (Some(hint), _) if workspace.tools.kind() == ToolKind::Select => hint,
        (Some(hint), _) => format!("{hint}  ·  {leave} to stop"),
        (None, _) if workspace.navigator.is_walking() => {
            format!(
                "W A S D to walk  ·  Q E down and up  ·  Shift runs  ·  Drag to look round  ·  Double click to stand there  ·  {leave} to stop"
            )
        }
        (None, Some(hit)) => {
            let object = format!("{}   ID {}", workspace.document.label(hit.id), hit.id);
            let part = part_name(hit).filter(|_| !workspace.picks.hovered_elements.is_empty());
            return RichText::new(part.map_or(object.clone(), |part| format!("{object}   {part}")));
        }
        (None, None) => {
            let help = shortcut(Action::Help);
            let text = format!(
                "Click to select  ·  Right click to ask  ·  Drag to orbit  ·  Right drag to pan  ·  {help} for all keys"
            );
            return RichText::new(text).weak();
        }
    };
    RichText::new(text).color(theme::TOOL)
}

pub fn animation(ui: &mut Ui, workspace: &mut Workspace) {
    ui.horizontal(|ui| {
        let (length, time) = (
            workspace.document.scene().loop_length(),
            workspace.document.scene().time().unwrap_or(0.0),
        );
        let play = Button::new(if workspace.player.is_playing() {
            "⏸"
        } else {
            "▶"
        })
        .min_size(vec2(32.0, 0.0));
        if ui
            .add(play)
            .on_hover_text(format!("Play or pause  ({})", shortcut(Action::Play)))
            .clicked()
        {
            actions::perform(workspace, Action::Play);
        }
        if ui.button("⏮").on_hover_text("Back to the start").clicked() {
            workspace.document.engine.scene_mut().set_time(Some(0.0));
        }
        if !workspace.document.scene().clips().is_empty() {
            clips(ui, workspace);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let speed = DragValue::new(&mut workspace.player.speed)
                .range(0.05..=8.0)
                .speed(0.01)
                .fixed_decimals(2);
            ui.add(speed.suffix("×")).on_hover_text("Speed");
            let Some(length) = length else {
                ui.monospace(format!("{time:.2} s"));
                return;
            };
            let mut time = time.rem_euclid(length);
            ui.monospace(format!("{time:5.2} / {length:.2} s"));
            ui.spacing_mut().slider_width = ui.available_width().max(20.0);
            // The very end is the start again.
            if ui
                .add(
                    Slider::new(&mut time, 0.0..=length * 0.9999)
                        .show_value(false)
                        .trailing_fill(true),
                )
                .dragged()
            {
                workspace.player.pause();
                workspace.document.engine.scene_mut().set_time(Some(time));
            }
        });
    });
}

fn clips(ui: &mut Ui, workspace: &mut Workspace) {
    let name = |scene: &Scene, clip: Option<usize>| match clip
        .map(|clip| (clip, scene.clips()[clip].name.as_str()))
    {
        None if scene.plays_all_clips() => "All clips".into(),
        None => "Default clip".into(),
        Some((clip, "")) => format!("Clip {clip}"),
        Some((_, name)) => printable(name),
    };
    let current = current_clip(workspace.document.scene());
    ComboBox::from_id_salt("clip")
        .width(120.0)
        .truncate()
        .selected_text(name(workspace.document.scene(), current))
        .show_ui(ui, |ui| {
            for clip in [None]
                .into_iter()
                .chain((0..workspace.document.scene().clips().len()).map(Some))
            {
                if ui
                    .selectable_label(clip == current, name(workspace.document.scene(), clip))
                    .clicked()
                {
                    actions::play_clip(workspace, clip);
                }
            }
        });
}

//! The bars at the bottom: status and animation.

use egui::{Align, Button, ComboBox, DragValue, Label, Layout, RichText, Slider, Ui, vec2};

use super::properties::part_name;
use super::theme;
use super::widgets::shortcut;
use crate::report::printable;
use crate::scene::Scene;
use crate::viewer::inspector::bindings::{Action, Tool};
use crate::viewer::inspector::numbers::{counted, thousands};
use crate::viewer::inspector::playback::loop_length;
use crate::viewer::inspector::session::Session;

pub fn status(ui: &mut Ui, session: &mut Session) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let objects = counted(session.scene().object_count() as u64, "object");
            ui.weak(format!(
                "{objects}  ·  {}",
                counted(session.triangles, "triangle")
            ));
            if session.hidden > 0 {
                let text = RichText::new(format!(
                    "{} hidden: show all",
                    thousands(session.hidden as u64)
                ));
                if ui
                    .add(Button::new(text.color(theme::ACCENT)).small())
                    .clicked()
                {
                    session.perform(Action::ShowAll);
                }
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(hint(session)).truncate())
            });
        });
    });
}

fn hint(session: &Session) -> RichText {
    let leave = shortcut(Action::Cancel);
    let text = match (session.tool, &session.picks.hovered) {
        (Tool::Select, _) if session.mouse.active_handle().is_some() => {
            "Drag to move the cut".into()
        }
        (Tool::Select, Some((_, hit))) => {
            let object = format!("{}   ID {}", session.label(hit.id), hit.id);
            let part = part_name(hit).filter(|_| !session.picks.hovered_elements.is_empty());
            return RichText::new(match part {
                Some(part) => format!("{object}   {part}"),
                None => object,
            });
        }
        (Tool::Select, None) => {
            let help = shortcut(Action::Help);
            let text = format!(
                "Click to select  ·  Drag to orbit  ·  Right drag to pan  ·  {help} for all keys"
            );
            return RichText::new(text).weak();
        }
        (Tool::Measure(gauge), _) => format!("{}  ·  {leave} to stop", session.ruler.prompt(gauge)),
        (Tool::Align(_), _) => format!("Click the face to lay the plane on  ·  {leave} to stop"),
        _ => format!("Drag to select  ·  Shift adds  ·  Ctrl removes  ·  {leave} to stop"),
    };
    RichText::new(text).color(theme::TOOL)
}

pub fn animation(ui: &mut Ui, session: &mut Session) {
    ui.horizontal(|ui| {
        let (length, time) = (
            loop_length(session.scene()),
            session.scene().time().unwrap_or(0.0),
        );
        let play = Button::new(if session.player.is_playing() {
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
            session.perform(Action::Play);
        }
        if ui.button("⏮").on_hover_text("Back to the start").clicked() {
            session.engine.scene_mut().set_time(Some(0.0));
        }
        if !session.scene().clips().is_empty() {
            clips(ui, session);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let speed = DragValue::new(&mut session.player.speed)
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
                session.player.pause();
                session.engine.scene_mut().set_time(Some(time));
            }
        });
    });
}

fn clips(ui: &mut Ui, session: &mut Session) {
    let name = |scene: &Scene, clip: Option<usize>| match clip
        .map(|clip| (clip, scene.clips()[clip].name.as_str()))
    {
        None if scene.plays_all_clips() => "All clips".into(),
        None => "Default clip".into(),
        Some((clip, "")) => format!("Clip {clip}"),
        Some((_, name)) => printable(name),
    };
    let current = session.scene().clip();
    ComboBox::from_id_salt("clip")
        .width(120.0)
        .truncate()
        .selected_text(name(session.scene(), current))
        .show_ui(ui, |ui| {
            for clip in [None]
                .into_iter()
                .chain((0..session.scene().clips().len()).map(Some))
            {
                if ui
                    .selectable_label(clip == current, name(session.scene(), clip))
                    .clicked()
                {
                    session.play_clip(clip);
                }
            }
        });
}

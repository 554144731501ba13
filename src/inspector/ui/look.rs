//! The sidebar's controls for colours and light.

use egui::{ComboBox, Grid, Slider, Ui};
use glam::DVec3;

use super::widgets::action_button;
use crate::inspector::actions;
use crate::inspector::input::Action;
use crate::inspector::workspace::Workspace;
use crate::report::printable;
use vkpick::scene::MAX_POINT_SIZE;
use vkpick::{Background, ColorBy, Look};

pub fn show(ui: &mut Ui, workspace: &mut Workspace) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        action_button(ui, workspace, "Edges", Action::Edges);
        action_button(ui, workspace, "Ghosting", Action::Ghosting);
        action_button(ui, workspace, "Outline only", Action::OutlineOnly);
    });
    ui.spacing_mut().slider_width = (ui.available_width() - 160.0).max(30.0);
    ui.spacing_mut().combo_width = ui.spacing().slider_width + 50.0;
    Grid::new("look").num_columns(2).show(ui, |ui| {
        row(ui, "Colour by", |ui| color_by(ui, workspace));
        if workspace.document.facts().points > 0 {
            row(ui, "Point size", |ui| point_size(ui, workspace));
            row(ui, "", |ui| {
                _ = ui.checkbox(
                    &mut workspace.document.engine.look_mut().eye_dome,
                    "Eye-dome lighting",
                )
            });
        }
        row(ui, "Environment", |ui| environment(ui, workspace));
        let [.., toward_eye] = workspace.document.engine.view().camera().axes();
        light(ui, workspace.document.engine.look_mut(), toward_eye);
    });
}

fn row(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui)) {
    ui.weak(label);
    ui.horizontal(control);
    ui.end_row();
}

fn color_by(ui: &mut Ui, workspace: &mut Workspace) {
    let name =
        |by: Option<&ColorBy>| by.map_or("own colours".into(), |by| printable(&by.to_string()));
    let current = workspace.appearance.color_by().cloned();
    let mut chosen = current.clone();
    ComboBox::from_id_salt("colour by")
        .truncate()
        .height(400.0)
        .selected_text(name(current.as_ref()))
        .show_ui(ui, |ui| {
            let properties = workspace
                .appearance
                .property_names(workspace.document.engine.scene());
            let properties = properties.iter().cloned().map(ColorBy::Property);
            let all = [ColorBy::Object, ColorBy::Material, ColorBy::Height]
                .into_iter()
                .chain(properties);
            for by in [None].into_iter().chain(all.map(Some)) {
                let text = name(by.as_ref());
                ui.selectable_value(&mut chosen, by, text);
            }
        });
    if chosen != current {
        actions::color_by(workspace, chosen);
    }
}

fn point_size(ui: &mut Ui, workspace: &mut Workspace) {
    let mut pixels = workspace.document.scene().point_size();
    if ui
        .add(Slider::new(&mut pixels, 1..=MAX_POINT_SIZE))
        .changed()
    {
        workspace
            .document
            .engine
            .scene_mut()
            .set_point_size(pixels)
            .expect("the slider keeps it in range");
        workspace.forget_hover();
    }
}

fn environment(ui: &mut Ui, workspace: &mut Workspace) {
    let name = |name: Option<&str>| printable(name.unwrap_or("studio"));
    let current = name(
        workspace
            .appearance
            .environment(workspace.document.engine.look()),
    );
    let list = ComboBox::from_id_salt("environment")
        .truncate()
        .selected_text(&current)
        .show_ui(ui, |ui| {
            let names = workspace.appearance.environment_names();
            for choice in [None]
                .into_iter()
                .chain(names.iter().map(|name| Some(name.as_str())))
            {
                if ui
                    .selectable_label(name(choice) == current, name(choice))
                    .clicked()
                {
                    workspace
                        .appearance
                        .use_environment(&mut workspace.document.engine, choice);
                }
            }
        });
    list.response
        .on_hover_text("Drop an .hdr or .exr file on the window to use your own");
}

fn light(ui: &mut Ui, look: &mut Look, toward_eye: DVec3) {
    let lighting = &mut look.lighting;
    // Values from the command line may lie beyond a slider's ends.
    let slider = |ui: &mut Ui, value: &mut f32, range| {
        ui.add(
            Slider::new(value, range)
                .clamping(egui::SliderClamping::Edits)
                .max_decimals(2),
        );
    };
    if lighting.environment.is_some() {
        row(ui, "Turn", |ui| {
            slider(ui, &mut lighting.environment_turn, -180.0..=180.0)
        });
    }
    row(ui, "Exposure", |ui| {
        slider(ui, &mut lighting.exposure, -4.0..=4.0)
    });
    row(ui, "Key light", |ui| {
        slider(ui, &mut lighting.key_strength, 0.0..=3.0)
    });
    row(ui, "", |ui| {
        ui.color_edit_button_srgb(&mut lighting.key_color);
        let mut is_fixed = lighting.key_direction.is_some();
        if ui
            .checkbox(&mut is_fixed, "Fix here")
            .on_hover_text("Leave it where the camera is now")
            .changed()
        {
            lighting.key_direction = is_fixed.then_some(toward_eye);
        }
    });
    row(ui, "Background", |ui| background(ui, &mut look.background));
    row(ui, "Highlights", |ui| {
        ui.color_edit_button_srgb(&mut look.selection_color)
            .on_hover_text("Selected");
        ui.color_edit_button_srgb(&mut look.hover_color)
            .on_hover_text("Hovered");
    });
}

fn background(ui: &mut Ui, background: &mut Background) {
    let own = if let Background::Color(color) = *background {
        color
    } else {
        [245; 3]
    };
    let choices = [
        (Background::Gradient, "gradient"),
        (Background::Color(own), "colour"),
        (Background::Environment, "environment"),
    ];
    let current = choices.iter().find(|(choice, _)| choice == background);
    ui.spacing_mut().combo_width -= 50.0;
    ComboBox::from_id_salt("background")
        .selected_text(current.map_or("transparent", |&(_, name)| name))
        .show_ui(ui, |ui| {
            for (choice, name) in choices {
                ui.selectable_value(background, choice, name);
            }
        });
    if let Background::Color(color) = background {
        ui.color_edit_button_srgb(color);
    }
}

//! The sidebar's part for sections: each plane's controls, and the box's.

use egui::{Align, Button, DragValue, Grid, Layout, Slider, SliderClamping, Ui};
use glam::DVec3;

use super::widgets;
use crate::inspector::document::sections::{Plane, Sections};
use crate::inspector::numbers::rounded;
use crate::inspector::sight;
use crate::inspector::tools::ToolKind;
use crate::inspector::workspace::Workspace;
use vkpick::scene::Bounds;

const AXIS_NAMES: [&str; 3] = ["X", "Y", "Z"];

pub fn show(ui: &mut Ui, workspace: &mut Workspace) {
    let mut sections = workspace.document.state().sections.clone();
    let mut tool = workspace.tools.kind();
    let toward_eye = -sight::forward(workspace.document.engine.view());
    ui.spacing_mut().item_spacing.x = 4.0;
    ui.spacing_mut().button_padding.x = 6.0;

    let mut removed = None;
    for index in 0..sections.planes.len() {
        ui.horizontal(|ui| {
            ui.checkbox(&mut sections.planes[index].is_on, (index + 1).to_string());
            direction(ui, &mut sections, index, toward_eye, &mut tool);
            if remove_button(ui) {
                removed = Some(index);
            }
        });
        position(ui, &mut sections, index);
    }
    if let Some(index) = removed {
        sections.planes.remove(index);
        // The planes after it have other indices now.
        if matches!(tool, ToolKind::Align(_)) {
            tool = ToolKind::Select;
        }
    }
    section_box(ui, &mut sections, || workspace.document.selection_bounds());
    ui.horizontal_wrapped(|ui| {
        if ui
            .add_enabled(sections.can_add_plane(), Button::new("Add plane"))
            .clicked()
        {
            sections.add_plane(toward_eye);
        }
        if sections.section_box.is_none() && ui.button("Add box").clicked() {
            sections.fit_box(workspace.document.selection_bounds());
        }
        ui.checkbox(&mut sections.has_caps, "Caps")
            .on_hover_text("Fill the cut through each part");
        ui.checkbox(&mut sections.shows_handles, "Handles");
    });

    if sections != workspace.document.state().sections {
        workspace.document.adjust(|state| state.sections = sections);
    }
    if tool != workspace.tools.kind() {
        workspace.use_tool(tool);
    }
}

fn remove_button(ui: &mut Ui) -> bool {
    let at_right = Layout::right_to_left(Align::Center);
    ui.with_layout(at_right, widgets::remove_button).inner
}

fn direction(
    ui: &mut Ui,
    sections: &mut Sections,
    index: usize,
    toward_eye: DVec3,
    tool: &mut ToolKind,
) {
    let plane = sections.planes[index];
    for (name, axis) in AXIS_NAMES.into_iter().zip(DVec3::AXES) {
        if ui
            .add(Button::new(name).selected(plane.normal.abs() == axis))
            .clicked()
        {
            sections.planes[index] = sections.through_middle(axis, toward_eye);
        }
    }
    if ui.button("View").on_hover_text("Face the camera").clicked() {
        sections.planes[index] = sections.through_middle(toward_eye, toward_eye);
    }
    let is_aligning = *tool == ToolKind::Align(index);
    let face = ui.add(Button::new("Face").selected(is_aligning));
    if face
        .on_hover_text("Lay it on the face that you click next")
        .clicked()
    {
        *tool = if is_aligning {
            ToolKind::Select
        } else {
            ToolKind::Align(index)
        };
    }
    if ui
        .button("Flip")
        .on_hover_text("Keep the other side")
        .clicked()
    {
        sections.planes[index] = plane.flipped();
    }
}

fn position(ui: &mut Ui, sections: &mut Sections, index: usize) {
    let Plane {
        normal,
        distance,
        is_on,
        ..
    } = sections.planes[index];
    // The slider shows a coordinate, so it runs the same way whichever side is kept.
    let sign = normal[normal.abs().max_position()].signum();
    let [least, most] = sections.travel(normal * sign);
    let mut place = distance * sign;
    ui.spacing_mut().slider_width = (ui.available_width() - 70.0).max(20.0);
    let slider = Slider::new(&mut place, least..=most)
        .clamping(SliderClamping::Never)
        .custom_formatter(|value, _| rounded(value, most - least));
    if ui.add_enabled(is_on, slider).changed() {
        sections.planes[index].distance = place * sign;
    }
}

fn section_box(ui: &mut Ui, sections: &mut Sections, selected: impl Fn() -> Bounds) {
    let Some(mut edited) = sections.section_box else {
        return;
    };
    let scale = sections.extent().size().max_element();
    let row = ui.horizontal(|ui| {
        ui.checkbox(&mut edited.is_on, "Box");
        let fit = ui
            .button("Fit")
            .on_hover_text("Around the selection, or else the scene");
        (fit.clicked(), remove_button(ui))
    });
    let (fits, is_removed) = row.inner;
    if edited.is_on {
        Grid::new("box")
            .min_col_width(20.0)
            .spacing([6.0, 3.0])
            .show(ui, |ui| {
                let Bounds { min, max } = &mut edited.bounds;
                for (axis, name) in AXIS_NAMES.into_iter().enumerate() {
                    ui.weak(name);
                    coordinate(ui, &mut min[axis], scale);
                    min[axis] = min[axis].min(max[axis]);
                    ui.weak("to");
                    coordinate(ui, &mut max[axis], scale);
                    max[axis] = max[axis].max(min[axis]);
                    ui.end_row();
                }
            });
    }
    sections.section_box = (!is_removed).then_some(edited);
    if fits {
        sections.fit_box(selected());
    }
}

fn coordinate(ui: &mut Ui, value: &mut f64, scale: f64) {
    let field = DragValue::new(value)
        .speed(scale / 400.0)
        .update_while_editing(false)
        .custom_formatter(|value, _| rounded(value, scale));
    ui.add_sized([84.0, 20.0], field);
}

//! The sidebar: the tools in use, the selection, what lies behind it, and the scene's warnings.

use egui::{Button, Label, RichText, ScrollArea, Sense, Slider, Ui};
use glam::DVec3;

use super::properties::Details;
use super::theme;
use super::widgets::{Field, action_button, counted, fields, rounded, section};
use crate::SelectMode;
use crate::report::printable;
use crate::scene::Section;
use crate::viewer::inspector::bindings::{Action, Tool};
use crate::viewer::inspector::session::Session;

const MOST_WARNINGS_LISTED: usize = 100;

pub fn show(ui: &mut Ui, session: &mut Session, details: &mut Details) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        if !session.scene().sections().is_empty() {
            section(ui, "Section plane", |ui| section_plane(ui, session));
        }
        if session.tool == Tool::Measure || !session.ruler.points.is_empty() {
            section(ui, "Measure", |ui| measure(ui, session));
        }
        if session.selection.objects.is_empty() {
            section(ui, "Selection", |ui| {
                _ = ui.weak("Click an object to inspect it.")
            });
            section(ui, "Scene", |ui| scene(ui, session));
        } else {
            details.refresh(session);
            section(ui, "Selection", |ui| selection(ui, session, details));
            if !details.point.is_empty() {
                section(ui, "Clicked point", |ui| {
                    fields(ui, session, &details.point)
                });
            }
            if session.stack.len() > 1 && session.selection.hit.is_some() {
                section(ui, "Under the click, near to far", |ui| stack(ui, session));
            }
        }
        let warnings = session.scene().warnings();
        if !warnings.is_empty() {
            section(ui, &counted(warnings.len() as u64, "warning"), |ui| {
                for warning in warnings.iter().take(MOST_WARNINGS_LISTED) {
                    ui.add(
                        Label::new(RichText::new(printable(warning)).color(theme::ACCENT))
                            .wrap()
                            .selectable(true),
                    );
                }
                if warnings.len() > MOST_WARNINGS_LISTED {
                    ui.weak("`vkpick info` lists the rest.");
                }
            });
        }
    });
}

fn scene(ui: &mut Ui, session: &mut Session) {
    let (bounds, scale) = (
        Some(session.bounds).filter(|bounds| !bounds.is_empty()),
        session.bounds.size().max_element(),
    );
    let facts = [
        session.files.name().map(|name| Field::text("File", name)),
        Some(Field::count(
            "Objects",
            session.scene().object_count() as u64,
        )),
        Some(Field::count("Triangles", session.triangles)),
        bounds.map(|bounds| Field::vector("Size", bounds.size(), scale)),
        bounds.map(|bounds| Field::vector("Centre", bounds.centre(), scale)),
    ];
    fields(
        ui,
        session,
        &facts.into_iter().flatten().collect::<Vec<_>>(),
    );
}

fn selection(ui: &mut Ui, session: &mut Session, details: &Details) {
    let title = Label::new(RichText::new(&details.title).heading().color(theme::ACCENT)).truncate();
    if ui
        .add(title.sense(Sense::click()))
        .on_hover_text("Click to copy")
        .clicked()
    {
        session.wishes.clipboard = Some(details.title.clone());
        session.tell("Copied: Name");
    }
    fields(ui, session, &details.object);
    ui.add_space(2.0);
    ui.horizontal_wrapped(|ui| {
        (
            ui.spacing_mut().item_spacing.x,
            ui.spacing_mut().button_padding.x,
        ) = (4.0, 6.0);
        for (text, action) in [
            ("Frame", Action::FrameSelection),
            ("Hide", Action::Hide),
            ("Isolate", Action::Isolate),
        ] {
            action_button(ui, session, text, action);
        }
        if details.has_parent {
            action_button(ui, session, "Parent", Action::SelectParent);
        }
        if ui
            .button("Copy")
            .on_hover_text("Copy all properties")
            .clicked()
        {
            session.wishes.clipboard = Some(details.as_text());
            session.tell("Copied all properties");
        }
    });
}

fn stack(ui: &mut Ui, session: &mut Session) {
    const ROW_HEIGHT: f32 = 21.0;
    let (first, scale) = (
        session.stack[0].distance,
        session.bounds.size().max_element(),
    );
    ui.spacing_mut().item_spacing.y = 1.0;
    ScrollArea::vertical()
        .max_height(ROW_HEIGHT * 12.0)
        .show_rows(ui, ROW_HEIGHT, session.stack.len(), |ui, rows| {
            for hit in session.stack.get(rows).unwrap_or_default().to_vec() {
                let behind =
                    RichText::new(format!("+{}", rounded(hit.distance - first, scale))).weak();
                let row =
                    Button::selectable(session.selection.contains(hit.id), session.label(hit.id))
                        .right_text(behind);
                if ui
                    .add_sized([ui.available_width(), ROW_HEIGHT], row.truncate())
                    .clicked()
                {
                    session.select(SelectMode::Replace, vec![hit.id], None, Some(hit));
                }
            }
        });
}

fn measure(ui: &mut Ui, session: &mut Session) {
    let span = session.ruler.span();
    let scale = span.map_or(session.bounds.size().max_element(), DVec3::length);
    let ends = ["From", "To"].into_iter().zip(&session.ruler.points);
    let mut facts =
        Vec::from_iter(span.map(|span| Field::numbers("Distance", &[span.length()], scale)));
    facts.extend(span.map(|span| Field::vector("X, Y, Z", span.abs(), scale)));
    facts.extend(ends.map(|(key, point)| Field::vector(key, point.position, scale)));
    fields(ui, session, &facts);
    ui.horizontal(|ui| {
        ui.checkbox(&mut session.ruler.snaps, "Snap to vertices");
        if !session.ruler.points.is_empty() && ui.button("Clear").clicked() {
            session.ruler.points.clear();
        }
    });
}

/// Edits the first plane. Any others came from the command line, and stay.
fn section_plane(ui: &mut Ui, session: &mut Session) {
    let mut sections = session.scene().sections().to_vec();
    let Some(&Section { normal, distance }) = sections.first() else {
        return;
    };
    let (normal, distance) = (normal.normalize(), distance / normal.length());
    let (bounds, toward_eye) = (session.bounds, -session.engine.view().forward);
    let middle = if bounds.is_empty() {
        DVec3::ZERO
    } else {
        bounds.centre()
    };
    let through_middle = |normal: DVec3| Section {
        normal,
        distance: normal.dot(middle),
    };
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for (name, axis) in ["X", "Y", "Z"].into_iter().zip(DVec3::AXES) {
            if ui
                .add(Button::new(name).selected(normal.abs() == axis))
                .clicked()
            {
                sections[0] = through_middle(if axis.dot(toward_eye) < 0.0 {
                    DVec3::ZERO - axis
                } else {
                    axis
                });
            }
        }
        if ui.button("View").on_hover_text("Face the camera").clicked() {
            sections[0] = through_middle(toward_eye);
        }
        if ui
            .button("Flip")
            .on_hover_text("Keep the other side")
            .clicked()
        {
            sections[0] = Section {
                normal: DVec3::ZERO - normal,
                distance: -distance,
            };
        }
    });

    // The slider shows a coordinate, so it runs the same way whichever side is kept.
    let sign = normal[normal.abs().max_position()].signum();
    let reach = if bounds.is_empty() {
        1.0
    } else {
        normal.abs().dot(bounds.size()) / 2.0
    };
    let (centre, mut place) = (normal.dot(middle) * sign, distance * sign);
    ui.spacing_mut().slider_width = (ui.available_width() - 80.0).max(20.0);
    let slider = Slider::new(&mut place, centre - reach..=centre + reach)
        .clamping(egui::SliderClamping::Never);
    if ui
        .add(slider.custom_formatter(|value, _| rounded(value, reach * 10.0)))
        .changed()
    {
        sections[0] = Section {
            normal,
            distance: place * sign,
        };
    }
    if sections != session.scene().sections() {
        session.set_sections(&sections);
    }
}

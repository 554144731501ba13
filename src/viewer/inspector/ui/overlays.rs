//! What is painted over the scene and takes no clicks: proxies, marks, handles, measurements, the region, the
//! pivot and the times.

use std::time::Duration;

use egui::{Align2, Color32, FontId, Rect, Shape, Stroke, StrokeKind, Ui, vec2};
use glam::DVec2;

use super::theme;
use crate::viewer::inspector::bindings::Tool;
use crate::viewer::inspector::drawing::{Canvas, Marks, SHADOW, dimensions, handles};
use crate::viewer::inspector::session::Session;
use crate::viewer::inspector::sight;
use crate::{Hit, Method, Pixel, Region};

/// In a larger scene, only the hovered and the selected objects show their proxies.
const MOST_PROXIES: usize = 256;

/// `pointed_row` is the measurement that the pointer is on in the list.
pub fn show(
    ui: &Ui,
    session: &Session,
    scene: Rect,
    marks: &Marks,
    pointed_row: Option<usize>,
    frame_cost: Duration,
) {
    let canvas = Canvas {
        painter: ui.painter().with_clip_rect(scene),
        view: *session.engine.view(),
        corner: scene.min,
    };
    if session.shown.proxies {
        proxies(&canvas, session);
    }
    if let Some(pivot) = session
        .control
        .pivot
        .and_then(|pivot| canvas.project(pivot))
    {
        for stroke in [Stroke::new(3.0, SHADOW), Stroke::new(1.2, Color32::WHITE)] {
            canvas.painter.circle_stroke(pivot, 5.0, stroke);
            for arm in [
                vec2(1.0, 0.0),
                vec2(0.0, 1.0),
                vec2(-1.0, 0.0),
                vec2(0.0, -1.0),
            ] {
                canvas
                    .painter
                    .line_segment([pivot + arm * 5.0, pivot + arm * 9.0], stroke);
            }
        }
    }
    marks.show(&canvas);
    Marks::show_hovered(&canvas, session.scene(), &session.picks.hovered_elements);
    clicked_point(&canvas, session);
    dimensions::measurements(&canvas, &session.measurements, pointed_row);
    if let Tool::Measure(gauge) = session.tool {
        dimensions::ruler(&canvas, &session.ruler, gauge);
    }
    if session.shows_handles() {
        handles::show(&canvas, &session.sections, session.mouse.active_handle());
    }
    if let Some(region) = session.mouse.region() {
        self::region(&canvas, &region);
    }
    session.show_legend(&canvas);
    if session.shown.stats {
        let at = scene.min + vec2(20.0, 18.0);
        canvas.tag(
            at,
            Align2::LEFT_TOP,
            stats(session, frame_cost),
            FontId::monospace(11.5),
        );
    }
    if session.tool != Tool::Select && session.mouse.hovering().is_some() {
        ui.set_cursor_icon(egui::CursorIcon::Crosshair);
    }
}

/// The mark is left out where it would hang in the air: when the surface moves, or has been cut away.
fn clicked_point(canvas: &Canvas, session: &Session) {
    let is_moving = session.player.is_playing() && session.scene().is_animated();
    let Some(&Hit { position, .. }) = session.clicked() else {
        return;
    };
    let tolerance = sight::pixel_size(&canvas.view, position);
    if !is_moving && !sight::is_cut_away(session.scene(), position, tolerance) {
        canvas.dot(position, 3.0, Color32::WHITE);
    }
}

fn stats(session: &Session, frame_cost: Duration) -> String {
    let on_device: f64 = session
        .engine
        .pass_times()
        .iter()
        .map(|(_, milliseconds)| milliseconds)
        .sum();
    let pick = session.picks.latency.map_or("none yet".into(), |time| {
        format!("{:.2} ms", time.as_secs_f64() * 1e3)
    });
    let (on_host, device) = (
        frame_cost.as_secs_f64() * 1e3,
        session.engine.device_name().unwrap_or_default(),
    );
    let method = session.method;
    format!(
        "frame   {on_device:.2} ms device, {on_host:.2} ms host\npick    {pick}\nmethod  {method}\ndevice  {device}"
    )
}

/// Those of the method in use, or else spheres.
fn proxies(canvas: &Canvas, session: &Session) {
    let method = if matches!(session.method, Method::Box | Method::Capsule) {
        session.method
    } else {
        Method::Sphere
    };
    let (scene, hovered) = (
        session.scene(),
        session.picks.hovered.as_ref().map(|(_, hit)| hit.id),
    );
    let objects: Vec<_> = if scene.object_count() <= MOST_PROXIES {
        let pickable = |object: &crate::scene::Object| {
            object.visible && object.picking == crate::scene::Picking::Pickable
        };
        scene
            .objects()
            .filter(|(_, object)| pickable(object))
            .map(|(id, _)| id)
            .collect()
    } else {
        session
            .selection
            .objects
            .iter()
            .copied()
            .take(MOST_PROXIES)
            .chain(hovered)
            .collect()
    };
    for id in objects.into_iter().filter(|&id| !session.walks(id)) {
        let stroke = match (session.selection.contains(id), hovered == Some(id)) {
            (true, _) => Stroke::new(1.5, theme::ACCENT),
            (_, true) => Stroke::new(1.5, Color32::WHITE),
            _ => Stroke::new(1.0, theme::TOOL.gamma_multiply(0.55)),
        };
        for outline in scene.proxy_outlines(id, method) {
            let points: Vec<_> = outline
                .into_iter()
                .map(|point| canvas.project(point))
                .collect();
            let in_front = points
                .split(Option::is_none)
                .map(|run| run.iter().flatten().copied().collect());
            canvas
                .painter
                .extend(in_front.map(|run| Shape::line(run, stroke)));
        }
    }
}

fn region(canvas: &Canvas, region: &Region) {
    let centre = |point: &DVec2| canvas.place(point + 0.5);
    let fill = theme::TOOL.gamma_multiply(0.12);
    for (fill, stroke) in [
        (fill, Stroke::new(3.0, SHADOW)),
        (Color32::TRANSPARENT, Stroke::new(1.2, theme::TOOL)),
    ] {
        canvas.painter.add(match region {
            Region::Rect(rect) => {
                let corner = |pixel: Pixel| centre(&DVec2::new(pixel.x.into(), pixel.y.into()));
                let rect = Rect::from_min_max(corner(rect.min()), corner(rect.max()));
                egui::epaint::RectShape::new(rect, 0.0, fill, stroke, StrokeKind::Middle).into()
            }
            Region::Circle {
                centre: middle,
                radius,
            } => {
                let radius = *radius as f32 / canvas.painter.pixels_per_point();
                egui::epaint::CircleShape {
                    center: centre(middle),
                    radius,
                    fill,
                    stroke,
                }
                .into()
            }
            Region::Lasso(points) => {
                let mut points: Vec<_> = points.iter().map(centre).collect();
                points.dedup();
                Shape::closed_line(points, stroke)
            }
            Region::Mask { .. } => Shape::Noop,
        });
    }
}

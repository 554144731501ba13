//! What is painted over the scene and takes no clicks: proxies, the region, the ruler, the pivot and the times.

use std::time::Duration;

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Ui, vec2};
use glam::{DVec2, DVec3};

use super::theme;
use super::widgets::rounded;
use crate::scene::View;
use crate::viewer::inspector::bindings::Tool;
use crate::viewer::inspector::measure::Point;
use crate::viewer::inspector::session::Session;
use crate::{Method, Pixel, Region};

/// In a larger scene, only the hovered and the selected objects show their proxies.
const MOST_PROXIES: usize = 256;

const SHADOW: Color32 = Color32::from_black_alpha(150);

/// Paints in the scene's own coordinates.
struct Canvas {
    painter: Painter,
    view: View,
    corner: Pos2,
}

pub fn show(ui: &Ui, session: &Session, scene: Rect, frame_cost: Duration) {
    let canvas = Canvas {
        painter: ui.painter().with_clip_rect(scene),
        view: *session.engine.view(),
        corner: scene.min,
    };
    if session.shown.proxies {
        canvas.proxies(session);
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
    canvas.ruler(session);
    if let Some(region) = session.mouse.region() {
        canvas.region(&region);
    }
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

impl Canvas {
    /// From pixels off the scene's corner to egui's points.
    fn place(&self, pixels: DVec2) -> Pos2 {
        self.corner + vec2(pixels.x as f32, pixels.y as f32) / self.painter.pixels_per_point()
    }

    fn project(&self, point: DVec3) -> Option<Pos2> {
        self.view
            .project(point)
            .filter(|pixels| pixels.abs().max_element() < 1e6)
            .map(|pixels| self.place(pixels))
    }

    fn tag(&self, at: Pos2, anchor: Align2, text: String, font: FontId) {
        let text = self.painter.layout_no_wrap(text, font, theme::TEXT);
        let rect = anchor.anchor_size(at, text.size());
        self.painter.rect_filled(
            rect.expand2(vec2(8.0, 5.0)),
            5.0,
            theme::WELL.gamma_multiply(0.92),
        );
        self.painter.galley(rect.min, text, theme::TEXT);
    }

    /// Those of the method in use, or else spheres.
    fn proxies(&self, session: &Session) {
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
                    .map(|point| self.project(point))
                    .collect();
                let in_front = points
                    .split(Option::is_none)
                    .map(|run| run.iter().flatten().copied().collect());
                self.painter
                    .extend(in_front.map(|run| Shape::line(run, stroke)));
            }
        }
    }

    fn ruler(&self, session: &Session) {
        let hovered = session
            .picks
            .hovered
            .as_ref()
            .filter(|_| session.tool == Tool::Measure);
        let next = hovered.map(|(_, hit)| session.snapped(hit, &self.view));
        let points: Vec<Point> = session.ruler.points.iter().copied().chain(next).collect();
        if let (1.., [from, to, ..]) = (session.ruler.points.len(), &points[..])
            && let (Some(a), Some(b)) = (self.project(from.position), self.project(to.position))
        {
            self.painter.line_segment([a, b], (4.5, theme::WELL));
            self.painter.line_segment([a, b], (1.8, Color32::WHITE));
            let length = from.position.distance(to.position);
            let beside = a.lerp(b, 0.5)
                + (b - a).normalized().rot90() * 22.0 * if b.x < a.x { -1.0 } else { 1.0 };
            self.tag(
                beside,
                Align2::CENTER_CENTER,
                rounded(length, length),
                FontId::proportional(14.0),
            );
        }
        for (point, at) in points
            .iter()
            .filter_map(|point| Some((point, self.project(point.position)?)))
        {
            // A square marks a vertex.
            let (rect, rounding) = (
                Rect::from_center_size(at, vec2(8.0, 8.0)),
                if point.on_vertex { 0.0 } else { 4.0 },
            );
            self.painter.rect(
                rect,
                rounding,
                Color32::WHITE,
                (1.5, theme::WELL),
                StrokeKind::Outside,
            );
        }
    }

    fn region(&self, region: &Region) {
        let centre = |point: &DVec2| self.place(point + 0.5);
        let fill = theme::TOOL.gamma_multiply(0.12);
        for (fill, stroke) in [
            (fill, Stroke::new(3.0, SHADOW)),
            (Color32::TRANSPARENT, Stroke::new(1.2, theme::TOOL)),
        ] {
            self.painter.add(match region {
                Region::Rect(rect) => {
                    let corner = |pixel: Pixel| centre(&DVec2::new(pixel.x.into(), pixel.y.into()));
                    let rect = Rect::from_min_max(corner(rect.min()), corner(rect.max()));
                    egui::epaint::RectShape::new(rect, 0.0, fill, stroke, StrokeKind::Middle).into()
                }
                Region::Circle {
                    centre: middle,
                    radius,
                } => {
                    let radius = *radius as f32 / self.painter.pixels_per_point();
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
}

//! Draws the measurement that is being made.

use egui::{Align2, Color32, FontId, Pos2, Shape, Stroke, Vec2, vec2};

use super::ruler::{Gauge, Ruler};
use super::snap::{Anchor, AnchorKind};
use crate::inspector::drawing::Canvas;
use crate::inspector::drawing::dimensions::{self, LINE_WIDTH, circle};
use crate::inspector::theme;

/// Draws the clicks so far, what the pointer has snapped to, and what a click there would give.
pub fn show(canvas: &Canvas, ruler: &Ruler, gauge: Gauge) {
    for circle in ruler.circles() {
        if let Some(at) = canvas.project(circle.centre) {
            cross(canvas, at, 4.0);
        }
    }
    let anchors: Vec<_> = ruler.anchors().iter().chain(ruler.pointed_at()).collect();
    for anchor in &anchors {
        extent_of(canvas, anchor);
    }
    if let Some(preview) = ruler.preview(gauge) {
        dimensions::show(canvas, &[(preview, Color32::WHITE)]);
    } else {
        let path: Vec<_> = anchors.iter().map(|anchor| anchor.position).collect();
        canvas.bold_line(&path, LINE_WIDTH, Color32::WHITE);
    }
    for anchor in anchors {
        marker(canvas, anchor);
    }
    if let Some(anchor) = ruler.pointed_at()
        && anchor.kind != AnchorKind::Point
        && let Some(at) = canvas.project(anchor.position)
    {
        let font = FontId::proportional(11.5);
        let beside = at + vec2(22.0, 20.0);
        canvas.tag(beside, Align2::LEFT_TOP, anchor.name().into(), font);
    }
}

/// The whole edge or circle of an anchor, or a disc that lies on its face.
fn extent_of(canvas: &Canvas, anchor: &Anchor) {
    const DISC_RADIUS: f64 = 14.0;
    let outline = match anchor.kind {
        AnchorKind::Edge(ends) => ends.to_vec(),
        AnchorKind::Rim(rim) | AnchorKind::Centre(rim) => circle(rim.centre, rim.axis, rim.radius),
        AnchorKind::Face(normal) => {
            let pixels = DISC_RADIUS * f64::from(canvas.painter.pixels_per_point());
            circle(
                anchor.position,
                normal,
                pixels * canvas.view.pixel_size(anchor.position),
            )
        }
        _ => return,
    };
    canvas.bold_line(&outline, 1.8, theme::TOOL);
}

/// The marks that CAD programs use: a square for a vertex, a triangle for a midpoint, a ring for a centre.
fn marker(canvas: &Canvas, anchor: &Anchor) {
    let Some(at) = canvas.project(anchor.position) else {
        return;
    };
    let corners: &[[f32; 2]] = match anchor.kind {
        AnchorKind::Vertex => &[[-4.5, -4.5], [4.5, -4.5], [4.5, 4.5], [-4.5, 4.5]],
        AnchorKind::Midpoint => &[[0.0, -7.0], [6.5, 4.5], [-6.5, 4.5]],
        AnchorKind::Edge(_) | AnchorKind::Rim(_) => {
            &[[0.0, -6.0], [6.0, 0.0], [0.0, 6.0], [-6.0, 0.0]]
        }
        AnchorKind::Centre(_) => {
            canvas.painter.circle_stroke(at, 6.0, (4.0, theme::WELL));
            canvas.painter.circle_stroke(at, 7.0, (1.8, theme::TOOL));
            return cross(canvas, at, 4.0);
        }
        AnchorKind::Point | AnchorKind::Face(_) => {
            return canvas.dot(anchor.position, 3.5, theme::TOOL);
        }
    };
    let corners = corners
        .iter()
        .map(|&corner| at + Vec2::from(corner))
        .collect();
    canvas.painter.add(Shape::convex_polygon(
        corners,
        theme::TOOL,
        (1.5, theme::WELL),
    ));
}

fn cross(canvas: &Canvas, at: Pos2, arm: f32) {
    for stroke in [Stroke::new(3.4, theme::WELL), Stroke::new(1.4, theme::TOOL)] {
        for reach in [vec2(arm, 0.0), vec2(0.0, arm)] {
            canvas
                .painter
                .line_segment([at - reach, at + reach], stroke);
        }
    }
}

//! Draws measurements, and the anchors of the one that is being made.

use egui::{Align2, Color32, FontId, Pos2, Rect, Shape, Stroke, Vec2, vec2};
use glam::{DQuat, DVec3};

use super::Canvas;
use crate::measure::Circle;
use crate::viewer::inspector::measure::{Anchor, AnchorKind, Figure, Gauge, Measurement, Ruler};
use crate::viewer::inspector::{sight, theme};

const LINE_WIDTH: f32 = 1.6;
/// Between a label and what it names, in points.
const LABEL_GAP: f32 = 10.0;

/// Draws a list of measurements. The one at `emphasised` stands out.
pub fn measurements(canvas: &Canvas, list: &[Measurement], emphasised: Option<usize>) {
    let color = |index| {
        if emphasised == Some(index) {
            theme::ACCENT
        } else {
            Color32::WHITE
        }
    };
    for (index, measurement) in list.iter().enumerate() {
        lines(canvas, measurement, color(index));
    }
    let mut taken = Vec::new();
    for (index, measurement) in list.iter().enumerate() {
        label(canvas, measurement, color(index), &mut taken);
    }
}

/// Draws the clicks so far, what the pointer has snapped to, and what a click there would give.
pub fn ruler(canvas: &Canvas, ruler: &Ruler, gauge: Gauge) {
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
        lines(canvas, &preview, Color32::WHITE);
        label(canvas, &preview, Color32::WHITE, &mut Vec::new());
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

fn lines(canvas: &Canvas, measurement: &Measurement, color: Color32) {
    match measurement.figure {
        Figure::Distance { ends, clicked } => {
            for (end, click) in ends.into_iter().zip(clicked) {
                canvas.line(&[end, click], (1.0, color.gamma_multiply(0.6)));
            }
        }
        Figure::Diameter { circle, .. } => canvas.bold_line(&around(&circle), 1.0, color),
        Figure::Angle(angle) => canvas.bold_line(&arc(angle.corner, angle.ends), 1.0, color),
        Figure::Thickness(_) | Figure::Size { .. } => {}
    }
    let points = measurement.points();
    canvas.bold_line(&points, LINE_WIDTH, color);
    for point in points {
        canvas.dot(point, 2.5, color);
    }
}

/// Puts the label beside its figure, and further out while it would cover one of those in `taken`.
fn label(canvas: &Canvas, measurement: &Measurement, color: Color32, taken: &mut Vec<Rect>) {
    let Some((at, outward)) = label_place(canvas, measurement) else {
        return;
    };
    let font = FontId::proportional(14.0);
    let text = canvas
        .painter
        .layout_no_wrap(measurement.text(), font, color);
    let size = text.size() + vec2(12.0, 6.0);
    let clearance = outward.abs().dot(size) / 2.0 + LABEL_GAP;
    let mut rect = Rect::from_center_size(at + outward * clearance, size);
    while taken.iter().any(|other| other.intersects(rect)) {
        rect = rect.translate(outward * 6.0);
    }
    taken.push(rect);
    let leader = Stroke::new(1.0, color.gamma_multiply(0.6));
    canvas.painter.line_segment([at, rect.clamp(at)], leader);
    canvas.plate(rect);
    canvas
        .painter
        .galley(rect.center() - text.size() / 2.0, text, color);
}

/// The point that a label names, and the unit vector from there toward the label.
fn label_place(canvas: &Canvas, measurement: &Measurement) -> Option<(Pos2, Vec2)> {
    let points = measurement.points().into_iter();
    let seen: Vec<_> = points
        .map(|point| canvas.project(point))
        .collect::<Option<_>>()?;
    let (at, outward) = match (measurement.figure, seen.as_slice()) {
        (Figure::Angle(angle), &[_, corner, _]) => {
            let arc = arc(angle.corner, angle.ends);
            let middle = canvas.project(arc[arc.len() / 2])?;
            (middle, middle - corner)
        }
        // A short line is pointed at from one end, as its label would not tell it from its neighbours.
        (_, &[from, to]) if from.distance(to) < 30.0 => (to, to - from),
        (_, &[from, to]) => {
            let across = (to - from).rot90();
            (
                from.lerp(to, 0.5),
                if across.y > 0.0 { -across } else { across },
            )
        }
        _ => (*seen.first()?, Vec2::UP),
    };
    let has_direction = outward.length() > 0.5;
    Some((
        at,
        if has_direction {
            outward.normalized()
        } else {
            Vec2::UP
        },
    ))
}

fn around(circle: &Circle) -> Vec<DVec3> {
    const SIDES: u32 = 72;
    let (across, up) = circle.axis.any_orthonormal_pair();
    let point = |side| {
        let (sin, cos) = (std::f64::consts::TAU * f64::from(side) / f64::from(SIDES)).sin_cos();
        circle.centre + (across * cos + up * sin) * circle.radius
    };
    (0..=SIDES).map(point).collect()
}

/// From one arm of an angle to the other, half way out along the shorter.
fn arc(corner: DVec3, ends: [DVec3; 2]) -> Vec<DVec3> {
    const SIDES: u32 = 24;
    let [first, second] = ends.map(|end| end - corner);
    let Some(axis) = first.cross(second).try_normalize() else {
        return vec![corner];
    };
    let start = first.clamp_length_max(second.length()) / 2.0;
    let step = first.angle_between(second) / f64::from(SIDES);
    let point = |side| corner + DQuat::from_axis_angle(axis, step * f64::from(side)) * start;
    (0..=SIDES).map(point).collect()
}

/// The whole edge or circle of an anchor, or a disc that lies on its face.
fn extent_of(canvas: &Canvas, anchor: &Anchor) {
    const DISC_RADIUS: f64 = 14.0;
    let outline = match anchor.kind {
        AnchorKind::Edge(ends) => ends.to_vec(),
        AnchorKind::Rim(circle) | AnchorKind::Centre(circle) => around(&circle),
        AnchorKind::Face(normal) => {
            let pixels = DISC_RADIUS * f64::from(canvas.painter.pixels_per_point());
            around(&Circle {
                centre: anchor.position,
                axis: normal,
                radius: pixels * sight::pixel_size(&canvas.view, anchor.position),
            })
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

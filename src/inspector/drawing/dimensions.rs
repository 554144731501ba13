//! Draws measurements.

use egui::{Color32, FontId, Pos2, Rect, Stroke, Vec2, vec2};
use glam::{DQuat, DVec3};

use super::Canvas;
use crate::inspector::document::Document;
use crate::inspector::numbers::rounded;
use crate::inspector::theme;
use crate::review::{Measurement, MeasurementKind};

pub const LINE_WIDTH: f32 = 1.6;
/// Between a label and what it names, in points.
const LABEL_GAP: f32 = 10.0;

/// The result as it is written in the scene and in the list.
pub fn text(measurement: &Measurement) -> String {
    let value = rounded(measurement.value, measurement.value);
    match (measurement.kind, measurement.volume) {
        (MeasurementKind::Distance | MeasurementKind::Thickness, _) => value,
        (MeasurementKind::Angle, _) => format!("{}°", rounded(measurement.value, 100.0)),
        (MeasurementKind::Diameter, _) => format!("Ø {value}"),
        (MeasurementKind::Area, Some(volume)) => {
            let about = if measurement.closed == Some(true) {
                ""
            } else {
                "about "
            };
            format!("Area {value}\nVolume {about}{}", rounded(volume, volume))
        }
        (MeasurementKind::Area, None) => format!("Area {value}\nOpen, so no volume"),
    }
}

/// Draws a document's measurements, but not those of hidden parts. The one at `emphasised` stands out.
pub fn measurements(canvas: &Canvas, document: &Document, emphasised: Option<usize>) {
    let mut shown = Vec::new();
    for (index, measurement) in document.state().measurements.iter().enumerate() {
        let color = if emphasised == Some(index) {
            theme::ACCENT
        } else {
            Color32::WHITE
        };
        if let Some(placement) = document.placement(&measurement.pin) {
            shown.push((measurement.clone().transformed(placement), color));
        }
    }
    show(canvas, &shown);
}

/// Draws measurements whose points are in the world.
pub fn show(canvas: &Canvas, list: &[(Measurement, Color32)]) {
    for (measurement, color) in list {
        lines(canvas, measurement, *color);
    }
    let mut taken = Vec::new();
    for (measurement, color) in list {
        label(canvas, measurement, *color, &mut taken);
    }
}

fn lines(canvas: &Canvas, measurement: &Measurement, color: Color32) {
    let points = measurement.points.as_slice();
    for (&end, &click) in points.iter().zip(&measurement.clicked) {
        canvas.line(&[end, click], (1.0, color.gamma_multiply(0.6)));
    }
    match (points, measurement.axis.and_then(DVec3::try_normalize)) {
        (&[from, to], Some(axis)) => canvas.bold_line(
            &circle(from.midpoint(to), axis, from.distance(to) / 2.0),
            1.0,
            color,
        ),
        (&[first, corner, second], _) => {
            canvas.bold_line(&arc(corner, [first, second]), 1.0, color)
        }
        _ => {}
    }
    canvas.bold_line(points, LINE_WIDTH, color);
    for &point in points {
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
        .layout_no_wrap(text(measurement), font, color);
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
    let points = measurement.points.iter().copied();
    let seen: Vec<_> = points
        .map(|point| canvas.project(point))
        .collect::<Option<_>>()?;
    let (at, outward) = match (measurement.points.as_slice(), seen.as_slice()) {
        (&[first, corner_point, second], &[_, corner, _]) => {
            let arc = arc(corner_point, [first, second]);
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

/// `axis` has unit length.
pub fn circle(centre: DVec3, axis: DVec3, radius: f64) -> Vec<DVec3> {
    const SIDES: u32 = 72;
    let (across, up) = axis.any_orthonormal_pair();
    let point = |side| {
        let (sin, cos) = (std::f64::consts::TAU * f64::from(side) / f64::from(SIDES)).sin_cos();
        centre + (across * cos + up * sin) * radius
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

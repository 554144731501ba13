//! Draws the frames of the section planes and of the box, and their handles.

use egui::{Align2, Color32, FontId, Shape, Vec2};
use glam::DVec3;

use super::Canvas;
use crate::inspector::document::sections::{Handle, Held, Plane, Sections};
use crate::inspector::theme;
use vkpick::scene::Bounds;

/// From a handle's centre to the tip of each arrow, in points.
const ARROW_REACH: f32 = 27.0;

/// `active` is the handle that is pointed at or dragged.
pub fn show(canvas: &Canvas, sections: &Sections, active: Option<Held>) {
    let handles = sections.handles();
    for handle in &handles {
        let is_active = active == Some(handle.held);
        let stroke = if is_active {
            (1.6, Color32::WHITE)
        } else {
            (1.0, theme::TOOL.gamma_multiply(0.5))
        };
        let frame = match (handle.held, sections.cutting_box()) {
            (Held::Plane(index), _) => plane_frame(&sections.planes[index], sections),
            (Held::BoxSide { axis, .. }, Some(bounds)) => side_frame(handle, axis, bounds),
            (Held::BoxSide { .. }, None) => continue,
        };
        canvas.line(&frame, stroke);
    }
    for handle in &handles {
        let is_active = active == Some(handle.held);
        knob(
            canvas,
            handle,
            if is_active {
                Color32::WHITE
            } else {
                theme::TOOL
            },
        );
    }
}

/// The closed rectangle that reaches from a centre by two vectors each way.
fn rectangle(centre: DVec3, [across, up]: [DVec3; 2]) -> [DVec3; 5] {
    [
        across + up,
        up - across,
        -across - up,
        across - up,
        across + up,
    ]
    .map(|corner| centre + corner)
}

/// A rectangle in a plane, a little larger than the scene is as seen along the normal.
fn plane_frame(plane: &Plane, sections: &Sections) -> [DVec3; 5] {
    let level = DVec3::AXES[plane.normal.abs().min_position()];
    let across = level.reject_from_normalized(plane.normal).normalize();
    let reaches = [across, plane.normal.cross(across)].map(|direction| {
        let [least, most] = sections.travel(direction);
        direction * (most - least) * 0.52
    });
    rectangle(plane.nearest(sections.extent().centre()), reaches)
}

fn side_frame(handle: &Handle, axis: usize, bounds: Bounds) -> [DVec3; 5] {
    let reaches = [1, 2].map(|step| DVec3::AXES[(axis + step) % 3] * bounds.size() / 2.0);
    rectangle(handle.position, reaches)
}

/// A disc between two arrows, which point the way to drag. A plane's disc has its number.
fn knob(canvas: &Canvas, handle: &Handle, color: Color32) {
    let step = handle.direction * canvas.view.pixel_size(handle.position) * 10.0;
    let (Some(at), Some(ahead)) = (
        canvas.project(handle.position),
        canvas.project(handle.position + step),
    ) else {
        return;
    };
    let along = if handle.is_end_on(&canvas.view) {
        Vec2::UP
    } else {
        (ahead - at).normalized()
    };
    let scale = if matches!(handle.held, Held::Plane(_)) {
        1.0
    } else {
        0.7
    };
    let rim = (1.2, theme::WELL);
    for along in [along * scale, -along * scale] {
        let base = at + along * (ARROW_REACH - 11.0);
        let wing = along.rot90() * 4.5;
        canvas.painter.line_segment([at, base], (4.2, theme::WELL));
        canvas.painter.line_segment([at, base], (2.0, color));
        let corners = vec![at + along * ARROW_REACH, base - wing, base + wing];
        canvas
            .painter
            .add(Shape::convex_polygon(corners, color, rim));
    }
    canvas.painter.circle(at, 8.0 * scale, color, rim);
    if let Held::Plane(index) = handle.held {
        let font = FontId::monospace(11.0);
        canvas
            .painter
            .text(at, Align2::CENTER_CENTER, index + 1, font, Color32::BLACK);
    }
}

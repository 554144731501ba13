//! What the colours mean, at the picture's bottom left.

use egui::{Align2, Color32, FontId, Mesh, Rect, pos2, vec2};

use super::Canvas;
use crate::inspector::appearance::Appearance;
use crate::inspector::numbers::thousands;
use crate::inspector::theme;
use crate::report::printable;
use vkpick::{Engine, Legend};

const ROW: f32 = 17.0;
const SWATCH: f32 = 12.0;
const MARGIN: f32 = 20.0;
const MOST_ROWS: usize = 16;
const LONGEST_LABEL: usize = 32;

pub fn show(canvas: &Canvas, appearance: &Appearance, engine: &Engine) {
    let Some((by, legend)) = appearance.color_by().zip(engine.legend()) else {
        return;
    };
    let painter = &canvas.painter;
    let height = canvas.view.size()[1] as f32 / painter.pixels_per_point();
    let room = ((height * 0.6 / ROW) as usize).min(MOST_ROWS);
    let rows = rows(legend, room);
    let text = |label: &str, color| {
        painter.layout_no_wrap(shortened(label), FontId::proportional(12.0), color)
    };
    let title = text(&by.to_string(), theme::FAINT);
    let labels: Vec<_> = rows
        .iter()
        .map(|(label, _)| text(label, theme::TEXT))
        .collect();
    let widths = labels.iter().map(|label| SWATCH + 6.0 + label.size().x);
    let size = vec2(
        widths.fold(title.size().x, f32::max),
        ROW * (rows.len() + 1) as f32,
    );
    let area = Align2::LEFT_BOTTOM.anchor_size(canvas.corner + vec2(MARGIN, height - MARGIN), size);
    canvas.plate(area.expand2(vec2(8.0, 6.0)));
    painter.galley(area.min, title, theme::FAINT);

    let mut ramp = Mesh::default();
    for (index, ((_, color), label)) in rows.iter().zip(labels).enumerate() {
        let left = pos2(area.left(), area.top() + ROW * (index as f32 + 1.5));
        painter.galley(
            left + vec2(SWATCH + 6.0, -label.size().y / 2.0),
            label,
            theme::TEXT,
        );
        let Some([red, green, blue]) = *color else {
            continue;
        };
        let color = Color32::from_rgb(red, green, blue);
        if legend.is_ramp && index < legend.entries.len() {
            ramp.colored_vertex(left, color);
            ramp.colored_vertex(left + vec2(SWATCH, 0.0), color);
        } else {
            painter.rect_filled(
                Rect::from_center_size(left + vec2(SWATCH / 2.0, 0.0), vec2(SWATCH, SWATCH)),
                2.0,
                color,
            );
        }
    }
    for corner in 2..ramp.vertices.len() as u32 {
        ramp.add_triangle(corner - 2, corner - 1, corner);
    }
    painter.add(ramp);
}

/// A ramp has its highest number on top.
fn rows(legend: &Legend, room: usize) -> Vec<(String, Option<[u8; 3]>)> {
    let count = if legend.is_ramp {
        legend.entries.len()
    } else {
        room
    };
    let mut rows: Vec<_> = legend
        .entries
        .iter()
        .take(count)
        .map(|(label, color)| (label.clone(), Some(*color)))
        .collect();
    if legend.is_ramp {
        rows.reverse();
    }
    let more = legend.entries.len() - rows.len() + legend.omitted;
    rows.extend((more > 0).then(|| (format!("and {} more", thousands(more as u64)), None)));
    rows.extend(legend.missing.map(|color| ("No value".into(), Some(color))));
    rows
}

fn shortened(label: &str) -> String {
    let label = printable(label);
    match label.char_indices().nth(LONGEST_LABEL) {
        Some((end, _)) => format!("{}…", &label[..end]),
        None => label,
    }
}

//! Draws the notes: each is a numbered pin on its point, with its text beside it.

use egui::{Align2, Color32, FontId, Rect, vec2};

use super::Canvas;
use crate::inspector::document::Document;
use crate::inspector::theme;
use crate::report::printable;

const PIN_RADIUS: f32 = 9.0;
const TEXT_WIDTH: f32 = 190.0;
/// A longer note is read in the sidebar.
const MOST_ROWS: usize = 3;

/// It leaves out the notes of hidden parts.
pub fn show(canvas: &Canvas, document: &Document) {
    let painter = &canvas.painter;
    let mut taken: Vec<Rect> = Vec::new();
    for (number, note) in (1..).zip(&document.state().notes) {
        let placed = document
            .placement(&note.pin)
            .map(|placement| placement.transform_point3(note.at));
        let Some(point) = placed
            .and_then(|point| canvas.project(point))
            .filter(|&at| painter.clip_rect().contains(at))
        else {
            continue;
        };
        let lines: Vec<_> = note.text.lines().map(printable).collect();
        let mut job = egui::text::LayoutJob::simple(
            lines.join("\n"),
            FontId::proportional(13.0),
            theme::TEXT,
            TEXT_WIDTH,
        );
        job.wrap.max_rows = MOST_ROWS;
        let text = painter.layout_job(job);
        let size = text.size() + vec2(2.0 * PIN_RADIUS + 18.0, 10.0);
        let mut plate = Align2::LEFT_BOTTOM.anchor_size(point + vec2(14.0, -18.0), size);
        plate = plate.translate(vec2(
            (painter.clip_rect().right() - 4.0 - plate.right()).min(0.0),
            0.0,
        ));
        while taken.iter().any(|other| other.intersects(plate)) {
            plate = plate.translate(vec2(0.0, -6.0));
        }
        taken.push(plate.expand(2.0));
        for stroke in [(3.2, theme::WELL), (1.4, theme::NOTE)] {
            painter.line_segment([point, plate.clamp(point)], stroke);
        }
        painter.circle(point, 3.5, theme::NOTE, (1.2, theme::WELL));
        canvas.plate(plate);
        let pin = plate.min + vec2(PIN_RADIUS + 5.0, PIN_RADIUS + 3.5);
        painter.circle_filled(pin, PIN_RADIUS, theme::NOTE);
        painter.text(
            pin,
            Align2::CENTER_CENTER,
            number,
            FontId::proportional(11.5),
            Color32::BLACK,
        );
        painter.galley(
            plate.min + vec2(2.0 * PIN_RADIUS + 11.0, 5.0),
            text,
            theme::TEXT,
        );
    }
}

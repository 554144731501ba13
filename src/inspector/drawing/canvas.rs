//! A painter that takes points of the scene.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, vec2};
use glam::{DVec2, DVec3};

use crate::inspector::theme;
use vkpick::scene::View;

pub const SHADOW: Color32 = Color32::from_black_alpha(150);

pub struct Canvas {
    pub painter: Painter,
    pub view: View,
    /// Where the scene's picture starts, in egui's points.
    pub corner: Pos2,
}

impl Canvas {
    /// From pixels off the scene's corner to egui's points.
    pub fn place(&self, pixels: DVec2) -> Pos2 {
        self.corner + vec2(pixels.x as f32, pixels.y as f32) / self.painter.pixels_per_point()
    }

    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        self.view
            .project(point)
            .filter(|pixels| pixels.abs().max_element() < 1e6)
            .map(|pixels| self.place(pixels))
    }

    /// Text on a dark plate.
    pub fn tag(&self, at: Pos2, anchor: Align2, text: String, font: FontId) {
        let text = self.painter.layout_no_wrap(text, font, theme::TEXT);
        let rect = anchor.anchor_size(at, text.size());
        self.plate(rect.expand2(vec2(8.0, 5.0)));
        self.painter.galley(rect.min, text, theme::TEXT);
    }

    pub fn plate(&self, rect: Rect) {
        let fill = theme::WELL.gamma_multiply(0.92);
        self.painter.rect_filled(rect, 5.0, fill);
    }

    /// A line through points, without the pieces that end behind the eye.
    pub fn line(&self, points: &[DVec3], stroke: impl Into<Stroke>) {
        let stroke = stroke.into();
        let projected: Vec<_> = points.iter().map(|&point| self.project(point)).collect();
        for run in projected.split(Option::is_none) {
            // One shape for the whole run would grow spikes where it doubles back on screen.
            for &[from, to] in run.array_windows() {
                let ends = [from, to].map(|end| end.expect("the run has no gaps"));
                self.painter.add(Shape::line_segment(ends, stroke));
            }
        }
    }

    /// A line with a dark rim, which shows on any colour.
    pub fn bold_line(&self, points: &[DVec3], width: f32, color: Color32) {
        self.line(points, (width + 2.2, theme::WELL));
        self.line(points, (width, color));
    }

    pub fn dot(&self, point: DVec3, radius: f32, color: Color32) {
        if let Some(at) = self.project(point) {
            self.painter.circle(at, radius, color, (1.2, theme::WELL));
        }
    }
}

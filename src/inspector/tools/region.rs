//! Selects with a box, a circle or a lasso. It lasts for one drag.

use egui::{Color32, Rect, Stroke, StrokeKind};
use glam::DVec2;
use vkpick::interact::{Grip, Modifiers};
use vkpick::{Pixel, Region, SelectMode};

use super::tool::{Context, Shape, Tool};
use crate::inspector::document::Document;
use crate::inspector::drawing::{Canvas, SHADOW};
use crate::inspector::picks::Purpose;
use crate::inspector::{sight, theme};

pub struct RegionTool {
    shape: Shape,
    mode: SelectMode,
    /// The pixels that the drag has passed.
    path: Vec<Pixel>,
}

impl RegionTool {
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            mode: SelectMode::Replace,
            path: Vec::new(),
        }
    }

    pub fn begin(&mut self, start: Pixel, mode: SelectMode) {
        self.mode = mode;
        self.path = vec![start];
    }

    fn region(&self) -> Option<Region> {
        let [first, .., last] = *self.path else {
            return None;
        };
        let point = |pixel: Pixel| DVec2::new(pixel.x.into(), pixel.y.into());
        Some(match self.shape {
            Shape::Box => vkpick::Rect::new(first, last).into(),
            Shape::Circle => Region::Circle {
                centre: point(first),
                radius: point(first).distance(point(last)),
            },
            // A stroke with no area still needs three corners.
            Shape::Lasso => {
                Region::Lasso(self.path.iter().copied().chain([last]).map(point).collect())
            }
        })
    }
}

impl Tool for RegionTool {
    fn hint(&self) -> Option<String> {
        Some("Drag to select  ·  Shift adds  ·  Ctrl removes".into())
    }

    /// With X-ray, it highlights what it will take.
    fn poll(&mut self, cx: &mut Context, _: Option<Pixel>) -> bool {
        let is_wanted = cx.picks.through
            && cx.has_ui
            && !cx.is_sluggish
            && !cx.document.state().elements.is_active();
        let wanted = self
            .region()
            .filter(|_| is_wanted)
            .map(|region| (region, self.mode));
        cx.picks.preview(cx.document, cx.notices, wanted);
        false
    }

    fn grab(&mut self, _: &mut Context, grip: Grip) -> bool {
        let mode = match grip.modifiers {
            Modifiers { control: true, .. } => SelectMode::Remove,
            Modifiers { shift: true, .. } => SelectMode::Add,
            _ => SelectMode::Replace,
        };
        self.begin(grip.start, mode);
        true
    }

    fn drag(&mut self, cx: &mut Context, to: Pixel, _: Modifiers) {
        self.path.push(to);
        cx.requests.redraw |= cx.has_ui;
    }

    fn release(&mut self, cx: &mut Context) {
        cx.picks.preview(cx.document, cx.notices, None);
        cx.requests.redraw = true;
        if let Some(region) = self.region() {
            let level = cx.document.state().elements.level();
            let purpose = Purpose::Select {
                level,
                mode: self.mode,
                is_double: false,
            };
            cx.ask(cx.picks.query_in(region, level), purpose);
            cx.requests.leave_tool = true;
        }
        self.path.clear();
    }

    fn back_out(&mut self) -> bool {
        !std::mem::take(&mut self.path).is_empty()
    }

    fn paint(&self, canvas: &Canvas, _: &Document) {
        let mut points: Vec<_> = self
            .path
            .iter()
            .map(|&pixel| canvas.place(sight::centre_of(pixel)))
            .collect();
        points.dedup();
        let [first, .., last] = *points else {
            return;
        };
        for (fill, stroke) in [
            (theme::TOOL.gamma_multiply(0.12), Stroke::new(3.0, SHADOW)),
            (Color32::TRANSPARENT, Stroke::new(1.2, theme::TOOL)),
        ] {
            match self.shape {
                Shape::Box => canvas.painter.rect(
                    Rect::from_two_pos(first, last),
                    0.0,
                    fill,
                    stroke,
                    StrokeKind::Middle,
                ),
                Shape::Circle => canvas
                    .painter
                    .circle(first, first.distance(last), fill, stroke),
                Shape::Lasso => canvas
                    .painter
                    .add(egui::Shape::closed_line(points.clone(), stroke)),
            };
        }
    }
}

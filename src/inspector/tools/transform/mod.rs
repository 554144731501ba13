//! Moves and turns the selection with a gizmo. Beside its handles, clicks select and drags move the camera.

mod drag;
mod handles;

use egui::{Align2, Color32, DragValue, FontId, Shape, vec2};
use glam::DVec3;
use vkpick::interact::{Grip, Modifiers};
use vkpick::{Error, Options, Pixel};

use self::drag::{Drag, Steps};
use self::handles::{Handle, HandlePicker, Placement};
use super::tool::{Context, Tool};
use crate::inspector::document::Document;
use crate::inspector::drawing::Canvas;
use crate::inspector::numbers::round_length;
use crate::inspector::theme;
use crate::review::Arrangement;

pub struct TransformTool {
    picker: HandlePicker,
    snaps: bool,
    /// Until the user sets them, they follow the scene's size.
    steps: Option<Steps>,
    /// The middle of the selection, and the document's revision and time when it was found.
    centre: Option<DVec3>,
    centre_as_of: Option<(u64, Option<f64>)>,
    /// With the arrangement from before it.
    drag: Option<(Drag, Arrangement)>,
    /// What it has done so far.
    readout: String,
}

impl TransformTool {
    pub fn new(options: Options) -> Self {
        Self {
            picker: HandlePicker::new(options),
            snaps: false,
            steps: None,
            centre: None,
            centre_as_of: None,
            drag: None,
            readout: String::new(),
        }
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        self.picker.finish()
    }

    fn steps(&self, document: &Document) -> Steps {
        self.steps.unwrap_or(Steps {
            length: round_length(document.facts().bounds),
            degrees: 15.0,
        })
    }

    fn placement(&mut self, cx: &mut Context) -> Option<Placement> {
        let document = &*cx.document;
        let as_of = Some((document.revision(), document.scene().time()));
        if self.centre_as_of != as_of {
            let bounds = document.scene().bounds_of(&document.state().subjects());
            self.centre = (!bounds.is_empty()).then(|| bounds.centre());
            self.centre_as_of = as_of;
            cx.requests.redraw = true;
        }
        Placement::new(document.engine.view(), self.centre?, cx.scale)
    }
}

impl Tool for TransformTool {
    fn hint(&self) -> Option<String> {
        let control = if self.snaps {
            "Ctrl moves freely"
        } else {
            "Ctrl snaps"
        };
        Some(match (self.centre, self.pointed_at()) {
            (None, _) => "Click a part to move".into(),
            (_, Some(name)) => format!("Drag to {name}  ·  {control}"),
            (_, None) => {
                format!("Drag an arrow or a square to move, and an arc to turn  ·  {control}")
            }
        })
    }

    fn poll(&mut self, cx: &mut Context, at: Option<Pixel>) -> bool {
        if self.drag.is_some() {
            return false;
        }
        let before = self.picker.found;
        let wanted = self.placement(cx).zip(at);
        let is_waiting = self.picker.point_at(wanted).unwrap_or_else(|error| {
            cx.notices.complain(error);
            false
        });
        cx.requests.redraw |= self.picker.found != before;
        is_waiting
    }

    fn pointed_at(&self) -> Option<&'static str> {
        self.picker.found.map(Handle::name)
    }

    fn grab(&mut self, cx: &mut Context, grip: Grip) -> bool {
        let Some(placement) = self.placement(cx) else {
            return false;
        };
        let handle = self
            .picker
            .press(placement, grip.start)
            .unwrap_or_else(|error| {
                cx.notices.complain(error);
                None
            });
        let drag = handle.map(|handle| Drag {
            handle,
            placement,
            start: grip.start,
        });
        self.drag = drag.map(|drag| (drag, cx.document.state().arrangement.clone()));
        self.drag.is_some()
    }

    fn drag(&mut self, cx: &mut Context, to: Pixel, modifiers: Modifiers) {
        let steps = (self.snaps != modifiers.control).then(|| self.steps(cx.document));
        let Some((drag, before)) = &self.drag else {
            return;
        };
        let Some((seen, readout)) = drag.change(to, steps) else {
            return;
        };
        let (baseline, scene) = cx.document.baseline();
        let transform = baseline
            .rest(scene)
            .move_that_shows_as(seen, before.explode);
        cx.document.adjust(|state| {
            state.arrangement = before.clone();
            state.arrangement.add_move(state.subjects(), transform);
            state.forget_clicks();
        });
        self.centre = Some(seen.transform_point3(drag.placement.centre));
        self.readout = readout;
    }

    fn release(&mut self, cx: &mut Context) {
        self.back_out();
        cx.requests.redraw = true;
    }

    fn back_out(&mut self) -> bool {
        self.readout.clear();
        self.centre_as_of = None;
        self.drag.take().is_some()
    }

    fn paint(&self, canvas: &Canvas, _: &Document) {
        let scale = canvas.painter.pixels_per_point().into();
        let Some(placement) = self
            .centre
            .and_then(|centre| Placement::new(&canvas.view, centre, scale))
        else {
            return;
        };
        let dragged = self.drag.as_ref().map(|(drag, _)| drag.handle);
        let is_shown =
            |&handle: &Handle| dragged.map_or(placement.shows(handle), |dragged| dragged == handle);
        for handle in Handle::all().filter(is_shown) {
            let is_active = self.picker.found == Some(handle);
            paint_handle(
                canvas,
                &placement,
                handle,
                if is_active {
                    Color32::WHITE
                } else {
                    theme::AXES[handle.axis()]
                },
            );
        }
        canvas.dot(placement.centre, 3.0, Color32::WHITE);
        if let Some(at) = canvas
            .project(placement.centre)
            .filter(|_| !self.readout.is_empty())
        {
            canvas.tag(
                at + vec2(0.0, 34.0),
                Align2::CENTER_TOP,
                self.readout.clone(),
                FontId::proportional(14.0),
            );
        }
    }

    fn settings(&mut self, ui: &mut egui::Ui, document: &Document) {
        let mut steps = self.steps(document);
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.snaps, "Snap to");
            let speed = steps.length / 20.0;
            let length = ui.add(
                DragValue::new(&mut steps.length)
                    .speed(speed)
                    .range(1e-9..=1e9),
            );
            ui.weak("and");
            let angle = ui.add(
                DragValue::new(&mut steps.degrees)
                    .range(0.1..=180.0)
                    .suffix("°"),
            );
            if length.changed() || angle.changed() {
                self.steps = Some(steps);
            }
        });
    }
}

fn paint_handle(canvas: &Canvas, placement: &Placement, handle: Handle, color: Color32) {
    let line: Vec<_> = handle
        .line()
        .into_iter()
        .map(|point| placement.centre + point * placement.size)
        .collect();
    let seen: Vec<_> = line
        .iter()
        .filter_map(|&point| canvas.project(point))
        .collect();
    let rim = (1.2, theme::WELL);
    match (handle, seen.as_slice()) {
        (Handle::Arrow(_), &[tail, tip]) => {
            let along = (tip - tail).normalized();
            let base = tip - along * 15.0;
            let wing = along.rot90() * 6.0;
            canvas
                .painter
                .line_segment([tail, base], (5.0, theme::WELL));
            canvas.painter.line_segment([tail, base], (2.8, color));
            canvas.painter.add(Shape::convex_polygon(
                vec![tip, base - wing, base + wing],
                color,
                rim,
            ));
        }
        (Handle::Square(_), [corners @ .., _]) => {
            canvas.painter.add(Shape::convex_polygon(
                corners.to_vec(),
                color.gamma_multiply(0.8),
                rim,
            ));
        }
        _ => {
            canvas.painter.line(seen.clone(), (5.0, theme::WELL));
            canvas.painter.line(seen, (2.8, color));
        }
    }
}

//! The measuring tools.
//!
//! `snap` turns the pointer into an *anchor*: a point, an edge or a face. `ruler` gathers anchors until they make a
//! measurement, which is plain data that outlasts the tool.

mod angle;
mod figures;
mod markers;
mod ruler;
mod snap;

use vkpick::Reply;

pub use self::ruler::Gauge;
use self::ruler::Ruler;
use self::snap::{Anchor, Probe};
use super::tool::{Context, Tool};
use crate::inspector::document::Document;
use crate::inspector::drawing::Canvas;

#[derive(Default)]
pub struct MeasureTool {
    pub gauge: Gauge,
    ruler: Ruler,
}

impl MeasureTool {
    /// Drops the centres that the pointer has found, as their parts may move or go.
    pub fn forget_circles(&mut self) {
        self.ruler.reset();
    }
}

/// Looks around the pixel of a reply, in the view that it was asked in.
fn probe<T>(cx: &mut Context, reply: &Reply, look: impl FnOnce(&Probe) -> T) -> T {
    let engine = &mut cx.document.engine;
    let now = *engine.view();
    engine.set_view(reply.view);
    let found = look(&Probe {
        caster: engine.ray_caster().ok(),
        view: reply.view,
        at: reply.answer.at.expect("the ruler asks about pixels"),
        hit: reply.answer.hit().cloned(),
        scale: cx.scale,
    });
    engine.set_view(now);
    found
}

impl Tool for MeasureTool {
    fn hint(&self) -> Option<String> {
        Some(self.ruler.prompt(self.gauge).into())
    }

    fn aims_at_surface(&self) -> bool {
        true
    }

    fn take_click(&mut self, cx: &mut Context, reply: &Reply) {
        match probe(cx, reply, |probe| self.ruler.click(self.gauge, probe)) {
            Ok(Some(measurement)) => {
                let placement = cx.document.displacement(&measurement.pin);
                cx.document.edit(|state| {
                    state
                        .measurements
                        .push(measurement.transformed(placement.inverse()))
                });
            }
            Ok(None) => {}
            Err(refusal) => cx.notices.tell(refusal),
        }
    }

    fn take_hover(&mut self, cx: &mut Context, reply: Option<&Reply>) {
        match reply {
            Some(reply) => probe(cx, reply, |probe| self.ruler.point_at(self.gauge, probe)),
            None => self.ruler.point_away(),
        }
        cx.requests.redraw |= cx.has_ui && self.gauge.snaps();
    }

    fn pointed_at(&self) -> Option<&'static str> {
        self.ruler.pointed_at().map(Anchor::name)
    }

    fn back_out(&mut self) -> bool {
        let is_half_done = !self.ruler.anchors().is_empty();
        self.ruler.start_over();
        is_half_done
    }

    fn paint(&self, canvas: &Canvas, _: &Document) {
        markers::show(canvas, &self.ruler, self.gauge);
    }

    fn settings(&mut self, ui: &mut egui::Ui, _: &Document) {
        if !self.gauge.snaps() {
            return;
        }
        ui.horizontal_wrapped(|ui| {
            let targets = &mut self.ruler.targets;
            ui.weak("Snap to");
            ui.checkbox(&mut targets.vertices, "Vertices");
            ui.checkbox(&mut targets.midpoints, "Midpoints");
            ui.checkbox(&mut targets.centres, "Centres");
            ui.checkbox(&mut targets.edges, "Edges");
            ui.checkbox(&mut targets.faces, "Faces");
        });
    }
}

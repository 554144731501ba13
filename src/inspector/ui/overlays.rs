//! What is painted over the scene and takes no clicks: proxies, marks, handles, measurements, the region, the
//! pivot and the times.

use egui::{Align2, Color32, FontId, Shape, Stroke, Ui, vec2};

use crate::inspector::drawing::{Canvas, Marks, SHADOW, dimensions, legend, notes};
use crate::inspector::sight;
use crate::inspector::theme;
use crate::inspector::tools::{Tool, ToolKind};
use crate::inspector::workspace::Workspace;
use vkpick::{Hit, Method};

/// In a larger scene, only the hovered and the selected objects show their proxies.
const MOST_PROXIES: usize = 256;

/// `pointed_row` is the measurement that the pointer is on in the list.
pub fn show(
    ui: &Ui,
    workspace: &mut Workspace,
    canvas: &Canvas,
    marks: &Marks,
    pointed_row: Option<usize>,
) {
    if workspace.shown.proxies {
        proxies(canvas, workspace);
    }
    if let Some(pivot) = workspace
        .navigator
        .control
        .pivot
        .and_then(|pivot| canvas.project(pivot))
    {
        for stroke in [Stroke::new(3.0, SHADOW), Stroke::new(1.2, Color32::WHITE)] {
            canvas.painter.circle_stroke(pivot, 5.0, stroke);
            for arm in [
                vec2(1.0, 0.0),
                vec2(0.0, 1.0),
                vec2(-1.0, 0.0),
                vec2(0.0, -1.0),
            ] {
                canvas
                    .painter
                    .line_segment([pivot + arm * 5.0, pivot + arm * 9.0], stroke);
            }
        }
    }
    marks.show(canvas);
    Marks::show_hovered(
        canvas,
        workspace.document.scene(),
        &workspace.picks.hovered_elements,
    );
    clicked_point(canvas, workspace);
    dimensions::measurements(canvas, &workspace.document, pointed_row);
    notes::show(canvas, &workspace.document);
    workspace.tools.tool().paint(canvas, &workspace.document);
    if let Some(region) = workspace.mouse.region() {
        region.paint(canvas, &workspace.document);
    }
    legend::show(canvas, &workspace.appearance, &workspace.document.engine);
    if workspace.shown.stats {
        let at = canvas.corner + vec2(20.0, 18.0);
        canvas.tag(
            at,
            Align2::LEFT_TOP,
            stats(workspace),
            FontId::monospace(11.5),
        );
    }
    if !matches!(
        workspace.tools.kind(),
        ToolKind::Select | ToolKind::Transform
    ) && workspace.mouse.hovering().is_some()
    {
        ui.set_cursor_icon(egui::CursorIcon::Crosshair);
    }
}

/// The mark is left out where it would hang in the air: when the surface moves, or has been cut away.
fn clicked_point(canvas: &Canvas, workspace: &Workspace) {
    let is_moving = workspace.player.is_playing() && workspace.document.scene().is_animated();
    let Some(&Hit { position, .. }) = workspace.document.state().clicked() else {
        return;
    };
    let tolerance = canvas.view.pixel_size(position);
    if !is_moving && !sight::is_cut_away(workspace.document.scene(), position, tolerance) {
        canvas.dot(position, 3.0, Color32::WHITE);
    }
}

fn stats(workspace: &Workspace) -> String {
    let frame_cost = workspace
        .shown
        .last_frame
        .map(|frame| frame.cost)
        .unwrap_or_default();
    let on_device: f64 = workspace
        .document
        .engine
        .pass_times()
        .iter()
        .map(|(_, milliseconds)| milliseconds)
        .sum();
    let pick = workspace.picks.latency.map_or("none yet".into(), |time| {
        format!("{:.2} ms", time.as_secs_f64() * 1e3)
    });
    let (on_host, device) = (
        frame_cost.as_secs_f64() * 1e3,
        workspace.document.engine.device_name().unwrap_or_default(),
    );
    let method = workspace.picks.method;
    format!(
        "frame   {on_device:.2} ms device, {on_host:.2} ms host\npick    {pick}\nmethod  {method}\ndevice  {device}"
    )
}

/// Those of the method in use, or else spheres.
fn proxies(canvas: &Canvas, workspace: &Workspace) {
    let method = if matches!(workspace.picks.method, Method::Box | Method::Capsule) {
        workspace.picks.method
    } else {
        Method::Sphere
    };
    let (scene, hovered) = (
        workspace.document.scene(),
        workspace.picks.hovered.as_ref().map(|hit| hit.id),
    );
    let objects: Vec<_> = if scene.object_count() <= MOST_PROXIES {
        workspace.document.selectable().collect()
    } else {
        workspace
            .document
            .state()
            .selection
            .objects
            .iter()
            .copied()
            .take(MOST_PROXIES)
            .chain(hovered)
            .collect()
    };
    for id in objects
        .into_iter()
        .filter(|&id| !workspace.document.scene().is_in_flock(id))
    {
        let stroke = match (
            workspace.document.state().selection.contains(id),
            hovered == Some(id),
        ) {
            (true, _) => Stroke::new(1.5, theme::ACCENT),
            (_, true) => Stroke::new(1.5, Color32::WHITE),
            _ => Stroke::new(1.0, theme::TOOL.gamma_multiply(0.55)),
        };
        for outline in scene.proxy_outlines(id, method) {
            let points: Vec<_> = outline
                .into_iter()
                .map(|point| canvas.project(point))
                .collect();
            let in_front = points
                .split(Option::is_none)
                .map(|run| run.iter().flatten().copied().collect());
            canvas
                .painter
                .extend(in_front.map(|run| Shape::line(run, stroke)));
        }
    }
}

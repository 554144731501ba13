//! With `VKPICK_TRACE_FRAMES` set, `--print-events` prints one more event after each frame, for the window tests.

use serde_json::{Value, json};
use vkpick::viewer::{Frame, Presented};

use super::document::saving;
use super::events::selected_numbers;
use super::files::export::MeasurementJson;
use super::ui::Panels;
use super::workspace::Workspace;
use crate::options::arguments;

pub fn is_wanted() -> bool {
    std::env::var_os("VKPICK_TRACE_FRAMES").is_some()
}

pub fn frame(
    workspace: &mut Workspace,
    panels: Option<&Panels>,
    frame: Frame,
    presented: Presented,
    recoveries: u32,
) -> Value {
    let pointed_at = workspace.tools.tool().pointed_at();
    let Workspace {
        document, picks, ..
    } = &*workspace;
    let engine = &document.engine;
    let state = document.state();
    let style = workspace.appearance.style(engine.look());
    json!({
        "event": "frame",
        "window": frame.window_size,
        "corner": frame.corner,
        "size": engine.view().size(),
        "scale": workspace.shown.scale,
        "view": arguments(&saving::shot(document)),
        "look": ([arguments(&style), arguments(&style.light)].concat()),
        "loads": workspace.files.generation,
        "selected": selected_numbers(document),
        "highlighted": engine.selection_len(),
        "hovered": picks.hovered.as_ref().map(|hit| hit.id.get()),
        "recoveries": recoveries,
        "draft": presented.is_draft,
        "samples": presented.samples,
        "hidden": state.arrangement.hidden.len(),
        "explode": state.arrangement.explode,
        "mode": state.elements.mode_name(),
        "elements": state.elements.set().len(),
        "highlighted_elements": engine.selected_elements().len(),
        "hovered_elements": picks.hovered_elements.len(),
        "snap": pointed_at,
        "measurements": MeasurementJson::list(document),
        "unsaved": workspace.has_unsaved_work(),
        "notice": workspace.notices.current.as_ref().map(|notice| &notice.text),
        "prompt": workspace.dialogs.prompt.as_ref().map(|prompt| &prompt.typed),
        "texts": panels.map(Panels::texts),
        "missing_letters": panels.map(Panels::missing_letters),
    })
}

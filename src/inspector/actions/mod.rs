//! Carries out what a key, a menu or a button asks for.

pub mod opening;
pub mod saving;
mod status;

use vkpick::interact::{Input, Rotation};

use vkpick::{ColorBy, ElementSet, Level, Method, ObjectId, Patch, Query, SelectMode};

pub use self::status::{can_use, is_on, obstacle};
use super::document::related::{self, Relation};
use super::document::sections::Sections;
use super::files::dialog::{DialogPurpose, Leaving, Prompt, Wanted};
use super::files::loading::Change;
use super::input::{Action, Side};
use super::numbers::counted;
use super::picks::Purpose;
use super::tools::ToolKind;
use super::workspace::Workspace;
use super::{playback, sight};

/// Far enough to see between the parts, and near enough to tell where each belongs.
const FIRST_EXPLODE: f64 = 0.6;

pub fn perform(workspace: &mut Workspace, action: Action) {
    workspace.settle();
    workspace.requests.redraw = true;
    let had_problem = workspace.notices.dismiss_problem();
    if action == Action::Cancel {
        return cancel(workspace, had_problem);
    }
    // A drag counts from the state that it began in, which an action may change.
    let is_editing = workspace.document.history().is_in_gesture()
        || workspace.tools.kind() == ToolKind::Transform;
    if workspace.mouse.is_held() && is_editing {
        workspace.pointer(Input::Cancel);
    }
    if let Some(reason) = obstacle(workspace, action) {
        return workspace.notices.tell(reason);
    }
    if let Some(switch) = status::switch(workspace, action) {
        *switch = !*switch;
        return;
    }
    let Workspace {
        document,
        navigator,
        ..
    } = workspace;
    let toward_eye = -sight::forward(document.engine.view());
    match action {
        Action::FrameSelection if document.state().has_selection() => {
            navigator.frame(document, document.selection_bounds())
        }
        Action::FrameSelection | Action::FrameAll => {
            navigator.frame(document, document.scene().bounds())
        }
        Action::ResetCamera => navigator.reset(document),
        Action::LookFrom(side) => look_from(workspace, side),
        Action::Orthographic => navigator.toggle_orthographic(document),
        Action::Arcball if navigator.control.rotation == Rotation::Arcball => {
            navigator.control.rotation = Rotation::Turntable
        }
        Action::Arcball => navigator.control.rotation = Rotation::Arcball,
        Action::Walk => navigator.toggle_walk(document),
        Action::SaveView => {
            let name = format!("View {}", document.state().views.len() + 1);
            workspace.dialogs.prompt = Some(Prompt::new(Wanted::ViewName, name));
        }

        Action::Use(tool) if tool == workspace.tools.kind() => workspace.use_tool(ToolKind::Select),
        Action::Use(tool) => workspace.use_tool(tool),
        Action::Mode(level) => use_mode(workspace, level),
        Action::OtherMode => {
            let level = document.state().elements.other_level();
            perform(workspace, Action::Mode(level));
        }
        Action::Grow(patch) => grow(workspace, patch),
        Action::SelectAll => select_all(workspace, SelectMode::Replace),
        Action::Invert => select_all(workspace, SelectMode::Toggle),
        Action::SelectNone => document.edit(|state| match state.elements.is_active() {
            true => state
                .elements
                .change(SelectMode::Replace, &ElementSet::default(), None),
            false => state.select(SelectMode::Replace, Vec::new(), None),
        }),
        Action::SelectParent => select_parent(workspace),
        Action::NextBehind => {
            if let Some(at) = workspace.mouse.hovering().or(workspace.picks.last_click) {
                workspace.with_tool(|_, _, _, cx| cx.step_through(at));
            }
        }
        Action::SelectRelated(relation) => select_related(workspace, relation),

        Action::Hide => {
            document.edit(|state| state.change_hidden(SelectMode::Add, state.subjects().to_vec()))
        }
        Action::Isolate => {
            let subjects = document.state().subjects();
            let is_other = |id: &ObjectId| subjects.binary_search(id).is_err();
            let others = document
                .scene()
                .objects()
                .map(|(id, _)| id)
                .filter(is_other)
                .collect();
            document.edit(|state| state.change_hidden(SelectMode::Replace, others));
        }
        Action::ShowAll => {
            document.edit(|state| state.change_hidden(SelectMode::Replace, Vec::new()))
        }
        Action::Explode => explode(workspace),
        Action::PutBack => document.edit(|state| {
            match state.has_selection() {
                true => state.arrangement.put_back(&state.subjects()),
                false => state.arrangement.moves.clear(),
            }
            state.forget_clicks();
        }),
        Action::Undo if !document.history().can_undo() => opening::revert(workspace),
        Action::Undo | Action::Redo => {
            if action == Action::Undo {
                document.undo()
            } else {
                document.redo()
            }
            workspace.picks.stack.clear();
            workspace.forget_hover();
        }

        Action::Section => cut(workspace, |sections| sections.toggle_planes(toward_eye)),
        Action::AddPlane => cut(workspace, |sections| sections.add_plane(toward_eye)),
        Action::AlignPlane => {
            let last = document.state().sections.planes.len().saturating_sub(1);
            workspace.use_tool(ToolKind::Align(last));
        }
        Action::SectionBox => {
            let part = document.selection_bounds();
            cut(workspace, |sections| sections.toggle_box(part));
        }
        Action::Caps => cut(workspace, |sections| sections.has_caps = !sections.has_caps),
        Action::ClearMeasurements => document.edit(|state| state.measurements.clear()),

        Action::Search => {
            workspace.shown.tree = true;
            workspace.requests.focus_search = true;
        }
        Action::NextMethod => {
            let after = Method::ALL
                .iter()
                .cycle()
                .skip_while(|&&method| method != workspace.picks.method)
                .skip(1);
            let next = after.copied().find(|&method| can_use(workspace, method));
            workspace.picks.method = next.unwrap_or_default();
            if workspace.shown.has_ui {
                workspace
                    .notices
                    .tell(format!("Picking by {}", workspace.picks.method));
            }
        }
        Action::XRay => {
            workspace.picks.through = !workspace.picks.through;
            opening::show_x_ray(workspace);
        }
        Action::LookPanel => {
            workspace.shown.look = !(workspace.shown.look && workspace.shown.sidebar);
            workspace.shown.sidebar = true;
        }
        Action::NextColoring => {
            let next = match workspace.appearance.color_by() {
                None => Some(ColorBy::Object),
                Some(ColorBy::Object) => Some(ColorBy::Material),
                Some(ColorBy::Material) => Some(ColorBy::Height),
                Some(_) => None,
            };
            color_by(workspace, next);
        }
        Action::Play => workspace.player.toggle(),
        Action::Step(steps) => workspace.player.step(document.engine.scene_mut(), steps),
        Action::NextClip(steps) => {
            let clip = playback::clip_after(document.scene(), steps);
            play_clip(workspace, clip);
        }

        Action::Open => saving::ask_for_path(workspace, DialogPurpose::Open),
        Action::AddModel => saving::ask_for_path(workspace, DialogPurpose::AddModel),
        Action::Reload => opening::change(workspace, Change::Reload),
        Action::Save => saving::save(workspace, None),
        Action::SaveAs => saving::ask_for_path(workspace, DialogPurpose::Save),
        Action::Screenshot => saving::screenshot(workspace),
        Action::Export => saving::ask_for_path(workspace, DialogPurpose::ExportSelection),
        Action::ExportMeasurements => {
            saving::ask_for_path(workspace, DialogPurpose::ExportMeasurements)
        }
        Action::ExportParts => saving::ask_for_path(workspace, DialogPurpose::ExportParts),
        Action::ExportScene => saving::ask_for_path(workspace, DialogPurpose::ExportScene),
        Action::CopyView => saving::copy_view(workspace),
        Action::Quit => opening::ask_to_leave(workspace, Leaving::Quit),
        _ => unreachable!("{action:?} is a switch"),
    }
}

pub fn color_by(workspace: &mut Workspace, by: Option<ColorBy>) {
    if let Err(error) = workspace
        .appearance
        .set_color_by(&mut workspace.document.engine, by)
    {
        workspace.notices.complain(error);
    }
    workspace.requests.redraw = true;
}

pub fn play_clip(workspace: &mut Workspace, clip: Option<usize>) {
    if let Err(error) = playback::play_clip(workspace.document.engine.scene_mut(), clip) {
        workspace.notices.complain(error);
    }
    workspace.forget_hover();
}

fn look_from(workspace: &mut Workspace, side: Side) {
    let [right, top, front] = workspace.navigator.control.axes();
    let side = match side {
        Side::Front => front,
        Side::Back => -front,
        Side::Right => right,
        Side::Left => -right,
        Side::Top => top,
        Side::Bottom => -top,
    };
    workspace.navigator.look_from(&mut workspace.document, side);
}

fn use_mode(workspace: &mut Workspace, level: Level) {
    if workspace.tools.tool().aims_at_surface() {
        workspace.use_tool(ToolKind::Select);
    }
    workspace
        .document
        .edit(|state| state.elements.set_level(level));
    workspace.forget_hover();
}

fn grow(workspace: &mut Workspace, patch: Patch) {
    let set = workspace.document.state().elements.set().clone();
    match workspace
        .document
        .engine
        .ray_caster()
        .map(|caster| caster.grow(&set, patch))
    {
        Ok(grown) => workspace.document.edit(|state| {
            let hit = state.elements.hit.take();
            state.elements.change(SelectMode::Add, &grown, hit);
        }),
        Err(error) => workspace.notices.fail(error),
    }
}

/// Below the object, it takes what is in the picture, covered or not.
fn select_all(workspace: &mut Workspace, mode: SelectMode) {
    let document = &mut workspace.document;
    let level = document.state().elements.level();
    if level == Level::Object {
        let objects = document.selectable().collect();
        return document.edit(|state| state.select(mode, objects, None));
    }
    let query = Query::region(document.engine.view().rect())
        .through()
        .level(level);
    workspace.with_tool(|_, _, _, cx| {
        cx.ask(
            query,
            Purpose::Select {
                level,
                mode,
                is_double: false,
            },
        )
    });
}

/// Selects everything in the nearest group that holds the whole selection, above the one selected now.
fn select_parent(workspace: &mut Workspace) {
    let document = &mut workspace.document;
    if let Some((node, objects)) = document.outline.group_above(&document.state().selection) {
        document.edit(|state| {
            state.select(SelectMode::Replace, objects, state.selection.hit.clone());
            state.selection.node = Some(node);
        });
    }
}

fn select_related(workspace: &mut Workspace, relation: Relation) {
    let found = match related::find(&mut workspace.document, relation, workspace.shown.clearance) {
        Ok(found) => found,
        Err(error) => return workspace.notices.fail(error),
    };
    let count = counted(found.len() as u64, "object");
    workspace.notices.tell(match (found.is_empty(), relation) {
        (true, Relation::Touching) => "Nothing that is shown touches it".into(),
        (true, Relation::Near) => "Nothing that is shown is that near".into(),
        _ => format!("Selected {count}"),
    });
    if !found.is_empty() {
        workspace
            .document
            .edit(|state| state.select(SelectMode::Replace, found, None));
    }
}

/// It frames the result, which would otherwise fly out of the picture.
fn explode(workspace: &mut Workspace) {
    let Workspace {
        document,
        navigator,
        ..
    } = workspace;
    document.edit(|state| {
        state.arrangement.explode = if state.arrangement.explode == 0.0 {
            FIRST_EXPLODE
        } else {
            0.0
        };
        state.forget_clicks();
    });
    navigator.frame(document, document.scene().bounds());
    workspace.shown.sidebar = true;
}

/// The first cut brings up the sidebar, which has its controls.
fn cut(workspace: &mut Workspace, change: impl FnOnce(&mut Sections)) {
    let had_none = workspace.document.state().sections.is_empty();
    workspace.document.edit(|state| change(&mut state.sections));
    workspace.shown.sidebar |= had_none && !workspace.document.state().sections.is_empty();
}

/// Backs out of one thing, the most recent kind first. A problem that was on screen counts as one.
fn cancel(workspace: &mut Workspace, had_problem: bool) {
    workspace.notices.current = None;
    if workspace.shown.help {
        workspace.shown.help = false;
    } else if workspace.mouse.is_held() {
        workspace.pointer(Input::Cancel);
    } else if workspace.files.loading.progress().is_some() {
        workspace.files.loading.cancel();
    } else if had_problem || workspace.tools.tool().back_out() {
        // That was the one thing.
    } else if workspace.tools.kind() != ToolKind::Select {
        workspace.use_tool(ToolKind::Select);
    } else if workspace.navigator.is_walking() {
        workspace.navigator.toggle_walk(&mut workspace.document);
    }
}

//! Whether an action is on, and whether it can be carried out.

use vkpick::interact::Rotation;
use vkpick::scene::MAX_SECTIONS;
use vkpick::{Level, Method};

use crate::inspector::document::related::{self, Relation};
use crate::inspector::input::Action;
use crate::inspector::sight;
use crate::inspector::tools::ToolKind;
use crate::inspector::workspace::Workspace;

/// The flag that an action flips, if that is all it does.
pub fn switch(workspace: &mut Workspace, action: Action) -> Option<&mut bool> {
    let look = workspace.document.engine.look_mut();
    Some(match action {
        Action::Enclosed => &mut workspace.picks.enclosed,
        Action::DebugView => &mut look.debug_view,
        Action::IdInset => &mut look.id_inset,
        Action::Wireframe => &mut look.wireframe,
        Action::Ssao => &mut look.ssao,
        Action::Grid => &mut look.grid,
        Action::Edges => &mut look.edges,
        Action::Ghosting => &mut look.ghosting,
        Action::OutlineOnly => &mut look.outline_only,
        Action::Proxies => &mut workspace.shown.proxies,
        Action::Tree => &mut workspace.shown.tree,
        Action::Sidebar => &mut workspace.shown.sidebar,
        Action::Stats => &mut workspace.shown.stats,
        Action::Help => &mut workspace.shown.help,
        _ => return None,
    })
}

/// Whether what the action turns on and off is on; `None` for other actions.
pub fn is_on(workspace: &mut Workspace, action: Action) -> Option<bool> {
    let state = workspace.document.state();
    Some(match action {
        Action::Orthographic => sight::is_orthographic(workspace.document.engine.view()),
        Action::Arcball => workspace.navigator.control.rotation == Rotation::Arcball,
        Action::Walk => workspace.navigator.is_walking(),
        Action::Use(tool) => workspace.tools.kind() == tool,
        Action::Mode(level) => state.elements.level() == level,
        Action::Section => state.sections.has_plane_on(),
        Action::SectionBox => state.sections.cutting_box().is_some(),
        Action::Caps => state.sections.has_caps,
        Action::Explode => state.arrangement.explode != 0.0,
        Action::XRay => workspace.picks.through,
        Action::LookPanel => workspace.shown.look && workspace.shown.sidebar,
        _ => *switch(workspace, action)?,
    })
}

/// Why the action cannot be carried out now, if it cannot.
pub fn obstacle(workspace: &Workspace, action: Action) -> Option<String> {
    use Action::*;
    let document = &workspace.document;
    let state = document.state();
    let origin = &workspace.files.origin;
    let has_class = || {
        state
            .subjects()
            .first()
            .is_some_and(|&id| related::class(document.scene(), id).is_some())
    };
    let reason = match action {
        Hide | Isolate | Export | SelectNone | SelectRelated(_) if !state.has_selection() => {
            "Nothing is selected"
        }
        SelectParent if state.selection.objects.is_empty() => "Nothing is selected",
        SelectRelated(Relation::Class) if !has_class() => {
            "It has no class, as the parts of a building do"
        }
        Grow(_) if state.elements.level() != Level::Element || !state.has_selection() => {
            "Select a face first, in face mode"
        }
        Mode(Level::Edge | Level::Vertex)
        | SelectRelated(Relation::Touching | Relation::Near)
        | Use(ToolKind::Transform)
        | Explode
            if document.scene().has_flock() =>
        {
            "Only the GPU knows where a flock is"
        }
        Use(ToolKind::Transform | ToolKind::Note) | SaveView if !workspace.shown.has_ui => {
            "That needs the panels"
        }
        AddPlane if !state.sections.can_add_plane() => {
            return Some(format!("At most {MAX_SECTIONS} planes can cut at once"));
        }
        ClearMeasurements | ExportMeasurements if state.measurements.is_empty() => {
            "Nothing is measured"
        }
        ShowAll if state.arrangement.hidden.is_empty() => "Nothing is hidden",
        PutBack if state.arrangement.moves.is_empty() => "Nothing has been moved",
        Undo if !document.history().can_undo() && workspace.files.earlier.is_empty() => {
            "There is nothing to undo"
        }
        Redo if !document.history().can_redo() => "There is nothing to redo",
        Reload | AddModel if origin.review.models.is_empty() => "Open a model first",
        Save | SaveAs | CopyView if workspace.files.generation == 0 => "Open a model first",
        Save | SaveAs if origin.is_given => {
            "This scene came from a program, so no file can name it"
        }
        _ => return None,
    };
    Some(reason.into())
}

/// The CPU cannot know where a flock is.
pub fn can_use(workspace: &Workspace, method: Method) -> bool {
    !(method.runs_on_cpu() && workspace.document.scene().has_flock())
}

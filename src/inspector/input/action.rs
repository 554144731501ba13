//! All that the user can ask for.

use vkpick::{Level, Patch, SelectMode};

use crate::inspector::document::related::Relation;
use crate::inspector::tools::{Shape, ToolKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Front,
    Back,
    Right,
    Left,
    Top,
    Bottom,
}

/// What the mouse can do. These need a place in the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MouseAction {
    Orbit,
    Pan,
    Zoom,
    SetPivot,
    Select(SelectMode),
    StepThrough,
    Region(Shape, SelectMode),
    Menu,
}

/// What a key, a menu or a button can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    FrameSelection,
    FrameAll,
    ResetCamera,
    LookFrom(Side),
    Orthographic,
    Arcball,
    Walk,
    SaveView,
    Use(ToolKind),
    Mode(Level),
    OtherMode,
    Grow(Patch),
    XRay,
    Enclosed,
    SelectAll,
    SelectNone,
    Invert,
    SelectParent,
    NextBehind,
    SelectRelated(Relation),
    Explode,
    PutBack,
    Cancel,
    Hide,
    Isolate,
    ShowAll,
    Undo,
    Redo,
    Section,
    AddPlane,
    AlignPlane,
    SectionBox,
    Caps,
    ClearMeasurements,
    Search,
    NextMethod,
    DebugView,
    IdInset,
    Proxies,
    Wireframe,
    Ssao,
    Grid,
    Edges,
    Ghosting,
    OutlineOnly,
    NextColoring,
    LookPanel,
    Tree,
    Sidebar,
    Stats,
    Help,
    Play,
    Step(i8),
    NextClip(i8),
    Open,
    AddModel,
    Reload,
    Save,
    SaveAs,
    Screenshot,
    Export,
    ExportMeasurements,
    ExportParts,
    ExportScene,
    CopyView,
    Quit,
}

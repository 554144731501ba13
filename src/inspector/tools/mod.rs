//! What the left button does in the scene. One [`Tool`] is in use at a time, and what it leaves alone goes to the camera
//! or to the selection.

mod align;
mod measure;
mod note;
mod region;
mod select;
mod tool;
mod transform;

pub use measure::Gauge;
pub use region::RegionTool;
pub use tool::{Context, Requests, Shape, Tool};

use self::measure::MeasureTool;
use self::transform::TransformTool;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToolKind {
    #[default]
    Select,
    Region(Shape),
    Measure(Gauge),
    /// Lays the section plane with this index on a face.
    Align(usize),
    Transform,
    Note,
}

/// The tool in use, and those whose settings outlast their use.
pub struct Toolbox {
    kind: ToolKind,
    select: select::SelectTool,
    region: RegionTool,
    measure: MeasureTool,
    align: align::AlignTool,
    note: note::NoteTool,
    transform: TransformTool,
}

impl Toolbox {
    /// The options choose the device that picks the gizmo's handles.
    pub fn new(options: vkpick::Options) -> Self {
        Self {
            kind: ToolKind::default(),
            select: select::SelectTool::default(),
            region: RegionTool::new(Shape::Box),
            measure: MeasureTool::default(),
            align: align::AlignTool { plane: 0 },
            note: note::NoteTool,
            transform: TransformTool::new(options),
        }
    }

    pub fn kind(&self) -> ToolKind {
        self.kind
    }

    /// Takes up a tool afresh.
    pub fn choose(&mut self, kind: ToolKind) {
        self.kind = kind;
        match kind {
            ToolKind::Region(shape) => self.region = RegionTool::new(shape),
            ToolKind::Measure(gauge) => self.measure.gauge = gauge,
            ToolKind::Align(plane) => self.align.plane = plane,
            ToolKind::Select | ToolKind::Transform | ToolKind::Note => {}
        }
        self.tool().back_out();
        if !matches!(kind, ToolKind::Measure(_)) {
            self.measure.forget_circles();
        }
    }

    pub fn tool(&mut self) -> &mut dyn Tool {
        match self.kind {
            ToolKind::Select => &mut self.select,
            ToolKind::Region(_) => &mut self.region,
            ToolKind::Measure(_) => &mut self.measure,
            ToolKind::Align(_) => &mut self.align,
            ToolKind::Transform => &mut self.transform,
            ToolKind::Note => &mut self.note,
        }
    }

    /// Closes the gizmo's device. Under validation, it fails on any error or leak.
    pub fn finish(&mut self) -> Result<(), vkpick::Error> {
        self.transform.finish()
    }
}

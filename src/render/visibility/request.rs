//! What a visibility pass is to show.

use crate::query::{Filter, Rect};
use crate::render::FrameInputs;
use crate::render::gpu_scene::GpuScene;
use crate::render::view::Targets;
use crate::scene::View;

#[derive(Clone, Copy)]
pub(in crate::render) struct VisibilityRequest<'a> {
    pub inputs: FrameInputs<'a>,
    pub scene: &'a GpuScene,
    pub targets: &'a Targets,
    /// At least one. They have one size and one kind of projection.
    pub views: &'a [View],
    /// `None` for the picture.
    pub filter: Option<&'a Filter>,
    /// Only these pixels need to be right.
    pub area: Rect,
    /// Whether anything is culled above the element.
    pub culled: bool,
}

impl VisibilityRequest<'_> {
    pub fn view_count(&self) -> u32 {
        self.views.len() as u32
    }

    pub fn size(&self) -> [u32; 2] {
        self.views[0].size()
    }
}

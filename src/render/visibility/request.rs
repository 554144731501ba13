//! What a visibility pass is to show.

use glam::DVec2;

use crate::gpu::Device;
use crate::query::{Filter, Rect};
use crate::render::gpu_scene::GpuScene;
use crate::render::view::Targets;
use crate::render::{FrameInputs, Surroundings};
use crate::scene::View;

#[derive(Clone, Copy)]
pub(in crate::render) struct VisibilityRequest<'a> {
    pub inputs: FrameInputs<'a>,
    pub scene: &'a GpuScene,
    pub targets: &'a Targets,
    /// At least one. They have one size and one kind of projection.
    pub views: &'a [View],
    /// For each view, the slot of the only object that it shows. It is empty if they show all.
    pub alone: &'a [u32],
    /// For each view, its light and background. It is empty if all have the look's.
    pub surroundings: &'a [Surroundings],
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

    /// The part of the image that a costly pass must visit: nothing is drawn outside it. A software device takes
    /// both sides of every branch, so an empty pixel costs it as much as any other. Elsewhere it is the whole image.
    pub fn worth_visiting(&self, device: &Device) -> Rect {
        let ([view], true) = (self.views, device.is_tuned_for_software()) else {
            return self.area;
        };
        let bounds = self.scene.bounds(self.inputs);
        let corner = |bits| {
            view.project(bounds.corner(bits))
                .filter(|at| at.is_finite())
        };
        let corners: Option<Vec<_>> = (0..8).map(corner).collect();
        // One more pixel covers rounding, and the shift of a sample.
        let reach = self.inputs.scene.sprite_reach() + 1.0;
        let rect = corners.map(|corners| {
            let low = (corners.iter().copied().fold(DVec2::MAX, DVec2::min) - reach).as_ivec2();
            let high = (corners.iter().copied().fold(DVec2::MIN, DVec2::max) + reach).as_ivec2();
            Rect::new((low.x, low.y), (high.x, high.y))
        });
        rect.and_then(|rect| rect.intersection(self.area))
            .unwrap_or(self.area)
    }

    pub fn size(&self) -> [u32; 2] {
        self.views[0].size()
    }
}

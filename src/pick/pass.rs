//! What describes one recording of the pick pass.

use ash::vk;

use super::Frustum;
use crate::query::Rect;

/// The format of the debug attachment.
pub const DEBUG_FORMAT: vk::Format = vk::Format::R32_UINT;
/// The format of the depth attachment that goes with it.
pub const DEBUG_DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

/// The frame that [`Picker::record`](super::Picker::record) records into.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Pass {
    pub(super) frame: u64,
    pub(super) viewport: vk::Viewport,
    pub(super) layout: vk::PipelineLayout,
    pub(super) debug: Option<DebugAttachment>,
}

impl Pass {
    /// `frame` is a number that rises from one frame to the next, such as a count or a timeline value.
    /// `viewport` is the main pass's, flipped or offset as that is. `layout` is the pick pipeline's.
    pub fn new(frame: u64, viewport: vk::Viewport, layout: vk::PipelineLayout) -> Self {
        Self {
            frame,
            viewport,
            layout,
            debug: None,
        }
    }

    /// Also draws every pixel's ID into an image. The pass then runs even without a request.
    /// It needs [`Config::dynamic_rendering`](super::Config::dynamic_rendering).
    pub fn debug(self, attachment: DebugAttachment) -> Self {
        Self {
            debug: Some(attachment),
            ..self
        }
    }

    /// The pixels whose centres lie in the viewport.
    pub(super) fn pixels(&self) -> Option<Rect> {
        let span = |origin: f32, length: f32| {
            let (first, end) = (
                (origin.min(origin + length) - 0.5).ceil().max(0.0),
                (origin.max(origin + length) - 0.5).ceil(),
            );
            (first < end).then_some((first as i32, end as i32 - 1))
        };
        let ((left, right), (top, bottom)) = (
            span(self.viewport.x, self.viewport.width)?,
            span(self.viewport.y, self.viewport.height)?,
        );
        Some(Rect::new((left, top), (right, bottom)))
    }
}

/// The images of the debug view. Both are single-sampled, cover the viewport, and are in the `GENERAL` layout.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct DebugAttachment {
    pub(super) ids: vk::ImageView,
    pub(super) depth: vk::ImageView,
    pub(super) clear: bool,
}

impl DebugAttachment {
    /// `ids` is a colour attachment of [`DEBUG_FORMAT`], and `depth` one of [`DEBUG_DEPTH_FORMAT`].
    /// They are cleared to 0 and to the far plane.
    pub fn new(ids: vk::ImageView, depth: vk::ImageView) -> Self {
        Self {
            ids,
            depth,
            clear: true,
        }
    }

    /// Draws on top of what an earlier pass left, instead of clearing.
    pub fn keep_contents(self, keep: bool) -> Self {
        Self {
            clear: !keep,
            ..self
        }
    }
}

/// One call to draw. Draw the same things with the same ranks every time that you are called for a ticket.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Draw {
    /// The request that this draw is for; `None` if it only fills the debug attachment.
    pub ticket: Option<super::Ticket>,
    /// That request's place among those that this pass records, in the order they were made.
    pub index: usize,
    /// The scissor. Whatever cannot cover these pixels may be left out.
    pub area: Rect,
    /// Whether the debug attachment is bound, so that the pipeline for it is needed.
    pub debug: bool,
    pub(super) viewport: vk::Viewport,
}

impl Draw {
    /// The frustum of [`area`](Self::area), to cull with. The matrix is column-major.
    pub fn frustum(&self, clip_from_world: &[[f32; 4]; 4]) -> Frustum {
        Frustum::new(self.area, &self.viewport, clip_from_world)
    }
}

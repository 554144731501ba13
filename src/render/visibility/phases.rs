//! Guesses what will hide the most, so that it is drawn first: what showed in the last frame if the camera has moved
//! little, and otherwise what is large on screen.

use std::ops::Range;

use super::VisibilityRequest;
use crate::gpu::{Buffer, MemoryLocation};
use crate::render::Result;
use crate::render::abi::{self, Address};
use crate::render::encoder::Encoder;
use crate::scene::View;

/// So few pixels meet so few clusters that a depth pyramid would cost more than it saves.
const FEW_PIXELS: usize = 32 * 32;
/// A datacentre card draws this many clusters all at once, in less time than the passes of a second phase take.
const FEW_CLUSTERS: u64 = 2048;
const EVERY_SIZE: Range<u32> = 0..u32::MAX;

/// The group instances that are drawn together, and how they are culled.
pub(super) struct Phase {
    pub tests: u32,
    /// Of their longer side on screen, in pixels.
    pub sizes: Range<u32>,
}

impl Phase {
    const BOUNDS_AND_DEPTH: u32 = abi::CULL_BY_BOUNDS | abi::CULL_BY_DEPTH;

    pub fn everything(culled: bool) -> Self {
        Self {
            tests: if culled { Self::BOUNDS_AND_DEPTH } else { 0 },
            sizes: EVERY_SIZE,
        }
    }

    /// All that the given phases drew.
    pub fn covering(phases: &[Self]) -> Self {
        let tests = phases.iter().fold(0, |all, phase| all | phase.tests);
        Self {
            tests: tests & !(abi::CULL_SEEN | abi::CULL_UNSEEN),
            sizes: EVERY_SIZE,
        }
    }

    pub fn after_native() -> Vec<Self> {
        vec![Self {
            tests: Self::BOUNDS_AND_DEPTH | abi::CULL_NATIVE,
            sizes: EVERY_SIZE,
        }]
    }

    pub fn without_depth() -> Vec<Self> {
        vec![Self {
            tests: abi::CULL_BY_BOUNDS,
            sizes: EVERY_SIZE,
        }]
    }

    fn by_history() -> Vec<Self> {
        vec![
            Self {
                tests: abi::CULL_BY_BOUNDS | abi::CULL_UNSEEN,
                sizes: EVERY_SIZE,
            },
            Self {
                tests: Self::BOUNDS_AND_DEPTH | abi::CULL_SEEN,
                sizes: EVERY_SIZE,
            },
        ]
    }

    /// The walls of a room, then the walls and the furniture of a building, then the rest.
    fn by_size([width, height]: [u32; 2]) -> Vec<Self> {
        let huge = (width.max(height) / 4).max(3);
        let large = (huge / 16).max(2);
        vec![
            Self {
                tests: abi::CULL_BY_BOUNDS,
                sizes: huge..u32::MAX,
            },
            Self {
                tests: Self::BOUNDS_AND_DEPTH,
                sizes: large..huge,
            },
            Self {
                tests: Self::BOUNDS_AND_DEPTH,
                sizes: 0..large,
            },
        ]
    }
}

/// For each group instance, the number of the last whole frame in which it showed.
#[derive(Default)]
pub(in crate::render) struct History {
    buffer: Option<Buffer>,
    last_view: Option<View>,
    pub last_frame: u32,
    /// The number of the frame that is being recorded, or 0 if it leaves no history.
    pub this_frame: u32,
}

impl History {
    /// Chooses the phases of an opaque pass. A barrier must follow.
    pub(super) fn begin_frame(
        &mut self,
        encoder: &Encoder,
        request: &VisibilityRequest,
    ) -> Result<Vec<Phase>> {
        if !request.culled {
            return Ok(vec![Phase::everything(false)]);
        }
        let clusters = u64::from(request.scene.opaque.cluster_instance_count)
            * u64::from(request.view_count());
        let are_few = encoder.device().is_built_for_compute() && clusters <= FEW_CLUSTERS;
        // One object hides little of itself.
        if are_few || !request.alone.is_empty() {
            return Ok(Phase::without_depth());
        }
        let view = match request.views {
            [view] if request.area == view.rect() => view,
            [_] if request.area.pixel_count() <= FEW_PIXELS => return Ok(Phase::without_depth()),
            _ => return Ok(Phase::by_size(request.size())),
        };
        let bytes = u64::from(
            request
                .scene
                .opaque
                .group_instance_count
                .min(abi::HISTORY_LENGTH),
        ) * 4;
        if self
            .buffer
            .as_ref()
            .is_none_or(|buffer| buffer.bytes < bytes)
        {
            let buffer = Buffer::new(
                encoder.device(),
                "culling",
                bytes + bytes / 8,
                MemoryLocation::Device,
            )?;
            encoder.commands.fill(self.buffer.insert(buffer), 0);
            self.last_view = None;
        }
        self.this_frame = self.last_frame.checked_add(1).unwrap_or(1);
        let is_related = self
            .last_view
            .replace(*view)
            .is_some_and(|last| are_related(&last, view));
        Ok(if is_related {
            Phase::by_history()
        } else {
            Phase::by_size(request.size())
        })
    }

    pub fn end_frame(&mut self) {
        if self.this_frame != 0 {
            self.last_frame = std::mem::take(&mut self.this_frame);
        }
    }

    pub fn address(&self) -> Address {
        self.buffer.as_ref().map_or(0, |buffer| buffer.address)
    }
}

/// Whether the view has turned by less than 15 degrees, and moved by less than a twentieth of the way to its target.
fn are_related(last: &View, now: &View) -> bool {
    let camera = now.camera();
    let step = last.camera().eye.distance(camera.eye);
    last.forward.dot(now.forward) > 15_f64.to_radians().cos()
        && step < camera.eye.distance(camera.target) / 20.0
}

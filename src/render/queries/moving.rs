//! Culling for picks, in compute: the objects that move on the GPU, whose places the CPU does not know.

use std::ops::Range;

use glam::{DVec2, DVec3, IVec2};

use super::ranked_draws::RankedDraws;
use crate::gpu::{Buffer, MemoryLocation};
use crate::query::Pixel;
use crate::render::abi::{self, CullMovingConstants, PickConstants};
use crate::render::encoder::Encoder;
use crate::render::gpu_scene::GpuTransforms;
use crate::render::pipelines::{Shader, module};
use crate::render::{FrameInputs, Result};
use crate::scene::View;

static CULL: Shader = Shader::compute(module!("cull_moving.comp"), abi::POSE_FEATURES);

/// How many spans a pick's list holds. If more may cover the pixel, every moving object is drawn instead.
const LIST_CAPACITY: u32 = 4091;
/// A list is the four words of its draw, the count, and the spans.
const DRAW_BYTES: u64 = 16;
const LIST_BYTES: u64 = DRAW_BYTES + 4 * (1 + LIST_CAPACITY as u64);
const LEAST_LISTS: u64 = 128;

/// Picks take their lists in turn, so that they need zeroing only once all are used.
#[derive(Default)]
pub(super) struct MovingCuller {
    buffer: Option<Buffer>,
    unused_lists: Range<u64>,
}

/// For each of some pixels, an indirect draw of the spans that may cover it.
pub(super) struct MovingLists<'a> {
    pub transforms: &'a GpuTransforms,
    buffer: &'a Buffer,
    first_offset: u64,
}

impl MovingCuller {
    pub fn record<'a>(
        &'a mut self,
        encoder: &mut Encoder,
        transforms: &'a GpuTransforms,
        FrameInputs { scene, view, .. }: FrameInputs,
        pixels: &[Pixel],
    ) -> Result<MovingLists<'a>> {
        let (buffer, first_offset) = self.take_lists(encoder, pixels.len() as u64)?;
        let lists = MovingLists {
            transforms,
            buffer,
            first_offset,
        };
        let (offset, radius) = transforms.sphere();
        let has_sprites = encoder.features & (abi::FEATURE_LINES | abi::FEATURE_POINTS) != 0;
        let reach = 0.5
            + if has_sprites {
                scene.sprite_reach()
            } else {
                0.0
            };
        encoder.pass(c"culling", |encoder| {
            for (index, pixel) in pixels.iter().enumerate() {
                let centre = IVec2::new(pixel.x, pixel.y).as_dvec2() + 0.5;
                let constants = CullMovingConstants {
                    planes: frustum(view, centre, reach),
                    sphere: offset.extend(radius).as_vec4().to_array(),
                    list: buffer.address + lists.offset(index),
                    pixel_centre: centre.as_vec2(),
                    transform_count: transforms.count(),
                    capacity: lists.capacity(),
                    span_clusters: lists.span_clusters(),
                    unused: 0,
                };
                encoder.dispatch(&CULL, &constants, [transforms.count().div_ceil(512), 1, 1])?;
            }
            Ok(())
        })?;
        Ok(lists)
    }

    /// The buffer, and the offset of the first of `count` empty lists in it.
    fn take_lists(&mut self, encoder: &Encoder, count: u64) -> Result<(&Buffer, u64)> {
        let bytes = count.max(LEAST_LISTS) * LIST_BYTES;
        let buffer = match self.buffer.take().filter(|kept| kept.bytes >= bytes) {
            Some(kept) => kept,
            None => {
                self.unused_lists = 0..0;
                Buffer::new(encoder.device(), "culling", bytes, MemoryLocation::Device)?
            }
        };
        if self.unused_lists.start + count > self.unused_lists.end {
            encoder.commands.barrier();
            encoder.commands.fill(&buffer, 0);
            encoder.commands.barrier();
            self.unused_lists = 0..buffer.bytes / LIST_BYTES;
        }
        let first = self.unused_lists.start;
        self.unused_lists.start += count;
        Ok((self.buffer.insert(buffer), first * LIST_BYTES))
    }
}

impl MovingLists<'_> {
    fn offset(&self, index: usize) -> u64 {
        self.first_offset + index as u64 * LIST_BYTES
    }

    /// The draw's instance count only grows, so a list must not be longer than the draw of every object.
    fn capacity(&self) -> u32 {
        LIST_CAPACITY.min(self.transforms.slots.len() as u32)
    }

    fn span_clusters(&self) -> u32 {
        self.transforms.most_clusters.div_ceil(abi::SPANS)
    }

    /// Draws the list of the pixel with this index.
    pub fn draw(&self, draws: &mut RankedDraws, index: usize) {
        let elements = 0..self.transforms.most_clusters * abi::CLUSTER_SIZE;
        let constants = PickConstants {
            spans: self.buffer.address + self.offset(index) + DRAW_BYTES,
            capacity: self.capacity(),
            span_elements: self.span_clusters() * abi::CLUSTER_SIZE,
            ..draws.take_ranks(self.transforms.slots.clone(), elements)
        };
        draws.commands.push(0, &constants);
        draws
            .commands
            .draw_indirect(self.buffer, self.offset(index));
    }
}

/// The planes around a square of the image, relative to the eye, with unit normals that point inward.
fn frustum(view: &View, centre: DVec2, reach: f64) -> [[f32; 4]; 4] {
    [(0, 1.0), (1, 1.0), (0, -1.0), (1, -1.0)].map(|(axis, inward)| {
        let edge = (centre[axis] - inward * reach - view.centre[axis]) / view.focal[axis];
        let across: DVec3 = [view.right, view.down][axis];
        let plane = match view.is_orthographic() {
            true => across.extend(-edge),
            false => (across - view.forward * edge).normalize().extend(0.0),
        };
        (plane * inward).as_vec4().to_array()
    })
}

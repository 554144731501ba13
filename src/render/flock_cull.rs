//! Culls a flock for picks, in compute, since only the GPU knows where the walkers are.

use std::ops::Range;
use std::sync::Arc;

use glam::IVec2;

use super::drawer::Drawer;
use super::records::{FlockCullConstants, FrameRecord};
use super::shaders::Shader;
use super::{Renderer, Result, Stage, features};
use crate::gpu::{Buffer, Commands, Place, Queue, viewport};
use crate::pick::Frustum;
use crate::query::Rect;
use crate::scene::CLUSTER_SIZE;

/// An object is culled as this many equal runs of clusters. Mirrors `scene.glsl`.
const SPANS: u32 = 8;
/// How many spans a pick's list holds. If more may cover the pixel, every walker is drawn instead.
const LIST_CAPACITY: u32 = 4091;
/// The draw's four words, the count, and the spans.
const LIST_BYTES: u64 = 4 * (5 + LIST_CAPACITY as u64);
const LEAST_LISTS: u64 = 128;

/// The draw's instance count only grows, so the list must not be longer than the draw of every walker.
fn capacity(slots: &Range<u32>) -> u32 {
    LIST_CAPACITY.min(slots.len() as u32)
}

/// Picks take their lists in turn, so that they need zeroing only once all are used.
#[derive(Default)]
pub(super) struct ListRing {
    buffer: Option<Arc<Buffer>>,
    unused: Range<u64>,
}

impl ListRing {
    /// The buffer, and the offset of the first of `count` empty lists in it.
    fn take(
        &mut self,
        queue: &mut Queue,
        commands: &Commands,
        count: u64,
    ) -> Result<(Arc<Buffer>, u64)> {
        let bytes = count.max(LEAST_LISTS) * LIST_BYTES;
        let make = || {
            self.unused = 0..0;
            Buffer::new(
                commands.device(),
                "the flock's culling",
                bytes,
                Place::Device,
            )
        };
        let buffer = queue.renew(&mut self.buffer, |buffer| buffer.bytes >= bytes, make)?;
        if self.unused.start + count > self.unused.end {
            commands.barrier();
            commands.fill(&buffer, 0);
            commands.barrier();
            self.unused = 0..buffer.bytes / LIST_BYTES;
        }
        self.unused.start += count;
        Ok((buffer, (self.unused.start - count) * LIST_BYTES))
    }
}

/// For each of some areas, an indirect draw of the walkers that may cover it.
pub(super) struct WalkerLists {
    pub slots: Range<u32>,
    /// How many addresses a span has, and the largest object.
    addresses: [u32; 2],
    buffer: Arc<Buffer>,
    first: u64,
}

impl WalkerLists {
    pub fn draw(&self, drawer: &mut Drawer, area: usize) {
        let offset = self.first + area as u64 * LIST_BYTES;
        let list = (self.buffer.address + offset + 16, capacity(&self.slots));
        drawer.draw_listed(self.slots.clone(), self.addresses, list, |commands| {
            commands.draw_indirect(&self.buffer, offset);
        });
    }
}

impl Renderer {
    /// Lists the walkers in each area's frustum. `None` if there is no flock.
    pub(super) fn cull_walkers(
        &mut self,
        commands: &Commands,
        stage: Stage,
        frame: &FrameRecord,
        areas: &[Rect],
    ) -> Result<Option<WalkerLists>> {
        let Some(pass) = &mut self.flock else {
            return Ok(None);
        };
        let pipeline = self.shaders.get(Shader::FlockCull)?;
        let (buffer, first) = pass
            .lists
            .take(&mut self.queue, commands, areas.len() as u64)?;

        let rows = [frame.clip_x, frame.clip_y, frame.clip_z, frame.clip_w];
        let clip_from_eye = [0, 1, 2, 3].map(|column| rows.map(|row| row[column]));
        let (count, (height, radius)) = (
            pass.slots.len() as u32 / pass.objects_per_walker,
            pass.sphere(),
        );
        let span = pass.most_clusters.div_ceil(SPANS);
        let capacity = capacity(&pass.slots);
        let widening = if self.shaders.features & features::SPRITES == 0 {
            0
        } else {
            3
        };
        for (list, area) in (buffer.address + first..)
            .step_by(LIST_BYTES as usize)
            .zip(areas)
        {
            let wide = Rect::new(
                Rect::around(area.min(), widening).min(),
                Rect::around(area.max(), widening).max(),
            );
            let [low, high] =
                [area.min(), area.max()].map(|pixel| IVec2::new(pixel.x, pixel.y).as_vec2());
            let constants = FlockCullConstants {
                planes: Frustum::new(wide, &viewport(stage.view.size()), &clip_from_eye).planes(),
                sphere: [0.0, height as f32, 0.0, radius as f32],
                area_low: low + 0.25,
                area_high: high + 0.75,
                list,
                count,
                capacity,
                span,
                unused: 0,
            };
            commands.compute(&pipeline, &constants, [count.div_ceil(512), 1]);
        }
        commands.barrier();
        let addresses = [span, pass.most_clusters].map(|clusters| clusters * CLUSTER_SIZE);
        Ok(Some(WalkerLists {
            slots: pass.slots.clone(),
            addresses,
            buffer,
            first,
        }))
    }
}

//! Drops the triangles that cover no pixel centre before they reach the rasteriser.
//!
//! Most triangles of a big scene are off screen, face away or fall between pixels, and a GPU tests them in compute
//! many times faster than it sets them up. Three dispatches test, count and list the survivors. The list keeps draw
//! order and the test is conservative, so no pixel changes. Tasks that do not fit the list are drawn from their masks.

use std::sync::Arc;

use glam::{IVec2, Vec2};

use super::records::{DrawConstants, SieveConstants, draw};
use super::runs::{Runs, TASKS_AT_ONCE};
use super::shaders::Shader;
use super::{Renderer, Result};
use crate::gpu::{Buffer, Commands, Pipeline, Place};
use crate::query::Rect;

const GROUP_SIZE: u32 = 64;

pub(super) struct Sieve {
    sifted: Buffer,
    counts: Buffer,
    starts: Buffer,
    draws: Buffer,
    survivors: Buffer,
    capacity: u32,
}

/// Opens a pass that clears or keeps its images, binds its pipeline, and calls back to draw.
pub(super) type OpenPass<'a> = &'a mut dyn FnMut(&mut Renderer, bool, &dyn Fn(&Runs)) -> Result<()>;

impl Renderer {
    /// Draws the opaque or the glass surfaces that may cover `area`, in draw order, in one or more passes.
    pub(super) fn draw_class(
        &mut self,
        commands: &Commands,
        class: u32,
        area: Rect,
        mut clear: bool,
        open: OpenPass,
    ) -> Result<()> {
        let runs = self.mirror.runs(class);
        if runs.is_empty() && !clear {
            return Ok(());
        }
        if runs.is_empty() || !self.frame_culling {
            return open(self, clear, &|runs| runs.draw_all(commands));
        }
        let (dispatches, runs_address, run_count, stride) =
            (runs.dispatches(), runs.records.address(), runs.len(), runs.stride);
        let sieve = self.sieve_for(commands, area)?;
        let [test, scan, list] =
            [Shader::SieveTest, Shader::SieveScan, Shader::SieveList].map(|step| self.shaders.get(step));
        let steps: [Arc<Pipeline>; 3] = [test?, scan?, list?];
        let centre = |pixel: crate::Pixel| IVec2::new(pixel.x, pixel.y).as_vec2() + Vec2::splat(0.5);
        let mut constants = SieveConstants {
            area_low: centre(area.min()),
            area_high: centre(area.max()),
            runs: runs_address,
            sifted: sieve.sifted.address,
            counts: sieve.counts.address,
            starts: sieve.starts.address,
            draws: sieve.draws.address,
            survivors: sieve.survivors.address,
            run_count,
            stride,
            capacity: sieve.capacity,
            margin: self.snapping_margin(area),
            ..Default::default()
        };
        for (first_task, task_count, test_groups) in dispatches {
            (constants.first_task, constants.task_count) = (first_task, task_count);
            let groups =
                [(test_groups, "sieve test"), (1, "sieve scan"), (task_count.div_ceil(GROUP_SIZE), "sieve list")];
            for (step, (groups, name)) in steps.iter().zip(groups) {
                commands.compute(step, &constants, [groups, 1]);
                commands.barrier();
                self.mark(commands, name);
            }
            open(self, std::mem::take(&mut clear), &|_| {
                let lists = [(draw::FROM_TRIANGLES, &sieve.survivors, 0), (draw::FROM_TASKS, &sieve.sifted, 16)];
                for (source, list, offset) in lists {
                    commands
                        .push(0, &DrawConstants { source, classes: class, list: list.address, ..Default::default() });
                    commands.draw_indirect(&sieve.draws, offset);
                }
            })?;
        }
        Ok(())
    }

    /// A whole step of the rasteriser's grid, and the rounding of a division and a scale at this image size.
    fn snapping_margin(&self, area: Rect) -> f32 {
        let step = 0.5_f32.powi(self.device.physical.limits.sub_pixel_precision_bits as i32);
        step + (area.max().x.max(area.max().y).max(2048) as f32) * 8.0 * f32::EPSILON
    }

    /// Its size depends on the image alone: about two survivors fit for each pixel.
    fn sieve_for(&mut self, commands: &Commands, area: Rect) -> Result<Arc<Sieve>> {
        let capacity = (area.pixel_count() * 2).next_power_of_two().clamp(1 << 16, 1 << 23) as u32;
        if let Some(sieve) = self.sieve.as_ref().filter(|sieve| sieve.capacity >= capacity) {
            return Ok(sieve.clone());
        }
        let buffer = |bytes: u32| Buffer::new(&self.device, "the triangle sieve", bytes.into(), Place::Device);
        let groups = TASKS_AT_ONCE / GROUP_SIZE;
        let sieve = Arc::new(Sieve {
            sifted: buffer(TASKS_AT_ONCE * 16)?,
            counts: buffer(groups * 4)?,
            starts: buffer(groups * 4)?,
            draws: buffer(32)?,
            survivors: buffer(capacity * 8)?,
            capacity,
        });
        commands.fill(&sieve.counts, 0);
        commands.barrier();
        let smaller = self.sieve.replace(sieve.clone());
        self.queue.retire(smaller);
        Ok(sieve)
    }
}

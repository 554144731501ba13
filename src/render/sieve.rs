//! Drops the triangles that cover no pixel centre before they reach the rasteriser.
//!
//! Most triangles of a big scene are off screen, face away or fall between pixels, and a GPU tests them in compute
//! many times faster than it sets them up. Three dispatches test, count and list the survivors, and for the main pass
//! a fourth projects them. The list keeps draw order and the test is conservative, so no pixel changes.
//! Tasks that do not fit the list are drawn from their masks.

use std::sync::Arc;

use glam::{IVec2, Vec2};

use super::records::{DrawConstants, SieveConstants, draw};
use super::runs::{Runs, TASKS_AT_ONCE};
use super::shaders::Shader;
use super::{Renderer, Result, features};
use crate::gpu::{Buffer, Commands, Place};
use crate::query::{Pixel, Rect};
use crate::scene::CLUSTER_SIZE;

const GROUP_SIZE: u32 = 64;
/// 65,535 workgroups of 128 can project no more.
const MOST_SURVIVORS: usize = 65_535 * 128;

/// Where the scan leaves its indirect commands.
const DRAW_LIST: u64 = 0;
const DRAW_LEFT_OUT: u64 = 16;
const DISPATCH_POSE: u64 = 32;

pub(super) struct Sieve {
    sifted: Buffer,
    counts: Buffer,
    starts: Buffer,
    draws: Buffer,
    survivors: Buffer,
    corners: Buffer,
    capacity: u32,
}

/// What to draw, and with which pipeline.
#[derive(Clone, Copy)]
pub(super) struct Surfaces {
    pub shader: Shader,
    /// [`draw::OPAQUE`] or [`draw::GLASS`].
    pub class: u32,
    /// Only these pixels need to be right.
    pub area: Rect,
    /// Whether the first pass clears its images.
    pub clear: bool,
}

/// Opens a pass that clears or keeps its images, and calls back to draw the runs of the class.
pub(super) type OpenPass<'a> = &'a mut dyn FnMut(&mut Renderer, bool, &dyn Fn(&Runs)) -> Result<()>;

impl Renderer {
    /// Draws surfaces in draw order, in one or more passes.
    pub(super) fn draw_surfaces(&mut self, commands: &Commands, surfaces: Surfaces, open: OpenPass) -> Result<()> {
        let Surfaces { shader, class, area, mut clear } = surfaces;
        let (pipeline, runs) = (self.shaders.get(shader)?, self.mirror.runs(class));
        if runs.is_empty() && !clear {
            return Ok(());
        }
        if runs.is_empty() || !self.frame_culling {
            return open(self, clear, &|runs| {
                commands.bind(&pipeline);
                runs.draw_all(commands);
            });
        }
        let dispatches = runs.dispatches();
        let (sieve, mut constants) = self.sieve_for(commands, class, area)?;
        let mut get = |shader| self.shaders.get(shader);
        let steps = [get(Shader::SieveTest)?, get(Shader::SieveScan)?, get(Shader::SieveList)?];
        let positions_suffice =
            class == draw::OPAQUE && self.shaders.features & (features::CUTOUTS | features::SECTIONS) == 0;
        let projected = match shader {
            Shader::Visibility if positions_suffice => {
                Some((self.shaders.get(Shader::SievePose)?, self.shaders.get(Shader::ListedVisibility)?))
            }
            _ => None,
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
            if let Some((pose, _)) = &projected {
                commands.compute_indirect(pose, &constants, &sieve.draws, DISPATCH_POSE);
                commands.barrier();
                self.mark(commands, "sieve pose");
            }
            let aim_at = |source, list: &Buffer| {
                commands.bind(&pipeline);
                commands.push(0, &DrawConstants { source, classes: class, list: list.address, ..Default::default() });
            };
            open(self, std::mem::take(&mut clear), &|_| {
                if let Some((_, listed)) = &projected {
                    commands.bind(listed);
                    commands.push(0, &sieve.corners.address);
                } else {
                    aim_at(draw::FROM_TRIANGLES, &sieve.survivors);
                }
                commands.draw_indirect(&sieve.draws, DRAW_LIST);
                aim_at(draw::FROM_TASKS, &sieve.sifted);
                commands.draw_indirect(&sieve.draws, DRAW_LEFT_OUT);
            })?;
        }
        Ok(())
    }

    /// Its list holds about two survivors for each pixel, or every triangle of a smaller scene.
    fn sieve_for(&mut self, commands: &Commands, class: u32, area: Rect) -> Result<(Arc<Sieve>, SieveConstants)> {
        let runs = self.mirror.runs(class);
        let likely = (area.pixel_count() * 2).min(runs.task_count as usize * CLUSTER_SIZE as usize);
        let capacity = likely.next_power_of_two().clamp(1 << 16, MOST_SURVIVORS) as u32;
        let sieve = match self.sieve.take() {
            Some(sieve) if sieve.capacity >= capacity => sieve,
            smaller => {
                self.queue.retire(smaller);
                Arc::new(Sieve::new(commands, capacity)?)
            }
        };
        let centre = |pixel: Pixel| IVec2::new(pixel.x, pixel.y).as_vec2() + Vec2::splat(0.5);
        // A whole step of the rasteriser's grid, and the rounding of a division and a scale this far into the image.
        let step = 0.5_f32.powi(self.device.physical.limits.sub_pixel_precision_bits as i32);
        let constants = SieveConstants {
            area_low: centre(area.min()),
            area_high: centre(area.max()),
            runs: runs.records.address(),
            sifted: sieve.sifted.address,
            counts: sieve.counts.address,
            starts: sieve.starts.address,
            draws: sieve.draws.address,
            survivors: sieve.survivors.address,
            corners: sieve.corners.address,
            run_count: runs.len(),
            stride: runs.stride,
            capacity: sieve.capacity,
            margin: step + centre(area.max()).max_element().max(2048.0) * 8.0 * f32::EPSILON,
            ..Default::default()
        };
        Ok((self.sieve.insert(sieve).clone(), constants))
    }
}

impl Sieve {
    fn new(commands: &Commands, capacity: u32) -> Result<Self> {
        let buffer = |bytes: u32| Buffer::new(commands.device(), "the triangle sieve", bytes.into(), Place::Device);
        let groups = TASKS_AT_ONCE / GROUP_SIZE;
        let sieve = Self {
            sifted: buffer(TASKS_AT_ONCE * 16)?,
            counts: buffer(groups * 4)?,
            starts: buffer(groups * 4)?,
            draws: buffer(48)?,
            survivors: buffer(capacity * 8)?,
            // The last corner's vertex shader reads one beyond it.
            corners: buffer((capacity * 3 + 1) * 16)?,
            capacity,
        };
        commands.fill(&sieve.counts, 0);
        commands.barrier();
        Ok(sieve)
    }
}

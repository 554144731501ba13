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
use crate::gpu::{self, Buffer, Commands, Pipeline, Place};
use crate::query::{Pixel, Rect};
use crate::scene::CLUSTER_SIZE;

const GROUP_SIZE: u32 = 64;
/// 65,535 workgroups of 128 can visit no more.
const MOST_SURVIVORS: usize = 65_535 * 128;

/// Where the scan leaves its indirect commands.
const DRAW_LIST: u64 = 0;
const DRAW_LEFT_OUT: u64 = 16;
const DISPATCH_LIST: u64 = 32;
/// Where the same three are for the contestants.
const CONTESTANTS: u64 = 48;

/// The values of [`SieveConstants::listing`], besides 0.
const LIST_MORE: u32 = 1;
const LIST_CONTESTANTS: u32 = 2;

pub(super) struct Sieve {
    /// This and `counts` have a second half, for when small triangles are sifted apart.
    sifted: Buffer,
    counts: Buffer,
    starts: Buffer,
    draws: Buffer,
    survivors: Buffer,
    contestants: Buffer,
    task_capacity: u32,
    capacity: u32,
}

/// The survivors among as many tasks as the sieve takes at once.
#[derive(Clone)]
pub(super) struct Sifted {
    sieve: Arc<Sieve>,
    class: u32,
    pub constants: SieveConstants,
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
    pub(super) fn draw_surfaces(
        &mut self,
        commands: &Commands,
        surfaces: Surfaces,
        open: OpenPass,
    ) -> Result<()> {
        let Surfaces {
            shader,
            class,
            area,
            mut clear,
        } = surfaces;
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
        for tasks in runs.dispatches() {
            let sifted = self.sift(commands, class, area, tasks, false)?;
            self.list(commands, &sifted)?;
            open(self, std::mem::take(&mut clear), &|_| {
                sifted.draw(commands, &pipeline)
            })?;
        }
        Ok(())
    }

    /// Tests the triangles of one of [`Runs::dispatches`]. If `small_apart`, the result is [split](Sifted::split).
    pub(super) fn sift(
        &mut self,
        commands: &Commands,
        class: u32,
        area: Rect,
        (first_task, task_count, groups): (u32, u32, u32),
        small_apart: bool,
    ) -> Result<Sifted> {
        let sieve = self.sieve_for(commands, class, area)?;
        let runs = self.mirror.runs(class);
        let centre = |pixel: Pixel| IVec2::new(pixel.x, pixel.y).as_vec2() + Vec2::splat(0.5);
        let constants = SieveConstants {
            area_low: centre(area.min()),
            area_high: centre(area.max()),
            runs: runs.records.address(),
            sifted: sieve.sifted.address,
            counts: sieve.counts.address,
            starts: sieve.starts.address,
            draws: sieve.draws.address,
            survivors: sieve.survivors.address,
            contestants: sieve.contestants.address,
            run_count: runs.len(),
            first_task,
            task_count,
            stride: runs.stride,
            capacity: sieve.capacity,
            margin: self.snapping_margin(area),
            others_offset: if small_apart { sieve.task_capacity } else { 0 },
            ..Default::default()
        };
        self.step(
            commands,
            Shader::SieveTest,
            &constants,
            [groups, 1],
            "sieve test",
        )?;
        Ok(Sifted {
            sieve,
            class,
            constants,
        })
    }

    /// How far the rasteriser may move a vertex, in pixels: a whole step of its grid, and the rounding of a division
    /// and a scale this far into the image.
    pub(super) fn snapping_margin(&self, area: Rect) -> f32 {
        let step = 0.5_f32.powi(self.device.physical.limits.sub_pixel_precision_bits as i32);
        step + area.max().x.max(area.max().y).max(2048) as f32 * 8.0 * f32::EPSILON
    }

    /// Lists the survivors. The list lasts until the next is made.
    pub(super) fn list(
        &mut self,
        commands: &Commands,
        Sifted { constants, .. }: &Sifted,
    ) -> Result<()> {
        self.step(commands, Shader::SieveScan, constants, [1, 1], "sieve scan")?;
        self.step(
            commands,
            Shader::SieveList,
            constants,
            [constants.task_count.div_ceil(GROUP_SIZE), 1],
            "sieve list",
        )
    }

    /// Its list holds about three survivors for each pixel, or every triangle of a smaller scene.
    fn sieve_for(&mut self, commands: &Commands, class: u32, area: Rect) -> Result<Arc<Sieve>> {
        let tasks = self.mirror.runs(class).task_count;
        let likely = (area.pixel_count() * 3)
            .min((tasks as usize).next_power_of_two() * CLUSTER_SIZE as usize);
        // Passes differ in what they need most of, so neither size shrinks.
        let (old_tasks, old) = self
            .sieve
            .as_ref()
            .map_or((0, 0), |old| (old.task_capacity, old.capacity));
        let task_capacity = tasks
            .next_power_of_two()
            .clamp(1 << 10, TASKS_AT_ONCE)
            .max(old_tasks);
        let capacity = (likely.next_multiple_of(1 << 16).min(MOST_SURVIVORS) as u32).max(old);
        let fits =
            |sieve: &Sieve| (sieve.task_capacity, sieve.capacity) == (task_capacity, capacity);
        Ok(self.queue.renew(&mut self.sieve, fits, || {
            Sieve::new(commands, task_capacity, capacity)
        })?)
    }
}

impl Sifted {
    /// The small triangles, and the others. Listing the small ones adds them to the contestants; it comes first, since
    /// any that do not fit join the others.
    pub fn split(self) -> (Self, Self) {
        let (mut small, mut others) = (self.clone(), self);
        (small.constants.survivors, small.constants.listing) =
            (small.constants.contestants, LIST_MORE);
        small.constants.draws += CONTESTANTS;
        others.constants.sifted += u64::from(others.constants.others_offset) * 16;
        others.constants.counts += u64::from(others.constants.others_offset / GROUP_SIZE) * 4;
        (small, others)
    }

    /// Of the small triangles: runs a shader with a thread for each contestant.
    pub fn visit_contestants(&self, commands: &Commands, pipeline: &Pipeline) {
        commands.compute_indirect(
            pipeline,
            &self.constants,
            &self.sieve.draws,
            CONTESTANTS + DISPATCH_LIST,
        );
    }

    /// Of the small triangles: an empty set of survivors, to which shaders add contestants. It needs a barrier.
    pub fn no_contestants(&self, commands: &Commands) -> Self {
        commands.fill(&self.sieve.sifted, 0);
        let constants = SieveConstants {
            survivors: self.sieve.survivors.address,
            draws: self.sieve.draws.address,
            task_count: self.sieve.capacity / CLUSTER_SIZE,
            listing: LIST_CONTESTANTS,
            ..self.constants
        };
        Self {
            constants,
            ..self.clone()
        }
    }

    /// Draws the list, and then what did not fit in it.
    pub fn draw(&self, commands: &Commands, pipeline: &Pipeline) {
        commands.bind(pipeline);
        for (source, list, arguments) in [
            (draw::FROM_TRIANGLES, self.constants.survivors, DRAW_LIST),
            (draw::FROM_TASKS, self.constants.sifted, DRAW_LEFT_OUT),
        ] {
            commands.push(
                0,
                &DrawConstants {
                    source,
                    classes: self.class,
                    list,
                    ..Default::default()
                },
            );
            commands.draw_indirect(&self.sieve.draws, arguments);
        }
    }
}

impl Sieve {
    fn new(commands: &Commands, task_capacity: u32, capacity: u32) -> gpu::Result<Self> {
        let buffer = |bytes: u32| {
            Buffer::new(
                commands.device(),
                "the triangle sieve",
                bytes.into(),
                Place::Device,
            )
        };
        let groups = task_capacity / GROUP_SIZE;
        let sieve = Self {
            sifted: buffer(2 * task_capacity * 16)?,
            counts: buffer(2 * groups * 4)?,
            starts: buffer(groups * 4)?,
            draws: buffer(96)?,
            survivors: buffer(capacity * 8)?,
            contestants: buffer(capacity * 8)?,
            task_capacity,
            capacity,
        };
        commands.fill(&sieve.counts, 0);
        commands.barrier();
        Ok(sieve)
    }
}

//! Walks a flock about in compute. It is one user of the scene's [`GpuTransforms`], and no pass knows of it.

use glam::{DVec3, Vec2, Vec3};

use super::Result;
use super::abi::{self, FlockConstants, GpuTransformRecord};
use super::context::Context;
use super::encoder::Encoder;
use super::gpu_scene::{GpuTransforms, Pool, Uploader};
use super::pipelines::{Shader, module};
use crate::gpu::{Buffer, MemoryLocation};
use crate::scene::{Bounds, FLOCK_STEP, Flock, Start};

static STEP: Shader = Shader::compute(module!("flock.comp"), 0);

const STEPS_PER_SUBMISSION: u64 = 32;
/// The flock starts again after an hour. Each step follows from the last, so this bounds what any time costs.
const STEPS_PER_LOOP: u64 = 108_000;

pub(super) struct FlockSimulation {
    heights: Pool,
    heads: Buffer,
    links: Buffer,
    plans: Buffer,
    grid_cells: u32,
    /// How many steps the agents have taken; `None` before they are placed.
    steps: Option<u64>,
}

/// A transform for each of the flock's agents.
pub(super) fn transforms_for(flock: &Flock) -> GpuTransforms {
    let reach = DVec3::new(1.0, 0.0, 1.0) * f64::from(flock.ground.reach);
    let heights = Bounds::of(
        flock
            .ground
            .heights
            .iter()
            .map(|&y| DVec3::Y * f64::from(y)),
    );
    let range = Bounds {
        min: heights.min - reach,
        max: heights.max + reach,
    };
    GpuTransforms::new(flock.slots(), flock.objects_per_agent, range)
}

impl FlockSimulation {
    pub fn new(context: &Context, flock: &Flock) -> Result<Self> {
        let count = flock.starts.len() as u64;
        // A cell is at least as wide as an agent sees, and there are no more cells than agents.
        let widest_grid = (2.0 * flock.ground.reach / (1.5 * flock.spacing)) as u32;
        let grid_cells = widest_grid.clamp(1, count.isqrt().max(1) as u32);
        let words = |count: u64| {
            Buffer::new(
                &context.device,
                "the flock",
                count * 4,
                MemoryLocation::Device,
            )
        };
        Ok(Self {
            heights: Pool::new("the flock's ground"),
            heads: words(u64::from(grid_cells).pow(2))?,
            links: words(count)?,
            plans: words(count)?,
            grid_cells,
            steps: None,
        })
    }

    /// Takes the fixed steps that lead to a time, from the start if the time has gone back.
    pub fn advance(
        &mut self,
        context: &mut Context,
        flock: &Flock,
        transforms: &mut GpuTransforms,
        time: f64,
    ) -> Result<()> {
        let wanted = (time / FLOCK_STEP + 1e-6) as u64 % STEPS_PER_LOOP;
        if self.steps.is_none_or(|taken| taken > wanted) {
            self.place(Uploader::new(&mut context.queue), flock, transforms)?;
        }
        let taken = self.steps.replace(wanted).unwrap_or(0);
        let constants = FlockConstants {
            agents: transforms.records.address(),
            heads: self.heads.address,
            links: self.links.address,
            plans: self.plans.address,
            heights: self.heights.address(),
            count: flock.starts.len() as u32,
            grid_cells: self.grid_cells,
            ground_cells: flock.ground.cells,
            reach: flock.ground.reach,
            spacing: flock.spacing,
            stride: flock.speed * FLOCK_STEP as f32,
            ..FlockConstants::default()
        };
        for first in (taken..wanted).step_by(STEPS_PER_SUBMISSION as usize) {
            if first > taken {
                context.wait(context.queue.submitted())?;
            }
            let mut encoder = Encoder::begin(context)?;
            encoder.commands.barrier();
            for step in first..wanted.min(first + STEPS_PER_SUBMISSION) {
                self.step(
                    &mut encoder,
                    FlockConstants {
                        step_number: step as u32,
                        ..constants
                    },
                )?;
            }
            encoder.submit()?;
        }
        Ok(())
    }

    fn place(
        &mut self,
        mut uploader: Uploader,
        flock: &Flock,
        transforms: &mut GpuTransforms,
    ) -> Result<()> {
        let record = |start: &Start| GpuTransformRecord {
            position: Vec3::new(
                start.position.x,
                flock.ground.height(start.position),
                start.position.y,
            ),
            heading: (Vec2::from(start.heading.sin_cos()) * 32767.0)
                .round()
                .as_i16vec2()
                .to_array(),
        };
        let records: Vec<_> = flock.starts.iter().map(record).collect();
        uploader.write(&mut transforms.records, 0, &records)?;
        uploader.write(&mut self.heights, 0, &flock.ground.heights)?;
        self.steps = Some(0);
        Ok(uploader.finish()?)
    }

    fn step(&self, encoder: &mut Encoder, constants: FlockConstants) -> Result<()> {
        encoder.commands.fill(&self.heads, abi::NONE);
        encoder.commands.barrier();
        let count = constants.count.div_ceil(128).max(1);
        let workgroups = [count.min(32_768), count.div_ceil(32_768), 1];
        for stage in [abi::FLOCK_ENTER_GRID, abi::FLOCK_STEER, abi::FLOCK_MOVE] {
            encoder.pass(c"flock", |encoder| {
                encoder.dispatch(&STEP, &FlockConstants { stage, ..constants }, workgroups)
            })?;
        }
        Ok(())
    }
}

//! Walks a crowd about on the GPU, and culls it there, since the CPU never learns where anyone is.

use std::ops::Range;

use glam::{DVec3, Vec2};

use super::flock_cull::ListRing;
use super::objects::{changed_ranges, walker_from_world};
use super::records::{FlockConstants, FrameRecord, WalkerRecord};
use super::shaders::Shader;
use super::upload::{Pool, Uploader};
use super::{Renderer, Result};
use crate::gpu::{Buffer, Place};
use crate::scene::{Bounds, Changes, FLOCK_STEP, Flock, Scene};

const STEPS_PER_SUBMISSION: u64 = 32;
/// The flock starts again after an hour. Each step follows from the last, so this bounds what any time costs.
const STEPS_PER_LOOP: u64 = 108_000;

pub(super) struct FlockPass {
    /// Holds every walker, wherever it goes.
    pub bounds: Bounds,
    walkers: Pool,
    heights: Pool,
    heads: Buffer,
    links: Buffer,
    plans: Buffer,
    grid_cells: u32,
    /// How many steps the walkers have taken; `None` before they are placed.
    steps: Option<u64>,
    pub slots: Range<u32>,
    pub objects_per_walker: u32,
    /// Around any walker, in its own coordinates.
    body: Bounds,
    pub most_clusters: u32,
    pub lists: ListRing,
}

impl FlockPass {
    fn new(renderer: &Renderer, flock: &Flock) -> Result<Self> {
        let count = flock.starts.len() as u64;
        // A cell is at least as wide as a walker sees, and there are no more cells than walkers.
        let grid_cells = ((2.0 * flock.ground.reach / (1.5 * flock.spacing)) as u32)
            .clamp(1, count.isqrt().max(1) as u32);
        let words =
            |count: u64| Buffer::new(&renderer.device, "the flock", count * 4, Place::Device);
        Ok(Self {
            bounds: Bounds::EMPTY,
            walkers: Pool::new("the flock"),
            heights: Pool::new("the flock's ground"),
            heads: words(u64::from(grid_cells).pow(2))?,
            links: words(count)?,
            plans: words(count)?,
            grid_cells,
            steps: None,
            slots: flock.slots(),
            objects_per_walker: flock.objects_per_walker,
            body: Bounds::EMPTY,
            most_clusters: 0,
            lists: ListRing::default(),
        })
    }

    pub fn write_addresses(&self, frame: &mut FrameRecord) {
        frame.walkers = self.walkers.address();
        (frame.first_walker_slot, frame.objects_per_walker) =
            (self.slots.start, self.objects_per_walker);
    }

    fn measure(&mut self, scene: &Scene, flock: &Flock, changes: &Changes) {
        let changes = if changes.envelopes {
            &Changes::everything()
        } else {
            changes
        };
        let ranges = changed_ranges(changes, scene.objects.entries.len());
        if ranges.is_empty() {
            return;
        }
        for slot in ranges.into_iter().flatten() {
            let Some(walker_from_world) = walker_from_world(scene, slot as u32) else {
                continue;
            };
            let object = &scene.objects.entries[slot].object;
            let local = crate::scene::Object {
                transform: walker_from_world * object.transform,
                ..object.clone()
            };
            self.body = self.body.union(scene.lasting_bounds(&local));
            self.most_clusters = self
                .most_clusters
                .max(scene.meshes[object.mesh.index()].clusters.len() as u32);
        }
        let (height, radius) = self.sphere();
        let (reach, heights) = (f64::from(flock.ground.reach), flock.ground.heights.iter());
        let ground = Bounds::of(heights.map(|&y| DVec3::Y * (f64::from(y) + height)));
        let margin = DVec3::new(reach, 0.0, reach) + radius;
        self.bounds = Bounds {
            min: ground.min - margin,
            max: ground.max + margin,
        };
    }

    /// The height and radius of a sphere around a walker, whichever way it faces.
    pub fn sphere(&self) -> (f64, f64) {
        if self.body.is_empty() {
            return (0.0, 0.0);
        }
        let farthest = self.body.min.abs().max(self.body.max.abs());
        (
            self.body.centre().y,
            farthest.with_y(self.body.size().y / 2.0).length() * 1.001,
        )
    }

    fn place(&mut self, mut uploader: Uploader, flock: &Flock) -> Result<()> {
        let walker = |start: &crate::scene::Start| WalkerRecord {
            position: glam::Vec3::new(
                start.position.x,
                flock.ground.height(start.position),
                start.position.y,
            ),
            heading: (Vec2::from(start.heading.sin_cos()) * 32767.0)
                .round()
                .as_i16vec2()
                .to_array(),
        };
        uploader.write(
            &mut self.walkers,
            0,
            &flock.starts.iter().map(walker).collect::<Vec<_>>(),
        )?;
        uploader.write(&mut self.heights, 0, &flock.ground.heights)?;
        self.steps = Some(0);
        Ok(uploader.finish()?)
    }
}

impl Renderer {
    /// Takes the fixed steps that lead to the scene's time, from the start if the time has gone back.
    pub(super) fn update_flock(&mut self, scene: &Scene, changes: &Changes) -> Result<()> {
        let Some(flock) = &scene.flock else {
            return Ok(());
        };
        let pass = match self.flock.take() {
            Some(pass) => pass,
            None => FlockPass::new(self, flock)?,
        };
        let pass = self.flock.insert(pass);
        pass.measure(scene, flock, changes);
        let wanted = (scene.time().unwrap_or(0.0) / FLOCK_STEP + 1e-6) as u64 % STEPS_PER_LOOP;
        if pass.steps.is_none_or(|taken| taken > wanted) {
            pass.place(Uploader::new(&mut self.queue), flock)?;
        }
        let taken = pass.steps.replace(wanted).unwrap_or(0);

        let count = flock.starts.len() as u32;
        let mut constants = FlockConstants {
            walkers: pass.walkers.address(),
            heads: pass.heads.address,
            links: pass.links.address,
            plans: pass.plans.address,
            heights: pass.heights.address(),
            count,
            grid_cells: pass.grid_cells,
            ground_cells: flock.ground.cells,
            reach: flock.ground.reach,
            spacing: flock.spacing,
            stride: flock.speed * FLOCK_STEP as f32,
            ..Default::default()
        };
        let groups = count.div_ceil(128).max(1);
        for first in (taken..wanted).step_by(STEPS_PER_SUBMISSION as usize) {
            if first > taken {
                self.queue.wait(self.queue.submitted())?;
            }
            let (pipeline, commands) = (self.shaders.get(Shader::Flock)?, self.queue.begin()?);
            commands.barrier();
            for step in first..wanted.min(first + STEPS_PER_SUBMISSION) {
                commands.fill(&pass.heads, u32::MAX);
                commands.barrier();
                for stage in 0..3 {
                    (constants.stage, constants.step_number) = (stage, step as u32);
                    commands.compute(
                        &pipeline,
                        &constants,
                        [groups.min(32_768), groups.div_ceil(32_768)],
                    );
                    commands.barrier();
                }
            }
            self.queue.submit(commands)?;
        }
        Ok(())
    }
}

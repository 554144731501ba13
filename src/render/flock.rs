//! Walks a crowd about on the GPU, and culls it there, since the CPU never learns where anyone is.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Vec2};

use super::objects::{changed_ranges, walker_from_world};
use super::records::{DrawConstants, FlockConstants, FlockCullConstants, FrameRecord, WalkerRecord, draw};
use super::runs::Drawer;
use super::shaders::Shader;
use super::upload::{Pool, Uploader};
use super::{Renderer, Result, Stage};
use crate::gpu::{Buffer, Commands, Place, viewport};
use crate::pick::Frustum;
use crate::query::Rect;
use crate::scene::{Bounds, CLUSTER_SIZE, Changes, FLOCK_STEP, Flock, Scene};

const STEPS_PER_SUBMISSION: u64 = 32;
/// The flock starts again after an hour. Each step follows from the last, so this bounds what any time costs.
const STEPS_PER_LOOP: u64 = 108_000;

/// How many objects a pick's list holds. If more may cover the pixel, every walker is drawn instead.
const LIST_CAPACITY: u32 = 1019;
/// The draw's four words, the count, and the slots.
const LIST_BYTES: u64 = 4 * (5 + LIST_CAPACITY as u64);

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
    slots: Range<u32>,
    objects_per_walker: u32,
    /// Around any walker, in its own coordinates.
    body: Bounds,
    most_clusters: u32,
    /// The culling's lists, which are used again by the next picks.
    lists: Option<Arc<Buffer>>,
}

impl FlockPass {
    fn new(renderer: &Renderer, flock: &Flock) -> Result<Self> {
        let count = flock.starts.len() as u64;
        // A cell is at least as wide as a walker sees, and there are no more cells than walkers.
        let grid_cells =
            ((2.0 * flock.ground.reach / (1.5 * flock.spacing)) as u32).clamp(1, count.isqrt().max(1) as u32);
        let words = |count: u64| Buffer::new(&renderer.device, "the flock", count * 4, Place::Device);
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
            lists: None,
        })
    }

    pub fn write_addresses(&self, frame: &mut FrameRecord) {
        frame.walkers = self.walkers.address();
        (frame.first_walker_slot, frame.objects_per_walker) = (self.slots.start, self.objects_per_walker);
    }

    fn measure(&mut self, scene: &Scene, flock: &Flock, changes: &Changes) {
        let changes = if changes.envelopes { &Changes::everything() } else { changes };
        let ranges = changed_ranges(changes, scene.objects.entries.len());
        if ranges.is_empty() {
            return;
        }
        for slot in ranges.into_iter().flatten() {
            let Some(walker_from_world) = walker_from_world(scene, slot as u32) else { continue };
            let object = &scene.objects.entries[slot].object;
            let local = crate::scene::Object { transform: walker_from_world * object.transform, ..object.clone() };
            self.body = self.body.union(scene.lasting_bounds(&local));
            self.most_clusters = self.most_clusters.max(scene.meshes[object.mesh.index()].clusters.len() as u32);
        }
        let (height, radius) = self.sphere();
        let (reach, heights) = (f64::from(flock.ground.reach), flock.ground.heights.iter());
        let ground = Bounds::of(heights.map(|&y| DVec3::Y * (f64::from(y) + height)));
        let margin = DVec3::new(reach, 0.0, reach) + radius;
        self.bounds = Bounds { min: ground.min - margin, max: ground.max + margin };
    }

    /// The height and radius of a sphere around a walker, whichever way it faces.
    fn sphere(&self) -> (f64, f64) {
        if self.body.is_empty() {
            return (0.0, 0.0);
        }
        let farthest = self.body.min.abs().max(self.body.max.abs());
        (self.body.centre().y, farthest.with_y(self.body.size().y / 2.0).length() * 1.001)
    }

    fn place(&mut self, mut uploader: Uploader, flock: &Flock) -> Result<()> {
        let walker = |start: &crate::scene::Start| WalkerRecord {
            position: glam::Vec3::new(start.position.x, flock.ground.height(start.position), start.position.y),
            heading: (Vec2::from(start.heading.sin_cos()) * 32767.0).round().as_i16vec2().to_array(),
        };
        uploader.write(&mut self.walkers, 0, &flock.starts.iter().map(walker).collect::<Vec<_>>())?;
        uploader.write(&mut self.heights, 0, &flock.ground.heights)?;
        self.steps = Some(0);
        Ok(uploader.finish()?)
    }
}

/// For each of some areas, an indirect draw of the walkers that may cover it.
pub(super) struct WalkerLists {
    pub slots: Range<u32>,
    addresses: u32,
    buffer: Arc<Buffer>,
}

impl WalkerLists {
    pub fn draw(&self, commands: &Commands, drawer: &mut Drawer, area: usize, classes: u32) {
        let [rank_bias, rank_stride] = drawer.take_ranks(self.slots.clone(), 0..self.addresses);
        let offset = area as u64 * LIST_BYTES;
        let direct =
            DrawConstants { rank_bias, rank_stride, source: draw::FROM_INSTANCES, classes, ..Default::default() };
        let list = self.buffer.address + offset + 16;
        commands.push(0, &DrawConstants { source: draw::FROM_SLOTS, list, capacity: LIST_CAPACITY, ..direct });
        commands.draw_indirect(&self.buffer, offset);
        commands.push(0, &direct);
    }
}

impl Renderer {
    /// Takes the fixed steps that lead to the scene's time, from the start if the time has gone back.
    pub(super) fn update_flock(&mut self, scene: &Scene, changes: &Changes) -> Result<()> {
        let Some(flock) = &scene.flock else { return Ok(()) };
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
                    commands.compute(&pipeline, &constants, [groups.min(32_768), groups.div_ceil(32_768)]);
                    commands.barrier();
                }
            }
            self.queue.submit(commands)?;
        }
        Ok(())
    }

    /// Lists the walkers in each area's frustum. `None` if there is no flock.
    pub(super) fn cull_walkers(
        &mut self,
        commands: &Commands,
        stage: Stage,
        frame: &FrameRecord,
        areas: &[Rect],
    ) -> Result<Option<WalkerLists>> {
        let Some(pass) = &mut self.flock else { return Ok(None) };
        let bytes = areas.len() as u64 * LIST_BYTES;
        let buffer = match pass.lists.take() {
            Some(lists) if lists.bytes >= bytes => lists,
            smaller => {
                self.queue.retire(smaller);
                Arc::new(Buffer::new(&self.device, "the flock's culling", bytes, Place::Device)?)
            }
        };
        pass.lists = Some(buffer.clone());
        let addresses = pass.most_clusters * CLUSTER_SIZE;
        commands.barrier();
        for offset in (0..bytes).step_by(LIST_BYTES as usize) {
            commands.update(&buffer, offset, bytemuck::bytes_of(&[addresses * 3, 0, 0, 0, 0]));
        }
        commands.barrier();

        let rows = [frame.clip_x, frame.clip_y, frame.clip_z, frame.clip_w];
        let clip_from_eye = [0, 1, 2, 3].map(|column| rows.map(|row| row[column]));
        let (pipeline, count) =
            (self.shaders.get(Shader::FlockCull)?, pass.slots.len() as u32 / pass.objects_per_walker);
        let (height, radius) = pass.sphere();
        let widening = if self.shaders.features & super::features::SPRITES == 0 { 0 } else { 3 };
        for (list, area) in (buffer.address..).step_by(LIST_BYTES as usize).zip(areas) {
            let area = Rect::new(Rect::around(area.min(), widening).min(), Rect::around(area.max(), widening).max());
            let planes = Frustum::new(area, &viewport(stage.view.size()), &clip_from_eye).planes();
            let sphere = [0.0, height as f32, 0.0, radius as f32];
            commands.compute(
                &pipeline,
                &FlockCullConstants { planes, sphere, list, count, capacity: LIST_CAPACITY },
                [count.div_ceil(512), 1],
            );
        }
        commands.barrier();
        Ok(Some(WalkerLists { slots: pass.slots.clone(), addresses, buffer }))
    }
}

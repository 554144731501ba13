//! The visibility pass: which element of which object each pixel shows.
//!
//! It is a software rasteriser in compute, in the manner of Nanite's, that writes a visibility buffer.
//!
//! 1. **Culling** tests groups of clusters, then clusters: against the frustum, for covering no pixel's centre,
//!    against the sections, and against a depth pyramid. It lists those that pass.
//! 2. **Small elements** are rasterised by one thread each, and **large** ones by workgroups or by the hardware.
//!    All apply the rule in `visibility/rule.glsl`, and keep each pixel's greatest (depth, rank) key by an atomic.
//! 3. **Resolve** turns each pixel's rank back into a slot and an element index.
//!
//! Steps 1 and 2 run in *phases*. The first draws likely occluders, and each later one first builds the pyramid from
//! what is there. Every cluster belongs to one phase, and only what is strictly behind drawn surfaces is dropped,
//! so a bad guess costs time but loses nothing.
//!
//! Transparent surfaces follow the opaque ones, into keys of their own. On a software device, `native` draws the
//! plain triangles on the CPU by the same rule.

mod counters;
mod native;
mod phases;
mod rasterizer;
mod request;
mod transparent_blocks;

#[cfg(feature = "cli")]
pub(crate) use counters::Counters;
pub(super) use phases::History;
pub(super) use rasterizer::Rasterizer;
pub(super) use request::VisibilityRequest;
pub(super) use transparent_blocks::TransparentBlocks;

use self::counters::CounterBuffer;
use self::native::NativeRasterizer;
use self::phases::Phase;
use super::abi::{
    self, AreaConstants, CullConstants, DrawListRecord, ResolveConstants, area_record,
};
use super::encoder::Encoder;
use super::gpu_scene::{Batch, DrawList, Part};
use super::pipelines::{Shader, module};
use super::view::workgroups;
use super::{Options, Result, lights};
use crate::gpu::Device;

static CULL: Shader = Shader::compute(
    module!("cull.comp"),
    abi::POSE_FEATURES | abi::FEATURE_SECTIONS | abi::FEATURE_COUNTERS,
);
static PYRAMID: Shader = Shader::compute(module!("pyramid.comp"), abi::FEATURE_MANY_VIEWS);
static POINTS: Shader = Shader::compute(module!("points.comp"), abi::FEATURE_MANY_VIEWS);
static RESOLVE: Shader = Shader::compute(module!("resolve.comp"), abi::FEATURE_MANY_VIEWS);
static RESOLVE_TRANSPARENT: Shader = Shader::compute(module!("resolve_transparent.comp"), 0);

/// What the CPU leaves to the device.
const NOT_NATIVE: u32 =
    abi::FEATURE_LINES | abi::FEATURE_POINTS | abi::FEATURE_CUTOUTS | abi::FEATURE_GPU_TRANSFORMS;
/// A batch has up to 134 million triangles, so this many stay under a driver's watchdog even on a slow GPU.
const BATCHES_PER_SUBMISSION: usize = 4;

pub(super) struct Visibility {
    rasterizer: Rasterizer,
    /// For highlighted objects, which are drawn beside the frame.
    pub silhouettes: Rasterizer,
    pub counters: CounterBuffer,
    /// Whether anything is culled above the element.
    pub culls: bool,
    native: Option<NativeRasterizer>,
    /// The current viewport's.
    pub history: History,
    /// Whether a depth pyramid has been built since the opaque pass began.
    has_pyramid: bool,
}

impl Visibility {
    pub fn new(device: &Device, options: &Options) -> Self {
        let in_hardware = options
            .hardware_raster
            .unwrap_or(!device.is_built_for_compute());
        let is_native = options
            .cpu_culling
            .unwrap_or(device.is_tuned_for_software());
        Self {
            rasterizer: Rasterizer::new(in_hardware),
            silhouettes: Rasterizer::new(in_hardware),
            counters: CounterBuffer::new(options.counters),
            culls: options.frame_culling,
            native: is_native.then(NativeRasterizer::default),
            history: History::default(),
            has_pyramid: false,
        }
    }

    pub fn is_native(&self) -> bool {
        self.native.is_some()
    }

    /// Binds the uniforms that the other methods, and the passes after them, expect.
    pub fn bind_uniforms(
        &mut self,
        encoder: &mut Encoder,
        request: &VisibilityRequest,
    ) -> Result<()> {
        let mut uniforms = request.scene.uniforms(
            encoder.device(),
            request.inputs,
            request.views,
            request.filter,
        )?;
        request
            .targets
            .write_addresses(&mut uniforms.record, request.filter.is_none());
        for (camera, slot) in uniforms.cameras.iter_mut().zip(request.alone) {
            camera.alone = slot + 1;
        }
        if request.filter.is_none() {
            lights::add_look(
                &mut uniforms,
                request.inputs.look,
                &request.scene.looks,
                request.views,
                request.surroundings,
            );
        }
        self.counters.add_to(encoder, &mut uniforms)?;
        encoder.bind_uniforms(uniforms)
    }

    /// Fills the visibility buffer and the keys with the opaque surfaces.
    pub fn draw_opaque(
        &mut self,
        encoder: &mut Encoder,
        request: &VisibilityRequest,
    ) -> Result<()> {
        self.has_pyramid = false;
        let list = &request.scene.opaque;
        let parts = list.parts();
        let is_all_native = request.scene.features & NOT_NATIVE == 0;
        // The device can add to the CPU's keys only if both rank alike, and a new depth replaces the rank with it.
        let can_mix = parts.len() == 1 && encoder.device().atomics64;
        let suits_native = request.culled && request.views.len() == 1 && (is_all_native || can_mix);
        let phases = match self.native.as_mut().filter(|_| suits_native) {
            Some(native) => {
                self.counters.native_triangles += native.draw(encoder, request, is_all_native)?;
                if is_all_native {
                    return Ok(());
                }
                Phase::after_native()
            }
            None => {
                encoder.commands.fill(&request.targets.keys, 0);
                self.history.begin_frame(encoder, request)?
            }
        };
        encoder.pass(c"clear", |encoder| {
            clear_points(encoder, request);
            Ok(())
        })?;

        for (index, part) in parts.iter().enumerate() {
            self.draw_part(encoder, request, list, part, &phases)?;
            let is_last = index + 1 == parts.len();
            self.resolve(encoder, request, part.record, index == 0, is_last)?;
            if !is_last {
                clear_points(encoder, request);
                encoder.commands.barrier();
            }
        }
        if parts.is_empty() {
            self.resolve(encoder, request, list.record(), true, true)?;
        }
        self.history.end_frame();
        Ok(())
    }

    /// Adds the nearest transparent surface of each pixel. `blend` is called while the layers hold a part of the list.
    pub fn draw_transparent(
        &mut self,
        encoder: &mut Encoder,
        request: &VisibilityRequest,
        mut blend: impl FnMut(&mut Encoder, &TransparentBlocks) -> Result<()>,
    ) -> Result<()> {
        let list = &request.scene.transparent;
        let Some(buffers) = &request.targets.transparent else {
            return Ok(());
        };
        for part in list.parts() {
            let blocks = TransparentBlocks::empty(encoder, &buffers.blocks, request, part.record);
            let phases = [Phase::everything(request.culled)];
            encoder.with_features(abi::FEATURE_TO_LAYERS, |encoder| {
                self.draw_part(encoder, request, list, &part, &phases)
            })?;
            // Neither reads what the other writes, so they need no barrier between them.
            encoder.pass(c"blending", |encoder| {
                blend(encoder, &blocks)?;
                blocks.dispatch(encoder, &RESOLVE_TRANSPARENT)
            })?;
        }
        Ok(())
    }

    /// Counts the opaque surfaces along each pixel's ray, hidden or not.
    pub fn count_surfaces(
        &mut self,
        encoder: &mut Encoder,
        request: &VisibilityRequest,
    ) -> Result<()> {
        encoder.commands.fill(&request.targets.surface_counts, 0);
        encoder.commands.barrier();
        let list = &request.scene.opaque;
        for part in list.parts() {
            encoder.with_features(abi::FEATURE_TO_COUNTS, |encoder| {
                self.draw_part(encoder, request, list, &part, &Phase::without_depth())
            })?;
        }
        Ok(())
    }

    fn draw_part(
        &mut self,
        encoder: &mut Encoder,
        request: &VisibilityRequest,
        list: &DrawList,
        part: &Part,
        phases: &[Phase],
    ) -> Result<()> {
        let wanted = u64::from(list.cluster_instance_count) * u64::from(request.view_count());
        let capacity = self.rasterizer.reserve(encoder, wanted)?;
        let batches = list.batches(part, capacity / request.view_count());
        let draw = Draw {
            request,
            list: part.record,
            batches: &batches,
        };
        // Counts have no ranks to settle.
        if encoder.device().atomics64 || encoder.features & abi::FEATURE_TO_COUNTS != 0 {
            return self.draw_round(encoder, &draw, phases, abi::ROUND_KEY);
        }
        self.draw_round(encoder, &draw, phases, abi::ROUND_DEPTH)?;
        // All depths are now known, so the ranks need only the clusters that show.
        self.draw_round(encoder, &draw, &[Phase::covering(phases)], abi::ROUND_RANK)
    }

    fn draw_round(
        &mut self,
        encoder: &mut Encoder,
        draw: &Draw,
        phases: &[Phase],
        round: u32,
    ) -> Result<()> {
        let request = draw.request;
        let is_transparent = encoder.features & abi::FEATURE_TO_LAYERS != 0;
        let has_both_kinds = request.scene.features & abi::FEATURE_TRANSPARENCY != 0;
        let other_kind = abi::flags([
            (abi::CULL_OPAQUE, is_transparent),
            (abi::CULL_TRANSPARENT, has_both_kinds && !is_transparent),
        ]);
        for phase in phases {
            let tests_depth = phase.tests & abi::CULL_BY_DEPTH != 0;
            // Transparent surfaces add no occluders, and an earlier pyramid only hides less.
            if tests_depth && !(is_transparent && self.has_pyramid) {
                build_pyramid(encoder, request)?;
                self.has_pyramid = true;
            }
            for (index, batch) in draw.batches.iter().enumerate() {
                if index % BATCHES_PER_SUBMISSION == BATCHES_PER_SUBMISSION - 1 {
                    encoder.split()?;
                }
                let mut work = self.rasterizer.begin_work(encoder);
                work.has_pyramid = tests_depth;
                let groups = batch.len() as u32;
                let threads_per_group =
                    threads_per_group(encoder.device(), groups * request.view_count());
                let constants = CullConstants {
                    area: area_record(request.area),
                    lists: work.lists,
                    list: draw.list,
                    history: self.history.address(),
                    last_frame: self.history.last_frame,
                    threads_per_group,
                    first_group_instance: batch.start,
                    group_instance_count: groups,
                    tests: phase.tests | other_kind,
                    least_size: phase.sizes.start,
                    size_limit: phase.sizes.end,
                    unused: 0,
                };
                let workgroups = [
                    (groups * threads_per_group).div_ceil(64),
                    request.view_count(),
                    1,
                ];
                encoder.pass(c"culling", |encoder| {
                    encoder.dispatch(&CULL, &constants, workgroups)
                })?;
                for step in self
                    .rasterizer
                    .steps(&work, request.size(), request.area, round)
                {
                    encoder.pass(step.name, step.record)?;
                }
            }
            let is_to_keys =
                encoder.features & (abi::FEATURE_TO_LAYERS | abi::FEATURE_TO_COUNTS) == 0;
            if encoder.features & abi::FEATURE_POINTS != 0 && is_to_keys {
                widen_points(encoder, request)?;
            }
        }
        Ok(())
    }

    fn resolve(
        &self,
        encoder: &mut Encoder,
        request: &VisibilityRequest,
        list: DrawListRecord,
        is_first: bool,
        is_last: bool,
    ) -> Result<()> {
        let constants = ResolveConstants {
            area: area_record(request.area),
            list,
            history: self.history.address(),
            this_frame: self.history.this_frame,
            is_first: is_first.into(),
            is_last: is_last.into(),
            unused: 0,
        };
        let workgroups = workgroups(request.area, [16, 8], request.view_count());
        encoder.pass(c"resolve", |encoder| {
            encoder.dispatch(&RESOLVE, &constants, workgroups)
        })
    }
}

/// One part of a draw list, for one request.
struct Draw<'a> {
    request: &'a VisibilityRequest<'a>,
    list: DrawListRecord,
    batches: &'a [Batch],
}

/// Enough to give a GPU about a quarter of a million threads. A software device has few, and would only repeat tests.
fn threads_per_group(device: &Device, groups: u32) -> u32 {
    let affordable = if device.is_tuned_for_software() {
        1
    } else {
        (1 << 18) / groups
    };
    1 << affordable.clamp(1, abi::GROUP_SIZE).ilog2()
}

fn clear_points(encoder: &Encoder, request: &VisibilityRequest) {
    if let Some(point_keys) = &request.targets.point_keys {
        encoder.commands.fill(point_keys, 0);
    }
}

fn widen_points(encoder: &mut Encoder, request: &VisibilityRequest) -> Result<()> {
    let constants = AreaConstants {
        area: area_record(request.area),
    };
    let workgroups = workgroups(request.area, [16, 8], request.view_count());
    encoder.pass(c"points", |encoder| {
        encoder.dispatch(&POINTS, &constants, workgroups)
    })
}

fn build_pyramid(encoder: &mut Encoder, request: &VisibilityRequest) -> Result<()> {
    let area = area_record(request.area);
    let [left, top, right, bottom] = area.map(|pixel| pixel as u32 / abi::PYRAMID_TILE);
    let tiles = [right - left + 1, bottom - top + 1, request.view_count()];
    encoder.pass(c"depth pyramid", |encoder| {
        encoder.dispatch(&PYRAMID, &AreaConstants { area }, tiles)
    })
}

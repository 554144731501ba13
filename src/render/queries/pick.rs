//! A whole pick: cull to the pixel, then draw the candidates in the picking core's pass, as any renderer would.

use std::slice;

use ash::vk;

use super::candidates::{self, Candidates, ElementRange};
use super::moving::{MovingCuller, MovingLists};
use super::ranked_draws::RankedDraws;
use crate::pick::{Request, Ticket};
use crate::query::{Filter, Pixel};
use crate::render::abi::COVERAGE_FEATURES;
use crate::render::context::Context;
use crate::render::encoder::Encoder;
use crate::render::gpu_scene::GpuScene;
use crate::render::pipelines::{Graphics, Shader, module};
use crate::render::{FrameInputs, Result};
use crate::scene::{Entry, Scene};

static PICK: Shader = Shader::graphics(
    Graphics {
        vertex: module!("pick.vert"),
        topology: vk::PrimitiveTopology::POINT_LIST,
        attachments: None,
    },
    module!("pick.frag", atomic64),
    COVERAGE_FEATURES,
);

/// How many picks go into one submission, so that the GPU starts on a batch while the CPU records the rest.
const PICKS_PER_SUBMISSION: usize = 128;
/// Drivers reset a GPU whose submission takes seconds.
const UNCULLED_CLUSTERS_PER_SUBMISSION: u64 = 1 << 18;

#[derive(Default)]
pub(in crate::render) struct PickPass {
    moving: MovingCuller,
}

/// What some picks have in common.
#[derive(Clone, Copy)]
struct Shared<'a> {
    inputs: FrameInputs<'a>,
    scene: &'a GpuScene,
    filter: &'a Filter,
}

impl PickPass {
    /// Submits picks, each of one pixel, and returns the ticket and the submission of each.
    pub fn submit(
        &mut self,
        context: &mut Context,
        scene: &GpuScene,
        inputs: FrameInputs,
        filter: &Filter,
        culled: bool,
        requests: &[Request],
    ) -> Result<Vec<(Ticket, u64)>> {
        let at_once = match culled {
            true => PICKS_PER_SUBMISSION,
            false => {
                (UNCULLED_CLUSTERS_PER_SUBMISSION / scene.cluster_instance_count().max(1)) as usize
            }
        };
        let at_once = at_once.clamp(1, PICKS_PER_SUBMISSION);
        let pixels: Vec<Pixel> = requests
            .iter()
            .map(|request| request.area().min())
            .collect();
        let batches: Vec<&[Pixel]> = pixels.chunks(at_once).collect();

        let mut tickets = Vec::with_capacity(requests.len());
        let mut submit_batch = |index: usize, candidates: Option<&Candidates>| {
            for &request in &requests[index * at_once..][..batches[index].len()] {
                tickets.push((context.open_ticket(request)?, context.queue.submitted() + 1));
            }
            self.submit_open_tickets(
                context,
                Shared {
                    inputs,
                    scene,
                    filter,
                },
                batches[index],
                candidates,
            )
        };
        if culled {
            Candidates::in_turn(inputs, filter, &batches, |index, candidates| {
                submit_batch(index, Some(candidates))
            })?;
        } else {
            (0..batches.len()).try_for_each(|index| submit_batch(index, None))?;
        }
        Ok(tickets)
    }

    /// Without candidates, each ticket draws the whole scene.
    fn submit_open_tickets(
        &mut self,
        context: &mut Context,
        shared: Shared,
        pixels: &[Pixel],
        candidates: Option<&Candidates>,
    ) -> Result<()> {
        let Shared {
            inputs,
            scene,
            filter,
        } = shared;
        let mut encoder = Encoder::begin(context)?;
        encoder.bind_uniforms(scene.uniforms(
            encoder.device(),
            inputs,
            slice::from_ref(inputs.view),
            Some(filter),
        )?)?;
        let moving = match scene
            .gpu_transforms
            .as_ref()
            .filter(|_| candidates.is_some())
        {
            Some(transforms) => {
                Some(
                    self.moving
                        .record(&mut encoder, transforms, inputs, pixels)?,
                )
            }
            None => None,
        };

        // The core orders its own rounds. Work that follows a pick opens with a barrier, so none is needed here.
        encoder.commands.begin_label(c"pick");
        encoder.bind_graphics(&PICK)?;
        encoder.record_picks(inputs.view.size(), None, |commands, call| {
            let mut draws = RankedDraws::new(commands, pixels[call.index]);
            match candidates {
                Some(candidates) => draw_candidates(
                    &mut draws,
                    candidates.of_pixel(call.index),
                    moving.as_ref(),
                    call.index,
                ),
                None => draw_everything(&mut draws, inputs.scene),
            }
        })?;
        encoder.commands.end_label();
        encoder.submit().map(drop)
    }
}

/// In draw order: the moving objects' slots lie among the others.
fn draw_candidates(
    draws: &mut RankedDraws,
    ranges: &[ElementRange],
    moving: Option<&MovingLists>,
    index: usize,
) {
    let first_moving = moving.map_or(u32::MAX, |lists| lists.transforms.slots.start);
    let (before, after) = ranges.split_at(ranges.partition_point(|(slot, _)| *slot < first_moving));
    for (slot, elements) in before {
        draws.draw(*slot..slot + 1, elements.clone());
    }
    if let Some(lists) = moving {
        lists.draw(draws, index);
    }
    for (slot, elements) in after {
        draws.draw(*slot..slot + 1, elements.clone());
    }
}

fn draw_everything(draws: &mut RankedDraws, scene: &Scene) {
    let mesh_of = |entry: &Entry| entry.live().map(|object| object.mesh);
    let mut slots = 0..0;
    for run in scene
        .objects
        .entries
        .chunk_by(|a, b| mesh_of(a) == mesh_of(b))
    {
        slots = slots.end..slots.end + run.len() as u32;
        let clusters = mesh_of(&run[0]).map_or(0, |mesh| scene.meshes[mesh].clusters.len());
        if clusters > 0 {
            let elements = candidates::element_indices(scene, slots.start, 0..clusters as u32);
            draws.draw(slots.clone(), elements);
        }
    }
}

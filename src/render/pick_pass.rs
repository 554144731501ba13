//! A whole pick: cull to the pixel, then draw the survivors in the picking core's pass, as any renderer would.

use rayon::prelude::*;

use super::flock::WalkerLists;
use super::records::{FrameRecord, draw};
use super::runs::{Drawer, addresses};
use super::shaders::Shader;
use super::sieve::Surfaces;
use super::targets::Targets;
use super::{Renderer, Result, Stage};
use crate::gpu::{Commands, viewport};
use crate::pick::{self, DebugAttachment, Pass, Request, Status, Ticket};
use crate::query::{Filter, Rect};
use crate::spatial::Candidate;

/// What may cover each of some small areas.
pub(super) struct Survivors {
    candidates: Vec<Vec<Candidate>>,
    walkers: Option<WalkerLists>,
}

impl Survivors {
    /// Draws one area's survivors of the given classes, in draw order.
    pub fn draw(&self, commands: &Commands, stage: Stage, area: usize, classes: u32) {
        let draw_candidates = |drawer: &mut Drawer, candidates: &[Candidate]| {
            for Candidate { slot, clusters } in candidates {
                let mesh = &stage.scene.meshes[stage.scene.objects.entries[*slot as usize].object.mesh.index()];
                drawer.draw(*slot..slot + 1, addresses(mesh, clusters.clone()));
            }
        };
        let (mut drawer, candidates) = (Drawer::new(commands, classes), &self.candidates[area]);
        let Some(walkers) = &self.walkers else { return draw_candidates(&mut drawer, candidates) };
        let (before, after) =
            candidates.split_at(candidates.partition_point(|candidate| candidate.slot < walkers.slots.start));
        draw_candidates(&mut drawer, before);
        walkers.draw(commands, &mut drawer, area, classes);
        draw_candidates(&mut drawer, after);
    }
}

/// The CPU's half of culling, for the objects whose bounds it knows.
pub(crate) fn cull(stage: Stage, filter: &Filter, areas: &[Rect]) -> Vec<Vec<Candidate>> {
    let cull = |area: &Rect| {
        let mut candidates = Vec::with_capacity(16);
        if area.intersection(stage.view.rect()).is_some() {
            stage.spatial.cull(stage.scene, stage.view, *area, filter, &mut candidates);
        }
        candidates
    };
    if areas.len() < 64 {
        areas.iter().map(cull).collect()
    } else {
        areas.par_iter().with_min_len(16).map(cull).collect()
    }
}

/// How many picks go into one submission, so that the GPU starts on a batch while the CPU records the rest.
const PICKS_PER_SUBMISSION: usize = 128;
/// Drivers reset a GPU whose submission takes seconds.
const UNCULLED_TASKS_PER_SUBMISSION: usize = 1 << 18;

impl Renderer {
    /// Submits picks, each of one pixel, and returns their tickets.
    pub fn pick(&mut self, stage: Stage, filter: &Filter, culled: bool, requests: &[Request]) -> Result<Vec<Ticket>> {
        let pipeline = self.shaders.get(Shader::Pick)?;
        let areas: Vec<Rect> = requests.iter().map(Request::area).collect();
        let mut candidates = if culled { cull(stage, filter, &areas) } else { Vec::new() }.into_iter();
        let mut tickets = Vec::with_capacity(requests.len());
        let tasks = self.mirror.opaque.task_count as usize + self.mirror.glass.task_count as usize;
        let at_once = if culled { usize::MAX } else { UNCULLED_TASKS_PER_SUBMISSION / tasks.max(1) };
        let at_once = at_once.clamp(1, PICKS_PER_SUBMISSION);
        for (requests, areas) in requests.chunks(at_once).zip(areas.chunks(at_once)) {
            for &request in requests {
                tickets.push(self.open_ticket(request)?);
            }
            let commands = self.queue.begin()?;
            let frame = self.frame_record(stage, Some(filter))?;
            self.bind_frame(&commands, &frame)?;
            let candidates = candidates.by_ref().take(areas.len()).collect();
            let survivors = culled.then(|| self.survivors(&commands, stage, &frame, areas, candidates)).transpose()?;

            commands.bind(&pipeline);
            let pass = Pass::new(commands.serial, viewport(stage.view.size()), self.shaders.layout.raw);
            let draw = |call: &pick::Draw| match &survivors {
                Some(survivors) => survivors.draw(&commands, stage, call.index, draw::OPAQUE | draw::GLASS),
                None => [&self.mirror.opaque, &self.mirror.glass].into_iter().for_each(|runs| runs.draw_all(&commands)),
            };
            // SAFETY: the commands are outside a pass and are submitted next; the layout is the pipeline's.
            unsafe { self.picker.record(commands.raw, &pass, draw) }?;
            self.queue.submit(commands)?;
        }
        Ok(tickets)
    }

    /// Adds the GPU's half of culling, for the walkers whose positions only it knows.
    pub(super) fn survivors(
        &mut self,
        commands: &Commands,
        stage: Stage,
        frame: &FrameRecord,
        areas: &[Rect],
        candidates: Vec<Vec<Candidate>>,
    ) -> Result<Survivors> {
        Ok(Survivors { candidates, walkers: self.cull_walkers(commands, stage, frame, areas)? })
    }

    fn open_ticket(&mut self, request: Request) -> Result<Ticket> {
        match self.picker.request(request) {
            Err(pick::Error::BufferFull { bytes }) => {
                self.wait(self.queue.submitted())?;
                // SAFETY: the GPU is idle, nothing is being recorded, and the allocator is the picker's own.
                unsafe { self.picker.grow(&mut self.device.allocator(), bytes.max(8 << 20)) }?;
                Ok(self.picker.request(request)?)
            }
            opened => Ok(opened?),
        }
    }

    /// Ends a ticket whose submission has finished.
    pub fn pick_result(&mut self, ticket: Ticket) -> Status {
        self.picker.poll(ticket)
    }

    /// Runs the pick pass over the whole image, on the main pass's draw list, into its debug attachment.
    pub(super) fn draw_debug_ids(&mut self, commands: &Commands, targets: &Targets, stage: Stage) -> Result<()> {
        let frame = self.frame_record(stage, Some(&Filter::default()))?;
        self.bind_frame(commands, &frame)?;
        if self.contents.debug.replace(*stage.view) == Some(*stage.view) {
            return Ok(());
        }

        let (ids, depth) = targets.debug.as_ref().expect("the targets were made with the attachment");
        let pass = Pass::new(commands.serial, viewport(stage.view.size()), self.shaders.layout.raw);
        for class in [draw::OPAQUE, draw::GLASS] {
            let surfaces =
                Surfaces { shader: Shader::PickDebug, class, area: stage.view.rect(), clear: class == draw::OPAQUE };
            self.draw_surfaces(commands, surfaces, &mut |renderer, clear, draw| {
                let pass = pass.debug(DebugAttachment::new(ids.view, depth.view).keep_contents(!clear));
                let runs = renderer.mirror.runs(class);
                // SAFETY: the commands are outside a pass, the layout is the pipeline's, and the images fit the view.
                unsafe { renderer.picker.record(commands.raw, &pass, |_| draw(runs)) }?;
                renderer.mark(commands, "ID view");
                Ok(())
            })?;
        }
        Ok(())
    }
}

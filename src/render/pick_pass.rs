//! A whole pick: cull to the pixel, then draw the survivors in the picking core's pass, as any renderer would.

use super::drawer::Drawer;
use super::records::draw;
use super::shaders::Shader;
use super::sieve::Surfaces;
use super::survivors::Candidates;
use super::targets::Targets;
use super::{Renderer, Result, Stage};
use crate::gpu::{Commands, viewport};
use crate::pick::{self, DebugAttachment, Pass, Request, Status, Ticket};
use crate::query::{Filter, Rect};

/// How many picks go into one submission, so that the GPU starts on a batch while the CPU records the rest.
const PICKS_PER_SUBMISSION: usize = 128;
/// Drivers reset a GPU whose submission takes seconds.
const UNCULLED_TASKS_PER_SUBMISSION: usize = 1 << 18;

impl Renderer {
    /// Submits picks, each of one pixel, and returns the ticket and the submission of each.
    pub fn pick(
        &mut self,
        stage: Stage,
        filter: &Filter,
        culled: bool,
        requests: &[Request],
    ) -> Result<Vec<(Ticket, u64)>> {
        let mut tickets = Vec::with_capacity(requests.len());
        let mut submit =
            |renderer: &mut Self, requests: &[Request], candidates: Option<&Candidates>| {
                for &request in requests {
                    tickets.push((
                        renderer.open_ticket(request)?,
                        renderer.queue.submitted() + 1,
                    ));
                }
                renderer.submit_picks(stage, filter, candidates)
            };
        if culled {
            let areas: Vec<Rect> = requests.iter().map(Request::area).collect();
            let mut requests = requests.chunks(PICKS_PER_SUBMISSION);
            Candidates::in_turn(
                stage,
                filter,
                areas.chunks(PICKS_PER_SUBMISSION),
                |candidates| submit(self, requests.next().unwrap_or_default(), Some(candidates)),
            )?;
        } else {
            let tasks =
                self.mirror.opaque.task_count as usize + self.mirror.glass.task_count as usize;
            let at_once =
                (UNCULLED_TASKS_PER_SUBMISSION / tasks.max(1)).clamp(1, PICKS_PER_SUBMISSION);
            requests
                .chunks(at_once)
                .try_for_each(|requests| submit(self, requests, None))?;
        }
        Ok(tickets)
    }

    /// Submits the open tickets. Without candidates, each draws the whole scene.
    fn submit_picks(
        &mut self,
        stage: Stage,
        filter: &Filter,
        candidates: Option<&Candidates>,
    ) -> Result<()> {
        let (pipeline, commands) = (self.shaders.get(Shader::Pick)?, self.queue.begin()?);
        let frame = self.frame_record(stage, Some(filter))?;
        self.bind_frame(&commands, &frame)?;
        let survivors = candidates
            .map(|candidates| self.survivors(&commands, stage, &frame, candidates))
            .transpose()?;

        commands.bind(&pipeline);
        let pass = Pass::new(
            commands.serial,
            viewport(stage.view.size()),
            self.shaders.layout.raw,
        );
        let mut drawer = Drawer::with_stride(
            &commands,
            draw::OPAQUE | draw::GLASS,
            self.mirror.rank_stride(stage.scene),
        );
        let draw = |call: &pick::Draw| match &survivors {
            Some(survivors) => survivors.draw(&mut drawer, call.index),
            None => [&self.mirror.opaque, &self.mirror.glass]
                .into_iter()
                .for_each(|runs| runs.draw_all(&commands)),
        };
        // SAFETY: the commands are outside a pass and are submitted next; the layout is the pipeline's.
        unsafe { self.picker.record(commands.raw, &pass, draw) }?;
        self.queue.submit(commands)?;
        Ok(())
    }

    fn open_ticket(&mut self, request: Request) -> Result<Ticket> {
        match self.picker.request(request) {
            Err(pick::Error::BufferFull { bytes }) => {
                self.wait(self.queue.submitted())?;
                // SAFETY: the GPU is idle, nothing is being recorded, and the allocator is the picker's own.
                unsafe {
                    self.picker
                        .grow(&mut self.device.allocator(), bytes.max(8 << 20))
                }?;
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
    pub(super) fn draw_debug_ids(
        &mut self,
        commands: &Commands,
        targets: &Targets,
        stage: Stage,
    ) -> Result<()> {
        let frame = self.frame_record(stage, Some(&Filter::default()))?;
        self.bind_frame(commands, &frame)?;
        if self.contents.debug.replace(*stage.view) == Some(*stage.view) {
            return Ok(());
        }

        let (ids, depth) = targets
            .debug
            .as_ref()
            .expect("the targets were made with the attachment");
        let pass = Pass::new(
            commands.serial,
            viewport(stage.view.size()),
            self.shaders.layout.raw,
        );
        for class in [draw::OPAQUE, draw::GLASS] {
            let surfaces = Surfaces {
                shader: Shader::PickDebug,
                class,
                area: stage.view.rect(),
                clear: class == draw::OPAQUE,
            };
            self.draw_surfaces(commands, surfaces, &mut |renderer, clear, draw| {
                let pass =
                    pass.debug(DebugAttachment::new(ids.view, depth.view).keep_contents(!clear));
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

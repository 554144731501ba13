//! Queries that never wait: each returns a ticket, and every ticket ends.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};

use super::decode::QuerySnapshot;
use super::error::check;
use super::jobs::{self, Overflow, PendingQuery};
use super::selection::{Awaited, Found, Selection};
use super::{Engine, Error};
use crate::pick;
use crate::query::{Answer, Level, ObjectId, Query, SelectMode};
use crate::render::{self, Failure, Highlights, MAX_TICKETS, Renderer, Source};
use crate::scene::{Scene, View};

/// Stands for a [request](Engine::request) until it is answered. Later requests have greater tickets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(u64);

/// What a request's result does to the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Highlight {
    /// Nothing.
    #[default]
    None,
    /// Its best hit becomes the hovered object.
    Hover,
    /// Its best hit, or a region's objects, change the selection.
    Select(SelectMode),
}

/// An answer, with the view and the time that it was asked in.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reply {
    /// What was found.
    pub answer: Answer,
    /// The camera and the image's size.
    pub view: View,
    /// The scene's time.
    pub time: Option<f64>,
}

/// Where a ticket stands. `Done` and `Failed` end it.
#[derive(Debug)]
#[expect(
    clippy::large_enum_variant,
    reason = "it is returned and matched, never stored"
)]
pub enum Status {
    /// The GPU has not got to it yet.
    Pending,
    /// It is answered, perhaps with a miss.
    Done(Reply),
    /// It will never be answered.
    Failed(Error),
}

struct Running {
    ticket: Ticket,
    query: Query,
    highlight: Highlight,
    snapshot: QuerySnapshot,
    job: PendingQuery,
    is_cancelled: bool,
}

#[derive(Default)]
pub(super) struct Requests {
    /// Oldest first.
    running: VecDeque<Running>,
    unclaimed: HashMap<Ticket, Result<Reply, Error>>,
}

impl Requests {
    fn issue(&mut self, query: &Query, highlight: Highlight, selection: &mut Selection) -> Ticket {
        /// Shared by all engines, so that none mistakes another's ticket for its own.
        static ISSUED: AtomicU64 = AtomicU64::new(1);
        let ticket = Ticket(ISSUED.fetch_add(1, Ordering::Relaxed));
        let awaited = Awaited {
            ticket,
            is_of_elements: query.level != Level::Object,
        };
        match highlight {
            Highlight::None => {}
            Highlight::Hover => selection.await_hover(awaited),
            Highlight::Select(mode) => selection.await_edit(mode, awaited),
        }
        ticket
    }

    fn issue_answered(
        &mut self,
        query: &Query,
        highlight: Highlight,
        reply: Reply,
        selection: &mut Selection,
    ) -> Ticket {
        let ticket = self.issue(query, highlight, selection);
        self.end(ticket, query.level, highlight, Ok(reply), selection, |_| {
            true
        });
        ticket
    }

    /// `remains` tells whether an object that was found is still in the scene.
    fn end(
        &mut self,
        ticket: Ticket,
        level: Level,
        highlight: Highlight,
        result: Result<Reply, Error>,
        selection: &mut Selection,
        remains: impl Fn(ObjectId) -> bool,
    ) {
        let found = || {
            let answer = &result.as_ref().ok()?.answer;
            if level != Level::Object {
                let mut elements = answer.elements.clone();
                elements.retain_objects(&remains);
                return Some(Found::Elements(elements));
            }
            let best = answer
                .objects
                .iter()
                .take(if answer.at.is_some() { 1 } else { usize::MAX });
            Some(Found::Objects(
                best.copied().filter(|&id| remains(id)).collect(),
            ))
        };
        match highlight {
            Highlight::None => {}
            Highlight::Hover => selection.answer_hover(ticket, found()),
            Highlight::Select(_) => selection.answer_edit(ticket, found()),
        }
        self.unclaimed.insert(ticket, result);
    }

    fn find(&self, ticket: Ticket) -> Option<&Running> {
        self.running
            .binary_search_by_key(&ticket, |running| running.ticket)
            .ok()
            .map(|index| &self.running[index])
    }

    /// As [`find`](Self::find), unless the caller has given it up.
    fn awaited(&self, ticket: Ticket) -> Option<&Running> {
        self.find(ticket).filter(|running| !running.is_cancelled)
    }

    fn cancel(&mut self, ticket: Ticket) {
        self.unclaimed.remove(&ticket);
        let found = self
            .running
            .binary_search_by_key(&ticket, |running| running.ticket);
        if let Ok(index) = found {
            self.running[index].is_cancelled = true;
        }
    }

    /// That of the oldest request whose result is still to be read.
    pub fn oldest_submission(&self) -> u64 {
        self.running
            .front()
            .map_or(u64::MAX, |running| running.snapshot.submission)
    }

    /// Answers the requests that the GPU has finished.
    pub fn collect(
        &mut self,
        renderer: &mut Renderer,
        scene: &Scene,
        selection: &mut Selection,
    ) -> render::Result<()> {
        let finished = renderer.poll()?;
        while let Some(Running {
            ticket,
            query,
            highlight,
            snapshot,
            job,
            is_cancelled,
        }) = self
            .running
            .pop_front_if(|running| running.snapshot.submission <= finished)
        {
            let result = if snapshot.scene_identity == scene.identity.0 {
                snapshot
                    .answer(renderer, scene, &query, &job)
                    .map_err(Error::from)
            } else {
                if let PendingQuery::Pick { ticket, .. } = job {
                    renderer.pick_result(ticket);
                }
                Err(Error::Unsupported(
                    "the scene was swapped while the query was under way: use Engine::set_scene"
                        .into(),
                ))
            };
            self.end(
                ticket,
                query.level,
                highlight,
                result.map(|answer| Reply {
                    answer,
                    view: snapshot.view,
                    time: snapshot.time,
                }),
                selection,
                |id| scene.objects.survivor(id, snapshot.removals).is_some(),
            );
            if is_cancelled {
                self.unclaimed.remove(&ticket);
            }
        }
        renderer.forget_meshes_before(self.oldest_submission());
        Ok(())
    }

    pub fn fail_all(&mut self, failure: &Failure, selection: &mut Selection) {
        while let Some(running) = self.running.pop_front() {
            self.end(
                running.ticket,
                running.query.level,
                running.highlight,
                Err(failure.clone().into()),
                selection,
                |_| false,
            );
            if running.is_cancelled {
                self.unclaimed.remove(&running.ticket);
            }
        }
    }

    pub fn highlights<'a>(&self, selection: &'a Selection, scene: &Scene) -> Highlights<'a> {
        selection.highlights(|ticket| {
            let running = self.find(ticket)?;
            // A region's bits name slots, which a removal may have passed on.
            let same_slots = running.snapshot.removals == scene.objects.removals;
            running
                .job
                .source()
                .filter(|source| same_slots || !matches!(source, Source::Bits(..)))
        })
    }
}

impl Engine {
    /// Starts a query in the current view and scene, without waiting for the GPU. Its answer is kept until
    /// the ticket is [polled](Self::poll) or [cancelled](Self::cancel).
    ///
    /// With the default method, the very next frame shows the `highlight` straight from the GPU's result.
    /// [`selection`](Self::selection) and [`hovered`](Self::hovered) follow when the answer reaches the CPU.
    ///
    /// ```
    /// use vkpick::{Engine, Highlight, Query, SelectMode, Status};
    /// # use vkpick::{glam::Vec3, scene::{Object, Primitive, Scene}};
    /// # let mut scene = Scene::new();
    /// # let mesh = scene.add_mesh(Primitive::triangles(vec![Vec3::NEG_X, Vec3::X, Vec3::Y], vec![0, 1, 2]))?;
    /// # scene.add(Object::new(mesh))?;
    /// let mut engine = Engine::new(scene);
    /// engine.set_size([160, 90])?;
    /// let click = engine.request(&Query::pixel((80, 45)), Highlight::Select(SelectMode::Replace))?;
    /// let reply = loop {
    ///     engine.draw()?;
    ///     match engine.poll(click) {
    ///         Status::Pending => continue,
    ///         Status::Done(reply) => break reply,
    ///         Status::Failed(error) => return Err(error),
    ///     }
    /// };
    /// assert_eq!(engine.selection(), [reply.answer.hits[0].id]);
    /// # Ok::<(), vkpick::Error>(())
    /// ```
    pub fn request(&mut self, query: &Query, highlight: Highlight) -> Result<Ticket, Error> {
        check(query)?;
        if query.method.runs_on_cpu() {
            let answer = self.ray_caster()?.answer(query);
            let reply = Reply {
                answer,
                view: self.viewport.view,
                time: self.scene.time(),
            };
            return Ok(self
                .requests
                .issue_answered(query, highlight, reply, &mut self.selection));
        }
        self.check_geometry(query)?;
        self.on_gpu(|gpu| {
            if gpu.requests.running.len() >= MAX_TICKETS {
                gpu.renderer.wait(gpu.renderer.submitted())?;
                gpu.requests
                    .collect(gpu.renderer, gpu.inputs.scene, gpu.selection)?;
            }
            let job = jobs::submit(
                gpu.renderer,
                gpu.inputs,
                std::slice::from_ref(query),
                Overflow::Final,
            )?
            .remove(0);
            let snapshot = QuerySnapshot::now(gpu.renderer, gpu.inputs);
            if let PendingQuery::Known(answer) = job {
                let reply = Reply {
                    answer,
                    view: snapshot.view,
                    time: snapshot.time,
                };
                return Ok(gpu
                    .requests
                    .issue_answered(query, highlight, reply, gpu.selection));
            }
            let ticket = gpu.requests.issue(query, highlight, gpu.selection);
            gpu.requests.running.push_back(Running {
                ticket,
                query: query.clone(),
                highlight,
                snapshot,
                job,
                is_cancelled: false,
            });
            Ok(ticket)
        })
    }

    /// A request's result if it is ready. It never waits, and needs no frame to be drawn.
    pub fn poll(&mut self, ticket: Ticket) -> Status {
        self.collect(None);
        match self.requests.unclaimed.remove(&ticket) {
            Some(Ok(reply)) => Status::Done(reply),
            Some(Err(error)) => Status::Failed(error),
            None if self.requests.awaited(ticket).is_some() => Status::Pending,
            None => Status::Failed(pick::Error::UnknownTicket.into()),
        }
    }

    /// Waits for a request's result.
    pub fn wait(&mut self, ticket: Ticket) -> Result<Reply, Error> {
        self.collect(
            self.requests
                .awaited(ticket)
                .map(|running| running.snapshot.submission),
        );
        self.requests
            .unclaimed
            .remove(&ticket)
            .unwrap_or(Err(pick::Error::UnknownTicket.into()))
    }

    /// Ends a ticket whose answer is not wanted, and frees it. Its highlight still takes effect, so a hover that is only
    /// to be shown can be cancelled at once. A ticket that has already ended is ignored.
    pub fn cancel(&mut self, ticket: Ticket) {
        self.requests.cancel(ticket);
        self.collect(None);
    }

    /// Answers every request that is under way.
    pub(super) fn settle(&mut self) {
        self.collect(
            self.requests
                .running
                .back()
                .map(|running| running.snapshot.submission),
        );
    }

    /// Answers what has finished, after waiting for a submission if one is given. A failure ends every ticket.
    fn collect(&mut self, awaited: Option<u64>) {
        self.notice_new_scene();
        let Some(renderer) = self
            .renderer
            .as_mut()
            .filter(|_| !self.requests.running.is_empty())
        else {
            return;
        };
        let waited = awaited.map_or(Ok(()), |serial| renderer.wait(serial));
        if let Err(failure) = waited.and_then(|()| {
            self.requests
                .collect(renderer, &self.scene, &mut self.selection)
        }) {
            self.close(&failure);
        }
    }
}

//! Requests whose answers are taken in the order in which they were made.

use std::collections::VecDeque;

use super::{Engine, Error, Highlight, Reply, Status, Ticket};
use crate::query::Query;
use crate::scene::View;

const MOST_ATTEMPTS: u32 = 4;

/// Hands out the answers to [requests](Engine::request) in order, each with a tag that says what it was for.
///
/// If the device is lost or runs out of memory, the call that finds out returns the error. The requests then stay in
/// the queue, and are asked again in the view and at the time that they were made in, up to four times in all. After
/// any other error, the request is dropped.
///
/// ```
/// use vkpick::{Engine, Highlight, PickQueue, Query, demo};
///
/// let mut engine = Engine::new(demo::teapots(1)?);
/// let mut picks = PickQueue::new();
/// picks.push(&mut engine, Query::pixel((640, 360)), Highlight::Hover, "hover")?;
/// picks.push(&mut engine, Query::pixel((0, 0)), Highlight::None, "click")?;
/// let mut tags = Vec::new();
/// while let Some(answered) = picks.wait(&mut engine) {
///     let (tag, _reply) = answered?;
///     tags.push(tag);
/// }
/// assert_eq!(tags, ["hover", "click"]);
/// # Ok::<(), vkpick::Error>(())
/// ```
#[derive(Debug)]
pub struct PickQueue<T> {
    /// A [`Pointer`](super::Pointer) also queues gestures that need no pick.
    entries: VecDeque<(T, Option<Pick>)>,
}

#[derive(Debug)]
struct Pick {
    query: Query,
    highlight: Highlight,
    view: View,
    time: Option<f64>,
    /// `None` until the engine has taken the request.
    ticket: Option<Ticket>,
    failures: u32,
}

impl Pick {
    fn submit(&mut self, engine: &mut Engine) -> Result<(), Error> {
        let view_now = *engine.view();
        let time_now = engine.scene().time();
        engine.set_view(self.view);
        engine.scene_mut().set_time(self.time);
        let requested = engine.request(&self.query, self.highlight);
        engine.set_view(view_now);
        engine.scene_mut().set_time(time_now);
        self.ticket = Some(requested?);
        Ok(())
    }
}

impl<T> Default for PickQueue<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> PickQueue<T> {
    /// An empty queue.
    pub fn new() -> Self {
        Self {
            entries: VecDeque::new(),
        }
    }

    /// Requests a pick in the current view.
    pub fn push(
        &mut self,
        engine: &mut Engine,
        query: Query,
        highlight: Highlight,
        tag: T,
    ) -> Result<(), Error> {
        let pick = Pick {
            query,
            highlight,
            view: *engine.view(),
            time: engine.scene().time(),
            ticket: None,
            failures: 0,
        };
        self.entries.push_back((tag, Some(pick)));
        self.submit(engine)
    }

    /// The oldest request's tag and reply, or `None` if it is not answered yet or there is none. It never waits.
    pub fn poll(&mut self, engine: &mut Engine) -> Option<Result<(T, Reply), Error>> {
        self.next(engine, Engine::poll).map(with_reply)
    }

    /// As [`poll`](Self::poll), but waits for the answer.
    pub fn wait(&mut self, engine: &mut Engine) -> Option<Result<(T, Reply), Error>> {
        let wait = |engine: &mut Engine, ticket| {
            engine
                .wait(ticket)
                .map_or_else(Status::Failed, Status::Done)
        };
        self.next(engine, wait).map(with_reply)
    }

    /// The tags of the requests that have not been handed out, oldest first.
    pub fn tags(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().map(|(tag, _)| tag)
    }

    /// Gives up every request.
    pub fn clear(&mut self, engine: &mut Engine) {
        self.cancel_tickets(engine);
        self.entries.clear();
    }

    pub(super) fn push_without_pick(&mut self, tag: T) {
        self.entries.push_back((tag, None));
    }

    /// The oldest entry, once `status` says that its pick has ended.
    pub(super) fn next(
        &mut self,
        engine: &mut Engine,
        status: impl FnOnce(&mut Engine, Ticket) -> Status,
    ) -> Option<Result<(T, Option<Reply>), Error>> {
        if let Err(error) = self.submit(engine) {
            return Some(Err(error));
        }
        let (_, pick) = self.entries.front()?;
        let ticket = pick.as_ref().and_then(|pick| pick.ticket);
        let reply = match ticket.map(|ticket| status(engine, ticket)) {
            None => None,
            Some(Status::Pending) => return None,
            Some(Status::Done(reply)) => Some(reply),
            Some(Status::Failed(error)) => {
                self.note_failure(engine, 0, &error);
                return Some(Err(error));
            }
        };
        self.entries.pop_front().map(|(tag, _)| Ok((tag, reply)))
    }

    /// Hands the engine each pick that has no ticket, up to the first that fails.
    fn submit(&mut self, engine: &mut Engine) -> Result<(), Error> {
        for index in 0..self.entries.len() {
            if let Some(pick) = &mut self.entries[index].1
                && pick.ticket.is_none()
                && let Err(error) = pick.submit(engine)
            {
                self.note_failure(engine, index, &error);
                return Err(error);
            }
        }
        Ok(())
    }

    fn note_failure(&mut self, engine: &mut Engine, index: usize, error: &Error) {
        if error.may_pass() {
            // The device took the other picks with it, which counts as this one failure.
            self.cancel_tickets(engine);
        }
        let pick = self.entries[index]
            .1
            .as_mut()
            .expect("only a pick can fail");
        pick.failures += 1;
        if !error.may_pass() || pick.failures >= MOST_ATTEMPTS {
            self.entries.remove(index);
        }
    }

    fn cancel_tickets(&mut self, engine: &mut Engine) {
        for (_, pick) in &mut self.entries {
            if let Some(ticket) = pick.as_mut().and_then(|pick| pick.ticket.take()) {
                engine.cancel(ticket);
            }
        }
    }
}

fn with_reply<T>(ended: Result<(T, Option<Reply>), Error>) -> Result<(T, Reply), Error> {
    ended.map(|(tag, reply)| (tag, reply.expect("every public entry has a pick")))
}

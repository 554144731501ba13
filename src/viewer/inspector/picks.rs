//! The picks in flight. They are requested and acted on in the order of the input, and a click that a lost device
//! swallows is asked again for the view that it was made in.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::bindings::Tool;
use super::session::Session;
use crate::scene::View;
use crate::viewer::recovery;
use crate::{
    Error, Highlight, Hit, Method, Pixel, Query, Region, Reply, SelectMode, Status, Ticket,
};

/// How far from a corner a measuring click may land, in logical pixels.
const MEASURE_RADIUS: f64 = 6.0;

const MAX_ATTEMPTS: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Purpose {
    Hover,
    Select {
        mode: SelectMode,
        sets_pivot: bool,
    },
    StepThrough,
    /// Lists what is behind a click.
    Stack,
    Measure,
}

struct Pick {
    purpose: Purpose,
    query: Query,
    view: View,
    time: Option<f64>,
    /// `None` until the engine has taken the request.
    ticket: Option<Ticket>,
    attempts: u32,
    made: Instant,
}

#[derive(Default)]
pub(super) struct Picks {
    queue: VecDeque<Pick>,
    /// What the latest hover asked about. One is in flight at a time, and the moves in between are skipped.
    hover_asked: Option<(Pixel, View, Option<f64>)>,
    /// What the latest finished hover found, and where.
    pub hovered: Option<(Pixel, Hit)>,
    /// Set when the engine's selection may differ from ours once the queue is empty.
    must_send_selection: bool,
    /// From the latest request to its result.
    pub latency: Option<Duration>,
}

impl Picks {
    /// How long the oldest pick has been in flight.
    pub fn waiting(&self) -> Option<Duration> {
        self.queue.front().map(|pick| pick.made.elapsed())
    }

    pub fn has_clicks(&self) -> bool {
        self.queue.iter().any(|pick| pick.purpose != Purpose::Hover)
    }

    /// Says that something else may now be under a resting pointer.
    pub fn look_again(&mut self) {
        self.hover_asked = None;
    }
}

impl Session {
    pub fn click(&mut self, at: Pixel, purpose: Purpose) {
        if purpose == Purpose::StepThrough {
            return self.ask(Query::pixel(at).all(), purpose);
        }
        self.ask(self.nearest(at), purpose);
        if self.has_ui && matches!(purpose, Purpose::Select { .. }) {
            self.ask(Query::pixel(at).all(), Purpose::Stack);
        }
    }

    pub fn select_region(&mut self, region: Region, mode: SelectMode) {
        let query = Query::region(region);
        let query = if self.x_ray { query.through() } else { query };
        self.ask(
            if self.enclosed {
                query.enclosed()
            } else {
                query
            },
            Purpose::Select {
                mode,
                sets_pivot: false,
            },
        );
    }

    fn nearest(&self, at: Pixel) -> Query {
        let measuring = (self.tool == Tool::Measure)
            .then_some(MEASURE_RADIUS * self.mouse.gestures.scale_factor);
        measuring
            .or(self.radius)
            .into_iter()
            .fold(Query::pixel(at), Query::radius)
    }

    /// What the chosen method cannot answer goes to the default one.
    fn ask(&mut self, query: Query, purpose: Purpose) {
        let chosen = query.clone().method(self.method);
        let query = if chosen.conflict().is_none() {
            chosen
        } else {
            query.method(Method::Ssbo)
        };
        let (view, time, made) = (*self.engine.view(), self.scene().time(), Instant::now());
        self.picks.queue.push_back(Pick {
            purpose,
            query,
            view,
            time,
            ticket: None,
            attempts: 0,
            made,
        });
        // A click's highlight is in the very next frame. Most hovers change nothing, so they need none.
        self.wishes.redraw |= purpose != Purpose::Hover;
        self.submit();
    }

    /// Hands the engine each pick that has no ticket, and stops at the first that must be tried again.
    fn submit(&mut self) {
        while let Some(index) = self
            .picks
            .queue
            .iter()
            .position(|pick| pick.ticket.is_none())
        {
            let pick = &mut self.picks.queue[index];
            let highlight = match pick.purpose {
                Purpose::Hover => Highlight::Hover,
                Purpose::Select { mode, .. } => Highlight::Select(mode),
                Purpose::StepThrough | Purpose::Stack | Purpose::Measure => Highlight::None,
            };
            let now = (*self.engine.view(), self.engine.scene().time());
            let pose = |engine: &mut crate::Engine, (view, time)| {
                engine.set_view(view);
                engine.scene_mut().set_time(time);
            };
            pose(&mut self.engine, (pick.view, pick.time));
            let requested = self.engine.request(&pick.query, highlight);
            pose(&mut self.engine, now);
            match requested {
                Ok(ticket) => pick.ticket = Some(ticket),
                Err(error) => return self.pick_failed(index, error),
            }
        }
    }

    fn pick_failed(&mut self, index: usize, error: Error) {
        let pick = &mut self.picks.queue[index];
        (pick.ticket, pick.attempts) = (None, pick.attempts + 1);
        self.picks.must_send_selection = true;
        let may_pass = recovery::may_pass(&error);
        let (purpose, attempts) = (pick.purpose, pick.attempts);
        if may_pass {
            // The device took the other picks with it. They are asked again in order, and it counts as one failure.
            let tickets = self
                .picks
                .queue
                .iter_mut()
                .filter_map(|pick| pick.ticket.take());
            tickets.for_each(|ticket| _ = self.engine.wait(ticket));
        }
        if !may_pass || attempts >= MAX_ATTEMPTS {
            self.picks.queue.remove(index);
            if purpose == Purpose::Stack && !may_pass && !matches!(error, Error::Gpu(_)) {
                return log::debug!("the objects behind the click are not listed: {error}");
            }
            if may_pass {
                self.complain(format!("a pick failed: {error}"));
            }
        }
        self.fail(error);
    }

    /// Acts on the picks that have ended, and hovers if the pointer or the picture has moved. Never waits.
    pub fn poll_picks(&mut self) {
        self.submit();
        while self.finish_oldest(crate::Engine::poll) {}
        let hovering = self.mouse.hovering().filter(|_| !self.pace.is_sluggish);
        let asked = hovering.map(|at| (at, *self.engine.view(), self.scene().time()));
        let in_flight = self
            .picks
            .queue
            .iter()
            .any(|pick| pick.purpose == Purpose::Hover);
        if in_flight || self.mouse.is_held() {
            return;
        }
        match asked {
            Some((at, ..)) if asked != self.picks.hover_asked => {
                self.ask(self.nearest(at).hover(), Purpose::Hover)
            }
            None if self.picks.hovered.take().is_some() => {
                self.engine.set_hovered(None);
                self.wishes.redraw = true;
            }
            _ => {}
        }
        self.picks.hover_asked = asked;
    }

    /// Waits for the clicks in flight, so that a key pressed right after a click acts on what was clicked.
    pub fn settle(&mut self) {
        // Past this, the event loop is sure to give up, and asking again would only reset the GPU again.
        let most_lost = self.engine.devices_lost() + recovery::MOST_LOSSES_A_MINUTE;
        while self.picks.has_clicks() && self.engine.devices_lost() <= most_lost {
            self.submit();
            self.finish_oldest(|engine, ticket| {
                engine
                    .wait(ticket)
                    .map_or_else(Status::Failed, Status::Done)
            });
        }
    }

    /// Ends every pick before the scene is replaced.
    pub fn drain_picks(&mut self) {
        self.settle();
        for ticket in self.picks.queue.drain(..).filter_map(|hover| hover.ticket) {
            self.wishes.failures.extend(self.engine.wait(ticket).err());
        }
        self.picks = Picks::default();
        self.engine.set_hovered(None);
    }

    fn finish_oldest(&mut self, status: impl FnOnce(&mut crate::Engine, Ticket) -> Status) -> bool {
        let Some(&Pick {
            ticket: Some(ticket),
            purpose,
            made,
            ..
        }) = self.picks.queue.front()
        else {
            return false;
        };
        match status(&mut self.engine, ticket) {
            Status::Pending => return false,
            Status::Failed(error) => self.pick_failed(0, error),
            Status::Done(reply) => {
                self.picks.queue.pop_front();
                if purpose != Purpose::Stack {
                    self.picks.latency = Some(made.elapsed());
                }
                self.act_on(purpose, reply);
            }
        }
        if !self.picks.has_clicks() && std::mem::take(&mut self.picks.must_send_selection) {
            self.send_selection();
        }
        true
    }

    fn act_on(&mut self, purpose: Purpose, Reply { answer, view, .. }: Reply) {
        let hit = answer.hit().cloned();
        self.wishes.redraw |= purpose != Purpose::Hover;
        match purpose {
            Purpose::Hover => {
                let changed = hit.as_ref().map(|hit| hit.id)
                    != self.picks.hovered.as_ref().map(|(_, hit)| hit.id);
                self.wishes.redraw |= changed || (self.has_ui && self.tool == Tool::Measure);
                self.picks.hovered = answer.at.zip(hit);
            }
            Purpose::Select { mode, sets_pivot } => {
                let objects = if answer.at.is_some() {
                    hit.iter().map(|hit| hit.id).collect()
                } else {
                    answer.objects
                };
                self.note_selection(self.selection.changed(mode, objects, hit.clone()));
                self.stack.clear();
                self.announce_selection(hit.as_ref());
                if let Some(hit) = hit.filter(|_| sets_pivot) {
                    self.control.pivot = Some(hit.position);
                }
            }
            Purpose::StepThrough => {
                let current = answer
                    .hits
                    .iter()
                    .position(|hit| *self.selection.objects == [hit.id]);
                let next = answer
                    .hits
                    .iter()
                    .cycle()
                    .nth(current.map_or(0, |current| current + 1));
                let objects = next.iter().map(|hit| hit.id).collect();
                self.note_selection(self.selection.changed(
                    SelectMode::Replace,
                    objects,
                    next.cloned(),
                ));
                self.picks.must_send_selection = true;
                self.announce_selection(next);
                self.stack = answer.hits;
            }
            Purpose::Stack => self.stack = answer.hits,
            Purpose::Measure => {
                if let Some(point) = hit.map(|hit| self.snapped(&hit, &view)) {
                    self.ruler.add(point);
                }
            }
        }
    }
}

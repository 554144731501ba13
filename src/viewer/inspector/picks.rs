//! The picks in flight. They are requested and acted on in the order of the input, and a click that a lost device
//! swallows is asked again for the view that it was made in.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::bindings::Tool;
use super::measure::{Gauge, Probe, Ruler};
use super::session::Session;
use crate::scene::View;
use crate::viewer::recovery;
use crate::{
    Answer, ElementSet, Error, Highlight, Hit, Level, Method, Pixel, Query, Region, Reply,
    SelectMode, Snap, Status, Ticket,
};

/// How far from an edge or a vertex a click on it may land, in logical pixels.
const SNAP_REACH: f64 = 10.0;

const MAX_ATTEMPTS: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Purpose {
    Hover,
    Select {
        level: Level,
        mode: SelectMode,
        sets_pivot: bool,
    },
    StepThrough,
    /// Lists what is behind a click.
    Stack,
    Measure(Gauge),
    /// Lays the section plane with this index on the face.
    Align(usize),
    /// Highlights what an X-ray region would select, while it is being drawn.
    Preview(SelectMode),
}

impl Purpose {
    /// Whether it stands for something that the user did, and must not be skipped.
    fn is_click(self) -> bool {
        !matches!(self, Self::Hover | Self::Preview(_))
    }
}

struct Pick {
    purpose: Purpose,
    query: Query,
    highlight: Highlight,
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
    /// The element, edge or vertex there, in those modes.
    pub hovered_elements: ElementSet,
    /// Set when the engine's selection may differ from ours once the queue is empty.
    must_send_selection: bool,
    /// The region that the latest preview asked about.
    previewed: Option<Region>,
    /// From the latest request to its result.
    pub latency: Option<Duration>,
}

impl Picks {
    /// How long the oldest pick has been in flight.
    pub fn waiting(&self) -> Option<Duration> {
        self.queue.front().map(|pick| pick.made.elapsed())
    }

    pub fn has_clicks(&self) -> bool {
        self.queue.iter().any(|pick| pick.purpose.is_click())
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
        if self.has_ui
            && matches!(
                purpose,
                Purpose::Select {
                    level: Level::Object,
                    ..
                }
            )
        {
            self.ask(Query::pixel(at).all(), Purpose::Stack);
        }
    }

    pub fn select_region(&mut self, region: Region, mode: SelectMode) {
        self.end_preview();
        self.select_by(self.region_query(region), mode);
    }

    fn region_query(&self, region: Region) -> Query {
        let mut query = Query::region(region);
        if self.x_ray {
            query = query.through();
        }
        if self.enclosed {
            query = query.enclosed();
        }
        query
    }

    /// One is in flight at a time, and the moves in between are skipped.
    fn preview(&mut self) {
        let is_wanted =
            self.x_ray && self.has_ui && !self.elements.is_active() && !self.pace.is_sluggish;
        let Some((region, mode)) = self
            .mouse
            .region()
            .zip(self.mouse.region_mode())
            .filter(|_| is_wanted)
        else {
            return self.end_preview();
        };
        if self.picks.queue.is_empty() && self.picks.previewed.as_ref() != Some(&region) {
            self.picks.previewed = Some(region.clone());
            self.ask(self.region_query(region), Purpose::Preview(mode));
        }
    }

    fn end_preview(&mut self) {
        if self.picks.previewed.take().is_some() {
            self.send_selection();
        }
    }

    /// Takes every element, edge or vertex in the picture, covered or not.
    pub fn select_all_in_view(&mut self, mode: SelectMode) {
        self.select_by(Query::region(self.engine.view().rect()).through(), mode);
    }

    fn select_by(&mut self, region: Query, mode: SelectMode) {
        let level = self.elements.level();
        let purpose = Purpose::Select {
            level,
            mode,
            sets_pivot: false,
        };
        self.ask(region.level(level), purpose);
    }

    /// Whether the pointer stands for a point of a surface, whatever the mode.
    fn aims_at_surface(&self) -> bool {
        matches!(self.tool, Tool::Measure(_) | Tool::Align(_))
    }

    /// The query for what is under the pointer, for the tool and the mode in use.
    fn nearest(&self, at: Pixel) -> Query {
        let query = Query::pixel(at);
        let reach = SNAP_REACH * self.mouse.gestures.scale_factor;
        match (self.elements.level(), self.radius) {
            _ if self.aims_at_surface() => query,
            (Level::Object, None) => query,
            (Level::Object, Some(radius)) => query.radius(radius),
            (Level::Element, _) => query.level(Level::Element),
            (Level::Edge, _) => query.level(Level::Edge).snap(&[Snap::Edge], reach),
            (Level::Vertex, _) => query.level(Level::Vertex).snap(&[Snap::Vertex], reach),
        }
    }

    /// What the chosen method cannot answer goes to the default one, and so does all that must be exact.
    fn ask(&mut self, query: Query, purpose: Purpose) {
        let chosen = query.clone().method(self.method);
        let query = if chosen.conflict().is_none() && !self.aims_at_surface() {
            chosen
        } else {
            query.method(Method::Ssbo)
        };
        // A snap that finds nothing becomes a plain pick, whose triangle the next frame would highlight.
        let highlight = match purpose {
            _ if matches!(query.level, Level::Edge | Level::Vertex) => Highlight::None,
            Purpose::Hover if !self.aims_at_surface() => Highlight::Hover,
            Purpose::Select { mode, .. } => Highlight::Select(mode),
            _ => Highlight::None,
        };
        let (view, time, made) = (*self.engine.view(), self.scene().time(), Instant::now());
        self.picks.queue.push_back(Pick {
            purpose,
            query,
            highlight,
            view,
            time,
            ticket: None,
            attempts: 0,
            made,
        });
        // A click's highlight is in the very next frame. Most hovers change nothing, so they need none.
        self.wishes.redraw |= purpose.is_click();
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
            let now = (*self.engine.view(), self.engine.scene().time());
            let pose = |engine: &mut crate::Engine, (view, time)| {
                engine.set_view(view);
                engine.scene_mut().set_time(time);
            };
            pose(&mut self.engine, (pick.view, pick.time));
            let requested = self.engine.request(&pick.query, pick.highlight);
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
        self.preview();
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
            None if self.picks.hovered.is_some() || self.ruler.pointed_at().is_some() => {
                self.forget_hover()
            }
            _ => {}
        }
        self.picks.hover_asked = asked;
    }

    /// Takes away what the pointer highlights, until it has been asked again.
    pub fn forget_hover(&mut self) {
        self.picks.hovered = None;
        self.picks.hovered_elements = ElementSet::default();
        self.picks.look_again();
        self.ruler.point_away();
        self.engine.set_hovered(None);
        self.wishes.redraw = true;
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
            Purpose::Hover => self.hover(answer, view),
            Purpose::Select {
                level,
                mode,
                sets_pivot,
            } if level != Level::Object => {
                self.note_elements(mode, &answer.elements, hit.clone());
                if level != Level::Element {
                    self.engine.select_elements(mode, &answer.elements);
                }
                self.announce_selection(hit.as_ref());
                if let Some(hit) = hit.filter(|_| sets_pivot) {
                    self.control.pivot = Some(hit.position);
                }
            }
            Purpose::Select {
                mode, sets_pivot, ..
            } => {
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
            Purpose::Preview(mode) if self.picks.previewed.is_some() => {
                let outcome = self.selection.changed(mode, answer.objects, None);
                self.engine.select(SelectMode::Replace, &outcome.objects);
            }
            Purpose::Preview(_) => {}
            Purpose::Stack => self.stack = answer.hits,
            Purpose::Measure(gauge) => {
                match self.probe(&answer, view, |ruler, probe| ruler.click(gauge, probe)) {
                    Ok(Some(measurement)) => self.edit_measurements(|list| list.push(measurement)),
                    Ok(None) => {}
                    Err(refusal) => self.tell(refusal),
                }
            }
            Purpose::Align(plane) => match hit.filter(|hit| hit.normal.is_some()) {
                Some(hit) => {
                    self.edit_sections(|sections| sections.align(plane, &hit));
                    self.use_tool(Tool::Select);
                }
                None => self.tell("No face is there"),
            },
        }
    }

    fn hover(&mut self, answer: Answer, view: View) {
        if let Tool::Measure(gauge) = self.tool {
            self.probe(&answer, view, |ruler, probe| ruler.point_at(gauge, probe));
            self.wishes.redraw |= self.has_ui && gauge.snaps();
        }
        let hit = answer.hit().cloned();
        let was_on = self.picks.hovered.as_ref().map(|(_, hit)| hit.id);
        self.wishes.redraw |= hit.as_ref().map(|hit| hit.id) != was_on;
        self.wishes.redraw |= answer.elements != self.picks.hovered_elements;
        self.picks.hovered = answer.at.zip(hit);
        self.picks.hovered_elements = answer.elements;
    }

    /// Lets the ruler look around the pixel of an answer, in the view that it was asked in.
    fn probe<T>(
        &mut self,
        answer: &Answer,
        view: View,
        look: impl FnOnce(&mut Ruler, &Probe) -> T,
    ) -> T {
        let now = *self.engine.view();
        self.engine.set_view(view);
        let probe = Probe {
            caster: self.engine.ray_caster().ok(),
            view,
            at: answer.at.expect("the ruler asks about pixels"),
            hit: answer.hit().cloned(),
            scale: self.mouse.gestures.scale_factor,
        };
        let found = look(&mut self.ruler, &probe);
        self.engine.set_view(now);
        found
    }
}

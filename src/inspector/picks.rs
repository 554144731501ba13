//! The picks in flight, and what they last found. They are acted on in the order of the input.
//!
//! The GPU applies a click to its own copy of the selection at once. The document follows when the answer arrives.

use std::time::{Duration, Instant};

use vkpick::scene::View;
use vkpick::{
    ElementSet, Error, Highlight, Hit, Level, Method, PickQueue, Pixel, Query, Region, Reply,
    SelectMode, Snap,
};

use super::document::Document;
use super::notices::Notices;

/// How far from an edge or a vertex a click on it may land, in logical pixels.
const SNAP_REACH: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Hover,
    Select {
        level: Level,
        mode: SelectMode,
        is_double: bool,
    },
    StepThrough,
    /// Lists what is behind a click.
    Stack,
    /// Opens the context menu.
    Menu,
    /// A click for the tool in use.
    Tool,
    /// Highlights what an X-ray region would select, while it is being drawn.
    Preview(SelectMode),
}

impl Purpose {
    /// Whether it stands for something that the user did, and must not be skipped.
    fn is_click(self) -> bool {
        !matches!(self, Self::Hover | Self::Preview(_))
    }
}

/// What an answer leaves for others to do.
pub enum Outcome {
    Nothing,
    /// `is_news` unless it highlights what the last one did.
    Hovered {
        reply: Reply,
        is_news: bool,
    },
    Selected {
        hit: Option<Hit>,
        is_double: bool,
    },
    Menu {
        at: Pixel,
        hit: Option<Hit>,
    },
    ToolClick(Reply),
}

#[derive(Default)]
pub struct Picks {
    pub method: Method,
    pub radius: Option<f64>,
    /// Whether regions reach through, and whether they take only what is wholly inside.
    pub through: bool,
    pub enclosed: bool,
    /// What the latest finished hover found, and its element, edge or vertex in those modes.
    pub hovered: Option<Hit>,
    pub hovered_elements: ElementSet,
    /// Everything under the last click, near to far, and where that was.
    pub stack: Vec<Hit>,
    pub last_click: Option<Pixel>,
    /// From the latest request to its result.
    pub latency: Option<Duration>,
    queue: PickQueue<(Purpose, Instant)>,
    /// What the latest hover asked about. One is in flight at a time, and the moves in between are skipped.
    hover_asked: Option<(Query, View, Option<f64>, u64)>,
    /// The region that the latest preview asked about.
    previewed: Option<Region>,
}

impl Picks {
    pub fn new(method: Method, radius: Option<f64>) -> Self {
        Self {
            method,
            radius,
            ..Self::default()
        }
    }

    /// How long the oldest pick has been in flight.
    pub fn waiting(&self) -> Option<Duration> {
        self.queue.tags().next().map(|(_, made)| made.elapsed())
    }

    pub fn has_clicks(&self) -> bool {
        self.queue.tags().any(|(purpose, _)| purpose.is_click())
    }

    /// The query for what a click at a pixel selects in a mode. `scale` is the display's.
    pub fn query_at(&self, at: Pixel, level: Level, scale: f64) -> Query {
        let query = Query::pixel(at).level(level);
        self.by_method(match (level, self.radius) {
            (Level::Object, Some(radius)) => query.radius(radius),
            (Level::Edge, _) => query.snap(&[Snap::Edge], SNAP_REACH * scale),
            (Level::Vertex, _) => query.snap(&[Snap::Vertex], SNAP_REACH * scale),
            _ => query,
        })
    }

    pub fn query_in(&self, region: Region, level: Level) -> Query {
        let mut query = Query::region(region).level(level);
        if self.through {
            query = query.through();
        }
        if self.enclosed {
            query = query.enclosed();
        }
        self.by_method(query)
    }

    /// What the chosen method cannot answer goes to the default one.
    pub fn by_method(&self, query: Query) -> Query {
        let chosen = query.clone().method(self.method);
        if chosen.conflict().is_none() {
            chosen
        } else {
            query
        }
    }

    pub fn ask(
        &mut self,
        document: &mut Document,
        notices: &mut Notices,
        query: Query,
        purpose: Purpose,
    ) {
        let highlight = match purpose {
            Purpose::Select { level, mode, .. } if is_highlighted(level) => Highlight::Select(mode),
            _ => Highlight::None,
        };
        self.push(document, notices, query, highlight, purpose);
    }

    fn push(
        &mut self,
        document: &mut Document,
        notices: &mut Notices,
        query: Query,
        highlight: Highlight,
        purpose: Purpose,
    ) {
        if let Err(error) = self.queue.push(
            &mut document.engine,
            query,
            highlight,
            (purpose, Instant::now()),
        ) {
            notices.fail(error);
        }
    }

    /// Asks what the pointer is on, if that may have changed. `level` is what to highlight there.
    pub fn hover(
        &mut self,
        document: &mut Document,
        notices: &mut Notices,
        query: Query,
        level: Option<Level>,
    ) {
        let asked = Some((
            query.clone(),
            *document.engine.view(),
            document.scene().time(),
            document.revision(),
        ));
        if !self.is_hover_in_flight() && asked != self.hover_asked {
            self.hover_asked = asked;
            let highlight = if level.is_some_and(is_highlighted) {
                Highlight::Hover
            } else {
                Highlight::None
            };
            self.push(document, notices, query.hover(), highlight, Purpose::Hover);
        }
    }

    pub fn is_hover_in_flight(&self) -> bool {
        self.queue
            .tags()
            .any(|&(purpose, _)| purpose == Purpose::Hover)
    }

    /// Takes away what the pointer highlights. Returns whether it had been asked about.
    pub fn forget_hover(&mut self, document: &mut Document) -> bool {
        document.engine.set_hovered(None);
        self.hovered = None;
        self.hovered_elements = ElementSet::default();
        self.hover_asked.take().is_some()
    }

    /// Highlights what a region would select, or with `None` the selection again. One is in flight at a time.
    pub fn preview(
        &mut self,
        document: &mut Document,
        notices: &mut Notices,
        wanted: Option<(Region, SelectMode)>,
    ) {
        let Some((region, mode)) = wanted else {
            if self.previewed.take().is_some() {
                document.show_selection();
            }
            return;
        };
        if self.waiting().is_none() && self.previewed.as_ref() != Some(&region) {
            self.previewed = Some(region.clone());
            self.ask(
                document,
                notices,
                self.query_in(region, Level::Object),
                Purpose::Preview(mode),
            );
        }
    }

    /// Gives up all that is in flight or was found, before the scene is replaced.
    pub fn clear(&mut self, document: &mut Document) {
        self.queue.clear(&mut document.engine);
        self.forget_hover(document);
        self.stack.clear();
        self.last_click = None;
        self.previewed = None;
    }

    /// Acts on the oldest pick, if it has ended or `waits` is set.
    pub fn finish_oldest(
        &mut self,
        document: &mut Document,
        notices: &mut Notices,
        waits: bool,
    ) -> Option<Outcome> {
        let &(oldest, _) = self.queue.tags().next()?;
        let ended = match waits {
            true => self.queue.wait(&mut document.engine)?,
            false => self.queue.poll(&mut document.engine)?,
        };
        match ended {
            Ok(((purpose, made), reply)) => {
                if purpose != Purpose::Stack {
                    self.latency = Some(made.elapsed());
                }
                return Some(self.act_on(document, purpose, reply));
            }
            Err(error @ Error::Pick(_))
                if oldest == Purpose::Stack && !error.is_out_of_memory() =>
            {
                log::debug!("the objects behind the click are not listed: {error}");
            }
            Err(error) => notices.fail(error),
        }
        Some(Outcome::Nothing)
    }

    fn act_on(&mut self, document: &mut Document, purpose: Purpose, reply: Reply) -> Outcome {
        let hit = reply.answer.hit().cloned();
        let clicked = |hit: &Option<Hit>| Vec::from_iter(hit.as_ref().map(|hit| hit.id));
        match purpose {
            Purpose::Hover => {
                let is_news = clicked(&hit) != clicked(&self.hovered)
                    || reply.answer.elements != self.hovered_elements;
                self.hovered = hit;
                self.hovered_elements = reply.answer.elements.clone();
                Outcome::Hovered { reply, is_news }
            }
            Purpose::Select {
                level,
                mode,
                is_double,
            } => {
                let answer = reply.answer;
                self.stack.clear();
                self.last_click = answer.at;
                document.edit(|state| match (level, answer.at) {
                    (Level::Object, Some(_)) => state.select(mode, clicked(&hit), hit.clone()),
                    (Level::Object, None) => state.select(mode, answer.objects, None),
                    _ => state.elements.change(mode, &answer.elements, hit.clone()),
                });
                Outcome::Selected { hit, is_double }
            }
            Purpose::StepThrough => {
                self.stack = reply.answer.hits;
                self.last_click = reply.answer.at;
                let selected = &document.state().selection.objects;
                let current = self.stack.iter().position(|hit| **selected == [hit.id]);
                let next = self
                    .stack
                    .iter()
                    .cycle()
                    .nth(current.map_or(0, |current| current + 1))
                    .cloned();
                document
                    .edit(|state| state.select(SelectMode::Replace, clicked(&next), next.clone()));
                Outcome::Selected {
                    hit: next,
                    is_double: false,
                }
            }
            Purpose::Menu => {
                // As in a file manager, the menu is about the selection only if the click was on it.
                let subjects = document.state().subjects();
                if hit
                    .as_ref()
                    .is_some_and(|hit| subjects.binary_search(&hit.id).is_err())
                {
                    self.stack.clear();
                    document.edit(|state| {
                        state.select(SelectMode::Replace, clicked(&hit), hit.clone())
                    });
                }
                reply
                    .answer
                    .at
                    .map_or(Outcome::Nothing, |at| Outcome::Menu { at, hit })
            }
            Purpose::Tool => Outcome::ToolClick(reply),
            Purpose::Stack => {
                self.stack = reply.answer.hits;
                Outcome::Nothing
            }
            Purpose::Preview(mode) => {
                if self.previewed.is_some() {
                    let outcome =
                        document
                            .state()
                            .selection
                            .changed(mode, reply.answer.objects, None);
                    document
                        .engine
                        .select(SelectMode::Replace, &outcome.objects);
                }
                Outcome::Nothing
            }
        }
    }
}

/// A snap that finds nothing becomes a plain pick, whose triangle the next frame would highlight.
fn is_highlighted(level: Level) -> bool {
    matches!(level, Level::Object | Level::Element)
}

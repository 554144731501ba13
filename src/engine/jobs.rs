//! Sends queries to the GPU by their method. A job is what is left to read when the GPU has finished.

use std::sync::Arc;

use glam::DVec2;

use crate::pick::{self, Request};
use crate::query::{
    Answer, ElementSet, Level, Method, Pixel, PixelSet, Query, Rect, Region, Target,
};
use crate::render::{
    Extent, FrameInputs, HitRecord, KeyWindows, Readback, Renderer, Result, ShownElement, Source,
};

pub(super) enum PendingQuery {
    /// The query lies outside the image.
    Nothing,
    /// The CPU has answered it.
    Known(Answer),
    /// What the visibility buffer shows in the bounds of a region's pixels, and the elements that may count.
    Elements {
        shown: Readback<ShownElement>,
        pixels: PixelSet,
        only: Option<ElementSet>,
    },
    Pick {
        ticket: pick::Ticket,
        submission: u64,
        readable_by_frames: bool,
    },
    /// The visibility buffer's hits at every pixel of `area`, from the record `first` on.
    Hits {
        records: Arc<Readback<HitRecord>>,
        first: usize,
        area: Rect,
    },
    /// The colour keys of `window`, from the pixel `first` on. Both it and `centre` are at the query's scale.
    Keys {
        windows: Arc<KeyWindows>,
        first: usize,
        window: Rect,
        centre: Pixel,
    },
    /// A bit for each slot.
    Region(Readback<u32>),
}

impl PendingQuery {
    /// Where a frame can read the result before the CPU can.
    pub fn source(&self) -> Option<Source<'static>> {
        match self {
            Self::Nothing => Some(Source::Known(&[])),
            Self::Pick {
                ticket,
                readable_by_frames: true,
                ..
            } => Some(Source::Pick(*ticket)),
            Self::Region(bits) => Some(Source::Bits(bits.address(), bits.count() as u32)),
            _ => None,
        }
    }
}

/// What becomes of a pick that runs out of room.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Overflow {
    /// The caller waits and asks again, so a single round with room for a few surfaces is tried first.
    Retried,
    /// It is the answer, so a nearest pick takes the rounds that never overflow.
    Final,
}

/// Whether two queries can share submissions.
pub(super) fn go_together(a: &Query, b: &Query) -> bool {
    let is_single_pixel = |query: &Query| {
        matches!(query.target, Target::Pixel(_))
            && query.radius.is_none()
            && query.snapping().is_none()
    };
    is_single_pixel(a)
        && is_single_pixel(b)
        && (a.method, a.scale, &a.filter) == (b.method, b.scale, &b.filter)
}

/// The pixels of a region or a radius.
pub(super) fn pixels_of(query: &Query, image: Rect) -> Option<PixelSet> {
    match &query.target {
        Target::Region(region) => region.pixels(image),
        Target::Pixel(at) => Region::Circle {
            centre: DVec2::new(at.x.into(), at.y.into()),
            radius: query.radius.unwrap_or(0.0),
        }
        .pixels(image),
    }
}

/// Submits queries that [go together](go_together), or a single one, and returns a job for each.
pub(super) fn submit(
    renderer: &mut Renderer,
    inputs: FrameInputs,
    queries: &[Query],
    overflow: Overflow,
) -> Result<Vec<PendingQuery>> {
    let query = &queries[0];
    let extent = match query.method {
        Method::Mrt => Extent::Image,
        Method::SsboFull => Extent::Unculled,
        _ => Extent::Area,
    };
    if let Some((at, snapping)) = query.at().zip(query.snapping()) {
        let FrameInputs {
            scene,
            spatial,
            view,
            ..
        } = inputs;
        if let Some(hit) = spatial.snap(scene, view, at, &snapping, &query.filter) {
            return Ok(vec![PendingQuery::Known(
                Answer::of_pixel(at, vec![hit]).at_level(query.level),
            )]);
        }
        let plain = Query {
            snap: None,
            level: Level::Object,
            ..query.clone()
        };
        return submit(renderer, inputs, &[plain], overflow);
    }
    if !go_together(query, query) {
        let Some(pixels) = pixels_of(query, inputs.view.rect()) else {
            return Ok(vec![PendingQuery::Nothing]);
        };
        let job = match query.target {
            Target::Region(_) if query.level != Level::Object => {
                submit_parts(renderer, inputs, query, pixels, extent)?
            }
            Target::Region(_) => {
                PendingQuery::Region(renderer.find_in_region(inputs, query, &pixels, extent)?)
            }
            Target::Pixel(_) => {
                let records = Arc::new(renderer.read_areas(
                    inputs,
                    &query.filter,
                    &[pixels.bounds],
                    extent,
                )?);
                PendingQuery::Hits {
                    records,
                    first: 0,
                    area: pixels.bounds,
                }
            }
        };
        return Ok(vec![job]);
    }

    let pixels = queries
        .iter()
        .filter_map(|query| query.at().map(|at| (query, at)));
    match query.method {
        Method::Mrt => {
            let areas: Vec<_> = pixels
                .map(|(_, at)| Rect::from(at).intersection(inputs.view.rect()))
                .collect();
            let records =
                Arc::new(renderer.read_areas(inputs, &query.filter, &inside(&areas), extent)?);
            Ok(in_turn(&areas, |_, first, area| PendingQuery::Hits {
                records: records.clone(),
                first,
                area,
            }))
        }
        Method::Color => {
            let view = inputs.view.scaled(query.scale);
            let scaled = |value: i32| ((f64::from(value) + 0.5) * query.scale).floor() as i32;
            let (centres, areas): (Vec<_>, Vec<_>) = pixels
                .map(|(query, at)| {
                    let centre = Pixel::new(scaled(at.x), scaled(at.y));
                    let window =
                        Rect::around(centre, query.dominant.unwrap_or(0)).intersection(view.rect());
                    (centre, window.filter(|_| inputs.view.rect().contains(at)))
                })
                .unzip();
            let windows = Arc::new(renderer.read_keys(
                FrameInputs {
                    view: &view,
                    ..inputs
                },
                &query.filter,
                &inside(&areas),
            )?);
            Ok(in_turn(&areas, |index, first, window| PendingQuery::Keys {
                windows: windows.clone(),
                first,
                window,
                centre: centres[index],
            }))
        }
        method => {
            let requests: Vec<_> = pixels
                .map(|(query, at)| request(query, at, overflow))
                .collect();
            let tickets =
                renderer.pick(inputs, &query.filter, method == Method::Ssbo, &requests)?;
            let readable = |query: &Query| overflow == Overflow::Final && !query.all;
            Ok(tickets
                .into_iter()
                .zip(queries)
                .map(|((ticket, submission), query)| PendingQuery::Pick {
                    ticket,
                    submission,
                    readable_by_frames: readable(query),
                })
                .collect())
        }
    }
}

/// A region's elements, edges or vertices. Only the elements that are visible come from the GPU.
fn submit_parts(
    renderer: &mut Renderer,
    inputs: FrameInputs,
    query: &Query,
    pixels: PixelSet,
    extent: Extent,
) -> Result<PendingQuery> {
    let by_geometry = || {
        inputs
            .spatial
            .parts_in(inputs.scene, inputs.view, &pixels, query)
    };
    if query.level != Level::Element || query.through {
        return Ok(PendingQuery::Known(Answer::of_elements(by_geometry())));
    }
    Ok(PendingQuery::Elements {
        shown: renderer.read_areas(inputs, &query.filter, &[pixels.bounds], extent)?,
        only: query.enclosed.then(by_geometry),
        pixels,
    })
}

pub(super) fn request(query: &Query, at: Pixel, overflow: Overflow) -> Request {
    match overflow {
        Overflow::Retried => Request::all(at, 39),
        Overflow::Final if query.all => Request::all(at, query.capacity.unwrap_or(1024)),
        Overflow::Final => Request::nearest(at),
    }
}

fn inside(areas: &[Option<Rect>]) -> Vec<Rect> {
    areas.iter().flatten().copied().collect()
}

/// Makes a job of each area that is in the image, from its index and the number of pixels before it.
fn in_turn(
    areas: &[Option<Rect>],
    job: impl Fn(usize, usize, Rect) -> PendingQuery,
) -> Vec<PendingQuery> {
    let mut pixels = 0;
    let next = |(index, area): (usize, &Option<Rect>)| {
        let first = pixels;
        pixels += area.map_or(0, Rect::pixel_count);
        area.map_or(PendingQuery::Nothing, |area| job(index, first, area))
    };
    areas.iter().enumerate().map(next).collect()
}

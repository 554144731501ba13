//! The vertices and edges that a snap may go to, each with its point that is closest on screen.

use glam::{DVec2, DVec3};

use super::Search;

use super::span::Span;
use crate::scene::Section;
use crate::spatial::shape::{Placed, Shape};

/// A vertex on a section plane is kept, though rounding may put it this share of its distance beyond.
const PLANE_TOLERANCE: f64 = 1e-9;

/// More than two ways of finding one distance on screen can differ by, in pixels.
const SCREEN_ROUNDING: f64 = 1e-6;

/// A corner or a side of an element. It is quick to make, and becomes a [`Candidate`] only if its turn comes.
#[derive(Clone, Copy)]
pub(super) struct Feature {
    /// Indexes the elements that are [nearby](super::nearby).
    pub element: usize,
    /// The same twice for a vertex.
    pub corners: [usize; 2],
    /// None of it is closer on screen to the pixel's centre.
    pub distance: f64,
}

impl Feature {
    pub fn new(
        search: Search,
        on_screen: [Option<DVec2>; 3],
        element: usize,
        corners: [usize; 2],
    ) -> Self {
        let distance = match corners.map(|corner| on_screen[corner]) {
            [Some(a), Some(b)] => a
                .lerp(b, closest_share(a, b, search.centre))
                .distance(search.centre),
            _ => 0.0,
        };
        Self {
            element,
            corners,
            distance: (distance - SCREEN_ROUNDING).max(0.0),
        }
    }
}

/// How far from `a` to `b` the point is that is closest to another. A segment that is seen end on gives its start.
fn closest_share(a: DVec2, b: DVec2, point: DVec2) -> f64 {
    let share = (point - a).dot(b - a) / (b - a).length_squared();
    if share.is_finite() {
        share.clamp(0.0, 1.0)
    } else {
        0.0
    }
}

/// A segment on an element. A vertex is one without length.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// Indexes the elements that are [nearby](super::nearby).
    pub element: usize,
    /// The element's corners at its ends. Where a plane cuts the element, there are none.
    pub corners: Option<[usize; 2]>,
    pub ends: [DVec3; 2],
    /// The barycentric weights of the ends.
    weights: [DVec3; 2],
    /// What is still to be tried, and about a quarter of a pixel of it.
    pub span: Span,
    pub step: f64,
    /// The best point: its share of the way, where it is on screen, and how far that is from the pixel's centre.
    pub share: f64,
    pub at: DVec2,
    pub distance: f64,
    pub depth: f64,
    /// Rises in the order of drawing.
    pub rank: u64,
}

impl Candidate {
    /// `None` unless some of it is in reach, in the image, and not cut away by one of `planes`.
    fn new(
        search: Search,
        (placed, shape): (&Placed, &Shape),
        element: usize,
        weights: [DVec3; 2],
        planes: &[Section],
    ) -> Option<Self> {
        let view = search.view;
        let ends = weights.map(|weights| shape.at(weights));
        let mut span = Span::WHOLE;
        for plane in planes {
            let slack =
                PLANE_TOLERANCE * plane.normal.length() * ends[0].distance(view.camera().eye);
            let heights = ends.map(|end| plane.height(end));
            let depths = heights.map(|height| {
                if height > slack {
                    -height
                } else {
                    (-height).max(0.0)
                }
            });
            span = span.where_positive(depths);
        }
        let size = glam::UVec2::from(view.size()).as_dvec2();
        let low = (search.centre - search.reach).max(DVec2::ZERO);
        let high = (search.centre + search.reach).min(size);
        let [start, end] = ends.map(|end| view.homogeneous(end));
        span = span.where_positive(ends.map(|end| view.depth_of(end) - f64::MIN_POSITIVE));
        for axis in 0..2 {
            span = span.where_positive([start, end].map(|point| point[axis] - low[axis] * point.z));
            span =
                span.where_positive([start, end].map(|point| high[axis] * point.z - point[axis]));
        }
        let whole = Self {
            element,
            corners: None,
            ends,
            weights,
            span,
            // A vertex is hidden as a whole.
            step: if ends[0] == ends[1] {
                1.0
            } else {
                (span.to - span.from) / (8.0 * search.reach + 1.0)
            },
            share: 0.0,
            at: DVec2::ZERO,
            distance: 0.0,
            depth: 0.0,
            rank: u64::from(placed.slot) << 32 | u64::from(shape.element_index),
        };
        whole.within(search, span)
    }

    pub fn of(
        search: Search,
        (placed, shape): (&Placed, &Shape),
        feature: Feature,
    ) -> Option<Self> {
        let Feature {
            element, corners, ..
        } = feature;

        let weights = corners.map(|corner| DVec3::AXES[corner]);
        let candidate = Self::new(search, (placed, shape), element, weights, placed.planes())?;
        Some(Self {
            corners: Some(corners),
            ..candidate
        })
    }

    /// This candidate with the best point of a part of it, if that is in reach.
    pub fn within(self, search: Search, span: Span) -> Option<Self> {
        if span.is_empty() {
            return None;
        }
        let ends = [span.from, span.to].map(|share| self.ends[0].lerp(self.ends[1], share));
        let (a, b) = (search.view.project(ends[0])?, search.view.project(ends[1])?);
        let on_screen = closest_share(a, b, search.centre);
        let within = search.view.share_in_space(ends, on_screen);
        let at = a.lerp(b, on_screen);
        let distance = at.distance(search.centre);
        (distance <= search.reach).then(|| Self {
            span,
            share: (span.from + (span.to - span.from) * within).clamp(span.from, span.to),
            at,
            distance,
            depth: search.view.depth_of(ends[0].lerp(ends[1], within)),
            ..self
        })
    }

    pub fn position(&self) -> DVec3 {
        self.ends[0] + (self.ends[1] - self.ends[0]) * self.share
    }

    pub fn barycentric(&self) -> DVec3 {
        self.weights[0].lerp(self.weights[1], self.share)
    }
}

/// Where the section planes cross a triangle.
pub(super) fn cut_edges(
    search: Search,
    (placed, shape): (&Placed, &Shape),
    element: usize,
) -> impl Iterator<Item = Candidate> {
    placed.planes().iter().filter_map(move |plane| {
        let heights = shape.corners.map(|corner| plane.height(corner));
        let crossed = shape
            .edges()
            .iter()
            .filter(|&&[a, b]| (heights[a] > 0.0) != (heights[b] > 0.0));
        let mut ends = crossed.map(|&[a, b]| {
            DVec3::AXES[a].lerp(DVec3::AXES[b], heights[a] / (heights[a] - heights[b]))
        });
        Candidate::new(
            search,
            (placed, shape),
            element,
            [ends.next()?, ends.next()?],
            placed.planes(),
        )
    })
}

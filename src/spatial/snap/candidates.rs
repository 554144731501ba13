//! The vertices and edges that a snap may go to, each with its point that is closest on screen.

use std::cmp::Ordering;

use glam::{DVec2, DVec3};

use super::Search;
use super::nearby::{Near, Nearby};
use super::span::Span;
use crate::query::Filter;
use crate::scene::{Picking, Section};
use crate::spatial::shape::{Placed, away_from_edge, is_sharp};

/// A vertex on a section plane is kept, though rounding may put it this share of its distance beyond.
const PLANE_TOLERANCE: f64 = 1e-9;

/// A segment on an element. A vertex is one without length.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// Indexes [`Nearby::elements`].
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
    distance: f64,
    depth: f64,
}

impl Candidate {
    /// `None` unless some of it is in reach, in the image, and not cut away by one of `planes`.
    fn new(
        search: Search,
        nearby: &Nearby,
        element: usize,
        weights: [DVec3; 2],
        planes: &[Section],
    ) -> Option<Self> {
        let view = search.view;
        let shape = &nearby.elements[element].shape;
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
        };
        whole.within(search, span)
    }

    fn between(
        search: Search,
        nearby: &Nearby,
        element: usize,
        corners: [usize; 2],
    ) -> Option<Self> {
        let (placed, _) = nearby.element(element);
        let weights = corners.map(|corner| DVec3::AXES[corner]);
        let candidate = Self::new(search, nearby, element, weights, placed.planes())?;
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
        let on_screen = (search.centre - a).dot(b - a) / (b - a).length_squared();
        // A segment that is seen end on has no best point, and gives its start.
        let on_screen = if on_screen.is_finite() {
            on_screen.clamp(0.0, 1.0)
        } else {
            0.0
        };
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

/// The closest on screen is the greatest, then the nearest.
impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_distance = other.distance.total_cmp(&self.distance);
        by_distance
            .then(other.depth.total_cmp(&self.depth))
            .then(self.element.cmp(&other.element))
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Candidate {}

/// An object that only blocks hides things, but attracts nothing.
fn attracts(placed: &Placed, filter: &Filter) -> bool {
    placed.object.response(placed.id, filter) == Picking::Pickable
}

pub(super) fn vertices(search: Search, nearby: &Nearby) -> Vec<Candidate> {
    let mut found = Vec::new();
    for (index, near) in nearby.elements.iter().enumerate() {
        let placed = &nearby.objects[near.object];
        if !near.is_shown || !attracts(placed, search.filter) || placed.is_cap() {
            continue;
        }
        for corner in 0..near.shape.count() {
            let at = search.view.project(near.shape.corners[corner]);
            if at.is_some_and(|at| at.distance(search.centre) <= search.reach) {
                found.extend(Candidate::between(search, nearby, index, [corner; 2]));
            }
        }
    }
    // A cut face has vertices only where its outline turns, not where it was split into triangles.
    for edge in sharp_edges(search, nearby, Placed::is_cap) {
        let corners = edge.corners.into_iter().flatten();
        found
            .extend(corners.filter_map(|corner| {
                Candidate::between(search, nearby, edge.element, [corner; 2])
            }));
    }
    found
}

pub(super) fn edges(search: Search, nearby: &Nearby) -> Vec<Candidate> {
    let mut found = sharp_edges(search, nearby, |_| true);
    if !search.scene.has_caps() && !search.scene.cutting_planes().is_empty() {
        for (index, near) in nearby.elements.iter().enumerate() {
            if near.is_shown
                && near.shape.is_triangle()
                && attracts(&nearby.objects[near.object], search.filter)
            {
                found.extend(cut_edges(search, nearby, index));
            }
        }
    }
    found
}

/// The lines, borders and creases of some of the objects. All the triangles on an edge that is in reach are nearby.
fn sharp_edges<'a>(
    search: Search,
    nearby: &Nearby<'a>,
    is_wanted: impl Fn(&Placed<'a>) -> bool,
) -> Vec<Candidate> {
    let mut found = Vec::new();
    let mut sides = Vec::new();
    for (index, Near { object, shape, .. }) in nearby.elements.iter().enumerate() {
        let placed = &nearby.objects[*object];
        if !is_wanted(placed) || !attracts(placed, search.filter) {
            continue;
        }
        for &corners in shape.edges() {
            if !shape.is_triangle() {
                found.extend(Candidate::between(search, nearby, index, corners));
                continue;
            }
            // Adding zero turns -0 into 0.
            let [a, b] =
                corners.map(|corner| (shape.stored(corner) + 0.0).to_array().map(f32::to_bits));
            sides.push(((*object, a.min(b), a.max(b)), index, corners));
        }
    }
    sides.sort_unstable();
    let mut wings = Vec::new();
    for edge in sides.chunk_by(|a, b| a.0 == b.0) {
        let wing = |&(_, index, [a, b]): &(_, usize, [usize; 2])| {
            let corners = nearby.elements[index].shape.corners;
            away_from_edge([corners[a], corners[b]], corners[3 - a - b])
        };
        wings.clear();
        wings.extend(edge.iter().filter_map(wing));
        let shown = edge
            .iter()
            .find(|(_, index, _)| nearby.elements[*index].is_shown);
        if let Some(&(_, index, corners)) = shown.filter(|_| is_sharp(&wings)) {
            found.extend(Candidate::between(search, nearby, index, corners));
        }
    }
    found
}

/// Where the section planes cross a triangle.
fn cut_edges(search: Search, nearby: &Nearby, element: usize) -> impl Iterator<Item = Candidate> {
    let (placed, shape) = nearby.element(element);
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
            nearby,
            element,
            [ends.next()?, ends.next()?],
            placed.planes(),
        )
    })
}

//! The elements within reach of a pixel, and what they hide.

use glam::{DVec2, DVec3};

use super::Search;
use super::candidates::Candidate;
use super::curtain::{Curtain, Triangle};
use super::occluder::Occluder;
use super::span::Span;
use crate::scene::{Scene, Topology};
use crate::spatial::shape::{Placed, Shape};
use crate::spatial::sprites::PointDepths;

/// Room for so many spares most searches a reallocation.
const USUAL_ELEMENTS: usize = 256;
/// A triangle of fewer pixels hides too little to be worth a place in the curtain.
const LEAST_AREA: f64 = 4.0;

pub(super) struct Near<'a> {
    /// Indexes [`Nearby::objects`].
    pub object: usize,
    pub shape: Shape<'a>,
    /// Whether the side that the eye sees is drawn.
    pub is_shown: bool,
    /// Where its corners are, if they are in front of the eye.
    pub on_screen: [Option<DVec2>; 3],
    /// Its box on screen.
    low: DVec2,
    high: DVec2,
}

pub(super) struct Nearby<'a> {
    pub objects: Vec<Placed<'a>>,
    pub elements: Vec<Near<'a>>,
    points: PointDepths,
    /// The elements that are drawn triangles. The one that last hid something comes first, as it often hides the next.
    occluders: Vec<usize>,
}

impl<'a> Nearby<'a> {
    pub fn new(search: Search, scene: &Scene) -> Option<Self> {
        Some(Self {
            objects: Vec::new(),
            elements: Vec::with_capacity(USUAL_ELEMENTS),
            points: PointDepths::new(search.pixels(scene.sprite_reach())?, scene.point_size()),
            occluders: Vec::new(),
        })
    }

    /// Adds an element of one of the objects, and returns its index if it may be in reach.
    pub fn add(
        &mut self,
        search: Search,
        object: usize,
        shape: Shape<'a>,
        curtain: &mut Curtain,
    ) -> Option<usize> {
        let (view, placed) = (search.view, &self.objects[object]);
        let on_screen = shape.corners.map(|corner| view.project(corner));
        let (low, high, area) = match on_screen {
            [Some(a), Some(b), Some(c)] => (
                a.min(b).min(c),
                a.max(b).max(c),
                (b - a).perp_dot(c - a).abs() / 2.0,
            ),
            [None, None, None] => return None,
            _ => (DVec2::NEG_INFINITY, DVec2::INFINITY, f64::INFINITY),
        };
        let is_cut = |corner| {
            placed
                .planes()
                .iter()
                .any(|plane| plane.height(corner) > 0.0)
        };
        let is_point = shape.primitive.topology == Topology::Points;
        if is_point && !is_cut(shape.corners[0]) && placed.is_covered(&shape, DVec3::X) {
            self.points.draw(low, view.depth_of(shape.corners[0]));
        }
        let [first, last] = search.square();
        if low.cmpgt(last).any() || high.cmplt(first).any() {
            return None;
        }
        let is_shown = placed.shows(&shape, view);
        if is_shown && shape.is_triangle() {
            self.occluders.push(self.elements.len());
            if area >= LEAST_AREA
                && placed.material(&shape).is_opaque()
                && !shape.corners.into_iter().any(is_cut)
            {
                let depths = DVec3::from(shape.corners.map(|corner| view.depth_of(corner)));
                curtain.add(Triangle {
                    corners: shape.corners,
                    low,
                    high,
                    area,
                    depth: depths.min_element(),
                });
            }
        }
        self.elements.push(Near {
            object,
            shape,
            is_shown,
            on_screen,
            low,
            high,
        });
        Some(self.elements.len() - 1)
    }

    pub fn element(&self, index: usize) -> (&Placed<'a>, &Shape<'a>) {
        let near = &self.elements[index];
        (&self.objects[near.object], &near.shape)
    }

    /// A part of a candidate's segment that is hidden, around its best point. `None` if that point can be seen.
    pub fn hidden_around(&mut self, search: Search, candidate: &Candidate) -> Option<Span> {
        let view = search.view;
        let position = candidate.position();
        let distance = position.distance(view.camera().eye);
        // Holes and points have no straight borders, so past one of them the search goes on in small steps.
        let step = Some(Span {
            from: candidate.share - candidate.step,
            to: candidate.share + candidate.step,
        });
        let (placed, shape) = self.element(candidate.element);
        if !placed.is_covered(shape, candidate.barycentric())
            || !self.points.shows(candidate.at, view.depth_of(position))
        {
            return step;
        }
        for place in 0..self.occluders.len() {
            let near = &self.elements[self.occluders[place]];
            const ROUNDING: f64 = 1e-6;
            if candidate.at.cmplt(near.low - ROUNDING).any()
                || candidate.at.cmpgt(near.high + ROUNDING).any()
            {
                continue;
            }
            let Some(occluder) = Occluder::new(near.shape.corners, view) else {
                continue;
            };
            let hidden = occluder.hidden_part(candidate.ends, distance);
            if !hidden.contains(candidate.share) {
                continue;
            }
            let placed = &self.objects[near.object];
            let crossing = occluder.crossing(position, view);
            let is_cut = |point| {
                placed
                    .planes()
                    .iter()
                    .any(|plane| plane.height(point) > 0.0)
            };
            let is_there = view.depth_of(crossing) > 0.0 && !is_cut(crossing);
            if !is_there || !placed.is_covered(&near.shape, barycentric(&near.shape, crossing)) {
                continue;
            }
            let is_whole = placed.material(&near.shape).is_opaque()
                && !near.shape.corners.into_iter().any(is_cut);
            self.occluders.swap(0, place);
            return if is_whole { Some(hidden) } else { step };
        }
        None
    }
}

/// The weights of a point on a triangle's plane.
fn barycentric(shape: &Shape, point: DVec3) -> DVec3 {
    let [a, b, c] = shape.corners.map(|corner| corner - point);
    let normal = shape.area_vector();
    let weights = DVec3::new(
        b.cross(c).dot(normal),
        c.cross(a).dot(normal),
        a.cross(b).dot(normal),
    );
    weights / weights.element_sum()
}

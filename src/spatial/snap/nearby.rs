//! The elements within reach of a pixel, and what they hide.

use glam::{DVec2, DVec3};

use super::Search;
use super::candidates::Candidate;
use super::curtain::Curtain;
use super::occluder::Occluder;
use super::sides::Sides;
use super::span::Span;
use crate::query::{Pixel, Rect};
use crate::scene::{Alpha, Bounds, Topology};
use crate::spatial::AreaCuller;
use crate::spatial::shape::{Placed, Shape};
use crate::spatial::sprites::PointDepths;

/// Points and lines reach this many pixels beyond where they are.
const SPRITE_REACH: f64 = 3.0;

pub(super) struct Near<'a> {
    /// Indexes [`Nearby::objects`].
    pub object: usize,
    pub shape: Shape<'a>,
    /// Whether the side that the eye sees is drawn.
    pub is_shown: bool,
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
    /// `None` if that takes more than `most_clusters`.
    pub fn gather(search: Search<'a>, most_clusters: usize) -> Option<Self> {
        let Search {
            scene,
            view,
            centre,
            reach,
            ..
        } = search;
        let at = Pixel::new(centre.x as i32, centre.y as i32);
        let around = |reach: f64| Rect::around(at, reach.ceil() as u32).intersection(view.rect());
        let culler = AreaCuller::new(search.spatial, scene, view, around(reach + 0.5)?);
        let nearest = |bounds: Bounds| {
            view.depth_of(bounds.centre()) - view.forward.abs().dot(bounds.size()) / 2.0
        };
        let mut slots = Vec::new();
        culler.objects(Some(search.filter), |slot| {
            let bounds = scene.lasting_bounds(&scene.objects.entries[slot as usize].object);
            slots.push((nearest(bounds), slot));
        });
        slots.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

        let mut nearby = Self {
            objects: Vec::new(),
            elements: Vec::new(),
            points: PointDepths::new(around(reach + SPRITE_REACH)?),
            occluders: Vec::new(),
        };
        // Near things go first, so that they hide the far ones before those are looked at.
        let mut curtain = Curtain::new(search);
        let mut clusters = Vec::new();
        let mut cluster_count = 0;
        for (depth, slot) in slots {
            if curtain.hides(depth) {
                break;
            }
            let placed = Placed::new(scene, slot);
            clusters.clear();
            culler.clusters(slot, |cluster| clusters.push(cluster));
            cluster_count += clusters.len();
            if cluster_count > most_clusters {
                return None;
            }
            clusters.sort_unstable();
            nearby.objects.push(placed);
            let sides = Sides::new(search, &placed.posed);
            for &cluster in &clusters {
                let local = placed.posed.cluster_bounds(cluster).to_f64();
                if curtain.hides(nearest(local.transformed(&placed.posed.world_from_local))) {
                    continue;
                }
                sides.for_elements_inside(cluster, |element_index| {
                    nearby.add(search, &placed, placed.shape(element_index), &mut curtain);
                });
            }
            curtain.draw();
        }
        Some(nearby)
    }

    fn add(&mut self, search: Search, placed: &Placed, shape: Shape<'a>, curtain: &mut Curtain) {
        let view = search.view;
        let (low, high) = match shape.corners.map(|corner| view.project(corner)) {
            [Some(a), Some(b), Some(c)] => (a.min(b).min(c), a.max(b).max(c)),
            [None, None, None] => return,
            _ => (DVec2::NEG_INFINITY, DVec2::INFINITY),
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
        let (first, last) = (search.centre - search.reach, search.centre + search.reach);
        if low.cmpgt(last).any() || high.cmplt(first).any() {
            return;
        }
        let is_shown = placed.shows(&shape, view);
        if is_shown && shape.is_triangle() {
            self.occluders.push(self.elements.len());
            // Small triangles would take too many to cover the search.
            let is_large = (high - low).min_element() > search.reach;
            if is_large
                && placed.material(&shape).alpha == Alpha::Opaque
                && !shape.corners.into_iter().any(is_cut)
            {
                curtain.add(&shape);
            }
        }
        let object = self.objects.len() - 1;
        self.elements.push(Near {
            object,
            shape,
            is_shown,
            low,
            high,
        });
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
            let Some(occluder) = Occluder::new(&near.shape, view) else {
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
            let is_whole = placed.material(&near.shape).alpha == Alpha::Opaque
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

//! Moves a pick onto the nearest visible vertex or edge.
//!
//! It gathers the elements within reach of the pixel, then tries candidates in order of their distance on screen. The
//! part of an edge that a triangle hides is taken off exactly, and the rest is tried again, as in hidden-line removal.

mod candidates;
mod curtain;
mod nearby;
mod occluder;
mod sides;
mod span;

use std::collections::BinaryHeap;

use glam::DVec2;

use self::candidates::Candidate;
use self::nearby::Nearby;
use self::span::Span;
use super::Spatial;
use crate::query::{Filter, Hit, Pixel, Snap, Snapping, Vertices};
use crate::scene::{Scene, View, describe_surface};

/// Where more clusters than this are in reach, a smaller circle is tried first. In a dense mesh it will do.
const FEW_CLUSTERS: usize = 16;
const SHRINK: f64 = 3.0;

/// What one snap is about.
#[derive(Clone, Copy)]
struct Search<'a> {
    spatial: &'a Spatial,
    scene: &'a Scene,
    view: &'a View,
    filter: &'a Filter,
    /// The pixel's centre, and how far from it to look.
    centre: DVec2,
    reach: f64,
}

impl Spatial {
    /// `None` if nothing is in reach.
    pub(crate) fn snap(
        &self,
        scene: &Scene,
        view: &View,
        at: Pixel,
        snapping: &Snapping,
        filter: &Filter,
    ) -> Option<Hit> {
        if !view.rect().contains(at) {
            return None;
        }
        let search = Search {
            spatial: self,
            scene,
            view,
            filter,
            centre: DVec2::new(at.x.into(), at.y.into()) + 0.5,
            reach: snapping.within,
        };
        let mut all = Nearby::gather(search, FEW_CLUSTERS);
        for &kind in &snapping.kinds {
            if all.is_none()
                && let Some(hit) = search.closer(kind)
            {
                return Some(hit);
            }
            all = all.or_else(|| Nearby::gather(search, usize::MAX));
            if let Some(hit) = all.as_mut().and_then(|nearby| search.best(nearby, kind)) {
                return Some(hit);
            }
        }
        None
    }
}

impl Search<'_> {
    /// Looks in smaller circles, the smallest first.
    fn closer(self, kind: Snap) -> Option<Hit> {
        if self.reach < 1.0 {
            return None;
        }
        let smaller = Self {
            reach: self.reach / SHRINK,
            ..self
        };
        match Nearby::gather(smaller, FEW_CLUSTERS) {
            Some(mut nearby) => smaller.best(&mut nearby, kind),
            None => smaller
                .closer(kind)
                .or_else(|| smaller.best(&mut Nearby::gather(smaller, usize::MAX)?, kind)),
        }
    }

    fn best(self, nearby: &mut Nearby, kind: Snap) -> Option<Hit> {
        let mut queue = BinaryHeap::from(match kind {
            Snap::Vertex => candidates::vertices(self, nearby),
            Snap::Edge => candidates::edges(self, nearby),
        });
        while let Some(candidate) = queue.pop() {
            let Some(hidden) = nearby.hidden_around(self, &candidate) else {
                return Some(self.hit(nearby, &candidate, kind));
            };
            let rest = candidate.span.without(hidden).into_iter().flatten();
            queue.extend(rest.filter_map(|span: Span| candidate.within(self, span)));
        }
        None
    }

    fn hit(self, nearby: &Nearby, candidate: &Candidate, kind: Snap) -> Hit {
        let (placed, shape) = nearby.element(candidate.element);
        let position = candidate.position();
        let distance = position.distance(self.view.camera().eye);
        let mut hit = self
            .scene
            .hit_on(placed.id, self.scene.objects.removals, position, distance);
        let normal = shape.area_vector().normalize_or(-self.view.forward);
        let facing = if normal.dot(self.view.sight_to(position)) > 0.0 {
            -normal
        } else {
            normal
        };
        describe_surface(
            &mut hit,
            placed.posed.mesh,
            shape.element_index,
            candidate.barycentric(),
            facing + 0.0,
        );
        hit.snap = Some(kind);

        // The outline of a cut has no vertices of the file's.
        let own = candidate.corners.filter(|_| !hit.cap);
        let stored = own.map(|corners| corners.map(|corner| shape.vertices[corner]));
        let mut numbers: Vec<_> = stored
            .iter()
            .flatten()
            .map(|&vertex| shape.primitive.vertex_number(vertex))
            .collect();
        numbers.sort_unstable();
        numbers.dedup();
        hit.vertices = Vertices::of(numbers);
        if let Some(source) = &mut hit.source {
            source.snapped = stored.map(|ends| shape.part(ends));
            source.edge = (kind == Snap::Edge)
                .then_some(candidate.corners)
                .flatten()
                .map(|ends| ends.map(|end| end as u8));
        }
        hit
    }
}

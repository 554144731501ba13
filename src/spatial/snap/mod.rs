//! Moves a pick onto the nearest visible vertex or edge.
//!
//! `walk` tries candidates in order of their distance on screen. The part of an edge that a triangle hides is taken off
//! exactly, and the rest is tried again, as in hidden-line removal.

mod candidates;
mod curtain;
mod edges;
mod nearby;
mod occluder;
mod queue;
mod screen_box;
mod sides;
mod span;
mod walk;

use glam::DVec2;

use self::candidates::Candidate;
use self::nearby::Nearby;
use self::walk::Walk;
use super::Spatial;
use crate::query::{Filter, Hit, Pixel, Rect, Snap, Snapping, Vertices};
use crate::scene::{Scene, View, describe_surface};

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
        snapping.kinds.iter().find_map(|&kind| {
            let mut walk = Walk::new(search, kind)?;
            let best = walk.best()?;
            Some(search.hit(&walk.nearby, &best, kind))
        })
    }
}

impl Search<'_> {
    /// The corners of the square around all that is in reach.
    fn square(self) -> [DVec2; 2] {
        [self.centre - self.reach, self.centre + self.reach]
    }

    /// The image's pixels in that square, with a margin.
    fn pixels(self, margin: f64) -> Option<Rect> {
        let at = Pixel::new(self.centre.x as i32, self.centre.y as i32);
        Rect::around(at, (self.reach + margin).ceil() as u32).intersection(self.view.rect())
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

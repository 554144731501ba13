//! Finds the elements, edges or vertices in a region of the image, by their geometry.
//! The elements that are visible need none of this: they are in the visibility buffer.

use rayon::prelude::*;

use super::coverage::Coverage;
use super::neighbours::Neighbours;
use super::shape::{Placed, Shape};
use super::sprites::PointDepths;
use super::volume::Polygon;
use super::{AreaCuller, Spatial};
use crate::query::{ElementSet, Level, Part, PixelSet, Query, Rect};
use crate::scene::{Picking, Ray, Scene, Topology, View};

/// A vertex is hidden only by what is this share of its distance in front of it.
const DEPTH_TOLERANCE: f64 = 1e-5;

struct Search<'a> {
    spatial: &'a Spatial,
    view: &'a View,
    query: &'a Query,
    coverage: Coverage<'a>,
    points: PointDepths,
}

impl Spatial {
    /// The parts at a query's level in its region. Elements are found whether they are hidden or not.
    pub(crate) fn parts_in(
        &self,
        scene: &Scene,
        view: &View,
        pixels: &PixelSet,
        query: &Query,
    ) -> ElementSet {
        // The culler goes by pixels' centres. Their squares reach further, and so do the points in them.
        let reach = (scene.point_size() / 2).max(1);
        let [first, last] =
            [pixels.bounds.min(), pixels.bounds.max()].map(|corner| Rect::around(corner, reach));
        let area = first.union(last);
        let culler = AreaCuller::new(self, scene, view, area);
        let mut objects = Vec::new();
        culler.objects(Some(&query.filter), |slot| {
            let mut clusters = Vec::new();
            culler.clusters(slot, |cluster| clusters.push(cluster));
            objects.push((Placed::new(scene, slot), clusters));
        });
        let mut search = Search {
            spatial: self,
            view,
            query,
            coverage: Coverage::new(view, pixels),
            points: PointDepths::new(
                area.intersection(view.rect()).unwrap_or(area),
                scene.point_size(),
            ),
        };
        if query.level != Level::Element && !query.through {
            for (placed, clusters) in &objects {
                search.draw_points(placed, clusters);
            }
        }

        objects.retain(|(placed, _)| {
            !placed.is_cap()
                && placed.object.response(placed.id, &query.filter) == Picking::Pickable
        });
        let found: Vec<_> = objects
            .par_iter()
            .map(|(placed, clusters)| search.parts_of(placed, clusters))
            .collect();
        let mut set = ElementSet::default();
        for ((placed, _), list) in objects.iter().zip(found) {
            set.insert(placed.id, placed.revision(), list);
        }
        set
    }
}

impl Search<'_> {
    fn draw_points(&mut self, placed: &Placed, clusters: &[u32]) {
        let of_points = clusters
            .iter()
            .filter(|&&cluster| placed.topology(cluster) == Topology::Points);
        for point in of_points.flat_map(|&cluster| placed.shapes_in(cluster)) {
            let position = point.corners[0];
            let is_kept = placed
                .planes()
                .iter()
                .all(|plane| plane.height(position) <= 0.0);
            if let Some(at) = self.view.project(position).filter(|_| is_kept) {
                self.points.draw(at, self.view.depth_of(position));
            }
        }
    }

    fn parts_of(&self, placed: &Placed, clusters: &[u32]) -> Vec<Part> {
        let of_cluster = |&cluster: &u32| {
            let mut parts = Vec::new();
            let mut polygon = Polygon::default();
            for shape in placed.shapes_in(cluster) {
                // A hidden vertex or edge may well be on the far side. A face there is never drawn, and stays out.
                let takes_back = self.query.through && self.query.level != Level::Element;
                if takes_back || placed.shows(&shape, self.view) {
                    self.add_parts(placed, &shape, &mut polygon, &mut parts);
                }
            }
            // Each vertex and edge came once for each of its triangles, and the tests that remain are the slow ones.
            parts.sort_unstable_by_key(|&(part, ..)| part);
            parts.dedup_by_key(|&mut (part, ..)| part);
            let passes = |(_, shape, corners): &(Part, Shape, [usize; 2])| {
                self.passes(placed, shape, *corners)
            };
            parts
                .into_iter()
                .filter(passes)
                .map(|(part, ..)| part)
                .collect::<Vec<_>>()
        };
        clusters
            .par_iter()
            .with_min_len(16)
            .flat_map_iter(of_cluster)
            .collect()
    }

    /// Adds those parts of a shape that are in the region, each with the corners at its ends.
    fn add_parts<'s>(
        &self,
        placed: &Placed,
        shape: &Shape<'s>,
        polygon: &mut Polygon,
        parts: &mut Vec<(Part, Shape<'s>, [usize; 2])>,
    ) {
        let ends: &[[usize; 2]] = match self.query.level {
            Level::Edge => shape.edges(),
            Level::Vertex => &[[0, 0], [1, 1], [2, 2]][..shape.count()],
            Level::Object | Level::Element => {
                let overlap = self.coverage.overlap(placed, shape, polygon);
                if overlap.touches && !(self.query.enclosed && overlap.leaves) {
                    parts.push((Part::Element(shape.element_index), *shape, [0, 0]));
                }
                return;
            }
        };
        let is_in = shape
            .corners
            .map(|corner| self.coverage.holds(corner, placed.planes()));
        for &[a, b] in ends.iter().filter(|&&[a, b]| is_in[a] && is_in[b]) {
            parts.push((
                shape.part([shape.vertices[a], shape.vertices[b]]),
                *shape,
                [a, b],
            ));
        }
    }

    fn passes(&self, placed: &Placed, shape: &Shape, [a, b]: [usize; 2]) -> bool {
        if self.query.level == Level::Element {
            return true;
        }
        if a != b && !Neighbours::new(self.spatial, *placed).is_sharp(shape, [a, b]) {
            return false;
        }
        let (start, end) = (shape.corners[a], shape.corners[b]);
        let points = [start, end, start.midpoint(end)];
        let points = &points[..if a == b { 1 } else { 3 }];
        self.query.through
            || points
                .iter()
                .all(|&point| self.is_visible(placed.scene, point))
    }

    fn is_visible(&self, scene: &Scene, point: glam::DVec3) -> bool {
        let Some(at) = self.view.project(point) else {
            return false;
        };
        let origin = self.view.ray_through(at).origin;
        let ray = Ray {
            origin,
            direction: point - origin,
        };
        let least = origin.distance(point) * (1.0 - DEPTH_TOLERANCE);
        self.points.shows(at, self.view.depth_of(point))
            && self.spatial.distance_along(scene, ray, &self.query.filter) >= least
    }
}

//! One search for a vertex or an edge. It opens objects and clusters in order of their distance on screen.
//!
//! Whatever hides a point, or shares an edge with it, covers that point on screen, and so has a box that is at least as
//! close. By the time that a candidate's turn comes, all of that has therefore been opened.

use super::Search;
use super::candidates::{Candidate, Feature, cut_edges};
use super::curtain::Curtain;
use super::edges::Edges;
use super::nearby::Nearby;
use super::queue::{Item, Queue};
use super::screen_box::ScreenBox;
use super::sides::Sides;
use crate::query::Snap;
use crate::scene::Picking;
use crate::spatial::AreaCuller;
use crate::spatial::shape::Placed;

/// An edge's triangles are noted a little beyond the reach, so that rounding cannot make a border of it.
const REACH_ROUNDING: f64 = 1e-4;

pub(super) struct Walk<'a> {
    search: Search<'a>,
    kind: Snap,
    culler: AreaCuller<'a>,
    queue: Queue,
    curtain: Curtain<'a>,
    edges: Edges,
    /// For each of the nearby objects.
    sides: Vec<Sides>,
    /// The vertices that the cluster being opened has queued.
    offered: Vec<u32>,
    pub nearby: Nearby<'a>,
}

impl<'a> Walk<'a> {
    /// `None` if nothing of the image is in reach.
    pub fn new(search: Search<'a>, kind: Snap) -> Option<Self> {
        let Search {
            spatial,
            scene,
            view,
            ..
        } = search;
        let culler = AreaCuller::new(spatial, scene, view, search.pixels(0.5)?);
        let mut queue = Queue::new();
        culler.objects(Some(search.filter), |slot| {
            let object = &scene.objects.entries[slot as usize].object;
            let mesh = &scene.meshes[object.mesh];
            let bounds = ScreenBox::new(
                search,
                scene.lasting_local_bounds(object),
                &scene.placement(object),
                scene.planes_for(slot),
                mesh.has_sprites.then(|| scene.sprite_reach()),
            );
            if let Some(bounds) = bounds {
                let first = mesh
                    .clusters
                    .first()
                    .map_or(0, |cluster| cluster.elements.len());
                let bounds = bounds.of_elements(first * mesh.clusters.len());
                queue.push(Item::Object { slot, bounds });
            }
        });
        Some(Self {
            search,
            kind,
            culler,
            queue,
            curtain: Curtain::new(search),
            edges: Edges::default(),
            sides: Vec::new(),
            offered: Vec::new(),
            nearby: Nearby::new(search, scene)?,
        })
    }

    /// The closest candidate that can be seen.
    pub fn best(&mut self) -> Option<Candidate> {
        loop {
            match self.queue.pop()? {
                Item::Object { bounds, .. } if self.curtain.hides(&bounds, false) => {}
                // Opening a cluster with few elements in reach costs less than a thorough test.
                Item::Cluster { bounds, .. }
                    if self.curtain.hides(&bounds, bounds.is_mostly_outside()) => {}
                Item::Object { slot, .. } => self.open_object(slot),
                Item::Cluster {
                    object, cluster, ..
                } => self.open_cluster(object, cluster),
                Item::Feature(feature) if self.counts(feature) => {
                    self.queue.extend(Candidate::of(
                        self.search,
                        self.nearby.element(feature.element),
                        feature,
                    ));
                }
                Item::Feature(_) => {}
                Item::Candidate(candidate) => {
                    let Some(hidden) = self.nearby.hidden_around(self.search, &candidate) else {
                        return Some(*candidate);
                    };
                    let rest = candidate.span.without(hidden).into_iter().flatten();
                    self.queue
                        .extend(rest.filter_map(|span| candidate.within(self.search, span)));
                }
            }
        }
    }

    fn open_object(&mut self, slot: u32) {
        let placed = Placed::new(self.search.scene, slot);
        let posed = &placed.posed;
        let object = self.nearby.objects.len();
        self.nearby.objects.push(placed);
        self.sides.push(Sides::new(self.search, posed));
        self.culler.clusters(slot, |cluster| {
            let bounds = ScreenBox::new(
                self.search,
                posed.cluster_bounds(cluster).to_f64(),
                &posed.world_from_local,
                placed.planes(),
                posed.mesh.has_sprites.then(|| placed.scene.sprite_reach()),
            );
            if let Some(bounds) = bounds {
                let bounds =
                    bounds.of_elements(posed.mesh.clusters[cluster as usize].elements.len());
                self.queue.push(Item::Cluster {
                    object,
                    cluster,
                    bounds,
                });
            }
        });
    }

    fn open_cluster(&mut self, object: usize, cluster: u32) {
        let placed = self.nearby.objects[object];
        // An object that only blocks hides things, but attracts nothing.
        let attracts = placed.object.response(placed.id, self.search.filter) == Picking::Pickable;
        let sides = self.sides[object];
        self.offered.clear();
        sides.for_elements_inside(&placed.posed, cluster, |element_index| {
            let shape = placed.shape(element_index);
            if shape.is_triangle() && self.curtain.hides_within_last_box(shape.corners) {
                return;
            }
            let added = self
                .nearby
                .add(self.search, object, shape, &mut self.curtain);
            if let Some(element) = added.filter(|_| attracts) {
                self.offer(element);
            }
        });
    }

    /// Queues an element's vertices or edges.
    fn offer(&mut self, element: usize) {
        let Self {
            search,
            nearby,
            edges,
            queue,
            offered,
            ..
        } = self;
        let (near, (placed, shape)) = (&nearby.elements[element], nearby.element(element));
        let feature = |corners| Feature::new(*search, near.on_screen, element, corners);
        let is_in_reach = |feature: &Feature| feature.distance <= search.reach + REACH_ROUNDING;

        if self.kind == Snap::Edge || placed.is_cap() {
            for side in shape
                .edges()
                .iter()
                .copied()
                .map(feature)
                .filter(is_in_reach)
            {
                let is_new = !shape.is_triangle() || edges.add(nearby, element, side.corners);
                if is_new && self.kind == Snap::Edge {
                    queue.push(Item::Feature(side));
                }
            }
        }
        match self.kind {
            _ if !near.is_shown => {}
            Snap::Vertex => {
                for corner in 0..shape.count() {
                    let vertex = feature([corner; 2]);
                    // Whether a cap's vertex counts depends on the triangle.
                    let is_shared = shape.is_triangle() && !placed.is_cap();
                    if !is_in_reach(&vertex)
                        || (is_shared && offered.contains(&shape.vertices[corner]))
                    {
                        continue;
                    }
                    offered.push(shape.vertices[corner]);
                    queue.push(Item::Feature(vertex));
                }
            }
            // A cap has the outline of its cut already.
            Snap::Edge if shape.is_triangle() && !search.scene.has_caps() => {
                queue.extend(cut_edges(*search, (placed, shape), element));
            }
            Snap::Edge => {}
        }
    }

    /// A triangle's side counts only as a border or a crease. A cut face has vertices only where its outline turns,
    /// not where it was split into triangles.
    fn counts(
        &self,
        Feature {
            element, corners, ..
        }: Feature,
    ) -> bool {
        let (placed, shape) = self.nearby.element(element);
        let is_sharp = |corners| self.edges.is_sharp(&self.nearby, element, corners);
        let [corner, _] = corners;
        match self.kind {
            _ if !shape.is_triangle() => true,
            Snap::Edge => is_sharp(corners),
            Snap::Vertex => {
                !placed.is_cap()
                    || [1, 2]
                        .iter()
                        .any(|step| is_sharp([corner, (corner + step) % 3]))
            }
        }
    }
}

//! Exact bounds of objects and of the whole scene.

use std::collections::HashMap;

use glam::DVec3;

use super::point_tree::PointTree;
use super::{Bounds, MeshId, Object, PoseId, Scene};
use crate::query::ObjectId;

/// The local bounds of a mesh in a pose or in a keyframe.
type Shapes = HashMap<(MeshId, Option<usize>, usize), Bounds>;

/// Building a mesh's tree costs about as much as visiting all of its vertices this many times.
const VISITS_BEFORE_TREE: u32 = 32;

/// How often each mesh's vertices have been needed, and its tree once that pays.
type Visits = HashMap<MeshId, (u32, Option<PointTree>)>;

impl Scene {
    /// The exact world bounds of the visible objects in the current pose. Flocking ones count where they start.
    pub fn bounds(&self) -> Bounds {
        self.bounds_of_all(|| {
            self.objects()
                .map(|(_, object)| object)
                .filter(|object| object.visible)
        })
    }

    /// The exact world bounds of some objects in the current pose. Unknown IDs are ignored.
    pub fn bounds_of(&self, ids: &[ObjectId]) -> Bounds {
        self.bounds_of_all(|| ids.iter().filter_map(|&id| self.object(id)))
    }

    /// Visits the vertices only of objects whose boxes stick out of what is known, the outermost first.
    fn bounds_of_all<'a, I: Iterator<Item = &'a Object>>(
        &'a self,
        objects: impl Fn() -> I,
    ) -> Bounds {
        let loose = |object: &Object| {
            let posed = self.posed(object);
            posed.local_bounds.transformed(&posed.world_from_local)
        };
        let mut outermost: [(f64, Option<&Object>); 6] = [(f64::NEG_INFINITY, None); 6];
        for object in objects() {
            let bounds = loose(object);
            let reaches = bounds
                .max
                .to_array()
                .into_iter()
                .chain((-bounds.min).to_array());
            for (best, reach) in outermost
                .iter_mut()
                .zip(reaches)
                .filter(|(best, reach)| *reach > best.0)
            {
                *best = (reach, Some(object));
            }
        }
        let mut exact = Bounds::EMPTY;
        let mut shapes = Shapes::new();
        let mut visits = Visits::new();
        let mut visited: Vec<&Object> = Vec::new();
        for (index, object) in outermost
            .into_iter()
            .filter_map(|(_, object)| object)
            .chain(objects())
            .enumerate()
        {
            let rounding = DVec3::splat(exact.size().max_element().max(0.0) * 1e-9);
            let known = Bounds {
                min: exact.min - rounding,
                max: exact.max + rounding,
            };
            let inside = known.contains(&loose(object))
                || self
                    .animated_bounds(object, &mut shapes)
                    .is_some_and(|bounds| known.contains(&bounds));
            if !inside && !visited.iter().any(|seen| std::ptr::eq(*seen, object)) {
                self.grow_to_hold(&mut exact, object, &mut visits);
                visited.extend((index < outermost.len()).then_some(object));
            }
        }
        exact
    }

    fn grow_to_hold(&self, bounds: &mut Bounds, object: &Object, visits: &mut Visits) {
        let posed = self.posed(object);
        let is_rigid = posed.mesh.frames == 0 && posed.deformation.is_none();
        let (count, tree) = visits.entry(object.mesh).or_default();
        *count += 1;
        if is_rigid && *count > VISITS_BEFORE_TREE {
            let tree = tree.get_or_insert_with(|| PointTree::of(&posed.mesh.mesh));
            tree.grow(bounds, &posed.world_from_local);
        } else {
            *bounds = bounds.union(posed.exact_bounds());
        }
    }

    /// A snug box for an object that changes shape. Its loose one would send every member of a crowd to its vertices.
    fn animated_bounds(&self, object: &Object, shapes: &mut Shapes) -> Option<Bounds> {
        let posed = self.posed(object);
        if posed.mesh.frames == 0 && posed.deformation.is_none() {
            return None;
        }
        let (from, to, weight) = posed.frames;
        let [from, to] = [from, to].map(|frame| {
            *shapes
                .entry((object.mesh, object.pose.map(PoseId::index), frame))
                .or_insert_with(|| {
                    let mut still = self.posed(object);
                    (still.frames, still.world_from_local) =
                        ((frame, frame, 0.0), glam::DAffine3::IDENTITY);
                    still.exact_bounds()
                })
        });
        let between = Bounds {
            min: from.min.lerp(to.min, weight.into()),
            max: from.max.lerp(to.max, weight.into()),
        };
        (!from.is_empty()).then(|| between.transformed(&posed.world_from_local))
    }
}

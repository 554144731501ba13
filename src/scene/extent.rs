//! Exact bounds of objects and of the whole scene.

use std::collections::HashMap;

use rayon::prelude::*;

use super::point_tree::PointTree;
use super::{Bounds, MeshId, Object, PoseId, Scene};
use crate::query::ObjectId;

/// The local bounds of a mesh in a pose or in a keyframe.
type Shapes = HashMap<(MeshId, Option<usize>, usize), Bounds>;

/// Building a mesh's tree costs about as much as visiting all of its vertices this many times.
const VISITS_BEFORE_TREE: u32 = 32;

/// How often each mesh's vertices have been needed, and its tree once that pays.
type Visits = HashMap<MeshId, (u32, Option<PointTree>)>;

/// How many objects share one box, by which they can all be passed over.
const OBJECTS_IN_BLOCK: usize = 1024;

impl Scene {
    /// The exact world bounds of the visible objects in the current pose. Flocking ones count where they start.
    pub fn bounds(&self) -> Bounds {
        self.bounds_of_all(&self.objects.entries, |entry| {
            let (_, object) = entry.listed()?;
            object.visible.then_some(object)
        })
    }

    /// The exact world bounds of some objects in the current pose. Unknown IDs are ignored.
    pub fn bounds_of(&self, ids: &[ObjectId]) -> Bounds {
        self.bounds_of_all(ids, |&id| self.object(id))
    }

    /// Visits the vertices only of objects whose boxes stick out of what is known, the outermost first.
    fn bounds_of_all<'a, T: Sync>(
        &'a self,
        items: &'a [T],
        object_of: impl Fn(&'a T) -> Option<&'a Object> + Sync,
    ) -> Bounds {
        let loose = |object: &Object| self.posed(object).loose_bounds();
        let boxed = |block: &'a [T]| {
            let objects = block.iter().filter_map(&object_of);
            objects.map(|object| (object, loose(object)))
        };
        let with_box = |block| {
            let boxes = boxed(block).map(|(_, bounds)| bounds);
            (block, boxes.fold(Bounds::EMPTY, Bounds::union))
        };
        let blocks: Vec<_> = items.par_chunks(OBJECTS_IN_BLOCK).map(with_box).collect();
        let outer_blocks = outermost(blocks.iter().copied());
        let outer_objects = outermost(outer_blocks.into_iter().flat_map(boxed));

        let mut exact = Bounds::EMPTY;
        let mut shapes = Shapes::new();
        let mut visits = Visits::new();
        let mut include = |exact: &mut Bounds, object: &Object, bounds: Bounds| {
            let is_inside = holds(exact, &bounds)
                || self
                    .animated_bounds(object, &mut shapes)
                    .is_some_and(|snug| holds(exact, &snug));
            if !is_inside {
                self.grow_to_hold(exact, object, &mut visits);
            }
        };
        for &object in &outer_objects {
            include(&mut exact, object, loose(object));
        }
        for (block, around) in blocks {
            if holds(&exact, &around) {
                continue;
            }
            for (object, bounds) in boxed(block) {
                if !outer_objects.iter().any(|&done| std::ptr::eq(done, object)) {
                    include(&mut exact, object, bounds);
                }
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

/// Whether one box lies in another, give or take rounding.
fn holds(outer: &Bounds, inner: &Bounds) -> bool {
    let rounding = outer.size().max_element().max(0.0) * 1e-9;
    outer.grown(rounding).contains(inner)
}

/// The things whose boxes reach farthest to each of the six sides, each once.
fn outermost<'a, T: ?Sized>(boxed: impl Iterator<Item = (&'a T, Bounds)>) -> Vec<&'a T> {
    let mut farthest = [(f64::NEG_INFINITY, None); 6];
    for (thing, bounds) in boxed {
        let reaches = [bounds.max, -bounds.min].map(|corner| corner.to_array());
        for (best, &reach) in farthest.iter_mut().zip(reaches.as_flattened()) {
            if reach > best.0 {
                *best = (reach, Some(thing));
            }
        }
    }
    let mut things: Vec<&T> = Vec::new();
    for thing in farthest.into_iter().filter_map(|(_, thing)| thing) {
        if !things.iter().any(|&known| std::ptr::eq(known, thing)) {
            things.push(thing);
        }
    }
    things
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, DQuat, DVec3, Vec3};

    use super::super::Primitive;
    use super::*;

    /// A turned triangle fills little of its box, so the outermost boxes are often not those of the outermost vertices.
    #[test]
    fn the_bounds_of_many_blocks_are_those_of_their_vertices() {
        let corners = [Vec3::X, Vec3::Y, Vec3::Z];
        for seed in 0..8 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut anywhere = || DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 6.0;
            let mut scene = Scene::new();
            let triangle = Primitive::triangles(corners.to_vec(), vec![0, 1, 2]);
            let mesh = scene.add_mesh(triangle).unwrap();
            let mut shown = Vec::new();
            let mut expected = Bounds::EMPTY;
            for number in 0..OBJECTS_IN_BLOCK * 20 + 7 {
                let turn = DQuat::from_scaled_axis(anywhere());
                let transform = DAffine3::from_rotation_translation(turn, anywhere());
                let mut object = Object::new(mesh).with_transform(transform);
                object.visible = number % 3 != 0;
                let is_shown = object.visible;
                let id = scene.add(object).unwrap();
                if is_shown {
                    let placed = corners.map(|corner| transform.transform_point3(corner.into()));
                    expected = expected.union(Bounds::of(placed));
                    shown.push(id);
                }
            }
            for found in [scene.bounds(), scene.bounds_of(&shown)] {
                assert!(found.min.abs_diff_eq(expected.min, 1e-7), "seed {seed}");
                assert!(found.max.abs_diff_eq(expected.max, 1e-7), "seed {seed}");
            }
        }
    }
}

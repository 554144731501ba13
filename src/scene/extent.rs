//! Exact bounds of objects and of the whole scene.

use glam::DVec3;

use super::{Bounds, Object, Scene};
use crate::query::ObjectId;

impl Scene {
    /// The exact world bounds of the visible objects in the current pose. Flocking ones count where they start.
    pub fn bounds(&self) -> Bounds {
        self.bounds_of_all(|| self.objects().map(|(_, object)| object).filter(|object| object.visible))
    }

    /// The exact world bounds of some objects in the current pose. Unknown IDs are ignored.
    pub fn bounds_of(&self, ids: &[ObjectId]) -> Bounds {
        self.bounds_of_all(|| ids.iter().filter_map(|&id| self.object(id)))
    }

    /// Visits the vertices only of objects whose boxes stick out of what is known, the outermost first.
    fn bounds_of_all<'a, I: Iterator<Item = &'a Object>>(&'a self, objects: impl Fn() -> I) -> Bounds {
        let loose = |object: &Object| {
            let posed = self.posed(object);
            posed.local_bounds.transformed(&posed.world_from_local)
        };
        let mut outermost: [(f64, Option<&Object>); 6] = [(f64::NEG_INFINITY, None); 6];
        for object in objects() {
            let bounds = loose(object);
            let reaches = bounds.max.to_array().into_iter().chain((-bounds.min).to_array());
            for (best, reach) in outermost.iter_mut().zip(reaches).filter(|(best, reach)| *reach > best.0) {
                *best = (reach, Some(object));
            }
        }
        let mut exact = Bounds::EMPTY;
        let mut visited: Vec<&Object> = Vec::new();
        for (index, object) in outermost.into_iter().filter_map(|(_, object)| object).chain(objects()).enumerate() {
            let rounding = DVec3::splat(exact.size().max_element().max(0.0) * 1e-9);
            let known = Bounds { min: exact.min - rounding, max: exact.max + rounding };
            if !known.contains(&loose(object)) && !visited.iter().any(|seen| std::ptr::eq(*seen, object)) {
                exact = exact.union(self.posed(object).exact_bounds());
                visited.extend((index < outermost.len()).then_some(object));
            }
        }
        exact
    }
}

//! Transforms that live on the GPU. A compute shader moves them, and the CPU never learns where they are.
//!
//! A range of slots takes them in turn, a few objects to each, and those objects are stored relative to theirs.

use std::ops::Range;

use glam::DVec3;

use super::objects::{changed_ranges, relative_transform};
use super::upload::Pool;
use crate::scene::{Bounds, Changes, Object, Scene};

pub(in crate::render) struct GpuTransforms {
    pub records: Pool,
    pub slots: Range<u32>,
    pub objects_per_transform: u32,
    /// The most that any of the objects has.
    pub most_clusters: u32,
    /// Holds every position that a transform can take.
    range: Bounds,
    /// Around any transform's objects, in its own coordinates.
    body: Bounds,
}

impl GpuTransforms {
    pub fn new(slots: Range<u32>, objects_per_transform: u32, range: Bounds) -> Self {
        let records = Pool::new("the moving objects");
        Self {
            records,
            slots,
            objects_per_transform,
            most_clusters: 0,
            range,
            body: Bounds::EMPTY,
        }
    }

    pub fn count(&self) -> u32 {
        self.slots.len() as u32 / self.objects_per_transform
    }

    /// Makes room for the objects that have changed.
    pub fn measure(&mut self, scene: &Scene, changes: &Changes) {
        let changes = if changes.animated_bounds {
            &Changes::everything()
        } else {
            changes
        };
        for slot in changed_ranges(changes, scene.objects.entries.len())
            .into_iter()
            .flatten()
        {
            let Some(transform) = relative_transform(scene, slot as u32) else {
                continue;
            };
            let Some(object) = scene.objects.entries[slot].live() else {
                continue;
            };
            let relative = Object {
                transform: transform * object.transform,
                ..object.clone()
            };
            self.body = self.body.union(scene.lasting_bounds(&relative));
            let clusters = scene.meshes[object.mesh].clusters.len();
            self.most_clusters = self.most_clusters.max(clusters as u32);
        }
    }

    /// A sphere around any transform's objects, whichever way it faces: its offset from the transform, and its radius.
    pub fn sphere(&self) -> (DVec3, f64) {
        if self.body.is_empty() {
            return (DVec3::ZERO, 0.0);
        }
        let farthest = self.body.reach().with_y(self.body.size().y / 2.0);
        (DVec3::Y * self.body.centre().y, farthest.length() * 1.001)
    }

    /// Holds all the objects, wherever they go.
    pub fn bounds(&self) -> Bounds {
        let (offset, radius) = self.sphere();
        Bounds {
            min: self.range.min + offset - radius,
            max: self.range.max + offset + radius,
        }
    }
}

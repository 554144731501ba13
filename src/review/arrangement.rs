//! Which parts are hidden, and where the others have gone.
//!
//! Moves apply in order, to parts as they were loaded. Exploding then pushes each part's centre away from the scene's,
//! and turns nothing.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use vkpick::ObjectId;
use vkpick::scene::{Bounds, Mesh, Scene, SceneError};

use super::moves::{leave_out, net_transforms};
use super::schema::{Move, Rows};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrangement {
    /// Sorted.
    pub hidden: Arc<[ObjectId]>,
    pub moves: Vec<Move>,
    /// At 1, each part is twice as far from the middle.
    pub explode: f64,
}

impl Arrangement {
    pub fn is_taken_apart(&self) -> bool {
        self.explode != 0.0 || self.moves.iter().any(|one| !one.objects.is_empty())
    }

    /// `objects` are sorted.
    pub fn add_move(&mut self, objects: Arc<[ObjectId]>, transform: DAffine3) {
        match self.moves.last_mut() {
            Some(last) if last.objects == objects && last.parts.is_empty() => {
                last.transform.0 = transform * last.transform.0;
            }
            _ => self.moves.push(Move {
                objects,
                transform: Rows(transform),
                ..Move::default()
            }),
        }
    }

    /// Takes back every move of some sorted objects.
    pub fn put_back(&mut self, objects: &[ObjectId]) {
        for one in &mut self.moves {
            leave_out(one, objects);
        }
        self.moves
            .retain(|one| !one.objects.is_empty() || !one.parts.is_empty());
    }
}

/// Where the objects were as they were loaded.
pub struct Rest {
    /// Sorted by ID.
    objects: Vec<Resting>,
    /// Around their centres.
    pub extent: Bounds,
}

struct Resting {
    id: ObjectId,
    transform: DAffine3,
    centre: DVec3,
}

impl Rest {
    /// Nothing may have been moved yet.
    pub fn of(scene: &mut Scene) -> Self {
        let time = scene.time();
        scene.set_time(None);
        let mesh_centres: HashMap<_, _> = scene
            .meshes()
            .map(|(id, mesh)| (id, centre_of(mesh)))
            .collect();
        let mut objects = Vec::with_capacity(scene.object_count());
        for (id, object) in scene.objects() {
            let posed = scene.world_transform(id).unwrap_or(object.transform);
            objects.push(Resting {
                id,
                transform: object.transform,
                centre: posed.transform_point3(mesh_centres[&object.mesh]),
            });
        }
        scene.set_time(time);
        objects.sort_unstable_by_key(|object| object.id);
        Self {
            extent: Bounds::of(objects.iter().map(|object| object.centre)),
            objects,
        }
    }

    fn find(&self, id: ObjectId) -> &Resting {
        // Loaded objects are numbered from 1 without gaps.
        let guess = self
            .objects
            .get(id.get() as usize - 1)
            .filter(|object| object.id == id);
        guess
            .unwrap_or_else(|| &self.objects[self.objects.partition_point(|object| object.id < id)])
    }

    pub fn centre(&self, id: ObjectId) -> DVec3 {
        self.find(id).centre
    }

    /// From where an object was loaded to where an arrangement puts it.
    pub fn displacement(&self, id: ObjectId, arrangement: &Arrangement) -> DAffine3 {
        let moved = net_transforms(&[id], &arrangement.moves).next();
        let moved = moved.expect("each object has a transform");
        self.exploded(self.find(id), moved, arrangement.explode)
    }

    fn exploded(&self, resting: &Resting, mut moved: DAffine3, explode: f64) -> DAffine3 {
        let outward = moved.transform_point3(resting.centre) - self.extent.centre();
        moved.translation += outward * explode;
        moved
    }

    /// The move that shows as a given turn and shift in a scene that is exploded. Exploding scales the centres about
    /// the middle, so this is the same change of the centres, seen at their unexploded scale.
    pub fn move_that_shows_as(&self, seen: DAffine3, explode: f64) -> DAffine3 {
        let middle = self.extent.centre();
        let shift_of_middle = seen.transform_point3(middle) - middle;
        DAffine3::from_translation(-shift_of_middle * explode / (1.0 + explode)) * seen
    }

    /// Moves the objects whose places differ between two arrangements.
    pub fn rearrange(
        &self,
        scene: &mut Scene,
        from: &Arrangement,
        to: &Arrangement,
    ) -> Result<(), SceneError> {
        let ids = self.affected_objects(from, to);
        for (&id, moved) in ids.iter().zip(net_transforms(&ids, &to.moves)) {
            let resting = self.find(id);
            let transform = self.exploded(resting, moved, to.explode) * resting.transform;
            scene.update(id, |object| object.transform = transform)?;
        }
        Ok(())
    }

    /// The objects whose places may differ between two arrangements, sorted.
    fn affected_objects(&self, from: &Arrangement, to: &Arrangement) -> Vec<ObjectId> {
        if from.explode != to.explode {
            return self.objects.iter().map(|resting| resting.id).collect();
        }
        let shared = from
            .moves
            .iter()
            .zip(&to.moves)
            .take_while(|(a, b)| a == b)
            .count();
        let differing = from.moves[shared..].iter().chain(&to.moves[shared..]);
        let mut ids: Vec<_> = differing
            .flat_map(|one| one.objects.iter().copied())
            .collect();
        ids.sort();
        ids.dedup();
        ids
    }
}

fn centre_of(mesh: &Mesh) -> DVec3 {
    let positions = mesh
        .primitives
        .iter()
        .flat_map(|primitive| &primitive.positions);
    let bounds = Bounds::of(positions.map(|position| position.as_dvec3()));
    mesh.origin
        + if bounds.is_empty() {
            DVec3::ZERO
        } else {
            bounds.centre()
        }
}

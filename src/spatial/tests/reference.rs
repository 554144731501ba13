//! Brute force, with no tree and with other arithmetic than the code under test.

use glam::{DMat3, DVec3};

use crate::query::{Filter, ObjectId};
use crate::scene::{CLUSTER_SIZE, Picking, Primitive, Ray, Scene};

/// A triangle, line or point in the world.
pub struct Element<'a> {
    pub id: ObjectId,
    pub slot: u32,
    pub cluster: u32,
    pub primitive: &'a Primitive,
    pub index: usize,
    pub corners: Vec<DVec3>,
    pub mirrored: bool,
    pub blocks: bool,
}

/// Every element of the objects that a query does not pass through.
pub fn elements<'a>(scene: &'a Scene, filter: &Filter) -> Vec<Element<'a>> {
    let mut elements = Vec::new();
    for (id, object) in scene
        .objects()
        .filter(|(id, object)| object.response(*id, filter) != Picking::PassThrough)
    {
        let (posed, slot) = (scene.posed(object), scene.objects.slot(id).unwrap());
        let (mirrored, blocks) = (
            posed.mirrored,
            object.response(id, filter) == Picking::Blocks,
        );
        for (run, cluster) in posed.mesh.clusters.iter().zip(0..) {
            let primitive = posed.mesh.element_at(cluster * CLUSTER_SIZE).0;
            elements.extend(
                run.elements
                    .clone()
                    .map(|index| index as usize)
                    .map(|index| {
                        let corners = primitive
                            .element(index)
                            .iter()
                            .map(|&i| posed.world_vertex(primitive, i))
                            .collect();
                        Element {
                            id,
                            slot,
                            cluster,
                            primitive,
                            index,
                            corners,
                            mirrored,
                            blocks,
                        }
                    }),
            );
        }
    }
    elements
}

impl Element<'_> {
    /// The ray's parameter and the corners' weights where it meets a triangle, from either side.
    pub fn crossing(&self, ray: &Ray) -> Option<(f64, DVec3)> {
        let &[a, b, c] = self.corners.as_slice() else {
            return None;
        };
        let [u, v, t] = (DMat3::from_cols(b - a, c - a, -ray.direction).try_inverse()?
            * (ray.origin - a))
            .to_array();
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && t > 0.0)
            .then_some((t, DVec3::new(1.0 - u - v, u, v)))
    }

    /// The distance at which a triangle is seen along the ray.
    pub fn seen_at(&self, scene: &Scene, ray: &Ray) -> Option<f64> {
        let (t, weights) = self.crossing(ray)?;
        let normal = (self.corners[1] - self.corners[0]).cross(self.corners[2] - self.corners[0]);
        let is_front = (normal.dot(ray.direction) < 0.0) != self.mirrored;
        let is_seen = (is_front || scene.materials[self.primitive.material].double_sided)
            && !scene.is_cut(0, ray.origin + ray.direction * t)
            && scene.is_covered(
                &scene.materials[self.primitive.material],
                self.primitive,
                self.index,
                weights.as_vec3(),
            );
        is_seen.then_some(t * ray.direction.length())
    }
}

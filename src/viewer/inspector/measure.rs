//! Measuring between two picked points.

use glam::DVec3;

use super::session::Session;
use crate::Hit;
use crate::scene::{Bounds, Scene, View};

/// How near a vertex pulls a point, in logical pixels.
const SNAP_RADIUS: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Point {
    pub position: DVec3,
    pub on_vertex: bool,
}

pub(super) struct Ruler {
    /// At most two.
    pub points: Vec<Point>,
    pub snaps: bool,
}

impl Default for Ruler {
    fn default() -> Self {
        Self {
            points: Vec::new(),
            snaps: true,
        }
    }
}

impl Ruler {
    /// A third point starts a new measurement.
    pub fn add(&mut self, point: Point) {
        if self.points.len() == 2 {
            self.points.clear();
        }
        self.points.push(point);
    }

    /// From the first point to the second.
    pub fn span(&self) -> Option<DVec3> {
        Some(self.points.get(1)?.position - self.points[0].position)
    }
}

impl Session {
    /// The point that a measuring click on `hit` gives.
    pub fn snapped(&self, hit: &Hit, view: &View) -> Point {
        let depth = if view.is_orthographic() {
            1.0
        } else {
            (hit.position - view.camera().eye).dot(view.forward)
        };
        let reach = SNAP_RADIUS * self.mouse.gestures.scale_factor * depth / view.focal.y;
        let vertex = (self.ruler.snaps && !self.walks(hit.id))
            .then(|| nearest_vertex(self.scene(), hit, reach))
            .flatten();
        Point {
            position: vertex.unwrap_or(hit.position),
            on_vertex: vertex.is_some(),
        }
    }
}

/// Looks at the whole object, as the nearest vertex is often not one of a long thin triangle's own.
fn nearest_vertex(scene: &Scene, hit: &Hit, reach: f64) -> Option<DVec3> {
    let posed = scene.posed(scene.object(hit.id)?);
    let around = Bounds {
        min: hit.position - reach,
        max: hit.position + reach,
    };
    let local = around.transformed(&posed.world_from_local.inverse());
    let may_hold = |bounds: Bounds| {
        posed.deformation.is_some()
            || !(bounds.min.cmpgt(local.max).any() || bounds.max.cmplt(local.min).any())
    };
    let posed = &posed;
    let vertices = posed
        .mesh
        .clusters
        .iter()
        .filter(|cluster| may_hold(cluster.bounds.to_f64()))
        .flat_map(|cluster| {
            let primitive = &posed.mesh.mesh.primitives[cluster.primitive as usize];
            let indices = cluster
                .elements
                .clone()
                .flat_map(|element| primitive.element(element as usize));
            indices.map(move |&index| posed.world_vertex(primitive, index))
        });
    let near = vertices
        .filter(|&vertex| vertex.distance(hit.position) <= reach && !scene.is_cut(0, vertex));
    near.min_by(|a, b| {
        a.distance(hit.position)
            .total_cmp(&b.distance(hit.position))
    })
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, Vec3};

    use super::*;
    use crate::scene::{Object, Primitive, Section};

    #[test]
    fn a_point_snaps_to_a_placed_vertex_that_is_near_and_not_cut_away() {
        let mut scene = Scene::new();
        let mesh = scene
            .add_mesh(Primitive::triangles(
                vec![Vec3::ZERO, Vec3::X, Vec3::Y],
                vec![0, 1, 2],
            ))
            .unwrap();
        let placed = Object::new(mesh)
            .with_transform(DAffine3::from_scale(DVec3::splat(10.0)))
            .at([1e6, 0.0, 0.0]);
        let hit = Hit::new(
            scene.add(placed).unwrap(),
            DVec3::new(1e6 + 9.5, 0.1, 0.0),
            1.0,
        );
        assert_eq!(
            nearest_vertex(&scene, &hit, 1.0),
            Some(DVec3::new(1e6 + 10.0, 0.0, 0.0))
        );
        assert_eq!(nearest_vertex(&scene, &hit, 0.5), None);
        scene
            .set_sections(&[Section {
                normal: DVec3::X,
                distance: 1e6 + 9.9,
            }])
            .unwrap();
        assert_eq!(nearest_vertex(&scene, &hit, 1.0), None);
    }
}

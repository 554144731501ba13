//! A k-d tree over a mesh's vertices, which gives the exact bounds of an instance without visiting most of them.
//!
//! It is a branch-and-bound search for extreme points: a cell that lies within the bounds so far is skipped. Each cell
//! is held by a cylinder whose axis points away from the mesh's middle. A patch of a rounded surface is then a thin
//! disc, where a box would stick out of the bounds at all but a few rotations.

use glam::{DAffine3, DVec3, Vec3};

use super::{Aabb, Bounds, Mesh};

const LEAF_SIZE: usize = 16;

#[derive(Clone, Copy, Default)]
struct Cylinder {
    centre: DVec3,
    axis: DVec3,
    half_height: f64,
    radius: f64,
}

impl Cylinder {
    fn around(points: &[Vec3], middle: DVec3) -> Self {
        let points = points.iter().map(|point| point.as_dvec3());
        let centre = Bounds::of(points.clone()).centre();
        let axis = (centre - middle).normalize_or(DVec3::Y);
        let (mut low, mut high, mut radius_squared) = (f64::INFINITY, f64::NEG_INFINITY, 0.0_f64);
        for offset in points.map(|point| point - centre) {
            let height = offset.dot(axis);
            low = low.min(height);
            high = high.max(height);
            radius_squared = radius_squared.max((offset - axis * height).length_squared());
        }
        Self {
            centre: centre + axis * low.midpoint(high),
            axis,
            half_height: (high - low) / 2.0,
            radius: radius_squared.sqrt(),
        }
    }

    fn bounds(&self, world_from_local: &DAffine3) -> Bounds {
        let reach = [0, 1, 2].map(|world_axis| {
            let direction = world_from_local.matrix3.row(world_axis);
            let along = direction.dot(self.axis);
            let across = (direction - self.axis * along).length();
            along.abs() * self.half_height + across * self.radius
        });
        let centre = world_from_local.transform_point3(self.centre);
        Bounds {
            min: centre - DVec3::from(reach),
            max: centre + DVec3::from(reach),
        }
    }
}

/// Cell 1 has all points. The first half of cell `n`'s are those of cell `2n`, and the rest those of `2n + 1`.
pub(super) struct PointTree {
    points: Vec<Vec3>,
    cells: Vec<Cylinder>,
}

impl PointTree {
    /// Of the stored positions that are drawn.
    pub fn of(mesh: &Mesh) -> Self {
        let mut points = Vec::new();
        for primitive in &mesh.primitives {
            points.extend(
                primitive
                    .used_vertices()
                    .map(|index| primitive.positions[index as usize]),
            );
        }
        let leaves = points.len().div_ceil(LEAF_SIZE).next_power_of_two();
        let mut cells = vec![Cylinder::default(); 2 * leaves];
        let middle = Aabb::of(points.iter().copied()).to_f64().centre();
        split(&mut cells, 1, &mut points, middle);
        Self { points, cells }
    }

    /// Widens `bounds` to hold one instance.
    pub fn grow(&self, bounds: &mut Bounds, world_from_local: &DAffine3) {
        self.visit(1, &self.points, bounds, world_from_local);
    }

    fn visit(
        &self,
        cell: usize,
        points: &[Vec3],
        bounds: &mut Bounds,
        world_from_local: &DAffine3,
    ) {
        if bounds.contains(&self.cells[cell].bounds(world_from_local)) {
            return;
        }
        if points.len() <= LEAF_SIZE {
            let placed = points
                .iter()
                .map(|point| world_from_local.transform_point3(point.as_dvec3()));
            *bounds = bounds.union(Bounds::of(placed));
            return;
        }
        let (first, second) = points.split_at(points.len() / 2);
        self.visit(2 * cell, first, bounds, world_from_local);
        self.visit(2 * cell + 1, second, bounds, world_from_local);
    }
}

/// Fills in a cell and those below it, halving the points along their longest side.
fn split(cells: &mut [Cylinder], cell: usize, points: &mut [Vec3], middle: DVec3) {
    cells[cell] = Cylinder::around(points, middle);
    if points.len() <= LEAF_SIZE {
        return;
    }
    let extent = Aabb::of(points.iter().copied());
    let side = (extent.max - extent.min).max_position();
    let half = points.len() / 2;
    points.select_nth_unstable_by(half, |a, b| a[side].total_cmp(&b[side]));
    let (first, second) = points.split_at_mut(half);
    split(cells, 2 * cell, first, middle);
    split(cells, 2 * cell + 1, second, middle);
}

#[cfg(test)]
mod tests {
    use glam::{DQuat, EulerRot};

    use super::*;
    use crate::scene::{Object, Primitive, Scene};

    #[test]
    fn the_bounds_of_many_turned_instances_are_those_of_their_vertices() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut vector = || DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0;
        for count in [3, 48, 3003] {
            let points = (0..count).map(|_| vector().normalize().as_vec3()).collect();
            let mut scene = Scene::new();
            let mesh = scene
                .add_mesh(Primitive::triangles(points, (0..count).collect()))
                .unwrap();
            let tree = PointTree::of(scene.mesh(mesh).unwrap());
            let mut all = Bounds::EMPTY;
            for _ in 0..300 {
                let [a, b, c] = (vector() * 3.0).to_array();
                let rotation = DQuat::from_euler(EulerRot::XYZ, a, b, c);
                let scale = DVec3::new(1.0, -1.1, 0.9);
                let transform = DAffine3::from_scale_rotation_translation(
                    scale,
                    rotation,
                    vector().with_y(0.0),
                );
                let object = Object::new(mesh).with_transform(transform);
                let wanted = scene.posed(&object).exact_bounds();
                let mut found = Bounds::EMPTY;
                tree.grow(&mut found, &transform);
                assert_eq!(found, wanted);
                all = all.union(wanted);
                scene.add(object).unwrap();
            }
            assert_eq!(scene.bounds(), all);
        }
    }
}

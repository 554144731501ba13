//! Drops the triangles that lie beside a search, cheaply. In most clusters that is nearly all of them.

use glam::{DVec3, DVec4, Vec3, Vec4};

use super::Search;
use crate::scene::{CLUSTER_SIZE, Posed, Topology};

/// More than single precision can be off by, as a share of the terms that are added.
const ROUNDING: f64 = 1e-6;

/// The four sides of a search's square, as planes in an object's coordinates: a lane for each.
#[derive(Clone, Copy)]
pub(super) struct Sides {
    /// How each changes along x, y and z, and its value at the origin. It is negative outside.
    slopes: [Vec4; 3],
    offset: Vec4,
}

impl Sides {
    pub fn new(search: Search, posed: &Posed) -> Self {
        let [low, high] = search.square();
        let inside = |local: DVec3| {
            let world = posed.world_from_local.transform_point3(local);
            let DVec3 { x, y, z } = search.view.homogeneous(world);
            DVec4::new(x - low.x * z, y - low.y * z, high.x * z - x, high.y * z - y)
        };
        // Slopes are measured across the whole object, so that rounding stays small whatever its scale.
        let extent = posed.local_bounds.reach().max_element().max(1e-30);
        let offset = inside(DVec3::ZERO);
        let rises = DVec3::AXES.map(|axis| inside(axis * extent) - offset);
        let terms = offset.abs() + rises.iter().map(|rise| rise.abs()).sum::<DVec4>();
        Self {
            slopes: rises.map(|rise| (rise / extent).as_vec4()),
            offset: (offset + terms * ROUNDING).as_vec4(),
        }
    }

    /// Visits the element indices of a cluster, but for triangles that are wholly outside one side.
    pub fn for_elements_inside(&self, posed: &Posed, cluster: u32, mut visit: impl FnMut(u32)) {
        let mesh = posed.mesh;
        let first = cluster * CLUSTER_SIZE;
        let cluster = &mesh.clusters[cluster as usize];
        let primitive = &mesh.mesh.primitives[cluster.primitive as usize];
        if primitive.topology != Topology::Triangles {
            return (first..first + cluster.elements.len() as u32).for_each(visit);
        }
        let outside = |vertex: u32| self.outside(posed.vertex(primitive, vertex));
        let triangles = cluster.indices(&mesh.mesh).as_chunks().0;
        for (element_index, &[a, b, c]) in (first..).zip(triangles) {
            if outside(a) & outside(b) & outside(c) == 0 {
                visit(element_index);
            }
        }
    }

    /// A bit for each side that a point is outside.
    #[inline]
    fn outside(&self, point: Vec3) -> u32 {
        let [x, y, z] = self.slopes;
        let values = x * point.x + y * point.y + z * point.z + self.offset;
        values.cmplt(Vec4::ZERO).bitmask()
    }
}

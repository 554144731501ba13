//! The way from a hit to the triangle, line or point that it is on.

use glam::{DVec2, DVec3};

use super::posed::interpolated_uv;
use super::{ClusteredMesh, MeshId, Scene, Topology};
use crate::query::{Hit, HitSource};

/// The triangle, line or point that a hit is on, as [`Scene::mesh`] holds it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Element {
    /// The object's mesh.
    pub mesh: MeshId,
    /// Indexes the mesh's `primitives`.
    pub primitive: usize,
    /// Its place in that primitive: a triangle's `indices` start at three times this.
    pub index: usize,
    /// Its three, two or one corners, in the order of [`Hit::barycentric`]. Each indexes the primitive's `positions`
    /// and other attributes.
    pub vertices: Vec<u32>,
    /// Where those corners are now, in the world and in the current pose.
    pub corners: Vec<DVec3>,
}

impl Scene {
    /// The geometry that a hit is on. `None` if its method cannot know, if its object has gone, or if the object's
    /// mesh has changed since.
    ///
    /// ```
    /// use vkpick::glam::{DVec3, Vec3};
    /// use vkpick::scene::{Object, Primitive, Ray, Scene};
    /// use vkpick::{Engine, Filter, Method};
    ///
    /// let mut scene = Scene::new();
    /// let mesh = scene.add_mesh(Primitive::triangles(vec![Vec3::NEG_X, Vec3::X, Vec3::Y], vec![2, 0, 1]))?;
    /// scene.add(Object::new(mesh).at([0.0, 0.0, 1.0]))?;
    /// let mut engine = Engine::new(scene);
    /// let ray = Ray { origin: DVec3::new(0.0, 0.5, 3.0), direction: DVec3::NEG_Z };
    /// let hits = engine.cast_ray(ray, Method::Ray, false, &Filter::default())?;
    ///
    /// let triangle = engine.scene().element(&hits[0]).unwrap();
    /// assert_eq!(triangle.vertices, [2, 0, 1]);
    /// assert_eq!(triangle.corners[0], DVec3::new(0.0, 1.0, 1.0));
    /// # Ok::<(), vkpick::Error>(())
    /// ```
    pub fn element(&self, hit: &Hit) -> Option<Element> {
        let (revision, element_index) = hit.source.0?;
        let object = self.object(hit.id)?;
        let posed = self.posed(object);
        if posed.mesh.revision.get() != revision {
            return None;
        }
        let (number, index) = posed.mesh.place_of(element_index);
        let primitive = &posed.mesh.mesh.primitives[number];
        let mut vertices = primitive.element(index).to_vec();
        if primitive.corners_swapped {
            vertices[1..].reverse();
        }
        let corner = |&vertex: &u32| posed.world_vertex(primitive, vertex);
        Some(Element {
            mesh: object.mesh,
            primitive: number,
            index,
            corners: vertices.iter().map(corner).collect(),
            vertices,
        })
    }
}

/// Adds to a hit what an element index tells. `barycentric` is in the stored order of the corners.
pub(crate) fn describe_surface(
    hit: &mut Hit,
    mesh: &ClusteredMesh,
    element_index: u32,
    barycentric: DVec3,
    normal: DVec3,
) {
    let (number, element) = mesh.place_of(element_index);
    let primitive = &mesh.mesh.primitives[number];
    hit.source = HitSource(Some((mesh.revision.get(), element_index)));
    let is_numbered = mesh.mesh.primitives.len() > 1 && !mesh.mesh.lacks_primitive_numbers;
    let own_number = is_numbered.then_some(number as u32);
    hit.primitive = primitive.source_index.or(own_number);
    if primitive.topology != Topology::Triangles {
        return;
    }
    hit.triangle = Some(primitive.number(element));
    hit.face = if primitive.triangle_faces == primitive.element_count() {
        hit.triangle
    } else {
        primitive.faces.get(element).copied()
    };
    let DVec3 { x, y, z } = barycentric;
    hit.barycentric = Some(if primitive.corners_swapped {
        DVec3::new(x, z, y)
    } else {
        barycentric
    });
    hit.normal = Some(normal);
    let corners = primitive.element(element);
    let uv = interpolated_uv(&primitive.uvs, corners, barycentric.as_vec3());
    hit.uv = uv.map(|uv| uv.as_dvec2()).map(|uv| {
        if primitive.v_flipped {
            DVec2::new(uv.x, 1.0 - uv.y)
        } else {
            uv
        }
    });
}

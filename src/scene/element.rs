//! The way from a hit, or from a set of elements, to geometry and to the file's numbers.

use glam::DVec3;

use super::{ClusteredMesh, MeshId, Posed, Primitive, Scene, Topology};
use crate::query::{ElementSet, Hit, HitSource, ObjectId, Part, Vertices};

/// A triangle, a line or a point as [`Scene::mesh`] holds it, or an edge or a vertex of one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Element {
    /// The object's mesh.
    pub mesh: MeshId,
    /// Indexes the mesh's `primitives`.
    pub primitive: usize,
    /// Its place in that primitive: a triangle's `indices` start at three times this. An edge or a vertex has none.
    pub index: Option<usize>,
    /// Its three, two or one corners, in the order of [`Hit::barycentric`]. Each indexes the primitive's `positions`,
    /// and its other attributes.
    pub vertices: Vertices,
    /// Where those corners are now, in the world and in the current pose.
    pub corners: Vec<DVec3>,
}

/// The parts of one primitive that a set has, by their numbers in the file and in rising order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Numbers {
    /// The object.
    pub id: ObjectId,
    /// As [`Hit::primitive`].
    pub primitive: Option<u32>,
    /// What its elements are.
    pub topology: Topology,
    /// As [`Hit::element`].
    pub elements: Vec<u32>,
    /// Two vertices each, the lower first.
    pub edges: Vec<[u32; 2]>,
    /// As in [`Hit::vertices`].
    pub vertices: Vec<u32>,
}

impl Scene {
    /// The triangle, line or point that a hit is on. `None` for a cut face, if its method cannot know, if its object
    /// has gone, or if the object's mesh has changed since.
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
    /// assert_eq!(*triangle.vertices, [2, 0, 1]);
    /// assert_eq!(triangle.corners[0], DVec3::new(0.0, 1.0, 1.0));
    /// # Ok::<(), vkpick::Error>(())
    /// ```
    pub fn element(&self, hit: &Hit) -> Option<Element> {
        let source = hit.source?;
        let (mesh, posed) = self.posed_revision(hit.id, source.revision)?;
        Some(element_of(
            mesh,
            &posed,
            Part::Element(source.element_index),
        ))
    }

    /// The geometry of every part in a set, object by object.
    pub fn elements<'a>(
        &'a self,
        set: &'a ElementSet,
    ) -> impl Iterator<Item = (ObjectId, Element)> + 'a {
        set.0.iter().flat_map(|(&id, parts)| {
            let current = self.posed_revision(id, parts.revision).into_iter();
            current.flat_map(move |(mesh, posed)| {
                let list = parts.list.iter();
                list.map(move |&part| (id, element_of(mesh, &posed, part)))
            })
        })
    }

    /// The numbers of every part in a set, by object and then by primitive.
    pub fn numbers(&self, set: &ElementSet) -> Vec<Numbers> {
        let mut all = Vec::new();
        for (&id, parts) in &set.0 {
            if let Some((_, posed)) = self.posed_revision(id, parts.revision) {
                all.extend(numbers_of(id, posed.mesh, &parts.list));
            }
        }
        all
    }

    /// An object as it is now, if its mesh is still at this revision.
    pub(crate) fn posed_revision(
        &self,
        id: ObjectId,
        revision: u32,
    ) -> Option<(MeshId, Posed<'_>)> {
        let object = self.object(id)?;
        let posed = self.posed(object);
        (posed.mesh.revision.get() == revision).then_some((object.mesh, posed))
    }

    /// The slot of the object or the cap that a hit is on, and the element index there.
    pub(crate) fn source_of(&self, hit: &Hit) -> Option<(u32, u32)> {
        let source = hit.source?;
        let owner = self.objects.slot(hit.id)?;
        let slot = if hit.cap { self.cap_of(owner)? } else { owner };
        let mesh = &self.meshes[self.objects.entries[slot as usize].object.mesh];
        (mesh.revision.get() == source.revision).then_some((slot, source.element_index))
    }
}

/// The index of a part's primitive, its own place there if it is an element, and its vertices in the file's order.
fn locate(mesh: &ClusteredMesh, part: Part) -> (usize, Option<usize>, Vertices) {
    match part {
        Part::Element(element_index) => {
            let (number, index) = mesh.place_of(element_index);
            (
                number,
                Some(index),
                mesh.mesh.primitives[number].corners_in_file_order(index),
            )
        }
        Part::Edge {
            primitive,
            vertices,
        } => (primitive as usize, None, Vertices::of(vertices)),
        Part::Vertex { primitive, vertex } => (primitive as usize, None, Vertices::of([vertex])),
    }
}

fn element_of(mesh: MeshId, posed: &Posed, part: Part) -> Element {
    let (primitive, index, vertices) = locate(posed.mesh, part);
    let corner = |&vertex: &u32| posed.world_vertex(&posed.mesh.mesh.primitives[primitive], vertex);
    Element {
        mesh,
        primitive,
        index,
        corners: vertices.iter().map(corner).collect(),
        vertices,
    }
}

/// Primitives that hits cannot tell apart, such as an OBJ's materials, share one entry.
fn numbers_of(id: ObjectId, mesh: &ClusteredMesh, parts: &[Part]) -> Vec<Numbers> {
    let mut entries = std::collections::BTreeMap::new();
    for &part in parts {
        let (place, index, vertices) = locate(mesh, part);
        let stored = &mesh.mesh.primitives[place];
        let primitive = mesh.mesh.primitive_number(place);
        let key = (primitive, std::cmp::Reverse(stored.topology.corners()));
        let entry = entries.entry(key).or_insert_with(|| Numbers {
            id,
            primitive,
            topology: stored.topology,
            elements: Vec::new(),
            edges: Vec::new(),
            vertices: Vec::new(),
        });
        let number = |corner: usize| stored.vertex_number(vertices[corner]);
        match (index, vertices.len()) {
            (Some(index), _) => entry.elements.push(stored.number(index)),
            (None, 1) => entry.vertices.push(number(0)),
            (None, _) => entry
                .edges
                .push([number(0).min(number(1)), number(0).max(number(1))]),
        }
    }
    let mut entries: Vec<_> = entries.into_values().collect();
    for entry in &mut entries {
        entry.elements.sort_unstable();
        // Several stored vertices may be one of the file's.
        entry.edges.sort_unstable();
        entry.edges.dedup();
        entry.vertices.sort_unstable();
        entry.vertices.dedup();
    }
    entries
}

/// Adds to a hit what an element index tells. `barycentric` is in the stored order of the corners.
pub(crate) fn describe_surface(
    hit: &mut Hit,
    mesh: &ClusteredMesh,
    element_index: u32,
    barycentric: DVec3,
    normal: DVec3,
) {
    let (place, element) = mesh.place_of(element_index);
    let primitive = &mesh.mesh.primitives[place];
    let is_triangle = primitive.topology == Topology::Triangles;
    hit.source = Some(HitSource {
        revision: mesh.revision.get(),
        element_index,
        snapped: None,
        edge: None,
    });
    hit.normal = is_triangle.then_some(normal);
    hit.cap = primitive.is_cap;
    if hit.cap {
        return;
    }
    hit.primitive = mesh.mesh.primitive_number(place);
    hit.element = Some(primitive.number(element));
    let corners = primitive.corners_in_file_order(element);
    hit.vertices = Vertices::of(
        corners
            .iter()
            .map(|&vertex| primitive.vertex_number(vertex)),
    );
    if is_triangle {
        describe_triangle(hit, primitive, element, barycentric);
    }
}

fn describe_triangle(hit: &mut Hit, primitive: &Primitive, element: usize, barycentric: DVec3) {
    hit.triangle = hit.element;
    hit.face = if primitive.triangle_faces == primitive.element_count() {
        hit.triangle
    } else {
        primitive.faces.get(element).copied()
    };
    hit.barycentric = Some(primitive.in_file_order(barycentric.to_array()).into());
    hit.uv = primitive.uv_as_in_file(element, barycentric.as_vec3());
}

//! One element of an object, in the world.

use glam::DVec3;

use crate::query::{ObjectId, Part};
use crate::scene::{
    CLUSTER_SIZE, Material, Object, Posed, Primitive, Scene, Section, Topology, View,
};

/// An object as it is drawn now.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub scene: &'a Scene,
    pub slot: u32,
    pub id: ObjectId,
    pub object: &'a Object,
    pub posed: Posed<'a>,
}

/// A triangle, a line or a point.
#[derive(Clone, Copy)]
pub(crate) struct Shape<'a> {
    pub element_index: u32,
    /// Its primitive, that one's index, and its own place there.
    pub primitive: &'a Primitive,
    pub primitive_index: u32,
    pub element: usize,
    /// A line repeats its second, and a point its only one.
    pub vertices: [u32; 3],
    pub corners: [DVec3; 3],
}

impl<'a> Placed<'a> {
    /// The slot must be in use.
    pub fn new(scene: &'a Scene, slot: u32) -> Self {
        let entry = &scene.objects.entries[slot as usize];
        Self {
            scene,
            slot,
            id: entry.id.expect("the slot is in use"),
            object: &entry.object,
            posed: scene.posed(&entry.object),
        }
    }

    pub fn planes(&self) -> &'a [Section] {
        self.scene.planes_for(self.slot)
    }

    pub fn is_cap(&self) -> bool {
        self.scene.objects.entries[self.slot as usize]
            .owner
            .is_some()
    }

    pub fn revision(&self) -> u32 {
        self.posed.mesh.revision.get()
    }

    pub fn topology(&self, cluster: u32) -> Topology {
        let mesh = self.posed.mesh;
        mesh.mesh.primitives[mesh.clusters[cluster as usize].primitive as usize].topology
    }

    #[inline]
    pub fn shape(&self, element_index: u32) -> Shape<'a> {
        let (place, element) = self.posed.mesh.place_of(element_index);
        let primitive = &self.posed.mesh.mesh.primitives[place];
        let indices = primitive.element(element);
        let vertices = [0, 1, 2].map(|corner| indices[corner.min(indices.len() - 1)]);
        let world = |vertex| self.posed.world_vertex(primitive, vertex);
        let corners = match primitive.topology {
            Topology::Points => [world(vertices[0]); 3],
            _ => vertices.map(world),
        };
        Shape {
            element_index,
            primitive,
            primitive_index: place as u32,
            element,
            vertices,
            corners,
        }
    }

    pub fn shapes_in(&self, cluster: u32) -> impl Iterator<Item = Shape<'a>> {
        let first = cluster * CLUSTER_SIZE;
        let count = self.posed.mesh.clusters[cluster as usize].elements.len() as u32;
        (first..first + count).map(|element_index| self.shape(element_index))
    }

    pub fn material(&self, shape: &Shape) -> &'a Material {
        self.scene.material_of(self.object, shape.primitive)
    }

    /// Whether a view draws the side that it sees.
    #[inline]
    pub fn shows(&self, shape: &Shape, view: &View) -> bool {
        if !shape.is_triangle() || self.material(shape).double_sided {
            return true;
        }
        let facing = shape.area_vector().dot(view.sight_to(shape.corners[0]));
        if self.posed.mirrored {
            facing > 0.0
        } else {
            facing < 0.0
        }
    }

    /// Whether the surface is there at a point: neither a hole nor too clear.
    pub fn is_covered(&self, shape: &Shape, barycentric: DVec3) -> bool {
        let material = self.material(shape);
        self.scene.is_covered(
            material,
            shape.primitive,
            shape.element,
            barycentric.as_vec3(),
        )
    }
}

impl Shape<'_> {
    pub fn is_triangle(&self) -> bool {
        self.primitive.topology == Topology::Triangles
    }

    /// How many corners are its own.
    pub fn count(&self) -> usize {
        self.primitive.topology.corners()
    }

    /// The corners at the ends of each of its edges. A line is one edge.
    pub fn edges(&self) -> &'static [[usize; 2]] {
        &[[0, 1], [1, 2], [2, 0]][..[0, 1, 3][self.count() - 1]]
    }

    /// Along its normal, and as long as its area is large.
    #[inline]
    pub fn area_vector(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a) / 2.0
    }

    pub fn at(&self, barycentric: DVec3) -> DVec3 {
        let [a, b, c] = self.corners;
        a + (b - a) * barycentric.y + (c - a) * barycentric.z
    }

    /// The edge between two of its vertices, or the vertex if they are the same.
    pub fn part(&self, [a, b]: [u32; 2]) -> Part {
        let primitive = self.primitive_index;
        match (self.count(), a == b) {
            (1, _) => Part::Element(self.element_index),
            (_, true) => Part::Vertex {
                primitive,
                vertex: a,
            },
            (_, false) => Part::Edge {
                primitive,
                vertices: [a.min(b), a.max(b)],
            },
        }
    }

    /// Where a corner is stored. Triangles that meet have this in common, even if they share no vertex.
    pub fn stored(&self, corner: usize) -> glam::Vec3 {
        self.primitive.positions[self.vertices[corner] as usize]
    }
}

/// An edge is a crease if the surface turns there by more than this.
pub(crate) const CREASE_DEGREES: f64 = 20.0;

/// The unit vector across a triangle, square to one of its edges; `None` if it has no area.
pub(crate) fn away_from_edge([a, b]: [DVec3; 2], third: DVec3) -> Option<DVec3> {
    let across = (third - a).reject_from(b - a);
    (across.length_squared() > (b - a).length_squared() * 1e-14).then(|| across.normalize())
}

/// Whether an edge is a border or a crease, given [`away_from_edge`] for each triangle on it. It is neither if the
/// surface goes on smoothly from every one of them. The way that they wind plays no part.
pub(crate) fn is_sharp(wings: &[DVec3]) -> bool {
    let least_opposed = CREASE_DEGREES.to_radians().cos();
    let goes_on = |wing: &DVec3| wings.iter().any(|other| -wing.dot(*other) >= least_opposed);
    !wings.iter().all(goes_on)
}

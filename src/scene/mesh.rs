//! Geometry as callers and loaders give it.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec4};

use super::{MaterialId, Properties};
use crate::query::Vertices;

/// MD2's playback rate.
pub(crate) const KEYFRAMES_PER_SECOND: f32 = 10.0;

/// What a primitive's indices describe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Three indices each, counter-clockwise seen from the front.
    #[default]
    Triangles,
    /// Two indices each.
    Lines,
    /// One index each.
    Points,
}

impl Topology {
    pub(crate) fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// One joint's pull on a vertex. A vertex's weights are not negative and sum to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Influence {
    pub joint: u32,
    pub weight: f32,
}

/// Vertices that replace or displace a primitive's own. `normals` may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Shape {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

/// A run of keyframes with a name.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct KeyframeClip {
    pub name: String,
    pub first: u16,
    pub count: u16,
}

/// Triangles, lines or points of one material. Each attribute is empty or has one value a vertex.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Primitive {
    /// What the indices describe.
    pub topology: Topology,
    /// The vertices, relative to the mesh's origin.
    pub positions: Vec<Vec3>,
    /// Indices into `positions`.
    pub indices: Vec<u32>,
    /// Shading normals. Without them, triangles are shaded flat.
    pub normals: Vec<Vec3>,
    /// Texture coordinates.
    pub uvs: Vec<Vec2>,
    /// A second set of texture coordinates.
    pub second_uvs: Vec<Vec2>,
    /// Linear RGBA, from 0 to 65535.
    pub colors: Vec<[u16; 4]>,
    /// The material; by default, [`Material::default`](super::Material::default).
    pub material: MaterialId,

    /// For a normal map: the direction of rising u, and in w whether the frame is right-handed (1) or not (-1).
    /// Without them, tangents follow from the texture coordinates.
    pub(crate) tangents: Vec<Vec4>,
    /// The index within the glTF mesh, which hits report.
    pub(crate) source_index: Option<u32>,
    /// Each element's number in the file; empty if they count up from 0.
    pub(crate) numbers: Vec<u32>,
    /// Whether it has points whose numbers in the file are their indices, as a cloud's are. It then needs no `numbers`.
    pub(crate) is_numbered_by_vertex: bool,

    /// Each vertex's number in the file; empty if that is its index.
    pub(crate) vertex_numbers: Vec<u32>,
    /// Whether it is a cut face, or the outline of one.
    pub(crate) is_cap: bool,
    /// Each element's source polygon; empty if the format has none, or if `triangle_faces` tells.
    pub(crate) faces: Vec<u32>,
    /// If every source polygon is a triangle, so that the two have one number: how many were loaded. Otherwise 0.
    pub(crate) triangle_faces: usize,
    /// Whether `uvs` hold (u, 1 - v) of the file's values, which hits report.
    pub(crate) v_flipped: bool,
    /// Whether the file lists each triangle's last two corners the other way round, as hits report them.
    pub(crate) corners_swapped: bool,
    /// The same number of influences for each vertex, or none.
    pub(crate) influences: Vec<Influence>,
    /// How many vertices `influences` were for when they first entered a scene.
    pub(crate) skinned_vertices: Option<usize>,
    /// Displacements, blended by the pose's weights.
    pub(crate) morphs: Vec<Shape>,
    /// Whole frames; the first equals `positions`. Exclusive with `influences` and `morphs`.
    pub(crate) keyframes: Vec<Shape>,
}

impl Primitive {
    /// Triangles with the default material and no attributes.
    pub fn triangles(positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self {
            positions,
            indices,
            ..Self::default()
        }
    }

    /// This primitive with another material.
    pub fn with_material(self, material: MaterialId) -> Self {
        Self { material, ..self }
    }

    /// How many triangles, lines or points it has.
    pub fn element_count(&self) -> usize {
        self.indices.len() / self.topology.corners()
    }

    /// The vertex indices of one element.
    pub(crate) fn element(&self, element: usize) -> &[u32] {
        let corners = self.topology.corners();
        &self.indices[element * corners..][..corners]
    }

    /// The number in the file of the element with this index.
    pub fn number(&self, element: usize) -> u32 {
        if self.is_numbered_by_vertex && self.topology == Topology::Points {
            return self.indices.get(element).copied().unwrap_or(element as u32);
        }
        self.numbers.get(element).copied().unwrap_or(element as u32)
    }

    pub(crate) fn corners_in_file_order(&self, element: usize) -> Vertices {
        match *self.element(element) {
            [a, b, c] if self.corners_swapped => Vertices::of([a, c, b]),
            ref corners => Vertices::of(corners.iter().copied()),
        }
    }

    /// Values for a triangle's stored corners, in the order of the file's.
    pub(crate) fn in_file_order<T>(&self, [a, b, c]: [T; 3]) -> [T; 3] {
        if self.corners_swapped {
            [a, c, b]
        } else {
            [a, b, c]
        }
    }

    /// The texture coordinates at a point of a triangle, given the weights of its stored corners.
    pub(crate) fn uv_as_in_file(&self, element: usize, barycentric: Vec3) -> Option<DVec2> {
        let uv = interpolated_uv(&self.uvs, self.element(element), barycentric)?.as_dvec2();
        Some(if self.v_flipped {
            uv.with_y(1.0 - uv.y)
        } else {
            uv
        })
    }

    /// The number in the file of the vertex with this index.
    pub fn vertex_number(&self, vertex: u32) -> u32 {
        self.vertex_numbers
            .get(vertex as usize)
            .copied()
            .unwrap_or(vertex)
    }

    /// Each vertex that an element has, once.
    pub(super) fn used_vertices(&self) -> impl Iterator<Item = u32> {
        let mut used = vec![false; self.positions.len()];
        self.indices
            .iter()
            .for_each(|&index| used[index as usize] = true);
        (0..)
            .zip(used)
            .filter_map(|(index, used)| used.then_some(index))
    }

    pub(crate) fn influences_per_vertex(&self) -> usize {
        self.influences
            .len()
            .checked_div(self.positions.len())
            .unwrap_or(0)
    }

    /// Whether a skin or morph moves its vertices.
    pub(crate) fn deforms(&self) -> bool {
        !self.influences.is_empty() || !self.morphs.is_empty()
    }
}

/// Geometry that any number of objects can share.
///
/// ```
/// use vkpick::glam::Vec3;
/// use vkpick::scene::{Mesh, Primitive, Scene};
/// let triangle = Primitive::triangles(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![0, 1, 2]);
/// let mesh = Scene::new().add_mesh(Mesh::new(vec![triangle]))?;
/// # Ok::<(), vkpick::scene::SceneError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// Its name.
    pub name: Option<String>,
    /// Added to every position, so that geometry far from the origin keeps its precision.
    pub origin: DVec3,
    /// Its parts.
    pub primitives: Vec<Primitive>,
    /// Names for runs of the primitives' keyframes.
    pub(crate) clips: Vec<KeyframeClip>,
    /// Whether it is from a format that has no primitives of its own, so that hits report none.
    pub(crate) lacks_primitive_numbers: bool,
    pub(crate) properties: Option<std::sync::Arc<Properties>>,
}

impl Mesh {
    /// A mesh of these parts.
    pub fn new(primitives: Vec<Primitive>) -> Self {
        Self {
            primitives,
            ..Self::default()
        }
    }

    pub(crate) fn is_cap(&self) -> bool {
        self.primitives
            .first()
            .is_some_and(|primitive| primitive.is_cap)
    }

    /// What hits report for the primitive with this index.
    pub fn primitive_number(&self, index: usize) -> Option<u32> {
        let is_numbered = self.primitives.len() > 1 && !self.lacks_primitive_numbers;
        self.primitives
            .get(index)?
            .source_index
            .or(is_numbered.then_some(index as u32))
    }

    /// How many triangles it has, without its lines and points.
    pub fn triangle_count(&self) -> usize {
        self.primitives
            .iter()
            .filter(|p| p.topology == Topology::Triangles)
            .map(Primitive::element_count)
            .sum()
    }
}

impl From<Primitive> for Mesh {
    fn from(primitive: Primitive) -> Self {
        Self::new(vec![primitive])
    }
}

pub(super) fn interpolated_uv(uvs: &[Vec2], corners: &[u32], barycentric: Vec3) -> Option<Vec2> {
    let weighted = corners
        .iter()
        .zip(barycentric.to_array())
        .map(|(&index, weight)| uvs[index as usize] * weight);
    (!uvs.is_empty()).then(|| weighted.sum())
}

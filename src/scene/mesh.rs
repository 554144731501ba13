//! Geometry as callers and loaders give it.

use glam::{DVec3, Vec2, Vec3};

use super::{MaterialId, SceneError, require};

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

    /// The index within the glTF mesh, which hits report.
    pub(crate) source_index: Option<u32>,
    /// Each element's number in the file; empty if they count up from 0.
    pub(crate) numbers: Vec<u32>,
    /// Each element's source polygon; empty if the format has none.
    pub(crate) faces: Vec<u32>,
    /// Whether `uvs` hold (u, 1 - v) of the file's values, which hits report.
    pub(crate) v_flipped: bool,
    /// Whether the file lists each triangle's last two corners the other way round, as hits report them.
    pub(crate) corners_swapped: bool,
    /// The same number of influences for each vertex, or none.
    pub(crate) influences: Vec<Influence>,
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

    /// Checks everything that a shader would otherwise read out of bounds, or turn into NaN.
    pub(super) fn check(&self) -> Result<(), SceneError> {
        let vertices = self.positions.len();
        let (indices, corners) = (self.indices.len(), self.topology.corners());
        require!(
            indices.is_multiple_of(corners),
            "{indices} indices are not a multiple of {corners}"
        );
        let highest = self
            .indices
            .iter()
            .max()
            .map_or(0, |&index| index as usize + 1);
        require!(
            highest <= vertices,
            "index {} is out of range: there are {vertices} vertices",
            highest - 1
        );

        let shapes = || self.morphs.iter().chain(&self.keyframes);
        let own = [
            self.normals.len(),
            self.uvs.len(),
            self.second_uvs.len(),
            self.colors.len(),
        ];
        for length in own
            .into_iter()
            .chain(shapes().map(|shape| shape.normals.len()))
        {
            require!(
                length == 0 || length == vertices,
                "an attribute has {length} values for {vertices} vertices"
            );
        }
        for positions in shapes()
            .map(|shape| &shape.positions)
            .chain([&self.positions])
        {
            require!(
                positions.len() == vertices,
                "a shape has {} of the {vertices} vertices",
                positions.len()
            );
            if let Some(vertex) = positions
                .iter()
                .position(|p| !p.abs().cmplt(Vec3::splat(1e30)).all())
            {
                return Err(SceneError::Invalid(format!(
                    "vertex {vertex} is not finite, or beyond 1e30"
                )));
            }
        }
        for per_element in [&self.numbers, &self.faces] {
            assert!(per_element.is_empty() || per_element.len() == self.element_count());
        }
        assert_eq!(
            self.influences.len(),
            self.influences_per_vertex() * vertices
        );
        assert!(
            self.keyframes.is_empty() || (self.morphs.is_empty() && self.influences.is_empty())
        );
        Ok(())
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
}

impl Mesh {
    /// A mesh of these parts.
    pub fn new(primitives: Vec<Primitive>) -> Self {
        Self {
            primitives,
            ..Self::default()
        }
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

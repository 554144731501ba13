//! The checks on a mesh's way into a scene.

use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;

use super::{CLUSTER_SIZE, ClusteredMesh, Mesh, Primitive, SceneError, require};

/// An element index must fit a shader's signed vertex index.
const MAX_ELEMENTS: usize = 1 << 31;

/// A cluster on the GPU counts them in 16 bits.
const MAX_INFLUENCES: usize = u16::MAX as usize;

/// Below this many values, a check is not worth sharing between threads.
const VALUES_PER_TASK: usize = 1 << 16;

/// A mesh that is checked and cut into clusters. That is the slow part of adding one, and any thread can do it.
///
/// ```
/// use vkpick::glam::Vec3;
/// use vkpick::scene::{PreparedMesh, Primitive, Scene};
///
/// let sail = Primitive::triangles(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![0, 1, 2]);
/// let worker = std::thread::spawn(|| PreparedMesh::new(sail));
/// let mut scene = Scene::new();
/// let mesh = scene.add_prepared_mesh(worker.join().unwrap()?)?;
/// # Ok::<(), vkpick::scene::SceneError>(())
/// ```
#[derive(Clone)]
pub struct PreparedMesh(pub(super) Arc<ClusteredMesh>);

impl std::fmt::Debug for PreparedMesh {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PreparedMesh")
            .field("name", &self.0.mesh.name)
            .finish_non_exhaustive()
    }
}

impl PreparedMesh {
    /// Fails if the mesh is malformed. Its materials are checked by the scene that takes it.
    pub fn new(mesh: impl Into<Mesh>) -> Result<Self, SceneError> {
        Self::keeping_order(mesh.into(), |_| false)
    }

    pub(super) fn keeping_order(
        mut mesh: Mesh,
        keeps_order: impl Fn(&Primitive) -> bool,
    ) -> Result<Self, SceneError> {
        require!(mesh.origin.is_finite(), "the mesh's origin is not finite");
        let padded = |primitive: &Primitive| {
            let size = CLUSTER_SIZE as usize;
            primitive.element_count().next_multiple_of(size)
        };
        let elements: usize = mesh.primitives.iter().map(padded).sum();
        require!(
            elements <= MAX_ELEMENTS,
            "the mesh has {elements} triangles, lines or points, but one mesh holds at most {MAX_ELEMENTS}"
        );
        for primitive in &mut mesh.primitives {
            follow_edits(primitive)?;
            check_arrays(primitive)?;
        }
        check_keyframes(&mut mesh)?;
        Ok(Self(Arc::new(ClusteredMesh::new(mesh, keeps_order))))
    }
}

/// A loaded primitive has arrays that callers cannot see. This keeps them true to those that a caller has changed.
fn follow_edits(primitive: &mut Primitive) -> Result<(), SceneError> {
    let elements = primitive.element_count();
    for from_file in [&mut primitive.numbers, &mut primitive.faces] {
        if from_file.len() != elements {
            *from_file = Vec::new();
        }
    }

    let vertices = primitive.positions.len();
    if primitive.vertex_numbers.len() != vertices {
        primitive.vertex_numbers = Vec::new();
    }

    if primitive.tangents.len() != vertices {
        primitive.tangents = Vec::new();
    }

    let mut shapes = primitive.morphs.iter().chain(&primitive.keyframes);
    let shaped = shapes.next().map(|shape| shape.positions.len());
    if !primitive.influences.is_empty() {
        primitive.skinned_vertices.get_or_insert(vertices);
    }
    let animated = shaped.or(primitive.skinned_vertices).unwrap_or(vertices);
    require!(
        animated == vertices,
        "the primitive's skin, morphs or keyframes are for {animated} vertices, but it has {vertices}: \
         keep their number, or build a new Primitive, which is not animated"
    );

    // The first keyframe is the positions, so a vertex that was moved moves in every frame.
    if let Some((first, later)) = primitive.keyframes.split_first_mut()
        && first.positions != primitive.positions
    {
        for frame in later {
            let moves = primitive.positions.iter().zip(&first.positions);
            for (position, (to, from)) in frame.positions.iter_mut().zip(moves) {
                *position += to - from;
            }
        }
        first.positions.clone_from(&primitive.positions);
    }
    Ok(())
}

/// Checks everything that a shader would otherwise read out of bounds, or turn into NaN.
fn check_arrays(primitive: &Primitive) -> Result<(), SceneError> {
    let vertices = primitive.positions.len();
    let indices = primitive.indices.len();
    let corners = primitive.topology.corners();
    require!(
        indices.is_multiple_of(corners),
        "{indices} indices are not a multiple of {corners}"
    );
    let tasks = primitive.indices.par_chunks(VALUES_PER_TASK);
    if let Some(highest) = tasks.filter_map(|task| task.iter().copied().max()).max() {
        require!(
            (highest as usize) < vertices,
            "index {highest} is out of range: there are {vertices} vertices"
        );
    }

    let influences = primitive.influences_per_vertex();
    require!(
        influences <= MAX_INFLUENCES,
        "{influences} joints pull on each vertex, but at most {MAX_INFLUENCES} can"
    );

    let shapes = || primitive.morphs.iter().chain(&primitive.keyframes);
    let own = [
        primitive.normals.len(),
        primitive.uvs.len(),
        primitive.second_uvs.len(),
        primitive.colors.len(),
    ];
    let of_shapes = shapes().map(|shape| shape.normals.len());
    for length in own.into_iter().chain(of_shapes) {
        require!(
            length == 0 || length == vertices,
            "an attribute has {length} values for {vertices} vertices"
        );
    }
    let of_shapes = shapes().map(|shape| &shape.positions);
    for positions in [&primitive.positions].into_iter().chain(of_shapes) {
        require!(
            positions.len() == vertices,
            "a shape has {} of the {vertices} vertices",
            positions.len()
        );
        let is_unusable = |p: &Vec3| !p.abs().cmplt(Vec3::splat(1e30)).all();
        let tasks = positions.par_chunks(VALUES_PER_TASK);
        if tasks.any(|task| task.iter().any(is_unusable)) {
            let vertex = positions.iter().position(is_unusable).unwrap_or_default();
            return Err(SceneError::Invalid(format!(
                "vertex {vertex} is not finite, or beyond 1e30"
            )));
        }
    }
    Ok(())
}

/// An object shows one frame of its whole mesh. Clips that reach beyond the frames go.
fn check_keyframes(mesh: &mut Mesh) -> Result<(), SceneError> {
    let counts = mesh.primitives.iter().map(|p| p.keyframes.len());
    let frames = counts.clone().max().unwrap_or(0);
    let fewest = counts.filter(|&count| count > 0).min().unwrap_or(0);
    require!(
        fewest == frames,
        "the mesh's primitives have {fewest} and {frames} keyframes, but all that have any need equally many"
    );
    require!(
        frames == 0 || !mesh.primitives.iter().any(Primitive::deforms),
        "one mesh cannot have both keyframes and a skin or morphs"
    );
    mesh.clips
        .retain(|clip| usize::from(clip.first) + usize::from(clip.count) <= frames);
    Ok(())
}

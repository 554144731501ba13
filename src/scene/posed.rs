//! An object as it is drawn now, on the CPU. Mirrors `pose.glsl`, and the alpha test of `footprint.glsl`.

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;

use super::cluster::Cluster;
use super::keyframes::{keyframe_at, keyframe_time};
use super::mesh::interpolated_uv;
use super::{
    Aabb, Alpha, Bounds, ClusteredMesh, Material, Object, Pose, Primitive, Scene, TextureMap, exact,
};
use crate::query::{Hit, ObjectId};

/// The fewest clusters that are worth handing to another thread.
const CLUSTERS_PER_TASK: usize = 1024;

#[derive(Clone, Copy)]
pub(crate) struct Posed<'a> {
    pub mesh: &'a ClusteredMesh,
    /// Takes [`Self::vertex`] to the world.
    pub world_from_local: DAffine3,
    /// Whether front faces wind clockwise in the world.
    pub mirrored: bool,
    /// Holds every [`Self::vertex`].
    pub local_bounds: Bounds,
    /// Set if a skin or morph moves the vertices, so that the mesh's cluster bounds do not hold.
    pub deformation: Option<&'a Pose>,
    /// The two keyframes to blend, and the second's weight.
    pub frames: (usize, usize, f32),
}

impl Posed<'_> {
    /// One of the mesh's vertices, after keyframes, morphs and skinning.
    #[inline(always)]
    pub fn vertex(&self, primitive: &Primitive, index: u32) -> Vec3 {
        let index = index as usize;
        if !primitive.keyframes.is_empty() {
            let (from, to, weight) = self.frames;
            let [from, to] = [from, to].map(|frame| primitive.keyframes[frame].positions[index]);
            return from + (to - from) * weight;
        }
        self.deformation.map_or(primitive.positions[index], |pose| {
            Self::deformed(pose, primitive, index)
        })
    }

    fn deformed(pose: &Pose, primitive: &Primitive, index: usize) -> Vec3 {
        let mut position = primitive.positions[index];
        for &(target, weight) in &pose.morphs {
            position += primitive
                .morphs
                .get(target as usize)
                .map_or(Vec3::ZERO, |morph| morph.positions[index] * weight);
        }
        let count = primitive.influences_per_vertex();
        if count == 0 || pose.joints.is_empty() {
            return exact::transform_point(&pose.matrix, position).into();
        }
        let influences = primitive.influences[index * count..][..count].iter();
        let pulled = influences.map(|pull| {
            exact::transform_point(&pose.joints[pull.joint as usize], position) * pull.weight
        });
        pulled.sum::<glam::Vec3A>().into()
    }

    /// Holds every [`Self::vertex`] of a cluster.
    #[inline]
    pub fn cluster_bounds(&self, cluster: u32) -> Aabb {
        let rest = self.mesh.clusters[cluster as usize].bounds;
        match self.deformation {
            Some(pose) => self.mesh.deformations[cluster as usize].bounds(rest, pose),
            None => rest,
        }
    }

    pub fn world_vertex(&self, primitive: &Primitive, index: u32) -> DVec3 {
        self.world_from_local
            .transform_point3(self.vertex(primitive, index).as_dvec3())
    }

    /// World bounds that hold every vertex, found without visiting any.
    #[inline]
    pub fn loose_bounds(&self) -> Bounds {
        self.local_bounds.transformed(&self.world_from_local)
    }

    /// The exact bounds, from every vertex that is drawn.
    pub fn exact_bounds(&self) -> Bounds {
        if self.mesh.clusters.len() >= CLUSTERS_PER_TASK {
            return self.exact_bounds_by_cluster();
        }
        let of = |primitive: &Primitive| {
            Bounds::of(
                primitive
                    .used_vertices()
                    .map(|i| self.world_vertex(primitive, i)),
            )
        };
        self.mesh
            .mesh
            .primitives
            .iter()
            .map(of)
            .fold(Bounds::EMPTY, Bounds::union)
    }

    /// For a large mesh: on all cores, and without the vertices of the clusters that lie within the bounds so far.
    fn exact_bounds_by_cluster(&self) -> Bounds {
        let mesh = &self.mesh.mesh;
        let grow = |bounds: Bounds, (number, cluster): (usize, &Cluster)| {
            // Rounding keeps order, so no vertex lands outside the corners of its box.
            let local = self.cluster_bounds(number as u32).to_f64();
            let corners =
                (0..8).map(|bits| self.world_from_local.transform_point3(local.corner(bits)));
            if bounds.contains(&Bounds::of(corners)) {
                return bounds;
            }
            let primitive = &mesh.primitives[cluster.primitive as usize];
            let indices = cluster.indices(mesh).iter();
            bounds.union(Bounds::of(
                indices.map(|&index| self.world_vertex(primitive, index)),
            ))
        };
        let clusters = self.mesh.clusters.par_iter().enumerate();
        clusters
            .with_min_len(CLUSTERS_PER_TASK)
            .fold(|| Bounds::EMPTY, grow)
            .reduce(|| Bounds::EMPTY, Bounds::union)
    }
}

impl Scene {
    pub(crate) fn posed<'a>(&'a self, object: &Object) -> Posed<'a> {
        let mesh = &self.meshes[object.mesh];
        let pose = self.pose_of(object);
        let deformation = pose.filter(|_| mesh.deforms);
        let world_from_local = match pose {
            Some(pose) if !mesh.deforms => object.transform * pose.matrix.as_daffine3(),
            _ => self.placement(object),
        };
        Posed {
            mesh,
            world_from_local,
            mirrored: (object.transform.matrix3.determinant() < 0.0)
                != pose.is_some_and(|pose| pose.mirrored),
            local_bounds: deformation.map_or(mesh.bounds.to_f64(), |pose| pose.bounds),
            deformation,
            frames: if mesh.frames > 0 {
                self.frames_of(object)
            } else {
                (0, 0, 0.0)
            },
        }
    }

    /// Takes an object's stored positions to the world, or its pose's output if it has one.
    pub(crate) fn placement(&self, object: &Object) -> DAffine3 {
        object.placement(&self.meshes[object.mesh].mesh)
    }

    /// World bounds that hold as time passes, until [`Changes::animated_bounds`](super::Changes) says otherwise.
    pub(crate) fn lasting_bounds(&self, object: &Object) -> Bounds {
        self.lasting_local_bounds(object)
            .transformed(&self.placement(object))
    }

    /// The same before [`Self::placement`].
    pub(crate) fn lasting_local_bounds(&self, object: &Object) -> Bounds {
        object
            .pose
            .map_or(self.meshes[object.mesh].bounds.to_f64(), |pose| {
                self.animation.animated_bounds(pose)
            })
    }

    fn frames_of(&self, object: &Object) -> (usize, usize, f32) {
        let Some(time) = self.time() else {
            return (0, 0, 0.0);
        };
        let (first, count) = self.keyframe_range(object);
        let (from, weight) = keyframe_at(keyframe_time(time), object.playback, count);
        (
            (first + from) as usize,
            (first + (from + 1) % count) as usize,
            weight,
        )
    }

    /// Whether a surface is there to be hit at a point of a triangle: not a hole, nor too clear.
    pub(crate) fn is_covered(
        &self,
        material: &Material,
        primitive: &Primitive,
        element: usize,
        barycentric: Vec3,
    ) -> bool {
        if material.is_opaque() {
            return true;
        }
        let texel = |map: Option<TextureMap>, channel| {
            let Some(map) = map else { return 1.0 };
            let uvs = if map.second_uvs {
                &primitive.second_uvs
            } else {
                &primitive.uvs
            };
            let uv = interpolated_uv(uvs, primitive.element(element), barycentric);
            map.channel(&self.textures[map.texture], uv.unwrap_or_default(), channel)
        };
        let [color_map, metallic_map, transmission_map] = material.maps_in_rule();
        let mut alpha = material.color.w * texel(color_map, 3);
        if !primitive.colors.is_empty() {
            let corners = primitive
                .element(element)
                .iter()
                .zip(barycentric.to_array());
            alpha *= corners
                .map(|(&i, weight)| f32::from(primitive.colors[i as usize][3]) / 65535.0 * weight)
                .sum::<f32>();
        }
        let coverage = match material.alpha {
            Alpha::Blend => alpha,
            Alpha::Mask(cutoff) if alpha < cutoff - ALPHA_TOLERANCE => return false,
            Alpha::Mask(_) | Alpha::Opaque => 1.0,
        };
        let left = material.transmitted_alpha(texel(metallic_map, 2), texel(transmission_map, 0));
        coverage * left >= self.min_alpha() - ALPHA_TOLERANCE
    }

    /// Whether a section plane cuts a point away from the object in a slot.
    pub(crate) fn is_cut(&self, slot: u32, point: DVec3) -> bool {
        self.planes_for(slot)
            .iter()
            .any(|plane| plane.height(point) > 0.0)
    }

    /// A hit with all that the object's ID alone tells. `removals` is the table's count when the query was made.
    pub(crate) fn hit_on(
        &self,
        id: ObjectId,
        removals: u32,
        position: DVec3,
        distance: f64,
    ) -> Hit {
        let mut hit = Hit::new(id, position, distance);
        if let Some(entry) = self.objects.survivor(id, removals) {
            let node = entry.object.node.map(|node| &self.nodes[node]);
            hit.name = node.and_then(|node| node.name.clone());
            hit.node = node.and_then(|node| node.source_index);
            hit.instance = entry.object.instance;
        }
        hit
    }
}

/// Interpolating equal alphas can fall a rounding error short of them, which must not punch holes.
const ALPHA_TOLERANCE: f32 = 1e-6;

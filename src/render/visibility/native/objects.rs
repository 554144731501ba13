//! Finds the objects and clusters that may show in a tile, and draws their triangles.

use glam::{Affine3A, Vec3A};

use super::camera::Camera;
use super::rule::{Edge, Footprint, ScreenVertex, UNSNAPPED};
use super::tile::{Tile, Winner};
use super::unsnapped::{self, Corner};
use crate::render::abi::CLUSTER_SIZE;
use crate::render::gpu_scene::stored_transform;
use crate::render::visibility::VisibilityRequest;
use crate::scene::{Aabb, Object, Pose, Posed, Primitive, Scene, Topology, exact};
use crate::spatial::AreaCuller;

const CORNERS_PER_CLUSTER: usize = 3 * CLUSTER_SIZE as usize;

/// Draws the plain triangles, near objects first, so that they hide the far ones before those are drawn.
pub(super) fn draw_all(request: &VisibilityRequest, camera: &Camera, tile: &mut Tile) {
    let scene = request.inputs.scene;
    let culler = AreaCuller::new(request.inputs.spatial, scene, &request.views[0], tile.area);
    let mut objects = Vec::new();
    culler.objects(request.filter, |slot| {
        let entry = &scene.objects.entries[slot as usize];
        let object = &entry.object;
        let is_left_out = request
            .alone
            .iter()
            .any(|&alone| alone != entry.owner.unwrap_or(slot));
        if is_left_out || !request.scene.holds(object.mesh) {
            return;
        }
        let eye_from_local = eye_from_local(scene, camera, slot);
        let bounds = Aabb::around(scene.lasting_local_bounds(object));
        let (pixels, depth) = camera.project_box(
            &exact::concatenate(&camera.screen_from_eye, &eye_from_local),
            bounds,
            tile.pixels,
        );
        if !pixels.is_empty() {
            // Boxes around the eye's plane all have one depth, so their centres settle the order.
            let distance = eye_from_local
                .transform_point3(bounds.centre())
                .length_squared();
            objects.push(((!depth, distance.to_bits()), slot, pixels));
        }
    });
    objects.sort_unstable_by_key(|&(order, ..)| order);

    let mut clusters = Vec::new();
    let mut vertices = ProjectedVertices::default();
    for ((far, _), slot, pixels) in objects {
        if tile.hides(pixels, !far) {
            continue;
        }
        let instance = Instance::new(scene, camera, slot);
        clusters.clear();
        culler.clusters(slot, |cluster| {
            let (pixels, depth) = instance.project_cluster(cluster, tile);
            clusters.push((depth, cluster, pixels));
        });
        clusters.sort_unstable_by_key(|&(depth, ..)| !depth);
        vertices.whole_primitive = None;
        for &(depth, cluster, pixels) in &clusters {
            if !tile.hides(pixels, depth) {
                instance.draw_cluster(cluster, clusters.len(), &mut vertices, tile);
            }
        }
    }
}

/// As `load_instance` in `gpu_scene/pose.glsl` finds it.
fn eye_from_local(scene: &Scene, camera: &Camera, slot: u32) -> Affine3A {
    let stored = stored_transform(scene, slot);
    let translation = (stored.high - camera.record.eye_high) + (stored.low - camera.record.eye_low);
    Affine3A::from_mat3_translation(stored.linear, translation)
}

/// All the vertices of a primitive, or the corners of one cluster in turn.
#[derive(Default)]
struct ProjectedVertices {
    snapped: Vec<ScreenVertex>,
    whole_primitive: Option<u32>,
}

struct Instance<'a> {
    scene: &'a Scene,
    camera: &'a Camera,
    slot: u32,
    object: &'a Object,
    posed: Posed<'a>,
    /// A pose that moves the whole mesh. `posed` folds it into the object's transform, but the shaders do not.
    rigid_pose: Option<&'a Pose>,
    eye_from_local: Affine3A,
    screen_from_local: Affine3A,
}

impl<'a> Instance<'a> {
    fn new(scene: &'a Scene, camera: &'a Camera, slot: u32) -> Self {
        let object = &scene.objects.entries[slot as usize].object;
        let posed = scene.posed(object);
        let pose = scene.pose_of(object);
        let eye_from_local = eye_from_local(scene, camera, slot);
        Self {
            scene,
            camera,
            slot,
            object,
            rigid_pose: pose.filter(|_| posed.deformation.is_none()),
            posed,
            eye_from_local,
            screen_from_local: exact::concatenate(&camera.screen_from_eye, &eye_from_local),
        }
    }

    fn project_cluster(&self, cluster: u32, tile: &Tile) -> (super::rule::PixelBox, u32) {
        let bounds = self.posed.cluster_bounds(cluster);
        let bounds = self.rigid_pose.map_or(bounds, |pose| pose.moved(bounds));
        self.camera
            .project_box(&self.screen_from_local, bounds, tile.pixels)
    }

    #[inline]
    fn local_position(&self, primitive: &Primitive, vertex: u32) -> Vec3A {
        let position = self.posed.vertex(primitive, vertex);
        self.rigid_pose.map_or(position.into(), |pose| {
            exact::transform_point(&pose.matrix, position)
        })
    }

    fn project(
        &self,
        primitive: &Primitive,
        indices: impl Iterator<Item = u32>,
        snapped: &mut Vec<ScreenVertex>,
    ) {
        let screen = |vertex| {
            exact::transform_point(
                &self.screen_from_local,
                self.local_position(primitive, vertex),
            )
        };
        snapped.clear();
        snapped.extend(indices.map(|vertex| self.camera.snap(screen(vertex))));
    }

    /// `cluster_count` says how many of the object's clusters may be drawn in this tile.
    fn draw_cluster(
        &self,
        number: u32,
        cluster_count: usize,
        vertices: &mut ProjectedVertices,
        tile: &mut Tile,
    ) {
        let mesh = self.posed.mesh;
        let cluster = &mesh.clusters[number as usize];
        let primitive = &mesh.mesh.primitives[cluster.primitive as usize];
        let material = self.scene.material_of(self.object, primitive);
        if primitive.topology != Topology::Triangles || !material.is_opaque() {
            return;
        }
        let indices = cluster.indices(&mesh.mesh);
        // Where much of a primitive is drawn, projecting each vertex once costs less than once for each corner.
        let is_whole = primitive.positions.len() <= cluster_count * CORNERS_PER_CLUSTER / 2;
        if !is_whole {
            self.project(primitive, indices.iter().copied(), &mut vertices.snapped);
            vertices.whole_primitive = None;
        } else if vertices.whole_primitive.replace(cluster.primitive) != Some(cluster.primitive) {
            self.project(
                primitive,
                0..primitive.positions.len() as u32,
                &mut vertices.snapped,
            );
        }
        let triangles: &[[u32; 3]] = indices.as_chunks().0;
        let corners_of = |triangle: usize| {
            let places = if is_whole {
                triangles[triangle].map(|index| index as usize)
            } else {
                [0, 1, 2].map(|corner| 3 * triangle + corner)
            };
            places.map(|place| vertices.snapped[place])
        };
        let culled = match (material.double_sided, self.posed.mirrored) {
            (true, _) => 0,
            (false, true) => -1,
            (false, false) => 1,
        };

        // Which triangles matter is a coin toss, so they are first gathered without a branch.
        let mut kept = [(0, tile.pixels); CLUSTER_SIZE as usize];
        let mut count = 0;
        for triangle in 0..triangles.len() {
            let [a, b, c] = corners_of(triangle).map(|corner| corner.at);
            let high = a.max(b).max(c);
            let pixels = tile.pixels.between(a.min(b).min(c), high);
            let faces_eye = Edge::between(a, b).value_at(c) * i64::from(culled) <= 0;
            kept[count] = (triangle, pixels);
            count += usize::from((faces_eye & !pixels.is_empty()) | (high.x == UNSNAPPED));
        }
        for &(triangle, pixels) in &kept[..count] {
            let snapped = corners_of(triangle);
            let corners = || {
                [0, 1, 2].map(|corner| {
                    self.corner(primitive, triangles[triangle][corner], snapped[corner])
                })
            };
            let footprint = match snapped.iter().all(|corner| corner.is_snapped()) {
                true => Footprint::of_snapped(snapped, pixels, culled),
                false => unsnapped::footprint(self.camera, corners(), tile.pixels, culled),
            };
            let sections = match self.scene.planes_for(self.slot) {
                [] => Some(0),
                _ => self
                    .camera
                    .crossing_sections(corners().map(|corner| corner.from_eye)),
            };
            if let (Some(footprint), Some(sections)) = (&footprint, sections) {
                let winner = Winner {
                    slot: self.slot,
                    element_index: number * CLUSTER_SIZE + triangle as u32,
                };
                tile.draw(self.camera, footprint, sections, winner);
            }
        }
    }

    fn corner(&self, primitive: &Primitive, vertex: u32, snapped: ScreenVertex) -> Corner {
        let local = self.local_position(primitive, vertex);
        Corner {
            from_eye: exact::transform_point(&self.eye_from_local, local),
            screen: exact::transform_point(&self.screen_from_local, local),
            snapped,
        }
    }
}

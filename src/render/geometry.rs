//! The meshes on the GPU. Vertex streams go up as they are, once, however many objects share them.

use bytemuck::Pod;
use glam::Vec3;

use super::features::{self, flags};
use super::records::{ClusterRecord, NONE, PartRecord};
use super::upload::{Pool, Uploader};
use crate::gpu::Result;
use crate::scene::{Alpha, CLUSTER_SIZE, Primitive, Scene, Shape, Topology};

const LINES: u32 = 1;
const POINTS: u32 = 2;
const DOUBLE_SIDED: u32 = 4;
const CUTOUT: u32 = 8;
const GLASS: u32 = 16;
const KEYFRAMED: u32 = 32;

pub(super) struct Geometry {
    pub streams: Pool,
    pub parts: Pool,
    pub clusters: Pool,
    /// For each mesh that is uploaded.
    pub first_clusters: Vec<u32>,
    pub most_clusters: u32,
    pub features: u32,
}

impl Default for Geometry {
    fn default() -> Self {
        let (streams, parts, clusters) = (
            Pool::new("the scene's geometry"),
            Pool::new("primitives"),
            Pool::new("clusters"),
        );
        Self {
            streams,
            parts,
            clusters,
            first_clusters: Vec::new(),
            most_clusters: 0,
            features: 0,
        }
    }
}

impl Geometry {
    pub fn is_behind(&self, scene: &Scene) -> bool {
        self.first_clusters.len() < scene.meshes.len()
    }

    /// Appends the meshes that are new.
    pub fn update(&mut self, uploader: &mut Uploader, scene: &Scene) -> Result<()> {
        let new = &scene.meshes[self.first_clusters.len()..];
        uploader.reserve_more(
            &mut self.streams,
            new.iter()
                .flat_map(|mesh| &mesh.mesh.primitives)
                .map(stream_bytes)
                .sum(),
        )?;
        let (mut parts, mut clusters) = (Vec::new(), Vec::new());
        for mesh in new {
            let first_part = self.parts.len::<PartRecord>() + parts.len() as u32;
            let mut index_streams = Vec::with_capacity(mesh.mesh.primitives.len());
            for primitive in &mesh.mesh.primitives {
                index_streams.push(self.stream(uploader, &primitive.indices)?);
                parts.push(self.part(uploader, scene, primitive)?);
            }
            self.most_clusters = self.most_clusters.max(mesh.clusters.len() as u32);
            self.first_clusters
                .push(self.clusters.len::<ClusterRecord>() + clusters.len() as u32);
            clusters.extend(mesh.clusters.iter().map(|cluster| {
                let topology = mesh.mesh.primitives[cluster.primitive as usize].topology;
                let addresses = cluster.elements.len() as u32 * topology.addresses_per_element();
                ClusterRecord {
                    centre: (cluster.bounds.min + cluster.bounds.max) / 2.0,
                    reach: (cluster.bounds.max - cluster.bounds.min) / 2.0,
                    part_and_count: (first_part + cluster.primitive) * CLUSTER_SIZE + addresses - 1,
                    indices: index_streams[cluster.primitive as usize]
                        + cluster.elements.start * topology.corners() as u32,
                }
            }));
        }
        uploader.append(&mut self.parts, &parts)?;
        uploader.append(&mut self.clusters, &clusters).map(drop)
    }

    fn part(
        &mut self,
        uploader: &mut Uploader,
        scene: &Scene,
        primitive: &Primitive,
    ) -> Result<PartRecord> {
        let material = &scene.materials[primitive.material.index()];
        let (sprite, keyframed) = (
            primitive.topology != Topology::Triangles,
            !primitive.keyframes.is_empty(),
        );
        let [color_map, other_maps @ ..] = material.maps();
        self.features |= flags([
            (features::KEYFRAMES, keyframed),
            (features::SPRITES, sprite),
            (features::ALPHA, material.alpha != Alpha::Opaque),
            (features::COLOR_MAPS, color_map.is_some()),
            (features::OTHER_MAPS, other_maps.iter().any(Option::is_some)),
            (features::NORMALS, !primitive.normals.is_empty()),
            (features::COLORS, !primitive.colors.is_empty()),
        ]);
        let shapes = shapes(primitive);
        Ok(PartRecord {
            flags: flags([
                (LINES, primitive.topology == Topology::Lines),
                (POINTS, primitive.topology == Topology::Points),
                (DOUBLE_SIDED, material.double_sided || sprite),
                (CUTOUT, matches!(material.alpha, Alpha::Mask(_))),
                (GLASS, material.alpha == Alpha::Blend),
                (KEYFRAMED, keyframed),
            ]),
            positions: self.stream(uploader, &primitive.positions)?,
            shapes: self.shape_stream(uploader, shapes, |shape| &shape.positions)?,
            shape_normals: self.shape_stream(uploader, shapes, |shape| &shape.normals)?,
            influences: self.stream(uploader, &primitive.influences)?,
            normals: self.stream(uploader, &primitive.normals)?,
            uvs: self.stream(uploader, &primitive.uvs)?,
            second_uvs: self.stream(uploader, &primitive.second_uvs)?,
            colors: self.stream(uploader, &primitive.colors)?,
            vertex_count: primitive.positions.len() as u32,
            shape_count: shapes.len() as u32,
            influence_count: primitive.influences_per_vertex() as u32,
            material: primitive.material.index() as u32,
            mesh: self.first_clusters.len() as u32,
            unused: [0; 2],
        })
    }

    fn stream<T: Pod>(&mut self, uploader: &mut Uploader, values: &[T]) -> Result<u32> {
        if values.is_empty() {
            Ok(NONE)
        } else {
            uploader.append(&mut self.streams, values)
        }
    }

    /// One attribute of every shape in turn, with zeros for a shape that lacks it.
    fn shape_stream(
        &mut self,
        uploader: &mut Uploader,
        shapes: &[Shape],
        of: fn(&Shape) -> &Vec<Vec3>,
    ) -> Result<u32> {
        if shapes.iter().all(|shape| of(shape).is_empty()) {
            return Ok(NONE);
        }
        let (start, zeros) = (
            self.streams.len::<u32>(),
            vec![Vec3::ZERO; shapes[0].positions.len()],
        );
        for shape in shapes {
            uploader.append(
                &mut self.streams,
                if of(shape).is_empty() {
                    &zeros
                } else {
                    of(shape)
                },
            )?;
        }
        Ok(start)
    }
}

fn shapes(primitive: &Primitive) -> &[Shape] {
    if primitive.keyframes.is_empty() {
        &primitive.morphs
    } else {
        &primitive.keyframes
    }
}

fn stream_bytes(p: &Primitive) -> usize {
    let shape_streams = shapes(p).len()
        * if shapes(p).iter().all(|shape| shape.normals.is_empty()) {
            1
        } else {
            2
        };
    let triples = p.positions.len() * (1 + shape_streams) + p.normals.len();
    let pairs = p.uvs.len() + p.second_uvs.len() + p.colors.len() + p.influences.len();
    4 * (p.indices.len() + 3 * triples + 2 * pairs)
}

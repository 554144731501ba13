//! The meshes on the GPU. Vertex streams go up as they are, once, however many objects share them.

use bytemuck::Pod;
use glam::Vec3;

use super::clusters::{Clusters, NewMesh};
use super::upload::{Pool, Uploader};
use crate::gpu::Result;
use crate::render::abi::{self, NONE, PrimitiveRecord, flags};
use crate::scene::{Alpha, Primitive, Scene, Shape, Topology};

pub(super) struct Geometry {
    pub streams: Pool,
    pub primitives: Pool,
    pub clusters: Clusters,
    /// For each mesh that is uploaded.
    pub first_clusters: Vec<u32>,
    pub features: u32,
}

impl Default for Geometry {
    fn default() -> Self {
        Self {
            streams: Pool::new("the scene's geometry"),
            primitives: Pool::new("primitives"),
            clusters: Clusters::default(),
            first_clusters: Vec::new(),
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
        let mut records = Vec::new();
        for (mesh, number) in new.iter().zip(self.first_clusters.len() as u32..) {
            for primitive in &mesh.mesh.primitives {
                records.push(self.primitive(uploader, scene, primitive, number)?);
            }
        }
        let mut first_primitive = self.primitives.len::<PrimitiveRecord>();
        uploader.append(&mut self.primitives, &records)?;

        let mut rest = records.as_slice();
        let mut meshes = Vec::with_capacity(new.len());
        for mesh in new {
            let primitives;
            (primitives, rest) = rest.split_at(mesh.mesh.primitives.len());
            meshes.push(NewMesh {
                mesh,
                first_primitive,
                primitives,
            });
            first_primitive += primitives.len() as u32;
        }
        self.first_clusters
            .extend(self.clusters.append(uploader, &mut self.streams, &meshes)?);
        Ok(())
    }

    fn primitive(
        &mut self,
        uploader: &mut Uploader,
        scene: &Scene,
        primitive: &Primitive,
        mesh: u32,
    ) -> Result<PrimitiveRecord> {
        let material = &scene.materials[primitive.material.index()];
        let (sprite, keyframed) = (
            primitive.topology != Topology::Triangles,
            !primitive.keyframes.is_empty(),
        );
        let [color_map, other_maps @ ..] = material.maps();
        self.features |= flags([
            (abi::FEATURE_KEYFRAMES, keyframed),
            (abi::FEATURE_LINES, primitive.topology == Topology::Lines),
            (abi::FEATURE_POINTS, primitive.topology == Topology::Points),
            (
                abi::FEATURE_CUTOUTS,
                matches!(material.alpha, Alpha::Mask(_)),
            ),
            (abi::FEATURE_TRANSPARENCY, material.alpha == Alpha::Blend),
            (abi::FEATURE_COLOR_MAPS, color_map.is_some()),
            (
                abi::FEATURE_OTHER_MAPS,
                other_maps.iter().any(Option::is_some),
            ),
            (abi::FEATURE_NORMALS, !primitive.normals.is_empty()),
            (abi::FEATURE_COLORS, !primitive.colors.is_empty()),
        ]);
        let shapes = shapes(primitive);
        Ok(PrimitiveRecord {
            flags: flags([
                (abi::PRIMITIVE_LINES, primitive.topology == Topology::Lines),
                (
                    abi::PRIMITIVE_POINTS,
                    primitive.topology == Topology::Points,
                ),
                (abi::PRIMITIVE_DOUBLE_SIDED, material.double_sided || sprite),
                (
                    abi::PRIMITIVE_CUTOUT,
                    matches!(material.alpha, Alpha::Mask(_)),
                ),
                (abi::PRIMITIVE_TRANSPARENT, material.alpha == Alpha::Blend),
                (abi::PRIMITIVE_KEYFRAMED, keyframed),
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
            mesh,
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
    4 * (3 * triples + 2 * pairs)
}

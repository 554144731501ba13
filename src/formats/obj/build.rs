//! Turns an OBJ file's objects into meshes.

use std::collections::HashMap;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::model::{Corner, Model, Part, Pools, Shading};
use crate::formats::error::Result;
use crate::formats::geometry::{
    Renumbering, full_channel, origin_for, repair, smooth_normals, usable_bounds, vertex_color,
};
use crate::formats::job::Job;
use crate::formats::memory::check_memory;
use crate::formats::parallel::{each, mapped};
use crate::formats::polygon::Triangulator;
use crate::scene::{Bounds, MaterialId, Mesh, Node, Primitive, Scene, Topology};

/// `materials` has an entry for each of the model's, which is `None` if no MTL defines it.
pub(super) fn add(
    scene: &mut Scene,
    job: &Job,
    model: Model,
    materials: &[Option<MaterialId>],
) -> Result<()> {
    let Model { pools, objects, .. } = model;
    let mut builder = Builder {
        job,
        pools: &pools,
        full_color: full_channel(each(&pools.colors).filter_map(|&color| color)),
        triangulator: Triangulator::default(),
        vertices: Renumbering::new(),
        smoothed: Renumbering::new(),
        corners_done: 0,
        corner_count: objects
            .iter()
            .flat_map(|object| &object.parts)
            .map(|part| part.corners.len())
            .sum(),
    };
    let mut owners = HashMap::new();
    for object in objects {
        let position = |corner: &Corner| pools.positions[corner.position as usize];
        let bounds = object
            .parts
            .iter()
            .map(|part| usable_bounds(&part.corners, position));
        let origin = origin_for(bounds.fold(Bounds::EMPTY, Bounds::union));
        let mut primitives = Vec::with_capacity(object.parts.len());
        for part in object.parts {
            let primitive = builder.primitive(&part, origin)?;
            let material = part.style.material.and_then(|material| materials[material]);
            let material = material.map_or_else(
                || job.plain_material(scene, !primitive.colors.is_empty()),
                Ok,
            )?;
            primitives.push(primitive.with_material(material));
        }
        let mut mesh = Mesh {
            origin,
            ..Mesh::new(primitives)
        };
        let mut parent = job.root;
        if let Some(owner) = object.owner {
            if !owners.contains_key(&owner) {
                let node = scene.add_node(Node {
                    parent,
                    ..Node::named(&owner)
                })?;
                owners.insert(owner.clone(), node);
            }
            parent = Some(owners[&owner]);
            mesh.name = Some(owner);
        }
        job.add_object_under(scene, parent, object.name.as_deref(), mesh)?;
    }
    builder
        .triangulator
        .warning()
        .into_iter()
        .for_each(|warning| job.warn(warning));
    Ok(())
}

struct Builder<'a> {
    job: &'a Job<'a>,
    pools: &'a Pools,
    /// The value of a colour channel at its brightest.
    full_color: f32,
    triangulator: Triangulator,
    /// Keyed by texture coordinates and normal.
    vertices: Renumbering<(u32, u32)>,
    /// Keyed by smoothing group.
    smoothed: Renumbering<u32>,
    corners_done: usize,
    corner_count: usize,
}

impl Builder<'_> {
    fn primitive(&mut self, part: &Part, origin: DVec3) -> Result<Primitive> {
        let (pools, style) = (self.pools, part.style);
        /// An index, and its share of a triangle's numbers and of the vertices' keys.
        const PER_CORNER: usize = 24;
        /// Every attribute, and the sums that smooth normals are made from.
        const PER_VERTEX: usize = 104;
        check_memory(part.corners.len() * PER_CORNER)?;
        let mut primitive = self.elements(part)?;
        let keys = &self.vertices.keys;
        check_memory(keys.len() * PER_VERTEX)?;
        primitive.positions = mapped(keys, |&(index, _)| {
            (pools.positions[index as usize] - origin).as_vec3()
        });
        primitive.vertex_numbers = mapped(keys, |&(index, _)| index);
        let color = |&(index, _): &(u32, _)| *pools.colors.get(index as usize)?;
        if each(keys).any(|key| color(key).is_some()) {
            let full = self.full_color;
            primitive.colors = mapped(keys, |key| {
                vertex_color(color(key).map_or(Vec3::ONE, |color| color / full))
            });
        }
        if style.has_uvs && !pools.uvs.is_empty() {
            let uv = |&(_, (uv, _)): &(_, (u32, _))| {
                pools.uvs.get(uv as usize).copied().unwrap_or_default()
            };
            (primitive.uvs, primitive.v_flipped) = (mapped(keys, uv), true);
        }
        if style.shading == Shading::Given {
            let normal =
                |&(_, (_, normal)): &(_, (_, u32))| pools.normals.get(normal as usize).copied();
            primitive.normals = mapped(keys, |key| normal(key).unwrap_or_default());
        }
        repair(&mut primitive, self.job, |vertex| {
            format!("vertex {}", keys[vertex].0 + 1)
        });
        if style.shading == Shading::Smoothed {
            primitive.normals = self.smoothed_normals(&primitive);
        }
        Ok(primitive)
    }

    /// A primitive without vertices. Its indices are into the keys of `self.vertices`.
    fn elements(&mut self, part: &Part) -> Result<Primitive> {
        let mut primitive = Primitive {
            topology: part.style.topology,
            ..Primitive::default()
        };
        self.vertices.restart(self.pools.positions.len());
        let mut number = |corner: &Corner| {
            self.vertices
                .number(corner.position, (corner.uv, corner.normal))
        };
        if part.style.topology != Topology::Triangles {
            primitive.indices = part.corners.iter().map(number).collect();
            self.corners_done += part.corners.len();
            return Ok(primitive);
        }
        let most = part.corners.len() - 2 * part.polygons.len();
        primitive.indices.reserve_exact(most * 3);
        primitive.faces.reserve_exact(most);
        primitive.numbers.reserve_exact(most);
        let mut rest = &part.corners[..];
        for polygon in &part.polygons {
            self.job
                .progress(0.7..0.95, self.corners_done, self.corner_count)?;
            let corners;
            (corners, rest) = rest.split_at(polygon.corner_count as usize);
            self.corners_done += corners.len();
            let points = corners
                .iter()
                .map(|corner| self.pools.positions[corner.position as usize]);
            let triangles = self.triangulator.triangulate(points);
            primitive.indices.extend(
                triangles
                    .iter()
                    .map(|&corner| number(&corners[corner as usize])),
            );
            primitive
                .faces
                .extend(std::iter::repeat_n(polygon.face, triangles.len() / 3));
            primitive
                .numbers
                .extend((polygon.first_triangle..).take(triangles.len() / 3));
        }
        if primitive
            .numbers
            .iter()
            .zip(0..)
            .all(|(&number, counted)| number == counted)
        {
            primitive.numbers = Vec::new();
        }
        Ok(primitive)
    }

    /// Vertices that differ only in their texture coordinates get one normal, so that seams do not show.
    fn smoothed_normals(&mut self, primitive: &Primitive) -> Vec<Vec3> {
        self.smoothed.restart(self.pools.positions.len());
        let keys = self.vertices.keys.iter();
        let joined: Vec<_> = keys
            .map(|&(position, (_, group))| self.smoothed.number(position, group))
            .collect();
        let mut positions = vec![Vec3::ZERO; self.smoothed.keys.len()];
        joined
            .iter()
            .zip(&primitive.positions)
            .for_each(|(&index, &position)| positions[index as usize] = position);
        let normals = smooth_normals(
            &positions,
            primitive
                .indices
                .iter()
                .map(|&index| joined[index as usize]),
        );
        joined
            .iter()
            .map(|&index| normals[index as usize])
            .collect()
    }
}

//! Turns a PLY file's elements into one mesh.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::elements::Model;
use crate::formats::error::Result;
use crate::formats::geometry::{Renumbering, origin_for, repair};
use crate::formats::images::{Encoded, decode_all};
use crate::formats::job::Job;
use crate::formats::memory::{check_memory, reserve};
use crate::formats::polygon::Triangulator;
use crate::scene::{MaterialId, Mesh, Primitive, Scene, Topology};

pub(super) fn add(scene: &mut Scene, job: &Job, mut model: Model) -> Result<()> {
    let origin = origin_for(model.positions.iter().copied());
    for file in &model.textures {
        job.side_files.mention(file);
    }
    let has_uvs = !(model.uvs.is_empty() && model.faces.uvs.is_empty());
    let materials = if has_uvs {
        textured_materials(scene, job, &model.textures)?
    } else {
        Vec::new()
    };
    // Many writers give every face the same colour, beside the real ones on the vertices.
    if !model.colors.is_empty() && model.faces.colors.windows(2).all(|pair| pair[0] == pair[1]) {
        model.faces.colors.clear();
    }
    let mut parts = triangulate(job, &model, materials.len())?;
    if !model.edges.is_empty() {
        let indices = std::mem::take(&mut model.edges);
        parts.insert(
            usize::MAX,
            Primitive {
                topology: Topology::Lines,
                indices,
                ..Primitive::default()
            },
        );
    }
    if parts.is_empty() {
        check_memory(model.positions.len() * size_of::<u32>())?;
        let indices = (0..model.positions.len() as u32).collect();
        parts.insert(
            0,
            Primitive {
                topology: Topology::Points,
                indices,
                ..Primitive::default()
            },
        );
    }

    let (is_alone, mut vertices, mut primitives) =
        (parts.len() == 1, Renumbering::new(), Vec::new());
    for (texture, mut primitive) in parts {
        let has_own_attributes = !(model.faces.uvs.is_empty() && model.faces.colors.is_empty());
        if is_alone && !has_own_attributes {
            check_memory(model.positions.len() * size_of::<Vec3>())?;
            take_all_vertices(&mut model, origin, &mut primitive);
            repair(&mut primitive, job, |vertex| format!("vertex {vertex}"));
        } else {
            /// At worst each corner becomes a vertex, with a key and every attribute.
            const PER_CORNER: usize = 96;
            check_memory(primitive.indices.len() * PER_CORNER)?;
            copy_used_vertices(&model, origin, &mut vertices, &mut primitive);
            repair(&mut primitive, job, |vertex| {
                format!("vertex {}", vertices.keys[vertex].0)
            });
        }
        let textured = materials.get(texture).copied().flatten();
        let material = textured.map_or_else(
            || job.plain_material(scene, !primitive.colors.is_empty()),
            Ok,
        )?;
        primitives.push(Primitive {
            material,
            v_flipped: true,
            ..primitive
        });
    }
    drop((model, vertices));
    job.add_object(
        scene,
        None,
        Mesh {
            origin,
            ..Mesh::new(primitives)
        },
    )
}

fn textured_materials(
    scene: &mut Scene,
    job: &Job,
    files: &[String],
) -> Result<Vec<Option<MaterialId>>> {
    let textures = decode_all(
        job,
        0.7..0.8,
        files.iter().map(|file| Encoded::side_file(job, file)),
    )?;
    let mut material = |texture| job.textured_material(scene, texture);
    textures
        .into_iter()
        .map(|texture| texture.map(&mut material).transpose())
        .collect()
}

/// A primitive for each texture. Its indices are into the faces' corners, and it has no vertices yet.
fn triangulate(
    job: &Job,
    model: &Model,
    texture_count: usize,
) -> Result<BTreeMap<usize, Primitive>> {
    let (faces, mut triangulator) = (&model.faces, Triangulator::default());
    let (mut parts, mut start, mut number) = (BTreeMap::<usize, Primitive>::new(), 0, 0);
    let is_split = texture_count > 1 && !faces.textures.is_empty();
    for (face, &size) in faces.sizes.iter().enumerate() {
        job.progress(0.8..0.95, face, faces.sizes.len())?;
        let corners = &faces.corners[start as usize..][..size as usize];
        let triangles = triangulator.triangulate(
            corners
                .iter()
                .map(|&vertex| model.positions[vertex as usize]),
        );
        for triangle in triangles.chunks(3) {
            let part = parts
                .entry(if is_split {
                    texture_count.min(faces.textures[face] as usize)
                } else {
                    0
                })
                .or_default();
            reserve(&mut part.indices, 3)?;
            reserve(&mut part.faces, 1)?;
            reserve(&mut part.numbers, usize::from(is_split))?;
            part.indices
                .extend(triangle.iter().map(|corner| start + corner));
            part.faces.push(face as u32);
            part.numbers.extend(is_split.then_some(number));
            number += 1;
        }
        start += size;
    }
    if let Some(face) = faces.sizes.iter().position(|&size| size < 3) {
        job.warn(format_args!(
            "face {face} has fewer than 3 corners; such faces are left out"
        ));
    }
    triangulator
        .warning()
        .into_iter()
        .for_each(|warning| job.warn(warning));
    Ok(parts)
}

fn take_all_vertices(model: &mut Model, origin: DVec3, primitive: &mut Primitive) {
    if primitive.topology == Topology::Triangles {
        primitive
            .indices
            .iter_mut()
            .for_each(|index| *index = model.faces.corners[*index as usize]);
    }
    primitive.positions = model
        .positions
        .iter()
        .map(|&position| (position - origin).as_vec3())
        .collect();
    primitive.normals = std::mem::take(&mut model.normals);
    primitive.uvs = std::mem::take(&mut model.uvs);
    primitive.colors = std::mem::take(&mut model.colors);
}

/// What a face gives one of its corners in place of the vertex's own: the bits of its uv, and its colour.
type Overrides = (Option<[u32; 2]>, Option<[u16; 4]>);

/// Splits a vertex wherever its faces disagree about it.
fn copy_used_vertices(
    model: &Model,
    origin: DVec3,
    vertices: &mut Renumbering<Overrides>,
    primitive: &mut Primitive,
) {
    let faces = &model.faces;
    vertices.restart(model.positions.len());
    for (slot, index) in primitive.indices.iter_mut().enumerate() {
        *index = if primitive.topology == Topology::Triangles {
            let uv = faces
                .uvs
                .get(*index as usize)
                .map(|uv| uv.to_array().map(f32::to_bits));
            let color = faces
                .colors
                .get(primitive.faces[slot / 3] as usize)
                .copied();
            vertices.number(faces.corners[*index as usize], (uv, color))
        } else {
            vertices.number(*index, (None, None))
        };
    }
    for &(vertex, (uv, color)) in &vertices.keys {
        let vertex = vertex as usize;
        primitive
            .positions
            .push((model.positions[vertex] - origin).as_vec3());
        primitive.normals.extend(model.normals.get(vertex));
        primitive.uvs.extend(
            uv.map(|bits| bits.map(f32::from_bits).into())
                .or(model.uvs.get(vertex).copied()),
        );
        primitive
            .colors
            .extend(color.or(model.colors.get(vertex).copied()));
    }
}

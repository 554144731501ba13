//! Turns a PLY file's elements into one mesh.

use std::mem::take;
use std::ops::Range;

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::elements::Model;
use super::lists::Lists;
use super::triangles::{Part, triangulate};
use crate::formats::error::Result;
use crate::formats::geometry::{origin_for, repair, subtract, usable_bounds};
use crate::formats::images::{Encoded, decode_all};
use crate::formats::job::Job;
use crate::formats::memory::check_memory;
use crate::formats::parallel::{counting, each, mapped};
use crate::formats::weld::{Welded, weld};
use crate::scene::{MaterialId, Mesh, Primitive, Scene, Topology};

pub(super) fn add(scene: &mut Scene, job: &Job, mut model: Model) -> Result<()> {
    let single = usable_bounds(&model.vertices.positions, |position| position.as_dvec3());
    let double = usable_bounds(&model.vertices.precise_positions, |&position| position);
    let origin = origin_for(single.union(double));
    for file in &model.textures {
        job.side_files.mention(file);
    }
    let has_uvs = !(model.vertices.uvs.is_empty() && model.faces.uvs.is_empty());
    let materials = if has_uvs {
        textured_materials(scene, job, &model.textures)?
    } else {
        Vec::new()
    };
    // Many writers give every face the same colour, beside the real ones on the vertices.
    let face_colors = &mut model.faces.colors;
    if !model.vertices.colors.is_empty() && each(face_colors).all(|color| *color == face_colors[0])
    {
        *face_colors = Vec::new();
    }
    let has_own_attributes = !(model.faces.uvs.is_empty() && model.faces.colors.is_empty());

    let properties = take(&mut model.vertices.properties);
    let parts = parts(job, &mut model, &materials)?;
    let is_alone = parts.len() == 1;
    let mut primitives = Vec::new();
    for (topology, textured, part) in parts {
        let are_faces_triangles = topology == Topology::Triangles && part.faces.is_empty();
        let mut primitive = Primitive {
            topology,
            indices: part.indices,
            faces: part.faces,
            numbers: part.numbers,
            v_flipped: true,
            ..Primitive::default()
        };
        if is_alone && !has_own_attributes {
            take_all_vertices(take(&mut model.vertices), origin, &mut primitive)?;
            repair(&mut primitive, job, |vertex| format!("vertex {vertex}"));
        } else {
            let corners = copy_used_vertices(&model, &part.uvs, origin, &mut primitive)?;
            repair(&mut primitive, job, |vertex| {
                format!("vertex {}", corners[vertex].vertex)
            });
        }
        if are_faces_triangles {
            primitive.triangle_faces = primitive.element_count();
        }
        primitive.material = match textured {
            Some(material) => material,
            None => job.plain_material(scene, !primitive.colors.is_empty())?,
        };
        primitives.push(primitive);
    }
    drop(model);
    job.add_object(
        scene,
        None,
        Mesh {
            origin,
            properties: (!properties.columns.is_empty()).then(|| properties.into()),
            ..Mesh::new(primitives)
        },
    )
}

/// The triangles of each texture, then the edges, each with its textured material. Without either, the points.
fn parts(
    job: &Job,
    model: &mut Model,
    materials: &[Option<MaterialId>],
) -> Result<Vec<(Topology, Option<MaterialId>, Part)>> {
    let material = |texture: usize| materials.get(texture).copied().flatten();
    let with_indices = |indices| Part {
        indices,
        ..Part::default()
    };
    let mut parts = Vec::new();
    for (texture, part) in triangulate(job, model, materials.len())? {
        parts.push((Topology::Triangles, material(texture), part));
    }
    let edges = take(&mut model.edges.corners);
    if !edges.is_empty() {
        parts.push((Topology::Lines, None, with_indices(edges)));
    }
    if parts.is_empty() {
        check_memory(model.vertex_count * size_of::<u32>())?;
        let points = counting(model.vertex_count);
        parts.push((Topology::Points, material(0), with_indices(points)));
    }
    Ok(parts)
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

fn take_all_vertices(mut vertices: Lists, origin: DVec3, primitive: &mut Primitive) -> Result<()> {
    let precise = vertices.precise_positions;
    primitive.positions = if precise.is_empty() {
        subtract(&mut vertices.positions, origin);
        vertices.positions
    } else {
        check_memory(precise.len() * size_of::<Vec3>())?;
        mapped(&precise, |&position| (position - origin).as_vec3())
    };
    primitive.normals = vertices.normals;
    primitive.uvs = vertices.uvs;
    primitive.colors = vertices.colors;
    Ok(())
}

/// A vertex, with what a face gives it in place of its own. What the faces do not give is zero.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Corner {
    vertex: u32,
    uv_bits: [u32; 2],
    color: [u16; 4],
}

/// Splits a vertex wherever its faces disagree about it. Returns what each new vertex was made of.
fn copy_used_vertices(
    model: &Model,
    corner_uvs: &[Vec2],
    origin: DVec3,
    primitive: &mut Primitive,
) -> Result<Vec<Corner>> {
    /// Every attribute.
    const PER_VERTEX: usize = 40;
    let face_colors = match primitive.topology {
        Topology::Triangles => &model.faces.colors[..],
        _ => &[],
    };
    let corner = |slot: usize| {
        let triangle = slot / 3;
        let face = primitive
            .faces
            .get(triangle)
            .map_or(triangle, |&face| face as usize);
        let uv = corner_uvs.get(slot).copied().unwrap_or_default();
        Corner {
            vertex: primitive.indices[slot],
            uv_bits: uv.to_array().map(f32::to_bits),
            color: face_colors.get(face).copied().unwrap_or_default(),
        }
    };
    let read = |slots: Range<usize>| Ok(slots.map(corner).collect());
    let Welded { keys, indices } = weld(primitive.indices.len(), read, |_| Ok(()))?;
    primitive.indices = indices;

    check_memory(keys.len() * PER_VERTEX)?;
    let vertices = &model.vertices;
    primitive.positions = mapped(&keys, |key| {
        (vertices.position(key.vertex) - origin).as_vec3()
    });
    primitive.vertex_numbers = mapped(&keys, |key| key.vertex);
    primitive.normals = own_values(&keys, &vertices.normals);
    primitive.uvs = if corner_uvs.is_empty() {
        own_values(&keys, &vertices.uvs)
    } else {
        mapped(&keys, |key| key.uv_bits.map(f32::from_bits).into())
    };
    primitive.colors = if face_colors.is_empty() {
        own_values(&keys, &vertices.colors)
    } else {
        mapped(&keys, |key| key.color)
    };
    Ok(keys)
}

/// An attribute of the corners' vertices, if they have it.
fn own_values<T: Copy + Send + Sync>(corners: &[Corner], attribute: &[T]) -> Vec<T> {
    if attribute.is_empty() {
        return Vec::new();
    }
    mapped(corners, |corner| attribute[corner.vertex as usize])
}

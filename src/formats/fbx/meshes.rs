//! An FBX mesh as primitives: one for each material, with the skin's weights and the blend shapes.

use std::collections::BTreeMap;

use glam::{DVec3, DVec4, Vec2, Vec3};

use super::vector;
use crate::formats::error::Result;
use crate::formats::geometry::{Renumbering, color_channel, origin_for, repair, usable_bounds};
use crate::formats::job::Job;
use crate::scene::{Influence, MaterialId, Mesh, Primitive, Shape};

/// A vertex keeps only this many of its strongest joints.
const MOST_INFLUENCES: usize = 16;

/// What a polygon gives a vertex at one corner. Numbers are held as their bits, so that they can be compared.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Corner {
    normal: [u32; 3],
    uv: [u32; 2],
    color: [u16; 4],
}

struct Triangle {
    number: u32,
    face: u32,
    /// Places in the list of all polygons' corners.
    corners: [u32; 3],
}

/// The blend shapes of a mesh, in the order of its morph targets.
pub(super) fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers
        .iter()
        .flat_map(|deformer| deformer.channels.iter())
        .map(|channel| &**channel)
}

pub(super) fn skin(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    mesh.skin_deformers
        .first()
        .map(|skin| &**skin)
        .filter(|skin| !skin.clusters.is_empty())
}

/// `materials` has at least one.
pub(super) fn convert(job: &Job, mesh: &ufbx::Mesh, materials: &[MaterialId]) -> Result<Mesh> {
    /// Its entry, and its share of the vertices.
    const PER_TRIANGLE: usize = 100;
    job.geometry.claim(mesh.num_triangles, PER_TRIANGLE)?;
    let origin = origin_for(usable_bounds(&mesh.vertices, |&vertex| vector(vertex)));
    let mut renumbering = Renumbering::new();
    let mut primitives = Vec::new();
    for (slot, triangles) in triangulate(mesh, materials.len()) {
        renumbering.restart(mesh.num_vertices);
        let mut primitive = Primitive {
            material: materials[slot],
            v_flipped: true,
            ..Primitive::default()
        };
        for triangle in triangles {
            let vertices = triangle.corners.map(|place| {
                renumbering.number(
                    mesh.vertex_indices[place as usize],
                    corner(mesh, place as usize),
                )
            });
            primitive.indices.extend(vertices);
            primitive.numbers.push(triangle.number);
            primitive.faces.push(triangle.face);
        }
        fill_vertices(&mut primitive, &renumbering.keys, mesh, origin);
        if let Some(skin) = skin(mesh) {
            primitive.influences = influences(job, skin, &primitive.vertex_numbers)?;
        }
        for channel in channels(mesh) {
            primitive
                .morphs
                .push(morph(job, channel, &primitive.vertex_numbers)?);
        }
        repair(&mut primitive, job, |vertex| {
            format!(
                "vertex {} of \"{}\"",
                renumbering.keys[vertex].0, mesh.element.name
            )
        });
        primitives.push(primitive);
    }
    let name = Some(mesh.element.name.to_string()).filter(|name| !name.is_empty());
    Ok(Mesh {
        name,
        origin,
        ..Mesh::new(primitives)
    })
}

/// By the slot of their material.
fn triangulate(mesh: &ufbx::Mesh, slot_count: usize) -> BTreeMap<usize, Vec<Triangle>> {
    let mut by_slot = BTreeMap::<_, Vec<_>>::new();
    let mut corners = vec![0; 3 * mesh.max_face_triangles];
    let mut numbers = 0..;
    for (face, &polygon) in mesh
        .faces
        .iter()
        .enumerate()
        .filter(|(_, polygon)| polygon.num_indices >= 3)
    {
        let count = ufbx::triangulate_face(&mut corners, mesh, polygon) as usize;
        let slot = mesh
            .face_material
            .get(face)
            .map_or(0, |&slot| (slot as usize).min(slot_count - 1));
        let triangles = corners.as_chunks().0[..count].iter().zip(&mut numbers);
        by_slot
            .entry(slot)
            .or_default()
            .extend(triangles.map(|(&corners, number)| Triangle {
                number,
                face: face as u32,
                corners,
            }));
    }
    by_slot
}

fn corner(mesh: &ufbx::Mesh, place: usize) -> Corner {
    let mut corner = Corner::default();
    if mesh.vertex_normal.exists {
        corner.normal = vector(mesh.vertex_normal[place])
            .as_vec3()
            .to_array()
            .map(f32::to_bits);
    }
    if mesh.vertex_uv.exists {
        let uv = mesh.vertex_uv[place];
        corner.uv = [uv.x, 1.0 - uv.y].map(|value| (value as f32).to_bits());
    }
    if mesh.vertex_color.exists {
        let color = mesh.vertex_color[place];
        corner.color = DVec4::new(color.x, color.y, color.z, 1.0)
            .as_vec4()
            .to_array()
            .map(color_channel);
    }
    corner
}

fn fill_vertices(
    primitive: &mut Primitive,
    keys: &[(u32, Corner)],
    mesh: &ufbx::Mesh,
    origin: DVec3,
) {
    primitive.vertex_numbers = keys.iter().map(|&(vertex, _)| vertex).collect();
    primitive.positions = keys
        .iter()
        .map(|&(vertex, _)| (vector(mesh.vertices[vertex as usize]) - origin).as_vec3())
        .collect();
    let corners = || keys.iter().map(|(_, corner)| corner);
    if mesh.vertex_normal.exists {
        primitive.normals = corners()
            .map(|corner| Vec3::from(corner.normal.map(f32::from_bits)))
            .collect();
    }
    if mesh.vertex_uv.exists {
        primitive.uvs = corners()
            .map(|corner| Vec2::from(corner.uv.map(f32::from_bits)))
            .collect();
    }
    if mesh.vertex_color.exists {
        primitive.colors = corners().map(|corner| corner.color).collect();
    }
}

/// A vertex that no bone pulls follows the joint after the last bone, which is the mesh's own node.
fn influences(job: &Job, skin: &ufbx::SkinDeformer, vertices: &[u32]) -> Result<Vec<Influence>> {
    let per_vertex = skin.max_weights_per_vertex.clamp(1, MOST_INFLUENCES);
    job.geometry
        .claim(vertices.len(), per_vertex * size_of::<Influence>())?;
    let mut all = vec![Influence::default(); vertices.len() * per_vertex];
    for (own, &vertex) in all.chunks_mut(per_vertex).zip(vertices) {
        // The crate sorts a vertex's weights, the strongest first.
        let weights = skin.vertices.get(vertex as usize).map_or(&[][..], |at| {
            &(*skin.weights)[at.weight_begin as usize..][..at.num_weights as usize]
        });
        let pulls = || {
            weights
                .iter()
                .filter(|one| one.weight > 1e-12 && one.weight < 1e12)
                .take(per_vertex)
        };
        let total: f64 = pulls().map(|one| one.weight).sum();
        own[0] = Influence {
            joint: skin.clusters.len() as u32,
            weight: 1.0,
        };
        for (influence, one) in own.iter_mut().zip(pulls()) {
            *influence = Influence {
                joint: one.cluster_index,
                weight: (one.weight / total) as f32,
            };
        }
    }
    Ok(all)
}

fn morph(job: &Job, channel: &ufbx::BlendChannel, vertices: &[u32]) -> Result<Shape> {
    job.geometry.claim(vertices.len(), size_of::<Vec3>())?;
    if channel.keyframes.len() > 1 {
        job.warn("blend shapes move straight to their last targets, without those in between");
    }
    let offset = |&vertex: &u32| {
        let shape = channel.target_shape.as_deref();
        shape.map_or(Vec3::ZERO, |shape| {
            vector(ufbx::get_blend_shape_vertex_offset(shape, vertex as usize)).as_vec3()
        })
    };
    Ok(Shape {
        positions: vertices.iter().map(offset).collect(),
        normals: Vec::new(),
    })
}

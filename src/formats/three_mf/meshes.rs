//! A 3MF mesh, with the materials, colours and textures that its triangles name.

use std::collections::{BTreeMap, HashMap};

use glam::{Vec2, Vec3};
use lib3mf_core::model::{self, Color, ResourceCollection, ResourceId};

use super::package::{Package, Part};
use crate::formats::error::{Result, ensure};
use crate::formats::geometry::{Renumbering, recentre, repair, vertex_color};
use crate::formats::images::{Encoded, decode_all};
use crate::formats::job::Job;
use crate::formats::memory::check_memory;
use crate::scene::{Alpha, Material, MaterialId, Mesh, Primitive, Scene, linear_from_srgb};

/// What the triangles of one primitive share. Each holds the ID of a group of properties.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Finish {
    Plain,
    /// With the index in that group.
    Material(u32, u32),
    Colors(u32),
    Texture(u32),
}

/// Remembers the materials that have been made, by part.
#[derive(Default)]
pub(super) struct Meshes {
    materials: HashMap<(usize, Finish), MaterialId>,
}

impl Meshes {
    pub fn make(
        &mut self,
        scene: &mut Scene,
        job: &Job,
        package: &mut Package,
        (part, object, mesh): (&Part, &model::Object, &model::Mesh),
    ) -> Result<Mesh> {
        /// A triangle's entry below, and up to three vertices of its own.
        const PER_TRIANGLE: usize = 160;
        check_memory(mesh.triangles.len() * PER_TRIANGLE)?;
        let resources = &part.model.resources;
        // Each triangle's number, and its corners' indices in its group.
        let mut by_finish = BTreeMap::<_, Vec<_>>::new();
        for (number, triangle) in (0u32..).zip(&mesh.triangles) {
            let last = triangle.v1.max(triangle.v2).max(triangle.v3);
            ensure!(
                (last as usize) < mesh.vertices.len(),
                "triangle {number} names vertex {last}, but there are {}",
                mesh.vertices.len()
            );
            let (finish, indices) = finish_of(resources, object, triangle);
            by_finish.entry(finish).or_default().push((number, indices));
        }
        if mesh.beam_lattice.is_some() {
            job.warn("beam lattices are left out");
        }

        let mut renumbering = Renumbering::new();
        let mut primitives = Vec::new();
        for (finish, triangles) in by_finish {
            renumbering.restart(mesh.vertices.len());
            let mut primitive = Primitive {
                v_flipped: true,
                ..Primitive::default()
            };
            for (number, indices) in triangles {
                let triangle = &mesh.triangles[number as usize];
                let corners = [triangle.v1, triangle.v2, triangle.v3]
                    .into_iter()
                    .zip(indices);
                primitive
                    .indices
                    .extend(corners.map(|(vertex, index)| renumbering.number(vertex, index)));
                primitive.numbers.push(number);
            }
            fill_vertices(&mut primitive, &renumbering.keys, mesh, resources, finish);
            repair(&mut primitive, job, |vertex| {
                format!("vertex {}", renumbering.keys[vertex].0)
            });
            primitive.material = match self.materials.get(&(part.number, finish)) {
                Some(&known) => known,
                None => add_material(scene, job, package, resources, finish)?,
            };
            self.materials
                .insert((part.number, finish), primitive.material);
            primitives.push(primitive);
        }
        Ok(Mesh {
            name: object.name.clone(),
            origin: recentre(&mut primitives),
            ..Mesh::new(primitives)
        })
    }
}

fn finish_of(
    resources: &ResourceCollection,
    object: &model::Object,
    triangle: &model::Triangle,
) -> (Finish, [u32; 3]) {
    let (group, indices) = match triangle.p1 {
        Some(first) => (
            triangle.pid.map(ResourceId).or(object.pid),
            [
                first,
                triangle.p2.unwrap_or(first),
                triangle.p3.unwrap_or(first),
            ],
        ),
        None => (object.pid, [object.pindex.unwrap_or(0); 3]),
    };
    let Some(mut group) = group else {
        return (Finish::Plain, [0; 3]);
    };
    let mut indices = indices;
    // Of layered properties, the top one shows.
    if let Some(layered) = resources.get_multi_properties(group) {
        let top = layered.pids.len().saturating_sub(1);
        group = layered.pids.get(top).copied().unwrap_or(group);
        indices = indices.map(|index| {
            layered
                .multis
                .get(index as usize)
                .and_then(|multi| multi.pindices.get(top).copied())
                .unwrap_or(0)
        });
    }
    if resources.get_color_group(group).is_some() {
        (Finish::Colors(group.0), indices)
    } else if resources.get_texture_2d_group(group).is_some() {
        (Finish::Texture(group.0), indices)
    } else if resources.get_base_materials(group).is_some() {
        (Finish::Material(group.0, indices[0]), [0; 3])
    } else {
        (Finish::Plain, [0; 3])
    }
}

fn srgb(color: Color) -> Vec3 {
    Vec3::new(color.r.into(), color.g.into(), color.b.into()) / 255.0
}

/// `keys` are a vertex of the mesh and an index in the group.
fn fill_vertices(
    primitive: &mut Primitive,
    keys: &[(u32, u32)],
    mesh: &model::Mesh,
    resources: &ResourceCollection,
    finish: Finish,
) {
    primitive.vertex_numbers = keys.iter().map(|&(vertex, _)| vertex).collect();
    let vertices = keys
        .iter()
        .map(|&(vertex, _)| &mesh.vertices[vertex as usize]);
    primitive.positions = vertices
        .map(|vertex| Vec3::new(vertex.x, vertex.y, vertex.z))
        .collect();
    let indices = keys.iter().map(|&(_, index)| index as usize);
    if let Finish::Colors(group) = finish
        && let Some(group) = resources.get_color_group(ResourceId(group))
    {
        let color = |index| {
            group
                .colors
                .get(index)
                .copied()
                .map_or(Vec3::splat(0.8), srgb)
        };
        primitive.colors = indices.map(color).map(vertex_color).collect();
    } else if let Finish::Texture(group) = finish
        && let Some(group) = resources.get_texture_2d_group(ResourceId(group))
    {
        let uv = |index: usize| {
            group
                .coords
                .get(index)
                .map_or(Vec2::ZERO, |at| Vec2::new(at.u, 1.0 - at.v))
        };
        primitive.uvs = indices.map(uv).collect();
    }
}

fn add_material(
    scene: &mut Scene,
    job: &Job,
    package: &mut Package,
    resources: &ResourceCollection,
    finish: Finish,
) -> Result<MaterialId> {
    if let Finish::Material(group, index) = finish
        && let Some(base) = resources
            .get_base_materials(ResourceId(group))
            .and_then(|group| group.materials.get(index as usize))
    {
        // Some writers leave the alpha at 0.
        let alpha = Some(base.display_color.a)
            .filter(|&alpha| alpha != 0)
            .map_or(1.0, |alpha| f32::from(alpha) / 255.0);
        return Ok(scene.add_material(Material {
            name: Some(base.name.clone()),
            color: srgb(base.display_color).map(linear_from_srgb).extend(alpha),
            alpha: if alpha < 1.0 {
                Alpha::Blend
            } else {
                Alpha::Opaque
            },
            double_sided: true,
            ..Material::default()
        })?);
    }
    if let Finish::Texture(group) = finish
        && let Some(group) = resources.get_texture_2d_group(ResourceId(group))
        && let Some(image) = resources
            .iter_texture_2d()
            .find(|image| image.id == group.texture_id)
    {
        let encoded = Encoded {
            label: format!("texture \"{}\"", image.path),
            bytes: package.bytes(&image.path).map(Into::into),
        };
        if let Some(Some(texture)) = decode_all(job, 0.0..0.0, [encoded].into_iter())?.pop() {
            return job.textured_material(scene, texture);
        }
    }
    job.plain_material(scene, matches!(finish, Finish::Colors(_)))
}

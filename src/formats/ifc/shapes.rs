//! Finds the products that have one shape, so that they share a mesh.
//!
//! The reader gives each product's vertices in the world. Taken back through its placement, equal shapes have equal
//! vertices. Comparing those also finds the repeats that a file does not declare, and can never move a surface.

use crate::scene::linear_from_srgb;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;

use glam::{DAffine3, DMat3, DMat4, DVec3, Vec3};
use ifc_lite_processing::{MeshData, MeshFrame};

use super::writer::{Placed, Surface, Writer};
use crate::formats::geometry::origin_for;
use crate::scene::Bounds;

/// In metres. It is above the rounding of single precision in a shape of 100 m.
const TOLERANCE: f32 = 2e-5;
/// How many of the latest shapes with one hash are compared. That keeps the time linear.
const MOST_COMPARED: usize = 8;

struct Shape {
    number: u32,
    origin: DVec3,
    surfaces: Vec<Surface>,
}

pub(super) struct Shapes {
    world_from_frame: DAffine3,
    written: HashMap<u64, Vec<Shape>>,
}

impl Shapes {
    /// The reader takes a far origin, or the site's placement, out of its meshes. `frame` is what it took.
    pub fn new(frame: MeshFrame) -> Self {
        let world_from_frame = DAffine3::from_mat4(DMat4::from_cols_array(&frame.world_matrix()));
        Self {
            world_from_frame,
            written: HashMap::new(),
        }
    }

    /// Writes a product's shape, unless an equal one has been written.
    pub fn write(&mut self, meshes: &[&MeshData], writer: &mut Writer) -> io::Result<Placed> {
        let transform = placement(meshes[0]);
        let local_from_frame = transform.inverse() * self.world_from_frame;
        let bounds = Bounds::of(
            meshes
                .iter()
                .flat_map(|mesh| positions(mesh, local_from_frame)),
        );
        let origin = origin_for(bounds);
        let surfaces = surfaces(meshes, local_from_frame, origin);

        let alike = self.written.entry(hash(bounds, &surfaces)).or_default();
        if let Some(equal) = alike
            .iter()
            .find(|shape| shape.origin == origin && are_equal(&shape.surfaces, &surfaces))
        {
            return Ok(Placed {
                shape: equal.number,
                transform,
            });
        }
        let number = writer.shape(origin, &surfaces)?;
        alike.truncate(MOST_COMPARED - 1);
        alike.insert(
            0,
            Shape {
                number,
                origin,
                surfaces,
            },
        );
        Ok(Placed {
            shape: number,
            transform,
        })
    }
}

/// Any rigid transform gives the right vertices in the world, so one that is missing or damaged only costs the sharing.
fn placement(mesh: &MeshData) -> DAffine3 {
    let given = mesh
        .local_to_world
        .map(|rows| DAffine3::from_mat4(DMat4::from_cols_array(&rows).transpose()));
    let is_rigid = |transform: &DAffine3| {
        let squared = transform.matrix3.transpose() * transform.matrix3;
        squared.abs_diff_eq(DMat3::IDENTITY, 1e-6)
            && transform.translation.abs().max_element() < 1e9
    };
    given.filter(is_rigid).unwrap_or(DAffine3::IDENTITY)
}

fn positions(mesh: &MeshData, local_from_frame: DAffine3) -> impl Iterator<Item = DVec3> {
    let origin = DVec3::from(mesh.origin);
    let stored = mesh.positions.as_chunks().0.iter();
    stored.map(move |&position| {
        local_from_frame.transform_point3(origin + Vec3::from_array(position).as_dvec3())
    })
}

/// Joins neighbouring meshes of one colour.
fn surfaces(meshes: &[&MeshData], local_from_frame: DAffine3, origin: DVec3) -> Vec<Surface> {
    let turn = local_from_frame.matrix3.as_mat3();
    let join = |meshes: &[&MeshData]| {
        let [red, green, blue, alpha] = meshes[0].color;
        let [red, green, blue] = [red, green, blue].map(linear_from_srgb);
        let mut surface = Surface {
            color: [red, green, blue, alpha],
            positions: Vec::new(),
            normals: Vec::new(),
            indices: Vec::new(),
        };
        for mesh in meshes {
            let first = surface.positions.len() as u32;
            surface
                .indices
                .extend(mesh.indices.iter().map(|index| first + index));
            surface.positions.extend(
                positions(mesh, local_from_frame).map(|position| (position - origin).as_vec3()),
            );
            let normals = mesh.normals.as_chunks().0.iter();
            surface
                .normals
                .extend(normals.map(|&normal| turn * Vec3::from_array(normal)));
            // Zeros are rebuilt from the triangles.
            surface.normals.resize(surface.positions.len(), Vec3::ZERO);
        }
        surface
    };
    meshes
        .chunk_by(|a, b| a.color == b.color)
        .map(join)
        .collect()
}

/// Equal shapes nearly always have one hash.
fn hash(bounds: Bounds, surfaces: &[Surface]) -> u64 {
    let mut hasher = DefaultHasher::new();
    // To the millimetre, but shifted, so that round sizes lie clear of the steps.
    for corner in [bounds.min, bounds.max] {
        (corner * 1000.0 + 0.37)
            .floor()
            .as_i64vec3()
            .hash(&mut hasher);
    }
    for surface in surfaces {
        surface.color.map(f32::to_bits).hash(&mut hasher);
        surface.indices.hash(&mut hasher);
    }
    hasher.finish()
}

fn are_equal(ours: &[Surface], theirs: &[Surface]) -> bool {
    let are_close = |a: &[Vec3], b: &[Vec3], tolerance| {
        a.len() == b.len() && a.iter().zip(b).all(|(a, &b)| a.abs_diff_eq(b, tolerance))
    };
    let is_equal = |(a, b): (&Surface, &Surface)| {
        a.color == b.color
            && a.indices == b.indices
            && are_close(&a.positions, &b.positions, TOLERANCE)
            && are_close(&a.normals, &b.normals, 1e-2)
    };
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(is_equal)
}

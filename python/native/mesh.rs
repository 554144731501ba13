//! Makes a mesh from arrays.

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use vkpick::glam::{DVec3, Vec2, Vec3};
use vkpick::scene::{Bounds, Mesh, Primitive, Topology};

use crate::error::Result;

/// The arrays of `MeshSource`, in `_sources.py`.
#[derive(FromPyObject)]
pub struct Arrays<'py> {
    vertices: PyReadonlyArray2<'py, f64>,
    /// Three columns for triangles, two for line segments, and one for points.
    elements: PyReadonlyArray2<'py, u32>,
    normals: PyReadonlyArray2<'py, f32>,
    uvs: PyReadonlyArray2<'py, f32>,
    /// Linear RGBA.
    colors: PyReadonlyArray2<'py, u16>,
}

impl Arrays<'_> {
    pub fn mesh(&self) -> Result<Mesh> {
        let vertices = rows(&self.vertices)?.map(DVec3::from_array);
        let origin = origin_for(Bounds::of(vertices.clone()));
        let positions = vertices.map(|vertex| (vertex - origin).as_vec3()).collect();
        let mut primitive = Primitive::triangles(positions, self.elements.as_slice()?.to_vec());
        primitive.topology = match self.elements.as_array().ncols() {
            1 => Topology::Points,
            2 => Topology::Lines,
            _ => Topology::Triangles,
        };
        primitive.normals = rows(&self.normals)?.map(Vec3::from_array).collect();
        primitive.uvs = rows(&self.uvs)?.map(Vec2::from_array).collect();
        primitive.colors = rows(&self.colors)?.collect();
        let mut mesh = Mesh::from(primitive);
        mesh.origin = origin;
        Ok(mesh)
    }
}

fn rows<'a, T: numpy::Element + Copy, const N: usize>(
    array: &'a PyReadonlyArray2<T>,
) -> Result<impl Iterator<Item = [T; N]> + Clone + 'a> {
    Ok(array.as_slice()?.as_chunks().0.iter().copied())
}

/// Positions are stored in single precision, so a mesh that is far from zero for its size is stored about its centre.
fn origin_for(bounds: Bounds) -> DVec3 {
    const FAR: f64 = 16.0;
    if !bounds.is_empty() && bounds.centre().length() > FAR * bounds.size().length() {
        bounds.centre()
    } else {
        DVec3::ZERO
    }
}

//! Writes hits into arrays, a row each.

use numpy::{PyReadwriteArray1, PyReadwriteArray2};
use pyo3::prelude::*;
use vkpick::Hit;

use crate::error::Result;

/// The fields of `vkpick.Hits`, filled with misses.
#[derive(FromPyObject)]
pub struct HitArrays<'py> {
    ids: PyReadwriteArray1<'py, u32>,
    primitives: PyReadwriteArray1<'py, u32>,
    elements: PyReadwriteArray1<'py, u32>,
    vertices: PyReadwriteArray2<'py, u32>,
    positions: PyReadwriteArray2<'py, f64>,
    normals: PyReadwriteArray2<'py, f32>,
    barycentrics: PyReadwriteArray2<'py, f32>,
    uvs: PyReadwriteArray2<'py, f32>,
    distances: PyReadwriteArray1<'py, f64>,
    snapped: PyReadwriteArray1<'py, bool>,
}

/// The same, for use without the GIL.
pub struct HitRows<'a> {
    ids: &'a mut [u32],
    primitives: &'a mut [u32],
    elements: &'a mut [u32],
    vertices: &'a mut [[u32; 3]],
    positions: &'a mut [[f64; 3]],
    normals: &'a mut [[f32; 3]],
    barycentrics: &'a mut [[f32; 3]],
    uvs: &'a mut [[f32; 2]],
    distances: &'a mut [f64],
    snapped: &'a mut [bool],
}

impl HitArrays<'_> {
    pub fn rows(&mut self) -> Result<HitRows<'_>> {
        Ok(HitRows {
            ids: self.ids.as_slice_mut()?,
            primitives: self.primitives.as_slice_mut()?,
            elements: self.elements.as_slice_mut()?,
            vertices: self.vertices.as_slice_mut()?.as_chunks_mut().0,
            positions: self.positions.as_slice_mut()?.as_chunks_mut().0,
            normals: self.normals.as_slice_mut()?.as_chunks_mut().0,
            barycentrics: self.barycentrics.as_slice_mut()?.as_chunks_mut().0,
            uvs: self.uvs.as_slice_mut()?.as_chunks_mut().0,
            distances: self.distances.as_slice_mut()?,
            snapped: self.snapped.as_slice_mut()?,
        })
    }
}

impl HitRows<'_> {
    pub fn write(&mut self, row: usize, hit: &Hit) {
        self.ids[row] = hit.id.get();
        self.primitives[row] = hit.primitive.unwrap_or(0);
        self.elements[row] = hit.element.unwrap_or(u32::MAX);
        self.vertices[row][..hit.vertices.len()].copy_from_slice(&hit.vertices);
        self.positions[row] = hit.position.into();
        self.normals[row] = hit.normal.unwrap_or_default().as_vec3().into();
        self.barycentrics[row] = hit.barycentric.unwrap_or_default().as_vec3().into();
        self.uvs[row] = hit.uv.unwrap_or_default().as_vec2().into();
        self.distances[row] = hit.distance;
        self.snapped[row] = hit.snap.is_some();
    }
}

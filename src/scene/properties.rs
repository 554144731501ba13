//! What a file says of each vertex beside its geometry, such as a scan's intensity and class.

use super::{Primitive, Scene, byte_from_linear};
use crate::query::{Hit, Part};

/// The smallest type that holds every value of a property exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Width {
    Byte,
    Single,
    Double,
}

/// A row for each vertex, by its number in the file. Each list holds the columns of one width, row after row.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Properties {
    pub columns: Vec<(String, Width)>,
    pub bytes: Vec<u8>,
    pub singles: Vec<f32>,
    pub doubles: Vec<f64>,
}

/// One property of every vertex.
#[derive(Clone, Copy)]
pub(crate) struct Column<'a> {
    properties: &'a Properties,
    width: Width,
    /// Its place in a row of its width's list, and that row's length.
    place: usize,
    stride: usize,
}

impl Column<'_> {
    /// Takes the vertex's number in the file.
    #[inline]
    pub fn get(&self, vertex: usize) -> Option<f64> {
        let at = vertex * self.stride + self.place;
        Some(match self.width {
            Width::Byte => f64::from(*self.properties.bytes.get(at)?),
            Width::Single => f64::from(*self.properties.singles.get(at)?),
            Width::Double => *self.properties.doubles.get(at)?,
        })
    }
}

impl Properties {
    pub fn column(&self, name: &str) -> Option<Column<'_>> {
        let index = self.columns.iter().position(|(own, _)| own == name)?;
        Some(self.column_at(index))
    }

    fn column_at(&self, index: usize) -> Column<'_> {
        let width = self.columns[index].1;
        let alike = |columns: &[(String, Width)]| {
            columns.iter().filter(|(_, other)| *other == width).count()
        };
        Column {
            properties: self,
            width,
            place: alike(&self.columns[..index]),
            stride: alike(&self.columns),
        }
    }

    fn of(&self, vertex: usize) -> impl Iterator<Item = (&str, f64)> {
        let names = self.columns.iter().map(|(name, _)| name.as_str());
        names
            .enumerate()
            .filter_map(move |(index, name)| Some((name, self.column_at(index).get(vertex)?)))
    }
}

impl Scene {
    /// The named values of the point that a hit is on, or of the vertex that it snapped to. They are `red`, `green`
    /// and `blue` in sRGB from 0 to 255, `nx`, `ny` and `nz`, and a PLY file's or a scan's other values, as far as it has them.
    pub fn properties(&self, hit: &Hit) -> Vec<(&str, f64)> {
        let (Some(element), Some(source)) = (self.element(hit), hit.source) else {
            return Vec::new();
        };
        match (source.snapped, &*element.vertices) {
            (Some(Part::Vertex { vertex, .. }), _) | (_, &[vertex]) => self.meshes[element.mesh]
                .mesh
                .properties(element.primitive, vertex),
            _ => Vec::new(),
        }
    }
}

impl super::Mesh {
    /// As [`Scene::properties`], for a vertex of one of its primitives. There are none if either index is out of range.
    pub fn properties(&self, primitive: usize, vertex: u32) -> Vec<(&str, f64)> {
        let Some(primitive) = self.primitives.get(primitive) else {
            return Vec::new();
        };
        let mut values = attributes(primitive, vertex as usize);
        if let Some(properties) = self
            .properties
            .as_ref()
            .filter(|_| (vertex as usize) < primitive.positions.len())
        {
            values.extend(properties.of(primitive.vertex_number(vertex) as usize));
        }
        values
    }
}

fn attributes(primitive: &Primitive, vertex: usize) -> Vec<(&'static str, f64)> {
    let mut values = Vec::new();
    if let Some(color) = primitive.colors.get(vertex) {
        values.extend(
            ["red", "green", "blue"]
                .into_iter()
                .zip(color.map(srgb_byte)),
        );
    }
    if let Some(normal) = primitive.normals.get(vertex) {
        values.extend(
            ["nx", "ny", "nz"]
                .into_iter()
                .zip(normal.as_dvec3().to_array()),
        );
    }
    values
}

/// Sixteen linear bits tell all 256 sRGB levels apart, so this gives a file's byte back.
fn srgb_byte(channel: u16) -> f64 {
    byte_from_linear(f32::from(channel) / 65535.0).into()
}

//! Collects the vertices, faces, strips and edges of a PLY file, in whatever order they and their properties come.

use glam::{DVec3, Vec2, Vec3};

use super::header::{Element, Header, Type};
use super::values::Values;
use crate::formats::error::{Result, Within, ensure, invalid};
use crate::formats::geometry::{full_channel, vertex_color};
use crate::formats::job::Job;
use crate::formats::memory::{check_memory, reserve};

/// Each attribute is empty or complete. The indices are in range.
#[derive(Default)]
pub(super) struct Model {
    pub positions: Vec<DVec3>,
    pub normals: Vec<Vec3>,
    /// With v flipped.
    pub uvs: Vec<Vec2>,
    pub colors: Vec<[u16; 4]>,
    pub faces: Faces,
    /// Two indices each.
    pub edges: Vec<u32>,
    pub textures: Vec<String>,
}

#[derive(Default)]
pub(super) struct Faces {
    pub sizes: Vec<u32>,
    pub corners: Vec<u32>,
    /// For each corner, with v flipped.
    pub uvs: Vec<Vec2>,
    pub colors: Vec<[u16; 4]>,
    /// Which of the model's textures each face has.
    pub textures: Vec<u32>,
}

impl Model {
    pub fn read<V: Values>(job: &Job, header: Header, values: V) -> Result<Self> {
        let vertices = header
            .elements
            .iter()
            .find(|element| element.name == "vertex" && element.count > 0);
        let vertices = vertices.ok_or_else(|| invalid!("it has no vertices"))?;
        let size = values.bytes_left();
        let mut reader = Reader {
            job,
            values,
            size,
            vertex_count: vertices.count,
        };
        let mut model = Self {
            textures: header.textures,
            ..Self::default()
        };
        for element in header.elements.iter().filter(|element| element.count > 0) {
            reader.check_count(element)?;
            match element.name.as_str() {
                _ if std::ptr::eq(element, vertices) => reader.vertices(element, &mut model)?,
                "face" if model.faces.sizes.is_empty() => {
                    reader.faces(element, &mut model.faces)?
                }
                "tristrips" if model.faces.sizes.is_empty() => {
                    reader.strips(element, &mut model.faces)?
                }
                "edge" => reader.edges(element, &mut model.edges)?,
                _ => reader.rows(element, |_| Ok(()))?,
            }
        }
        reader
            .values
            .warnings()
            .for_each(|warning| job.warn(warning));
        Ok(model)
    }
}

impl Element {
    /// The first property that has one of the names, and is or is not a list.
    fn column(&self, names: &[&str], is_list: bool) -> Option<usize> {
        let named = |name: &&str| {
            self.properties
                .iter()
                .position(|p| p.name == *name && p.length.is_some() == is_list)
        };
        names.iter().find_map(named)
    }

    /// The columns of the first of these groups of scalars that it has in full.
    fn group<const N: usize>(&self, groups: &[[&str; N]]) -> Option<[usize; N]> {
        groups.iter().find_map(|names| {
            let columns = names.map(|name| self.column(&[name], false));
            columns
                .iter()
                .all(Option::is_some)
                .then(|| columns.map(Option::unwrap_or_default))
        })
    }

    fn corner_list(&self) -> Result<usize> {
        let named = self.column(&["vertex_indices", "vertex_index"], true);
        let first = self
            .properties
            .iter()
            .position(|property| property.length.is_some());
        named
            .or(first)
            .ok_or_else(|| invalid!("the {} element has no list of vertex indices", self.name))
    }
}

/// One row's values.
struct Row {
    /// By column; a list's length stands in its place.
    scalars: Vec<f64>,
    lists: Vec<Vec<f64>>,
}

impl Row {
    fn vector(&self, columns: [usize; 3]) -> DVec3 {
        columns.map(|column| self.scalars[column]).into()
    }
}

/// A column of colours. Their scale is known only when all are read: writers put 0 to 255 in types of any size.
struct Colors {
    columns: Option<[usize; 3]>,
    /// Whether the columns hold the constant term of a Gaussian splat's spherical harmonics.
    are_harmonics: bool,
    values: Vec<Vec3>,
}

impl Colors {
    fn of(element: &Element) -> Self {
        let names = [
            ["red", "green", "blue"],
            ["r", "g", "b"],
            ["diffuse_red", "diffuse_green", "diffuse_blue"],
        ];
        let plain = element.group(&names);
        Self {
            columns: plain.or(element.group(&[["f_dc_0", "f_dc_1", "f_dc_2"]])),
            are_harmonics: plain.is_none(),
            values: Vec::new(),
        }
    }

    fn add(&mut self, row: &Row) -> Result<()> {
        if let Some(columns) = self.columns {
            reserve(&mut self.values, 1)?;
            self.values.push(row.vector(columns).as_vec3());
        }
        Ok(())
    }

    fn finish(self, element: &Element) -> Result<Vec<[u16; 4]>> {
        check_memory(self.values.len() * size_of::<[u16; 4]>())?;
        if self.are_harmonics {
            /// The spherical harmonic of degree 0: 1 / (2 sqrt(pi)).
            const Y00: f32 = std::f32::consts::FRAC_2_SQRT_PI / 4.0;
            let color = |&term: &Vec3| vertex_color(term * Y00 + 0.5);
            return Ok(self.values.iter().map(color).collect());
        }
        let brightest = self
            .values
            .iter()
            .map(|color| color.max_element())
            .fold(0.0, f32::max);
        let full = match self
            .columns
            .map(|columns| element.properties[columns[0]].value)
        {
            Some(Type::F32 | Type::F64) => full_channel(self.values.iter().copied()),
            _ if brightest <= 255.0 => 255.0,
            _ => 65535.0,
        };
        let color = |&color: &Vec3| vertex_color(color / full);
        Ok(self.values.iter().map(color).collect())
    }
}

fn flipped_uv(u: f64, v: f64) -> Vec2 {
    Vec2::new(u as f32, (1.0 - v) as f32)
}

fn vertex_index(value: f64, count: usize) -> Result<u32> {
    let index = value as u32;
    ensure!(
        f64::from(index) == value && (index as usize) < count,
        "vertex {value} is out of range: there are {count}"
    );
    Ok(index)
}

struct Reader<'a, V> {
    job: &'a Job<'a>,
    values: V,
    size: usize,
    vertex_count: usize,
}

impl<V: Values> Reader<'_, V> {
    fn check_count(&self, element: &Element) -> Result<()> {
        let row: usize = element
            .properties
            .iter()
            .map(|p| V::least_size(p.length.unwrap_or(p.value)))
            .sum();
        let (Element { name, count, .. }, room) = (
            element,
            self.values
                .bytes_left()
                .checked_div(row)
                .unwrap_or(usize::MAX),
        );
        ensure!(
            *count <= room,
            "the file is cut short: it declares {count} of \"{name}\", but has room for {room}"
        );
        Ok(())
    }

    fn rows(&mut self, element: &Element, mut take: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let columns = element.properties.len();
        let mut row = Row {
            scalars: vec![0.0; columns],
            lists: vec![Vec::new(); columns],
        };
        for number in 0..if columns == 0 { 0 } else { element.count } {
            if number.is_multiple_of(1024) {
                self.job
                    .progress(0.0..0.7, self.size - self.values.bytes_left(), self.size)?;
            }
            self.fill(element, &mut row)
                .and_then(|()| take(&row))
                .within(|| format!("{} {number}", element.name))?;
        }
        Ok(())
    }

    fn fill(&mut self, element: &Element, row: &mut Row) -> Result<()> {
        for ((property, scalar), list) in element
            .properties
            .iter()
            .zip(&mut row.scalars)
            .zip(&mut row.lists)
        {
            *scalar = self
                .values
                .next(property.length.unwrap_or(property.value))?;
            if property.length.is_some() {
                let length = *scalar as usize;
                ensure!(
                    length as f64 == *scalar,
                    "{scalar} is not the length of a list"
                );
                list.clear();
                for _ in 0..length {
                    reserve(list, 1)?;
                    list.push(self.values.next(property.value)?);
                }
            }
        }
        self.values.end_row();
        Ok(())
    }

    fn vertices(&mut self, element: &Element, model: &mut Model) -> Result<()> {
        let xy = element
            .group(&[["x", "y"]])
            .ok_or_else(|| invalid!("the vertices have no x and y properties"))?;
        let z = element.column(&["z"], false);
        let normal = element.group(&[["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]]);
        let uv = element.group(&[
            ["s", "t"],
            ["u", "v"],
            ["texture_u", "texture_v"],
            ["texture_s", "texture_t"],
        ]);
        let mut colors = Colors::of(element);
        self.job.geometry.claim(element.count, size_of::<DVec3>())?;
        reserve(&mut model.positions, element.count)?;
        reserve(&mut model.normals, normal.map_or(0, |_| element.count))?;
        reserve(&mut model.uvs, uv.map_or(0, |_| element.count))?;
        self.rows(element, |row| {
            let [x, y] = xy.map(|column| row.scalars[column]);
            model.positions.push(DVec3::new(
                x,
                y,
                z.map_or(0.0, |column| row.scalars[column]),
            ));
            model
                .normals
                .extend(normal.map(|columns| row.vector(columns).as_vec3()));
            model
                .uvs
                .extend(uv.map(|[u, v]| flipped_uv(row.scalars[u], row.scalars[v])));
            colors.add(row)
        })?;
        model.colors = colors.finish(element)?;
        Ok(())
    }

    fn faces(&mut self, element: &Element, faces: &mut Faces) -> Result<()> {
        let (corners, vertex_count) = (element.corner_list()?, self.vertex_count);
        let (uvs, texture) = (
            element.column(&["texcoord"], true),
            element.column(&["texnumber"], false),
        );
        let mut colors = Colors::of(element);
        reserve(&mut faces.sizes, element.count)?;
        reserve(&mut faces.textures, texture.map_or(0, |_| element.count))?;
        self.rows(element, |row| {
            reserve(&mut faces.corners, row.lists[corners].len())?;
            faces.sizes.push(row.lists[corners].len() as u32);
            for &corner in &row.lists[corners] {
                faces.corners.push(vertex_index(corner, vertex_count)?);
            }
            if let Some(uvs) = uvs {
                reserve(&mut faces.uvs, row.lists[corners].len())?;
                faces.uvs.extend(
                    row.lists[uvs]
                        .as_chunks()
                        .0
                        .iter()
                        .map(|&[u, v]| flipped_uv(u, v)),
                );
                faces.uvs.resize(faces.corners.len(), Vec2::ZERO);
            }
            faces
                .textures
                .extend(texture.map(|column| row.scalars[column] as u32));
            colors.add(row)
        })?;
        faces.colors = colors.finish(element)?;
        Ok(())
    }

    /// Each triangle of a strip is a face. An index of -1 starts another strip.
    fn strips(&mut self, element: &Element, faces: &mut Faces) -> Result<()> {
        let (corners, vertex_count) = (element.corner_list()?, self.vertex_count);
        self.rows(element, |row| {
            let strips = row.lists[corners].split(|&index| index == -1.0);
            for (number, triangle) in strips.flat_map(|strip| strip.windows(3).enumerate()) {
                reserve(&mut faces.sizes, 1)?;
                reserve(&mut faces.corners, 3)?;
                faces.sizes.push(3);
                for corner in if number % 2 == 0 {
                    [0, 1, 2]
                } else {
                    [1, 0, 2]
                } {
                    faces
                        .corners
                        .push(vertex_index(triangle[corner], vertex_count)?);
                }
            }
            Ok(())
        })
    }

    fn edges(&mut self, element: &Element, edges: &mut Vec<u32>) -> Result<()> {
        let (ends, vertex_count) = (element.group(&[["vertex1", "vertex2"]]), self.vertex_count);
        self.rows(element, |row| {
            reserve(edges, 2)?;
            for &column in ends.iter().flatten() {
                edges.push(vertex_index(row.scalars[column], vertex_count)?);
            }
            Ok(())
        })
    }
}

//! Collects the vertices, faces, strips and edges of a PLY file, in whatever order they and their properties come.

use glam::{DVec3, Vec2, Vec3};

use super::body::{Body, Rows};
use super::colors::Colors;
use super::header::{Element, Encoding, Header, Type};
use super::lists::Lists;
use super::values::Row;
use crate::formats::capacity::Counts;
use crate::formats::error::{Result, ensure, invalid};
use crate::formats::job::Job;
use crate::formats::memory::{push, reserve};
use crate::formats::source::Span;
use crate::scene::Width;

const NORMAL_NAMES: [[&str; 3]; 2] = [["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]];
const UV_NAMES: [[&str; 2]; 4] = [
    ["s", "t"],
    ["u", "v"],
    ["texture_u", "texture_v"],
    ["texture_s", "texture_t"],
];

/// Each attribute is empty or complete.
#[derive(Default)]
pub(super) struct Model {
    pub vertex_count: usize,
    pub vertices: Lists,
    pub faces: Lists,
    /// Two corners each.
    pub edges: Lists,
    pub textures: Vec<String>,
}

impl Model {
    pub fn read(job: &Job, header: Header, file: Span) -> Result<Self> {
        let elements = || header.elements.iter().filter(|element| element.count > 0);
        let vertices = elements().find(|element| element.name == "vertex");
        let vertices = vertices.ok_or_else(|| invalid!("it has no vertices"))?;
        let mut reader = Reader {
            job,
            body: Body::new(job, &header, file),
            encoding: header.encoding,
            vertex_count: vertices.count,
        };
        reader.admit(&header, vertices)?;
        let mut model = Self {
            vertex_count: vertices.count,
            ..Self::default()
        };
        for element in elements() {
            reader.body.check_count(element)?;
            let has_faces = model.faces.face_count > 0;
            match element.name.as_str() {
                _ if std::ptr::eq(element, vertices) => {
                    reader.vertices(element, &mut model.vertices)?
                }
                "face" if !has_faces => reader.faces(element, &mut model.faces)?,
                "tristrips" if !has_faces => reader.strips(element, &mut model.faces)?,
                "edge" => reader.edges(element, &mut model.edges)?,
                _ => reader.rows(element, &mut Lists::default(), |_, _| Ok(()))?,
            }
        }
        reader.body.finish()?;
        model.textures = header.textures;
        Ok(model)
    }
}

fn flipped_uv(u: f64, v: f64) -> Vec2 {
    Vec2::new(u as f32, (1.0 - v) as f32)
}

#[inline]
fn vertex_index(value: f64, count: usize) -> Result<u32> {
    let index = value as u32;
    ensure!(
        f64::from(index) == value && (index as usize) < count,
        "vertex {value} is out of range: there are {count}"
    );
    Ok(index)
}

struct Reader<'a> {
    job: &'a Job<'a>,
    body: Body<'a>,
    encoding: Encoding,
    vertex_count: usize,
}

impl Reader<'_> {
    /// Refuses a model that cannot fit. A count that the file has no room for is another fault, which is met later.
    fn admit(&self, header: &Header, vertices: &Element) -> Result<()> {
        let believed = |element: &Element| {
            let is_present = element.count <= self.body.room_for(element);
            if is_present { element.count } else { 0 }
        };
        let count_of = |name: &str| {
            let element = header.elements.iter().find(|element| element.name == name);
            let element = element.filter(|element| !element.properties.is_empty());
            element.map_or(0, believed)
        };
        let (vertex_count, faces) = (believed(vertices), count_of("face"));
        let is_cloud = faces + count_of("tristrips") + count_of("edge") == 0;
        self.job.capacity.admit([Counts {
            vertices: vertex_count,
            has_normals: vertices.group(&NORMAL_NAMES).is_some(),
            has_uvs: vertices.group(&UV_NAMES).is_some(),
            has_colors: Colors::of(vertices, self.encoding).is_some(),
            triangles: faces,
            indices: if is_cloud { vertex_count } else { 3 * faces },
        }])?;
        let most = u32::MAX as usize;
        ensure!(
            vertex_count <= most && faces <= most,
            TooLarge: "it has {vertex_count} vertices and {faces} faces, and a mesh cannot number more than {most}"
        );
        Ok(())
    }

    fn rows(
        &mut self,
        element: &Element,
        lists: &mut Lists,
        take: impl Fn(&Row, &mut Lists) -> Result<()> + Sync,
    ) -> Result<()> {
        self.body.read(
            &Rows {
                element,
                take,
                corners: None,
            },
            lists,
        )
    }

    fn vertices(&mut self, element: &Element, lists: &mut Lists) -> Result<()> {
        let [x, y] = element
            .group(&[["x", "y"]])
            .ok_or_else(|| invalid!("the vertices have no x and y properties"))?;
        let z = element.column(&["z"], false);
        let normal = element.group(&NORMAL_NAMES);
        let uv = element.group(&UV_NAMES);
        let colors = Colors::of(element, self.encoding);
        // Text may have more digits than its declared type holds.
        let is_float = |column: usize| element.properties[column].value == Type::F32;
        let is_single =
            self.encoding != Encoding::Text && [x, y].into_iter().chain(z).all(is_float);

        let mut taken = vec![x, y];
        taken.extend(
            z.into_iter()
                .chain(normal.into_iter().flatten())
                .chain(uv.into_iter().flatten()),
        );
        taken.extend(colors.into_iter().flat_map(|colors| colors.columns));
        let others = self.other_scalars(element, &taken);
        let named =
            |&(column, width): &(usize, Width)| (element.properties[column].name.clone(), width);
        lists.properties.columns = others.iter().map(named).collect();

        self.job.geometry.claim(element.count, size_of::<Vec3>())?;
        if is_single {
            reserve(&mut lists.positions, element.count)?;
        } else {
            reserve(&mut lists.precise_positions, element.count)?;
        }
        reserve(&mut lists.normals, normal.map_or(0, |_| element.count))?;
        reserve(&mut lists.uvs, uv.map_or(0, |_| element.count))?;
        self.rows(element, lists, |row, lists| {
            let z = z.map_or(0.0, |column| row.scalars[column]);
            let position = DVec3::new(row.scalars[x], row.scalars[y], z);
            if is_single {
                push(&mut lists.positions, position.as_vec3())?;
            } else {
                push(&mut lists.precise_positions, position)?;
            }
            if let Some(columns) = normal {
                push(&mut lists.normals, row.vector(columns).as_vec3())?;
            }
            if let Some([u, v]) = uv {
                push(&mut lists.uvs, flipped_uv(row.scalars[u], row.scalars[v]))?;
            }
            for &(column, width) in &others {
                let (value, properties) = (row.scalars[column], &mut lists.properties);
                match width {
                    Width::Byte => push(&mut properties.bytes, value as u8)?,
                    Width::Single => push(&mut properties.singles, value as f32)?,
                    Width::Double => push(&mut properties.doubles, value)?,
                }
            }
            colors.map_or(Ok(()), |colors| colors.add(row, lists))
        })?;
        colors.map_or(Ok(()), |colors| colors.finish(lists))
    }

    /// The scalar columns that are not `taken`, each with a width that holds its values.
    fn other_scalars(&self, element: &Element, taken: &[usize]) -> Vec<(usize, Width)> {
        let scalars = element
            .properties
            .iter()
            .enumerate()
            .filter(|(column, property)| property.length.is_none() && !taken.contains(column));
        let width = |value: Type| match value {
            // Text may have more digits than its declared type holds.
            _ if self.encoding == Encoding::Text => Width::Double,
            Type::U8 => Width::Byte,
            Type::I8 | Type::I16 | Type::U16 | Type::F32 => Width::Single,
            Type::I32 | Type::U32 | Type::I64 | Type::U64 | Type::F64 => Width::Double,
        };
        scalars
            .map(|(column, property)| (column, width(property.value)))
            .collect()
    }

    fn faces(&mut self, element: &Element, lists: &mut Lists) -> Result<()> {
        let (corners, vertex_count) = (element.corner_list()?, self.vertex_count);
        let uvs = element.column(&["texcoord"], true);
        let texture = element.column(&["texnumber"], false);
        let colors = Colors::of(element, self.encoding);
        let take = |row: &Row, lists: &mut Lists| {
            let corners = &row.lists[corners];
            lists.add_face(corners.len() as u32)?;
            for &corner in corners {
                push(&mut lists.corners, vertex_index(corner, vertex_count)?)?;
            }
            if let Some(uvs) = uvs {
                let pairs = row.lists[uvs].as_chunks().0;
                for corner in 0..corners.len() {
                    let uv = pairs.get(corner).map(|&[u, v]| flipped_uv(u, v));
                    push(&mut lists.uvs, uv.unwrap_or_default())?;
                }
            }
            if let Some(column) = texture {
                push(&mut lists.textures, row.scalars[column] as u32)?;
            }
            colors.map_or(Ok(()), |colors| colors.add(row, lists))
        };
        reserve(&mut lists.corners, 3 * element.count)?;
        let corners = Some(corners);
        self.body.read(
            &Rows {
                element,
                take,
                corners,
            },
            lists,
        )?;
        colors.map_or(Ok(()), |colors| colors.finish(lists))
    }

    /// Each triangle of a strip is a face. An index of -1 starts another strip.
    fn strips(&mut self, element: &Element, lists: &mut Lists) -> Result<()> {
        let (corners, vertex_count) = (element.corner_list()?, self.vertex_count);
        self.rows(element, lists, |row, lists| {
            let strips = row.lists[corners].split(|&index| index == -1.0);
            for (number, triangle) in strips.flat_map(|strip| strip.windows(3).enumerate()) {
                lists.add_face(3)?;
                let order = if number % 2 == 0 {
                    [0, 1, 2]
                } else {
                    [1, 0, 2]
                };
                for corner in order {
                    push(
                        &mut lists.corners,
                        vertex_index(triangle[corner], vertex_count)?,
                    )?;
                }
            }
            Ok(())
        })
    }

    fn edges(&mut self, element: &Element, lists: &mut Lists) -> Result<()> {
        let (ends, vertex_count) = (element.group(&[["vertex1", "vertex2"]]), self.vertex_count);
        self.rows(element, lists, |row, lists| {
            for &column in ends.iter().flatten() {
                push(
                    &mut lists.corners,
                    vertex_index(row.scalars[column], vertex_count)?,
                )?;
            }
            Ok(())
        })
    }
}

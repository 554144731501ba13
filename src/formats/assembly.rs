//! The stream in which the IFC and STEP readers hand over a tree of placed shapes.
//!
//! It starts with [`SIGNATURE`]. Each record is a letter, then its fields in this machine's byte order. A list or a
//! text is a `u32` count and then its items. `step/vkpick-step.cpp` writes the same.
//!
//! | Letter | Record | Fields |
//! |---|---|---|
//! | `S` | A shape | origin (3 `f64`); a count of primitives; for each, linear RGBA (4 `f32`), positions, normals, indices |
//! | `N` | A node | parent, shape (`u32` counts of earlier records, or all ones); transform to the world (12 `f64`, by columns); name; properties as JSON |
//! | `P` | Progress | the share that is done (`f32`) |
//! | `W` | A warning | its text |
//! | `F` | Another file that was read | its path |
//! | `E` | The end | |

use std::collections::HashMap;
use std::path::Path;

use bytemuck::Pod;
use glam::{DAffine3, DVec3, Vec4};

use super::error::{Result, ensure, invalid};
use super::geometry::repair;
use super::isolated::Output;
use super::job::Job;
use super::memory::{push, zeroed};
use super::source::Span;
use crate::scene::{
    Alpha, Material, MaterialId, Mesh, MeshId, Node, NodeId, Object, Primitive, Scene,
};

pub(super) const SIGNATURE: &[u8] = b"vkpick assembly 1\n";
/// In place of a parent or a shape.
pub(super) const NONE: u32 = u32::MAX;
/// In place of a colour's alpha, for a surface that has no colour.
const UNCOLORED: f32 = -1.0;

/// Both formats are ISO 10303-21 text. Their readers take a file that is cut short for a whole one.
pub(super) fn check_ending(text: Span) -> Result<()> {
    const ENDING: &[u8] = b"END-ISO-10303-21";
    /// A signature may follow.
    const MOST_AFTER: usize = 1 << 16;
    let tail = text.after(text.len().saturating_sub(MOST_AFTER))?.read()?;
    let is_whole = tail
        .windows(ENDING.len())
        .any(|bytes| bytes.eq_ignore_ascii_case(ENDING));
    ensure!(
        is_whole,
        "the file is cut short: it does not end with END-ISO-10303-21"
    );
    Ok(())
}

pub(super) fn load(scene: &mut Scene, job: &Job, output: Output) -> Result<()> {
    let mut reader = Reader {
        job,
        output,
        materials: HashMap::new(),
        shapes: Vec::new(),
        nodes: Vec::new(),
    };
    let mut signature = [0; SIGNATURE.len()];
    reader.output.read(&mut signature)?;
    ensure!(signature == SIGNATURE, Unsupported: "its reader is from another version of vkpick: install it again");
    loop {
        match reader.value::<u8>()? {
            b'S' => reader.add_shape(scene)?,
            b'N' => reader.add_node(scene)?,
            b'P' => job.progress(0.0..reader.value()?, 1, 1)?,
            b'W' => job.warn(reader.text()?),
            b'F' => _ = job.side_files.note(Path::new(&reader.text()?)),
            b'E' => return Ok(()),
            _ => return Err(invalid!("its reader gave a damaged answer")),
        }
    }
}

struct Reader<'a> {
    job: &'a Job<'a>,
    output: Output<'a>,
    /// By the bits of their colours.
    materials: HashMap<[u32; 4], MaterialId>,
    shapes: Vec<MeshId>,
    nodes: Vec<NodeId>,
}

impl Reader<'_> {
    fn value<T: Pod>(&mut self) -> Result<T> {
        let mut value = T::zeroed();
        self.output.read(bytemuck::bytes_of_mut(&mut value))?;
        Ok(value)
    }

    fn list<T: Pod>(&mut self) -> Result<Vec<T>> {
        let count = self.value::<u32>()? as usize;
        self.job.geometry.claim(count, size_of::<T>())?;
        let mut items = zeroed(count)?;
        self.output.read(bytemuck::cast_slice_mut(&mut items))?;
        Ok(items)
    }

    fn text(&mut self) -> Result<String> {
        Ok(self.job.name(&self.list()?).into_owned())
    }

    fn add_shape(&mut self, scene: &mut Scene) -> Result<()> {
        let origin = DVec3::from_array(self.value()?);
        let mut primitives = Vec::new();
        let mut triangle_count = 0;
        for _ in 0..self.value::<u32>()? {
            let color = self.value()?;
            let mut primitive = Primitive {
                material: self.material(scene, color)?,
                positions: self.list()?,
                normals: self.list()?,
                indices: self.list()?,
                ..Primitive::default()
            };
            let vertex_count = primitive.positions.len();
            let is_whole = primitive
                .indices
                .iter()
                .all(|&index| (index as usize) < vertex_count)
                && [0, vertex_count].contains(&primitive.normals.len());
            ensure!(is_whole, "its reader gave a damaged shape");
            // Triangles count on through the whole shape, as it has no primitives of its own.
            let first = triangle_count;
            triangle_count += primitive.element_count() as u32;
            primitive.numbers = (first..triangle_count).collect();
            repair(&mut primitive, self.job, |_| "a vertex");
            push(&mut primitives, primitive)?;
        }
        let mesh = self.job.add_mesh(
            scene,
            Mesh {
                origin,
                ..Mesh::new(primitives)
            },
        )?;
        push(&mut self.shapes, mesh)
    }

    fn material(&mut self, scene: &mut Scene, color: [f32; 4]) -> Result<MaterialId> {
        if color[3] == UNCOLORED || !Vec4::from(color).is_finite() {
            return self.job.plain_material(scene, false);
        }
        let key = color.map(f32::to_bits);
        if let Some(&known) = self.materials.get(&key) {
            return Ok(known);
        }
        let color = Vec4::from(color).clamp(Vec4::ZERO, Vec4::ONE);
        let material = scene.add_material(Material {
            color,
            alpha: if color.w < 1.0 {
                Alpha::Blend
            } else {
                Alpha::Opaque
            },
            double_sided: true,
            ..Material::default()
        })?;
        self.materials.insert(key, material);
        Ok(material)
    }

    fn add_node(&mut self, scene: &mut Scene) -> Result<()> {
        let [parent, shape] = self.value::<[u32; 2]>()?;
        let transform = DAffine3::from_cols_array(&self.value()?);
        let name = self.text()?;
        let properties = self.text()?;
        let node = Node {
            name: (!name.is_empty()).then(|| name.into()),
            parent: earlier(&self.nodes, parent)?.or(self.job.root),
            extras: (!properties.is_empty()).then(|| properties.into()),
            ..Node::default()
        };
        let object =
            earlier(&self.shapes, shape)?.map(|mesh| Object::new(mesh).with_transform(transform));
        push(&mut self.nodes, self.job.add_node(scene, node, object)?)
    }
}

fn earlier<T: Copy>(records: &[T], number: u32) -> Result<Option<T>> {
    let record = records.get(number as usize).copied();
    ensure!(
        record.is_some() || number == NONE,
        "its reader gave a damaged tree"
    );
    Ok(record)
}

//! One view of a finished batch, and the CPU's part in making it.

use glam::Vec3;
use rayon::prelude::*;

use crate::query::{ObjectId, Rect};
use crate::render::{Outputs, PlaneValues};
use crate::scene::{Scene, Topology};

/// Below this many pixels, a task is not worth another thread.
const PIXELS_PER_TASK: usize = 1 << 14;

/// How much of an object shows in a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// The object.
    pub id: ObjectId,
    /// At how many pixels it shows.
    pub pixels: u32,
    /// The box around those.
    pub bounds: Rect,
}

/// One view of a batch. Pixels go row by row from the top, and what was not asked for is empty.
///
/// Only `color` is smoothed or blended. The rest is what a default pick gives at each pixel.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Rendered<'a> {
    /// Its place in the batch.
    pub index: usize,
    /// The width and height.
    pub size: [u32; 2],
    /// The engine's scene, for names and files. It may already be posed for a later view.
    pub scene: &'a Scene,
    /// sRGB, and an alpha by which the colour is not multiplied. It has no highlights.
    pub color: &'a [[u8; 4]],
    /// 0 for nothing.
    pub ids: &'a [u32],
    /// The distance along the view axis; infinite for nothing.
    pub depth: &'a [f32],
    /// In world space, turned toward the eye; zeros for nothing.
    pub normals: &'a [[f32; 3]],
    /// In world space; zeros for nothing.
    pub positions: &'a [[f32; 3]],
    /// As [`Hit::element`](crate::Hit::element); `u32::MAX` where there is none.
    pub elements: &'a [u32],
    /// As [`Hit::barycentric`](crate::Hit::barycentric); zeros where there is none.
    pub barycentrics: &'a [[f32; 3]],
    /// As [`Hit::uv`](crate::Hit::uv); zeros where there is none.
    pub uvs: &'a [[f32; 2]],
    /// The objects that show, in order of ID.
    pub coverage: &'a [Coverage],
}

impl std::fmt::Debug for Rendered<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rendered")
            .field("index", &self.index)
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}

/// Holds what the CPU adds to the GPU's planes, from one submission to the next.
#[derive(Default)]
pub(super) struct Decoder {
    uvs: Vec<[f32; 2]>,
    coverage: Vec<Vec<Coverage>>,
}

impl Decoder {
    /// The views of one submission, which have these places in their batch.
    pub fn decode<'a>(
        &'a mut self,
        mut values: PlaneValues<'a>,
        scene: &'a Scene,
        outputs: Outputs,
        indices: std::ops::Range<usize>,
        size: [u32; 2],
    ) -> Vec<Rendered<'a>> {
        let count = indices.len();
        self.uvs
            .resize(if outputs.uvs { values.meshes.len() } else { 0 }, [0.0; 2]);
        number_as_in_files(&mut values, &mut self.uvs, scene);
        self.coverage = (0..count)
            .map(|place| coverage(part(values.coverage, place, count)))
            .collect();
        let elements: &[_] = if outputs.elements {
            values.elements
        } else {
            &[]
        };
        let barycentrics: &[_] = if outputs.barycentrics {
            values.barycentrics
        } else {
            &[]
        };
        let Self { uvs, coverage } = &*self;
        let view = |(place, index)| Rendered {
            index,
            size,
            scene,
            color: part(values.color, place, count),
            ids: part(values.ids, place, count),
            depth: part(values.depth, place, count),
            normals: part(values.normals, place, count),
            positions: part(values.positions, place, count),
            elements: part(elements, place, count),
            barycentrics: part(barycentrics, place, count),
            uvs: part(uvs, place, count),
            coverage: &coverage[place],
        };
        indices.enumerate().map(view).collect()
    }
}

/// One of `count` equal parts.
fn part<T>(values: &[T], place: usize, count: usize) -> &[T] {
    let length = values.len() / count;
    &values[place * length..][..length]
}

fn coverage(table: &[[u32; 6]]) -> Vec<Coverage> {
    let entry = |&[id, pixels, left, top, right, bottom]: &[u32; 6]| {
        Some(Coverage {
            id: ObjectId::new(id)?,
            pixels,
            bounds: Rect::new((!left as i32, !top as i32), (right as i32, bottom as i32)),
        })
    };
    let mut found: Vec<_> = table.iter().filter_map(entry).collect();
    found.sort_unstable_by_key(|one| one.id);
    found
}

/// The GPU knows elements and corners only in the order that they are stored in.
fn number_as_in_files(values: &mut PlaneValues, uvs: &mut [[f32; 2]], scene: &Scene) {
    // Planes that were not asked for have no chunks, so their tasks get none.
    let mut weights = values.barycentrics.chunks_mut(PIXELS_PER_TASK);
    let mut uvs = uvs.chunks_mut(PIXELS_PER_TASK);
    let tasks: Vec<_> = (values.meshes.chunks(PIXELS_PER_TASK))
        .zip(values.elements.chunks_mut(PIXELS_PER_TASK))
        .map(|pixels| {
            (
                pixels,
                weights.next().unwrap_or_default(),
                uvs.next().unwrap_or_default(),
            )
        })
        .collect();
    tasks
        .into_par_iter()
        .for_each(|((meshes, elements), weights, uvs)| {
            for (pixel, (&mesh, element)) in meshes.iter().zip(elements).enumerate() {
                let found = scene
                    .meshes
                    .at(mesh as usize)
                    .map(|(_, mesh)| mesh.element_at(*element));
                *element = found.map_or(u32::MAX, |(primitive, element)| primitive.number(element));
                let Some(weights) = weights.get_mut(pixel) else {
                    continue;
                };
                let triangle =
                    found.filter(|(primitive, _)| primitive.topology == Topology::Triangles);
                let stored = Vec3::from(*weights);
                if let Some(uv) = uvs.get_mut(pixel) {
                    let at = triangle
                        .and_then(|(primitive, element)| primitive.uv_as_in_file(element, stored));
                    *uv = at.unwrap_or_default().as_vec2().into();
                }
                *weights =
                    triangle.map_or([0.0; 3], |(primitive, _)| primitive.in_file_order(*weights));
            }
        });
}

//! The files that `render` writes for scripts: NumPy arrays, and the table of visible objects.

use std::collections::BTreeMap;
use std::io::{self, Write};

use npyz::WriterBuilder;
use serde::Serialize;

use super::output::{List, Objects};
use crate::ObjectId;
use crate::report::{ObjectJson, write_json_line};
use crate::scene::Scene;

/// Writes an array of height x width, or of height x width x channels if there are several values a pixel.
pub(super) fn write_npy<T: npyz::AutoSerialize + bytemuck::Pod>(
    out: &mut dyn Write,
    [width, height]: [u32; 2],
    values: &[T],
) -> io::Result<()> {
    let mut shape = vec![u64::from(height), u64::from(width)];
    let channels = values.len() as u64 / (shape[0] * shape[1]);
    shape.extend((channels > 1).then_some(channels));
    // The default type has this machine's byte order, so the values can follow as they are.
    let header = npyz::WriteOptions::new_header_only()
        .dtype(T::default_dtype())
        .shape(&shape);
    header
        .writer(out)
        .write_header_only()?
        .write_all(bytemuck::cast_slice(values))
}

#[derive(Clone, Copy, Serialize)]
struct Coverage {
    pixels: usize,
    bbox: [usize; 4],
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    object: ObjectJson<'a>,
    #[serde(flatten)]
    coverage: Coverage,
}

/// Writes each object that shows in `ids`, in order of ID, with its pixel count and its box.
pub(super) fn write_objects(
    out: &mut dyn Write,
    scene: &Scene,
    width: u32,
    ids: &[u32],
) -> io::Result<()> {
    let mut visible = BTreeMap::new();
    for (y, row) in ids.chunks(width as usize).enumerate() {
        let mut end = 0;
        for run in row.chunk_by(|a, b| a == b) {
            let start = end;
            end += run.len();
            let Some(id) = ObjectId::new(run[0]) else {
                continue;
            };
            let seen = visible.entry(id).or_insert(Coverage {
                pixels: 0,
                bbox: [start, y, start, y],
            });
            let [left, top, right, _] = seen.bbox;
            *seen = Coverage {
                pixels: seen.pixels + run.len(),
                bbox: [left.min(start), top, right.max(end - 1), y],
            };
        }
    }
    let rows = visible.iter().map(|(&id, &coverage)| Row {
        object: ObjectJson::new(scene, id),
        coverage,
    });
    write_json_line(
        out,
        &Objects {
            objects: List(rows),
        },
    )
}

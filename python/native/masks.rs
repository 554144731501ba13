//! Copies finished views into the caller's arrays, on all cores.

use std::collections::HashMap;
use std::sync::LazyLock;

use numpy::{PyArrayDyn, PyArrayMethods, PyReadwriteArrayDyn};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;
use vkpick::{Outputs, Rendered};

use crate::error::{Result, invalid};

/// Small enough to spread one large view over many cores, and large enough to be worth a task.
const VALUES_PER_TASK: usize = 1 << 16;

/// The light that each byte of sRGB stands for.
static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    })
});

type Array<'py, T> = Option<PyReadwriteArrayDyn<'py, T>>;

/// The arrays that are wanted, each with a row for every view.
pub struct MaskArrays<'py> {
    color: Array<'py, u8>,
    ids: Array<'py, u32>,
    classes: Array<'py, u32>,
    /// Whether there is anything at a pixel.
    covered: Array<'py, bool>,
    depth: Array<'py, f32>,
    normals: Array<'py, f32>,
    positions: Array<'py, f32>,
    elements: Array<'py, u32>,
    barycentrics: Array<'py, f32>,
    uvs: Array<'py, f32>,
}

/// The part of each array that is still to be written. Those that are not wanted are empty.
pub struct Unwritten<'a> {
    color: &'a mut [u8],
    ids: &'a mut [u32],
    classes: &'a mut [u32],
    covered: &'a mut [bool],
    depth: &'a mut [f32],
    normals: &'a mut [f32],
    positions: &'a mut [f32],
    elements: &'a mut [u32],
    barycentrics: &'a mut [f32],
    uvs: &'a mut [f32],
}

impl<'py> MaskArrays<'py> {
    pub fn of(by_name: &Bound<'py, PyDict>) -> PyResult<Self> {
        fn array<'py, T: numpy::Element>(
            by_name: &Bound<'py, PyDict>,
            name: &str,
        ) -> PyResult<Array<'py, T>> {
            let Some(array) = by_name.get_item(name)? else {
                return Ok(None);
            };
            let borrowed = array.cast::<PyArrayDyn<T>>()?.try_readwrite();
            borrowed
                .map(Some)
                .map_err(|error| invalid(format!("out.{name}: {error}")).into())
        }
        Ok(Self {
            color: array(by_name, "color")?,
            ids: array(by_name, "ids")?,
            classes: array(by_name, "classes")?,
            covered: array(by_name, "covered")?,
            depth: array(by_name, "depth")?,
            normals: array(by_name, "normals")?,
            positions: array(by_name, "positions")?,
            elements: array(by_name, "elements")?,
            barycentrics: array(by_name, "barycentrics")?,
            uvs: array(by_name, "uvs")?,
        })
    }

    pub fn unwritten(&mut self) -> Result<Unwritten<'_>> {
        fn values<'a, T: numpy::Element>(array: &'a mut Array<T>) -> Result<&'a mut [T]> {
            let values = array.as_mut().map(|array| array.as_slice_mut());
            Ok(values.transpose()?.unwrap_or_default())
        }
        Ok(Unwritten {
            color: values(&mut self.color)?,
            ids: values(&mut self.ids)?,
            classes: values(&mut self.classes)?,
            covered: values(&mut self.covered)?,
            depth: values(&mut self.depth)?,
            normals: values(&mut self.normals)?,
            positions: values(&mut self.positions)?,
            elements: values(&mut self.elements)?,
            barycentrics: values(&mut self.barycentrics)?,
            uvs: values(&mut self.uvs)?,
        })
    }
}

type Task<'a> = Box<dyn FnOnce() + Send + 'a>;

impl Unwritten<'_> {
    /// What the engine must make for these arrays.
    pub fn outputs(&self) -> Outputs {
        let mut outputs = Outputs::default();
        outputs.color = !self.color.is_empty();
        outputs.ids = !(self.ids.is_empty() && self.classes.is_empty() && self.covered.is_empty());
        outputs.depth = !self.depth.is_empty();
        outputs.normals = !self.normals.is_empty();
        outputs.positions = !self.positions.is_empty();
        outputs.elements = !self.elements.is_empty();
        outputs.barycentrics = !self.barycentrics.is_empty();
        outputs.uvs = !self.uvs.is_empty();
        outputs
    }

    /// Writes the next views. `backdrops` is no image, one for all views, or one for each.
    pub fn write(
        &mut self,
        views: &[Rendered],
        classes: &HashMap<u32, u32>,
        backdrops: &[[u8; 3]],
    ) {
        let mut tasks = Tasks::default();
        for view in views {
            let pixels = view.color.len();
            if backdrops.is_empty() || pixels == 0 {
                tasks.copy(view.color.as_flattened(), &mut self.color);
            } else {
                let backdrop = &backdrops[view.index * pixels % backdrops.len()..];
                tasks.add(
                    view.color.as_flattened(),
                    &mut self.color,
                    |start, from, to| lay_over(from, &backdrop[start / 4..], to),
                );
            }
            tasks.copy(view.ids, &mut self.ids);
            tasks.add(view.ids, &mut self.classes, |_, ids, to| {
                label(ids, classes, to)
            });
            tasks.add(view.ids, &mut self.covered, |_, ids, to| {
                for (covered, &id) in to.iter_mut().zip(ids) {
                    *covered = id != 0;
                }
            });
            tasks.copy(view.depth, &mut self.depth);
            tasks.copy(view.normals.as_flattened(), &mut self.normals);
            tasks.copy(view.positions.as_flattened(), &mut self.positions);
            tasks.copy(view.elements, &mut self.elements);
            tasks.copy(view.barycentrics.as_flattened(), &mut self.barycentrics);
            tasks.copy(view.uvs.as_flattened(), &mut self.uvs);
        }
        tasks.0.into_par_iter().for_each(|task| task());
    }
}

#[derive(Default)]
struct Tasks<'a>(Vec<Task<'a>>);

impl<'a> Tasks<'a> {
    /// Splits off the start of `unwritten`, to be filled from `values`. `fill` gets each chunk, and where it starts.
    fn add<'b: 'a, T: Sync, U: Send>(
        &mut self,
        values: &'a [T],
        unwritten: &mut &'b mut [U],
        fill: impl Fn(usize, &[T], &mut [U]) + Copy + Send + 'a,
    ) {
        let own = unwritten.split_off_mut(..values.len()).unwrap_or_default();
        let chunks = values
            .chunks(VALUES_PER_TASK)
            .zip(own.chunks_mut(VALUES_PER_TASK));
        for (index, (from, to)) in chunks.enumerate() {
            self.0
                .push(Box::new(move || fill(index * VALUES_PER_TASK, from, to)));
        }
    }

    fn copy<'b: 'a, T: Copy + Send + Sync>(
        &mut self,
        values: &'a [T],
        unwritten: &mut &'b mut [T],
    ) {
        self.add(values, unwritten, |_, from, to| to.copy_from_slice(from));
    }
}

fn label(ids: &[u32], classes: &HashMap<u32, u32>, mut labels: &mut [u32]) {
    for run in ids.chunk_by(|a, b| a == b) {
        let class = classes.get(&run[0]).copied().unwrap_or(0);
        labels
            .split_off_mut(..run.len())
            .unwrap_or_default()
            .fill(class);
    }
}

/// Blends light, as the engine does over a background of its own.
fn lay_over(picture: &[u8], backdrop: &[[u8; 3]], result: &mut [u8]) {
    let layers = picture.as_chunks::<4>().0.iter().zip(backdrop);
    for (pixel, (front, &[red, green, blue])) in result.as_chunks_mut().0.iter_mut().zip(layers) {
        let alpha = f32::from(front[3]) / 255.0;
        let mix = |front: u8, back: u8| {
            let light =
                LINEAR[usize::from(front)] * alpha + LINEAR[usize::from(back)] * (1.0 - alpha);
            let above = LINEAR.partition_point(|&value| value < light).clamp(1, 255);
            (above - usize::from(LINEAR[above - 1] + LINEAR[above] > 2.0 * light)) as u8
        };
        *pixel = match front[3] {
            0 => [red, green, blue, 255],
            255 => *front,
            _ => [
                mix(front[0], red),
                mix(front[1], green),
                mix(front[2], blue),
                255,
            ],
        };
    }
}

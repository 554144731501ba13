//! The files that `render` writes for scripts: NumPy arrays, 16-bit images, and the table of visible objects.

use std::io;

use anyhow::{Result, anyhow, ensure};
use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use npyz::WriterBuilder;
use serde::Serialize;

use crate::Rendered;
use crate::cli::output::{List, Objects};
use crate::report::{Contents, ObjectJson, write_json_line};

/// An array of height x width, or of height x width x channels if there are several values a pixel.
pub(super) fn npy<T: npyz::AutoSerialize + bytemuck::Pod + Sync>(
    [width, height]: [u32; 2],
    values: &[T],
) -> Contents<'_> {
    Box::new(move |out| {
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
    })
}

/// An image of 16-bit numbers, in which 0 is nothing.
pub(super) struct Gray16 {
    size: [u32; 2],
    values: Vec<u16>,
}

impl Gray16 {
    pub fn of_ids(size: [u32; 2], ids: &[u32]) -> Result<Self> {
        let stored = |&id: &u32| {
            u16::try_from(id).map_err(|_| {
                anyhow!("ID {id} does not fit a 16-bit PNG, which ends at 65535: use .npy")
            })
        };
        let values = ids.iter().map(stored).collect::<Result<_>>()?;
        Ok(Self { size, values })
    }

    pub fn of_depths(size: [u32; 2], depths: &[f32], scale: f64) -> Result<Self> {
        let stored = |&depth: &f32| {
            if depth == f32::INFINITY {
                return Ok(0);
            }
            let scaled = (f64::from(depth) * scale).round();
            ensure!(
                (1.0..=f64::from(u16::MAX)).contains(&scaled),
                "a depth of {depth} times {scale} does not fit a 16-bit PNG, which holds 1 to 65535: \
                 choose another --depth-scale, or use .npy"
            );
            Ok(scaled as u16)
        };
        let values = depths.iter().map(stored).collect::<Result<_>>()?;
        Ok(Self { size, values })
    }

    pub fn png(self) -> Contents<'static> {
        Box::new(move |out| {
            let [width, height] = self.size;
            let bytes = bytemuck::cast_slice(&self.values);
            // Encoded in memory, so that a failed write keeps the system's own error.
            let mut png = Vec::new();
            PngEncoder::new(&mut png)
                .write_image(bytes, width, height, image::ExtendedColorType::L16)
                .map_err(io::Error::other)?;
            out.write_all(&png)
        })
    }
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    object: ObjectJson<'a>,
    pixels: u32,
    bbox: [i32; 4],
}

/// Each object that shows, in order of ID, with its pixel count and its box.
pub(super) fn objects(view: Rendered<'_>) -> Contents<'_> {
    Box::new(move |out| {
        let rows = view.coverage.iter().map(|one| {
            let (min, max) = (one.bounds.min(), one.bounds.max());
            Row {
                object: ObjectJson::new(view.scene, one.id),
                pixels: one.pixels,
                bbox: [min.x, min.y, max.x, max.y],
            }
        });
        write_json_line(
            out,
            &Objects {
                objects: List(rows),
            },
        )
    })
}

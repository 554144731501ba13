//! Pictures and masks.

use std::convert::identity;
use std::io::{self, Write};
use std::path::Path;

use bytemuck::Pod;
use image::ImageEncoder;
use rayon::prelude::*;

use super::state::Gpu;
use super::{Engine, Error};
use crate::render::{self, Readback};
use crate::scene::View;

/// A finished picture.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// Its width and height.
    pub size: [u32; 2],
    /// sRGB, four bytes a pixel, row by row from the top. It is opaque.
    pub rgba: Vec<u8>,
}

impl Image {
    /// Encodes the picture as PNG.
    pub fn write_png(&self, writer: impl Write) -> io::Result<()> {
        let [width, height] = self.size;
        if self.rgba.len() != width as usize * height as usize * 4 {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "the picture's size does not match its pixels",
            ));
        }
        let written = image::codecs::png::PngEncoder::new(writer).write_image(
            &self.rgba,
            width,
            height,
            image::ExtendedColorType::Rgba8,
        );
        written.map_err(|error| {
            if let image::ImageError::IoError(error) = error {
                error
            } else {
                io::Error::other(error)
            }
        })
    }

    /// Saves the picture as PNG. If that fails, a file that was there stays as it was.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let save = || {
            let folder = path
                .parent()
                .filter(|folder| !folder.as_os_str().is_empty())
                .unwrap_or(Path::new("."));
            // Made like any other file, where a temporary one would be private to its owner.
            let mut file =
                tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
            let mut png = Vec::new();
            self.write_png(&mut png)?;
            file.write_all(&png)?;
            file.persist(path).map(drop).map_err(|error| error.error)
        };
        save().map_err(|cause| Error::Write {
            path: path.into(),
            cause,
        })
    }
}

/// What the frame shows at each pixel, row by row from the top. Nothing in it is blended.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Masks {
    /// The width and height.
    pub size: [u32; 2],
    /// The object's ID, or 0. Equal to the default pick at every pixel.
    pub ids: Vec<u32>,
    /// The distance along the view axis; infinite for nothing.
    pub depth: Vec<f32>,
    /// The triangle's unit normal in world space, turned toward the eye; zeros for nothing.
    pub normals: Vec<[f32; 3]>,
}

impl Masks {
    /// From each pixel's ID, then the bits of its depth and of its normal.
    fn of(size: [u32; 2], pixels: &[[u32; 5]]) -> Result<Self, Error> {
        Ok(Self {
            size,
            ids: mapped(pixels, |[id, ..]| id)?,
            depth: mapped(pixels, |[_, depth, ..]| f32::from_bits(depth))?,
            normals: mapped(pixels, |[_, _, x, y, z]| [x, y, z].map(f32::from_bits))?,
        })
    }
}

/// A value for each pixel.
pub(super) fn mapped<T: Copy, R>(pixels: &[T], value: impl Fn(T) -> R) -> Result<Vec<R>, Error> {
    Error::check_room("an image", pixels.len() * size_of::<R>())?;
    Ok(pixels.iter().copied().map(value).collect())
}

impl Engine {
    /// Draws the picture, just as a window would show it.
    pub fn render(&mut self) -> Result<Image, Error> {
        let rgba = self.read(
            |gpu| {
                gpu.renderer.read_picture(
                    gpu.inputs,
                    &gpu.requests.highlights(gpu.selection, gpu.inputs.scene),
                )
            },
            |pixels| mapped(pixels.as_flattened(), identity),
        )?;
        Ok(Image {
            size: self.viewport.view.size(),
            rgba,
        })
    }

    /// The frame's IDs, depths and normals.
    pub fn masks(&mut self) -> Result<Masks, Error> {
        let size = self.viewport.view.size();
        self.read(
            |gpu| gpu.renderer.read_all(gpu.inputs),
            |pixels| Masks::of(size, pixels),
        )
    }

    /// The [`masks`](Self::masks) of other views, in order. Neighbours with one size and one kind of projection are
    /// drawn together, which makes small views many times cheaper. The engine's own view stays as it is.
    pub fn masks_of(&mut self, mut views: &[View]) -> Result<Vec<Masks>, Error> {
        let mut masks = Vec::with_capacity(views.len());
        while let [first, ..] = views {
            let count = self.on_gpu(|gpu| Ok(gpu.renderer.views_at_once(views)))?;
            let together;
            (together, views) = views.split_at(count);
            masks.extend(self.read(
                |gpu| gpu.renderer.read_views(gpu.inputs, together),
                |pixels| {
                    let each = pixels.par_chunks(first.rect().pixel_count());
                    each.map(|pixels| Masks::of(first.size(), pixels))
                        .collect::<Result<Vec<_>, _>>()
                },
            )?);
        }
        Ok(masks)
    }

    /// Only the IDs of [`masks`](Self::masks).
    pub fn ids(&mut self) -> Result<Vec<u32>, Error> {
        self.read(
            |gpu| gpu.renderer.read_all(gpu.inputs),
            |ids| mapped(ids, identity),
        )
    }

    /// The integers in the pick pass's R32 debug attachment.
    pub fn debug_ids(&mut self) -> Result<Vec<u32>, Error> {
        self.read(
            |gpu| gpu.renderer.read_debug_ids(gpu.inputs),
            |ids| mapped(ids, identity),
        )
    }

    /// Draws a whole frame from scratch and waits for it, without reading it back.
    pub fn draw(&mut self) -> Result<(), Error> {
        self.on_gpu(|gpu| {
            let serial = gpu.renderer.draw(
                gpu.inputs,
                &gpu.requests.highlights(gpu.selection, gpu.inputs.scene),
            )?;
            gpu.renderer.wait(serial)?;
            gpu.requests
                .collect(gpu.renderer, gpu.inputs.scene, gpu.selection)
        })
    }

    pub(super) fn read<T: Pod, R>(
        &mut self,
        submit: impl FnOnce(&mut Gpu) -> render::Result<Readback<T>>,
        convert: impl FnOnce(&[T]) -> Result<R, Error>,
    ) -> Result<R, Error> {
        self.on_gpu(|mut gpu| {
            let readback = submit(&mut gpu)?;
            gpu.renderer.wait(gpu.renderer.submitted())?;
            gpu.requests
                .collect(gpu.renderer, gpu.inputs.scene, gpu.selection)?;
            Ok(convert(readback.values()))
        })?
    }
}

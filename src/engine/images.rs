//! Pictures and masks.

use std::convert::identity;
use std::io::{self, Write};
use std::path::Path;

use bytemuck::Pod;
use image::ImageEncoder;

use super::state::Gpu;
use super::{BatchView, Engine, Error};
use crate::render::{self, Outputs, Readback};
use crate::scene::View;

/// A finished picture.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// Its width and height.
    pub size: [u32; 2],
    /// sRGB, four bytes a pixel, row by row from the top. It is opaque, unless the look's background is not.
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

/// A value for each pixel.
pub(super) fn mapped<T: Copy, R>(pixels: &[T], value: impl Fn(T) -> R) -> Result<Vec<R>, Error> {
    Error::check_room("an image", pixels.len() * size_of::<R>())?;
    Ok(pixels.iter().copied().map(value).collect())
}

impl Engine {
    /// Draws the picture, just as a window would show it.
    pub fn render(&mut self) -> Result<Image, Error> {
        self.check_look()?;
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
        Ok(self.masks_of(&[self.viewport.view])?.remove(0))
    }

    /// The [`masks`](Self::masks) of other views, in order. [`render_batch`](Self::render_batch) has more to choose
    /// from, and reuses its memory.
    pub fn masks_of(&mut self, views: &[View]) -> Result<Vec<Masks>, Error> {
        let views: Vec<_> = views.iter().copied().map(BatchView::from).collect();
        let outputs = Outputs {
            ids: true,
            depth: true,
            normals: true,
            ..Outputs::default()
        };
        let mut masks = Vec::with_capacity(views.len());
        self.render_batch(&views, outputs, |rendered| {
            for view in rendered {
                masks.push(Masks {
                    size: view.size,
                    ids: mapped(view.ids, identity)?,
                    depth: mapped(view.depth, identity)?,
                    normals: mapped(view.normals, identity)?,
                });
            }
            Ok::<_, Error>(())
        })?;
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
        self.check_look()?;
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

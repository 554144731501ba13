//! Pictures and masks.

use std::io::{self, Write};
use std::path::Path;

use bytemuck::Pod;
use image::ImageEncoder;

use super::state::Gpu;
use super::{Engine, Error};
use crate::render::{self, Readback};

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

/// What the main pass shows at each pixel, row by row from the top. Nothing in it is blended.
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

impl Engine {
    /// Draws the picture, just as a window would show it.
    pub fn render(&mut self) -> Result<Image, Error> {
        let rgba = self.read(
            |gpu| {
                gpu.renderer.read_picture(
                    gpu.stage,
                    &gpu.ledger.highlights(gpu.selection, gpu.stage.scene),
                )
            },
            |pixels| pixels.as_flattened().to_vec(),
        )?;
        Ok(Image {
            size: self.view.size(),
            rgba,
        })
    }

    /// The main pass's IDs, depths and normals.
    pub fn masks(&mut self) -> Result<Masks, Error> {
        let size = self.view.size();
        self.read(
            |gpu| gpu.renderer.read_masks(gpu.stage),
            |pixels| Masks {
                size,
                ids: pixels.iter().map(|pixel| pixel[0]).collect(),
                depth: pixels
                    .iter()
                    .map(|pixel| f32::from_bits(pixel[1]))
                    .collect(),
                normals: pixels
                    .iter()
                    .map(|&[_, _, x, y, z]| [x, y, z].map(f32::from_bits))
                    .collect(),
            },
        )
    }

    /// Only the IDs of [`masks`](Self::masks).
    pub fn ids(&mut self) -> Result<Vec<u32>, Error> {
        self.read(|gpu| gpu.renderer.read_ids(gpu.stage), <[u32]>::to_vec)
    }

    /// The integers in the pick pass's R32 debug attachment.
    pub fn debug_ids(&mut self) -> Result<Vec<u32>, Error> {
        self.read(
            |gpu| gpu.renderer.read_debug_ids(gpu.stage),
            <[u32]>::to_vec,
        )
    }

    /// Draws a whole frame from scratch and waits for it, without reading it back.
    pub fn draw(&mut self) -> Result<(), Error> {
        self.on_gpu(|gpu| {
            let serial = gpu.renderer.draw(
                gpu.stage,
                &gpu.ledger.highlights(gpu.selection, gpu.stage.scene),
            )?;
            gpu.renderer.wait(serial)?;
            gpu.ledger
                .collect(gpu.renderer, gpu.stage.scene, gpu.selection)
        })
    }

    fn read<T: Pod + Send, R>(
        &mut self,
        submit: impl FnOnce(&mut Gpu) -> render::Result<Readback<T>>,
        convert: impl FnOnce(&[T]) -> R,
    ) -> Result<R, Error> {
        self.on_gpu(|mut gpu| {
            let readback = submit(&mut gpu)?;
            if let Err(failure) = gpu.renderer.wait(gpu.renderer.submitted()) {
                gpu.renderer.retire(readback);
                return Err(failure);
            }
            gpu.ledger
                .collect(gpu.renderer, gpu.stage.scene, gpu.selection)?;
            Ok(convert(readback.values()))
        })
    }
}

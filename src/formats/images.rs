//! Decodes image files into textures: PNG, JPEG, WebP, BMP, TGA, TIFF, GIF, PCX and KTX2 with Basis Universal.

use std::borrow::Cow;
use std::io::Cursor;

use image::{ImageFormat, ImageReader};
use rayon::prelude::*;

use super::error::{Fault, Result, Within, contained, ensure, invalid};
use super::job::Job;
use super::ktx2;
use super::memory::check_memory;
use crate::scene::{MAX_IMAGE_SIDE, Texture};

/// An image file, and what to call it in a warning.
pub(super) struct Encoded<'a> {
    pub label: String,
    pub bytes: Result<Cow<'a, [u8]>>,
}

impl Encoded<'_> {
    /// The image file that a model names.
    pub fn side_file(job: &Job, name: &str) -> Self {
        Self {
            label: format!("texture \"{name}\""),
            bytes: job.read(name),
        }
    }
}

/// Decodes images, a few at a time in parallel. One that is missing or damaged gives a warning and `None`.
pub(super) fn decode_all<'a>(
    job: &Job,
    stage: std::ops::Range<f32>,
    mut images: impl ExactSizeIterator<Item = Encoded<'a>>,
) -> Result<Vec<Option<Texture>>> {
    /// A decoder may hold this many times its result.
    const WORKING_COPIES: usize = 3;
    let (count, mut textures) = (images.len(), Vec::new());
    while textures.len() < count {
        job.progress(stage.clone(), textures.len(), count)?;
        let mut batch_bytes = 0;
        let mut admit = |bytes: Cow<'a, [u8]>| {
            job.textures.claim(bytes.len(), 1)?;
            let size = contained(|| Codec::of(&bytes).size(&bytes))?;
            let [width, height] = size;
            ensure!(width > 0 && height > 0, "the image has no pixels");
            let fits = width.max(height) <= MAX_IMAGE_SIDE;
            ensure!(fits, TooLarge: "the image is {width}x{height}, and the limit is {MAX_IMAGE_SIDE} pixels a side");
            let unpacked = width as usize * height as usize * 4;
            check_memory((batch_bytes + unpacked) * WORKING_COPIES)?;
            job.textures.claim(unpacked, 1)?;
            batch_bytes += unpacked;
            Ok((bytes, size))
        };
        let batch = images.by_ref().take(rayon::current_num_threads().min(8));
        let batch: Vec<_> = batch
            .map(|image| (image.label, image.bytes.and_then(&mut admit)))
            .collect();
        let decoded = batch.into_par_iter().map(|(label, image)| {
            image
                .and_then(|(bytes, size)| contained(|| Codec::of(&bytes).decode(&bytes, size)))
                .within(|| label)
        });
        textures.extend(
            decoded
                .collect::<Vec<_>>()
                .into_iter()
                .map(|texture| job.optional(texture)),
        );
    }
    Ok(textures)
}

#[derive(Clone, Copy)]
enum Codec {
    Ktx2,
    Pcx,
    Common(ImageFormat),
    Unknown,
}

impl Codec {
    /// Goes by the contents, as names and media types are often wrong.
    fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xAB, b'K', b'T', b'X', b' ', b'2', ..] => Self::Ktx2,
            [0x0A, 0 | 2..=5, 0 | 1, 1 | 2 | 4 | 8, ..] => Self::Pcx,
            // TGA has no signature: these are its colour map flag and its image types.
            [_, 0 | 1, 1..=3 | 9..=11, ..] => Self::Common(ImageFormat::Tga),
            _ => image::guess_format(bytes)
                .ok()
                .filter(|f| f.reading_enabled() && !is_high_dynamic_range(*f))
                .map_or(Self::Unknown, Self::Common),
        }
    }

    /// Reads only the header.
    fn size(self, bytes: &[u8]) -> Result<[u32; 2]> {
        match self {
            Self::Ktx2 => ktx2::size(bytes),
            Self::Pcx => {
                let (width, height) = pcx::Reader::from_mem(bytes).map_err(damaged)?.dimensions();
                Ok([width.into(), height.into()])
            }
            Self::Common(format) => Ok(ImageReader::with_format(Cursor::new(bytes), format)
                .into_dimensions()
                .map_err(damaged)?
                .into()),
            Self::Unknown => Err(unknown_format()),
        }
    }

    fn decode(self, bytes: &[u8], size: [u32; 2]) -> Result<Texture> {
        let pixels = size[0] as usize * size[1] as usize;
        let rgba = match self {
            Self::Ktx2 => return ktx2::decode(bytes, size),
            Self::Pcx => {
                let mut rgb = vec![0; pixels * 3];
                pcx::Reader::from_mem(&with_palette_marker(bytes))
                    .and_then(|mut image| image.read_rgb_pixels(&mut rgb))
                    .map_err(damaged)?;
                rgb.as_chunks()
                    .0
                    .iter()
                    .flat_map(|&[red, green, blue]| [red, green, blue, 255])
                    .collect()
            }
            Self::Common(format) => {
                let (mut reader, mut limits) = (
                    ImageReader::with_format(Cursor::new(bytes), format),
                    image::Limits::default(),
                );
                // Room for 16 bits a channel, and for metadata.
                limits.max_alloc = Some(pixels as u64 * 8 + (64 << 20));
                reader.limits(limits);
                reader.decode().map_err(damaged)?.into_rgba8().into_raw()
            }
            Self::Unknown => return Err(unknown_format()),
        };
        Ok(Texture::new(size, rgba)?)
    }
}

/// A PCX of 256 colours ends with a marker and its palette. Quake II never looks at the marker, so many skins lack it.
fn with_palette_marker(pcx: &[u8]) -> Cow<'_, [u8]> {
    const HEADER_SIZE: usize = 128;
    const BITS_PER_PIXEL: usize = 3;
    const PLANES: usize = 65;
    const MARKER: u8 = 12;
    match pcx.split_last_chunk::<{ 256 * 3 }>() {
        Some((image, palette))
            if image.len() > HEADER_SIZE
                && (image[BITS_PER_PIXEL], image[PLANES]) == (8, 1)
                && !image.ends_with(&[MARKER]) =>
        {
            [image, &[MARKER], palette].concat().into()
        }
        _ => pcx.into(),
    }
}

/// Such an image is an environment, not a texture.
pub(super) fn is_high_dynamic_range(format: ImageFormat) -> bool {
    matches!(format, ImageFormat::Hdr | ImageFormat::OpenExr)
}

pub(super) fn damaged(error: impl std::fmt::Display) -> Fault {
    invalid!("the image is damaged ({})", error.to_string().trim())
}

fn unknown_format() -> Fault {
    Fault::Unsupported("it is not a PNG, JPEG, WebP, BMP, TGA, TIFF, GIF, PCX or KTX2 image".into())
}

//! Reads images of the light around a scene.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use image::{ImageDecoder, ImageReader};

use super::LoadError;
use super::error::{Result, contained, ensure};
use super::images::{damaged, is_high_dynamic_range};
use super::memory::check_memory;
use crate::scene::{Environment, MAX_IMAGE_SIDE};

/// Loads an equirectangular image in Radiance HDR or OpenEXR. It must be about twice as wide as high.
pub fn load_environment(path: impl AsRef<Path>) -> Result<Environment, LoadError> {
    let path = path.as_ref();
    contained(|| read(path)).map_err(|fault| fault.in_file(path))
}

fn read(path: &Path) -> Result<Environment> {
    /// Four channels of floats, in the decoder and in its result, and then three.
    const BYTES_PER_PIXEL: usize = 44;
    ensure!(path.metadata()?.is_file(), "it is not a file");
    let mut reader = ImageReader::new(BufReader::new(File::open(path)?)).with_guessed_format()?;
    ensure!(
        reader.format().is_some_and(is_high_dynamic_range),
        Unsupported: "an environment must be a Radiance HDR or OpenEXR image"
    );
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    ensure!(
        width.max(height) <= MAX_IMAGE_SIDE,
        TooLarge: "the image is {width}x{height}, and the limit is {MAX_IMAGE_SIDE} pixels a side"
    );
    ensure!(
        width.abs_diff(2 * height) <= width / 16,
        Unsupported: "the image is {width}x{height}, but an equirectangular one is twice as wide as high"
    );
    check_memory(width as usize * height as usize * BYTES_PER_PIXEL)?;
    let rgb = image::DynamicImage::from_decoder(decoder)
        .map_err(damaged)?
        .into_rgb32f();
    Ok(Environment::new(
        [width, height],
        rgb.as_raw().as_chunks().0,
    )?)
}

//! Images that materials use.

use super::{MAX_IMAGE_SIDE, SceneError, require};

/// An 8-bit RGBA image. Texture coordinate (0, 0) is its top left corner.
#[derive(Clone)]
pub struct Texture {
    size: [u32; 2],
    rgba: Vec<u8>,
    /// If its file was compressed for GPUs: every mip level as BC7 blocks. Otherwise empty.
    pub(crate) compressed_levels: Vec<Vec<u8>>,
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && self.rgba == other.rgba
    }
}

impl Texture {
    /// Takes four bytes a pixel, row by row from the top.
    pub fn new(size: [u32; 2], rgba: Vec<u8>) -> Result<Self, SceneError> {
        let [width, height] = size;
        let fits = size.iter().all(|side| (1..=MAX_IMAGE_SIDE).contains(side));
        require!(
            fits,
            "the texture is {width}x{height}, but each side must be from 1 to {MAX_IMAGE_SIDE} pixels"
        );
        let needed = width as usize * height as usize * 4;
        require!(
            rgba.len() == needed,
            "a {width}x{height} texture needs {needed} bytes, not {}",
            rgba.len()
        );
        Ok(Self {
            size,
            rgba,
            compressed_levels: Vec::new(),
        })
    }

    /// Its width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Its pixels.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Texture")
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}

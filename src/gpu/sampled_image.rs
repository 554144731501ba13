//! Images that samplers read, and the copies that fill their mip levels.

use std::ops::Range;

use ash::vk;

use super::commands::layers;
use super::{Buffer, Commands, Image, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct TexelFormat {
    pub is_srgb: bool,
    /// BC7, rather than four bytes a texel.
    pub is_compressed: bool,
}

impl TexelFormat {
    fn raw(self) -> vk::Format {
        match (self.is_compressed, self.is_srgb) {
            (false, false) => vk::Format::R8G8B8A8_UNORM,
            (false, true) => vk::Format::R8G8B8A8_SRGB,
            (true, false) => vk::Format::BC7_UNORM_BLOCK,
            (true, true) => vk::Format::BC7_SRGB_BLOCK,
        }
    }

    /// The side of the square of texels that are stored together, and its bytes.
    fn block(self) -> (u32, usize) {
        if self.is_compressed { (4, 16) } else { (1, 4) }
    }
}

/// It has every mip level.
pub(crate) struct SampledImage {
    pub(super) image: Image,
    format: TexelFormat,
}

/// Some rows of blocks of one level, and where they start in a buffer.
pub(crate) struct Band {
    pub level: u32,
    pub rows: Range<usize>,
    pub offset: usize,
}

impl SampledImage {
    pub fn new(commands: &Commands, size: [u32; 2], format: TexelFormat) -> Result<Self> {
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        let levels = size[0].max(size[1]).ilog2() + 1;
        let image = Image::with_levels(commands, "a texture", size, levels, format.raw(), usage)?;
        Ok(Self { image, format })
    }

    fn size_of(&self, level: u32) -> [u32; 2] {
        assert!(self.image.size.iter().any(|side| side >> level > 0));
        self.image.size.map(|side| (side >> level).max(1))
    }

    pub fn row_bytes(&self, level: u32) -> usize {
        let (side, bytes) = self.format.block();
        self.size_of(level)[0].div_ceil(side) as usize * bytes
    }

    pub fn write(&self, commands: &Commands, from: &Buffer, bands: &[Band]) {
        let (side, block_bytes) = self.format.block();
        let region = |band: &Band| {
            let [width, height] = self.size_of(band.level);
            let (top, bottom) = (
                band.rows.start as u32 * side,
                height.min(band.rows.end as u32 * side),
            );
            let end = band.offset + band.rows.len() * self.row_bytes(band.level);
            assert!(
                top < bottom && end as u64 <= from.bytes && band.offset.is_multiple_of(block_bytes)
            );
            vk::BufferImageCopy::default()
                .buffer_offset(band.offset as u64)
                .image_subresource(layers(vk::ImageAspectFlags::COLOR).mip_level(band.level))
                .image_offset(vk::Offset3D::default().y(top as i32))
                .image_extent(vk::Extent3D {
                    width,
                    height: bottom - top,
                    depth: 1,
                })
        };
        let regions: Vec<_> = bands.iter().map(region).collect();
        // SAFETY: each region was checked above.
        unsafe { commands.write_levels(&self.image, from, &regions) }
    }
}

//! KTX2 textures with Basis Universal compression, which can stay compressed on the GPU.

use basisu::{DecodeFlags, TargetFormat, Transcoder};

use super::error::{Fault, Result, ensure, invalid};
use super::source::u32_at;
use crate::scene::Texture;

/// Places in the header. The index has three 64-bit numbers for each level, the last of which is its unpacked size.
const VK_FORMAT: usize = 12;
const WIDTH: usize = 20;
const LAYERS: usize = 32;
const LEVEL_INDEX: usize = 80;
const LEVEL_ENTRY_BYTES: usize = 24;
const BLOCK_BYTES: usize = 16;

/// Reads only the header.
pub(super) fn size(bytes: &[u8]) -> Result<[u32; 2]> {
    ensure!(
        bytes.len() >= LEVEL_INDEX + LEVEL_ENTRY_BYTES,
        "the KTX2 header is cut short"
    );
    ensure!(u32_at(bytes, VK_FORMAT) == 0, Unsupported: "KTX2 is supported only with Basis Universal compression");
    ensure!(
        u32_at(bytes, LAYERS) <= 1 && u32_at(bytes, LAYERS + 4) == 1,
        "it is an array or a cube map, not one image"
    );
    let size = [u32_at(bytes, WIDTH), u32_at(bytes, WIDTH + 4)];
    check_level(bytes, size, 0)?;
    Ok(size)
}

pub(super) fn decode(bytes: &[u8], size: [u32; 2]) -> Result<Texture> {
    let image = Transcoder::new(bytes).map_err(damaged)?;
    let rgba = image
        .transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE)
        .map_err(damaged)?;
    let mut texture = Texture::new(size, rgba)?;
    let compressed = |level| {
        let blocks = check_level(bytes, size, level).ok()?;
        let packed = image
            .transcode(level, TargetFormat::Bc7Rgba, DecodeFlags::NONE)
            .ok()?;
        (packed.len() as u64 == blocks * BLOCK_BYTES as u64).then_some(packed)
    };
    // Without all its mip levels, it is drawn like any other image.
    let level_count = size[0].max(size[1]).ilog2() + 1;
    if image.level_count() == level_count {
        texture.compressed_levels = (0..level_count)
            .map(compressed)
            .collect::<Option<_>>()
            .unwrap_or_default();
    }
    Ok(texture)
}

/// Checks the size that the transcoder would allocate on trust. Returns how many blocks the level has.
fn check_level(bytes: &[u8], size: [u32; 2], level: u32) -> Result<u64> {
    let end = LEVEL_INDEX + (level as usize + 1) * LEVEL_ENTRY_BYTES;
    ensure!(bytes.len() >= end, "the KTX2 header is cut short");
    let unpacked = u64::from(u32_at(bytes, end - 8)) | u64::from(u32_at(bytes, end - 4)) << 32;
    let [across, down] = size.map(|side| u64::from((side >> level).max(1).div_ceil(4)));
    ensure!(
        unpacked / BLOCK_BYTES as u64 <= across * down,
        "its level {level} claims {unpacked} bytes, more than its pixels can fill"
    );
    Ok(across * down)
}

fn damaged(error: basisu::Error) -> Fault {
    invalid!("the image is damaged ({error:?})")
}

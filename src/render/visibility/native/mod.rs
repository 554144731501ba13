//! Draws the plain triangles on the CPU, for software devices.
//!
//! Their compute shaders read memory a word at a time, so native code is ten times faster. It applies the same rule
//! with the same arithmetic, and tests hold it to the shaders bit for bit. Tiles of the image are drawn in parallel,
//! each from near to far, and then copied into the view's targets.

mod camera;
mod objects;
mod rule;
mod tile;
mod unsnapped;

use ash::vk;
use rayon::prelude::*;

use self::camera::Camera;
use self::tile::{Tile, Winner};
use super::VisibilityRequest;
use crate::gpu::{Buffer, MemoryLocation};
use crate::query::{Pixel, Rect};
use crate::render::Result;
use crate::render::encoder::Encoder;

/// A tile's pixels should fit a core's own cache; smaller tiles would share more clusters.
const TILE_SIZE: usize = 192;

/// A key, or a texel of the visibility buffer.
type Texel = [u32; 2];

#[derive(Default)]
pub(super) struct NativeRasterizer {
    /// The pixels on their way to the targets, and the last submission to read them.
    staging: Option<(Buffer, u64)>,
}

impl NativeRasterizer {
    /// Fills the keys. If it `resolves`, it fills the visibility buffer too; otherwise the keys get their ranks, and
    /// the draw list must have only one part. Returns how many triangles it drew.
    pub fn draw(
        &mut self,
        encoder: &mut Encoder,
        request: &VisibilityRequest,
        resolves: bool,
    ) -> Result<u64> {
        let area = request.area;
        let image_bytes = area.pixel_count() * size_of::<Texel>();
        // The keys, then the visibility buffer.
        let mut staging = self.staging_for(encoder, 2 * image_bytes as u64)?;
        let (keys, visibility) = staging.mapped()[..2 * image_bytes].split_at_mut(image_bytes);

        let camera = Camera::new(request.inputs.scene, &request.views[0]);
        let draw_tile = |((area, keys), (_, visibility)): (TileRows, TileRows)| {
            let mut tile = Tile::new(area);
            objects::draw_all(request, &camera, &mut tile);
            if resolves {
                tile.write(keys, |depth, _| [0, depth]);
                tile.write(visibility, |depth, winner| {
                    if depth == 0 {
                        [0; 2]
                    } else {
                        [winner.slot + 1, winner.element_index]
                    }
                });
            } else {
                tile.write(keys, ranked_keys(request));
            }
            tile.triangles_drawn
        };
        let tiles = split_into_tiles(area, keys)
            .into_par_iter()
            .zip(split_into_tiles(area, visibility));
        let triangles = tiles.with_max_len(1).map(draw_tile).sum();

        encoder.pass(c"native triangles", |encoder| {
            encoder.commands.copy(
                &staging,
                &request.targets.keys,
                &row_copies(area, request.size()[0]),
            );
            if resolves {
                encoder.commands.write_image(
                    &request.targets.visibility,
                    area,
                    &staging,
                    image_bytes as u64,
                );
            }
            Ok(())
        })?;
        self.staging = Some((staging, encoder.commands.serial));
        Ok(triangles)
    }

    /// The last frame's buffer if the device has done with it, since fresh memory is slow to touch.
    fn staging_for(&mut self, encoder: &mut Encoder, bytes: u64) -> Result<Buffer> {
        if let Some((staging, reader)) = self.staging.take()
            && staging.bytes >= bytes
            && encoder.has_finished(reader)?
        {
            return Ok(staging);
        }
        Ok(Buffer::new(
            encoder.device(),
            "the frame's images",
            bytes,
            MemoryLocation::Host,
        )?)
    }
}

fn ranked_keys(request: &VisibilityRequest) -> impl FnMut(u32, Winner) -> Texel {
    // Neighbouring pixels mostly show one object, so its offset is looked up once.
    let mut last_slot = None;
    let mut offset = 0;
    move |depth, winner| {
        if depth == 0 {
            return [0; 2];
        }
        if last_slot.replace(winner.slot) != Some(winner.slot) {
            offset = request.scene.opaque.rank_offset(winner.slot);
        }
        [offset.wrapping_add(winner.element_index), depth]
    }
}

/// A tile's area, and its rows in an image.
type TileRows<'a> = (Rect, Vec<&'a mut [Texel]>);

fn split_into_tiles(area: Rect, image: &mut [u8]) -> Vec<TileRows<'_>> {
    let width = area.width() as usize;
    let mut tiles: Vec<TileRows> = Vec::new();
    for (y, row) in bytemuck::cast_slice_mut::<_, Texel>(image)
        .chunks_mut(width)
        .enumerate()
    {
        for (column, piece) in row.chunks_mut(TILE_SIZE).enumerate() {
            let first = Pixel::new(
                area.min().x + (column * TILE_SIZE) as i32,
                area.min().y + y as i32,
            );
            let last = Pixel::new(first.x + piece.len() as i32 - 1, first.y);
            if y % TILE_SIZE == 0 {
                tiles.push((Rect::from(first), Vec::with_capacity(TILE_SIZE)));
            }
            let (tile, rows) = &mut tiles[y / TILE_SIZE * width.div_ceil(TILE_SIZE) + column];
            *tile = tile.union(Rect::from(last));
            rows.push(piece);
        }
    }
    tiles
}

/// From the rows of an area, one after another, to their places among the keys of an image of this width.
fn row_copies(area: Rect, image_width: u32) -> Vec<vk::BufferCopy> {
    let bytes = |pixels: u64| pixels * size_of::<Texel>() as u64;
    let width = u64::from(area.width());
    let copy = |row: u64| vk::BufferCopy {
        src_offset: bytes(row * width),
        dst_offset: bytes(
            (area.min().y as u64 + row) * u64::from(image_width) + area.min().x as u64,
        ),
        size: bytes(width),
    };
    (0..area.height().into()).map(copy).collect()
}

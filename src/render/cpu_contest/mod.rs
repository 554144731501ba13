//! The [contest](super::contest) on the CPU, for software devices.
//!
//! Their compute shaders read memory a word at a time, so native code finds the same pixels many times sooner. It works
//! on tiles of the image in parallel. The settled pixels and the depths' floors are copied into the main pass's images,
//! and the triangles that remain in doubt are drawn over them, in draw order.

mod entrants;
mod lens;
mod tile;

use rayon::prelude::*;

use self::tile::{Tile, Triangle};
use super::main_pass::Shot;
use super::records::{DrawConstants, draw};
use super::shaders::Shader;
use super::targets::Targets;
use super::{Renderer, Result, features};
use crate::gpu::{Buffer, Clear, Commands, Place};
use crate::query::{Pixel, Rect};

/// What the CPU does not pose as the GPU does, to within a small part of a pixel.
pub(super) const UNKNOWN_FEATURES: u32 = features::RIGS | features::WALKERS | features::SPRITES;

/// A tile's pixels should fit a core's own cache; smaller tiles would share more triangles.
const TILE_SIZE: i32 = 192;
/// For each triangle that it clips, lavapipe goes over all the vertices of the draw.
const TRIANGLES_PER_DRAW: u32 = 256;

#[derive(Default)]
pub(super) struct CpuContest {
    /// The pixels on their way to the images, and the last submission to read them.
    staging: Option<(Buffer, u64)>,
}

fn tiles(area: Rect) -> Vec<Rect> {
    let starts = |first: i32, last: i32| (first..=last).step_by(TILE_SIZE as usize);
    let corners = starts(area.min().y, area.max().y)
        .flat_map(|y| starts(area.min().x, area.max().x).map(move |x| (x, y)));
    let tile = |(x, y)| {
        Rect::new(
            Pixel::new(x, y),
            Pixel::new(x + TILE_SIZE - 1, y + TILE_SIZE - 1),
        )
    };
    corners
        .filter_map(|corner| tile(corner).intersection(area))
        .collect()
}

impl Renderer {
    pub(super) fn draw_by_cpu_contest(
        &mut self,
        commands: &Commands,
        targets: &Targets,
        shot: Shot,
    ) -> Result<()> {
        // Rasterisers round to the nearest step; the lens adds more than that for any that does not.
        let (tiles, margin) = (tiles(shot.area), self.snapping_margin(shot.area) / 2.0);
        // Every tile has as much room as the first, which is the largest: for its IDs, and further on for its depths.
        let (room, pipeline) = (
            tiles[0].pixel_count(),
            self.shaders.get(Shader::ListedVisibility)?,
        );
        let (id_bytes, depth_bytes) = (room * size_of::<Triangle>(), room * size_of::<f32>());
        let mut staging = self.staging_for(((id_bytes + depth_bytes) * tiles.len()) as u64)?;

        let (ids, depths) = staging.mapped().split_at_mut(id_bytes * tiles.len());
        let parts = (
            &tiles,
            ids.par_chunks_exact_mut(id_bytes),
            depths.par_chunks_exact_mut(depth_bytes),
        );
        let contest = |(&area, ids, depths): (&Rect, &mut [u8], &mut [u8])| {
            let mut tile = Tile::new(area);
            entrants::enter_all(Shot { area, ..shot }, margin, &mut tile);
            tile.finish(
                bytemuck::cast_slice_mut(ids),
                bytemuck::cast_slice_mut(depths),
            )
        };
        let mut in_doubt: Vec<Triangle> = parts
            .into_par_iter()
            .with_max_len(1)
            .flat_map_iter(contest)
            .collect();
        in_doubt.par_sort_unstable();
        in_doubt.dedup();

        let places =
            |first: usize, step: usize| tiles.iter().copied().zip((first as u64..).step_by(step));
        commands.write_image(&targets.visibility, &staging, places(0, id_bytes));
        commands.write_image(
            &targets.depth,
            &staging,
            places(id_bytes * tiles.len(), depth_bytes),
        );
        commands.barrier();
        self.cpu_contest = Some(CpuContest {
            staging: Some((staging, commands.serial)),
        });

        let list = self.transient(bytemuck::cast_slice(&in_doubt))?;
        self.main_pass(commands, targets, shot.area, Clear::Nothing, || {
            commands.bind(&pipeline);
            let (source, classes) = (draw::FROM_TRIANGLES, draw::OPAQUE);
            commands.push(
                0,
                &DrawConstants {
                    source,
                    classes,
                    list,
                    ..Default::default()
                },
            );
            let (end, step) = (3 * in_doubt.len() as u32, 3 * TRIANGLES_PER_DRAW);
            (0..end)
                .step_by(step as usize)
                .for_each(|first| commands.draw(first..end.min(first + step), 0..1));
        });
        Ok(())
    }

    /// The last frame's buffer if the GPU has done with it, since fresh memory is slow to touch.
    fn staging_for(&mut self, bytes: u64) -> Result<Buffer> {
        let finished = self.poll()?;
        match self
            .cpu_contest
            .as_mut()
            .and_then(|contest| contest.staging.take())
        {
            Some((staging, reader)) if reader <= finished && staging.bytes >= bytes => Ok(staging),
            unfit => {
                self.queue.retire(unfit);
                Ok(Buffer::new(
                    &self.device,
                    "the frame's images",
                    bytes,
                    Place::Host,
                )?)
            }
        }
    }
}

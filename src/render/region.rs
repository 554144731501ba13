//! Finds the objects in a region, as a bit for each slot: the visible ones from the main pass, and hidden or
//! enclosed ones by testing posed triangles in compute.

use super::records::{RegionConstants, RegionResultConstants};
use super::shaders::Shader;
use super::targets::pixel_groups;
use super::{Extent, Readback, Renderer, Result, Stage, features};
use crate::gpu::{Buffer, Commands, Place};
use crate::query::{PixelSet, Query};

const FIND_TOUCHING: u32 = 1;
const FIND_LEAVING: u32 = 2;

/// Lavapipe ends an invocation's loops after 65,535 iterations in all, so there each takes only a band of rows.
const SOFTWARE_BAND_ROWS: u32 = 64;

impl Renderer {
    /// Submits a region query.
    pub fn find_in_region(
        &mut self,
        stage: Stage,
        query: &Query,
        pixels: &PixelSet,
        extent: Extent,
    ) -> Result<Readback<u32>> {
        let commands = if query.through {
            let commands = self.queue.begin()?;
            let frame = self.frame_record(stage, Some(&query.filter))?;
            self.bind_frame(&commands, &frame)?;
            commands
        } else {
            self.begin_on_visibility(stage, &query.filter, pixels.bounds, extent)?
        };
        let word_count = stage.scene.objects.entries.len().div_ceil(32) as u32;
        // Atomics across the bus are slow, so the marks are made on the device.
        let marks = Buffer::new(
            &self.device,
            "a region's objects",
            u64::from(word_count) * 8,
            Place::Device,
        )?;
        let result = Readback::new(&commands, word_count as usize)?;
        let (touching, leaving) = (marks.address, marks.address + u64::from(word_count) * 4);
        commands.fill(&marks, 0);
        commands.barrier();
        self.queue.retire(marks);

        let (bounds, sums) = (pixels.bounds, row_sums(pixels));
        let constants = RegionConstants {
            corner: [bounds.min().x, bounds.min().y],
            size: [bounds.width(), bounds.height()],
            is_rectangle: sums.is_none().into(),
            sums: sums.map_or(Ok(0), |sums| self.transient(&sums))?,
            touching,
            leaving,
            wanted: features::flags([
                (FIND_TOUCHING, query.through),
                (FIND_LEAVING, query.enclosed),
            ]),
            ..Default::default()
        };
        if !query.through {
            commands.compute(
                &*self.shaders.get(Shader::RegionVisible)?,
                &constants,
                pixel_groups(constants.size),
            );
        }
        if constants.wanted != 0 {
            self.test_triangles(&commands, constants)?;
        }
        commands.barrier();
        let constants = RegionResultConstants {
            touching,
            leaving,
            result: result.address(),
            word_count,
            unused: 0,
        };
        commands.compute(
            &*self.shaders.get(Shader::RegionResult)?,
            &constants,
            [word_count.div_ceil(128), 1],
        );
        self.submit_for_host(commands)?;
        Ok(result)
    }

    fn test_triangles(&mut self, commands: &Commands, region: RegionConstants) -> Result<()> {
        let (pipeline, rows) = (self.shaders.get(Shader::RegionThrough)?, region.size[1]);
        let band_rows = if self.device.is_software() && region.is_rectangle == 0 {
            SOFTWARE_BAND_ROWS
        } else {
            rows
        };
        for runs in [&self.mirror.opaque, &self.mirror.glass] {
            let region = RegionConstants {
                runs: runs.records.address(),
                run_count: runs.len(),
                stride: runs.stride,
                band_rows,
                ..region
            };
            for (first_task, task_count, groups) in runs.dispatches() {
                commands.compute(
                    &pipeline,
                    &RegionConstants {
                        first_task,
                        task_count,
                        ..region
                    },
                    [groups, rows.div_ceil(band_rows)],
                );
            }
        }
        Ok(())
    }
}

/// The running count of each row's pixels, as `region.glsl` describes; `None` for a rectangle.
fn row_sums(pixels: &PixelSet) -> Option<Vec<u32>> {
    let rows = pixels
        .inside
        .as_ref()?
        .chunks(pixels.bounds.width() as usize);
    let running = |sum: &mut u32, &inside: &bool| {
        *sum += u32::from(inside);
        Some(*sum)
    };
    Some(
        rows.flat_map(|row| [0].into_iter().chain(row.iter().scan(0, running)))
            .collect(),
    )
}

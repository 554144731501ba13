//! Finds the objects in a region, as a bit for each slot: the visible ones from the visibility buffer, and hidden or
//! enclosed ones by testing posed elements in compute.

use super::Readback;
use crate::gpu::{Buffer, MemoryLocation};
use crate::query::{PixelSet, Query};
use crate::render::Result;
use crate::render::abi::{self, RegionConstants, RegionResultConstants, flags};
use crate::render::encoder::Encoder;
use crate::render::gpu_scene::{DrawList, GpuScene};
use crate::render::pipelines::{Shader, module};
use crate::render::view::workgroups;

static VISIBLE: Shader = Shader::compute(module!("region_visible.comp"), abi::FEATURE_SECTIONS);
static THROUGH: Shader = Shader::compute(
    module!("region_through.comp"),
    abi::POSE_FEATURES | abi::FEATURE_SECTIONS,
);
static RESULT: Shader = Shader::compute(module!("region_result.comp"), 0);

/// Lavapipe ends an invocation's loops after 65,535 iterations in all, so there each takes only a band of rows.
const SOFTWARE_BAND_ROWS: u32 = 64;
const CLUSTERS_PER_DISPATCH: u32 = 1 << 20;
/// A longer stride would add many idle threads to a dispatch.
const LONGEST_STRIDE: u32 = 1024;

/// Submits the encoder, with a region query. The query's uniforms must be bound, and unless it sees through
/// surfaces, a visibility buffer that shows its pixels.
pub(in crate::render) fn find_in_region(
    mut encoder: Encoder,
    scene: &GpuScene,
    slot_count: usize,
    query: &Query,
    pixels: &PixelSet,
) -> Result<Readback<u32>> {
    let word_count = slot_count.div_ceil(32) as u32;
    let set_bytes = u64::from(word_count) * 4;
    // Atomics across the bus are slow, so the marks are made on the device.
    let marks = Buffer::new(
        encoder.device(),
        "a region's objects",
        2 * set_bytes,
        MemoryLocation::Device,
    )?;
    encoder.commands.fill(&marks, 0);
    encoder.commands.barrier();

    let bounds = pixels.bounds;
    let sums = pixels.row_sums();
    let region = RegionConstants {
        corner: [bounds.min().x, bounds.min().y],
        size: [bounds.width(), bounds.height()],
        is_rectangle: sums.is_none().into(),
        sums: sums.map_or(Ok(0), |sums| encoder.transient(&sums))?,
        touching: marks.address,
        leaving: marks.address + set_bytes,
        wanted: flags([
            (abi::FIND_TOUCHING, query.through),
            (abi::FIND_LEAVING, query.enclosed),
        ]),
        ..RegionConstants::default()
    };
    encoder.pass(c"region", |encoder| {
        if !query.through {
            encoder.dispatch(&VISIBLE, &region, workgroups(bounds, [8, 8], 1))?;
        }
        if region.wanted != 0 {
            test_elements(encoder, &scene.opaque, region)?;
            test_elements(encoder, &scene.transparent, region)?;
        }
        Ok(())
    })?;

    let result = Readback::new(&encoder, word_count as usize)?;
    let constants = RegionResultConstants {
        touching: region.touching,
        leaving: region.leaving,
        result: result.address(),
        word_count,
        unused: 0,
    };
    encoder.dispatch(&RESULT, &constants, [word_count.div_ceil(128), 1, 1])?;
    encoder.submit_for_host()?;
    Ok(result)
}

fn test_elements(encoder: &mut Encoder, list: &DrawList, region: RegionConstants) -> Result<()> {
    let [_, rows] = region.size;
    let is_banded = encoder.device().is_software() && region.is_rectangle == 0;
    let band_rows = if is_banded { SOFTWARE_BAND_ROWS } else { rows };
    let stride = list.crowd_clusters().min(LONGEST_STRIDE);
    for first in (0..list.cluster_instance_count).step_by(CLUSTERS_PER_DISPATCH as usize) {
        let count = CLUSTERS_PER_DISPATCH.min(list.cluster_instance_count - first);
        let constants = RegionConstants {
            list: list.record(),
            first_cluster_instance: first,
            cluster_instance_count: count,
            stride,
            band_rows,
            ..region
        };
        let threads = count.next_multiple_of(32 * stride);
        encoder.dispatch(
            &THROUGH,
            &constants,
            [threads.div_ceil(128), rows.div_ceil(band_rows), 1],
        )?;
    }
    Ok(())
}

//! Queries on the GPU: the pick pass, regions, and reading the visibility buffer.

mod candidates;
mod color_key;
mod moving;
mod pick;
mod ranked_draws;
mod readback;
mod region;

pub(crate) use color_key::KeyWindows;
pub(super) use pick::PickPass;
pub(crate) use readback::ShownElement;
pub(crate) use readback::{Detail, Extent, Readback, SurfaceKey};
pub(super) use readback::{read_image, read_pixels};
pub(super) use region::find_in_region;

use crate::gpu::Device;
use crate::query::Rect;

/// About how many picks of a batch cost as much as one visibility pass over a whole image.
/// Fewer than 64 never do, so a small batch always takes the pick pass.
pub(super) fn picks_per_frame(device: &Device, image: Rect, cluster_instances: u64) -> u64 {
    // How many pixels, and how many cluster instances, take as long as one pick.
    let (pixels, clusters) = if device.is_tuned_for_software() {
        (4_000, 100)
    } else {
        (20_000, 2_000)
    };
    64 + image.pixel_count() as u64 / pixels + cluster_instances / clusters
}

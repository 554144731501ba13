//! The passes that a frame, a batch and each further sample have in common.

use glam::DVec2;

use super::abi::Address;
use super::encoder::Encoder;
use super::visibility::{Visibility, VisibilityRequest};
use super::{Result, passes};

/// Fills the visibility buffer and the shaded image. The request's uniforms must be bound.
pub(super) fn draw_shaded(
    encoder: &mut Encoder,
    visibility: &mut Visibility,
    request: &VisibilityRequest,
) -> Result<()> {
    let look = request.inputs.look;
    visibility.draw_opaque(encoder, request)?;
    passes::shade(encoder, request)?;
    visibility.draw_transparent(encoder, request, passes::blend)?;
    if look.x_ray {
        visibility.count_surfaces(encoder, request)?;
    }
    if look.edges || look.x_ray {
        passes::draw_edges(encoder, request)?;
    }
    Ok(())
}

/// Draws the request with every pixel's centre moved a little, and adds that to sums which hold `count` such samples.
/// The targets must be bound, and it leaves other uniforms bound.
pub(super) fn add_sample(
    encoder: &mut Encoder,
    visibility: &mut Visibility,
    request: &VisibilityRequest,
    sums: Address,
    count: u32,
) -> Result<()> {
    // Each sample that waits may hold an image that the CPU has drawn.
    encoder.keep_ahead_by(4)?;
    let offset = sample_offset(count);
    let views: Vec<_> = request
        .views
        .iter()
        .map(|view| view.shifted(offset))
        .collect();
    let shifted = VisibilityRequest {
        views: &views,
        ..*request
    };
    visibility.bind_uniforms(encoder, &shifted)?;
    draw_shaded(encoder, visibility, &shifted)?;
    passes::add_sample(encoder, &shifted, sums, count)?;
    encoder.split()
}

/// From the pixel's centre. Steps by powers of the plastic number fill a square evenly, however many are taken.
/// They go both ways in turn, so the picture does not shift.
fn sample_offset(number: u32) -> DVec2 {
    const STEP: DVec2 = DVec2::new(0.754_877_666_2, 0.569_840_291);
    let offset = (STEP * f64::from(number / 2 + 1) + 0.5).fract() - 0.5;
    if number.is_multiple_of(2) {
        offset
    } else {
        -offset
    }
}

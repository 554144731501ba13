//! Picking in a renderer that uses nothing of vkpick but its core.
//!
//! `cargo run --example embed --no-default-features`
//!
//! Search `renderer.rs` and `shaders/embed/embed.vert` for `PICKING` to see all that it takes. The program moves a
//! cursor over some cubes, without a window, and fails unless every pick and highlight agrees with the picture.

pub(crate) mod gpu;
mod renderer;
mod scene;

use std::collections::VecDeque;

use ash::vk;
use gpu::{Gpu, Instance, Result};
use renderer::{FRAMES_IN_FLIGHT, Renderer};
use scene::SIZE;
use vkpick::Pixel;
use vkpick::pick::Status;

const FRAMES: u64 = 90;

/// Runs on the best device there is.
pub(crate) fn main() -> Result<()> {
    let features = vk::PhysicalDeviceFeatures::default().fragment_stores_and_atomics(true); // PICKING
    // SAFETY: the descriptions are valid, and each object is dropped before the one that it came from.
    unsafe {
        let entry = ash::Entry::load()?;
        let instance = Instance::new(&entry, Default::default(), &[])?;
        run(
            &Gpu::new(
                &instance,
                vk::DeviceCreateInfo::default().enabled_features(&features),
                &[],
            )?,
            &features,
        )
    }
}

/// Draws and checks every frame.
///
/// # Safety
/// The device must have been made with `features`.
pub(crate) unsafe fn run(gpu: &Gpu, features: &vk::PhysicalDeviceFeatures) -> Result<()> {
    // SAFETY: as the caller promises.
    let mut renderer = unsafe { Renderer::new(gpu, features) }?;
    let hits = count_hits(&mut renderer);
    renderer.destroy()?;
    match hits? {
        0 | FRAMES => return Err("the cursor should meet both cubes and gaps".into()),
        hits => println!(
            "{}: {hits} hits and {} misses, all as in the picture",
            gpu.name,
            FRAMES - hits
        ),
    }
    Ok(())
}

fn count_hits(renderer: &mut Renderer) -> Result<u64> {
    let (mut in_flight, mut hits) = (VecDeque::new(), 0);
    for frame in 0..FRAMES + FRAMES_IN_FLIGHT {
        if let Some((frame, cursor, ticket)) = in_flight.pop_front_if(|_| frame >= FRAMES_IN_FLIGHT)
        {
            // SAFETY: it is the oldest frame in flight.
            let (picture, status) = unsafe { renderer.finish(frame, ticket) }?;
            hits += u64::from(
                check(&picture, cursor, status)
                    .map_err(|error| format!("frame {frame}: {error}"))?,
            );
        }
        if frame < FRAMES {
            // As a window with a scale factor of 2 would report it.
            let cursor =
                Pixel::from_logical((frame * 37 % 160) as f64, (frame * 23 % 100) as f64, 2.0); // PICKING
            // SAFETY: the frame that last used these commands has just been finished.
            in_flight.push_back((frame, cursor, unsafe { renderer.draw(frame, cursor) }?));
        }
    }
    Ok(hits)
}

/// Says whether the pick hit. A cube's red is its ID, and its blue is the highlight.
fn check(picture: &[[u8; 4]], cursor: Pixel, status: Status) -> Result<bool> {
    let picked = match status {
        Status::Hit(hit) => Some(hit.id),
        Status::Miss => None,
        other => return Err(format!("the pick ended as {other:?}").into()),
    };
    let cube = |&[red, _, _, alpha]: &[u8; 4]| (alpha != 0).then_some(u32::from(red));
    let shown = cube(&picture[(cursor.y * SIZE.width as i32 + cursor.x) as usize]);
    if picked != shown {
        return Err(
            format!("picked {picked:?} at {cursor:?}, where the picture shows {shown:?}").into(),
        );
    }
    let wrong = picture
        .iter()
        .filter(|pixel| (pixel[2] != 0) != (picked.is_some() && cube(pixel) == picked))
        .count();
    if wrong > 0 {
        return Err(format!("the highlight of {picked:?} is wrong at {wrong} pixels").into());
    }
    Ok(picked.is_some())
}

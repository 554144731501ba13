//! `vkpick verify`: checks, on this device, that picks equal the picture.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::setup::Setup;
use super::{output, progress};
use crate::render::{Counters, SurfaceKey};
use crate::scene::Scene;
use crate::{Engine, Method, Options, Pixel};

const EXAMPLES: &str = "\
Examples:
  vkpick verify model.glb                                Every pixel
  vkpick verify --demo crowd --flock --time 2 --every 97
  vkpick verify --every 10 --no-atomics64 --validate";

/// How many picks are in flight at once.
const BATCH: usize = 2048;
const EXAMPLES_KEPT: usize = 10;

/// Check that picks equal the frame in object, triangle and depth at every pixel, and that culling changes none
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Verify {
    /// Pick at one pixel in N; the culling is still checked at all of them
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    every: u32,
    #[command(flatten)]
    pub setup: Setup,
}

#[derive(Serialize)]
struct Report {
    device: Option<String>,
    /// How many of the picked pixels show an object.
    hits: usize,
    pick: Comparison,
    request: Comparison,
    unculled_frame: Comparison,
    /// The frame again, now culled by what showed in the first.
    second_frame: Comparison,
    /// What the two culled frames dropped and drew.
    work: Counters,
}

/// How one source of surfaces compares with the frame's.
#[derive(Default, Serialize)]
struct Comparison {
    pixels: usize,
    different: usize,
    first: Vec<Difference>,
}

#[derive(Serialize)]
struct Difference {
    at: [i32; 2],
    drawn: u32,
    found: u32,
    /// Within the mesh, in the order that it is drawn.
    elements: [u32; 2],
    /// As the integers that are compared.
    depths: [u32; 2],
}

impl Comparison {
    fn note_all(
        &mut self,
        drawn: impl Iterator<Item = (Pixel, SurfaceKey)>,
        found: Vec<SurfaceKey>,
    ) {
        for (sample, found) in drawn.zip(found) {
            self.note(sample, found);
        }
    }

    fn note(&mut self, (at, drawn): (Pixel, SurfaceKey), found: SurfaceKey) {
        self.pixels += 1;
        if found != drawn {
            self.different += 1;
            self.first
                .extend((self.first.len() < EXAMPLES_KEPT).then_some(Difference {
                    at: [at.x, at.y],
                    drawn: drawn.id,
                    found: found.id,
                    elements: [drawn.element_index, found.element_index],
                    depths: [drawn.depth, found.depth],
                }));
        }
    }
}

impl Report {
    fn verdict(&self) -> Result<()> {
        let [pick, request] = [self.pick.different, self.request.different];
        let frame = self.unculled_frame.different + self.second_frame.different;
        ensure!(
            pick + request + frame == 0,
            "{pick} picks, {request} requests and {frame} pixels of other frames differ from the frame"
        );
        Ok(())
    }
}

impl Verify {
    pub fn run(self) -> Result<()> {
        let counting = Options {
            counters: true,
            ..self.setup.options()
        };
        let scene = self.setup.scene(self.setup.loader(Method::Ssbo))?;
        let mut engine = self.setup.engine_for(scene, counting)?;
        let image = engine.view().rect();
        let surfaces = engine.surfaces()?;
        let drawn = || image.pixels().zip(surfaces.iter().copied());
        // Each row starts somewhere else, or a step that divides the width would test only some columns.
        let is_sampled =
            |(at, _): &(Pixel, _)| (at.x as u32 + 7919 * at.y as u32).is_multiple_of(self.every);
        let samples: Vec<_> = drawn().filter(is_sampled).collect();
        let (pick, request) = compare_picks(&mut engine, &samples)?;
        let mut second_frame = Comparison::default();
        second_frame.note_all(drawn(), engine.surfaces()?);
        let work = engine.counters()?;
        let device = engine.device_name().map(str::to_owned);
        let scene = engine.set_scene(Scene::new());
        engine.finish()?;

        let unculled = Options {
            frame_culling: false,
            ..self.setup.options()
        };
        let mut plain = self.setup.engine_for(scene, unculled)?;
        let mut unculled_frame = Comparison::default();
        unculled_frame.note_all(drawn(), plain.surfaces()?);
        plain.finish()?;

        let hits = samples
            .iter()
            .filter(|(_, surface)| surface.id != 0)
            .count();
        let report = Report {
            device,
            hits,
            pick,
            request,
            unculled_frame,
            second_frame,
            work,
        };
        let printed = output::print_json(&report);
        report.verdict().and(printed)
    }
}

/// Compares the pick pass in the rounds of a blocking pick, and in those of a request.
fn compare_picks(
    engine: &mut Engine,
    samples: &[(Pixel, SurfaceKey)],
) -> Result<(Comparison, Comparison)> {
    let mut pick = Comparison::default();
    let mut request = Comparison::default();
    let bar = progress::Bar::new("Picking", Some(samples.len() as u64));
    for batch in samples.chunks(BATCH) {
        let pixels: Vec<_> = batch.iter().map(|&(at, _)| at).collect();
        pick.note_all(batch.iter().copied(), engine.surfaces_by_picks(&pixels)?);
        request.note_all(batch.iter().copied(), engine.surfaces_by_requests(&pixels)?);
        bar.set(pick.pixels as u64);
    }
    Ok((pick, request))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_are_counted_sampled_and_fail_the_run() {
        let mut request = Comparison::default();
        let drawn = SurfaceKey {
            id: 7,
            element_index: 5,
            depth: 9,
        };
        let wrong = [
            SurfaceKey { id: 0, ..drawn },
            SurfaceKey {
                element_index: 6,
                ..drawn
            },
            SurfaceKey { depth: 8, ..drawn },
        ];
        for x in 0..50 {
            request.note(
                (Pixel::new(x, 3), drawn),
                if x % 2 == 0 {
                    drawn
                } else {
                    wrong[x as usize / 2 % 3]
                },
            );
        }
        assert_eq!(
            (request.pixels, request.different, request.first.len()),
            (50, 25, EXAMPLES_KEPT)
        );
        assert_eq!(
            (
                request.first[0].at,
                request.first[0].drawn,
                request.first[0].found
            ),
            ([1, 3], 7, 0)
        );
        let (pick, unculled_frame, second_frame, work) = Default::default();
        let verdict = Report {
            device: None,
            hits: 50,
            pick,
            request,
            unculled_frame,
            second_frame,
            work,
        }
        .verdict();
        assert!(verdict.unwrap_err().to_string().contains("25 requests"));
    }
}

//! `vkpick verify`: checks, on this device, that picks equal the picture.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::setup::Setup;
use super::{output, progress};
use crate::scene::Scene;
use crate::{Answer, Engine, Highlight, Options, Pixel, Query};

const EXAMPLES: &str = "\
Examples:
  vkpick verify model.glb                                Every pixel
  vkpick verify --demo crowd --flock --time 2 --every 97
  vkpick verify --every 10 --no-atomics64 --validate";

/// How many requests are in flight at once.
const WAVE: usize = 256;
const BATCH: usize = 16 * WAVE;
const EXAMPLES_KEPT: usize = 10;

/// Check that picks equal the drawn IDs at every pixel, and that culling changes none
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Verify {
    /// Pick at one pixel in N; the culling is still checked at all of them
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    every: u32,
    #[command(flatten)]
    setup: Setup,
}

#[derive(Serialize)]
struct Report {
    device: Option<String>,
    /// How many of the picked pixels show an object.
    hits: usize,
    pick: Comparison,
    request: Comparison,
    unculled_frame: Comparison,
}

/// How one source of IDs compares with the frame's.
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
}

impl Comparison {
    fn note(&mut self, (at, drawn): (Pixel, u32), found: u32) {
        self.pixels += 1;
        if found != drawn {
            self.different += 1;
            self.first
                .extend((self.first.len() < EXAMPLES_KEPT).then_some(Difference {
                    at: [at.x, at.y],
                    drawn,
                    found,
                }));
        }
    }
}

impl Report {
    fn verdict(&self) -> Result<()> {
        let [pick, request, frame] =
            [&self.pick, &self.request, &self.unculled_frame].map(|found| found.different);
        ensure!(
            pick + request + frame == 0,
            "{pick} picks, {request} requests and {frame} pixels of the unculled frame differ from the drawn IDs"
        );
        Ok(())
    }
}

fn id_of(answer: &Answer) -> u32 {
    answer.hit().map_or(0, |hit| hit.id.get())
}

impl Verify {
    pub fn run(self) -> Result<()> {
        let mut engine = self.setup.engine()?;
        let (image, ids) = (engine.view().rect(), engine.ids()?);
        let drawn = || image.pixels().zip(ids.iter().copied());
        // Each row starts somewhere else, or a step that divides the width would test only some columns.
        let is_sampled =
            |(at, _): &(Pixel, u32)| (at.x as u32 + 7919 * at.y as u32).is_multiple_of(self.every);
        let samples: Vec<_> = drawn().filter(is_sampled).collect();
        let (pick, request) = compare_picks(&mut engine, &samples)?;
        let device = engine.device_name().map(str::to_owned);
        let scene = engine.set_scene(Scene::new());
        engine.finish()?;

        let mut plain = self.setup.engine_for(
            scene,
            Options {
                frame_culling: false,
                ..self.setup.options()
            },
        )?;
        let mut unculled_frame = Comparison::default();
        drawn()
            .zip(plain.ids()?)
            .for_each(|(sample, found)| unculled_frame.note(sample, found));
        plain.finish()?;

        let hits = samples.iter().filter(|&&(_, id)| id != 0).count();
        let report = Report {
            device,
            hits,
            pick,
            request,
            unculled_frame,
        };
        let printed = output::print_json(&report);
        report.verdict().and(printed)
    }
}

/// Compares blocking picks, and asynchronous ones.
fn compare_picks(
    engine: &mut Engine,
    samples: &[(Pixel, u32)],
) -> Result<(Comparison, Comparison)> {
    let (mut pick, mut request) = (Comparison::default(), Comparison::default());
    let bar = progress::Bar::new("Picking", Some(samples.len() as u64));
    for batch in samples.chunks(BATCH) {
        let queries: Vec<_> = batch.iter().map(|&(at, _)| Query::pixel(at)).collect();
        batch
            .iter()
            .zip(engine.pick_many(&queries)?)
            .for_each(|(&sample, answer)| pick.note(sample, id_of(&answer)));
        for (wave, queries) in batch.chunks(WAVE).zip(queries.chunks(WAVE)) {
            let tickets = queries
                .iter()
                .map(|query| engine.request(query, Highlight::None));
            for (&sample, ticket) in wave.iter().zip(tickets.collect::<Result<Vec<_>, _>>()?) {
                request.note(sample, id_of(&engine.wait(ticket)?.answer));
            }
        }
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
        (0..50).for_each(|x| request.note((Pixel::new(x, 3), 7), if x % 2 == 0 { 7 } else { 0 }));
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
        let (pick, unculled_frame) = Default::default();
        let verdict = Report {
            device: None,
            hits: 50,
            pick,
            request,
            unculled_frame,
        }
        .verdict();
        assert!(verdict.unwrap_err().to_string().contains("25 requests"));
    }
}

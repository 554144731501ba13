//! `vkpick pick`: what is at some pixels.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::bad_lines::BadLines;
use super::output::{self, List};

use super::progress;
use super::rows::{Pause, Rows};
use super::setup::Setup;
use crate::options::values::{self, At};
use crate::report::{HitJson, write_json_line};
use crate::{Engine, Method, Query, Snap};

const EXAMPLES: &str = "\
Examples:
  vkpick pick --at 640,360                               The middle of the gallery
  vkpick pick model.glb --at 640,360 --all               Everything under a pixel
  vkpick pick model.glb --pixels - --method ray          Answer X,Y lines, without a GPU
  vkpick pick fox.md2 --time 0.4 --at 600,300 --radius 8
  vkpick pick model.glb --at 640,360 --snap vertex,edge  The closest corner, else edge";

/// Print what is at each pixel, as a line of JSON
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("where").required(true).args(["at", "pixels"]))]
pub(super) struct Pick {
    /// A pixel, counted from the top left; may be repeated
    #[arg(long, value_name = "X,Y", value_parser = values::whole_numbers::<2>, allow_hyphen_values = true)]
    at: Vec<At>,
    /// A file with an X,Y on each line; - is standard input, answered as it arrives
    #[arg(long, value_name = "FILE")]
    pixels: Option<PathBuf>,
    /// Answer a bad line of --pixels with an error, and go on
    #[arg(long, conflicts_with = "at")]
    keep_going: bool,
    /// List every object under the pixel, near to far
    #[arg(long)]
    all: bool,
    /// List every object visible within this many pixels, closest first
    #[arg(long, value_name = "PX", value_parser = values::number, allow_negative_numbers = true)]
    radius: Option<f64>,
    /// Move the hit to the closest visible vertex or edge; the first kind in reach wins
    #[arg(long, value_name = "vertex|edge", value_parser = values::snap(), value_delimiter = ',')]
    snap: Vec<Snap>,
    /// How many pixels a snap reaches
    #[arg(long, value_name = "PX", value_parser = values::number, allow_negative_numbers = true, default_value = "10", requires = "snap")]
    within: f64,
    /// How to pick; ray, sphere, box and capsule need no GPU
    #[arg(long, value_name = "M", value_parser = values::method(), default_value_t)]
    method: Method,
    /// With --method color: draw at this fraction of the resolution
    #[arg(long, value_name = "FRACTION", value_parser = values::number, allow_negative_numbers = true)]
    pick_scale: Option<f64>,
    /// With --method color: answer with the commonest object up to PX pixels to each side
    #[arg(long, value_name = "PX")]
    dominant: Option<u32>,
    #[command(flatten)]
    pub setup: Setup,
}

#[derive(Serialize)]
struct Line<T> {
    at: At,
    hits: T,
}

impl Pick {
    pub fn run(self) -> Result<()> {
        self.setup.check_query(&self.query([0, 0]))?;
        self.setup.check()?;
        let list = self.pixels.as_deref().map(Rows::open).transpose()?;
        let mut engine = self.setup.engine(self.method)?;
        progress::simulate_flock(&mut engine)?;
        let mut bad_lines = BadLines::new(self.keep_going);
        match list {
            Some(list) => self.answer_list(&mut engine, list, &mut bad_lines)?,
            None => self.answer(&mut engine, &self.at)?,
        }
        engine.finish()?;
        bad_lines.finish()
    }

    fn answer_list(
        &self,
        engine: &mut Engine,
        mut list: Rows<At>,
        bad_lines: &mut BadLines,
    ) -> Result<()> {
        // Whoever is feeding a pipe learns of a missing driver now, and does not wait for the upload later.
        engine.prepare(self.method)?;
        loop {
            let mut pixels = Vec::new();
            let pause = list.read(&mut pixels);
            self.answer(engine, &pixels)?;
            match pause? {
                Pause::Waiting => {}
                Pause::Bad(line) => output::print_json(&bad_lines.answer(line)?)?,
                Pause::End => return Ok(()),
            }
        }
    }

    fn answer(&self, engine: &mut Engine, pixels: &[At]) -> Result<()> {
        for batch in pixels.chunks(self.batch_size(engine)) {
            self.answer_batch(engine, batch)?;
        }
        Ok(())
    }

    /// How many pixels to answer at once. A batch is held in memory until it is printed, so its worst case is bounded.
    fn batch_size(&self, engine: &Engine) -> usize {
        /// About 100 MiB of hits, or of pixels that are read back as hits.
        const MOST_HITS: f64 = 400_000.0;
        let [width, height] = engine.view().size().map(f64::from);
        let reach = self.radius.or(self.dominant.map(f64::from)).unwrap_or(0.0);
        let side = 2.0 * reach + 1.0;
        let most_per_pixel = if self.all {
            engine.scene().object_count() as f64
        } else {
            side.min(width) * side.min(height)
        };
        (MOST_HITS / most_per_pixel.max(1.0)).max(1.0) as usize
    }

    fn answer_batch(&self, engine: &mut Engine, pixels: &[At]) -> Result<()> {
        let queries: Vec<_> = pixels.iter().map(|&at| self.query(at)).collect();
        let answers = engine.pick_many(&queries)?;
        output::print(|out| {
            pixels.iter().zip(&answers).try_for_each(|(&at, answer)| {
                write_json_line(
                    &mut *out,
                    &Line {
                        at,
                        hits: List(
                            answer
                                .hits
                                .iter()
                                .map(|hit| HitJson::new(engine.scene(), hit)),
                        ),
                    },
                )
            })
        })
    }

    fn query(&self, at: At) -> Query {
        let Self {
            all,
            radius,
            method,
            dominant,
            ..
        } = *self;
        let scale = self.pick_scale.unwrap_or(1.0);
        let query = Query {
            all,
            radius,
            method,
            dominant,
            scale,
            ..Query::pixel(values::pixel(at))
        };
        if self.snap.is_empty() {
            query
        } else {
            query.snap(&self.snap, self.within)
        }
    }
}

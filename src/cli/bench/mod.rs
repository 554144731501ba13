//! `vkpick bench`: how long picks and frames take.

mod chart;
mod figures;
mod timing;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use self::figures::Figures;
use self::timing::{Limit, Plan};
use super::exit::usage;
use super::rows::Rows;
use super::setup::Setup;
use super::{output, progress};
use crate::options::style::Style;
use crate::options::values;
use crate::report::{Claims, Format, Writer, check_place};
use crate::scene::Scene;
use crate::{Method, Options, Pixel, Query, Region, Snap};

const EXAMPLES: &str = "\
Examples:
  vkpick bench --demo crowd --size 1920x1080
  vkpick bench model.glb --method ray --frames 0 --json  Without a GPU
  vkpick bench --demo crowd --sweep chart.svg            Times against the crowd's size";

const DEFAULT_PICKS: usize = 1000;
const DEFAULT_FRAMES: usize = 100;
/// How long each measurement may go on, unless its count was given.
const PATIENCE: Duration = Duration::from_secs(8);
const SWEEP_PATIENCE: Duration = Duration::from_secs(2);
const SWEEP_COUNTS: [u32; 8] = [100, 1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000];
/// Without `--count`, a sweep ends after a frame or a pick takes this long.
const SWEEP_SLOWEST_MS: f64 = 1000.0;

/// Time picks and frames
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Bench {
    /// A file with an X,Y on each line [default: seeded pixels all over the image]
    #[arg(long, value_name = "FILE")]
    pixels: Option<PathBuf>,
    /// How many picks to time, warm up with at most, and batch at most [default: 1000, fewer if they are slow]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    picks: Option<u32>,
    /// How many frames to time; 0 skips them [default: 100, fewer if they are slow]
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    /// How to pick
    #[arg(long, value_name = "M", value_parser = values::method(), default_value_t)]
    method: Method,
    /// Also time each pick with snapping
    #[arg(long, value_name = "vertex|edge", value_parser = values::snap(), value_delimiter = ',')]
    snap: Vec<Snap>,
    /// Also time selecting this rectangle
    #[arg(long, value_name = "X0,Y0,X1,Y1", value_parser = values::rect, allow_hyphen_values = true)]
    rect: Option<Region>,
    /// Select hidden objects in the rectangle too
    #[arg(long, requires = "rect")]
    through: bool,
    /// Measure crowds of growing size, up to --count or a million, and chart the times
    #[arg(long, value_name = "FILE.svg")]
    sweep: Option<PathBuf>,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pub style: Style,
    #[command(flatten)]
    pub setup: Setup,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        self.style.light.check().map_err(usage)?;
        if let Some(chart) = &self.sweep {
            return self.sweep(chart);
        }
        self.setup.check()?;
        let figures = self.measure(&self.setup, &self.plan(PATIENCE)?)?;
        if self.json {
            output::print_json(&figures)
        } else {
            output::print(|out| figures.describe(out))
        }
    }

    fn plan(&self, patience: Duration) -> Result<Plan> {
        let (method, through) = (self.method, self.through);
        let select = self.rect.clone().map(|rect| Query {
            method,
            through,
            ..Query::region(rect)
        });
        self.setup.check_query(
            select
                .as_ref()
                .unwrap_or(&Query::pixel((0, 0)).method(method)),
        )?;
        if !self.snap.is_empty() {
            self.setup.check_query(&timing::snapping(
                &Query::pixel((0, 0)).method(method),
                &self.snap,
            ))?;
        }
        let limit = |given: Option<u32>, usual: usize| match given {
            Some(count) => Limit {
                count: count as usize,
                time: Duration::MAX,
            },
            None => Limit {
                count: usual,
                time: patience,
            },
        };
        let pixels = self.pixels()?;
        let picks = limit(self.picks, pixels.len().max(DEFAULT_PICKS));
        let queries = pixels
            .into_iter()
            .take(picks.count)
            .map(|at| Query::pixel(at).method(method))
            .collect();
        Ok(Plan {
            method,
            queries,
            snap: self.snap.clone(),
            select,
            picks,
            frames: limit(self.frames, DEFAULT_FRAMES),
            patience,
        })
    }

    fn pixels(&self) -> Result<Vec<Pixel>> {
        let Some(path) = &self.pixels else {
            let ([width, height], mut rng) = (self.setup.shot.size(), fastrand::Rng::with_seed(1));
            let count = self.picks.map_or(DEFAULT_PICKS, |picks| picks as usize);
            // A pixel becomes a query, an answer with a hit, and its timings.
            const BYTES_PER_PICK: usize = 1024;
            crate::Error::check_room("so many picks", count * BYTES_PER_PICK)?;
            return Ok((0..count)
                .map(|_| Pixel::new(rng.u32(..width) as i32, rng.u32(..height) as i32))
                .collect());
        };
        let pixels = Rows::open(path)?.read_all()?;
        ensure!(!pixels.is_empty(), "{} holds no pixels", path.display());
        Ok(pixels.into_iter().map(values::pixel).collect())
    }

    fn measure(&self, setup: &Setup, plan: &Plan) -> Result<Figures> {
        let start = Instant::now();
        let options = Options {
            timestamps: plan.frames.count > 0,
            ..setup.options()
        };
        // Frames need Vulkan, whichever method picks.
        let method = if plan.frames.count > 0 {
            Method::Ssbo
        } else {
            self.method
        };
        let scene = setup.scene(setup.loader(method))?;
        // Only a loaded scene tells which side files there are.
        if let Some(chart) = &self.sweep {
            self.claims(&scene).claim(chart)?;
        }
        let mut engine = setup.engine_for(scene, options)?;
        self.style.apply(&setup.shot, &mut engine)?;
        engine.prepare(self.method)?;
        let figures = plan.carry_out(&mut engine, start.elapsed())?;
        engine.finish()?;
        Ok(figures)
    }

    /// Every file that this run reads.
    fn claims(&self, scene: &Scene) -> Claims {
        Claims::reading(self.setup.inputs(scene).chain(self.pixels.as_deref()))
    }

    fn sweep(&self, chart: &Path) -> Result<()> {
        let largest = self.setup.source.count;
        let mut counts: Vec<_> = SWEEP_COUNTS
            .into_iter()
            .filter(|&n| largest.is_none_or(|last| n < last))
            .collect();
        counts.extend(largest);
        let mut setup = self.setup.clone();
        setup.source.count = Some(counts[0]);
        if !setup.source.is_crowd() {
            return Err(usage("--sweep needs a crowd: use --demo crowd or a file"));
        }
        setup.check()?;
        Format::Svg.check_name(chart)?;
        check_place(chart)?;

        let plan = self.plan(SWEEP_PATIENCE)?;
        let bar = progress::Bar::new("Measuring", Some(counts.len() as u64));
        let mut points: Vec<(u32, Figures)> = Vec::new();
        for count in counts {
            if largest.is_none()
                && points
                    .last()
                    .is_some_and(|(_, last)| last.slowest_ms() > SWEEP_SLOWEST_MS)
            {
                log::warn!(
                    "stopping before {count}, as this is already slow: give --count to go further"
                );
                break;
            }
            setup.source.count = Some(count);
            points.push((count, self.measure(&setup, &plan)?));
            bar.set(points.len() as u64);
        }
        drop(bar);

        let svg = chart::draw(&points, self.setup.shot.size())?;
        Writer::new(self.claims(&Scene::new())).write(vec![(
            chart.into(),
            Box::new(|out| out.write_all(svg.as_bytes())),
        )])?;
        if !self.json {
            return output::print(|out| figures::describe_sweep(out, &points));
        }
        let with_count = |(count, figures): &(u32, Figures)| {
            let mut point = json!(figures);
            point["count"] = json!(count);
            point
        };
        let sweep: Vec<_> = points.iter().map(with_count).collect();
        output::print_json(&json!({"device": points[0].1.device, "sweep": sweep}))
    }
}

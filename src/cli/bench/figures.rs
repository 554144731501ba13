//! What a benchmark found, and how it is printed.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use crate::report::printable;

pub(super) const MEBIBYTE: f64 = 1024.0 * 1024.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(super) struct Spread {
    pub median: f64,
    pub p99: f64,
}

impl Spread {
    /// `None` without samples.
    pub fn of(mut samples: Vec<f64>) -> Option<Self> {
        samples.sort_by(f64::total_cmp);
        let count = samples.len();
        let median = samples.get(count / 2)?.midpoint(samples[(count - 1) / 2]);
        Some(Self {
            median,
            p99: samples[(count * 99).div_ceil(100) - 1],
        })
    }
}

#[derive(Default, Serialize)]
pub(super) struct Figures {
    pub device: String,
    pub method: &'static str,
    pub objects: usize,
    pub triangles: u64,
    pub load_s: f64,
    pub peak_rss_mb: Option<f64>,
    pub gpu_memory_mb: f64,
    /// How many picks were timed one by one, and how many of them hit.
    pub picks: usize,
    pub hits: usize,
    pub floor_us: Option<Spread>,
    pub pick_us: Option<Spread>,
    /// Only the picks that hit: a miss can be answered by culling alone.
    pub hit_us: Option<Spread>,
    /// The same pixels, with snapping.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snap_us: Option<Spread>,
    pub batch_size: usize,
    pub batch_us: Option<Spread>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub select_ms: Option<Spread>,
    /// A step of a section plane, with its new caps and their upload.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plane_ms: Option<Spread>,
    pub frames: usize,
    pub frame_ms: Option<Spread>,
    pub hover_frame_ms: Option<Spread>,
    /// With the objects at some of the pixels selected.
    pub selected_frame_ms: Option<Spread>,
    /// The first frame after one from an unrelated camera, which tells nothing of what hides what.
    pub jump_frame_ms: Option<Spread>,
    /// The GPU's time in each pass of a plain frame, in the order that they run.
    #[serde(serialize_with = "as_object")]
    pub passes_ms: Vec<(&'static str, Option<Spread>)>,
}

fn as_object<S: Serializer>(
    passes: &[(&str, Option<Spread>)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(passes.iter().copied())
}

/// The most memory that the process has held, where the system tells.
pub(super) fn peak_rss_mb() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    Some(kibibytes.trim().parse::<f64>().ok()? / 1024.0)
}

impl Figures {
    pub fn pick_ms(&self) -> Option<f64> {
        self.pick_us.map(|spread| spread.median / 1e3)
    }

    pub fn slowest_ms(&self) -> f64 {
        self.frame_ms
            .map_or(0.0, |spread| spread.median)
            .max(self.pick_ms().unwrap_or(0.0))
    }

    pub fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self {
            method,
            objects,
            triangles,
            load_s,
            gpu_memory_mb,
            picks,
            hits,
            batch_size,
            frames,
            ..
        } = self;
        writeln!(out, "{method} on {}", printable(&self.device))?;
        writeln!(
            out,
            "{objects} objects and {triangles} triangles, loaded in {load_s:.2} s"
        )?;
        let host = self.peak_rss_mb.map_or(String::new(), |peak| {
            format!(", {peak:.0} MiB of host memory at most")
        });
        writeln!(out, "{gpu_memory_mb:.0} MiB of GPU memory{host}")?;
        writeln!(
            out,
            "{picks} picks ({hits} hit), batches of {batch_size}, {frames} frames\n"
        )?;
        writeln!(out, "{:<28}{:>12}{:>12}", "", "median", "p99")?;
        let mut row = |label: &str, spread: Option<Spread>| match spread {
            Some(Spread { median, p99 }) => writeln!(out, "{label:<28}{median:>12.3}{p99:>12.3}"),
            None => Ok(()),
        };
        row("empty submission, µs", self.floor_us)?;
        row("pick, µs", self.pick_us)?;
        row("pick that hits, µs", self.hit_us)?;
        row("the same with a snap, µs", self.snap_us)?;
        row("pick in a batch, µs", self.batch_us)?;
        row("rectangle, ms", self.select_ms)?;
        row("step of a plane, ms", self.plane_ms)?;
        row("frame with hovering, ms", self.hover_frame_ms)?;
        row("frame with a selection, ms", self.selected_frame_ms)?;
        row("frame after a jump, ms", self.jump_frame_ms)?;
        row("frame, ms", self.frame_ms)?;
        self.passes_ms
            .iter()
            .try_for_each(|&(pass, spread)| row(&format!("  {pass}"), spread))
    }
}

pub(super) fn describe_sweep(out: &mut dyn Write, points: &[(u32, Figures)]) -> io::Result<()> {
    writeln!(out, "{:>10}{:>14}{:>14}", "count", "pick, µs", "frame, ms")?;
    let median = |spread: Option<Spread>| {
        spread.map_or("-".to_owned(), |spread| format!("{:.2}", spread.median))
    };
    points.iter().try_for_each(|(count, figures)| {
        writeln!(
            out,
            "{count:>10}{:>14}{:>14}",
            median(figures.pick_us),
            median(figures.frame_ms)
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spread_has_the_middle_and_the_nearest_rank() {
        assert_eq!(
            Spread::of((1..=200).rev().map(f64::from).collect()),
            Some(Spread {
                median: 100.5,
                p99: 198.0
            })
        );
        assert_eq!(
            Spread::of(vec![3.0]),
            Some(Spread {
                median: 3.0,
                p99: 3.0
            })
        );
        assert_eq!(Spread::of(Vec::new()), None);
    }
}

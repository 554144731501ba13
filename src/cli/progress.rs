//! Progress on standard error: a bar in a terminal, and a line now and then in a log.

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::formats::Loader;

use crate::{Engine, Query};

/// Work that ends sooner than this leaves no trace.
const QUIET: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);
const LOG_INTERVAL: Duration = Duration::from_secs(5);

/// Shows progress until it is dropped. A thread of its own draws it, so it appears even while one step drags on.
pub(super) struct Bar {
    bar: ProgressBar,
    painter: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Bar {
    /// Counts steps, of which the total may be unknown.
    pub fn new(doing: &'static str, total: Option<u64>) -> Self {
        let template = if total.is_some() {
            "{prefix} [{bar:30}] {pos}/{len}, {eta} left"
        } else {
            "{prefix} {pos}"
        };
        Self::start(
            doing,
            total,
            template,
            if io::stderr().is_terminal() {
                Duration::ZERO
            } else {
                QUIET
            },
        )
    }

    fn start(doing: &'static str, total: Option<u64>, template: &str, delay: Duration) -> Self {
        let style = ProgressStyle::with_template(template)
            .expect("the template is valid")
            .progress_chars("=> ");
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
        let bar = bar.with_style(style).with_prefix(doing);
        let ((stop, stopped), shown) = (mpsc::channel(), bar.clone());
        let paint = move || {
            let runs_after = |pause| stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
            let mut running = runs_after(delay);
            if running {
                shown.set_draw_target(ProgressDrawTarget::stderr());
            }
            while running {
                shown.tick();
                if shown.is_hidden() {
                    log_line(&shown);
                }
                running = runs_after(if shown.is_hidden() {
                    LOG_INTERVAL
                } else {
                    REDRAW
                });
            }
        };
        // The work matters more than its progress, so it goes on without a thread to spare.
        Self {
            bar,
            painter: thread::Builder::new()
                .spawn(paint)
                .ok()
                .map(|thread| (stop, thread)),
        }
    }

    pub fn step(&self) {
        self.bar.inc(1);
    }

    pub fn set(&self, done: u64) {
        self.bar.set_position(done);
    }
}

fn log_line(bar: &ProgressBar) {
    let done = match bar.length() {
        Some(total) => format!("{}%", bar.position() * 100 / total.max(1)),
        None => bar.position().to_string(),
    };
    let _ = writeln!(io::stderr(), "{}: {done}", bar.prefix());
}

impl Drop for Bar {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.painter.take() {
            drop(stop);
            let _ = thread.join();
        }
        self.bar.finish_and_clear();
    }
}

/// A loader that shows its progress, if it lasts for over a second.
pub(super) fn shown(loader: Loader) -> Loader {
    let progress = Bar::start("Loading", Some(100), "{prefix} [{bar:30}] {pos}%", QUIET);
    let report = move |fraction: f32| {
        progress.set((fraction * 100.0) as u64);
        ControlFlow::Continue(())
    };
    loader.on_progress(report)
}

/// Walks a flock up to the scene's time, showing progress. The first query would otherwise do so in silence, which
/// takes minutes for a late time. The steps are fixed, so stopping on the way changes nothing.
pub(super) fn simulate_flock(engine: &mut Engine) -> Result<(), crate::Error> {
    /// A flock starts again each hour.
    const LOOP_SECONDS: f64 = 3600.0;
    const STAGE_SECONDS: f64 = 5.0;
    let scene = engine.scene();
    let Some(time) = scene.time().filter(|_| scene.has_flock()) else {
        return Ok(());
    };
    let stages = (time % LOOP_SECONDS / STAGE_SECONDS) as u64;
    let progress = Bar::start(
        "Simulating",
        Some(stages),
        "{prefix} [{bar:30}] {percent}%, {eta} left",
        QUIET,
    );
    for stage in 1..=stages {
        engine
            .scene_mut()
            .set_time(Some(stage as f64 * STAGE_SECONDS));
        engine.pick(&Query::pixel((0, 0)))?;
        progress.set(stage);
    }
    engine.scene_mut().set_time(Some(time));
    Ok(())
}

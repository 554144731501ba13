//! The measurements. Before each, the camera moves and the time advances, so that nothing can be reused.
//! Things that will be compared take turns, because a GPU's speed drifts.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::figures::{self, Figures, MEBIBYTE, Spread};
use crate::scene::{Camera, FLOCK_STEP};
use crate::{Engine, Highlight, Method, Query, SelectMode, Snap};

const WARM_UP_PICKS: usize = 100;
/// An idle GPU needs this long to raise its clocks.
const WARM_UP_FRAMES: usize = 300;
const BATCHES: usize = 25;
const SELECTIONS: usize = 50;
/// In how many steps a section plane crosses the scene.
const PLANE_STEPS: usize = 100;
/// That of `pick --snap`, in pixels.
const SNAP_REACH: f64 = 10.0;
/// At how many pixels objects are selected for a frame with a selection.
const SELECTED_PIXELS: usize = 32;
/// The rarer kinds of frame get one round for this many of the plain kind.
const FRAMES_PER_RARE_FRAME: usize = 4;

/// Ends a measurement after a number of rounds, or after the round in which its time runs out.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    pub count: usize,
    pub time: Duration,
}

impl Limit {
    fn rounds(self) -> impl Iterator<Item = usize> {
        let start = Instant::now();
        (0..self.count).take_while(move |&round| round == 0 || start.elapsed() < self.time)
    }
}

pub(super) struct Plan {
    pub method: Method,
    /// One for each pixel.
    pub queries: Vec<Query>,
    pub snap: Vec<Snap>,
    pub select: Option<Query>,
    pub picks: Limit,
    pub frames: Limit,
    /// The time for each measurement that has no limit of its own.
    pub patience: Duration,
}

/// An engine whose camera and clock never stand still.
struct Moving<'a> {
    engine: &'a mut Engine,
    method: Method,
    camera: Camera,
    start: f64,
    steps: u32,
}

impl Moving<'_> {
    /// Turns the camera by about a pixel, and moves the time on by exactly one step of a flock.
    fn advance(&mut self) -> Result<()> {
        self.steps += 1;
        let ([right, up, _], (sin, cos)) = (self.camera.axes(), f64::from(self.steps).sin_cos());
        let sway = (right * cos + up * sin) * self.camera.eye.distance(self.camera.target) * 1e-3;
        self.engine.set_camera(Camera {
            eye: self.camera.eye + sway,
            ..self.camera
        })?;
        self.engine.scene_mut().set_time(Some(
            self.start + (f64::from(self.steps) + 0.5) * FLOCK_STEP,
        ));
        Ok(())
    }

    /// Draws a frame that looks the other way.
    fn look_away(&mut self) -> Result<()> {
        let target = 2.0 * self.camera.eye - self.camera.target;
        self.engine.set_camera(Camera {
            target,
            ..self.camera
        })?;
        Ok(self.engine.draw()?)
    }

    /// A flock's step belongs to the frame, so a query's time leaves it out.
    fn advance_for_query(&mut self) -> Result<()> {
        self.advance()?;
        if self.engine.scene().flock.is_some() {
            self.engine.prepare(self.method)?;
        }
        Ok(())
    }

    /// Returns the seconds that `work` took, and its result.
    fn time<T>(
        &mut self,
        work: impl FnOnce(&mut Engine) -> Result<T, crate::Error>,
    ) -> Result<(f64, T)> {
        let start = Instant::now();
        let result = work(self.engine)?;
        Ok((start.elapsed().as_secs_f64(), result))
    }
}

impl Plan {
    pub fn carry_out(&self, engine: &mut Engine, load: Duration) -> Result<Figures> {
        let (scene, method, camera) = (engine.scene(), self.method, *engine.view().camera());
        let mut figures = Figures {
            method: method.name(),
            objects: scene.object_count(),
            triangles: scene.triangle_count(),
            load_s: load.as_secs_f64(),
            ..Figures::default()
        };
        let mut moving = Moving {
            start: scene.time().unwrap_or(0.0),
            engine,
            method,
            camera,
            steps: 0,
        };
        self.time_picks(&mut moving, &mut figures)?;
        self.time_batches(&mut moving, &mut figures)?;
        self.time_selections(&mut moving, &mut figures)?;
        self.time_frames(&mut moving, &mut figures)?;
        self.time_rare_frames(&mut moving, &mut figures)?;
        self.time_plane(&mut moving, &mut figures)?;
        figures.device = engine.device_name().unwrap_or("CPU").to_owned();
        figures.gpu_memory_mb = engine.gpu_memory() as f64 / MEBIBYTE;
        figures.peak_rss_mb = figures::peak_rss_mb();
        Ok(figures)
    }

    fn query(&self, round: usize) -> &Query {
        &self.queries[round % self.queries.len()]
    }

    fn warm_up(&self, count: usize) -> Limit {
        Limit {
            count,
            time: self.patience / 8,
        }
    }

    fn time_picks(&self, moving: &mut Moving, figures: &mut Figures) -> Result<()> {
        for (_, query) in self
            .warm_up(WARM_UP_PICKS)
            .rounds()
            .zip(self.queries.iter().rev())
        {
            moving.advance_for_query()?;
            moving.engine.pick(query)?;
        }
        let (mut floors, mut picks, mut hits) = (Vec::new(), Vec::new(), Vec::new());
        let mut snaps = Vec::new();
        for round in self.picks.rounds() {
            moving.advance_for_query()?;
            if !self.method.runs_on_cpu() {
                floors.push(moving.time(Engine::empty_submit)?.0 * 1e6);
            }
            let (seconds, answer) = moving.time(|engine| engine.pick(self.query(round)))?;
            picks.push(seconds * 1e6);
            hits.extend(answer.hit().map(|_| seconds * 1e6));
            if !self.snap.is_empty() && answer.hit().is_some() {
                let query = snapping(self.query(round), &self.snap);
                moving.advance_for_query()?;
                snaps.push(moving.time(|engine| engine.pick(&query))?.0 * 1e6);
            }
        }
        figures.snap_us = Spread::of(snaps);
        (figures.hits, figures.hit_us) = (hits.len(), Spread::of(hits));
        (figures.picks, figures.floor_us, figures.pick_us) =
            (picks.len(), Spread::of(floors), Spread::of(picks));
        Ok(())
    }

    fn time_batches(&self, moving: &mut Moving, figures: &mut Figures) -> Result<()> {
        // A batch may cost as much as its picks one by one, so a slow method gets only as many as it had time for.
        let slowest = figures.pick_us.map_or(0.0, |spread| spread.median / 1e6);
        let affordable = (self.picks.time.as_secs_f64() / slowest) as usize;
        let batch = &self.queries[..affordable.clamp(1, self.queries.len())];
        let mut samples = Vec::new();
        for _ in (Limit {
            count: BATCHES,
            time: self.patience / 2,
        })
        .rounds()
        {
            moving.advance_for_query()?;
            samples
                .push(moving.time(|engine| engine.pick_many(batch))?.0 * 1e6 / batch.len() as f64);
        }
        (figures.batch_size, figures.batch_us) =
            (batch.len(), Spread::of(without_warm_up(samples)));
        Ok(())
    }

    fn time_selections(&self, moving: &mut Moving, figures: &mut Figures) -> Result<()> {
        let Some(query) = &self.select else {
            return Ok(());
        };
        let mut samples = Vec::new();
        for _ in (Limit {
            count: SELECTIONS,
            time: self.patience,
        })
        .rounds()
        {
            moving.advance_for_query()?;
            samples.push(moving.time(|engine| engine.pick(query))?.0 * 1e3);
        }
        figures.select_ms = Spread::of(without_warm_up(samples));
        Ok(())
    }

    /// Drags the first section plane, if there is one, from one side of the scene to the other.
    fn time_plane(&self, moving: &mut Moving, figures: &mut Figures) -> Result<()> {
        let scene = moving.engine.scene();
        let (mut planes, bounds) = (scene.sections().to_vec(), scene.bounds());
        let Some(normal) = planes
            .first()
            .map(|plane| plane.normal)
            .filter(|_| !bounds.is_empty())
        else {
            return Ok(());
        };
        let (middle, extent) = (normal.dot(bounds.centre()), normal.abs().dot(bounds.size()));
        let limit = Limit {
            count: PLANE_STEPS,
            time: self.patience,
        };
        let mut samples = Vec::new();
        for step in limit.rounds() {
            planes[0].distance = middle + extent * ((step as f64 + 0.5) / PLANE_STEPS as f64 - 0.5);
            moving.engine.scene_mut().set_sections(&planes)?;
            samples.push(moving.time(|engine| engine.prepare(self.method))?.0 * 1e3);
        }
        figures.plane_ms = Spread::of(samples);
        Ok(())
    }

    fn time_rare_frames(&self, moving: &mut Moving, figures: &mut Figures) -> Result<()> {
        if self.frames.count == 0 {
            return Ok(());
        }
        let limit = Limit {
            count: self.frames.count / FRAMES_PER_RARE_FRAME + 1,
            time: self.frames.time / FRAMES_PER_RARE_FRAME as u32,
        };
        let answers = moving
            .engine
            .pick_many(&self.queries[..SELECTED_PIXELS.min(self.queries.len())])?;
        let objects: Vec<_> = answers
            .iter()
            .filter_map(|answer| Some(answer.hit()?.id))
            .collect();
        moving.engine.set_hovered(None);
        moving.engine.select(SelectMode::Replace, &objects);
        let mut selected = Vec::new();
        for _ in limit.rounds() {
            moving.advance()?;
            selected.push(moving.time(Engine::draw)?.0 * 1e3);
        }
        moving.engine.select(SelectMode::Replace, &[]);
        let mut jumps = Vec::new();
        for _ in limit.rounds() {
            moving.look_away()?;
            moving.advance()?;
            jumps.push(moving.time(Engine::draw)?.0 * 1e3);
        }
        figures.selected_frame_ms = Spread::of(without_warm_up(selected));
        figures.jump_frame_ms = Spread::of(jumps);
        Ok(())
    }

    fn time_frames(&self, moving: &mut Moving, figures: &mut Figures) -> Result<()> {
        // The first frame compiles its shaders, which would use up the time for warming up while the GPU is idle.
        if self.frames.count > 0 {
            hover_frame(moving.engine, self.query(0))?;
        }
        for round in self
            .warm_up(WARM_UP_FRAMES.min(3 * self.frames.count))
            .rounds()
        {
            moving.advance()?;
            hover_frame(moving.engine, self.query(round))?;
        }
        let (mut plain, mut hovering) = (Vec::new(), Vec::new());
        let mut passes: Vec<(&str, Vec<f64>)> = Vec::new();
        for round in self.frames.rounds() {
            moving.engine.set_hovered(None);
            moving.advance()?;
            plain.push(moving.time(Engine::draw)?.0 * 1e3);
            for (pass, milliseconds) in moving.engine.pass_times() {
                match passes.iter_mut().find(|(known, _)| *known == pass) {
                    Some((_, samples)) => samples.push(milliseconds),
                    None => passes.push((pass, vec![milliseconds])),
                }
            }
            moving.advance()?;
            hovering.push(
                moving
                    .time(|engine| hover_frame(engine, self.query(round)))?
                    .0
                    * 1e3,
            );
        }
        figures.passes_ms = passes
            .into_iter()
            .map(|(pass, samples)| (pass, Spread::of(samples)))
            .collect();
        figures.frames = plain.len();
        (figures.frame_ms, figures.hover_frame_ms) = (Spread::of(plain), Spread::of(hovering));
        Ok(())
    }
}

pub(super) fn snapping(query: &Query, kinds: &[Snap]) -> Query {
    query.clone().snap(kinds, SNAP_REACH)
}

fn hover_frame(engine: &mut Engine, query: &Query) -> Result<(), crate::Error> {
    let ticket = engine.request(&query.clone().hover(), Highlight::Hover)?;
    engine.draw()?;
    // The pick came before the frame, so this only collects its answer.
    engine.wait(ticket).map(drop)
}

/// The first round grows buffers and builds pipelines. It counts only if there was no time for another.
fn without_warm_up(mut samples: Vec<f64>) -> Vec<f64> {
    if samples.len() > 1 {
        samples.remove(0);
    }
    samples
}

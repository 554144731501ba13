//! Runs the scene's clock, and keeps a slow device from spending all its time on animation.

use std::time::{Duration, Instant};

use crate::scene::{FLOCK_STEP, KEYFRAMES_PER_SECOND, Scene};

const STEP: f64 = 1.0 / 30.0;

/// After a frame that took longer than this, the animation rests for as long again, so that input gets its turn.
const SLOW_FRAME: Duration = Duration::from_millis(100);

pub(super) struct Player {
    pub speed: f64,
    /// Whether a newly opened scene plays.
    autoplay: bool,
    playing: bool,
    last_tick: Option<Instant>,
    next_tick: Instant,
}

impl Player {
    pub fn new(autoplay: bool) -> Self {
        Self {
            speed: 1.0,
            autoplay,
            playing: autoplay,
            last_tick: None,
            next_tick: Instant::now(),
        }
    }

    pub fn is_playing(&self) -> bool {
        self.playing
    }

    pub fn restart(&mut self) {
        *self = Self::new(self.autoplay);
    }

    pub fn toggle(&mut self) {
        (self.playing, self.last_tick) = (!self.playing, None);
    }

    pub fn pause(&mut self) {
        self.playing = false;
    }

    pub fn step(&mut self, scene: &mut Scene, steps: i8) {
        if scene.is_animated() {
            self.pause();
            let time = scene.time().unwrap_or(0.0) + f64::from(steps) * STEP;
            scene.set_time(Some(if time < 0.0 {
                loop_length(scene).map_or(0.0, |length| time.rem_euclid(length))
            } else {
                time
            }));
        }
    }

    /// When the next animated frame is due.
    pub fn due(&self, scene: &Scene) -> Option<Instant> {
        (self.playing && scene.is_animated()).then_some(self.next_tick)
    }

    /// Moves the clock on if that is due, and says whether it was.
    pub fn tick(&mut self, scene: &mut Scene, now: Instant) -> bool {
        let is_due = self.due(scene).is_some_and(|due| due <= now);
        if is_due {
            let passed = self
                .last_tick
                .replace(now)
                .map_or(0.0, |last| (now - last).as_secs_f64())
                * self.speed;
            // Catching up costs a flock more steps, which would put it further behind with each frame.
            let passed = if scene.flock.is_some() {
                passed.min(3.0 * FLOCK_STEP)
            } else {
                passed
            };
            scene.set_time(Some(scene.time().unwrap_or(0.0) + passed));
        }
        is_due
    }

    /// Notes what the frame of the latest tick cost.
    pub fn frame_took(&mut self, cost: Duration, now: Instant) {
        self.next_tick = if cost > SLOW_FRAME { now + cost } else { now };
    }
}

/// How long the animation that is playing lasts; `None` for a flock, which never repeats.
pub(super) fn loop_length(scene: &Scene) -> Option<f64> {
    let frames = scene
        .meshes
        .values()
        .map(|mesh| mesh.frames)
        .max()
        .filter(|&frames| frames > 0);
    let all_frames = frames
        .filter(|_| scene.clip().is_none())
        .map(|n| f64::from(n) / f64::from(KEYFRAMES_PER_SECOND));
    let length = all_frames.or(scene
        .clips()
        .get(scene.clip().unwrap_or(0))
        .map(|clip| clip.duration));
    length.filter(|&length| length > 0.0 && scene.flock.is_none())
}

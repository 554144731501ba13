//! Runs the scene's clock, and keeps a slow device from spending all its time on animation.

use std::time::{Duration, Instant};

use vkpick::scene::{Scene, SceneError};

const STEP: f64 = 1.0 / 30.0;
/// Catching up costs a flock more steps, which would put it further behind with each frame.
const LONGEST_FLOCK_TICK: f64 = 0.1;

/// After a frame that took longer than this, the animation rests for as long again, so that input gets its turn.
const SLOW_FRAME: Duration = Duration::from_millis(100);

pub struct Player {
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

    /// For a new scene. One that was given a time stays at it.
    pub fn restart(&mut self, scene: &Scene) {
        *self = Self::new(self.autoplay);
        self.playing &= scene.time().is_none();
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
                scene
                    .loop_length()
                    .map_or(0.0, |length| time.rem_euclid(length))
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
            let passed = if scene.has_flock() {
                passed.min(LONGEST_FLOCK_TICK)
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

/// The clip that plays. With none chosen that is the first, unless objects play their own, or an MD2 all of its frames.
pub fn current_clip(scene: &Scene) -> Option<usize> {
    let is_first = || {
        let first = scene.clips().first().map(|clip| clip.duration);
        let has_own = scene
            .objects()
            .any(|(_, object)| object.playback.clip.is_some());
        first.is_some() && first == scene.loop_length() && !has_own && !scene.plays_all_clips()
    };
    scene.clip().or_else(|| is_first().then_some(0))
}

/// Plays a clip from its start, or with `None` what the scene does by itself.
pub fn play_clip(scene: &mut Scene, clip: Option<usize>) -> Result<(), SceneError> {
    scene.set_clip(clip)?;
    if scene.is_animated() && !scene.has_flock() {
        scene.set_time(Some(0.0));
    }
    Ok(())
}

/// The clip some steps on from the current one, going round.
pub fn clip_after(scene: &Scene, steps: i8) -> Option<usize> {
    let count = scene.clips().len() as i64;
    let before_first = if steps > 0 { -1 } else { 0 };
    let current = current_clip(scene).map_or(before_first, |clip| clip as i64);
    (current + i64::from(steps))
        .checked_rem_euclid(count)
        .map(|clip| clip as usize)
}

//! Chooses how much work each frame gets. On a slow device the picture is drawn smaller while the camera moves, and
//! on any device it gains samples once all is still.

use std::time::{Duration, Instant};

use crate::Engine;
use crate::render::Effort;
use crate::scene::View;

/// A device is slow if a frame takes longer than the first. Its drafts then aim for the second.
const SLOW_FRAME: Duration = Duration::from_millis(60);
const DRAFT_FRAME: Duration = Duration::from_millis(35);
const SMALLEST_DRAFT: f64 = 0.25;
/// How long a slow device waits after the last input, since a frame that has begun delays the next one.
const REST: Duration = Duration::from_millis(300);
/// What the samples of one picture may take in all.
const REFINING_TIME: Duration = Duration::from_secs(3);

#[derive(Debug, Default)]
pub(super) struct Pacer {
    /// Of the last two frames that were drawn whole. The lesser counts, since one may have compiled shaders.
    costs: [Duration; 2],
    /// What the last of those showed.
    drawn: Option<(View, Option<f64>)>,
    steered_at: Option<Instant>,
    input_at: Option<Instant>,
    shows_draft: bool,
}

impl Pacer {
    /// Notes that the user is moving the camera by hand.
    pub fn steer(&mut self) {
        self.steered_at = Some(Instant::now());
        self.note_input();
    }

    pub fn note_input(&mut self) {
        self.input_at = Some(Instant::now());
    }

    fn cost(&self) -> Duration {
        self.costs[0].min(self.costs[1])
    }

    /// When an action at this time will have been long enough ago. On a quick device that is at once.
    fn rested(&self, action: Option<Instant>) -> Option<Instant> {
        action
            .filter(|_| self.cost() > SLOW_FRAME)
            .map(|at| at + REST)
    }

    /// How many samples a picture can have on this device.
    pub fn most_samples(&self) -> u32 {
        (REFINING_TIME.div_duration_f64(self.cost()) as u32).max(1)
    }

    fn wants_samples(&self, engine: &Engine) -> bool {
        engine.is_refining() && engine.samples_shown() < self.most_samples()
    }

    pub fn effort(&self, engine: &Engine, now: Instant) -> Effort {
        let is_recent = |action| self.rested(action).is_some_and(|rested| now < rested);
        if is_recent(self.steered_at) {
            // Most of a slow frame goes with its pixels.
            Effort::Draft(
                DRAFT_FRAME
                    .div_duration_f64(self.cost())
                    .sqrt()
                    .max(SMALLEST_DRAFT),
            )
        } else if is_recent(self.input_at) || !self.wants_samples(engine) {
            Effort::Plain
        } else {
            Effort::Refine
        }
    }

    pub fn note_frame(&mut self, engine: &Engine, effort: Effort, cost: Duration) {
        self.shows_draft = matches!(effort, Effort::Draft(_));
        if self.shows_draft {
            return;
        }
        // Any other frame may have had nothing to draw but the panels.
        let shown = Some((*engine.view(), engine.scene().time()));
        if std::mem::replace(&mut self.drawn, shown) != shown || effort == Effort::Refine {
            self.costs = [self.costs[1], cost];
        }
    }

    /// When the picture can next be improved. One that is `animated` gains no samples.
    pub fn due(&self, engine: &Engine, is_animated: bool, now: Instant) -> Option<Instant> {
        if self.shows_draft {
            return Some(self.rested(self.steered_at).unwrap_or(now));
        }
        (!is_animated && self.wants_samples(engine))
            .then(|| self.rested(self.input_at).unwrap_or(now))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Scene;

    /// After two frames of this cost, and a move of the camera.
    fn steered(milliseconds: u64) -> (Pacer, Engine) {
        let mut engine = Engine::new(Scene::new());
        engine.look_mut().samples = 16;
        let mut pacer = Pacer::default();
        for _ in 0..2 {
            pacer.note_frame(&engine, Effort::Refine, Duration::from_millis(milliseconds));
        }
        pacer.steer();
        (pacer, engine)
    }

    #[test]
    fn a_slow_device_drafts_until_the_camera_rests() {
        let (mut pacer, engine) = steered(140);
        let now = pacer.steered_at.unwrap();
        assert_eq!(pacer.effort(&engine, now), Effort::Draft(0.5));
        pacer.note_frame(&engine, Effort::Draft(0.5), DRAFT_FRAME);
        assert_eq!(pacer.due(&engine, true, now), Some(now + REST));
        assert_eq!(pacer.effort(&engine, now + 2 * REST), Effort::Refine);
    }

    #[test]
    fn a_quick_device_never_drafts_and_a_very_slow_one_never_refines() {
        let (pacer, engine) = steered(16);
        assert_eq!(
            pacer.effort(&engine, pacer.steered_at.unwrap()),
            Effort::Refine
        );
        let (pacer, engine) = steered(2000);
        assert_eq!(pacer.due(&engine, false, Instant::now()), None);
    }
}

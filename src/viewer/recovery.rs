//! When a window tries a frame again, and when it gives up.
//!
//! After a failure the engine starts over on a fresh device. But a frame that hangs the GPU will hang the next device
//! too, and every hang resets the driver for all programs. Windows crashes at the sixth reset in a minute.

use std::time::{Duration, Instant};

use crate::{Engine, Error};

/// Failures in a row, with no finished frame between them.
const MOST_FAILURES: u32 = 8;

const MOST_LOSSES_A_MINUTE: u32 = 2;

/// Leaves time for input between attempts at a window that takes no frame.
const RETRY_AFTER: Duration = Duration::from_millis(20);

#[derive(Debug, Default)]
pub(super) struct Recovery {
    /// Since the last frame that the GPU finished.
    failures: u32,
    /// When each of the engine's lost devices came to light.
    losses: Vec<Instant>,
    /// How many failures have been tolerated in all.
    pub survived: u32,
    retry_at: Option<Instant>,
}

impl Recovery {
    /// Gives the error back unless another attempt may help.
    pub fn tolerate(&mut self, error: Error, engine: &Engine) -> Result<(), Error> {
        let now = Instant::now();
        self.failures += 1;
        let recent_losses = self.count_recent_losses(engine.devices_lost(), now);
        if self.failures > MOST_FAILURES
            || recent_losses > MOST_LOSSES_A_MINUTE
            || !error.may_pass()
        {
            return Err(error);
        }
        self.survived += 1;
        self.retry_at = Some(now);
        log::info!(
            "starting over (time {}) after this error: {error}",
            self.survived
        );
        Ok(())
    }

    /// Of the `total` so far, those of the last minute.
    fn count_recent_losses(&mut self, total: u32, now: Instant) -> u32 {
        self.losses.resize(total as usize, now);
        let is_recent = |&&loss: &&Instant| now - loss < Duration::from_secs(60);
        self.losses.iter().filter(is_recent).count() as u32
    }

    pub fn note_frame(&mut self, presented: bool, engine: &Engine) {
        self.retry_at = (!presented).then(|| Instant::now() + RETRY_AFTER);
        // A hang is reported only after its frame was presented, so presenting proves nothing.
        if engine.has_finished_a_frame() {
            self.failures = 0;
        }
    }

    /// When the frame that failed or was not presented is due again.
    pub fn retry_at(&self) -> Option<Instant> {
        self.retry_at
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loss_counts_once_and_for_a_minute() {
        let mut recovery = Recovery::default();
        let start = Instant::now();
        for (total, seconds, recent) in [(1, 0, 1), (1, 1, 1), (2, 30, 2), (3, 61, 2), (4, 62, 3)] {
            let now = start + Duration::from_secs(seconds);
            assert_eq!(recovery.count_recent_losses(total, now), recent);
        }
    }
}

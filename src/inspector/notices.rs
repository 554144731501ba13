//! The one line that tells the user what has just happened.

use std::time::{Duration, Instant};

use vkpick::Error;

use crate::report::printable;

const NEWS_LASTS: Duration = Duration::from_secs(4);

/// Good news goes by itself. A problem stays until the user does the next thing.
#[derive(Clone, PartialEq)]
pub struct Notice {
    pub text: String,
    pub until: Option<Instant>,
}

#[derive(Default)]
pub struct Notices {
    pub current: Option<Notice>,
    /// Failures of the device, for the event loop to get over or give up on.
    pub failures: Vec<Error>,
}

impl Notices {
    pub fn tell(&mut self, text: impl AsRef<str>) {
        let text = printable(text.as_ref());
        log::info!("{text}");
        self.current = Some(Notice {
            text,
            until: Some(Instant::now() + NEWS_LASTS),
        });
    }

    pub fn complain(&mut self, problem: impl std::fmt::Display) {
        let text = printable(&problem.to_string());
        log::warn!("{text}");
        self.current = Some(Notice { text, until: None });
    }

    /// Tells the user of a refusal, and keeps a failure of the device for the event loop.
    pub fn fail(&mut self, error: Error) {
        if matches!(error, Error::Gpu(_)) || error.is_out_of_memory() {
            self.failures.push(error);
        } else {
            self.complain(error);
        }
    }

    /// Takes away a problem, and says whether there was one.
    pub fn dismiss_problem(&mut self) -> bool {
        self.current
            .take_if(|notice| notice.until.is_none())
            .is_some()
    }
}

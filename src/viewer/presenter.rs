//! Frames for a window whose event loop is the caller's.

use std::time::{Duration, Instant};

use super::Overlay;
use super::effort::Pacer;
use super::recovery::Recovery;
use crate::render::{Effort, Presentation};
use crate::{Engine, Error};

/// How the engine's view goes into a window.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// In physical pixels.
    pub window_size: [u32; 2],
    /// Where the view's top left goes. The view keeps its own size.
    pub corner: [u32; 2],
    /// What is drawn over the window.
    pub overlay: Option<&'a Overlay>,
}

impl Frame<'_> {
    /// The view at the window's corner, with nothing over it.
    pub fn new(window_size: [u32; 2]) -> Self {
        Self {
            window_size,
            corner: [0, 0],
            overlay: None,
        }
    }
}

/// A frame that the window took.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Presented {
    /// Whether it was drawn smaller, and stretched.
    pub is_draft: bool,
    /// How many of the look's samples it has.
    pub samples: u32,
    /// How many a picture gets at most on this device, which is what fits in three seconds.
    pub most_samples: u32,
    /// How long the host took over it.
    pub cost: Duration,
}

/// Presents to the [attached window](Engine::attach_window) as the viewer does.
///
/// On a slow device, it draws smaller while the camera moves. On any, it adds samples once all is still. After a lost
/// device it starts over, but gives up at the third loss in a minute, or at the ninth failure with no frame between.
#[derive(Debug, Default)]
pub struct Presenter {
    pacer: Pacer,
    recovery: Recovery,
}

impl Presenter {
    /// Says that the user did something, so that a slow device puts off its samples.
    pub fn note_input(&mut self) {
        self.pacer.note_input();
    }

    /// Says that the user is moving the camera by hand, so that a slow device draws drafts.
    pub fn note_steering(&mut self) {
        self.pacer.steer();
    }

    /// Draws and shows a frame. `None` means that it should be [tried again](Self::retry_at), and an error that it is no
    /// use to. `before_present` is as for [`Engine::try_present`].
    pub fn present(
        &mut self,
        engine: &mut Engine,
        frame: Frame,
        before_present: impl Fn(),
    ) -> Result<Option<Presented>, Error> {
        let started = Instant::now();
        let effort = self.pacer.effort(engine, started);
        let result = engine.present_as(Presentation {
            window_size: frame.window_size,
            corner: frame.corner,
            effort,
            ui: frame.overlay.map(Overlay::frame),
            before_present: &before_present,
        });
        let is_presented = match result {
            Ok(is_presented) => is_presented,
            Err(error) => return self.tolerate(error, engine).map(|()| None),
        };
        self.recovery.note_frame(is_presented, engine);
        if !is_presented {
            return Ok(None);
        }
        let cost = started.elapsed();
        self.pacer.note_frame(engine, effort, cost);
        Ok(Some(Presented {
            is_draft: matches!(effort, Effort::Draft(_)),
            samples: engine.samples_shown(),
            most_samples: self.pacer.most_samples(),
            cost,
        }))
    }

    /// Takes an error from another call of the engine, and gives it back unless starting over may help.
    pub fn tolerate(&mut self, error: Error, engine: &Engine) -> Result<(), Error> {
        self.recovery.tolerate(error, engine)
    }

    /// How many errors have been tolerated.
    pub fn recoveries(&self) -> u32 {
        self.recovery.survived
    }

    /// When to try again after a frame that was not shown. Draw it without asking for a redraw: on Wayland, winit holds
    /// redraws back until the last announced frame has been shown.
    pub fn retry_at(&self) -> Option<Instant> {
        self.recovery.retry_at()
    }

    /// When another frame of the same view would look better. A scene that `is_playing` gains no samples.
    pub fn improves_at(&self, engine: &Engine, is_playing: bool, now: Instant) -> Option<Instant> {
        let due = self.pacer.due(engine, is_playing, now);
        due.filter(|_| self.retry_at().is_none())
    }
}

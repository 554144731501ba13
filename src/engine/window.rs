//! Drawing to a window.

use std::sync::Arc;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::{Engine, Error};
use crate::render::{Effort, Presentation, Renderer};

impl Engine {
    /// Gives the current viewport a window. Unless another viewport has one, this opens a device that can draw to it,
    /// in place of any that is open. If it fails, the viewport stays without a window.
    pub fn attach_window<W>(&mut self, window: Arc<W>) -> Result<(), Error>
    where
        W: HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    {
        let shares_device = self
            .other_viewports
            .values()
            .any(|other| other.window.is_some());
        match self.renderer.as_mut().filter(|_| shares_device) {
            Some(renderer) => renderer.forget_window(),
            None => {
                self.settle();
                self.renderer = None;
            }
        }
        let window = self.viewport.window.insert(window).clone();
        let opened = self.on_gpu(|gpu| gpu.renderer.ensure_window(&window));
        // A lost device and a lack of memory may pass, and a refused mesh is no fault of the window's.
        let may_pass = |error: &Error| error.may_pass() || !self.refused_meshes().is_empty();
        if opened.as_ref().is_err_and(|error| !may_pass(error)) {
            self.viewport.window = None;
        }
        opened
    }

    /// Draws a frame that fills the window, and shows it. Give the window's size in physical pixels, as its events
    /// report it. Nothing happens while it has no area.
    pub fn present(&mut self, window_size: [u32; 2]) -> Result<(), Error> {
        self.try_present(window_size, || ()).map(drop)
    }

    /// As [`present`](Self::present), but says whether the window took the frame. A hidden or changing window may not;
    /// try again a little later.
    ///
    /// `before_present` runs just before the frame is handed over. With winit, call `pre_present_notify` in it and
    /// draw on `RedrawRequested`: on Wayland, presenting to a covered window blocks until it is uncovered.
    pub fn try_present(
        &mut self,
        window_size: [u32; 2],
        before_present: impl Fn(),
    ) -> Result<bool, Error> {
        if !window_size.contains(&0) {
            self.set_size(window_size)?;
        }
        self.present_as(Presentation {
            window_size,
            corner: [0, 0],
            effort: Effort::Refine,
            ui: None,
            before_present: &before_present,
        })
    }

    /// Whether presenting the same view again would add another of the look's [samples](crate::Look::samples).
    pub fn is_refining(&self) -> bool {
        self.samples_shown() <= self.viewport.look.further_samples()
    }

    pub(crate) fn samples_shown(&self) -> u32 {
        let (view, look) = (&self.viewport.view, &self.viewport.look);
        1 + self
            .renderer
            .as_ref()
            .map_or(0, |renderer| renderer.further_samples(view, look))
    }

    /// Whether the device that is open has got through a presented frame.
    pub(crate) fn has_finished_a_frame(&self) -> bool {
        self.renderer
            .as_ref()
            .is_some_and(Renderer::has_finished_a_frame)
    }

    /// How many devices have been lost so far. One loss can fail several calls and tickets.
    pub(crate) fn devices_lost(&self) -> u32 {
        self.devices_lost
    }

    /// Draws the view at its own size, and says whether the window took the frame.
    pub(crate) fn present_as(&mut self, presentation: Presentation) -> Result<bool, Error> {
        let Some(window) = self.viewport.window.clone() else {
            return Err(Error::Unsupported(
                "there is no window to present to: call attach_window first".into(),
            ));
        };
        self.check_look()?;
        self.on_gpu(|gpu| {
            gpu.renderer.ensure_window(&window)?;
            let highlights = gpu.requests.highlights(gpu.selection, gpu.inputs.scene);
            let presented = gpu
                .renderer
                .present(gpu.inputs, &highlights, presentation)?;
            gpu.requests
                .collect(gpu.renderer, gpu.inputs.scene, gpu.selection)?;
            Ok(presented)
        })
    }
}

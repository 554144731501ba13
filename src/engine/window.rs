//! Drawing to a window.

use std::sync::Arc;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::{Engine, Error};
use crate::gpu::UiFrame;

impl Engine {
    /// Opens a device that can draw to `window`, in place of any that is open. If that fails, the engine stays
    /// without a window.
    pub fn attach_window<W>(&mut self, window: Arc<W>) -> Result<(), Error>
    where
        W: HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    {
        self.settle();
        self.renderer = None;
        self.window = Some(window);
        let opened = self.on_gpu(|_| Ok(()));
        if opened
            .as_ref()
            .is_err_and(|error| !error.is_device_lost() && !error.is_out_of_memory())
        {
            self.window = None;
        }
        opened
    }

    /// Draws a frame that fills the window, and shows it. Give the window's size in physical pixels, as its events
    /// report it. Nothing happens while it has no area.
    pub fn present(&mut self, window_size: [u32; 2]) -> Result<(), Error> {
        if !window_size.contains(&0) {
            self.set_size(window_size)?;
        }
        self.present_with_ui(window_size, [0, 0], None)
    }

    /// Draws the view with its top left at `scene_corner`, and the panels over it.
    pub(crate) fn present_with_ui(
        &mut self,
        window_size: [u32; 2],
        scene_corner: [u32; 2],
        ui: Option<UiFrame>,
    ) -> Result<(), Error> {
        if self.window.is_none() {
            return Err(Error::Unsupported(
                "there is no window to present to: call attach_window first".into(),
            ));
        }
        self.on_gpu(|gpu| {
            gpu.renderer.present(
                gpu.inputs,
                &gpu.requests.highlights(gpu.selection, gpu.inputs.scene),
                window_size,
                scene_corner,
                ui,
            )?;
            gpu.requests
                .collect(gpu.renderer, gpu.inputs.scene, gpu.selection)
        })
    }
}

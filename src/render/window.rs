//! Shows frames in a window.

use std::sync::Arc;

use super::{Highlights, Renderer, Result, Settings, Stage};
use crate::gpu::{
    Device, DeviceOptions, Instance, Surface, Swapchain, UiFrame, UiRenderer, Window,
};

pub(super) struct WindowOutput {
    ui: Option<UiRenderer>,
    swapchain: Swapchain,
    last_frame: u64,
}

impl Renderer {
    pub fn for_window(settings: &Settings, window: &Arc<dyn Window>) -> Result<Self> {
        let instance = Arc::new(Instance::new(
            Surface::instance_extensions(&**window)?,
            settings.validation.clone(),
        )?);
        let surface = Surface::new(&instance, window)?;
        let can_present = |physical, family| surface.is_served_by(physical, family);
        let options = DeviceOptions {
            wanted: settings.device,
            allow_atomics64: settings.atomics64,
            can_present: Some(&can_present),
        };
        let mut renderer = Self::new(Device::new(instance, &options)?, settings)?;
        renderer.window = Some(WindowOutput {
            ui: None,
            swapchain: Swapchain::new(&renderer.device, surface)?,
            last_frame: 0,
        });
        Ok(renderer)
    }

    /// Draws the view with its top left at `corner`, and the panels over it. A window without area shows nothing.
    pub fn present(
        &mut self,
        stage: Stage,
        highlights: &Highlights,
        size: [u32; 2],
        corner: [u32; 2],
        ui: Option<UiFrame>,
    ) -> Result<()> {
        let window = self
            .window
            .as_mut()
            .expect("the engine checks for a window");
        if let Some(ui) = ui {
            let renderer = match window.ui.take() {
                Some(renderer) => renderer,
                None => UiRenderer::new(&self.device, &window.swapchain)?,
            };
            window.ui.insert(renderer).update_textures(ui.textures)?;
        }
        if size.contains(&0) {
            return Ok(());
        }
        if self.device.is_software() {
            // A second frame in flight would share the same cores, and only delay input.
            self.queue.wait(window.last_frame)?;
        }
        let Some(target) = window.swapchain.acquire(&mut self.queue, size)? else {
            return Ok(());
        };

        let (commands, targets) = self.record_frame(stage, highlights)?;
        let window = self.window.as_mut().expect("it was there above");
        window
            .swapchain
            .paste(&commands, &target, &targets.picture, corner);
        if let Some((renderer, ui)) = window.ui.as_mut().zip(ui) {
            renderer.draw(&commands, &target, &ui)?;
        }
        window.last_frame = commands.serial;
        Ok(window
            .swapchain
            .present(&mut self.queue, commands, &target)?)
    }
}

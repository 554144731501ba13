//! Shows frames in a window.

use std::sync::Arc;

use super::context::Context;
use super::encoder::Encoder;
use super::view::Targets;
use super::{Result, Settings};
use crate::gpu::{
    Device, DeviceOptions, Instance, Surface, Swapchain, UiFrame, UiRenderer, Window,
};

pub(super) struct WindowOutput {
    ui: Option<UiRenderer>,
    swapchain: Swapchain,
    last_frame: u64,
}

impl WindowOutput {
    /// Opens a device that can draw to the window.
    pub fn open(settings: &Settings, window: &Arc<dyn Window>) -> Result<(Arc<Device>, Self)> {
        let extensions = Surface::instance_extensions(&**window)?;
        let instance = Arc::new(Instance::new(extensions, settings.validation.clone())?);
        let surface = Surface::new(&instance, window)?;
        let can_present = |physical, family| surface.is_served_by(physical, family);
        let options = DeviceOptions {
            wanted: settings.device,
            allow_atomics64: settings.atomics64,
            can_present: Some(&can_present),
        };
        let device = Device::new(instance, &options)?;
        let swapchain = Swapchain::new(&device, surface)?;
        Ok((
            device,
            Self {
                ui: None,
                swapchain,
                last_frame: 0,
            },
        ))
    }

    /// Shows the picture that `draw` records with its top left at `corner`, and the panels over it.
    /// A window without area shows nothing.
    pub fn present(
        &mut self,
        context: &mut Context,
        size: [u32; 2],
        corner: [u32; 2],
        ui: Option<UiFrame>,
        draw: impl FnOnce(&mut Encoder) -> Result<Arc<Targets>>,
    ) -> Result<()> {
        if let Some(ui) = ui {
            let renderer = match self.ui.take() {
                Some(renderer) => renderer,
                None => UiRenderer::new(&context.device, &self.swapchain)?,
            };
            self.ui.insert(renderer).update_textures(ui.textures)?;
        }
        if size.contains(&0) {
            return Ok(());
        }
        if context.device.is_software() {
            // A second frame in flight would share the same cores, and only delay input.
            context.wait(self.last_frame)?;
        }
        let Some(target) = self.swapchain.acquire(&mut context.queue, size)? else {
            return Ok(());
        };

        let mut encoder = Encoder::begin(context)?;
        let targets = draw(&mut encoder)?;
        // Only the copy waits for the swapchain's image, so the frame starts at once.
        encoder.split()?;
        let commands = encoder.commands;
        self.swapchain
            .paste(&commands, &target, &targets.picture, corner);
        if let Some((renderer, ui)) = self.ui.as_mut().zip(ui) {
            renderer.draw(&commands, &target, &ui)?;
        }
        self.last_frame = commands.serial;
        Ok(self
            .swapchain
            .present(&mut context.queue, commands, &target)?)
    }
}

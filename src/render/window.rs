//! Shows frames in a window.

use std::sync::Arc;

use super::context::Context;
use super::encoder::Encoder;
use super::view::Targets;
use super::{Options, Result};
use crate::gpu::{
    Device, DeviceOptions, GpuError, Instance, Surface, Swapchain, UiFrame, UiRenderer, Validation,
    Window,
};

/// How much work a window's frame is worth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Effort {
    /// It is drawn at this share of the view's size, and stretched.
    Draft(f64),
    Plain,
    /// If nothing has changed, it adds one of the look's samples.
    Refine,
}

/// How a picture goes into the window.
#[derive(Clone, Copy)]
pub(crate) struct Presentation<'a> {
    pub window_size: [u32; 2],
    /// Where the picture's top left goes.
    pub corner: [u32; 2],
    pub effort: Effort,
    /// The panels over it.
    pub ui: Option<UiFrame<'a>>,
    /// Called just before the frame is handed to the window system, and only then.
    pub before_present: &'a dyn Fn(),
}

pub(super) struct WindowOutput {
    ui: Option<UiRenderer>,
    swapchain: Swapchain,
    /// The submissions that ended the first frame and the last.
    first_frame: Option<u64>,
    last_frame: u64,
}

impl WindowOutput {
    /// Opens a device that can draw to the window.
    pub fn open(
        options: &Options,
        validation: Option<Arc<Validation>>,
        window: &Arc<dyn Window>,
    ) -> Result<(Arc<Device>, Self)> {
        let extensions = Surface::instance_extensions(&**window)?;
        let instance = Arc::new(Instance::new(extensions, validation)?);
        let surface = Arc::new(Surface::new(&instance, window)?);
        let can_present = |physical, family| surface.is_served_by(physical, family);
        let options = DeviceOptions {
            wanted: options.device.as_deref(),
            allow_atomics64: options.atomics64,
            allow_texture_table: options.samplers,
            can_present: Some(&can_present),
        };
        Ok(Device::first_that(&instance, &options, |device| {
            let output = Self::new(Swapchain::new(&device, surface.clone())?);
            Ok((device, output))
        })?)
    }

    /// Draws to one more window with a device that was opened for another.
    pub fn on_device(device: &Arc<Device>, window: &Arc<dyn Window>) -> Result<Self> {
        let surface = Arc::new(Surface::new(&device.instance, window)?);
        if !surface.is_served_by(device.physical.raw, device.physical.queue_family) {
            let name = &device.physical.info.name;
            return Err(
                GpuError::Window(format!("{name}, which draws the other windows, cannot")).into(),
            );
        }
        Ok(Self::new(Swapchain::new(device, surface)?))
    }

    fn new(swapchain: Swapchain) -> Self {
        Self {
            ui: None,
            swapchain,
            first_frame: None,
            last_frame: 0,
        }
    }

    /// Whether the GPU is known to have got through a frame. That one was presented does not show it.
    pub fn has_finished_a_frame(&self, context: &Context) -> bool {
        self.first_frame
            .is_some_and(|serial| serial <= context.queue.finished())
    }

    /// Shows the picture that `draw` records, at `picture_size`. Returns false if the window has no area or takes no frame now.
    pub fn present(
        &mut self,
        context: &mut Context,
        presentation: Presentation,
        picture_size: [u32; 2],
        draw: impl FnOnce(&mut Encoder) -> Result<Arc<Targets>>,
    ) -> Result<bool> {
        let Presentation {
            window_size: size,
            corner,
            ui,
            before_present,
            ..
        } = presentation;
        if let Some(ui) = ui {
            let renderer = match self.ui.take() {
                Some(renderer) => renderer,
                None => UiRenderer::new(&context.device, &self.swapchain)?,
            };
            self.ui.insert(renderer).update_atlas(ui.atlas)?;
        }
        if size.contains(&0) {
            return Ok(false);
        }
        if context.device.is_tuned_for_software() {
            // A second frame in flight would share the same cores, and only delay input.
            context.wait(self.last_frame)?;
        }
        let Some(target) = self.swapchain.acquire(&mut context.queue, size)? else {
            return Ok(false);
        };

        let mut encoder = Encoder::begin(context)?;
        let targets = draw(&mut encoder)?;
        // Only the copy waits for the swapchain's image, so the frame starts at once.
        encoder.split()?;
        let commands = encoder.commands;
        self.swapchain
            .paste(&commands, &target, &targets.picture, corner, picture_size);
        if let Some((renderer, ui)) = self.ui.as_mut().zip(ui) {
            renderer.draw(&commands, &target, &ui)?;
        }
        self.last_frame = commands.serial;
        self.first_frame.get_or_insert(commands.serial);
        Ok(self
            .swapchain
            .present(&mut context.queue, commands, &target, before_present)?)
    }
}

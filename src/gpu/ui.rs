//! Draws egui over the window's image.

use std::sync::Arc;

use ash::vk;
use egui_ash_renderer::allocator::GpuAllocator;
use egui_ash_renderer::{DynamicRendering, Options, RenderMode, Renderer, RendererError};

use super::commands::attachment;
use super::swapchain::{FRAMES_IN_FLIGHT, Target};
use super::{Commands, Context, Device, GpuError, Result, Swapchain};

/// One frame of egui's output.
#[derive(Clone, Copy)]
pub(crate) struct UiFrame<'a> {
    pub primitives: &'a [egui::ClippedPrimitive],
    pub textures: &'a egui::TexturesDelta,
    pub pixels_per_point: f32,
}

pub(crate) struct UiRenderer {
    renderer: Renderer<GpuAllocator>,
    /// For the renderer's own uploads.
    pool: vk::CommandPool,
    /// Textures that the last frame was the last to use.
    unneeded: Vec<egui::TextureId>,
    device: Arc<Device>,
}

fn ui_error(error: RendererError) -> GpuError {
    match error {
        RendererError::Vulkan(result) => Err::<(), _>(result).to("draw the panels").unwrap_err(),
        RendererError::GpuAllocator(error) => {
            GpuError::OutOfMemory(format!("for the panels: {error}"))
        }
        other => GpuError::Window(other.to_string()),
    }
}

impl UiRenderer {
    pub fn new(device: &Arc<Device>, swapchain: &Swapchain) -> Result<Self> {
        let format = swapchain.format.format;
        let formats = DynamicRendering {
            color_attachment_format: format,
            depth_attachment_format: None,
            stencil_attachment_format: None,
        };
        let srgb_framebuffer = matches!(
            format,
            vk::Format::B8G8R8A8_SRGB | vk::Format::R8G8B8A8_SRGB
        );
        let options = Options {
            in_flight_frames: FRAMES_IN_FLIGHT,
            srgb_framebuffer,
            ..Options::default()
        };
        let (allocator, mode) = (
            device.shared_allocator().clone(),
            RenderMode::DynamicRendering(formats),
        );
        let renderer = Renderer::with_gpu_allocator(allocator, device.raw.clone(), mode, options)
            .map_err(ui_error)?;
        let info =
            vk::CommandPoolCreateInfo::default().queue_family_index(device.physical.queue_family);
        // SAFETY: the family is the device's.
        let pool =
            unsafe { device.raw.create_command_pool(&info, None) }.to("create a command pool")?;
        Ok(Self {
            renderer,
            pool,
            unneeded: Vec::new(),
            device: device.clone(),
        })
    }

    /// Takes a frame's texture changes, whether or not the frame is shown. They are rare, so it may wait for the GPU.
    pub fn update_textures(&mut self, changes: &egui::TexturesDelta) -> Result<()> {
        if !changes.set.is_empty() || !self.unneeded.is_empty() {
            self.device.wait_idle();
        }
        let unneeded =
            std::mem::replace(&mut self.unneeded, changes.free.iter().copied().collect());
        unneeded
            .into_iter()
            .try_for_each(|id| self.renderer.free_texture(id))
            .map_err(ui_error)?;
        for (&id, deltas) in &changes.set {
            deltas
                .iter()
                .try_for_each(|delta| {
                    self.renderer
                        .set_texture(self.device.queue, self.pool, id, delta)
                })
                .map_err(ui_error)?;
        }
        Ok(())
    }

    pub fn draw(&mut self, commands: &Commands, target: &Target, frame: &UiFrame) -> Result<()> {
        let color = [attachment(target.view, false)];
        let info = vk::RenderingInfo::default()
            .render_area(target.extent.into())
            .layer_count(1)
            .color_attachments(&color);
        // SAFETY: the commands are recording, outside a pass, and the image is acquired.
        unsafe { self.device.raw.cmd_begin_rendering(commands.raw, &info) };
        let drawn = self.renderer.cmd_draw(
            commands.raw,
            target.extent,
            frame.pixels_per_point,
            frame.primitives,
        );
        // SAFETY: the pass was begun above.
        unsafe { self.device.raw.cmd_end_rendering(commands.raw) };
        drawn.map_err(ui_error)
    }
}

impl Drop for UiRenderer {
    fn drop(&mut self) {
        self.device.wait_idle();
        // SAFETY: the GPU is idle.
        unsafe { self.device.raw.destroy_command_pool(self.pool, None) };
    }
}

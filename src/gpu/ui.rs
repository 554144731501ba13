//! Draws egui over the window's image.

use std::sync::Arc;

use ash::vk;
use egui_ash_renderer::allocator::GpuAllocator;
use egui_ash_renderer::{DynamicRendering, Options, RenderMode, Renderer, RendererError};

use super::commands::attachment;
use super::swapchain::{FRAMES_IN_FLIGHT, Target};
use super::{Commands, Context, Device, GpuError, Result, Swapchain};

/// Triangles in physical pixels, which all sample one image.
#[derive(Clone, Copy)]
pub(crate) struct UiFrame<'a> {
    pub primitives: &'a [egui::ClippedPrimitive],
    pub atlas: &'a Arc<egui::ColorImage>,
}

pub(crate) struct UiRenderer {
    renderer: Renderer<GpuAllocator>,
    /// For the renderer's own uploads.
    pool: vk::CommandPool,
    /// The one that the GPU has.
    atlas: Option<Arc<egui::ColorImage>>,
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
            atlas: None,
            device: device.clone(),
        })
    }

    /// Uploads the atlas if it is another. That is rare, so it may wait for the GPU.
    pub fn update_atlas(&mut self, atlas: &Arc<egui::ColorImage>) -> Result<()> {
        if self
            .atlas
            .as_ref()
            .is_some_and(|own| Arc::ptr_eq(own, atlas))
        {
            return Ok(());
        }
        self.device.wait_idle();
        let whole = egui::epaint::ImageDelta::full(atlas.clone(), egui::TextureOptions::LINEAR);
        self.renderer
            .set_texture(
                self.device.queue,
                self.pool,
                egui::TextureId::default(),
                &whole,
            )
            .map_err(ui_error)?;
        self.atlas = Some(atlas.clone());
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
        let drawn = self
            .renderer
            .cmd_draw(commands.raw, target.extent, 1.0, frame.primitives);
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

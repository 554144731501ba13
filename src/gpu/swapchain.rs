//! A window's surface and swapchain.

use std::ffi::c_char;
use std::sync::Arc;

use ash::{khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::commands::layers;
use super::image::{create_view, whole};
use super::{Commands, Context, Device, GpuError, Image, Instance, Queue, Result};

/// How many frames the CPU may be ahead of the GPU.
pub(super) const FRAMES_IN_FLIGHT: usize = 2;

const COLOR: vk::ImageAspectFlags = vk::ImageAspectFlags::COLOR;

pub(crate) trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<W: HasWindowHandle + HasDisplayHandle + Send + Sync> Window for W {}

fn window_error(error: impl std::fmt::Display) -> GpuError {
    GpuError::Window(error.to_string())
}

pub(crate) struct Surface {
    raw: vk::SurfaceKHR,
    functions: khr::surface::Instance,
    _owners: (Arc<Instance>, Arc<dyn Window>),
}

impl Surface {
    pub fn instance_extensions(window: &dyn Window) -> Result<&'static [*const c_char]> {
        ash_window::enumerate_required_extensions(
            window.display_handle().map_err(window_error)?.as_raw(),
        )
        .map_err(window_error)
    }

    pub fn new(instance: &Arc<Instance>, window: &Arc<dyn Window>) -> Result<Self> {
        let display = window.display_handle().map_err(window_error)?.as_raw();
        let handle = window.window_handle().map_err(window_error)?.as_raw();
        // SAFETY: the instance has the window's extensions, and the surface keeps both alive.
        let raw = unsafe {
            ash_window::create_surface(instance.entry, &instance.raw, display, handle, None)
        }
        .map_err(window_error)?;
        let functions = khr::surface::Instance::new(instance.entry, &instance.raw);
        Ok(Self {
            raw,
            functions,
            _owners: (instance.clone(), window.clone()),
        })
    }

    pub fn is_served_by(&self, physical: vk::PhysicalDevice, family: u32) -> bool {
        // SAFETY: the device is of the surface's instance, and has this family.
        unsafe {
            self.functions
                .get_physical_device_surface_support(physical, family, self.raw)
        }
        .unwrap_or(false)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: the swapchain owns the surface, and is destroyed first.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}

/// One of the swapchain's images, acquired for a frame.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub(super) view: vk::ImageView,
    pub(super) extent: vk::Extent2D,
    image: vk::Image,
    index: u32,
    /// Signalled when the frame is drawn. Each image has its own, as nothing tells when presentation is done with it.
    drawn: vk::Semaphore,
}

pub(crate) struct Swapchain {
    raw: vk::SwapchainKHR,
    functions: khr::swapchain::Device,
    pub(super) format: vk::SurfaceFormatKHR,
    targets: Vec<Target>,
    /// The window size that it was built for; `None` if it must be built again.
    built_for: Option<[u32; 2]>,
    /// For each frame in flight: what acquiring signals, and the submission that waits for it.
    frames: [(vk::Semaphore, u64); FRAMES_IN_FLIGHT],
    device: Arc<Device>,
    surface: Surface,
}

impl Swapchain {
    pub fn new(device: &Arc<Device>, surface: Surface) -> Result<Self> {
        // SAFETY: the device was chosen for serving this surface.
        let formats = unsafe {
            surface
                .functions
                .get_physical_device_surface_formats(device.physical.raw, surface.raw)
        };
        let formats = formats.map_err(window_error)?;
        // The picture is already sRGB-encoded, and must reach the screen unchanged.
        let plain = [
            vk::Format::B8G8R8A8_UNORM,
            vk::Format::R8G8B8A8_UNORM,
            vk::Format::A2B10G10R10_UNORM_PACK32,
        ];
        let format = plain
            .iter()
            .find_map(|&plain| formats.iter().find(|offered| offered.format == plain))
            .or(formats.first());
        let mut swapchain = Self {
            raw: vk::SwapchainKHR::null(),
            functions: khr::swapchain::Device::new(&device.instance.raw, &device.raw),
            format: *format.ok_or_else(|| window_error("it offers no pixel format"))?,
            targets: Vec::new(),
            built_for: None,
            frames: Default::default(),
            device: device.clone(),
            surface,
        };
        for frame in 0..FRAMES_IN_FLIGHT {
            swapchain.frames[frame].0 = swapchain.semaphore()?;
        }
        Ok(swapchain)
    }

    fn semaphore(&self) -> Result<vk::Semaphore> {
        // SAFETY: the description is complete.
        unsafe {
            self.device
                .raw
                .create_semaphore(&vk::SemaphoreCreateInfo::default(), None)
        }
        .to("create a semaphore")
    }

    /// The image for the next frame, or `None` if the window cannot show one now. The size comes from the caller,
    /// because Wayland never reports a swapchain as outdated.
    pub fn acquire(&mut self, queue: &mut Queue, size: [u32; 2]) -> Result<Option<Target>> {
        /// A hidden window may hand out no images at all.
        const PATIENCE_NS: u64 = 1_000_000_000;
        let (acquired, last_use) = self.frames[0];
        queue.wait(last_use)?;
        for _attempt in 0..3 {
            if self.built_for != Some(size) && !self.build(size)? {
                break;
            }
            // SAFETY: the swapchain is current, and the last wait on the semaphore has finished.
            match unsafe {
                self.functions.acquire_next_image(
                    self.raw,
                    PATIENCE_NS,
                    acquired,
                    vk::Fence::null(),
                )
            } {
                Ok((index, suboptimal)) => {
                    self.built_for = self.built_for.filter(|_| !suboptimal);
                    return Ok(Some(self.targets[index as usize]));
                }
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.built_for = None,
                Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => break,
                Err(error) => return Err(error).to("acquire the window's image"),
            }
        }
        Ok(None)
    }

    /// Returns false if the window has no area.
    fn build(&mut self, size: [u32; 2]) -> Result<bool> {
        self.device.wait_idle();
        // SAFETY: the device was chosen for serving this surface.
        let offered = unsafe {
            self.surface
                .functions
                .get_physical_device_surface_capabilities(
                    self.device.physical.raw,
                    self.surface.raw,
                )
        };
        let offered = offered.map_err(window_error)?;
        let (min, max) = (offered.min_image_extent, offered.max_image_extent);
        let extent = match offered.current_extent.width {
            u32::MAX => vk::Extent2D {
                width: size[0].clamp(min.width, max.width),
                height: size[1].clamp(min.height, max.height),
            },
            _ => offered.current_extent,
        };
        if extent.width == 0 || extent.height == 0 {
            return Ok(false);
        }
        let most = if offered.max_image_count == 0 {
            u32::MAX
        } else {
            offered.max_image_count
        };
        // The lowest bit is OPAQUE, where that is offered.
        let alpha = vk::CompositeAlphaFlagsKHR::from_raw(
            1 << offered.supported_composite_alpha.as_raw().trailing_zeros(),
        );
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface.raw)
            .min_image_count(offered.min_image_count.max(3).min(most))
            .image_format(self.format.format)
            .image_color_space(self.format.color_space)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(offered.current_transform)
            .composite_alpha(alpha)
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true)
            .old_swapchain(self.raw);
        // SAFETY: every value is one that the surface offers, and the GPU is idle.
        let new = unsafe { self.functions.create_swapchain(&info, None) };
        self.destroy_images();
        self.raw = new.to("create the swapchain")?;

        // SAFETY: the swapchain was just made.
        let images = unsafe { self.functions.get_swapchain_images(self.raw) }
            .to("get the swapchain's images")?;
        for (index, image) in (0..).zip(images) {
            self.targets.push(Target {
                view: vk::ImageView::null(),
                extent,
                image,
                index,
                drawn: self.semaphore()?,
            });
            self.targets[index as usize].view =
                create_view(&self.device, image, self.format.format, COLOR)?;
        }
        self.built_for = Some(size);
        Ok(true)
    }

    /// Clears the target, and copies as much of `picture` as fits with its top left at `corner`.
    pub fn paste(&self, commands: &Commands, target: &Target, picture: &Image, corner: [u32; 2]) {
        commands.change_layout(
            target.image,
            COLOR,
            vk::ImageLayout::UNDEFINED,
            vk::ImageLayout::GENERAL,
        );
        let room = [target.extent.width, target.extent.height];
        let [width, height] =
            [0, 1].map(|axis| picture.size[axis].min(room[axis].saturating_sub(corner[axis])));
        let at = |x: u32, y: u32, z: i32| vk::Offset3D {
            x: x as i32,
            y: y as i32,
            z,
        };
        let region = [vk::ImageBlit::default()
            .src_subresource(layers(COLOR))
            .src_offsets([at(0, 0, 0), at(width, height, 1)])
            .dst_subresource(layers(COLOR))
            .dst_offsets([
                at(corner[0], corner[1], 0),
                at(corner[0] + width, corner[1] + height, 1),
            ])];
        let (device, general) = (&self.device.raw, vk::ImageLayout::GENERAL);
        if [width, height] != room {
            let backdrop = vk::ClearColorValue {
                float32: [0.1, 0.11, 0.13, 1.0],
            };
            // SAFETY: the commands are recording, and the image is acquired.
            unsafe {
                device.cmd_clear_color_image(
                    commands.raw,
                    target.image,
                    general,
                    &backdrop,
                    &[whole(COLOR)],
                )
            };
            commands.barrier();
        }
        if width > 0 && height > 0 {
            // SAFETY: as above, and the region is inside both images.
            unsafe {
                device.cmd_blit_image(
                    commands.raw,
                    picture.raw,
                    general,
                    target.image,
                    general,
                    &region,
                    vk::Filter::NEAREST,
                )
            };
        }
        commands.barrier();
    }

    /// Submits the frame and shows it.
    pub fn present(
        &mut self,
        queue: &mut Queue,
        commands: Commands,
        target: &Target,
    ) -> Result<()> {
        commands.change_layout(
            target.image,
            COLOR,
            vk::ImageLayout::GENERAL,
            vk::ImageLayout::PRESENT_SRC_KHR,
        );
        let (drawn, swapchains, indices) = ([target.drawn], [self.raw], [target.index]);
        self.frames[0].1 = queue.submit_between(commands, &[self.frames[0].0], &drawn)?;
        self.frames.rotate_left(1);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&drawn)
            .swapchains(&swapchains)
            .image_indices(&indices);
        // SAFETY: the image is acquired, and the submission that signals the semaphore is made.
        match unsafe { self.functions.queue_present(self.device.queue, &info) } {
            Ok(false) => {}
            Ok(true) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.built_for = None,
            Err(error) => return Err(error).to("present"),
        }
        Ok(())
    }

    fn destroy_images(&mut self) {
        self.built_for = None;
        // SAFETY: both callers have waited for the GPU.
        unsafe {
            for target in self.targets.drain(..) {
                self.device.raw.destroy_image_view(target.view, None);
                self.device.raw.destroy_semaphore(target.drawn, None);
            }
            self.functions
                .destroy_swapchain(std::mem::take(&mut self.raw), None);
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.device.wait_idle();
        self.destroy_images();
        // SAFETY: the GPU is idle.
        self.frames.iter().for_each(|&(semaphore, _)| unsafe {
            self.device.raw.destroy_semaphore(semaphore, None)
        });
    }
}

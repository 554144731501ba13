//! A window's swapchain: the images that frames are copied to and shown from.

use std::sync::Arc;

use ash::{khr, vk};

use super::commands::layers;
use super::image::{create_view, whole};
use super::surface::window_error;
use super::{Commands, Context, Device, Image, Queue, Result, Surface, fault};

/// How many frames the CPU may be ahead of the GPU.
pub(super) const FRAMES_IN_FLIGHT: usize = 2;

const COLOR: vk::ImageAspectFlags = vk::ImageAspectFlags::COLOR;

/// The picture is copied in, and the panels are drawn over it. Vulkan guarantees only the second.
const USAGE: vk::ImageUsageFlags = vk::ImageUsageFlags::from_raw(
    vk::ImageUsageFlags::TRANSFER_DST.as_raw() | vk::ImageUsageFlags::COLOR_ATTACHMENT.as_raw(),
);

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
    surface: Arc<Surface>,
}

impl Swapchain {
    /// Fails if the device cannot draw to the surface after all.
    pub fn new(device: &Arc<Device>, surface: Arc<Surface>) -> Result<Self> {
        let mut swapchain = Self {
            raw: vk::SwapchainKHR::null(),
            functions: khr::swapchain::Device::new(&device.instance.raw, &device.raw),
            format: choose_format(device, &surface)?,
            targets: Vec::new(),
            built_for: None,
            frames: Default::default(),
            device: device.clone(),
            surface,
        };
        for frame in 0..FRAMES_IN_FLIGHT {
            swapchain.frames[frame].0 = swapchain.semaphore()?;
        }
        // Only making one shows that it can be made. The first frame brings the real size.
        swapchain.build([1, 1])?;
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
            let next = fault::inject("acquire", vk::Result::TIMEOUT).and_then(|()| {
                // SAFETY: the swapchain is current, and the last wait on the semaphore has finished.
                unsafe {
                    self.functions.acquire_next_image(
                        self.raw,
                        PATIENCE_NS,
                        acquired,
                        vk::Fence::null(),
                    )
                }
            });
            match next {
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
        let offered = self.surface.capabilities(&self.device)?;
        if !offered.supported_usage_flags.contains(USAGE) {
            return Err(window_error(
                "its images cannot be copied to (they lack TRANSFER_DST)",
            ));
        }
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
            .image_usage(USAGE)
            .pre_transform(offered.current_transform)
            .composite_alpha(alpha)
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true)
            .old_swapchain(self.raw);
        fault::inject("swapchain", vk::Result::ERROR_INITIALIZATION_FAILED)
            .to("create the swapchain")?;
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

    /// Clears the target, and copies as much of `picture` as fits, stretched to `size` and with its top left at `corner`.
    pub fn paste(
        &self,
        commands: &Commands,
        target: &Target,
        picture: &Image,
        corner: [u32; 2],
        size: [u32; 2],
    ) {
        commands.change_layout(
            target.image,
            COLOR,
            vk::ImageLayout::UNDEFINED,
            vk::ImageLayout::GENERAL,
        );
        let room = [target.extent.width, target.extent.height];
        let [width, height] =
            [0, 1].map(|axis| size[axis].min(room[axis].saturating_sub(corner[axis])));
        let source = |length: u32, axis: usize| (length * picture.size[axis]).div_ceil(size[axis]);
        let filter = if size == picture.size {
            vk::Filter::NEAREST
        } else {
            vk::Filter::LINEAR
        };
        let at = |x: u32, y: u32, z: i32| vk::Offset3D {
            x: x as i32,
            y: y as i32,
            z,
        };
        let region = [vk::ImageBlit::default()
            .src_subresource(layers(COLOR))
            .src_offsets([at(0, 0, 0), at(source(width, 0), source(height, 1), 1)])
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
                    filter,
                )
            };
        }
        commands.barrier();
    }

    /// Submits the frame and shows it. Returns false if the window has changed so much that it refused the frame.
    pub fn present(
        &mut self,
        queue: &mut Queue,
        commands: Commands,
        target: &Target,
        before_present: &dyn Fn(),
    ) -> Result<bool> {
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
        before_present();
        // SAFETY: the image is acquired, and the submission that signals the semaphore is made.
        let presented = unsafe { self.functions.queue_present(self.device.queue, &info) };
        queue.inject_hang();
        match presented {
            Ok(suboptimal) => {
                self.built_for = self.built_for.filter(|_| !suboptimal);
                Ok(true)
            }
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => {
                self.built_for = None;
                Ok(false)
            }
            Err(error) => Err(error).to("present"),
        }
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

fn choose_format(device: &Device, surface: &Surface) -> Result<vk::SurfaceFormatKHR> {
    /// The picture is already sRGB-encoded, and these take it unchanged.
    const PLAIN: [vk::Format; 3] = [
        vk::Format::B8G8R8A8_UNORM,
        vk::Format::R8G8B8A8_UNORM,
        vk::Format::A2B10G10R10_UNORM_PACK32,
    ];
    let takes_blits = |format| {
        // SAFETY: the handle is this instance's.
        let properties = unsafe {
            device
                .instance
                .raw
                .get_physical_device_format_properties(device.physical.raw, format)
        };
        properties
            .optimal_tiling_features
            .contains(vk::FormatFeatureFlags::BLIT_DST)
    };
    let mut offered = surface.formats(device)?;
    offered.retain(|offer| {
        offer.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR && takes_blits(offer.format)
    });
    PLAIN
        .iter()
        .find_map(|&plain| offered.iter().find(|offer| offer.format == plain))
        .or(offered.first())
        .copied()
        .ok_or_else(|| {
            window_error("it offers no pixel format in the sRGB colour space that can be copied to")
        })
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

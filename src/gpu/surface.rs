//! A window as Vulkan sees it.

use std::ffi::c_char;
use std::sync::Arc;

use ash::{khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::{Device, GpuError, Instance, Result};

pub(crate) trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<W: HasWindowHandle + HasDisplayHandle + Send + Sync> Window for W {}

pub(super) fn window_error(error: impl std::fmt::Display) -> GpuError {
    GpuError::Window(error.to_string())
}

pub(crate) struct Surface {
    pub(super) raw: vk::SurfaceKHR,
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
        let raw = create(instance, &**window)?;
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

    pub(super) fn formats(&self, device: &Device) -> Result<Vec<vk::SurfaceFormatKHR>> {
        // SAFETY: the device was chosen for serving this surface.
        unsafe {
            self.functions
                .get_physical_device_surface_formats(device.physical.raw, self.raw)
        }
        .map_err(window_error)
    }

    pub(super) fn capabilities(&self, device: &Device) -> Result<vk::SurfaceCapabilitiesKHR> {
        // SAFETY: the device was chosen for serving this surface.
        unsafe {
            self.functions
                .get_physical_device_surface_capabilities(device.physical.raw, self.raw)
        }
        .map_err(window_error)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: every swapchain holds its surface, so all are gone.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}

#[cfg(not(target_os = "macos"))]
fn create(instance: &Instance, window: &dyn Window) -> Result<vk::SurfaceKHR> {
    let display = window.display_handle().map_err(window_error)?.as_raw();
    let handle = window.window_handle().map_err(window_error)?.as_raw();
    // SAFETY: the instance has the window's extensions, and the `Surface` keeps both alive.
    unsafe { ash_window::create_surface(instance.entry, &instance.raw, display, handle, None) }
        .map_err(window_error)
}

/// ash-window's layer keeps the scale of the display that it was made on, so after a move to another the picture and
/// the pointer would disagree. This layer follows its view's scale.
#[cfg(target_os = "macos")]
fn create(instance: &Instance, window: &dyn Window) -> Result<vk::SurfaceKHR> {
    let handle = window.window_handle().map_err(window_error)?.as_raw();
    let raw_window_handle::RawWindowHandle::AppKit(handle) = handle else {
        return Err(window_error("it is not an AppKit window"));
    };
    // SAFETY: the handle holds a live `NSView`.
    let layer = unsafe { raw_window_metal::Layer::from_ns_view(handle.ns_view) };
    let info = vk::MetalSurfaceCreateInfoEXT::default().layer(layer.as_ptr().as_ptr());
    let functions = ash::ext::metal_surface::Instance::new(instance.entry, &instance.raw);
    // SAFETY: the instance has the extension. The view retains the layer, and the `Surface` keeps the view alive.
    unsafe { functions.create_metal_surface(&info, None) }.map_err(window_error)
}

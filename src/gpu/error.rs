//! What can go wrong with Vulkan, each said in one sentence with its remedy.

use ash::vk;

pub(crate) type Result<T> = std::result::Result<T, GpuError>;

/// Why the GPU could not do its work.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// There is no Vulkan loader, or no driver behind it.
    #[error(
        "no Vulkan driver was found ({0}): install your GPU's driver, or a software one \
         (Debian and Ubuntu: libvulkan1 mesa-vulkan-drivers)"
    )]
    NoDriver(String),
    /// No device fits. The text says why.
    #[error("{0}; `vkpick devices` lists the devices and what each lacks")]
    NoDevice(String),
    /// Validation was asked for, but its layer is missing.
    #[error(
        "the Vulkan validation layer is not installed (Debian and Ubuntu: vulkan-validationlayers)"
    )]
    NoValidationLayer,
    /// The validation layer reported an error, or something leaked.
    #[error("Vulkan validation failed: {0}")]
    Validation(String),
    /// The device was lost.
    #[error("the GPU was lost, most likely to a driver reset: try again, or choose another device")]
    DeviceLost,
    /// Memory ran out. The text gives the sizes.
    #[error(
        "the GPU is out of memory ({0}): use a smaller scene or image, or close other programs"
    )]
    OutOfMemory(String),
    /// The scene or the image is beyond one of the device's limits. The text gives the sizes.
    #[error("{0}")]
    TooLarge(String),
    /// The window cannot be drawn to.
    #[error("cannot draw to the window: {0}")]
    Window(String),
    /// Any other failed call.
    #[error("Vulkan could not {action}: {result}")]
    Call {
        /// What was being done.
        action: &'static str,
        /// The driver's answer.
        result: vk::Result,
    },
}

pub(crate) trait Context<T> {
    /// Names what a failed Vulkan call was meant to do.
    fn to(self, action: &'static str) -> Result<T>;
}

impl<T> Context<T> for std::result::Result<T, vk::Result> {
    fn to(self, action: &'static str) -> Result<T> {
        self.map_err(|result| match result {
            vk::Result::ERROR_DEVICE_LOST => GpuError::DeviceLost,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                GpuError::OutOfMemory(format!("it could not {action}"))
            }
            result => GpuError::Call { action, result },
        })
    }
}

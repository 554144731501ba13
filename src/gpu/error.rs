//! What can go wrong with Vulkan, each said in one sentence with its remedy.

use ash::vk;

pub(crate) type Result<T> = std::result::Result<T, GpuError>;

const DRIVER_ADVICE: &str = if cfg!(target_os = "macos") {
    "install MoltenVK 1.3 or later on macOS 13 or later (`brew install molten-vk vulkan-loader`, or the Vulkan SDK)"
} else if cfg!(windows) {
    "install the latest driver from your GPU's maker"
} else {
    "install your GPU's driver, or a software one (Debian and Ubuntu: libvulkan1 mesa-vulkan-drivers); \
     a container also needs /dev/dri, or for NVIDIA `--gpus all` and NVIDIA_DRIVER_CAPABILITIES=all"
};

const LAYER_SOURCE: &str = if cfg!(any(target_os = "macos", windows)) {
    "it comes with the Vulkan SDK"
} else {
    "Debian and Ubuntu: vulkan-validationlayers"
};

/// Why the GPU could not do its work.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// There is no Vulkan loader, or no driver behind it.
    #[error("no Vulkan driver was found ({0}): {advice}", advice = DRIVER_ADVICE)]
    NoDriver(String),
    /// No device fits. The text says why.
    #[error("{0}; `vkpick devices` lists the devices and what each lacks")]
    NoDevice(String),
    /// Validation was asked for, but its layer is missing.
    #[error("the Vulkan validation layer is not installed ({from})", from = LAYER_SOURCE)]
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
    /// The device lacks something optional that the work needs. The text names it.
    #[error("{0}")]
    Unsupported(String),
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

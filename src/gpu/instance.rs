//! The Vulkan instance, and the validation layer's reports.

use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, Mutex, PoisonError};

use ash::{ext, khr, vk};

use super::{Context, GpuError, Result, loader};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Collects validation errors. It outlives the instance, so that it hears of leaks too.
#[derive(Debug, Default)]
pub(crate) struct Validation {
    /// The first error, and how many there have been.
    errors: Mutex<Option<(String, usize)>>,
}

impl Validation {
    pub fn report(&self, message: String) {
        self.errors
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get_or_insert((message, 0))
            .1 += 1;
    }

    /// Fails if there has ever been an error.
    pub fn check(&self) -> Result<()> {
        match &*self.errors.lock().unwrap_or_else(PoisonError::into_inner) {
            None => Ok(()),
            Some((first, 1)) => Err(GpuError::Validation(first.clone())),
            Some((first, count)) => Err(GpuError::Validation(format!(
                "{first} (and {} more)",
                count - 1
            ))),
        }
    }
}

/// How many instances the process has begun. They come and go under its lock, as that loads and unloads the drivers.
static BEGUN: Mutex<u64> = Mutex::new(0);

pub(crate) struct Instance {
    pub raw: ash::Instance,
    #[cfg(feature = "viewer")]
    pub entry: &'static ash::Entry,
    pub validation: Option<Arc<Validation>>,
    pub(super) has_debug_utils: bool,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
}

impl Instance {
    pub fn new(
        window_extensions: &[*const c_char],
        validation: Option<Arc<Validation>>,
    ) -> Result<Self> {
        let (entry, mut begun) = (
            loader::entry()?,
            BEGUN.lock().unwrap_or_else(PoisonError::into_inner),
        );
        *begun += 1;
        // The drivers are unloaded with the last instance, and NVIDIA's fails to load after about 30 times. So a
        // process that makes a second instance keeps a bare one for good.
        if *begun == 2 {
            // SAFETY: the description is complete.
            let _ = unsafe { entry.create_instance(&vk::InstanceCreateInfo::default(), None) };
        }
        let mut extensions = window_extensions.to_vec();
        // SAFETY: the query has no preconditions.
        let available = unsafe { entry.enumerate_instance_extension_properties(None) }
            .to("list its extensions")?;
        let mut flags = vk::InstanceCreateFlags::empty();
        let is_available = |name| {
            available
                .iter()
                .any(|extension| extension.extension_name_as_c_str() == Ok(name))
        };
        let has_debug_utils = validation.is_some() || is_available(ext::debug_utils::NAME);
        if has_debug_utils {
            extensions.push(ext::debug_utils::NAME.as_ptr());
        }
        // Without this, MoltenVK stays hidden.
        if is_available(khr::portability_enumeration::NAME) {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }

        let application = vk::ApplicationInfo::default()
            .application_name(c"vkpick")
            .api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default()
            .flags(flags)
            .application_info(&application);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features =
            vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let mut listener = validation.as_ref().map(messenger_info);
        if let Some(listener) = &mut listener {
            extensions.push(ext::validation_features::NAME.as_ptr());
            info = info
                .enabled_layer_names(&layers)
                .push_next(&mut features)
                .push_next(listener);
        }
        // SAFETY: every name ends in NUL, and the listener's data lives as long as the instance.
        let raw = match unsafe {
            entry.create_instance(&info.enabled_extension_names(&extensions), None)
        } {
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => return Err(GpuError::NoValidationLayer),
            Err(
                vk::Result::ERROR_INCOMPATIBLE_DRIVER | vk::Result::ERROR_EXTENSION_NOT_PRESENT,
            ) => {
                let wanted = if window_extensions.is_empty() {
                    "the loader lists none"
                } else {
                    "none can draw to this display"
                };
                return Err(GpuError::NoDriver(wanted.into()));
            }
            other => other.to("start")?,
        };
        drop(begun);
        let mut instance = Self {
            raw,
            #[cfg(feature = "viewer")]
            entry,
            validation,
            has_debug_utils,
            messenger: None,
        };
        if let Some(validation) = &instance.validation {
            let functions = ext::debug_utils::Instance::new(entry, &instance.raw);
            // SAFETY: the extension is enabled, and the instance keeps the listener's data alive.
            let messenger = unsafe {
                functions.create_debug_utils_messenger(&messenger_info(validation), None)
            };
            instance.messenger = Some((functions, messenger.to("listen to the validation layer")?));
        }
        Ok(instance)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let _turn = BEGUN.lock();
        // SAFETY: every child object holds the instance, so all are gone.
        unsafe {
            if let Some((functions, messenger)) = &self.messenger {
                functions.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

fn messenger_info(validation: &Arc<Validation>) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
    vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
        .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
        .pfn_user_callback(Some(on_message))
        .user_data(Arc::as_ptr(validation).cast_mut().cast())
}

unsafe extern "system" fn on_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    validation: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and back the pointer that the instance keeps alive.
    let (message, validation) = unsafe {
        (
            (*data).message_as_c_str(),
            &*validation.cast::<Validation>(),
        )
    };
    let message = message.unwrap_or_default().to_string_lossy();
    // A window can change size between any query of it and the swapchain's creation; the next frame catches up.
    if !message.contains("VUID-VkSwapchainCreateInfoKHR-imageExtent-01274")
        && !message.contains("VUID-VkSwapchainCreateInfoKHR-pNext-07781")
    {
        validation.report(message.into_owned());
    }
    vk::FALSE
}

//! Vulkan 1.1 devices with no more features than a test asks for. Any validation error or leak fails the test.

use std::ffi::c_void;
use std::sync::{LazyLock, Mutex};

use ash::{ext, khr, vk};

use crate::embed::gpu::{Gpu, Instance};

/// What is enabled beside `fragmentStoresAndAtomics`.
#[derive(Clone, Copy, Debug)]
pub struct Extras {
    pub dynamic_rendering: bool,
    pub atomics64: bool,
}

impl Extras {
    pub const NONE: Self = Self {
        dynamic_rendering: false,
        atomics64: false,
    };
}

pub struct Device<'a> {
    pub gpu: Gpu<'a>,
    pub features: vk::PhysicalDeviceFeatures,
    pub extras: Extras,
}

/// Runs `test` with a render pass and with dynamic rendering, each with and without 64-bit atomics.
pub fn each(test: impl Fn(&Device)) {
    for dynamic_rendering in [false, true] {
        for atomics64 in [false, true] {
            with(
                Extras {
                    dynamic_rendering,
                    atomics64,
                },
                &test,
            );
        }
    }
}

pub fn with(mut extras: Extras, test: impl FnOnce(&Device)) {
    // For the shaders of a compiler that has no 64-bit atomics.
    extras.atomics64 &= std::env::var_os("VKPICK_TEST_NO_ATOMICS64").is_none();
    let errors = validation_errors(extras, test);
    assert!(
        errors.is_empty(),
        "{} validation errors with {extras:?}, first: {}",
        errors.len(),
        errors[0]
    );
}

fn validation_errors(extras: Extras, test: impl FnOnce(&Device)) -> Vec<String> {
    // SAFETY: loading the system's Vulkan library runs only its initialisers, and the description is complete.
    static ENTRY: LazyLock<ash::Entry> = LazyLock::new(|| unsafe {
        let entry = ash::Entry::load().expect("no Vulkan loader");
        // This instance keeps the drivers loaded: NVIDIA's fails to load after about 30 times.
        let _ = entry.create_instance(&vk::InstanceCreateInfo::default(), None);
        entry
    });
    // The picker is under test, not how layers and drivers bear instances coming and going on many threads.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();

    let errors = Mutex::new(Vec::<String>::new());
    let listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
        .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
        .pfn_user_callback(Some(collect))
        .user_data((&raw const errors).cast_mut().cast());
    let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
    let mut checks = vk::ValidationFeaturesEXT::default()
        .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
    let info = vk::InstanceCreateInfo::default()
        .enabled_layer_names(&layers)
        .push_next(&mut checks);
    // SAFETY: the descriptions are valid; `errors` outlives the instance, and the messenger the device.
    unsafe {
        let instance = Instance::new(
            &ENTRY,
            info,
            &[ext::debug_utils::NAME, ext::validation_features::NAME],
        );
        let instance = instance.expect("the tests need a Vulkan driver and the validation layer");
        let utils = ext::debug_utils::Instance::new(&ENTRY, &instance.raw);
        let messenger = utils.create_debug_utils_messenger(&listener, None).unwrap();
        test(&open(&instance, extras));
        utils.destroy_debug_utils_messenger(messenger, None);
    }
    errors.into_inner().unwrap()
}

fn open(instance: &Instance, extras: Extras) -> Device<'_> {
    let features = vk::PhysicalDeviceFeatures::default()
        .fragment_stores_and_atomics(true)
        .shader_int64(extras.atomics64);
    let mut dynamic = vk::PhysicalDeviceDynamicRenderingFeatures::default().dynamic_rendering(true);
    let mut atomics =
        vk::PhysicalDeviceShaderAtomicInt64Features::default().shader_buffer_int64_atomics(true);
    let (mut info, mut extensions) = (
        vk::DeviceCreateInfo::default().enabled_features(&features),
        Vec::new(),
    );
    if extras.dynamic_rendering {
        extensions.extend([
            khr::dynamic_rendering::NAME,
            khr::depth_stencil_resolve::NAME,
            khr::create_renderpass2::NAME,
        ]);
        info = info.push_next(&mut dynamic);
    }
    if extras.atomics64 {
        extensions.push(khr::shader_atomic_int64::NAME);
        info = info.push_next(&mut atomics);
    }
    // SAFETY: each feature comes with its extension.
    let gpu = unsafe { Gpu::new(instance, info, &extensions) }.unwrap();
    println!("on {} with {extras:?}", gpu.name);
    Device {
        gpu,
        features,
        extras,
    }
}

unsafe extern "system" fn collect(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    errors: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer's data is valid, and the other pointer is the listener's.
    let (text, errors) = unsafe {
        (
            (*data).message_as_c_str(),
            &*errors.cast::<Mutex<Vec<String>>>(),
        )
    };
    errors
        .lock()
        .unwrap()
        .push(text.unwrap_or_default().to_string_lossy().into_owned());
    vk::FALSE
}

#[test]
fn validation_hears_of_hazards_and_leaks() {
    let errors = validation_errors(Extras::NONE, |Device { gpu, .. }| {
        let (commands, buffer) = (
            gpu.commands().unwrap(),
            gpu.buffer(&[0; 4], vk::BufferUsageFlags::TRANSFER_DST)
                .unwrap(),
        );
        // SAFETY: the commands are never submitted, and a leak does no harm.
        unsafe {
            gpu.device
                .begin_command_buffer(commands.raw, &Default::default())
                .unwrap();
            (0..2).for_each(|value| {
                gpu.device
                    .cmd_fill_buffer(commands.raw, buffer.raw, 0, 4, value)
            });
            gpu.device.create_fence(&Default::default(), None).unwrap();
        }
    });
    assert!(
        errors
            .iter()
            .any(|error| error.replace('-', "_").contains("WRITE_AFTER_WRITE")),
        "{errors:?}"
    );
    assert!(
        errors
            .iter()
            .any(|error| error.contains("not been destroyed")),
        "{errors:?}"
    );
}

//! Lists the machine's devices, and chooses one.

use ash::vk;

use super::{Context, GpuError, Instance, Result};

/// A Vulkan device, and whether the engine can use it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Its number, for [`Options::device`](crate::Options::device).
    pub index: usize,
    /// Its name.
    pub name: String,
    /// `discrete`, `integrated`, `virtual`, `software` or `other`.
    pub kind: &'static str,
    /// The Vulkan version that it supports.
    pub api_version: String,
    /// Its driver's name and version.
    pub driver: String,
    /// Whether it has 64-bit atomics. They are optional.
    pub atomics64: bool,
    /// What the engine needs and the device lacks. Empty if it can be used.
    pub lacks: Vec<String>,
}

/// Lists the Vulkan devices.
///
/// ```
/// assert!(vkpick::devices()?.iter().any(|device| device.lacks.is_empty()));
/// # Ok::<(), vkpick::GpuError>(())
/// ```
pub fn devices() -> Result<Vec<DeviceInfo>> {
    Ok(list(&Instance::new(&[], None)?, &|_, _| true)?
        .into_iter()
        .map(|physical| physical.info)
        .collect())
}

/// Best first.
const KINDS: [(vk::PhysicalDeviceType, &str); 5] = [
    (vk::PhysicalDeviceType::DISCRETE_GPU, "discrete"),
    (vk::PhysicalDeviceType::INTEGRATED_GPU, "integrated"),
    (vk::PhysicalDeviceType::VIRTUAL_GPU, "virtual"),
    (vk::PhysicalDeviceType::OTHER, "other"),
    (vk::PhysicalDeviceType::CPU, "software"),
];

pub(crate) struct Physical {
    pub raw: vk::PhysicalDevice,
    pub info: DeviceInfo,
    pub limits: vk::PhysicalDeviceLimits,
    pub max_allocation: u64,
    pub queue_family: u32,
    pub has_timestamps: bool,
}

/// Whether a queue family of a device can present to the window, if there is one.
pub(super) type CanPresent<'a> = &'a dyn Fn(vk::PhysicalDevice, u32) -> bool;

/// The device with the wanted number or part of a name, or else the best that fits.
pub(super) fn choose(
    instance: &Instance,
    wanted: Option<&str>,
    can_present: CanPresent,
) -> Result<Physical> {
    let mut devices = list(instance, can_present)?;
    if let Some(wanted) = wanted {
        let (number, lowercase) = (
            wanted.parse::<usize>().ok().filter(|&n| n < devices.len()),
            wanted.to_lowercase(),
        );
        devices.retain(|Physical { info, .. }| {
            number.map_or_else(
                || info.name.to_lowercase().contains(&lowercase),
                |n| n == info.index,
            )
        });
    }
    let rank = |info: &DeviceInfo| {
        (
            info.lacks.len(),
            KINDS.iter().position(|&(_, kind)| kind == info.kind),
        )
    };
    let best = devices
        .into_iter()
        .min_by_key(|physical| rank(&physical.info));
    let best = best.ok_or_else(|| {
        GpuError::NoDevice(format!(
            "there is no Vulkan device {:?}",
            wanted.unwrap_or_default()
        ))
    })?;
    if best.info.lacks.is_empty() {
        return Ok(best);
    }
    Err(GpuError::NoDevice(format!(
        "{} lacks {}: update its driver",
        best.info.name,
        best.info.lacks.join(", ")
    )))
}

fn list(instance: &Instance, can_present: CanPresent) -> Result<Vec<Physical>> {
    // SAFETY: the instance is alive.
    let devices = match unsafe { instance.raw.enumerate_physical_devices() } {
        Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
        other => other.to("list the devices")?,
    };
    if devices.is_empty() {
        return Err(GpuError::NoDriver("no driver has a device".into()));
    }
    Ok(devices
        .into_iter()
        .enumerate()
        .map(|(index, raw)| describe(&instance.raw, index, raw, can_present))
        .collect())
}

fn describe(
    instance: &ash::Instance,
    index: usize,
    raw: vk::PhysicalDevice,
    can_present: CanPresent,
) -> Physical {
    // SAFETY: the handle is this instance's.
    let (properties, families) = unsafe {
        (
            instance.get_physical_device_properties(raw),
            instance.get_physical_device_queue_family_properties(raw),
        )
    };
    let modern = properties.api_version >= vk::API_VERSION_1_3;
    let mut features_12 = vk::PhysicalDeviceVulkan12Features::default();
    let mut features_13 = vk::PhysicalDeviceVulkan13Features::default();
    let mut properties_11 = vk::PhysicalDeviceVulkan11Properties::default();
    let mut properties_12 = vk::PhysicalDeviceVulkan12Properties::default();
    let mut features = vk::PhysicalDeviceFeatures2::default()
        .push_next(&mut features_12)
        .push_next(&mut features_13);
    if modern {
        let mut more = vk::PhysicalDeviceProperties2::default()
            .push_next(&mut properties_11)
            .push_next(&mut properties_12);
        // SAFETY: a Vulkan 1.3 device knows every structure in these chains.
        unsafe {
            instance.get_physical_device_features2(raw, &mut features);
            instance.get_physical_device_properties2(raw, &mut more);
        }
    }
    let features = features.features;
    let draws = |family: &vk::QueueFamilyProperties| {
        family
            .queue_flags
            .contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
    };
    let family = (0..)
        .zip(&families)
        .find(|(number, family)| draws(family) && can_present(raw, *number));
    let needs = [
        (
            "fragmentStoresAndAtomics",
            features.fragment_stores_and_atomics == vk::TRUE,
        ),
        (
            "drawIndirectFirstInstance",
            features.draw_indirect_first_instance == vk::TRUE,
        ),
        (
            "bufferDeviceAddress",
            features_12.buffer_device_address == vk::TRUE,
        ),
        (
            "dynamicRendering",
            features_13.dynamic_rendering == vk::TRUE,
        ),
        (
            "a graphics queue that can serve the display in use",
            family.is_some(),
        ),
    ];
    let missing = needs
        .into_iter()
        .filter(|(_, present)| !present)
        .map(|(need, _)| need.to_owned());
    let text = |text: std::result::Result<&std::ffi::CStr, _>| {
        text.unwrap_or_default().to_string_lossy().into_owned()
    };
    let version = [
        vk::api_version_major,
        vk::api_version_minor,
        vk::api_version_patch,
    ]
    .map(|part| part(properties.api_version).to_string());
    let info = DeviceInfo {
        index,
        name: text(properties.device_name_as_c_str()),
        kind: KINDS
            .iter()
            .find(|(kind, _)| *kind == properties.device_type)
            .map_or("other", |(_, name)| name),
        api_version: version.join("."),
        driver: format!(
            "{} {}",
            text(properties_12.driver_name_as_c_str()),
            text(properties_12.driver_info_as_c_str())
        ),
        atomics64: features.shader_int64 == vk::TRUE
            && features_12.shader_buffer_int64_atomics == vk::TRUE,
        lacks: if modern {
            missing.collect()
        } else {
            vec!["Vulkan 1.3".into()]
        },
    };
    Physical {
        raw,
        info,
        limits: properties.limits,
        max_allocation: properties_11.max_memory_allocation_size,
        queue_family: family.map_or(0, |(number, _)| number),
        has_timestamps: family.is_some_and(|(_, family)| family.timestamp_valid_bits > 0),
    }
}

//! Lists the machine's devices, and chooses one.

use std::sync::Once;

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
    /// How many bytes of its own memory it has. `None` for a software device, which uses the host's.
    pub memory: Option<u64>,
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

/// The memory of the device that `wanted` chooses. `None` for a software device, and if Vulkan does not start.
pub(crate) fn memory_of(wanted: Option<&str>) -> Option<u64> {
    let instance = Instance::new(&[], None).ok()?;
    let memory = |physical: Physical| Ok(physical.info.memory);
    open_best(&instance, wanted, &|_, _| true, memory).ok()?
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
    /// How many images and samplers a [`TextureTable`](super::TextureTable) can hold. 0 without descriptor indexing.
    pub table_room: [u32; 2],
    pub has_anisotropy: bool,
    pub has_bc: bool,
}

/// Whether a queue family of a device can present to the window, if there is one.
pub(super) type CanPresent<'a> = &'a dyn Fn(vk::PhysicalDevice, u32) -> bool;

/// Gives `open` each usable device, best first, until it succeeds. `wanted` is a number, or part of a name.
pub(super) fn open_best<T>(
    instance: &Instance,
    wanted: Option<&str>,
    can_present: CanPresent,
    mut open: impl FnMut(Physical) -> Result<T>,
) -> Result<T> {
    let mut devices = list(instance, can_present)?;
    if let Some(wanted) = wanted {
        let number = wanted.parse::<usize>().ok().filter(|&n| n < devices.len());
        let lowercase = wanted.to_lowercase();
        devices.retain(|Physical { info, .. }| match number {
            Some(number) => number == info.index,
            None => info.name.to_lowercase().contains(&lowercase),
        });
    }
    devices.sort_by_key(|physical| (physical.info.lacks.len(), rank(&physical.info)));
    let (usable, unusable): (Vec<_>, Vec<_>) = devices
        .into_iter()
        .partition(|physical| physical.info.lacks.is_empty());

    let mut first_failure: Option<(String, GpuError)> = None;
    for physical in usable {
        let info = physical.info.clone();
        match open(physical) {
            Ok(opened) => {
                let failed = first_failure.map(|(name, error)| format!("{name} failed: {error}"));
                let unusable = unusable.iter().map(|physical| &physical.info);
                if let Some(reason) = failed.or_else(|| better_but_unusable(&info, unusable)) {
                    warn_once(&info, &reason);
                }
                return Ok(opened);
            }
            // These may pass, so they are no reason to settle for a slower device.
            Err(error @ (GpuError::DeviceLost | GpuError::OutOfMemory(_))) => return Err(error),
            Err(error) => _ = first_failure.get_or_insert((info.name, error)),
        }
    }
    Err(match (first_failure, unusable.first()) {
        (Some((_, error)), _) => error,
        (None, Some(closest)) => {
            GpuError::NoDevice(format!("{}: update its driver", lack(&closest.info)))
        }
        (None, None) => GpuError::NoDevice(format!(
            "there is no Vulkan device {:?}",
            wanted.unwrap_or_default()
        )),
    })
}

/// Lower is better.
fn rank(info: &DeviceInfo) -> Option<usize> {
    KINDS.iter().position(|&(_, kind)| kind == info.kind)
}

fn lack(info: &DeviceInfo) -> String {
    format!("{} lacks {}", info.name, info.lacks.join(", "))
}

/// Why the CPU draws although the machine has a GPU. The user would otherwise see only that it is slow.
fn better_but_unusable<'a>(
    chosen: &DeviceInfo,
    mut unusable: impl Iterator<Item = &'a DeviceInfo>,
) -> Option<String> {
    let hardware = unusable.find(|info| info.kind != "software")?;
    (chosen.kind == "software").then(|| lack(hardware))
}

/// A program may open many devices, and all for the same reason.
fn warn_once(chosen: &DeviceInfo, reason: &str) {
    static WARNED: Once = Once::new();
    WARNED.call_once(|| {
        log::warn!(
            "using the {} device {}, as {reason}",
            chosen.kind,
            chosen.name
        )
    });
}

fn list(instance: &Instance, can_present: CanPresent) -> Result<Vec<Physical>> {
    // SAFETY: the instance is alive.
    let devices = match unsafe { instance.raw.enumerate_physical_devices() } {
        Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
        other => other.to("list the devices")?,
    };
    if devices.is_empty() {
        return Err(GpuError::NoDriver(
            "no driver has a device, or the memory to start".into(),
        ));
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
    let (properties, memory, families) = unsafe {
        (
            instance.get_physical_device_properties(raw),
            instance.get_physical_device_memory_properties(raw),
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
        // It reports every feature above all the same.
        (
            "a driver that can run the shaders (SwiftShader crashes)",
            properties_12.driver_id != vk::DriverId::GOOGLE_SWIFTSHADER,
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
    let heaps = memory.memory_heaps_as_slice().iter();
    let own_heaps = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    let is_software = properties.device_type == vk::PhysicalDeviceType::CPU;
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
        memory: (!is_software).then(|| own_heaps.map(|heap| heap.size).sum()),
        lacks: if modern {
            missing.collect()
        } else {
            vec!["Vulkan 1.3".into()]
        },
    };
    let indexing = [
        features.shader_sampled_image_array_dynamic_indexing,
        features_12.shader_sampled_image_array_non_uniform_indexing,
        features_12.descriptor_binding_partially_bound,
        features_12.descriptor_binding_sampled_image_update_after_bind,
        features_12.descriptor_binding_update_unused_while_pending,
    ];
    let table_room = [
        properties_12
            .max_per_stage_descriptor_update_after_bind_sampled_images
            .min(properties_12.max_descriptor_set_update_after_bind_sampled_images)
            .min(properties_12.max_per_stage_update_after_bind_resources),
        properties_12.max_per_stage_descriptor_update_after_bind_samplers,
    ];
    Physical {
        table_room: if indexing.contains(&vk::FALSE) {
            [0; 2]
        } else {
            table_room
        },
        has_anisotropy: features.sampler_anisotropy == vk::TRUE,
        has_bc: features.texture_compression_bc == vk::TRUE,
        raw,
        info,
        limits: properties.limits,
        max_allocation: properties_11.max_memory_allocation_size,
        queue_family: family.map_or(0, |(number, _)| number),
        has_timestamps: family.is_some_and(|(_, family)| family.timestamp_valid_bits > 0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn device(kind: &'static str, lacks: &[&str]) -> DeviceInfo {
        DeviceInfo {
            index: 0,
            name: kind.to_uppercase(),
            kind,
            api_version: String::new(),
            driver: String::new(),
            atomics64: false,
            memory: None,
            lacks: lacks.iter().map(ToString::to_string).collect(),
        }
    }

    #[test]
    fn only_falling_back_from_hardware_to_software_is_explained() {
        let reason = |chosen, unusable| {
            better_but_unusable(
                &device(chosen, &[]),
                [device(unusable, &["Vulkan 1.3"])].iter(),
            )
        };
        assert_eq!(
            reason("software", "integrated").as_deref(),
            Some("INTEGRATED lacks Vulkan 1.3")
        );
        assert_eq!(reason("software", "software"), None);
        assert_eq!(reason("discrete", "integrated"), None);
    }
}

//! The logical device and its memory.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::{ext, khr, vk};
use gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use gpu_allocator::{AllocationSizes, AllocatorDebugSettings, MemoryLocation};

use super::graveyard::{Graveyard, Remains};
use super::physical::{self, CanPresent, Physical};
use super::{Context, GpuError, Instance, Result, fault, texture_table};

use crate::memory;

const MIB: u64 = 1 << 20;

pub(crate) struct DeviceOptions<'a> {
    /// A number, or part of a name.
    pub wanted: Option<&'a str>,
    pub allow_atomics64: bool,
    pub allow_texture_table: bool,
    /// `None` without a window.
    pub can_present: Option<CanPresent<'a>>,
}

pub(crate) struct Device {
    pub raw: ash::Device,
    pub physical: Physical,
    pub queue: vk::Queue,
    /// The Vulkan 1.0 features that are enabled.
    pub features: vk::PhysicalDeviceFeatures,
    pub atomics64: bool,
    /// Whether a [`TextureTable`](super::TextureTable) can be made.
    pub has_texture_table: bool,
    /// `None` only while the device is made or dropped.
    allocator: Option<Arc<Mutex<Allocator>>>,
    graveyard: Mutex<Graveyard>,
    /// For naming passes to debuggers such as RenderDoc, if the instance can.
    pub(super) labels: Option<ext::debug_utils::Device>,
    pub instance: Arc<Instance>,
}

impl Device {
    pub fn new(instance: Arc<Instance>, options: &DeviceOptions) -> Result<Arc<Self>> {
        Self::first_that(&instance, options, Ok)
    }

    /// Opens the usable devices, best first, until `accept` succeeds with one.
    pub fn first_that<T>(
        instance: &Arc<Instance>,
        options: &DeviceOptions,
        accept: impl Fn(Arc<Self>) -> Result<T>,
    ) -> Result<T> {
        let can_present = options.can_present.unwrap_or(&|_, _| true);
        physical::open_best(instance, options.wanted, can_present, |physical| {
            accept(Self::open(instance.clone(), physical, options)?)
        })
    }

    fn open(
        instance: Arc<Instance>,
        physical: Physical,
        options: &DeviceOptions,
    ) -> Result<Arc<Self>> {
        let atomics64 = options.allow_atomics64 && physical.info.atomics64;
        let has_texture_table =
            options.allow_texture_table && texture_table::fits(physical.table_room);
        let features = vk::PhysicalDeviceFeatures::default()
            .fragment_stores_and_atomics(true)
            .draw_indirect_first_instance(true)
            .shader_sampled_image_array_dynamic_indexing(has_texture_table)
            .sampler_anisotropy(physical.has_anisotropy)
            .texture_compression_bc(physical.has_bc)
            .shader_int64(atomics64);
        let mut features_12 = vk::PhysicalDeviceVulkan12Features::default()
            .buffer_device_address(true)
            .shader_sampled_image_array_non_uniform_indexing(has_texture_table)
            .descriptor_binding_partially_bound(has_texture_table)
            .descriptor_binding_sampled_image_update_after_bind(has_texture_table)
            .descriptor_binding_update_unused_while_pending(has_texture_table)
            .shader_buffer_int64_atomics(atomics64);
        let mut features_13 = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true);

        // SAFETY: the handle is this instance's.
        let offered = unsafe {
            instance
                .raw
                .enumerate_device_extension_properties(physical.raw)
        }
        .to("list extensions")?;
        let portable = offered.iter().any(|extension| {
            extension.extension_name_as_c_str() == Ok(khr::portability_subset::NAME)
        });
        let wanted = [
            (khr::swapchain::NAME, options.can_present.is_some()),
            (khr::portability_subset::NAME, portable),
        ];
        let extensions: Vec<_> = wanted
            .into_iter()
            .filter(|(_, wanted)| *wanted)
            .map(|(name, _)| name.as_ptr())
            .collect();
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(physical.queue_family)
            .queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&features)
            .push_next(&mut features_12)
            .push_next(&mut features_13);
        // SAFETY: the device was chosen for having these features and this queue.
        let (raw, queue) = unsafe {
            let raw = instance
                .raw
                .create_device(physical.raw, &info, None)
                .to("open the device")?;
            let queue = raw.get_device_queue(physical.queue_family, 0);
            (raw, queue)
        };

        let labels = instance
            .has_debug_utils
            .then(|| ext::debug_utils::Device::new(&instance.raw, &raw));
        let mut device = Self {
            graveyard: Mutex::default(),
            labels,
            raw,
            physical,
            queue,
            features,
            atomics64,
            has_texture_table,
            allocator: None,
            instance,
        };
        let mut debug_settings = AllocatorDebugSettings::default();
        debug_settings.log_leaks_on_shutdown = false;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: device.instance.raw.clone(),
            device: device.raw.clone(),
            physical_device: device.physical.raw,
            debug_settings,
            buffer_device_address: true,
            // Host blocks are pinned, so they count as the process's memory from the start.
            allocation_sizes: AllocationSizes::new(32 * MIB, 8 * MIB),
        });
        device.allocator =
            Some(Arc::new(Mutex::new(allocator.map_err(|error| {
                GpuError::OutOfMemory(error.to_string())
            })?)));
        Ok(Arc::new(device))
    }

    /// Whether the "GPU" is the CPU, which has faults and limits of its own.
    pub fn is_software(&self) -> bool {
        self.physical.info.kind == "software"
    }

    /// Whether to choose what is fastest on such a device, where spinning steals its time and shaders cost most.
    /// In a debug build, `VKPICK_TUNE_FOR_HARDWARE` overrides it, so that tests run both sides of each choice.
    pub fn is_tuned_for_software(&self) -> bool {
        self.is_software()
            && !(cfg!(debug_assertions) && std::env::var_os("VKPICK_TUNE_FOR_HARDWARE").is_some())
    }

    /// Whether it is one of NVIDIA's datacentre cards that keep only a token graphics pipeline: an H100 runs fragment
    /// shaders about 30 times slower than compute. No Vulkan property tells this, so it goes by the name.
    pub fn is_built_for_compute(&self) -> bool {
        const MODELS: [&str; 9] = [
            "A100", "A800", "H20", "H100", "H200", "H800", "GH200", "B200", "GB200",
        ];
        let mut words = self.physical.info.name.split([' ', '-']);
        words.next() == Some("NVIDIA") && words.any(|word| MODELS.contains(&word))
    }

    pub fn shared_allocator(&self) -> &Arc<Mutex<Allocator>> {
        self.allocator.as_ref().expect("the device is whole")
    }

    pub fn allocator(&self) -> MutexGuard<'_, Allocator> {
        self.shared_allocator()
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub fn allocated_bytes(&self) -> u64 {
        self.allocator().generate_report().total_allocated_bytes
    }

    pub(super) fn check_size(&self, name: &str, bytes: u64) -> Result<()> {
        let (limit, device) = (self.physical.max_allocation, &self.physical.info.name);
        if bytes <= limit {
            return Ok(());
        }
        let (needed, limit) = (bytes.div_ceil(MIB), limit / MIB);
        Err(GpuError::TooLarge(format!(
            "{needed} MiB are needed for {name}, but {device} allocates at most {limit} MiB at once"
        )))
    }

    pub(super) fn allocate(
        &self,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Allocation> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let description = AllocationCreateDesc {
            name,
            requirements,
            location,
            linear,
            allocation_scheme,
        };
        let injected = fault::inject("allocate", vk::Result::ERROR_OUT_OF_DEVICE_MEMORY).ok();
        let mut allocation = injected.and_then(|()| self.allocator().allocate(&description).ok());
        // Mapped memory, and all of a software device's, is the host's too, and must leave it some headroom.
        let announced = requirements.size.min(memory::TRIAL_INTERVAL as u64) as usize;
        if let Some(last_straw) = allocation.take_if(|_| !memory::has_room(announced)) {
            self.allocator()
                .free(last_straw)
                .expect("the allocation is this device's");
        }
        allocation.ok_or_else(|| {
            let (needed, used) = (
                requirements.size.div_ceil(MIB),
                self.allocated_bytes().div_ceil(MIB),
            );
            GpuError::OutOfMemory(format!(
                "{needed} MiB are needed for {name}, beside {used} MiB in use"
            ))
        })
    }

    fn graveyard(&self) -> MutexGuard<'_, Graveyard> {
        self.graveyard
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Destroys a resource once the GPU has finished all that is submitted or being recorded.
    pub(super) fn retire(&self, remains: Remains) {
        self.graveyard().bury(remains);
        self.destroy_unused();
    }

    /// The last submission whose recording has begun, and the last that has finished.
    pub(super) fn progress(&self) -> (u64, u64) {
        let graveyard = self.graveyard();
        (graveyard.begun, graveyard.finished)
    }

    pub(super) fn note_begun(&self, serial: u64) {
        self.graveyard().begun = serial;
    }

    /// # Safety
    /// That submission, and all before it, must have finished.
    pub(super) unsafe fn note_finished(&self, serial: u64) {
        self.graveyard().finished = serial;
        self.destroy_unused();
    }

    fn destroy_unused(&self) {
        let mut graveyard = self.graveyard();
        while let Some(remains) = graveyard.take_unused() {
            let allocation = match remains {
                Remains::Buffer(buffer, allocation) => {
                    // SAFETY: its owner is gone, and every submission that could name it has finished.
                    unsafe { self.raw.destroy_buffer(buffer, None) };
                    allocation
                }
                Remains::Image(image, view, allocation) => {
                    // SAFETY: as for a buffer.
                    unsafe {
                        self.raw.destroy_image_view(view, None);
                        self.raw.destroy_image(image, None);
                    }
                    allocation
                }
                Remains::DescriptorPool(pool) => {
                    // SAFETY: as for a buffer.
                    unsafe { self.raw.destroy_descriptor_pool(pool, None) };
                    continue;
                }
            };
            self.allocator()
                .free(allocation)
                .expect("the allocation is this device's");
        }
    }

    /// Waits for all work. A lost device counts as idle.
    pub fn wait_idle(&self) {
        // SAFETY: only the renderer that owns the device uses its queue, and it is making this call.
        let _ = unsafe { self.raw.device_wait_idle() };
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        if let (Some(validation), Some(_)) = (&self.instance.validation, &self.allocator) {
            for leak in self.allocator().generate_report().allocations {
                validation.report(format!("{} bytes of {} leaked", leak.size, leak.name));
            }
        }
        self.allocator = None;
        // SAFETY: every child object holds the device, so all are gone.
        unsafe { self.raw.destroy_device(None) };
    }
}

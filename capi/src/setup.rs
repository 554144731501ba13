//! Making a picker, giving it more room, and destroying it.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

use ash::vk;
use vkpick::pick::{Config, OwnMemory, Picker};

use crate::arguments::{handle, invalid, required, sized};
use crate::error::VkpickResult::VkpickSuccess;
use crate::error::{Failure, VkpickResult, guard};
use crate::memory::{Callbacks, Source, VkpickAllocate, VkpickFree};
use crate::picker::{Numbers, PickerPointer, State, VkpickPicker, with};

/// cbindgen:ignore
type LoaderFunction = Option<vk::PFN_vkGetInstanceProcAddr>;

/// Your device, and your conventions. Say what you enabled, not what the device offers.
#[repr(C)]
pub struct VkpickConfig {
    pub struct_size: u32,
    /// vkGetInstanceProcAddr, from the loader or from volk. All other Vulkan functions are found through it.
    pub get_instance_proc_addr: LoaderFunction,
    /// For Vulkan 1.1 or later.
    pub instance: vk::Instance,
    pub physical_device: vk::PhysicalDevice,
    /// It must outlive the picker.
    pub device: vk::Device,
    /// Those that the device was created with. fragmentStoresAndAtomics must be among them.
    pub enabled_features: *const vk::PhysicalDeviceFeatures,
    /// Both callbacks, or neither: then the picker calls vkAllocateMemory itself.
    pub allocate: VkpickAllocate,
    pub free: VkpickFree,
    /// It is passed to both, and may be null.
    pub allocator_user: *mut c_void,
    /// shaderInt64 and shaderBufferInt64Atomics are enabled, which saves a round of drawing.
    pub atomics64: bool,
    /// dynamicRendering is enabled, and the pick pass is to use it.
    pub dynamic_rendering: bool,
    /// Greater depths are nearer.
    pub reversed_depth: bool,
    /// No pick shader gives a rank of its own, which saves regions a round of drawing.
    pub ranks_are_ids: bool,
    /// The index of the picker's set in your pipeline layouts.
    pub descriptor_set: u32,
    /// Where your vertex shader hands the ID to the ready fragment shader.
    pub id_location: u32,
    /// How many tickets can be open at once; 256 by default.
    pub max_tickets: u32,
    /// The size of the pick buffer; 4 MiB by default.
    pub buffer_bytes: usize,
}

/// What your pipelines are built with. The picker owns all of it.
#[repr(C)]
pub struct VkpickObjects {
    pub struct_size: u32,
    /// Put it into your pick pipeline's layout, at descriptor_set.
    pub set_layout: vk::DescriptorSetLayout,
    /// One single-sample subpass without attachments. It is null with dynamic rendering.
    pub render_pass: vk::RenderPass,
    /// The ready fragment shader, with the entry point `main`. Ties go to the highest ID.
    pub fragment_shader: vk::ShaderModule,
    /// The same for the pipeline that also writes the debug attachment.
    pub debug_fragment_shader: vk::ShaderModule,
    /// The pick buffer, for a descriptor of your own. vkpick_grow replaces it.
    pub buffer: vk::Buffer,
}

fn core_config(given: &VkpickConfig, enabled: &vk::PhysicalDeviceFeatures) -> Config {
    let mut config = Config::new(enabled)
        .atomics64(given.atomics64)
        .dynamic_rendering(given.dynamic_rendering)
        .reversed_depth(given.reversed_depth)
        .ranks_are_ids(given.ranks_are_ids)
        .descriptor_set(given.descriptor_set)
        .id_location(given.id_location);
    if given.max_tickets != 0 {
        config = config.max_tickets(given.max_tickets);
    }
    if given.buffer_bytes != 0 {
        config = config.buffer_bytes(given.buffer_bytes);
    }
    config
}

/// # Safety
/// The configuration must be as its comments say.
unsafe fn create(given: &VkpickConfig) -> Result<State, Failure> {
    let get_instance_proc_addr = required(given.get_instance_proc_addr, "get_instance_proc_addr")?;
    let instance = handle(given.instance, "instance")?;
    let physical = handle(given.physical_device, "physical_device")?;
    let device = handle(given.device, "device")?;
    // SAFETY: as the caller promises.
    let enabled = required(
        unsafe { given.enabled_features.as_ref() },
        "enabled_features",
    )?;
    // SAFETY: as the caller promises.
    unsafe {
        let instance = ash::Instance::load(
            &ash::StaticFn {
                get_instance_proc_addr,
            },
            instance,
        );
        let device = ash::Device::load(instance.fp_v1_0(), device);
        let mut memory = match (given.allocate, given.free) {
            (None, None) => Source::Own(Box::new(OwnMemory::new(&instance, physical))),
            (allocate @ Some(_), free @ Some(_)) => Source::Callers(Callbacks {
                allocate,
                free,
                user: given.allocator_user,
            }),
            _ => return Err(invalid("give both allocate and free, or neither")),
        };
        let picker = Picker::new(
            &instance,
            physical,
            &device,
            &mut memory,
            &core_config(given, enabled),
        )?;
        Ok(State {
            picker,
            memory,
            tickets: Numbers::default(),
            hits: Vec::new(),
        })
    }
}

/// Makes a picker. On failure, it sets `*picker` to null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vkpick_create(
    config: *const VkpickConfig,
    picker: Option<&mut *mut VkpickPicker>,
) -> VkpickResult {
    guard(|| {
        let picker = required(picker, "picker")?;
        *picker = null_mut();
        // SAFETY: as the header asks of the caller.
        let state = unsafe { create(&*sized(config, "config")?) }?;
        *picker = Box::into_raw(Box::new(VkpickPicker(Mutex::new(state))));
        Ok(VkpickSuccess)
    })
}

/// Destroys a picker, which may be null. The GPU must have finished all that it recorded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vkpick_destroy(picker: *mut VkpickPicker) {
    if picker.is_null() {
        return;
    }
    guard(|| {
        // SAFETY: vkpick_create made the pointer from a box, and the caller gives it up.
        let lock = unsafe { Box::from_raw(picker) }.0;
        let mut state = lock.into_inner().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the caller promises that the GPU is done.
        unsafe { state.picker.destroy(&mut state.memory) };
        Ok(VkpickSuccess)
    });
}

/// Fills `objects`, whose struct_size you have set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vkpick_get_objects(
    picker: PickerPointer,
    objects: *mut VkpickObjects,
) -> VkpickResult {
    with(picker, |State { picker, .. }| {
        // SAFETY: as the header asks of the caller.
        let objects = unsafe { &mut *sized(objects, "objects")? };
        objects.set_layout = picker.set_layout();
        objects.render_pass = picker.render_pass();
        objects.fragment_shader = picker.fragment_shader();
        objects.debug_fragment_shader = picker.debug_fragment_shader();
        objects.buffer = picker.buffer();
        Ok(())
    })
}

/// Moves to a pick buffer that is `bytes` larger. Open tickets keep their results. The GPU must have finished all
/// that the picker recorded, and none of that may be submitted afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vkpick_grow(picker: PickerPointer, bytes: usize) -> VkpickResult {
    with(picker, |state| {
        // SAFETY: as the comment asks of the caller.
        Ok(unsafe { state.picker.grow(&mut state.memory, bytes) }?)
    })
}

/// Takes device memory in which to draw regions of up to `pixels`, at 21 bytes each. Give it the window's area, and
/// call it again when the window grows. The GPU must be as for vkpick_grow, and your queue must support compute.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vkpick_reserve_regions(
    picker: PickerPointer,
    pixels: usize,
) -> VkpickResult {
    with(picker, |state| {
        // SAFETY: as the comment asks of the caller.
        Ok(unsafe { state.picker.reserve_regions(&mut state.memory, pixels) }?)
    })
}

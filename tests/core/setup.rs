//! Making a picker: features, memory, and the ready shader's interface.

use std::ptr::NonNull;

use ash::vk;
use vkpick::pick::{Config, Error, GLSL, HostAccess, Memory, OwnMemory, Picker, Request};

use crate::device::{self, Device, Extras};
use crate::rig::{self, Layer, MIDDLE, OWN, READY, Rig, Setup, ids};

fn refusal(Device { gpu, .. }: &Device, memory: &mut impl Memory, config: &Config) -> Error {
    // SAFETY: the handles belong together, and no configuration here gets as far as using what it claims.
    unsafe { Picker::new(gpu.instance, gpu.physical, &gpu.device, memory, config) }.unwrap_err()
}

#[test]
fn a_missing_feature_is_named() {
    device::with(Extras::NONE, |device| {
        let configs = [
            (
                Config::new(&vk::PhysicalDeviceFeatures::default()),
                "fragmentStoresAndAtomics",
            ),
            (Config::new(&device.features).atomics64(true), "shaderInt64"),
        ];
        for (config, feature) in configs {
            let error = refusal(device, &mut rig::own_memory(device), &config);
            assert_eq!(error, Error::MissingFeature(feature));
            assert!(error.to_string().contains(feature));
        }
    });
}

#[test]
fn a_buffer_that_cannot_be_bound_is_refused() {
    device::with(Extras::NONE, |device| {
        let config = Config::new(&device.features).buffer_bytes(usize::MAX);
        assert!(matches!(
            refusal(device, &mut rig::own_memory(device), &config),
            Error::Memory(_)
        ));
    });
}

/// A caller's own source of memory, which gives only so many blocks.
struct Rationed {
    inner: OwnMemory,
    left: u32,
}

// SAFETY: the blocks are `OwnMemory`'s.
unsafe impl Memory for Rationed {
    type Block = vk::DeviceMemory;

    unsafe fn bind(
        &mut self,
        device: &ash::Device,
        buffer: vk::Buffer,
        access: HostAccess,
    ) -> Result<(Self::Block, NonNull<u8>), Error> {
        self.left = self
            .left
            .checked_sub(1)
            .ok_or(Error::Memory("no more".into()))?;
        // SAFETY: as the caller promises.
        unsafe { self.inner.bind(device, buffer, access) }
    }

    unsafe fn free(&mut self, device: &ash::Device, block: Self::Block) {
        // SAFETY: as the caller promises.
        unsafe { self.inner.free(device, block) }
    }
}

#[test]
fn running_out_of_memory_leaks_nothing() {
    device::with(Extras::NONE, |device| {
        for left in [0, 1] {
            let mut memory = Rationed {
                inner: rig::own_memory(device),
                left,
            };
            assert_eq!(
                refusal(device, &mut memory, &Config::new(&device.features)),
                Error::Memory("no more".into())
            );
        }
    });
}

#[test]
fn picks_need_no_more_memory_and_outlive_a_failure_to_grow() {
    device::with(Extras::NONE, |device| {
        let mut memory = Rationed {
            inner: rig::own_memory(device),
            left: 2,
        };
        let mut rig = Rig::new(device, &mut memory, OWN);
        assert_eq!(
            ids(rig
                .show(&[Layer::new(7, 0.5)])
                .ask(Request::all(MIDDLE, 1000))),
            [7]
        );
        // SAFETY: the only frame has finished.
        let grown = unsafe { rig.picker.grow(rig.memory, 64) };
        assert_eq!(grown, Err(Error::Memory("no more".into())));
        assert_eq!(ids(rig.ask(Request::nearest(MIDDLE))), [7]);
    });
}

#[test]
fn regions_outlive_a_failure_to_reserve_more() {
    device::with(Extras::NONE, |device| {
        let mut memory = Rationed {
            inner: rig::own_memory(device),
            left: 3,
        };
        let mut rig = Rig::new(device, &mut memory, OWN);
        rig.show(&[Layer::new(7, 0.5)]).reserve_regions(9);
        for pixels in [10, usize::MAX] {
            // SAFETY: nothing has been recorded.
            let refusal = unsafe { rig.picker.reserve_regions(rig.memory, pixels) };
            assert!(matches!(refusal, Err(Error::Memory(_))));
        }
        assert_eq!(ids(rig.ask(Request::closest(MIDDLE, 1))), [7]);
    });
}

#[cfg(feature = "gpu-allocator")]
#[test]
fn the_callers_gpu_allocator_serves_and_gets_everything_back() {
    use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
    device::with(Extras::NONE, |device| {
        let mut allocator = Allocator::new(&AllocatorCreateDesc {
            instance: device.gpu.instance.clone(),
            device: device.gpu.device.clone(),
            physical_device: device.gpu.physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: Default::default(),
        })
        .unwrap();
        // The second picker's buffers start in the middle of the allocator's blocks.
        let Device { gpu, features, .. } = device;
        // SAFETY: the handles belong together.
        let first = unsafe {
            Picker::new(
                gpu.instance,
                gpu.physical,
                &gpu.device,
                &mut allocator,
                &Config::new(features),
            )
        };
        let mut rig = Rig::new(device, &mut allocator, OWN);
        assert_eq!(
            ids(rig
                .show(&[Layer::new(1, 0.6), Layer::new(2, 0.4)])
                .ask(Request::nearest(MIDDLE))),
            [2]
        );
        assert_eq!(rig.memory.generate_report().allocations.len(), 4);
        for pixels in [9, 100, 50] {
            rig.reserve_regions(pixels);
        }
        assert_eq!(ids(rig.ask(Request::closest(MIDDLE, 4))), [2]);
        assert_eq!(rig.memory.generate_report().allocations.len(), 5);
        drop(rig);
        // SAFETY: it recorded nothing.
        unsafe { first.unwrap().destroy(&mut allocator) };
        assert_eq!(allocator.generate_report().total_allocated_bytes, 0);
    });
}

#[test]
fn the_ready_shader_takes_another_set_and_location() {
    let setup = Setup {
        set: 2,
        adjust: |config| config.id_location(3),
        ..READY
    };
    rig::each(setup, &[Layer::new(5, 0.5)], |rig| {
        assert_eq!(ids(rig.ask(Request::nearest(MIDDLE))), [!5])
    });
}

#[test]
fn the_include_is_handed_out_and_a_picker_can_change_threads() {
    fn sendable<T: Send>() {}
    sendable::<Picker>();
    assert!(GLSL.contains("void vkpick_write(uint id)") && !GLSL.contains("#include"));
}

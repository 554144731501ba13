//! What a picker is told of the caller's device and conventions.

use ash::vk;

/// How to set a [`Picker`](super::Picker) up.
///
/// ```
/// use ash::vk;
/// use vkpick::pick::Config;
/// let enabled = vk::PhysicalDeviceFeatures::default().fragment_stores_and_atomics(true);
/// let config = Config::new(&enabled).dynamic_rendering(true).reversed_depth(true).descriptor_set(1);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Config {
    pub(super) fragment_stores: bool,
    pub(super) shader_int64: bool,
    pub(super) atomics64: bool,
    pub(super) dynamic_rendering: bool,
    pub(super) reversed_depth: bool,
    pub(super) ranks_are_ids: bool,
    pub(super) set: u32,
    pub(super) id_location: u32,
    pub(super) buffer_bytes: usize,
    pub(super) max_tickets: u32,
}

impl Config {
    /// Starts from the features that the device was created with.
    pub fn new(enabled: &vk::PhysicalDeviceFeatures) -> Self {
        Self {
            fragment_stores: enabled.fragment_stores_and_atomics == vk::TRUE,
            shader_int64: enabled.shader_int64 == vk::TRUE,
            atomics64: false,
            dynamic_rendering: false,
            reversed_depth: false,
            ranks_are_ids: false,
            set: 0,
            id_location: 0,
            buffer_bytes: 4 << 20,
            max_tickets: 256,
        }
    }

    /// Says that `shaderBufferInt64Atomics` is enabled, which saves one of a pick's three rounds of drawing.
    /// The answers are the same. Your own pick shader must then define `VKPICK_ATOMIC64`.
    pub fn atomics64(self, enabled: bool) -> Self {
        Self {
            atomics64: enabled,
            ..self
        }
    }

    /// Says that `dynamicRendering` is enabled, and makes the picker use it instead of a render pass object.
    pub fn dynamic_rendering(self, enabled: bool) -> Self {
        Self {
            dynamic_rendering: enabled,
            ..self
        }
    }

    /// Says that greater depths are nearer.
    pub fn reversed_depth(self, reversed: bool) -> Self {
        Self {
            reversed_depth: reversed,
            ..self
        }
    }

    /// Says that no pick shader gives a rank other than its ID. That holds for the ready shader, and for
    /// `vkpick_write(id)`. A region in device memory then draws once less.
    pub fn ranks_are_ids(self, same: bool) -> Self {
        Self {
            ranks_are_ids: same,
            ..self
        }
    }

    /// Where the picker's descriptor set is in your pick pipeline's layout; 0 by default.
    /// Your own shaders must define `VKPICK_SET` to match.
    pub fn descriptor_set(self, set: u32) -> Self {
        Self { set, ..self }
    }

    /// The location of the `flat out uint` in which your vertex shader hands the ID to the ready fragment shader;
    /// 0 by default.
    pub fn id_location(self, location: u32) -> Self {
        Self {
            id_location: location,
            ..self
        }
    }

    /// The size of the pick buffer; 4 MiB by default. Until its ticket ends, a nearest pick holds 64 bytes of it,
    /// all hits 64 for each fragment that they have room for, and a region 16 for each ID that it has room for.
    pub fn buffer_bytes(self, bytes: usize) -> Self {
        Self {
            buffer_bytes: bytes,
            ..self
        }
    }

    /// How many tickets can be open at once; 256 by default.
    pub fn max_tickets(self, count: u32) -> Self {
        Self {
            max_tickets: count.max(1),
            ..self
        }
    }
}

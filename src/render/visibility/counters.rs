//! Counts what each cull drops and each path draws, so that `vkpick verify` can show that they ran.

use crate::gpu::{Buffer, MemoryLocation};
use crate::render::Result;
use crate::render::abi;
use crate::render::encoder::Encoder;
use crate::render::uniforms::FrameUniforms;

/// Totals over all visibility passes since the device was opened. They wrap around at 2³².
#[cfg(feature = "cli")]
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub(crate) struct Counters {
    groups_culled: Culled,
    clusters_culled: Culled,
    clusters_drawn: u32,
    small_elements: u32,
    large_elements_in_compute: u32,
    /// Of huge elements: those that got a workgroup each, and those for which the list had no room.
    tiles_listed: u32,
    tiles_unlisted: u32,
    fragments_from_hardware: u32,
    triangles_on_cpu: u64,
}

#[cfg(feature = "cli")]
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
struct Culled {
    outside: u32,
    between_pixels: u32,
    occluded: u32,
    cut: u32,
}

pub(in crate::render) struct CounterBuffer {
    is_wanted: bool,
    words: Option<Buffer>,
    pub(super) native_triangles: u64,
}

impl CounterBuffer {
    pub(super) fn new(is_wanted: bool) -> Self {
        Self {
            is_wanted,
            words: None,
            native_triangles: 0,
        }
    }

    /// Makes the shaders that see these uniforms count, if that is wanted.
    pub(super) fn add_to(&mut self, encoder: &Encoder, uniforms: &mut FrameUniforms) -> Result<()> {
        if self.is_wanted && self.words.is_none() {
            let bytes = u64::from(abi::COUNTER_WORDS) * 4;
            let words = Buffer::new(encoder.device(), "counters", bytes, MemoryLocation::Device)?;
            encoder.commands.fill(self.words.insert(words), 0);
            encoder.commands.barrier();
        }
        if let Some(words) = &self.words {
            uniforms.record.counters = words.address;
            uniforms.features |= abi::FEATURE_COUNTERS;
        }
        Ok(())
    }

    /// Waits for the GPU.
    #[cfg(feature = "cli")]
    pub fn read(&self, context: &mut crate::render::context::Context) -> Result<Counters> {
        let Some(source) = &self.words else {
            return Ok(Counters::default());
        };
        let copy = Buffer::new(
            &context.device,
            "counters",
            source.bytes,
            MemoryLocation::Host,
        )?;
        let encoder = Encoder::begin(context)?;
        encoder.commands.barrier();
        encoder.commands.copy(
            source,
            &copy,
            &[ash::vk::BufferCopy::default().size(source.bytes)],
        );
        let serial = encoder.submit_for_host()?;
        context.wait(serial)?;

        let word = |counter: u32| copy.read::<u32>(abi::COUNTER_WORDS as usize)[counter as usize];
        let culled = |first| Culled {
            outside: word(first),
            between_pixels: word(first + 1),
            occluded: word(first + 2),
            cut: word(first + 3),
        };
        Ok(Counters {
            groups_culled: culled(abi::COUNT_GROUPS_OUTSIDE),
            clusters_culled: culled(abi::COUNT_CLUSTERS_OUTSIDE),
            clusters_drawn: word(abi::COUNT_CLUSTERS_DRAWN),
            small_elements: word(abi::COUNT_SMALL_ELEMENTS),
            large_elements_in_compute: word(abi::COUNT_LARGE_IN_COMPUTE),
            tiles_listed: word(abi::COUNT_TILES_LISTED),
            tiles_unlisted: word(abi::COUNT_TILES_UNLISTED),
            fragments_from_hardware: word(abi::COUNT_LARGE_IN_HARDWARE),
            triangles_on_cpu: self.native_triangles,
        })
    }
}

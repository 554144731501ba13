//! Owns the Vulkan handles: device, memory, pipelines, submissions and the swapchain. It knows no scene.
//!
//! Synchronisation is kept simple enough to hold in one's head: images stay in the `GENERAL` layout, and passes are
//! separated by one global barrier. A resource that is dropped lives on until the GPU has finished with it.

mod buffer;
mod commands;
mod descriptors;
mod device;
mod error;
mod fault;
mod graveyard;
mod image;
mod instance;
mod loader;
mod physical;
mod pipeline;
mod queue;
mod sampled_image;
#[cfg(feature = "viewer")]
mod surface;
#[cfg(feature = "viewer")]
mod swapchain;
mod texture_table;
mod timer;
#[cfg(feature = "viewer")]
mod ui;

pub(crate) use buffer::{Buffer, MemoryLocation};
pub(crate) use commands::{Commands, viewport};
pub(crate) use descriptors::{DescriptorSet, Resource, SetLayout};
pub(crate) use device::{Device, DeviceOptions};
pub use error::GpuError;
pub(crate) use error::{Context, Result};
pub(crate) use image::Image;
pub(crate) use instance::{Instance, Validation};
pub(crate) use physical::memory_of;
pub use physical::{DeviceInfo, devices};
pub(crate) use pipeline::{GraphicsDescription, Pipeline, PipelineLayout};
pub(crate) use queue::Queue;
pub(crate) use sampled_image::{Band, SampledImage, TexelFormat};
#[cfg(feature = "viewer")]
pub(crate) use surface::{Surface, Window};
#[cfg(feature = "viewer")]
pub(crate) use swapchain::Swapchain;
pub(crate) use texture_table::{SAMPLER_COUNT, TABLE_CAPACITY, TableEntry, TextureTable};
pub(crate) use timer::Timer;
#[cfg(feature = "viewer")]
pub(crate) use ui::{UiFrame, UiRenderer};

//! Owns the Vulkan handles: device, memory, pipelines, submissions and the swapchain. It knows no scene.
//!
//! Synchronisation is kept simple enough to hold in one's head: images stay in the `GENERAL` layout, and passes are
//! separated by one global barrier. What the GPU may still use is retired to the [`Queue`], never dropped.

mod buffer;
mod commands;
mod descriptors;
mod device;
mod error;
mod fault;
mod image;
mod instance;
mod physical;
mod pipeline;
mod queue;
#[cfg(feature = "viewer")]
mod swapchain;
mod timer;
#[cfg(feature = "viewer")]
mod ui;

pub(crate) use buffer::{Buffer, Place};
pub(crate) use commands::{Attachments, Clear, Commands, viewport};
pub(crate) use descriptors::{DescriptorSet, Resource, SetLayout};
pub(crate) use device::{Device, DeviceOptions};
pub use error::GpuError;
pub(crate) use error::{Context, Result};
pub(crate) use image::Image;
pub(crate) use instance::{Instance, Validation};
pub use physical::{DeviceInfo, devices};
pub(crate) use pipeline::{DepthUse, GraphicsDescription, Pipeline, PipelineLayout};
pub(crate) use queue::Queue;
#[cfg(feature = "viewer")]
pub(crate) use swapchain::{Surface, Swapchain, Window};
pub(crate) use timer::Timer;
#[cfg(feature = "viewer")]
pub(crate) use ui::{UiFrame, UiRenderer};

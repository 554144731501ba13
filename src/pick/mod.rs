//! The picking core, for any ash renderer. It needs Vulkan 1.1 and `fragmentStoresAndAtomics`.
//!
//! You keep your device, command buffers, geometry and vertex shader. The [`Picker`] records a pass of its own with
//! a 1x1 scissor at the cursor and calls you back to draw; the fragment shader writes the nearest ID into a
//! host-visible buffer; and you read it when the frame is done. It never submits or waits.
//! `docs/embedding.md` is the guide, and `examples/embed` a whole program.
//!
//! ```no_run
//! use ash::vk;
//! use vkpick::pick::{Config, Error, OwnMemory, Pass, Picker, Request, Status};
//! # unsafe fn demo(instance: &ash::Instance, physical: vk::PhysicalDevice, device: &ash::Device,
//! #     enabled: vk::PhysicalDeviceFeatures, commands: vk::CommandBuffer, layout: vk::PipelineLayout,
//! #     pick_pipeline: vk::Pipeline, viewport: vk::Viewport, frame: u64) -> Result<(), Error> { unsafe {
//! let mut memory = OwnMemory::new(instance, physical);
//! let mut picker = Picker::new(instance, physical, device, &mut memory, &Config::new(&enabled))?;
//!
//! let ticket = picker.request(Request::nearest((640, 360)))?;
//! picker.record(commands, &Pass::new(frame, viewport, layout), |_| {
//!     device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pick_pipeline);
//!     device.cmd_draw(commands, 36, 1000, 0, 0);
//! })?;
//!
//! // Later, once that frame's fence has signalled:
//! picker.frame_finished(frame);
//! if let Status::Hit(hit) = picker.poll(ticket) {
//!     println!("object {} at depth {}", hit.id, hit.depth);
//! }
//! picker.destroy(&mut memory);
//! # Ok(()) } }
//! ```

mod barriers;
mod config;
mod error;
mod frustum;
#[cfg(feature = "gpu-allocator")]
mod gpu_allocator;
mod mask;
mod memory;
mod pass;
mod picker;
mod plan;
mod recorder;
mod regions;
mod request;
mod resources;
mod shader;
mod tickets;

pub use config::Config;
pub use error::Error;
pub use frustum::Frustum;
pub use mask::Mask;
pub use memory::{HostAccess, Memory, OwnMemory};
pub use pass::{DEBUG_DEPTH_FORMAT, DEBUG_FORMAT, DebugAttachment, Draw, Pass};
pub use picker::Picker;
pub use request::{Hit, Request, Status};
pub use shader::{GLSL, HLSL};
pub use tickets::Ticket;

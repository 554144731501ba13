//! The engine on a real Vulkan device, under synchronisation validation. Any error or leak fails a test.

mod animated;
mod cameras;
mod culling;
mod exact;
mod highlights;
mod paths;
mod regions;
mod rule;
mod scenes;
mod soak;
mod support;
mod transparency;
mod views;

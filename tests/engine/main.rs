//! The engine on a real Vulkan device, under synchronisation validation. Any error or leak fails a test.

mod exact;
mod scenes;
mod support;

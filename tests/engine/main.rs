//! The engine on a real Vulkan device, under synchronisation validation. Any error or leak fails a test.

mod animated;
mod cameras;
mod culling;
mod editing;
mod exact;
mod highlights;
mod paths;
mod regions;
mod rule;
mod saving;
mod scenes;
mod sharing;
mod soak;
mod storage;
mod support;
mod transparency;
mod views;

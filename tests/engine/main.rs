//! The engine on a real Vulkan device, under synchronisation validation. Any error or leak fails a test.

mod animated;
mod batches;
mod brute;
mod cameras;
mod caps;
mod culling;
mod editing;
mod elements;
mod exact;
mod highlights;
mod looks;
mod measuring;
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

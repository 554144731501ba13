//! The `vkpick` command, run as its users run it.

mod bench;
mod cast;
mod demos;
mod elements;
mod failures;
mod looks;
mod masks;
#[cfg(target_os = "linux")]
mod memory;
mod outputs;
mod picks;
mod raster;
mod scene_files;
mod support;
mod views;

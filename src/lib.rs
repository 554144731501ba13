//! Exact object picking for Vulkan: you pick what you see, at any scene size, without stalling a frame.
//!
//! There are two levels.
//!
//! - **The core**, [`pick`], adds picking to your own ash renderer. With `default-features = false` it is all there is.
//! - **The engine**, `Engine`, loads or builds a scene, draws it to an image or a window, and picks in it by any of
//!   eight methods, in safe Rust.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `gpu-allocator` | lets the core take its memory from your `gpu_allocator::vulkan::Allocator` |
//! | `engine` | `Engine`, scenes, loaders and demos |
//! | `viewer` | drawing to windows, and a ready window with pointer handlers |
//! | `cli` (default) | the `vkpick` command and its inspector |
//! | `fbx`, `3mf`, `scans` (default) | readers for FBX, for 3MF, and for LAS, LAZ, E57, PCD, XYZ and PTS |
//! | `ifc` | the reader for IFC |
//! | `compile-shaders` | compiles the GLSL with shaderc, for contributors; otherwise the committed SPIR-V is used |

// The inspector and what it shares with the command use only the public interface, under the name that a user would.
#[cfg(feature = "viewer")]
extern crate self as vkpick;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "engine")]
pub mod demo;
#[cfg(feature = "engine")]
mod engine;
#[cfg(feature = "engine")]
pub mod formats;
#[cfg(feature = "engine")]
mod gpu;
#[cfg(feature = "cli")]
mod inspector;
#[cfg(feature = "engine")]
pub mod interact;
#[cfg(feature = "engine")]
pub mod measure;
#[cfg(feature = "engine")]
mod memory;
#[cfg(feature = "cli")]
mod options;
pub mod pick;
mod query;
#[cfg(test)]
mod reflect;
#[cfg(feature = "engine")]
mod render;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod review;
#[cfg(feature = "engine")]
pub mod scene;
#[cfg(feature = "engine")]
mod spatial;
#[cfg(feature = "viewer")]
pub mod viewer;

pub use ash;
#[cfg(feature = "engine")]
pub use engine::{
    BatchView, Coverage, Engine, Error, Highlight, Image, Masks, PickQueue, Pointer, RayCaster,
    Rendered, Reply, Status, Ticket, ViewportId,
};
#[cfg(feature = "engine")]
pub use glam;
#[cfg(feature = "engine")]
pub use gpu::{DeviceInfo, GpuError, devices};
#[cfg(feature = "engine")]
pub use query::{
    Answer, ElementSet, Filter, Hit, Level, Method, ObjectId, Query, Region, SelectMode, Snap,
    Vertices,
};
pub use query::{Pixel, Rect};
#[cfg(feature = "engine")]
pub use render::{
    Background, ColorBy, EnvironmentId, Legend, Lighting, Look, MAX_SAMPLES, Options, Outputs,
};
#[cfg(feature = "engine")]
pub use spatial::{Patch, Volume};

/// Keeps the manual's examples compiling.
#[cfg(all(doctest, feature = "viewer"))]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;

//! The viewer in real windows, with real input, under the validation layer.
//!
//! Each test starts its own Xvfb or Weston and drives it with xdotool. Tests wait for the viewer's events.
#![cfg(target_os = "linux")]

mod asking;
mod bringing;
mod camera;
mod clicks;
mod desktop;
mod elements;
mod example;
mod files;
mod inspector;
mod looks;
mod measuring;
mod moving;
mod reviews;
mod robustness;
mod sections;
mod solids;
mod viewer;
mod walking;

//! The `vkpick` command, run as its users run it.

mod bench;
mod demos;
mod failures;
mod masks;
mod outputs;
mod picks;
mod support;
mod views;

//! The panels and overlays, drawn with egui.

mod axes;
mod bars;
mod context_menu;
mod fonts;
mod frame;
mod look;
mod menu;
mod models;
mod overlays;
mod panels;
mod parts;
mod popups;
mod prompts;
mod properties;
mod review;
mod sections;
mod sidebar;
mod tree;
mod widgets;

pub use panels::Panels;

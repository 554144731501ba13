//! The command's window: a scene with panels and tools around it. It uses only the library's public interface.
//!
//! Each module uses only those above it.
//!
//! | Module | Job |
//! |---|---|
//! | `document` | What the user works on, and its one undo history |
//! | `navigator`, `playback`, `appearance` | The camera, the clock and the look, which are not undone |
//! | `picks` | The picks in flight |
//! | `drawing` | What is painted over the scene |
//! | `tools` | What the left button does, behind one trait |
//! | `input` | The table of keys, and the mouse |
//! | `files` | Loading, dialogs and exports |
//! | `workspace` | Holds all of those |
//! | `actions` | What a key, a menu or a button does |
//! | `ui` | The panels |
//! | `app` | The event loop |

mod actions;
mod app;
mod appearance;
pub mod document;
mod drawing;
mod events;
mod files;
mod input;
mod launch;
mod layout;
mod navigator;
mod notices;
mod numbers;
mod pace;
mod picks;
mod playback;
mod sight;
mod theme;
mod tools;
mod trace;
mod ui;
mod workspace;

pub use app::run;
pub use launch::Launch;

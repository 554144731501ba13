//! Hits, objects and names as the command and the viewer print them.

mod json;
mod text;

pub(crate) use json::{HitJson, ObjectJson, hit_json, write_json_line};
pub(crate) use text::printable;

//! What the command and the viewer hand out: hits, objects and names as text, and the files that hold results.

mod destination;
mod json;
mod signals;
mod text;
mod writer;

pub(crate) use destination::{
    Claims, Format, Refusal, check_place, folder_of, is_stream, resolved,
};
pub(crate) use json::{HitJson, ObjectJson, PartsJson, properties_json, write_json_line};
pub(crate) use text::{printable, sentence};
pub(crate) use writer::{Contents, Group, Writer, is_closed_pipe, print};

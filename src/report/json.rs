//! The JSON of hits and objects. The structs borrow, so that a million can be written without building a tree.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use super::text::is_command;
use crate::query::{Hit, ObjectId};
use crate::scene::Scene;

/// What identifies an object.
#[derive(Serialize)]
pub(crate) struct ObjectJson<'a> {
    pub id: u32,
    pub name: Option<&'a str>,
    pub node: Option<u32>,
    pub instance: Option<u32>,
    pub label: Cow<'a, str>,
    pub file: Option<Cow<'a, str>>,
}

impl<'a> ObjectJson<'a> {
    pub fn new(scene: &'a Scene, id: ObjectId) -> Self {
        let object = scene.object(id);
        let node = object.and_then(|object| scene.node(object.node?));
        Self {
            id: id.get(),
            name: node.and_then(|node| node.name.as_deref()),
            node: node.and_then(|node| node.source_index),
            instance: object.and_then(|object| object.instance),
            label: scene
                .label(id)
                .map_or_else(|| format!("Object {id}").into(), Cow::from),
            file: scene.file(id).map(Path::to_string_lossy),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct HitJson<'a> {
    #[serde(flatten)]
    object: ObjectJson<'a>,
    primitive: Option<u32>,
    triangle: Option<u32>,
    face: Option<u32>,
    barycentric: Option<[f64; 3]>,
    position: [f64; 3],
    normal: Option<[f64; 3]>,
    uv: Option<[f64; 2]>,
    distance: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pixel_distance: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proxy: Option<&'a str>,
}

impl<'a> HitJson<'a> {
    pub fn new(scene: &'a Scene, hit: &'a Hit) -> Self {
        Self {
            object: ObjectJson {
                name: hit.name.as_deref(),
                node: hit.node,
                instance: hit.instance,
                ..ObjectJson::new(scene, hit.id)
            },
            primitive: hit.primitive,
            triangle: hit.triangle,
            face: hit.face,
            barycentric: hit.barycentric.map(Into::into),
            position: hit.position.into(),
            normal: hit.normal.map(Into::into),
            uv: hit.uv.map(Into::into),
            distance: hit.distance,
            pixel_distance: hit.pixel_distance,
            proxy: hit.proxy.as_deref(),
        }
    }
}

/// Writes a value and a line break, leaving no character that a terminal would act on.
pub(crate) fn write_json_line(mut out: impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(
        &mut out,
        TerminalSafe,
    ))?;
    out.write_all(b"\n")
}

/// JSON itself escapes only the control characters below the space.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        mut text: &str,
    ) -> io::Result<()> {
        while let Some((at, character)) = text
            .char_indices()
            .find(|&(_, character)| is_command(character))
        {
            write!(out, "{}\\u{:04x}", &text[..at], u32::from(character))?;
            text = &text[at + character.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_full_of_control_characters_is_escaped_and_reads_back() {
        let name = "é\x1b\x7f\u{9b}2J\u{202e}\"";
        let mut line = Vec::new();
        write_json_line(&mut line, &name).unwrap();
        assert_eq!(
            String::from_utf8_lossy(&line),
            "\"é\\u001b\\u007f\\u009b2J\\u202e\\\"\"\n"
        );
        assert_eq!(serde_json::from_slice::<String>(&line).unwrap(), name);
    }
}

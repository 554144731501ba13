//! The JSON of hits and objects. The structs borrow, so that a million can be written without building a tree.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde_json::{Map, Value};

use super::text::is_command;
use vkpick::scene::{Numbers, PropertyValue, Scene, Topology};
use vkpick::{Hit, ObjectId, Snap};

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

pub(crate) fn properties_json(scene: &Scene, id: ObjectId) -> Map<String, Value> {
    let json = |value| match value {
        // Whole numbers are printed without a point, as the file has them.
        PropertyValue::Number(number) if (number as i64) as f64 == number => (number as i64).into(),
        PropertyValue::Number(number) => number.into(),
        PropertyValue::Bool(truth) => truth.into(),
        text => Value::from(text.to_string()),
    };
    let properties = scene.object_properties(id).into_iter();
    properties.map(|(key, value)| (key, json(value))).collect()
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
    element: Option<u32>,
    vertices: Option<&'a [u32]>,
    cap: bool,
    snap: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_object")]
    properties: Vec<(&'a str, f64)>,
}

fn as_object<S: serde::Serializer>(
    pairs: &[(&str, f64)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().copied())
}

/// The selected parts of one primitive.
#[derive(Serialize)]
pub(crate) struct NumbersJson<'a> {
    primitive: Option<u32>,
    kind: &'static str,
    elements: &'a [u32],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    edges: &'a [[u32; 2]],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    vertices: &'a [u32],
}

/// An object, with its parts if they were asked for.
#[derive(Serialize)]
pub(crate) struct PartsJson<'a> {
    #[serde(flatten)]
    object: ObjectJson<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    primitives: Option<Vec<NumbersJson<'a>>>,
}

impl<'a> PartsJson<'a> {
    /// `numbers` are those of all objects, as [`Scene::numbers`] gives them.
    pub fn new(scene: &'a Scene, id: ObjectId, numbers: Option<&'a [Numbers]>) -> Self {
        let own = numbers.map(|all| {
            all[all.partition_point(|one| one.id < id)..]
                .iter()
                .take_while(|one| one.id == id)
        });
        let json = |numbers: &'a Numbers| NumbersJson {
            primitive: numbers.primitive,
            kind: match numbers.topology {
                Topology::Triangles => "triangles",
                Topology::Lines => "lines",
                _ => "points",
            },
            elements: &numbers.elements,
            edges: &numbers.edges,
            vertices: &numbers.vertices,
        };
        Self {
            object: ObjectJson::new(scene, id),
            primitives: own.map(|own| own.map(json).collect()),
        }
    }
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
            element: hit.element,
            vertices: Some(&*hit.vertices).filter(|vertices| !vertices.is_empty()),
            cap: hit.cap,
            snap: hit.snap.map(|snap| match snap {
                Snap::Vertex => "vertex",
                _ => "edge",
            }),
            properties: if hit.vertices.len() == 1 {
                scene.properties(hit)
            } else {
                Vec::new()
            },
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

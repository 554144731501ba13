//! The GLB file: a header, a chunk of JSON and a chunk of binary data.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::SaveError;
use super::animation::Animation;
use super::binary::Binary;
use super::tree::{INSTANCING, Numbered};

/// The header gives the file's length in 32 bits.
const MAX_BYTES: u64 = u32::MAX as u64;
const HEADER_BYTES: u64 = 12;
const CHUNK_HEADER_BYTES: u64 = 8;

/// A reader that ignored one of these would show other objects than were saved.
const REQUIRED_EXTENSIONS: &[&str] = &[INSTANCING];

/// All of a file but its nodes. Each step of a save adds to it.
#[derive(Default)]
pub(super) struct Document<'a> {
    pub binary: Binary<'a>,
    pub meshes: Vec<Value>,
    pub materials: Vec<Value>,
    pub textures: Vec<Value>,
    pub samplers: Vec<Value>,
    pub images: Vec<Value>,
    pub skins: Vec<Value>,
    pub cameras: Vec<Value>,
    pub animations: Vec<Animation<'a>>,
    pub extensions: BTreeSet<&'static str>,
    pub warnings: BTreeSet<String>,
}

impl Document<'_> {
    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.insert(warning.into());
    }
}

/// Adds to one of a document's lists, and returns the index.
pub(super) fn push(list: &mut Vec<Value>, item: Value) -> usize {
    list.push(item);
    list.len() - 1
}

/// Gives a JSON object a name, if there is one.
pub(super) fn named(name: Option<&str>, mut json: Value) -> Value {
    if let Some(name) = name {
        json["name"] = name.into();
    }
    json
}

pub(super) fn check_size(bytes: u64) -> Result<(), SaveError> {
    if bytes > MAX_BYTES {
        let limit = MAX_BYTES;
        return Err(SaveError::TooLarge { bytes, limit });
    }
    Ok(())
}

/// A file that is ready to be written, and known to fit.
pub(super) struct Glb<'a> {
    document: Document<'a>,
    nodes: Numbered<'a>,
    json_bytes: u64,
}

impl<'a> Glb<'a> {
    pub fn new(document: Document<'a>, nodes: Numbered<'a>) -> Result<Self, SaveError> {
        check_size(document.binary.length())?;
        let mut glb = Self {
            document,
            nodes,
            json_bytes: 0,
        };
        // The JSON of millions of nodes is large, so it is made twice rather than kept.
        let mut counter = Counter(0);
        glb.write_json(&mut counter).map_err(SaveError::Stream)?;
        glb.json_bytes = counter.0;
        check_size(glb.length())?;
        Ok(glb)
    }

    pub fn length(&self) -> u64 {
        let binary = match self.document.binary.length() {
            0 => 0,
            bytes => CHUNK_HEADER_BYTES + bytes,
        };
        HEADER_BYTES + CHUNK_HEADER_BYTES + self.json_bytes.next_multiple_of(4) + binary
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let word = |number: u64| (number as u32).to_le_bytes();
        let mut out = BufWriter::with_capacity(1 << 16, out);
        out.write_all([*b"glTF", word(2), word(self.length())].as_flattened())?;

        let padded = self.json_bytes.next_multiple_of(4);
        out.write_all([word(padded), *b"JSON"].as_flattened())?;
        self.write_json(&mut out)?;
        out.write_all(&b"   "[..(padded - self.json_bytes) as usize])?;

        let binary = &self.document.binary;
        if binary.length() > 0 {
            out.write_all([word(binary.length()), *b"BIN\0"].as_flattened())?;
            binary.write(&mut out)?;
        }
        out.flush()
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let document = &self.document;
        let generator = concat!("vkpick ", env!("CARGO_PKG_VERSION"));
        let asset = json!({"version": "2.0", "generator": generator});
        write!(out, r#"{{"asset":{asset},"scene":0"#)?;
        let used = document.extensions.iter();
        write_list(out, "extensionsUsed", used.clone())?;
        let required = used.filter(|name| REQUIRED_EXTENSIONS.contains(name));
        write_list(out, "extensionsRequired", required)?;
        write_list(out, "scenes", [self.nodes.scene_json()])?;
        write_list(out, "nodes", self.nodes.json())?;
        write_list(out, "cameras", &document.cameras)?;
        write_list(out, "meshes", &document.meshes)?;
        write_list(out, "skins", &document.skins)?;
        write_list(out, "animations", &document.animations)?;
        write_list(out, "materials", &document.materials)?;
        write_list(out, "textures", &document.textures)?;
        write_list(out, "samplers", &document.samplers)?;
        write_list(out, "images", &document.images)?;
        write_list(out, "accessors", document.binary.accessors_json())?;
        write_list(out, "bufferViews", document.binary.views_json())?;
        let length = document.binary.length();
        let buffer = (length > 0).then(|| json!({"byteLength": length}));
        write_list(out, "buffers", buffer)?;
        out.write_all(b"}")
    }
}

/// Writes one more member of a JSON object, unless the list is empty, which glTF forbids.
fn write_list(
    out: &mut impl Write,
    name: &str,
    items: impl IntoIterator<Item: Serialize>,
) -> io::Result<()> {
    use serde::Serializer;

    let mut items = items.into_iter().peekable();
    if items.peek().is_some() {
        write!(out, r#","{name}":"#)?;
        serde_json::Serializer::new(out).collect_seq(items)?;
    }
    Ok(())
}

/// Counts bytes, and drops them.
struct Counter(u64);

impl Write for Counter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

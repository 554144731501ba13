//! Gathers a glTF document's arrays, and packs both into a GLB file.

use serde_json::{Value, json};

pub const FLOAT: u32 = 5126;

#[derive(Default)]
pub struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    /// Returns the accessor's index.
    pub fn add<T: bytemuck::Pod>(
        &mut self,
        values: impl IntoIterator<Item = T>,
        kind: &str,
        component: u32,
    ) -> usize {
        let values: Vec<T> = values.into_iter().collect();
        let (index, bytes) = (self.views.len(), bytemuck::cast_slice::<T, u8>(&values));
        self.views
            .push(json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()}));
        let count = values.len();
        self.accessors.push(
            json!({"bufferView": index, "componentType": component, "count": count, "type": kind}),
        );
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        index
    }

    pub fn set_range(&mut self, accessor: usize, min: &[f32], max: &[f32]) {
        (
            self.accessors[accessor]["min"],
            self.accessors[accessor]["max"],
        ) = (json!(min), json!(max));
    }

    pub fn into_glb(self, mut document: Value) -> Vec<u8> {
        document["accessors"] = self.accessors.into();
        document["bufferViews"] = self.views.into();
        document["buffers"] = json!([{"byteLength": self.bytes.len()}]);
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [
            *b"glTF",
            word(2),
            word(28 + text.len() + self.bytes.len()),
            word(text.len()),
            *b"JSON",
        ];
        [
            header.concat(),
            text,
            [word(self.bytes.len()), *b"BIN\0"].concat(),
            self.bytes,
        ]
        .concat()
    }
}

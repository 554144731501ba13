//! Small writers of the binary formats.

use base64::Engine;
use bytemuck::Pod;
use image::{DynamicImage, ImageFormat, RgbaImage};
use serde_json::{Value, json};

pub const POSITIONS: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

pub const BYTE: u32 = 5120;
pub const UNSIGNED_BYTE: u32 = 5121;
pub const SHORT: u32 = 5122;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const FLOAT: u32 = 5126;

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub data: Vec<u8>,
}

impl Gltf {
    /// Node 0 holds mesh 0, whose positions are accessor 0.
    pub fn of(positions: &[[f32; 3]]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        });
        let mut gltf = Self {
            json,
            data: Vec::new(),
        };
        gltf.floats(positions);
        gltf
    }

    pub fn triangle() -> Self {
        Self::of(&POSITIONS)
    }

    /// A triangle with these top-level keys replaced.
    pub fn with(keys: Value) -> Self {
        let mut gltf = Self::triangle();
        keys.as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| gltf.json[key] = value.clone());
        gltf
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn add(&mut self, list: &str, item: Value) -> usize {
        let list = self
            .json
            .as_object_mut()
            .unwrap()
            .entry(list)
            .or_insert(json!([]))
            .as_array_mut()
            .unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view<T: Pod>(&mut self, values: &[T]) -> usize {
        let view =
            json!({"buffer": 0, "byteOffset": self.data.len(), "byteLength": size_of_val(values)});
        self.data.extend(bytemuck::cast_slice::<T, u8>(values));
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    pub fn accessor<T: Pod, const N: usize>(&mut self, component: u32, values: &[[T; N]]) -> usize {
        let shape = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let view = self.view(values.as_flattened());
        self.add(
            "accessors",
            json!({"bufferView": view, "componentType": component, "count": values.len(), "type": shape}),
        )
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        self.accessor(FLOAT, values)
    }

    pub fn attribute<T: Pod, const N: usize>(
        &mut self,
        name: &str,
        component: u32,
        values: &[[T; N]],
    ) {
        let accessor = self.accessor(component, values);
        self.json["accessors"][accessor]["normalized"] =
            json!(component != FLOAT && !name.starts_with("JOINTS"));
        self.primitive()["attributes"][name] = json!(accessor);
    }

    pub fn indices(&mut self, indices: &[u16]) -> usize {
        self.accessor(UNSIGNED_SHORT, indices.as_chunks::<1>().0)
    }

    /// Adds an image and a texture of it, which have the same index.
    pub fn texture(&mut self, file: &[u8]) -> usize {
        let view = self.view(file);
        let image = self.add("images", json!({"bufferView": view}));
        self.add("textures", json!({"source": image}))
    }

    /// Gives the first primitive a new material.
    pub fn material(&mut self, material: Value) {
        self.primitive()["material"] = json!(self.add("materials", material));
    }

    /// Adds an animation of one channel, with keys at 0 and 2 seconds.
    pub fn animate<const N: usize>(
        &mut self,
        node: usize,
        path: &str,
        interpolation: &str,
        values: &[[f32; N]],
    ) {
        let sampler = json!({
            "input": self.floats(&[[0.0], [2.0]]), "output": self.floats(values), "interpolation": interpolation,
        });
        let channel = json!({"sampler": 0, "target": {"node": node, "path": path}});
        self.add(
            "animations",
            json!({"name": path, "samplers": [sampler], "channels": [channel]}),
        );
    }

    /// The JSON, with its buffer at `uri`.
    pub fn text(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"uri": uri, "byteLength": self.data.len()}]);
        serde_json::to_string_pretty(&json).unwrap()
    }

    pub fn embedded(&self) -> String {
        self.text(&format!(
            "data:application/octet-stream;base64,{}",
            base64::prelude::BASE64_STANDARD.encode(&self.data)
        ))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.data.len()}, {"byteLength": 1 << 20}]);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let [version, total, text_size, data_size] = [
            2,
            28 + text.len() + self.data.len(),
            text.len(),
            self.data.len(),
        ]
        .map(|field| (field as u32).to_le_bytes());
        [
            b"glTF",
            &version[..],
            &total,
            &text_size,
            b"JSON",
            &text,
            &data_size,
            b"BIN\0",
            &self.data,
        ]
        .concat()
    }
}

/// An image file of one row.
pub fn image(format: ImageFormat, row: &[[u8; 4]]) -> Vec<u8> {
    let image = DynamicImage::from(RgbaImage::from_raw(row.len() as u32, 1, row.concat()).unwrap());
    let image = if format == ImageFormat::Jpeg {
        image.into_rgb8().into()
    } else {
        image
    };
    let mut file = std::io::Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

pub fn png(row: &[[u8; 4]]) -> Vec<u8> {
    image(ImageFormat::Png, row)
}

/// A paletted PCX file of two pixels of one colour.
pub fn pcx(color: [u8; 3]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut writer = pcx::WriterPaletted::new(&mut file, (2, 1), (72, 72)).unwrap();
    writer.write_row(&[1, 1]).unwrap();
    writer.write_palette(&[[0; 3], color].concat()).unwrap();
    file
}

/// A KTX2 file of 4x4 texels. Each mip level is one UASTC block of one colour.
pub fn ktx2(levels: &[[u8; 4]]) -> Vec<u8> {
    const SOLID_COLOR_MODE: u128 = 0x17;
    const UASTC: u32 = 166;
    let count = levels.len() as u32;
    let descriptor_start = 80 + 24 * count;
    let header: [u32; 17] = [
        0,
        1,
        4,
        4,
        0,
        0,
        1,
        count,
        0,
        descriptor_start,
        44,
        0,
        0,
        0,
        0,
        0,
        0,
    ];
    let index: Vec<_> = (0..count)
        .map(|level| [descriptor_start + 56 + 16 * level, 16, 16].map(u64::from))
        .collect();
    let descriptor: [u32; 14] = [
        44,
        0,
        2 | 40 << 16,
        UASTC | 1 << 8 | 2 << 16,
        0x0303,
        16,
        0,
        127 << 16 | 3 << 24,
        0,
        0,
        !0,
        0,
        0,
        0,
    ];
    let block = |&color| SOLID_COLOR_MODE | u128::from(u32::from_le_bytes(color)) << 5;
    let blocks: Vec<_> = levels
        .iter()
        .map(block)
        .flat_map(u128::to_le_bytes)
        .collect();
    let parts: [&[u8]; 5] = [
        b"\xABKTX 20\xBB\r\n\x1A\n",
        bytemuck::bytes_of(&header),
        bytemuck::cast_slice(&index),
        bytemuck::bytes_of(&descriptor),
        &blocks,
    ];
    parts.concat()
}

/// A binary STL file, with the same tag after each facet.
pub fn stl(header: &[u8], facets: &[[[f32; 3]; 3]], tag: u16) -> Vec<u8> {
    let mut file = header.to_vec();
    file.resize(80, b' ');
    file.extend((facets.len() as u32).to_le_bytes());
    for facet in facets {
        file.extend(
            [f32::NAN; 3]
                .iter()
                .chain(facet.as_flattened())
                .flat_map(|number| number.to_le_bytes()),
        );
        file.extend(tag.to_le_bytes());
    }
    file
}

/// An MD2 file of one triangle in the plane z = 0, whose nth frame is lifted to z = n. Its skin is 8 by 4 texels.
pub fn md2(skins: &[&str], frames: &[&str]) -> Vec<u8> {
    let field = |text: &str, size| {
        text.bytes()
            .chain(std::iter::repeat(0))
            .take(size)
            .collect::<Vec<_>>()
    };
    let frame = |(number, name)| {
        let scale_and_offset = [0.5, 0.5, 0.5, 0.0, 0.0, number as f32];
        [
            bytemuck::bytes_of(&scale_and_offset),
            &field(name, 16),
            &[0, 0, 0, 0, 2, 0, 0, 0, 0, 4, 0, 0],
        ]
        .concat()
    };
    let sections: [Vec<u8>; 4] = [
        skins.iter().flat_map(|skin| field(skin, 64)).collect(),
        bytemuck::bytes_of(&[0i16, 0, 8, 0, 4, 1]).to_vec(),
        bytemuck::bytes_of(&[0u16, 2, 1, 0, 2, 1]).to_vec(),
        frames.iter().copied().enumerate().flat_map(frame).collect(),
    ];
    let offsets = [0, 1, 2, 3, 4, 4]
        .map(|before| 68 + sections[..before].iter().map(Vec::len).sum::<usize>());
    let header = [8, 8, 4, 52, skins.len(), 3, 3, 1, 0, frames.len()]
        .into_iter()
        .chain(offsets);
    b"IDP2"
        .iter()
        .copied()
        .chain(header.flat_map(|field| (field as u32).to_le_bytes()))
        .chain(sections.concat())
        .collect()
}

/// A file with a little-endian number written over the bytes at `offset`.
pub fn patched(mut file: Vec<u8>, offset: usize, value: u32) -> Vec<u8> {
    file[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
    file
}

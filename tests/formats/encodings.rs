//! Names and paths as Windows, macOS and old exporters write them.

use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use serde_json::json;
use vkpick::formats::{LoadError, Loader};
use vkpick::glam::Vec4;

use crate::obj::VERTICES;
use crate::support::*;
use crate::writers::*;

#[test]
fn each_name_that_is_not_utf8_is_read_as_windows_1252() {
    let old = WINDOWS_1252.encode("o Œil – façade\nf 1 2 3\n").0;
    let file = [VERTICES.as_bytes(), &old, "o Tür\nf 1 2 3\n".as_bytes()].concat();
    assert_eq!(
        names(&load("a.obj", file)),
        [Some("Œil – façade"), Some("Tür")]
    );
}

#[test]
fn a_stray_byte_in_gltf_leaves_the_other_strings_alone() {
    let mut gltf = Gltf::with(json!({"nodes": [{"mesh": 0, "name": "Tür"}]}));
    gltf.json["asset"]["copyright"] = json!("@");
    let mut file = gltf.embedded().into_bytes();
    *file.iter_mut().find(|byte| **byte == b'@').unwrap() = 0xA9;
    assert_eq!(names(&load("a.gltf", file)), [Some("Tür")]);
}

#[test]
fn a_chosen_encoding_applies_to_names_and_paths() {
    // The first is also valid UTF-8, and the second ends in the byte of a backslash.
    for (encoding, name) in [(GBK, "茅"), (SHIFT_JIS, "表"), (WINDOWS_1251, "Стол")] {
        let folder = Folder::new();
        let library = format!("\u{feff}newmtl {name}\nKd 0 1 0\n");
        folder.write(&format!("{name}.mtl"), library);
        let obj = format!("mtllib {name}.mtl\nusemtl {name}\no {name}\n{VERTICES}f 1 2 3\n");
        let path = folder.write("a.obj", encoding.encode(&obj).0);
        let loader = Loader::new().strict(true).encoding(encoding.name());
        let scene = loader.load(&[path]).unwrap();
        assert_eq!(names(&scene), [Some(name)]);
        assert_eq!(material(&scene).color, Vec4::new(0.0, 1.0, 0.0, 1.0));
    }
}

#[test]
fn utf16_without_a_mark_loads_by_its_label_and_an_unknown_label_is_named() {
    let text = format!("o Tür\n{VERTICES}f 1 2 3\n");
    let file: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let load_as = |label| Loader::new().encoding(label).load_bytes("a.obj", &file);
    assert_eq!(names(&load_as("utf-16le").unwrap()), [Some("Tür")]);
    let error = load_as("klingon").unwrap_err();
    assert!(matches!(error, LoadError::Unsupported { reason, .. } if reason.contains("klingon")));
}

#[test]
fn a_side_file_is_found_however_its_accents_are_composed() {
    let gltf = Gltf::triangle();
    for [on_disk, in_model] in [["tu\u{308}r.bin", "tür.bin"], ["tür.bin", "tu\u{308}r.bin"]] {
        let folder = Folder::new();
        folder.write(on_disk, &gltf.data);
        assert_eq!(
            triangles(&folder.load("a.gltf", gltf.text(in_model))),
            TRIANGLE
        );
    }
}

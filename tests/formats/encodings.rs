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

fn unmarked_utf16(text: &str) -> [(&'static str, Vec<u8>); 2] {
    let encode = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    [
        ("utf-16le", encode(u16::to_le_bytes)),
        ("utf-16be", encode(u16::to_be_bytes)),
    ]
}

#[test]
fn utf16_without_a_mark_is_refused_with_the_label_that_loads_it() {
    let obj = format!("#模型\n{VERTICES}f 1 2 3\n");
    let stl = "solid\nfacet\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendfacet\nendsolid\n";
    let ply = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nelement face 1\n\
               property list uchar int vertex_indices\nend_header\n0 0\n1 0\n0 1\n3 0 1 2\n";
    let gltf = Gltf::triangle().embedded();
    for (name, text) in [
        ("a.obj", &*obj),
        ("a", &obj),
        ("a.stl", stl),
        ("a.ply", ply),
        ("a.gltf", &gltf),
    ] {
        for (label, file) in unmarked_utf16(text) {
            let message = Loader::new()
                .load_bytes(name, &file)
                .unwrap_err()
                .to_string();
            let advice = format!("without a byte-order mark; give --encoding {label}");
            assert!(message.contains(&advice), "{message}");
            let scene = Loader::new().encoding(label).load_bytes(name, &file);
            assert_eq!(triangles(&scene.unwrap()), TRIANGLE, "{name} in {label}");
        }
    }
}

#[test]
fn a_utf16_label_leaves_the_other_files_in_utf8() {
    for (label, library) in unmarked_utf16("newmtl Tür\nKd 0 1 0\n") {
        let folder = Folder::new();
        folder.write("a.mtl", library);
        let path = folder.write(
            "a.obj",
            format!("mtllib a.mtl\nusemtl Tür\n{VERTICES}f 1 2 3\n"),
        );
        let unlabelled = Loader::new().load(&[&path]).unwrap();
        assert!(unlabelled.warnings()[0].contains(label));
        let scene = Loader::new()
            .strict(true)
            .encoding(label)
            .load(&[path])
            .unwrap();
        assert_eq!(material(&scene).color, Vec4::new(0.0, 1.0, 0.0, 1.0));
    }
}

#[test]
fn a_binary_stl_may_have_a_utf16_header() {
    for (_, mut file) in unmarked_utf16("solid part") {
        file.resize(80, 0);
        file.extend(1u32.to_le_bytes());
        let facet: [f32; 12] = [0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
        file.extend(facet.into_iter().flat_map(f32::to_le_bytes));
        file.extend([0, 0]);
        assert_eq!(triangles(&load("a.stl", file)), TRIANGLE);
    }
}

#[test]
fn an_unknown_label_is_named() {
    let loader = Loader::new().encoding("klingon");
    let error = loader.load_bytes("a.obj", VERTICES.as_bytes()).unwrap_err();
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

//! What is the same for every format: options, detection and messages.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use vkpick::formats::{self, EXTENSIONS, LoadError, Loader};

use crate::support::*;
use crate::writers::*;

/// A file of one triangle in each of the first formats, in the order of [`EXTENSIONS`].
fn one_of_each() -> [Vec<u8>; 6] {
    let obj = format!("{}f 1 2 3", crate::obj::VERTICES);
    let stl = crate::stl::solid("", &TRIANGLE);
    let gltf = Gltf::triangle();
    [
        gltf.glb(),
        gltf.embedded().into(),
        obj.into(),
        stl.into(),
        crate::ply::binary(false, "\n"),
        md2(&[], &["a"]),
    ]
}

#[test]
fn several_files_share_a_scene_under_a_node_each() {
    let folder = Folder::new();
    let write = |(extension, file)| folder.write(&format!("part.{extension}"), file);
    let paths: Vec<_> = EXTENSIONS.iter().zip(one_of_each()).map(write).collect();
    let scene = Loader::new().load(&paths).unwrap();
    assert_eq!(scene.triangle_count(), 6);
    for ((number, extension), (id, object)) in (1..).zip(EXTENSIONS).zip(scene.objects()) {
        let root = scene
            .node(scene.node(object.node.unwrap()).unwrap().parent.unwrap())
            .unwrap();
        assert_eq!(
            (id.get(), root.name.as_deref()),
            (number, Some(&*format!("part.{extension}")))
        );
    }
}

#[test]
fn the_contents_tell_the_format_when_the_name_does_not() {
    for file in one_of_each() {
        assert_eq!(load("download", file).triangle_count(), 1);
    }
    assert_eq!(
        load("misnamed.obj", Gltf::triangle().glb()).triangle_count(),
        1
    );
    assert!(matches!(
        refused("a.txt", "hello", "not one of glb, gltf"),
        LoadError::Unsupported { .. }
    ));
}

#[test]
fn what_is_not_a_model_is_called_what_it_is() {
    for name in EXTENSIONS.iter().map(|extension| format!("a.{extension}")) {
        refused(&name, "", "the file is empty");
        refused(&name, "version https://git-lfs", "Git LFS pointer");
        refused(&name, "\n<!DOCTYPE html>", "web page");
        refused(&name, "PK\x03\x04", "ZIP archive");
    }
}

#[test]
fn a_missing_file_is_unreadable_and_an_empty_folder_holds_no_model() {
    let folder = Folder::new();
    let lost = folder.path("lost.glb");
    let error = formats::load(&lost).unwrap_err();
    assert!(
        matches!(&error, LoadError::Unreadable { path, .. } if *path == lost),
        "{error}"
    );
    let error = formats::load(folder.path("")).unwrap_err();
    assert!(
        matches!(error, LoadError::Unreadable { .. })
            && error.to_string().contains("holds no model"),
        "{error}"
    );
}

#[test]
fn strict_turns_a_warning_into_an_error() {
    let error = Loader::new()
        .strict(true)
        .load_bytes("a.md2", &md2(&["hide.pcx"], &["a"]))
        .unwrap_err();
    assert!(
        matches!(&error, LoadError::Strict { warning, .. } if warning.contains("hide.pcx")),
        "{error}"
    );
}

#[test]
fn progress_rises_to_one_and_can_cancel_at_each_step() {
    let folder = Folder::new();
    let large = format!("{}{}", crate::obj::VERTICES, "f 1 2 3\n".repeat(600));
    let paths = [
        folder.write("a.obj", large),
        folder.write("b.glb", Gltf::triangle().glb()),
    ];
    let load_until = |calls: usize| {
        let fractions = Arc::new(Mutex::new(Vec::new()));
        let seen = fractions.clone();
        let loader = Loader::new().on_progress(move |fraction| {
            let mut seen = seen.lock().unwrap();
            seen.push(fraction);
            if seen.len() == calls {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        (
            loader.load(&paths),
            std::mem::take(&mut *fractions.lock().unwrap()),
        )
    };
    let (loaded, all) = load_until(usize::MAX);
    assert!(
        loaded.is_ok() && all.is_sorted() && all.len() > 20,
        "{all:?}"
    );
    assert_eq!((all[0], all[all.len() - 1]), (0.0, 1.0));
    for calls in 1..=all.len() {
        let (loaded, seen) = load_until(calls);
        assert!(matches!(loaded, Err(LoadError::Cancelled)) && seen.len() == calls);
    }
}

#[test]
fn names_from_a_file_stay_text_in_messages() {
    let scene = load_warning(
        "a.obj",
        crate::obj_materials::model("\x1B[2J\x07x\u{202E}.mtl"),
        "\\u{7}x\\u{202e}.mtl",
    );
    assert!(!scene.warnings().concat().contains(char::is_control));
    let error = Loader::new().load_bytes("\x1B[2J.obj", b"").unwrap_err();
    assert_eq!(error.to_string(), "\\u{1b}[2J.obj: the file is empty");
}

#[test]
fn a_flood_of_warnings_is_cut_off() {
    let libraries: String = (0..5000).map(|number| format!("{number}.mtl ")).collect();
    assert_eq!(
        load_warning(
            "a.obj",
            crate::obj_materials::model(&libraries),
            "more warnings"
        )
        .warnings()
        .len(),
        101
    );
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_gzipped_model_is_unpacked() {
    let binary_stl = stl(b"", &[POSITIONS], 0);
    for (name, file) in [
        ("a.stl.gz", &binary_stl),
        ("a.stl", &binary_stl),
        ("a.GZ", &Gltf::triangle().glb()),
    ] {
        assert_eq!(triangles(&load(name, gzipped(file))), TRIANGLE, "{name}");
    }
    refused(
        "a.stl.gz",
        &gzipped(&binary_stl)[..30],
        "gzip data is damaged or cut short",
    );
    let bomb = gzipped(&vec![0; 1 << 20]).repeat(400);
    refused("a.stl.gz", bomb, "the limit for a file of this size");
}

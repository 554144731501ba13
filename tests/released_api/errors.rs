//! Every variant of every error.

use std::io;
use std::path::PathBuf;

use vkpick::ash::vk;
use vkpick::formats::{self, LoadError, Loader};
use vkpick::scene::SceneError;
use vkpick::{Error, GpuError, Image, ObjectId, pick, viewer};

#[track_caller]
fn assert_distinct_messages(errors: &[impl std::error::Error]) {
    let messages: std::collections::HashSet<_> = errors.iter().map(ToString::to_string).collect();
    assert_eq!(messages.len(), errors.len());
}

#[test]
fn errors_can_be_made_and_printed() {
    let text = || String::from("why");
    let id = ObjectId::new(7).unwrap();
    assert_distinct_messages(&[
        pick::Error::MissingFeature("shaderInt64"),
        pick::Error::Vulkan(vk::Result::ERROR_UNKNOWN),
        pick::Error::Memory(text()),
        pick::Error::TooManyTickets(1_u32),
        pick::Error::BufferFull { bytes: 1_usize },
        pick::Error::Overflow { needed: 1_u32 },
        pick::Error::FrameLost,
        pick::Error::FrameFinished(1_u64),
        pick::Error::UnknownTicket,
    ]);
    assert_distinct_messages(&[
        GpuError::NoDriver(text()),
        GpuError::NoDevice("no device".into()),
        GpuError::NoValidationLayer,
        GpuError::Validation(text()),
        GpuError::DeviceLost,
        GpuError::OutOfMemory(text()),
        GpuError::TooLarge("too large".into()),
        GpuError::Window(text()),
        GpuError::Call {
            action: "submit",
            result: vk::Result::ERROR_UNKNOWN,
        },
    ]);
    assert_distinct_messages(&[
        SceneError::Invalid(text()),
        SceneError::NoSuchObject(id),
        SceneError::DuplicateId(id),
        SceneError::NoSuchClip {
            wanted: text(),
            available: vec![text()],
        },
    ]);
    assert_distinct_messages(&[
        Error::Scene(SceneError::NoSuchObject(id)),
        Error::Load(LoadError::Cancelled),
        Error::Gpu(GpuError::DeviceLost),
        Error::Pick(pick::Error::FrameLost),
        Error::Unsupported(text()),
    ]);
    assert_distinct_messages(&[
        viewer::Error::NoDisplay(text()),
        viewer::Error::WindowSystem(text()),
        viewer::Error::Engine(GpuError::DeviceLost.into()),
        viewer::Error::Open("no file".into()),
    ]);
}

#[test]
fn gpu_failures_can_be_told_apart() {
    let lost = Error::from(GpuError::DeviceLost);
    let full = Error::from(GpuError::OutOfMemory("a buffer".into()));
    assert!(lost.is_device_lost() && !lost.is_out_of_memory());
    assert!(full.is_out_of_memory() && !full.is_device_lost());
}

#[test]
fn a_failed_write_names_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let nowhere = folder.path().join("missing/picture.png");
    let mut image = Image::default();
    image.size = [1, 1];
    image.rgba = vec![0; 4];
    let Err(Error::Write { path, cause, .. }) = image.save_png(&nowhere) else {
        panic!("the folder is missing");
    };
    assert_eq!((path, cause.kind()), (nowhere, io::ErrorKind::NotFound));
}

#[test]
fn a_failed_load_names_its_file() {
    let Err(LoadError::Unreadable { path, error, .. }) = formats::load("missing.obj") else {
        panic!("the file is missing");
    };
    assert_eq!(path, PathBuf::from("missing.obj"));
    assert_eq!(error.kind(), io::ErrorKind::NotFound);

    let load = |name, bytes: &str| {
        Loader::new()
            .strict(true)
            .load_bytes(name, bytes.as_bytes())
    };
    assert!(matches!(
        load("a.gltf", "{"),
        Err(LoadError::Invalid { path, reason, .. }) if path.ends_with("a.gltf") && !reason.is_empty()
    ));
    assert!(matches!(
        load("a.txt", "Dear reader"),
        Err(LoadError::Unsupported { path, reason, .. }) if path.ends_with("a.txt") && !reason.is_empty()
    ));
    assert!(matches!(
        load("a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
        Err(LoadError::Strict { path, warning, .. }) if path.ends_with("a.obj") && warning.contains("a.mtl")
    ));
    let billions_of_zeros = r#"{
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"componentType": 5126, "type": "VEC3", "count": 3000000000}]
    }"#;
    assert!(matches!(
        load("a.gltf", billions_of_zeros),
        Err(LoadError::TooLarge { path, reason, .. }) if path.ends_with("a.gltf") && !reason.is_empty()
    ));
}

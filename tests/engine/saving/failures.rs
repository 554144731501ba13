//! A save that fails says why, and loses nothing.

use std::fs;

use vkpick::formats::{self, Loader, SaveError, Saver};
use vkpick::scene::{Material, Object, Scene, SceneError};
use vkpick::{ObjectId, demo};

use super::writers::md2;
use crate::scenes::ball;

#[test]
fn a_file_is_replaced_whole_or_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.glb");
    fs::write(&path, "old").unwrap();

    let mut scene = Scene::new();
    let mut material = Material::colored([f32::NAN; 3]);
    material.name = Some("paint".into());
    let material = scene.add_material(material).unwrap();
    let mesh = scene.add_mesh(ball(3).with_material(material)).unwrap();
    scene.add(Object::new(mesh)).unwrap();
    let message = formats::save(&scene, &path).unwrap_err().to_string();
    assert!(
        message.contains("\"paint\" has a number that is not finite"),
        "{message}"
    );
    let unknown = ObjectId::new(9).unwrap();
    let error = Saver::new()
        .objects(&[unknown])
        .save(&scene, &path)
        .unwrap_err();
    assert!(matches!(error, SaveError::Scene(SceneError::NoSuchObject(id)) if id == unknown));
    assert_eq!(fs::read(&path).unwrap(), b"old");

    let saved = formats::save(&Scene::new(), &path).unwrap();
    assert_eq!(fs::metadata(&path).unwrap().len(), saved.bytes);
    assert_eq!(formats::load(&path).unwrap().object_count(), 0);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_bad_destination_is_named() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("folder.glb")).unwrap();
    for (name, words) in [
        ("missing/a.glb", "cannot write"),
        ("folder.glb", "not a regular file"),
        ("model.OBJ", "end the name in .glb"),
    ] {
        let error = formats::save(&Scene::new(), folder.path().join(name)).unwrap_err();
        let message = error.to_string();
        assert!(matches!(error, SaveError::Write { .. }));
        assert!(
            message.contains(name) && message.contains(words),
            "{message}"
        );
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_writer_that_fails_at_the_last_byte_is_reported() {
    let scene = demo::teapots(2).unwrap();
    let bytes = Saver::new().write(&scene, std::io::sink()).unwrap().bytes;
    let mut short = vec![0; bytes as usize - 1];
    let error = Saver::new().write(&scene, &mut short[..]).unwrap_err();
    assert!(matches!(error, SaveError::Stream(_)));
}

#[test]
fn a_file_over_4_gib_is_refused_before_a_byte_is_written() {
    // Each of 33,001 keys has a weight for each of 33,000 frames.
    let file = md2(&[], &["run"; 33_000]);
    let scene = Loader::new().load_bytes("long.md2", &file).unwrap();
    let mut written = Vec::new();
    let error = Saver::new().write(&scene, &mut written).unwrap_err();
    let SaveError::TooLarge { bytes, limit, .. } = error else {
        panic!("{error}");
    };
    assert!(bytes > 33_001 * 33_000 * 4 && limit == u64::from(u32::MAX));
    assert!(error.to_string().contains(&bytes.to_string()) && written.is_empty());
}

//! `vkpick::formats` and `vkpick::demo`, and the clips and cameras of what they give.

use std::ops::ControlFlow;

use vkpick::demo::{self, Demo};
use vkpick::formats::{self, LoadError, Loader};
use vkpick::scene::{Camera, Clip, NamedCamera, Scene, SceneError};

const SAIL: &str = "o sail\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

#[test]
fn files_load() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sail.obj");
    std::fs::write(&path, SAIL).unwrap();
    let scene: Scene = formats::load(&path).unwrap();
    assert!(scene.find("sail").is_some());
    let warnings: &[String] = scene.warnings();
    assert!(warnings.is_empty());

    let loader = Loader::new().scene(0_usize).skin("skin.png").strict(true);
    assert_eq!(loader.load(&[&path, &path]).unwrap().object_count(), 2);
    let scene = loader.load_bytes("sail.obj", SAIL.as_bytes()).unwrap();
    assert_eq!(scene.triangle_count(), 1_u64);

    let cancelling = loader.on_progress(|_: f32| ControlFlow::Break(()));
    assert!(matches!(
        cancelling.load(&[path]),
        Err(LoadError::Cancelled)
    ));

    let extensions: &[&str] = formats::EXTENSIONS;
    for extension in ["glb", "gltf", "obj", "stl", "ply", "md2"] {
        assert!(extensions.contains(&extension));
    }
}

#[test]
fn demos_build() {
    let all: &[Demo] = Demo::ALL;
    for (demo, name) in [
        (Demo::Gallery, "gallery"),
        (Demo::Teapots, "teapots"),
        (Demo::Crowd, "crowd"),
    ] {
        assert!(all.contains(&demo));
        assert_eq!(demo.name(), name);
    }
    let gallery = demo::build(Demo::default());
    let NamedCamera { name, camera, .. } = gallery.cameras()[0].clone();
    let _: (Option<String>, Camera) = (name, camera);
    assert_eq!(gallery.default_camera([64, 48]), camera);

    assert!(demo::teapots(3_u32).unwrap().object_count() >= 3);
    assert_eq!(demo::crowd(10_u32, false).unwrap().object_count(), 10);
    let sail = Loader::new()
        .load_bytes("sail.obj", SAIL.as_bytes())
        .unwrap();
    assert_eq!(
        demo::crowd_of(sail, 5_u32, false).unwrap().object_count(),
        5
    );
}

#[test]
fn clips_play() {
    let mut scene = demo::crowd(4, false).unwrap();
    assert!(scene.is_animated());
    let Clip { name, duration, .. } = scene.clips()[0].clone();
    let _: (&String, f64) = (&name, duration);
    assert!(duration > 0.0);
    assert_eq!(scene.find_clip(&name), Ok(0_usize));
    assert!(matches!(
        scene.find_clip("no such clip"),
        Err(SceneError::NoSuchClip { .. })
    ));

    assert_eq!((scene.clip(), scene.time()), (None, None));
    let at_rest = scene.bounds();
    scene.set_clip(Some(0)).unwrap();
    scene.set_time(Some(0.25));
    assert_eq!(
        (scene.clip(), scene.time()),
        (Some(0_usize), Some(0.25_f64))
    );
    assert_ne!(scene.bounds(), at_rest);
}

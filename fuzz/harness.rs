//! What every fuzz target does with its input: load it, then pose whatever loaded.

use std::sync::LazyLock;

use vkpick::formats::{self, LoadError, Loader};
use vkpick::scene::Scene;

/// Loads `data` as a model file with this name.
pub fn model(name: &str, data: &[u8]) {
    exercise(Loader::new().load_bytes(name, data));
}

/// Loads a triangle with the material `m` of the library `m.mtl`, beside which these files lie.
pub fn side_files(files: &[(&str, &[u8])]) {
    const MODEL: &[u8] =
        b"mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
    static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
    for (name, data) in files.iter().chain(&[("m.obj", MODEL)]) {
        std::fs::write(FOLDER.path().join(name), data).unwrap();
    }
    let loaded = formats::load(FOLDER.path().join("m.obj"));
    assert!(loaded.is_ok(), "a damaged material or image must only warn");
    exercise(loaded);
}

fn exercise(loaded: Result<Scene, LoadError>) {
    let is_printable = |message: &String| !message.contains(char::is_control);
    let mut scene = match loaded {
        Ok(scene) => scene,
        Err(error) => return assert!(is_printable(&error.to_string())),
    };
    assert!(scene.warnings().iter().all(is_printable));
    for clip in 0..scene.clips().len().clamp(1, 3) {
        let bounds = scene.bounds();
        assert!(bounds.is_empty() || bounds.size().is_finite());
        scene
            .set_clip((clip < scene.clips().len()).then_some(clip))
            .unwrap();
        scene.set_time(Some(0.7));
    }
    scene.bounds();
}

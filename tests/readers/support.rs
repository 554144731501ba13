//! Loading files, and looking at what came of them.

use std::path::PathBuf;
use std::process::Command;

use vkpick::formats::Loader;
use vkpick::glam::{DVec3, Vec4};
use vkpick::scene::{Material, Ray, Scene};
use vkpick::{Engine, Filter, Hit, Method, ObjectId};

pub const VKPICK: &str = env!("CARGO_BIN_EXE_vkpick");

pub fn loader() -> Loader {
    Loader::new().helper([VKPICK])
}

/// Loads a file that must give no warning.
#[track_caller]
pub fn load(name: &str, bytes: impl AsRef<[u8]>) -> Scene {
    loader()
        .strict(true)
        .load_bytes(name, bytes.as_ref())
        .unwrap()
}

/// Loads a file that must give an error with its name and these words.
#[track_caller]
pub fn refused(name: &str, bytes: impl AsRef<[u8]>, words: &str) {
    let message = loader()
        .load_bytes(name, bytes.as_ref())
        .unwrap_err()
        .to_string();
    assert!(
        message.starts_with(name) && message.contains(words),
        "{message}"
    );
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    /// The command, with these space-separated arguments.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(VKPICK);
        command
            .args(arguments.split(' '))
            .current_dir(self.0.path());
        command
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        let output = self.command(arguments).output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

pub fn ids(scene: &Scene) -> Vec<ObjectId> {
    scene.objects().map(|(id, _)| id).collect()
}

/// Each object's name after those of the nodes above it, with slashes between them.
pub fn paths(scene: &Scene) -> Vec<String> {
    let path = |id| {
        let own = scene.node(scene.object(id).unwrap().node.unwrap());
        let upward = std::iter::successors(own, |node| scene.node(node.parent?));
        let mut names: Vec<_> = upward
            .map(|node| node.name.as_deref().unwrap_or(""))
            .collect();
        names.reverse();
        names.join("/")
    };
    ids(scene).into_iter().map(path).collect()
}

/// As `key=value`.
pub fn properties(scene: &Scene, id: ObjectId) -> Vec<String> {
    let all = scene.object_properties(id).into_iter();
    all.map(|(key, value)| format!("{key}={value}")).collect()
}

/// Those of an object's primitives.
pub fn materials(scene: &Scene, id: ObjectId) -> Vec<&Material> {
    let mesh = scene.mesh(scene.object(id).unwrap().mesh).unwrap();
    mesh.primitives
        .iter()
        .map(|primitive| scene.material(primitive.material).unwrap())
        .collect()
}

#[track_caller]
pub fn assert_color(material: &Material, linear: [f32; 4]) {
    assert!(
        material.color.abs_diff_eq(Vec4::from(linear), 5e-3) && material.double_sided,
        "{material:?}"
    );
}

#[track_caller]
pub fn assert_bounds(scene: &Scene, id: ObjectId, [min, max]: [[f64; 3]; 2], tolerance: f64) {
    let bounds = scene.bounds_of(&[id]);
    assert!(
        bounds.min.abs_diff_eq(min.into(), tolerance)
            && bounds.max.abs_diff_eq(max.into(), tolerance),
        "{bounds:?}"
    );
}

pub fn cast(scene: &Scene, origin: impl Into<DVec3>, direction: DVec3) -> Option<Hit> {
    let ray = Ray {
        origin: origin.into(),
        direction,
    };
    Engine::new(scene.clone())
        .cast_ray(ray, Method::Ray, false, &Filter::default())
        .unwrap()
        .pop()
}

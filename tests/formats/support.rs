//! Loading files, and looking at what came of them.

use std::path::PathBuf;

use vkpick::formats::{self, LoadError, Loader};
use vkpick::glam::{DVec3, Vec3};
use vkpick::scene::{Material, Primitive, Scene, TextureMap, Topology};

/// Loads a file that must give no warning.
#[track_caller]
pub fn load(name: &str, bytes: impl AsRef<[u8]>) -> Scene {
    Loader::new()
        .strict(true)
        .load_bytes(name, bytes.as_ref())
        .unwrap()
}

/// Loads a file that must give a warning with its name and these words.
#[track_caller]
pub fn load_warning(name: &str, bytes: impl AsRef<[u8]>, words: &str) -> Scene {
    let scene = Loader::new().load_bytes(name, bytes.as_ref()).unwrap();
    assert_warns(&scene, name, words);
    scene
}

#[track_caller]
pub fn assert_warns(scene: &Scene, name: &str, words: &str) {
    let warnings = scene.warnings();
    assert!(
        warnings
            .iter()
            .any(|warning| warning.contains(name) && warning.contains(words)),
        "{warnings:?}"
    );
}

/// Loads a file that must give an error with its name and these words.
#[track_caller]
pub fn refused(name: &str, bytes: impl AsRef<[u8]>, words: &str) -> LoadError {
    let error = Loader::new().load_bytes(name, bytes.as_ref()).unwrap_err();
    let message = error.to_string();
    assert!(
        message.starts_with(name) && message.contains(words),
        "{message}"
    );
    error
}

/// A temporary folder for a model and its side files.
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

    #[track_caller]
    pub fn load(&self, name: &str, bytes: impl AsRef<[u8]>) -> Scene {
        formats::load(self.write(name, bytes)).unwrap()
    }
}

/// The primitives of every object, in order.
pub fn primitives(scene: &Scene) -> Vec<&Primitive> {
    scene
        .objects()
        .flat_map(|(_, object)| &scene.mesh(object.mesh).unwrap().primitives)
        .collect()
}

/// The material of the first primitive.
pub fn material(scene: &Scene) -> &Material {
    scene.material(primitives(scene)[0].material).unwrap()
}

pub fn texels(scene: &Scene, map: Option<TextureMap>) -> &[[u8; 4]] {
    scene
        .texture(map.expect("the material has the map").texture)
        .unwrap()
        .rgba()
        .as_chunks()
        .0
}

pub fn names(scene: &Scene) -> Vec<Option<&str>> {
    scene.objects().map(|(id, _)| scene.name(id)).collect()
}

/// The world positions of the corners of every element of one topology, for objects that nothing animates.
pub fn corners(scene: &Scene, topology: Topology) -> Vec<[f64; 3]> {
    let mut corners = Vec::new();
    for (_, object) in scene.objects() {
        let mesh = scene.mesh(object.mesh).unwrap();
        for primitive in mesh
            .primitives
            .iter()
            .filter(|primitive| primitive.topology == topology)
        {
            let local = primitive
                .indices
                .iter()
                .map(|&index| primitive.positions[index as usize].as_dvec3());
            corners.extend(local.map(|point| {
                object
                    .transform
                    .transform_point3(point + mesh.origin)
                    .to_array()
            }));
        }
    }
    corners
}

pub fn triangles(scene: &Scene) -> Vec<[f64; 3]> {
    corners(scene, Topology::Triangles)
}

/// Each triangle's normal, as long as the triangle is large.
pub fn areas(scene: &Scene) -> Vec<DVec3> {
    let area = |corners: &[[f64; 3]; 3]| {
        let [a, b, c] = corners.map(DVec3::from);
        (b - a).cross(c - a) / 2.0
    };
    triangles(scene).as_chunks().0.iter().map(area).collect()
}

#[track_caller]
pub fn assert_bounds(scene: &Scene, min: [f64; 3], max: [f64; 3]) {
    let bounds = scene.bounds();
    assert!(
        bounds.min.abs_diff_eq(min.into(), 1e-4) && bounds.max.abs_diff_eq(max.into(), 1e-4),
        "{bounds:?}"
    );
}

#[track_caller]
pub fn assert_all_near(found: &[Vec3], wanted: Vec3) {
    assert!(
        !found.is_empty() && found.iter().all(|value| value.abs_diff_eq(wanted, 1e-2)),
        "{found:?}"
    );
}

pub const TRIANGLE: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// A triangle of a centimetre, at survey coordinates.
pub const FAR_TRIANGLE: [[f64; 3]; 3] = [
    [500_000.001, 5_000_000.002, 100.0],
    [500_000.011, 5_000_000.002, 100.0],
    [500_000.001, 5_000_000.012, 100.0],
];

#[track_caller]
pub fn assert_is_far_triangle(scene: &Scene) {
    let found = triangles(scene);
    assert_eq!(found.len(), 3);
    assert!(
        found
            .iter()
            .zip(FAR_TRIANGLE)
            .all(|(&a, b)| DVec3::from(a).abs_diff_eq(b.into(), 1e-6)),
        "{found:?}"
    );
}

/// The same text as other systems and editors save it.
pub fn respellings(text: &str) -> Vec<Vec<u8>> {
    let utf16 = || "\u{FEFF}".encode_utf16().chain(text.encode_utf16());
    let texts = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{FEFF}{text}"),
        text.replace(' ', " \t ").replace('\n', " \t\n\n  "),
        format!("\n \n{}", text.trim_end()),
        format!("{text}\x1A"),
    ];
    let wide = [
        utf16().flat_map(u16::to_le_bytes).collect(),
        utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    texts
        .into_iter()
        .map(String::into_bytes)
        .chain(wide)
        .collect()
}

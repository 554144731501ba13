//! Writes the still scenes that `scripts/bench` measures, each as a GLB file with a camera.
//!
//! ```sh
//! cargo run --release --example make_scenes -- FOLDER figures-50000 parts-50000 terrain-10000000
//! ```
//!
//! | Name | Scene |
//! |---|---|
//! | `figures-N` | N instances of one figure of 416 triangles |
//! | `parts-N` | N such figures that all differ, each a mesh of its own with normals, on a floor |
//! | `terrain-N` | One mesh of about N triangles |

#[path = "make_assets/container.rs"]
mod container;

use std::f32::consts::{PI, TAU};
use std::path::Path;

use container::{Buffer, FLOAT};
use fastrand::Rng;
use serde_json::{Value, json};
use vkpick::glam::{Mat3, Quat, Vec2, Vec3};

const UNSIGNED_INT: u32 = 5125;
const SPACING: f32 = 1.6;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (folder, names) = arguments
        .split_first()
        .ok_or("give a folder, and names such as figures-5000")?;
    std::fs::create_dir_all(folder)?;
    for name in names {
        let file = scene(name).ok_or(format!("{name} is not figures-N, parts-N or terrain-N"))?;
        std::fs::write(Path::new(folder).join(format!("{name}.glb")), file)?;
    }
    Ok(())
}

fn scene(name: &str) -> Option<Vec<u8>> {
    let (kind, count) = name.split_once('-')?;
    let (count, mut buffer) = (
        count.parse().ok().filter(|&count| count > 0)?,
        Buffer::default(),
    );
    let (mut document, width) = match kind {
        "figures" => (figures(count, &mut buffer), crowd_width(count)),
        "parts" => (parts(count, &mut buffer), crowd_width(count)),
        "terrain" => (terrain(count, &mut buffer), 100.0),
        _ => return None,
    };
    // From above the near edge, so that the scene fills most of the image and recedes.
    let (eye, rotation) = (
        Vec3::new(0.0, 0.28, 0.62) * width,
        Quat::from_rotation_x(-0.528),
    );
    let nodes = document["nodes"].as_array_mut()?;
    nodes
        .push(json!({"camera": 0, "translation": eye.to_array(), "rotation": rotation.to_array()}));
    document["scenes"] = json!([{"nodes": (0..nodes.len()).collect::<Vec<_>>()}]);
    document["cameras"] =
        json!([{"type": "perspective", "perspective": {"yfov": PI / 4.0, "znear": 0.01}}]);
    document["asset"] = json!({"version": "2.0", "generator": "vkpick make_scenes"});
    Some(buffer.into_glb(document))
}

fn figures(count: u32, buffer: &mut Buffer) -> Value {
    let mesh = Sheet::figure(0.0).mesh(buffer, false);
    let (places, turns): (Vec<_>, Vec<_>) = stances(count).unzip();
    let attributes = json!({"TRANSLATION": buffer.add(places, "VEC3", FLOAT), "ROTATION": buffer.add(turns, "VEC4", FLOAT)});
    json!({
        "meshes": [mesh],
        "nodes": [{"name": "figure", "mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}}],
        "extensionsUsed": ["EXT_mesh_gpu_instancing"],
    })
}

fn parts(count: u32, buffer: &mut Buffer) -> Value {
    let node = |(mesh, (place, turn)): (u32, (Vec3, Quat))| {
        let (place, turn) = (place.to_array(), turn.to_array());
        json!({"mesh": mesh, "translation": place, "rotation": turn})
    };
    let mut meshes: Vec<_> = (0..count)
        .map(|part| Sheet::figure(part as f32).mesh(buffer, true))
        .collect();
    let mut nodes: Vec<_> = (0..).zip(stances(count)).map(node).collect();
    let floor = Sheet::new([1, 1], |at| {
        Vec3::new(at.x - 0.5, 0.0, at.y - 0.5) * (crowd_width(count) + SPACING)
    });
    meshes.push(floor.mesh(buffer, true));
    nodes.push(json!({"name": "floor", "mesh": count}));
    json!({"meshes": meshes, "nodes": nodes})
}

fn terrain(triangles: u32, buffer: &mut Buffer) -> Value {
    let hills = Sheet::new([(triangles / 2).isqrt().max(1); 2], |at| {
        let at = (at - 0.5) * 100.0;
        // Each octave is turned, so that no two line up.
        let octave = |n: i32| {
            let wave = Mat3::from_angle(n as f32).transform_vector2(at) * 0.19 * 2.7_f32.powi(n);
            wave.x.sin() * wave.y.cos() * 4.0 / 3.0_f32.powi(n)
        };
        Vec3::new(at.x, (0..4).map(octave).sum(), at.y)
    });
    json!({"meshes": [hills.mesh(buffer, false)], "nodes": [{"name": "terrain", "mesh": 0}]})
}

fn crowd_columns(count: u32) -> u32 {
    (count - 1).isqrt() + 1
}

fn crowd_width(count: u32) -> f32 {
    crowd_columns(count) as f32 * SPACING
}

/// Where each member of a crowd stands, a little off its row, and which way it faces.
fn stances(count: u32) -> impl Iterator<Item = (Vec3, Quat)> {
    let (columns, mut rng) = (crowd_columns(count), Rng::with_seed(1));
    (0..count).map(move |member| {
        let [x, z] = [member % columns, member / columns]
            .map(|step| (step as f32 + 0.4 + 0.2 * rng.f32()) * SPACING - crowd_width(count) / 2.0);
        (Vec3::new(x, 0.0, z), Quat::from_rotation_y(rng.f32() * TAU))
    })
}

/// A grid of cells, each of two triangles, bent into shape.
struct Sheet {
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Sheet {
    /// `shape` takes the unit square.
    fn new([columns, rows]: [u32; 2], shape: impl Fn(Vec2) -> Vec3) -> Self {
        let grid = |columns: u32, rows: u32| {
            (0..rows).flat_map(move |y| (0..columns).map(move |x| (x, y)))
        };
        let position = |(x, y)| shape(Vec2::new(x as f32 / columns as f32, y as f32 / rows as f32));
        let cell = |(x, y): (u32, u32)| {
            let (near, far) = (y * (columns + 1) + x, (y + 1) * (columns + 1) + x);
            [[near, far, near + 1], [near + 1, far, far + 1]]
        };
        Self {
            positions: grid(columns + 1, rows + 1).map(position).collect(),
            triangles: grid(columns, rows).flat_map(cell).collect(),
        }
    }

    /// A fluted skittle, two units tall. Each `twist` gives another.
    fn figure(twist: f32) -> Self {
        Self::new([16, 13], |at| {
            let (angle, polar) = (at.x * TAU, at.y * PI);
            let radius = polar.sin()
                * (0.5 + 0.18 * (3.0 * polar).cos())
                * (1.0 + 0.25 * (4.0 * angle + twist).sin());
            Vec3::new(
                radius * angle.cos(),
                1.0 - polar.cos(),
                radius * angle.sin(),
            )
        })
    }

    fn mesh(&self, buffer: &mut Buffer, with_normals: bool) -> Value {
        let positions = || self.positions.iter().copied();
        let position = buffer.add(positions(), "VEC3", FLOAT);
        let (min, max) = (
            positions().fold(Vec3::MAX, Vec3::min),
            positions().fold(Vec3::MIN, Vec3::max),
        );
        buffer.set_range(position, &min.to_array(), &max.to_array());
        let mut attributes = json!({"POSITION": position});
        if with_normals {
            let mut sums = vec![Vec3::ZERO; self.positions.len()];
            for corners in &self.triangles {
                let [a, b, c] = corners.map(|corner| self.positions[corner as usize]);
                corners
                    .iter()
                    .for_each(|&corner| sums[corner as usize] += (b - a).cross(c - a));
            }
            attributes["NORMAL"] = buffer
                .add(
                    sums.iter().map(|sum| sum.normalize_or(Vec3::Y)),
                    "VEC3",
                    FLOAT,
                )
                .into();
        }
        let indices = buffer.add(
            self.triangles.iter().flatten().copied(),
            "SCALAR",
            UNSIGNED_INT,
        );
        json!({"primitives": [{"attributes": attributes, "indices": indices}]})
    }
}

#[test]
fn each_scene_loads_with_the_size_in_its_name() {
    let folder = tempfile::tempdir().unwrap();
    for (name, objects, triangles) in [
        ("figures-7", 7, 7 * 416),
        ("parts-5", 6, 5 * 416 + 2),
        ("terrain-200", 1, 200),
    ] {
        let path = folder.path().join("scene.glb");
        std::fs::write(&path, scene(name).unwrap()).unwrap();
        let loaded = vkpick::formats::load(&path).unwrap();
        assert_eq!(
            (loaded.object_count(), loaded.triangle_count()),
            (objects, triangles),
            "{name}"
        );
    }
    assert!(scene("figures-0").is_none() && scene("trees-3").is_none());
}

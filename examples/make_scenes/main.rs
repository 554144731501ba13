//! Writes the scenes that `scripts/bench` measures. Each is a GLB file with a camera, but for the last two.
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
//! | `cloud-N` | About N points of that terrain, in scan-line order |
//! | `skinned-N` | One figure of about N triangles, which a skin bends |
//! | `building-N` | N floors of furnished rooms, with glass. Its second camera stands in a room |
//! | `products-N` | An IFC file of N columns and walls |
//! | `survey-N` | A LAS file of about N points of the terrain |

mod building;
#[path = "../make_assets/container.rs"]
mod container;
mod sheet;
mod surveys;

use std::f32::consts::{PI, TAU};
use std::path::Path;

use container::{Buffer, FLOAT};
use fastrand::Rng;
use serde_json::{Value, json};
use sheet::Sheet;
use vkpick::glam::{Mat3, Quat, Vec3};

const UNSIGNED_BYTE: u32 = 5121;
const POINTS: u32 = 0;
const FIGURE_CELLS: [u32; 2] = [16, 13];
const SPACING: f32 = 1.6;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (folder, names) = arguments
        .split_first()
        .ok_or("give a folder, and names such as figures-5000")?;
    std::fs::create_dir_all(folder)?;
    for name in names {
        let (extension, file) = file(name).ok_or(format!(
            "{name} is not a scene, such as figures-5000 or building-40"
        ))?;
        std::fs::write(Path::new(folder).join(format!("{name}.{extension}")), file)?;
    }
    Ok(())
}

/// Its extension, and its contents.
fn file(name: &str) -> Option<(&'static str, Vec<u8>)> {
    let (kind, count) = name.split_once('-')?;
    let count = count.parse().ok().filter(|&count| count > 0)?;
    Some(match kind {
        "products" => ("ifc", surveys::products(count)),
        "survey" => ("las", surveys::survey(count)),
        _ => ("glb", scene(kind, count)?),
    })
}

fn scene(kind: &str, count: u32) -> Option<Vec<u8>> {
    let mut buffer = Buffer::default();
    // From above the near edge, so that the scene fills most of the image and recedes.
    let over = |width: f32| {
        vec![camera(
            Vec3::new(0.0, 0.28, 0.62) * width,
            Vec3::new(0.0, 0.0, 0.14) * width,
        )]
    };
    let (mut document, cameras) = match kind {
        "figures" => (figures(count, &mut buffer), over(crowd_width(count))),
        "parts" => (parts(count, &mut buffer), over(crowd_width(count))),
        "terrain" => (terrain(count, &mut buffer), over(100.0)),
        "cloud" => (cloud(count, &mut buffer), over(100.0)),
        "skinned" => (
            skinned(count, &mut buffer),
            vec![camera(Vec3::new(0.0, 1.0, 2.8), Vec3::Y)],
        ),
        "building" => (
            building::document(count, &mut buffer),
            building::sights(count)
                .map(|(eye, target)| camera(eye, target))
                .into(),
        ),
        _ => return None,
    };
    let lenses = vec![
        json!({"type": "perspective", "perspective": {"yfov": PI / 4.0, "znear": 0.01}});
        cameras.len()
    ];
    let nodes = document["nodes"].as_array_mut()?;
    for (number, mut node) in cameras.into_iter().enumerate() {
        node["camera"] = number.into();
        nodes.push(node);
    }
    document["scenes"] = json!([{"nodes": (0..nodes.len()).collect::<Vec<_>>()}]);
    document["cameras"] = lenses.into();
    document["asset"] = json!({"version": "2.0", "generator": "vkpick make_scenes"});
    Some(buffer.into_glb(document))
}

fn camera(eye: Vec3, target: Vec3) -> Value {
    let back = (eye - target).normalize();
    let right = Vec3::Y.cross(back).normalize();
    let rotation = Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back));
    json!({"translation": eye.to_array(), "rotation": rotation.to_array()})
}

fn figures(count: u32, buffer: &mut Buffer) -> Value {
    let mesh = Sheet::figure(FIGURE_CELLS, 0.0).mesh(buffer, false);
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
        .map(|part| Sheet::figure(FIGURE_CELLS, part as f32).mesh(buffer, true))
        .collect();
    let mut nodes: Vec<_> = (0..).zip(stances(count)).map(node).collect();
    let floor = Sheet::new([1, 1], |at| {
        Vec3::new(at.x - 0.5, 0.0, at.y - 0.5) * (crowd_width(count) + SPACING)
    });
    meshes.push(floor.mesh(buffer, true));
    nodes.push(json!({"name": "floor", "mesh": count}));
    json!({"meshes": meshes, "nodes": nodes})
}

fn hills(cells: u32) -> Sheet {
    Sheet::new([cells.max(1); 2], |at| {
        let at = (at - 0.5) * 100.0;
        // Each octave is turned, so that no two line up.
        let octave = |n: i32| {
            let wave = Mat3::from_angle(n as f32).transform_vector2(at) * 0.19 * 2.7_f32.powi(n);
            wave.x.sin() * wave.y.cos() * 4.0 / 3.0_f32.powi(n)
        };
        Vec3::new(at.x, (0..4).map(octave).sum(), at.y)
    })
}

fn terrain(triangles: u32, buffer: &mut Buffer) -> Value {
    let mesh = hills((triangles / 2).isqrt()).mesh(buffer, false);
    json!({"meshes": [mesh], "nodes": [{"name": "terrain", "mesh": 0}]})
}

fn cloud(points: u32, buffer: &mut Buffer) -> Value {
    let positions = hills(points.isqrt() - 1).positions;
    let color = |at: &Vec3| Vec3::new(0.4 + 0.05 * at.y, 0.4 + 0.005 * at.x, 0.3 + 0.004 * at.z);
    let colors = buffer.add(positions.iter().map(color), "VEC3", FLOAT);
    let attributes =
        json!({"POSITION": sheet::add_positions(buffer, &positions), "COLOR_0": colors});
    json!({"meshes": [{"primitives": [{"attributes": attributes, "mode": POINTS}]}], "nodes": [{"name": "cloud", "mesh": 0}]})
}

/// Its feet follow one joint and its head another, which sways.
fn skinned(triangles: u32, buffer: &mut Buffer) -> Value {
    let figure = Sheet::figure([(triangles / 2).isqrt().max(2); 2], 0.0);
    let mut mesh = figure.mesh(buffer, false);
    let attributes = &mut mesh["primitives"][0]["attributes"];
    let joints = figure.positions.iter().map(|_| [0_u8, 1, 0, 0]);
    attributes["JOINTS_0"] = buffer.add(joints, "VEC4", UNSIGNED_BYTE).into();
    let weights = figure
        .positions
        .iter()
        .map(|at| [1.0 - at.y / 2.0, at.y / 2.0, 0.0, 0.0]);
    attributes["WEIGHTS_0"] = buffer.add(weights, "VEC4", FLOAT).into();
    let times = buffer.add([0.0_f32, 1.0, 2.0], "SCALAR", FLOAT);
    buffer.set_range(times, &[0.0], &[2.0]);
    let turns = buffer.add([-0.6, 0.6, -0.6].map(Quat::from_rotation_z), "VEC4", FLOAT);
    json!({
        "meshes": [mesh],
        "nodes": [{"name": "figure", "mesh": 0, "skin": 0}, {"name": "feet"}, {"name": "head"}],
        "skins": [{"joints": [1, 2]}],
        "animations": [{
            "samplers": [{"input": times, "output": turns}],
            "channels": [{"sampler": 0, "target": {"node": 2, "path": "rotation"}}],
        }],
    })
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

#[test]
fn each_scene_loads_with_the_size_in_its_name() {
    let folder = tempfile::tempdir().unwrap();
    for (name, objects, triangles) in [
        ("figures-7", 7, 7 * 416),
        ("parts-5", 6, 5 * 416 + 2),
        ("terrain-200", 1, 200),
        ("cloud-100", 1, 0),
        ("skinned-200", 1, 200),
        #[cfg(feature = "ifc")]
        ("products-1", 1, 12),
        #[cfg(feature = "scans")]
        ("survey-100", 1, 0),
        (
            "building-1",
            1 + 312 + 48 + 2880 + 1,
            (1 + 312 + 48 + 1) * 12 + 2880 * 2048,
        ),
    ] {
        let path = folder.path().join("scene.glb");
        std::fs::write(&path, file(name).unwrap().1).unwrap();
        let loaded = vkpick::formats::load(&path).unwrap();
        assert_eq!(
            (loaded.object_count(), loaded.triangle_count()),
            (objects, triangles),
            "{name}"
        );
    }
    assert!(file("figures-0").is_none() && file("trees-3").is_none());
}

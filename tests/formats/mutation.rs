//! Seeded damage to a file of every kind: each must load into a sound scene or be refused by name, and never panic.

use fastrand::Rng;
use image::ImageFormat;
use serde_json::{Value, json};
use vkpick::formats::{LoadError, Loader};
use vkpick::scene::Scene;

use crate::support::*;
use crate::writers::*;
use crate::{gltf_animation, gltf_compression, gltf_geometry, gltf_materials, gltf_nodes};

const ROUNDS: u64 = 1500;

fn damaged(file: &[u8], random: &mut Rng) -> Vec<u8> {
    const WORDS: [&str; 10] = [
        "-1",
        "0",
        "4294967296",
        "1e308",
        "1e29",
        "nan",
        "\n",
        " ",
        "/",
        "\\\n",
    ];
    const FIELDS: [u32; 7] = [
        0,
        1,
        0xFFFF,
        0x7FFF_FFFF,
        0x7F7F_FFFF,
        0x7F80_0000,
        u32::MAX,
    ];
    let mut file = file.to_vec();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=file.len());
        let run = |length: usize| start..file.len().min(start + length);
        let (range, new) = match random.u8(..10) {
            0 => (run(file.len()), Vec::new()),
            1 => (run(random.usize(..16)), Vec::new()),
            2 => (run(0), file[run(random.usize(..64))].to_vec()),
            3 | 4 => (run(1), random.choice(WORDS).unwrap().into()),
            5 | 6 => (run(4), random.choice(FIELDS).unwrap().to_le_bytes().into()),
            _ => (run(1), vec![random.u8(..)]),
        };
        file.splice(range, new);
    }
    file
}

/// Replaces or removes one value, so that the JSON stays well formed and the damage reaches past the parser.
fn damage_json(value: &mut Value, random: &mut Rng) {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            let key = fields
                .keys()
                .nth(random.usize(..fields.len()))
                .unwrap()
                .clone();
            if random.u8(..8) == 0 {
                drop(fields.remove(&key))
            } else {
                damage_json(&mut fields[&key], random)
            }
        }
        Value::Array(items) if !items.is_empty() => {
            let index = random.usize(..items.len());
            if random.u8(..8) == 0 {
                items.push(items[index].clone())
            } else {
                damage_json(&mut items[index], random)
            }
        }
        Value::String(_) => {
            *value = json!(random.choice([
                "",
                "SCALAR",
                "VEC4",
                "MAT4",
                "CUBICSPLINE",
                "rotation",
                "weights"
            ]))
        }
        _ if random.bool() => *value = json!(random.u8(..6)),
        _ => {
            *value = json!(random.choice([
                -1.0,
                0.5,
                12.0,
                5121.0,
                5125.0,
                5126.0,
                4294967296.0,
                1e19,
                1e38,
                1e300
            ]))
        }
    }
}

/// Returns whether it loaded.
fn is_sound(name: &str, loaded: Result<Scene, LoadError>) -> bool {
    let names_the_file =
        |message: &String| message.contains(name) && !message.contains(char::is_control);
    let Ok(mut scene) =
        loaded.map_err(|error| assert!(names_the_file(&error.to_string()), "{error}"))
    else {
        return false;
    };
    assert!(
        scene.warnings().iter().all(names_the_file),
        "{:?}",
        scene.warnings()
    );
    for primitive in primitives(&scene) {
        assert!(
            primitive
                .indices
                .iter()
                .all(|&index| (index as usize) < primitive.positions.len())
        );
        assert!(
            primitive
                .normals
                .iter()
                .all(|normal| normal.is_normalized())
        );
        assert!(primitive.uvs.iter().all(|uv| uv.is_finite()));
    }
    for time in [None, Some(0.75)] {
        scene.set_time(time);
        assert!(scene.bounds().is_empty() || scene.bounds().size().is_finite());
    }
    true
}

/// Some rounds must load, or the damage never gets past the first check.
fn survives(name: &str, attempt: impl Fn(&mut Rng) -> Result<Scene, LoadError>) {
    let round = |&seed: &u64| {
        let round =
            std::panic::AssertUnwindSafe(|| is_sound(name, attempt(&mut Rng::with_seed(seed))));
        std::panic::catch_unwind(round).unwrap_or_else(|_| panic!("{name} failed with seed {seed}"))
    };
    assert!((0..ROUNDS).filter(round).count() > 0, "{name} never loaded");
}

fn survives_damage(name: &str, file: impl AsRef<[u8]>) {
    load(name, &file);
    survives(name, |random| {
        Loader::new().load_bytes(name, &damaged(file.as_ref(), random))
    });
}

#[test]
fn gltf() {
    let samples = [
        ("sparse.glb", gltf_geometry::sparse()),
        ("instanced.glb", gltf_nodes::instanced()),
        ("skinned.glb", gltf_animation::skinned()),
        ("morphed.glb", gltf_animation::morphed()),
        ("draco.glb", gltf_compression::draco()),
        (
            "meshopt.glb",
            gltf_compression::meshopt("EXT_meshopt_compression", "TRIANGLES"),
        ),
        ("textured.glb", gltf_materials::textured(&png(&[[9; 4]]))),
    ];
    for (name, sample) in samples {
        survives_damage(name, sample.glb());
        survives(name, |random| {
            let mut gltf = sample.clone();
            if random.u8(..3) == 0 {
                gltf.data = damaged(&gltf.data, random);
            } else {
                (0..random.u8(1..3)).for_each(|_| damage_json(&mut gltf.json, random));
            }
            Loader::new().load_bytes(name, &gltf.glb())
        });
    }
    survives_damage("embedded.gltf", Gltf::triangle().embedded());
}

#[test]
fn images() {
    let formats = [
        ImageFormat::Png,
        ImageFormat::Jpeg,
        ImageFormat::WebP,
        ImageFormat::Bmp,
        ImageFormat::Tga,
    ];
    for file in formats
        .map(|format| image(format, &[[9; 4]; 3]))
        .into_iter()
        .chain([pcx([9; 3]), ktx2(&[[9; 4]; 3])])
    {
        survives("a.glb", |random| {
            Loader::new().load_bytes(
                "a.glb",
                &gltf_materials::textured(&damaged(&file, random)).glb(),
            )
        });
    }
}

#[test]
fn obj() {
    let vertices = "v 0 0 0 1 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nv 0 3 0\nvt 0 1\nvn 0 0 1\n";
    survives_damage(
        "a.obj",
        format!(
            "{vertices}o a\ns 1\nf 1/1 2/1 3/1 4/1 5/1\ng b\nf -1//1 -2//1 -3//1\nl 1 2 3\np 4\n"
        ),
    );
}

#[test]
fn mtl() {
    let folder = Folder::new();
    let model = folder.write("a.obj", crate::obj_materials::model("a.mtl"));
    folder.write("a.png", png(&[[9; 4]]));
    let library =
        b"newmtl m\nKd 1 0 0\nNs 10\nd 0.5\nmap_Kd -s 2 2 -o 1 -clamp on a.png\nmap_d a.png\nbump -bm 2 a.png\n";
    survives("a.obj", |random| {
        folder.write("a.mtl", damaged(library, random));
        Ok(Loader::new()
            .load(&[&model])
            .expect("a damaged MTL file only warns"))
    });
}

#[test]
fn stl_and_ply() {
    survives_damage("text.stl", crate::stl::solid("a", &TRIANGLE).repeat(2));
    survives_damage("binary.stl", stl(b"solid", &[POSITIONS; 2], 0x801F));
    let elements = "element face 2\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\n\
        element edge 1\nproperty int vertex1\nproperty int vertex2\n";
    survives_damage(
        "text.ply",
        crate::ply::text(elements, "3 0 1 2 6 0 0 1 0 0 1\n4 0 1 2 1 0\n0 1"),
    );
    survives_damage("little.ply", crate::ply::binary(false, "\n"));
    survives_damage("big.ply", crate::ply::binary(true, "\r\n"));
}

#[test]
fn md2_frames() {
    survives_damage("a.md2", md2(&[""], &["run1", "run2", "jump1"]));
}

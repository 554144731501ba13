//! glTF containers, buffers, accessors and primitive modes.

use serde_json::json;
use vkpick::glam::{Vec2, Vec3};
use vkpick::scene::Topology;

use crate::support::*;
use crate::writers::*;

pub fn sparse() -> Gltf {
    let mut gltf = Gltf::triangle();
    let (indices, values) = (gltf.view(&[2u8]), gltf.view(&[0.0f32, 5.0, 0.0]));
    gltf.json["accessors"][0]["sparse"] = json!({
        "count": 1, "indices": {"bufferView": indices, "componentType": UNSIGNED_BYTE},
        "values": {"bufferView": values},
    });
    gltf
}

#[test]
fn the_buffer_may_be_a_chunk_a_data_uri_or_a_side_file() {
    let (gltf, folder) = (Gltf::triangle(), Folder::new());
    assert_eq!(triangles(&load("a.glb", gltf.glb())), TRIANGLE);
    assert_eq!(triangles(&load("a.gltf", gltf.embedded())), TRIANGLE);
    folder.write("data/my ❤.bin", &gltf.data);
    folder.write("100%41.bin", &gltf.data);
    for uri in [
        "data/my%20%E2%9D%A4.bin",
        "data/my ❤.bin",
        "./DATA\\My ❤.BIN",
        "C:\\work\\data\\my ❤.bin",
        "100%41.bin",
    ] {
        assert_eq!(
            triangles(&folder.load("a.gltf", gltf.text(uri))),
            TRIANGLE,
            "{uri}"
        );
    }
}

#[test]
fn a_file_too_large_to_read_at_once_gives_the_same_vertices() {
    let positions: Vec<_> = (0..300_000)
        .map(|i| [i as f32, (i % 3) as f32, (i % 7) as f32])
        .collect();
    let (mut gltf, folder) = (Gltf::of(&positions), Folder::new());
    assert!(
        primitives(&folder.load("a.glb", gltf.glb()))[0]
            .positions
            .iter()
            .map(Vec3::to_array)
            .eq(positions.clone())
    );

    gltf.json["bufferViews"][0]["byteStride"] = json!(24);
    gltf.json["accessors"][0]["count"] = json!(150_000);
    let every_other = positions.into_iter().step_by(2);
    assert!(
        primitives(&folder.load("a.glb", gltf.glb()))[0]
            .positions
            .iter()
            .map(Vec3::to_array)
            .eq(every_other)
    );
}

#[test]
fn the_json_may_be_saved_in_any_way() {
    let text = Gltf::triangle().embedded();
    for file in respellings(&text)
        .into_iter()
        .chain([text.replace("\"count\": 3", "\"count\": 3.0").into_bytes()])
    {
        assert_eq!(triangles(&load("A.GLTF", file)), TRIANGLE);
    }
    let latin1 = Gltf::with(json!({"nodes": [{"mesh": 0, "name": "grün"}]})).embedded();
    assert_eq!(
        names(&load(
            "a.gltf",
            latin1.chars().map(|char| char as u8).collect::<Vec<_>>()
        )),
        [Some("grün")]
    );
}

#[test]
fn null_fields_are_absent_and_a_repeated_key_counts_once() {
    let text = Gltf::with(
        json!({"skins": null, "nodes": [{"mesh": 0, "children": null, "extras": {"a": null}}]}),
    )
    .embedded();
    let scene = load("a.gltf", &text);
    assert_eq!(
        scene.nodes().next().unwrap().1.extras.as_deref(),
        Some(r#"{"a":null}"#)
    );
    assert_eq!(
        triangles(&load(
            "a.gltf",
            Gltf::triangle()
                .embedded()
                .replacen('{', "{\"nodes\": [],", 1)
        )),
        TRIANGLE
    );
}

#[test]
fn interleaved_normalised_accessors_are_unpacked() {
    let mut gltf = Gltf::triangle();
    let view = gltf.view::<[i16; 6]>(&[
        [0, 0, 0, 0, 0, 0],
        [32767, 0, 0, 0, -1, 0],
        [0, -32768, 0, 0, 0, -1],
    ]);
    gltf.json["bufferViews"][view]["byteStride"] = json!(12);
    let accessor = |offset, component, shape| {
        json!({
            "bufferView": view, "byteOffset": offset, "componentType": component, "normalized": true,
            "count": 3, "type": shape,
        })
    };
    gltf.json["accessors"] = json!([
        accessor(0, SHORT, "VEC3"),
        accessor(8, UNSIGNED_SHORT, "VEC2")
    ]);
    gltf.primitive()["attributes"]["TEXCOORD_0"] = json!(1);
    gltf.attribute("NORMAL", BYTE, &[[0i8, 0, -100]; 3]);
    gltf.attribute("COLOR_0", UNSIGNED_BYTE, &[[255u8, 0, 51]; 3]);
    gltf.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    let scene = load("a.glb", gltf.glb());
    let primitive = primitives(&scene)[0];
    assert_eq!(primitive.positions, [Vec3::ZERO, Vec3::X, Vec3::NEG_Y]);
    assert_eq!(primitive.uvs, [Vec2::ZERO, Vec2::X, Vec2::Y]);
    assert_eq!(primitive.colors, [[65535, 0, 13107, 65535]; 3]);
    assert_all_near(&primitive.normals, Vec3::NEG_Z);
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    let mut gltf = sparse();
    assert_eq!(
        triangles(&load("a.glb", gltf.glb())),
        [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 5.0, 0.0]]
    );
    gltf.json["accessors"][0]["bufferView"].take();
    assert_eq!(
        triangles(&load("a.glb", gltf.glb())),
        [[0.0; 3], [0.0; 3], [0.0, 5.0, 0.0]]
    );
}

#[test]
fn every_primitive_mode_becomes_a_list() {
    let modes: [(Topology, &[u32]); 7] = [
        (Topology::Points, &[0, 1, 2, 3, 4, 5]),
        (Topology::Lines, &[0, 1, 2, 3, 4, 5]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 0]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 4, 4, 5]),
        (Topology::Triangles, &[0, 1, 2, 3, 4, 5]),
        (Topology::Triangles, &[0, 1, 2, 1, 3, 2, 2, 3, 4, 3, 5, 4]),
        (Topology::Triangles, &[1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 5, 0]),
    ];
    for (mode, wanted) in modes.into_iter().enumerate() {
        let mut gltf = Gltf::of(&[POSITIONS; 2].concat());
        gltf.primitive()["mode"] = json!(mode);
        let scene = load("a.glb", gltf.glb());
        assert_eq!(
            (
                primitives(&scene)[0].topology,
                &primitives(&scene)[0].indices[..]
            ),
            wanted,
            "mode {mode}"
        );
    }
}

#[test]
fn primitives_that_share_vertices_keep_only_their_own() {
    let mut gltf = Gltf::of(&(0..100).map(|i| [i as f32, 0.0, 0.0]).collect::<Vec<_>>());
    let parts = [[90, 7, 8], [8, 7, 50]]
        .map(|indices| json!({"attributes": {"POSITION": 0}, "indices": gltf.indices(&indices)}));
    gltf.json["meshes"][0]["primitives"] = json!(parts);
    let scene = load("a.glb", gltf.glb());
    assert!(
        triangles(&scene)
            .iter()
            .map(|corner| corner[0])
            .eq([90.0, 7.0, 8.0, 8.0, 7.0, 50.0])
    );
    assert!(
        primitives(&scene)
            .iter()
            .all(|primitive| primitive.positions.len() == 3)
    );
}

#[test]
fn far_vertices_are_stored_near_their_origin_and_stay_exact() {
    let far = POSITIONS.map(|[x, y, z]| [x + 500_000.5, y + 5_000_000.5, z]);
    let scene = load("a.glb", Gltf::of(&far).glb());
    assert_eq!(triangles(&scene), far.map(|point| point.map(f64::from)));
    assert!(
        primitives(&scene)[0]
            .positions
            .iter()
            .all(|position| position.length() < 2.0)
    );
}

#[test]
fn useless_normals_are_rebuilt_or_dropped() {
    let mut gltf = Gltf::triangle();
    gltf.attribute(
        "NORMAL",
        FLOAT,
        &[[0.0f32, 0.0, 9.0], [0.0; 3], [f32::NAN; 3]],
    );
    assert_all_near(&primitives(&load("a.glb", gltf.glb()))[0].normals, Vec3::Z);
    gltf.attribute("NORMAL", FLOAT, &[[0.0f32; 3]; 3]);
    assert!(primitives(&load("a.glb", gltf.glb()))[0].normals.is_empty());
}

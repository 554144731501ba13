//! Draco and meshopt.

use serde_json::json;
use vkpick::formats::LoadError;
use vkpick::glam::Vec3;

use crate::support::*;
use crate::writers::*;

/// A triangle with colours, in Draco's sequential encoding.
pub fn draco() -> Gltf {
    let header = b"DRACO\x02\x02\x01\x00\x00\x00";
    // One face and three points, with plain indices.
    let connectivity = [1, 3, 1, 0, 1, 2];
    // One decoder of two attributes (kind, data type, components, normalised, ID), both stored plainly.
    let attributes = [1, 2, 0, 9, 3, 0, 7, 2, 2, 3, 1, 4, 0, 0];
    let stream = [
        header,
        &connectivity[..],
        &attributes,
        bytemuck::bytes_of(&POSITIONS),
        &[[255, 0, 51]; 3].concat(),
    ];
    let mut gltf = Gltf::with(json!({
        "extensionsRequired": ["KHR_draco_mesh_compression"],
        "accessors": [
            {"componentType": FLOAT, "count": 3, "type": "VEC3"},
            {"componentType": UNSIGNED_BYTE, "normalized": true, "count": 3, "type": "VEC3"},
        ],
    }));
    let extension = json!({"bufferView": gltf.view(&stream.concat()), "attributes": {"POSITION": 7, "COLOR_0": 4}});
    *gltf.primitive() = json!({"attributes": {"POSITION": 0, "COLOR_0": 1}, "extensions": {"KHR_draco_mesh_compression": extension}});
    gltf
}

/// Moves an accessor's view to the fallback buffer, and its data into the extension.
fn pack(
    gltf: &mut Gltf,
    extension: &str,
    accessor: usize,
    data: &[u8],
    stride: usize,
    mode: &str,
    filter: &str,
) {
    let packed = gltf.view(data);
    let mut packed = gltf.json["bufferViews"][packed].clone();
    for (key, value) in [
        ("byteStride", json!(stride)),
        ("count", json!(3)),
        ("mode", json!(mode)),
        ("filter", json!(filter)),
    ] {
        packed[key] = value;
    }
    let view = json!({"buffer": 1, "byteLength": 3 * stride, "byteStride": stride, "extensions": {extension: packed}});
    gltf.json["accessors"][accessor]["bufferView"] = json!(gltf.add("bufferViews", view));
}

/// The triangle with normals along +Z.
pub fn meshopt(extension: &str, index_mode: &str) -> Gltf {
    let mut gltf = Gltf::with(json!({"extensionsRequired": [extension]}));
    // A mantissa of 4, and an exponent of -2 in the top byte.
    let positions = POSITIONS.map(|point| point.map(|part| 0xFE00_0000 | (part as u32 * 4)));
    pack(
        &mut gltf,
        extension,
        0,
        &meshopt::encode_vertex_buffer(&positions).unwrap(),
        12,
        "ATTRIBUTES",
        "EXPONENTIAL",
    );
    gltf.attribute("NORMAL", BYTE, &[[0i8; 3]; 3]);
    let normals = meshopt::encode_vertex_buffer(&[[0i8, 0, 127, 0]; 3]).unwrap();
    pack(
        &mut gltf,
        extension,
        1,
        &normals,
        4,
        "ATTRIBUTES",
        "OCTAHEDRAL",
    );
    gltf.primitive()["indices"] = json!(gltf.indices(&[0; 3]));
    let encode = if index_mode == "TRIANGLES" {
        meshopt::encode_index_buffer
    } else {
        meshopt::encode_index_sequence
    };
    pack(
        &mut gltf,
        extension,
        2,
        &encode(&[0, 1, 2], 3).unwrap(),
        2,
        index_mode,
        "NONE",
    );
    gltf
}

#[test]
fn draco_attributes_are_found_by_id_and_normalised() {
    let scene = load("a.glb", draco().glb());
    assert_eq!(triangles(&scene), TRIANGLE);
    assert_eq!(primitives(&scene)[0].colors, [[65535, 0, 13107, 65535]; 3]);
}

#[test]
fn damaged_draco_is_named() {
    let mut gltf = draco();
    gltf.primitive()["extensions"]["KHR_draco_mesh_compression"]["attributes"]["COLOR_0"] =
        json!(5);
    refused("a.glb", gltf.glb(), "the Draco data has no attribute 5");
    gltf.json["bufferViews"][1]["byteLength"] = json!(40);
    refused(
        "a.glb",
        gltf.glb(),
        "mesh 0, primitive 0: the Draco data is damaged",
    );
}

#[test]
fn meshopt_views_are_decoded_and_unfiltered() {
    for (extension, mode) in [
        ("EXT_meshopt_compression", "TRIANGLES"),
        ("KHR_meshopt_compression", "INDICES"),
    ] {
        let scene = load("a.glb", meshopt(extension, mode).glb());
        assert_eq!(triangles(&scene), TRIANGLE);
        assert_all_near(&primitives(&scene)[0].normals, Vec3::Z);
    }
}

#[test]
fn meshopt_is_checked_before_it_is_decoded() {
    const NAME: &str = "EXT_meshopt_compression";
    let with = |key: &str, value| {
        let mut gltf = meshopt(NAME, "TRIANGLES");
        gltf.json["bufferViews"][2]["extensions"][NAME][key] = value;
        gltf.glb()
    };
    refused(
        "a.glb",
        with("byteStride", json!(260)),
        "buffer view 2: meshopt ATTRIBUTES cannot be 3 items of 260 bytes",
    );
    refused(
        "a.glb",
        with("filter", json!("QUATERNION")),
        "no meshopt filter QUATERNION for items of 12 bytes",
    );
    refused("a.glb", with("byteLength", json!(9)), "damaged");
    assert!(matches!(
        refused("a.glb", with("count", json!(1u64 << 31)), "limit"),
        LoadError::TooLarge { .. }
    ));
}

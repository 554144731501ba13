//! Damaged and oversized glTF files.

use serde_json::{Value, json};
use vkpick::formats::LoadError;

use crate::support::*;
use crate::writers::*;

#[test]
fn a_glb_that_is_cut_anywhere_is_refused() {
    let file = Gltf::triangle().glb();
    for length in 0..file.len() {
        refused("a.glb", &file[..length], "");
    }
    refused(
        "a.glb",
        &file[..file.len() - 1],
        "the BIN chunk is cut short",
    );
}

#[test]
fn bad_json_is_placed_and_old_versions_are_named() {
    refused("a.gltf", "{\n\"nodes\": [{\"mesh\": -1}]}", "line 2");
    refused(
        "a.gltf",
        r#"{"nodes": [{"translation": [1e999, 0, 0]}]}"#,
        "out of range",
    );
    refused("a.gltf", r#"{"name": "package"}"#, "not glTF");
    refused(
        "a.gltf",
        r#"{"nodes": {"a": {}}, "asset": {"version": "1.0"}}"#,
        "version 1.0 is not supported",
    );
    refused(
        "a.glb",
        patched(Gltf::triangle().glb(), 4, 1),
        "version 1 is not supported",
    );
}

#[test]
fn a_wrong_reference_or_size_is_placed() {
    let faults = [
        (
            "/scenes/0/nodes/0",
            json!(3),
            "scene 0: node 3 is out of range",
        ),
        ("/nodes/0/mesh", json!(1), "node 0: mesh 1 is out of range"),
        (
            "/nodes/0",
            json!({"children": [5]}),
            "node 0: child node 5 is out of range",
        ),
        (
            "/nodes/0",
            json!({"mesh": 0, "scale": [1e300, 1, 1]}),
            "node 0: the object's transform",
        ),
        (
            "/meshes/0/primitives/0/attributes/POSITION",
            json!(9),
            "primitive 0: accessor 9 is out of range",
        ),
        (
            "/meshes/0/primitives/0",
            json!({"attributes": {"POSITION": 0}, "material": 0}),
            "material 0 is out of range",
        ),
        (
            "/meshes/0/primitives/0",
            json!({"attributes": {"POSITION": 0}, "mode": 7}),
            "7 is not a primitive mode",
        ),
        (
            "/accessors/0/bufferView",
            json!(8),
            "accessor 0: buffer view 8 is out of range",
        ),
        (
            "/accessors/0/count",
            json!(4),
            "4 elements in buffer view 0: it needs 48 bytes",
        ),
        (
            "/accessors/0/type",
            json!("VEC2"),
            "POSITION: accessor 0: it is a VEC2",
        ),
        (
            "/accessors/0/componentType",
            json!(1),
            "1 is not a component type",
        ),
        (
            "/accessors/0/sparse/count",
            json!(4),
            "sparse: it replaces 4 elements, but there are 3",
        ),
        (
            "/accessors/0/count",
            json!(2),
            "sparse: index 2 is out of range",
        ),
        (
            "/bufferViews/0/byteOffset",
            json!(u64::MAX),
            "buffer view 0: it needs 36 bytes",
        ),
        (
            "/bufferViews/0",
            json!({"buffer": 0, "byteLength": 36, "byteStride": 4}),
            "has a stride of 4",
        ),
    ];
    for (pointer, value, words) in faults {
        let mut gltf = crate::gltf_geometry::sparse();
        *gltf.json.pointer_mut(pointer).unwrap() = value;
        assert!(
            matches!(
                refused("a.glb", gltf.glb(), words),
                LoadError::Invalid { .. }
            ),
            "{words}"
        );
    }
}

#[test]
fn indices_and_attributes_must_fit_the_vertices() {
    let mut gltf = Gltf::triangle();
    gltf.primitive()["indices"] = json!(gltf.indices(&[0, 1, 3]));
    refused(
        "a.glb",
        gltf.glb(),
        "mesh 0, primitive 0: index 3 is out of range: there are 3 vertices",
    );
    gltf.primitive()["indices"] = json!(gltf.indices(&[0, 1, 2, 0]));
    assert_eq!(
        triangles(&load_warning(
            "a.glb",
            gltf.glb(),
            "4 indices are not a multiple of 3"
        )),
        TRIANGLE
    );
    gltf.attribute("NORMAL", FLOAT, &[[1.0f32; 3]; 2]);
    refused("a.glb", gltf.glb(), "it has 2 elements for 3 vertices");
}

#[test]
fn a_vertex_that_is_not_finite_costs_only_its_triangles() {
    let gltf = Gltf::of(&[[[0.0; 3], [f32::NAN; 3], [1.0; 3]], POSITIONS].concat());
    assert_eq!(
        triangles(&load_warning(
            "a.glb",
            gltf.glb(),
            "mesh 0, primitive 0: vertex 1 is not finite"
        )),
        TRIANGLE
    );
}

#[test]
fn cycles_are_refused_and_a_second_parent_warns() {
    let with_nodes = |nodes| Gltf::with(json!({"nodes": nodes})).glb();
    refused(
        "a.glb",
        with_nodes(json!([{"children": [0]}])),
        "node 0 is its own ancestor",
    );
    refused(
        "a.glb",
        with_nodes(json!([{"children": [1]}, {"children": [2]}, {"children": [1]}])),
        "node 1 is its own",
    );
    refused(
        "a.glb",
        with_nodes(json!([{"mesh": 0}, {"children": [2]}, {"children": [1]}])),
        "cycle",
    );
    let diamond = with_nodes(json!([{"children": [1, 2]}, {"children": [2]}, {"mesh": 0}]));
    assert_eq!(
        load_warning("a.glb", diamond, "node 2 already has a place").object_count(),
        1
    );
}

#[test]
fn the_hierarchy_may_be_as_deep_as_the_limit() {
    let chain = |depth: usize| {
        let nodes: Value = (1..depth)
            .map(|child| json!({"children": [child]}))
            .chain([json!({"mesh": 0})])
            .collect();
        Gltf::with(json!({"nodes": nodes})).glb()
    };
    assert_eq!(triangles(&load("a.glb", chain(10_000))), TRIANGLE);
    assert!(matches!(
        refused("a.glb", chain(10_001), "10000 levels"),
        LoadError::TooLarge { .. }
    ));
}

#[test]
fn a_small_file_cannot_ask_for_a_huge_scene() {
    let zeros = |count: u64| json!([{"componentType": FLOAT, "type": "VEC3", "count": count}]);
    let too_large = |gltf: Gltf, words| {
        assert!(matches!(
            refused("a.glb", gltf.glb(), words),
            LoadError::TooLarge { .. }
        ))
    };
    too_large(
        Gltf::with(json!({"accessors": zeros(u64::MAX)})),
        "would unpack to",
    );

    let mut many_primitives = Gltf::with(json!({"accessors": zeros(300_000)}));
    many_primitives.json["meshes"][0]["primitives"] =
        json!(vec![many_primitives.primitive().clone(); 1000]);
    too_large(many_primitives, "would unpack to");

    for (count, words) in [
        (10_000_000, "would unpack to"),
        (20_000_000, "the limit is 16777216"),
    ] {
        let mut gltf = Gltf::triangle();
        let places = gltf.add("accessors", zeros(count)[0].clone());
        gltf.json["nodes"][0]["extensions"] =
            json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}});
        too_large(gltf, words);
    }
}

#[test]
fn instance_attributes_must_agree_and_be_finite() {
    let with_scales = |scales: &[[f32; 3]]| {
        let mut gltf = crate::gltf_nodes::instanced();
        gltf.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["SCALE"] =
            json!(gltf.floats(scales));
        gltf.glb()
    };
    refused(
        "a.glb",
        with_scales(&[[1.0; 3]]),
        "node 0: SCALE has 1 instances",
    );
    refused(
        "a.glb",
        with_scales(&[[1.0; 3], [f32::NAN; 3]]),
        "node 0: the SCALE of instance 1 is not finite",
    );
}

#[test]
fn a_buffer_that_cannot_be_had_is_named() {
    let (gltf, folder) = (Gltf::triangle(), Folder::new());
    folder.write("parts/other.bin", []);
    let faults = [
        ("lost.bin", "buffer 0 \"lost.bin\": the file was not found"),
        (
            "https://models.invalid/a.bin",
            "nothing is fetched from a network",
        ),
        ("parts", "it is a folder"),
        ("data:;base64,*", "not base64"),
    ];
    for (uri, words) in faults {
        let message = vkpick::formats::load(folder.write("a.gltf", gltf.text(uri)))
            .unwrap_err()
            .to_string();
        assert!(
            message.contains("a.gltf") && message.contains(words),
            "{message}"
        );
    }
    let on_disk = folder.write("a.bin", &gltf.data);
    refused(
        "a.gltf",
        gltf.text(on_disk.to_str().unwrap()),
        "a model in memory has no side files",
    );
}

#[test]
fn a_number_that_json_lacks_is_named() {
    let text = Gltf::with(json!({"nodes": [{"mesh": 0, "translation": [777, 0, 0]}]})).embedded();
    for number in ["NaN", "nan", "-nan", "Infinity", "-Infinity", "inf"] {
        refused(
            "a.gltf",
            text.replace("777", number),
            &format!("the number {number},"),
        );
    }
}

#[test]
fn versions_may_be_numbers_and_the_least_one_counts() {
    let with_asset = |asset| Gltf::with(json!({"asset": asset})).embedded();
    refused(
        "a.gltf",
        with_asset(json!({"version": 1})),
        "version 1 is not supported",
    );
    refused(
        "a.gltf",
        r#"{"asset": {"version": 1}, "nodes": {}}"#,
        "version 1 is not supported",
    );
    refused(
        "a.gltf",
        with_asset(json!({"version": "2.1", "minVersion": "2.1"})),
        "minVersion",
    );
    for asset in [
        json!({"version": 2.0}),
        json!({"version": "2.1", "minVersion": "2.0"}),
    ] {
        assert_eq!(triangles(&load("a.gltf", with_asset(asset))), TRIANGLE);
    }
}

#[test]
fn metadata_needs_no_warning() {
    let used = ["EXT_mesh_features", "EXT_structural_metadata"];
    let gltf = Gltf::with(json!({"extensionsUsed": used, "extensionsRequired": used}));
    assert_eq!(triangles(&load("a.glb", gltf.glb())), TRIANGLE);
}

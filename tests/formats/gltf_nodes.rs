//! glTF hierarchies, scenes, instances and cameras.

use serde_json::json;
use vkpick::formats::Loader;
use vkpick::glam::DVec3;
use vkpick::scene::{Picking, Projection};

use crate::support::*;
use crate::writers::*;

pub fn instanced() -> Gltf {
    let mut gltf = Gltf::with(json!({"nodes": [{"mesh": 0, "translation": [0, 0, 7]}]}));
    let attributes = json!({
        "TRANSLATION": gltf.floats(&[[0.0; 3], [10.0, 0.0, 0.0]]),
        "ROTATION": gltf.floats(&[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.0]]),
        "SCALE": gltf.floats(&[[1.0; 3], [2.0; 3]]),
    });
    gltf.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    gltf
}

#[test]
fn nodes_keep_their_names_indices_parents_and_extras() {
    let gltf = Gltf::with(json!({
        "scenes": [{"nodes": [1]}],
        "nodes": [
            {"name": "bolt", "mesh": 0, "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 1,0,0,1], "extras": {"part": 7}},
            {"name": "frame", "children": [0], "scale": [2, 2, 2], "rotation": [0, 0, 1, 1]},
        ],
    }));
    let scene = load("a.glb", gltf.glb());
    assert_bounds(&scene, [-2.0, 2.0, 0.0], [0.0, 4.0, 0.0]);
    let node = scene
        .node(
            scene
                .object(scene.find("bolt").unwrap())
                .unwrap()
                .node
                .unwrap(),
        )
        .unwrap();
    assert_eq!(
        (node.source_index, node.extras.as_deref()),
        (Some(0), Some(r#"{"part":7}"#))
    );
    assert_eq!(
        scene.node(node.parent.unwrap()).unwrap().name.as_deref(),
        Some("frame")
    );
}

#[test]
fn translations_keep_double_precision() {
    let gltf = Gltf::with(
        json!({"nodes": [{"mesh": 0, "translation": FAR_TRIANGLE[0], "scale": [0.01, 0.01, 0.01]}]}),
    );
    assert_is_far_triangle(&load("a.glb", gltf.glb()));
}

#[test]
fn the_scene_is_the_chosen_one_or_the_default_or_all_roots() {
    let nodes = json!([{"mesh": 0, "name": "a"}, {"mesh": 0, "name": "b"}]);
    let file =
        Gltf::with(json!({"scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1]}], "nodes": nodes}))
            .glb();
    assert_eq!(names(&load("a.glb", &file)), [Some("b")]);
    assert_eq!(
        names(&Loader::new().scene(0).load_bytes("a.glb", &file).unwrap()),
        [Some("a")]
    );
    let error = Loader::new()
        .scene(2)
        .load_bytes("a.glb", &file)
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "a.glb: scene 2 is out of range: there are 2"
    );
    assert_eq!(
        names(&load(
            "a.glb",
            Gltf::with(json!({"scenes": [], "nodes": nodes})).glb()
        )),
        [Some("a"), Some("b")]
    );
    load_warning(
        "a.glb",
        Gltf::with(json!({"scenes": [{}]})).glb(),
        "no meshes",
    );
}

#[test]
fn a_child_that_is_also_listed_as_a_root_stays_under_its_parent() {
    let nodes = json!([{"mesh": 0}, {"children": [0], "translation": [0, 0, 3]}]);
    let scene = load(
        "a.glb",
        Gltf::with(json!({"scenes": [{"nodes": [0, 1]}], "nodes": nodes})).glb(),
    );
    assert_bounds(&scene, [0.0, 0.0, 3.0], [1.0, 1.0, 3.0]);
}

#[test]
fn each_instance_is_an_object() {
    let scene = load("a.glb", instanced().glb());
    assert!(
        scene
            .objects()
            .map(|(_, object)| object.instance)
            .eq([Some(0), Some(1)])
    );
    assert_eq!(
        triangles(&scene)[3..],
        [[10.0, 0.0, 7.0], [8.0, 0.0, 7.0], [10.0, -2.0, 7.0]]
    );
}

#[test]
fn visibility_selectability_and_hoverability_are_inherited() {
    let switches = [
        (
            "KHR_node_visibility",
            "visible",
            (false, Picking::Pickable, Picking::Pickable),
        ),
        (
            "KHR_node_selectability",
            "selectable",
            (true, Picking::PassThrough, Picking::Pickable),
        ),
        (
            "KHR_node_hoverability",
            "hoverable",
            (true, Picking::Pickable, Picking::PassThrough),
        ),
    ];
    for (extension, key, wanted) in switches {
        let parent = json!({"children": [1], "extensions": {extension: {key: false}}});
        let child = json!({"mesh": 0, "extensions": {extension: {key: true}}});
        let scene = load(
            "a.glb",
            Gltf::with(json!({"nodes": [parent, child], "extensionsRequired": [extension]})).glb(),
        );
        let (_, object) = scene.objects().next().unwrap();
        assert_eq!((object.visible, object.picking, object.hovering), wanted);
    }
}

#[test]
fn cameras_come_in_the_order_of_the_file_and_broken_ones_warn() {
    let gltf = Gltf::with(json!({
        "scenes": [{"nodes": [0, 1, 2, 3]}],
        "nodes": [{"mesh": 0}, {"camera": 1, "name": "plan"}, {"camera": 0, "translation": [0, 0, 5]}, {"camera": 2}],
        "cameras": [
            {"name": "front", "perspective": {"yfov": std::f64::consts::FRAC_PI_2}},
            {"orthographic": {"ymag": 3}},
            {"perspective": {"yfov": 0}},
        ],
    }));
    let scene = load_warning("a.glb", gltf.glb(), "camera 2 is left out");
    let [front, plan] = scene.cameras() else {
        panic!("{:?}", scene.cameras())
    };
    assert_eq!(
        (front.name.as_deref(), plan.name.as_deref()),
        (Some("front"), Some("plan"))
    );
    assert_eq!(
        (front.camera.eye, front.camera.target),
        (DVec3::new(0.0, 0.0, 5.0), DVec3::ZERO)
    );
    assert_eq!(
        front.camera.projection,
        Projection::Perspective { fov_degrees: 90.0 }
    );
    assert_eq!(
        plan.camera.projection,
        Projection::Orthographic { height: 6.0 }
    );
}

#[test]
fn a_label_is_the_first_name_there_is_and_each_object_knows_its_file() {
    let mut gltf = Gltf::with(json!({
        "scenes": [{"nodes": [0, 1, 2, 5]}],
        "nodes": [
            {"mesh": 1, "name": "left pump"},
            {"mesh": 1, "name": ""},
            {"children": [3], "name": "engine"}, {"children": [4]}, {"mesh": 0},
            {"mesh": 0},
        ],
    }));
    let primitives = gltf.json["meshes"][0]["primitives"].clone();
    gltf.add("meshes", json!({"name": "pump", "primitives": primitives}));
    let labels = |scene: &vkpick::scene::Scene| -> Vec<String> {
        let label = |(id, _)| scene.label(id).unwrap().to_owned();
        scene.objects().map(label).collect()
    };
    assert_eq!(
        labels(&load("parts/a.glb", gltf.glb())),
        ["left pump", "pump", "engine", "a.glb"]
    );

    let folder = Folder::new();
    let bolt = folder.write("bolt.stl", stl(b"", &[POSITIONS], 0));
    let machine = folder.write("a.glb", gltf.glb());
    let scene = vkpick::formats::Loader::new()
        .load(&[&bolt, &machine])
        .unwrap();
    assert_eq!(labels(&scene)[..2], ["bolt", "left pump"]);
    let files: Vec<_> = scene
        .objects()
        .map(|(id, _)| scene.file(id).unwrap())
        .collect();
    assert_eq!(files, [&bolt, &machine, &machine, &machine, &machine]);
}

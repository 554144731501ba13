//! Properties, units and up axes, across formats.

use serde_json::json;
use vkpick::formats::Saver;
use vkpick::glam::DVec3;

use crate::samples::{fbx, ifc, scans};
use crate::support::*;

/// A triangle in metres, from the origin to 1 along X and 2 along Y.
fn gltf() -> String {
    let obj = load("a.obj", "v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3");
    let mut glb = Vec::new();
    Saver::new().write(&obj, &mut glb).unwrap();
    let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let mut document: serde_json::Value = serde_json::from_slice(&glb[20..][..length]).unwrap();
    let data = base64::Engine::encode(
        &base64::engine::general_purpose::STANDARD,
        &glb[28 + length..],
    );
    document["buffers"][0]["uri"] = format!("data:application/octet-stream;base64,{data}").into();
    document["nodes"][0]["extras"] =
        json!({"tags": ["a", true], "size": {"w": 2, "h": 0.5}, "none": null, "key": u64::MAX});
    document.to_string()
}

#[test]
fn info_lists_every_formats_properties_in_one_form() {
    let folder = Folder::new();
    folder.write("a.gltf", gltf());
    folder.write("house.ifc", ifc::house([0.0; 3], [0.0; 3]));
    folder.write("a.xyz", scans::XYZ);
    let objects = folder.json("info a.gltf house.ifc --objects --json")["objects"].take();
    assert_eq!(
        objects[0]["properties"],
        json!({"tags.0": "a", "tags.1": true, "size.w": 2, "size.h": 0.5, "key": "18446744073709551615"})
    );
    assert_eq!(
        objects[1]["path"],
        json!(["house.ifc", "Project", "Site", "House", "Upstairs"])
    );
    assert_eq!(objects[1]["properties"]["Pset_WallCommon.IsExternal"], true);
    let text = folder
        .command("info house.ifc --objects")
        .output()
        .unwrap()
        .stdout;
    assert!(
        String::from_utf8(text)
            .unwrap()
            .starts_with("1 Project / Site / House / Upstairs / Wänd\n    class: IfcWall\n")
    );

    let info = folder.json("info a.xyz --json");
    assert_eq!(
        [&info["points"], &info["unit"], &info["up"]],
        [&json!(2), &json!(null), &json!([0.0, 0.0, 1.0])]
    );
}

#[test]
fn properties_last_through_saving() {
    let scene = load("house.ifc", ifc::house([0.0; 3], [0.0; 3]));
    let mut glb = Vec::new();
    Saver::new().write(&scene, &mut glb).unwrap();
    let saved = load("house.glb", glb);
    assert_eq!(
        properties(&saved, ids(&saved)[0]),
        properties(&scene, ids(&scene)[0])
    );
}

#[test]
fn aligning_converts_each_file_to_the_firsts_unit_and_up_axis() {
    let folder = Folder::new();
    let files = [
        folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3"),
        folder.write("b.fbx", fbx::animated()),
        folder.write("c.gltf", gltf()),
    ];
    let as_in_file = [[0.0; 3], [1.0, 2.0, 0.0]];
    let plain = loader().load(&files).unwrap();
    assert_eq!((plain.unit(), plain.up()), (None, Some(DVec3::Z)));
    assert_bounds(&plain, ids(&plain)[4], as_in_file, 0.0);

    let aligned = loader().align(true).load(&files).unwrap();
    assert_eq!((aligned.unit(), aligned.up()), (Some(0.01), Some(DVec3::Z)));
    assert_bounds(&aligned, ids(&aligned)[0], as_in_file, 0.0);
    assert_bounds(
        &aligned,
        ids(&aligned)[4],
        [[0.0; 3], [100.0, 0.0, 200.0]],
        1e-9,
    );

    let mut moving = loader().align(true).load(&[&files[2], &files[1]]).unwrap();
    moving.set_time(Some(1.0));
    assert_bounds(
        &moving,
        ids(&moving)[1],
        [[0.14, 0.07, -0.02], [0.15, 0.07, -0.01]],
        1e-6,
    );
}

#[test]
fn cameras_stand_the_model_upright() {
    let house = ifc::house([0.0; 3], [0.0; 3]);
    assert_eq!(
        load("house.ifc", &house).default_camera([4, 3]).up,
        DVec3::Z
    );
    let folder = Folder::new();
    folder.write("house.ifc", house);
    for camera in ["", " --eye 9,-9,4 --target 0,0,4"] {
        let pick = |up: &str| {
            folder.json(&format!(
                "pick house.ifc --method ray --at 700,300{camera}{up}"
            ))
        };
        assert_eq!(pick(""), pick(" --up 0,0,1"));
        assert_ne!(pick(""), pick(" --up 0,1,0"));
    }
}

//! Picks below the object: element and vertex numbers, snapping, selected elements and cut faces.

use serde_json::{Value, json};

use crate::support::{FRONT, Folder};

/// Like [`FRONT`], for any file.
const CAMERA: &str = "--size 80x60 --eye 0,0,5 --target 0,0,0 --ortho 6";

/// A box from -2 to 2 around a cavity from -1 to 1.
fn hollow_box() -> String {
    let mut text = String::from("o box\n");
    for half in [2, -1] {
        for corner in 0..8 {
            let [x, y, z] = [1, 2, 4].map(|bit| if corner & bit == 0 { -half } else { half });
            text += &format!("v {x} {y} {z}\n");
        }
        text += "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n";
    }
    text
}

fn hit(folder: &Folder, arguments: &str) -> Value {
    folder.run(&format!("pick {arguments}"))[0]["hits"][0].clone()
}

#[test]
fn vertices_are_numbered_as_in_the_file() {
    let folder = Folder::new();
    // Each corner has a uv of its own, so the loader must split and reorder the vertices.
    folder.write(
        "split.obj",
        "v 9 9 9\nv -2 -2 0\nv 2 -2 0\nv 2 2 0\nv -2 2 0\nvt 0 0\nvt 1 1\nf 4/1 5/1 2/1\nf 3/2 4/2 2/2\n",
    );
    for method in ["ssbo", "mrt", "ray"] {
        let hit = hit(
            &folder,
            &format!("split.obj {CAMERA} --at 55,45 --method {method}"),
        );
        assert_eq!(
            [&hit["element"], &hit["vertices"], &hit["cap"], &hit["snap"]],
            [&json!(1), &json!([2, 3, 1]), &json!(false), &Value::Null],
            "{method}"
        );
    }
}

#[test]
fn a_point_keeps_every_property() {
    let folder = Folder::new();
    let properties = [
        "float x",
        "float y",
        "float z",
        "uchar red",
        "uchar green",
        "uchar blue",
        "ushort intensity",
        "char class",
        "double time",
    ];
    let header = properties.map(|line| format!("property {line}\n")).concat();
    let rows = "-1 0 0 0 0 0 1 1 1\n1.05 -0.05 0 7 128 255 65535 -3 1700000000.125\n";
    folder.write(
        "cloud.ply",
        format!("ply\nformat ascii 1.0\nelement vertex 2\n{header}end_header\n{rows}"),
    );
    for method in ["ssbo", "ray"] {
        let hit = hit(
            &folder,
            &format!("cloud.ply {CAMERA} --at 51,31 --method {method}"),
        );
        assert_eq!(
            [&hit["element"], &hit["vertices"]],
            [&json!(1), &json!([1])]
        );
        let value = |key| hit["properties"][key].as_f64().unwrap();
        assert_eq!(
            ["red", "green", "blue", "intensity", "class", "time"].map(value),
            [7.0, 128.0, 255.0, 65535.0, -3.0, 1_700_000_000.125]
        );
    }
}

#[test]
fn a_snap_goes_to_a_corner_or_a_border_but_not_to_a_diagonal() {
    let folder = Folder::new();
    let snapped = |options: &str| {
        let hit = hit(&folder, &format!("{FRONT} {options}"));
        json!([hit["name"], hit["snap"], hit["vertices"]])
    };
    assert_eq!(
        snapped("--at 52,18 --snap vertex,edge"),
        json!(["near", "vertex", [2]])
    );
    assert_eq!(
        snapped("--at 52,18 --snap vertex --within 2")[1],
        Value::Null
    );
    assert_eq!(
        snapped("--at 52,30 --snap vertex,edge --within 4"),
        json!(["near", "edge", [1, 2]])
    );
    assert_eq!(snapped("--at 40,29 --snap edge --within 4")[1], Value::Null);
    for (options, cause) in [
        ("--snap corner", "corner"),
        ("--snap edge --method sphere", "exact"),
        ("--snap edge --within -1", "0 to 1000"),
        ("--snap edge --all", "nearest"),
    ] {
        let message = folder.fail(2, &format!("pick {FRONT} --at 1,1 {options}"));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_mask_selects_the_elements_under_it() {
    let folder = Folder::new();
    // One pixel, in the lower right half of both squares.
    let mut mask = image::GrayImage::new(80, 60);
    mask.put_pixel(48, 38, image::Luma([1]));
    mask.save(folder.path("mask.png")).unwrap();
    let selected = |options: &str| {
        let found = &folder.run(&format!("select {FRONT} --elements {options}"))[0];
        let summary = |object: &Value| json!([object["name"], object["primitives"][0]["elements"]]);
        Value::from_iter(found["objects"].as_array().unwrap().iter().map(summary))
    };
    assert_eq!(selected("--mask mask.png"), json!([["near", [0]]]));
    assert_eq!(
        selected("--mask mask.png --through"),
        json!([["near", [0]], ["far", [0]]])
    );
    assert_eq!(
        selected("--rect 25,15,55,45 --enclosed"),
        json!([["near", [0, 1]]])
    );

    let message = folder.fail(1, "select squares.obj --size 40x30 --mask mask.png");
    assert!(
        message.contains("80x60") && message.contains("40x30"),
        "{message}"
    );
}

#[test]
fn a_cut_face_is_in_the_mask_and_leaves_the_cavity_open() {
    let folder = Folder::new();
    folder.write("box.obj", hollow_box());
    let cut = format!("box.obj {CAMERA} --section 0,0,1,0.5 --cap");
    folder.run(&format!("render {cut} --depth depth.npy"));
    let (_, depths) = folder.array::<f32>("depth.npy");
    let count = |depth: f32| {
        depths
            .iter()
            .filter(|found| (**found - depth).abs() < 1e-4)
            .count()
    };
    assert_eq!([count(4.5), count(6.0)], [40 * 40 - 20 * 20, 20 * 20]);

    let wall = hit(&folder, &format!("{cut} --at 55,30"));
    assert_eq!(
        json!([wall["name"], wall["cap"], wall["triangle"]]),
        json!(["box", true, null])
    );
    let boxed = hit(
        &folder,
        &format!("box.obj {CAMERA} --section-box -3,-3,-3,3,3,1.5 --cap --at 40,30"),
    );
    assert!(
        boxed["cap"] == true && (boxed["position"][2].as_f64().unwrap() - 1.5).abs() < 1e-6,
        "{boxed}"
    );
}

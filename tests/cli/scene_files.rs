//! `.vkpick` files as the scene of a command.

use serde_json::{Value, json};

use crate::support::{Folder, assert_near, failure, json_lines};

/// Never change this file: every release must go on reading it.
const VERSION_1: &str = include_str!("version-1.vkpick");

/// Picks by ray, which needs no device.
fn ids_at(folder: &Folder, scene: &str, pixels: &[[u32; 2]]) -> Vec<Value> {
    let at: String = pixels
        .iter()
        .map(|[x, y]| format!(" --at {x},{y}"))
        .collect();
    let lines = json_lines(&mut folder.command(&format!("pick {scene} --method ray{at}")));
    lines
        .iter()
        .map(|line| line["hits"][0]["id"].clone())
        .collect()
}

#[test]
fn every_command_takes_a_version_1_file() {
    let folder = Folder::new();
    folder.write("r.vkpick", VERSION_1);
    folder.write("rays.txt", "2 0 9 0 0 -1\n");
    // The moved square, where it was, the second model, its hidden wall, and what the plane cuts away.
    let pixels = [[60, 30], [40, 30], [20, 30], [14, 30], [40, 15]];
    assert_eq!(
        ids_at(&folder, "r.vkpick", &pixels),
        [json!(1), json!(2), json!(3), json!(2), Value::Null]
    );
    assert_eq!(folder.run("info r.vkpick --json")[0]["objects"], 4);
    assert_eq!(
        folder.run("cast r.vkpick --rays rays.txt")[0]["hits"][0]["id"],
        1
    );
    assert_eq!(
        folder.run("select r.vkpick --rect 0,0,79,59")[0]["objects"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
    assert!(folder.run("bench r.vkpick --picks 1 --frames 0 --json")[0]["pick_us"].is_object());
    folder.run("verify r.vkpick --every 400");

    folder.run("render r.vkpick -o a.png --ids a.npy");
    let (shape, ids) = folder.array::<u32>("a.npy");
    assert_eq!(
        (shape, pixels.map(|[x, y]| ids[(y * 80 + x) as usize])),
        (vec![60, 80], [1, 2, 3, 2, 0])
    );
    let picture = folder.picture("a.png");
    assert_eq!(picture.get_pixel(0, 0).0, [0x10, 0x20, 0x30]);
    assert!(
        picture.pixels().any(|pixel| pixel.0 == [0, 255, 0]),
        "the selection is outlined"
    );
    assert!(
        folder
            .fail(2, "render r.vkpick --objects r.vkpick")
            .contains("r.vkpick")
    );
}

#[test]
fn options_override_the_file_and_a_saved_view_can_be_chosen() {
    let folder = Folder::new();
    folder.write("r.vkpick", VERSION_1);
    assert_eq!(
        ids_at(&folder, "r.vkpick --section 0,1,0,9", &[[40, 15]]),
        [2]
    );
    assert_eq!(
        ids_at(&folder, "r.vkpick --size 160x120", &[[120, 60]]),
        [1]
    );
    // The parts' centres have their middle at (-1, 0, 1), and the moved square's is 2.5 from there.
    let bounds = &folder.run("info r.vkpick --saved-view Apart --json")[0]["bounds"];
    assert_near(&bounds["min"], &[1.75, -1.0, 1.0]);
    assert_near(&bounds["max"], &[3.75, 1.0, 1.0]);
    assert!(
        folder
            .fail(1, "info r.vkpick --saved-view Other")
            .contains("it has \"Apart\"")
    );
    assert!(
        folder
            .fail(2, "info r.vkpick squares.obj")
            .contains("alone")
    );
}

#[test]
fn a_script_may_write_one_in_any_common_way() {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("job/parts")).unwrap();
    folder.write("job/parts/squares.obj", folder.read("squares.obj"));
    let text = |file: &str, hidden: Value| {
        let model = json!({"file": file, "transform": [[1, 0, 0, 2], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]});
        let view = json!({"eye": [2, 0, 5], "target": [2, 0, 0], "size": [8, 8]});
        format!(
            "{:#}",
            json!({"vkpick": 1.0, "models": [model], "view": view, "hidden": hidden})
        )
        .replace('\n', "\r\n")
    };
    let utf16 = |text: String| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let files: [(Vec<u8>, u32); 4] = [
        (text("parts/squares.obj", json!([])).into(), 1),
        (
            format!("\u{feff}{}", text("parts\\squares.obj", json!(["near"]))).into(),
            2,
        ),
        (utf16(text("../squares.obj", json!([1]))), 2),
        (
            text(
                folder.path("squares.obj").to_str().unwrap(),
                json!([{"path": ["near"]}]),
            )
            .into(),
            2,
        ),
    ];
    for (contents, id) in files {
        folder.write("job/scene.VKPICK", contents);
        assert_eq!(ids_at(&folder, "job/scene.VKPICK", &[[4, 4]]), [id]);
    }
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    let folder = Folder::new();
    let with =
        |rest: &str| format!(r#"{{"vkpick": 1, "models": [{{"file": "squares.obj"}}], {rest}}}"#);
    for (contents, reason) in [
        (String::new(), "not a JSON object"),
        (VERSION_1[..400].into(), "damaged"),
        (
            r#"{"vkpick": 2, "models": {}}"#.into(),
            "version 2, from a newer vkpick",
        ),
        (r#"{"models": []}"#.into(), "lacks \"vkpick\": 1"),
        (r#"{"vkpick": 1}"#.into(), "needs either \"models\""),
        (
            with(r#""moves": [{"parts": [1], "transform": [1, 0, 0]}]"#),
            "four rows",
        ),
        (with(r#""view": {"eye": [1, 2, 3]}"#), "give both"),
        (with(r#""explode": -1"#), "\"explode\" goes from 0"),
        (with(r#""hidden": [true]"#), "a part is an ID"),
        (
            with(r#""measurements": [{"kind": "angle", "value": 1, "points": []}]"#),
            "needs 3",
        ),
    ] {
        folder.write("bad.vkpick", &contents);
        let message = folder.fail(1, "info bad.vkpick");
        assert!(
            message.contains("bad.vkpick") && message.contains(reason),
            "{message}"
        );
    }
    folder.write(
        "lost.vkpick",
        r#"{"vkpick": 1, "models": [{"file": "gone.obj"}]}"#,
    );
    assert!(folder.fail(1, "info lost.vkpick").contains("gone.obj"));
}

#[test]
fn parts_are_found_again_by_guid_or_by_name_and_place() {
    use vkpick::glam::Vec3;
    use vkpick::scene::{Node, Object, Primitive, Scene};

    let folder = Folder::new();
    let bolt = |place, x| json!({"path": ["bolt"], "among": [place, 3], "centre": [x, 0, 0]});
    let hidden = json!([{"path": ["door"], "guid": "d1"}, bolt(1, 4), bolt(2, 6)]);
    folder.write(
        "r.vkpick",
        json!({"vkpick": 1, "models": [{"file": "m.glb"}], "hidden": hidden}).to_string(),
    );
    let still_shown = |objects: &[(&str, f64)]| {
        let mut scene = Scene::new();
        let corners = vec![
            Vec3::new(-0.5, -0.5, 0.0),
            Vec3::new(0.5, -0.5, 0.0),
            Vec3::Y / 2.0,
        ];
        let mesh = scene
            .add_mesh(Primitive::triangles(corners, vec![0, 1, 2]))
            .unwrap();
        for &(name, x) in objects {
            let mut node = Node::named(name);
            node.extras = name.starts_with("door").then(|| r#"{"guid": "d1"}"#.into());
            let node = scene.add_node(node).unwrap();
            scene
                .add(Object::new(mesh).with_node(node).at([x, 0.0, 0.0]))
                .unwrap();
        }
        vkpick::formats::save(&scene, folder.path("m.glb")).unwrap();
        folder.write(
            "rays.txt",
            objects
                .iter()
                .map(|(_, x)| format!("{x} 0 1 0 0 -1\n"))
                .collect::<String>(),
        );
        let lines = json_lines(&mut folder.command("cast r.vkpick --rays rays.txt"));
        let shown = objects
            .iter()
            .zip(lines)
            .filter(|(_, line)| line["hits"][0].is_object());
        shown.map(|(&(_, x), _)| x).collect::<Vec<_>>()
    };
    // Renamed, in another order, and with one more.
    assert_eq!(
        still_shown(&[
            ("bolt", 6.0),
            ("bolt", 8.0),
            ("bolt", 4.0),
            ("bolt", 2.0),
            ("door B", 0.0)
        ]),
        [8.0, 2.0]
    );
    // All have moved, but there are as many.
    assert_eq!(
        still_shown(&[("door", 1.0), ("bolt", 3.0), ("bolt", 5.0), ("bolt", 7.0)]),
        [3.0]
    );
    // The second has gone, and the third does not take its place.
    assert_eq!(
        still_shown(&[("door", 0.0), ("bolt", 2.0), ("bolt", 6.0)]),
        [2.0]
    );
    let message = failure(1, &mut folder.command("info r.vkpick --strict"));
    assert!(
        message
            .trim_end()
            .ends_with("not found in its models: bolt (2 of 3)"),
        "{message}"
    );
}

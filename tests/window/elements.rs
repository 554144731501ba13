//! The face, edge and vertex modes.

use serde_json::{Value, json};
use vkpick::glam::DVec3;

use crate::desktop::Screenshot;
use crate::files::{answer_prompt, open_without_dialogs};
use crate::viewer::{LEFT, RIGHT, Viewer, vector};

const AROUND_ALL: [[f64; 3]; 2] = [[-3.0, 2.0, 0.0], [3.0, -2.0, 0.0]];

/// Checks the next selection's mode and count, and returns its hit.
fn expect(viewer: &mut Viewer, mode: &str, count: usize) -> Value {
    let event = viewer.event("select");
    assert_eq!(
        (&event["mode"], &event["count"]),
        (&json!(mode), &json!(count)),
        "{event}"
    );
    event["hit"].clone()
}

/// Waits until both the viewer and the engine have this many parts selected.
fn until_count(viewer: &mut Viewer, count: usize) {
    viewer.until(|frame| frame["elements"] == count && frame["highlighted_elements"] == count);
}

fn exported(viewer: &mut Viewer, name: &str) -> String {
    answer_prompt(viewer, "ctrl+e", name);
    std::fs::read_to_string(viewer.desktop.path(name)).unwrap()
}

fn exported_parts(viewer: &mut Viewer, name: &str) -> Value {
    let listing: Value = serde_json::from_str(&exported(viewer, name)).unwrap();
    listing["objects"][0]["primitives"][0].clone()
}

fn is_orange([red, _, blue]: [u8; 3]) -> bool {
    i32::from(red) > i32::from(blue) + 80
}

fn screen(viewer: &Viewer, ready: impl Fn(&Screenshot) -> bool) -> Screenshot {
    viewer.desktop.screenshot([1000, 480], ready)
}

#[test]
fn faces_are_clicked_grown_boxed_undone_and_exported() {
    let mut viewer = open_without_dialogs();
    let (upper_left, lower_right) = ([1.0, 0.7, 0.0], [2.0, -0.7, 0.0]);
    viewer.send(&format!("key Tab {}", viewer.to(upper_left)));
    viewer.until(|frame| frame["hovered_elements"] == 1);
    viewer.click(upper_left);
    let hit = expect(&mut viewer, "face", 1);
    assert_eq!((&hit["id"], &hit["element"]), (&json!(2), &json!(1)));
    let shot = screen(&viewer, |shot| {
        is_orange(shot.at(viewer.pixel_of([1.2, 0.5, 0.0])))
    });
    assert!(!is_orange(shot.at(viewer.pixel_of(lower_right))));

    viewer.send("key shift+g");
    until_count(&mut viewer, 2);
    assert_eq!(
        exported_parts(&mut viewer, "flat.json")["elements"],
        json!([0, 1])
    );
    viewer.send("key ctrl+z");
    until_count(&mut viewer, 1);
    answer_prompt(&mut viewer, "ctrl+e", "one.glb");
    let saved = vkpick::formats::load(viewer.desktop.path("one.glb")).unwrap();
    assert_eq!(saved.triangle_count(), 1);
    assert_eq!(saved.bounds().min, DVec3::new(0.75, -1.0, 0.0));
    assert_eq!(saved.bounds().max, DVec3::new(2.25, 1.0, 0.0));

    for (keys, count) in [("b", 4), ("alt+z b", 6)] {
        viewer.send(&format!("key {keys}"));
        viewer.drag(1, &AROUND_ALL);
        expect(&mut viewer, "face", count);
    }
    viewer.send("keydown ctrl");
    viewer.drag(1, &[[0.5, 2.0, 0.0], AROUND_ALL[1]]);
    expect(&mut viewer, "face", 4);

    // Each mode keeps its own selection.
    viewer.send("keyup ctrl key Tab");
    viewer.click(RIGHT);
    viewer.expect_selected(&[2]);
    until_count(&mut viewer, 0);
    viewer.send("key Tab");
    until_count(&mut viewer, 4);
    assert_eq!(viewer.frame["highlighted"], 0);
    viewer.close();
}

#[test]
fn edges_and_vertices_are_picked_from_nearby_and_drawn() {
    let mut viewer = open_without_dialogs();
    viewer.send("key alt+2");
    viewer.click([2.33, 0.4, 0.0]);
    let hit = expect(&mut viewer, "edge", 1);
    assert_eq!(vector(&hit["position"]).x, 2.25);
    assert_eq!(
        exported_parts(&mut viewer, "edge.json")["edges"],
        json!([hit["vertices"]])
    );
    viewer.send(&viewer.to([0.0, 2.0, 0.0]));
    screen(&viewer, |shot| {
        is_orange(shot.at(viewer.pixel_of([2.25, -0.5, 0.0])))
    });
    // A flat face's diagonal is no edge.
    viewer.click(LEFT);
    expect(&mut viewer, "edge", 0);
    viewer.send("key b");
    viewer.drag(1, &AROUND_ALL);
    expect(&mut viewer, "edge", 8);

    viewer.send("key alt+1");
    viewer.click([0.8, -0.95, 0.0]);
    let hit = expect(&mut viewer, "vertex", 1);
    assert_eq!(vector(&hit["position"]), DVec3::new(0.75, -1.0, 0.0));
    viewer.send("keydown shift");
    viewer.click([2.29, 1.04, 0.0]);
    expect(&mut viewer, "vertex", 2);
    viewer.send("keyup shift");
    let table = exported(&mut viewer, "corners.csv");
    let rows: Vec<_> = table.lines().skip(1).collect();
    assert!(
        rows.len() == 2 && rows[0].ends_with(",0.75,-1,0") && rows[1].ends_with(",2.25,1,0"),
        "{table}"
    );
    viewer.send("key ctrl+i");
    expect(&mut viewer, "vertex", 10);
    viewer.close();
}

#[test]
fn a_clouds_points_are_lassoed_and_exported_with_their_properties() {
    let header = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
        property float intensity\nproperty uchar class\nend_header\n";
    let cloud = format!("{header}-1 0 0 0.25 2\n0 1 0 0.5 6\n1 0 0 0.75 9\n");
    let mut viewer = Viewer::open_model("cloud.ply", &cloud, "");
    viewer.send("key alt+1");
    viewer.click([0.1, 1.0, 0.0]);
    let hit = expect(&mut viewer, "vertex", 1);
    assert_eq!(hit["element"], 1);
    assert_eq!(hit["properties"], json!({ "intensity": 0.5, "class": 6.0 }));
    viewer.send("key l");
    viewer.drag(
        1,
        &[
            [-2.0, 0.5, 0.0],
            [2.0, 0.5, 0.0],
            [2.0, -1.0, 0.0],
            [-2.0, -1.0, 0.0],
        ],
    );
    expect(&mut viewer, "vertex", 2);
    until_count(&mut viewer, 2);
    assert_eq!(
        exported(&mut viewer, "points.csv"),
        "\u{feff}id,primitive,element,corner,vertex,x,y,z,\"intensity\",\"class\"\r\n\
        1,,0,0,0,-1,0,0,0.25,2\r\n1,,2,0,2,1,0,0,0.75,9\r\n"
    );
    viewer.close();
}

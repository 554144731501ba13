//! Snapping, the measuring tools, and the list of measurements.

use std::f64::consts::{PI, TAU};

use serde_json::Value;

use crate::files::answer_prompt;
use crate::solids::{self, TUBE_SIDES};
use crate::viewer::Viewer;

fn count(frame: &Value) -> usize {
    frame["measurements"].as_array().unwrap().len()
}

/// Clicks points, checks the value of the measurement that they make, and returns it.
#[track_caller]
fn measure(viewer: &mut Viewer, points: &[[f64; 3]], value: f64) -> Value {
    let before = count(&viewer.frame);
    for &point in points {
        viewer.click(point);
    }
    viewer.until(|frame| count(frame) > before);
    let made = viewer.frame["measurements"][before].clone();
    assert!(
        (made["value"].as_f64().unwrap() - value).abs() < 1e-4,
        "{made} is not {value}"
    );
    made
}

/// The middle of one of the tube's facets, at a distance from the axis.
fn on_facet(radius: f64, z: f64) -> [f64; 3] {
    let (sin, cos) = (TAU * 12.5 / TUBE_SIDES as f64).sin_cos();
    [radius * cos, radius * sin, z]
}

#[test]
fn the_pointer_snaps_and_measures_exactly_whatever_the_method() {
    let mut viewer = solids::open("--method sphere");
    viewer.send("key m");
    let (corner, midpoint, centre) = ([3.95, 0.95, 1.0], [3.96, 0.05, 1.0], [0.05, 0.05, 1.0]);
    let (top, bottom, front) = ([3.05, 1.05, 1.0], [3.7, -1.05, 1.0], [3.4, 0.4, 1.0]);
    for (point, snap) in [
        (corner, "vertex"),
        (midpoint, "midpoint"),
        (top, "edge"),
        (front, "face"),
        (on_facet(2.0, 1.0), "round edge"),
        (centre, "centre"),
    ] {
        viewer.send(&viewer.to(point));
        viewer.until(|frame| frame["snap"] == snap);
    }
    assert_eq!(
        measure(&mut viewer, &[centre, midpoint], 4.0)["subject"],
        "centre to midpoint"
    );
    assert_eq!(
        measure(&mut viewer, &[top, bottom], 2.0)["subject"],
        "edge to edge"
    );
    let left_side = [2.75, 0.4, 0.0];
    assert_eq!(
        measure(&mut viewer, &[corner, left_side], 1.25)["subject"],
        "vertex to face"
    );

    viewer.send("key shift+a");
    measure(&mut viewer, &[front, left_side], 90.0);
    measure(
        &mut viewer,
        &[[4.0, 1.0, 1.0], centre, midpoint],
        0.25_f64.atan().to_degrees(),
    );
    viewer.send("key shift+d");
    assert_eq!(
        measure(&mut viewer, &[on_facet(1.5, 0.0)], 3.0)["kind"],
        "diameter"
    );
    viewer.send("key shift+w");
    measure(&mut viewer, &[left_side], 1.25);
    viewer.send("key shift+v");
    let size = measure(&mut viewer, &[front], 18.0);
    assert!(
        (size["volume"].as_f64().unwrap() - 5.0).abs() < 1e-9,
        "{size}"
    );
    viewer.send("key shift+d");
    viewer.click(front);
    viewer.until(|frame| frame["notice"].to_string().contains("Nothing round"));
    assert_eq!(count(&viewer.frame), 8);
    viewer.close();
}

#[test]
fn a_cut_wall_is_measured_and_the_list_is_undone_exported_and_in_screenshots() {
    let mut viewer = solids::open("--section 0,0,1,0");
    viewer.send("key shift+w");
    let across_flats = 0.5 * (PI / TUBE_SIDES as f64).cos();
    measure(&mut viewer, &[on_facet(1.7, 0.0)], across_flats);
    viewer.send("key m");
    measure(&mut viewer, &[[3.05, 0.95, 0.0], [3.7, -0.95, 0.0]], 2.0);

    viewer.send("key Escape");
    viewer.click([3.6, 0.3, 0.0]);
    viewer.expect_selected(&[2]);
    for (keys, left) in [
        ("ctrl+z ctrl+z", 1),
        ("ctrl+y", 2),
        ("alt+m", 0),
        ("ctrl+z", 2),
    ] {
        viewer.send(&format!("key {keys}"));
        viewer.until(|frame| count(frame) == left);
    }

    answer_prompt(&mut viewer, "ctrl+shift+e", "list.csv");
    let table = std::fs::read_to_string(viewer.desktop.path("list.csv")).unwrap();
    let rows: Vec<_> = table.lines().collect();
    assert_eq!(rows.len(), 3);
    assert!(
        rows[1].starts_with("thickness,0.497") && rows[1].contains("\"tube\""),
        "{table}"
    );
    assert!(rows[2].starts_with("distance,2,"), "{table}");

    let middle = viewer
        .view()
        .project([3.375, 0.5, 0.0].into())
        .unwrap()
        .as_uvec2();
    let [with, without] = ["vkpick-1.png", "vkpick-2.png"].map(|name| {
        viewer.send("key F12");
        viewer.until(|frame| frame["notice"].to_string().contains(name));
        viewer.send("key alt+m");
        image::open(viewer.desktop.path(name)).unwrap().into_luma8()
    });
    let change = |x: u32| with[(x, middle.y)].0[0].abs_diff(without[(x, middle.y)].0[0]);
    // The distance's line runs down the middle of the block.
    assert!((middle.x - 2..=middle.x + 2).any(|x| change(x) > 60));
    assert_eq!(change(middle.x - 20), 0);
    viewer.close();
}

//! The look in the viewer: its keys, its samples, and what X-ray shows.

use serde_json::{Value, json};

use crate::viewer::{PLATES, Viewer};

#[test]
fn a_resting_picture_gains_its_samples_and_keys_change_the_look() {
    let mut viewer = Viewer::open(
        PLATES,
        "--no-ui --size 120x90 --samples 3 --environment overcast",
    );
    viewer.until(|frame| frame["samples"] == 3);
    viewer.send("key shift+e key alt+g key u");
    let look = json!([
        "--edges",
        "--color-by=object",
        "--ghosting",
        "--environment=overcast",
        "--key-strength=0"
    ]);
    viewer.until(|frame| frame["look"] == look && frame["samples"] == 1);
    viewer.close();
}

#[test]
fn x_ray_highlights_what_a_box_will_take_until_it_is_dropped() {
    let mut viewer = Viewer::open(PLATES, "--size 500x400 --samples 1");
    let nothing = Value::Array(Vec::new());
    // Around the middle of `left`, which hides `behind`.
    let draw = |viewer: &mut Viewer| {
        viewer.send(&format!(
            "key b {} mousedown 1 {}",
            viewer.to([-2.0, 0.5, 0.0]),
            viewer.to([-1.0, -0.5, 0.0])
        ));
        viewer.until(|frame| frame["highlighted"] == 2 && frame["selected"] == nothing);
    };
    viewer.send("key alt+z");
    draw(&mut viewer);
    viewer.send("key Escape mouseup 1 key Escape");
    viewer.until_selected(&[]);
    draw(&mut viewer);
    viewer.send("mouseup 1");
    viewer.expect_selected(&[1, 3]);
    viewer.until_selected(&[1, 3]);
    viewer.close();
}

//! Going inside: standing, walking, looking round, and the up axis.

use vkpick::glam::DVec3;

use crate::desktop::Desktop;
use crate::viewer::{Viewer, shows};

/// Z is up. A floor, and from Y = 1 on, a step that is 0.2 higher.
const HALL: &str = "\
o floor\nv -5 -5 0\nv 5 -5 0\nv 5 1 0\nv -5 1 0\nf 1 2 3 4
o step\nv -5 1 0.2\nv 5 1 0.2\nv 5 40 0.2\nv -5 40 0.2\nf 5 6 7 8\n";

fn eye(viewer: &Viewer) -> DVec3 {
    viewer.view().camera().eye
}

/// Holds a key until the eye passes a test, and returns where it stops.
fn walk(viewer: &mut Viewer, key: &str, has_arrived: impl Fn(DVec3) -> bool) -> DVec3 {
    viewer.send(&format!("keydown {key}"));
    while !has_arrived(eye(viewer)) {
        viewer.event("frame");
    }
    // The help shows once the release before it has been taken.
    viewer.send(&format!("keyup {key} key F1"));
    viewer.until(|frame| shows(frame, "Keys and mouse"));
    viewer.send("key Escape");
    viewer.until(|frame| !shows(frame, "Keys and mouse"));
    eye(viewer)
}

#[test]
fn a_reviewer_stands_the_model_upright_stands_in_it_walks_and_looks_round() {
    let desktop = Desktop::new();
    std::fs::write(desktop.path("hall.obj"), HALL).unwrap();
    let mut viewer = Viewer::launch(desktop, "hall.obj --size 900x420");
    for entry in ["Camera", "Up axis", "+Z"] {
        viewer.click_text(entry);
    }
    viewer.until(|frame| frame["view"].to_string().contains("--up=0,0,1"));
    viewer.send("key 7");
    viewer.until(|frame| frame["view"].to_string().contains("--eye=0,17.5,"));
    viewer.send(&format!(
        "{} click --delay 0 3",
        viewer.to([0.0, -0.5, 0.0])
    ));
    let floor = crate::viewer::vector(&viewer.expect_selected(&[1])["position"]);
    viewer.click_text("Stand here");
    viewer.until(|frame| frame["view"].to_string().contains("--fov=65"));
    let start = eye(&viewer);
    assert!(start.abs_diff_eq(floor + DVec3::Z * 1.6, 1e-9), "{start}");

    let look = viewer.frame["look"].clone();
    let ahead = walk(&mut viewer, "w", |eye| eye.y > 1.2);
    assert!(
        (ahead.x - start.x).abs() < 1e-9 && (ahead.z - 1.8).abs() < 1e-6,
        "{ahead}"
    );
    let aside = walk(&mut viewer, "d", |eye| eye.x > start.x + 0.1);
    assert!((aside.y - ahead.y).abs() < 1e-9, "{aside}");
    // W and D are the wireframe's and the ID view's keys at other times.
    assert_eq!(viewer.frame["look"], look);

    let before = *viewer.view().camera();
    viewer.send("mousemove 400 200 mousedown 1 mousemove 500 200 mouseup 1");
    while viewer.view().camera() == &before {
        viewer.event("frame");
    }
    let after = *viewer.view().camera();
    assert!(
        after.eye == before.eye && after.target.x > before.target.x + 1.0,
        "{after:?}"
    );
    viewer.send("key Escape w");
    viewer.until(|frame| frame["look"].to_string().contains("wireframe"));
    viewer.close();
}

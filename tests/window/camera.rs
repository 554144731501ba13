//! Moving the camera with the mouse and the keys.

use vkpick::glam::{DVec2, DVec3};

use crate::viewer::{LEFT, NOTHING, PLATES, RIGHT, Viewer, vector};

/// Does something, and returns how far a point has then moved in the image. A click on the background marks the end.
fn shift_of(viewer: &mut Viewer, point: DVec3, act: impl FnOnce(&Viewer)) -> DVec2 {
    let before = viewer.view();
    act(viewer);
    viewer.send("mousemove 1 1 click --delay 0 1");
    viewer.expect_selected(&[]);
    viewer.event("frame");
    assert_ne!(viewer.view(), before);
    viewer.view().project(point).unwrap() - before.project(point).unwrap()
}

#[test]
fn drags_and_the_wheel_move_the_camera_and_never_select() {
    let mut viewer = Viewer::open(PLATES, "--no-ui --size 400x300");
    for (button, from, to) in [(3, LEFT, RIGHT), (2, RIGHT, LEFT)] {
        let dragged = f64::from(viewer.pixel_of(to).x - viewer.pixel_of(from).x);
        let shift = shift_of(&mut viewer, DVec3::ZERO, |viewer| {
            viewer.drag(button, &[from, NOTHING, to])
        });
        assert!(shift.abs_diff_eq(DVec2::new(dragged, 0.0), 1e-6), "{shift}");
    }

    viewer.send(&format!(
        "{} click --repeat 2 --delay 0 1",
        viewer.to(RIGHT)
    ));
    viewer.expect_selected(&[2]);
    let pivot = vector(&viewer.expect_selected(&[2])["position"]);
    let shift = shift_of(&mut viewer, pivot, |viewer| {
        viewer.drag(1, &[LEFT, [-0.5, 0.5, 0.0]])
    });
    assert!(shift.length() < 1e-6, "the pivot moved by {shift}");

    let distance = viewer.view().camera().eye.distance(pivot);
    let shift = shift_of(&mut viewer, pivot, |viewer| {
        viewer.send(&format!("{} click 4", viewer.to(pivot.into())))
    });
    assert!(
        shift.length() < 0.5 && viewer.view().camera().eye.distance(pivot) < distance * 0.9,
        "{shift}"
    );
    viewer.close();
}

#[test]
fn keys_choose_the_side_the_projection_and_the_framing() {
    let mut viewer = Viewer::open(PLATES, "--no-ui --size 400x300");
    shift_of(&mut viewer, DVec3::ZERO, |viewer| {
        viewer.send("key ctrl+1 key 5")
    });
    assert!(
        viewer
            .view()
            .ray((0, 0))
            .direction
            .abs_diff_eq(DVec3::Z, 1e-9)
    );
    viewer.click([-1.65, 0.0, -1.0]);
    viewer.send("key f");
    viewer.expect_selected(&[3]);
    viewer.until(|frame| frame["view"].to_string().contains("--target=-1.6"));
    let top = viewer.view().project(DVec3::new(-1.65, 0.5, -1.0)).unwrap();
    assert!(
        (top.x - 200.0).abs() < 0.01 && (0.0..30.0).contains(&top.y),
        "{top}"
    );
    viewer.close();
}

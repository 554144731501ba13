//! Taking the scene apart: the gizmo and the explode slider.

use vkpick::glam::DVec3;

use crate::files::{answer_prompt, has_notice, open_without_dialogs};
use crate::viewer::{LEFT, RIGHT, Viewer, move_to, shows};

/// A point of the gizmo at `centre`, in units of its own size.
fn on_gizmo(viewer: &Viewer, centre: [f64; 3], offset: DVec3) -> DVec3 {
    let centre = DVec3::from(centre);
    centre + offset * 96.0 * viewer.view().pixel_size(centre)
}

/// Presses on a handle, once the gizmo's own pick has found it under the pointer.
fn grab_handle(viewer: &mut Viewer, at: DVec3, name: &str) {
    viewer.send(&viewer.to(at.into()));
    viewer.until(|frame| frame["snap"] == name);
    viewer.send("mousedown 1");
}

/// Drags the arrow of the axis that `shift` lies along, with snapping.
pub fn move_by_gizmo(viewer: &mut Viewer, centre: [f64; 3], shift: [f64; 3]) {
    let shift = DVec3::from(shift);
    let axis = shift.abs().max_position();
    let name = &"XYZ"[axis..=axis];
    let start = on_gizmo(viewer, centre, DVec3::AXES[axis] * 1.1);
    grab_handle(viewer, start, &format!("move along {name}"));
    viewer.send(&format!(
        "keydown ctrl {}",
        viewer.to((start + shift).into())
    ));
    viewer.until(|frame| shows(frame, &format!("{name} {}", shift[axis])));
    viewer.send("mouseup 1 keyup ctrl");
}

/// The bounds of `right` in the scene as it is exported.
fn exported_bounds(viewer: &mut Viewer, name: &str) -> [[f64; 3]; 2] {
    answer_prompt(viewer, "ctrl+g", name);
    let scene = vkpick::formats::load(viewer.desktop.path(name)).unwrap();
    let bounds = scene.bounds_of(&[scene.find("right").unwrap()]);
    [bounds.min, bounds.max].map(|corner| ((corner * 1e4).round() / 1e4).into())
}

#[test]
fn the_gizmo_moves_and_turns_in_steps_and_each_drag_is_undone_whole() {
    let mut viewer = open_without_dialogs();
    viewer.click(RIGHT);
    viewer.expect_selected(&[2]);
    let view = viewer.view();
    viewer.send("key r");
    move_by_gizmo(&mut viewer, RIGHT, [0.0, 0.7, 0.0]);
    let centre = [1.5, 0.7, 0.0];
    assert_eq!(
        exported_bounds(&mut viewer, "moved.glb"),
        [[0.75, -0.3, 0.0], [2.25, 1.7, 0.0]]
    );

    let on_arc = |degrees: f64| {
        on_gizmo(
            &viewer,
            centre,
            DVec3::X.rotate_z(degrees.to_radians()) * 0.9,
        )
    };
    let [from, via, to] = [45.0, 100.0, 132.0].map(on_arc);
    grab_handle(&mut viewer, from, "turn about Z");
    viewer.send(&format!(
        "keydown ctrl {} {} mouseup 1 keyup ctrl",
        viewer.to(via.into()),
        viewer.to(to.into())
    ));
    let turned = [[0.5, -0.05, 0.0], [2.5, 1.45, 0.0]];
    assert_eq!(exported_bounds(&mut viewer, "turned.glb"), turned);

    // Escape drops a drag, and leaves no step behind.
    let square = on_gizmo(&viewer, centre, DVec3::new(0.33, 0.33, 0.0));
    grab_handle(&mut viewer, square, "move in X and Y");
    viewer.send(&format!("{} key Escape mouseup 1", viewer.to(LEFT)));
    assert_eq!(exported_bounds(&mut viewer, "dropped.glb"), turned);
    viewer.send("key ctrl+z ctrl+z");
    assert_eq!(
        exported_bounds(&mut viewer, "undone.glb"),
        [[0.75, -1.0, 0.0], [2.25, 1.0, 0.0]]
    );
    assert_eq!(
        (viewer.view(), &viewer.frame["unsaved"]),
        (view, &false.into())
    );

    // Picks follow the part, and a click beside the handles still selects.
    viewer.send("key ctrl+y");
    viewer.click([0.9, 1.5, 0.0]);
    viewer.expect_selected(&[2]);
    viewer.send("key alt+r alt+r");
    viewer.until(|frame| has_notice(frame, "Nothing has been moved"));
    viewer.click([0.9, 1.5, 0.0]);
    viewer.expect_selected(&[]);
    viewer.close();
}

#[test]
fn the_slider_explodes_as_one_step_and_the_gizmo_still_follows_the_pointer() {
    let mut viewer = open_without_dialogs();
    viewer.click(RIGHT);
    viewer.expect_selected(&[2]);
    viewer.send("key r");
    let label = viewer.find_text("Explode");
    let [from, via, to] =
        [40, 60, 75].map(|step| move_to(vkpick::Pixel::new(label.x + step, label.y)));
    viewer.send(&format!("{from} mousedown 1 {via}"));
    viewer.until(|frame| frame["explode"] != 0.0);
    viewer.send(&format!("{to} mouseup 1"));
    let [min, max] = exported_bounds(&mut viewer, "exploded.glb");
    let explode = viewer.frame["explode"].as_f64().unwrap();
    // The parts' centres reach from -1.65 to 1.5 in X, and from -1 to 0 in Z.
    let centre = DVec3::from(RIGHT) + DVec3::new(1.575, 0.0, 0.5) * explode;
    assert!(
        explode > 0.3
            && DVec3::from(min)
                .midpoint(max.into())
                .abs_diff_eq(centre, 1e-3),
        "{explode}: {min:?}"
    );

    move_by_gizmo(&mut viewer, centre.into(), [0.0, -1.0, 0.0]);
    assert_eq!(
        exported_bounds(&mut viewer, "moved.glb")[0],
        [min[0], -2.0, min[2]]
    );
    viewer.send("key ctrl+z ctrl+z");
    viewer.until(|frame| frame["explode"] == 0.0);
    viewer.until_selected(&[2]);
    viewer.close();
}

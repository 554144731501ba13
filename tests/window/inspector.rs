//! Selecting, hiding and measuring with the panels open.

use vkpick::Pixel;

use crate::viewer::{LEFT, NOTHING, PLATES, RIGHT, Viewer, WALL, move_to};

pub const OPTIONS: &str = "--size 1000x480";

#[test]
fn shift_toggles_and_alt_or_a_key_steps_through_the_stack() {
    let mut viewer = Viewer::open(PLATES, OPTIONS);
    viewer.click(LEFT);
    viewer.expect_selected(&[1]);
    viewer.send("keydown shift");
    for (point, selected) in [(RIGHT, &[1, 2][..]), (NOTHING, &[1, 2]), (LEFT, &[2])] {
        viewer.click(point);
        viewer.expect_selected(selected);
    }
    viewer.send(&format!(
        "keyup shift keydown alt {} click --repeat 4 --delay 0 1 keyup alt",
        viewer.to(LEFT)
    ));
    for id in [1, 3, 1, 3] {
        assert_eq!(viewer.expect_selected(&[id])["id"], id);
    }
    viewer.until_selected(&[3]);
    viewer.send("key j");
    viewer.expect_selected(&[1]);
    viewer.close();
}

#[test]
fn regions_select_what_is_visible_or_reach_through() {
    let mut viewer = Viewer::open(PLATES, OPTIONS);
    let all_of_left_and_half_of_right = [[-3.0, 2.0, 0.0], [1.5, -2.0, 0.0]];
    for (keys, selected) in [
        ("b", &[1, 2][..]),
        ("alt+z b", &[1, 2, 3]),
        ("e b", &[1, 3]),
        ("alt+z b", &[1]),
    ] {
        viewer.send(&format!("key {keys}"));
        viewer.drag(1, &all_of_left_and_half_of_right);
        assert!(viewer.expect_selected(selected).is_null());
    }
    viewer.send("key e keydown ctrl");
    viewer.drag(3, &[[0.0, 0.0, 0.0], [3.0, 2.0, 0.0], [3.0, -2.0, 0.0]]);
    viewer.expect_selected(&[1, 2]);
    viewer.drag(1, &[[-2.0, 0.5, 0.0], [0.0, 0.0, 0.0]]);
    viewer.expect_selected(&[2]);
    viewer.send("keyup ctrl key c");
    viewer.drag(1, &[[-0.2, 0.0, 0.0], [-0.2, 0.6, 0.0]]);
    viewer.expect_selected(&[1]);
    viewer.until_selected(&[1]);
    viewer.close();
}

#[test]
fn hiding_uncovers_what_was_behind_and_can_be_undone() {
    let mut viewer = Viewer::open(PLATES, OPTIONS);
    viewer.send(&format!(
        "{} click --delay 0 1 key --delay 0 h click --delay 0 1",
        viewer.to(LEFT)
    ));
    viewer.expect_selected(&[1]);
    viewer.expect_selected(&[3]);
    let steps: [(&str, &[u32], u32); 6] = [
        ("ctrl+z", &[], 1),
        ("ctrl+z", &[1], 0),
        ("ctrl+shift+z", &[], 1),
        ("a", &[2, 3], 1),
        ("alt+h ctrl+i", &[1], 0),
        ("shift+h", &[1], 2),
    ];
    for (keys, selected, hidden) in steps {
        viewer.send(&format!("key {keys}"));
        viewer.until_selected(selected);
        viewer.until(|frame| frame["hidden"] == hidden);
    }
    viewer.click(RIGHT);
    viewer.expect_selected(&[]);
    viewer.send("key ctrl+z ctrl+z");
    viewer.click(RIGHT);
    viewer.expect_selected(&[2]);
    viewer.close();
}

#[test]
fn a_section_plane_cuts_away_the_near_half() {
    let mut viewer = Viewer::open(PLATES, OPTIONS);
    for behind_or_left in [3, 1] {
        viewer.send("key x");
        viewer.click(LEFT);
        viewer.expect_selected(&[behind_or_left]);
    }
    viewer.close();
}

#[test]
fn measuring_snaps_to_the_corners_of_a_known_diagonal() {
    let mut viewer = Viewer::open(PLATES, OPTIONS);
    viewer.send("key m");
    viewer.click([0.8, -0.95, 0.0]);
    viewer.click([2.29, 1.04, 0.0]);
    viewer.until(|frame| frame["measurements"][0].is_object());
    assert_eq!(viewer.frame["measurements"][0]["value"], 2.5);
    viewer.send("key Escape");
    viewer.click(LEFT);
    viewer.expect_selected(&[1]);
    viewer.close();
}

#[test]
fn the_tree_and_its_search_select_and_typing_triggers_no_keys() {
    let mut viewer = Viewer::open(PLATES, OPTIONS);
    viewer.click_text("right");
    viewer.until_selected(&[2]);
    viewer.send("key ctrl+f b e h i n d Return");
    viewer.until_selected(&[3]);
    assert_eq!(viewer.frame["hidden"], 0);
    viewer.close();
}

#[test]
fn a_quick_drag_widens_a_panel_and_leaves_the_camera_alone() {
    let mut viewer = Viewer::open(WALL, OPTIONS);
    let (edge, camera) = (
        viewer.in_window(Pixel::new(-2, 300)),
        *viewer.view().camera(),
    );
    let [to, away] = [60, 200].map(|step| move_to(Pixel::new(edge.x + step, edge.y)));
    viewer.send(&format!(
        "{} mousedown 1 {to} mouseup 1 {away}",
        move_to(edge)
    ));
    viewer.until(|frame| frame["hovered"] == 1);
    assert!(
        viewer.in_window(Pixel::new(0, 0)).x.abs_diff(edge.x + 60) <= 2,
        "{}",
        viewer.frame
    );
    assert_eq!(viewer.view().camera(), &camera);
    viewer.check_corner_picks();
    viewer.close();
}

#[test]
fn picks_beside_the_panels_are_exact_at_every_scale_and_panels_keep_their_clicks() {
    for scale in [1.0, 1.25, 1.5, 2.0] {
        let size = format!("--size {}x{}", 880.0 * scale, 300.0 * scale);
        let mut viewer = Viewer::open_with(
            WALL,
            &size,
            &[("WINIT_X11_SCALE_FACTOR", &scale.to_string())],
        );
        assert_eq!(viewer.frame["scale"], scale);
        let far = viewer.view().rect().max();
        assert!(viewer.in_window(Pixel::new(0, 0)).x > 100);
        for beside in [
            Pixel::new(-1, far.y),
            Pixel::new(far.x + 1, far.y),
            Pixel::new(9, far.y + 1),
            Pixel::new(9, -1),
        ] {
            viewer.send(&format!(
                "{} click --delay 0 1",
                move_to(viewer.in_window(beside))
            ));
        }
        viewer.check_corner_picks();
        viewer.close();
    }
}

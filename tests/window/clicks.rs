//! Clicking and hovering in a window with no panels, and what that does to the picture.

use std::collections::HashMap;

use vkpick::{Engine, Pixel, Rect};

use crate::desktop::{Screenshot, eventually};
use crate::viewer::{LEFT, NOTHING, PLATES, RIGHT, Viewer, WALL};

const SIZE: [u32; 2] = [400, 300];
const OPTIONS: &str = "--no-ui --size 400x300";
const AWAY: &str = "mousemove 1700 900";

fn headless(viewer: &Viewer) -> Engine {
    let mut engine = Engine::new(vkpick::formats::load(viewer.desktop.path("plates.obj")).unwrap());
    engine.set_view(viewer.view());
    engine
}

#[test]
fn a_click_selects_an_object_and_changes_only_its_pixels() {
    let mut viewer = Viewer::open(PLATES, OPTIONS);
    let rendered = headless(&viewer).render().unwrap().rgba;
    let is_as_rendered = |shot: &Screenshot| {
        shot.pixels
            .iter()
            .zip(rendered.chunks(4))
            .all(|(a, b)| a.iter().zip(b).all(|(a, b)| a.abs_diff(*b) <= 1))
    };
    let plain = viewer.desktop.screenshot(SIZE, is_as_rendered);
    let middle = viewer.pixel_of(RIGHT);

    viewer.send(&viewer.to(RIGHT));
    viewer.until(|frame| frame["hovered"] == 2);
    let hovered = viewer
        .desktop
        .screenshot(SIZE, |shot| shot.pixels != plain.pixels);

    viewer.click(RIGHT);
    assert_eq!(viewer.expect_selected(&[2])["name"], "right");
    viewer.send(AWAY);
    viewer.until(|frame| frame["hovered"].is_null());
    let selected = viewer.desktop.screenshot(SIZE, |shot| {
        ![plain.at(middle), hovered.at(middle)].contains(&shot.at(middle))
    });
    let outlined = Rect::new(
        viewer.pixel_of([0.6, 1.15, 0.0]),
        viewer.pixel_of([2.4, -1.15, 0.0]),
    );
    let stray = viewer
        .view()
        .rect()
        .pixels()
        .find(|&at| !outlined.contains(at) && selected.at(at) != plain.at(at));
    assert_eq!(stray, None);
    let title = || {
        viewer
            .desktop
            .xdotool(&format!("getwindowname {}", viewer.window))
    };
    eventually("the title", || {
        (title() == "vkpick - plates.obj - right (ID 2)").then_some(())
    });

    viewer.click(NOTHING);
    assert!(viewer.expect_selected(&[]).is_null());
    viewer
        .desktop
        .screenshot(SIZE, |shot| shot.pixels == plain.pixels);
    viewer.close();
}

#[test]
fn the_debug_view_is_one_flat_colour_for_each_id_and_a_key_turns_it_off() {
    let mut viewer = Viewer::open(PLATES, &format!("{OPTIONS} --debug-view"));
    let (left, right) = (viewer.pixel_of(LEFT), viewer.pixel_of(RIGHT));
    let shot = viewer
        .desktop
        .screenshot(SIZE, |shot| shot.at(left) != shot.at(right));
    let mut ids_by_colour = HashMap::new();
    for (colour, id) in shot.pixels.iter().zip(headless(&viewer).ids().unwrap()) {
        assert_eq!(*ids_by_colour.entry(colour).or_insert(id), id);
    }
    assert_eq!(ids_by_colour.len(), 3);

    viewer.click(LEFT);
    viewer.expect_selected(&[1]);
    viewer.send("key d");
    viewer
        .desktop
        .screenshot(SIZE, |shaded| shaded.at(right) != shot.at(right));
    viewer.close();
}

#[test]
fn corner_picks_stay_exact_through_resizes() {
    let mut viewer = Viewer::open(WALL, OPTIONS);
    let camera = *viewer.view().camera();
    for size in [[400, 300], [731, 203], [1, 1], [97, 640]] {
        viewer.resize(size);
        assert_eq!(
            (viewer.view().size(), viewer.view().camera()),
            (size, &camera)
        );
        viewer.check_corner_picks();
    }
    viewer.close();
}

#[test]
fn a_burst_of_clicks_is_answered_in_full_and_in_order_by_every_method() {
    let mut viewer = Viewer::open(PLATES, OPTIONS);
    let targets: [([f64; 3], &[u32]); 3] = [(LEFT, &[1]), (RIGHT, &[2]), (NOTHING, &[])];
    let round: String = targets
        .iter()
        .map(|&(point, _)| viewer.to(point) + " click --delay 0 1 ")
        .collect();
    viewer.send(&(round.repeat(3) + "key p ").repeat(vkpick::Method::ALL.len()));
    for (_, ids) in targets.iter().cycle().take(9 * vkpick::Method::ALL.len()) {
        viewer.expect_selected(ids);
    }
    viewer.close();
}

#[test]
fn moving_over_one_object_draws_no_frames() {
    let mut viewer = Viewer::open(WALL, "--size 900x400");
    viewer.send(&viewer.to(LEFT));
    viewer.until(|frame| frame["hovered"] == 1);
    let before = viewer.frames;
    for x in 0..30 {
        viewer.send(&crate::viewer::move_to(
            viewer.in_window(Pixel::new(100 + x, 100)),
        ));
    }
    viewer.click(RIGHT);
    viewer.expect_selected(&[1]);
    // The panels take a frame or two to settle, and the click has its own.
    assert!(
        viewer.frames - before <= 5,
        "{} frames were drawn",
        viewer.frames - before
    );
    viewer.close();
}

//! The `click_handlers` and `editor` examples, used as a person would.

use std::path::Path;

use vkpick::{Pixel, Rect};

use crate::desktop::{Desktop, Program, Screenshot};
use crate::viewer::{VKPICK, move_to};

const SIZE: [u32; 2] = [1280, 720];

/// The middle of the pixels that are clearly red, green or blue.
fn middle_of(shot: &Screenshot, channel: usize) -> Option<Pixel> {
    let stands_out = |rgb: [u8; 3]| {
        (1..3).all(|other| rgb[channel] > rgb[(channel + other) % 3].saturating_add(40))
    };
    let places: Vec<_> = (0..)
        .zip(&shot.pixels)
        .filter(|(_, rgb)| stands_out(**rgb))
        .map(|(index, _)| index)
        .collect();
    let mean = |of: &dyn Fn(i32) -> i32| {
        (places
            .iter()
            .map(|&index| i64::from(of(index)))
            .sum::<i64>()
            / places.len() as i64) as i32
    };
    (places.len() > 2000).then(|| {
        Pixel::new(
            mean(&|index| index % shot.width),
            mean(&|index| index / shot.width),
        )
    })
}

#[test]
fn its_handlers_click_drag_bubble_and_stop() {
    let example = Path::new(VKPICK).with_file_name("examples/click_handlers");
    assert!(
        example.exists(),
        "a plain `cargo test` builds the example; else run `cargo build --examples` first"
    );
    let desktop = Desktop::new();
    let mut program = Program::start(
        desktop
            .command(example)
            .env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"),
    );
    desktop.focus_window();
    desktop.xdotool("mousemove 1 1");
    let shot = desktop.screenshot(SIZE, |shot| {
        (0..3).all(|channel| middle_of(shot, channel).is_some())
    });
    let [red, green, blue] = [0, 1, 2].map(|channel| middle_of(&shot, channel).unwrap());
    let click = |at, times: u32, printed: &[&str]| {
        desktop.xdotool(&format!(
            "{} click --repeat {times} --delay 0 1",
            move_to(at)
        ));
        printed
            .iter()
            .for_each(|line| assert_eq!(program.line(), *line));
    };

    click(blue, 2, &["clicked blue", "clicked blue", "blue stays"]);
    click(green, 2, &["clicked green", "clicked green", "removed 2"]);
    click(green, 1, &["clicked nothing"]);

    let lifted = Pixel::new(red.x, red.y - 200);
    desktop.xdotool(&format!(
        "{} mousedown 1 {} mouseup 1 mousemove 1 1",
        move_to(red),
        move_to(lifted)
    ));
    let shot = desktop.screenshot(SIZE, |shot| {
        middle_of(shot, 0).is_some_and(|now| now.y.abs_diff(lifted.y) < 40)
    });
    // A draft and a refined picture differ along edges, which can move a middle by a few pixels.
    let now = middle_of(&shot, 2).unwrap();
    assert!(
        Rect::around(blue, 4).contains(now),
        "a handled drag must not move the camera"
    );
    click(lifted, 1, &["clicked red"]);

    desktop.xdotool("mousemove 600 700 mousedown 3 mousemove 400 700 mouseup 3");
    desktop.screenshot(SIZE, |shot| {
        middle_of(shot, 2).is_some_and(|now| now.x < blue.x - 100)
    });

    desktop.xdotool("key Escape");
    // The validation layer would have printed among the example's own lines.
    assert_eq!(
        program.finish(),
        (Some(0), Vec::new()),
        "{}",
        program.errors()
    );
}

#[test]
fn the_editor_drags_a_part_pulls_a_vertex_and_saves() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second, saved] =
        ["red.obj", "green.obj", "saved.glb"].map(|name| folder.path().join(name));
    for (path, color) in [(&first, "1 0 0"), (&second, "0 1 0")] {
        let vertices =
            ["0 0 0", "1 0 0", "1 1 0", "0 1 0"].map(|position| format!("v {position} {color}\n"));
        std::fs::write(path, vertices.concat() + "f 1 2 3 4\n").unwrap();
    }
    let desktop = Desktop::new();
    let mut command = desktop.command(Path::new(VKPICK).with_file_name("examples/editor"));
    let mut program = Program::start(command.args([&first, &second, &saved]));
    desktop.focus_window();
    desktop.xdotool("mousemove 1 1");
    let shot = desktop.screenshot(SIZE, |shot| {
        (0..2).all(|channel| middle_of(shot, channel).is_some())
    });
    let [red, green] = [0, 1].map(|channel| middle_of(&shot, channel).unwrap());

    let lifted = Pixel::new(red.x, red.y - 100);
    desktop.xdotool(&format!(
        "{} mousedown 1 {} mouseup 1",
        move_to(red),
        move_to(lifted)
    ));
    assert!(program.line().starts_with("saved"));
    desktop.xdotool(&format!("{} click --repeat 2 --delay 0 1", move_to(green)));
    while !program.line().starts_with("pulled vertex") {}
    assert!(program.line().starts_with("saved"));
    desktop.xdotool("key Escape");
    assert_eq!(program.finish().0, Some(0), "{}", program.errors());

    let scene = vkpick::formats::load(&saved).unwrap();
    let bounds: Vec<_> = scene
        .objects()
        .map(|(id, _)| scene.bounds_of(&[id]))
        .collect();
    assert!(
        bounds[0].centre().y > 0.1 && (bounds[0].size().y - 1.0).abs() < 1e-6,
        "{bounds:?}"
    );
    assert!((bounds[1].size().y - 1.25).abs() < 1e-6, "{bounds:?}");
}

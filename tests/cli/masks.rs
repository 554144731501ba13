//! The files that `render` writes.

use serde_json::{Value, json};

use crate::support::{FRONT, Folder, failure, text};

fn expected_id(x: usize, y: usize) -> usize {
    let within =
        |left, top, right, bottom| (left..=right).contains(&x) && (top..=bottom).contains(&y);
    [(within(30, 20, 49, 39), 1), (within(10, 10, 69, 49), 2)]
        .iter()
        .find(|found| found.0)
        .map_or(0, |found| found.1)
}

#[test]
fn ids_depth_normals_and_objects_agree_at_every_pixel() {
    let folder = Folder::new();
    folder.run(&format!(
        "render {FRONT} -o c.png --ids i.npy --depth d.npy --normals n.npy --objects o.json"
    ));
    let (ids, depth, normals) = (
        folder.array::<u32>("i.npy"),
        folder.array::<f32>("d.npy"),
        folder.array::<f32>("n.npy"),
    );
    assert_eq!(
        [&ids.0[..], &depth.0, &normals.0],
        [&[60, 80][..], &[60, 80], &[60, 80, 3]]
    );
    assert_eq!(folder.picture("c.png").dimensions(), (80, 60));
    for pixel in 0..80 * 60 {
        let id = expected_id(pixel % 80, pixel / 80);
        assert_eq!(ids.1[pixel] as usize, id, "pixel {pixel}");
        let (found, expected) = (depth.1[pixel], [f32::INFINITY, 4.0, 5.0][id]);
        assert!(
            found == expected || (found - expected).abs() < 1e-3,
            "pixel {pixel}: depth {found}"
        );
        let expected = [0.0, 0.0, if id == 0 { 0.0 } else { 1.0 }];
        assert!(
            normals.1[pixel * 3..]
                .iter()
                .zip(expected)
                .all(|(a, b)| (a - b).abs() < 0.01),
            "pixel {pixel}"
        );
    }
    let objects = json!({"objects": [
        {"id": 1, "name": "near", "node": null, "instance": null, "label": "near", "file": "squares.obj",
         "pixels": 400, "bbox": [30, 20, 49, 39]},
        {"id": 2, "name": "far", "node": null, "instance": null, "label": "far", "file": "squares.obj",
         "pixels": 2000, "bbox": [10, 10, 69, 49]},
    ]});
    assert_eq!(
        serde_json::from_slice::<Value>(&folder.read("o.json")).unwrap(),
        objects
    );
    assert_eq!(
        folder.run(&format!("render {FRONT} --objects -")),
        [objects]
    );
}

#[test]
fn a_highlight_changes_only_its_object_and_outline() {
    let folder = Folder::new();
    folder.run(&format!("render {FRONT} -o plain.png"));
    folder.run(&format!("render {FRONT} -o picked.png --select-at 40,30"));
    let (plain, picked) = (folder.picture("plain.png"), folder.picture("picked.png"));
    assert_ne!(plain[(40, 30)], picked[(40, 30)]);
    for (x, y, color) in plain
        .enumerate_pixels()
        .filter(|(x, y, _)| !(24..56).contains(x) || !(14..46).contains(y))
    {
        assert_eq!(*color, picked[(x, y)], "pixel {x},{y}");
    }
}

#[test]
fn the_debug_view_has_one_flat_colour_for_each_id() {
    let folder = Folder::new();
    folder.run(&format!("render {FRONT} -o ids.png --debug-view"));
    let picture = folder.picture("ids.png");
    let colors = [picture[(0, 0)], picture[(40, 30)], picture[(15, 15)]];
    assert!(colors[0] != colors[1] && colors[1] != colors[2] && colors[2] != colors[0]);
    assert!(
        picture
            .enumerate_pixels()
            .all(|(x, y, color)| *color == colors[expected_id(x as usize, y as usize)])
    );
}

#[test]
fn each_look_changes_the_picture_but_no_id() {
    let folder = Folder::new();
    let render = |look: &str| {
        folder.run(&format!(
            "render --demo teapots --count 4 --size 160x90 -o c.png --ids i.npy {look}"
        ));
        (folder.read("c.png"), folder.read("i.npy"))
    };
    let plain = render("");
    for look in ["--wireframe", "--ssao", "--grid"] {
        let (picture, ids) = render(look);
        assert!(picture != plain.0 && ids == plain.1, "{look}");
    }
}

#[test]
fn the_headless_example_masks_the_object_in_the_middle() {
    let folder = Folder::new();
    let example = format!("examples/headless{}", std::env::consts::EXE_SUFFIX);
    let example = std::path::Path::new(env!("CARGO_BIN_EXE_vkpick")).with_file_name(example);
    assert!(
        example.exists(),
        "build the examples too: plain `cargo test` does"
    );
    let printed = text(
        std::process::Command::new(example)
            .args([folder.path("squares.obj"), folder.path("mask.png")]),
    );
    assert!(printed.contains("hit \"near\""), "{printed}");
    folder.run("render squares.obj --ids ids.npy");
    let expected = folder
        .array::<u32>("ids.npy")
        .1
        .into_iter()
        .map(|id| [0, 255, 80][id as usize]);
    assert!(
        folder
            .picture("mask.png")
            .pixels()
            .map(|pixel| pixel[0])
            .eq(expected)
    );
}

#[test]
fn a_failed_run_leaves_the_old_file_and_no_other() {
    let folder = Folder::new();
    folder.write("old.png", "old");
    failure(
        1,
        &mut folder.without_driver("render squares.obj -o old.png --ids new.npy"),
    );
    assert!(
        folder
            .fail(1, "render squares.obj -o old.png --ids nowhere/new.npy")
            .contains("no folder nowhere")
    );

    // This one fails only once the picture has been written beside its place.
    folder.write("locked.npy", "old");
    let mut permissions = folder.path("locked.npy").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("locked.npy"), permissions).unwrap();
    assert!(
        folder
            .fail(1, &format!("render {FRONT} -o old.png --ids locked.npy"))
            .contains("locked.npy")
    );
    assert_eq!(folder.read("old.png"), b"old");
    assert_eq!(folder.names(), ["locked.npy", "old.png", "squares.obj"]);
}

#[cfg(unix)]
#[test]
fn an_output_is_written_through_a_link_and_has_the_usual_permissions() {
    let folder = Folder::new();
    folder.write("real.npy", "old");
    std::os::unix::fs::symlink("real.npy", folder.path("link.npy")).unwrap();
    folder.run(&format!("render {FRONT} --ids link.npy --depth new.npy"));
    assert!(folder.path("link.npy").is_symlink());
    assert_eq!(folder.array::<u32>("real.npy").0, [60, 80]);
    let permissions = |name: &str| folder.path(name).metadata().unwrap().permissions();
    assert_eq!(permissions("new.npy"), permissions("squares.obj"));
}

//! The files that `render` writes.

use serde_json::{Value, json};

use crate::support::{FRONT, Folder, assert_near, failure, text};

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

#[test]
fn the_further_masks_equal_the_picks() {
    let folder = Folder::new();
    folder.write("sail.obj", "v -2 -2 0\nv 2 -2 0\nv 2 2 1\nv -2 2 1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n");
    let scene = FRONT.replace("squares", "sail");
    folder.run(&format!(
        "render {scene} --elements e.npy --barycentrics b.npy --uvs u.npy --positions p.npy"
    ));
    let (shape, elements) = folder.array::<u32>("e.npy");
    assert_eq!((shape, elements[0]), (vec![60, 80], u32::MAX));
    let picks = folder.run(&format!("pick {scene} --at 25,15 --at 55,40"));
    for (pick, pixel) in picks.iter().zip([15 * 80 + 25, 40 * 80 + 55]) {
        let hit = &pick["hits"][0];
        assert_eq!(hit["element"], elements[pixel]);
        for (key, name, channels) in [
            ("barycentric", "b.npy", 3),
            ("uv", "u.npy", 2),
            ("position", "p.npy", 3),
        ] {
            let (shape, values) = folder.array::<f32>(name);
            assert_eq!(shape, [60, 80, channels as u64]);
            assert_eq!(values[..channels], vec![0.0; channels]);
            let own: Vec<_> = values[pixel * channels..][..channels]
                .iter()
                .map(|&value| value.into())
                .collect();
            assert_near(&hit[key], &own);
        }
    }
    assert_ne!(
        picks[0]["hits"][0]["element"],
        picks[1]["hits"][0]["element"]
    );
}

#[test]
fn a_16_bit_png_holds_ids_or_depths_and_refuses_what_does_not_fit() {
    let folder = Folder::new();
    folder.run(&format!(
        "render {FRONT} --ids i.png --depth d.png --depth-scale 1000"
    ));
    let values = |name| {
        image::open(folder.path(name))
            .unwrap()
            .as_luma16()
            .unwrap()
            .to_vec()
    };
    let (ids, depths) = (values("i.png"), values("d.png"));
    for pixel in 0..80 * 60 {
        let id = expected_id(pixel % 80, pixel / 80);
        assert_eq!(
            (ids[pixel], depths[pixel]),
            (id as u16, [0, 4000, 5000][id])
        );
    }

    for scale in ["14000", "0.01"] {
        let message = folder.fail(
            1,
            &format!("render {FRONT} --depth d.png --depth-scale {scale}"),
        );
        assert!(
            message.contains("d.png") && message.contains("does not fit"),
            "{message}"
        );
        assert_eq!(values("d.png"), depths);
    }
    assert!(
        folder
            .fail(2, &format!("render {FRONT} --depth d.png"))
            .contains("--depth-scale")
    );
    assert!(
        folder
            .fail(2, &format!("render {FRONT} --depth d.npy --depth-scale 1"))
            .contains("end it in .png")
    );
    let many = folder.fail(
        1,
        "render squares.obj --count 40000 --size 200x200 --up 0,0,1 --ids many.png",
    );
    assert!(many.contains("65535"), "{many}");
}

#[test]
fn extrinsics_place_an_opencv_camera() {
    let folder = Folder::new();
    let lens = "squares.obj --size 61x61 --intrinsics 50,50,30,30";
    let (upright, rolled) = (
        [1, 0, 0, 0, -1, 0, 0, 0, -1, 0, 0, 5],
        [-1, 0, 0, 0, 1, 0, 0, 0, -1, 0, 0, 5],
    );
    let option = |numbers: [i32; 12]| {
        format!(
            "--extrinsics {}",
            numbers.map(|number| number.to_string()).join(",")
        )
    };
    // K (R p + t) for p = (2, 1, 0) is (50, 20).
    let hit = &folder.run(&format!("pick {lens} {} --at 50,20", option(upright)))[0]["hits"][0];
    assert_near(&hit["position"], &[2.0, 1.0, 0.0]);

    let line = |numbers| json!({"extrinsics": numbers}).to_string();
    folder.write("views.jsonl", [line(upright), line(rolled)].join("\n"));
    folder.run(&format!(
        "render {lens} --eye 9,9,9 --target 0,0,0 --views views.jsonl --positions {{view}}.npy"
    ));
    assert_near(
        &json!(folder.array::<f32>("1.npy").1[(20 * 61 + 50) * 3..][..3]),
        &[-2.0, -1.0, 0.0],
    );

    let without_lens = folder.fail(2, &format!("pick squares.obj {} --at 0,0", option(upright)));
    assert!(without_lens.contains("--intrinsics"));
    let with_eye = folder.fail(
        2,
        &format!(
            "pick {lens} {} --eye 1,1,1 --target 0,0,0 --at 0,0",
            option(upright)
        ),
    );
    assert!(with_eye.contains("--eye"));
    assert!(
        folder
            .fail(2, &format!("pick {lens} {} --at 0,0", option([2; 12])))
            .contains("rotation")
    );
}

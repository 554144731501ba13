//! The built-in scenes, crowds of the user's own models, and `verify`.

use serde_json::json;

use crate::support::{Folder, names};

#[test]
fn the_gallery_is_the_default_and_all_of_it_can_be_seen() {
    let folder = Folder::new();
    assert_eq!(
        names(&folder.run("pick --at 640,360")[0]["hits"]),
        ["Teapot"]
    );
    let visible =
        folder.run("render --size 480x270 --min-alpha 0.5 --objects -")[0]["objects"].clone();
    // Only the bell jar is too clear to be hit.
    assert_eq!(
        json!(names(&visible).len() + 1),
        folder.run("info --json")[0]["objects"]
    );
    assert!(names(&visible).contains(&"Ruby") && !names(&visible).contains(&"Bell jar"));
}

#[test]
fn demos_and_crowds_have_the_objects_asked_for() {
    let folder = Folder::with_assets();
    for (scene, objects) in [
        ("--demo teapots", 16),
        ("--demo crowd", 50_000),
        ("--demo crowd --count 1", 1),
        ("--count 777 --flock", 778),
        ("fox.md2 --count 10", 10),
        ("squares.obj astronaut.glb --count 10 --flock", 31),
    ] {
        assert_eq!(
            folder.run(&format!("info {scene} --json --strict"))[0]["objects"],
            objects,
            "{scene}"
        );
    }
}

#[test]
fn every_creature_has_its_clips_and_leaves_the_ground_to_jump() {
    let folder = Folder::with_assets();
    for model in [
        "dino.md2",
        "fox.md2",
        "penguin.md2",
        "toadstool.md2",
        "astronaut.glb",
    ] {
        let posed = |clip: &str| {
            folder.run(&format!(
                "info {model} --strict --json --time 0.8 --animation {clip}"
            ))
        };
        let lowest = |clip: &str| posed(clip)[0]["bounds"]["min"][1].as_f64().unwrap();
        assert_eq!(
            names(&posed("idle")[0]["animations"]),
            ["idle", "walk", "run", "jump", "dance"]
        );
        assert!(
            lowest("walk").abs() < 0.01 && lowest("jump") > 0.3,
            "{model}"
        );
    }
}

#[test]
fn a_flock_moves_the_same_way_on_every_run() {
    let folder = Folder::new();
    let ids = |time: u32| {
        folder.run(&format!(
            "render --count 60 --flock --size 128x72 --time {time} --ids ids.npy"
        ));
        folder.read("ids.npy")
    };
    let first = ids(1);
    assert!(first == ids(1) && first != ids(2));
}

#[test]
fn verify_finds_picks_equal_to_the_picture() {
    let folder = Folder::with_assets();
    for scene in [
        "--time 0.7",
        "--count 30 --flock --time 0.5",
        "astronaut.glb --count 4 --time 1 --no-atomics64",
    ] {
        let report = &folder.run(&format!("verify {scene} --size 64x40 --every 16"))[0];
        assert!(report["hits"].as_u64().unwrap() > 2, "{report}");
        for (key, pixels) in [("pick", 160), ("request", 160), ("unculled_frame", 2560)] {
            assert_eq!(
                report[key],
                json!({"pixels": pixels, "different": 0, "first": []}),
                "{scene}"
            );
        }
    }
}

#[test]
fn a_flock_that_is_simulated_in_stages_ends_where_it_would_in_one_go() {
    let folder = Folder::new();
    let scene = "render --count 20 --flock --size 64x48";
    folder.write("views.jsonl", r#"{"time": 12.5}"#);
    folder.run(&format!("{scene} --views views.jsonl --depth once.npy"));
    folder.run(&format!("{scene} --time 12.5 --depth staged.npy"));
    folder.run(&format!("{scene} --time 10 --depth earlier.npy"));
    assert!(folder.read("staged.npy") == folder.read("once.npy"));
    assert!(folder.read("staged.npy") != folder.read("earlier.npy"));
}

//! `verify` on each way to rasterise, with its counters as proof that each cull and each path ran.

use crate::support::*;

/// From within a crowd that reaches far into the distance, under a slanted cut.
const CROWD: &str = "verify --demo crowd --count 8000 --time 0.4 --size 96x54 --every 41 --eye 0,3,60 --target 5,0,0 --section 0.1,1,0,1.5";

#[test]
fn every_cull_and_every_path_runs_and_changes_nothing() {
    let folder = Folder::new();
    let work = |options: &str| folder.run(&format!("{CROWD} {options}")).remove(0)["work"].take();
    let paths = [
        "large_elements_in_compute",
        "fragments_from_hardware",
        "triangles_on_cpu",
    ];
    for (raster, path) in ["compute", "hardware", "cpu"].into_iter().zip(paths) {
        let work = work(&format!("--raster {raster}"));
        for other in paths {
            assert_eq!(
                work[other] != 0,
                other == path,
                "{other} by {raster}: {work}"
            );
        }
        if raster == "cpu" {
            continue;
        }
        assert_ne!(work["small_elements"], 0);
        for level in ["groups_culled", "clusters_culled"] {
            for reason in ["outside", "between_pixels", "occluded", "cut"] {
                assert!(
                    work[level][reason].as_u64().unwrap() > 0,
                    "no {level} as {reason}: {work}"
                );
            }
        }
    }
}

#[test]
fn the_option_turns_culling_off() {
    let folder = Folder::new();
    let command = CROWD.replace("8000", "400").replace("0,3,60", "0,1,12") + " --raster compute";
    for (option, culls) in [("", true), ("--no-frame-culling", false)] {
        let work = folder.run(&format!("{command} {option}")).remove(0)["work"].take();
        let culled = [
            &work["groups_culled"]["outside"],
            &work["clusters_culled"]["occluded"],
        ];
        assert_eq!(culled.map(|count| count != 0), [culls; 2], "{work}");
    }
}

#[test]
fn the_choices_for_hardware_give_the_same_masks_and_nearly_the_same_picture() {
    let folder = Folder::new();
    let render = "render --demo gallery --size 160x90 --validate";
    text(&mut folder.command(&format!("{render} -o software.png --ids software.npy")));
    for command in [
        &format!("{render} -o hardware.png --ids hardware.npy"),
        &format!("{CROWD} --validate"),
    ] {
        text(folder.command(command).env("VKPICK_TUNE_FOR_HARDWARE", "1"));
    }
    assert_eq!(folder.read("hardware.npy"), folder.read("software.npy"));
    // Only the filtering of slanted textures differs.
    let [software, hardware] =
        ["software.png", "hardware.png"].map(|name| folder.picture(name).into_raw());
    let changed = software
        .iter()
        .zip(&hardware)
        .filter(|(a, b)| a.abs_diff(**b) > 8)
        .count();
    assert!(
        software != hardware && changed < software.len() / 50,
        "{changed} values differ"
    );
}

#[test]
fn tiles_that_the_list_has_no_room_for_are_drawn_too() {
    let folder = Folder::new();
    // Each is nearly as large as the image, and nearest along a strip of its own.
    let triangle = |number: i32| {
        let slope = f64::from(number - 600) / 600.0;
        let corner =
            |x: f64, y: f64| format!("v {x} {y} {}\n", slope * x - slope * slope * 2.0 - 9.0);
        [corner(-9.0, -9.0), corner(9.0, -9.0), corner(0.0, 29.0)].concat() + "f -3 -2 -1\n"
    };
    folder.write("stack.obj", (0..1200).map(triangle).collect::<String>());
    let view = "--size 64x48 --eye 0,0,5 --target 0,0,0 --ortho 6 --every 7";
    let work = folder
        .run(&format!("verify stack.obj {view} --raster compute"))
        .remove(0)["work"]
        .take();
    assert!(
        work["tiles_listed"] != 0 && work["tiles_unlisted"] != 0,
        "{work}"
    );
}

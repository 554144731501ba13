//! Resize storms, hidden windows, Wayland, a failing device, and no display at all.

use serde_json::Value;
use tempfile::TempDir;

use crate::desktop::{Desktop, Program, eventually, isolated};
use crate::viewer::{PLATES, VKPICK, Viewer, WALL, show_plates};

fn assert_fails_in_one_line(mut program: Program, words: &str) {
    let (status, errors) = (program.finish().0, program.errors());
    assert!(
        status == Some(1) && errors.lines().count() == 1 && errors.contains(words),
        "{status:?}: {errors}"
    );
}

#[test]
fn a_hundred_resizes_lose_no_click() {
    let mut viewer = Viewer::open(WALL, "--size 900x400");
    viewer.send("key t");
    viewer.until(|frame| frame["corner"][0] == 0);
    for step in 0..100 {
        let (width, height) = (120 + step * 397 % 800, 110 + step * 131 % 300);
        viewer.send(&format!(
            "windowsize {} {width} {height} mousemove 20 70 click --delay 0 1",
            viewer.window
        ));
    }
    for _ in 0..100 {
        viewer.expect_selected(&[1]);
    }
    viewer.resize([1, 1]);
    viewer.resize([950, 333]);
    viewer.check_corner_picks();
    viewer.close();
}

#[test]
fn a_click_is_answered_while_the_window_is_hidden() {
    let mut viewer = Viewer::open(WALL, "--size 900x400");
    viewer.send(&format!(
        "{} click --delay 0 1 windowunmap --sync {}",
        viewer.to([0.0; 3]),
        viewer.window
    ));
    viewer.expect_selected(&[1]);
    viewer.send(&format!("windowmap --sync {}", viewer.window));
    viewer.desktop.focus_window();
    viewer.desktop.screenshot([900, 400], |shot| {
        shot.at(viewer.pixel_of([0.0; 3])) != [0; 3]
    });
    viewer.check_corner_picks();
    viewer.close();
}

/// Faults can be injected only in builds with debug assertions.
#[cfg(debug_assertions)]
mod faults {
    use super::*;
    use crate::viewer::{LEFT, RIGHT};

    fn recovers_with_every_click_answered(fault: &str) {
        let mut viewer = Viewer::open_with(WALL, "--size 700x240", &[("VKPICK_FAULT", fault)]);
        for round in 0.. {
            assert!(round < 40, "{fault} never happened");
            viewer.resize([701 + round, 240]);
            viewer.check_corner_picks();
            if viewer.frame["recoveries"] != 0 {
                break;
            }
        }
        viewer.until_selected(&[1]);
        viewer.check_corner_picks();
        viewer.close();
    }

    #[test]
    fn a_device_lost_at_a_submit_is_replaced() {
        ["submit:1", "submit:12", "submit:13"]
            .into_iter()
            .for_each(recovers_with_every_click_answered);
    }

    #[test]
    fn a_burst_of_toggles_survives_a_lost_device_in_order() {
        let mut viewer =
            Viewer::open_with(PLATES, "--size 700x300", &[("VKPICK_FAULT", "submit:40")]);
        let round = [LEFT, RIGHT]
            .map(|point| viewer.to(point) + " click --delay 0 1 ")
            .concat();
        viewer.send(&format!("keydown shift {} keyup shift", round.repeat(15)));
        for selected in [&[1][..], &[1, 2], &[2], &[]].into_iter().cycle().take(30) {
            viewer.expect_selected(selected);
        }
        viewer.event("frame");
        viewer.until_selected(&[1, 2]);
        assert_eq!(viewer.frame["recoveries"], 1);
        viewer.close();
    }

    #[test]
    fn a_device_lost_at_a_wait_is_replaced() {
        ["wait:1", "wait:12"]
            .into_iter()
            .for_each(recovers_with_every_click_answered);
    }

    #[test]
    fn a_failed_allocation_is_tried_again() {
        ["allocate:2", "allocate:60"]
            .into_iter()
            .for_each(recovers_with_every_click_answered);
    }

    #[test]
    fn a_device_that_keeps_failing_ends_in_one_message() {
        let desktop = Desktop::new();
        for (fault, words) in [
            ("submit:1+", "lost"),
            ("wait:1+", "lost"),
            ("allocate:3+", "memory"),
        ] {
            let mut command = desktop.command(VKPICK);
            show_plates(&mut command, PLATES, "--size 700x240").env("VKPICK_FAULT", fault);
            assert_fails_in_one_line(Program::start(&mut command), words);
        }
    }

    #[test]
    fn one_hang_is_survived() {
        recovers_with_every_click_answered("hang:4");
    }

    #[test]
    fn a_hang_after_each_present_ends_at_the_third_device() {
        let desktop = Desktop::new();
        let options = "--demo crowd --count 4 --size 200x100 --no-ui --validate --print-events";
        let mut program = Program::start(
            desktop
                .command(VKPICK)
                .args(options.split(' '))
                .env("VKPICK_TRACE_FRAMES", "1")
                .env("VKPICK_FAULT", "hang:1+"),
        );
        let recoveries: Vec<_> = program
            .finish()
            .1
            .iter()
            .filter_map(|line| serde_json::from_str::<Value>(line).unwrap()["recoveries"].as_u64())
            .collect();
        assert_eq!(recoveries, [0, 1, 2]);
        assert_fails_in_one_line(program, "lost");
    }

    #[test]
    fn a_frame_whose_acquire_times_out_is_drawn_later() {
        for number in 1..=4 {
            let fault = format!("acquire:{number}");
            let options = "--size 300x200 --no-ui --debug-view";
            let mut viewer = Viewer::open_with(WALL, options, &[("VKPICK_FAULT", &fault)]);
            for width in [400, 500, 600] {
                viewer.resize([width, 200]);
                viewer.desktop.screenshot([width, 200], |shot| {
                    shot.pixels[0] != [0; 3]
                        && shot.pixels.iter().all(|&pixel| pixel == shot.pixels[0])
                });
            }
            assert_eq!(viewer.frame["recoveries"], 0);
            viewer.close();
        }
    }

    #[test]
    fn a_device_that_cannot_make_a_swapchain_gives_way_to_the_next() {
        // Two manifests for one driver make two devices.
        let desktop = Desktop::new();
        let manifest = r#"{"file_format_version": "1.0.0",
            "ICD": {"library_path": "libvulkan_lvp.so", "api_version": "1.3.0"}}"#;
        let manifests = ["a.json", "b.json"].map(|name| desktop.path(name));
        for path in &manifests {
            std::fs::write(path, manifest).unwrap();
        }
        let mut command = desktop.command(VKPICK);
        show_plates(&mut command, WALL, "--size 700x240")
            .env("VK_ICD_FILENAMES", std::env::join_paths(manifests).unwrap());

        let program = Program::start(command.env("VKPICK_FAULT", "swapchain:1+"));
        assert_fails_in_one_line(program, "create the swapchain");

        let mut viewer = Viewer::start(desktop, command.env("VKPICK_FAULT", "swapchain:1"));
        viewer.check_corner_picks();
        let errors = viewer.program.errors();
        assert!(
            errors.starts_with("warning: using") && errors.contains("create the swapchain"),
            "{errors}"
        );
        viewer.close();
    }
}

fn start_weston(folder: &TempDir, more_options: &str) -> Program {
    let options = "--backend=headless-backend.so --use-pixman --socket=weston --no-config --idle-time=0 --debug";
    let mut weston = Program::start(
        isolated("weston", folder)
            .args(options.split(' '))
            .args(more_options.split_whitespace()),
    );
    eventually("Weston's socket", || {
        assert_eq!(weston.status(), None, "{}", weston.errors());
        folder.path().join("weston").exists().then_some(())
    });
    weston
}

#[test]
fn a_covered_window_still_answers_under_wayland() {
    let folder = tempfile::tempdir().unwrap();
    // This shell shows only the newest window.
    let _weston = start_weston(&folder, "--shell=kiosk-shell.so");
    let open = |options| {
        let mut command = isolated(VKPICK, &folder);
        let program = Program::start(
            show_plates(&mut command, PLATES, options).env("WAYLAND_DISPLAY", "weston"),
        );
        while !program.line().contains("ready") {}
        program
    };
    let path = folder.path().join("plates.obj");
    let covered = open("--watch");
    let _cover = open("--no-ui");

    // A headless Weston has no input, so files do the asking. Each complaint also wants a frame, for its notice.
    for round in 1..=6 {
        let index = 9000 + round;
        std::fs::write(&path, format!("v 0 0 0\nf 1 1 {index}\n")).unwrap();
        eventually("the covered viewer to complain", || {
            covered.errors().contains(&index.to_string()).then_some(())
        });
    }

    let shown = covered.lines_so_far().concat();
    assert!(!shown.contains("vertex 9005"), "the window was not covered");
}

#[test]
fn the_default_size_is_in_logical_pixels() {
    let viewer = Viewer::open_with(WALL, "--no-ui", &[("WINIT_X11_SCALE_FACTOR", "1.25")]);
    assert_eq!(viewer.frame["window"], Value::from([1600, 900]));
    viewer.close();
}

#[test]
fn it_starts_and_keeps_drawing_under_wayland() {
    let folder = tempfile::tempdir().unwrap();
    let _weston = start_weston(&folder, "");
    let mut command = isolated(VKPICK, &folder);
    let viewer = Program::start(
        show_plates(&mut command, PLATES, "--size 900x400 --watch --debug-view")
            .env("WAYLAND_DISPLAY", "weston"),
    );
    let events =
        || std::iter::repeat_with(|| serde_json::from_str::<Value>(&viewer.line()).unwrap());
    events().find(|event| event["event"] == "ready");
    std::fs::write(folder.path().join("plates.obj"), crate::viewer::obj(WALL)).unwrap();
    let frame = events().find(|event| event["loads"] == 2).unwrap();
    assert_eq!(frame["window"], Value::from([900, 400]));

    // The wall's one flat colour must reach the compositor's screen.
    let mut engine =
        vkpick::Engine::new(vkpick::formats::load(folder.path().join("plates.obj")).unwrap());
    engine.look_mut().debug_view = true;
    engine.set_size([1, 1]).unwrap();
    let wall = engine.render().unwrap().rgba;
    eventually("the wall to show", || {
        let shots = tempfile::tempdir().unwrap();
        let mut shoot = isolated("weston-screenshooter", &folder);
        assert!(
            shoot
                .current_dir(&shots)
                .env("WAYLAND_DISPLAY", "weston")
                .env_remove("XDG_PICTURES_DIR")
                .status()
                .unwrap()
                .success()
        );
        let shot = image::open(
            shots
                .path()
                .read_dir()
                .unwrap()
                .next()
                .unwrap()
                .unwrap()
                .path(),
        )
        .unwrap()
        .into_rgb8();
        (shot.pixels().filter(|pixel| pixel.0 == wall[..3]).count() > 50_000).then_some(())
    });
    assert_eq!(viewer.errors(), "");
}

#[test]
fn no_display_or_a_missing_file_is_one_sentence() {
    let desktop = Desktop::new();
    assert_fails_in_one_line(
        Program::start(&mut isolated(VKPICK, &desktop.folder)),
        "xvfb-run",
    );
    assert_fails_in_one_line(
        Program::start(desktop.command(VKPICK).arg("missing.glb")),
        "missing.glb",
    );
}

//! Runs under a cap on memory.

use std::process::{Command, Output};

use crate::support::{FRONT, Folder};

fn run_capped(folder: &Folder, mebibytes: u32, arguments: &str) -> Output {
    let script = format!("ulimit -d {} && exec \"$0\" {arguments}", mebibytes * 1024);
    Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_vkpick")])
        .current_dir(folder.path(""))
        // Each thread's stack counts towards the cap.
        .env("RAYON_NUM_THREADS", "2")
        .output()
        .unwrap()
}

#[test]
fn a_model_that_does_not_fit_is_named() {
    const COUNT: usize = 400_000;
    let folder = Folder::new();
    let corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    folder.write(
        "faces.obj",
        corners.to_owned() + &"f 1 2 3 1\n".repeat(COUNT),
    );
    let objects: String = (0..COUNT / 10)
        .map(|name| format!("o {name}\nf 1 2 3\n"))
        .collect();
    folder.write("objects.obj", corners.to_owned() + &objects);
    let header = format!(
        "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nproperty float y\nend_header\n",
        3 * COUNT
    );
    folder.write("points.ply", header + &"1 2\n".repeat(3 * COUNT));
    let facet = "facet vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endfacet\n";
    folder.write(
        "facets.stl",
        format!("solid\n{}endsolid\n", facet.repeat(COUNT / 2)),
    );
    let nodes = "{},".repeat(COUNT / 4);
    folder.write(
        "nodes.gltf",
        format!(r#"{{"asset": {{"version": "2.0"}}, "nodes": [{nodes}{{}}]}}"#),
    );

    for file in [
        "faces.obj",
        "objects.obj",
        "points.ply",
        "facets.stl",
        "nodes.gltf",
    ] {
        let mut caps = (24..400).step_by(16);
        let enough = caps.find(|&cap| {
            let output = run_capped(&folder, cap, &format!("info {file}"));
            let message = String::from_utf8_lossy(&output.stderr);
            let is_refusal = output.status.code() == Some(1)
                && message.contains(file)
                && message.contains("no memory");
            assert!(
                output.status.success() || is_refusal,
                "{file} in {cap} MiB: {message}"
            );
            output.status.success()
        });
        assert!(enough.is_some_and(|cap| cap > 24), "{file}: {enough:?}");
    }
}

#[test]
fn every_step_from_loading_to_a_ray_fits_or_fails_with_a_message() {
    let folder = Folder::new();
    let strip: String = (0..200_000)
        .map(|x| format!("v {x} {} 0\nf -1 -2 -3\n", x % 2))
        .collect();
    folder.write("strip.obj", "v -2 0 0\nv -1 1 0\n".to_owned() + &strip);
    let commands = [
        "pick strip.obj --method ray --at 640,360".to_owned(),
        "pick squares.obj --count 200000 --method sphere --at 640,360".to_owned(),
        format!("bench {FRONT} --method ray --frames 0 --picks 200000"),
    ];
    for command in commands {
        let enough = (24..600).step_by(12).find(|&cap| {
            let output = run_capped(&folder, cap, &command);
            let message = String::from_utf8_lossy(&output.stderr);
            let is_refusal = output.status.code() == Some(1) && message.contains("memory for");
            assert!(
                output.status.success() || is_refusal,
                "{command} in {cap} MiB: {message}"
            );
            output.status.success()
        });
        assert!(enough.is_some_and(|cap| cap > 24), "{command}: {enough:?}");
    }
}

#[test]
fn a_demo_that_does_not_fit_is_a_failure_with_a_message() {
    let folder = Folder::new();
    for demo in ["gallery", "crowd"] {
        let output = run_capped(&folder, 30, &format!("info --demo {demo}"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{message}");
        assert!(
            message.lines().count() == 1 && message.contains("no memory"),
            "{message}"
        );
    }
}

//! No run loses a file, or leaves one that is not what its name says.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::support::{FRONT, Folder};

/// Expects a refusal that names the file, and leaves the folder as it was.
#[track_caller]
fn assert_spared(folder: &Folder, arguments: &str, file: &str) {
    let names = folder.names();
    let contents = folder.read(file);
    let message = folder.fail(2, arguments);
    assert!(message.contains("is an input"), "{message}");
    assert!(folder.read(file) == contents, "{arguments}");
    assert_eq!(folder.names(), names);
}

#[test]
fn no_output_replaces_a_side_file() {
    let folder = Folder::with_assets();
    for image in ["chair.png", "shine.png", "unused 1.png"] {
        folder.write(image, folder.read("fox.png"));
    }
    folder.write(
        "chair.lib",
        "newmtl a\nmap_Kd CHAIR.png\nmap_Ks -s 2 2 shine.png\n",
    );
    folder.write(
        "chair.obj",
        "mtllib chair.lib\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
    );
    let corners = [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    folder.write("sail1.bin", bytemuck::bytes_of(&corners));
    let sail = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "sail1.bin", "byteLength": 36}],
        "images": [{"uri": "unused%201.png"}],
    });
    folder.write("sail.gltf", sail.to_string());
    folder.write("views.jsonl", "{}\n{}\n");
    for (arguments, file) in [
        ("render chair.obj -o chair.png", "chair.png"),
        ("render chair.obj -o shine.png", "shine.png"),
        ("render chair.obj --ids chair.lib", "chair.lib"),
        ("render fox.md2 -o ./fox.png", "fox.png"),
        ("render fox.md2 --count 2 -o fox.png", "fox.png"),
        ("render fox.md2 --skin dino.png -o dino.png", "dino.png"),
        ("render fox.md2 --skin dino.png -o fox.png", "fox.png"),
        ("render sail.gltf --depth sail1.bin", "sail1.bin"),
        (
            "render sail.gltf --views views.jsonl --ids sail{view}.bin",
            "sail1.bin",
        ),
        (
            "render sail.gltf --views views.jsonl --ids {view}/../sail{view}.bin",
            "sail1.bin",
        ),
        (
            "render sail.gltf --views views.jsonl --objects views.jsonl",
            "views.jsonl",
        ),
        ("bench sail.gltf --sweep sail1.bin", "sail1.bin"),
    ] {
        assert_spared(&folder, arguments, file);
    }
    let mut command = folder.command("render sail.gltf -o");
    let message = crate::support::failure(2, command.arg("unused 1.png"));
    assert!(message.contains("is an input"), "{message}");
}

#[test]
fn numbered_outputs_do_not_replace_each_other() {
    let folder = Folder::new();
    folder.write("one.jsonl", "{}\n");
    folder.write("many.jsonl", "{}\n".repeat(11));
    for outputs in [
        "--views one.jsonl --ids x{view}.npy --depth x0.npy",
        "--views one.jsonl --ids {view}/x.npy --depth ./{view}/x.npy",
        "--views many.jsonl --ids x{view}.npy --depth x1{view}.npy",
        "--ids x{view}.npy --depth x0.npy",
    ] {
        let message = folder.fail(2, &format!("render {FRONT} {outputs}"));
        assert!(message.contains("named twice"), "{message}");
    }
    assert_eq!(folder.names(), ["many.jsonl", "one.jsonl", "squares.obj"]);

    // Lines that cannot be checked ahead stop at the first clash, and what was written stays.
    let arguments = format!("render {FRONT} --views - --ids x{{view}}.npy --depth x1{{view}}.npy");
    let lines = std::fs::File::open(folder.path("many.jsonl")).unwrap();
    let message = crate::support::failure(2, folder.command(&arguments).stdin(lines));
    assert!(message.contains("line 11"), "{message}");
    assert_eq!(folder.array::<f32>("x10.npy").1[30 * 80 + 40], 4.0);
}

#[cfg(unix)]
#[test]
fn a_link_counts_as_the_file_that_it_leads_to() {
    let folder = Folder::with_assets();
    std::os::unix::fs::symlink("fox.png", folder.path("link.png")).unwrap();
    assert_spared(&folder, "render fox.md2 -o link.png", "fox.png");
    std::os::unix::fs::symlink("later.npy", folder.path("link.npy")).unwrap();
    let message = folder.fail(2, "render fox.md2 --ids later.npy --depth link.npy");
    assert!(message.contains("named twice"), "{message}");
}

#[test]
fn a_name_that_says_another_format_is_refused() {
    let folder = Folder::new();
    for (arguments, remedy) in [
        ("render squares.obj --depth d.png", ".npy"),
        ("render squares.obj --normals n.EXR", ".npy"),
        ("render squares.obj --ids i.npz", ".npy"),
        ("render squares.obj --objects o.csv", ".json"),
        ("bench squares.obj --sweep chart.png", ".svg"),
    ] {
        let message = folder.fail(2, arguments);
        assert!(message.contains(remedy), "{message}");
    }
    folder.run(&format!(
        "render {FRONT} --ids ids.mask --depth depth --objects list.txt"
    ));
    assert_eq!(
        folder.names(),
        ["depth", "ids.mask", "list.txt", "squares.obj"]
    );
    assert_eq!(folder.array::<u32>("ids.mask").0, [60, 80]);
}

#[test]
fn a_closed_pipe_ends_only_that_stream() {
    let folder = Folder::new();
    folder.write("views.jsonl", "{}\n".repeat(20));
    // Each array is more than a pipe holds, so the reader is gone before the second is written.
    let outputs = "--objects - --normals - --ids b{view}.npy";
    let arguments = format!("render squares.obj --size 128x96 --views views.jsonl {outputs}");
    let mut child = folder
        .command(&arguments)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut reader = BufReader::new(child.stdout.take().unwrap());
    reader.read_until(b'\n', &mut Vec::new()).unwrap();
    drop(reader);
    assert!(child.wait().unwrap().success());
    for view in 0..20 {
        assert_eq!(folder.array::<u32>(&format!("b{view}.npy")).0, [96, 128]);
    }
}

#[cfg(unix)]
mod signals {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, ExitStatus};

    use super::*;

    /// Renders through `launcher`, and sends a signal while a temporary file is there. Checks that whole files are
    /// all that is left, and returns how many views they make.
    fn interrupt(launcher: &[&str], signal: &str, views: usize) -> (ExitStatus, usize) {
        let folder = Folder::new();
        folder.write("views.jsonl", "{\"size\": [1200, 900]}\n".repeat(views));
        let arguments =
            format!("render {FRONT} --views views.jsonl -o {{view}}.png --normals {{view}}.npy");
        let mut child = Command::new(launcher[0])
            .args(&launcher[1..])
            .arg(env!("CARGO_BIN_EXE_vkpick"))
            .args(arguments.split(' '))
            .current_dir(folder.path(""))
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let is_staging = || folder.names().iter().any(|name| name.starts_with('.'));
        while !(folder.path("0.npy").exists() && is_staging()) {
            assert!(
                child.try_wait().unwrap().is_none(),
                "the command ended by itself"
            );
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        let kill = format!("kill -{signal} {}", child.id());
        Command::new("sh").args(["-c", &kill]).status().unwrap();
        let status = child.wait().unwrap();

        let mut written = folder.names();
        written.retain(|name| name != "views.jsonl" && name != "squares.obj");
        for name in &written {
            let number = name.split('.').next().unwrap();
            let normals = folder.array::<f32>(&format!("{number}.npy")).1;
            assert_eq!(normals.len(), 1200 * 900 * 3);
            let picture = folder.picture(&format!("{number}.png"));
            assert_eq!(picture.dimensions(), (1200, 900));
        }
        (status, written.len() / 2)
    }

    #[test]
    fn a_signal_in_the_middle_of_a_file_leaves_only_whole_ones() {
        assert_eq!(interrupt(&["env"], "TERM", 200).0.signal(), Some(15));
    }

    /// The tests may themselves run under `nohup`, which only GNU's `env` can undo.
    #[cfg(target_os = "linux")]
    #[test]
    fn so_does_a_closed_terminal() {
        let (status, _) = interrupt(&["env", "--default-signal=HUP"], "HUP", 200);
        assert_eq!(status.signal(), Some(1));
    }

    #[test]
    fn a_run_under_nohup_outlives_its_terminal() {
        let (status, views) = interrupt(&["nohup"], "HUP", 4);
        assert_eq!((status.code(), views), (Some(0), 4));
    }
}

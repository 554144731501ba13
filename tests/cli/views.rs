//! `render --views`.

use crate::support::{FRONT, Folder};

#[test]
fn each_view_equals_a_run_of_its_own() {
    let folder = Folder::with_assets();
    let views = [
        (
            r#"{"time": 0.35, "animation": "jump", "fov": 30}"#,
            "--time 0.35 --animation jump --fov 30",
        ),
        ("", ""),
        (
            r#"{"eye": [3, 1, 0], "target": [0, 0.6, 0], "ortho": 2}"#,
            "--eye 3,1,0 --target 0,0.6,0 --ortho 2",
        ),
        (
            r#"{"animation": 1, "time": 2, "section": [0, 1, 0, 0.7]}"#,
            "--animation 1 --time 2 --section 0,1,0,0.7 --fov 60",
        ),
        ("{}", "--fov 60"),
    ];
    folder.write(
        "views.jsonl",
        format!("\u{feff}{}", views.map(|view| view.0).join("\r\n")),
    );
    folder.run("render fox.md2 --size 64x48 --fov 60 --views views.jsonl --depth {view}/depth.npy");
    assert!(!folder.path("1").exists());
    for (number, (_, options)) in views
        .into_iter()
        .enumerate()
        .filter(|(_, view)| !view.0.is_empty())
    {
        folder.run(&format!(
            "render fox.md2 --size 64x48 --depth alone.npy {options}"
        ));
        assert!(
            folder
                .array::<f32>("alone.npy")
                .1
                .iter()
                .any(|depth| depth.is_finite())
        );
        assert!(
            folder.read("alone.npy") == folder.read(&format!("{number}/depth.npy")),
            "view {number}"
        );
    }
}

#[test]
fn a_mistake_is_named_by_its_line_before_anything_is_written() {
    let folder = Folder::new();
    for (line, cause) in [
        (r#"{"eyes": [0, 0, 1]}"#, "eyes"),
        (r#"{"eye": [0, 0, 1]}"#, "target"),
        (r#"{"fov": 180}"#, "field of view"),
        (r#"{"camera": 2}"#, "no camera 2"),
        (r#"{"animation": "walk"}"#, "walk"),
        ("[]", "JSON object"),
    ] {
        folder.write("views.jsonl", format!("{{}}\n\n{line}\n"));
        let message = folder.fail(1, "render squares.obj --views views.jsonl --ids {view}.npy");
        assert!(
            message.contains("views.jsonl, line 3") && message.contains(cause),
            "{message}"
        );
    }
    folder.write("views.jsonl", "{}\n{}\n");
    assert!(
        folder
            .fail(2, "render squares.obj --views views.jsonl --ids same.npy")
            .contains("{view}")
    );
    assert_eq!(folder.names(), ["squares.obj", "views.jsonl"]);
}

#[cfg(unix)]
#[test]
fn an_interrupt_in_the_middle_of_a_file_leaves_only_whole_ones() {
    use std::os::unix::process::ExitStatusExt;

    let folder = Folder::new();
    folder.write("views.jsonl", "{\"size\": [1200, 900]}\n".repeat(200));
    let arguments = format!(
        "render {FRONT} --views views.jsonl -o {{view}}.png --normals {{view}}.npy --validate"
    );
    let mut child = folder.command(&arguments).spawn().unwrap();
    while !(folder.path("0.npy").exists()
        && folder.names().iter().any(|name| name.starts_with('.')))
    {
        assert!(
            child.try_wait().unwrap().is_none(),
            "the command ended by itself"
        );
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    std::process::Command::new("sh")
        .args(["-c", &format!("kill -TERM {}", child.id())])
        .status()
        .unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(15));
    for name in folder
        .names()
        .iter()
        .filter(|name| !["views.jsonl", "squares.obj"].contains(&name.as_str()))
    {
        let number = name.split('.').next().unwrap();
        assert_eq!(
            folder.array::<f32>(&format!("{number}.npy")).1.len(),
            1200 * 900 * 3
        );
        assert_eq!(
            folder.picture(&format!("{number}.png")).dimensions(),
            (1200, 900)
        );
    }
}

//! `render --views`.

use crate::support::Folder;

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

#[test]
fn keep_going_answers_a_bad_view_and_draws_the_rest() {
    let folder = Folder::new();
    folder.write("views.jsonl", "{}\n{\"camera\": 2}\noops\n{}\n");
    for source in ["views.jsonl", "-"] {
        let arguments = format!(
            "render squares.obj --size 8x8 --views {source} --keep-going --objects - --ids {{view}}.npy"
        );
        let lines = std::fs::File::open(folder.path("views.jsonl")).unwrap();
        let output = folder.command(&arguments).stdin(lines).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        let answers =
            serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
        let bad: Vec<_> = answers
            .map(|answer| answer.unwrap()["line"].as_u64())
            .collect();
        assert_eq!(bad, [None, Some(2), Some(3), None]);
        assert_eq!(
            folder.names(),
            ["0.npy", "3.npy", "squares.obj", "views.jsonl"]
        );
    }
}

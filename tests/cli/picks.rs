//! `pick` and `select`, and the camera options.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{FRONT, Folder, assert_near, json_lines, names};

#[test]
fn a_hit_has_every_field_and_a_miss_is_an_empty_list() {
    let lines = Folder::new().run(&format!(
        "pick {FRONT} --at 47,35 --at 0,0 --at -5,3 --at=99999999999,1"
    ));
    let hit = &lines[0]["hits"][0];
    let keys: Vec<_> = hit
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect();
    assert_eq!(
        keys.join(" "),
        "id name node instance label file primitive triangle face barycentric position normal uv distance \
         element vertices cap snap"
    );
    assert_eq!(
        [&hit["id"], &hit["name"], &hit["face"], &hit["uv"]],
        [&json!(1), &json!("near"), &json!(0), &Value::Null]
    );
    assert_near(&hit["position"], &[0.75, -0.55, 1.0]);
    assert_near(&hit["normal"], &[0.0, 0.0, 1.0]);
    assert_eq!(
        lines[1..],
        [[0_i64, 0], [-5, 3], [99_999_999_999, 1]].map(|at| json!({"at": at, "hits": []}))
    );
}

#[test]
fn every_gpu_method_finds_the_same_point() {
    let folder = Folder::new();
    for options in [
        "ssbo --no-atomics64",
        "ssbo-full",
        "mrt --no-frame-culling",
        "color",
        "color --dominant 2",
    ] {
        let lines = folder.run(&format!("pick {FRONT} --at 15,15 --method {options}"));
        assert_eq!(names(&lines[0]["hits"]), ["far"], "{options}");
        assert_near(&lines[0]["hits"][0]["position"], &[-2.45, 1.45, 0.0]);
    }
}

#[test]
fn the_cpu_methods_need_no_driver() {
    let folder = Folder::new();
    for method in ["ray", "sphere", "box", "capsule"] {
        let lines = json_lines(
            &mut folder.without_driver(&format!("pick {FRONT} --at 15,30 --method {method}")),
        );
        assert_eq!(names(&lines[0]["hits"]), ["far"], "{method}");
    }
}

#[test]
fn all_radius_and_sections_change_what_is_found() {
    let folder = Folder::new();
    let hits = |options: &str| folder.run(&format!("pick {FRONT} {options}"))[0]["hits"].clone();
    assert_eq!(names(&hits("--at 40,30 --all")), ["near", "far"]);
    let nearby = hits("--at 27,30 --radius 3");
    assert_eq!(names(&nearby), ["far", "near"]);
    assert_near(&nearby[1]["pixel_distance"], &[3.0]);
    assert_eq!(names(&hits("--at 40,30 --section 0,0,1,0.5")), ["far"]);
    assert_eq!(
        hits("--at 40,30 --section 0,0,1,0.5 --section -1,0,0,-2"),
        json!([])
    );
}

#[test]
fn regions_find_visible_hidden_or_enclosed_objects() {
    let folder = Folder::new();
    for (options, expected) in [
        ("--rect 45,35,35,25", &["near"][..]),
        ("--rect 45,35,35,25 --through", &["near", "far"]),
        ("--circle 40,30,18 --enclosed", &["near"]),
        ("--lasso -9,-9,25,12,12,25", &["far"]),
        ("--rect -9,-9,-1,-1", &[]),
    ] {
        assert_eq!(
            names(&folder.run(&format!("select {FRONT} {options}"))[0]["objects"]),
            expected,
            "{options}"
        );
    }
}

#[test]
fn camera_options_aim_where_they_say() {
    let folder = Folder::new();
    let position = |options: &str| {
        let lines = folder.run(&format!(
            "pick squares.obj --size 101x101 --method ray {options}"
        ));
        lines[0]["hits"][0]["position"].clone()
    };
    assert_near(
        &position("--eye -2,-1,-5 --target=-2,-1,0 --at 50,50"),
        &[-2.0, -1.0, 0.0],
    );
    assert_near(
        &position("--eye 0,0,2.01 --target 0,0,0 --fov 90 --at 75,50"),
        &[0.5, 0.0, 1.0],
    );
    assert_near(
        &position("--eye 0,0,2.01 --target 0,0,0 --fov 90 --up -1,0,0 --at 75,50"),
        &[0.0, 0.5, 1.0],
    );
    assert_near(
        &position("--eye 0,0,5 --target 0,0,0 --intrinsics 40,80,10,20 --at 15,10"),
        &[0.5, 0.5, 1.0],
    );
}

#[test]
fn standard_input_is_answered_before_the_next_line_is_sent() {
    let folder = Folder::new();
    let mut command = folder.command(&format!("pick {FRONT} --pixels - --validate"));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut answers) = (
        child.stdin.take().unwrap(),
        BufReader::new(child.stdout.take().unwrap()).lines(),
    );
    // Neither a blank line nor the start of the next pixel may hold an answer back.
    for (sent, name) in [
        ("40,30\n\n", "near"),
        ("15,15\n4", "far"),
        ("0,30\n", "near"),
    ] {
        input.write_all(sent.as_bytes()).unwrap();
        let answer: Value = serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap();
        assert_eq!(names(&answer["hits"]), [name]);
    }
    drop(input);
    assert!(child.wait().unwrap().success() && answers.next().is_none());
}

#[test]
fn a_pixel_file_may_come_from_any_system() {
    let folder = Folder::new();
    folder.write("pixels.txt", "\u{feff}40,30\r\n\r\n 15 , 15 \r\n1,1");
    let lines = folder.run(&format!("pick {FRONT} --pixels pixels.txt --method ray"));
    assert_eq!(
        lines
            .iter()
            .map(|line| line["at"].clone())
            .collect::<Value>(),
        json!([[40, 30], [15, 15], [1, 1]])
    );
}

#[test]
fn a_bad_line_is_named_after_those_before_it_are_answered() {
    let folder = Folder::new();
    folder.write("pixels.txt", "40,30\n\n4.5,6\n1,1\n");
    let output = folder
        .command(&format!("pick {FRONT} --pixels pixels.txt --method ray"))
        .output()
        .unwrap();
    assert_eq!(
        (output.status.code(), output.stdout.lines().count()),
        (Some(1), 1)
    );
    assert!(String::from_utf8_lossy(&output.stderr).contains("pixels.txt, line 3"));
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = Folder::new();
    for arguments in [
        "pick squares.obj --at 1,1 --method ray",
        "info squares.obj",
        "completions bash",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(arguments).stdout(writer).output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{arguments}: {output:?}"
        );
    }
}

#[test]
fn pixel_lists_are_read_as_people_save_them() {
    let folder = Folder::new();
    let utf16 = "\u{feff}40,30\r\n15,15\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    let texts = [
        "x,y\n40,30\n15,15",
        "40\t30\r15\t\t15\r",
        "\"pixel x\";\"pixel y\"\n\"40\";\"30\"\n\n15; 15\n",
        "# x y\n4.000000000000000000e+01 3.000000000000000000e+01\n15.0  15\n",
    ];
    for file in texts.map(Vec::from).into_iter().chain([utf16.collect()]) {
        folder.write("pixels.csv", file);
        let lines = folder.run(&format!("pick {FRONT} --pixels pixels.csv --method ray"));
        let pixels: Value = lines.iter().map(|line| line["at"].clone()).collect();
        assert_eq!(pixels, json!([[40, 30], [15, 15]]));
    }
    for (text, cause) in [
        ("y,x\n1,2\n", "X must come first"),
        ("1,5;2,5", "whole pixels"),
        ("nan,nan", "whole pixels"),
        ("1\0,\x002\0", "UTF-16 without a byte-order mark"),
    ] {
        folder.write("pixels.csv", text);
        let message = folder.fail(1, "pick squares.obj --pixels pixels.csv --method ray");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn keep_going_answers_each_bad_line_in_its_place() {
    let folder = Folder::new();
    folder.write(
        "pixels.txt",
        format!("40,30\r\nx,y\r\n{}\r\n15,15\r\n", "1".repeat(200_000)),
    );
    let arguments = format!("pick {FRONT} --pixels pixels.txt --method ray --keep-going");
    let output = folder.command(&arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let parse = |line: std::io::Result<String>| serde_json::from_str(&line.unwrap()).unwrap();
    let lines: Vec<Value> = output.stdout.lines().map(parse).collect();
    let [first, bad, long, last] = &lines[..] else {
        panic!("{lines:?}");
    };
    assert_eq!(
        [names(&first["hits"]), names(&last["hits"])],
        [["near"], ["far"]]
    );
    assert_eq!([&bad["line"], &long["line"]], [2, 3]);
    assert!(bad["error"].as_str().unwrap().contains("whole pixels"));
    assert!(long["error"].as_str().unwrap().contains("longer than"));
}

#[test]
fn deep_answers_come_whole_and_in_order_over_several_batches() {
    let folder = Folder::new();
    let specks: String = (0..5000)
        .map(|number| format!("o {number}\nf 1 2 3\n"))
        .collect();
    folder.write("specks.obj", format!("v 9 9 0\nv 9 8 0\nv 8 9 0\n{specks}"));
    folder.write("pixels.txt", "40,30\n15,15\n1,1\n".repeat(100));
    let lines = folder.run(&format!(
        "pick {FRONT} specks.obj --pixels pixels.txt --all --method ray"
    ));
    let depths: Vec<_> = lines
        .iter()
        .map(|line| names(&line["hits"]).len())
        .collect();
    assert_eq!(depths, [2, 1, 0].repeat(100));
}

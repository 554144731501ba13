//! Wrong usage, bad files and missing drivers, and the commands that describe rather than pick.

use serde_json::json;

use crate::support::{Folder, failure, json_lines, text};

#[test]
fn wrong_usage_exits_with_2_before_any_file_is_read() {
    let folder = Folder::new();
    for (arguments, cause) in [
        ("pick absent.obj", "--at"),
        ("pick absent.obj --at 1", "2 whole numbers"),
        ("pick absent.obj --at 1,1 --pixels -", "--pixels"),
        ("pick absent.obj --at 1,1 --all --radius 2", "choose one"),
        (
            "pick absent.obj --at 1,1 --all --method mrt",
            "nearest surface",
        ),
        ("pick absent.obj --at 1,1 --radius -1", "radius"),
        ("pick absent.obj --at 1,1 --pick-scale 0.5", "color"),
        (
            "pick absent.obj --at 1,1 --count 9 --flock --method ray",
            "GPU",
        ),
        ("select absent.obj --lasso 1,1,2,2", "three points"),
        (
            "select absent.obj --rect 0,0,1,1 --circle 1,1,1",
            "--circle",
        ),
        ("render absent.obj", "--ids"),
        ("render absent.obj -o x.jpg", "PNG"),
        ("render absent.obj --ids x.npy --depth ./x.npy", "twice"),
        ("render squares.obj --ids squares.obj", "twice"),
        ("info absent.obj --demo crowd", "--demo"),
        ("info absent.obj --flock", "--count"),
        ("info --demo gallery --count 3", "--count"),
        ("info --demo crowd --count 0", "--count"),
        ("info absent.obj --size 0x5", "from 1 to"),
        ("info absent.obj --eye 1,1,1", "--target"),
        ("info absent.obj --eye 1,1,1 --target 1,1,1", "differ"),
        ("info absent.obj --eye 1,1,nan --target 0,0,0", "finite"),
        ("info absent.obj --fov 40 --ortho 2", "choose one"),
        ("info absent.obj --section 0,0,0,1", "normal"),
        ("info absent.obj --min-alpha 2", "0 to 1"),
        ("info absent.obj --encoding klingon", "gbk"),
        ("bench --demo gallery --sweep x.svg", "crowd"),
        ("absent.obj --fov 0", "field of view"),
    ] {
        let message = folder.fail(2, arguments);
        assert!(message.contains(cause), "{arguments}: {message}");
    }
}

#[test]
fn a_failure_is_one_line_that_names_its_cause() {
    let folder = Folder::with_assets();
    folder.write("short.md2", &folder.read("fox.md2")[..5000]);
    for (arguments, causes) in [
        ("info absent.glb", &["absent.glb"][..]),
        ("info short.md2", &["short.md2"]),
        (
            "info fox.md2 --time 1 --animation fly",
            &["fox.md2", "fly", "walk", "jump"],
        ),
        ("info astronaut.glb --scene 4", &["astronaut.glb", "4"]),
        (
            "pick squares.obj --at 1,1 --camera 0",
            &["squares.obj", "no camera 0"],
        ),
        ("pick squares.obj --pixels absent.txt", &["absent.txt"]),
        ("pick squares.obj --at 1,1 --device abacus", &["abacus"]),
        ("info squares.obj --count 16000000", &["32000000"]),
    ] {
        let message = folder.fail(1, arguments);
        assert!(
            message.lines().count() == 1 && causes.iter().all(|cause| message.contains(cause)),
            "{message}"
        );
    }
}

#[test]
fn without_a_driver_the_remedy_is_given() {
    let folder = Folder::new();
    for arguments in [
        "pick squares.obj --at 1,1",
        "render squares.obj -o x.png",
        "devices",
        "bench squares.obj",
    ] {
        let message = failure(1, &mut folder.without_driver(arguments));
        assert!(
            message.lines().count() == 1 && message.contains("driver"),
            "{message}"
        );
    }
}

#[test]
fn info_describes_a_file_without_a_driver() {
    let folder = Folder::new();
    let info = &json_lines(&mut folder.without_driver("info squares.obj --json"))[0];
    assert_eq!(
        [&info["objects"], &info["triangles"], &info["warnings"]],
        [&json!(2), &json!(4), &json!([])]
    );
    assert_eq!(
        info["bounds"],
        json!({"min": [-3.0, -2.0, 0.0], "max": [3.0, 2.0, 1.0]})
    );
    assert!(
        text(&mut folder.without_driver("info squares.obj squares.obj"))
            .starts_with("objects       4\n")
    );
}

#[test]
fn a_missing_skin_is_a_warning_unless_strict_or_replaced() {
    let folder = Folder::with_assets();
    std::fs::rename(folder.path("fox.png"), folder.path("coat.png")).unwrap();
    let output = folder.command("info fox.md2 --json").output().unwrap();
    let names_it = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains("fox.png");
    assert!(output.status.success() && names_it(&output.stdout) && names_it(&output.stderr));
    assert!(folder.fail(1, "info fox.md2 --strict").contains("fox.png"));
    assert_eq!(
        folder.run("info fox.md2 --strict --skin coat.png --json")[0]["textures"],
        1
    );
}

#[test]
fn an_assumed_code_page_is_a_note_that_names_the_option() {
    let folder = Folder::new();
    folder.write(
        "old.obj",
        b"o \xD1\xF2\xEE\xEB\nv -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n",
    );
    for (option, name, notes) in [("", "Ñòîë", 1), ("--encoding windows-1251", "Стол", 0)] {
        let arguments = format!("pick old.obj --at 640,360 --method ray --strict {option}");
        let output = folder.command(&arguments).output().unwrap();
        assert!(String::from_utf8(output.stdout).unwrap().contains(name));
        let said = String::from_utf8(output.stderr).unwrap();
        let is_note = |line: &&str| line.starts_with("note: ") && line.contains("--encoding");
        assert_eq!(said.lines().filter(is_note).count(), notes, "{said}");
    }
}

#[test]
fn names_from_files_cannot_command_the_terminal() {
    let folder = Folder::new();
    folder.write(
        "odd.obj",
        "mtllib a\x1b[2Jb.mtl\no x\x1b[2J\u{9b}y\nv -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n",
    );
    for arguments in ["info odd.obj", "pick odd.obj --at 640,360 --method ray"] {
        let output = folder.command(arguments).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            printed.contains("[2J") && !printed.contains(['\x1b', '\u{9b}']),
            "{printed:?}"
        );
    }
}

#[test]
fn a_listed_device_can_be_chosen_by_its_number() {
    let folder = Folder::new();
    let listed = json_lines(&mut folder.command("devices --json"))[0]["devices"].clone();
    let usable = listed
        .as_array()
        .unwrap()
        .iter()
        .find(|device| device["lacks"] == json!([]))
        .unwrap();
    assert!(text(&mut folder.command("devices")).contains(usable["name"].as_str().unwrap()));
    let report = folder.run(&format!(
        "verify squares.obj --size 8x8 --device {}",
        usable["index"]
    ));
    assert_eq!(report[0]["device"], usable["name"]);
}

#[test]
fn completions_know_the_commands_and_their_values() {
    let script = text(&mut Folder::new().command("completions bash"));
    assert!(
        ["select", "--intrinsics", "ssbo-full", "teapots"]
            .iter()
            .all(|word| script.contains(word))
    );
}

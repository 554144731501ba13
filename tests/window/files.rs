//! What the viewer reads and writes while it runs.

use serde_json::{Value, json};

use crate::desktop::{Desktop, Program};
use crate::inspector::OPTIONS;
use crate::viewer::{LEFT, NOTHING, PLATES, RIGHT, VKPICK, Viewer, mentions, obj};

pub fn has_notice(frame: &Value, text: &str) -> bool {
    frame["notice"]
        .as_str()
        .is_some_and(|notice| notice.contains(text))
}

/// With no session bus and no zenity there is no file dialog, so the viewer prompts for paths itself.
pub fn open_without_dialogs() -> Viewer {
    Viewer::open_with(PLATES, OPTIONS, &[("PATH", "")])
}

/// Presses a key, and types over what its prompt suggests.
pub fn fill_prompt(viewer: &mut Viewer, key: &str, text: &str) {
    viewer.send(&format!("key {key}"));
    viewer.until(|frame| frame["prompt"].is_string());
    viewer.type_text(text);
    viewer.send("key Return");
}

pub fn answer_prompt(viewer: &mut Viewer, key: &str, text: &str) {
    fill_prompt(viewer, key, text);
    viewer.until(|frame| frame["prompt"].is_null());
}

/// The prompt stays as it was typed, with the reason, until Escape closes it.
pub fn expect_refusal(viewer: &mut Viewer, key: &str, path: &str, reason: &str) {
    fill_prompt(viewer, key, path);
    viewer.until(|frame| mentions(frame, reason));
    assert_eq!(viewer.frame["prompt"], path);
    viewer.send("key Escape");
    viewer.until(|frame| frame["prompt"].is_null());
}

#[test]
fn a_watched_file_reloads_under_the_same_camera_and_a_broken_one_changes_nothing() {
    let mut viewer = Viewer::open(PLATES, &format!("{OPTIONS} --watch"));
    viewer.drag(3, &[LEFT, [-0.5, 0.5, 0.0]]);
    viewer.click([2.5, 0.5, 0.0]);
    viewer.expect_selected(&[2]);
    viewer.event("frame");
    let view = viewer.view();

    let (file, draft) = (
        viewer.desktop.path("plates.obj"),
        viewer.desktop.path("draft"),
    );
    std::fs::write(&draft, obj(PLATES) + &obj(&[("new", NOTHING, [0.5, 0.5])])).unwrap();
    std::fs::rename(draft, &file).unwrap();
    viewer.until(|frame| frame["loads"] == 2);
    assert_eq!(
        (viewer.view(), &viewer.frame["selected"]),
        (view, &json!([2]))
    );
    viewer.click(NOTHING);
    assert_eq!(viewer.expect_selected(&[4])["name"], "new");

    std::fs::write(file, "v 0 0 0\nf 1 2 3\n").unwrap();
    viewer.until(|frame| has_notice(frame, "plates.obj"));
    viewer.click(LEFT);
    viewer.expect_selected(&[1]);
    viewer.close();
}

#[test]
fn another_file_opens_framed_and_a_missing_one_is_named() {
    let mut viewer = open_without_dialogs();
    expect_refusal(
        &mut viewer,
        "ctrl+o",
        "missing.glb",
        "cannot open missing.glb",
    );
    // A load's error goes as soon as the user does something else.
    viewer.write("broken.obj", "v 0 0 0\nf 1 2 3\n");
    answer_prompt(&mut viewer, "ctrl+o", "broken.obj");
    viewer.until(|frame| has_notice(frame, "broken.obj"));
    viewer.click(LEFT);
    viewer.expect_selected(&[1]);
    viewer.until(|frame| frame["notice"].is_null());
    let far_away = [900.0, 0.0, 0.0];
    std::fs::write(
        viewer.desktop.path("far.obj"),
        obj(&[("far", far_away, [1.0, 1.0])]),
    )
    .unwrap();
    answer_prompt(&mut viewer, "ctrl+o", "far.obj");
    viewer.until(|frame| frame["loads"] == 2);
    viewer.click(far_away);
    assert_eq!(viewer.expect_selected(&[1])["name"], "far");
    viewer.close();
}

#[test]
fn the_selection_and_screenshots_are_saved_and_no_screenshot_replaces_another() {
    let mut viewer = open_without_dialogs();
    viewer.click(RIGHT);
    viewer.expect_selected(&[2]);
    let mut export = |name| {
        answer_prompt(&mut viewer, "ctrl+e", name);
        std::fs::read_to_string(viewer.desktop.path(name)).unwrap()
    };
    assert_eq!(
        export("picked.csv"),
        "\u{feff}id,name,node,instance,label,file\r\n2,\"right\",,,\"right\",\"plates.obj\"\r\n"
    );
    let listed: Value = serde_json::from_str(&export("picked.json")).unwrap();
    assert_eq!(
        listed,
        json!({ "objects": [{
            "id": 2, "name": "right", "node": null, "instance": null, "label": "right", "file": "plates.obj",
        }] })
    );

    std::fs::write(viewer.desktop.path("vkpick-1.png"), "taken").unwrap();
    viewer.send("key F12");
    viewer.until(|frame| has_notice(frame, "vkpick-2.png"));
    let size = image::image_dimensions(viewer.desktop.path("vkpick-2.png")).unwrap();
    assert_eq!(<[u32; 2]>::from(size), viewer.view().size());
    viewer.close();
}

#[test]
fn an_export_replaces_no_part_of_the_model_and_is_what_its_name_says() {
    let mut viewer = open_without_dialogs();
    let model = format!("mtllib looks\n{}", obj(PLATES));
    std::fs::write(viewer.desktop.path("dressed.obj"), model).unwrap();
    std::fs::write(viewer.desktop.path("looks"), "newmtl a\n").unwrap();
    answer_prompt(&mut viewer, "ctrl+o", "dressed.obj");
    viewer.until(|frame| frame["loads"] == 2);
    viewer.click(RIGHT);
    viewer.expect_selected(&[2]);
    // The prompt takes Return only for a path that it finds no file at, hence the detour.
    for (name, reason) in [
        ("new/../looks", "is an input"),
        ("part.stl", "would hold JSON"),
    ] {
        expect_refusal(&mut viewer, "ctrl+e", name, reason);
    }
    assert_eq!(
        std::fs::read(viewer.desktop.path("looks")).unwrap(),
        b"newmtl a\n"
    );
    assert!(!viewer.desktop.path("part.stl").exists());
    viewer.close();
}

#[test]
fn the_copied_command_reproduces_a_pick_and_the_picture_with_what_is_hidden() {
    let mut viewer = open_without_dialogs();
    viewer.drag(1, &[LEFT, [-1.0, 0.5, 0.0]]);
    viewer.click(RIGHT);
    viewer.expect_selected(&[2]);
    viewer.send(&format!(
        "key h x {} click --delay 0 1 key ctrl+shift+c ctrl+o",
        viewer.to([-1.3, 0.0, 0.0])
    ));
    let (clicked, corner) = (
        viewer.pixel_of([-1.3, 0.0, 0.0]),
        viewer.in_window(Default::default()),
    );
    let mut hit = viewer.expect_selected(&[3]);
    // The command names the file in full, to work from any folder.
    hit["file"] = json!(viewer.desktop.path("plates.obj").canonicalize().unwrap());
    viewer.until(|frame| frame["prompt"] == "");
    viewer.send("key ctrl+v");
    viewer.until(|frame| frame["prompt"] != "");
    let copied = viewer.frame["prompt"]
        .as_str()
        .unwrap()
        .strip_prefix("vkpick ")
        .unwrap()
        .to_owned();
    let line = format!(
        "'{VKPICK}' pick {copied} --at {},{}",
        clicked.x - corner.x,
        clicked.y - corner.y
    );
    let answer = Program::start(viewer.desktop.command("sh").args(["-c", &line])).line();
    assert_eq!(
        serde_json::from_str::<Value>(&answer).unwrap()["hits"],
        json!([hit])
    );
    let view = viewer.view();
    let mut again = Viewer::launch(viewer.close(), &copied);
    again.until(|frame| frame["size"] == json!(view.size()));
    assert_eq!((again.view(), &again.frame["hidden"]), (view, &json!(1)));
    again.close();
}

#[test]
fn an_animation_starts_at_the_time_given_and_steps_and_plays() {
    let desktop = Desktop::new();
    let mut command = desktop.command(VKPICK);
    command.args(
        "--demo crowd --count 3 --time 1 --size 640x300 --validate --print-events".split(' '),
    );
    let mut viewer = Viewer::start(desktop, command.env("VKPICK_TRACE_FRAMES", "1"));
    let time = |frame: &Value| {
        let mut args = frame["view"].as_array().unwrap().iter();
        args.find_map(|arg| arg.as_str()?.strip_prefix("--time=")?.parse::<f64>().ok())
            .unwrap()
    };
    assert_eq!(time(&viewer.frame), 1.0);
    viewer.send("key Right Right Right");
    viewer.until(|frame| (time(frame) - 1.1).abs() < 1e-9);
    viewer.send("key space");
    viewer.until(|frame| time(frame) > 1.3);
    viewer.send("key space Down");
    viewer.until(|frame| time(frame) == 0.0 && frame["view"].to_string().contains("--animation="));
    viewer.close();
}

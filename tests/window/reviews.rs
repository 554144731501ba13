//! Saving a review, handing it on, and not losing it.

use serde_json::{Value, json};

use crate::desktop::{Desktop, Program};
use crate::files::{answer_prompt, expect_refusal, fill_prompt, has_notice, open_without_dialogs};
use crate::moving::move_by_gizmo;
use crate::viewer::{LEFT, NOTHING, PLATES, RIGHT, VKPICK, Viewer, mentions, obj, shows};

const AWAY: &str = "mousemove 1700 900";

/// The screenshot, the parts list, the measurements and the scene, as files whose names start with `tag`.
fn handed_on(viewer: &mut Viewer, tag: &str, screenshot: &str) -> [Vec<u8>; 4] {
    viewer.send(AWAY);
    viewer.until(|frame| frame["hovered"].is_null());
    viewer.send("key F12");
    viewer.until(|frame| has_notice(frame, screenshot));
    let [parts, measurements, scene] = [
        ("ctrl+p", "parts.csv"),
        ("ctrl+shift+e", "measured.csv"),
        ("ctrl+g", "scene.glb"),
    ]
    .map(|(key, name)| {
        answer_prompt(viewer, key, &format!("{tag}-{name}"));
        viewer.read(&format!("{tag}-{name}"))
    });
    [viewer.read(screenshot), parts, measurements, scene]
}

fn mask(desktop: &Desktop, arguments: &str) -> Vec<u32> {
    let mut command = desktop.command(VKPICK);
    let mut program = Program::start(
        command.args(format!("render {arguments} --ids ids.npy --validate").split(' ')),
    );
    assert_eq!(program.finish().0, Some(0), "{}", program.errors());
    let bytes = std::fs::read(desktop.path("ids.npy")).unwrap();
    npyz::NpyFile::new(&bytes[..]).unwrap().into_vec().unwrap()
}

#[test]
fn a_review_that_is_moved_to_another_folder_gives_the_same_picture_masks_and_lists() {
    let desktop = Desktop::new();
    std::fs::create_dir_all(desktop.path("here/models")).unwrap();
    std::fs::write(desktop.path("here/models/plates.obj"), obj(PLATES)).unwrap();
    let mut viewer = Viewer::launch(
        desktop,
        "here/models/plates.obj --size 1000x480 --eye 0,0,10 --target 0,0,0 --section 0,1,0,0.8",
    );
    viewer.send("key m");
    viewer.click([0.8, -0.95, 0.0]);
    viewer.click([2.2, -0.95, 0.0]);
    viewer.send("key Escape shift+n");
    viewer.click([1.5, -0.5, 0.0]);
    answer_prompt(&mut viewer, "Shift_L", "=scratched here");
    answer_prompt(&mut viewer, "ctrl+b", "whole");
    viewer.click([-2.2, -0.5, 0.0]);
    viewer.expect_selected(&[1]);
    viewer.send("key h u");
    viewer.click([1.2, -0.5, 0.0]);
    viewer.expect_selected(&[2]);
    viewer.send("key r");
    move_by_gizmo(&mut viewer, RIGHT, [0.0, -1.0, 0.0]);
    viewer.send("key Escape shift+r");
    viewer.until(|frame| frame["explode"] != 0.0);
    viewer.drag(1, &[[0.0, 0.0, 0.0], [0.5, 0.3, 0.0]]);
    answer_prompt(&mut viewer, "ctrl+s", "here/review");
    viewer.until(|frame| frame["unsaved"] == false);
    let before = handed_on(&mut viewer, "before", "vkpick-1.png");
    let view = viewer.view();
    // The scene that it exported is what the window shows, with its two objects numbered from 1.
    let shot: Vec<_> = viewer.frame["view"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(Value::as_str)
        .collect();
    let exported = mask(
        &viewer.desktop,
        &format!("before-scene.glb {}", shot.join(" ")),
    );
    let desktop = viewer.close();

    std::fs::rename(desktop.path("here"), desktop.path("there")).unwrap();
    let ids = mask(&desktop, "there/review.vkpick");
    assert!(ids.contains(&2) && ids.contains(&3));
    assert!(ids.iter().map(|id| id.saturating_sub(1)).eq(exported));
    let mut viewer = Viewer::launch(desktop, "there/review.vkpick");
    viewer.until(|frame| frame["size"] == json!(view.size()));
    assert_eq!(viewer.view(), view);
    assert!(viewer.frame["unsaved"] == false && shows(&viewer.frame, "=scratched here"));
    assert!(handed_on(&mut viewer, "after", "vkpick-2.png") == before);

    // A screenshot holds the measurement and the note, and a saved view brings back what was shown.
    viewer.send("key alt+m F12");
    viewer.until(|frame| has_notice(frame, "vkpick-3.png"));
    assert_ne!(viewer.read("vkpick-3.png"), before[0]);
    viewer.click_text("whole");
    viewer.until(|frame| frame["hidden"] == 0 && frame["explode"] == 0.0);
    assert_eq!(viewer.view().camera().eye.to_array(), [0.0, 0.0, 10.0]);
    viewer.close();
}

#[test]
fn unsaved_work_is_asked_about_and_no_damaged_or_newer_file_is_overwritten() {
    let mut viewer = open_without_dialogs();
    viewer.click(LEFT);
    viewer.expect_selected(&[1]);
    viewer.event("frame");
    assert_eq!(viewer.frame["unsaved"], false);
    viewer.send("key h");
    let files = [
        ("newer.vkpick", r#"{"vkpick": 2, "models": 7}"#, "version 2"),
        ("cut.vkpick", r#"{"vkpick": 1, "mod"#, "damaged"),
    ];
    for (name, contents, reason) in files {
        viewer.write(name, contents);
        fill_prompt(&mut viewer, "ctrl+s", name);
        viewer.click_text("Replace");
        viewer.until(|frame| mentions(frame, "left as it is") && mentions(frame, reason));
        viewer.send("key Escape");
        viewer.until(|frame| frame["prompt"].is_null());
        answer_prompt(&mut viewer, "ctrl+o", name);
        viewer.click_text("Don't save");
        viewer.until(|frame| has_notice(frame, name) && has_notice(frame, reason));
        assert_eq!(
            (viewer.read(name), &viewer.frame["hidden"]),
            (contents.into(), &json!(1))
        );
    }
    expect_refusal(&mut viewer, "ctrl+s", "review.obj", "end it in .vkpick");

    viewer.send("key ctrl+q");
    viewer.click_text("Cancel");
    viewer.until(|frame| !shows(frame, "Don't save"));
    viewer.send("key ctrl+q");
    viewer.find_text("Don't save");
    fill_prompt(&mut viewer, "Return", "kept");
    let desktop = viewer.expect_exit();
    assert!(!mask(&desktop, "kept.vkpick").contains(&1));
}

#[test]
fn the_inspector_restores_all_of_a_version_1_file_and_saves_it_unchanged() {
    let desktop = Desktop::new();
    let squares = [
        ("near", [0.0, 0.0, 1.0], [1.0, 1.0]),
        ("far", [0.0; 3], [3.0, 2.0]),
    ];
    std::fs::write(desktop.path("squares.obj"), obj(&squares)).unwrap();
    let stored = include_str!("../cli/version-1.vkpick");
    std::fs::write(desktop.path("r.vkpick"), stored).unwrap();
    let viewer = Viewer::launch(desktop, "r.vkpick --no-ui");
    assert_eq!(
        viewer.frame["measurements"][0]["points"][1],
        json!([2.5, -1.0, 1.0])
    );
    std::fs::remove_file(viewer.desktop.path("r.vkpick")).unwrap();
    viewer.send("key ctrl+s");
    let desktop = viewer.close();
    assert_eq!(
        std::fs::read_to_string(desktop.path("r.vkpick")).unwrap(),
        stored.replace("\r\n", "\n")
    );
}

#[test]
fn a_changed_model_is_matched_by_name_and_saving_keeps_what_was_not_understood() {
    let desktop = Desktop::new();
    let changed = [("new", NOTHING, [0.5, 0.5]), PLATES[2], PLATES[1]];
    std::fs::write(desktop.path("plates.obj"), obj(&changed)).unwrap();
    let review = json!({
        "vkpick": 1, "project": {"client": null},
        "models": [{"file": "plates.obj", "revision": "C"}],
        "view": {"eye": [0, 0, 10], "target": [0, 0, 0], "lens": "wide"},
        "hidden": [{"path": ["left"]}, {"path": ["behind"], "why": "in the way"}],
        "selected": [{"path": ["right"]}],
        "notes": [{"text": "bent", "at": RIGHT, "part": {"path": ["right"]}, "author": "A"}],
    });
    std::fs::write(desktop.path("r.vkpick"), review.to_string()).unwrap();
    let mut viewer = Viewer::launch(desktop, "r.vkpick --size 1000x480");
    viewer.until_selected(&[3]);
    assert!(
        viewer.frame["hidden"] == 1
            && shows(&viewer.frame, "1 PART NOT FOUND")
            && shows(&viewer.frame, "left")
    );
    viewer.send("key ctrl+s");
    viewer.until(|frame| has_notice(frame, "Saved"));
    let saved: Value = serde_json::from_slice(&viewer.read("r.vkpick")).unwrap();
    for pointer in ["/project", "/models", "/view/lens", "/notes/0/author"] {
        assert_eq!(saved.pointer(pointer), review.pointer(pointer), "{pointer}");
    }
    assert_eq!(
        (&saved["hidden"][0]["why"], &saved["hidden"][1]),
        (&json!("in the way"), &review["hidden"][0])
    );

    // The part comes back, and is hidden as it was.
    viewer.write("plates.obj", obj(PLATES));
    viewer.send("key F5");
    viewer.until(|frame| frame["loads"] == 2);
    viewer.until_selected(&[2]);
    assert!(viewer.frame["hidden"] == 2 && !mentions(&viewer.frame, "NOT FOUND"));
    viewer.close();
}

#[test]
fn a_watched_review_follows_its_file_and_neither_side_loses_its_work() {
    let desktop = Desktop::new();
    std::fs::write(desktop.path("plates.obj"), obj(PLATES)).unwrap();
    let hiding = |hidden: &[&str]| {
        json!({
            "vkpick": 1, "models": [{"file": "plates.obj"}], "hidden": hidden,
            "view": {"eye": [0, 0, 10], "target": [0, 0, 0]},
        })
        .to_string()
    };
    std::fs::write(desktop.path("r.vkpick"), hiding(&[])).unwrap();
    let mut viewer = Viewer::launch(desktop, "r.vkpick --size 700x400 --watch");
    viewer.write("r.vkpick", hiding(&["right"]));
    viewer.until(|frame| frame["loads"] == 2 && frame["hidden"] == 1);

    viewer.click(LEFT);
    viewer.expect_selected(&[1]);
    viewer.send("key h");
    viewer.until(|frame| frame["hidden"] == 2);
    let theirs = hiding(&["behind"]);
    viewer.write("r.vkpick", &theirs);
    viewer.until(|frame| has_notice(frame, "not opened again"));
    viewer.send("key ctrl+s");
    viewer.until(|frame| has_notice(frame, "something else") && shows(frame, "Replace"));
    assert_eq!(viewer.read("r.vkpick"), theirs.as_bytes());
    viewer.click_text("Replace");
    viewer.until(|frame| has_notice(frame, "Saved"));
    assert_ne!(viewer.read("r.vkpick"), theirs.as_bytes());

    // What the viewer has written itself is no news, so the history outlasts the notice.
    viewer.until(|frame| frame["notice"].is_null());
    viewer.send("key ctrl+z");
    viewer.until(|frame| frame["hidden"] == 1);
    assert_eq!(viewer.frame["loads"], 2);
    viewer.send("key ctrl+s");
    viewer.until(|frame| has_notice(frame, "Saved"));
    viewer.close();
}

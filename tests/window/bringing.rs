//! The first minute, and bringing files into the scene.

use crate::desktop::Desktop;
use crate::files::{answer_prompt, open_without_dialogs};
use crate::viewer::{LEFT, PLATES, Viewer, mentions, obj, shows, texts};

#[test]
fn the_start_screen_leads_to_a_model_which_is_then_a_recent_file() {
    let desktop = Desktop::new();
    std::fs::create_dir(desktop.path("my parts")).unwrap();
    std::fs::write(desktop.path("my parts/plates.obj"), obj(PLATES)).unwrap();
    let start = "--demo teapots --count 1 --size 1000x480";
    let mut viewer = Viewer::launch(desktop, start);
    assert!(mentions(&viewer.frame, "OBJ, STL") && !mentions(&viewer.frame, "ssbo"));
    viewer.click_text("Open a model…");
    viewer.until(|frame| frame["prompt"] == "");
    viewer.type_text("'~/my\tp\t");
    viewer.until(|frame| {
        frame["prompt"]
            .to_string()
            .ends_with("/my parts/plates.obj\"")
    });
    viewer.send("key Return");
    viewer.until(|frame| frame["loads"] == 2);
    // As it would have from the command line.
    assert_eq!(
        viewer.frame["look"],
        serde_json::json!(["--grid", "--edges"])
    );

    let mut viewer = Viewer::launch(viewer.close(), start);
    viewer.click_text("plates.obj");
    viewer.until(|frame| frame["loads"] == 2 && shows(frame, "behind"));
    for entry in ["Developer", "Pick by", "sphere"] {
        viewer.click_text(entry);
    }
    viewer.send("key F3");
    viewer.until(|frame| mentions(frame, "method  sphere"));
    viewer.close();
}

#[test]
fn a_model_is_added_and_removed_and_the_work_on_the_others_stays() {
    let mut viewer = open_without_dialogs();
    let above = [0.0, 2.0, 0.0];
    viewer.write("lid 1.obj", obj(&[("门把手", above, [1.0, 0.5])]));
    viewer.click(LEFT);
    viewer.expect_selected(&[1]);
    // With most parts hidden, the new model must still be shown.
    viewer.send("key shift+h");
    let url = format!(
        "file://{}/lid%201.obj",
        viewer.desktop.folder.path().display()
    );
    answer_prompt(&mut viewer, "ctrl+shift+o", &url);
    viewer.until(|frame| frame["loads"] == 2 && shows(frame, "门把手"));
    assert_eq!(
        (&viewer.frame["hidden"], &viewer.frame["missing_letters"]),
        (&2.into(), &"".into())
    );
    viewer.click(above);
    viewer.expect_selected(&[4]);

    for entry in ["File", "Remove a model"] {
        viewer.click_text(entry);
    }
    viewer.find_text("lid 1.obj");
    viewer.click_text("plates.obj");
    viewer.until(|frame| frame["loads"] == 3);
    viewer.until_selected(&[1]);
    assert!(viewer.frame["hidden"] == 0 && !mentions(&viewer.frame, "NOT FOUND"));
    viewer.send("key ctrl+z");
    viewer.until(|frame| frame["loads"] == 4);
    viewer.until_selected(&[4]);
    assert_eq!(viewer.frame["hidden"], 2);
    viewer.close();
}

#[test]
fn the_first_down_changes_the_clip_and_a_character_is_measured_as_it_moves() {
    let desktop = Desktop::new();
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/astronaut.glb");
    std::fs::copy(model, desktop.path("astronaut.glb")).unwrap();
    let clips = vkpick::formats::load(model).unwrap().clips().to_vec();
    let mut viewer = Viewer::launch(desktop, "astronaut.glb --size 900x420");
    viewer.find_text(&clips[0].name);
    viewer.send("key a Down");
    viewer.find_text(&clips[1].name);
    let size = |viewer: &mut Viewer| {
        viewer.find_text("Size");
        let after_key = texts(&viewer.frame)
            .skip_while(|&(text, _)| text != "Size")
            .nth(1);
        after_key.unwrap().0.to_owned()
    };
    let first = size(&mut viewer);
    let mut changes = |_| {
        viewer.event("frame");
        size(&mut viewer) != first
    };
    assert!((0..30).any(&mut changes));
    viewer.close();
}

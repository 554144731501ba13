use vkpick::glam::DVec3;

use crate::samples::step::assembly;
use crate::support::*;

#[test]
fn each_placed_solid_is_an_object_and_a_repeated_part_shares_its_mesh() {
    let scene = load("jig.STP", assembly());
    assert_eq!(
        paths(&scene),
        ["jig/bolt", "jig/bolt", "jig/plate/plate", "jig/plate/plate"]
    );
    assert_eq!((scene.unit(), scene.up()), (Some(1.0), Some(DVec3::Z)));
    let [first, second, left, right] = ids(&scene)[..] else {
        unreachable!()
    };
    assert_bounds(&scene, first, [[0.1, 0.0, 0.0], [0.11, 0.01, 0.04]], 1e-6);
    assert_bounds(&scene, second, [[0.0, 0.1, -0.01], [0.04, 0.11, 0.0]], 1e-6);
    assert_bounds(&scene, left, [[0.0, 0.0, -0.005], [0.02, 0.02, 0.0]], 1e-6);
    assert_bounds(
        &scene,
        right,
        [[0.03, 0.0, -0.005], [0.05, 0.02, 0.0]],
        1e-6,
    );
    assert_eq!(
        scene.object(first).unwrap().mesh,
        scene.object(second).unwrap().mesh
    );
    assert_eq!(properties(&scene, first), ["instance=bolt \"1\""]);
    assert_color(materials(&scene, second)[0], [1.0, 0.0, 0.0, 1.0]);
    assert_color(materials(&scene, left)[0], [0.62, 0.62, 0.62, 1.0]);
}

#[test]
fn a_file_in_another_unit_is_given_in_metres() {
    let folder = Folder::new();
    let path = folder.write("größe.step", assembly().replace(".MILLI.", ".CENTI."));
    let scene = loader().strict(true).load(&[path]).unwrap();
    assert_bounds(
        &scene,
        ids(&scene)[0],
        [[1.0, 0.0, 0.0], [1.1, 0.1, 0.4]],
        1e-6,
    );
}

#[test]
fn damage_is_an_error_or_a_warning() {
    let text = assembly();
    refused("jig.step", &text[..text.len() / 2], "cut short");
    refused("jig.step", "END-ISO-10303-21;", "damaged");
    let lines = text
        .lines()
        .filter(|line| !line.contains("CARTESIAN_POINT('',(50.0000,20.0000,0.0000))"));
    let loaded = loader()
        .strict(true)
        .load_bytes("jig.step", lines.collect::<Vec<_>>().join("\n").as_bytes());
    assert!(loaded.unwrap_err().to_string().contains("damaged"));
}

#[test]
fn a_missing_record_is_blamed_even_if_the_reader_crashes() {
    let text = assembly();
    for kind in [
        "CARTESIAN_POINT(",
        "DIRECTION(",
        "POLY_LOOP(",
        "PLANE(",
        "CLOSED_SHELL(",
    ] {
        let record = text.lines().find(|line| line.contains(kind)).unwrap();
        let loaded = loader()
            .strict(true)
            .load_bytes("jig.step", text.replacen(record, "", 1).as_bytes());
        let error = loaded.unwrap_err().to_string();
        assert!(
            error.contains("records are damaged or missing"),
            "{kind} {error}"
        );
    }
}

#[test]
fn a_missing_reader_is_named_with_its_install_step() {
    let folder = Folder::new();
    folder.write("jig.step", assembly());
    let output = folder
        .command("info jig.step")
        .env_remove("VKPICK_STEP")
        .env("PATH", "")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("scripts/install-step"));
}

//! MD2 models and their skins.

use image::ImageFormat;
use vkpick::formats::Loader;
use vkpick::glam::{DVec3, Vec2, Vec3};
use vkpick::scene::Scene;

use crate::support::*;
use crate::writers::*;

fn skin_color(scene: &Scene) -> [u8; 4] {
    assert_eq!(scene.warnings(), [""; 0]);
    texels(scene, material(scene).color_map)[0]
}

#[test]
fn the_model_is_turned_to_y_up_and_faces_outward() {
    let scene = load("a.md2", md2(&[], &["stand"]));
    assert_eq!(
        triangles(&scene),
        [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 0.0, -2.0]]
    );
    assert_eq!(areas(&scene), [DVec3::Y]);
    assert_all_near(&primitives(&scene)[0].normals, Vec3::Y);
    assert_eq!(
        primitives(&scene)[0].uvs,
        [Vec2::ZERO, Vec2::X, Vec2::new(0.5, 0.25)]
    );
    assert!(material(&scene).double_sided);
}

#[test]
fn frames_are_grouped_into_clips_and_blended() {
    let mut scene = load(
        "a.md2",
        md2(
            &[],
            &["run1", "run2", "run10", "pain101", "pain102", "pain201"],
        ),
    );
    let clips: Vec<_> = scene
        .clips()
        .iter()
        .map(|clip| (clip.name.as_str(), clip.duration))
        .collect();
    assert_eq!(clips, [("run", 0.3), ("pain1", 0.2), ("pain2", 0.1)]);
    scene.set_clip(Some(1)).unwrap();
    scene.set_time(Some(0.05));
    assert_bounds(&scene, [0.0, 3.5, -2.0], [1.0, 3.5, 0.0]);
}

#[test]
fn the_skin_is_sought_from_the_best_place_to_the_worst() {
    let folder = Folder::new();
    let model = folder.write(
        "game/models/imp/tris.md2",
        md2(&["skins/red/hide.pcx"], &["stand"]),
    );
    let places = [
        "game/models/imp/skin.png",
        "game/models/imp/tris.bmp",
        "game/models/imp/HIDE.TGA",
        "game/models/imp/hide.pcx",
        "game/skins/red/hide.pcx",
    ];
    for (red, place) in (1..).zip(places) {
        let color = [red, 0, 0, 255];
        folder.write(
            place,
            ImageFormat::from_path(place)
                .map_or_else(|_| pcx([red, 0, 0]), |format| image(format, &[color])),
        );
        assert_eq!(
            skin_color(&vkpick::formats::load(&model).unwrap()),
            color,
            "{place}"
        );
    }
    let chosen = folder.write("chosen.jpg", image(ImageFormat::Jpeg, &[[255; 4]]));
    assert_eq!(
        skin_color(&Loader::new().skin(chosen).load(&[&model]).unwrap()),
        [255; 4]
    );
}

#[test]
fn a_missing_skin_is_named_in_a_warning() {
    let folder = Folder::new();
    assert_warns(
        &folder.load("a.md2", md2(&["imp/hide.pcx"], &["stand"])),
        "a.md2",
        "imp/hide.pcx",
    );
    let scene = Loader::new()
        .skin(folder.path("lost.png"))
        .load_bytes("a.md2", &md2(&[], &["stand"]))
        .unwrap();
    assert_warns(&scene, "a.md2", "lost.png");
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let file = md2(&["skin.pcx"], &["run1", "run2"]);
    for length in 1..file.len() {
        refused("a.md2", &file[..length], "cut short");
    }
}

#[test]
fn an_inconsistent_file_is_refused_with_its_fault() {
    let faults = [
        (0, 0, "not an MD2 file"),
        (4, 15, "version 15"),
        (16, 44, "a frame of 44 bytes cannot hold 3 vertices"),
        (32, u32::MAX, "its 4294967295 triangles end at"),
        (40, 0, "0 frames"),
        (80, 3, "triangle 0 uses vertex 3, but there are 3"),
        (86, 7, "triangle 0 uses texture coordinate 7"),
        (
            92,
            f32::NAN.to_bits(),
            "frame 0: its scale or offset is not finite",
        ),
    ];
    for (offset, value, words) in faults {
        refused("a.md2", patched(md2(&[], &["stand"]), offset, value), words);
    }
}

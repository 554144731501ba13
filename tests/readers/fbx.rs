use vkpick::formats::Saver;
use vkpick::glam::{DVec2, DVec3};
use vkpick::scene::Scene;

use crate::samples::fbx::animated;
use crate::support::*;

#[test]
fn nodes_keep_their_names_materials_and_properties() {
    let scene = load("a.fbx", animated());
    assert_eq!(paths(&scene), ["arm/slider", "skinned", "morphing"]);
    assert_eq!((scene.unit(), scene.up()), (Some(0.01), Some(DVec3::Z)));
    let [slider, skinned, _] = ids(&scene)[..] else {
        unreachable!()
    };
    assert_eq!(properties(&scene, slider), ["mass=2.5"]);
    assert_color(materials(&scene, slider)[0], [0.2, 0.4, 0.6, 0.25]);
    let map = materials(&scene, skinned)[0].color_map.unwrap();
    assert_eq!(
        scene.texture(map.texture).unwrap().rgba(),
        [255, 0, 0, 255, 0, 0, 255, 255]
    );

    let hit = cast(&scene, [0.25, 0.875, 9.0], DVec3::NEG_Z).unwrap();
    assert_eq!((hit.id, hit.face), (skinned, Some(0)));
    assert!(hit.uv.unwrap().abs_diff_eq(DVec2::new(0.25, 0.875), 1e-6));
}

#[track_caller]
fn assert_moves(mut scene: Scene) {
    let [slider, skinned, morphing] = ids(&scene)[..] else {
        unreachable!()
    };
    for (time, share) in [
        (None, 0.0),
        (Some(0.0), 0.0),
        (Some(0.5), 0.5),
        (Some(1.0), 1.0),
    ] {
        scene.set_time(time);
        assert_bounds(
            &scene,
            slider,
            [
                [10.0 + 4.0 * share, 1.0, 7.0],
                [11.0 + 4.0 * share, 2.0, 7.0],
            ],
            1e-4,
        );
        assert_bounds(&scene, skinned, [[0.0; 3], [1.0, 1.0, 2.0 * share]], 1e-4);
        assert_bounds(
            &scene,
            morphing,
            [[20.0, 0.0, 0.0], [21.0, 1.0, 3.0 * share]],
            1e-4,
        );
    }
}

#[test]
fn a_clip_moves_nodes_skins_and_morphs_and_a_skin_rests_as_it_is_stored() {
    let scene = load("a.fbx", animated());
    let clips: Vec<_> = scene
        .clips()
        .iter()
        .map(|clip| (&*clip.name, clip.duration))
        .collect();
    assert_eq!(clips, [("move", 1.0)]);
    let mut glb = Vec::new();
    Saver::new().write(&scene, &mut glb).unwrap();
    assert_moves(scene);
    assert_moves(load("a.glb", glb));
}

#[test]
fn a_texture_is_found_beside_the_model() {
    let text = animated();
    let without_image: Vec<_> = text
        .lines()
        .filter(|line| !line.starts_with("Content:"))
        .collect();
    let folder = Folder::new();
    let path = folder.write("a.fbx", without_image.join("\n"));
    assert!(loader().load(&[&path]).unwrap().warnings()[0].contains("paint.png"));
    folder.write("a.fbm/Paint.PNG", crate::samples::png());
    assert_eq!(
        loader()
            .strict(true)
            .load(&[path])
            .unwrap()
            .textures()
            .count(),
        1
    );
}

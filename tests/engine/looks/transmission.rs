//! Transmissive materials are glass, for the picture and for picks.

use vkpick::glam::Vec4;
use vkpick::scene::{Alpha, Scene};
use vkpick::{Method, Query};

use super::*;

#[test]
fn it_tints_what_is_behind_it() {
    let mut scene = Scene::new();
    add_pane(&mut scene, 0.0, |material| material.unlit = true);
    add_pane(&mut scene, 1.0, |material| {
        // An opaque material's alpha means nothing.
        material.color = Vec4::new(1.0, 0.5, 0.0, 0.0);
        material.roughness = 0.0;
        material.transmission = 1.0;
    });
    let mut engine = head_on(scene, true);
    lights_off(&mut engine);
    // It mirrors 4%, and lets nine tenths of the rest through.
    assert_color(middle(&mut engine), shown([0.864, 0.432, 0.0]));
    hand_on(engine);
}

#[test]
fn its_maps_and_holes_decide_where_it_is_hit() {
    let mut scene = Scene::new();
    // Four bands: clear, half transmissive, metal, and a hole.
    let mut band = |texels: [[u8; 4]; 4]| {
        let mut bands = map(&mut scene, [4, 1], |x, _| texels[x as usize]);
        bands.as_mut().unwrap().nearest = true;
        bands
    };
    let transmission = band([255, 128, 255, 255].map(grey));
    let metal = band([0, 0, 255, 0].map(grey));
    let holes = band([255, 255, 255, 0].map(|alpha| [255, 255, 255, alpha]));
    let wall = add_pane(&mut scene, 0.0, |_| {});
    let glass = add_pane(&mut scene, 1.0, |material| {
        material.alpha = Alpha::Mask(0.5);
        material.color_map = holes;
        (material.metallic, material.metallic_roughness_map) = (1.0, metal);
        (material.transmission, material.transmission_map) = (1.0, transmission);
    });
    let mut engine = head_on(scene, true);
    // The bands' alphas are 0.1, 0.548 and 1.
    let cases = [
        (0.0, [glass, glass, glass, wall]),
        (0.09, [glass, glass, glass, wall]),
        (0.11, [wall, glass, glass, wall]),
        (0.54, [wall, glass, glass, wall]),
        (0.56, [wall, wall, glass, wall]),
    ];
    for (min_alpha, wanted) in cases {
        engine.scene_mut().set_min_alpha(min_alpha).unwrap();
        let mask = engine.ids().unwrap();
        for (x, wanted) in [12, 17, 23, 28].into_iter().zip(wanted) {
            assert_eq!(
                mask[20 * 41 + x as usize],
                wanted.get(),
                "{min_alpha} at {x}"
            );
            for method in [Method::Ssbo, Method::Ray] {
                let answer = engine.pick(&Query::pixel((x, 20)).method(method)).unwrap();
                assert_eq!(
                    id_of(&answer),
                    wanted.get(),
                    "{method} with {min_alpha} at {x}"
                );
            }
        }
    }
    hand_on(engine);
}

//! Light adds up linearly: in filtering, blending, sampling and lighting.

use vkpick::glam::{Affine2, DAffine3, DVec3, Vec2, Vec3, Vec4};
use vkpick::scene::{Alpha, Camera, Environment, Object, Scene};
use vkpick::{Background, BatchView, Error, Lighting, Outputs};

use super::*;

const HALF: [u8; 3] = [188; 3];

#[test]
fn black_and_white_texels_filter_to_half_the_light() {
    for samplers in [true, false] {
        // Two texels meet at the middle pixel, and the checks are far smaller than one.
        for size in [[2, 1], [256, 256]] {
            let mut scene = Scene::new();
            let mut checks = map(&mut scene, size, |x, y| grey(255 * ((x + y) % 2) as u8));
            if size == [2, 1] {
                // So gentle a slope is not smoothed as an edge.
                checks.as_mut().unwrap().transform =
                    Affine2::from_scale_angle_translation(Vec2::splat(0.1), 0.0, Vec2::splat(0.45));
            }
            add_pane(&mut scene, 0.0, |material| {
                material.unlit = true;
                material.color_map = checks;
            });
            let mut engine = head_on(scene, samplers);
            assert_color(middle(&mut engine), HALF);
            hand_on(engine);
        }
    }
}

#[test]
fn a_texture_is_decoded_as_a_colour_and_not_as_a_number_also_after_an_edit() {
    let mut scene = Scene::new();
    let both = map(&mut scene, [1, 1], |_, _| grey(128));
    let pane = add_pane(&mut scene, 0.0, |material| {
        material.roughness = 1.0;
        material.color_map = both;
    });
    let mut engine = head_on(scene, true);
    let even = engine.add_environment(Environment::new([1, 1], &[[1.0; 3]]).unwrap());
    engine.look_mut().lighting.environment = Some(even);
    engine.look_mut().lighting.key_strength = 0.0;
    // Plastic mirrors 4% of the light, and scatters its colour's share of the rest.
    let reflected = 0.04 + 0.96 * 0.2159;
    assert_color(middle(&mut engine), shown([reflected; 3]));

    let scene = engine.scene_mut();
    let id = scene
        .mesh(scene.object(pane).unwrap().mesh)
        .unwrap()
        .primitives[0]
        .material;
    let mut occluded = scene.material(id).unwrap().clone();
    occluded.occlusion_map = both;
    occluded.alpha = Alpha::Mask(0.5);
    scene.replace_material(id, occluded).unwrap();
    assert_color(middle(&mut engine), shown([reflected * 0.502; 3]));
    hand_on(engine);
}

#[test]
fn glass_is_blended_before_tone_mapping() {
    let glowing = |strength: f32, is_veiled: bool| {
        let mut scene = Scene::new();
        add_pane(&mut scene, 0.0, |material| {
            material.emissive = Vec3::splat(strength)
        });
        if is_veiled {
            add_pane(&mut scene, 1.0, |material| {
                material.alpha = Alpha::Blend;
                material.color = Vec4::new(0.0, 0.0, 0.0, 0.75);
            });
        }
        let mut engine = head_on(scene, true);
        lights_off(&mut engine);
        let color = middle(&mut engine);
        hand_on(engine);
        color
    };
    assert_color(glowing(2.0, true), HALF);
    assert_color(glowing(4.0, true), glowing(1.0, false));
}

#[test]
fn samples_show_a_thin_bar_evenly_and_leave_the_ids() {
    let mut scene = Scene::new();
    let pane = add_pane(&mut scene, 0.0, |material| material.unlit = true);
    // It is a quarter of a pixel wide, and crosses one column over its length.
    let bar = DAffine3::from_rotation_z(0.025) * DAffine3::from_scale(DVec3::new(0.0125, 3.0, 1.0));
    scene.update(pane, |object| object.transform = bar).unwrap();
    let mut engine = head_on(scene, true);
    let light_in_rows = |picture: &Image| -> Vec<f32> {
        (0..41)
            .map(|y| {
                (18..23)
                    .map(|x| light_of(color_at(picture, (x, y))[0]))
                    .sum()
            })
            .collect()
    };
    let ids = engine.ids().unwrap();
    assert!(
        light_in_rows(&engine.render().unwrap())
            .iter()
            .any(|&light| light < 0.01)
    );

    engine.look_mut().samples = 64;
    let picture = engine.render().unwrap();
    let rows = light_in_rows(&picture);
    assert!(
        rows.iter().all(|light| (light - 0.25).abs() < 0.07),
        "{rows:?}"
    );
    assert_eq!(engine.ids().unwrap(), ids);

    let mut outputs = Outputs::default();
    (outputs.color, outputs.ids) = (true, true);
    let views = [BatchView::from(*engine.view())];
    let checked = engine.render_batch(&views, outputs, |rendered| {
        assert!(rendered[0].color.as_flattened() == picture.rgba && rendered[0].ids == ids);
        Ok::<_, Error>(())
    });
    checked.unwrap();
    hand_on(engine);
}

#[test]
fn the_key_light_has_a_direction_a_colour_and_an_exposure() {
    let mut scene = Scene::new();
    add_pane(&mut scene, 0.0, |material| material.roughness = 1.0);
    let mut engine = head_on(scene, true);
    lights_off(&mut engine);
    let lighting = &mut engine.look_mut().lighting;
    // At 60 degrees from the normal, half of it arrives.
    lighting.key_direction = Some(DVec3::new(3_f64.sqrt(), 0.0, 1.0));
    lighting.key_color = [255, 188, 0];
    lighting.key_strength = 0.5;
    assert_color(middle(&mut engine), shown([0.245, 0.123, 0.0]));
    engine.look_mut().lighting.exposure = 1.0;
    assert_color(middle(&mut engine), shown([0.49, 0.246, 0.0]));
    engine.look_mut().lighting.key_direction = Some(DVec3::NEG_Z);
    assert_color(middle(&mut engine), [0; 3]);
    hand_on(engine);
}

/// Red toward +X, green toward +Z, blue toward -X, and black toward -Z.
fn compass() -> Environment {
    let [red, green, blue, black] =
        [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ZERO].map(|color| (color * 0.5).to_array());
    Environment::new([8, 1], &[blue, black, black, red, red, green, green, blue]).unwrap()
}

#[test]
fn an_environment_shows_behind_the_scene_and_in_a_mirror_and_turns() {
    let mut scene = Scene::new();
    add_pane(&mut scene, 0.0, |material| {
        (material.metallic, material.roughness) = (1.0, 0.0)
    });
    let mut engine = head_on(scene, true);
    let environment = engine.add_environment(compass());
    let look = engine.look_mut();
    look.background = Background::Environment;
    look.lighting.environment = Some(environment);
    look.lighting.key_strength = 0.0;
    for (turn, behind, mirrored) in [(0.0, [0; 3], [0, 188, 0]), (90.0, [188, 0, 0], [0, 0, 188])] {
        engine.look_mut().lighting.environment_turn = turn;
        let picture = engine.render().unwrap();
        assert_color(color_at(&picture, (2, 2)), behind);
        assert_color(color_at(&picture, MIDDLE), mirrored);
    }
    engine.remove_environment(environment).unwrap();
    assert!(
        engine
            .render()
            .unwrap_err()
            .to_string()
            .contains("was removed")
    );
    assert!(engine.ids().is_ok());
    hand_on(engine);
}

#[test]
fn a_tiny_sun_gives_a_matt_surface_all_its_light() {
    const SIZE: [usize; 2] = [512, 256];
    let mut sky = vec![[0.0; 3]; SIZE[0] * SIZE[1]];
    // One pixel on the horizon, toward +Z. A white surface that faces it shows radiance times solid angle over pi.
    let solid_angle = (std::f32::consts::PI / SIZE[1] as f32).powi(2);
    sky[SIZE[0] * 128 + 384] = [0.5 * std::f32::consts::PI / solid_angle; 3];
    let mut scene = Scene::new();
    add_pane(&mut scene, 0.0, |material| material.roughness = 1.0);
    let mut engine = head_on(scene, true);
    let sun = engine.add_environment(Environment::new(SIZE.map(|side| side as u32), &sky).unwrap());
    engine.look_mut().lighting.environment = Some(sun);
    engine.look_mut().lighting.key_strength = 0.0;
    assert_color(middle(&mut engine), HALF);
    hand_on(engine);
}

#[test]
fn views_that_share_their_passes_have_each_their_own_light() {
    let mut scene = Scene::new();
    let ball = scene.add_mesh(scenes::ball(12)).unwrap();
    scene.add(Object::new(ball)).unwrap();
    let mut options = options();
    options.cpu_culling = Some(false);
    let mut engine = shared_engine(scene, Camera::look_at([0.0, 0.0, 4.0], [0.0; 3]), options);
    let mut views = [(); 3].map(|()| BatchView::from(*engine.view()));
    let mut lights = [Lighting::default(); 2];
    lights[0].environment = Some(engine.add_environment(compass()));
    lights[1].exposure = -2.0;
    (views[0].lighting, views[0].background) = (Some(lights[0]), Some(Background::Environment));
    (views[1].lighting, views[1].background) = (Some(lights[1]), Some(Background::Transparent));
    let mut outputs = Outputs::default();
    outputs.color = true;
    let mut pictures = Vec::new();
    let drawn = engine.render_batch(&views, outputs, |rendered| {
        assert_eq!(rendered.len(), 3);
        pictures.extend(
            rendered
                .iter()
                .map(|view| view.color.as_flattened().to_vec()),
        );
        Ok::<_, Error>(())
    });
    drawn.unwrap();
    assert!(pictures[0] != pictures[2] && pictures[1] != pictures[2]);
    for (view, together) in views.iter().zip(pictures) {
        engine.look_mut().lighting = view.lighting.unwrap_or_default();
        engine.look_mut().background = view.background.unwrap_or_default();
        let alone = engine.render().unwrap().rgba;
        assert!(alone.iter().zip(together).all(|(a, b)| a.abs_diff(b) <= 2));
    }
    engine.look_mut().lighting.exposure = f32::NAN;
    assert!(
        engine
            .render()
            .unwrap_err()
            .to_string()
            .contains("exposure")
    );
    hand_on(engine);
}

//! Compares pictures with those in `references/`, and checks that no look changes a mask.
//!
//! After a change that is meant, run with `VKPICK_WRITE_PICTURES=1`, and look at each picture that differs.

use std::path::PathBuf;

use vkpick::glam::{DAffine3, DVec3, Vec3, Vec4};
use vkpick::scene::{Alpha, Camera, Environment, Material, Object, Scene, Wrap};
use vkpick::{Look, SelectMode};

use super::*;
use crate::scenes::{Contents, ball, cube};

const PICTURE_SIZE: [u32; 2] = [192, 112];
/// Devices filter and round a little differently, which can also tip the smoothing of an edge.
const TOLERANCE: u8 = 10;
const MOST_OUTLIERS: usize = 60;
const MOST_MEAN_ERROR: f64 = 0.6;

fn stage(scene: Scene, eye: [f64; 3], samplers: bool) -> Engine {
    let mut options = options();
    options.samplers = samplers;
    let mut engine = shared_engine(scene, Camera::look_at(eye, [0.0; 3]), options);
    engine.set_size(PICTURE_SIZE).unwrap();
    engine
}

#[track_caller]
fn assert_picture(engine: &mut Engine, name: &str) {
    let picture = engine.render().unwrap();
    let path = PathBuf::from(format!("tests/engine/looks/references/{name}.png"));
    if std::env::var_os("VKPICK_WRITE_PICTURES").is_some() {
        picture.save_png(&path).unwrap();
    }
    let reference = image::open(&path).unwrap().into_rgba8().into_raw();
    assert_eq!(reference.len(), picture.rgba.len());
    let errors: Vec<_> = picture
        .rgba
        .iter()
        .zip(reference)
        .map(|(found, wanted)| found.abs_diff(wanted))
        .collect();
    let outliers = errors
        .chunks(4)
        .filter(|pixel| pixel.iter().any(|&error| error > TOLERANCE))
        .count();
    let mean = errors.iter().copied().map(f64::from).sum::<f64>() / errors.len() as f64;
    if outliers > MOST_OUTLIERS || mean > MOST_MEAN_ERROR {
        let found = std::env::temp_dir().join(format!("vkpick-{name}.png"));
        picture.save_png(&found).unwrap();
        panic!(
            "{name}: {outliers} pixels are off, by {mean:.2} on average; see {}",
            found.display()
        );
    }
}

fn add_shape(
    scene: &mut Scene,
    shape: vkpick::scene::Primitive,
    at: [f64; 3],
    scale: f64,
    edit: impl FnOnce(&mut Material),
) -> ObjectId {
    let material = scenes::material(scene, edit);
    let mesh = scene.add_mesh(shape.with_material(material)).unwrap();
    scene.add(placed(mesh, at, scale)).unwrap()
}

#[test]
fn maps_of_each_kind() {
    for samplers in [true, false] {
        let mut scene = Scene::new();
        let mut checks = |on: [u8; 4], off: [u8; 4]| {
            map(&mut scene, [8, 8], |x, y| {
                if (x / 2 + y / 2) % 2 == 0 { on } else { off }
            })
        };
        let color = checks([230, 40, 30, 255], [30, 90, 230, 255]);
        let metal = checks([0, 60, 255, 255], [0, 255, 0, 255]);
        let normal = checks([200, 128, 230, 255], [128, 200, 230, 255]);
        let mask = checks(grey(255), [0; 4]);
        let edits: [&dyn Fn(&mut Material); 8] = [
            &|material| material.color_map = color,
            &|material| {
                (
                    material.metallic,
                    material.roughness,
                    material.metallic_roughness_map,
                ) = (1.0, 1.0, metal)
            },
            &|material| material.normal_map = normal,
            &|material| material.occlusion_map = mask,
            &|material| (material.emissive, material.emissive_map) = (Vec3::ONE, color),
            &|material| (material.alpha, material.color_map) = (Alpha::Mask(0.5), mask),
            &|material| (material.transmission, material.transmission_map) = (1.0, mask),
            &|material| {
                material.color_map = color.map(|mut map| {
                    map.transform = vkpick::glam::Affine2::from_scale([2.0, 2.0].into());
                    map.wrap = [Wrap::Mirror, Wrap::Clamp];
                    map.nearest = true;
                    map
                })
            },
        ];
        for (place, edit) in edits.into_iter().enumerate() {
            let at = [
                (place % 4) as f64 * 2.3 - 3.45,
                1.2 - (place / 4) as f64 * 2.4,
                0.0,
            ];
            add_shape(&mut scene, quad(), at, 1.0, edit);
        }
        let mut engine = stage(scene, [0.0, 0.0, 7.0], samplers);
        assert_picture(&mut engine, "maps");
        hand_on(engine);
    }
}

#[test]
fn mip_levels() {
    for samplers in [true, false] {
        let mut scene = Scene::new();
        // Fine checks that must fade to an even tone, in coarse ones that must stay.
        let checks = map(&mut scene, [128, 128], |x, y| {
            match ((x + y) % 2, (x / 64 + y / 64) % 2) {
                (0, _) => grey(0),
                (_, 0) => [255, 255, 0, 255],
                _ => [0, 255, 255, 255],
            }
        });
        for (x, scale) in [(-2.6, 1.5), (0.2, 0.75), (2.0, 0.375), (3.2, 0.19)] {
            add_shape(&mut scene, quad(), [x, 0.0, 0.0], scale, |material| {
                (material.color, material.unlit, material.color_map) = (Vec4::ONE, true, checks)
            });
        }
        let mut engine = stage(scene, [0.0, 0.0, 7.0], samplers);
        assert_picture(&mut engine, "mips");
        hand_on(engine);
    }
}

#[test]
fn glass_and_metal_in_the_studio_and_outdoors() {
    let mut scene = Scene::new();
    let mut smooth = ball(24);
    smooth.normals = smooth.positions.clone();
    let stripes = map(&mut scene, [32, 1], |x, _| {
        grey(if x / 2 % 2 == 0 { 240 } else { 60 })
    });
    let wall = add_shape(&mut scene, quad(), [0.0; 3], 1.0, |material| {
        material.color_map = stripes
    });
    let long = DAffine3::from_translation([0.0, -0.6, -1.5].into())
        * DAffine3::from_scale([5.0, 0.6, 1.0].into());
    scene
        .update(wall, |object| object.transform = long)
        .unwrap();
    let edits: [fn(&mut Material); 4] = [
        |material| (material.alpha, material.color) = (Alpha::Blend, Vec4::new(0.1, 0.3, 0.9, 0.4)),
        |material| {
            (material.transmission, material.roughness, material.color) =
                (1.0, 0.05, Vec4::new(0.4, 1.0, 0.5, 1.0))
        },
        |material| (material.metallic, material.roughness) = (1.0, 0.1),
        |material| (material.metallic, material.roughness) = (1.0, 0.5),
    ];
    for (x, edit) in [-2.7, -1.2, 1.0, 3.1].into_iter().zip(edits) {
        add_shape(&mut scene, smooth.clone(), [x, 0.0, 0.0], 1.0, edit);
    }
    let mut engine = stage(scene, [0.0, 0.5, 7.0], true);
    assert_picture(&mut engine, "glass");
    let sunset = engine.add_environment(Environment::built_in("sunset").unwrap());
    let look = engine.look_mut();
    (look.lighting.environment, look.lighting.key_strength) = (Some(sunset), 0.0);
    look.background = Background::Environment;
    assert_picture(&mut engine, "environment");
    hand_on(engine);
}

#[test]
fn edges_highlights_and_x_ray() {
    let mut scene = Scene::new();
    let white = |material: &mut Material| material.color = Vec4::ONE;
    // Two white blocks that touch, one with a ball inside, and a black one.
    let left = add_shape(&mut scene, cube(), [-2.2, 0.0, 0.0], 1.0, white);
    let right = add_shape(&mut scene, cube(), [-0.2, 0.0, 0.0], 1.0, white);
    let inner = add_shape(&mut scene, ball(24), [-0.2, 0.0, 0.0], 0.75, white);
    let black = add_shape(&mut scene, cube(), [2.3, 0.0, 0.0], 0.8, |material| {
        material.color = Vec4::new(0.01, 0.01, 0.01, 1.0)
    });
    let mut engine = stage(scene, [1.5, 2.5, 6.0], true);
    engine.look_mut().edges = true;
    assert_picture(&mut engine, "edges");
    engine.look_mut().x_ray = true;
    assert_picture(&mut engine, "x-ray");

    *engine.look_mut() = Look::default();
    engine.select(SelectMode::Replace, &[inner, black]);
    engine.set_hovered(Some(left));
    assert_picture(&mut engine, "outlines");
    engine.look_mut().ghosting = true;
    assert_picture(&mut engine, "ghosting");

    *engine.look_mut() = Look::default();
    let look = engine.look_mut();
    (look.outline_only, look.selection_color, look.hover_color) =
        (true, [255, 0, 200], [0, 255, 0]);
    engine.select(SelectMode::Replace, &[left, right]);
    engine.set_hovered(Some(black));
    assert_picture(&mut engine, "outline-only");

    // With nothing selected, nothing is a ghost.
    engine.select(SelectMode::Replace, &[]);
    let plain = engine.render().unwrap();
    engine.look_mut().ghosting = true;
    assert!(engine.render().unwrap() == plain);
    hand_on(engine);
}

#[test]
fn eye_dome_lighting_shows_a_clouds_shape() {
    let mut scene = Scene::new();
    let ground = |index: u32| {
        let (x, z) = (
            (index % 200) as f32 / 25.0 - 4.0,
            (index / 200) as f32 / 25.0 - 2.0,
        );
        let hill = 1.3 * (-(x + 1.5) * (x + 1.5) - z * z).exp();
        Vec3::new(
            x,
            hill + if (x - 2.0).abs().max(z.abs()) < 0.7 {
                0.8
            } else {
                0.0
            },
            z,
        )
    };
    let mesh = scene
        .add_mesh(points::cloud((0..20_000).map(ground).collect()))
        .unwrap();
    scene.add(Object::new(mesh)).unwrap();
    let mut engine = stage(scene, [0.0, 5.0, 5.0], true);
    assert_picture(&mut engine, "eye-dome");
    hand_on(engine);
}

#[test]
fn every_look_changes_the_picture_and_no_answer() {
    let mut engine = engine(
        scenes::random(3, Contents::Everything, DVec3::ZERO),
        front(),
    );
    let masks = engine.masks().unwrap();
    let ids = distinct(masks.ids.iter().copied());
    engine.select(SelectMode::Replace, &[ObjectId::new(ids[0]).unwrap()]);
    let changes: [fn(&mut Engine); 11] = [
        |engine| engine.look_mut().edges = true,
        |engine| engine.look_mut().eye_dome = false,
        |engine| engine.look_mut().outline_only = true,
        |engine| engine.look_mut().lighting.exposure = 1.0,
        |engine| engine.look_mut().background = Background::Environment,
        |engine| {
            engine.look_mut().lighting.environment =
                Some(engine.add_environment(Environment::built_in("daylight").unwrap()))
        },
        |engine| engine.set_color_by(Some(&"object".into())).unwrap(),
        |engine| engine.set_color_by(Some(&"height".into())).unwrap(),
        |engine| engine.look_mut().samples = 5,
        |engine| engine.look_mut().ghosting = true,
        |engine| engine.look_mut().x_ray = true,
    ];
    let mut last = engine.render().unwrap();
    for (number, change) in changes.into_iter().enumerate() {
        change(&mut engine);
        let picture = engine.render().unwrap();
        assert!(picture != last, "change {number} does not show");
        last = picture;
        // These are read from the frame that was just drawn.
        assert_same("IDs", &engine.ids().unwrap(), &masks.ids);
        assert!(engine.masks().unwrap() == masks);
    }
    assert_same("picks", &assert_exact(&mut engine, 20), &masks.ids);
    hand_on(engine);
}

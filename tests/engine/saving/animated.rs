//! Rigs, skins, morphs, keyframes and switches, as loaded and after edits.

use serde_json::{Value, json};
use vkpick::formats::{Loader, Saver};
use vkpick::glam::{DAffine3, DMat3, DVec3};
use vkpick::scene::{Object, Scene};

use super::writers::{Gltf, UNSIGNED_BYTE, md2};
use super::{Reloaded, load, paths};
use crate::scenes::ball;

const TIMES: [Option<f64>; 4] = [None, Some(0.37), Some(1.6), Some(4.9)];

pub fn astronaut() -> Scene {
    load(
        "astronaut.glb",
        include_bytes!("../../../assets/astronaut.glb"),
    )
}

/// Makes one clip of all the file's animations so far.
fn merge_clips(gltf: &mut Gltf) {
    let animations = gltf.json["animations"].as_array().unwrap();
    let samplers: Vec<_> = animations.iter().map(|one| &one["samplers"][0]).collect();
    let channel = |(sampler, one): (usize, &Value)| json!({"sampler": sampler, "target": one["channels"][0]["target"]});
    let channels: Vec<_> = animations.iter().enumerate().map(channel).collect();
    gltf.json["animations"] = json!([{"name": "work", "samplers": samplers, "channels": channels}]);
}

/// A still base with a turning arm, which carries a morphing hand and a camera.
pub fn crane() -> Gltf {
    let mut gltf = Gltf::with(json!({
        "nodes": [
            {"name": "base", "mesh": 0, "children": [1, 4], "scale": [1.0, 1.5, 1.0]},
            {"name": "arm", "mesh": 0, "children": [2, 3], "translation": [1.0, 0.0, 0.1]},
            {"name": "hand", "mesh": 0, "translation": [1.0, 0.0, 0.1], "weights": [0.5]},
            {"name": "eye", "camera": 0, "translation": [0.0, 0.0, 6.0]},
            {"name": "sign", "mesh": 0, "translation": [0.0, 1.0, 0.0]},
        ],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}}],
    }));
    let target = gltf.floats(&[[0.0; 3], [0.5, 0.0, 0.0], [0.0, 0.9, 0.0]]);
    gltf.primitive()["targets"] = json!([{"POSITION": target}]);
    gltf.animate(
        1,
        "rotation",
        "LINEAR",
        &[[0.0, 0.0, 0.0, 2.0], [0.0, 0.0, 0.28, 0.96]],
    );
    gltf.animate(
        2,
        "weights",
        "CUBICSPLINE",
        &[[0.0], [0.0], [1.0], [2.0], [1.0], [5.0]],
    );
    merge_clips(&mut gltf);
    gltf
}

pub fn shear_at(x: f64) -> DAffine3 {
    let matrix = DMat3::from_cols(DVec3::NEG_X, DVec3::new(0.3, 1.0, 0.0), DVec3::Z);
    DAffine3::from_mat3_translation(matrix, DVec3::X * x)
}

fn objects_of(scene: &Scene) -> Vec<Object> {
    scene.objects().map(|(_, object)| object.clone()).collect()
}

#[test]
fn a_loaded_model_keeps_its_nodes_ids_and_clips() {
    for mut scene in [astronaut(), load("crane.glb", &crane().glb())] {
        let mut reloaded = Reloaded::of(&scene);
        assert!(reloaded.keeps_ids() && reloaded.saved.warnings.is_empty());
        assert_eq!(paths(&reloaded.scene), paths(&scene));
        assert_eq!(reloaded.count("nodes"), scene.nodes().count());
        assert_eq!(reloaded.scene.clips(), scene.clips());
        for clip in 0..scene.clips().len() {
            scene.set_clip(Some(clip)).unwrap();
            reloaded.scene.set_clip(Some(clip)).unwrap();
            reloaded.assert_masks_match(&scene, &TIMES, 1);
        }
    }
}

#[test]
fn a_camera_moves_with_its_node() {
    let mut scene = load("crane.glb", &crane().glb());
    scene.set_time(Some(0.3));
    let mut reloaded = Reloaded::of(&scene).scene;
    for time in TIMES {
        scene.set_time(time);
        reloaded.set_time(time);
        let [wanted, found] = [&scene, &reloaded].map(|scene| scene.cameras()[0].camera);
        assert!(
            found
                .gltf_transform()
                .abs_diff_eq(wanted.gltf_transform(), 1e-9)
        );
    }
}

#[test]
fn moved_and_repeated_models_play_where_they_stand() {
    for model in [astronaut(), load("crane.glb", &crane().glb())] {
        let mut scene = model.clone();
        let far = DAffine3::from_translation(DVec3::new(5e6 + 0.1, 0.0, 0.3));
        for (id, _) in model.objects() {
            scene
                .update(id, |object| object.transform = far * object.transform)
                .unwrap();
        }
        for x in [-2.0, 6.0] {
            for mut copy in objects_of(&model) {
                copy.transform = far * shear_at(x) * copy.transform;
                scene.add(copy).unwrap();
            }
        }
        let reloaded = Reloaded::of(&scene);
        assert_eq!(
            reloaded.count("meshes"),
            Reloaded::of(&model).count("meshes")
        );
        reloaded.assert_masks_match(&scene, &TIMES, 3);
        assert_eq!(
            Reloaded::of(&reloaded.scene).count("nodes"),
            reloaded.count("nodes")
        );
    }
}

#[test]
fn a_moved_part_and_a_still_object_below_a_moving_node_keep_their_motion() {
    let mut scene = load("crane.glb", &crane().glb());
    let hand = scene.find("hand").unwrap();
    scene
        .update(hand, |hand| hand.transform.translation.y -= 0.8)
        .unwrap();
    let arm = scene
        .object(scene.find("arm").unwrap())
        .unwrap()
        .node
        .unwrap();
    let lamp = Object::new(scene.add_mesh(ball(4)).unwrap()).with_node(arm);
    scene.add_named("lamp", lamp.at([-1.0, 0.0, 0.0])).unwrap();
    let reloaded = Reloaded::of(&scene);
    reloaded.assert_masks_match(&scene, &TIMES, 5);
    assert!(paths(&reloaded.scene).contains(&"lamp < base".into()));
}

#[test]
fn a_part_alone_keeps_the_length_of_its_clip() {
    let mut gltf = crane();
    gltf.json["animations"][0]["samplers"][1]["input"] = gltf.floats(&[[0.0], [3.0]]).into();
    let mut scene = load("crane.glb", &gltf.glb());
    let arm = scene.find("arm").unwrap();
    let reloaded = Reloaded::by(&Saver::new().objects(&[arm]), &scene);
    assert_eq!(reloaded.scene.clips()[0].duration, 3.0);
    for name in ["base", "hand", "sign"] {
        scene.remove(scene.find(name).unwrap()).unwrap();
    }
    reloaded.assert_masks_match(&scene, &[Some(1.0), Some(2.5), Some(3.5)], 1);
}

#[test]
fn a_clip_flips_switches_whenever_the_scene_was_saved() {
    let mut gltf = crane();
    let pointer = "/nodes/1/extensions/KHR_node_visibility/visible";
    let sampler = json!({
        "input": gltf.floats(&[[0.0], [1.0]]),
        "output": gltf.accessor(UNSIGNED_BYTE, &[[1_u8], [0]]),
        "interpolation": "STEP",
    });
    let target =
        json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
    let clip = &mut gltf.json["animations"][0];
    clip["samplers"].as_array_mut().unwrap().push(sampler);
    clip["channels"]
        .as_array_mut()
        .unwrap()
        .push(json!({"sampler": 2, "target": target}));
    let scene = load("blink.glb", &gltf.glb());
    for time in [None, Some(1.5)] {
        let mut posed = scene.clone();
        posed.set_time(time);
        Reloaded::of(&posed).assert_masks_match(&scene, &TIMES, 2);
    }
}

#[test]
fn what_only_a_lenient_loader_reads_is_mended() {
    // The joints have no common root, one is listed twice, a vertex names one twice, and a primitive has none.
    let mut gltf = Gltf::with(json!({
        "scenes": [{"nodes": [0, 1, 2]}],
        "nodes": [{"mesh": 0, "skin": 0, "translation": [-1.0, 0.0, 0.0]}, {}, {"translation": [0.5, 0.0, 0.0]}],
        "skins": [{"joints": [1, 2, 1]}],
    }));
    let rigid = gltf.primitive().clone();
    gltf.attribute(
        "JOINTS_0",
        UNSIGNED_BYTE,
        &[[0_u8, 0, 0, 0], [1, 0, 1, 0], [2, 0, 0, 0]],
    );
    gltf.attribute("WEIGHTS_0", UNSIGNED_BYTE, &[[85_u8, 85, 85, 0]; 3]);
    gltf.json["meshes"][0]["primitives"]
        .as_array_mut()
        .unwrap()
        .push(rigid);
    // Two keys have one time, and two channels one target.
    gltf.animate(2, "translation", "LINEAR", &[[9.0; 3], [9.0; 3]]);
    gltf.animate(
        2,
        "translation",
        "LINEAR",
        &[[0.0; 3], [0.3; 3], [-0.2; 3], [0.1; 3]],
    );
    gltf.json["animations"][1]["samplers"][0]["input"] =
        gltf.floats(&[[0.0], [1.0], [1.0], [2.0]]).into();
    merge_clips(&mut gltf);

    let scene = load("sloppy.glb", &gltf.glb());
    let reloaded = Reloaded::of(&scene);
    reloaded.assert_masks_match(&scene, &[None, Some(0.9), Some(1.0), Some(1.4)], 1);
    let json = &reloaded.json;
    assert_eq!(json["scenes"][0]["nodes"], json!([0]));
    assert_eq!(json["skins"][0]["joints"], json!([2, 4, 3, 1]));
    assert_eq!(
        json["animations"][0]["channels"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn keyframes_play_as_morphs() {
    let file = md2(&[], &["stand1", "stand2", "run1", "run2", "run3"]);
    let mut scene = Loader::new().load_bytes("imp.md2", &file).unwrap();
    let mut reloaded = Reloaded::of(&scene);
    let names: Vec<_> = reloaded
        .scene
        .clips()
        .iter()
        .map(|clip| &clip.name)
        .collect();
    assert_eq!(names, ["all frames", "stand", "run"]);
    reloaded.assert_masks_match(&scene, &[None, Some(0.03), Some(0.49), Some(0.51)], 1);
    for scene in [&mut scene, &mut reloaded.scene] {
        scene.set_clip(scene.find_clip("run").ok()).unwrap();
        scene.set_time(Some(0.525));
        assert!((scene.bounds().max.y - 3.5).abs() < 1e-5);
    }
}

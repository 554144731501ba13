//! glTF animations, skins and morph targets.

use serde_json::json;
use vkpick::glam::{Mat4, Vec3};
use vkpick::scene::Scene;

use crate::support::*;
use crate::writers::*;

/// Half of each vertex follows joint 1 through a second set of joints. That joint is not in the scene, and rises to 8.
pub fn skinned() -> Gltf {
    let nodes =
        json!([{"mesh": 0, "skin": 0, "translation": [99, 0, 0]}, {}, {"translation": [0, 0, 4]}]);
    let mut gltf = Gltf::with(json!({"nodes": nodes}));
    gltf.attribute("JOINTS_0", UNSIGNED_BYTE, &[[0u8, 200, 0, 0]; 3]);
    gltf.attribute("WEIGHTS_0", FLOAT, &[[2.0f32, 0.0, 0.0, 0.0]; 3]);
    gltf.attribute("JOINTS_1", UNSIGNED_SHORT, &[[0u16, 0, 0, 1]; 3]);
    gltf.attribute("WEIGHTS_1", FLOAT, &[[0.0f32, 0.0, 0.0, 2.0]; 3]);
    let binds = gltf.floats(
        &[Mat4::IDENTITY, Mat4::from_translation(Vec3::Z * -2.0)].map(|bind| bind.to_cols_array()),
    );
    gltf.add(
        "skins",
        json!({"joints": [1, 2], "inverseBindMatrices": binds}),
    );
    gltf.animate(
        2,
        "translation",
        "LINEAR",
        &[[0.0, 0.0, 4.0], [0.0, 0.0, 8.0]],
    );
    gltf
}

pub fn morphed() -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.primitive()["targets"] = json!([{}, {"POSITION": gltf.floats(&[[0.0, 0.0, 8.0]; 3])}]);
    gltf.json["meshes"][0]["weights"] = json!([0, 0.25]);
    gltf.animate(0, "weights", "LINEAR", &[[0.0], [0.0], [1.0], [1.0]]);
    gltf
}

/// How high the triangle is at a time.
#[track_caller]
fn assert_height(scene: &mut Scene, time: Option<f64>, z: f64) {
    scene.set_time(time);
    assert_bounds(scene, [0.0, 0.0, z], [1.0, 1.0, z]);
}

#[test]
fn a_moving_parent_carries_its_children_in_each_interpolation() {
    let (low, high, flat) = ([0.0; 3], [0.0, 0.0, 8.0], [0.0; 3]);
    let spline = [flat, low, flat, flat, high, flat];
    for (interpolation, keys, z) in [
        ("LINEAR", &[low, high][..], 2.0),
        ("STEP", &[low, high], 0.0),
        ("CUBICSPLINE", &spline, 1.25),
    ] {
        let mut gltf = Gltf::with(
            json!({"nodes": [{"children": [1], "translation": [0, 0, -1]}, {"mesh": 0}]}),
        );
        gltf.animate(0, "translation", interpolation, keys);
        let mut scene = load("a.glb", gltf.glb());
        assert_eq!(
            (scene.clips()[0].name.as_str(), scene.clips()[0].duration),
            ("translation", 2.0)
        );
        assert_height(&mut scene, None, -1.0);
        assert_height(&mut scene, Some(0.5), z);
    }
}

#[test]
fn still_objects_stay_in_order_among_moving_instances() {
    let mut gltf = crate::gltf_nodes::instanced();
    gltf.add(
        "nodes",
        json!({"mesh": 0, "name": "still", "translation": [0, 0, 1]}),
    );
    gltf.json["scenes"][0]["nodes"] = json!([1, 0]);
    gltf.animate(0, "translation", "LINEAR", &[[0.0; 3], [0.0, 0.0, 8.0]]);
    let mut scene = load("a.glb", gltf.glb());
    assert_eq!(names(&scene), [Some("still"), None, None]);
    scene.set_time(Some(1.0));
    assert_bounds(&scene, [0.0, -2.0, 1.0], [10.0, 1.0, 4.0]);
}

#[test]
fn a_skin_uses_every_joint_set_and_ignores_its_node() {
    let mut scene = load("a.glb", skinned().glb());
    assert_height(&mut scene, None, 1.0);
    assert_height(&mut scene, Some(1.0), 2.0);
}

#[test]
fn morph_weights_come_from_the_mesh_the_node_or_a_clip() {
    let mut gltf = morphed();
    let mut scene = load("a.glb", gltf.glb());
    assert_height(&mut scene, None, 2.0);
    assert_height(&mut scene, Some(1.5), 6.0);
    gltf.json["animations"] = json!([]);
    gltf.json["nodes"][0]["weights"] = json!([0, 1]);
    assert_height(&mut load("a.glb", gltf.glb()), None, 8.0);
}

#[test]
fn a_pose_that_overflows_shrinks_to_a_point() {
    let mut gltf = morphed();
    gltf.json["meshes"][0]["weights"] = json!([0, 1e38]);
    assert_bounds(&load("a.glb", gltf.glb()), [0.0; 3], [0.0; 3]);
}

#[test]
fn animation_pointers_move_nodes_and_others_warn() {
    let mut gltf = Gltf::triangle();
    gltf.animate(0, "translation", "LINEAR", &[[0.0; 3], [0.0, 0.0, 8.0]]);
    let channel = |to| {
        json!({
            "sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": to}}},
        })
    };
    gltf.json["animations"][0]["channels"] = json!([
        channel("/materials/0/emissiveFactor"),
        channel("/nodes/0/translation")
    ]);
    assert_height(
        &mut load_warning("a.glb", gltf.glb(), "animation 0"),
        Some(1.0),
        4.0,
    );
}

#[test]
fn a_broken_skin_is_named() {
    let mut gltf = skinned();
    gltf.json["skins"][0]["joints"] = json!([1]);
    refused(
        "a.glb",
        gltf.glb(),
        "mesh 0, primitive 0: vertex 0: joint index 1 is out of range",
    );
    gltf.json["skins"][0]["joints"] = json!([1, 9]);
    refused("a.glb", gltf.glb(), "skin 0: joint node 9 is out of range");
    gltf.json["skins"][0]["joints"] = json!([1, 2, 1]);
    refused("a.glb", gltf.glb(), "2 inverse bind matrices for 3 joints");
    gltf.attribute("WEIGHTS_0", FLOAT, &[[f32::NAN; 4]; 3]);
    refused("a.glb", gltf.glb(), "weight that is not finite");
}

#[test]
fn a_broken_channel_is_named() {
    let broken = |interpolation, keys: &[[f32; 3]], times: [[f32; 1]; 2]| {
        let mut gltf = Gltf::triangle();
        gltf.animate(0, "scale", interpolation, keys);
        gltf.json["animations"][0]["samplers"][0]["input"] = json!(gltf.floats(&times));
        gltf.glb()
    };
    let (keys, times) = ([[1.0; 3]; 2], [[0.0], [1.0]]);
    refused(
        "a.glb",
        broken("LINEAR", &keys[..1], times),
        "animation 0: channel 0: its 2 keys need 6 numbers",
    );
    refused(
        "a.glb",
        broken("LINEAR", &[[f32::INFINITY; 3]; 2], times),
        "not finite",
    );
    refused(
        "a.glb",
        broken("LINEAR", &keys, [[1.0], [0.0]]),
        "go backwards",
    );
    refused(
        "a.glb",
        broken("BOUNCE", &keys, times),
        "\"BOUNCE\" is not an interpolation",
    );
}

/// Adds an animation of what a JSON pointer names, with keys at 0 and 2 seconds.
fn animate_pointer<const N: usize>(gltf: &mut Gltf, pointer: &str, values: &[[f32; N]]) {
    gltf.animate(0, "", "LINEAR", values);
    let extensions = json!({"KHR_animation_pointer": {"pointer": pointer}});
    let animation = gltf.json["animations"]
        .as_array_mut()
        .unwrap()
        .last_mut()
        .unwrap();
    animation["channels"][0]["target"] = json!({"path": "pointer", "extensions": extensions});
}

#[test]
fn at_its_length_a_clip_shows_its_last_pose_and_then_loops() {
    let mut gltf = Gltf::triangle();
    gltf.animate(0, "translation", "LINEAR", &[[0.0; 3], [0.0, 0.0, 8.0]]);
    // In single precision, this length is a little less than 0.7.
    gltf.json["animations"][0]["samplers"][0]["input"] = json!(gltf.floats(&[[0.0], [0.7]]));
    let mut scene = load("a.glb", gltf.glb());
    assert_height(&mut scene, Some(0.7), 8.0);
    assert_height(&mut scene, Some(1.05), 4.0);
}

#[test]
fn all_clips_can_play_at_once() {
    let mut gltf = morphed();
    gltf.animate(0, "translation", "LINEAR", &[[0.0; 3], [0.0, 0.0, 2.0]]);
    let mut scene = load("a.glb", gltf.glb());
    scene.play_all_clips();
    assert_height(&mut scene, Some(1.0), 5.0);
    scene.set_clip(None).unwrap();
    assert_height(&mut scene, Some(1.0), 4.0);
}

#[test]
fn a_pointer_may_drive_one_weight() {
    let mut gltf = Gltf::triangle();
    let [one, eight] = [1.0, 8.0].map(|z| json!({"POSITION": gltf.floats(&[[0.0, 0.0, z]; 3])}));
    gltf.primitive()["targets"] = json!([one, eight]);
    gltf.json["meshes"][0]["weights"] = json!([1]);
    animate_pointer(&mut gltf, "/nodes/0/weights/1", &[[0.0], [1.0]]);
    assert_height(&mut load("a.glb", gltf.glb()), Some(1.0), 5.0);
}

#[test]
fn a_pointer_that_moves_a_matrix_leaves_its_scale_and_rotation() {
    let matrix = [0, 2, 0, 0, -3, 0, 0, 0, 0, 0, 1, 0, 9, 9, 9, 1];
    let mut gltf = Gltf::with(json!({"nodes": [{"mesh": 0, "matrix": matrix}]}));
    animate_pointer(
        &mut gltf,
        "/nodes/0/translation",
        &[[0.0; 3], [0.0, 0.0, 8.0]],
    );
    let mut scene = load("a.glb", gltf.glb());
    scene.set_time(Some(1.0));
    assert_bounds(&scene, [-3.0, 0.0, 4.0], [0.0, 2.0, 4.0]);
}

#[test]
fn a_pointer_flips_the_switches_of_all_below_its_node() {
    use vkpick::scene::Picking::{PassThrough, Pickable};

    for (switch, when_off) in [
        ("KHR_node_visibility/visible", (false, Pickable, Pickable)),
        (
            "KHR_node_selectability/selectable",
            (true, PassThrough, Pickable),
        ),
        (
            "KHR_node_hoverability/hoverable",
            (true, Pickable, PassThrough),
        ),
    ] {
        let mut gltf = Gltf::with(json!({"nodes": [{"children": [1]}, {"mesh": 0}]}));
        animate_pointer(
            &mut gltf,
            &format!("/nodes/0/extensions/{switch}"),
            &[[0.0], [1.0]],
        );
        let mut scene = load("a.glb", gltf.glb());
        let when_on = (true, Pickable, Pickable);
        for (time, wanted) in [
            (Some(1.9), when_off),
            (Some(2.0), when_on),
            (Some(0.0), when_off),
            (None, when_on),
        ] {
            scene.set_time(time);
            let (_, object) = scene.objects().next().unwrap();
            assert_eq!(
                (object.visible, object.picking, object.hovering),
                wanted,
                "{switch} at {time:?}"
            );
        }
    }
}

#[test]
fn a_camera_moves_with_the_node_above_it() {
    let mut gltf = Gltf::with(json!({
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0}, {"children": [2]}, {"camera": 0, "translation": [0, 0, 10]}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1}}],
    }));
    let quarter_turn = [0.0, 0.5_f32.sqrt(), 0.0, 0.5_f32.sqrt()];
    gltf.animate(
        1,
        "rotation",
        "LINEAR",
        &[[0.0, 0.0, 0.0, 1.0], quarter_turn],
    );
    let mut scene = load("a.glb", gltf.glb());
    for (time, back) in [(Some(2.0), Vec3::X), (None, Vec3::Z)] {
        scene.set_time(time);
        let camera = scene.cameras()[0].camera;
        assert!(
            camera.eye.as_vec3().abs_diff_eq(back * 10.0, 1e-4),
            "{camera:?}"
        );
        assert!(
            camera.axes()[2].as_vec3().abs_diff_eq(back, 1e-4),
            "{camera:?}"
        );
    }
}

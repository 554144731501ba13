//! The pose that is drawn is the pose that is picked.

use base64::Engine as _;
use fastrand::Rng;
use serde_json::json;
use vkpick::formats::Loader;
use vkpick::glam::DVec3;
use vkpick::scene::{Camera, Scene};
use vkpick::{Engine, Error, Highlight, Method, Query, SelectMode, demo};

use crate::paths::Paths;
use crate::scenes::{self, placed, quad};
use crate::support::*;

const TIMES: [Option<f64>; 4] = [None, Some(0.37), Some(1_790_000_001.61), Some(-2.2)];

/// A ball with two morph targets, under a node that turns and, halfway through, turns inside out.
fn morphing_ball() -> Scene {
    let ball = scenes::ball(6);
    let displaced = |by: fn([f32; 3]) -> [f32; 3]| {
        ball.positions
            .iter()
            .flat_map(|p| by(p.to_array()))
            .collect::<Vec<_>>()
    };
    let soup = |values: Vec<f32>| {
        ball.indices
            .iter()
            .flat_map(|&i| values[i as usize * 3..][..3].to_vec())
            .collect::<Vec<_>>()
    };
    let streams = [
        (soup(displaced(|p| p)), "VEC3", 3),
        (
            soup(displaced(|[x, y, _]| [y * y * 2.0, x, 0.0])),
            "VEC3",
            3,
        ),
        (
            soup(displaced(|[_, y, z]| [0.0, y * 0.8, z + 1.0])),
            "VEC3",
            3,
        ),
        (vec![0.0, 1.0, 2.0], "SCALAR", 1),
        (vec![0.0, 0.2, 1.0, -0.5, 0.1, 1.0], "SCALAR", 1),
        (
            vec![1.0, 1.0, 1.0, 1.5, 0.7, 1.0, -3.0, 1.0, 1.0],
            "VEC3",
            3,
        ),
    ];
    let (mut bytes, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (values, kind, width)) in streams.iter().enumerate() {
        views.push(json!({"buffer": 0, "byteOffset": bytes.len(), "byteLength": values.len() * 4}));
        accessors
            .push(json!({"bufferView": index, "componentType": 5126, "type": kind, "count": values.len() / width}));
        bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }
    let uri = format!(
        "data:application/octet-stream;base64,{}",
        base64::prelude::BASE64_STANDARD.encode(&bytes)
    );
    let file = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"children": [1]}, {"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 1}, {"POSITION": 2}]}]}],
        "animations": [{
            "samplers": [{"input": 3, "output": 4}, {"input": 3, "output": 5}],
            "channels": [
                {"sampler": 0, "target": {"node": 1, "path": "weights"}},
                {"sampler": 1, "target": {"node": 0, "path": "scale"}},
            ],
        }],
        "buffers": [{"byteLength": bytes.len(), "uri": uri}], "bufferViews": views, "accessors": accessors,
    });
    Loader::new()
        .load_bytes("ball.gltf", file.to_string().as_bytes())
        .unwrap()
}

/// A fine tube whose joints bend it far, with a morph target that swells its middle.
fn bending_tube() -> Scene {
    const JOINTS: usize = 5;
    let ball = scenes::ball(48);
    let points = || {
        ball.positions
            .iter()
            .map(|p| [p.x * 0.4, p.y * 2.0, p.z * 0.4])
    };
    // Each vertex lies between two joints.
    let along = |[_, y, _]: [f32; 3]| {
        ((y + 2.0) / 4.0 * (JOINTS - 1) as f32).clamp(0.0, JOINTS as f32 - 1.001)
    };
    let floats = |values: Vec<f32>| {
        values
            .into_iter()
            .flat_map(f32::to_le_bytes)
            .collect::<Vec<u8>>()
    };
    let streams = [
        (floats(points().flatten().collect()), "VEC3", 5126, 12),
        (
            points()
                .flat_map(|p| [along(p) as u8, along(p) as u8 + 1, 0, 0])
                .collect(),
            "VEC4",
            5121,
            4,
        ),
        (
            floats(
                points()
                    .flat_map(|p| [1.0 - along(p).fract(), along(p).fract(), 0.0, 0.0])
                    .collect(),
            ),
            "VEC4",
            5126,
            16,
        ),
        (
            floats(
                points()
                    .flat_map(|[x, y, z]| [x, 0.0, z].map(|v| v * (2.0 - y.abs())))
                    .collect(),
            ),
            "VEC3",
            5126,
            12,
        ),
        (
            ball.indices
                .iter()
                .flat_map(|index| index.to_le_bytes())
                .collect(),
            "SCALAR",
            5125,
            4,
        ),
        (floats(vec![0.0, 2.0]), "SCALAR", 5126, 4),
        (
            floats(vec![0.0, 0.0, -0.2, 0.98, 0.1, 0.0, 0.26, 0.96]),
            "VEC4",
            5126,
            16,
        ),
        (floats(vec![-0.2, 1.0]), "SCALAR", 5126, 4),
    ];
    let mut bytes = Vec::new();
    let mut views = Vec::new();
    let mut accessors = Vec::new();
    for (index, (data, kind, component, stride)) in streams.into_iter().enumerate() {
        views.push(json!({"buffer": 0, "byteOffset": bytes.len(), "byteLength": data.len()}));
        accessors.push(json!({"bufferView": index, "componentType": component, "type": kind, "count": data.len() / stride}));
        bytes.extend(data);
    }
    let mut nodes = vec![json!({"mesh": 0, "skin": 0})];
    let mut channels = vec![json!({"sampler": 1, "target": {"node": 0, "path": "weights"}})];
    for joint in 1..=JOINTS {
        nodes.push(json!({"children": if joint < JOINTS { vec![joint + 1] } else { vec![] }}));
        channels.push(json!({"sampler": 0, "target": {"node": joint, "path": "rotation"}}));
    }
    let attributes = json!({"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2});
    let uri = format!(
        "data:application/octet-stream;base64,{}",
        base64::prelude::BASE64_STANDARD.encode(&bytes)
    );
    let document = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": bytes.len(), "uri": uri}],
        "bufferViews": views,
        "accessors": accessors,
        "meshes": [{"primitives": [{"attributes": attributes, "indices": 4, "targets": [{"POSITION": 3}]}]}],
        "nodes": nodes,
        "skins": [{"joints": (1..=JOINTS).collect::<Vec<_>>()}],
        "scenes": [{"nodes": [0, 1]}],
        "animations": [{"samplers": [{"input": 5, "output": 6}, {"input": 5, "output": 7}], "channels": channels}],
    });
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tube.gltf");
    std::fs::write(&path, document.to_string()).unwrap();
    vkpick::formats::load(&path).unwrap()
}

#[test]
fn culling_a_bending_mesh_by_its_clusters_loses_nothing() {
    let mut scene = bending_tube();
    let mut paths = Paths::new();
    let mut pictures = Vec::new();
    for time in [0.0, 0.7, 1.9] {
        scene.set_time(Some(time));
        let camera = Camera::look_at([1.0, 0.5, 5.0], [0.0; 3]);
        let [masks] = &paths.agreed_masks(&scene, &[camera])[..] else {
            unreachable!()
        };
        assert!(masks.ids.iter().filter(|&&id| id == 1).count() > 500);
        assert!(!pictures.contains(&masks.ids), "the mesh has not moved");
        pictures.push(masks.ids.clone());
    }
    paths.finish();
}

fn skinned_creature() -> Scene {
    let assets = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets")).unwrap();
    let mut paths = assets.map(|entry| entry.unwrap().path());
    vkpick::formats::load(
        paths
            .find(|path| path.extension().is_some_and(|extension| extension == "glb"))
            .unwrap(),
    )
    .unwrap()
}

/// At every time the pick equals the mask, and away from edges the CPU's own posing finds the same points.
fn assert_follows_the_pose(scene: Scene, size: [u32; 2]) {
    let camera = Camera::overview(scene.bounds(), DVec3::Y, size);
    let mut engine = engine(scene, camera);
    engine.set_size(size).unwrap();
    let mut masks = Vec::new();
    for time in TIMES {
        engine.scene_mut().set_time(time);
        let mask = engine.ids().unwrap();
        let [gpu, cpu] = [Method::Ssbo, Method::Ray]
            .map(|method| pick_everywhere(&mut engine, |query| query.method(method)));
        assert_same("ssbo", &gpu.iter().map(id_of).collect::<Vec<_>>(), &mask);
        assert_requests_match(&mut engine, &mask, 29);

        let hits = mask.iter().filter(|&&id| id != 0).count();
        let agree = |(gpu, cpu): &(&vkpick::Answer, &vkpick::Answer)| match (gpu.hit(), cpu.hit()) {
            (Some(gpu), Some(cpu)) => {
                (gpu.id, gpu.triangle) == (cpu.id, cpu.triangle)
                    && gpu.position.distance(cpu.position) < 2e-3 * cpu.distance
                    && gpu.normal.unwrap().distance(cpu.normal.unwrap()) < 1e-2
            }
            (gpu, cpu) => gpu == cpu,
        };
        let disagreed = gpu.iter().zip(&cpu).filter(|pair| !agree(pair)).count();
        assert!(
            hits * 20 > mask.len() && disagreed * 20 < hits,
            "at {time:?}: {disagreed} of {hits} differ from the CPU's pose"
        );
        assert!(!masks.contains(&mask), "nothing moved at {time:?}");
        masks.push(mask);
    }
    hand_on(engine);
}

#[test]
fn keyframed_crowds_are_picked_in_their_pose() {
    assert_follows_the_pose(demo::crowd(9, false).unwrap(), SIZE);
}

#[test]
fn skinned_crowds_are_picked_in_their_pose() {
    // A skinned mesh is drawn whole for each pixel, so the image is small.
    assert_follows_the_pose(
        demo::crowd_of(skinned_creature(), 2, false).unwrap(),
        [20, 20],
    );
}

#[test]
fn morphed_and_mirroring_nodes_are_picked_in_their_pose() {
    assert_follows_the_pose(demo::crowd_of(morphing_ball(), 4, false).unwrap(), SIZE);
}

#[test]
fn a_cutouts_holes_stay_put_when_it_is_minified() {
    let mut scene = Scene::new();
    let leaves = scenes::leaves(&mut scene, &mut Rng::with_seed(4), 256);
    let [wall, hedge] =
        [quad(), quad().with_material(leaves)].map(|quad| scene.add_mesh(quad).unwrap());
    scene.add(placed(wall, [0.0, 0.0, -1.0], 50.0)).unwrap();
    scene.add(placed(hedge, [0.0; 3], 8.0)).unwrap();
    let mut engine = engine(scene, front());
    for distance in [0.3, 10.0] {
        engine
            .set_camera(Camera::look_at([0.0, 0.0, distance], [0.0; 3]))
            .unwrap();
        let mask = assert_exact(&mut engine, 2);
        let holes = mask.iter().filter(|&&id| id == 1).count();
        assert!((mask.len() / 3..mask.len() * 2 / 3).contains(&holes));
        let differing = picked_ids(&mut engine, Method::Ray)
            .iter()
            .zip(&mask)
            .filter(|(cpu, gpu)| cpu != gpu)
            .count();
        assert!(differing < mask.len() / 25, "{differing}");
    }
    hand_on(engine);
}

#[test]
fn glass_is_blended_and_hit_from_its_minimum_alpha() {
    let mut scene = Scene::new();
    let red = scenes::material(&mut scene, |material| {
        (material.color, material.unlit) = ([1.0, 0.0, 0.0, 1.0].into(), true)
    });
    let blue = scenes::material(&mut scene, |material| {
        (material.color, material.unlit, material.alpha) = (
            [0.0, 0.0, 1.0, 0.25].into(),
            true,
            vkpick::scene::Alpha::Blend,
        );
    });
    for (material, z) in [(blue, 1.0), (red, 0.0)] {
        let mesh = scene.add_mesh(quad().with_material(material)).unwrap();
        scene.add(placed(mesh, [0.0, 0.0, z], 9.0)).unwrap();
    }
    let mut engine = engine(scene, front());
    for (min_alpha, id) in [(0.25, 1), (0.26, 2)] {
        engine.scene_mut().set_min_alpha(min_alpha).unwrap();
        assert_eq!(distinct(assert_exact(&mut engine, 1)), [id]);
        let pixel = engine.render().unwrap().rgba[..3].to_vec();
        assert!(
            pixel
                .iter()
                .zip([225, 0, 137])
                .all(|(&found, wanted)| found.abs_diff(wanted) <= 2),
            "{pixel:?}"
        );
    }
    hand_on(engine);
}

fn flock(count: u32) -> Engine {
    let scene = demo::crowd(count, true).unwrap();
    let camera = Camera::overview(scene.bounds(), DVec3::Y, SIZE);
    let mut close = camera;
    close.eye = camera.target.lerp(camera.eye, 0.5);
    let mut engine = engine(scene, close);
    engine.set_size([40, 30]).unwrap();
    engine
}

#[test]
fn a_flock_is_picked_where_it_has_walked_to_and_walks_alike_on_every_run() {
    let mut engine = flock(90);
    let mut seen = Vec::new();
    for time in [0.0, 0.7, 3.0] {
        engine.scene_mut().set_time(Some(time));
        let mask = assert_exact(&mut engine, 15);
        assert_requests_match(&mut engine, &mask, 29);
        seen.push(engine.masks().unwrap());
    }
    let moved = seen[0]
        .ids
        .iter()
        .zip(&seen[2].ids)
        .filter(|(before, after)| **before != 0 && before != after)
        .count();
    assert!(moved * 2 > seen[0].ids.iter().filter(|&&id| id != 0).count());

    engine.scene_mut().set_time(Some(0.7));
    assert!(
        engine.masks().unwrap() == seen[1],
        "going back in time gave another flock"
    );
    engine.scene_mut().set_time(Some(7200.0));
    assert_exact(&mut engine, 15);
    let mut second = flock(90);
    second.scene_mut().set_time(Some(3.0));
    assert!(
        second.masks().unwrap() == seen[2],
        "another run gave another flock"
    );

    let refusal = engine
        .pick(&Query::pixel((1, 1)).method(Method::Ray))
        .unwrap_err();
    assert!(matches!(&refusal, Error::Unsupported(reason) if reason.contains("live on the GPU")));
    [engine, second].into_iter().for_each(hand_on);
}

#[test]
fn the_selection_follows_its_walker() {
    let mut engine = flock(12);
    engine.scene_mut().set_time(Some(0.0));
    let mask = engine.ids().unwrap();
    let index = (0..mask.len())
        .filter(|&index| mask[index] != 0)
        .min_by_key(|index| index.abs_diff(mask.len() / 2 + 20))
        .unwrap();
    let click = engine
        .request(
            &Query::pixel(pixels(&engine)[index]),
            Highlight::Select(SelectMode::Replace),
        )
        .unwrap();
    let walker = engine.wait(click).unwrap().answer.objects[0];

    engine.scene_mut().set_time(Some(1.0));
    let (later, highlighted) = (engine.ids().unwrap(), engine.render().unwrap());
    engine.select(SelectMode::Replace, &[]);
    let changed = changed_pixels(&highlighted, &engine.render().unwrap());
    assert!(later.contains(&walker.get()));
    assert!((0..later.len()).all(|index| later[index] != walker.get() || changed[index]));
    hand_on(engine);
}

#[test]
fn a_pixel_that_sees_more_walkers_than_its_list_holds_is_still_right() {
    // A list is no longer than the flock, and a pixel on a walker sees several of its spans.
    let mut engine = flock(2);
    let walker = engine
        .scene()
        .bounds_of(&[engine.scene().objects().next().unwrap().0]);
    engine
        .set_camera(Camera::overview(walker, DVec3::Y, engine.view().size()))
        .unwrap();
    assert_exact(&mut engine, 2);
    hand_on(engine);
}

#[test]
fn an_instance_takes_at_most_128_bytes_of_gpu_memory() {
    for flock in [false, true] {
        let [few, many] = [100_000, 200_000].map(|count| {
            let mut engine = own_engine(demo::crowd(count, flock).unwrap(), front());
            engine.prepare(Method::Ssbo).unwrap();
            let bytes = engine.gpu_memory();
            hand_on(engine);
            bytes
        });
        assert!(
            (many - few) / 100_000 <= 128,
            "{} bytes",
            (many - few) / 100_000
        );
    }
}

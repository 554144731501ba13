//! The pick equals the picture.

use fastrand::Rng;
use vkpick::glam::{DVec2, DVec3};
use vkpick::scene::{Camera, Mesh, Object, Primitive, Projection, Scene, Section};
use vkpick::{Highlight, Method, ObjectId, Query};

use crate::scenes::{self, Contents, placed, quad};
use crate::support::*;

/// From outside, from the midst of things, orthographic, and through an off-centre lens.
pub fn cameras(centre: DVec3) -> [Camera; 4] {
    let from = |eye: [f64; 3]| Camera::look_at(centre + DVec3::from(eye), centre);
    let (mut orthographic, mut calibrated) = (from([-3.0, 1.0, 2.0]), from([2.0, -5.0, 9.0]));
    orthographic.projection = Projection::Orthographic { height: 8.0 };
    calibrated.projection = Projection::Intrinsics {
        focal: DVec2::new(70.0, 55.0),
        centre: DVec2::new(20.0, 30.5),
    };
    [
        from([3.0, 4.0, 11.0]),
        from([0.4, 0.3, 1.5]),
        orthographic,
        calibrated,
    ]
}

#[test]
fn the_pick_equals_the_main_pass_at_every_pixel_of_random_scenes() {
    for atomics64 in [true, false] {
        let mut options = options();
        options.atomics64 = atomics64;
        let mut engine = shared_engine(Scene::new(), front(), options);
        for index in 0..4 {
            let centre = if index % 2 == usize::from(atomics64) {
                DVec3::new(5e5, 5e6, 100.0)
            } else {
                DVec3::ZERO
            };
            engine.set_scene(scenes::random(
                index as u64 + 10 * u64::from(atomics64),
                Contents::Everything,
                centre,
            ));
            engine.set_camera(cameras(centre)[index]).unwrap();
            let mask = assert_exact(&mut engine, 5);
            assert_requests_match(&mut engine, &mask, 13);
        }
        hand_on(engine);
    }
}

#[test]
fn every_gpu_method_and_the_debug_attachment_agree_also_under_a_section() {
    let mut engine = engine(
        scenes::random(5, Contents::Everything, DVec3::ZERO),
        cameras(DVec3::ZERO)[0],
    );
    let whole = engine.ids().unwrap();
    let planes = [(DVec3::new(0.3, 0.1, 2.0), 1.0), (DVec3::X, 2.5)]
        .map(|(normal, distance)| Section { normal, distance });
    engine.scene_mut().set_sections(&planes).unwrap();
    let mask = assert_exact(&mut engine, 20);
    assert_ne!(mask, whole);
    assert_same("the debug attachment", &engine.debug_ids().unwrap(), &mask);
    assert_same("mrt", &picked_ids(&mut engine, Method::Mrt), &mask);

    for method in [Method::Color, Method::SsboFull] {
        let queries: Vec<_> = pixels(&engine)
            .into_iter()
            .step_by(17)
            .map(|at| Query::pixel(at).method(method))
            .collect();
        let answers = engine.pick_many(&queries).unwrap();
        assert_same(
            method.name(),
            &answers.iter().map(id_of).collect::<Vec<_>>(),
            &mask.iter().copied().step_by(17).collect::<Vec<_>>(),
        );
        for hit in answers.iter().filter_map(|answer| answer.hit()) {
            assert!(
                hit.position.x < 2.7,
                "{method} hit what is cut away: {hit:?}"
            );
        }
    }
    hand_on(engine);
}

#[test]
fn of_coincident_surfaces_the_one_shown_is_picked() {
    for atomics64 in [true, false] {
        let (mut scene, mut rng) = (Scene::new(), Rng::with_seed(2));
        let glass = scenes::glass(&mut scene, 0.5);
        let [solid, pane] =
            [quad(), quad().with_material(glass)].map(|quad| scene.add_mesh(quad).unwrap());
        let mut ids: Vec<u32> = (1..=120).map(|id| id * 35_000_000).collect();
        rng.shuffle(&mut ids);
        for (index, &id) in ids.iter().enumerate() {
            // Two piles of identical quads, the left with one pane in its midst; and coplanar ones between.
            let (mesh, position) = match index % 3 {
                0 => (if index == 30 { pane } else { solid }, [-3.5, 0.0, 0.0]),
                1 => (solid, [3.5, 0.0, 0.0]),
                _ => (solid, [rng.f64() * 2.0 - 1.0, rng.f64() * 6.0 - 3.0, 0.0]),
            };
            scene
                .add_with_id(ObjectId::new(id).unwrap(), Object::new(mesh).at(position))
                .unwrap();
        }
        if atomics64 {
            // With this many slots and so large a mesh, ranks cannot follow from slots and addresses alone.
            scene.add_mesh(Mesh::new(vec![quad(); 1 << 14])).unwrap();
            (0..2100).for_each(|_| _ = scene.add(Object::new(solid).at([0.0, 0.0, 50.0])).unwrap());
        }
        let mut options = options();
        options.atomics64 = atomics64;
        let mut engine = shared_engine(scene, Camera::look_at([1.0, 2.0, 10.0], [0.0; 3]), options);
        let mask = assert_exact(&mut engine, 8);
        assert_requests_match(&mut engine, &mask, 11);
        assert_same("the debug attachment", &engine.debug_ids().unwrap(), &mask);

        for (x, shown) in [(-3.5, ids[30]), (3.5, ids[118])] {
            let at = engine
                .view()
                .project(DVec3::new(x, 0.0, 0.0))
                .unwrap()
                .as_ivec2();
            for method in [
                Method::Ssbo,
                Method::SsboFull,
                Method::Color,
                Method::Mrt,
                Method::Ray,
            ] {
                assert_eq!(
                    id_of(
                        &engine
                            .pick(&Query::pixel((at.x, at.y)).method(method))
                            .unwrap()
                    ),
                    shown,
                    "{method}"
                );
            }
        }
        hand_on(engine);
    }
}

#[test]
fn within_an_object_the_last_of_equal_triangles_is_hit() {
    let mut scene = Scene::new();
    let repeated = Primitive::triangles(quad().positions, [0, 1, 2].repeat(200));
    let mesh = scene.add_mesh(Mesh::new(vec![repeated])).unwrap();
    scene.add(placed(mesh, [0.0; 3], 3.0)).unwrap();
    let mut engine = engine(scene, front());
    let query = Query::pixel((40, 30));
    let ticket = engine.request(&query, Highlight::None).unwrap();
    for answer in [
        engine.wait(ticket).unwrap().answer,
        engine.pick(&query).unwrap(),
        engine.pick(&query.method(Method::Mrt)).unwrap(),
    ] {
        assert_eq!(answer.hits[0].triangle, Some(199));
    }
    hand_on(engine);
}

#[test]
fn a_hit_agrees_with_the_cpus_ray_and_with_the_masks() {
    let centre = DVec3::new(5e5, 5e6, 100.0);
    let mut engine = engine(scenes::random(8, Contents::Surfaces, centre), front());
    for camera in cameras(centre) {
        engine.set_camera(camera).unwrap();
        let masks = engine.masks().unwrap();
        let [gpu, cpu] = [Method::Ssbo, Method::Ray]
            .map(|method| pick_everywhere(&mut engine, |query| query.method(method)));
        let (mut compared, mut disagreed) = (0, 0);
        for (index, (gpu, cpu)) in gpu.iter().zip(&cpu).enumerate() {
            let [gpu_surface, cpu_surface] =
                [gpu, cpu].map(|answer| answer.hit().map(|hit| (hit.id, hit.triangle)));
            disagreed += usize::from(gpu_surface != cpu_surface);
            let (Some(gpu), Some(cpu), true) = (gpu.hit(), cpu.hit(), gpu_surface == cpu_surface)
            else {
                continue;
            };
            assert!(gpu.normal.unwrap().distance(cpu.normal.unwrap()) < 1e-3);
            assert!(
                gpu.normal
                    .unwrap()
                    .distance(DVec3::from(masks.normals[index].map(f64::from)))
                    < 1e-5
            );
            // Snapping moves a hit along a surface that is seen nearly edge-on.
            if cpu
                .normal
                .unwrap()
                .dot(engine.view().ray(pixels(&engine)[index]).direction)
                < -0.3
            {
                assert!(
                    gpu.position.distance(cpu.position) < 5e-3,
                    "{gpu:?} {cpu:?}"
                );
                assert!((gpu.distance - cpu.distance).abs() < 5e-3);
                assert!(gpu.barycentric.unwrap().distance(cpu.barycentric.unwrap()) < 0.25);
                assert!(
                    gpu.uv
                        .zip(cpu.uv)
                        .is_none_or(|(gpu, cpu)| gpu.distance(cpu) < 0.05)
                );
                let depth = (camera.eye - cpu.position).dot(camera.axes()[2]);
                assert!((f64::from(masks.depth[index]) - depth).abs() < 5e-3);
                compared += 1;
            }
        }
        assert!(
            compared > 400 && disagreed < 60,
            "{compared} compared, {disagreed} disagreed"
        );
    }
    hand_on(engine);
}

#[test]
fn an_empty_scene_and_a_single_pixel_work() {
    let mut engine = engine(Scene::new(), front());
    engine.set_size([1, 1]).unwrap();
    assert_eq!(
        (engine.ids().unwrap(), engine.debug_ids().unwrap()),
        (vec![0], vec![0])
    );
    assert_eq!(engine.render().unwrap().rgba.len(), 4);
    let whole = Query::region(engine.view().rect());
    for query in Method::ALL
        .iter()
        .map(|&method| Query::pixel((0, 0)).method(method))
        .chain([whole.clone(), whole.through()])
    {
        assert_eq!(engine.pick(&query).unwrap().objects, []);
    }

    let mesh = engine.scene_mut().add_mesh(quad()).unwrap();
    let id = engine.scene_mut().add(Object::new(mesh)).unwrap();
    assert_eq!(assert_exact(&mut engine, 1), [id.get()]);
    for outside in [(-1, 0), (0, 1), (i32::MAX, i32::MIN)] {
        for &method in Method::ALL {
            assert_eq!(
                engine
                    .pick(&Query::pixel(outside).method(method))
                    .unwrap()
                    .hits,
                []
            );
        }
    }
    hand_on(engine);
}

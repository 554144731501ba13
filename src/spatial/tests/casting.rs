//! Rays find what brute force finds, leave no gaps, and break ties as the GPU does.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};

use super::reference::{Element, elements};
use super::world::{World, down_at, grid};
use crate::query::{Method, ObjectId};
use crate::scene::{Alpha, Material, Mesh, Object, Picking, Primitive, Ray, Scene};

/// Each object's nearest surface, near to far, up to the first blocker.
fn brute_force(scene: &Scene, elements: &[Element], ray: &Ray) -> Vec<(ObjectId, f64)> {
    let mut nearest = BTreeMap::new();
    for element in elements {
        if let Some(distance) = element.seen_at(scene, ray) {
            let known = nearest
                .entry(element.id)
                .or_insert((distance, element.blocks));
            known.0 = distance.min(known.0);
        }
    }
    let mut stack: Vec<_> = nearest.into_iter().collect();
    stack.sort_by(|(_, a), (_, b)| a.0.total_cmp(&b.0));
    stack
        .into_iter()
        .map_while(|(id, (distance, blocks))| (!blocks).then_some((id, distance)))
        .collect()
}

#[test]
fn rays_equal_brute_force_even_after_edits() {
    let mut compared = 0;
    for seed in 0..12 {
        let mut world = World::random(seed, 80);
        for _ in 0..6 {
            world.stir();
            let (filter, rays) = (world.filter(), [(); 25].map(|()| world.ray()));
            let elements = elements(&world.scene, &filter);
            for ray in rays {
                let cast = |all| {
                    world
                        .spatial
                        .cast(&world.scene, ray, Method::Ray, all, &filter)
                };
                let (stack, expected) = (cast(true), brute_force(&world.scene, &elements, &ray));
                assert_eq!(stack.len(), expected.len(), "seed {seed}");
                for (hit, (id, distance)) in stack.iter().zip(expected) {
                    assert_eq!(hit.id, id, "seed {seed}");
                    assert!((hit.distance - distance).abs() < 1e-5, "seed {seed}");
                    assert!(
                        hit.position
                            .abs_diff_eq(ray.origin + ray.direction.normalize() * distance, 1e-5)
                    );
                    assert!(hit.normal.is_some_and(
                        |normal| normal.is_normalized() && normal.dot(ray.direction) <= 0.0
                    ));
                    compared += 1;
                }
                assert_eq!(cast(false).first(), stack.first(), "seed {seed}");
            }
        }
    }
    assert!(compared > 500, "{compared}");
}

#[test]
fn a_hit_names_its_triangle_and_weights_the_corners() {
    let mut world = World::empty(0);
    let mesh = world.scene.add_mesh(grid(2, |_, _| 1.0)).unwrap();
    world.scene.add_named("floor", Object::new(mesh)).unwrap();
    world.sync();
    let hit = world.nearest(down_at(0.5625, 0.625), Method::Ray).unwrap();
    assert_eq!(
        (hit.name.as_deref(), hit.triangle, hit.distance),
        (Some("floor"), Some(6), 9.0)
    );
    assert_eq!(
        (hit.barycentric, hit.normal),
        (Some(DVec3::new(0.625, 0.25, 0.125)), Some(DVec3::Y))
    );
}

#[test]
fn nothing_slips_through_shared_edges_and_corners() {
    for seed in 0..40 {
        let mut world = World::empty(seed);
        let whole = grid(12, |_, _| world.rng.f32() * 0.01);
        let scale = [1e-6, 1.0, 1e7][seed as usize % 3];
        let matrix3 =
            DMat3::from_quat(DQuat::from_scaled_axis(world.vector() * (seed % 4) as f64)) * scale;
        let transform = DAffine3 {
            matrix3,
            translation: world.vector() * scale * [0.0, 1e6][seed as usize / 20],
        };
        // Alternate triangles go to two objects, so that edges are shared within and between objects.
        for half in 0..2 {
            let indices = whole
                .indices
                .chunks(9)
                .skip(half)
                .step_by(2)
                .flatten()
                .copied()
                .collect();
            let mesh = world
                .scene
                .add_mesh(Primitive::triangles(whole.positions.clone(), indices))
                .unwrap();
            world
                .scene
                .add(Object::new(mesh).with_transform(transform))
                .unwrap();
        }
        world.sync();
        let is_inner = |p: &Vec3| p.x.min(p.z) > 0.0 && p.x.max(p.z) < 1.0;
        for triangle in whole.indices.chunks(3) {
            let [a, b] = [0, 1].map(|corner| whole.positions[triangle[corner] as usize]);
            for along in [0.0, 0.5, world.rng.f64()]
                .into_iter()
                .filter(|_| is_inner(&a) && is_inner(&b))
            {
                let target = transform.transform_point3(a.as_dvec3().lerp(b.as_dvec3(), along));
                let direction =
                    matrix3 * (DVec3::NEG_Y + world.vector() * f64::from(world.rng.u8(..2)) * 0.3);
                let ray = Ray {
                    origin: target - direction * [1.0, 1e4][world.rng.usize(..2)],
                    direction,
                };
                assert!(
                    world.nearest(ray, Method::Ray).is_some(),
                    "seed {seed}: {ray:?}"
                );
            }
        }
    }
}

#[test]
fn ties_go_to_glass_then_to_the_later_object_then_to_the_later_triangle() {
    let mut world = World::empty(0);
    let glass = world
        .scene
        .add_material(Material {
            alpha: Alpha::Blend,
            ..Material::default()
        })
        .unwrap();
    let flat = |cells| grid(cells, |_, _| 0.3);
    let numbered = |index, primitive| Primitive {
        source_index: Some(index),
        ..primitive
    };
    let meshes = [
        Mesh::new(vec![
            numbered(0, flat(2).with_material(glass)),
            numbered(1, flat(3)),
        ]),
        flat(7).into(),
        Mesh::new(vec![numbered(0, flat(5)), numbered(1, flat(1))]),
    ];
    for mesh in meshes {
        let mesh = world.scene.add_mesh(mesh).unwrap();
        world.scene.add(Object::new(mesh)).unwrap();
    }
    world.sync();
    for _ in 0..500 {
        let origin = world.vector() * 9.0 + DVec3::Y * 10.0;
        let ray = Ray {
            origin,
            direction: DVec3::new(0.5, 0.3, 0.5) + world.vector().with_y(0.0) * 0.45 - origin,
        };
        let stack = world.stack(ray, Method::Ray);
        let order: Vec<_> = stack
            .iter()
            .map(|hit| (hit.id.get(), hit.primitive))
            .collect();
        assert_eq!(order, [(1, Some(0)), (3, Some(1)), (2, None)]);
        assert!(stack.is_sorted_by_key(|hit| hit.distance));
        assert_eq!(
            world
                .nearest(ray, Method::Ray)
                .map(|hit| (hit.id.get(), hit.primitive)),
            Some(order[0])
        );
    }
}

#[test]
fn a_blocker_ends_a_deep_stack() {
    let mut world = World::empty(0);
    let sheet = world.scene.add_mesh(grid(1, |_, _| 0.0)).unwrap();
    let add = |layer: i32| {
        world
            .scene
            .add(Object::new(sheet).at([0.0, f64::from(-layer), 0.0]))
            .unwrap()
    };
    let ids: Vec<_> = (0..70_000).map(add).collect();
    world
        .scene
        .update(ids[60_000], |object| object.picking = Picking::Blocks)
        .unwrap();
    world.sync();
    for method in [Method::Ray, Method::Box] {
        assert!(
            world
                .stack(down_at(0.3, 0.4), method)
                .iter()
                .map(|hit| &hit.id)
                .eq(&ids[..60_000])
        );
        assert_eq!(world.nearest(down_at(0.3, 0.4), method).unwrap().id, ids[0]);
        let just_above = Ray {
            origin: DVec3::new(0.3, -59_999.5, 0.4),
            direction: DVec3::NEG_Y,
        };
        assert_eq!(world.nearest(just_above, method), None);
    }
}

#[test]
fn any_length_of_direction_works_and_a_broken_ray_hits_nothing() {
    let mut world = World::empty(0);
    let sheet = world.scene.add_mesh(grid(1, |_, _| 0.0)).unwrap();
    world.scene.add(Object::new(sheet)).unwrap();
    world.sync();
    let distance = |ray| world.nearest(ray, Method::Ray).map(|hit| hit.distance);
    let scaled = |length: f64| {
        distance(Ray {
            direction: DVec3::NEG_Y * length,
            ..down_at(0.3, 0.4)
        })
    };
    assert_eq!([1e-300, 7.0, 1e300].map(scaled), [Some(10.0); 3]);
    assert_eq!([0.0, f64::NAN, f64::INFINITY].map(scaled), [None; 3]);
    assert_eq!(
        [f64::NAN, f64::INFINITY, 1e300].map(|x| distance(down_at(x, 0.4))),
        [None; 3]
    );
}

#[test]
fn objects_of_absurd_size_do_not_hide_the_rest() {
    let mut world = World::empty(0);
    let sheet = grid(3, |x, _| x);
    let vast = Primitive {
        positions: sheet.positions.iter().map(|p| (p - 0.5) * 1e29).collect(),
        ..sheet.clone()
    };
    let [sheet, vast] = [sheet, vast].map(|primitive| world.scene.add_mesh(primitive).unwrap());
    let wanted = world
        .scene
        .add(Object::new(sheet).at([0.0, 5.0, 0.0]))
        .unwrap();
    for round in 0..3000 {
        let scale = DVec3::splat([0.0, 1e-29, 1e29][round % 3]);
        let transform =
            DAffine3::from_scale_rotation_translation(scale, DQuat::IDENTITY, DVec3::NEG_Y * 9e29);
        world
            .scene
            .add(Object::new([sheet, vast][round % 2]).with_transform(transform))
            .unwrap();
        world.sync();
    }
    for method in [Method::Ray, Method::Sphere, Method::Box, Method::Capsule] {
        assert_eq!(world.nearest(down_at(0.3, 0.4), method).unwrap().id, wanted);
    }
}

//! Fitted proxies hold their objects, and callers' own ones are where they were put.

use glam::{DAffine3, DQuat, DVec3};

use super::world::{World, down_at, grid};
use crate::query::{Filter, Method, ObjectId};
use crate::scene::{Object, Picking, Proxy, Ray, Section};
use crate::spatial::solids::first_crossing;

const PROXY_METHODS: [Method; 3] = [Method::Sphere, Method::Box, Method::Capsule];

#[test]
fn a_proxy_never_misses_what_a_ray_hits_and_the_tree_loses_no_proxy() {
    let mut compared = 0;
    for seed in 0..12 {
        let mut world = World::random(seed, 60);
        for _ in 0..10 {
            let (id, ends) = (world.any_id(), [world.vector() * 4.0, world.vector()]);
            let generous = vec![
                Proxy::sphere(DVec3::ZERO, 9.0),
                Proxy::capsule(ends[0] * 4.0, ends[1], 0.5),
            ];
            world.scene.set_proxies(id, generous).unwrap();
            world.stir();
            let blockers: Vec<_> = world
                .scene
                .objects()
                .filter(|(_, o)| o.picking == Picking::Blocks)
                .collect();
            let filter = Filter {
                exclude: blockers.iter().map(|&(id, _)| id).collect(),
                ..Filter::default()
            };
            for (ray, method) in (0..60)
                .map(|round| (world.ray(), PROXY_METHODS[round % 3]))
                .collect::<Vec<_>>()
            {
                let cast =
                    |method, all| world.spatial.cast(&world.scene, ray, method, all, &filter);
                let stack = cast(method, true);
                for exact in cast(Method::Ray, true) {
                    assert!(
                        stack.iter().any(|hit| hit.id == exact.id),
                        "seed {seed}: {method} misses {}",
                        exact.id
                    );
                    compared += 1;
                }
                assert!(stack.is_sorted_by_key(|hit| hit.distance));
                assert_eq!(
                    cast(method, false).first().map(|hit| hit.id),
                    stack.first().map(|hit| hit.id)
                );
                let mut ids: Vec<_> = stack.iter().map(|hit| hit.id).collect();
                ids.sort_by_key(|&id| world.scene.objects.slot(id));
                assert_eq!(
                    ids,
                    crossed_one_by_one(&world, ray, method, &filter),
                    "seed {seed}: {method}"
                );
            }
        }
    }
    assert!(compared > 2000, "{compared}");
}

fn crossed_one_by_one(world: &World, ray: Ray, method: Method, filter: &Filter) -> Vec<ObjectId> {
    let (scene, mut crossed) = (&world.scene, Vec::new());
    for (id, _) in scene
        .objects()
        .filter(|(id, object)| object.response(*id, filter) == Picking::Pickable)
    {
        let note =
            |solid, _| crossed.extend(first_crossing(&ray, &solid, scene.sections()).map(|_| id));
        scene.visit_proxies(scene.objects.slot(id).unwrap(), method, note);
    }
    crossed.dedup();
    crossed
}

/// One flat sheet, 8 along X and 6 along Z, centred on the origin.
fn one_sheet() -> (World, ObjectId) {
    let mut world = World::empty(0);
    let mut sheet = grid(1, |_, _| 0.0);
    sheet
        .positions
        .iter_mut()
        .for_each(|p| *p = (*p - 0.5) * glam::Vec3::new(8.0, 0.0, 6.0));
    let mesh = world.scene.add_mesh(sheet).unwrap();
    let id = world.scene.add(Object::new(mesh)).unwrap();
    world.sync();
    (world, id)
}

#[track_caller]
fn assert_hit(world: &World, ray: Ray, method: Method, name: Option<&str>, distance: f64) {
    let hit = world.nearest(ray, method).expect("a hit");
    assert_eq!((hit.proxy.as_deref(), hit.triangle), (name, None));
    assert!(
        (hit.distance - distance).abs() < 1e-4,
        "{} is not {distance}",
        hit.distance
    );
    assert!(
        hit.position
            .abs_diff_eq(ray.origin + ray.direction * distance, 1e-4)
    );
}

#[test]
fn fitted_proxies_are_tight() {
    let (world, _) = one_sheet();
    assert_hit(&world, down_at(3.0, 0.0), Method::Sphere, None, 6.0);
    assert_hit(&world, down_at(3.0, 0.0), Method::Box, None, 10.0);
    assert_hit(&world, down_at(3.0, 0.0), Method::Capsule, None, 7.0);
    assert_hit(&world, down_at(5.8, 0.0), Method::Capsule, None, 7.6);
    assert_eq!(world.nearest(down_at(4.1, 3.1), Method::Sphere), None);
    assert_eq!(world.nearest(down_at(4.1, 0.0), Method::Box), None);
    assert_eq!(world.nearest(down_at(0.0, 3.1), Method::Capsule), None);
    let along_the_axis = Ray {
        origin: DVec3::X * 10.0,
        direction: DVec3::NEG_X,
    };
    assert_hit(&world, along_the_axis, Method::Capsule, None, 3.0);
}

#[test]
fn a_ray_from_inside_hits_where_it_leaves_and_a_section_cuts_the_solid() {
    let (mut world, _) = one_sheet();
    assert_hit(
        &world,
        Ray {
            origin: DVec3::Y,
            direction: DVec3::NEG_Y,
        },
        Method::Sphere,
        None,
        6.0,
    );
    world
        .scene
        .set_sections(&[Section {
            normal: DVec3::Y * 2.0,
            distance: 2.0,
        }])
        .unwrap();
    assert_hit(&world, down_at(0.0, 0.0), Method::Sphere, None, 9.0);
    assert_eq!(
        world.nearest(
            Ray {
                origin: DVec3::new(9.0, 2.0, 0.0),
                direction: DVec3::NEG_X
            },
            Method::Sphere
        ),
        None
    );
}

#[test]
fn own_proxies_replace_the_fitted_ones_and_move_and_go_with_their_object() {
    let (mut world, id) = one_sheet();
    assert!(world.nearest(down_at(0.0, 0.0), Method::Sphere).is_some());
    let own = vec![
        Proxy::sphere([20.0, 0.0, 0.0], 1.0).named("low"),
        Proxy::cuboid([20.0, 3.0, 1.0], [22.0, 2.0, -1.0]).named("high"),
    ];
    world.scene.set_proxies(id, own.clone()).unwrap();
    let turned =
        DAffine3::from_rotation_translation(DQuat::from_rotation_y(-90_f64.to_radians()), DVec3::Y);
    world
        .scene
        .update(id, |object| object.transform = turned)
        .unwrap();
    world.sync();
    for method in PROXY_METHODS {
        assert_eq!(world.nearest(down_at(0.0, 0.0), method), None);
        assert_hit(&world, down_at(0.0, 19.4), method, Some("low"), 8.2);
        assert_hit(&world, down_at(0.0, 20.5), method, Some("high"), 6.0);
        assert_eq!(world.stack(down_at(0.0, 20.5), method).len(), 1);
    }
    world.scene.set_proxies(id, Vec::new()).unwrap();
    world.sync();
    assert_hit(&world, down_at(0.0, 0.0), Method::Sphere, None, 4.0);

    world.scene.set_proxies(id, own).unwrap();
    let object = world.scene.remove(id).unwrap();
    world.scene.add(object).unwrap();
    world.sync();
    assert_hit(&world, down_at(0.0, 0.0), Method::Sphere, None, 4.0);
}

#[test]
fn a_hitbox_follows_its_joint() {
    let hand = || Proxy::sphere([3.0, 0.0, 0.0], 0.25).named("hand");
    for proxy in [hand().on_joint(1), hand().on_joint_named("elbow")] {
        let mut world = World::empty(0);
        let arm = world.add_arm().remove(0);
        let id = world.scene.add(arm.clone()).unwrap();
        // Enough company that following the joint is an edit of the tree, not a rebuild.
        (0..20).for_each(|_| {
            _ = world
                .scene
                .add(Object::new(arm.mesh).at([50.0; 3]))
                .unwrap()
        });
        world.scene.set_proxies(id, vec![proxy]).unwrap();
        for (time, x, distance) in [
            (None, 3.5, 9.75),
            (Some(1.0), 0.5, 6.75),
            (Some(0.0), 3.5, 9.75),
        ] {
            world.scene.set_time(time);
            world.sync();
            assert_hit(
                &world,
                down_at(x, 0.0),
                Method::Capsule,
                Some("hand"),
                distance,
            );
            assert_eq!(world.nearest(down_at(4.0 - x, 0.0), Method::Capsule), None);
        }
    }
}

#[test]
fn bad_proxies_are_refused_with_the_reason_and_the_old_ones_stay() {
    let mut world = World::empty(0);
    let ids: Vec<_> = world
        .add_arm()
        .into_iter()
        .map(|object| world.scene.add(object).unwrap())
        .collect();
    let ball = || Proxy::sphere(DVec3::ZERO, 1.0);
    let refusals = [
        (ids[0], ball().on_joint(2), "the skin has 2 joints"),
        (
            ids[0],
            ball().on_joint_named("knee"),
            r#"["shoulder", "elbow"]"#,
        ),
        (ids[1], ball().on_joint(0), "has no skin"),
        (ids[0], Proxy::sphere(DVec3::ZERO, -1.0), "radius"),
        (
            ids[0],
            Proxy::capsule(DVec3::ZERO, DVec3::NAN, 1.0),
            "not finite",
        ),
        (ids[0], Proxy::cuboid(DVec3::NAN, DVec3::ONE), "not finite"),
        (ObjectId::new(9).unwrap(), ball(), "no object with ID 9"),
    ];
    world
        .scene
        .set_proxies(ids[0], vec![ball(), ball()])
        .unwrap();
    for (id, proxy, reason) in refusals {
        let error = world
            .scene
            .set_proxies(id, vec![ball(), proxy])
            .unwrap_err()
            .to_string();
        assert!(error.contains(reason), "{error}");
        assert_eq!(world.scene.proxy_outlines(ids[0], Method::Box).len(), 6);
    }
}

#[test]
fn outlines_lie_on_what_the_method_tests() {
    let (world, id) = one_sheet();
    let outlines = |method| world.scene.proxy_outlines(id, method);
    assert_eq!(
        [Method::Sphere, Method::Capsule, Method::Box, Method::Ray].map(|m| outlines(m).len()),
        [3, 4, 6, 0]
    );
    for (method, arm, radius) in [(Method::Sphere, 0.0, 5.0), (Method::Capsule, 4.0, 3.0)] {
        for line in outlines(method) {
            assert!(line[0].abs_diff_eq(line[line.len() - 1], 1e-9));
            assert!(
                line.iter()
                    .all(|p| (p.distance(DVec3::X * p.x.clamp(-arm, arm)) - radius).abs() < 1e-4)
            );
        }
    }
    assert!(
        outlines(Method::Box)
            .concat()
            .iter()
            .all(|p| p.abs().abs_diff_eq(DVec3::new(4.0, 0.0, 3.0), 1e-4))
    );
}

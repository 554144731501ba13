//! What touches an object or is near it, against brute force that works another way.

use vkpick::glam::{DAffine3, DQuat, DVec3, Vec3};
use vkpick::scene::{Object, Primitive, Scene, Section, Topology};
use vkpick::{Engine, Filter, ObjectId};

type Triangle = [DVec3; 3];

fn to_segment(point: DVec3, from: DVec3, to: DVec3) -> f64 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(1e-300);
    point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}

/// By barycentric coordinates.
fn to_triangle(point: DVec3, [a, b, c]: Triangle) -> f64 {
    let normal = (b - a).cross(c - a);
    let second = (point - a).cross(c - a).dot(normal) / normal.length_squared();
    let third = (b - a).cross(point - a).dot(normal) / normal.length_squared();
    if second >= 0.0 && third >= 0.0 && second + third <= 1.0 {
        return (point - a).dot(normal.normalize()).abs();
    }
    to_segment(point, a, b)
        .min(to_segment(point, b, c))
        .min(to_segment(point, c, a))
}

/// The nearest points of two triangles include one on an edge. The distance to a triangle is convex along a segment, so
/// a ternary search finds it.
fn distance(first: Triangle, second: Triangle) -> f64 {
    let mut least = f64::INFINITY;
    for (own, other) in [(first, second), (second, first)] {
        for corner in 0..3 {
            let (mut from, mut to) = (own[corner], own[(corner + 1) % 3]);
            for _ in 0..45 {
                let (near, far) = (from.lerp(to, 1.0 / 3.0), from.lerp(to, 2.0 / 3.0));
                if to_triangle(near, other) < to_triangle(far, other) {
                    to = far
                } else {
                    from = near
                }
            }
            least = least.min(to_triangle(from, other));
        }
    }
    least
}

/// Each object is a cloud of triangles, lines or points, turned, stretched and perhaps mirrored. One has enough for a
/// tree of clusters.
fn random_scene(seed: u64, origin: DVec3) -> (Scene, Vec<(ObjectId, Vec<Triangle>)>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut vector = || DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0;
    let (mut scene, mut objects) = (Scene::new(), Vec::new());
    for number in 0..24 {
        let (topology, corners) = [
            (Topology::Lines, 2),
            (Topology::Points, 1),
            (Topology::Triangles, 3),
        ][(number % 8).min(2)];
        let (count, size) = if number == 2 {
            (1700, 0.08)
        } else {
            (3 + number, 0.5)
        };
        let mut positions: Vec<Vec3> = Vec::new();
        for _ in 0..count {
            let centre = vector();
            positions.extend((0..corners).map(|_| (centre + vector() * size).as_vec3()));
        }
        let stretch =
            (vector() * 0.4 + 1.0) * DVec3::new(if number % 3 == 0 { -1.0 } else { 1.0 }, 1.0, 1.0);
        let transform = DAffine3::from_scale_rotation_translation(
            stretch,
            DQuat::from_scaled_axis(vector() * 3.0),
            origin + vector() * 3.0,
        );
        let in_world = |element: &[Vec3]| {
            [0, 1, 2].map(|corner: usize| {
                transform.transform_point3(element[corner.min(corners - 1)].as_dvec3()) - origin
            })
        };
        let triangles = positions.chunks(corners).map(in_world).collect();
        let indices = (0..positions.len() as u32).collect();
        let mut primitive = Primitive::triangles(positions, indices);
        primitive.topology = topology;
        let mesh = scene.add_mesh(primitive).unwrap();
        objects.push((
            scene
                .add(Object::new(mesh).with_transform(transform))
                .unwrap(),
            triangles,
        ));
    }
    (scene, objects)
}

/// Infinite beyond `reach`, which the spheres around the triangles tell.
fn gap(first: &[Triangle], second: &[Triangle], reach: f64) -> f64 {
    let radius = |[a, b, c]: Triangle| a.distance(b).max(a.distance(c));
    let mut least = f64::INFINITY;
    for &own in first {
        for &other in second {
            if own[0].distance(other[0]) - radius(own) - radius(other) <= reach.min(least) {
                least = least.min(distance(own, other));
            }
        }
    }
    least
}

#[test]
fn objects_near_equals_brute_force() {
    const CLEARANCES: [f64; 4] = [1e-6, 0.02, 0.1, 0.3];
    let mut totals = [0; 4];
    for seed in 0..6 {
        let (mut scene, objects) =
            random_scene(seed, DVec3::new(4e6, 0.0, -7e5) * (seed % 2) as f64);
        let hidden = objects[5].0;
        scene
            .update(hidden, |object| object.visible = false)
            .unwrap();
        // Neither a cut nor its caps change the answer.
        scene
            .set_sections(&[Section {
                normal: DVec3::Y,
                distance: 0.0,
            }])
            .unwrap();
        scene.set_caps(true);
        let mut engine = Engine::new(scene);
        let caster = engine.ray_caster().unwrap();
        for subjects in objects.chunks(1).chain([&objects[..3]]) {
            let ids: Vec<_> = subjects.iter().map(|(id, _)| *id).collect();
            let own: Vec<_> = subjects
                .iter()
                .flat_map(|(_, triangles)| triangles.clone())
                .collect();
            let others = objects
                .iter()
                .filter(|(id, _)| !ids.contains(id) && *id != hidden);
            let gaps: Vec<_> = others
                .map(|(id, triangles)| (*id, gap(&own, triangles, CLEARANCES[3])))
                .collect();
            for (clearance, total) in CLEARANCES.into_iter().zip(&mut totals) {
                let expected: Vec<_> = gaps
                    .iter()
                    .filter(|&&(_, gap)| gap <= clearance)
                    .map(|&(id, _)| id)
                    .collect();
                assert_eq!(
                    caster.objects_near(&ids, clearance, &Filter::default()),
                    expected,
                    "seed {seed}, {ids:?} within {clearance}"
                );
                *total += expected.len();
            }
        }
    }
    assert!(
        totals[0] > 100 && totals.is_sorted_by(|a, b| a < b),
        "{totals:?}"
    );
}

#[test]
fn faces_that_lie_on_each_other_touch_with_no_clearance() {
    let mut scene = Scene::new();
    let sheet = scene
        .add_mesh(Primitive::triangles(
            vec![Vec3::ZERO, Vec3::X * 8.0, Vec3::Y * 8.0],
            vec![0, 1, 2],
        ))
        .unwrap();
    let speck = scene
        .add_mesh(Primitive::triangles(
            vec![Vec3::ZERO, Vec3::X, Vec3::Y],
            vec![0, 1, 2],
        ))
        .unwrap();
    let floor = scene.add(Object::new(sheet)).unwrap();
    let places = [
        [2.0, 2.0, 0.0],
        [8.0, 0.0, 0.0],
        [2.0, 2.0, 0.001],
        [4.5, 4.0, 0.0],
    ];
    let [inside, at_corner, ..] =
        places.map(|place| scene.add(Object::new(speck).at(place)).unwrap());
    let found =
        Engine::new(scene)
            .ray_caster()
            .unwrap()
            .objects_near(&[floor], 0.0, &Filter::default());
    assert_eq!(found, [inside, at_corner]);
}

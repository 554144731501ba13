//! Properties of the rasterisation rule, on every path.

use std::collections::HashMap;

use fastrand::Rng;
use vkpick::glam::{DQuat, DVec3, Vec3};
use vkpick::scene::{Camera, Primitive, Projection, Scene, Topology};
use vkpick::{Method, Query};

use crate::culling::tiled_quad;
use crate::paths::{PATHS_SIZE, Paths};
use crate::scenes::{self, placed, quad};
use crate::support::*;

/// A closed surface around the origin that faces inward. Its edges are split at random, most often those near
/// `focus`, and its vertices lie from 0.01 to 10,000 away. So it mixes specks, slivers and huge triangles.
fn cave(rng: &mut Rng, focus: Vec3) -> Primitive {
    let mut directions = vec![
        Vec3::X,
        Vec3::Y,
        Vec3::Z,
        Vec3::NEG_X,
        Vec3::NEG_Y,
        Vec3::NEG_Z,
    ];
    // The third corner of the triangle on each directed edge.
    let mut opposite = HashMap::new();
    let add = |opposite: &mut HashMap<_, _>, [a, b, c]: [u32; 3]| {
        opposite.extend([((a, b), c), ((b, c), a), ((c, a), b)])
    };
    for corners in [
        [0, 2, 1],
        [1, 2, 3],
        [3, 2, 4],
        [4, 2, 0],
        [1, 5, 0],
        [3, 5, 1],
        [4, 5, 3],
        [0, 5, 4],
    ] {
        add(&mut opposite, corners);
    }
    for split in 0..400 {
        let mut edges: Vec<(u32, u32)> = opposite.keys().copied().collect();
        edges.sort_unstable();
        let middle =
            |&(a, b): &(u32, u32)| (directions[a as usize] + directions[b as usize]).normalize();
        let tries =
            (0..if split % 8 == 0 { 1 } else { 40 }).map(|_| edges[rng.usize(..edges.len())]);
        let (a, b) = tries
            .max_by(|a, b| middle(a).dot(focus).total_cmp(&middle(b).dot(focus)))
            .unwrap();
        let new = directions.len() as u32;
        directions.push(middle(&(a, b)));
        for (from, to) in [(a, b), (b, a)] {
            let third = opposite.remove(&(from, to)).unwrap();
            add(&mut opposite, [from, new, third]);
            add(&mut opposite, [new, to, third]);
        }
    }
    let mut triangles: Vec<_> = opposite
        .into_iter()
        .map(|((a, b), c)| [a, b, c])
        .filter(|&[a, b, c]| a < b && a < c)
        .collect();
    triangles.sort_unstable();
    let positions = directions
        .into_iter()
        .map(|direction| direction * 10_f32.powf(rng.f32() * 6.0 - 2.0));
    Primitive::triangles(positions.collect(), triangles.concat())
}

#[test]
fn a_closed_mesh_shows_no_crack_from_inside() {
    let mut paths = Paths::new();
    for seed in 0..8 {
        let mut rng = Rng::with_seed(seed);
        let focus = scenes::vector(&mut rng).normalize();
        let mut scene = Scene::new();
        let mesh = scene.add_mesh(cave(&mut rng, focus.as_vec3())).unwrap();
        scene.add(placed(mesh, [0.0; 3], 1.0)).unwrap();
        // A narrow view puts nearly every corner beyond the guard band, and a wide one many behind the eye.
        let cameras = [0.02, 2.0, 60.0, 150.0].map(|degrees| {
            let mut camera = Camera::look_at(
                DVec3::ZERO,
                focus + scenes::vector(&mut rng) * degrees / 200.0,
            );
            camera.projection = Projection::Perspective {
                fov_degrees: degrees,
            };
            camera
        });
        for (masks, camera) in paths.agreed_masks(&scene, &cameras).iter().zip(cameras) {
            let holes = masks.ids.iter().filter(|&&id| id == 0).count();
            assert_eq!(holes, 0, "seed {seed}, {camera:?}");
        }
    }
    paths.finish();
}

/// Looks down -Z, with a world unit to a pixel and the origin in the middle of the image.
fn pixel_camera([_, height]: [u32; 2]) -> Camera {
    let mut camera = front();
    camera.projection = Projection::Orthographic {
        height: height.into(),
    };
    camera
}

#[test]
fn a_centre_on_an_edge_or_a_corner_belongs_to_exactly_one_triangle() {
    // Each triangle is an object, and every corner lies on a pixel's centre.
    let mut scene = Scene::new();
    let sheet = tiled_quad(4);
    for corners in sheet.indices.chunks(3) {
        let positions = corners
            .iter()
            .map(|&index| sheet.positions[index as usize] * 8.0)
            .collect();
        let mesh = scene
            .add_mesh(Primitive::triangles(positions, vec![0, 1, 2]))
            .unwrap();
        scene.add(placed(mesh, [0.5, 0.5, 0.0], 1.0)).unwrap();
    }
    let mut engine = engine(scene, pixel_camera(SIZE));
    for answer in pick_everywhere(&mut engine, Query::all) {
        let at = answer.at.unwrap();
        // The left and the top edge are in, and the right and the bottom edge are out.
        let is_inside = (24..40).contains(&at.x) && (15..31).contains(&at.y);
        assert_eq!(answer.hits.len(), usize::from(is_inside), "{at:?}");
    }
    hand_on(engine);
}

#[test]
fn points_are_three_pixels_wide_and_lines_have_no_gaps() {
    let mut scene = Scene::new();
    let mut add = |topology, positions: Vec<Vec3>| {
        let mut primitive =
            Primitive::triangles(positions.clone(), (0..positions.len() as u32).collect());
        primitive.topology = topology;
        let mesh = scene.add_mesh(primitive).unwrap();
        scene.add(placed(mesh, [0.0; 3], 1.0)).unwrap().get()
    };
    let point = add(Topology::Points, vec![Vec3::new(20.3, 30.2, 0.0)]);
    let beyond_the_edge = add(Topology::Points, vec![Vec3::new(-102.0, -30.0, 0.0)]);
    let endless = add(
        Topology::Lines,
        vec![Vec3::new(-1e6, -1e5, 0.0), Vec3::new(1e6, 1e5, 0.0)],
    );

    let mut paths = Paths::new();
    let ids = paths
        .agreed_masks(&scene, &[pixel_camera(PATHS_SIZE)])
        .remove(0)
        .ids;
    let count = |wanted| ids.iter().filter(|&&id| id == wanted).count();
    assert_eq!([count(point), count(beyond_the_edge)], [9, 3]);
    let width = PATHS_SIZE[0] as usize;
    for column in 0..width {
        let thickness = ids[column..]
            .iter()
            .step_by(width)
            .filter(|&&id| id == endless)
            .count();
        assert!(
            (1..=2).contains(&thickness),
            "{thickness} pixels in column {column}"
        );
    }
    // In perspective the line passes the eye's plane.
    let beside = paths
        .agreed_masks(
            &scene,
            &[Camera::look_at([0.0, 0.0, 3.0], [10.0, 1.0, 0.0])],
        )
        .remove(0);
    assert!(beside.ids.iter().filter(|&&id| id == endless).count() > 30);
    paths.finish();
}

#[test]
fn no_near_plane_cuts_a_speck_in_front_of_a_sun() {
    let mut scene = Scene::new();
    let square = scene.add_mesh(quad()).unwrap();
    let speck = scene
        .add(placed(square, [0.0, 0.0, -1e-6], 1e-7))
        .unwrap()
        .get();
    let sun = scene
        .add(placed(square, [0.0, 0.0, -1.5e11], 5e10))
        .unwrap()
        .get();
    let mut paths = Paths::new();
    let masks = paths
        .agreed_masks(&scene, &[Camera::look_at([0.0; 3], [0.0, 0.0, -1.0])])
        .remove(0);
    assert_eq!(distinct(masks.ids.iter().copied()), [speck, sun]);
    let middle = masks.ids.len() / 2;
    assert!((masks.depth[middle] / 1e-6 - 1.0).abs() < 1e-5);
    paths.finish();
}

#[test]
fn a_hit_on_a_huge_floor_is_where_the_ray_meets_it_and_a_mat_on_it_shows() {
    let mut scene = Scene::new();
    let square = scene.add_mesh(quad()).unwrap();
    let mut level = quad();
    level
        .positions
        .iter_mut()
        .for_each(|p| *p = Vec3::new(p.x, 0.0, -p.y) * 1e5);
    let level = scene.add_mesh(level).unwrap();
    let mut mat = placed(square, [3.0, 1e-4, 0.0], 1.0);
    mat.transform.matrix3 =
        vkpick::glam::DMat3::from_quat(DQuat::from_rotation_x(-90_f64.to_radians()));
    let mat = scene.add(mat).unwrap();
    scene.add(placed(level, [0.0; 3], 1.0)).unwrap();

    let mut engine = engine(scene, Camera::look_at([3.0, 5.0, 6.0], [3.0, 0.0, 0.0]));
    let by_ray = pick_everywhere(&mut engine, |query| query.method(Method::Ray));
    for (picked, cast) in pick_everywhere(&mut engine, |query| query)
        .iter()
        .zip(&by_ray)
    {
        let [picked, cast] = [picked, cast].map(|answer| answer.hit().unwrap());
        assert!(
            picked.position.distance(cast.position) < 2e-3,
            "{picked:?} for {cast:?}"
        );
        assert!(picked.id == mat || picked.position.distance(cast.position) < 3e-4);
    }
    assert_eq!(
        engine.pick(&Query::pixel((32, 24))).unwrap().hits[0].id,
        mat
    );
    hand_on(engine);
}

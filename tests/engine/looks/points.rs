//! Points are picked at the size at which they are drawn.

use fastrand::Rng;
use vkpick::Method;
use vkpick::scene::{MAX_POINT_SIZE, Object, Primitive, Scene, Topology};

use super::*;
use crate::paths::Paths;

pub fn cloud(positions: Vec<Vec3>) -> Primitive {
    let mut cloud = Primitive::triangles(Vec::new(), (0..positions.len() as u32).collect());
    cloud.positions = positions;
    cloud.topology = Topology::Points;
    cloud
}

#[test]
fn a_point_is_a_square_around_where_it_falls() {
    let mut scene = Scene::new();
    // It falls at 20.8, 20.2.
    let mesh = scene
        .add_mesh(cloud(vec![Vec3::new(0.03, 0.03, 0.0)]))
        .unwrap();
    scene.add(Object::new(mesh)).unwrap();
    let mut engine = head_on(scene, true);
    for (size, first) in [
        (1, (20, 20)),
        (2, (20, 19)),
        (3, (19, 19)),
        (6, (18, 17)),
        (9, (16, 16)),
    ] {
        engine.scene_mut().set_point_size(size).unwrap();
        let square = vkpick::Rect::new(
            first,
            (first.0 + size as i32 - 1, first.1 + size as i32 - 1),
        );
        let wanted: Vec<_> = pixels(&engine)
            .into_iter()
            .map(|pixel| u32::from(square.contains(pixel)))
            .collect();
        assert_same("the mask", &assert_exact(&mut engine, 1), &wanted);
        assert_same("rays", &picked_ids(&mut engine, Method::Ray), &wanted);
    }
    assert!(
        engine
            .scene_mut()
            .set_point_size(MAX_POINT_SIZE + 1)
            .is_err()
    );
    hand_on(engine);
}

#[test]
fn every_path_agrees_at_every_size_also_beside_the_image() {
    let mut rng = Rng::with_seed(5);
    let mut scene = Scene::new();
    for _ in 0..150 {
        let centre = scenes::vector(&mut rng).as_vec3() * Vec3::new(13.0, 5.0, 1.0);
        let near = (0..3).map(|_| centre + scenes::vector(&mut rng).as_vec3() * 0.2);
        let mesh = scene.add_mesh(cloud(near.collect())).unwrap();
        scene.add(Object::new(mesh)).unwrap();
    }
    add_pane(&mut scene, 0.0, |_| {});
    let mut paths = Paths::new();
    let covered = [1, 4, 9].map(|size| {
        scene.set_point_size(size).unwrap();
        let masks = paths.agreed_masks(&scene, &[front()]);
        masks[0].ids.iter().filter(|&&id| id != 0).count()
    });
    assert!(
        covered[0] * 3 < covered[1] && covered[1] * 2 < covered[2],
        "{covered:?}"
    );
    paths.finish();
}

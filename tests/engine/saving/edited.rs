//! Scenes after appending and editing.

use fastrand::Rng;
use vkpick::formats::Saver;
use vkpick::glam::{DAffine3, DQuat, DVec3};
use vkpick::scene::{Alpha, Material, Node, Object, Scene};

use super::animated::{astronaut, crane, shear_at};
use super::{Reloaded, load, paths};
use crate::scenes::ball;

#[test]
fn appended_models_keep_their_hierarchy_and_play_together() {
    let mut scene = Scene::new();
    for x in [0.0, 6.0] {
        let crane = load("crane.glb", &crane().glb());
        scene.append(crane, shear_at(x)).unwrap();
    }
    let turn = DAffine3::from_rotation_translation(DQuat::from_rotation_y(1.0), DVec3::X * 2.0);
    scene.append(astronaut(), turn).unwrap();
    let mut reloaded = Reloaded::of(&scene);
    assert!(reloaded.keeps_ids());
    let without_wrappers = |scene| paths(scene).join("\n").replace(" < -", "");
    assert_eq!(without_wrappers(&reloaded.scene), without_wrappers(&scene));
    scene.play_all_clips();
    reloaded.scene.play_all_clips();
    reloaded.assert_masks_match(&scene, &[None, Some(0.37), Some(4.9)], 6);
}

#[test]
fn an_object_keeps_its_own_material() {
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(ball(4)).unwrap();
    let mut hole = Material::default();
    hole.color.w = 0.0;
    hole.alpha = Alpha::Mask(0.5);
    let mut unseen = Object::new(mesh).at([0.5, 0.0, 2.0]);
    unseen.material = Some(scene.add_material(hole).unwrap());
    scene.add(unseen).unwrap();
    scene.add(Object::new(mesh)).unwrap();
    let reloaded = Reloaded::of(&scene);
    assert_eq!(reloaded.count("materials"), 2);
    reloaded.assert_masks_match(&scene, &[None], 1);
}

fn any_transform(rng: &mut Rng) -> DAffine3 {
    let vector = DVec3::new(rng.f64(), rng.f64(), rng.f64()) + 0.5;
    match rng.u8(..4) {
        0 => DAffine3::from_translation(vector.round()),
        1 => DAffine3::from_rotation_translation(DQuat::from_scaled_axis(vector), vector),
        2 => DAffine3::from_scale(vector),
        _ => shear_at(vector.x),
    }
}

fn edit(scene: &mut Scene, rng: &mut Rng) {
    let nodes: Vec<_> = scene.nodes().map(|(id, _)| id).collect();
    let objects: Vec<_> = scene.objects().map(|(id, _)| id).collect();
    let node = nodes[rng.usize(..nodes.len())];
    let id = objects[rng.usize(..objects.len())];
    let mut object = scene.object(id).unwrap().clone();
    let transform = any_transform(rng);
    match rng.u8(..9) {
        0 => {
            _ = scene
                .append(load("crane.glb", &crane().glb()), transform)
                .unwrap()
        }
        1 => scene.transform_subtree(node, transform).unwrap(),
        // The scene refuses a parent that would make a loop.
        2 => _ = scene.update_node(node, |node| node.parent = rng.choice(nodes)),
        3 => _ = scene.add_node(Node::named("group").under(node)).unwrap(),
        4 => _ = scene.add(object.with_transform(transform)).unwrap(),
        5 => _ = scene.add_named("copy", object).unwrap(),
        change => {
            match change {
                6 => object.visible = false,
                7 => object.node = rng.bool().then_some(node),
                _ => object.transform = transform * object.transform,
            }
            scene.update(id, |old| *old = object).unwrap();
        }
    }
}

#[test]
fn after_any_edits_each_object_comes_back_where_and_as_it_was() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let mut scene = load("crane.glb", &crane().glb());
        if seed % 10 == 0 {
            scene.append(astronaut(), any_transform(&mut rng)).unwrap();
        }
        for _ in 0..12 {
            edit(&mut scene, &mut rng);
        }
        let mut chosen: Vec<_> = scene.objects().map(|(id, _)| id).collect();
        let mut saver = Saver::new();
        if seed % 3 == 0 {
            rng.shuffle(&mut chosen);
            chosen.truncate(3);
            saver = saver.objects(&chosen);
        }
        let mut reloaded = Reloaded::by(&saver, &scene);
        assert_eq!(reloaded.scene.object_count(), chosen.len());
        for time in [None, Some(0.7)] {
            for scene in [&mut scene, &mut reloaded.scene] {
                scene.play_all_clips();
                scene.set_time(time);
            }
            let loaded = &reloaded.scene;
            for (&old, (new, object)) in reloaded.saved.objects.iter().zip(loaded.objects()) {
                let (wanted, found) = (scene.bounds_of(&[old]), loaded.bounds_of(&[new]));
                let is_near = found.min.abs_diff_eq(wanted.min, 1e-4)
                    && found.max.abs_diff_eq(wanted.max, 1e-4);
                assert!(is_near, "seed {seed}, {time:?}: {found:?} for {wanted:?}");
                assert_eq!(loaded.name(new), scene.name(old), "seed {seed}");
                assert_eq!(
                    object.visible,
                    scene.object(old).unwrap().visible,
                    "seed {seed}"
                );
            }
        }
    }
}

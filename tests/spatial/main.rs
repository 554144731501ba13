//! The CPU methods as a caller meets them, on the built-in scenes. No Vulkan device is opened.

mod nearness;

use vkpick::demo::{self, Demo};
use vkpick::glam::DVec3;
use vkpick::scene::{Camera, Object, Proxy, Scene};
use vkpick::{Engine, Filter, Method, ObjectId, Query, Rect, Volume};

const PROXY_METHODS: [Method; 3] = [Method::Sphere, Method::Box, Method::Capsule];

fn engine(scene: Scene) -> Engine {
    let mut engine = Engine::new(scene);
    engine.set_size([128, 72]).unwrap();
    engine
}

/// The objects under each pixel, near to far.
fn stacks(engine: &mut Engine, method: Method) -> Vec<Vec<ObjectId>> {
    let queries: Vec<_> = engine
        .view()
        .rect()
        .pixels()
        .map(|at| Query::pixel(at).all().method(method))
        .collect();
    engine
        .pick_many(&queries)
        .unwrap()
        .into_iter()
        .map(|answer| answer.objects)
        .collect()
}

#[test]
fn proxies_find_all_that_rays_do_and_more_in_every_pose() {
    for scene in [
        demo::build(Demo::Teapots),
        demo::build(Demo::Gallery),
        demo::crowd(60, false).unwrap(),
    ] {
        let mut engine = engine(scene);
        for time in [None, Some(0.45), Some(7.3)] {
            engine.scene_mut().set_time(time);
            let exact = stacks(&mut engine, Method::Ray);
            assert!(exact.iter().filter(|stack| !stack.is_empty()).count() > 100);
            for method in PROXY_METHODS {
                let rough = stacks(&mut engine, method);
                assert!(
                    exact
                        .iter()
                        .zip(&rough)
                        .all(|(exact, rough)| exact.iter().all(|id| rough.contains(id)))
                );
                assert!(rough.concat().len() > exact.concat().len(), "{method}");
            }
        }
        assert_eq!(engine.device_name(), None);
    }
}

#[test]
fn a_frustum_holds_what_its_pixels_show_and_no_teapot_beyond() {
    let mut engine = engine(demo::build(Demo::Teapots));
    let area = Rect::new((0, 0), (50, 71));
    let seen = engine
        .pick(&Query::region(area).method(Method::Ray))
        .unwrap()
        .objects;
    let frustum = Volume::frustum(engine.view(), area);
    let [touching, inside] = [false, true].map(|wholly| {
        engine
            .objects_in(&frustum, wholly, &Filter::default())
            .unwrap()
    });
    assert!(seen.iter().chain(&inside).all(|id| touching.contains(id)));
    assert!(!inside.is_empty() && inside.len() < touching.len() && touching.len() < 10);
}

#[test]
fn an_object_without_geometry_is_hit_on_its_own_proxy_until_it_is_removed() {
    let mut engine = engine(Scene::new());
    engine
        .set_camera(Camera::look_at(DVec3::Z * 10.0, DVec3::ZERO))
        .unwrap();
    let middle = Query::pixel((64, 36)).method(Method::Sphere);
    assert_eq!(engine.pick(&middle).unwrap().hit(), None);

    let scene = engine.scene_mut();
    let nothing = scene.add_mesh(vkpick::scene::Mesh::default()).unwrap();
    let trigger = scene.add(Object::new(nothing)).unwrap();
    scene
        .set_proxies(
            trigger,
            vec![Proxy::cuboid(DVec3::NEG_ONE, DVec3::ONE).named("door")],
        )
        .unwrap();
    let hit = engine.pick(&middle).unwrap().hits.remove(0);
    assert_eq!((hit.id, hit.proxy.as_deref()), (trigger, Some("door")));
    assert!((hit.position.z - 1.0).abs() < 1e-9);
    assert_eq!(
        engine
            .pick(&middle.clone().method(Method::Ray))
            .unwrap()
            .hit(),
        None
    );

    engine.scene_mut().remove(trigger).unwrap();
    assert_eq!(engine.pick(&middle).unwrap().hit(), None);
}

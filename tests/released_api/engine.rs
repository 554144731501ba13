//! `Engine`: queries, requests, the selection and pictures.

use std::sync::Arc;

use vkpick::glam::{DVec2, DVec3};
use vkpick::scene::{Bounds, Proxy, Ray, Scene, Section, View};
use vkpick::{
    Answer, DeviceInfo, Engine, Error, Filter, Highlight, Hit, Image, Look, Masks, Method,
    ObjectId, Options, Pixel, Query, Rect, Region, Reply, SelectMode, Status, Ticket, Volume,
};

use crate::{CORNER, MIDDLE, SIZE, Stage, assert_near, camera, stage};

fn hit_ids(hits: &[Hit]) -> Vec<ObjectId> {
    hits.iter().map(|hit| hit.id).collect()
}

#[test]
fn a_pick_tells_all_about_its_hit() {
    let Stage {
        mut engine, front, ..
    } = stage();
    let answer: Answer = engine.pick(&Query::pixel(MIDDLE)).unwrap();
    assert_eq!(
        (answer.at, &answer.objects),
        (Some(Pixel::from(MIDDLE)), &vec![front])
    );
    let hit: &Hit = answer.hit().unwrap();
    assert_eq!(
        (hit.id, hit.name.clone()),
        (front, Some(Arc::<str>::from("front")))
    );
    assert_eq!(
        [hit.node, hit.instance, hit.primitive, hit.face],
        [None::<u32>; 4]
    );
    assert_eq!(hit.triangle, Some(0_u32));
    let barycentric: DVec3 = hit.barycentric.unwrap();
    assert_near(barycentric.element_sum(), 1.0);
    assert_near(hit.position.z, 0.0);
    assert_near(hit.normal.unwrap().distance(DVec3::Z), 0.0);
    assert_near(hit.distance, hit.position.distance(camera().eye));
    assert_eq!((hit.uv, hit.pixel_distance), (None::<DVec2>, None::<f64>));
    assert_eq!(hit.proxy, None::<Arc<str>>);
    engine.finish().unwrap();
}

#[test]
fn every_method_finds_the_front_square() {
    let Stage {
        mut engine, front, ..
    } = stage();
    let methods = [
        (Method::Ssbo, "ssbo", false),
        (Method::SsboFull, "ssbo-full", false),
        (Method::Mrt, "mrt", false),
        (Method::Color, "color", false),
        (Method::Ray, "ray", true),
        (Method::Sphere, "sphere", true),
        (Method::Box, "box", true),
        (Method::Capsule, "capsule", true),
    ];
    for (method, name, on_cpu) in methods {
        assert!(Method::ALL.contains(&method));
        assert_eq!((method.name(), method.runs_on_cpu()), (name, on_cpu));
        assert_eq!(method.to_string(), name);
        engine.prepare(method).unwrap();
        let queries = [MIDDLE, CORNER].map(|at| Query::pixel(at).method(method));
        let answers: Vec<Answer> = engine.pick_many(&queries).unwrap();
        assert_eq!(hit_ids(&answers[0].hits), [front], "{method}");
        assert_eq!(answers[1].hit(), None, "{method}");
    }
    engine.finish().unwrap();
}

#[test]
fn queries_take_options() {
    let Stage {
        mut engine,
        front,
        back,
    } = stage();
    engine
        .scene_mut()
        .update(back, |object| object.layers = 2)
        .unwrap();
    engine
        .scene_mut()
        .update(front, |object| object.layers = 1)
        .unwrap();
    let pixel = || Query::pixel(MIDDLE);
    let whole = engine.view().rect();
    let circle = Region::Circle {
        centre: DVec2::new(32.0, 24.0),
        radius: 3.0,
    };
    let lasso = Region::Lasso(vec![
        DVec2::new(20.0, 20.0),
        DVec2::new(44.0, 20.0),
        DVec2::new(32.0, 30.0),
    ]);
    let cases = [
        (pixel().all().capacity(16_u32), vec![front, back]),
        (Query::pixel(CORNER).radius(40.0), vec![front]),
        (pixel().layers(2_u32), vec![back]),
        (pixel().exclude([front]), vec![back]),
        (pixel().hover(), vec![front]),
        (
            pixel().method(Method::Color).scale(0.5).dominant(1_u32),
            vec![front],
        ),
        (Query::region(whole), vec![front]),
        (
            Query::region(Region::Rect(whole)).through().enclosed(),
            vec![front, back],
        ),
        (Query::region(circle).enclosed(), vec![]),
        (Query::region(lasso), vec![front]),
    ];
    for (query, wanted) in cases {
        assert_eq!(query.conflict(), None::<&'static str>);
        assert_eq!(engine.pick(&query).unwrap().objects, wanted, "{query:?}");
    }
    assert!(pixel().through().conflict().is_some());
    assert!(matches!(
        engine.pick(&pixel().through()),
        Err(Error::Unsupported(_))
    ));
    engine.finish().unwrap();
}

#[test]
fn rays_volumes_and_proxies() {
    let Stage {
        mut engine,
        front,
        back,
    } = stage();
    let mut filter = Filter::default();
    assert_eq!((filter.layers, filter.hover), (u32::MAX, false));
    let ray = Ray {
        origin: DVec3::new(0.2, 0.1, 5.0),
        direction: DVec3::NEG_Z,
    };
    let hits: Vec<Hit> = engine.cast_ray(ray, Method::Ray, true, &filter).unwrap();
    assert_eq!(hit_ids(&hits), [front, back]);

    let behind = Section {
        normal: DVec3::Z,
        distance: -1.0,
    };
    let volumes = [
        (
            Volume::Box(Bounds::of([DVec3::splat(-1.5), DVec3::splat(1.5)])),
            vec![front],
        ),
        (
            Volume::Sphere {
                centre: DVec3::ZERO,
                radius: 1.5,
            },
            vec![front],
        ),
        (Volume::Frustum(vec![behind]), vec![back]),
        (
            Volume::frustum(engine.view(), Rect::new((0, 0), (63, 47))),
            vec![front, back],
        ),
    ];
    for (volume, wanted) in volumes {
        assert_eq!(engine.objects_in(&volume, true, &filter).unwrap(), wanted);
    }

    let proxies = vec![
        Proxy::sphere([0.0; 3], 1.0).named("head"),
        Proxy::capsule([3.0, 0.0, 0.0], [4.0, 0.0, 0.0], 0.5),
        Proxy::cuboid([5.0; 3], [6.0; 3]),
    ];
    engine.scene_mut().set_proxies(back, proxies).unwrap();
    let outlines: Vec<Vec<DVec3>> = engine.scene().proxy_outlines(back, Method::Sphere);
    assert!(outlines.len() >= 3);
    filter.exclude = vec![front];
    let hits = engine
        .cast_ray(ray, Method::Sphere, false, &filter)
        .unwrap();
    assert_eq!(hits[0].proxy.as_deref(), Some("head"));

    // A square has no joints.
    let ball = Proxy::sphere(DVec3::ZERO, 1.0);
    for proxy in [ball.clone().on_joint(0_usize), ball.on_joint_named("neck")] {
        assert!(engine.scene_mut().set_proxies(back, vec![proxy]).is_err());
    }
}

#[test]
fn requests_are_answered_later() {
    let Stage {
        mut engine, front, ..
    } = stage();
    let query = Query::pixel(MIDDLE);
    let ticket: Ticket = engine
        .request(&query, Highlight::Select(SelectMode::Replace))
        .unwrap();
    let Reply {
        answer, view, time, ..
    } = loop {
        match engine.poll(ticket) {
            Status::Pending => std::thread::yield_now(),
            Status::Done(reply) => break reply,
            Status::Failed(error) => panic!("{error}"),
        }
    };
    assert_eq!(
        (answer.objects, &view, time),
        (vec![front], engine.view(), None::<f64>)
    );
    assert_eq!(engine.selection(), [front]);

    for (highlight, hovered) in [(Highlight::None, None), (Highlight::Hover, Some(front))] {
        let ticket = engine.request(&query, highlight).unwrap();
        assert_eq!(engine.wait(ticket).unwrap().answer.objects, [front]);
        assert_eq!(engine.hovered(), hovered);
    }
    engine.finish().unwrap();
}

#[test]
fn the_selection_and_the_scene_can_be_set() {
    let Stage {
        mut engine,
        front,
        back,
    } = stage();
    engine.select(SelectMode::Add, &[front, back]);
    assert_eq!(engine.selection_len(), 2_usize);
    engine.select(SelectMode::Remove, &[front]);
    engine.select(SelectMode::Toggle, &[front, back]);
    assert!(engine.is_selected(front) && !engine.is_selected(back));
    engine.set_hovered(Some(back));
    assert_eq!(engine.hovered(), Some(back));

    let old: Scene = engine.set_scene(Scene::new());
    assert_eq!((old.object_count(), engine.selection_len()), (2, 0));
    let mut engine = Engine::new(old);
    assert_eq!(engine.view().size(), [1280, 720]);
    let view = View::new(camera(), SIZE).unwrap();
    engine.set_view(view);
    assert_eq!(engine.view(), &view);
}

#[test]
fn pictures_and_masks() {
    let Stage {
        mut engine, front, ..
    } = stage();
    let middle = (MIDDLE.1 * 64 + MIDDLE.0) as usize;
    let Masks {
        size,
        ids,
        depth,
        normals,
        ..
    } = engine.masks().unwrap();
    assert_eq!((size, ids[middle], ids[0]), (SIZE, front.get(), 0_u32));
    assert_near(f64::from(depth[middle]), 5.0);
    assert_eq!((depth[0], normals[0]), (f32::INFINITY, [0.0_f32; 3]));
    assert_near(f64::from(normals[middle][2]), 1.0);
    assert_eq!(engine.ids().unwrap(), ids);
    assert_eq!(engine.debug_ids().unwrap(), ids);
    engine.draw().unwrap();

    let plain: Image = engine.render().unwrap();
    assert_eq!((plain.size, plain.rgba.len()), (SIZE, 64 * 48 * 4));
    let mut png = Vec::new();
    plain.write_png(&mut png).unwrap();
    assert!(png.starts_with(b"\x89PNG"));
    let folder = tempfile::tempdir().unwrap();
    plain.save_png(folder.path().join("a.png")).unwrap();
    assert_eq!(std::fs::read(folder.path().join("a.png")).unwrap(), png);

    let Look {
        debug_view,
        id_inset,
        wireframe,
        ssao,
        grid,
        up,
        ..
    } = *engine.look();
    assert_eq!(
        ([debug_view, id_inset, wireframe, ssao, grid], up),
        ([false; 5], DVec3::Y)
    );
    engine.look_mut().debug_view = true;
    assert_ne!(engine.render().unwrap(), plain);
    assert!(engine.gpu_memory() > 0_u64);
    engine.finish().unwrap();
}

#[test]
fn a_device_can_be_chosen() {
    let devices: Vec<DeviceInfo> = vkpick::devices().unwrap();
    let usable = devices
        .into_iter()
        .find(|device| device.lacks.is_empty())
        .unwrap();
    let DeviceInfo {
        index,
        name,
        kind,
        api_version,
        driver,
        atomics64,
        lacks,
        ..
    } = usable;
    let _: (usize, &'static str, String, bool, Vec<String>) =
        (index, kind, driver, atomics64, lacks);
    assert!(api_version.starts_with("1."));

    let mut options = Options::default();
    assert!(options.atomics64 && options.frame_culling && !options.validate);
    options.device = Some(index.to_string());
    options.atomics64 = false;
    options.frame_culling = false;
    options.cpu_culling = Some(false);
    let mut engine = Engine::with_options(Scene::new(), options);
    assert_eq!(engine.device_name(), None);
    engine.prepare(Method::default()).unwrap();
    assert_eq!(engine.device_name(), Some(name.as_str()));
}

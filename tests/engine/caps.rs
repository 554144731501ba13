//! Cut faces: what is drawn of them is what is picked.

use vkpick::glam::{DAffine3, DVec3};
use vkpick::scene::{Bounds, Object, Scene, Section};
use vkpick::{Engine, Highlight, Level, Method, ObjectId, Query, Rect, SelectMode, Snap, formats};

use crate::paths::Paths;
use crate::scenes::{self, Contents, cube, hollow_cube, placed, quad};
use crate::support::*;

const ACROSS: Section = Section {
    normal: DVec3::Z,
    distance: 0.0,
};

/// A housing from -2 to 2 with a cavity from -1 to 1, and a mirrored core inside, both cut at Z = 0.
fn assembly() -> (Engine, [ObjectId; 2]) {
    let mut scene = Scene::new();
    let [housing, core] =
        [hollow_cube(0.5), cube()].map(|primitive| scene.add_mesh(primitive).unwrap());
    let mirrored = DAffine3::from_scale(DVec3::new(-0.5, 0.5, 0.5));
    let ids = [
        placed(housing, [0.0; 3], 2.0),
        Object::new(core).with_transform(mirrored),
    ]
    .map(|object| scene.add(object).unwrap());
    scene.set_sections(&[ACROSS]).unwrap();
    scene.set_caps(true);
    (engine(scene, front()), ids)
}

fn at(engine: &Engine, x: f64, y: f64) -> Query {
    let pixel = engine.view().project(DVec3::new(x, y, 0.0)).unwrap();
    Query::pixel((pixel.x as i32, pixel.y as i32))
}

/// The object and whether it is hit on a cut face, on which every exact method agrees.
fn seen(engine: &mut Engine, x: f64, y: f64) -> Option<(ObjectId, bool)> {
    let query = at(engine, x, y);
    let found = [Method::Ssbo, Method::SsboFull, Method::Mrt, Method::Ray].map(|method| {
        let hit = engine
            .pick(&query.clone().method(method))
            .unwrap()
            .hits
            .pop()?;
        assert!(
            !hit.cap || (hit.position.z.abs() < 1e-5 && hit.element.or(hit.triangle).is_none()),
            "{hit:?}"
        );
        Some((hit.id, hit.cap))
    });
    assert_eq!(found, [found[0]; 4]);
    found[0]
}

#[test]
fn a_cut_face_is_picked_as_its_object_by_every_query() {
    let (mut engine, [housing, core]) = assembly();
    assert_eq!(seen(&mut engine, 1.5, 0.2), Some((housing, true)));
    assert_eq!(seen(&mut engine, 0.1, 0.2), Some((core, true)));
    assert_eq!(seen(&mut engine, 0.75, 0.1), Some((housing, false)));
    assert_eq!(seen(&mut engine, 2.3, 0.0), None);
    assert_eq!(
        (
            engine.scene().objects().count(),
            engine.scene().meshes().count()
        ),
        (2, 2)
    );

    let middle = at(&engine, 0.1, 0.2);
    for method in [Method::Ssbo, Method::Ray] {
        let middle = middle.clone().method(method);
        assert_eq!(
            engine.pick(&middle.clone().all()).unwrap().objects,
            [core, housing]
        );
        assert_eq!(
            engine.pick(&middle.exclude([core])).unwrap().objects,
            [housing]
        );
        let region = Query::region(Rect::new((31, 23), (33, 25))).method(method);
        assert_eq!(engine.pick(&region).unwrap().objects, [core]);
        let below = engine.pick(&region.level(Level::Element)).unwrap();
        assert_eq!((below.objects, below.elements.len()), (vec![core], 0));
    }
    let through = Query::region(Rect::new((31, 23), (33, 25))).through();
    assert_eq!(engine.pick(&through).unwrap().objects, [housing, core]);

    let corner = engine
        .pick(&at(&engine, 1.9, 1.9).snap(&[Snap::Vertex], 4.0))
        .unwrap()
        .hits
        .remove(0);
    assert!(
        corner.cap && corner.position.abs_diff_eq(DVec3::new(2.0, 2.0, 0.0), 1e-6),
        "{corner:?}"
    );
    let border = engine
        .pick(&at(&engine, 1.8, 0.0).snap(&[Snap::Vertex, Snap::Edge], 2.0))
        .unwrap()
        .hits
        .remove(0);
    assert!(
        border.snap == Some(Snap::Edge) && (border.position.x - 2.0).abs() < 1e-6,
        "{border:?}"
    );

    // A click on the cut face selects its object in the same frame.
    engine
        .request(&middle, Highlight::Select(SelectMode::Replace))
        .unwrap();
    let early = engine.render().unwrap();
    engine.select(SelectMode::Replace, &[]);
    let plain = engine.render().unwrap();
    engine.select(SelectMode::Replace, &[core]);
    assert!(engine.render().unwrap() == early && changed_pixels(&plain, &early)[24 * 64 + 32]);
    hand_on(engine);
}

#[test]
fn caps_follow_every_edit() {
    let (mut engine, [housing, core]) = assembly();
    engine
        .scene_mut()
        .update(core, |object| object.transform.translation.x = 3.0)
        .unwrap();
    assert_eq!(seen(&mut engine, 3.1, 0.2), Some((core, true)));
    assert_eq!(seen(&mut engine, 0.1, 0.2), Some((housing, false)));
    engine
        .scene_mut()
        .update(core, |object| object.visible = false)
        .unwrap();
    assert_eq!(seen(&mut engine, 3.1, 0.2), None);

    let mesh = engine.scene().object(housing).unwrap().mesh;
    engine.scene_mut().replace_mesh(mesh, cube()).unwrap();
    assert_eq!(seen(&mut engine, 0.1, 0.2), Some((housing, true)));
    let mut copy = Scene::new();
    copy.append(engine.scene().clone(), DAffine3::IDENTITY)
        .unwrap();
    assert_eq!((copy.object_count(), copy.meshes().count()), (2, 2));

    engine.scene_mut().set_caps(false);
    assert_eq!(seen(&mut engine, 0.1, 0.2), None);
    engine.scene_mut().set_caps(true);
    assert_eq!(seen(&mut engine, 0.1, 0.2), Some((housing, true)));
    engine.scene_mut().remove(housing).unwrap();
    engine.scene_mut().remove_unused();
    assert_eq!(seen(&mut engine, 0.1, 0.2), None);
    hand_on(engine);
}

#[test]
fn a_cut_that_stays_open_gets_only_its_outline() {
    let mut scene = Scene::new();
    let sheet = scene.add_mesh(quad()).unwrap();
    // It is seen edge on, so nothing else of it shows.
    let id = scene
        .add(
            Object::new(sheet)
                .with_transform(DAffine3::from_rotation_x(std::f64::consts::FRAC_PI_2)),
        )
        .unwrap();
    scene.set_sections(&[ACROSS]).unwrap();
    scene.set_caps(true);
    let mut engine = engine(scene, front());
    assert_eq!(seen(&mut engine, 0.5, 0.0), Some((id, true)));
    assert_eq!(seen(&mut engine, 0.5, 0.5), None);
    hand_on(engine);
}

#[test]
fn picks_equal_the_mask_with_caps_on_every_path() {
    let mut scene = scenes::random(21, Contents::Everything, DVec3::ZERO);
    let astronaut = formats::load(format!(
        "{}/assets/astronaut.glb",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap();
    scene
        .append(
            astronaut,
            DAffine3::from_scale(DVec3::splat(3.0)) * DAffine3::from_translation(DVec3::NEG_Y),
        )
        .unwrap();
    scene
        .set_sections(&[
            Section {
                normal: DVec3::new(0.3, 0.2, 1.0),
                distance: 0.2,
            },
            Section {
                normal: DVec3::new(-1.0, 0.0, 1.0),
                distance: 1.5,
            },
        ])
        .unwrap();
    scene
        .set_section_box(Some(Bounds {
            min: DVec3::splat(-3.0),
            max: DVec3::new(3.0, 2.5, 0.1),
        }))
        .unwrap();
    scene.set_caps(true);
    let mut paths = Paths::new();
    for time in [0.2, 0.7] {
        scene.set_time(Some(time));
        paths.assert_agree(&scene, &[front()]);
    }
    paths.finish();

    let mut engine = engine(scene, front());
    assert_exact(&mut engine, 5);
    let [drawn, cast] = [Method::Ssbo, Method::Ray]
        .map(|method| pick_everywhere(&mut engine, |query| query.method(method)));
    let hits = || drawn.iter().filter_map(|answer| answer.hit());
    assert!(hits().filter(|hit| hit.cap).count() > 50);
    assert!(hits().all(|hit| hit.position.z < 0.101
        && hit.position.y < 2.501
        && hit.position.x.abs() < 3.001));
    // Caps that overlap lie in one plane, where either may show.
    let same_depth = |a: &vkpick::Answer, b: &vkpick::Answer| {
        a.hit()
            .zip(b.hit())
            .is_some_and(|(a, b)| (a.distance - b.distance).abs() < 0.01)
    };
    let differing = drawn
        .iter()
        .zip(&cast)
        .filter(|(a, b)| id_of(a) != id_of(b) && !same_depth(a, b));
    assert!(differing.count() < drawn.len() / 100);
    hand_on(engine);
}

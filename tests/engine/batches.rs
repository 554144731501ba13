//! Each output of a batch equals what a pick or a frame of that view gives alone.

use std::collections::BTreeMap;

use vkpick::glam::{DAffine3, DVec3};
use vkpick::scene::{Camera, Scene, SceneError, View};
use vkpick::{
    Background, BatchView, Engine, Error, ObjectId, Options, Outputs, Rect, Rendered, demo,
};

use crate::exact::cameras;
use crate::scenes::{self, Contents};
use crate::support::*;

/// The CPU's rasteriser, compute shaders alone, and those with the hardware's.
fn each_path() -> [Options; 3] {
    [(true, true), (false, false), (false, true)].map(|(cpu, hardware)| {
        let mut options = options();
        options.cpu_culling = Some(cpu);
        options.hardware_raster = Some(hardware);
        options
    })
}

fn only(choose: impl FnOnce(&mut Outputs)) -> Outputs {
    let mut outputs = Outputs::default();
    choose(&mut outputs);
    outputs
}

fn each<T>(
    engine: &mut Engine,
    views: &[BatchView],
    outputs: Outputs,
    keep: impl Fn(&Rendered) -> T,
) -> Vec<T> {
    let mut kept = Vec::new();
    let take = |rendered: &[Rendered]| {
        for view in rendered {
            assert_eq!(view.index, kept.len());
            kept.push(keep(view));
        }
        Ok::<_, Error>(())
    };
    engine.render_batch(views, outputs, take).unwrap();
    assert_eq!(kept.len(), views.len());
    kept
}

fn ids_of(engine: &mut Engine, views: &[BatchView]) -> Vec<Vec<u32>> {
    each(engine, views, only(|outputs| outputs.ids = true), |view| {
        view.ids.to_vec()
    })
}

fn view_of(camera: Camera) -> BatchView {
    View::new(camera, SIZE).unwrap().into()
}

#[track_caller]
fn assert_close<const N: usize>(found: [f32; N], wanted: [f64; N]) {
    let is_close = |(found, wanted): (f32, f64)| (f64::from(found) - wanted).abs() < 2e-3;
    assert!(
        found.into_iter().zip(wanted).all(is_close),
        "{found:?} is not {wanted:?}"
    );
}

#[test]
fn every_mask_equals_the_picks() {
    let scene = scenes::random(5, Contents::Everything, DVec3::ZERO);
    let views = cameras(DVec3::ZERO).map(view_of);
    let outputs = only(|outputs| {
        outputs.ids = true;
        outputs.normals = true;
        outputs.positions = true;
        outputs.elements = true;
        outputs.barycentrics = true;
        outputs.uvs = true;
    });
    let mut engine = engine(scene.clone(), front());
    let mut picks = Vec::new();
    for view in &views {
        engine.set_view(view.view);
        picks.push(pick_everywhere(&mut engine, |query| query));
    }
    assert!(
        picks
            .iter()
            .flatten()
            .any(|answer| answer.hit().is_some_and(|hit| hit.uv.is_some()))
    );

    for options in each_path() {
        let mut engine = shared_engine(scene.clone(), front(), options);
        each(&mut engine, &views, outputs, |view| {
            assert!(view.color.is_empty() && view.depth.is_empty() && view.coverage.is_empty());
            for (pixel, answer) in picks[view.index].iter().enumerate() {
                let hit = answer.hit();
                assert_eq!(view.ids[pixel], id_of(answer));
                assert_eq!(
                    view.elements[pixel],
                    hit.and_then(|hit| hit.element).unwrap_or(u32::MAX)
                );
                assert_close(
                    view.positions[pixel],
                    hit.map(|hit| hit.position).unwrap_or_default().into(),
                );
                // A point or a line has no normal of its own.
                if let Some(normal) = hit.map_or(Some(DVec3::ZERO), |hit| hit.normal) {
                    assert_close(view.normals[pixel], normal.into());
                }
                assert_close(
                    view.barycentrics[pixel],
                    hit.and_then(|hit| hit.barycentric)
                        .unwrap_or_default()
                        .into(),
                );
                assert_close(
                    view.uvs[pixel],
                    hit.and_then(|hit| hit.uv).unwrap_or_default().into(),
                );
            }
        });
        hand_on(engine);
    }
}

#[test]
fn coverage_counts_and_boxes_the_ids() {
    let scene = scenes::random(6, Contents::Everything, DVec3::ZERO);
    let views = cameras(DVec3::ZERO).map(view_of);
    for options in each_path() {
        let mut engine = shared_engine(scene.clone(), front(), options);
        let found = each(
            &mut engine,
            &views,
            only(|outputs| outputs.coverage = true),
            |view| {
                let rows = view.coverage.iter();
                rows.map(|one| (one.id.get(), (one.pixels, one.bounds)))
                    .collect::<Vec<_>>()
            },
        );
        assert!(found[0].len() > 10);
        for (found, ids) in found.into_iter().zip(ids_of(&mut engine, &views)) {
            let mut wanted = BTreeMap::new();
            for (pixel, id) in pixels(&engine)
                .into_iter()
                .zip(ids)
                .filter(|&(_, id)| id != 0)
            {
                let (count, bounds) = wanted.entry(id).or_insert((0, Rect::new(pixel, pixel)));
                *count += 1;
                let (min, max) = (bounds.min(), bounds.max());
                *bounds = Rect::new((min.x.min(pixel.x), min.y), (max.x.max(pixel.x), pixel.y));
            }
            assert_eq!(found, Vec::from_iter(wanted));
        }
        hand_on(engine);
    }
}

/// The IDs of a scene that is really edited as the view says.
fn ids_of_edited(mut scene: Scene, view: &BatchView, engine: &mut Engine) -> Vec<u32> {
    scene.set_time(view.time.or(scene.time()));
    for &(id, transform) in &view.transforms {
        scene
            .update(id, |object| object.transform = transform)
            .unwrap();
    }
    let all: Vec<_> = scene.objects().map(|(id, _)| id).collect();
    for id in all {
        if view.hidden.contains(&id) || view.alone.is_some_and(|alone| alone != id) {
            scene.update(id, |object| object.visible = false).unwrap();
        }
    }
    engine.set_scene(scene);
    engine.set_view(view.view);
    engine.ids().unwrap()
}

#[test]
fn a_views_own_poses_show_in_it_alone_and_leave_the_scene_as_it_was() {
    let mut scene = demo::crowd(12, false).unwrap();
    scene.set_time(Some(0.2));
    let plain = view_of(scene.default_camera(SIZE));
    let mut reference = engine(Scene::new(), front());
    let shown = distinct(ids_of_edited(scene.clone(), &plain, &mut reference));
    let [first, second, third] = [1, 2, 3].map(|place| ObjectId::new(shown[place]).unwrap());
    let moved = DAffine3::from_scale(DVec3::splat(2.0)) * scene.object(first).unwrap().transform;

    let mut views = vec![plain; 8];
    views[1].transforms = vec![(first, moved)];
    views[2].hidden = vec![second, third];
    views[3].time = Some(0.55);
    views[4].alone = Some(second);
    views[5].alone = Some(third);
    views[6].alone = Some(first);
    views[6].transforms = vec![(first, moved)];
    let edited = |view| ids_of_edited(scene.clone(), view, &mut reference);
    let wanted: Vec<_> = views.iter().map(edited).collect();
    assert!(wanted[1..7].iter().all(|ids| *ids != wanted[0]));

    for options in each_path() {
        let mut engine = shared_engine(scene.clone(), *views[0].view.camera(), options);
        for (found, wanted) in ids_of(&mut engine, &views).iter().zip(&wanted) {
            assert_same("a view", found, wanted);
        }
        ids_of(&mut engine, &views[..4]);
        assert_same("afterwards", &engine.ids().unwrap(), &wanted[0]);
        assert!(engine.scene().objects().eq(scene.objects()));
        hand_on(engine);
    }
    hand_on(reference);
}

#[test]
fn a_refused_view_takes_nothing_from_those_before_it() {
    let scene = demo::teapots(3).unwrap();
    let (first, unknown) = (
        scene.objects().next().unwrap().0,
        ObjectId::new(999).unwrap(),
    );
    let mut views = vec![view_of(scene.default_camera(SIZE)); 3];
    views[2].hidden = vec![first, unknown];
    let mut engine = engine(scene, front());
    let mut taken = 0;
    let result = engine.render_batch(&views, only(|outputs| outputs.ids = true), |rendered| {
        taken += rendered.len();
        Ok(())
    });
    assert!(matches!(result, Err(Error::Scene(SceneError::NoSuchObject(id))) if id == unknown));
    assert_eq!(taken, 2);
    assert!(engine.scene().object(first).unwrap().visible);
    hand_on(engine);
}

#[test]
fn pictures_equal_frames() {
    let scene = scenes::random(7, Contents::Everything, DVec3::ZERO);
    let views = cameras(DVec3::ZERO).map(view_of);
    let color = only(|outputs| outputs.color = true);
    for options in each_path() {
        let mut engine = shared_engine(scene.clone(), front(), options);
        engine.look_mut().ssao = true;
        let pictures = each(&mut engine, &views, color, |view| {
            view.color.as_flattened().to_vec()
        });
        for (picture, view) in pictures.iter().zip(&views) {
            engine.set_view(view.view);
            assert!(*picture == engine.render().unwrap().rgba, "{view:?}");
        }
        hand_on(engine);
    }
}

#[test]
fn glass_on_a_transparent_background_fits_on_any_colour() {
    let mut scene = Scene::new();
    let glass = scenes::glass(&mut scene, 0.4);
    let pane = scene.add_mesh(scenes::quad().with_material(glass)).unwrap();
    scene
        .add(scenes::placed(pane, [-1.0, 0.0, 0.0], 2.0))
        .unwrap();
    scene
        .add(scenes::placed(pane, [1.0, 0.0, 0.5], 2.0))
        .unwrap();
    let mut engine = engine(scene, front());
    let mut row_on = |background| {
        engine.look_mut().background = background;
        let picture = engine.render().unwrap();
        // Nothing, one pane, and both.
        [2, 20, 32].map(|x| picture.rgba.as_chunks::<4>().0[24 * SIZE[0] as usize + x])
    };
    let clear = row_on(Background::Transparent);
    assert!(
        clear[0][3] == 0 && clear[1][3] >= 102 && clear[2][3] > clear[1][3] && clear[2][3] < 255,
        "{clear:?}"
    );
    for backdrop in [[255, 0, 255], [0, 90, 0]] {
        for (front, solid) in clear.iter().zip(row_on(Background::Color(backdrop))) {
            let alpha = f32::from(front[3]) / 255.0;
            let behind = [backdrop[0], backdrop[1], backdrop[2], 255];
            let front = [front[0], front[1], front[2], 255];
            for channel in 0..4 {
                let mixed =
                    light_of(front[channel]) * alpha + light_of(behind[channel]) * (1.0 - alpha);
                assert!(
                    (mixed - light_of(solid[channel])).abs() < 0.01,
                    "{front:?} on {backdrop:?} is {solid:?}"
                );
            }
        }
    }
    hand_on(engine);
}

//! Work that shares a pass gives what each piece would alone: many views, and many picks.

use vkpick::glam::DVec3;
use vkpick::scene::{Section, View};
use vkpick::{Answer, Query};

use crate::exact::cameras;
use crate::scenes::{self, Contents};
use crate::support::*;

#[test]
fn views_that_are_drawn_together_equal_those_drawn_alone() {
    let mut scene = scenes::random(2, Contents::Everything, DVec3::ZERO);
    scene
        .set_sections(&[Section {
            normal: DVec3::ONE,
            distance: 3.0,
        }])
        .unwrap();
    // More than one dispatch takes, then other sizes and projections.
    let orbit = (0..70).map(|step| {
        let (sin, cos) = f64::from(step).sin_cos();
        View::new(
            vkpick::scene::Camera::look_at([9.0 * sin, 2.0, 9.0 * cos], [0.0; 3]),
            [37, 21],
        )
    });
    let others = cameras(DVec3::ZERO).map(|camera| View::new(camera, SIZE));
    let views: Vec<_> = orbit.chain(others).map(Result::unwrap).collect();

    for hardware_raster in [false, true] {
        let mut options = options();
        options.cpu_culling = Some(false);
        options.hardware_raster = Some(hardware_raster);
        let mut engine = shared_engine(scene.clone(), front(), options);
        let together = engine.masks_of(&views).unwrap();
        assert_eq!(together.len(), views.len());
        assert_eq!(engine.view().camera(), &front());
        for (masks, &view) in together.iter().zip(&views) {
            engine.set_view(view);
            assert!(*masks == engine.masks().unwrap(), "{view:?}");
        }
        assert!(distinct(together.into_iter().flat_map(|masks| masks.ids)).len() > 20);
        hand_on(engine);
    }
}

#[test]
fn a_batch_that_is_answered_from_a_frame_gets_the_pick_passes_answers() {
    let mut engine = engine(
        scenes::random(4, Contents::Everything, DVec3::ZERO),
        cameras(DVec3::ZERO)[0],
    );
    let commonest = engine
        .pick(&Query::region(vkpick::Region::Rect(engine.view().rect())))
        .unwrap()
        .objects[0];
    let filtered = |query: Query| query.exclude([commonest]);
    let one_by_one = pick_everywhere(&mut engine, filtered);
    let mut queries: Vec<_> = pixels(&engine)
        .into_iter()
        .map(Query::pixel)
        .map(filtered)
        .collect();
    queries.push(filtered(Query::pixel((-5, 3))));

    let at_once = engine.pick_many(&queries).unwrap();
    assert!(
        at_once
            .last()
            .is_some_and(|outside| outside.hits.is_empty())
    );
    assert!(distinct(at_once.iter().map(id_of)).len() > 10);
    let place = |answer: &Answer| {
        answer
            .hit()
            .map(|hit| (hit.id, hit.triangle, hit.position, hit.barycentric))
    };
    for (batched, alone) in at_once.iter().zip(&one_by_one) {
        assert_eq!(place(batched), place(alone));
    }
    hand_on(engine);
}

//! Requests that never wait, and the highlights that frames take from them.

use vkpick::glam::DVec3;
use vkpick::scene::{Camera, Object, Primitive, Scene};
use vkpick::{
    Engine, Error, Highlight, Method, ObjectId, Query, Rect, SelectMode, Status, demo, pick,
};

use crate::scenes::{placed, quad};
use crate::support::*;

const CLICK: Highlight = Highlight::Select(SelectMode::Replace);
const COLUMNS: [i32; 3] = [10, 32, 54];

/// Three separate quads, at `COLUMNS`.
fn row() -> (Engine, [ObjectId; 3]) {
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(quad()).unwrap();
    let ids = [("left", -3.8), ("middle", 0.0), ("right", 3.8)].map(|(name, x)| {
        scene
            .add_named(name, Object::new(mesh).at([x, 0.0, 0.0]))
            .unwrap()
    });
    (engine(scene, front()), ids)
}

fn at(column: usize) -> Query {
    Query::pixel((COLUMNS[column], 24))
}

#[test]
fn a_frame_highlights_a_click_that_the_cpu_has_not_seen() {
    let (mut engine, [_, middle, _]) = row();
    let (plain, mask) = (engine.render().unwrap(), engine.ids().unwrap());
    let click = engine.request(&at(1), CLICK).unwrap();
    assert_eq!(engine.selection(), []);
    let highlighted = engine.render().unwrap();

    let is_on_it = |pixel: vkpick::Pixel| mask[(pixel.y * 64 + pixel.x) as usize] == middle.get();
    for (pixel, changed) in pixels(&engine)
        .into_iter()
        .zip(changed_pixels(&plain, &highlighted))
    {
        let near = Rect::around(pixel, 3)
            .intersection(engine.view().rect())
            .unwrap()
            .pixels()
            .any(is_on_it);
        assert!(if changed { near } else { !is_on_it(pixel) }, "{pixel:?}");
    }
    assert!(matches!(engine.poll(click), Status::Done(reply) if reply.answer.objects == [middle]));
    assert_eq!(engine.selection(), [middle]);
    assert!(
        engine.render().unwrap() == highlighted,
        "the CPU's selection looks different from the GPU's"
    );

    engine.request(&Query::pixel((1, 1)), CLICK).unwrap();
    assert!(engine.render().unwrap() == plain);
    hand_on(engine);
}

#[test]
fn a_hover_is_lighter_and_leaves_the_selection() {
    let (mut engine, [left, middle, _]) = row();
    let plain = engine.render().unwrap();
    engine.request(&at(0), CLICK).unwrap();
    engine.request(&at(2), Highlight::Hover).unwrap();
    engine.request(&at(1), Highlight::Hover).unwrap();
    let picture = engine.render().unwrap();
    let [selected, hovered, neither] = COLUMNS.map(|x| {
        let channels = (0..3).map(|channel| (24 * 64 + x as usize) * 4 + channel);
        channels
            .map(|index| u32::from(picture.rgba[index].abs_diff(plain.rgba[index])))
            .sum::<u32>()
    });
    assert!(
        selected > hovered && hovered > 0 && neither == 0,
        "{selected} {hovered} {neither}"
    );
    assert_eq!(
        (engine.selection(), engine.hovered()),
        (vec![left], Some(middle))
    );
    assert!(engine.render().unwrap() == picture);
    hand_on(engine);
}

#[test]
fn a_hover_leaves_no_trace_and_a_mesh_too_large_for_a_silhouette_looks_the_same() {
    // The second is the first, many times over.
    let [small, large] = [1, 20_000].map(|copies| {
        let mut scene = Scene::new();
        let mesh = scene
            .add_mesh(Primitive::triangles(
                quad().positions,
                quad().indices.repeat(copies),
            ))
            .unwrap();
        let ids = [-1.2, 1.2].map(|x| scene.add(Object::new(mesh).at([x, x / 2.0, 0.0])).unwrap());
        let mut engine = engine(scene, front());
        let pictures = [None, Some(ids[0]), Some(ids[1]), Some(ids[0]), None].map(|hovered| {
            engine.set_hovered(hovered);
            engine.render().unwrap()
        });
        // Nor does the same object's silhouette from another view.
        engine.set_hovered(Some(ids[0]));
        let moved = [0.3, 0.0].map(|x| {
            engine
                .set_camera(Camera::look_at(front().eye + x, front().target + x))
                .unwrap();
            engine.render().unwrap()
        });
        assert!(moved[0] != pictures[1] && moved[1] == pictures[1]);
        hand_on(engine);
        pictures
    });
    assert!(small[0] != small[1] && small[1] != small[2]);
    assert!(small[3] == small[1] && small[4] == small[0]);
    assert!(large == small);
}

#[test]
fn clicks_regions_and_edits_apply_in_the_order_they_were_made() {
    let (mut engine, [left, middle, right]) = row();
    engine.request(&at(0), CLICK).unwrap();
    engine.select(SelectMode::Add, &[middle, right]);
    engine
        .request(
            &Query::region(Rect::new((0, 0), (40, 47))),
            Highlight::Select(SelectMode::Toggle),
        )
        .unwrap();
    engine
        .request(
            &at(0).method(Method::Ray),
            Highlight::Select(SelectMode::Toggle),
        )
        .unwrap();
    engine
        .request(&at(1), Highlight::Select(SelectMode::Add))
        .unwrap();
    engine
        .request(&at(2), Highlight::Select(SelectMode::Remove))
        .unwrap();
    let from_the_gpu = engine.render().unwrap();
    assert_eq!(engine.selection(), [left, middle]);
    assert!(engine.render().unwrap() == from_the_gpu);
    hand_on(engine);
}

#[test]
fn a_covered_selection_shines_through_with_a_thinner_line() {
    let (mut engine, [_, middle, _]) = row();
    // How many pixels have nearly the selection's colour, and whether the object's middle is tinted.
    let outline = |engine: &mut Engine| {
        engine.select(SelectMode::Replace, &[]);
        let plain = engine.render().unwrap();
        engine.select(SelectMode::Replace, &[middle]);
        let picture = engine.render().unwrap();
        let is_orange = |pixel: &&[u8]| pixel[0].saturating_sub(pixel[2]) > 180;
        (
            picture.rgba.chunks(4).filter(is_orange).count(),
            changed_pixels(&plain, &picture)[24 * 64 + 32],
        )
    };
    let (in_view, tinted) = outline(&mut engine);
    let mesh = engine.scene().object(middle).unwrap().mesh;
    engine
        .scene_mut()
        .add(placed(mesh, [0.0, 0.0, 1.0], 9.0))
        .unwrap();
    let (covered, tinted_through) = outline(&mut engine);
    assert!(tinted && tinted_through);
    assert!(
        (30..in_view * 2 / 3).contains(&covered),
        "{covered} {in_view}"
    );
    engine.look_mut().outline_only = true;
    assert!(!outline(&mut engine).1);
    hand_on(engine);
}

#[test]
fn each_answer_is_for_its_own_camera_however_many_are_in_flight() {
    let (mut engine, ids) = row();
    let camera = |index: usize| {
        let target = DVec3::X * 3.8 * ((index % 3) as f64 - 1.0);
        Camera::look_at(target + DVec3::Z * (5.0 + index as f64 * 0.01), target)
    };
    let request = |index| {
        engine
            .set_camera(camera(index))
            .and_then(|()| engine.request(&at(1), CLICK))
            .unwrap()
    };
    let tickets: Vec<_> = (0..4200).map(request).collect();
    for (index, &ticket) in tickets.iter().enumerate().rev() {
        let reply = engine.wait(ticket).unwrap();
        assert_eq!(
            (reply.view.camera(), reply.answer.objects),
            (&camera(index), vec![ids[index % 3]])
        );
    }
    assert_eq!(engine.selection(), [ids[4199 % 3]]);
    assert!(matches!(
        engine.poll(tickets[0]),
        Status::Failed(Error::Pick(pick::Error::UnknownTicket))
    ));
    hand_on(engine);
}

#[test]
fn a_late_result_never_names_a_newcomer() {
    let (mut engine, [left, middle, _]) = row();
    let plain = engine.render().unwrap();
    let queries = [
        at(1),
        at(1).method(Method::Mrt),
        at(1).method(Method::Color),
        Query::region(Rect::new((30, 20), (34, 28))),
    ];
    let tickets = queries.map(|query| engine.request(&query, CLICK).unwrap());
    let renamed = engine.request(&at(0), Highlight::None).unwrap();

    let scene = engine.scene_mut();
    let gone = scene.remove(middle).unwrap();
    let newcomer = scene.add_named("newcomer", gone).unwrap();
    let (gone, node) = (
        scene.remove(left).unwrap(),
        scene.object(newcomer).unwrap().node.unwrap(),
    );
    scene.add_with_id(left, gone.with_node(node)).unwrap();

    assert!(
        engine.render().unwrap() == plain,
        "the newcomer was highlighted"
    );
    for ticket in tickets.into_iter().chain([renamed]) {
        let answer = engine.wait(ticket).unwrap().answer;
        assert_eq!(
            answer.hits.len(),
            usize::from(answer.at.is_some()),
            "an edit overtook the pick"
        );
        assert!(
            !answer.objects.contains(&newcomer) && answer.hits.iter().all(|hit| hit.name.is_none()),
            "{answer:?}"
        );
    }
    assert_eq!(engine.selection(), []);
    hand_on(engine);
}

#[test]
fn a_click_on_an_object_that_has_gone_does_not_select_the_next_to_take_its_id() {
    let (mut engine, [left, ..]) = row();
    let click = engine.request(&at(0), CLICK).unwrap();
    let gone = engine.scene_mut().remove(left).unwrap();
    engine.draw().unwrap();
    assert_eq!(engine.wait(click).unwrap().answer.objects, [left]);
    engine.scene_mut().add_with_id(left, gone).unwrap();
    assert_eq!(engine.selection(), []);
    hand_on(engine);
}

#[test]
fn an_absurd_capacity_is_refused_without_harm_to_other_requests() {
    let (mut engine, [left, ..]) = row();
    let click = engine.request(&at(0), CLICK).unwrap();
    assert!(matches!(
        engine.request(&at(0).all().capacity(u32::MAX), CLICK),
        Err(Error::Unsupported(_))
    ));
    assert_eq!(engine.wait(click).unwrap().answer.objects, [left]);
    hand_on(engine);
}

#[test]
fn a_new_scene_does_not_lose_a_click() {
    let (mut engine, _) = row();
    let click = engine.request(&at(2), CLICK).unwrap();
    engine.set_scene(row().0.scene().clone());
    assert_eq!(
        engine.wait(click).unwrap().answer.hits[0].name.as_deref(),
        Some("right")
    );
    assert_eq!(engine.selection(), []);
    hand_on(engine);
}

#[test]
fn looks_change_the_picture_but_no_mask_or_pick() {
    let scene = demo::teapots(5).unwrap();
    let camera = scene.default_camera(SIZE);
    let mut engine = engine(scene, camera);
    let (masks, mut pictures) = (engine.masks().unwrap(), vec![engine.render().unwrap()]);
    let switches: [fn(&mut vkpick::Look) -> &mut bool; 5] = [
        |look| &mut look.ssao,
        |look| &mut look.wireframe,
        |look| &mut look.grid,
        |look| &mut look.id_inset,
        |look| &mut look.debug_view,
    ];
    for switch in switches {
        *switch(engine.look_mut()) = true;
        let picture = engine.render().unwrap();
        assert!(!pictures.contains(&picture) && engine.masks().unwrap() == masks);
        pictures.push(picture);
    }
    assert_same("picks", &picked_ids(&mut engine, Method::Ssbo), &masks.ids);

    let colors: Vec<u32> = pictures[5]
        .rgba
        .chunks(4)
        .map(|rgba| u32::from_le_bytes([rgba[0], rgba[1], rgba[2], 0]))
        .collect();
    let pairs: std::collections::HashSet<_> = masks
        .ids
        .iter()
        .zip(&colors)
        .filter(|(id, _)| **id != 0)
        .collect();
    assert_eq!(
        [
            distinct(masks.ids.clone()).len(),
            distinct(colors.clone()).len()
        ],
        [pairs.len(); 2]
    );
    hand_on(engine);
}

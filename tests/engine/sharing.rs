//! One engine and many users of it: viewports, threads and tickets.

use vkpick::glam::DVec3;
use vkpick::scene::{Camera, View};
use vkpick::{Highlight, Method, Query, SelectMode, Status};

use crate::scenes::{self, Contents};
use crate::support::*;

#[test]
fn each_viewport_shows_what_an_engine_of_its_own_would() {
    let scene = scenes::random(5, Contents::Everything, DVec3::ZERO);
    let above = View::new(Camera::look_at([1.0, 12.0, 2.0], [0.0; 3]), [40, 70]).unwrap();
    let mut shared = own_engine(scene.clone(), front());
    let viewports = [shared.viewport(), shared.add_viewport(above)];
    let mut own = [
        own_engine(scene.clone(), front()),
        own_engine(scene, front()),
    ];
    own[1].set_view(above);
    own[1].look_mut().wireframe = true;
    shared.set_viewport(viewports[1]).unwrap();
    shared.look_mut().wireframe = true;

    let ids: Vec<_> = shared.scene().objects().map(|(id, _)| id).collect();
    let mut memory = Vec::new();
    for round in 0..3 {
        for engine in own.iter_mut().chain([&mut shared]) {
            for &id in &ids[round * 10..][..10] {
                engine.scene_mut().remove(id).unwrap();
            }
            engine.select(SelectMode::Replace, &ids[50 + round..60]);
        }
        let mut tickets = Vec::new();
        for (&viewport, own) in viewports.iter().zip(&mut own) {
            shared.set_viewport(viewport).unwrap();
            assert!(shared.render().unwrap() == own.render().unwrap());
            let query = Query::pixel((22, 30));
            tickets.push((
                shared.request(&query, Highlight::None).unwrap(),
                own.pick(&query).unwrap(),
            ));
        }
        for (ticket, wanted) in tickets {
            assert_eq!(shared.wait(ticket).unwrap().answer, wanted);
        }
        memory.push(shared.gpu_memory());
    }
    assert_eq!(memory[1], memory[2]);

    assert!(shared.remove_viewport(viewports[1]).is_err());
    assert!(own[0].set_viewport(viewports[0]).is_err());
    shared.remove_viewport(viewports[0]).unwrap();
    shared.prepare(Method::Ssbo).unwrap();
    assert!(shared.gpu_memory() < memory[2] && shared.set_viewport(viewports[0]).is_err());
    shared.finish().unwrap();
}

#[test]
fn threads_cast_rays_at_once() {
    let scene = scenes::random(6, Contents::Surfaces, DVec3::ZERO);
    let wanted = pick_everywhere(&mut own_engine(scene.clone(), front()), |query| {
        query.method(Method::Ray)
    });
    assert!(
        wanted
            .iter()
            .filter(|answer| answer.hit().is_some())
            .count()
            > 500
    );
    // No tree of triangles is built yet, so the threads race to build them.
    let mut engine = own_engine(scene, front());
    let caster = engine.ray_caster().unwrap();
    assert!(caster.pick(&Query::pixel((1, 1))).is_err());
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for answer in &wanted {
                    let query = Query::pixel(answer.at.unwrap()).method(Method::Ray);
                    assert_eq!(caster.pick(&query).unwrap(), *answer);
                }
            });
        }
    });
}

#[test]
fn a_ticket_is_good_only_in_its_engine_and_until_it_is_cancelled() {
    let scene = scenes::random(7, Contents::Solids, DVec3::ZERO);
    let mut engines = [
        own_engine(scene.clone(), front()),
        own_engine(scene, front()),
    ];
    let mask = engines[0].ids().unwrap();
    let at = mask.iter().position(|&id| id != 0).unwrap();
    let query = Query::pixel(pixels(&engines[0])[at]);
    let tickets = engines
        .each_mut()
        .map(|engine| engine.request(&query, Highlight::Hover).unwrap());
    let [engine, _] = &mut engines;
    assert!(matches!(engine.poll(tickets[1]), Status::Failed(_)));

    engine.cancel(tickets[0]);
    assert!(matches!(engine.poll(tickets[0]), Status::Failed(_)));
    let later = engine.request(&query, Highlight::None).unwrap();
    engine.wait(later).unwrap();
    assert!(engine.wait(tickets[0]).is_err());
    assert_eq!(engine.hovered().map(|id| id.get()), Some(mask[at]));
}

//! Appends, edits and removes at random, with picks in flight. Every answer must equal that of a scene built afresh,
//! and memory must stay flat. It is alone in its program, so that the process's memory is its own.
//! `VKPICK_SOAK_ROUNDS` makes it longer.

mod plan;
#[allow(dead_code, reason = "the engine's other tests use the rest")]
#[path = "../engine/scenes.rs"]
mod scenes;

use std::alloc::System;
use std::collections::VecDeque;

use cap::Cap;
use fastrand::Rng;
use vkpick::scene::{Camera, Scene};
use vkpick::{Answer, Engine, Highlight, Method, Options, Query, Ticket};

use self::plan::Editor;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

const SIZE: [u32; 2] = [64, 48];
const EDITS_PER_ROUND: usize = 6;
const PICKS_PER_ROUND: usize = 12;
const HOVERS_PER_ROUND: usize = 40;
const ROUNDS_PER_SAMPLE: usize = 20;

fn engine(scene: Scene) -> Engine {
    let mut options = Options::default();
    options.validate = true;
    let mut engine = Engine::with_options(scene, options);
    engine.set_size(SIZE).unwrap();
    engine
        .set_camera(Camera::look_at([0.0, 0.0, 10.0], [0.0; 3]))
        .unwrap();
    engine
}

fn random_query(rng: &mut Rng) -> Query {
    let methods = [
        Method::Ssbo,
        Method::Ssbo,
        Method::Mrt,
        Method::Color,
        Method::Ray,
    ];
    let query = Query::pixel((rng.i32(12..52), rng.i32(6..42)));
    match rng.choice(methods).unwrap() {
        Method::Ssbo if rng.u8(..4) == 0 => query.all(),
        method => query.method(method),
    }
}

/// A name is looked up when the answer arrives, and by then its object may have gone.
fn without_names(mut answer: Answer) -> Answer {
    for hit in &mut answer.hits {
        (hit.name, hit.node) = (None, None);
    }
    answer
}

/// Linux only, like the rest of the suite.
fn resident_bytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    let kibibytes = line.unwrap().trim().trim_end_matches(" kB");
    kibibytes.parse::<usize>().unwrap() << 10
}

/// The later half of the samples stays within `slack` of the earlier half.
#[track_caller]
fn assert_flat(what: &str, samples: &[usize], slack: usize) {
    println!("{what}: {samples:?}");
    let (earlier, later) = samples.split_at(samples.len() / 2);
    let most = |samples: &[usize]| *samples.iter().max().unwrap();
    assert!(
        most(later) <= most(earlier) + slack,
        "{what} grows: {samples:?}"
    );
}

#[test]
fn every_answer_is_that_of_a_fresh_scene_and_memory_stays_flat() {
    let rounds = std::env::var("VKPICK_SOAK_ROUNDS").map_or(160, |rounds| rounds.parse().unwrap());
    let mut rng = Rng::with_seed(14);
    let mut live = engine(Scene::new());
    let mut fresh = engine(Scene::new());
    let mut editor = Editor::new(live.scene_mut(), &mut rng);
    let mut in_flight: VecDeque<(Ticket, Answer)> = VecDeque::new();
    let mut hits = 0;
    let (mut heap, mut resident, mut gpu) = (Vec::new(), Vec::new(), Vec::new());

    for round in 1..=rounds {
        for _ in 0..EDITS_PER_ROUND {
            editor.edit(live.scene_mut(), &mut rng);
        }
        fresh.set_scene(editor.build_afresh());
        for _ in 0..PICKS_PER_ROUND {
            let query = random_query(&mut rng);
            let wanted = without_names(fresh.pick(&query).unwrap());
            hits += usize::from(wanted.hit().is_some());
            in_flight.push_back((live.request(&query, Highlight::None).unwrap(), wanted));
        }
        for _ in 0..HOVERS_PER_ROUND {
            let ticket = live
                .request(&random_query(&mut rng), Highlight::Hover)
                .unwrap();
            live.cancel(ticket);
        }
        if round % 5 == 0 {
            assert!(
                live.ids().unwrap() == fresh.ids().unwrap(),
                "in round {round}"
            );
        }
        // The newest stay open across the next round's edits.
        let open = if round < rounds { PICKS_PER_ROUND } else { 0 };
        for (ticket, wanted) in in_flight.drain(..in_flight.len() - open) {
            let answer = without_names(live.wait(ticket).unwrap().answer);
            assert_eq!(answer, wanted, "in round {round}");
        }
        if round % ROUNDS_PER_SAMPLE == 0 {
            // The same contents each time, so that only what was left behind can differ.
            editor.restart(live.scene_mut(), &mut Rng::with_seed(1));
            fresh.set_scene(editor.build_afresh());
            for engine in [&mut live, &mut fresh] {
                engine.prepare(Method::Ssbo).unwrap();
                engine.prepare(Method::Ssbo).unwrap();
            }
            heap.push(HEAP.allocated());
            resident.push(resident_bytes());
            gpu.push(live.gpu_memory() as usize);
        }
    }
    assert!(hits > rounds * PICKS_PER_ROUND / 4, "only {hits} hits");
    assert_flat("the heap", &heap, 256 << 10);
    assert_flat("resident memory", &resident, resident[0] / 8);
    // One more page may be in use.
    assert_flat("GPU memory", &gpu, 1 << 20);
    live.finish().unwrap();
}

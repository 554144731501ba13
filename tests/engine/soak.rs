//! Picks mixed with edits, resizes and reloads. `VKPICK_SOAK_PICKS` makes it longer.

use std::collections::VecDeque;

use fastrand::Rng;
use vkpick::glam::DVec3;
use vkpick::{Highlight, Method, ObjectId, Query, SelectMode, Status};

use crate::scenes::{self, Contents};
use crate::support::*;

const PICKS_PER_ROUND: usize = 25;
const SIZES: [[u32; 2]; 3] = [SIZE, [97, 31], [40, 77]];

/// Linux only, like the rest of the suite.
fn resident_kib() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status
        .lines()
        .find_map(|line| {
            line.strip_prefix("VmRSS:")?
                .trim()
                .strip_suffix(" kB")?
                .parse()
                .ok()
        })
        .unwrap()
}

#[test]
fn no_result_is_wrong_or_lost_and_memory_stays_flat() {
    let long_run = std::env::var("VKPICK_SOAK_PICKS")
        .ok()
        .map(|picks| picks.parse::<usize>().unwrap());
    let rounds = long_run.unwrap_or(3000) / PICKS_PER_ROUND;
    let original = scenes::random(31, Contents::Everything, DVec3::ZERO);
    let (mut engine, mut rng) = (own_engine(original.clone(), front()), Rng::with_seed(7));
    let (mut in_flight, mut hits, mut memory) = (VecDeque::new(), 0, Vec::new());

    for round in 0..rounds {
        if round % 30 == 29 {
            engine.set_scene(original.clone());
        }
        if round % 10 == 9 {
            engine.set_size(SIZES[round / 10 % SIZES.len()]).unwrap();
        }
        let scene = engine.scene_mut();
        let mut ids: Vec<ObjectId> = scene.objects().map(|(id, _)| id).collect();
        rng.shuffle(&mut ids);
        let replacement = scene.remove(ids[0]).unwrap();
        scene
            .add(replacement.with_transform(scenes::random_transform(&mut rng, DVec3::ZERO)))
            .unwrap();
        ids[1..6].iter().for_each(|&id| {
            scene
                .update(id, |object| {
                    object.transform = scenes::random_transform(&mut rng, DVec3::ZERO)
                })
                .unwrap()
        });

        let (mask, [width, height]) = (engine.ids().unwrap(), engine.view().size());
        for _ in 0..PICKS_PER_ROUND {
            let (x, y) = (rng.u32(..width), rng.u32(..height));
            let method = [
                Method::Ssbo,
                Method::Ssbo,
                Method::Ssbo,
                Method::Mrt,
                Method::Color,
            ][rng.usize(..5)];
            let highlight = [
                Highlight::None,
                Highlight::Hover,
                Highlight::Select(SelectMode::Toggle),
            ][rng.usize(..3)];
            let ticket = engine
                .request(
                    &Query::pixel((x as i32, y as i32)).method(method),
                    highlight,
                )
                .unwrap();
            in_flight.push_back((ticket, mask[(y * width + x) as usize]));
        }
        if round % 4 == 0 {
            engine.draw().unwrap();
        }
        // The newest stay open across the next round's edits.
        while in_flight.len()
            > if round + 1 < rounds {
                2 * PICKS_PER_ROUND
            } else {
                0
            }
        {
            let (ticket, wanted) = in_flight.pop_front().unwrap();
            let reply = match engine.poll(ticket) {
                Status::Pending => engine.wait(ticket).unwrap(),
                Status::Done(reply) => reply,
                Status::Failed(error) => panic!("{error}"),
            };
            assert_eq!(id_of(&reply.answer), wanted, "in round {round}");
            hits += reply.answer.hits.len();
        }
        if round % 60 == 56 {
            engine.prepare(Method::Ssbo).unwrap();
            memory.push((engine.gpu_memory(), resident_kib()));
        }
    }
    println!(
        "{} picks, {hits} hits; GPU bytes and resident KiB: {:?} to {:?}",
        rounds * PICKS_PER_ROUND,
        memory[0],
        memory.last()
    );
    assert!(hits > rounds * PICKS_PER_ROUND / 4);
    assert!(
        memory.len() > 1 && memory.iter().all(|(gpu, _)| *gpu <= memory[0].0 + 4096),
        "{memory:?}"
    );
    // In a short run, the tests on other threads move the process's memory more than any leak would.
    if long_run.is_some() {
        let settled = memory[memory.len() / 4].1;
        assert!(
            memory.last().unwrap().1 < settled + settled / 10,
            "{memory:?}"
        );
    }
    engine.finish().unwrap();
}

//! What a request finds: the nearest surface, all of them, and those of a rectangle.

use vkpick::pick::{Error, Request, Status};
use vkpick::{Pixel, Rect};

use crate::rig::{self, CUT_OUT, Layer, MIDDLE, OWN, READY, Setup, hits, ids, shuffle};

#[test]
fn the_nearest_wins_under_either_depth_convention() {
    let layers = [
        Layer::new(1, 0.5),
        Layer::new(2, 0.25),
        Layer::new(3, 0.75),
        Layer::new(4, 0.625),
    ];
    for (reversed, order) in [(false, [2, 1, 4, 3]), (true, [3, 4, 1, 2])] {
        rig::each(Setup { reversed, ..OWN }, &layers, |rig| {
            let hit = rig.nearest(MIDDLE).unwrap();
            assert_eq!(
                (hit.id, hit.depth, hit.pixel),
                (order[0], layers[order[0] as usize - 1].depth, MIDDLE)
            );
            assert_eq!(ids(rig.ask(Request::all(MIDDLE, 4))), order);
            assert_eq!(
                ids(rig.ask(Request::rect(Rect::around(MIDDLE, 2)))),
                order[..1]
            );
        });
    }
}

#[test]
fn no_id_or_depth_is_mistaken_for_a_miss() {
    for reversed in [false, true] {
        rig::each(Setup { reversed, ..READY }, &[Layer::new(0, 0.5)], |rig| {
            for (id, depth) in [
                (0, 0.0),
                (0, 1.0),
                (u32::MAX, 0.0),
                (u32::MAX, 1.0),
                (1 << 31, 0.5),
            ] {
                rig.show(&[Layer::new(id, depth).over(MIDDLE.into())]);
                for request in [
                    Request::nearest,
                    |at| Request::all(at, 1),
                    |at: Pixel| Request::rect(at.into()),
                ] {
                    let found: Vec<_> = hits(rig.ask(request(MIDDLE)))
                        .iter()
                        .map(|hit| (hit.id, hit.depth))
                        .collect();
                    assert_eq!(found, [(id, depth)]);
                    assert_eq!(
                        rig.ask(request(Pixel::new(MIDDLE.x + 1, MIDDLE.y))),
                        Status::Miss
                    );
                }
            }
        });
    }
}

#[test]
fn ties_go_to_the_highest_id() {
    let layers = [3, u32::MAX, 0, 1 << 31, 9].map(|id| Layer::new(id, 0.5));
    rig::each(READY, &layers, |rig| {
        for seed in 0..4 {
            let mut layers = layers;
            shuffle(&mut layers, seed);
            let hit = rig.show(&layers).nearest(MIDDLE).unwrap();
            assert_eq!((hit.id, hit.payload), (u32::MAX, [0; 12]));
            assert_eq!(
                ids(rig.ask(Request::all(MIDDLE, 5))),
                [u32::MAX, 1 << 31, 9, 3, 0]
            );
        }
    });
}

#[test]
fn a_rank_breaks_ties_but_never_beats_depth() {
    let tied = [(9, 1), (2, 1 << 31), (5, 0)].map(|(id, rank)| Layer::new(id, 0.5).rank(rank));
    let behind = Layer::new(8, 0.5_f32.next_up()).rank(u32::MAX);
    rig::each(OWN, &[tied[0], tied[1], behind, tied[2]], |rig| {
        assert_eq!(ids(rig.ask(Request::nearest(MIDDLE))), [2]);
        assert_eq!(ids(rig.ask(Request::rect(Rect::around(MIDDLE, 1)))), [2]);
        assert_eq!(ids(rig.ask(Request::all(MIDDLE, 4))), [2, 9, 5, 8]);
    });
}

#[test]
fn a_discarded_fragment_is_not_hit() {
    rig::each(
        OWN,
        &[Layer::new(1, 0.25).rank(CUT_OUT), Layer::new(2, 0.5)],
        |rig| {
            assert_eq!(ids(rig.ask(Request::nearest(MIDDLE))), [2]);
            assert_eq!(ids(rig.ask(Request::all(MIDDLE, 1))), [2]);
        },
    );
}

/// A store that races shows here on hardware, as a wrong ID or as another layer's payload.
#[test]
fn many_shuffled_layers_give_the_nearest_with_its_own_payload() {
    let sorted: Vec<_> = (0..400)
        .map(|n| Layer::new(n * 7919 + 1, 0.25 + (n / 4) as f32 / 256.0).rank(400 - n))
        .collect();
    rig::each(OWN, &sorted, |rig| {
        for seed in 0..8 {
            let mut layers = sorted.clone();
            shuffle(&mut layers, seed);
            rig.show(&layers);
            let pixels: Vec<_> = (0..16)
                .map(|n| Pixel::new(n * 4, (n * 13 + seed as i32) % 64))
                .collect();
            let tickets: Vec<_> = pixels
                .iter()
                .map(|&at| rig.picker.request(Request::nearest(at)).unwrap())
                .collect();
            let all = hits(rig.ask(Request::all(MIDDLE, 400)));
            for (ticket, at) in tickets.into_iter().zip(pixels) {
                let hit = hits(rig.picker.poll(ticket))[0];
                assert_eq!((hit.id, hit.payload), (sorted[0].id, sorted[0].payload(at)));
            }
            let expected = sorted
                .iter()
                .map(|layer| (layer.id, layer.depth, layer.payload(MIDDLE)));
            assert!(
                all.iter()
                    .map(|hit| (hit.id, hit.depth, hit.payload))
                    .eq(expected)
            );
            assert_eq!(
                ids(rig.ask(Request::rect(Rect::around(MIDDLE, 4)))),
                [sorted[0].id]
            );
        }
    });
}

#[test]
fn a_full_tie_gives_one_layers_whole_hit() {
    let layers: Vec<_> = (0..200).map(|id| Layer::new(id, 0.5)).collect();
    rig::each(OWN, &layers, |rig| {
        let hit = rig.nearest(MIDDLE).unwrap();
        assert_eq!(hit.payload, layers[hit.id as usize].payload(MIDDLE));
    });
}

#[test]
fn all_hits_give_each_id_once_at_its_nearest() {
    let layers = [
        Layer::new(1, 0.75),
        Layer::new(2, 0.5),
        Layer::new(1, 0.25),
        Layer::new(2, 0.875),
    ];
    rig::each(OWN, &layers, |rig| {
        let found: Vec<_> = hits(rig.ask(Request::all(MIDDLE, 9)))
            .iter()
            .map(|hit| (hit.id, hit.depth))
            .collect();
        assert_eq!(found, [(1, 0.25), (2, 0.5)]);
    });
}

#[test]
fn an_overflow_says_what_it_needs_and_spares_its_neighbour() {
    let layers: Vec<_> = (0..10)
        .map(|id| Layer::new(id, 0.25 + id as f32 / 32.0))
        .collect();
    rig::each(OWN, &layers, |rig| {
        for capacity in [0, 1, 9] {
            let small = rig.picker.request(Request::all(MIDDLE, capacity)).unwrap();
            // Nothing is drawn for this one, so only a stray write could make it hit.
            assert_eq!(rig.ask(Request::all((-1, 0), 1)), Status::Miss);
            assert_eq!(
                rig.picker.poll(small),
                Status::Failed(Error::Overflow { needed: 10 })
            );
        }
        assert!(ids(rig.ask(Request::all(MIDDLE, 10))).into_iter().eq(0..10));
    });
}

#[test]
fn a_rectangle_gives_what_is_visible_in_it() {
    let areas = [
        ((10, 10), (19, 19)),
        ((12, 12), (15, 15)),
        ((15, 15), (24, 29)),
        ((25, 10), (30, 30)),
        ((24, 12), (24, 12)),
    ];
    let areas = areas.map(|(a, b)| Rect::new(a, b));
    let layers: Vec<_> = (0..)
        .zip(areas)
        .map(|(id, area)| Layer::new(id, 0.25 + id as f32 / 8.0).over(area))
        .collect();
    rig::each(OWN, &layers, |rig| {
        let cases: [(_, _, &[u32]); 5] = [
            ((0, 0), (24, 12), &[0, 4]),
            ((24, 20), (12, 13), &[0, 2]),
            ((-20, -9), (90, 70), &[0, 2, 3, 4]),
            ((20, 0), (23, 14), &[]),
            ((64, 0), (80, 30), &[]),
        ];
        for (a, b, expected) in cases {
            let found = hits(rig.ask(Request::rect(Rect::new(a, b))));
            assert_eq!(
                found.iter().map(|hit| hit.id).collect::<Vec<_>>(),
                expected,
                "{a:?} to {b:?}"
            );
            for hit in found {
                assert!(
                    Rect::new(a, b).contains(hit.pixel)
                        && areas[hit.id as usize].contains(hit.pixel)
                );
                assert_eq!(
                    (hit.depth, hit.payload),
                    (layers[hit.id as usize].depth, [0; 12])
                );
            }
        }
    });
}

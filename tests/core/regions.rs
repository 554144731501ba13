//! Regions in device memory: rectangles, masks, lassos and the closest object.

use vkpick::pick::{Error, Mask, Request, Status};
use vkpick::{Pixel, Rect};

use crate::rig::{self, Layer, MIDDLE, OWN, READY, Rig, SIDE, Setup, hits, ids, shuffle, viewport};

const PIXELS: usize = (SIDE * SIDE) as usize;
const RANKS_ARE_IDS: Setup = Setup {
    adjust: |config| config.ranks_are_ids(true),
    ..READY
};

/// An ID, a depth and a pixel.
type Found = (u32, f32, Pixel);

fn window() -> Rect {
    Rect::new((0, 0), (SIDE - 1, SIDE - 1))
}

fn found(status: Status) -> Vec<Found> {
    hits(status)
        .iter()
        .map(|hit| (hit.id, hit.depth, hit.pixel))
        .collect()
}

fn ask_mask(rig: &mut Rig, mask: &Mask) -> Status {
    let ticket = rig.picker.request_mask(mask, u32::MAX).unwrap();
    rig.run();
    rig.picker.poll(ticket)
}

/// Small quads in no order. Many share a depth, each ID has several, and some pixels stay empty.
struct Litter {
    quads: Vec<(Rect, Layer)>,
}

impl Litter {
    /// Unless `ranked`, a rank is the ID, as with the ready shader.
    fn new(ranked: bool) -> Self {
        let quad = |n: i32| {
            let corner = Pixel::new(n * 37 % 61, n * 23 % 59);
            let area = Rect::new(corner, (corner.x + n % 5, corner.y + n % 7));
            let id = (n as u32 % 90).wrapping_mul(0x9e37_79b9);
            let layer = Layer::new(id, 0.125 + (n % 11) as f32 / 16.0).over(area);
            (area, layer.rank(if ranked { n as u32 } else { id }))
        };
        let mut quads: Vec<_> = (0..300).map(quad).collect();
        shuffle(&mut quads, 1);
        Self { quads }
    }

    fn layers(&self) -> Vec<Layer> {
        self.quads.iter().map(|&(_, layer)| layer).collect()
    }

    /// What each covered pixel shows: near to far, then by falling rank, then row by row.
    fn picture(&self) -> Vec<Found> {
        let order = |a: &Layer, b: &Layer| a.depth.total_cmp(&b.depth).then(b.rank.cmp(&a.rank));
        let shown = |pixel: Pixel| {
            let covering = self.quads.iter().filter(|(area, _)| area.contains(pixel));
            Some((covering.map(|&(_, layer)| layer).min_by(order)?, pixel))
        };
        let mut pixels: Vec<_> = window().pixels().filter_map(shown).collect();
        pixels.sort_by(|a, b| order(&a.0, &b.0));
        pixels
            .iter()
            .map(|&(layer, pixel)| (layer.id, layer.depth, pixel))
            .collect()
    }
}

fn expected(picture: &[Found], inside: impl Fn(Pixel) -> bool) -> Vec<Found> {
    let mut seen = std::collections::HashSet::new();
    picture
        .iter()
        .copied()
        .filter(|&(id, _, pixel)| inside(pixel) && seen.insert(id))
        .collect()
}

/// Runs `test` with the picture of the litter, on every device and both with and without ranks.
fn each_litter(test: impl Fn(&mut Rig, &[Found])) {
    for (setup, ranked) in [(OWN, true), (RANKS_ARE_IDS, false)] {
        let litter = Litter::new(ranked);
        rig::each(setup, &litter.layers(), |rig| test(rig, &litter.picture()));
    }
}

#[test]
fn a_rectangle_has_the_same_answer_in_host_and_device_memory() {
    each_litter(|rig, picture| {
        for reserved in [0, PIXELS] {
            rig.reserve_regions(reserved);
            for area in [window(), Rect::new((-9, 20), (30, 90)), MIDDLE.into()] {
                let wanted = expected(picture, |pixel| area.contains(pixel));
                assert_eq!(found(rig.ask(Request::rect(area))), wanted);
            }
        }
    });
}

#[test]
fn masks_and_lassos_find_what_their_pixels_show() {
    each_litter(|rig, picture| {
        rig.reserve_regions(PIXELS);
        let area = Rect::new((-7, 5), (50, 70));
        let speckles = |at: Pixel| area.contains(at) && (at.x * 7 + at.y * 3) % 13 == 0;
        let mask = Mask::new(area, speckles).unwrap();
        assert_eq!(found(ask_mask(rig, &mask)), expected(picture, speckles));

        let lasso = Mask::lasso(window(), &[[9.5, -0.5], [51.0, -0.5], [9.5, 41.0]]).unwrap();
        let wanted = expected(picture, |at| at.x >= 10 && at.x + at.y <= 50);
        assert!(wanted.len() > 10);
        assert_eq!(found(ask_mask(rig, &lasso)), wanted);
        assert_eq!(
            ask_mask(rig, &Mask::lasso(window(), &[]).unwrap()),
            Status::Miss
        );
    });
}

#[test]
fn the_closest_pixel_wins_and_then_the_nearest_surface() {
    each_litter(|rig, picture| {
        rig.reserve_regions(PIXELS);
        let circle = |n: i32| {
            (
                Pixel::new(n * 13 % 80 - 8, n * 29 % 80 - 8),
                [0, 1, 2, 5, u16::MAX][n as usize % 5],
            )
        };
        let circles: Vec<_> = (0..40).map(circle).collect();
        let ask = |&(at, radius): &(Pixel, u16)| {
            rig.picker.request(Request::closest(at, radius)).unwrap()
        };
        let tickets: Vec<_> = circles.iter().map(ask).collect();
        rig.run();
        for ((at, radius), ticket) in circles.into_iter().zip(tickets) {
            let squared = |(_, _, pixel): &Found| {
                i64::from((pixel.x - at.x).pow(2) + (pixel.y - at.y).pow(2))
            };
            let within = picture
                .iter()
                .copied()
                .filter(|pixel| squared(pixel) <= i64::from(radius).pow(2));
            let wanted = Vec::from_iter(within.min_by_key(squared));
            assert_eq!(found(rig.picker.poll(ticket)), wanted, "{at:?} {radius}");
        }
    });
}

#[test]
fn no_id_or_depth_is_mistaken_for_an_empty_pixel() {
    for (setup, reversed) in [(READY, true), (RANKS_ARE_IDS, true), (RANKS_ARE_IDS, false)] {
        rig::each(Setup { reversed, ..setup }, &[Layer::new(0, 0.5)], |rig| {
            rig.reserve_regions(PIXELS);
            for (id, depth) in [(0, 0.0), (0, 1.0), (u32::MAX, 0.0), (u32::MAX, 1.0)] {
                let corner = Pixel::new(0, 0);
                rig.show(&[Layer::new(id, depth).over(corner.into())]);
                assert_eq!(
                    found(rig.ask(Request::rect(window()))),
                    [(id, depth, corner)]
                );
            }
        });
    }
}

#[test]
fn too_many_ids_overflow_with_their_count() {
    let layer = |at: Pixel| Layer::new((at.y * SIDE + at.x) as u32, 0.5).over(at.into());
    let layers: Vec<_> = window().pixels().map(layer).collect();
    rig::each(READY, &layers, |rig| {
        rig.reserve_regions(PIXELS);
        let (request, needed) = (Request::rect(window()), PIXELS as u32);
        assert_eq!(
            rig.ask(request.capacity(needed - 1)),
            Status::Failed(Error::Overflow { needed })
        );
        assert_eq!(
            ids(rig.ask(request.capacity(needed))),
            Vec::from_iter((0..needed).rev())
        );
    });
}

#[test]
fn a_whole_window_fits_the_default_pick_buffer_beside_other_picks() {
    let corner = Rect::new((SIDE - 1, SIDE - 1), (SIDE, SIDE));
    rig::each(
        RANKS_ARE_IDS,
        &[Layer::new(1, 0.5), Layer::new(2, 0.25).over(corner)],
        |rig| {
            rig.viewport = viewport(0.0, 0.0, 1920.0, 1080.0);
            rig.reserve_regions(1920 * 1080);
            let everything = Rect::around(MIDDLE, u32::MAX);
            let tickets = [Request::rect(everything), Request::nearest(MIDDLE)]
                .map(|request| rig.picker.request(request).unwrap());
            rig.run();
            assert_eq!(
                found(rig.picker.poll(tickets[0])),
                [
                    (2, 0.25, Pixel::new(1890, 1063)),
                    (1, 0.5, Pixel::new(0, 0))
                ]
            );
            assert_eq!(ids(rig.picker.poll(tickets[1])), [1]);
        },
    );
}

#[test]
fn a_region_without_room_fails_alone() {
    rig::each(READY, &[Layer::new(1, 0.5)], |rig| {
        let (request, refusal) = (
            Request::closest(MIDDLE, 1),
            Error::RegionTooLarge { pixels: 9 },
        );
        assert_eq!(rig.picker.request(request), Err(refusal.clone()));
        rig.reserve_regions(8);
        let ticket = rig.picker.request(request).unwrap();
        assert_eq!(ids(rig.ask(Request::nearest(MIDDLE))), [1]);
        assert_eq!(rig.picker.poll(ticket), Status::Failed(refusal));
        rig.reserve_regions(9);
        assert_eq!(ids(rig.ask(request)), [1]);
    });
}

//! Viewports that are flipped or lie inside a larger window, and the frustum under each.

use ash::vk;
use vkpick::pick::{Error, Frustum, Request, Status};
use vkpick::{Pixel, Rect};

use crate::rig::{self, Layer, OWN, ids, viewport};

const VIEWPORTS: [vk::Viewport; 5] = [
    viewport(0.0, 0.0, 64.0, 32.0),
    viewport(0.0, 32.0, 64.0, -32.0),
    viewport(230.0, 40.0, 64.0, 32.0),
    viewport(3000.0, 2032.0, 64.0, -32.0),
    viewport(-8.0, -4.0, 64.0, 32.0),
];

/// The pixel that is `right` and `down` from the viewport's corner at (-1, -1).
fn place(viewport: &vk::Viewport, right: i32, down: i32) -> Pixel {
    let y = if viewport.height > 0.0 {
        viewport.y as i32 + down
    } else {
        viewport.y as i32 - 1 - down
    };
    Pixel::new(viewport.x as i32 + right, y)
}

#[test]
fn pixels_are_the_windows_whatever_the_viewport() {
    let quarter = |id, x: f32, y: f32| Layer {
        edges: [x, y, x + 1.0, y + 1.0],
        ..Layer::new(id, 0.5)
    };
    let layers = [
        quarter(1, -1.0, -1.0),
        quarter(2, 0.0, -1.0),
        quarter(3, -1.0, 0.0),
        quarter(4, 0.0, 0.0),
    ];
    let inside = [
        (0, 0, 1),
        (31, 15, 1),
        (32, 15, 2),
        (63, 0, 2),
        (31, 16, 3),
        (0, 31, 3),
        (32, 16, 4),
        (63, 31, 4),
    ];
    rig::each(OWN, &layers, |rig| {
        for viewport in VIEWPORTS {
            rig.viewport = viewport;
            for (right, down, id) in inside {
                let at = place(&viewport, right, down);
                let expected =
                    (at.x >= 0 && at.y >= 0).then(|| (id, layers[id as usize - 1].payload(at)));
                assert_eq!(
                    rig.nearest(at).map(|hit| (hit.id, hit.payload)),
                    expected,
                    "{at:?} in {viewport:?}"
                );
            }
            for (right, down) in [(-1, 9), (64, 9), (9, -1), (9, 32)] {
                assert_eq!(rig.nearest(place(&viewport, right, down)), None);
            }
            let beyond_a_side = Rect::new(place(&viewport, 32, -5), place(&viewport, 70, 40));
            assert_eq!(ids(rig.ask(Request::rect(beyond_a_side))), [2, 4]);
        }
        for at in [(i32::MAX, i32::MAX), (i32::MIN, 0)] {
            assert_eq!(rig.ask(Request::nearest(at)), Status::Miss);
        }
    });
}

#[test]
fn depth_is_the_fragments_after_the_viewports_range() {
    rig::each(OWN, &[Layer::new(1, 0.5)], |rig| {
        rig.viewport = vk::Viewport {
            min_depth: 0.25,
            max_depth: 0.5,
            ..VIEWPORTS[0]
        };
        assert_eq!(rig.nearest((3, 3)).unwrap().depth, 0.375);
    });
}

/// A perspective view down +Z from (1, 0, -2).
const CLIP_FROM_WORLD: [[f32; 4]; 4] = [
    [1.0, 0.0, 0.0, 0.0],
    [0.0, 2.0, 0.0, 0.0],
    [0.0, 0.0, 1.0, 1.0],
    [-1.0, 0.0, 1.0, 2.0],
];

#[test]
fn the_frustum_keeps_all_that_is_hit_and_little_else() {
    let boxes: Vec<_> = (0..300)
        .map(|n| {
            let [x, y, z] =
                [n * 37 % 101, n * 53 % 103, n * 29 % 107].map(|step| step as f32 / 100.0);
            (
                [x * 7.0 - 2.8, y * 3.4 - 1.9, z * 3.0],
                [x * 7.0 - 2.4, y * 3.4 - 1.5, z * 3.0],
            )
        })
        .collect();
    let project = |(id, &([left, top, z], [right, bottom, _])): (u32, &([f32; 3], [f32; 3]))| {
        let edges = [left - 1.0, top * 2.0, right - 1.0, bottom * 2.0].map(|edge| edge / (z + 2.0));
        Layer {
            edges,
            ..Layer::new(id, (z + 1.0) / (z + 2.0)).rank(id)
        }
    };
    let by_box =
        |frustum: Frustum, index: usize| frustum.touches_box(boxes[index].0, boxes[index].1);
    let by_sphere = |frustum: Frustum, index: usize| {
        let [x, y, z] = boxes[index].0;
        frustum.touches_sphere([x + 0.2, y + 0.2, z], 0.283)
    };
    let layers: Vec<_> = (0..).zip(&boxes).map(project).collect();
    crate::device::with(crate::device::Extras::NONE, |device| {
        rig::with(device, OWN, &layers, |rig| {
            for viewport in VIEWPORTS {
                rig.viewport = viewport;
                let pixels: Vec<_> = (0..60)
                    .map(|n| place(&viewport, 8 + n * 11 % 56, 4 + n * 5 % 28))
                    .collect();
                let mut requests: Vec<_> = pixels.iter().map(|&at| Request::all(at, 64)).collect();
                requests.push(Request::rect(Rect::around(pixels[7], 5)));
                let mut answers = |keep: &dyn Fn(Frustum, usize) -> bool| {
                    let tickets: Vec<_> = requests
                        .iter()
                        .map(|&request| rig.picker.request(request).unwrap())
                        .collect();
                    let frame = rig.begin();
                    rig.record_pass(frame, &rig.pass(frame), |draw, index| {
                        keep(draw.frustum(&CLIP_FROM_WORLD), index)
                    })
                    .unwrap();
                    rig.submit(frame);
                    rig.finish(frame);
                    tickets
                        .into_iter()
                        .map(|ticket| ids(rig.picker.poll(ticket)))
                        .collect::<Vec<_>>()
                };
                let unculled = answers(&|_, _| true);
                assert_eq!(answers(&by_box), unculled, "{viewport:?}");
                assert_eq!(answers(&by_sphere), unculled, "{viewport:?}");

                let hit: usize = unculled[..pixels.len()].iter().map(Vec::len).sum();
                let frustums = pixels
                    .iter()
                    .map(|&at| Frustum::new(at.into(), &viewport, &CLIP_FROM_WORLD));
                let kept = frustums.flat_map(|frustum| {
                    (0..boxes.len()).filter(move |&index| by_box(frustum, index))
                });
                assert!(
                    hit > 30 && kept.count() < hit * 2,
                    "{hit} hits in {viewport:?}"
                );
            }
        });
    });
}

#[test]
fn a_pixel_beyond_the_largest_framebuffer_is_refused() {
    rig::each(OWN, &[Layer::new(7, 0.5)], |rig| {
        // SAFETY: the handles belong together.
        let properties = unsafe {
            rig.gpu
                .instance
                .get_physical_device_properties(rig.gpu.physical)
        };
        let limits = properties.limits;
        let largest = limits
            .max_framebuffer_width
            .min(limits.max_framebuffer_height);
        rig.viewport = viewport(largest as f32 - 32.0, 0.0, 64.0, 32.0);

        let beyond = rig
            .picker
            .request(Request::nearest((largest as i32, 0)))
            .unwrap();
        let frame = rig.begin();
        let refusal = rig.record_pass(frame, &rig.pass(frame), |_, _| true);
        assert_eq!(refusal.unwrap_err(), Error::BeyondFramebuffer { largest });
        rig.picker.cancel(beyond);
        rig.submit(frame);
        rig.finish(frame);

        let last = rig.nearest((largest as i32 - 1, 0));
        assert_eq!(last.map(|hit| hit.id), Some(7));
    });
}

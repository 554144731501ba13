//! The debug attachment, alone and together with requests.

use ash::vk;
use vkpick::Rect;
use vkpick::pick::{DEBUG_DEPTH_FORMAT, DEBUG_FORMAT, DebugAttachment, Error, Request};

use crate::device::{self, Extras};
use crate::embed::gpu::whole;
use crate::rig::{self, Layer, OWN, READY, Rig, SIDE, Setup, ids};

const SIZE: vk::Extent2D = vk::Extent2D {
    width: SIDE as u32,
    height: SIDE as u32,
};

/// Runs a frame that has a debug pass for each scene, all into one image, and returns that.
fn debug_frame(rig: &mut Rig, scenes: &[&[Layer]]) -> Vec<u32> {
    let [colors, depths] = [DEBUG_FORMAT, DEBUG_DEPTH_FORMAT]
        .map(|format| (rig.gpu.attachment(format, SIZE).unwrap(), format));
    let to_general = [colors, depths].map(|((image, _), format)| {
        vk::ImageMemoryBarrier::default()
            .image(image)
            .subresource_range(whole(format))
            .new_layout(vk::ImageLayout::GENERAL)
    });
    let (((image, ids), _), ((_, depth), _)) = (colors, depths);
    let copy = rig
        .gpu
        .buffer(
            &[0xff; (SIDE * SIDE * 4) as usize],
            vk::BufferUsageFlags::TRANSFER_DST,
        )
        .unwrap();
    let (frame, all) = (rig.begin(), vk::PipelineStageFlags::ALL_COMMANDS);
    // SAFETY: the frame is recording, and the images are new.
    unsafe {
        rig.gpu.device.cmd_pipeline_barrier(
            frame.commands.raw,
            all,
            all,
            Default::default(),
            &[],
            &[],
            &to_general,
        )
    };
    for (index, layers) in scenes.iter().enumerate() {
        let pass = rig
            .pass(frame)
            .debug(DebugAttachment::new(ids, depth).keep_contents(index > 0));
        let calls = rig
            .show(layers)
            .record_pass(frame, &pass, |_, _| true)
            .unwrap();
        assert!(calls[0].debug && calls[1..].iter().all(|draw| !draw.debug));
    }
    // SAFETY: the picker ends a debug pass with a barrier to all later work.
    unsafe { rig.gpu.read_back(frame.commands.raw, image, SIZE, &copy) };
    rig.submit(frame);
    rig.finish(frame);
    // SAFETY: the GPU is done with the buffer.
    bytemuck::cast_slice(unsafe { &*copy.bytes }).to_vec()
}

#[test]
fn the_attachment_holds_every_pixels_id_and_requests_are_still_answered() {
    let (front, back) = (Rect::new((8, 4), (20, 40)), Rect::new((15, 10), (50, 30)));
    let shown = |at| {
        [(front, u32::MAX), (back, 7)]
            .iter()
            .find(|(area, _)| area.contains(at))
            .map_or(0, |found| found.1)
    };
    let picture: Vec<_> = Rect::new((0, 0), (SIDE - 1, SIDE - 1))
        .pixels()
        .map(shown)
        .collect();
    let cases: [(_, &[u32]); 5] = [
        (Request::nearest((16, 12)), &[u32::MAX]),
        (Request::all((16, 12), 2), &[u32::MAX, 7]),
        (Request::rect(Rect::new((21, 0), (70, 12))), &[7]),
        (Request::nearest((2, 2)), &[]),
        (Request::nearest((-3, 2)), &[]),
    ];
    let setups = [
        (false, OWN),
        (
            true,
            Setup {
                reversed: true,
                ..OWN
            },
        ),
        (
            false,
            Setup {
                set: 1,
                reversed: true,
                ..READY
            },
        ),
        (true, READY),
    ];
    for (atomics64, setup) in setups {
        let (near, far) = if setup.reversed {
            (0.75, 0.25)
        } else {
            (0.25, 0.75)
        };
        let layers = [
            Layer::new(u32::MAX, near).over(front),
            Layer::new(7, far).over(back),
        ];
        device::with(
            Extras {
                dynamic_rendering: true,
                atomics64,
            },
            |device| {
                rig::with(device, setup, &layers, |rig| {
                    assert!(debug_frame(rig, &[&layers]) == picture, "without a request");
                    assert!(
                        debug_frame(rig, &[&layers[..1], &layers[1..]]) == picture,
                        "in two passes"
                    );
                    // The first request shares the attachment's draw, so each kind takes a turn at being first.
                    for first in 0..cases.len() {
                        let turn = cases.iter().cycle().skip(first).take(cases.len());
                        let asked: Vec<_> = turn
                            .map(|(request, ids)| (rig.picker.request(*request).unwrap(), ids))
                            .collect();
                        assert!(
                            debug_frame(rig, &[&layers]) == picture,
                            "with {:?} first",
                            cases[first].0
                        );
                        asked.into_iter().for_each(|(ticket, expected)| {
                            assert_eq!(ids(rig.picker.poll(ticket)), *expected)
                        });
                    }
                });
            },
        );
    }
}

#[test]
fn without_dynamic_rendering_it_is_refused_and_requests_wait() {
    device::with(Extras::NONE, |device| {
        rig::with(device, OWN, &[Layer::new(1, 0.5)], |rig| {
            let (ticket, frame) = (
                rig.picker.request(Request::nearest((1, 1))).unwrap(),
                rig.begin(),
            );
            let pass = rig.pass(frame).debug(DebugAttachment::new(
                vk::ImageView::null(),
                vk::ImageView::null(),
            ));
            assert_eq!(
                rig.record_pass(frame, &pass, |_, _| true).unwrap_err(),
                Error::MissingFeature("dynamicRendering")
            );
            rig.run();
            assert_eq!(ids(rig.picker.poll(ticket)), [1]);
        });
    });
}

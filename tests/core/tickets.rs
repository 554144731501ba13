//! Every ticket ends, with its own answer: over many frames, cancelled, lost, or short of room.

use std::collections::VecDeque;

use vkpick::Rect;
use vkpick::pick::{Error, Request, Status, Ticket};

use crate::device::{self, Extras};
use crate::rig::{self, Frame, OWN, Rig, SIDE, Setup, ids, row};

/// Room for two nearest picks.
const CRAMPED: Setup = Setup {
    adjust: |config| config.buffer_bytes(128),
    ..OWN
};

fn column(rig: &mut Rig, x: i32) -> Ticket {
    rig.picker.request(Request::nearest((x, 0))).unwrap()
}

#[test]
fn a_ticket_is_pending_until_its_frame_is_said_to_have_finished() {
    rig::each(OWN, &row(), |rig| {
        let ticket = column(rig, 3);
        assert_eq!(rig.picker.poll(ticket), Status::Pending);
        let frame = rig.launch();
        let late = column(rig, 4);
        rig.gpu.wait(frame.commands).unwrap();
        assert_eq!(rig.picker.poll(ticket), Status::Pending);
        rig.finish(frame);
        assert_eq!(rig.picker.poll(late), Status::Pending);
        assert_eq!(ids(rig.picker.poll(ticket)), [103]);
        column(rig, 5);
        assert_eq!(
            rig.picker.poll(ticket),
            Status::Failed(Error::UnknownTicket)
        );
    });
}

#[test]
fn requests_are_drawn_in_order_and_only_as_often_as_promised() {
    device::each(|device| {
        rig::with(device, OWN, &row(), |rig| {
            let frame = rig.begin();
            assert!(rig.record(frame).is_empty());
            let requests = [
                Request::nearest((1, 0)),
                Request::nearest((-1, 0)),
                Request::all((2, 0), 1),
            ];
            let [nearest, _, all] =
                requests.map(|request| Some(rig.picker.request(request).unwrap()));
            let calls: Vec<_> = rig
                .record(frame)
                .iter()
                .map(|draw| (draw.ticket, draw.index, draw.area))
                .collect();
            let (nearest, all) = (
                (nearest, 0, requests[0].area()),
                (all, 2, requests[2].area()),
            );
            assert_eq!(
                calls,
                [nearest, all, nearest, nearest][..if device.extras.atomics64 { 3 } else { 4 }]
            );
            rig.submit(frame);
        });
    });
}

#[test]
fn many_tickets_share_a_small_buffer_over_frames_in_flight() {
    let setup = Setup {
        adjust: |config| config.buffer_bytes(16 << 10).max_tickets(60),
        ..OWN
    };
    let settle = |rig: &mut Rig, (frame, tickets): (Frame, Vec<(Ticket, u32)>)| {
        rig.finish(frame);
        for (ticket, id) in tickets.into_iter().rev() {
            assert_eq!(ids(rig.picker.poll(ticket)), [id]);
        }
    };
    rig::each(setup, &row(), |rig| {
        let mut in_flight = VecDeque::new();
        for number in 0..30 {
            let ask = |n: i32| {
                let x = (number * 7 + n * 5) % SIDE;
                let kinds = [
                    Request::nearest((x, 0)),
                    Request::all((x, 0), 2),
                    Request::rect(Rect::new((x, 0), (x, n))),
                ];
                (
                    rig.picker
                        .request(kinds[((number + n) % 3) as usize])
                        .unwrap(),
                    100 + x as u32,
                )
            };
            let mut tickets: Vec<_> = (0..12).map(ask).collect();
            let frame = rig.launch();
            rig.picker.cancel(tickets.remove(number as usize % 12).0);
            in_flight.push_back((frame, tickets));
            if in_flight.len() == 5 {
                settle(rig, in_flight.pop_front().unwrap());
            }
        }
        in_flight.into_iter().for_each(|frame| settle(rig, frame));
        assert_eq!(
            ids(rig.ask(Request::all((0, 0), 255))),
            [100],
            "the whole buffer is free again"
        );
    });
}

#[test]
fn a_cancelled_ticket_frees_its_room_once_the_gpu_is_done() {
    rig::each(CRAMPED, &row(), |rig| {
        let [kept, unrecorded] = [1, 2].map(|x| column(rig, x));
        rig.picker.cancel(unrecorded);
        let recorded = column(rig, 3);
        let frame = rig.launch();
        rig.picker.cancel(recorded);
        rig.picker.cancel(recorded);
        assert_eq!(
            rig.picker.request(Request::nearest((4, 0))),
            Err(Error::BufferFull { bytes: 64 })
        );
        rig.finish(frame);
        assert_eq!(ids(rig.ask(Request::nearest((4, 0)))), [104]);
        assert_eq!(ids(rig.picker.poll(kept)), [101]);
        for ticket in [unrecorded, recorded] {
            assert_eq!(
                rig.picker.poll(ticket),
                Status::Failed(Error::UnknownTicket)
            );
        }
    });
}

#[test]
fn a_lost_frame_fails_its_own_tickets_only() {
    rig::each(OWN, &row(), |rig| {
        let early = column(rig, 1);
        rig.launch();
        let (lost, skipped) = (column(rig, 2), rig.begin());
        rig.record(skipped);
        let unrecorded = column(rig, 3);
        // SAFETY: the frame is never submitted.
        unsafe { rig.picker.frames_lost(skipped.number) };
        assert_eq!(rig.picker.poll(early), Status::Pending);
        rig.run();
        assert_eq!(rig.picker.poll(lost), Status::Failed(Error::FrameLost));
        assert_eq!(
            [early, unrecorded].map(|ticket| ids(rig.picker.poll(ticket))),
            [[101], [103]]
        );
    });
}

#[test]
fn a_frame_number_that_has_finished_is_refused() {
    rig::each(OWN, &row(), |rig| {
        rig.run();
        let (ticket, frame) = (column(rig, 1), rig.begin());
        let stale = rig.pass(Frame { number: 1, ..frame });
        assert_eq!(
            rig.record_pass(frame, &stale, |_, _| true).unwrap_err(),
            Error::FrameFinished(1)
        );
        assert_eq!(rig.picker.poll(ticket), Status::Pending);
        rig.run();
        assert_eq!(ids(rig.picker.poll(ticket)), [101]);
    });
}

#[test]
fn another_pickers_ticket_is_unknown() {
    device::with(Extras::NONE, |device| {
        rig::with(device, OWN, &row(), |first| {
            rig::with(device, OWN, &row(), |second| {
                let (foreign, own) = (column(first, 1), column(second, 2));
                second.run();
                assert_eq!(
                    second.picker.poll(foreign),
                    Status::Failed(Error::UnknownTicket)
                );
                assert_eq!(ids(second.picker.poll(own)), [102]);
            });
        });
    });
}

#[test]
fn too_many_tickets_are_refused_until_one_ends() {
    rig::each(
        Setup {
            adjust: |config| config.max_tickets(2),
            ..OWN
        },
        &row(),
        |rig| {
            let tickets = [1, 2].map(|x| column(rig, x));
            assert_eq!(
                rig.picker.request(Request::nearest((3, 0))),
                Err(Error::TooManyTickets(2))
            );
            rig.run();
            assert_eq!(ids(rig.picker.poll(tickets[1])), [102]);
            assert_eq!(ids(rig.ask(Request::nearest((3, 0)))), [103]);
        },
    );
}

#[test]
fn growing_makes_room_and_keeps_open_tickets() {
    rig::each(CRAMPED, &row(), |rig| {
        let answered = column(rig, 1);
        rig.run();
        let waiting = column(rig, 2);
        let large = Request::rect(Rect::new((10, 0), (12, 40)));
        let Err(Error::BufferFull { bytes }) = rig.picker.request(large) else {
            panic!("it should not fit")
        };
        // SAFETY: the only frame has finished.
        unsafe { rig.picker.grow(rig.memory, bytes) }.unwrap();
        assert_eq!(ids(rig.ask(large)), [110, 111, 112]);
        assert_eq!(
            [answered, waiting].map(|ticket| ids(rig.picker.poll(ticket))),
            [[101], [102]]
        );

        let everything = Rect::new((i32::MIN, i32::MIN), (i32::MAX, i32::MAX));
        for absurd in [Request::rect(everything), Request::all((0, 0), u32::MAX)] {
            assert!(matches!(
                rig.picker.request(absurd),
                Err(Error::BufferFull { .. })
            ));
        }
    });
}

//! Turns gestures into events once their picks are in.
//!
//! Gestures wait in one queue, so events keep the order of the input however late or shuffled the results come.

use std::collections::VecDeque;

use super::{Event, EventKind, Gesture, Grip, Modifiers};
use crate::query::{Hit, ObjectId, Pixel};
use crate::scene::{NodeId, Scene};

/// What a pick found, with the object's place in the hierarchy.
#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    hit: Option<Hit>,
    node: Option<NodeId>,
}

impl Found {
    /// An object that has been removed since the pick counts as the background.
    pub fn new(hit: Option<Hit>, scene: &Scene) -> Self {
        let object = hit.as_ref().and_then(|hit| scene.object(hit.id));
        Self {
            hit: object.and(hit),
            node: object.and_then(|object| object.node),
        }
    }

    fn object(&self) -> Option<ObjectId> {
        self.hit.as_ref().map(|hit| hit.id)
    }

    fn event(&self, kind: EventKind, from: Pixel, at: Pixel, grip: Option<Grip>) -> Event {
        let (button, modifiers) = (
            grip.map(|grip| grip.button),
            grip.map_or(Modifiers::default(), |g| g.modifiers),
        );
        Event {
            kind,
            hit: self.hit.clone(),
            at,
            from,
            button,
            modifiers,
            node: self.node,
            stopped: false,
        }
    }
}

/// `T` is the ticket of a pick.
#[derive(Debug)]
pub(crate) struct Router<T> {
    queue: VecDeque<(Gesture, Option<T>)>,
    hovered: Found,
    hovered_at: Pixel,
    /// `None` between presses, and if the press's pick failed.
    pressed: Option<Found>,
    clicked: Option<Found>,
}

impl<T: Copy> Router<T> {
    pub fn new() -> Self {
        let (hovered, hovered_at) = Default::default();
        Self {
            queue: VecDeque::new(),
            hovered,
            hovered_at,
            pressed: None,
            clicked: None,
        }
    }

    /// Queues a gesture. A press, and a hover inside the image, come with the ticket of their pick.
    pub fn push(&mut self, gesture: Gesture, ticket: Option<T>) {
        self.queue.push_back((gesture, ticket));
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn has_hover(&self) -> bool {
        self.queue
            .iter()
            .any(|(gesture, _)| matches!(gesture, Gesture::Hover(_)))
    }

    /// The events of the oldest gesture, or `None` if there is none or `poll` says that its pick is pending.
    /// A gesture whose pick failed is dropped, along with the rest of its press.
    pub fn next<E>(
        &mut self,
        poll: impl FnOnce(T) -> Option<Result<Found, E>>,
    ) -> Option<Result<Vec<Event>, E>> {
        let &(gesture, ticket) = self.queue.front()?;
        let found = ticket.map_or(Some(Ok(Found::default())), poll)?;
        self.queue.pop_front();
        Some(found.map(|found| self.events(gesture, found)))
    }

    fn events(&mut self, gesture: Gesture, found: Found) -> Vec<Event> {
        match gesture {
            Gesture::Hover(at) => {
                let at = at.unwrap_or(self.hovered_at);
                self.hovered_at = at;
                if found.object() == self.hovered.object() {
                    return Vec::new();
                }
                let left = std::mem::replace(&mut self.hovered, found);
                let changes =
                    [(&left, EventKind::Leave), (&self.hovered, EventKind::Enter)].into_iter();
                changes
                    .filter(|(found, _)| found.hit.is_some())
                    .map(|(f, kind)| f.event(kind, at, at, None))
                    .collect()
            }
            Gesture::Press(grip) => {
                vec![self.pressed.insert(found).event(
                    EventKind::Press,
                    grip.start,
                    grip.start,
                    Some(grip),
                )]
            }
            Gesture::Drag { grip, from, to } => self
                .pressed
                .iter()
                .map(|pressed| pressed.event(EventKind::Drag, from, to, Some(grip)))
                .collect(),
            Gesture::Release { grip, at, clicks } => {
                let Some(pressed) = self.pressed.take() else {
                    return Vec::new();
                };
                let same = self
                    .clicked
                    .take()
                    .is_some_and(|first| first.object() == pressed.object());
                let kinds = [EventKind::Release, EventKind::Click, EventKind::DoubleClick];
                let kinds = kinds
                    .into_iter()
                    .take(1 + usize::from(clicks.min(1 + u8::from(same))));
                let events = kinds
                    .map(|kind| pressed.event(kind, at, at, Some(grip)))
                    .collect();
                self.clicked = Some(pressed);
                events
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use glam::DVec3;

    use super::EventKind::{Click, DoubleClick, Drag, Enter, Leave, Press, Release};
    use super::*;
    use crate::interact::gesture::tests::{DOWN, UP, to};
    use crate::interact::{Gestures, Input};

    /// A ticket is the column that was asked about.
    fn router(inputs: &[Input]) -> Router<i32> {
        let (mut router, mut gestures, now) = (Router::new(), Gestures::default(), Instant::now());
        for gesture in inputs.iter().flat_map(|&input| gestures.feed(input, now)) {
            let ticket = match gesture {
                Gesture::Hover(Some(at)) | Gesture::Press(Grip { start: at, .. }) => Some(at.x),
                _ => None,
            };
            router.push(gesture, ticket);
        }
        router
    }

    /// Object N covers the columns from 100 N.
    fn found(x: i32) -> Option<Result<Found, ()>> {
        Some(Ok(Found {
            hit: ObjectId::new(x as u32 / 100).map(|id| Hit::new(id, DVec3::ZERO, 1.0)),
            node: None,
        }))
    }

    fn drain(
        router: &mut Router<i32>,
        poll: impl Fn(i32) -> Option<Result<Found, ()>>,
    ) -> Vec<(EventKind, u32)> {
        let events = std::iter::from_fn(|| router.next(&poll))
            .flatten()
            .flatten();
        events
            .map(|event| (event.kind, event.object().map_or(0, ObjectId::get)))
            .collect()
    }

    #[test]
    fn enter_and_leave_come_in_pairs() {
        let events = drain(
            &mut router(&[to(0), to(100), to(150), to(200), Input::Leave]),
            found,
        );
        assert_eq!(events, [(Enter, 1), (Leave, 1), (Enter, 2), (Leave, 2)]);
    }

    #[test]
    fn a_late_result_holds_back_everything_after_it() {
        let mut router = router(&[to(100), DOWN, UP, to(200), DOWN, UP]);
        assert_eq!(drain(&mut router, |x| found(x).filter(|_| x != 100)), []);
        let clicks = [(Enter, 1), (Press, 1), (Release, 1), (Click, 1)];
        let later = [(Leave, 1), (Enter, 2), (Press, 2), (Release, 2), (Click, 2)];
        assert_eq!(drain(&mut router, found), [&clicks[..], &later].concat());
    }

    #[test]
    fn a_drag_stays_with_the_pressed_object() {
        let events = drain(&mut router(&[to(100), DOWN, to(200), to(0), UP]), found);
        assert_eq!(
            events,
            [
                (Enter, 1),
                (Press, 1),
                (Drag, 1),
                (Drag, 1),
                (Release, 1),
                (Leave, 1)
            ]
        );
    }

    #[test]
    fn a_double_click_needs_one_object_twice() {
        let double = |x| drain(&mut router(&[to(199), DOWN, UP, to(x), DOWN, UP]), found).pop();
        assert_eq!(double(198), Some((DoubleClick, 1)));
        assert_eq!(double(200), Some((Click, 2)));
    }

    #[test]
    fn a_failed_pick_drops_only_its_own_press() {
        let mut router = router(&[to(100), DOWN, UP, to(0), DOWN, UP]);
        let events = drain(
            &mut router,
            |x| if x == 100 { Some(Err(())) } else { found(x) },
        );
        assert_eq!(events, [(Press, 0), (Release, 0), (Click, 0)]);
    }

    #[test]
    fn a_removed_object_is_the_background() {
        let hit = found(100).unwrap().unwrap().hit;
        assert_eq!(Found::new(hit, &Scene::new()).object(), None);
    }
}

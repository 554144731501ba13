//! Turns gestures, with what their picks found, into events.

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

#[derive(Debug, Default)]
pub(crate) struct Router {
    hovered: Found,
    hovered_at: Pixel,
    /// `None` between presses, and if the press's pick failed.
    pressed: Option<Found>,
    clicked: Option<Found>,
}

impl Router {
    /// Takes gestures in the order of the input. If a press is left out, so are its drags and its release.
    pub fn events(&mut self, gesture: Gesture, found: Found) -> Vec<Event> {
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

    /// Object N covers the columns from 100 N.
    fn hit_at(x: i32) -> Option<Hit> {
        ObjectId::new(x as u32 / 100).map(|id| Hit::new(id, DVec3::ZERO, 1.0))
    }

    /// The picks in the column `failing` never end.
    fn events_of(inputs: &[Input], failing: Option<i32>) -> Vec<(EventKind, u32)> {
        let (mut router, mut gestures, now) =
            (Router::default(), Gestures::default(), Instant::now());
        let mut events = Vec::new();
        for gesture in inputs.iter().flat_map(|&input| gestures.feed(input, now)) {
            let column = match gesture {
                Gesture::Hover(Some(at)) | Gesture::Press(Grip { start: at, .. }) => Some(at.x),
                _ => None,
            };
            if column.is_none() || column != failing {
                let hit = column.and_then(hit_at);
                events.extend(router.events(gesture, Found { hit, node: None }));
            }
        }
        let summary = |event: Event| (event.kind, event.object().map_or(0, ObjectId::get));
        events.into_iter().map(summary).collect()
    }

    #[test]
    fn enter_and_leave_come_in_pairs() {
        let events = events_of(&[to(0), to(100), to(150), to(200), Input::Leave], None);
        assert_eq!(events, [(Enter, 1), (Leave, 1), (Enter, 2), (Leave, 2)]);
    }

    #[test]
    fn each_object_is_entered_before_it_is_clicked() {
        let events = events_of(&[to(100), DOWN, UP, to(200), DOWN, UP], None);
        let clicks = [(Enter, 1), (Press, 1), (Release, 1), (Click, 1)];
        let later = [(Leave, 1), (Enter, 2), (Press, 2), (Release, 2), (Click, 2)];
        assert_eq!(events, [&clicks[..], &later].concat());
    }

    #[test]
    fn a_drag_stays_with_the_pressed_object() {
        let events = events_of(&[to(100), DOWN, to(200), to(0), UP], None);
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
        let double = |x| events_of(&[to(199), DOWN, UP, to(x), DOWN, UP], None).pop();
        assert_eq!(double(198), Some((DoubleClick, 1)));
        assert_eq!(double(200), Some((Click, 2)));
    }

    #[test]
    fn a_failed_pick_drops_only_its_own_press() {
        let events = events_of(&[to(100), DOWN, UP, to(0), DOWN, UP], Some(100));
        assert_eq!(events, [(Press, 0), (Release, 0), (Click, 0)]);
    }

    #[test]
    fn a_removed_object_is_the_background() {
        let hit = hit_at(100);
        assert_eq!(Found::new(hit, &Scene::new()).object(), None);
    }
}

//! Keeps the handlers, and bubbles an event through them.

use std::collections::HashMap;

use super::{Event, EventKind, Target};
use crate::scene::Scene;

type Handler<C> = Box<dyn FnMut(&mut Event, &mut C)>;

/// `C` is what handlers get to work on.
pub(crate) struct Handlers<C> {
    by_target: HashMap<Target, Vec<(EventKind, Handler<C>)>>,
}

impl<C> Handlers<C> {
    pub fn new() -> Self {
        Self {
            by_target: HashMap::new(),
        }
    }

    pub fn add(
        &mut self,
        target: Target,
        kind: EventKind,
        handler: impl FnMut(&mut Event, &mut C) + 'static,
    ) {
        self.by_target
            .entry(target)
            .or_default()
            .push((kind, Box::new(handler)));
    }

    pub fn remove(&mut self, target: Target) {
        self.by_target.remove(&target);
    }

    /// Calls the event's handlers from its object up. Returns whether there were any.
    pub fn call(
        &mut self,
        event: &mut Event,
        context: &mut C,
        scene_of: impl Fn(&C) -> &Scene,
    ) -> bool {
        let scene = scene_of(context);
        let nodes =
            std::iter::successors(event.node, |&node| scene.node(node)?.parent).map(Target::Node);
        let path: Vec<_> = event
            .object()
            .map(Target::Object)
            .into_iter()
            .chain(nodes)
            .chain([Target::Scene])
            .collect();
        let (wanted, mut handled) = (event.kind, false);
        for target in path {
            let handlers = self.by_target.get_mut(&target).into_iter().flatten();
            for (_, handler) in handlers.filter(|(kind, _)| *kind == wanted) {
                handler(event, context);
                handled = true;
            }
            if event.stopped {
                break;
            }
        }
        handled
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::query::{Hit, ObjectId, Pixel};
    use crate::scene::Node;

    #[test]
    fn an_event_bubbles_up_its_own_branch_until_stopped() {
        let mut scene = Scene::new();
        let car = scene.add_node(Node::named("car")).unwrap();
        let [wheel, door] =
            ["wheel", "door"].map(|name| scene.add_node(Node::named(name).under(car)).unwrap());
        let bolt = ObjectId::new(7).unwrap();
        let mut handlers = Handlers::<(Scene, Vec<Target>)>::new();
        for target in [
            Target::Scene,
            car.into(),
            door.into(),
            wheel.into(),
            bolt.into(),
        ] {
            handlers.add(target, EventKind::Click, move |_, (_, log)| {
                log.push(target)
            });
        }
        let called = |handlers: &mut Handlers<(Scene, Vec<Target>)>, kind| {
            let (hit, at, modifiers) = (
                Some(Hit::new(bolt, DVec3::ZERO, 1.0)),
                Pixel::default(),
                Default::default(),
            );
            let mut event = Event {
                kind,
                hit,
                at,
                from: at,
                button: None,
                modifiers,
                node: Some(wheel),
                stopped: false,
            };
            let mut context = (scene.clone(), Vec::new());
            let handled = handlers.call(&mut event, &mut context, |context| &context.0);
            assert_eq!(handled, !context.1.is_empty());
            context.1
        };
        assert_eq!(
            called(&mut handlers, EventKind::Click),
            [bolt.into(), wheel.into(), car.into(), Target::Scene]
        );
        assert_eq!(called(&mut handlers, EventKind::Drag), []);

        handlers.add(wheel.into(), EventKind::Click, |event, _| event.stop());
        handlers.remove(bolt.into());
        assert_eq!(called(&mut handlers, EventKind::Click), [wheel.into()]);
    }
}

//! Joins pointer input to the engine's picks, and calls the handlers.

use std::time::Instant;

use super::{Engine, Error, Highlight, PickQueue};
use crate::interact::{
    Event, EventKind, Found, Gesture, Gestures, Grip, Handlers, Input, Router, Target,
};
use crate::query::{Pixel, Query};
use crate::scene::View;

type Ask = Box<dyn Fn(Pixel) -> Query>;

/// Calls handlers when the pointer enters, leaves, clicks or drags objects. It works with any window system:
/// pass that system's reports to [`input`](Self::input), and call [`dispatch`](Self::dispatch) once a frame.
///
/// Nothing waits for the GPU. Events come in the order of the input, each for the view that it was made in,
/// however late their picks end. The hovered object is highlighted; selecting is up to the handlers.
///
/// ```
/// use vkpick::glam::Vec3;
/// use vkpick::interact::{Button, EventKind, Input};
/// use vkpick::scene::{Object, Primitive, Scene};
/// use vkpick::{Engine, Pixel, Pointer, SelectMode};
///
/// let mut scene = Scene::new();
/// let mesh = scene.add_mesh(Primitive::triangles(vec![-Vec3::X - Vec3::Y, Vec3::X - Vec3::Y, Vec3::Y], vec![0, 1, 2]))?;
/// let sail = scene.add(Object::new(mesh))?;
/// let mut engine = Engine::new(scene);
///
/// let mut pointer = Pointer::new();
/// pointer.on(sail, EventKind::Click, move |_, engine| engine.select(SelectMode::Add, &[sail]));
/// for input in [Input::Move(Pixel::new(640, 360)), Input::Press(Button::Left), Input::Release(Button::Left)] {
///     pointer.input(&mut engine, input)?;
/// }
/// while pointer.is_waiting() {
///     engine.draw()?;
///     pointer.dispatch(&mut engine)?;
/// }
/// assert_eq!(engine.selection(), [sail]);
/// # Ok::<(), vkpick::Error>(())
/// ```
pub struct Pointer {
    gestures: Gestures,
    queue: PickQueue<Gesture>,
    router: Router,
    handlers: Handlers<Engine>,
    hover_query: Ask,
    press_query: Ask,
    /// What the latest hover asked about. One is in flight at a time, and the moves in between are skipped.
    hovered: Option<(Pixel, View, Option<f64>)>,
    hover_is_stale: bool,
}

impl Default for Pointer {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Pointer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pointer")
            .field("gestures", &self.gestures)
            .finish_non_exhaustive()
    }
}

impl Pointer {
    /// A pointer with no handlers, which picks the nearest surface exactly.
    pub fn new() -> Self {
        Self {
            gestures: Gestures::default(),
            queue: PickQueue::new(),
            router: Router::default(),
            handlers: Handlers::new(),
            hover_query: Box::new(|at| Query::pixel(at).hover()),
            press_query: Box::new(Query::pixel),
            hovered: None,
            hover_is_stale: false,
        }
    }

    /// Adds a handler for one kind of event on an object, a node or [`Target::Scene`].
    pub fn on(
        &mut self,
        target: impl Into<Target>,
        kind: EventKind,
        handler: impl FnMut(&mut Event, &mut Engine) + 'static,
    ) -> &mut Self {
        self.handlers.add(target.into(), kind, handler);
        self
    }

    /// Removes all of a target's handlers.
    pub fn off(&mut self, target: impl Into<Target>) -> &mut Self {
        self.handlers.remove(target.into());
        self
    }

    /// Sets how a hover asks about a pixel, say by a cheaper method.
    pub fn hover_with(&mut self, query: impl Fn(Pixel) -> Query + 'static) -> &mut Self {
        self.hover_query = Box::new(query);
        self
    }

    /// Sets how a press asks about a pixel, say with a radius.
    pub fn press_with(&mut self, query: impl Fn(Pixel) -> Query + 'static) -> &mut Self {
        self.press_query = Box::new(query);
        self
    }

    /// Sets the window's physical pixels per logical one, which scales how far a click may stray.
    pub fn set_scale_factor(&mut self, scale_factor: f64) {
        self.gestures.set_scale_factor(scale_factor);
    }

    /// Takes one report from the window system, and requests the pick that it needs.
    pub fn input(&mut self, engine: &mut Engine, input: Input) -> Result<(), Error> {
        for gesture in self.gestures.feed(input, Instant::now()) {
            match gesture {
                Gesture::Hover(Some(_)) => self.hover_is_stale = true,
                Gesture::Hover(None) => {
                    self.hovered = None;
                    engine.set_hovered(None);
                    self.queue.push_without_pick(gesture);
                }
                Gesture::Press(Grip { start, .. }) => {
                    // An object is entered before it is pressed.
                    self.hover(engine, start)?;
                    self.queue
                        .push(engine, (self.press_query)(start), Highlight::None, gesture)?;
                }
                Gesture::Drag { .. } | Gesture::Release { .. } => {
                    self.queue.push_without_pick(gesture)
                }
            }
        }
        self.hover_if_idle(engine)
    }

    /// Calls the handlers of every event whose pick has ended. Returns the events that had no handler, so that
    /// those drags can move the camera. After an error, the events that follow come with the next call.
    pub fn dispatch(&mut self, engine: &mut Engine) -> Result<Vec<Event>, Error> {
        let mut unhandled = Vec::new();
        while let Some(ended) = self.queue.next(engine, Engine::poll) {
            let (gesture, reply) = ended?;
            let hit = reply.and_then(|reply| reply.answer.hit().cloned());
            for mut event in self.router.events(gesture, Found::new(hit, engine.scene())) {
                if self.handlers.call(&mut event, engine, Engine::scene) {
                    // The handler may have changed what is under the pointer. If a hover's did, looking again
                    // could flicker for ever.
                    self.hover_is_stale |= event.button.is_some();
                } else {
                    unhandled.push(event);
                }
            }
        }
        self.hover_if_idle(engine)?;
        Ok(unhandled)
    }

    /// Looks under a resting pointer again, after you have moved, added or removed objects.
    /// Changes of the view and the time are noticed without this.
    pub fn refresh(&mut self) {
        self.hover_is_stale = true;
    }

    /// Whether events are on their way, so that [`dispatch`](Self::dispatch) is due even with no more input.
    pub fn is_waiting(&self) -> bool {
        self.queue.tags().next().is_some()
    }

    fn hover_if_idle(&mut self, engine: &mut Engine) -> Result<(), Error> {
        let is_hover = |gesture: &Gesture| matches!(gesture, Gesture::Hover(_));
        match self.gestures.hovering() {
            Some(at) if !self.queue.tags().any(is_hover) => self.hover(engine, at),
            _ => Ok(()),
        }
    }

    fn hover(&mut self, engine: &mut Engine, at: Pixel) -> Result<(), Error> {
        let asked = Some((at, *engine.view(), engine.scene().time()));
        if std::mem::take(&mut self.hover_is_stale) || self.hovered != asked {
            self.hovered = asked;
            let gesture = Gesture::Hover(Some(at));
            self.queue
                .push(engine, (self.hover_query)(at), Highlight::Hover, gesture)?;
        }
        Ok(())
    }
}

//! What goes into a pointer, and what comes out.

use crate::query::{Hit, ObjectId, Pixel};
use crate::scene::NodeId;

/// A mouse button.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Button {
    /// The primary button, or a touch.
    Left,
    /// The secondary button.
    Right,
    /// The wheel's button.
    Middle,
}

/// The modifier keys that are held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Modifiers {
    /// Shift.
    pub shift: bool,
    /// Control, or Command on macOS.
    pub control: bool,
    /// Alt, or Option on macOS.
    pub alt: bool,
}

impl Modifiers {
    /// These keys, held or not.
    pub const fn new(shift: bool, control: bool, alt: bool) -> Self {
        Self {
            shift,
            control,
            alt,
        }
    }
}

/// What the window system reports about the pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// It is now over this physical pixel of the image. During a drag, that may lie outside.
    Move(Pixel),
    /// A button went down. While one is held, the others are ignored.
    Press(Button),
    /// A button came up.
    Release(Button),
    /// The modifier keys changed.
    Modifiers(Modifiers),
    /// It left the image. A drag goes on.
    Leave,
    /// A held button's release will never come, say because the window lost the focus. No click results.
    Cancel,
}

/// What happened to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// The pointer came onto it. Hovering rests while a button is held.
    Enter,
    /// The pointer left it. Every `Enter` gets one, even if the object has been removed.
    Leave,
    /// A button went down on it.
    Press,
    /// The button that went down on it came up, wherever the pointer is by then.
    Release,
    /// A press and a release with no drag between them.
    Click,
    /// Follows the second of two clicks on it, in one place and within half a second.
    DoubleClick,
    /// The pointer moved while the button that went down on it was held.
    Drag,
}

/// Whose events a handler gets. An event goes to its object, to each node above that, and last to the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// One object's.
    Object(ObjectId),
    /// Those of every object below a node.
    Node(NodeId),
    /// Those of every object, and of the background.
    Scene,
}

impl From<ObjectId> for Target {
    fn from(object: ObjectId) -> Self {
        Self::Object(object)
    }
}

impl From<NodeId> for Target {
    fn from(node: NodeId) -> Self {
        Self::Node(node)
    }
}

/// Something that the pointer did to an object, or to the background.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// The point that was entered or pressed; `None` for the background.
    pub hit: Option<Hit>,
    /// Where the pointer was.
    pub at: Pixel,
    /// Where this step of a drag began. For other events, the same as `at`.
    pub from: Pixel,
    /// The button; `None` for `Enter` and `Leave`.
    pub button: Option<Button>,
    /// The modifier keys when the button went down.
    pub modifiers: Modifiers,
    /// The object's node when it was hit, so that the event bubbles even if the object has gone since.
    pub(super) node: Option<NodeId>,
    pub(super) stopped: bool,
}

impl Event {
    /// The object that the event is about; `None` for the background.
    pub fn object(&self) -> Option<ObjectId> {
        self.hit.as_ref().map(|hit| hit.id)
    }

    /// Keeps the event from bubbling further. The other handlers of the same target still run.
    pub fn stop(&mut self) {
        self.stopped = true;
    }
}

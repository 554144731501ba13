//! The one table of keys and mouse gestures. Input, menus, the help overlay and the manual all read it.

use winit::event::KeyEvent;
use winit::keyboard::{Key, KeyCode, NamedKey, PhysicalKey};

use super::action::{Action, MouseAction, Side};
use crate::inspector::document::related::Relation;
use crate::inspector::navigator::Stride;
use crate::inspector::tools::{Gauge, Shape, ToolKind};
use vkpick::interact::{Button, Modifiers};
use vkpick::{Level, Patch, SelectMode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// A character, in lower case.
    Char(char),
    Named(NamedKey),
    Click(Button),
    DoubleClick,
    Drag(Button),
    Wheel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Effect {
    Key(Action),
    Mouse(MouseAction),
}

pub struct Binding {
    triggers: &'static [(Modifiers, Trigger)],
    effect: Effect,
    pub label: &'static str,
}

const fn key(
    triggers: &'static [(Modifiers, Trigger)],
    action: Action,
    label: &'static str,
) -> Binding {
    Binding {
        triggers,
        effect: Effect::Key(action),
        label,
    }
}

const fn mouse(
    triggers: &'static [(Modifiers, Trigger)],
    action: MouseAction,
    label: &'static str,
) -> Binding {
    Binding {
        triggers,
        effect: Effect::Mouse(action),
        label,
    }
}

const BARE: Modifiers = Modifiers::new(false, false, false);
const SHIFT: Modifiers = Modifiers::new(true, false, false);
const CTRL: Modifiers = Modifiers::new(false, true, false);
const ALT: Modifiers = Modifiers::new(false, false, true);
const CTRL_SHIFT: Modifiers = Modifiers::new(true, true, false);

/// Every binding, under its heading.
pub const GROUPS: &[(&str, &[Binding])] = {
    use Action::*;
    use Button::{Left, Middle, Right};
    use MouseAction::*;
    use NamedKey::{
        ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Escape, F1, F3, F5, F12, Home, Space, Tab,
    };
    use SelectMode::{Add, Remove, Replace, Toggle};
    use Trigger::*;
    const CAMERA: &[Binding] = &[
        mouse(&[(BARE, Drag(Left))], Orbit, "Orbit"),
        mouse(&[(BARE, Drag(Right)), (BARE, Drag(Middle))], Pan, "Pan"),
        mouse(&[(BARE, Wheel)], Zoom, "Zoom toward the cursor"),
        mouse(&[(BARE, DoubleClick)], SetPivot, "Orbit about this point"),
        key(
            &[(BARE, Char('f')), (BARE, Char('.'))],
            FrameSelection,
            "Frame the selection",
        ),
        key(&[(BARE, Named(Home))], FrameAll, "Frame everything"),
        key(&[(BARE, Char('0'))], ResetCamera, "Reset the camera"),
        key(&[(BARE, Char('1'))], LookFrom(Side::Front), "Front"),
        key(&[(CTRL, Char('1'))], LookFrom(Side::Back), "Back"),
        key(&[(BARE, Char('3'))], LookFrom(Side::Right), "Right"),
        key(&[(CTRL, Char('3'))], LookFrom(Side::Left), "Left"),
        key(&[(BARE, Char('7'))], LookFrom(Side::Top), "Top"),
        key(&[(CTRL, Char('7'))], LookFrom(Side::Bottom), "Bottom"),
        key(&[(BARE, Char('5'))], Orthographic, "Orthographic"),
        key(&[(BARE, Char('k'))], Arcball, "Arcball rotation"),
        key(&[(SHIFT, Char('f'))], Walk, "Walk with W, A, S and D"),
        key(&[(CTRL, Char('b'))], SaveView, "Save this view…"),
    ];
    const SELECTION: &[Binding] = &[
        mouse(&[(BARE, Click(Left))], Select(Replace), "Select"),
        mouse(
            &[(SHIFT, Click(Left)), (CTRL, Click(Left))],
            Select(Toggle),
            "Add or remove",
        ),
        mouse(
            &[(ALT, Click(Left))],
            StepThrough,
            "Select the next one behind",
        ),
        key(
            &[(BARE, Char('j'))],
            NextBehind,
            "The next one behind the pointer",
        ),
        mouse(&[(BARE, Click(Right))], Menu, "Ask about a part"),
        key(
            &[(SHIFT, Char('t'))],
            SelectRelated(Relation::Touching),
            "Select what touches it",
        ),
        mouse(&[(SHIFT, Drag(Left))], Region(Shape::Box, Add), "Add a box"),
        mouse(
            &[(CTRL, Drag(Left))],
            Region(Shape::Box, Remove),
            "Remove a box",
        ),
        mouse(
            &[(CTRL, Drag(Right))],
            Region(Shape::Lasso, Add),
            "Add a lasso",
        ),
        mouse(
            &[(CTRL_SHIFT, Drag(Right))],
            Region(Shape::Lasso, Remove),
            "Remove a lasso",
        ),
        key(
            &[(BARE, Char('b'))],
            Use(ToolKind::Region(Shape::Box)),
            "Select with a box",
        ),
        key(
            &[(BARE, Char('c'))],
            Use(ToolKind::Region(Shape::Circle)),
            "Select with a circle",
        ),
        key(
            &[(BARE, Char('l'))],
            Use(ToolKind::Region(Shape::Lasso)),
            "Select with a lasso",
        ),
        key(&[(ALT, Char('z'))], XRay, "X-ray: see and select through"),
        key(
            &[(BARE, Char('e'))],
            Enclosed,
            "Only wholly enclosed objects",
        ),
        key(&[(BARE, Char('a'))], SelectAll, "Select all"),
        key(&[(ALT, Char('a'))], SelectNone, "Select none"),
        key(&[(CTRL, Char('i'))], Invert, "Invert the selection"),
        key(&[(BARE, Char('['))], SelectParent, "Select the parent"),
    ];
    const MODES: &[Binding] = &[
        key(&[(BARE, Named(Tab))], OtherMode, "Go into objects, or out"),
        key(&[(ALT, Char('1'))], Mode(Level::Vertex), "Vertex mode"),
        key(&[(ALT, Char('2'))], Mode(Level::Edge), "Edge mode"),
        key(&[(ALT, Char('3'))], Mode(Level::Element), "Face mode"),
        key(&[(ALT, Char('4'))], Mode(Level::Object), "Object mode"),
        key(
            &[(SHIFT, Char('g'))],
            Grow(Patch::Flat),
            "Grow over the flat patch",
        ),
        key(
            &[(CTRL, Char('l'))],
            Grow(Patch::Smooth),
            "Grow over the smooth patch",
        ),
    ];
    const SECTIONS: &[Binding] = &[
        key(&[(BARE, Char('x'))], Section, "Section planes"),
        key(&[(CTRL, Char('x'))], AddPlane, "Add a plane"),
        key(&[(ALT, Char('x'))], AlignPlane, "Align a plane to a face"),
        key(&[(SHIFT, Char('x'))], SectionBox, "Section box"),
        key(&[(SHIFT, Char('c'))], Caps, "Cap the cuts"),
    ];
    const MEASURING: &[Binding] = &[
        key(
            &[(BARE, Char('m'))],
            Use(ToolKind::Measure(Gauge::Distance)),
            "Distance",
        ),
        key(
            &[(SHIFT, Char('a'))],
            Use(ToolKind::Measure(Gauge::Angle)),
            "Angle",
        ),
        key(
            &[(SHIFT, Char('d'))],
            Use(ToolKind::Measure(Gauge::Diameter)),
            "Diameter",
        ),
        key(
            &[(SHIFT, Char('w'))],
            Use(ToolKind::Measure(Gauge::Thickness)),
            "Wall thickness",
        ),
        key(
            &[(SHIFT, Char('v'))],
            Use(ToolKind::Measure(Gauge::Size)),
            "Area and volume",
        ),
        key(
            &[(ALT, Char('m'))],
            ClearMeasurements,
            "Remove all measurements",
        ),
    ];
    const TOOLS: &[Binding] = &[
        key(&[(BARE, Char('h'))], Hide, "Hide the selection"),
        key(&[(SHIFT, Char('h'))], Isolate, "Isolate the selection"),
        key(&[(ALT, Char('h'))], ShowAll, "Show all"),
        key(
            &[(BARE, Char('r'))],
            Use(ToolKind::Transform),
            "Move and turn",
        ),
        key(&[(SHIFT, Char('r'))], Explode, "Explode"),
        key(&[(ALT, Char('r'))], PutBack, "Put back what was moved"),
        key(&[(SHIFT, Char('n'))], Use(ToolKind::Note), "Pin a note"),
        key(&[(CTRL, Char('z'))], Undo, "Undo"),
        key(&[(CTRL_SHIFT, Char('z')), (CTRL, Char('y'))], Redo, "Redo"),
        key(&[(CTRL, Char('f'))], Search, "Search"),
        key(
            &[(BARE, Named(Escape))],
            Cancel,
            "Leave a tool, or stop a load",
        ),
    ];
    const DISPLAY: &[Binding] = &[
        key(&[(BARE, Char('v'))], LookPanel, "Colours and light"),
        key(
            &[(BARE, Char('u'))],
            NextColoring,
            "Colour by object, material or height",
        ),
        key(&[(SHIFT, Char('e'))], Edges, "Edges"),
        key(&[(ALT, Char('g'))], Ghosting, "Ghost what is not selected"),
        key(
            &[(SHIFT, Char('o'))],
            OutlineOnly,
            "Highlight by outline only",
        ),
        key(&[(BARE, Char('w'))], Wireframe, "Wireframe"),
        key(&[(BARE, Char('o'))], Ssao, "Ambient occlusion"),
        key(&[(BARE, Char('g'))], Grid, "Ground grid"),
        key(&[(BARE, Char('t'))], Tree, "Scene tree"),
        key(&[(BARE, Char('n'))], Sidebar, "Sidebar"),
        key(
            &[(BARE, Named(F1)), (BARE, Char('?'))],
            Help,
            "Keys and mouse",
        ),
    ];
    const DEVELOPER: &[Binding] = &[
        key(&[(BARE, Char('p'))], NextMethod, "Next picking method"),
        key(&[(BARE, Char('d'))], DebugView, "ID view"),
        key(&[(BARE, Char('i'))], IdInset, "ID view as an inset"),
        key(&[(BARE, Char('y'))], Proxies, "Proxies"),
        key(&[(BARE, Named(F3))], Stats, "Frame and pick times"),
    ];
    const ANIMATION: &[Binding] = &[
        key(&[(BARE, Named(Space))], Play, "Play or pause"),
        key(&[(BARE, Named(ArrowLeft))], Step(-1), "Step back"),
        key(&[(BARE, Named(ArrowRight))], Step(1), "Step forward"),
        key(&[(BARE, Named(ArrowUp))], NextClip(-1), "Previous clip"),
        key(&[(BARE, Named(ArrowDown))], NextClip(1), "Next clip"),
    ];
    const FILES: &[Binding] = &[
        key(&[(CTRL, Char('o'))], Open, "Open…"),
        key(&[(CTRL_SHIFT, Char('o'))], AddModel, "Add a model…"),
        key(&[(CTRL, Char('s'))], Save, "Save the review"),
        key(&[(CTRL_SHIFT, Char('s'))], SaveAs, "Save the review as…"),
        key(&[(BARE, Named(F5))], Reload, "Reload"),
        key(&[(BARE, Named(F12))], Screenshot, "Save a screenshot"),
        key(&[(CTRL, Char('e'))], Export, "Export the selection…"),
        key(
            &[(CTRL_SHIFT, Char('e'))],
            ExportMeasurements,
            "Export the measurements…",
        ),
        key(&[(CTRL, Char('p'))], ExportParts, "Export the parts list…"),
        key(
            &[(CTRL, Char('g'))],
            ExportScene,
            "Export the scene as GLB…",
        ),
        key(
            &[(CTRL_SHIFT, Char('c'))],
            CopyView,
            "Copy the view as a command",
        ),
        key(&[(CTRL, Char('q'))], Quit, "Quit"),
    ];
    &[
        ("Camera", CAMERA),
        ("Animation", ANIMATION),
        ("Files", FILES),
        ("Selection", SELECTION),
        ("Modes", MODES),
        ("Sections", SECTIONS),
        ("Measuring", MEASURING),
        ("Tools", TOOLS),
        ("Display", DISPLAY),
        ("Developer", DEVELOPER),
    ]
};

fn all() -> impl Iterator<Item = &'static Binding> {
    GROUPS.iter().flat_map(|(_, bindings)| *bindings)
}

fn find(modifiers: Modifiers, trigger: Trigger) -> Option<Effect> {
    all()
        .find(|binding| binding.triggers.contains(&(modifiers, trigger)))
        .map(|binding| binding.effect)
}

pub fn for_mouse(modifiers: Modifiers, trigger: Trigger) -> Option<MouseAction> {
    if let Effect::Mouse(action) = find(modifiers, trigger)? {
        Some(action)
    } else {
        None
    }
}

pub fn for_key(mut modifiers: Modifiers, event: &KeyEvent) -> Option<Action> {
    // Digits go by their place, as does a letter on a keyboard without Latin ones. winit names places "KeyH",
    // "Digit1" and "Numpad1".
    let place = if let PhysicalKey::Code(code) = event.physical_key {
        format!("{code:?}")
    } else {
        String::new()
    };
    let placed = |prefix| {
        place
            .strip_prefix(prefix)?
            .to_lowercase()
            .parse::<char>()
            .ok()
    };
    let digit = placed("Digit")
        .filter(|_| !modifiers.shift)
        .or(placed("Numpad"));
    let trigger = match (&event.logical_key, digit) {
        (Key::Character(text), _) if text == "[" => Trigger::Char('['),
        (_, Some(digit)) => Trigger::Char(digit),
        (Key::Named(named), _) => Trigger::Named(*named),
        (Key::Character(text), _) if text.is_ascii() => {
            Trigger::Char(text.to_lowercase().parse().ok()?)
        }
        _ => Trigger::Char(placed("Key")?),
    };
    // Whether punctuation takes Shift depends on the layout.
    modifiers.shift &=
        !matches!(trigger, Trigger::Char(character) if character.is_ascii_punctuation());
    if let Effect::Key(action) = find(modifiers, trigger)? {
        Some(action)
    } else {
        None
    }
}

/// What a key does while walking, in place of its binding. These go by their place, as in games.
pub fn stride_for(event: &KeyEvent) -> Option<Stride> {
    let PhysicalKey::Code(code) = event.physical_key else {
        return None;
    };
    Some(match code {
        KeyCode::KeyW => Stride::Forward,
        KeyCode::KeyS => Stride::Back,
        KeyCode::KeyA => Stride::Left,
        KeyCode::KeyD => Stride::Right,
        KeyCode::KeyQ => Stride::Down,
        KeyCode::KeyE => Stride::Up,
        _ => return None,
    })
}

impl Action {
    pub fn binding(self) -> Option<&'static Binding> {
        all().find(|binding| binding.effect == Effect::Key(self))
    }

    /// Whether holding the key down does it again.
    pub fn repeats(self) -> bool {
        matches!(self, Self::Step(_) | Self::Undo | Self::Redo)
    }
}

impl Binding {
    /// Each way to trigger it, such as `Ctrl+Z`.
    pub fn shortcuts(&self) -> impl Iterator<Item = String> {
        self.triggers.iter().map(
            |&(
                Modifiers {
                    control,
                    shift,
                    alt,
                    ..
                },
                trigger,
            )| {
                let held = [(control, "Ctrl+"), (shift, "Shift+"), (alt, "Alt+")];
                let held: String = held
                    .into_iter()
                    .filter_map(|(down, name)| down.then_some(name))
                    .collect();
                held + &match trigger {
                    Trigger::Char(character) => character.to_uppercase().to_string(),
                    Trigger::Named(named) => format!("{named:?}").replace("Arrow", ""),
                    Trigger::Click(Button::Left) => "Click".into(),
                    Trigger::Click(button) => format!("{button:?} click"),
                    Trigger::DoubleClick => "Double click".into(),
                    Trigger::Drag(Button::Left) => "Drag".into(),
                    Trigger::Drag(button) => format!("{button:?} drag"),
                    Trigger::Wheel => "Wheel".into(),
                }
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_trigger_is_bound_twice() {
        for binding in all() {
            for &(modifiers, trigger) in binding.triggers {
                assert_eq!(
                    find(modifiers, trigger),
                    Some(binding.effect),
                    "{}",
                    binding.label
                );
            }
        }
    }

    #[test]
    fn the_manual_lists_exactly_these_bindings() {
        let mut expected = String::from("## Keys and mouse\n\n");
        for (heading, bindings) in GROUPS {
            expected += &format!("| {heading} | |\n|---|---|\n");
            for binding in *bindings {
                let shortcuts: Vec<_> = binding
                    .shortcuts()
                    .map(|shortcut| format!("`{shortcut}`"))
                    .collect();
                expected += &format!(
                    "| {} | {} |\n",
                    shortcuts.join(", "),
                    binding.label.trim_end_matches('…')
                );
            }
            expected += "\n";
        }
        let manual = include_str!("../../../docs/viewer.md").replace("\r\n", "\n");
        assert!(
            format!("{manual}\n").ends_with(&expected),
            "docs/viewer.md should end with this section:\n{expected}"
        );
    }
}

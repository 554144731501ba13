//! Tells hovers, clicks, double clicks and drags apart.

use std::time::{Duration, Instant};

use super::{Button, Input, Modifiers};
use crate::query::Pixel;

const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(500);

/// How far a click may stray, in logical pixels.
const SLOP: f64 = 4.0;

/// How a button went down.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grip {
    /// The button.
    pub button: Button,
    /// Where the pointer was.
    pub start: Pixel,
    /// The modifier keys that were held.
    pub modifiers: Modifiers,
}

/// One step of what the pointer does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Gesture {
    /// The pointer moved with no button held, or left.
    Hover(Option<Pixel>),
    /// A button went down.
    Press(Grip),
    /// The pointer moved on, having strayed too far for a click.
    #[non_exhaustive]
    Drag {
        /// How the drag began.
        grip: Grip,
        /// Where this step began.
        from: Pixel,
        /// Where the pointer is now.
        to: Pixel,
    },
    /// The button came up, or its press was cancelled.
    #[non_exhaustive]
    Release {
        /// How it went down.
        grip: Grip,
        /// Where the drag ended, or else where the button went down.
        at: Pixel,
        /// 1 for a click, 2 for the second of a double click, and 0 after a drag or when cancelled.
        clicks: u8,
    },
}

#[derive(Debug)]
struct Held {
    grip: Grip,
    /// How far the drag has been reported, once it is one.
    dragged_to: Option<Pixel>,
}

/// Turns the window system's reports into gestures, for tools that make their own picks.
/// [`Pointer`](crate::Pointer) does that and the picking too.
#[derive(Debug)]
pub struct Gestures {
    scale_factor: f64,
    position: Option<Pixel>,
    modifiers: Modifiers,
    held: Option<Held>,
    last_click: Option<(Grip, Instant)>,
}

impl Default for Gestures {
    fn default() -> Self {
        Self {
            scale_factor: 1.0,
            position: None,
            modifiers: Modifiers::default(),
            held: None,
            last_click: None,
        }
    }
}

impl Gestures {
    /// Sets the window's physical pixels per logical one, which scales how far a click may stray.
    pub fn set_scale_factor(&mut self, scale_factor: f64) {
        self.scale_factor = scale_factor;
    }

    /// Where the pointer hovers, unless it has left or a button is held.
    pub fn hovering(&self) -> Option<Pixel> {
        self.position.filter(|_| self.held.is_none())
    }

    /// The gestures that an input completes, in order.
    pub fn feed(&mut self, input: Input, now: Instant) -> Vec<Gesture> {
        let held = self.held.as_ref().map(|held| held.grip.button);
        let mut gestures = Vec::new();
        match input {
            Input::Modifiers(modifiers) => self.modifiers = modifiers,
            Input::Move(to) => {
                let moved = self.position.replace(to) != Some(to);
                gestures.extend(if held.is_some() {
                    self.drag(to)
                } else {
                    moved.then_some(Gesture::Hover(Some(to)))
                });
            }
            Input::Leave => {
                let was_inside = self.position.take().is_some();
                gestures.extend((was_inside && held.is_none()).then_some(Gesture::Hover(None)));
            }
            // A second press of the held button means that its release got lost.
            Input::Press(button) if held.is_none_or(|held| held == button) => {
                gestures.extend(self.release(None));
                if let Some(start) = self.position {
                    let grip = Grip {
                        button,
                        start,
                        modifiers: self.modifiers,
                    };
                    self.held = Some(Held {
                        grip,
                        dragged_to: None,
                    });
                    gestures.push(Gesture::Press(grip));
                }
            }
            Input::Release(button) if held == Some(button) => {
                gestures.extend(
                    self.release(Some(now))
                        .into_iter()
                        .chain([Gesture::Hover(self.position)]),
                );
            }
            Input::Cancel if held.is_some() => {
                gestures.extend(
                    self.release(None)
                        .into_iter()
                        .chain([Gesture::Hover(self.position)]),
                );
            }
            Input::Press(_) | Input::Release(_) | Input::Cancel => {}
        }
        gestures
    }

    fn is_near(&self, a: Pixel, b: Pixel) -> bool {
        f64::from(a.x.abs_diff(b.x).max(a.y.abs_diff(b.y))) <= SLOP * self.scale_factor
    }

    fn drag(&mut self, to: Pixel) -> Option<Gesture> {
        let Held { grip, dragged_to } = *self.held.as_ref()?;
        if dragged_to.map_or(self.is_near(grip.start, to), |last| last == to) {
            return None;
        }
        self.held = Some(Held {
            grip,
            dragged_to: Some(to),
        });
        Some(Gesture::Drag {
            grip,
            from: dragged_to.unwrap_or(grip.start),
            to,
        })
    }

    /// Lets go of the button. Without a time, that is never a click.
    fn release(&mut self, time: Option<Instant>) -> Option<Gesture> {
        let Held { grip, dragged_to } = self.held.take()?;
        let previous = self.last_click.take();
        let Some(now) = time.filter(|_| dragged_to.is_none()) else {
            return Some(Gesture::Release {
                grip,
                at: dragged_to.unwrap_or(grip.start),
                clicks: 0,
            });
        };
        let double = previous.is_some_and(|(first, then)| {
            (first.button, first.modifiers) == (grip.button, grip.modifiers)
                && self.is_near(first.start, grip.start)
                && now.duration_since(then) <= DOUBLE_CLICK_TIME
        });
        self.last_click = (!double).then_some((grip, now));
        Some(Gesture::Release {
            grip,
            at: grip.start,
            clicks: 1 + u8::from(double),
        })
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub const DOWN: Input = Input::Press(Button::Left);
    pub const UP: Input = Input::Release(Button::Left);

    pub fn to(x: i32) -> Input {
        Input::Move(Pixel::new(x, 0))
    }

    /// The click count of each release, for inputs at the given milliseconds.
    fn clicks(scale_factor: f64, inputs: &[(u64, Input)]) -> Vec<u8> {
        let (mut gestures, start) = (
            Gestures {
                scale_factor,
                ..Gestures::default()
            },
            Instant::now(),
        );
        let all = inputs
            .iter()
            .flat_map(|&(ms, input)| gestures.feed(input, start + Duration::from_millis(ms)));
        all.filter_map(|gesture| {
            if let Gesture::Release { clicks, .. } = gesture {
                Some(clicks)
            } else {
                None
            }
        })
        .collect()
    }

    #[test]
    fn a_click_may_stray_by_a_scaled_margin() {
        let strays = [(0, to(0)), (0, DOWN), (0, to(6)), (0, UP)];
        assert_eq!(clicks(1.0, &strays), [0]);
        assert_eq!(clicks(1.5, &strays), [1]);
    }

    #[test]
    fn a_drag_that_comes_back_is_no_click() {
        assert_eq!(
            clicks(
                1.0,
                &[(0, to(0)), (0, DOWN), (0, to(50)), (0, to(0)), (0, UP)]
            ),
            [0]
        );
    }

    #[test]
    fn clicks_pair_up_within_half_a_second_and_in_one_place() {
        let mut inputs = vec![(0, to(0))];
        inputs.extend(
            [0, 500, 600, 1101]
                .into_iter()
                .flat_map(|ms| [(ms, DOWN), (ms, UP)]),
        );
        inputs.extend([(1102, to(30)), (1103, DOWN), (1104, UP)]);
        assert_eq!(clicks(1.0, &inputs), [1, 2, 1, 1, 1]);
    }

    #[test]
    fn a_cancelled_press_or_a_lost_release_is_no_click() {
        assert_eq!(
            clicks(1.0, &[(0, to(0)), (0, DOWN), (0, Input::Cancel), (0, UP)]),
            [0]
        );
        assert_eq!(
            clicks(1.0, &[(0, to(0)), (0, DOWN), (0, DOWN), (0, UP)]),
            [0, 1]
        );
    }

    #[test]
    fn a_second_button_is_ignored() {
        let right = [Input::Press(Button::Right), Input::Release(Button::Right)];
        assert_eq!(
            clicks(
                1.0,
                &[(0, to(0)), (0, DOWN), (0, right[0]), (0, right[1]), (0, UP)]
            ),
            [1]
        );
    }
}

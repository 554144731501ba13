//! The undo history: the states before the current one, and those that undoing has left.

use std::collections::VecDeque;

use super::state::State;

const MAX_STEPS: usize = 1000;
const MAX_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct History {
    /// Each with its size in bytes.
    past: VecDeque<(State, usize)>,
    future: Vec<State>,
    /// Whether further changes join the last step.
    is_in_gesture: bool,
}

impl History {
    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn is_in_gesture(&self) -> bool {
        self.is_in_gesture
    }

    pub(super) fn end_gesture(&mut self) {
        self.is_in_gesture = false;
    }

    /// Notes a new change, which begins a gesture or belongs to the one under way.
    pub(super) fn record(&mut self, before: State, now: &State) {
        self.future.clear();
        if !self.is_in_gesture {
            self.remember(before, now);
        }
        self.is_in_gesture = true;
    }

    /// Returns the state from before the gesture.
    pub(super) fn abandon_gesture(&mut self) -> Option<State> {
        let was_in_gesture = std::mem::take(&mut self.is_in_gesture);
        self.past
            .pop_back_if(|_| was_in_gesture)
            .map(|(before, _)| before)
    }

    /// Returns the state to go to.
    pub(super) fn undo(&mut self, now: &State) -> Option<State> {
        self.end_gesture();
        let (earlier, _) = self.past.pop_back()?;
        self.future.push(now.clone());
        Some(earlier)
    }

    pub(super) fn redo(&mut self, now: &State) -> Option<State> {
        let later = self.future.pop()?;
        self.remember(now.clone(), &later);
        Some(later)
    }

    fn remember(&mut self, state: State, next: &State) {
        let bytes = state.bytes_beside(next);
        self.past.push_back((state, bytes));
        while self.past.len() > MAX_STEPS || (self.past.len() > 1 && self.bytes() > MAX_BYTES) {
            self.past.pop_front();
        }
    }

    fn bytes(&self) -> usize {
        self.past.iter().map(|(_, bytes)| bytes).sum()
    }
}

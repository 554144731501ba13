//! Ways to change a selection.

/// How a set of objects changes the selection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SelectMode {
    /// They become the selection; an empty set clears it.
    #[default]
    Replace,
    /// They join it.
    Add,
    /// They leave it.
    Remove,
    /// Each joins it or leaves it.
    Toggle,
}

impl SelectMode {
    /// What a selection becomes. Both lists must be sorted and distinct, and then so is the result.
    pub fn apply<T: Copy + Ord>(self, old: &[T], given: &[T]) -> Vec<T> {
        let mut selected = Vec::with_capacity(old.len().max(given.len()));
        let keeps_old = self != Self::Replace;
        let takes_new = self != Self::Remove;
        let keeps_both = matches!(self, Self::Replace | Self::Add);
        let mut old = old.iter().copied().peekable();
        for &item in given {
            while let Some(earlier) = old.next_if(|&own| own < item) {
                selected.extend(keeps_old.then_some(earlier));
            }
            let is_in_both = old.next_if_eq(&item).is_some();
            selected.extend(if is_in_both { keeps_both } else { takes_new }.then_some(item));
        }
        selected.extend(old.filter(|_| keeps_old));
        selected
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mode_leaves_a_sorted_set() {
        let after = |mode: SelectMode| mode.apply(&[2, 5, 9], &[1, 3, 5]);
        assert_eq!(after(SelectMode::Replace), [1, 3, 5]);
        assert_eq!(after(SelectMode::Add), [1, 2, 3, 5, 9]);
        assert_eq!(after(SelectMode::Remove), [2, 9]);
        assert_eq!(after(SelectMode::Toggle), [1, 2, 3, 9]);
    }
}

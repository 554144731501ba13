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
    /// What a selection becomes. Both lists are sorted and distinct, and so is the result.
    pub(crate) fn apply<T: Copy + Ord>(self, old: &[T], given: &[T]) -> Vec<T> {
        let kept = old
            .iter()
            .filter(|item| self != Self::Replace && given.binary_search(item).is_err());
        let joined = given.iter().filter(|item| match self {
            Self::Replace | Self::Add => true,
            Self::Remove => false,
            Self::Toggle => old.binary_search(item).is_err(),
        });
        let mut selected: Vec<_> = kept.chain(joined).copied().collect();
        // A stable sort merges two sorted runs in one pass.
        selected.sort();
        selected
    }
}

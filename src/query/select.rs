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

//! Results as JSON on standard output.

use anyhow::Result;
use serde::{Serialize, Serializer};

pub(super) use crate::report::print;
use crate::report::write_json_line;

pub(super) fn print_json(value: &impl Serialize) -> Result<()> {
    print(|out| write_json_line(out, value))
}

/// Serialises an iterator as a list without collecting it.
pub(super) struct List<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// `{"objects": [...]}`.
#[derive(Serialize)]
pub(super) struct Objects<T> {
    pub objects: T,
}

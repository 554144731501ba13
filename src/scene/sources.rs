//! The files that a scene was loaded from.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Scene;

#[derive(Clone, Debug, Default)]
pub(super) struct Sources {
    /// The models on disk, and the side files that they name.
    inputs: BTreeSet<PathBuf>,
}

impl Scene {
    pub(crate) fn add_inputs(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        self.sources.inputs.extend(files);
    }

    /// The files that no output may replace.
    #[cfg(feature = "cli")]
    pub(crate) fn inputs(&self) -> &BTreeSet<PathBuf> {
        &self.sources.inputs
    }
}

//! The files that a scene was loaded from, and the labels that objects get from them.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::Scene;
use crate::query::ObjectId;

#[derive(Clone, Debug, Default)]
pub(super) struct Sources {
    /// The models on disk, and the side files that they name.
    inputs: BTreeSet<PathBuf>,
    /// Each model with the meshes that it added, in rising order.
    models: Vec<(PathBuf, Range<usize>)>,
}

impl Scene {
    /// The file that an object's mesh came from, as the loader was given it.
    pub fn file(&self, id: ObjectId) -> Option<&Path> {
        let mesh = self.object(id)?.mesh.index();
        let models = &self.sources.models;
        let (path, meshes) =
            models.get(models.partition_point(|(_, meshes)| meshes.end <= mesh))?;
        meshes.contains(&mesh).then_some(path)
    }

    /// What to call an object: its [name](Self::name), else its mesh's, else that of the nearest node above it that
    /// has one, else its file's. Many exporters name only the meshes.
    pub fn label(&self, id: ObjectId) -> Option<&str> {
        let object = self.object(id)?;
        let own = [self.name(id), self.mesh(object.mesh)?.name.as_deref()];
        let upward = std::iter::successors(object.node, |&node| self.node(node)?.parent);
        let ancestors = upward.map(|node| self.node(node)?.name.as_deref());
        let mut names = own.into_iter().chain(ancestors).flatten();
        names
            .find(|name| !name.is_empty())
            .or_else(|| self.file(id)?.file_name()?.to_str())
    }

    /// Records that the meshes from `first_mesh` on came from a file.
    pub(crate) fn add_model(&mut self, path: &Path, first_mesh: usize) {
        self.sources
            .models
            .push((path.into(), first_mesh..self.meshes.len()));
    }

    pub(crate) fn add_inputs(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        self.sources.inputs.extend(files);
    }

    /// The files that no output may replace.
    #[cfg(feature = "cli")]
    pub(crate) fn inputs(&self) -> &BTreeSet<PathBuf> {
        &self.sources.inputs
    }
}

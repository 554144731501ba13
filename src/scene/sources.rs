//! The files that a scene was loaded from, their warnings, and the labels that objects get from them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{MeshId, Scene};
use crate::query::ObjectId;

#[derive(Clone, Debug, Default)]
pub(super) struct Sources {
    /// The models on disk, and the side files that they name.
    inputs: BTreeSet<PathBuf>,
    /// The model that each mesh came from, by the mesh's index.
    files: Vec<Option<Arc<Path>>>,
    warnings: Vec<String>,
}

impl Sources {
    pub fn file(&self, mesh: MeshId) -> Option<&Arc<Path>> {
        self.files.get(mesh.index())?.as_ref()
    }

    pub fn set_file(&mut self, mesh: MeshId, file: Option<Arc<Path>>) {
        if self.files.len() <= mesh.index() {
            self.files.resize(mesh.index() + 1, None);
        }
        self.files[mesh.index()] = file;
    }

    /// The model, if there is just one.
    pub fn only_file(&self) -> Option<&Path> {
        let mut files = self.files.iter().flatten();
        let first = files.next()?;
        files.all(|file| file == first).then_some(first)
    }

    /// Takes another scene's inputs and warnings.
    pub fn append(&mut self, other: Self) {
        self.inputs.extend(other.inputs);
        for warning in other.warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }
}

impl Scene {
    /// The file that an object's mesh came from, as the loader was given it.
    pub fn file(&self, id: ObjectId) -> Option<&Path> {
        self.sources.file(self.object(id)?.mesh).map(Arc::as_ref)
    }

    /// What to call an object: its [name](Self::name), else its mesh's, else that of the nearest node above it that
    /// has one, else its file's. Many exporters name only the meshes.
    pub fn label(&self, id: ObjectId) -> Option<&str> {
        let object = self.object(id)?;
        let own = [self.name(id), self.mesh(object.mesh)?.name.as_deref()];
        let upward = object
            .node
            .into_iter()
            .flat_map(|node| self.upward_from(node));
        let ancestors = upward.map(|node| self.node(node)?.name.as_deref());
        let mut names = own.into_iter().chain(ancestors).flatten();
        names
            .find(|name| !name.is_empty())
            .or_else(|| self.file(id)?.file_name()?.to_str())
    }

    /// What the loaders had to skip or repair. Each names its file.
    pub fn warnings(&self) -> &[String] {
        &self.sources.warnings
    }

    pub(crate) fn warn(&mut self, warning: String) {
        self.sources.warnings.push(warning);
    }

    /// Records that the meshes from `first_mesh` on came from a file. A scene that is loading has removed none.
    pub(crate) fn add_model(&mut self, path: &Path, first_mesh: usize) {
        let files = &mut self.sources.files;
        files.resize(first_mesh, None);
        files.resize(self.meshes.len(), Some(path.into()));
    }

    pub(crate) fn add_inputs(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        self.sources.inputs.extend(files);
    }

    /// Every file that loading read or looked for: the models, and their buffers, materials and textures.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.sources.inputs.iter().map(PathBuf::as_path)
    }
}

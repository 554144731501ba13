//! Parts of objects: what a query looks for below the object, and sets of what it finds.

use std::collections::BTreeMap;

use super::{ObjectId, SelectMode};

/// What a query finds, beside objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Level {
    /// Only objects.
    #[default]
    Object,
    /// Triangles, line segments and points.
    Element,
    /// Borders, creases of over 20 degrees, and line segments.
    Edge,
    /// Vertices. A point of a cloud counts as the element that it is.
    Vertex,
}

/// What a hit can be moved onto.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Snap {
    /// A visible vertex.
    Vertex,
    /// A visible point on a border, a crease of over 20 degrees, a line, or the outline of a cut.
    Edge,
}

/// One part of a mesh, by its place in the stored arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Part {
    /// By its element index.
    Element(u32),
    /// The lower vertex comes first.
    Edge {
        primitive: u32,
        vertices: [u32; 2],
    },
    Vertex {
        primitive: u32,
        vertex: u32,
    },
}

/// The parts of one object.
#[derive(Clone, Debug)]
pub(crate) struct Parts {
    /// That of the mesh whose parts they are.
    pub revision: u32,
    /// Sorted and distinct, and never empty.
    pub list: Vec<Part>,
}

/// The same parts in two scenes differ in their revisions.
impl PartialEq for Parts {
    fn eq(&self, other: &Self) -> bool {
        self.list == other.list
    }
}

/// Elements, edges and vertices of objects. Queries make one, and [`Scene::numbers`] and [`Scene::elements`] read it.
/// An object's parts count only while it has the mesh that they were found in.
///
/// [`Scene::numbers`]: crate::scene::Scene::numbers
/// [`Scene::elements`]: crate::scene::Scene::elements
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ElementSet(pub(crate) BTreeMap<ObjectId, Parts>);

impl ElementSet {
    /// How many elements, edges and vertices it has.
    pub fn len(&self) -> usize {
        self.0.values().map(|parts| parts.list.len()).sum()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The objects that have parts in it, sorted by ID.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> {
        self.0.keys().copied()
    }

    /// Replaces it by another set, or adds, removes or toggles that one's parts.
    pub fn change(&mut self, mode: SelectMode, other: &Self) {
        if mode == SelectMode::Replace {
            self.0.clear();
        }
        for (&id, given) in &other.0 {
            let old = self
                .0
                .remove(&id)
                .filter(|old| old.revision == given.revision);
            let old = old.map(|old| old.list).unwrap_or_default();
            self.insert(id, given.revision, mode.apply(&old, &given.list));
        }
    }

    /// Keeps only the parts of the objects that pass a test.
    pub fn retain_objects(&mut self, mut keeps: impl FnMut(ObjectId) -> bool) {
        self.0.retain(|&id, _| keeps(id));
    }

    /// Keeps only what another set has too.
    pub(crate) fn intersect(&mut self, other: &Self) {
        self.0.retain(|id, parts| {
            let others = other.0.get(id).map_or(&[][..], |other| &other.list);
            parts.list.retain(|part| others.binary_search(part).is_ok());
            !parts.list.is_empty()
        });
    }

    /// Sets an object's parts, which may be in any order and repeated.
    pub(crate) fn insert(&mut self, id: ObjectId, revision: u32, mut list: Vec<Part>) {
        list.sort_unstable();
        list.dedup();
        if !list.is_empty() {
            self.0.insert(id, Parts { revision, list });
        }
    }
}

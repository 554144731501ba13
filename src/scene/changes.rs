//! What has changed in a scene since its copies, on the CPU and the GPU, were last brought up to date.

use std::collections::BTreeSet;

#[derive(Clone, Debug, Default)]
pub(crate) struct Changes {
    /// Slots that were filled, emptied or edited, in any order and perhaps repeated.
    pub slots: Vec<u32>,
    /// Any object may have changed, whatever `slots` says.
    pub all_objects: bool,
    pub meshes: Indices,
    pub materials: Indices,
    pub textures: Indices,
    /// The rigs' poses have moved, come or gone.
    pub poses: bool,
    /// The animated bounds of a pose have grown, so the bounds of rigged objects have too.
    pub animated_bounds: bool,
    /// The caps may differ: the planes have changed, or what a cap takes from a material has.
    pub cuts: bool,
    /// The time or the clip has changed.
    pub time: bool,
    /// Something that shows in the picture has changed: any of the above, or the time or a setting.
    pub any: bool,
}

impl Changes {
    pub fn everything() -> Self {
        Self {
            slots: Vec::new(),
            all_objects: true,
            meshes: Indices::All,
            materials: Indices::All,
            textures: Indices::All,
            poses: true,
            animated_bounds: true,
            cuts: true,
            time: true,
            any: true,
        }
    }

    /// Adds what has happened since.
    pub fn merge(&mut self, later: &Self, slot_count: usize) {
        for &slot in &later.slots {
            self.touch(slot, slot_count);
        }
        self.all_objects |= later.all_objects;
        self.meshes.merge(&later.meshes);
        self.materials.merge(&later.materials);
        self.textures.merge(&later.textures);
        self.poses |= later.poses;
        self.animated_bounds |= later.animated_bounds;
        self.cuts |= later.cuts;
        self.time |= later.time;
        self.any |= later.any;
    }

    pub fn touch(&mut self, slot: u32, slot_count: usize) {
        self.any = true;
        if self.slots.len() > slot_count / 4 + 64 {
            self.all_objects = true;
            self.slots = Vec::new();
        }
        if !self.all_objects {
            self.slots.push(slot);
        }
    }
}

/// The places in an arena where something was added, replaced or removed.
#[derive(Clone, Debug)]
pub(crate) enum Indices {
    All,
    Only(BTreeSet<usize>),
}

impl Default for Indices {
    fn default() -> Self {
        Self::Only(BTreeSet::new())
    }
}

impl Indices {
    pub fn insert(&mut self, index: usize) {
        if let Self::Only(indices) = self {
            indices.insert(index);
        }
    }

    fn merge(&mut self, later: &Self) {
        match (self, later) {
            (Self::Only(indices), Self::Only(later)) => indices.extend(later),
            (indices, _) => *indices = Self::All,
        }
    }

    /// In rising order, for an arena whose indices are below `limit`.
    pub fn list(&self, limit: usize) -> Vec<usize> {
        match self {
            Self::All => (0..limit).collect(),
            Self::Only(indices) => indices.iter().copied().collect(),
        }
    }
}

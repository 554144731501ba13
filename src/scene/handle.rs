//! Generational handles, and the arena that gives them out.
//!
//! A handle is an index and a *stamp*. Indices are reused, but each insertion in the program takes a new stamp. So a
//! handle is good in its own scene and in that scene's clones, until what it names is removed, and nowhere else.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};
use std::sync::atomic::{AtomicU32, Ordering};

/// A number that comes round again only after four billion others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Stamp(NonZeroU32);

impl Stamp {
    /// The default material's, which is the same in every scene.
    const SHARED: Self = Self(NonZeroU32::MAX);

    pub fn fresh() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        let number = NEXT.fetch_add(1, Ordering::Relaxed) % (u32::MAX - 1);
        Self(NonZeroU32::MIN.saturating_add(number))
    }

    pub fn get(self) -> u32 {
        self.0.get()
    }
}

pub(crate) trait Handle: Copy {
    /// What it names, for messages.
    const KIND: &'static str;

    fn from_parts(index: u32, stamp: Stamp) -> Self;
    fn parts(self) -> (u32, Stamp);
}

macro_rules! handle {
    ($(#[$doc:meta])* $visibility:vis $name:ident, $kind:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32, Stamp);

        impl $name {
            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Handle for $name {
            const KIND: &'static str = $kind;

            fn from_parts(index: u32, stamp: Stamp) -> Self {
                Self(index, stamp)
            }

            fn parts(self) -> (u32, Stamp) {
                (self.0, self.1)
            }
        }
    };
}

handle!(
    /// A mesh of the scene that returned this, and of its clones.
    pub MeshId, "mesh"
);
handle!(
    /// A material of the scene that returned this, and of its clones. Every scene has the default one.
    pub MaterialId, "material"
);
handle!(
    /// A texture of the scene that returned this, and of its clones.
    pub TextureId, "texture"
);
handle!(
    /// A node of the scene that returned this, and of its clones.
    pub NodeId, "node"
);
handle!(pub(crate) RigId, "animation");
handle!(pub(crate) PoseSlot, "pose");

impl Default for MaterialId {
    fn default() -> Self {
        Self(0, Stamp::SHARED)
    }
}

/// Indexing is for handles that are known to be good; [`get`](Self::get) is for a caller's.
#[derive(Clone, Debug)]
pub(crate) struct Arena<H, T> {
    /// Open so that loaders can reserve room.
    pub cells: Vec<Option<(Stamp, T)>>,
    vacant: Vec<u32>,
    handle: PhantomData<H>,
}

impl<H, T> Default for Arena<H, T> {
    fn default() -> Self {
        Self {
            cells: Vec::new(),
            vacant: Vec::new(),
            handle: PhantomData,
        }
    }
}

impl<T> Arena<MaterialId, T> {
    pub fn with_default(material: T) -> Self {
        Self {
            cells: vec![Some((Stamp::SHARED, material))],
            ..Self::default()
        }
    }
}

impl<H: Handle, T> Arena<H, T> {
    pub fn len(&self) -> usize {
        self.cells.len() - self.vacant.len()
    }

    /// Every index is below this.
    pub fn index_limit(&self) -> usize {
        self.cells.len()
    }

    pub fn insert(&mut self, value: T) -> H {
        let stamp = Stamp::fresh();
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.cells.push(None);
            self.cells.len() as u32 - 1
        });
        self.cells[index as usize] = Some((stamp, value));
        H::from_parts(index, stamp)
    }

    pub fn remove(&mut self, handle: H) -> T {
        let (index, _) = handle.parts();
        self.vacant.push(index);
        let (_, value) = self.cells[index as usize].take().expect(GOOD_HANDLE);
        value
    }

    pub fn get(&self, handle: H) -> Option<&T> {
        let (index, wanted) = handle.parts();
        let (stamp, value) = self.cells.get(index as usize)?.as_ref()?;
        (*stamp == wanted).then_some(value)
    }

    /// As [`get`](Self::get), with an error for the caller who gave the handle.
    pub fn require(&self, handle: H) -> Result<&T, super::SceneError> {
        self.get(handle).ok_or_else(|| {
            let kind = H::KIND;
            super::SceneError::Invalid(format!("the {kind} is of another scene, or was removed"))
        })
    }

    /// What is at an index now.
    pub fn at(&self, index: usize) -> Option<(H, &T)> {
        let (stamp, value) = self.cells.get(index)?.as_ref()?;
        Some((H::from_parts(index as u32, *stamp), value))
    }

    pub fn iter(&self) -> impl Iterator<Item = (H, &T)> {
        (0..self.cells.len()).filter_map(|index| self.at(index))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.iter().map(|(_, value)| value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.cells.iter_mut().flatten().map(|(_, value)| value)
    }

    pub fn into_entries(self) -> impl Iterator<Item = (H, T)> {
        (0..).zip(self.cells).filter_map(|(index, cell)| {
            cell.map(|(stamp, value)| (H::from_parts(index, stamp), value))
        })
    }
}

const GOOD_HANDLE: &str = "the handle was checked when it entered the scene";

impl<H: Handle, T> Index<H> for Arena<H, T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: H) -> &T {
        let (index, wanted) = handle.parts();
        let (stamp, value) = self.cells[index as usize].as_ref().expect(GOOD_HANDLE);
        debug_assert_eq!(*stamp, wanted);
        value
    }
}

impl<H: Handle, T> IndexMut<H> for Arena<H, T> {
    fn index_mut(&mut self, handle: H) -> &mut T {
        let (index, _) = handle.parts();
        let (_, value) = self.cells[index as usize].as_mut().expect(GOOD_HANDLE);
        value
    }
}

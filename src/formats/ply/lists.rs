//! What is gathered from the rows of an element, or from one block of them.

use glam::{DVec3, Vec2, Vec3};

use crate::formats::error::Result;
use crate::formats::memory::push;
use crate::formats::parallel::{append_all, pad};
use crate::scene::Properties;

/// Each kind of element fills the lists that it has values for.
#[derive(Default)]
pub(super) struct Lists {
    /// If the file has them in single precision.
    pub positions: Vec<Vec3>,
    /// Otherwise.
    pub precise_positions: Vec<DVec3>,
    pub normals: Vec<Vec3>,
    /// For each vertex or each corner, with v flipped.
    pub uvs: Vec<Vec2>,
    pub colors: Vec<[u16; 4]>,
    /// Colours as the file has them, while their scale is not known.
    pub levels: Vec<Vec3>,
    /// The vertices' other scalars, without their names.
    pub properties: Properties,
    /// The vertices of faces or of edges. They are in range.
    pub corners: Vec<u32>,
    pub face_count: usize,
    /// How many corners each face has; empty if all are triangles.
    pub sizes: Vec<u32>,
    /// Which of the model's textures each face has.
    pub textures: Vec<u32>,
}

impl Lists {
    #[inline]
    pub fn add_face(&mut self, size: u32) -> Result<()> {
        if size != 3 || !self.sizes.is_empty() {
            self.list_sizes()?;
            push(&mut self.sizes, size)?;
        }
        self.face_count += 1;
        Ok(())
    }

    /// Spells out the sizes of faces that are all triangles.
    fn list_sizes(&mut self) -> Result<()> {
        if self.sizes.len() < self.face_count {
            pad(&mut self.sizes, self.face_count, 3)?;
        }
        Ok(())
    }

    /// Adds the lists of the blocks that come next.
    pub fn append(&mut self, blocks: &mut [&mut Self]) -> Result<()> {
        if !self.sizes.is_empty() || blocks.iter().any(|block| !block.sizes.is_empty()) {
            self.list_sizes()?;
            blocks.iter_mut().try_for_each(|block| block.list_sizes())?;
        }
        let all = || blocks.iter();
        self.face_count += all().map(|block| block.face_count).sum::<usize>();
        append_all(&mut self.positions, all().map(|b| &b.positions))?;
        append_all(
            &mut self.precise_positions,
            all().map(|b| &b.precise_positions),
        )?;
        append_all(&mut self.normals, all().map(|b| &b.normals))?;
        append_all(&mut self.uvs, all().map(|b| &b.uvs))?;
        append_all(&mut self.colors, all().map(|b| &b.colors))?;
        append_all(&mut self.levels, all().map(|b| &b.levels))?;
        let properties = &mut self.properties;
        append_all(&mut properties.bytes, all().map(|b| &b.properties.bytes))?;
        append_all(
            &mut properties.singles,
            all().map(|b| &b.properties.singles),
        )?;
        append_all(
            &mut properties.doubles,
            all().map(|b| &b.properties.doubles),
        )?;
        append_all(&mut self.corners, all().map(|b| &b.corners))?;
        append_all(&mut self.sizes, all().map(|b| &b.sizes))?;
        append_all(&mut self.textures, all().map(|b| &b.textures))
    }

    /// Empties the lists, and keeps their memory for another block.
    pub fn clear(&mut self) {
        self.positions.clear();
        self.precise_positions.clear();
        self.normals.clear();
        self.uvs.clear();
        self.colors.clear();
        self.levels.clear();
        self.properties.bytes.clear();
        self.properties.singles.clear();
        self.properties.doubles.clear();
        self.corners.clear();
        self.face_count = 0;
        self.sizes.clear();
        self.textures.clear();
    }

    /// A vertex's position, in whichever precision the file has it.
    #[inline]
    pub fn position(&self, vertex: u32) -> DVec3 {
        match self.positions.get(vertex as usize) {
            Some(position) => position.as_dvec3(),
            None => self.precise_positions[vertex as usize],
        }
    }
}

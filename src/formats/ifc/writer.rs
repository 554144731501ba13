//! Writes the records of an [assembly](crate::formats::assembly).

use std::io::{self, BufWriter, Write};

use bytemuck::Pod;
use glam::{DAffine3, DVec3, Vec3};

use crate::formats::assembly::{NONE, SIGNATURE};

/// A shape's triangles of one colour.
pub(super) struct Surface {
    pub color: [f32; 4],
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub indices: Vec<u32>,
}

/// A shape that has been written, and where it stands.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub shape: u32,
    pub transform: DAffine3,
}

pub(super) struct Writer<'a> {
    out: BufWriter<&'a mut (dyn Write + Send)>,
    shape_count: u32,
    node_count: u32,
    reported: f32,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut (dyn Write + Send)) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        out.write_all(SIGNATURE)?;
        Ok(Self {
            out,
            shape_count: 0,
            node_count: 0,
            reported: 0.0,
        })
    }

    /// Returns its number.
    pub fn shape(&mut self, origin: DVec3, surfaces: &[Surface]) -> io::Result<u32> {
        self.value(b'S')?;
        self.value(origin)?;
        self.value(surfaces.len() as u32)?;
        for surface in surfaces {
            self.value(surface.color)?;
            self.list(&surface.positions)?;
            self.list(&surface.normals)?;
            self.list(&surface.indices)?;
        }
        self.shape_count += 1;
        Ok(self.shape_count - 1)
    }

    /// Returns its number.
    pub fn node(
        &mut self,
        parent: Option<u32>,
        placed: Option<Placed>,
        name: &str,
        properties: &str,
    ) -> io::Result<u32> {
        self.value(b'N')?;
        self.value([
            parent.unwrap_or(NONE),
            placed.map_or(NONE, |placed| placed.shape),
        ])?;
        self.value(
            placed
                .map_or(DAffine3::IDENTITY, |placed| placed.transform)
                .to_cols_array(),
        )?;
        self.list(name.as_bytes())?;
        self.list(properties.as_bytes())?;
        self.node_count += 1;
        Ok(self.node_count - 1)
    }

    pub fn progress(&mut self, done: f32) -> io::Result<()> {
        if done < self.reported + 0.002 {
            return Ok(());
        }
        self.reported = done;
        self.value(b'P')?;
        self.value(done)?;
        self.out.flush()
    }

    pub fn warning(&mut self, text: &str) -> io::Result<()> {
        self.value(b'W')?;
        self.list(text.as_bytes())
    }

    pub fn end(mut self) -> io::Result<()> {
        self.value(b'E')?;
        self.out.flush()
    }

    fn value(&mut self, value: impl Pod) -> io::Result<()> {
        self.out.write_all(bytemuck::bytes_of(&value))
    }

    fn list(&mut self, items: &[impl Pod]) -> io::Result<()> {
        self.value(u32::try_from(items.len()).map_err(io::Error::other)?)?;
        self.out.write_all(bytemuck::cast_slice(items))
    }
}

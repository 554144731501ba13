//! Gathers the blocks of a text STL into solids, and makes an object of each.

use std::ops::Range;

use glam::{DVec3, Vec3};

use super::repair_facets;
use super::scan::{Block, Item, ends_facet, scan, triangulate};
use crate::formats::blocks::{in_rounds, text_blocks};
use crate::formats::error::{Result, Within, ensure};
use crate::formats::geometry::{origin_for, usable_bounds};
use crate::formats::job::Job;
use crate::formats::memory::check_memory;
use crate::formats::parallel::{append_all, mapped};
use crate::formats::polygon::Triangulator;
use crate::formats::source::Span;
use crate::formats::text::Numbers;
use crate::formats::weld::{Welded, weld};
use crate::scene::{Mesh, Primitive, Scene};

pub(super) fn load(scene: &mut Scene, job: &Job, text: Span) -> Result<()> {
    let mut solids = Solids::default();
    let mut bytes_done = 0;
    in_rounds(
        text_blocks(text, ends_facet),
        |block| Ok(scan(&block?.read()?)),
        |round| {
            for block in round {
                bytes_done += block.byte_count;
                solids.take(scene, job, block)?;
                job.progress(0.0..0.9, bytes_done, text.len())?;
            }
            solids.open.as_mut().map_or(Ok(()), Solid::join_pieces)
        },
    )?;
    solids.finish(scene, job)
}

#[derive(Default)]
struct Solid {
    name: Option<String>,
    /// Three for each triangle.
    corners: Vec<DVec3>,
    /// The corners that follow those.
    pieces: Vec<Vec<DVec3>>,
}

impl Solid {
    fn join_pieces(&mut self) -> Result<()> {
        append_all(&mut self.corners, std::mem::take(&mut self.pieces).iter())
    }
}

#[derive(Default)]
struct Solids {
    open: Option<Solid>,
    /// How many have become objects.
    count: usize,
    line_count: usize,
    numbers: Numbers,
    triangulator: Triangulator,
}

impl Solids {
    fn take(&mut self, scene: &mut Scene, job: &Job, block: Block) -> Result<()> {
        for item in block.items {
            match item {
                Item::Solid { name, line } => {
                    let line = self.line_count + line;
                    ensure!(
                        self.open.is_none(),
                        "line {line}: a solid starts before the last one has ended"
                    );
                    self.open = Some(Solid {
                        name: (!name.is_empty()).then(|| job.name(&name).into_owned()),
                        ..Solid::default()
                    });
                }
                Item::Triangles(corners) => self.open.get_or_insert_default().pieces.push(corners),
                Item::LargePolygon(facet) => {
                    let mut corners = Vec::new();
                    triangulate(&mut self.triangulator, &facet, &mut corners)?;
                    self.open.get_or_insert_default().pieces.push(corners);
                }
                Item::EndSolid => self.close(scene, job)?,
            }
        }
        self.line_count += block.line_count;
        self.numbers.append(block.numbers);
        block
            .fault
            .map_or(Ok(()), Err)
            .within(|| format!("line {}", self.line_count))
    }

    /// Adds the open solid to the scene, unless it is empty.
    fn close(&mut self, scene: &mut Scene, job: &Job) -> Result<()> {
        let mut solid = self.open.take().unwrap_or_default();
        solid.join_pieces()?;
        let Solid { name, corners, .. } = solid;
        if corners.is_empty() {
            return Ok(());
        }
        let origin = origin_for(usable_bounds(&corners, |&corner| corner));
        let bits = |&corner: &DVec3| (corner - origin).as_vec3().to_array().map(f32::to_bits);
        let read = |run: Range<usize>| Ok(corners[run].iter().map(bits).collect());
        let Welded { keys, indices } = weld(corners.len(), read, |_| Ok(()))?;
        drop(corners);
        check_memory(keys.len() * size_of::<Vec3>())?;
        let positions = mapped(&keys, |bits| Vec3::from(bits.map(f32::from_bits)));
        drop(keys);

        let material = job.plain_material(scene, false)?;
        let mut primitive = Primitive::triangles(positions, indices).with_material(material);
        repair_facets(&mut primitive, job, |triangle| {
            format!("solid {}, triangle {triangle}", self.count)
        });
        self.count += 1;
        let mesh = Mesh {
            origin,
            ..primitive.into()
        };
        job.add_object(scene, name.as_deref(), mesh)
    }

    fn finish(mut self, scene: &mut Scene, job: &Job) -> Result<()> {
        if self.open.is_some() {
            let line = self.line_count;
            job.warn(format_args!(
                "line {line}: there is no endsolid, so the file may be cut short"
            ));
            self.close(scene, job)?;
        }
        ensure!(self.count > 0, "it has no triangles");
        let warnings = [self.numbers.warning(), self.triangulator.warning()];
        for warning in warnings.into_iter().flatten() {
            job.warn(warning);
        }
        Ok(())
    }
}

//! Cuts a PLY file's faces into triangles, and sorts them by texture.

use std::collections::BTreeMap;
use std::mem::take;
use std::ops::Range;

use glam::Vec2;
use rayon::prelude::*;

use super::elements::Model;
use crate::formats::blocks::{in_rounds, runs};
use crate::formats::error::Result;
use crate::formats::job::Job;
use crate::formats::memory::push;
use crate::formats::parallel::{GRAIN, append_all, first_where};
use crate::formats::polygon::Triangulator;

/// The triangles of one texture.
#[derive(Default)]
pub(super) struct Part {
    /// Into the file's vertices.
    pub indices: Vec<u32>,
    /// For each corner, if the faces have their own.
    pub uvs: Vec<Vec2>,
    /// Each triangle's face; empty if the part is the file's faces, one for one.
    pub faces: Vec<u32>,
    /// Each triangle's number in the file; empty if they count up from 0.
    pub numbers: Vec<u32>,
}

/// By texture.
pub(super) type Parts = BTreeMap<usize, Part>;

/// A run of faces.
struct Block {
    faces: Range<usize>,
    first_corner: usize,
    /// `None` until they are cut.
    parts: Option<Parts>,
}

pub(super) fn triangulate(job: &Job, model: &mut Model, texture_count: usize) -> Result<Parts> {
    let is_split = texture_count > 1 && !model.faces.textures.is_empty();
    if model.faces.face_count > 0 && model.faces.sizes.is_empty() && !is_split {
        let part = Part {
            indices: take(&mut model.faces.corners),
            uvs: take(&mut model.faces.uvs),
            ..Part::default()
        };
        return Ok(Parts::from([(0, part)]));
    }
    let cutter = Cutter {
        model,
        last_texture: is_split.then_some(texture_count),
    };
    let parts = cutter.cut_all(job)?;
    model.faces.corners = Vec::new();
    model.faces.sizes = Vec::new();
    model.faces.uvs = Vec::new();
    Ok(parts)
}

struct Cutter<'a> {
    model: &'a Model,
    /// Set if the faces are sorted by texture. It stands for every number that the file has no texture for.
    last_texture: Option<usize>,
}

impl Cutter<'_> {
    fn size(&self, face: usize) -> usize {
        self.model
            .faces
            .sizes
            .get(face)
            .map_or(3, |&size| size as usize)
    }

    fn blocks(&self) -> Vec<Block> {
        let runs: Vec<_> = runs(self.model.faces.face_count, GRAIN).collect();
        let corners_in = |run: &Range<usize>| run.clone().map(|face| self.size(face)).sum();
        let corner_counts: Vec<usize> = runs.par_iter().map(corners_in).collect();
        let (mut blocks, mut first_corner) = (Vec::new(), 0);
        for (faces, corners) in runs.into_iter().zip(corner_counts) {
            blocks.push(Block {
                faces,
                first_corner,
                parts: None,
            });
            first_corner += corners;
        }
        blocks
    }

    fn cut_all(&self, job: &Job) -> Result<Parts> {
        let faces = &self.model.faces;
        let (mut parts, mut triangle_count) = (Parts::new(), 0);
        let mut triangulator = Triangulator::default();
        let cut_if_small = |mut block: Block| {
            if !block
                .faces
                .clone()
                .any(|face| Triangulator::is_large(self.size(face)))
            {
                block.parts = Some(self.cut(&block, &mut Triangulator::default(), |_| Ok(()))?);
            }
            Ok(block)
        };
        let progress = |face| job.progress(0.8..0.95, face, faces.face_count);
        in_rounds(self.blocks().into_iter(), cut_if_small, |round| {
            let mut pieces = BTreeMap::<usize, Vec<Part>>::new();
            for mut block in round {
                progress(block.faces.start)?;
                let cut = match block.parts.take() {
                    Some(cut) => cut,
                    None => self.cut(&block, &mut triangulator, progress)?,
                };
                let first_triangle = triangle_count as u32;
                for (texture, mut piece) in cut {
                    triangle_count += piece.faces.len();
                    for number in &mut piece.numbers {
                        *number = number.wrapping_add(first_triangle);
                    }
                    pieces.entry(texture).or_default().push(piece);
                }
            }
            for (texture, pieces) in pieces {
                parts.entry(texture).or_default().append(&pieces)?;
            }
            Ok(())
        })?;
        if let Some(face) = first_where(&faces.sizes, |&size| size < 3) {
            job.warn(format_args!(
                "face {face} has fewer than 3 corners; such faces are left out"
            ));
        }
        if let Some(warning) = triangulator.warning() {
            job.warn(warning);
        }
        Ok(parts)
    }

    /// The triangles of a block, numbered from 0. `progress` hears of each face.
    fn cut(
        &self,
        block: &Block,
        triangulator: &mut Triangulator,
        progress: impl Fn(usize) -> Result<()>,
    ) -> Result<Parts> {
        let Model {
            vertices, faces, ..
        } = self.model;
        let (mut parts, mut start, mut number) = (Parts::new(), block.first_corner, 0);
        for face in block.faces.clone() {
            progress(face)?;
            let corners = &faces.corners[start..][..self.size(face)];
            let points = corners.iter().map(|&vertex| vertices.position(vertex));
            let texture = self
                .last_texture
                .map_or(0, |last| last.min(faces.textures[face] as usize));
            for triangle in triangulator.triangulate(points).chunks(3) {
                let part = parts.entry(texture).or_default();
                for &corner in triangle {
                    push(&mut part.indices, corners[corner as usize])?;
                    if let Some(&uv) = faces.uvs.get(start + corner as usize) {
                        push(&mut part.uvs, uv)?;
                    }
                }
                push(&mut part.faces, face as u32)?;
                if self.last_texture.is_some() {
                    push(&mut part.numbers, number)?;
                }
                number += 1;
            }
            start += corners.len();
        }
        Ok(parts)
    }
}

impl Part {
    fn append(&mut self, pieces: &[Self]) -> Result<()> {
        append_all(&mut self.indices, pieces.iter().map(|piece| &piece.indices))?;
        append_all(&mut self.uvs, pieces.iter().map(|piece| &piece.uvs))?;
        append_all(&mut self.faces, pieces.iter().map(|piece| &piece.faces))?;
        append_all(&mut self.numbers, pieces.iter().map(|piece| &piece.numbers))
    }
}

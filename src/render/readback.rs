//! Brings the main pass's hits and masks, and finished images, back to the CPU.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::records::{HitRecord, ReadConstants};
use super::shaders::Shader;
use super::targets::pixel_groups;
use super::{Highlights, Renderer, Result, Stage};
use crate::gpu::{Buffer, Commands, Image, Place};
use crate::query::{Filter, Rect};

const IDS: u32 = 0;
const MASKS: u32 = 1;
const HITS: u32 = 2;

/// Values that the GPU writes into host memory. Read them only once the submission has finished, and retire them
/// to the renderer if they go before that.
pub(crate) struct Readback<T> {
    buffer: Buffer,
    count: usize,
    _values: PhantomData<T>,
}

impl<T: Pod> Readback<T> {
    pub(super) fn new(commands: &Commands, count: usize) -> Result<Self> {
        let buffer = Buffer::new(
            commands.device(),
            "results",
            (count * size_of::<T>()) as u64,
            Place::Host,
        )?;
        Ok(Self {
            buffer,
            count,
            _values: PhantomData,
        })
    }

    pub(super) fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    pub fn address(&self) -> u64 {
        self.buffer.address
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn values(&self) -> &[T] {
        self.buffer.read(self.count)
    }
}

/// How much of the main pass a query draws, if the last frame's will not do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    /// Only the query's pixels.
    Area,
    /// The whole image, so that later queries need no draw.
    Image,
    /// The whole image, without culling: the baseline.
    Unculled,
}

impl Renderer {
    /// Begins a query that reads the main pass within `area`.
    pub(super) fn begin_on_visibility(
        &mut self,
        stage: Stage,
        filter: &Filter,
        area: Rect,
        extent: Extent,
    ) -> Result<Commands> {
        let (commands, targets) = self.begin_with_targets(stage.view.size(), None)?;
        let frame_culling = self.frame_culling;
        if extent == Extent::Unculled {
            (self.frame_culling, self.contents.visibility) = (false, None);
        }
        let drawn = self.ensure_visibility(
            &commands,
            &targets,
            stage,
            filter,
            if extent == Extent::Area {
                area
            } else {
                stage.view.rect()
            },
        );
        self.frame_culling = frame_culling;
        drawn.map(|()| commands)
    }

    /// Submits a read of the hits in some areas of the image, each row by row.
    pub fn read_hits(
        &mut self,
        stage: Stage,
        filter: &Filter,
        areas: &[Rect],
        extent: Extent,
    ) -> Result<Readback<HitRecord>> {
        self.read(stage, filter, areas, extent, HITS)
    }

    /// Submits a read of every pixel's ID.
    pub fn read_ids(&mut self, stage: Stage) -> Result<Readback<u32>> {
        self.read(
            stage,
            &Filter::default(),
            &[stage.view.rect()],
            Extent::Image,
            IDS,
        )
    }

    /// Submits a read of every pixel's ID, then the bits of its depth and its normal.
    pub fn read_masks(&mut self, stage: Stage) -> Result<Readback<[u32; 5]>> {
        self.read(
            stage,
            &Filter::default(),
            &[stage.view.rect()],
            Extent::Image,
            MASKS,
        )
    }

    fn read<T: Pod>(
        &mut self,
        stage: Stage,
        filter: &Filter,
        areas: &[Rect],
        extent: Extent,
        detail: u32,
    ) -> Result<Readback<T>> {
        let all = areas
            .iter()
            .copied()
            .reduce(Rect::union)
            .unwrap_or(stage.view.rect());
        let commands = self.begin_on_visibility(stage, filter, all, extent)?;
        let readback = Readback::new(&commands, areas.iter().map(|area| area.pixel_count()).sum())?;
        let (pipeline, mut words) = (self.shaders.get(Shader::ReadHits)?, readback.address());
        for area in areas {
            let (corner, size) = ([area.min().x, area.min().y], [area.width(), area.height()]);
            commands.compute(
                &pipeline,
                &ReadConstants {
                    corner,
                    size,
                    words,
                    detail,
                    unused: 0,
                },
                pixel_groups(size),
            );
            words += (area.pixel_count() * size_of::<T>()) as u64;
        }
        self.submit_for_host(commands)?;
        Ok(readback)
    }

    /// Submits a frame, and a read of its picture.
    pub fn read_picture(
        &mut self,
        stage: Stage,
        highlights: &Highlights,
    ) -> Result<Readback<[u8; 4]>> {
        let (commands, targets) = self.record_frame(stage, highlights)?;
        self.read_image(commands, &targets.picture, stage.view.rect())
    }

    /// Submits the pick pass with its debug attachment, and a read of that.
    pub fn read_debug_ids(&mut self, stage: Stage) -> Result<Readback<u32>> {
        let (commands, targets) = self.begin_with_targets(stage.view.size(), Some(true))?;
        self.draw_debug_ids(&commands, &targets, stage)?;
        self.read_image(
            commands,
            &targets.debug.as_ref().expect("it was asked for").0,
            stage.view.rect(),
        )
    }

    fn read_image<T: Pod>(
        &mut self,
        commands: Commands,
        image: &Image,
        area: Rect,
    ) -> Result<Readback<T>> {
        let readback = Readback::new(&commands, area.pixel_count())?;
        commands.read_image(image, area, &readback.buffer, 0);
        self.submit_for_host(commands)?;
        Ok(readback)
    }

    pub(super) fn submit_for_host(&mut self, commands: Commands) -> Result<()> {
        commands.barrier_to_host();
        self.queue.submit(commands)?;
        Ok(())
    }
}

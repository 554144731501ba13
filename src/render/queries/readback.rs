//! Brings what the visibility buffer shows, and finished images, back to the CPU.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use crate::gpu::{Buffer, Image, MemoryLocation};
use crate::query::{Pixel, Rect};
use crate::render::Result;
use crate::render::abi::{self, HitRecord, ReadConstants, area_record};
use crate::render::encoder::Encoder;
use crate::render::pipelines::{Shader, module};
use crate::render::view::workgroups;

static READ: Shader = Shader::compute(
    module!("read_hits.comp"),
    abi::POSE_FEATURES | abi::FEATURE_SECTIONS,
);

/// Values that the GPU writes into host memory. They mean something only once the submission has finished.
pub(crate) struct Readback<T> {
    buffer: Buffer,
    count: usize,
    _values: PhantomData<T>,
}

impl<T: Pod> Readback<T> {
    pub(super) fn new(encoder: &Encoder, count: usize) -> Result<Self> {
        let bytes = (count * size_of::<T>()) as u64;
        let buffer = Buffer::new(encoder.device(), "results", bytes, MemoryLocation::Host)?;
        Ok(Self {
            buffer,
            count,
            _values: PhantomData,
        })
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

/// How much of the visibility buffer a query draws, if the last frame's will not do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    /// Only the query's pixels.
    Area,
    /// The whole image, so that later queries need no draw.
    Image,
    /// The whole image, without culling: the baseline.
    Unculled,
}

/// All that the rule decides at a pixel. It is zeros where nothing shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SurfaceKey {
    pub id: u32,
    pub element_index: u32,
    pub depth: u32,
}

/// The element that a pixel shows. It is zeros where no object is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ShownElement {
    pub id: u32,
    pub element_index: u32,
    /// Its index in the scene.
    pub mesh: u32,
}

impl Detail for ShownElement {
    const DETAIL: u32 = abi::READ_ELEMENTS;
}

/// What can be read for a pixel.
pub(crate) trait Detail: Pod {
    const DETAIL: u32;
}

/// The ID.
impl Detail for u32 {
    const DETAIL: u32 = abi::READ_IDS;
}

impl Detail for HitRecord {
    const DETAIL: u32 = abi::READ_HITS;
}

impl Detail for SurfaceKey {
    const DETAIL: u32 = abi::READ_SURFACES;
}

/// Submits the encoder, with a read of some areas of the bound visibility buffer, each row by row.
pub(in crate::render) fn read_pixels<T: Detail>(
    mut encoder: Encoder,
    areas: &[Rect],
) -> Result<Readback<T>> {
    let mut constants = ReadConstants {
        detail: T::DETAIL,
        ..ReadConstants::default()
    };
    let (count, workgroups) = match *areas {
        [area] => {
            constants.area = area_record(area);
            (area.pixel_count(), workgroups(area, [8, 8], 1))
        }
        _ => {
            let pack = |pixel: Pixel| (pixel.x | pixel.y << 16) as u32;
            let list: Vec<u32> = areas
                .iter()
                .flat_map(|area| area.pixels())
                .map(pack)
                .collect();
            constants.pixels = encoder.transient(&list)?;
            constants.pixel_count = list.len() as u32;
            let workgroups = constants.pixel_count.div_ceil(64);
            (
                list.len(),
                [workgroups.min(4096), workgroups.div_ceil(4096), 1],
            )
        }
    };
    let readback = Readback::new(&encoder, count)?;
    constants.words = readback.address();
    encoder.dispatch(&READ, &constants, workgroups)?;
    encoder.submit_for_host()?;
    Ok(readback)
}

/// Submits the encoder, with a read of a whole image.
pub(in crate::render) fn read_image<T: Pod>(
    encoder: Encoder,
    image: &Image,
    area: Rect,
) -> Result<Readback<T>> {
    let readback = Readback::new(&encoder, area.pixel_count())?;
    encoder
        .commands
        .read_image(image, area, &readback.buffer, 0);
    encoder.submit_for_host()?;
    Ok(readback)
}

//! Draws a list of cluster instances that a compute shader has filled.

use std::mem::offset_of;
use std::sync::Arc;

use ash::vk;

use crate::gpu::{Buffer, MemoryLocation};
use crate::query::Rect;
use crate::render::Result;
use crate::render::abi::{self, ListsRecord, RasterConstants, WorkRecord, area_record};
use crate::render::encoder::{Encoder, Step};
use crate::render::pipelines::{Graphics, Shader, module};

const TARGET_FEATURES: u32 = abi::FEATURE_TO_LAYERS
    | abi::FEATURE_TO_SILHOUETTES
    | abi::FEATURE_TO_COUNTS
    | abi::FEATURE_COUNTERS;
static SMALL: Shader = Shader::compute(
    module!("small.comp", atomic64),
    abi::POSE_FEATURES | abi::FEATURE_SECTIONS | TARGET_FEATURES,
);
static LARGE_IN_COMPUTE: Shader = Shader::compute(
    module!("large.comp", atomic64),
    abi::COVERAGE_FEATURES | TARGET_FEATURES,
);
static TILES: Shader = Shader::compute(
    module!("tiles.comp", atomic64),
    abi::COVERAGE_FEATURES | TARGET_FEATURES,
);
static LARGE_IN_HARDWARE: Shader = Shader::graphics(
    Graphics {
        vertex: module!("large.vert"),
        topology: vk::PrimitiveTopology::TRIANGLE_LIST,
        attachments: None,
    },
    module!("large.frag", atomic64),
    abi::COVERAGE_FEATURES | TARGET_FEATURES,
);

/// A dispatch has at most 65,535 workgroups, and one of `small.comp` takes at most 32 clusters.
const MOST_CLUSTERS: u64 = 65_535 * 32;
const ENTRY_BYTES: u64 = 16;
/// Enough for one cluster of long slivers to keep much of a GPU busy.
const MOST_SHARES: u32 = 128;

/// A tile has 1,024 pixels, so this is 128 layers at 1920x1080.
const MOST_TILES: u32 = 1 << 18;
const TILE_ENTRY_BYTES: u64 = 8;

/// Work records are taken in turn, so that they need zeroing only once all are used.
const WORK_RECORDS: u64 = 1024;

struct Lists {
    clusters: Buffer,
    large: Buffer,
    tiles: Buffer,
    work: Arc<Buffer>,
    capacity: u32,
    next_work: u64,
}

/// An empty list of clusters, for a shader to fill and [`Rasterizer::steps`] to draw.
pub(in crate::render) struct Work {
    pub lists: ListsRecord,
    /// If the shader asks for more entries, none is drawn.
    pub capacity: u32,
    /// Whether the depth pyramid holds this frame, so that hidden blocks of pixels can be skipped.
    pub has_pyramid: bool,
    offset: u64,
}

pub(in crate::render) struct Rasterizer {
    /// Whether large elements go through the hardware rasteriser.
    in_hardware: bool,
    lists: Option<Lists>,
}

impl Rasterizer {
    pub fn new(in_hardware: bool) -> Self {
        Self {
            in_hardware,
            lists: None,
        }
    }

    /// Makes room for this many cluster instances, up to a fixed limit. Returns how many there is room for.
    pub fn reserve(&mut self, encoder: &Encoder, clusters: u64) -> Result<u32> {
        let wanted = clusters.clamp(abi::MOST_CLUSTERS_IN_SILHOUETTES.into(), MOST_CLUSTERS);
        let kept = self
            .lists
            .as_ref()
            .map_or(0, |lists| u64::from(lists.capacity));
        if wanted <= kept {
            return Ok(kept as u32);
        }
        let capacity = wanted.max(kept * 3 / 2).min(MOST_CLUSTERS);
        let buffer = |bytes| {
            Buffer::new(
                encoder.device(),
                "the rasteriser's lists",
                bytes,
                MemoryLocation::Device,
            )
        };
        self.lists = Some(Lists {
            clusters: buffer(capacity * ENTRY_BYTES)?,
            large: buffer((capacity + u64::from(abi::SPARE_LARGE_ENTRIES)) * ENTRY_BYTES)?,
            tiles: buffer(u64::from(MOST_TILES) * TILE_ENTRY_BYTES)?,
            work: Arc::new(buffer(WORK_RECORDS * size_of::<WorkRecord>() as u64)?),
            capacity: capacity as u32,
            next_work: WORK_RECORDS,
        });
        Ok(capacity as u32)
    }

    /// Comes after [`reserve`](Self::reserve), and between two passes.
    pub fn begin_work(&mut self, encoder: &Encoder) -> Work {
        let lists = self.lists.as_mut().expect("they were reserved");
        if lists.next_work == WORK_RECORDS {
            encoder.commands.fill(&lists.work, 0);
            encoder.commands.barrier();
            lists.next_work = 0;
        }
        let offset = lists.next_work * size_of::<WorkRecord>() as u64;
        lists.next_work += 1;
        let record = ListsRecord {
            work: lists.work.address + offset,
            clusters: lists.clusters.address,
            large: lists.large.address,
        };
        Work {
            lists: record,
            capacity: lists.capacity,
            has_pyramid: false,
            offset,
        }
    }

    /// The steps that draw into `area` of images of this size.
    pub fn steps(&self, work: &Work, size: [u32; 2], area: Rect, round: u32) -> Vec<Step> {
        let lists = self.lists.as_ref().expect("they were reserved");
        let at = |field: usize| (lists.work.clone(), work.offset + field as u64);
        let constants = RasterConstants {
            area: area_record(area),
            lists: work.lists,
            capacity: work.capacity,
            round,
            most_shares: if self.in_hardware { 1 } else { MOST_SHARES },
            has_pyramid: work.has_pyramid.into(),
            tiles: lists.tiles.address,
            // Even 64 views of a small image need fewer tiles than one has pixels, unless they have 16 layers each.
            tile_capacity: MOST_TILES.min(size[0] * size[1]),
            unused: 0,
        };
        let dispatch = |name, shader: &'static Shader, field| {
            let (arguments, offset) = at(field);
            Step::new(name, move |encoder| {
                encoder.dispatch_indirect(shader, &constants, &arguments, offset)
            })
        };
        let small = dispatch(
            c"small elements",
            &SMALL,
            offset_of!(WorkRecord, small_dispatch),
        );
        if !self.in_hardware {
            let large = dispatch(
                c"large elements",
                &LARGE_IN_COMPUTE,
                offset_of!(WorkRecord, large_dispatch),
            );
            let tiles = dispatch(c"tiles", &TILES, offset_of!(WorkRecord, tile_dispatch));
            return vec![small, large, tiles];
        }
        let (arguments, offset) = at(offset_of!(WorkRecord, large_draw));
        let large = Step::new(c"large elements", move |encoder| {
            encoder.bind_graphics(&LARGE_IN_HARDWARE)?;
            let commands = &encoder.commands;
            commands.push(0, &constants);
            commands.pass(size, area, || commands.draw_indirect(&arguments, offset));
            Ok(())
        });
        vec![small, large]
    }
}

//! Highlights without the CPU.
//!
//! The selection is a bit for each slot, in device memory. A frame starts from the selection that the CPU knows,
//! and replays on it the clicks that the CPU has not seen yet, reading each straight from the pick buffer.
//! The hover comes from there too. Highlighted objects are then drawn as silhouettes, to show their hidden parts.

use super::element_highlights::{self, ElementHighlights, ElementTable, Mark, fold_mode};
use crate::gpu::{Buffer, MemoryLocation};
use crate::pick::Ticket;
use crate::query::{ObjectId, Rect, SelectMode};
use crate::render::abi::{self, HighlightConstants, HighlightsRecord, ListHighlightedConstants};
use crate::render::encoder::{Encoder, Step};
use crate::render::pipelines::{Shader, module};
use crate::render::view::{Targets, workgroups};
use crate::render::visibility::Rasterizer;
use crate::render::{FrameInputs, Result};
use crate::scene::Scene;

static FOLD: Shader = Shader::compute(module!("highlight.comp"), 0);
static LIST: Shader = Shader::compute(module!("list_highlighted.comp"), 0);
static MARK_OUTLINES: Shader =
    Shader::compute(module!("mark_outlines.comp"), abi::FEATURE_SECTIONS);

/// Where a frame finds some objects.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Known(&'a [ObjectId]),
    /// A nearest pick that may still be running.
    Pick(Ticket),
    /// A region's result that may still be running: the buffer's address, and how many words it has.
    Bits(u64, u32),
}

pub(crate) struct Highlights<'a> {
    pub selected: &'a [ObjectId],
    /// Changes on top of `selected`, in order.
    pub edits: Vec<(SelectMode, Source<'a>)>,
    pub hovered: Source<'a>,
    pub elements: ElementHighlights<'a>,
    /// They change whenever the selection or its edits do, and whenever the hover does.
    pub revisions: [u64; 2],
}

impl Highlights<'_> {
    fn may_show(&self) -> bool {
        !self.selected.is_empty()
            || !self.edits.is_empty()
            || self.elements.may_show()
            || !matches!(self.hovered, Source::Known([]))
    }
}

struct Buffers {
    selection: Buffer,
    hovered: Buffer,
    tiles: Buffer,
    marks: Buffer,
    /// The revision that `selection` holds.
    revision: Option<u64>,
}

impl Buffers {
    fn record(&self) -> HighlightsRecord {
        HighlightsRecord {
            selection: self.selection.address,
            hovered: self.hovered.address,
            tiles: self.tiles.address,
            marks: self.marks.address,
            elements: 0,
        }
    }
}

#[derive(Default)]
pub(in crate::render) struct HighlightPass {
    buffers: Option<Buffers>,
    elements: ElementTable,
}

fn selection_words(scene: &Scene) -> u32 {
    scene.objects.entries.len().div_ceil(32).max(1) as u32
}

impl HighlightPass {
    /// Brings the selection's bits and the hover up to date, and empties the outlines' buffers. A barrier must follow.
    /// Returns `None` if nothing can be highlighted.
    pub fn read_picks(
        &mut self,
        encoder: &mut Encoder,
        targets: &Targets,
        inputs: FrameInputs,
        highlights: &Highlights,
    ) -> Result<Option<HighlightsRecord>> {
        if !highlights.may_show() {
            return Ok(None);
        }
        let elements = match highlights.elements.may_show() {
            true => self
                .elements
                .update(encoder, inputs.scene, &highlights.elements)?,
            false => 0,
        };
        let buffers = self.reserve(encoder, inputs)?;
        encoder.commands.fill(&targets.silhouettes, 0);
        encoder.commands.fill(&buffers.tiles, 0);
        fold_all(encoder, buffers, inputs.scene, highlights)?;
        if elements != 0 {
            mark_elements(encoder, buffers, inputs.scene, &highlights.elements)?;
        }
        Ok(Some(HighlightsRecord {
            elements,
            ..buffers.record()
        }))
    }

    fn reserve(&mut self, encoder: &Encoder, inputs: FrameInputs) -> Result<&mut Buffers> {
        let tiles: u32 = inputs
            .view
            .size()
            .iter()
            .map(|side| side.div_ceil(abi::OUTLINE_TILE))
            .product();
        let [width, height] = inputs.view.size();
        let runs = width.div_ceil(abi::MARK_RUN) * height;
        let [selection_bytes, tile_bytes, mark_bytes] =
            [selection_words(inputs.scene), 1 + tiles, runs].map(|words| u64::from(words) * 4);
        let fits = |kept: &Buffers| {
            kept.selection.bytes >= selection_bytes
                && kept.tiles.bytes >= tile_bytes
                && kept.marks.bytes >= mark_bytes
        };
        let buffer = |bytes: u64| {
            Buffer::new(
                encoder.device(),
                "highlights",
                bytes.next_power_of_two(),
                MemoryLocation::Device,
            )
        };
        let buffers = match self.buffers.take().filter(fits) {
            Some(kept) => kept,
            None => Buffers {
                selection: buffer(selection_bytes)?,
                hovered: buffer(4 * (1 + 3 * u64::from(abi::ELEMENT_MARKS)))?,
                tiles: buffer(tile_bytes)?,
                marks: buffer(mark_bytes)?,
                revision: None,
            },
        };
        Ok(self.buffers.insert(buffers))
    }
}

/// Has the silhouettes drawn beside the passes that follow. They need nothing of the frame.
pub(in crate::render) fn queue_silhouettes(
    encoder: &mut Encoder,
    rasterizer: &mut Rasterizer,
    inputs: FrameInputs,
    record: HighlightsRecord,
) -> Result<()> {
    rasterizer.reserve(encoder, 0)?;
    let mut work = rasterizer.begin_work(encoder);
    work.capacity = abi::MOST_CLUSTERS_IN_SILHOUETTES;
    let word_count = selection_words(inputs.scene);
    let constants = ListHighlightedConstants {
        highlights: record,
        lists: work.lists,
        word_count,
        unused: 0,
    };
    let list = Step::new(c"highlights", move |encoder| {
        encoder.dispatch(&LIST, &constants, [word_count.div_ceil(128), 1, 1])
    });
    let view = inputs.view;
    let draw = rasterizer.steps(&work, view.size(), view.rect(), abi::ROUND_DEPTH);
    encoder.with_features(abi::FEATURE_TO_SILHOUETTES, |encoder| {
        encoder.queue_side_steps([list].into_iter().chain(draw));
    });
    Ok(())
}

/// Marks each pixel, and the tiles where an outline passes. The visibility buffer must be complete.
pub(in crate::render) fn mark_outlines(
    encoder: &mut Encoder,
    image: Rect,
    record: HighlightsRecord,
) -> Result<()> {
    encoder.finish_side_steps(c"highlights")?;
    encoder.pass(c"highlights", |encoder| {
        encoder.dispatch(
            &MARK_OUTLINES,
            &record,
            workgroups(image, [8 * abi::MARK_RUN, 8], 1),
        )
    })
}

/// Reads the pick buffer, and brings the selection's bits and the hover up to date.
fn fold_all(
    encoder: &mut Encoder,
    buffers: &mut Buffers,
    scene: &Scene,
    highlights: &Highlights,
) -> Result<()> {
    encoder.bind_pick_buffer();
    let [revision, _] = highlights.revisions;
    let target = HighlightConstants {
        highlights: buffers.record(),
        ..HighlightConstants::default()
    };
    if buffers.revision.replace(revision) != Some(revision) {
        // Every word, so that objects added later find their bits clear.
        let word_count = (buffers.selection.bytes / 4) as u32;
        let known = (SelectMode::Replace, Source::Known(highlights.selected));
        for &(mode, source) in [known].iter().chain(&highlights.edits) {
            let mode = fold_mode(mode);
            fold(
                encoder,
                scene,
                source,
                HighlightConstants {
                    mode,
                    word_count,
                    ..target
                },
            )?;
            encoder.commands.barrier();
        }
    }
    fold(
        encoder,
        scene,
        highlights.hovered,
        HighlightConstants {
            mode: abi::FOLD_HOVER,
            word_count: 1,
            ..target
        },
    )
}

/// Writes the marks on elements. The words that a pick will fill are left to a shader.
fn mark_elements(
    encoder: &mut Encoder,
    buffers: &Buffers,
    scene: &Scene,
    highlights: &ElementHighlights,
) -> Result<()> {
    for (number, mark) in (0..).zip(element_highlights::marks(scene, highlights)) {
        let offset = u64::from(4 * (1 + 3 * number));
        match mark {
            Mark::Known(words) => {
                encoder
                    .commands
                    .update(&buffers.hovered, offset, bytemuck::bytes_of(&words))
            }
            Mark::Pick(mode, ticket) => {
                encoder
                    .commands
                    .update(&buffers.hovered, offset, bytemuck::bytes_of(&mode));
                let target = HighlightConstants {
                    highlights: buffers.record(),
                    mode: abi::FOLD_ELEMENT,
                    word_count: 1,
                    mark: number,
                    ..HighlightConstants::default()
                };
                fold(encoder, scene, Source::Pick(ticket), target)?;
            }
        }
    }
    Ok(())
}

fn fold(
    encoder: &mut Encoder,
    scene: &Scene,
    source: Source,
    target: HighlightConstants,
) -> Result<()> {
    let slot_of = |id: &ObjectId| scene.objects.slot(*id);
    let (source, value, bits) = match source {
        Source::Pick(ticket) => match encoder.record_index_of(ticket) {
            Some(record_index) => (abi::FROM_PICK, record_index, 0),
            None => (abi::FROM_SLOT, 0, 0),
        },
        Source::Bits(address, words) => (abi::FROM_BITS, words, address),
        Source::Known(ids @ ([] | [_])) => (
            abi::FROM_SLOT,
            ids.first().and_then(slot_of).map_or(0, |slot| slot + 1),
            0,
        ),
        Source::Known(ids) => {
            let mut bits = vec![0_u32; selection_words(scene) as usize];
            for slot in ids.iter().filter_map(slot_of) {
                bits[slot as usize / 32] |= 1 << (slot % 32);
            }
            (abi::FROM_BITS, bits.len() as u32, encoder.transient(&bits)?)
        }
    };
    let constants = HighlightConstants {
        source,
        value,
        bits,
        ..target
    };
    encoder.dispatch(&FOLD, &constants, [target.word_count.div_ceil(128), 1, 1])
}

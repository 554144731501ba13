//! Highlights without the CPU.
//!
//! The selection is a bit for each slot, in device memory. A frame starts from the selection that the CPU knows,
//! and replays on it the clicks that the CPU has not seen yet, reading each straight from the pick buffer.
//! The hover comes from there too. Highlighted objects are then drawn as silhouettes, for their outlines.

use std::sync::Arc;

use ash::vk;

use super::records::{DrawConstants, FRAGMENT_CONSTANTS, FrameRecord, HighlightConstants, draw};
use super::shaders::Shader;
use super::sieve::Surfaces;
use super::targets::Targets;
use super::{Renderer, Result, Stage, uniforms};
use crate::gpu::{Attachments, Buffer, Clear, Commands, Place};
use crate::pick::Ticket;
use crate::query::{ObjectId, Rect, SelectMode};

const TILE_SIZE: u32 = 16;
/// The words of `Highlights` before its tiles.
const HEADER_WORDS: u32 = 6;

const HOVER: u32 = 4;
const FROM_PICK: u32 = 0;
const FROM_SLOT: u32 = 1;
const FROM_BITS: u32 = 2;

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
    /// They change whenever the selection or its edits do, and whenever the hover does.
    pub revisions: [u64; 2],
}

impl Highlights<'_> {
    pub(super) fn may_select(&self) -> bool {
        !self.selected.is_empty() || !self.edits.is_empty()
    }

    pub(super) fn may_show(&self) -> bool {
        self.may_select() || !matches!(self.hovered, Source::Known([]))
    }
}

#[derive(Default)]
pub(super) struct HighlightPass {
    selection: Option<Arc<Buffer>>,
    /// The shaders' `Highlights`.
    state: Option<Arc<Buffer>>,
    /// The revision that `selection` holds.
    revision: Option<u64>,
    /// Whether the silhouettes are zero outside the marked tiles, so that wiping those clears them.
    silhouettes_follow_tiles: bool,
}

impl HighlightPass {
    pub fn forget_silhouettes(&mut self) {
        self.silhouettes_follow_tiles = false;
    }

    pub fn selection_address(&self) -> u64 {
        self.selection.as_ref().map_or(0, |buffer| buffer.address)
    }

    pub fn state_address(&self) -> u64 {
        self.state.as_ref().map_or(0, |buffer| buffer.address)
    }
}

fn selection_words(stage: Stage) -> u32 {
    stage.scene.objects.entries.len().div_ceil(32).max(1) as u32
}

fn tile_count(stage: Stage) -> u32 {
    stage
        .view
        .size()
        .iter()
        .map(|side| side.div_ceil(TILE_SIZE))
        .product()
}

impl Renderer {
    /// Makes the buffers large enough. It comes before the uniforms, which hold the selection's address.
    pub(super) fn reserve_highlights(&mut self, stage: Stage) -> Result<()> {
        let pass = &mut self.highlight;
        for (buffer, words) in [
            (&mut pass.selection, selection_words(stage)),
            (&mut pass.state, HEADER_WORDS + tile_count(stage)),
        ] {
            let bytes = u64::from(words) * 4;
            self.queue.renew(
                buffer,
                |buffer| buffer.bytes >= bytes,
                || {
                    (pass.revision, pass.silhouettes_follow_tiles) = (None, false);
                    Buffer::new(
                        &self.device,
                        "highlights",
                        bytes.next_power_of_two(),
                        Place::Device,
                    )
                },
            )?;
        }
        Ok(())
    }

    /// Reads the pick buffer, and brings the selection's bits and the hover up to date. The caller adds the barrier.
    pub(super) fn fold_highlights(
        &mut self,
        commands: &Commands,
        stage: Stage,
        highlights: &Highlights,
    ) -> Result<()> {
        // SAFETY: the commands are recording, and the shared layout holds the picker's set.
        unsafe {
            self.picker.bind(
                commands.raw,
                vk::PipelineBindPoint::COMPUTE,
                self.shaders.layout.raw,
            )
        };
        if self.highlight.revision.replace(highlights.revisions[0]) != Some(highlights.revisions[0])
        {
            // Every word, so that objects added later find their bits clear.
            let words = self
                .highlight
                .selection
                .as_ref()
                .map_or(0, |buffer| buffer.bytes / 4) as u32;
            for &(mode, source) in [(SelectMode::Replace, Source::Known(highlights.selected))]
                .iter()
                .chain(&highlights.edits)
            {
                self.fold(commands, stage, mode as u32, source, words)?;
                commands.barrier();
            }
        }
        self.fold(
            commands,
            stage,
            HOVER,
            highlights.hovered,
            tile_count(stage),
        )
    }

    fn fold(
        &mut self,
        commands: &Commands,
        stage: Stage,
        mode: u32,
        source: Source,
        word_count: u32,
    ) -> Result<()> {
        let slot_of = |id: &ObjectId| stage.scene.objects.slot(*id);
        let (source, value, bits) = match source {
            Source::Pick(ticket) => self
                .picker
                .highlight(ticket, commands.serial)
                .map_or((FROM_SLOT, 0, 0), |slot| (FROM_PICK, slot, 0)),
            Source::Bits(address, words) => (FROM_BITS, words, address),
            Source::Known(ids @ ([] | [_])) => (
                FROM_SLOT,
                ids.first().and_then(slot_of).map_or(0, |slot| slot + 1),
                0,
            ),
            Source::Known(ids) => {
                let mut bits = vec![0; selection_words(stage) as usize];
                ids.iter()
                    .filter_map(slot_of)
                    .for_each(|slot| bits[slot as usize / 32] |= 1 << (slot % 32));
                (FROM_BITS, bits.len() as u32, self.transient(&bits)?)
            }
        };
        let (highlights, selection) = (
            self.highlight.state_address(),
            self.highlight.selection_address(),
        );
        let constants = HighlightConstants {
            highlights,
            selection,
            bits,
            mode,
            source,
            value,
            word_count,
        };
        commands.compute(
            &*self.shaders.get(Shader::Highlight)?,
            &constants,
            [word_count.div_ceil(128), 1],
        );
        Ok(())
    }

    /// Draws the hovered object, hidden parts and all. The caller puts barriers around it.
    pub(super) fn draw_hover_silhouette(
        &mut self,
        commands: &Commands,
        targets: &Targets,
        area: Rect,
    ) -> Result<()> {
        let (pipeline, clear) = (
            self.shaders.get(Shader::Silhouette)?,
            Clear::all_if(!self.highlight.silhouettes_follow_tiles),
        );
        let state = self
            .highlight
            .state
            .as_ref()
            .expect("it is reserved with the frame");
        commands.pass(
            &Attachments {
                color: &targets.silhouettes,
                depth: None,
                clear,
                area,
            },
            || {
                commands.bind(&pipeline);
                let classes = draw::OPAQUE | draw::GLASS;
                commands.push(
                    0,
                    &DrawConstants {
                        source: draw::FROM_INSTANCES,
                        classes,
                        ..Default::default()
                    },
                );
                commands.push(FRAGMENT_CONSTANTS, &state.address);
                commands.draw_indirect(state, 0);
            },
        );
        self.highlight.silhouettes_follow_tiles = true;
        Ok(())
    }

    /// Draws the selected objects, hidden parts and all. It leaves other uniforms bound.
    pub(super) fn draw_selection_silhouettes(
        &mut self,
        commands: &Commands,
        targets: &Targets,
        area: Rect,
        frame: &FrameRecord,
    ) -> Result<()> {
        self.bind_frame(
            commands,
            &FrameRecord {
                flags: frame.flags | uniforms::SELECTED_ONLY,
                ..*frame
            },
        )?;
        for class in [draw::OPAQUE, draw::GLASS] {
            let surfaces = Surfaces {
                shader: Shader::Silhouette,
                class,
                area,
                clear: false,
            };
            self.draw_surfaces(commands, surfaces, &mut |renderer, clear, draw| {
                let clear = Clear::all_if(clear);
                commands.pass(
                    &Attachments {
                        color: &targets.silhouettes,
                        depth: None,
                        clear,
                        area,
                    },
                    || {
                        commands.push(FRAGMENT_CONSTANTS, &renderer.highlight.state_address());
                        draw(renderer.mirror.runs(class));
                    },
                );
                commands.barrier();
                renderer.mark(commands, "highlights");
                Ok(())
            })?;
        }
        Ok(())
    }
}

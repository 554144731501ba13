//! Requests, their layout in the pick buffer, and their results. Mirrors `vkpick.glsl`.

use std::cmp::Reverse;

use super::Error;
use crate::query::{Pixel, Rect};

pub(super) const RECORD_WORDS: usize = 16;
/// A cell is a record without its payload: all that a rectangle's pixels have.
pub(super) const CELL_WORDS: usize = 4;
/// The word of a cell that says it is written. For all hits, the first cell's counts the fragments.
const CLAIMED: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Nearest,
    All { capacity: u32 },
    Rect,
}

/// What to pick. Pixels are the framebuffer's, not the viewport's; one outside the viewport is a miss.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    pub(super) area: Rect,
    kind: Kind,
}

/// One surface at one pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The shader's ID. All 32 bits count, and 0 is an ID like any other.
    pub id: u32,
    /// `gl_FragCoord.z`, or the depth that the shader gave.
    pub depth: f32,
    /// The pixel.
    pub pixel: Pixel,
    /// The shader's payload. Zeros if it gave none, and for a rectangle.
    pub payload: [u32; 12],
}

/// Where a ticket stands. All but `Pending` end it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Status {
    /// It is not recorded yet, or its frame has not finished.
    Pending,
    /// Nothing is there.
    Miss,
    /// The answer to [`Request::nearest`].
    Hit(Hit),
    /// The answer to [`Request::all`] or [`Request::rect`]: each ID once, at its nearest, near to far. Never empty.
    Hits(Vec<Hit>),
    /// There is no answer.
    Failed(Error),
}

/// One round of drawing, as the shader's `VkpickRound`.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Round {
    corner: [i32; 2],
    size: [u32; 2],
    step: u32,
    slot: u32,
    cells_per_pixel: u32,
    capacity: u32,
    depth_flip: u32,
    unused: [u32; 3],
}

const FIND_KEY: u32 = 1;
const FIND_DEPTH: u32 = 2;
const FIND_RANK: u32 = 3;
const RECORD: u32 = 4;
const APPEND: u32 = 5;

pub(super) const MAX_ROUNDS: usize = 3;

impl Request {
    /// The nearest surface at a pixel. It draws twice (three times without 64-bit atomics), and never overflows.
    pub fn nearest(at: impl Into<Pixel>) -> Self {
        Self {
            area: at.into().into(),
            kind: Kind::Nearest,
        }
    }

    /// Every ID at a pixel, from one round of drawing. If more than `capacity` fragments reach the pixel, it fails
    /// with [`Error::Overflow`], which says how many did.
    pub fn all(at: impl Into<Pixel>, capacity: u32) -> Self {
        Self {
            area: at.into().into(),
            kind: Kind::All { capacity },
        }
    }

    /// Every ID that is the nearest at some pixel of a rectangle. It draws as often as [`nearest`](Self::nearest).
    ///
    /// Every fragment in the rectangle makes an atomic operation on host memory, which a discrete GPU reaches over
    /// its bus. So keep it small, or ask only when a drag ends.
    pub fn rect(area: Rect) -> Self {
        Self {
            area,
            kind: Kind::Rect,
        }
    }

    /// The pixels that the request is for.
    pub fn area(&self) -> Rect {
        self.area
    }

    pub(super) fn is_nearest(&self) -> bool {
        self.kind == Kind::Nearest
    }

    /// How many words the request holds, and how many of them must start as zero.
    pub(super) fn words(&self) -> (usize, usize) {
        match self.kind {
            Kind::Nearest => (RECORD_WORDS, CELL_WORDS),
            Kind::All { capacity } => (
                (capacity as usize)
                    .saturating_add(1)
                    .saturating_mul(RECORD_WORDS),
                CELL_WORDS,
            ),
            Kind::Rect => {
                let words = self.area.pixel_count().saturating_mul(CELL_WORDS);
                (
                    words
                        .checked_next_multiple_of(RECORD_WORDS)
                        .unwrap_or(usize::MAX),
                    words,
                )
            }
        }
    }

    fn steps(&self, atomics64: bool) -> &'static [u32] {
        match self.kind {
            Kind::All { .. } => &[APPEND],
            _ if atomics64 => &[FIND_KEY, RECORD],
            _ => &[FIND_DEPTH, FIND_RANK, RECORD],
        }
    }

    pub(super) fn round_count(&self, atomics64: bool) -> usize {
        self.steps(atomics64).len()
    }

    pub(super) fn rounds(
        &self,
        slot: usize,
        atomics64: bool,
        reversed_depth: bool,
    ) -> impl Iterator<Item = Round> {
        self.steps(atomics64).iter().map(move |&step| Round {
            corner: [self.area.min().x, self.area.min().y],
            size: [self.area.width(), self.area.height()],
            step,
            slot: (slot / CELL_WORDS) as u32,
            cells_per_pixel: if self.kind == Kind::Rect {
                1
            } else {
                (RECORD_WORDS / CELL_WORDS) as u32
            },
            capacity: if let Kind::All { capacity } = self.kind {
                capacity
            } else {
                0
            },
            depth_flip: depth_flip(reversed_depth),
            unused: [0; 3],
        })
    }

    /// Reads the words that the GPU has written.
    pub(super) fn result(&self, words: &[u32], reversed_depth: bool) -> Status {
        let hit = |(record, pixel): (&[u32], Pixel)| Hit {
            id: record[2],
            depth: f32::from_bits(record[1] ^ depth_flip(reversed_depth)),
            pixel,
            payload: record[CELL_WORDS..].try_into().unwrap_or_default(),
        };
        let is_claimed = |record: &[u32]| record[CLAIMED] != 0;
        let mut records: Vec<_> = match self.kind {
            Kind::Nearest if is_claimed(words) => {
                return Status::Hit(hit((words, self.area.min())));
            }
            Kind::Nearest => return Status::Miss,
            Kind::All { capacity } if words[CLAIMED] > capacity => {
                return Status::Failed(Error::Overflow {
                    needed: words[CLAIMED],
                });
            }
            Kind::All { .. } => {
                let appended = words
                    .chunks_exact(RECORD_WORDS)
                    .skip(1)
                    .take(words[CLAIMED] as usize);
                appended.map(|record| (record, self.area.min())).collect()
            }
            Kind::Rect => words
                .chunks_exact(CELL_WORDS)
                .zip(self.area.pixels())
                .filter(|(cell, _)| is_claimed(cell))
                .collect(),
        };
        let nearest_first = |record: &[u32]| Reverse((record[1], record[0]));
        records.sort_by_key(|(record, _)| (record[2], nearest_first(record)));
        records.dedup_by_key(|(record, _)| record[2]);
        records.sort_by_key(|(record, _)| nearest_first(record));
        if records.is_empty() {
            Status::Miss
        } else {
            Status::Hits(records.into_iter().map(hit).collect())
        }
    }
}

fn depth_flip(reversed_depth: bool) -> u32 {
    if reversed_depth { 0 } else { u32::MAX }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use super::*;

    #[test]
    fn a_round_has_the_shaders_layout() {
        let ours = [
            ("corner", offset_of!(Round, corner)),
            ("size", offset_of!(Round, size)),
            ("step", offset_of!(Round, step)),
            ("slot", offset_of!(Round, slot)),
            ("cells_per_pixel", offset_of!(Round, cells_per_pixel)),
            ("capacity", offset_of!(Round, capacity)),
            ("depth_flip", offset_of!(Round, depth_flip)),
        ];
        crate::reflect::assert_layout("VkpickRound", &ours, size_of::<Round>());
    }
}

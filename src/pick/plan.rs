//! How a request is answered: its rounds of drawing, and its words in the pick buffer. No Vulkan.
//! It mirrors `vkpick.glsl` and `regions.comp`.

use super::request::Kind;
use super::{Config, Error, Hit, Request, Status};
use crate::query::{Pixel, Rect};

pub(super) const RECORD_WORDS: usize = 16;
/// A cell is a record without its payload: all that a region's pixels have.
pub(super) const CELL_WORDS: usize = 4;
pub(super) const MAX_ROUNDS: usize = 3;

// The words of a cell.
pub(super) const RANK: usize = 0;
pub(super) const DEPTH: usize = 1;
pub(super) const ID: usize = 2;
/// It is 0 until the cell is written. In a list, the first cell's is the length.
pub(super) const CLAIMED: usize = 3;

// The steps of a request.
const FIND_KEY: u32 = 1;
const FIND_DEPTH: u32 = 2;
const FIND_RANK: u32 = 3;
const RECORD: u32 = 4;
const APPEND: u32 = 5;

/// No depth has it, since none is negative.
const SIGN_BIT: u32 = 1 << 31;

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

/// A request, and where it is drawn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub request: Request,
    /// Its pixels are in device memory. Its words then hold a list of cells, one for each ID, and after that its mask.
    pub on_device: bool,
}

impl Plan {
    pub fn new(request: Request, has_regions: bool) -> Result<Self, Error> {
        let on_device = match request.kind {
            Kind::Nearest | Kind::All { .. } => false,
            Kind::Rect { .. } => has_regions,
            Kind::Mask { .. } | Kind::Closest { .. } if has_regions => true,
            Kind::Mask { .. } | Kind::Closest { .. } => {
                let pixels = request.area.pixel_count();
                return Err(Error::RegionTooLarge { pixels });
            }
        };
        Ok(Self { request, on_device })
    }

    /// The most entries that its list can have.
    pub fn capacity(&self) -> u32 {
        match self.request.kind {
            Kind::Nearest | Kind::Closest { .. } => 1,
            Kind::All { capacity } => capacity,
            Kind::Rect { capacity } | Kind::Mask { capacity } => {
                self.request.area.pixel_count().min(capacity as usize) as u32
            }
        }
    }

    /// How many words it holds, and how many of the first must start as zero.
    pub fn words(&self) -> (usize, usize) {
        let pixels = self.request.area.pixel_count();
        let (held, zeroed) = match self.request.kind {
            Kind::Nearest => (RECORD_WORDS, CELL_WORDS),
            // A shader that highlights it may also read a payload.
            Kind::Closest { .. } => (CELL_WORDS + RECORD_WORDS, CELL_WORDS + RECORD_WORDS),
            Kind::All { capacity } => {
                let records = (capacity as usize).saturating_add(1);
                (records.saturating_mul(RECORD_WORDS), CELL_WORDS)
            }
            Kind::Mask { .. } => (
                self.mask_start().saturating_add(pixels.div_ceil(32)),
                CELL_WORDS,
            ),
            Kind::Rect { .. } if self.on_device => (self.mask_start(), CELL_WORDS),
            Kind::Rect { .. } => {
                let words = pixels.saturating_mul(CELL_WORDS);
                (words, words)
            }
        };
        let held = held.checked_next_multiple_of(RECORD_WORDS);
        (held.unwrap_or(usize::MAX), zeroed)
    }

    /// The first of its words after the list.
    pub fn mask_start(&self) -> usize {
        let cells = (self.capacity() as usize).saturating_add(1);
        cells.saturating_mul(CELL_WORDS)
    }

    /// Which of its cells holds its only hit.
    pub fn hit_cell(&self) -> Option<usize> {
        match self.request.kind {
            Kind::Nearest => Some(0),
            Kind::Closest { .. } => Some(1),
            _ => None,
        }
    }

    pub fn steps(&self, config: &Config) -> &'static [u32] {
        let steps: &[u32] = match self.request.kind {
            Kind::All { .. } => return &[APPEND],
            _ if config.atomics64 => &[FIND_KEY, RECORD],
            _ => &[FIND_DEPTH, FIND_RANK, RECORD],
        };
        // A region takes only the ID from the last step.
        let is_last_needless = self.on_device && config.ranks_are_ids;
        &steps[..steps.len() - usize::from(is_last_needless)]
    }

    /// Its rounds, given its first word and those of its pixels that are in the viewport.
    pub fn rounds(
        &self,
        start: usize,
        visible: Rect,
        config: &Config,
    ) -> impl Iterator<Item = Round> {
        let (area, slot, depth_flip) = if self.on_device {
            // With the sign bit set, a depth word tells a drawn pixel from a cleared one.
            (visible, 0, depth_flip(config) | SIGN_BIT)
        } else {
            (self.request.area, start / CELL_WORDS, depth_flip(config))
        };

        let round = Round {
            corner: [area.min().x, area.min().y],
            size: [area.width(), area.height()],
            slot: slot as u32,
            cells_per_pixel: (self.record_words() / CELL_WORDS) as u32,
            capacity: self.capacity(),
            depth_flip,
            ..Round::default()
        };
        self.steps(config)
            .iter()
            .map(move |&step| Round { step, ..round })
    }

    /// Reads the words that the GPU has written.
    pub fn result(&self, words: &[u32], config: &Config) -> Status {
        let stride = self.record_words();
        let records = words.chunks_exact(stride).enumerate();
        let length = words[CLAIMED];
        let mut found: Vec<_> = if !self.is_list() {
            let pixels = records.take(self.request.area.pixel_count());
            pixels
                .filter(|(_, record)| record[CLAIMED] != 0)
                .map(Found::new)
                .collect()
        } else if length <= self.capacity() {
            records
                .skip(1)
                .take(length as usize)
                .map(Found::new)
                .collect()
        } else {
            return Status::Failed(Error::Overflow { needed: length });
        };
        if !self.on_device {
            found.sort_unstable_by_key(|found| (found.id(), *found));
            found.dedup_by_key(|found| found.id());
        }
        found.sort_unstable();

        let hit = |found: &Found| {
            let index = found.index();
            let record = &words[index as usize * stride..][..stride];
            Hit {
                id: found.id(),
                depth: f32::from_bits((record[DEPTH] ^ depth_flip(config)) & !SIGN_BIT),
                pixel: self.pixel_of(index, record),
                payload: record[CELL_WORDS..].try_into().unwrap_or_default(),
            }
        };
        match found.first() {
            None => Status::Miss,
            Some(only) if self.hit_cell().is_some() => Status::Hit(hit(only)),
            Some(_) => Status::Hits(found.iter().map(hit).collect()),
        }
    }

    /// Otherwise its words hold a record for each pixel.
    fn is_list(&self) -> bool {
        self.on_device || matches!(self.request.kind, Kind::All { .. })
    }

    fn record_words(&self) -> usize {
        match self.request.kind {
            Kind::Nearest | Kind::All { .. } => RECORD_WORDS,
            _ => CELL_WORDS,
        }
    }

    fn pixel_of(&self, index: u32, record: &[u32]) -> Pixel {
        let area = self.request.area;
        if self.on_device {
            // The cell is claimed with its pixel: 16 bits each for the row and the column, plus 1.
            let packed = record[CLAIMED] - 1;
            Pixel::new((packed & 0xffff) as i32, (packed >> 16) as i32)
        } else if self.is_list() {
            area.min()
        } else {
            let (column, row) = (index % area.width(), index / area.width());
            Pixel::new(area.min().x + column as i32, area.min().y + row as i32)
        }
    }
}

/// A record that the GPU has written, as one number that sorts from near to far. A region may have very many, and
/// numbers sort much faster than structs. From the top, it holds the inverted depth and rank, the ID and the index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Found(u128);

impl Found {
    fn new((index, record): (usize, &[u32])) -> Self {
        let words = [!record[DEPTH], !record[RANK], record[ID], index as u32];
        Self(
            words
                .into_iter()
                .fold(0, |number, word| number << 32 | u128::from(word)),
        )
    }

    fn id(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn index(self) -> u32 {
        self.0 as u32
    }
}

/// XORed with a depth's bits, it makes nearer greater.
fn depth_flip(config: &Config) -> u32 {
    if config.reversed_depth { 0 } else { u32::MAX }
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

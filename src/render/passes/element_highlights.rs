//! Gives the composite the selected elements, and the picks of elements that the CPU has not seen yet.
//! `passes/highlights.glsl` describes the layouts.

use crate::gpu::{Buffer, MemoryLocation};
use crate::pick::Ticket;
use crate::query::{ElementSet, Part, SelectMode};
use crate::render::Result;
use crate::render::abi::{self, Address};
use crate::render::encoder::Encoder;
use crate::scene::Scene;

/// The elements that a frame highlights.
pub(crate) struct ElementHighlights<'a> {
    pub selected: &'a ElementSet,
    /// It changes whenever `selected` does.
    pub revision: u64,
    /// Clicks on top of `selected`, in order, that may still be running.
    pub clicks: Vec<(SelectMode, Ticket)>,
    pub hovered: &'a ElementSet,
    /// A newer hover than that, which may still be running.
    pub hover: Option<Ticket>,
}

impl ElementHighlights<'_> {
    pub fn may_show(&self) -> bool {
        !self.selected.is_empty()
            || !self.clicks.is_empty()
            || !self.hovered.is_empty()
            || self.hover.is_some()
    }
}

/// The table of selected elements, on the device.
#[derive(Default)]
pub(super) struct ElementTable(Option<(Buffer, u64)>);

impl ElementTable {
    /// Uploads the selection if it has changed. A barrier must follow.
    pub fn update(
        &mut self,
        encoder: &Encoder,
        scene: &Scene,
        highlights: &ElementHighlights,
    ) -> Result<Address> {
        if let Some((table, revision)) = &self.0
            && *revision == highlights.revision
        {
            return Ok(table.address);
        }
        const NAME: &str = "the selected elements";
        let staging = Buffer::with(
            encoder.device(),
            NAME,
            &table_words(scene, highlights.selected),
        )?;
        let table = Buffer::new(
            encoder.device(),
            NAME,
            staging.bytes,
            MemoryLocation::Device,
        )?;
        let whole = ash::vk::BufferCopy::default().size(staging.bytes);
        encoder.commands.copy(&staging, &table, &[whole]);
        Ok(self.0.insert((table, highlights.revision)).0.address)
    }
}

/// The slot and the element indices of each object that still has the mesh that they were found in.
fn current<'a>(
    scene: &'a Scene,
    set: &'a ElementSet,
) -> impl Iterator<Item = (u32, impl DoubleEndedIterator<Item = u32> + Clone)> {
    set.0.iter().filter_map(|(&id, parts)| {
        scene.posed_revision(id, parts.revision)?;
        let element_index = |part: &Part| match *part {
            Part::Element(element_index) => Some(element_index),
            _ => None,
        };
        Some((
            scene.objects.slot(id)?,
            parts.list.iter().filter_map(element_index),
        ))
    })
}

fn table_words(scene: &Scene, set: &ElementSet) -> Vec<u32> {
    let mut objects: Vec<_> = current(scene, set).collect();
    objects.sort_unstable_by_key(|&(slot, _)| slot);
    let mut words = vec![0; 1 + 4 * objects.len()];
    words[0] = objects.len() as u32;
    for (row, (slot, elements)) in objects.into_iter().enumerate() {
        let first_word = elements.clone().next().map_or(0, |first| first / 32);
        let end_word = elements.clone().next_back().map_or(0, |last| last / 32 + 1);
        let start = words.len();
        words[1 + 4 * row..][..4].copy_from_slice(&[
            slot,
            first_word,
            end_word - first_word,
            start as u32,
        ]);
        words.resize(start + (end_word - first_word) as usize, 0);
        for element in elements {
            words[start + (element / 32 - first_word) as usize] |= 1 << (element % 32);
        }
    }
    words
}

/// One of the marks on top of the table: its mode, and its element or the pick that will tell.
pub(super) enum Mark {
    Known([u32; 3]),
    Pick(u32, Ticket),
}

/// The hover, then the clicks, then unused marks.
pub(super) fn marks(scene: &Scene, highlights: &ElementHighlights) -> impl Iterator<Item = Mark> {
    let known = current(scene, highlights.hovered)
        .find_map(|(slot, mut elements)| Some([slot + 1, elements.next()?]));
    let [slot, element] = known.unwrap_or_default();
    let hover = match highlights.hover {
        Some(ticket) => Mark::Pick(abi::FOLD_HOVER, ticket),
        None => Mark::Known([abi::FOLD_HOVER, slot, element]),
    };
    let clicks = highlights
        .clicks
        .iter()
        .map(|&(mode, ticket)| Mark::Pick(fold_mode(mode), ticket));
    let unused = std::iter::repeat_with(|| Mark::Known([abi::FOLD_ADD, 0, 0]));
    [hover]
        .into_iter()
        .chain(clicks)
        .chain(unused)
        .take(abi::ELEMENT_MARKS as usize)
}

pub(super) fn fold_mode(mode: SelectMode) -> u32 {
    match mode {
        SelectMode::Replace => abi::FOLD_REPLACE,
        SelectMode::Add => abi::FOLD_ADD,
        SelectMode::Remove => abi::FOLD_REMOVE,
        SelectMode::Toggle => abi::FOLD_TOGGLE,
    }
}

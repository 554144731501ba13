//! The draws of one pick. Each takes the next ranks, so draws in draw order break ties as the frame does.

use std::ops::Range;

use crate::gpu::Commands;
use crate::query::Pixel;
use crate::render::abi::PickConstants;

pub(super) struct RankedDraws<'a> {
    pub commands: &'a Commands,
    pixel: Pixel,
    next_rank: u32,
}

impl<'a> RankedDraws<'a> {
    pub fn new(commands: &'a Commands, pixel: Pixel) -> Self {
        Self {
            commands,
            pixel,
            next_rank: 0,
        }
    }

    /// Draws the same elements of some neighbouring objects.
    pub fn draw(&mut self, slots: Range<u32>, elements: Range<u32>) {
        self.commands
            .push(0, &self.take_ranks(slots.clone(), elements.clone()));
        self.commands.draw(elements, slots);
    }

    /// The constants of a draw of up to these elements of these objects.
    pub fn take_ranks(&mut self, slots: Range<u32>, elements: Range<u32>) -> PickConstants {
        let rank_stride = elements.len() as u32;
        let first = slots
            .start
            .wrapping_mul(rank_stride)
            .wrapping_add(elements.start);
        let rank_bias = self.next_rank.wrapping_sub(first);
        self.next_rank = self
            .next_rank
            .wrapping_add(rank_stride.wrapping_mul(slots.len() as u32));
        PickConstants {
            rank_bias,
            rank_stride,
            pixel: [self.pixel.x, self.pixel.y],
            ..PickConstants::default()
        }
    }
}

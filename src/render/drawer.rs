//! Draws objects straight from their slots, and ranks their triangles in the order drawn.

use std::ops::Range;

use super::records::{Address, DrawConstants, draw};
use crate::gpu::Commands;

pub(super) struct Drawer<'a> {
    commands: &'a Commands,
    classes: u32,
    /// With it, ranks follow from slots and addresses alone, and a draw needs no constants of its own.
    stride: Option<u32>,
    next_rank: u32,
}

impl<'a> Drawer<'a> {
    pub fn new(commands: &'a Commands, classes: u32) -> Self {
        Self::with_stride(commands, classes, None)
    }

    /// Takes [`Mirror::rank_stride`](super::mirror::Mirror::rank_stride).
    pub fn with_stride(commands: &'a Commands, classes: u32, stride: Option<u32>) -> Self {
        let drawer = Self {
            commands,
            classes,
            stride,
            next_rank: 0,
        };
        drawer.aim_at_slots();
        drawer
    }

    /// Starts the ranks again, for another pixel.
    pub fn restart(&mut self) {
        self.next_rank = 0;
    }

    pub fn draw(&mut self, slots: Range<u32>, addresses: Range<u32>) {
        if self.stride.is_none() {
            let ranks = self.take_ranks(slots.clone(), addresses.clone());
            self.commands.push(0, &ranks);
        }
        self.commands
            .draw(addresses.start * 3..addresses.end * 3, slots);
    }

    /// Makes an indirect draw of the spans that the GPU has listed, of the objects in `slots`.
    pub fn draw_listed(
        &mut self,
        slots: Range<u32>,
        [span, addresses]: [u32; 2],
        (list, capacity): (Address, u32),
        draw: impl FnOnce(&Commands),
    ) {
        let [rank_bias, rank_stride] = self.take_ranks(slots, 0..addresses);
        let (source, classes) = (draw::FROM_SPANS, self.classes);
        self.commands.push(
            0,
            &DrawConstants {
                rank_bias,
                rank_stride,
                source,
                classes,
                list,
                capacity,
                span,
            },
        );
        draw(self.commands);
        self.aim_at_slots();
    }

    fn aim_at_slots(&self) {
        let (source, classes, rank_stride) =
            (draw::FROM_INSTANCES, self.classes, self.stride.unwrap_or(0));
        self.commands.push(
            0,
            &DrawConstants {
                rank_stride,
                source,
                classes,
                ..Default::default()
            },
        );
    }

    /// Reserves ranks for a draw, and returns its `rank_bias` and `rank_stride`.
    fn take_ranks(&mut self, slots: Range<u32>, addresses: Range<u32>) -> [u32; 2] {
        if let Some(stride) = self.stride {
            return [0, stride];
        }
        let stride = addresses.len() as u32;
        let bias = self
            .next_rank
            .wrapping_sub(slots.start.wrapping_mul(stride))
            .wrapping_sub(addresses.start);
        self.next_rank = self
            .next_rank
            .wrapping_add(stride.wrapping_mul(slots.len() as u32));
        [bias, stride]
    }
}

//! The main pass of a dense scene, in which small triangles compete for their pixels in compute.
//!
//! Even after the sieve, such a scene has a triangle or more for each pixel, and setting those up is most of a frame.
//! So only the large and the awkward ones are drawn at first. The small ones then bound their coverage and depth at
//! each pixel. One that is surely hidden is dropped. A pixel that only one can win is *settled*: it is written without
//! the rasteriser. The few triangles that remain in doubt are drawn, so every pixel is what the rasteriser would give.

use super::records::{Address, FRAGMENT_CONSTANTS, StandingRecord, draw};
use super::shaders::Shader;
use super::targets::{Targets, pixel_groups};
use super::{Renderer, Result};
use crate::gpu::{Buffer, Clear, Commands, Place};
use crate::query::Rect;

/// The rounds of `contest.comp`.
const RAISE: u32 = 0;
const CLAIM: u32 = 1;
const AWARD: u32 = 2;

impl Renderer {
    /// Draws the opaque surfaces into the visibility image. The depth image lacks the settled pixels: their depths,
    /// less a little, are the floors of the standings, whose address this returns.
    pub(super) fn draw_by_contest(
        &mut self,
        commands: &Commands,
        targets: &Targets,
        area: Rect,
    ) -> Result<Address> {
        let bytes = targets.pixel_count() * size_of::<StandingRecord>() as u64;
        let make = || Buffer::new(&self.device, "the frame's images", bytes, Place::Device);
        let standings = self
            .queue
            .renew(
                &mut self.standings,
                |standings| standings.bytes == bytes,
                make,
            )?
            .address;
        let (visibility, disputed) = (
            self.shaders.get(Shader::Visibility)?,
            self.shaders.get(Shader::Disputed)?,
        );
        let contest = self.shaders.get(Shader::Contest)?;

        let mut contestants = None;
        for tasks in self.mirror.opaque.dispatches() {
            let (small, others) = self
                .sift(commands, draw::OPAQUE, area, tasks, true)?
                .split();
            self.list(commands, &small)?;
            self.list(commands, &others)?;
            let clear = if contestants.replace(small).is_none() {
                Clear::Depth
            } else {
                Clear::Nothing
            };
            self.main_pass(commands, targets, area, clear, || {
                others.draw(commands, &visibility)
            });
        }

        let mut contestants = contestants.expect("a dense scene has triangles");
        let in_doubt = contestants.no_contestants(commands);
        contestants.constants.standings = standings;
        let pixels = pixel_groups([area.width(), area.height()]);
        self.step(
            commands,
            Shader::ContestOpen,
            &contestants.constants,
            pixels,
            "contest",
        )?;
        // Glass is tested against depths later, and a settled pixel has none. Without claims, no pixel is settled.
        let rounds: &[u32] = if self.mirror.glass.is_empty() {
            &[RAISE, CLAIM, AWARD]
        } else {
            &[RAISE, AWARD]
        };
        for &round in rounds {
            contestants.constants.round = round;
            contestants.visit_contestants(commands, &contest);
            commands.barrier();
        }
        self.mark(commands, "contest");

        self.list(commands, &in_doubt)?;
        self.main_pass(commands, targets, area, Clear::Nothing, || {
            commands.push(FRAGMENT_CONSTANTS, &standings);
            in_doubt.draw(commands, &disputed);
        });
        Ok(standings)
    }
}

//! Culling for picks: what may cover each of some small areas.

use std::ops::Range;
use std::sync::OnceLock;

use super::drawer::Drawer;
use super::flock_cull::WalkerLists;
use super::records::FrameRecord;
use super::runs::addresses;
use super::{Renderer, Result, Stage};
use crate::gpu::Commands;
use crate::query::{Filter, Rect};
use crate::spatial::Candidate;

/// The CPU's half, for the objects whose bounds it knows.
pub(super) struct Candidates<'a> {
    areas: &'a [Rect],
    /// A slot and some of its addresses. Area by area, and within each in draw order.
    draws: Vec<(u32, Range<u32>)>,
    /// Where each area's draws start, and where the last one's end.
    starts: Vec<usize>,
}

impl<'a> Candidates<'a> {
    pub fn find(
        Stage {
            scene,
            spatial,
            view,
            ..
        }: Stage,
        filter: &Filter,
        areas: &'a [Rect],
    ) -> Self {
        let (mut draws, mut starts) = (
            Vec::with_capacity(16 * areas.len()),
            Vec::with_capacity(areas.len() + 1),
        );
        let mut found = Vec::with_capacity(32);
        starts.push(0);
        for &area in areas {
            if area.intersection(view.rect()).is_some() {
                spatial.cull(scene, view, area, Some(filter), &mut found);
                draws.extend(found.drain(..).map(|Candidate { slot, clusters }| {
                    let mesh =
                        &scene.meshes[scene.objects.entries[slot as usize].object.mesh.index()];
                    (slot, addresses(mesh, clusters))
                }));
            }
            starts.push(draws.len());
        }
        Self {
            areas,
            draws,
            starts,
        }
    }

    /// Hands over the candidates of each batch in turn, while other threads find those of the later ones.
    pub fn in_turn(
        stage: Stage,
        filter: &Filter,
        batches: impl Iterator<Item = &'a [Rect]>,
        mut take: impl FnMut(&Self) -> Result<()>,
    ) -> Result<()> {
        let batches: Vec<_> = batches.map(|areas| (areas, OnceLock::new())).collect();
        if let [(areas, _)] = batches[..] {
            return take(&Self::find(stage, filter, areas));
        }
        // Whoever comes to a batch first culls it, so a busy thread pool delays nothing.
        let found = |index: usize| {
            batches[index]
                .1
                .get_or_init(|| Self::find(stage, filter, batches[index].0))
        };
        rayon::in_place_scope(|scope| {
            (1..batches.len()).for_each(|index| scope.spawn(move |_| _ = found(index)));
            (0..batches.len()).try_for_each(|index| take(found(index)))
        })
    }
}

/// The candidates, and the GPU's half: the walkers, whose positions only it knows.
pub(super) struct Survivors<'a> {
    candidates: &'a Candidates<'a>,
    walkers: Option<WalkerLists>,
}

impl Survivors<'_> {
    /// Draws one area's survivors, in draw order.
    pub fn draw(&self, drawer: &mut Drawer, area: usize) {
        let draw_all = |drawer: &mut Drawer, draws: &[(u32, Range<u32>)]| {
            draws
                .iter()
                .for_each(|(slot, addresses)| drawer.draw(*slot..slot + 1, addresses.clone()));
        };
        let Candidates { draws, starts, .. } = self.candidates;
        let draws = &draws[starts[area]..starts[area + 1]];
        drawer.restart();
        let Some(walkers) = &self.walkers else {
            return draw_all(drawer, draws);
        };
        let (before, after) =
            draws.split_at(draws.partition_point(|(slot, _)| *slot < walkers.slots.start));
        draw_all(drawer, before);
        walkers.draw(drawer, area);
        draw_all(drawer, after);
    }
}

impl Renderer {
    pub(super) fn survivors<'a>(
        &mut self,
        commands: &Commands,
        stage: Stage,
        frame: &FrameRecord,
        candidates: &'a Candidates,
    ) -> Result<Survivors<'a>> {
        Ok(Survivors {
            candidates,
            walkers: self.cull_walkers(commands, stage, frame, candidates.areas)?,
        })
    }
}

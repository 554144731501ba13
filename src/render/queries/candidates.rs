//! Culling for picks, on the CPU: what may cover each of some pixels.

use std::ops::Range;
use std::sync::OnceLock;

use crate::query::{Filter, Pixel};
use crate::render::abi::CLUSTER_SIZE;
use crate::render::{FrameInputs, Result};
use crate::scene::Scene;
use crate::spatial::Candidate;

/// A slot, and some of its element indices.
pub(super) type ElementRange = (u32, Range<u32>);

/// It leaves out the objects that move on the GPU.
pub(super) struct Candidates {
    /// Pixel by pixel, and for each in draw order.
    ranges: Vec<ElementRange>,
    /// Where each pixel's ranges start, and where the last one's end.
    starts: Vec<usize>,
}

impl Candidates {
    fn find(inputs: FrameInputs, filter: &Filter, pixels: &[Pixel]) -> Self {
        let FrameInputs {
            scene,
            spatial,
            view,
            ..
        } = inputs;
        let mut ranges = Vec::with_capacity(16 * pixels.len());
        let mut starts = vec![0];
        let mut found = Vec::with_capacity(32);
        for &pixel in pixels {
            if view.rect().contains(pixel) {
                spatial.cull(scene, view, pixel.into(), Some(filter), &mut found);
                let elements =
                    |Candidate { slot, clusters }| (slot, element_indices(scene, slot, clusters));
                ranges.extend(found.drain(..).map(elements));
            }
            starts.push(ranges.len());
        }
        Self { ranges, starts }
    }

    pub fn of_pixel(&self, index: usize) -> &[ElementRange] {
        &self.ranges[self.starts[index]..self.starts[index + 1]]
    }

    /// Hands over the candidates of each batch in turn, while other threads find those of the later ones.
    pub fn in_turn(
        inputs: FrameInputs,
        filter: &Filter,
        batches: &[&[Pixel]],
        mut take: impl FnMut(usize, &Self) -> Result<()>,
    ) -> Result<()> {
        if let [pixels] = batches {
            return take(0, &Self::find(inputs, filter, pixels));
        }
        // Whoever comes to a batch first culls it, so a busy thread pool delays nothing.
        let cells: Vec<_> = batches.iter().map(|_| OnceLock::new()).collect();
        let found =
            |index: usize| cells[index].get_or_init(|| Self::find(inputs, filter, batches[index]));
        rayon::in_place_scope(|scope| {
            for index in 1..batches.len() {
                scope.spawn(move |_| _ = found(index));
            }
            (0..batches.len()).try_for_each(|index| take(index, found(index)))
        })
    }
}

/// The element indices of some of an object's clusters, less the unused ones at the end.
pub(super) fn element_indices(scene: &Scene, slot: u32, clusters: Range<u32>) -> Range<u32> {
    let mesh = &scene.meshes[scene.objects.entries[slot as usize].object.mesh];
    let last = clusters.end - 1;
    let used = mesh.clusters[last as usize].elements.len() as u32;
    clusters.start * CLUSTER_SIZE..last * CLUSTER_SIZE + used
}

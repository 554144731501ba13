//! What `vkpick verify` compares: all that the rule decides at a pixel, from the frame and from the pick pass.

use super::jobs::{self, Overflow};
use super::state::Gpu;
use super::{Engine, Error};
use crate::pick::{self, Status};
use crate::query::{Filter, Pixel, Query};
use crate::render::{self, Counters, HitRecord, SurfaceKey};

impl Engine {
    /// Every pixel of a frame that is drawn afresh.
    pub(crate) fn surfaces(&mut self) -> Result<Vec<SurfaceKey>, Error> {
        let submit = |gpu: &mut Gpu| {
            gpu.renderer.forget_frame();
            gpu.renderer.read_all(gpu.inputs)
        };
        self.read(submit, |keys| {
            super::images::mapped(keys, std::convert::identity)
        })
    }

    /// By the scissored pass, in the rounds of a blocking pick.
    pub(crate) fn surfaces_by_picks(&mut self, pixels: &[Pixel]) -> Result<Vec<SurfaceKey>, Error> {
        self.on_gpu(|mut gpu| pick_surfaces(&mut gpu, pixels, Overflow::Retried))
    }

    /// By the scissored pass, in the rounds of a request.
    pub(crate) fn surfaces_by_requests(
        &mut self,
        pixels: &[Pixel],
    ) -> Result<Vec<SurfaceKey>, Error> {
        self.on_gpu(|mut gpu| pick_surfaces(&mut gpu, pixels, Overflow::Final))
    }

    /// With [`Options::counters`](super::Options::counters).
    pub(crate) fn counters(&mut self) -> Result<Counters, Error> {
        self.on_gpu(|gpu| gpu.renderer.counters())
    }
}

fn pick_surfaces(
    gpu: &mut Gpu,
    pixels: &[Pixel],
    overflow: Overflow,
) -> render::Result<Vec<SurfaceKey>> {
    let requests: Vec<_> = pixels
        .iter()
        .map(|&at| jobs::request(&Query::pixel(at), at, overflow))
        .collect();
    let tickets = gpu
        .renderer
        .pick(gpu.inputs, &Filter::default(), true, &requests)?;
    gpu.renderer.wait(gpu.renderer.submitted())?;
    let key = |hit: &pick::Hit| SurfaceKey {
        id: hit.id,
        element_index: bytemuck::cast::<_, HitRecord>(hit.payload).element_index,
        depth: hit.depth.to_bits(),
    };
    let mut surfaces = Vec::with_capacity(pixels.len());
    for (&at, (ticket, _)) in pixels.iter().zip(tickets) {
        surfaces.push(match gpu.renderer.pick_result(ticket) {
            Status::Hit(hit) => key(&hit),
            Status::Hits(hits) => key(&hits[0]),
            Status::Miss => SurfaceKey::default(),
            Status::Failed(pick::Error::Overflow { .. }) => {
                pick_surfaces(gpu, &[at], Overflow::Final)?[0]
            }
            Status::Failed(error) => return Err(error.into()),
            Status::Pending => unreachable!("its submission has finished"),
        });
    }
    Ok(surfaces)
}

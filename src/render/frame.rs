//! A whole frame, from top to bottom: what is stale, and the passes that renew it.

use std::slice;
use std::sync::Arc;

use super::encoder::Encoder;
use super::gpu_scene::GpuScene;
use super::passes::{self, HighlightPass, Samples};
use super::view::{FrameCache, Needs, RenderView, Targets};
use super::visibility::{Visibility, VisibilityRequest};
use super::{Extent, FrameInputs, Highlights, Result, picture};
use crate::query::{Filter, Rect};

/// How many of the look's samples a frame adds.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "viewer"), allow(dead_code))]
pub(super) enum Refinement {
    None,
    /// One, if the picture is otherwise up to date.
    Step,
    Whole,
}

/// One view of one scene, and the passes that draw it.
pub(super) struct Frame<'a> {
    pub inputs: FrameInputs<'a>,
    pub scene: &'a GpuScene,
    pub view: &'a mut RenderView,
    /// Further samples are drawn in it, so that `view` keeps what the pixels' centres show.
    pub spare: &'a mut RenderView,
    pub visibility: &'a mut Visibility,
}

impl<'a> Frame<'a> {
    /// Records the passes whose images are out of date. The picture is then in the targets.
    pub fn record(
        &mut self,
        encoder: &mut Encoder,
        highlight_pass: &mut HighlightPass,
        highlights: &Highlights,
        refinement: Refinement,
    ) -> Result<Arc<Targets>> {
        let FrameInputs { view, look, .. } = self.inputs;
        let shows_ids = look.debug_view || look.id_inset;
        let targets = self.bind_targets(encoder, true, Some(shows_ids))?;
        let revisions = if look.debug_view {
            [0; 2]
        } else {
            highlights.revisions
        };
        let samples = self.refine(encoder, &targets, refinement)?;
        let state = (*view, *look, revisions, samples.count);
        if self.view.cache.finished.replace(state) == Some(state) {
            return Ok(targets);
        }
        encoder.start_timing();

        if !look.debug_view {
            self.draw_picture(encoder, &targets, highlight_pass, highlights, samples)?;
        }
        if shows_ids {
            self.ensure_debug_ids(encoder, &targets)?;
            passes::show_ids(encoder, view.size(), !look.debug_view)?;
        }
        Ok(targets)
    }

    /// `debug` says whether the debug attachment must exist or must not; `None` leaves it as it is.
    pub fn bind_targets(
        &mut self,
        encoder: &mut Encoder,
        picture: bool,
        debug: Option<bool>,
    ) -> Result<Arc<Targets>> {
        self.view.bind(encoder, self.needs(picture, debug))
    }

    fn needs(&self, picture: bool, debug: Option<bool>) -> Needs {
        let FrameInputs { view, look, .. } = self.inputs;
        Needs {
            size: view.size(),
            view_count: 1,
            features: self.scene.features,
            picture,
            edges: look.edges,
            x_ray: look.x_ray,
            debug,
        }
    }

    /// Draws the further samples that are due, and leaves `targets` bound.
    fn refine(
        &mut self,
        encoder: &mut Encoder,
        targets: &Targets,
        refinement: Refinement,
    ) -> Result<Samples> {
        let FrameInputs { view, look, .. } = self.inputs;
        let cache = &self.view.cache;
        let done = cache.further_samples(view, look);
        let is_unchanged = cache
            .finished
            .is_some_and(|(old_view, old_look, ..)| (old_view, old_look) == (*view, *look));
        let wanted = match refinement {
            Refinement::Step if is_unchanged => (done + 1).min(look.further_samples()),
            Refinement::Step | Refinement::None => done,
            Refinement::Whole => look.further_samples(),
        };
        if wanted == 0 {
            return Ok(Samples::default());
        }
        let sums = self.view.sums(encoder, view.rect().pixel_count())?;
        if wanted > done {
            let spare = self.spare.bind(encoder, self.needs(true, None))?;
            self.spare.cache = FrameCache::default();
            let request = self.request(&spare, None, view.rect());
            for count in done..wanted {
                picture::add_sample(encoder, self.visibility, &request, sums, count)?;
            }
            self.view.cache.refined = Some((*view, *look, wanted));
            encoder.bind_targets(&targets.set);
        }
        Ok(Samples {
            sums,
            count: wanted,
        })
    }

    fn request<'b>(
        &self,
        targets: &'b Targets,
        filter: Option<&'b Filter>,
        area: Rect,
    ) -> VisibilityRequest<'b>
    where
        'a: 'b,
    {
        VisibilityRequest {
            inputs: self.inputs,
            scene: self.scene,
            targets,
            views: slice::from_ref(self.inputs.view),
            alone: &[],
            surroundings: &[],
            filter,
            area,
            culled: self.visibility.culls,
        }
    }

    fn draw_picture(
        &mut self,
        encoder: &mut Encoder,
        targets: &Targets,
        highlight_pass: &mut HighlightPass,
        highlights: &Highlights,
        samples: Samples,
    ) -> Result<()> {
        let FrameInputs { view, look, .. } = self.inputs;
        let request = self.request(targets, None, view.rect());
        self.visibility.bind_uniforms(encoder, &request)?;
        // It shares the barrier of whatever follows, so that a hover costs a frame little.
        let shown = highlight_pass.read_picks(encoder, targets, self.inputs, highlights)?;
        if let Some(shown) = shown {
            passes::queue_silhouettes(
                encoder,
                &mut self.visibility.silhouettes,
                self.inputs,
                shown,
            )?;
        }

        if self.view.cache.shaded == Some((*view, *look)) {
            encoder.commands.barrier();
        } else {
            picture::draw_shaded(encoder, self.visibility, &request)?;
            self.view.cache.shaded = Some((*view, *look));
            self.view.cache.visibility = Some((*view, view.rect(), None));
        }
        if let Some(shown) = shown {
            passes::mark_outlines(encoder, view.rect(), shown)?;
        }
        passes::composite(encoder, &request, samples, shown)
    }

    /// Binds the targets and a query's uniforms, and makes the visibility buffer show at least `area`.
    pub fn show(
        &mut self,
        encoder: &mut Encoder,
        filter: &Filter,
        area: Rect,
        extent: Extent,
    ) -> Result<()> {
        let targets = self.bind_targets(encoder, false, None)?;
        let area = if extent == Extent::Area {
            area
        } else {
            self.inputs.view.rect()
        };
        self.ensure_visibility(encoder, &targets, filter, area, extent == Extent::Unculled)
    }

    /// Binds a query's uniforms, and makes the visibility buffer show `area` as that query sees it.
    /// If the last frame or query left just that, nothing is drawn, unless it is to be `unculled`.
    fn ensure_visibility(
        &mut self,
        encoder: &mut Encoder,
        targets: &Targets,
        filter: &Filter,
        area: Rect,
        unculled: bool,
    ) -> Result<()> {
        let mut request = self.request(targets, Some(filter), area);
        request.culled &= !unculled;
        self.visibility.bind_uniforms(encoder, &request)?;
        let view = self.inputs.view;
        let filter = (!self.scene.shows_picture(filter)).then_some(filter);
        if let Some((shown_view, shown, shown_filter)) = &self.view.cache.visibility
            && (shown_view, shown_filter.as_ref()) == (view, filter)
            && shown.intersection(area) == Some(area)
            && !unculled
        {
            return Ok(());
        }
        self.visibility.draw_opaque(encoder, &request)?;
        self.visibility
            .draw_transparent(encoder, &request, |_, _| Ok(()))?;
        self.view.cache.visibility = Some((*view, area, filter.cloned()));
        self.view.cache.shaded = None;
        Ok(())
    }

    /// Makes the debug attachment show what a default pick sees.
    pub fn ensure_debug_ids(&mut self, encoder: &mut Encoder, targets: &Targets) -> Result<()> {
        let view = self.inputs.view;
        if self.view.cache.debug.replace(*view) == Some(*view) {
            let filter = Filter::default();
            return self
                .visibility
                .bind_uniforms(encoder, &self.request(targets, Some(&filter), view.rect()));
        }
        self.ensure_visibility(encoder, targets, &Filter::default(), view.rect(), false)?;
        passes::draw_debug_ids(encoder, targets)
    }
}

//! A whole frame, from top to bottom: what is stale, and the passes that renew it.

use std::slice;
use std::sync::Arc;

use super::encoder::Encoder;
use super::gpu_scene::GpuScene;
use super::passes::{self, HighlightPass};
use super::view::{Needs, RenderView, Targets};
use super::visibility::{Visibility, VisibilityRequest};
use super::{Extent, FrameInputs, Highlights, Result};
use crate::query::{Filter, Rect};

/// One view of one scene, and the passes that draw it.
pub(super) struct Frame<'a> {
    pub inputs: FrameInputs<'a>,
    pub scene: &'a GpuScene,
    pub view: &'a mut RenderView,
    pub visibility: &'a mut Visibility,
}

impl<'a> Frame<'a> {
    /// Records the passes whose images are out of date. The picture is then in the targets.
    pub fn record(
        &mut self,
        encoder: &mut Encoder,
        highlight_pass: &mut HighlightPass,
        highlights: &Highlights,
    ) -> Result<Arc<Targets>> {
        let FrameInputs { view, look, .. } = self.inputs;
        let shows_ids = look.debug_view || look.id_inset;
        let targets = self.bind_targets(encoder, true, Some(shows_ids))?;
        let revisions = if look.debug_view {
            [0; 2]
        } else {
            highlights.revisions
        };
        let state = (*view, *look, revisions);
        if self.view.cache.finished.replace(state) == Some(state) {
            return Ok(targets);
        }
        encoder.start_timing();

        if !look.debug_view {
            self.draw_picture(encoder, &targets, highlight_pass, highlights)?;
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
        let needs = Needs {
            size: self.inputs.view.size(),
            view_count: 1,
            features: self.scene.features,
            picture,
            debug,
        };
        self.view.bind(encoder, needs)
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
            self.visibility.draw_opaque(encoder, &request)?;
            passes::shade(encoder, &request)?;
            self.visibility
                .draw_transparent(encoder, &request, passes::blend)?;
            self.view.cache.shaded = Some((*view, *look));
            self.view.cache.visibility = Some((*view, view.rect(), None));
        }
        if let Some(shown) = shown {
            passes::mark_outlines(encoder, view.rect(), shown)?;
        }
        passes::composite(encoder, &request, shown)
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

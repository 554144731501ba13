//! The main pass: which triangle of which object each pixel shows. Shading, masks and the `mrt` method all read it.

use super::records::draw;
use super::shaders::Shader;
use super::sieve::Surfaces;
use super::targets::Targets;
use super::{Look, Renderer, Result, Stage};
use crate::gpu::{Attachments, Commands};
use crate::query::{Filter, Rect};
use crate::scene::View;

/// What the frame's images hold. A change of the scene empties it.
#[derive(Default)]
pub(super) struct Contents {
    /// The visibility image shows this area, of the picture or through a query's filter.
    pub visibility: Option<(View, Rect, Option<Filter>)>,
    /// The shaded image and the visibility image show this picture.
    pub shaded: Option<(View, Look)>,
    /// The debug attachment shows this view.
    pub debug: Option<View>,
    /// The finished picture shows these revisions of the selection and the hover.
    pub finished: Option<(View, Look, [u64; 2])>,
}

impl Renderer {
    /// Draws one class of surfaces into the visibility image. The opaque ones clear it.
    pub(super) fn draw_visibility(
        &mut self,
        commands: &Commands,
        targets: &Targets,
        class: u32,
        area: Rect,
    ) -> Result<()> {
        let surfaces = Surfaces { shader: Shader::Visibility, class, area, clear: class == draw::OPAQUE };
        self.draw_surfaces(commands, surfaces, &mut |renderer, clear, draw| {
            commands.pass(
                &Attachments { color: &targets.visibility, depth: Some(&targets.depth), clear, area },
                || {
                    draw(renderer.mirror.runs(class));
                },
            );
            commands.barrier();
            renderer.mark(commands, "main pass");
            Ok(())
        })
    }

    /// Binds a query's uniforms, and makes the visibility image show `area` as that query sees it.
    /// If the last frame or query left just that, nothing is drawn.
    pub(super) fn ensure_visibility(
        &mut self,
        commands: &Commands,
        targets: &Targets,
        stage: Stage,
        filter: &Filter,
        area: Rect,
    ) -> Result<()> {
        let record = self.frame_record(stage, Some(filter))?;
        self.bind_frame(commands, &record)?;
        let sees_the_picture =
            filter.layers == u32::MAX && filter.exclude.is_empty() && !self.mirror.objects.has_ghosts;
        let filter = (!sees_the_picture).then_some(filter);
        if let Some((view, shown, shown_filter)) = &self.contents.visibility
            && (view, shown.intersection(area), shown_filter.as_ref()) == (stage.view, Some(area), filter)
        {
            return Ok(());
        }
        self.draw_visibility(commands, targets, draw::OPAQUE, area)?;
        self.draw_visibility(commands, targets, draw::GLASS, area)?;
        self.contents.visibility = Some((*stage.view, area, filter.cloned()));
        self.contents.shaded = None;
        Ok(())
    }
}

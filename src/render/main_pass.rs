//! The main pass: which triangle of which object each pixel shows. Shading, masks and the `mrt` method all read it.

use super::records::{Address, FrameRecord, draw};
use super::shaders::Shader;
use super::sieve::Surfaces;
use super::targets::Targets;
use super::{Look, Renderer, Result, Stage, cpu_contest};
use crate::gpu::{Attachments, Clear, Commands};
use crate::query::{Filter, Rect};
use crate::scene::{CLUSTER_SIZE, View};

/// With more pixels than this to a triangle, a contest's own passes are not worth their time.
const MOST_PIXELS_PER_TRIANGLE: u64 = 4;
/// It bounds the memory that a contest takes for its pixels.
const MOST_PIXELS: u64 = 1 << 24;

/// What a main pass is to show.
#[derive(Clone, Copy)]
pub(super) struct Shot<'a> {
    pub stage: Stage<'a>,
    /// The uniforms that are bound.
    pub frame: &'a FrameRecord,
    /// `None` for the picture.
    pub filter: Option<&'a Filter>,
    /// Only these pixels need to be right.
    pub area: Rect,
}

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
    /// Clears the visibility image, and draws the opaque surfaces into it, for the picture or for a query.
    /// Returns the standings' address if there was [a contest in compute](Self::draw_by_contest).
    pub(super) fn draw_opaque(
        &mut self,
        commands: &Commands,
        targets: &Targets,
        shot: Shot,
    ) -> Result<Option<Address>> {
        let triangles = u64::from(self.mirror.opaque.task_count) * u64::from(CLUSTER_SIZE);
        let is_dense =
            targets.pixel_count() <= MOST_PIXELS.min(triangles * MOST_PIXELS_PER_TRIANGLE);
        if !(self.frame_culling && is_dense) {
            self.draw_class(commands, targets, draw::OPAQUE, shot.area)?;
        } else if self.cpu_contest.is_some()
            && self.shaders.features & cpu_contest::UNKNOWN_FEATURES == 0
        {
            self.draw_by_cpu_contest(commands, targets, shot)?;
        } else {
            return self.draw_by_contest(commands, targets, shot.area).map(Some);
        }
        Ok(None)
    }

    /// Draws one class of surfaces into the visibility image. The opaque ones clear it.
    pub(super) fn draw_class(
        &mut self,
        commands: &Commands,
        targets: &Targets,
        class: u32,
        area: Rect,
    ) -> Result<()> {
        let surfaces = Surfaces {
            shader: Shader::Visibility,
            class,
            area,
            clear: class == draw::OPAQUE,
        };
        self.draw_surfaces(commands, surfaces, &mut |renderer, clear, draw| {
            renderer.main_pass(commands, targets, area, Clear::all_if(clear), || {
                draw(renderer.mirror.runs(class))
            });
            Ok(())
        })
    }

    pub(super) fn main_pass(
        &self,
        commands: &Commands,
        targets: &Targets,
        area: Rect,
        clear: Clear,
        draw: impl FnOnce(),
    ) {
        commands.pass(
            &Attachments {
                color: &targets.visibility,
                depth: Some(&targets.depth),
                clear,
                area,
            },
            draw,
        );
        commands.barrier();
        self.mark(commands, "main pass");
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
        let sees_the_picture = filter.layers == u32::MAX
            && filter.exclude.is_empty()
            && !self.mirror.objects.has_ghosts;
        let filter = (!sees_the_picture).then_some(filter);
        if let Some((view, shown, shown_filter)) = &self.contents.visibility
            && (view, shown.intersection(area), shown_filter.as_ref())
                == (stage.view, Some(area), filter)
        {
            return Ok(());
        }
        self.draw_opaque(
            commands,
            targets,
            Shot {
                stage,
                frame: &record,
                filter,
                area,
            },
        )?;
        self.draw_class(commands, targets, draw::GLASS, area)?;
        self.contents.visibility = Some((*stage.view, area, filter.cloned()));
        self.contents.shaded = None;
        Ok(())
    }
}

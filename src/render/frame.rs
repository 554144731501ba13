//! A whole frame, from top to bottom.

use std::sync::Arc;

use super::features::{self, flags};
use super::main_pass::Shot;
use super::records::{IdViewConstants, draw};
use super::shaders::Shader;
use super::targets::{Targets, pixel_groups};
use super::{Highlights, Renderer, Result, Stage};
use crate::gpu::Commands;

/// How many times smaller the inset of the ID view is.
const INSET_SHRINK: u32 = 4;

impl Renderer {
    /// Submits a frame that is drawn from scratch, whatever the images hold.
    pub fn draw(&mut self, stage: Stage, highlights: &Highlights) -> Result<u64> {
        self.contents = Default::default();
        let (commands, _) = self.record_frame(stage, highlights)?;
        Ok(self.queue.submit(commands)?)
    }

    /// Records the passes whose images are out of date. The picture is then in the targets.
    pub(super) fn record_frame(
        &mut self,
        stage: Stage,
        highlights: &Highlights,
    ) -> Result<(Commands, Arc<Targets>)> {
        let (view, look) = (*stage.view, *stage.look);
        let (commands, targets) =
            self.begin_with_targets(view.size(), Some(look.debug_view || look.id_inset))?;
        let state = Some((
            view,
            look,
            if look.debug_view {
                [0; 2]
            } else {
                highlights.revisions
            },
        ));
        if std::mem::replace(&mut self.contents.finished, state) == state {
            return Ok((commands, targets));
        }
        self.timer.iter().for_each(|timer| timer.start(&commands));
        self.shaders.features = self.mirror.features(stage.scene)
            | flags([
                (features::WIREFRAME, look.wireframe),
                (features::SSAO, look.ssao),
                (features::GRID, look.grid),
                (features::HIGHLIGHTS, highlights.may_show()),
            ]);

        if !look.debug_view {
            self.reserve_highlights(stage)?;
            let (frame, pixels) = (self.frame_record(stage, None)?, pixel_groups(view.size()));
            self.bind_frame(&commands, &frame)?;
            // The hover's two steps share the barriers of the passes that follow them, so it costs a frame little.
            if highlights.may_show() {
                self.fold_highlights(&commands, stage, highlights)?;
            }
            let is_shaded = self.contents.shaded == Some((view, look));
            let standings = if is_shaded {
                commands.barrier();
                None
            } else {
                self.draw_opaque(
                    &commands,
                    &targets,
                    Shot {
                        stage,
                        frame: &frame,
                        filter: None,
                        area: view.rect(),
                    },
                )?
            };
            if highlights.may_show() {
                self.draw_hover_silhouette(&commands, &targets, view.rect())?;
            }
            if is_shaded {
                commands.barrier();
            } else {
                self.shade(&commands, stage, standings)?;
                self.blend_glass(&commands, &targets, stage)?;
                // Integer images cannot blend, so glass is drawn again to put the nearest pane into the IDs.
                self.draw_class(&commands, &targets, draw::GLASS, view.rect())?;
                (self.contents.visibility, self.contents.shaded) =
                    (Some((view, view.rect(), None)), Some((view, look)));
            }
            if highlights.may_select() {
                self.draw_selection_silhouettes(&commands, &targets, view.rect(), &frame)?;
            }
            self.step(
                &commands,
                Shader::Composite,
                &self.highlight.state_address(),
                pixels,
                "composite",
            )?;
        }
        if targets.debug.is_some() {
            self.draw_debug_ids(&commands, &targets, stage)?;
            self.show_ids(
                &commands,
                view.size(),
                if look.debug_view { 1 } else { INSET_SHRINK },
            )?;
        }
        Ok((commands, targets))
    }

    fn show_ids(&mut self, commands: &Commands, size: [u32; 2], shrink: u32) -> Result<()> {
        let margin = if shrink > 1 {
            size[0].min(size[1]) / 60
        } else {
            0
        };
        let constants = IdViewConstants {
            corner: size.map(|side| side - side / shrink - margin),
            shrink,
        };
        self.step(
            commands,
            Shader::IdView,
            &constants,
            pixel_groups(size.map(|side| side / shrink)),
            "ID view",
        )
    }
}

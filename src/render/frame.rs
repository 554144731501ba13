//! A whole frame, from top to bottom.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::features::{self, flags};
use super::records::{FrameRecord, IdViewConstants, ShadeConstants, draw};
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
    pub(super) fn record_frame(&mut self, stage: Stage, highlights: &Highlights) -> Result<(Commands, Arc<Targets>)> {
        let (view, look) = (*stage.view, *stage.look);
        let (commands, targets) = self.begin_with_targets(view.size(), Some(look.debug_view || look.id_inset))?;
        let state = Some((view, look, if look.debug_view { [0; 2] } else { highlights.revisions }));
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
            let frame = self.frame_record(stage, None)?;
            self.bind_frame(&commands, &frame)?;
            if highlights.may_show() {
                self.fold_highlights(&commands, stage, highlights)?;
            }
            if self.contents.shaded != Some((view, look)) {
                self.draw_visibility(&commands, &targets, draw::OPAQUE, view.rect())?;
                self.shade(&commands, stage)?;
                self.blend_glass(&commands, &targets, stage)?;
                // Integer images cannot blend, so glass is drawn again to put the nearest pane into the IDs.
                self.draw_visibility(&commands, &targets, draw::GLASS, view.rect())?;
                (self.contents.visibility, self.contents.shaded) =
                    (Some((view, view.rect(), None)), Some((view, look)));
            }
            self.composite(&commands, &targets, stage, &frame, highlights)?;
        }
        if targets.debug.is_some() {
            self.draw_debug_ids(&commands, &targets, stage)?;
            self.show_ids(&commands, view.size(), if look.debug_view { 1 } else { INSET_SHRINK })?;
        }
        Ok((commands, targets))
    }

    fn shade(&mut self, commands: &Commands, stage: Stage) -> Result<()> {
        commands.compute(&*self.shaders.get(Shader::Shade)?, &grid(stage), pixel_groups(stage.view.size()));
        commands.barrier();
        self.mark(commands, "shading");
        Ok(())
    }

    fn composite(
        &mut self,
        commands: &Commands,
        targets: &Targets,
        stage: Stage,
        frame: &FrameRecord,
        highlights: &Highlights,
    ) -> Result<()> {
        if highlights.may_show() {
            self.draw_silhouettes(commands, targets, stage, frame, highlights)?;
        }
        commands.compute(
            &*self.shaders.get(Shader::Composite)?,
            &self.highlight.state_address(),
            pixel_groups(stage.view.size()),
        );
        commands.barrier();
        self.mark(commands, "composite");
        Ok(())
    }

    fn show_ids(&mut self, commands: &Commands, size: [u32; 2], shrink: u32) -> Result<()> {
        let margin = if shrink > 1 { size[0].min(size[1]) / 60 } else { 0 };
        let constants = IdViewConstants { corner: size.map(|side| side - side / shrink - margin), shrink };
        commands.compute(&*self.shaders.get(Shader::IdView)?, &constants, pixel_groups(size.map(|side| side / shrink)));
        commands.barrier();
        self.mark(commands, "ID view");
        Ok(())
    }
}

/// A grid under the scene, whose cells are a power of ten that suits the camera's distance.
fn grid(Stage { spatial, view, look, .. }: Stage) -> ShadeConstants {
    let (camera, bounds, up) = (view.camera(), spatial.bounds(), look.up.normalize_or(DVec3::Y));
    let across = if up.x.abs() > 0.7 { DVec3::Y } else { DVec3::X }.reject_from(up).normalize();
    let ground = if bounds.is_empty() { 0.0 } else { bounds.centre().dot(up) - bounds.size().dot(up.abs()) / 2.0 };
    let origin = camera.target + up * (ground - camera.target.dot(up));
    let distance =
        if view.is_orthographic() { f64::from(view.size()[1]) / view.focal.y } else { camera.eye.distance(origin) };
    let spacing = 10_f64.powf((distance.max(1e-20) / 6.0).log10().floor());
    let cells = DVec2::new(origin.dot(across), origin.dot(up.cross(across))) / spacing;
    ShadeConstants {
        grid_origin: (origin - camera.eye).as_vec3(),
        grid_spacing: spacing as f32,
        grid_across: across.as_vec3(),
        grid_reach: (distance * 1.5) as f32,
        grid_phase: cells.rem_euclid(DVec2::splat(10.0)).as_vec2(),
    }
}

//! Blends glass over the shaded picture: objects from far to near, and each one's back faces before its front.

use super::drawer::Drawer;
use super::records::{FRAGMENT_CONSTANTS, draw};
use super::shaders::Shader;
use super::targets::Targets;
use super::{Renderer, Result, Stage};
use crate::gpu::{Attachments, Clear, Commands};

/// With more glass objects than this, a draw for each would cost more than their order is worth.
const MOST_SORTED: usize = 20_000;

impl Renderer {
    pub(super) fn blend_glass(
        &mut self,
        commands: &Commands,
        targets: &Targets,
        stage: Stage,
    ) -> Result<()> {
        if self.mirror.glass.is_empty() {
            return Ok(());
        }
        let pipeline = self.shaders.get(Shader::Glass)?;
        let distance = |slot: u32| {
            let posed = stage
                .scene
                .posed(&stage.scene.objects.entries[slot as usize].object);
            posed
                .world_from_local
                .transform_point3(posed.local_bounds.centre())
                .distance_squared(stage.view.camera().eye)
        };
        let mut objects: Vec<_> = self
            .mirror
            .glass
            .objects()
            .take(MOST_SORTED + 1)
            .map(|object| (distance(object.0), object))
            .collect();
        objects.sort_by(|a, b| b.0.total_cmp(&a.0));

        let attachments = Attachments {
            color: &targets.shaded,
            depth: Some(&targets.depth),
            clear: Clear::Nothing,
            area: stage.view.rect(),
        };
        commands.pass(&attachments, || {
            commands.bind(&pipeline);
            let both_sides = |draw: &mut dyn FnMut()| {
                for front_faces in [0_u32, 1] {
                    commands.push(FRAGMENT_CONSTANTS, &front_faces);
                    draw();
                }
            };
            if objects.len() > MOST_SORTED {
                return both_sides(&mut || self.mirror.glass.draw_all(commands));
            }
            let mut drawer = Drawer::new(commands, draw::GLASS);
            for (_, (slot, addresses)) in objects {
                both_sides(&mut || drawer.draw(slot..slot + 1, addresses.clone()));
            }
        });
        commands.barrier();
        self.mark(commands, "glass");
        Ok(())
    }
}

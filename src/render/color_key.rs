//! The colour-key method: IDs drawn into an RGBA8 target with a depth test, and small windows of both copied back.

use std::sync::Arc;

use ash::vk;

use super::drawer::Drawer;
use super::records::{FrameRecord, draw};
use super::shaders::Shader;
use super::survivors::Candidates;
use super::targets::KEY_FORMAT;
use super::uniforms::linear_depth;
use super::{Readback, Renderer, Result, Stage};
use crate::gpu::{Attachments, Clear, Commands, Image};
use crate::query::{Filter, Rect};

pub(super) struct KeyTargets {
    keys: Image,
    depth: Image,
}

/// Windows that are being copied back: all their keys, then all their depths.
pub(crate) struct KeyWindows {
    words: Readback<u32>,
    frame: FrameRecord,
}

impl KeyWindows {
    /// The ID, and the depth along the view axis, of a pixel counted through all the windows.
    pub fn pixel(&self, index: usize) -> (u32, f64) {
        let (keys, depths) = self.words.values().split_at(self.words.count() / 2);
        (
            u32::from_le(keys[index]),
            linear_depth(&self.frame, f32::from_bits(depths[index])),
        )
    }
}

impl Renderer {
    /// Submits the drawing and copying of windows that lie inside the image.
    pub fn read_keys(
        &mut self,
        stage: Stage,
        filter: &Filter,
        windows: &[Rect],
    ) -> Result<KeyWindows> {
        let (pipeline, commands) = (self.shaders.get(Shader::ColorKey)?, self.queue.begin()?);
        commands.barrier();
        let targets = self.key_targets_for(&commands, stage.view.size())?;
        let frame = self.frame_record(stage, Some(filter))?;
        self.bind_frame(&commands, &frame)?;
        let candidates = Candidates::find(stage, filter, windows);
        let survivors = self.survivors(&commands, stage, &frame, &candidates)?;

        let pixels: usize = windows.iter().map(|window| window.pixel_count()).sum();
        let (words, mut offset) = (Readback::new(&commands, 2 * pixels)?, 0);
        for (index, &area) in windows.iter().enumerate() {
            commands.pass(
                &Attachments {
                    color: &targets.keys,
                    depth: Some(&targets.depth),
                    clear: Clear::All,
                    area,
                },
                || {
                    commands.bind(&pipeline);
                    survivors.draw(&mut Drawer::new(&commands, draw::OPAQUE), index);
                    if !self.mirror.glass.is_empty() {
                        survivors.draw(&mut Drawer::new(&commands, draw::GLASS), index);
                    }
                },
            );
            commands.barrier();
            commands.read_image(&targets.keys, area, words.buffer(), offset);
            commands.read_image(
                &targets.depth,
                area,
                words.buffer(),
                offset + 4 * pixels as u64,
            );
            commands.barrier();
            offset += 4 * area.pixel_count() as u64;
        }
        self.submit_for_host(commands)?;
        Ok(KeyWindows { words, frame })
    }

    /// They have the image's full size: a viewport moved onto the window would round differently.
    fn key_targets_for(&mut self, commands: &Commands, size: [u32; 2]) -> Result<Arc<KeyTargets>> {
        let image = |format, usage| Image::new(commands, "colour keys", size, format, usage);
        let make = || {
            let keys = image(KEY_FORMAT, vk::ImageUsageFlags::COLOR_ATTACHMENT)?;
            Ok(KeyTargets {
                keys,
                depth: image(
                    vk::Format::D32_SFLOAT,
                    vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT,
                )?,
            })
        };
        Ok(self.queue.renew(
            &mut self.key_targets,
            |targets| targets.keys.size == size,
            make,
        )?)
    }
}

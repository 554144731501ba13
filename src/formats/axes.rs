//! The files' units and up axes, and bringing those that differ together.

use std::path::Path;

use glam::{DAffine3, DQuat, DVec3};

use super::error::{Result, shown};
use crate::scene::Scene;

/// What a file says of its coordinates.
#[derive(Clone, Copy, Default)]
pub(super) struct Axes {
    /// In metres.
    pub unit: Option<f64>,
    pub up: Option<DVec3>,
}

/// The unit and the up axis of the first files of a load that have them.
#[derive(Default)]
pub(super) struct SharedAxes {
    first: Axes,
    has_mixed_units: bool,
}

impl SharedAxes {
    /// Takes note of a file, whose objects and cameras are the scene's last. With `align`, it converts them.
    pub fn add(
        &mut self,
        scene: &mut Scene,
        (path, own): (&Path, Axes),
        first: FirstOfFile,
        align: bool,
    ) -> Result<()> {
        self.first = Axes {
            unit: self.first.unit.or(own.unit),
            up: self.first.up.or(own.up),
        };
        let scale = own
            .unit
            .zip(self.first.unit)
            .map_or(1.0, |(own, shared)| own / shared);
        let turn = own
            .up
            .zip(self.first.up)
            .filter(|(own, shared)| own != shared);
        if align && (scale != 1.0 || turn.is_some()) {
            let turn = turn.map_or(DQuat::IDENTITY, |(own, shared)| {
                DQuat::from_rotation_arc(own, shared)
            });
            // The axes are the world's, so the turn is made of whole numbers, but for its rounding.
            let turn = glam::DMat3::from_cols_array(
                &glam::DMat3::from_quat(turn).to_cols_array().map(f64::round),
            );
            convert(scene, first, DAffine3::from_mat3(turn * scale))?;
        } else if scale != 1.0 || turn.is_some() {
            self.has_mixed_units |= scale != 1.0;
            log::info!(target: "vkpick::note", "{}: its unit or up axis is not the first file's; --align converts it", shown(path));
        }
        scene.set_unit(self.first.unit.filter(|_| !self.has_mixed_units))?;
        Ok(scene.set_up(self.first.up)?)
    }
}

/// How many objects and cameras came before a file's.
#[derive(Clone, Copy)]
pub(super) struct FirstOfFile {
    objects: usize,
    cameras: usize,
}

impl FirstOfFile {
    pub fn next_in(scene: &Scene) -> Self {
        Self {
            objects: scene.object_count(),
            cameras: scene.cameras().len(),
        }
    }
}

fn convert(scene: &mut Scene, first: FirstOfFile, transform: DAffine3) -> Result<()> {
    let ids: Vec<_> = scene
        .objects()
        .skip(first.objects)
        .map(|(id, _)| id)
        .collect();
    for id in ids {
        scene.update(id, |object| object.transform = transform * object.transform)?;
    }
    // They would look at where the file was.
    scene.cameras_mut().truncate(first.cameras);
    Ok(())
}

//! The objects and poses on the GPU. Only what has changed goes up, and a camera move changes nothing.

use std::ops::Range;

use glam::{Affine3A, DAffine3, Mat3, Vec3};
use rayon::prelude::*;

use super::meshes::Meshes;
use super::upload::{Pool, Uploader};
use crate::gpu::Result;
use crate::render::abi::{self, ObjectRecord, flags, split};
use crate::scene::{Changes, Picking, Scene};

/// How many records are built at a time.
const BATCH: usize = 16_384;

pub(super) struct Objects {
    pub records: Pool,
    pub poses: Pool,
    /// Whether an object has ever been visible but open to queries passing through, so that they may see another
    /// scene than the picture does.
    pub has_ghosts: bool,
}

impl Default for Objects {
    fn default() -> Self {
        Self {
            records: Pool::new("the scene's objects"),
            poses: Pool::new("poses"),
            has_ghosts: false,
        }
    }
}

impl Objects {
    pub fn update(
        &mut self,
        uploader: &mut Uploader,
        scene: &Scene,
        meshes: &Meshes,
        changes: &Changes,
    ) -> Result<()> {
        if changes.poses {
            self.update_poses(uploader, scene)?;
        }
        let (count, size) = (scene.objects.entries.len(), size_of::<ObjectRecord>());
        uploader.reserve(&mut self.records, (count * size) as u64)?;
        for slots in changed_ranges(changes, count) {
            let record = |slot| record(scene, meshes, slot);
            let records: Vec<_> = if slots.len() < 1024 {
                slots.clone().map(record).collect()
            } else {
                slots.clone().into_par_iter().map(record).collect()
            };
            let is_ghost = |record: &ObjectRecord| {
                let passes = abi::OBJECT_PASSES | abi::OBJECT_PASSES << abi::OBJECT_HOVER_SHIFT;
                record.id != 0 && (record.flags & passes != 0 || record.layers == 0)
            };
            self.has_ghosts |= records.iter().any(is_ghost);
            uploader.write(&mut self.records, slots.start, &records)?;
        }
        Ok(())
    }

    /// `pose.glsl` describes the layout.
    fn update_poses(&mut self, uploader: &mut Uploader, scene: &Scene) -> Result<()> {
        let mut rows = vec![[0_u32; 4]; scene.poses().index_limit()];
        for (slot, pose) in scene.poses().iter() {
            rows[slot.index()][0] = rows.len() as u32;
            let [joints, morphs] = [pose.joints.len(), pose.morphs.len()].map(|count| count as u32);
            rows.push([pose.mirrored.into(), joints, morphs, 0]);
            let matrices = [&pose.matrix].into_iter().chain(&pose.joints);
            rows.extend(matrices.flat_map(matrix_rows));
            for &(target, weight) in &pose.morphs {
                rows.push([target, weight.to_bits(), 0, 0]);
            }
        }
        uploader.write(&mut self.poses, 0, &rows)
    }
}

fn record(scene: &Scene, meshes: &Meshes, slot: usize) -> ObjectRecord {
    let entry = &scene.objects.entries[slot];
    let object = &entry.object;
    let Some(mesh) = entry.live().and_then(|object| meshes.address(object.mesh)) else {
        return ObjectRecord {
            flags: abi::OBJECT_HIDDEN,
            ..ObjectRecord::default()
        };
    };
    let material = object
        .material
        .map_or(0, |material| material.index() as u32 + 1);
    let StoredTransform { high, low, linear } = stored_transform(scene, slot as u32);
    let response = |picking| {
        flags([
            (abi::OBJECT_BLOCKS, picking == Picking::Blocks),
            (abi::OBJECT_PASSES, picking == Picking::PassThrough),
        ])
    };
    let state = flags([
        (abi::OBJECT_HIDDEN, !object.visible),
        (
            abi::OBJECT_MIRRORED,
            object.transform.matrix3.determinant() < 0.0,
        ),
        (abi::OBJECT_RIGGED, object.pose.is_some()),
        (abi::OBJECT_CAP, entry.owner.is_some()),
        (abi::OBJECT_MOVES_ON_GPU, scene.is_agent(slot as u32)),
    ]);
    let (first_frame, frames) = scene.keyframe_range(object);
    let pose = object.pose.map(|pose| pose.index() as u32);
    let [red, green, blue] = object.tint;
    ObjectRecord {
        high,
        low,
        x: linear.x_axis,
        y: linear.y_axis,
        z: linear.z_axis,
        flags: state
            | response(object.picking)
            | response(object.hovering) << abi::OBJECT_HOVER_SHIFT
            | material << abi::OBJECT_MATERIAL_SHIFT,
        mesh,
        id: entry.id.map_or(0, |id| id.get()),
        motion: entry.owner.or(pose).unwrap_or(first_frame | frames << 16),
        tint: u32::from_le_bytes([red, green, blue, 255]),
        phase: object.playback.phase,
        speed: object.playback.speed,
        layers: object.layers,
    }
}

/// An object's transform as its record holds it.
pub(in crate::render) struct StoredTransform {
    pub linear: Mat3,
    /// The translation is `high + low`.
    pub high: Vec3,
    pub low: Vec3,
}

pub(in crate::render) fn stored_transform(scene: &Scene, slot: u32) -> StoredTransform {
    let placement = scene.placement(&scene.objects.entries[slot as usize].object);
    let placement =
        relative_transform(scene, slot).map_or(placement, |relative| relative * placement);
    let (high, low) = split(placement.translation);
    StoredTransform {
        linear: placement.matrix3.as_mat3(),
        high,
        low,
    }
}

/// For an object that moves on the GPU: from the world to the coordinates of its GPU transform, at time 0.
pub(super) fn relative_transform(scene: &Scene, slot: u32) -> Option<DAffine3> {
    let flock = scene.flock.as_ref().filter(|_| scene.is_agent(slot))?;
    Some(
        flock
            .start_frame(((slot - flock.first_slot) / flock.objects_per_agent) as usize)
            .inverse(),
    )
}

fn matrix_rows(matrix: &Affine3A) -> [[u32; 4]; 3] {
    let columns = matrix.to_cols_array_2d();
    [0, 1, 2].map(|row| columns.map(|column| column[row].to_bits()))
}

/// The changed slots, as short ranges that do not overlap.
pub(super) fn changed_ranges(changes: &Changes, count: usize) -> Vec<Range<usize>> {
    if changes.all_objects {
        return (0..count)
            .step_by(BATCH)
            .map(|start| start..count.min(start + BATCH))
            .collect();
    }
    let mut slots = changes.slots.clone();
    slots.sort_unstable();
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for slot in slots.into_iter().map(|slot| slot as usize) {
        match ranges.last_mut() {
            Some(last) if slot < last.end || (slot == last.end && last.len() < BATCH) => {
                last.end = slot + 1
            }
            _ => ranges.push(slot..slot + 1),
        }
    }
    ranges
}

//! The camera as shaders see it, and the ring of uniform blocks that carries it.

use std::sync::Arc;

use ash::vk;
use glam::{DVec2, DVec3};

use super::features::flags;
use super::records::{FrameRecord, split};
use crate::gpu::{
    Buffer, Commands, DescriptorSet, Device, Place, Queue, Resource, Result, SetLayout,
};
use crate::scene::{Bounds, Scene, View};

const ORTHOGRAPHIC: u32 = 1;
const POSED: u32 = 2;
pub(super) const QUERY: u32 = 4;
pub(super) const HOVER: u32 = 8;
pub(super) const SELECTED_ONLY: u32 = 16;

const RING_BLOCKS: usize = 1024;
/// A multiple of every device's alignment.
const BLOCK_BYTES: usize = size_of::<FrameRecord>().next_multiple_of(256);

pub(super) struct Uniforms {
    pub layout: SetLayout,
    set: DescriptorSet,
    ring: Buffer,
    /// The last submission to use each block.
    users: Vec<u64>,
    next: usize,
}

impl Uniforms {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let layout = SetLayout::new(
            device,
            &[vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC],
            vk::ShaderStageFlags::ALL,
        )?;
        let ring = Buffer::new(
            device,
            "uniforms",
            (RING_BLOCKS * BLOCK_BYTES) as u64,
            Place::Shared,
        )?;
        let set = DescriptorSet::new(
            &layout,
            &[Resource::Buffer(&ring, size_of::<FrameRecord>() as u64)],
        )?;
        Ok(Self {
            layout,
            set,
            ring,
            users: vec![0; RING_BLOCKS],
            next: 0,
        })
    }

    /// Makes `record` the frame for the commands that follow.
    pub fn bind(
        &mut self,
        queue: &mut Queue,
        commands: &Commands,
        record: &FrameRecord,
    ) -> Result<()> {
        let block = self.next;
        self.next = (block + 1) % RING_BLOCKS;
        let last_user = std::mem::replace(&mut self.users[block], commands.serial);
        if last_user > queue.finished() {
            queue.wait(last_user)?;
        }
        self.ring
            .write(block * BLOCK_BYTES, std::slice::from_ref(record));
        commands.bind_set(0, &self.set, &[(block * BLOCK_BYTES) as u32]);
        Ok(())
    }
}

/// The camera, the time and the cuts. `bounds` holds all that is drawn.
pub(super) fn camera_record(scene: &Scene, view: &View, bounds: Bounds) -> FrameRecord {
    let eye = view.camera().eye;
    let size = DVec2::from(view.size().map(f64::from));
    let (scale, shift) = (2.0 * view.focal / size, 2.0 * view.centre / size - 1.0);
    let (near, far) = depth_range(view, bounds);
    let (clip_w, clip_z) = match view.is_orthographic() {
        true => (
            DVec3::ZERO.extend(1.0),
            (-view.forward).extend(far) / (far - near),
        ),
        false => (view.forward.extend(0.0), DVec3::ZERO.extend(near)),
    };
    let mut sections = [[0.0; 4]; 4];
    for (plane, section) in sections.iter_mut().zip(scene.sections()) {
        let from_eye = section
            .normal
            .extend(section.normal.dot(eye) - section.distance)
            / section.normal.length();
        *plane = from_eye.as_vec4().to_array();
    }
    let (eye_high, eye_low) = split(eye);
    FrameRecord {
        clip_x: ((view.right * scale.x).extend(0.0) + clip_w * shift.x)
            .as_vec4()
            .to_array(),
        clip_y: ((view.down * scale.y).extend(0.0) + clip_w * shift.y)
            .as_vec4()
            .to_array(),
        clip_z: clip_z.as_vec4().to_array(),
        clip_w: clip_w.as_vec4().to_array(),
        eye_high,
        eye_low,
        time: scene.time().unwrap_or(0.0) as f32,
        flags: flags([
            (ORTHOGRAPHIC, view.is_orthographic()),
            (POSED, scene.time().is_some()),
        ]),
        right: view.right.as_vec3(),
        down: view.down.as_vec3(),
        forward: view.forward.as_vec3(),
        min_alpha: scene.min_alpha(),
        sections,
        focal: view.focal.as_vec2(),
        centre: view.centre.as_vec2(),
        size: size.as_vec2(),
        ..Default::default()
    }
}

/// Near and far planes that cut nothing in front of the eye. Perspective uses only the near one.
fn depth_range(view: &View, bounds: Bounds) -> (f64, f64) {
    if bounds.is_empty() {
        return (1.0, 2.0);
    }
    let (offset, reach) = (bounds.centre() - view.camera().eye, bounds.size() / 2.0);
    let (middle, depth_reach) = (offset.dot(view.forward), reach.dot(view.forward.abs()));
    let farthest = (offset.length() + reach.length()).max(1e-20);
    if view.is_orthographic() {
        let slack = depth_reach * 1.01 + farthest * 1e-3;
        let near = (middle - slack).max(0.0);
        return (near, (middle + slack).max(near + slack));
    }
    // Reversed floating-point depth loses nothing to a close near plane. A power of two only shifts its exponent,
    // so objects that come and go elsewhere do not change how depths round.
    let near = ((middle - depth_reach - farthest * 1e-5) / 2.0).max(farthest * 1e-9);
    (near.log2().floor().exp2(), farthest)
}

/// The depth along the view axis that a depth-buffer value stands for.
pub(super) fn linear_depth(frame: &FrameRecord, stored: f32) -> f64 {
    let (clip_z, stored) = (glam::Vec4::from(frame.clip_z).as_dvec4(), f64::from(stored));
    if frame.flags & ORTHOGRAPHIC == 0 {
        clip_z.w / stored
    } else {
        (clip_z.w - stored) / clip_z.truncate().length()
    }
}

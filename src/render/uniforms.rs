//! The uniforms that every shader reads, and the ring buffer that carries them.

use std::sync::Arc;

use ash::vk;
use bytemuck::Zeroable;
use glam::{DVec2, DVec3, UVec2};

use super::FrameInputs;
use super::abi::{self, CameraRecord, FrameRecord, flags, split};
use crate::gpu::{
    Buffer, Commands, DescriptorSet, Device, MemoryLocation, Queue, Resource, Result, SetLayout,
};
use crate::query::Filter;
use crate::scene::{Scene, View, keyframe_time};

/// A multiple of every device's alignment, with room for a frame and one camera.
const CELL_BYTES: usize = 768;
const RING_CELLS: usize = 1024;
/// The size of the uniform block, of which only the cameras in use are written.
const BLOCK_BYTES: usize =
    size_of::<FrameRecord>() + abi::MAX_VIEWS as usize * size_of::<CameraRecord>();

const _: () = assert!(BLOCK_BYTES <= 16 << 10);

/// The uniforms of a picture or a query.
pub(super) struct FrameUniforms {
    pub record: FrameRecord,
    pub cameras: Vec<CameraRecord>,
    /// The bits of the shaders' specialisation constant.
    pub features: u32,
    /// What `record.excluded` points to.
    _excluded: Option<Buffer>,
}

impl FrameUniforms {
    /// All but the look, and the addresses of the scene's and the view's buffers. The views have one size and one
    /// kind of projection. `filter` is `None` for the picture.
    pub fn new(
        device: &Arc<Device>,
        inputs: FrameInputs,
        views: &[View],
        filter: Option<&Filter>,
    ) -> Result<Self> {
        let scene = inputs.scene;
        let excluded_ids = filter.iter().flat_map(|filter| &filter.exclude);
        let mut slots: Vec<u32> = excluded_ids
            .filter_map(|&id| scene.objects.slot(id))
            .collect();
        slots.sort_unstable();
        let excluded = (!slots.is_empty())
            .then(|| Buffer::with(device, "a query", &slots))
            .transpose()?;
        let mut section_normals = [[0.0; 4]; _];
        for (normal, plane) in section_normals
            .iter_mut()
            .zip(planes_from_eye(scene, &views[0]))
        {
            *normal = plane;
        }
        let record = FrameRecord {
            section_normals,
            section_count: scene.cutting_planes().len() as u32,
            point_size: scene.point_size(),
            anisotropy: if device.is_tuned_for_software() { 1 } else { 8 },
            size: views[0].size(),
            keyframe_time: keyframe_time(scene.time().unwrap_or(0.0)),
            flags: flags([
                (abi::FRAME_POSED, scene.time().is_some()),
                (abi::FRAME_QUERY, filter.is_some()),
                (abi::FRAME_HOVER, filter.is_some_and(|filter| filter.hover)),
            ]),
            min_alpha: scene.min_alpha(),
            layers: filter.map_or(u32::MAX, |filter| filter.layers),
            excluded: excluded.as_ref().map_or(0, |buffer| buffer.address),
            excluded_count: slots.len() as u32,
            ..FrameRecord::default()
        };
        let features = flags([
            (abi::FEATURE_ORTHOGRAPHIC, views[0].is_orthographic()),
            (abi::FEATURE_MANY_VIEWS, views.len() > 1),
            (abi::FEATURE_SECTIONS, !scene.cutting_planes().is_empty()),
        ]);
        let cameras = views
            .iter()
            .map(|view| camera_record(scene, view))
            .collect();
        Ok(Self {
            record,
            cameras,
            features,
            _excluded: excluded,
        })
    }
}

/// The cutting planes, with unit normals and measured from the eye. They are positive on the side that goes.
pub(super) fn planes_from_eye(scene: &Scene, view: &View) -> impl Iterator<Item = [f32; 4]> {
    scene.cutting_planes().iter().map(|plane| {
        let from_eye = plane.normal.extend(plane.height(view.camera().eye));
        (from_eye / plane.normal.length()).as_vec4().to_array()
    })
}

pub(super) fn camera_record(scene: &Scene, view: &View) -> CameraRecord {
    let eye = view.camera().eye;
    let subpixels = f64::from(abi::SUBPIXELS);
    let middle = (UVec2::from(view.size()) / 2).as_dvec2();
    let scale = view.focal * subpixels;
    let shift = (view.centre - middle) * subpixels;
    // What homogeneous coordinates are divided by.
    let divisor = match view.is_orthographic() {
        true => DVec3::ZERO.extend(1.0),
        false => view.forward.extend(0.0),
    };
    let mut section_offsets = [0.0; _];
    for (offset, plane) in section_offsets.iter_mut().zip(planes_from_eye(scene, view)) {
        *offset = plane[3];
    }
    let (eye_high, eye_low) = split(eye);
    CameraRecord {
        screen_x: ((view.right * scale.x).extend(0.0) + divisor * shift.x)
            .as_vec4()
            .to_array(),
        screen_y: ((view.down * scale.y).extend(0.0) + divisor * shift.y)
            .as_vec4()
            .to_array(),
        eye_high,
        eye_low,
        right: view.right.as_vec3(),
        down: view.down.as_vec3(),
        forward: view.forward.as_vec3(),
        pixel_size: (DVec2::ONE / view.focal).as_vec2(),
        centre: view.centre.as_vec2(),
        section_offsets,
        ..CameraRecord::zeroed()
    }
}

pub(super) struct Uniforms {
    pub layout: SetLayout,
    set: DescriptorSet,
    ring: Buffer,
    /// The last submission to use each cell.
    users: Vec<u64>,
    next_cell: usize,
}

impl Uniforms {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let kinds = [vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC];
        let layout = SetLayout::new(device, &kinds, vk::ShaderStageFlags::ALL)?;
        let bytes = RING_CELLS * CELL_BYTES + BLOCK_BYTES;
        let ring = Buffer::new(device, "uniforms", bytes as u64, MemoryLocation::Shared)?;
        let set = DescriptorSet::new(&layout, &[Resource::Buffer(&ring, BLOCK_BYTES as u64)])?;
        Ok(Self {
            layout,
            set,
            ring,
            users: vec![0; RING_CELLS],
            next_cell: 0,
        })
    }

    /// Makes `frame` the uniforms of the commands that follow.
    pub fn bind(
        &mut self,
        queue: &mut Queue,
        commands: &Commands,
        frame: &FrameUniforms,
    ) -> Result<()> {
        let bytes = size_of::<FrameRecord>() + size_of_val(frame.cameras.as_slice());
        let cells = bytes.div_ceil(CELL_BYTES);
        let first = if self.next_cell + cells > RING_CELLS {
            0
        } else {
            self.next_cell
        };
        self.next_cell = first + cells;
        for user in &mut self.users[first..self.next_cell] {
            if *user > queue.finished() {
                queue.wait(*user)?;
            }
            *user = commands.serial;
        }
        let offset = first * CELL_BYTES;
        self.ring.write(offset, &[frame.record]);
        self.ring
            .write(offset + size_of::<FrameRecord>(), &frame.cameras);
        commands.bind_set(0, &self.set, &[offset as u32]);
        Ok(())
    }
}

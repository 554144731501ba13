//! A picker with a pipeline that draws flat layers, whose right answers are plain to see.

use std::mem::ManuallyDrop;

use ash::vk;
use vkpick::pick::{
    Config, DEBUG_DEPTH_FORMAT, DEBUG_FORMAT, Draw, Hit, Memory, OwnMemory, Pass, Picker, Request,
    Status,
};
use vkpick::{Pixel, Rect};

use crate::device::Device;
use crate::embed::gpu::{Commands, Gpu};

pub const SIDE: i32 = 64;
pub const VIEWPORT: vk::Viewport = viewport(0.0, 0.0, SIDE as f32, SIDE as f32);
pub const MIDDLE: Pixel = Pixel::new(30, 33);
/// The rank that `layers.frag` discards.
pub const CUT_OUT: u32 = 0xdead;

pub const fn viewport(x: f32, y: f32, width: f32, height: f32) -> vk::Viewport {
    vk::Viewport {
        x,
        y,
        width,
        height,
        min_depth: 0.0,
        max_depth: 1.0,
    }
}

/// A quad that faces the eye.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    pub id: u32,
    pub rank: u32,
    pub depth: f32,
    /// Left, top, right and bottom, in normalised device coordinates.
    pub edges: [f32; 4],
}

impl Layer {
    /// Fills the viewport.
    pub fn new(id: u32, depth: f32) -> Self {
        Self {
            id,
            rank: 0,
            depth,
            edges: [-1.0, -1.0, 1.0, 1.0],
        }
    }

    pub fn rank(self, rank: u32) -> Self {
        Self { rank, ..self }
    }

    /// Covers just these pixels of [`VIEWPORT`].
    pub fn over(self, area: Rect) -> Self {
        let edges = [
            area.min().x,
            area.min().y,
            area.max().x + 1,
            area.max().y + 1,
        ];
        Self {
            edges: edges.map(|edge| edge as f32 / SIDE as f32 * 2.0 - 1.0),
            ..self
        }
    }

    /// What `layers.frag` writes for this layer.
    pub fn payload(&self, at: Pixel) -> [u32; 12] {
        let first = [self.id, self.rank, at.x as u32, at.y as u32];
        bytemuck::cast([
            first,
            first.map(|word| !word),
            first.map(|word| word ^ 0x5555_5555),
        ])
    }

    fn vertices(&self) -> [[u32; 6]; 6] {
        [(0, 1), (2, 1), (2, 3), (0, 1), (2, 3), (0, 3)].map(|(x, y)| {
            let [x, y, z, w] = [self.edges[x], self.edges[y], self.depth, 1.0].map(f32::to_bits);
            [x, y, z, w, self.id, self.rank]
        })
    }
}

#[derive(Clone, Copy)]
pub enum Shader {
    /// `layers.frag`.
    Own,
    Ready,
}

#[derive(Clone, Copy)]
pub struct Setup {
    pub shader: Shader,
    pub reversed: bool,
    pub set: u32,
    pub adjust: fn(Config) -> Config,
}

pub const OWN: Setup = Setup {
    shader: Shader::Own,
    reversed: false,
    set: 0,
    adjust: |config| config,
};
pub const READY: Setup = Setup {
    shader: Shader::Ready,
    ..OWN
};

#[derive(Clone, Copy)]
pub struct Frame {
    pub number: u64,
    pub commands: Commands,
}

pub struct Rig<'a, M: Memory = OwnMemory> {
    pub gpu: &'a Gpu<'a>,
    pub picker: ManuallyDrop<Picker<M>>,
    pub memory: &'a mut M,
    pub viewport: vk::Viewport,
    layout: vk::PipelineLayout,
    /// Without and with the debug attachment.
    pipelines: [vk::Pipeline; 2],
    vertices: vk::Buffer,
    layer_count: u32,
    frames: u64,
}

pub fn own_memory(device: &Device) -> OwnMemory {
    // SAFETY: the handles belong together.
    unsafe { OwnMemory::new(device.gpu.instance, device.gpu.physical) }
}

/// Runs `test` on a rig that shows `layers`.
pub fn with(device: &Device, setup: Setup, layers: &[Layer], test: impl FnOnce(&mut Rig)) {
    test(Rig::new(device, &mut own_memory(device), setup).show(layers));
}

/// The same on every kind of device.
pub fn each(setup: Setup, layers: &[Layer], test: impl Fn(&mut Rig)) {
    crate::device::each(|device| with(device, setup, layers, &test));
}

impl<'a, M: Memory> Rig<'a, M> {
    pub fn new(device: &'a Device, memory: &'a mut M, setup: Setup) -> Self {
        let Device {
            gpu,
            features,
            extras,
        } = device;
        let config = Config::new(features)
            .atomics64(extras.atomics64)
            .dynamic_rendering(extras.dynamic_rendering);
        let config = (setup.adjust)(
            config
                .reversed_depth(setup.reversed)
                .descriptor_set(setup.set),
        );
        // SAFETY: the configuration says what the device has, and the layouts are the device's.
        let (picker, layout) = unsafe {
            let picker =
                Picker::new(gpu.instance, gpu.physical, &gpu.device, memory, &config).unwrap();
            let empty = gpu
                .device
                .create_descriptor_set_layout(&Default::default(), None)
                .unwrap();
            let mut sets = vec![
                gpu.own(empty, ash::Device::destroy_descriptor_set_layout);
                setup.set as usize
            ];
            sets.push(picker.set_layout());
            (ManuallyDrop::new(picker), gpu.layout(&sets, 4).unwrap())
        };
        let pipelines = [false, true]
            .map(|debug| pipeline(device, &picker, layout, setup, debug).unwrap_or_default());
        let vertices = vk::Buffer::null();
        Self {
            gpu,
            picker,
            memory,
            viewport: VIEWPORT,
            layout,
            pipelines,
            vertices,
            layer_count: 0,
            frames: 0,
        }
    }

    /// Sets what later frames draw, in this order.
    pub fn show(&mut self, layers: &[Layer]) -> &mut Self {
        let vertices: Vec<_> = layers.iter().map(Layer::vertices).collect();
        self.vertices = self
            .gpu
            .buffer(
                bytemuck::cast_slice(&vertices),
                vk::BufferUsageFlags::VERTEX_BUFFER,
            )
            .unwrap()
            .raw;
        self.layer_count = layers.len() as u32;
        self
    }

    pub fn begin(&mut self) -> Frame {
        let commands = self.gpu.commands().unwrap();
        // SAFETY: the command buffer is new.
        unsafe {
            self.gpu
                .device
                .begin_command_buffer(commands.raw, &Default::default())
        }
        .unwrap();
        self.frames += 1;
        Frame {
            number: self.frames,
            commands,
        }
    }

    pub fn pass(&self, frame: Frame) -> Pass {
        Pass::new(frame.number, self.viewport, self.layout)
    }

    /// Records the waiting requests, drawing only the layers whose indices `keep` accepts. Returns the calls to draw.
    pub fn record_pass(
        &mut self,
        frame: Frame,
        pass: &Pass,
        keep: impl Fn(&Draw, usize) -> bool,
    ) -> Result<Vec<Draw>, vkpick::pick::Error> {
        let (device, raw, mut calls) = (&self.gpu.device, frame.commands.raw, Vec::new());
        // SAFETY: the frame is recording, and the pipelines were made for this picker.
        unsafe {
            self.picker.record(raw, pass, |draw| {
                device.cmd_bind_pipeline(
                    raw,
                    vk::PipelineBindPoint::GRAPHICS,
                    self.pipelines[usize::from(draw.debug)],
                );
                device.cmd_bind_vertex_buffers(raw, 0, &[self.vertices], &[0]);
                // Neighbours share a draw, within which hardware runs fragments most freely.
                let kept: Vec<_> = (0..self.layer_count)
                    .filter(|&index| keep(draw, index as usize))
                    .collect();
                for run in kept.chunk_by(|a, b| a + 1 == *b) {
                    device.cmd_draw(raw, run.len() as u32 * 6, 1, run[0] * 6, 0);
                }
                calls.push(*draw);
            })?;
        }
        Ok(calls)
    }

    pub fn record(&mut self, frame: Frame) -> Vec<Draw> {
        self.record_pass(frame, &self.pass(frame), |_, _| true)
            .unwrap()
    }

    pub fn submit(&mut self, frame: Frame) -> Frame {
        // SAFETY: the frame is recording.
        unsafe { self.gpu.submit(frame.commands) }.unwrap();
        frame
    }

    /// Submits a frame with the waiting requests.
    pub fn launch(&mut self) -> Frame {
        let frame = self.begin();
        self.record(frame);
        self.submit(frame)
    }

    /// Waits for a frame that was submitted, and tells the picker.
    pub fn finish(&mut self, frame: Frame) {
        self.gpu.wait(frame.commands).unwrap();
        // SAFETY: the fence has signalled, and one queue finishes its work in order.
        unsafe { self.picker.frame_finished(frame.number) };
    }

    pub fn reserve_regions(&mut self, pixels: usize) {
        // SAFETY: the tests call this only when every frame has finished.
        unsafe { self.picker.reserve_regions(self.memory, pixels) }.unwrap();
    }

    pub fn run(&mut self) {
        let frame = self.launch();
        self.finish(frame);
    }

    pub fn ask(&mut self, request: Request) -> Status {
        let ticket = self.picker.request(request).unwrap();
        self.run();
        self.picker.poll(ticket)
    }

    pub fn nearest(&mut self, at: impl Into<Pixel>) -> Option<Hit> {
        hits(self.ask(Request::nearest(at))).pop()
    }
}

impl<M: Memory> Drop for Rig<'_, M> {
    fn drop(&mut self) {
        // SAFETY: the device is idle, and the picker is not used again.
        unsafe {
            self.gpu.device.device_wait_idle().ok();
            ManuallyDrop::take(&mut self.picker).destroy(self.memory);
        }
    }
}

/// A shader of `shaders/tests`. `VKPICK_TEST_SHADERS` names a folder with those that pick, from another compiler.
pub fn spirv(name: &str) -> Vec<u8> {
    let other = std::env::var("VKPICK_TEST_SHADERS")
        .ok()
        .filter(|_| name != "layers.vert");
    let folder = other.as_deref().unwrap_or(env!("OUT_DIR"));
    std::fs::read(format!("{folder}/{name}.spv")).unwrap()
}

/// `None` for a debug pipeline that the device cannot use.
fn pipeline<M: Memory>(
    Device { gpu, extras, .. }: &Device,
    picker: &Picker<M>,
    layout: vk::PipelineLayout,
    setup: Setup,
    debug: bool,
) -> Option<vk::Pipeline> {
    if debug && !extras.dynamic_rendering {
        return None;
    }
    let shader = |name: &str| {
        let code = spirv(name);
        // SAFETY: the build made it, and the variant suits the device.
        unsafe { gpu.shader(&code) }.unwrap()
    };
    let fragment = match (setup.shader, debug) {
        (Shader::Ready, false) => picker.fragment_shader(),
        (Shader::Ready, true) => picker.debug_fragment_shader(),
        (Shader::Own, _) => {
            let suffix = |wanted, suffix| if wanted { suffix } else { "" };
            shader(
                &[
                    "layers.frag",
                    suffix(extras.atomics64, ".atomic64"),
                    suffix(debug, ".debug"),
                ]
                .concat(),
            )
        }
    };
    let attributes = [
        (0, vk::Format::R32G32B32A32_SFLOAT),
        (1, vk::Format::R32G32_UINT),
    ]
    .map(|(location, format)| vk::VertexInputAttributeDescription {
        location,
        binding: 0,
        format,
        offset: location * 16,
    });
    let bindings = [vk::VertexInputBindingDescription::default().stride(24)];
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_attribute_descriptions(&attributes)
        .vertex_binding_descriptions(&bindings);
    let mut formats = vk::PipelineRenderingCreateInfo::default();
    if debug {
        formats = formats
            .color_attachment_formats(&[DEBUG_FORMAT])
            .depth_attachment_format(DEBUG_DEPTH_FORMAT);
    }
    let base = vk::GraphicsPipelineCreateInfo::default()
        .layout(layout)
        .vertex_input_state(&input);
    let base = if extras.dynamic_rendering {
        base.push_next(&mut formats)
    } else {
        base.render_pass(picker.render_pass())
    };
    let nearer = if setup.reversed {
        vk::CompareOp::GREATER_OR_EQUAL
    } else {
        vk::CompareOp::LESS_OR_EQUAL
    };
    // SAFETY: the shaders suit the layout, the vertex input and the pass.
    Some(
        unsafe {
            gpu.pipeline(
                base,
                [shader("layers.vert"), fragment],
                debug.then_some(nearer),
            )
        }
        .unwrap(),
    )
}

/// The hits of a ticket that must have been answered.
pub fn hits(status: Status) -> Vec<Hit> {
    match status {
        Status::Miss => Vec::new(),
        Status::Hit(hit) => vec![hit],
        Status::Hits(hits) if !hits.is_empty() => hits,
        other => panic!("expected an answer, got {other:?}"),
    }
}

pub fn ids(status: Status) -> Vec<u32> {
    hits(status).iter().map(|hit| hit.id).collect()
}

pub fn shuffle<T>(items: &mut [T], seed: u64) {
    let mut state = seed;
    for last in (1..items.len()).rev() {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        items.swap(last, (state >> 33) as usize % (last + 1));
    }
}

/// A layer for each pixel of the first row: its ID is 100 more than its column.
pub fn row() -> Vec<Layer> {
    (0..SIDE)
        .map(|x| Layer::new(100 + x as u32, 0.5).over(Pixel::new(x, 0).into()))
        .collect()
}

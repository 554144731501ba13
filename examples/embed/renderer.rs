//! A plain forward renderer with several frames in flight. All that picking adds is marked `PICKING`.

use ash::vk;
use vkpick::Pixel; // PICKING
use vkpick::pick::{Config, OwnMemory, Pass, Picker, Request, Status, Ticket}; // PICKING

use super::gpu::{Buffer, Commands, Gpu, Result};
use super::scene::{self, Matrix, SIZE};

pub const FRAMES_IN_FLIGHT: u64 = 3;
const FORMATS: [vk::Format; 2] = [vk::Format::R8G8B8A8_UNORM, vk::Format::D32_SFLOAT];
const NO_SLOT: u32 = u32::MAX; // PICKING

/// The vertex shader's push constants.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Cube {
    clip_from_world: Matrix,
    centre: [f32; 3],
    id: u32,
    hover_slot: u32, // PICKING
}

pub struct Renderer<'a> {
    gpu: &'a Gpu<'a>,
    frames: Vec<(Commands, Buffer)>,
    image: vk::Image,
    render_pass: vk::RenderPass,
    framebuffer: vk::Framebuffer,
    vertices: vk::Buffer,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
    // PICKING {
    memory: OwnMemory,
    picker: Picker,
    pick_pipeline: vk::Pipeline,
    // }
}

impl<'a> Renderer<'a> {
    /// # Safety
    /// The device must have been made with `features`.
    pub unsafe fn new(gpu: &'a Gpu, features: &vk::PhysicalDeviceFeatures) -> Result<Self> {
        let blank = vec![0; (SIZE.width * SIZE.height * 4) as usize];
        let frame = |_| {
            Ok((
                gpu.commands()?,
                gpu.buffer(&blank, vk::BufferUsageFlags::TRANSFER_DST)?,
            ))
        };
        let frames = (0..FRAMES_IN_FLIGHT).map(frame).collect::<Result<_>>()?;
        let (image, render_pass, framebuffer) = target(gpu)?;
        let vertices = gpu
            .buffer(
                bytemuck::cast_slice(&scene::cube_vertices()),
                vk::BufferUsageFlags::VERTEX_BUFFER,
            )?
            .raw;
        let bindings = [vk::VertexInputBindingDescription::default().stride(12)];
        let attributes =
            [vk::VertexInputAttributeDescription::default().format(vk::Format::R32G32B32_SFLOAT)];
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings);
        let input = input.vertex_attribute_descriptions(&attributes);

        // SAFETY: every handle is this device's, and the shaders suit the layout and the vertex input.
        unsafe {
            // PICKING { The picker's descriptor set goes into the pipeline layout.
            let mut memory = OwnMemory::new(gpu.instance, gpu.physical);
            let picker = Picker::new(
                gpu.instance,
                gpu.physical,
                &gpu.device,
                &mut memory,
                &Config::new(features),
            )?;
            let layout = gpu.layout(&[picker.set_layout()], size_of::<Cube>())?;
            // }

            let vertex = gpu.shader(include_bytes!(concat!(
                env!("OUT_DIR"),
                "/embed.vert.highlight.spv"
            )))?;
            let fragment =
                gpu.shader(include_bytes!(concat!(env!("OUT_DIR"), "/embed.frag.spv")))?;
            let base = vk::GraphicsPipelineCreateInfo::default()
                .layout(layout)
                .vertex_input_state(&input);
            let pipeline = gpu.pipeline(
                base.render_pass(render_pass),
                [vertex, fragment],
                Some(vk::CompareOp::LESS),
            )?;

            // PICKING { The same, without the highlight or attachments, with the picker's pass and fragment shader.
            let vertex = gpu.shader(include_bytes!(concat!(env!("OUT_DIR"), "/embed.vert.spv")))?;
            let shaders = [vertex, picker.fragment_shader()];
            let pick_pipeline =
                gpu.pipeline(base.render_pass(picker.render_pass()), shaders, None)?;
            // }

            Ok(Self {
                gpu,
                frames,
                image,
                render_pass,
                framebuffer,
                vertices,
                layout,
                pipeline,
                memory,
                picker,
                pick_pipeline,
            })
        }
    }

    /// Submits a frame with the cube under the cursor highlighted.
    ///
    /// # Safety
    /// Frames must count up by one, and the one that is [`FRAMES_IN_FLIGHT`] earlier must be [`finish`](Self::finish)ed.
    pub unsafe fn draw(&mut self, frame: u64, cursor: Pixel) -> Result<Ticket> {
        let (commands, picture) = &self.frames[(frame % FRAMES_IN_FLIGHT) as usize];
        let (device, raw, layout, graphics) = (
            &self.gpu.device,
            commands.raw,
            self.layout,
            vk::PipelineBindPoint::GRAPHICS,
        );
        let viewport = vk::Viewport::default()
            .width(SIZE.width as f32)
            .height(SIZE.height as f32)
            .max_depth(1.0);
        let clip_from_world = scene::clip_from_world(frame);
        // SAFETY: the command buffer is idle, and each draw has its pipeline, buffers and state bound.
        unsafe {
            let draw_cube = |(id, centre), hover_slot| {
                let cube = Cube {
                    clip_from_world,
                    centre,
                    id,
                    hover_slot,
                };
                device.cmd_push_constants(
                    raw,
                    layout,
                    vk::ShaderStageFlags::ALL,
                    0,
                    bytemuck::bytes_of(&cube),
                );
                device.cmd_draw(raw, 36, 1, 0, 0);
            };
            device.begin_command_buffer(raw, &Default::default())?;
            device.cmd_bind_vertex_buffers(raw, 0, &[self.vertices], &[0]);

            // PICKING { Before the main pass, draw the few cubes that can cover the cursor's pixel.
            let ticket = self.picker.request(Request::nearest(cursor))?;
            self.picker
                .record(raw, &Pass::new(frame, viewport, layout), |draw| {
                    let frustum = draw.frustum(&clip_from_world);
                    device.cmd_bind_pipeline(raw, graphics, self.pick_pipeline);
                    for cube in scene::cubes()
                        .filter(|&(_, centre)| frustum.touches_sphere(centre, scene::CUBE_RADIUS))
                    {
                        draw_cube(cube, NO_SLOT);
                    }
                })?;
            // The main pass reads the answer in this same frame, long before the CPU does.
            let hover_slot = self.picker.highlight(ticket, frame).unwrap_or(NO_SLOT);
            self.picker.bind(raw, graphics, layout);
            // }

            let far = vk::ClearValue {
                depth_stencil: vk::ClearDepthStencilValue::default().depth(1.0),
            };
            let clear = [vk::ClearValue::default(), far];
            let pass = vk::RenderPassBeginInfo::default()
                .render_pass(self.render_pass)
                .framebuffer(self.framebuffer);
            let pass = pass.render_area(SIZE.into()).clear_values(&clear);
            device.cmd_begin_render_pass(raw, &pass, vk::SubpassContents::INLINE);
            device.cmd_bind_pipeline(raw, graphics, self.pipeline);
            device.cmd_set_viewport(raw, 0, &[viewport]);
            device.cmd_set_scissor(raw, 0, &[SIZE.into()]);
            scene::cubes().for_each(|cube| draw_cube(cube, hover_slot));
            device.cmd_end_render_pass(raw);
            self.gpu.read_back(raw, self.image, SIZE, picture);
            self.gpu.submit(*commands)?;
            Ok(ticket)
        }
    }

    /// Waits for a frame, and returns its picture and its pick.
    ///
    /// # Safety
    /// The frame must be the oldest that is in flight.
    pub unsafe fn finish(&mut self, frame: u64, ticket: Ticket) -> Result<(Vec<[u8; 4]>, Status)> {
        let (commands, picture) = &self.frames[(frame % FRAMES_IN_FLIGHT) as usize];
        self.gpu.wait(*commands)?;
        // SAFETY: the frame's fence has signalled.
        unsafe {
            // PICKING {
            self.picker.frame_finished(frame);
            let status = self.picker.poll(ticket);
            // }
            Ok((bytemuck::cast_slice(&*picture.bytes).to_vec(), status))
        }
    }

    pub fn destroy(mut self) -> Result<()> {
        // SAFETY: the device is idle by the time that anything is destroyed.
        unsafe {
            self.gpu.device.device_wait_idle()?;
            self.picker.destroy(&mut self.memory); // PICKING
        }
        Ok(())
    }
}

/// The main pass and its images, which all frames share.
fn target(gpu: &Gpu) -> Result<(vk::Image, vk::RenderPass, vk::Framebuffer)> {
    let ((image, color), (_, depth)) = (
        gpu.attachment(FORMATS[0], SIZE)?,
        gpu.attachment(FORMATS[1], SIZE)?,
    );
    let attachments = FORMATS.map(|format| {
        let attachment = vk::AttachmentDescription::default()
            .format(format)
            .samples(vk::SampleCountFlags::TYPE_1);
        attachment
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .final_layout(vk::ImageLayout::GENERAL)
    });
    let uses = [0, 1].map(|attachment| vk::AttachmentReference {
        attachment,
        layout: vk::ImageLayout::GENERAL,
    });
    let subpass = [vk::SubpassDescription::default()
        .color_attachments(&uses[..1])
        .depth_stencil_attachment(&uses[1])];
    let stages = vk::PipelineStageFlags::ALL_GRAPHICS;
    let ordered = vk::SubpassDependency::default()
        .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
        .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
    let outside = vk::PipelineStageFlags::ALL_COMMANDS;
    let dependencies = [
        ordered
            .src_subpass(vk::SUBPASS_EXTERNAL)
            .src_stage_mask(outside)
            .dst_stage_mask(stages),
        ordered
            .dst_subpass(vk::SUBPASS_EXTERNAL)
            .src_stage_mask(stages)
            .dst_stage_mask(outside),
    ];
    let pass = vk::RenderPassCreateInfo::default()
        .attachments(&attachments)
        .subpasses(&subpass);
    let views = [color, depth];
    let framebuffer = vk::FramebufferCreateInfo::default()
        .attachments(&views)
        .width(SIZE.width)
        .height(SIZE.height);
    // SAFETY: the images suit the pass, and both objects are new.
    unsafe {
        let pass = gpu
            .device
            .create_render_pass(&pass.dependencies(&dependencies), None)?;
        let pass = gpu.own(pass, ash::Device::destroy_render_pass);
        let framebuffer = gpu
            .device
            .create_framebuffer(&framebuffer.render_pass(pass).layers(1), None)?;
        Ok((
            image,
            pass,
            gpu.own(framebuffer, ash::Device::destroy_framebuffer),
        ))
    }
}

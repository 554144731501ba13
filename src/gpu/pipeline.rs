//! Pipelines. All share one layout, pull their own vertices, and take one specialisation constant.

use std::sync::Arc;

use ash::vk;

use super::{Context, Device, Result};

pub(crate) struct PipelineLayout {
    pub raw: vk::PipelineLayout,
    device: Arc<Device>,
}

impl PipelineLayout {
    /// With the 128 bytes of push constants that every device has.
    pub fn new(device: &Arc<Device>, sets: &[vk::DescriptorSetLayout]) -> Result<Self> {
        let constants = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::ALL)
            .size(128)];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(sets)
            .push_constant_ranges(&constants);
        // SAFETY: the set layouts are alive.
        let raw = unsafe { device.raw.create_pipeline_layout(&info, None) }
            .to("create a pipeline layout")?;
        Ok(Self {
            raw,
            device: device.clone(),
        })
    }
}

impl Drop for PipelineLayout {
    fn drop(&mut self) {
        // SAFETY: the layout lives as long as the renderer, which waits for the GPU before it goes.
        unsafe { self.device.raw.destroy_pipeline_layout(self.raw, None) };
    }
}

/// Nothing is culled, tested or blended: shaders decide all of that.
pub(crate) struct GraphicsDescription<'a> {
    pub vertex: &'a [u8],
    pub fragment: &'a [u8],
    pub topology: vk::PrimitiveTopology,
    /// The formats of the colour and the depth attachment, if the pass has them.
    pub attachments: Option<(vk::Format, vk::Format)>,
}

pub(crate) struct Pipeline {
    pub(super) raw: vk::Pipeline,
    pub(super) point: vk::PipelineBindPoint,
    device: Arc<Device>,
}

impl Pipeline {
    pub fn compute(layout: &PipelineLayout, code: &[u8], constant: u32) -> Result<Self> {
        let (module, bytes) = (Module::new(&layout.device, code)?, constant.to_ne_bytes());
        let specialization = specialization(&bytes);
        let stage = module.stage(vk::ShaderStageFlags::COMPUTE, &specialization);
        let info = [vk::ComputePipelineCreateInfo::default()
            .stage(stage)
            .layout(layout.raw)];
        // SAFETY: the engine's shaders are written for this layout.
        let made = unsafe {
            layout
                .device
                .raw
                .create_compute_pipelines(vk::PipelineCache::null(), &info, None)
        };
        let raw = made
            .map_err(|(_, result)| result)
            .to("compile a compute shader")?[0];
        Ok(Self {
            raw,
            point: vk::PipelineBindPoint::COMPUTE,
            device: layout.device.clone(),
        })
    }

    pub fn graphics(
        layout: &PipelineLayout,
        description: &GraphicsDescription,
        constant: u32,
    ) -> Result<Self> {
        let (device, bytes) = (&layout.device, constant.to_ne_bytes());
        let (vertex, fragment) = (
            Module::new(device, description.vertex)?,
            Module::new(device, description.fragment)?,
        );
        let specialization = specialization(&bytes);
        let stages = [
            vertex.stage(vk::ShaderStageFlags::VERTEX, &specialization),
            fragment.stage(vk::ShaderStageFlags::FRAGMENT, &specialization),
        ];
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(description.topology);
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewport_count(1)
            .scissor_count(1);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default();
        let (color_format, depth_format) = description.attachments.unzip();
        let attachment = color_format.map(|_| {
            vk::PipelineColorBlendAttachmentState::default()
                .color_write_mask(vk::ColorComponentFlags::RGBA)
        });
        let blend =
            vk::PipelineColorBlendStateCreateInfo::default().attachments(attachment.as_slice());
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);

        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(color_format.as_slice())
            .depth_attachment_format(depth_format.unwrap_or_default());
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout.raw)
            .push_next(&mut rendering);
        // SAFETY: the engine's shaders are written for this layout and these formats.
        let made = unsafe {
            device
                .raw
                .create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
        };
        let raw = made
            .map_err(|(_, result)| result)
            .to("compile a graphics pipeline")?[0];
        Ok(Self {
            raw,
            point: vk::PipelineBindPoint::GRAPHICS,
            device: device.clone(),
        })
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        // SAFETY: pipelines live as long as the renderer, which waits for the GPU before it goes.
        unsafe { self.device.raw.destroy_pipeline(self.raw, None) };
    }
}

fn specialization(constant: &[u8; 4]) -> vk::SpecializationInfo<'_> {
    const ENTRY: [vk::SpecializationMapEntry; 1] = [vk::SpecializationMapEntry {
        constant_id: 0,
        offset: 0,
        size: 4,
    }];
    vk::SpecializationInfo::default()
        .map_entries(&ENTRY)
        .data(constant)
}

struct Module<'a> {
    raw: vk::ShaderModule,
    device: &'a Device,
}

impl<'a> Module<'a> {
    fn new(device: &'a Device, code: &[u8]) -> Result<Self> {
        let words = ash::util::read_spv(&mut std::io::Cursor::new(code))
            .expect("the build made valid SPIR-V");
        // SAFETY: the code is the engine's own.
        let raw = unsafe {
            device
                .raw
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)
        };
        Ok(Self {
            raw: raw.to("load a shader")?,
            device,
        })
    }

    fn stage<'b>(
        &self,
        stage: vk::ShaderStageFlags,
        constants: &'b vk::SpecializationInfo,
    ) -> vk::PipelineShaderStageCreateInfo<'b> {
        vk::PipelineShaderStageCreateInfo::default()
            .stage(stage)
            .module(self.raw)
            .name(c"main")
            .specialization_info(constants)
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its modules once it is made.
        unsafe { self.device.raw.destroy_shader_module(self.raw, None) };
    }
}

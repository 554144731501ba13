//! Compiles each pipeline when it is first needed, and for only the features in use.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use ash::vk;

use crate::gpu::{Device, GraphicsDescription, Pipeline, PipelineLayout, Result};

/// The SPIR-V of one file of `shaders/`.
pub(super) struct Module {
    pub name: &'static str,
    pub plain: &'static [u8],
    /// Its build for devices with 64-bit atomics, and for those with a table of textures. No module has both.
    pub atomic64: Option<&'static [u8]>,
    pub samplers: Option<&'static [u8]>,
}

macro_rules! module {
    ($name:literal) => {
        $crate::render::pipelines::Module {
            name: $name,
            plain: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".spv")),
            atomic64: None,
            samplers: None,
        }
    };
    ($name:literal, $variant:ident) => {
        $crate::render::pipelines::Module {
            $variant: Some(include_bytes!(concat!(
                env!("OUT_DIR"),
                "/",
                $name,
                ".",
                stringify!($variant),
                ".spv"
            ))),
            ..$crate::render::pipelines::module!($name)
        }
    };
}
pub(super) use module;

/// What a graphics pipeline has beside its fragment shader.
pub(super) struct Graphics {
    pub vertex: Module,
    pub topology: vk::PrimitiveTopology,
    /// The formats of the colour and the depth attachment, if the pass has them.
    pub attachments: Option<(vk::Format, vk::Format)>,
}

/// A pipeline as a pass declares it.
pub(super) struct Shader {
    /// The compute or the fragment shader.
    module: Module,
    graphics: Option<Graphics>,
    /// The features that it heeds. Others do not make it compile again.
    features: u32,
}

impl Shader {
    pub const fn compute(module: Module, features: u32) -> Self {
        Self {
            module,
            graphics: None,
            features,
        }
    }

    pub const fn graphics(graphics: Graphics, fragment: Module, features: u32) -> Self {
        Self {
            module: fragment,
            graphics: Some(graphics),
            features,
        }
    }
}

pub(super) struct Pipelines {
    compiled: HashMap<(&'static str, u32), Pipeline>,
    pub layout: PipelineLayout,
    atomics64: bool,
    samplers: bool,
}

impl Pipelines {
    pub fn new(layout: PipelineLayout, device: &Device) -> Self {
        Self {
            compiled: HashMap::new(),
            layout,
            atomics64: device.atomics64,
            samplers: device.has_texture_table,
        }
    }

    pub fn get(&mut self, shader: &Shader, features: u32) -> Result<&Pipeline> {
        let features = features & shader.features;
        let vacant = match self.compiled.entry((shader.module.name, features)) {
            Entry::Occupied(compiled) => return Ok(compiled.into_mut()),
            Entry::Vacant(vacant) => vacant,
        };
        let module = &shader.module;
        let for_atomics = module.atomic64.filter(|_| self.atomics64);
        let for_samplers = module.samplers.filter(|_| self.samplers);
        let code = for_atomics.or(for_samplers).unwrap_or(module.plain);
        let pipeline = match &shader.graphics {
            None => Pipeline::compute(&self.layout, code, features)?,
            Some(graphics) => {
                let description = GraphicsDescription {
                    vertex: graphics.vertex.plain,
                    fragment: code,
                    topology: graphics.topology,
                    attachments: graphics.attachments,
                };
                Pipeline::graphics(&self.layout, &description, features)?
            }
        };
        Ok(vacant.insert(pipeline))
    }
}

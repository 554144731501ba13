//! The frame's images. Mirrors `targets.glsl`.

use ash::vk;
use vk::ImageUsageFlags as Usage;

use crate::gpu::{Commands, DescriptorSet, Image, Resource, Result, SetLayout};
use crate::pick::{DEBUG_DEPTH_FORMAT, DEBUG_FORMAT};

pub(super) const VISIBILITY_FORMAT: vk::Format = vk::Format::R32G32_UINT;
pub(super) const SILHOUETTE_FORMAT: vk::Format = vk::Format::R32_UINT;
/// Holds sRGB-encoded values.
pub(super) const COLOR_FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
pub(super) const KEY_FORMAT: vk::Format = vk::Format::R8G8B8A8_UINT;

const SAMPLED: vk::DescriptorType = vk::DescriptorType::SAMPLED_IMAGE;
const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_IMAGE;
pub(super) const BINDINGS: [vk::DescriptorType; 7] = [
    SAMPLED, SAMPLED, STORAGE, SAMPLED, STORAGE, STORAGE, STORAGE,
];

pub(super) struct Targets {
    pub set: DescriptorSet,
    pub visibility: Image,
    pub depth: Image,
    pub silhouettes: Image,
    pub shaded: Image,
    pub picture: Image,
    /// The pick pass's IDs and its own depth. They exist only while they are shown.
    pub debug: Option<(Image, Image)>,
}

impl Targets {
    pub fn new(
        commands: &Commands,
        layout: &SetLayout,
        size: [u32; 2],
        with_debug: bool,
    ) -> Result<Self> {
        let image = |format, usage| Image::new(commands, "the frame's images", size, format, usage);
        let (drawn, depth_tested) = (
            Usage::COLOR_ATTACHMENT | Usage::SAMPLED,
            Usage::DEPTH_STENCIL_ATTACHMENT,
        );
        let visibility = image(
            VISIBILITY_FORMAT,
            drawn | Usage::STORAGE | Usage::TRANSFER_DST,
        )?;
        let depth = image(
            vk::Format::D32_SFLOAT,
            depth_tested | Usage::SAMPLED | Usage::TRANSFER_DST,
        )?;
        let silhouettes = image(SILHOUETTE_FORMAT, Usage::COLOR_ATTACHMENT | Usage::STORAGE)?;
        let shaded = image(COLOR_FORMAT, Usage::COLOR_ATTACHMENT | Usage::STORAGE)?;
        let picture = image(COLOR_FORMAT, Usage::STORAGE)?;
        let debug = if with_debug {
            Some((
                image(DEBUG_FORMAT, drawn)?,
                image(DEBUG_DEPTH_FORMAT, depth_tested)?,
            ))
        } else {
            None
        };
        // Every binding needs an image, even one that no shader in use reads.
        let debug_ids = debug.as_ref().map_or(&visibility, |(ids, _)| ids);
        let set = DescriptorSet::new(
            layout,
            &[
                &visibility,
                &depth,
                &silhouettes,
                debug_ids,
                &shaded,
                &picture,
                &visibility,
            ]
            .map(Resource::Image),
        )?;
        Ok(Self {
            set,
            visibility,
            depth,
            silhouettes,
            shaded,
            picture,
            debug,
        })
    }

    pub fn pixel_count(&self) -> u64 {
        self.picture.size.into_iter().map(u64::from).product()
    }
}

/// The workgroups of a shader that takes 8x8 pixels in each.
pub(super) fn pixel_groups(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| side.div_ceil(8))
}

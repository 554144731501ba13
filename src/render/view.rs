//! One view's images and buffers, and what they hold that is still true.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage};

use super::abi::{self, Address, FrameRecord};
use super::encoder::Encoder;
use super::{Look, Result};
use crate::gpu::{Buffer, DescriptorSet, Image, MemoryLocation, Resource};
use crate::pick::{DEBUG_DEPTH_FORMAT, DEBUG_FORMAT};
use crate::query::{Filter, Rect};
use crate::scene::{MAX_POINT_SIZE, View};

const NAME: &str = "the frame's images";
const KEY_BYTES: u64 = 8;
/// How many transparent surfaces a pixel blends exactly. An image of more than 4K gets fewer, to bound their memory.
const TRANSPARENT_LAYERS: u64 = 4;
const MOST_LAYER_KEYS: u64 = 1 << 26;

/// What the targets must provide.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Needs {
    pub size: [u32; 2],
    /// There may be room for more.
    pub view_count: u32,
    /// The scene's, of which points and transparency need buffers.
    pub features: u32,
    pub picture: bool,
    /// Whether the picture has edges, and X-ray.
    pub edges: bool,
    pub x_ray: bool,
    /// Whether the debug attachment must exist, or must not. `None` leaves it as it is.
    pub debug: Option<bool>,
}

/// The buffers of transparent surfaces. Each pass that fills them leaves them empty again.
pub(super) struct TransparentBuffers {
    /// As `visibility/transparent_blocks.glsl` describes it. It starts with an indirect dispatch.
    pub blocks: Buffer,
    keys: Buffer,
    layers: Buffer,
    counts: Buffer,
    radiance: Buffer,
    layer_count: u32,
}

pub(super) struct Targets {
    needs: Needs,
    pub set: Arc<DescriptorSet>,
    /// The greatest key of each pixel.
    pub keys: Buffer,
    pub point_keys: Option<Buffer>,
    pub transparent: Option<TransparentBuffers>,
    pyramid: Buffer,
    pub silhouettes: Buffer,
    normals: Buffer,
    pub surface_counts: Buffer,
    pub visibility: Image,
    _shaded: Image,
    pub picture: Image,
    /// The pick pass's IDs, and the depth attachment that the picking core asks for with them.
    pub debug: Option<(Image, Image)>,
}

impl Targets {
    fn new(encoder: &Encoder, needs: Needs) -> Result<Self> {
        let commands = &encoder.commands;
        let image = |size, format, usage| Image::new(commands, NAME, size, format, usage);
        let buffer = |bytes| Buffer::new(encoder.device(), NAME, bytes, MemoryLocation::Device);
        let zeroed = |bytes| buffer(bytes).inspect(|buffer| commands.fill(buffer, 0));

        let stacked_size = [needs.size[0], needs.size[1] * needs.view_count];
        let visibility = image(
            stacked_size,
            vk::Format::R32G32_UINT,
            Usage::SAMPLED | Usage::STORAGE | Usage::TRANSFER_DST,
        )?;
        // Every binding needs an image, even one that no shader in use reads.
        let picture_size = if needs.picture { stacked_size } else { [1, 1] };
        let shaded = image(picture_size, vk::Format::R32_UINT, Usage::STORAGE)?;
        let picture = image(picture_size, vk::Format::R8G8B8A8_UNORM, Usage::STORAGE)?;
        let debug = match needs.debug {
            Some(true) => Some((
                image(
                    needs.size,
                    DEBUG_FORMAT,
                    Usage::COLOR_ATTACHMENT | Usage::SAMPLED,
                )?,
                image(
                    needs.size,
                    DEBUG_DEPTH_FORMAT,
                    Usage::DEPTH_STENCIL_ATTACHMENT,
                )?,
            )),
            _ => None,
        };
        let debug_ids = debug.as_ref().map_or(&visibility, |(ids, _)| ids);
        let images = [&visibility, &visibility, debug_ids, &shaded, &picture];
        let set = DescriptorSet::new(
            &encoder.context().targets_layout,
            &images.map(Resource::Image),
        )?;

        let count =
            |size: [u32; 2]| u64::from(size[0]) * u64::from(size[1]) * u64::from(needs.view_count);
        let pixels = count(needs.size);
        let picture_pixels = if needs.picture { pixels } else { 0 };
        let point_keys = match needs.features & abi::FEATURE_POINTS {
            0 => None,
            _ => Some(buffer(
                count(needs.size.map(|side| side + MAX_POINT_SIZE - 1)) * KEY_BYTES,
            )?),
        };
        let layer_count = (MOST_LAYER_KEYS / pixels).clamp(1, TRANSPARENT_LAYERS);
        let transparent = match needs.features & abi::FEATURE_TRANSPARENCY {
            0 => None,
            _ => Some(TransparentBuffers {
                blocks: zeroed(16 + 8 * count(needs.size.map(|side| side.div_ceil(8))))?,
                keys: zeroed(pixels * KEY_BYTES)?,
                layers: zeroed(picture_pixels * layer_count * KEY_BYTES)?,
                counts: zeroed(picture_pixels * 4)?,
                radiance: buffer(picture_pixels * 8)?,
                layer_count: layer_count as u32,
            }),
        };
        let tiles = count(needs.size.map(|side| side.div_ceil(abi::PYRAMID_TILE)));
        Ok(Self {
            needs,
            set: Arc::new(set),
            keys: buffer(pixels * KEY_BYTES)?,
            point_keys,
            transparent,
            pyramid: buffer(tiles * u64::from(abi::PYRAMID_TILE_WORDS) * 4)?,
            silhouettes: buffer(picture_pixels * 4)?,
            normals: buffer(picture_pixels * 4 * u64::from(needs.edges))?,
            surface_counts: buffer(picture_pixels * 4 * u64::from(needs.x_ray))?,
            visibility,
            _shaded: shaded,
            picture,
            debug,
        })
    }

    /// Only a picture blends layers. A query needs just the nearest transparent surface.
    pub fn write_addresses(&self, frame: &mut FrameRecord, is_picture: bool) {
        frame.keys = self.keys.address;
        frame.point_keys = self.point_keys.as_ref().map_or(0, |buffer| buffer.address);
        frame.pyramid = self.pyramid.address;
        frame.silhouettes = self.silhouettes.address;
        frame.normals = self.normals.address;
        frame.surface_counts = self.surface_counts.address;
        if let Some(transparent) = &self.transparent {
            frame.transparent_blocks = transparent.blocks.address;
            frame.radiance = transparent.radiance.address;
            frame.transparent_keys = transparent.keys.address;
            frame.transparent_layers = transparent.layers.address;
            frame.transparent_counts = transparent.counts.address;
            frame.transparent_layer_count = if is_picture {
                transparent.layer_count
            } else {
                0
            };
        }
    }
}

/// What a view's targets hold. A change of the scene empties it.
#[derive(Default)]
pub(super) struct FrameCache {
    /// The visibility buffer shows this area, of the picture or through a query's filter.
    pub visibility: Option<(View, Rect, Option<Filter>)>,
    /// The shaded image and the visibility buffer show this picture.
    pub shaded: Option<(View, Look)>,
    /// The debug attachment shows this view.
    pub debug: Option<View>,
    /// The sums hold so many further samples of this picture.
    pub refined: Option<(View, Look, u32)>,
    /// The finished picture shows these revisions of the selection and the hover, with so many further samples.
    pub finished: Option<(View, Look, [u64; 2], u32)>,
}

impl FrameCache {
    pub fn further_samples(&self, view: &View, look: &Look) -> u32 {
        let current = self
            .refined
            .filter(|(own_view, own_look, _)| (own_view, own_look) == (view, look));
        current.map_or(0, |(.., count)| count)
    }
}

#[derive(Default)]
pub(super) struct RenderView {
    targets: Option<Arc<Targets>>,
    /// The light of the samples beside each pixel's centre, as four floats.
    sums: Option<Buffer>,
    pub cache: FrameCache,
}

impl RenderView {
    /// Makes room for the sums of this many pixels. Those of an image that it has held before stay.
    pub fn sums(&mut self, encoder: &Encoder, pixels: usize) -> Result<Address> {
        let bytes = pixels as u64 * 16;
        let sums = match self.sums.take().filter(|sums| sums.bytes >= bytes) {
            Some(roomy) => roomy,
            None => Buffer::new(encoder.device(), NAME, bytes, MemoryLocation::Device)?,
        };
        Ok(self.sums.insert(sums).address)
    }

    /// Binds targets that meet the needs, new ones if need be, after all earlier work on them.
    pub fn bind(&mut self, encoder: &mut Encoder, mut needs: Needs) -> Result<Arc<Targets>> {
        needs.features &= abi::FEATURE_POINTS | abi::FEATURE_TRANSPARENCY;
        if let Some(kept) = self.targets.as_ref().map(|targets| targets.needs) {
            needs.picture |= kept.picture && kept.size == needs.size;
            needs.debug = needs.debug.or(kept.debug);
            if kept.size == needs.size {
                needs.view_count = needs.view_count.max(kept.view_count);
            }
        }
        needs.debug = needs.debug.or(Some(false));
        let targets = match self.targets.take().filter(|targets| targets.needs == needs) {
            Some(fitting) => fitting,
            None => {
                self.cache = FrameCache::default();
                Arc::new(Targets::new(encoder, needs)?)
            }
        };
        encoder.commands.barrier();
        encoder.bind_targets(&targets.set);
        Ok(self.targets.insert(targets).clone())
    }
}

/// The workgroups of a shader that takes `each` pixels in one, over an area of each view.
pub(super) fn workgroups(area: Rect, each: [u32; 2], view_count: u32) -> [u32; 3] {
    [
        area.width().div_ceil(each[0]),
        area.height().div_ceil(each[1]),
        view_count,
    ]
}

/// The rest of an image: above, below, left and right of a part of it.
pub(super) fn strips_around(inner: Rect, image: Rect) -> impl Iterator<Item = Rect> {
    let (low, high, last) = (inner.min(), inner.max(), image.max());
    let strips = [
        ((0, 0), (last.x, low.y - 1)),
        ((0, high.y + 1), (last.x, last.y)),
        ((0, low.y), (low.x - 1, high.y)),
        ((high.x + 1, low.y), (last.x, high.y)),
    ];
    strips
        .into_iter()
        .filter(|(first, last)| first.0 <= last.0 && first.1 <= last.1)
        .map(|(a, b)| Rect::new(a, b))
}

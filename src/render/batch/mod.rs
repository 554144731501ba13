//! Draws many views in the same dispatches, and reads back only what was asked for.

mod planes;

use ash::vk;

pub use self::planes::Outputs;
pub(crate) use self::planes::{PlaneValues, Planes};
use super::abi::{self, CoverageConstants, MaskConstants, area_record, flags};
use super::encoder::Encoder;
use super::gpu_scene::GpuScene;
use super::passes::{self, Samples};
use super::pipelines::{Shader, module};
use super::view::{Needs, RenderView, strips_around, workgroups};
use super::visibility::{Visibility, VisibilityRequest};
use super::{FrameInputs, Result, Surroundings, picture};
use crate::gpu::{Device, MemoryLocation};
use crate::query::{Filter, Rect};
use crate::scene::View;

static MASKS: Shader = Shader::compute(
    module!("masks.comp"),
    abi::POSE_FEATURES | abi::FEATURE_SECTIONS | abi::FEATURE_SURFACES,
);
static COVERAGE: Shader = Shader::compute(module!("coverage.comp"), abi::FEATURE_MANY_VIEWS);

/// How many pixels the views of one submission may have in all. That bounds their memory, and lets the CPU start on
/// the first views while the GPU draws the next.
const MOST_PIXELS: usize = 1 << 22;
/// The buffers of a huge image are not kept for the next.
const MOST_KEPT_BYTES: usize = 256 << 20;

#[derive(Clone, Copy)]
pub(crate) struct BatchRequest<'a> {
    /// As in a [`VisibilityRequest`].
    pub views: &'a [View],
    pub alone: &'a [u32],
    pub surroundings: &'a [Surroundings],
    pub outputs: Outputs,
}

#[derive(Default)]
pub(super) struct BatchPass {
    view: RenderView,
    /// Shaders write these, and they are then copied: scattered writes across the bus would be slow.
    on_device: Planes,
    spare: Vec<Planes>,
}

impl BatchPass {
    pub fn views_at_once(device: &Device, [width, height]: [u32; 2]) -> usize {
        let stacked = device.physical.limits.max_image_dimension2_d / height;
        let affordable = MOST_PIXELS / (width as usize * height as usize);
        affordable.min(abi::MAX_VIEWS.min(stacked) as usize).max(1)
    }

    pub fn recycle(&mut self, planes: Planes) {
        if planes.bytes() <= MOST_KEPT_BYTES {
            self.spare.push(planes);
        } else {
            *self = Self::default();
        }
    }

    pub fn submit(
        &mut self,
        mut encoder: Encoder,
        visibility: &mut Visibility,
        scene: &GpuScene,
        inputs: FrameInputs,
        BatchRequest {
            views,
            alone,
            surroundings,
            outputs,
        }: BatchRequest,
    ) -> Result<Planes> {
        let image = views[0].rect();
        let needs = Needs {
            size: views[0].size(),
            view_count: views.len() as u32,
            features: scene.features,
            picture: outputs.color,
            edges: inputs.look.edges,
            x_ray: inputs.look.x_ray,
            debug: None,
        };
        let targets = self.view.bind(&mut encoder, needs)?;
        let objects = if alone.is_empty() {
            inputs.scene.object_count()
        } else {
            1
        };
        // A hash table is quick while a third of it is empty.
        let capacity = objects.min(image.pixel_count()) * 3 / 2 + 1;
        let words = outputs
            .words(image.pixel_count(), capacity)
            .map(|words| words * views.len());
        let mut on_host = self.spare.pop().unwrap_or_default();
        on_host.fit(encoder.device(), words, MemoryLocation::Host)?;

        let filter = Filter::default();
        let picture = VisibilityRequest {
            inputs,
            scene,
            targets: &targets,
            views,
            alone,
            surroundings,
            filter: None,
            area: image,
            culled: visibility.culls,
        };
        let query = VisibilityRequest {
            filter: Some(&filter),
            ..picture
        };
        if let Some(color) = on_host.get(abi::PLANE_COLOR) {
            draw_pictures(&mut encoder, visibility, &mut self.view, &picture)?;
            let stacked = Rect::new(
                (0, 0),
                (
                    image.max().x,
                    (image.height() * needs.view_count) as i32 - 1,
                ),
            );
            encoder
                .commands
                .read_image(&targets.picture, stacked, color, 0);
        }
        if (Outputs {
            color: false,
            ..outputs
        }) != Outputs::default()
        {
            visibility.bind_uniforms(&mut encoder, &query)?;
            if !outputs.color || !scene.shows_picture(&filter) {
                encoder.commands.barrier();
                visibility.draw_opaque(&mut encoder, &query)?;
                visibility.draw_transparent(&mut encoder, &query, |_, _| Ok(()))?;
            }
            self.read_masks(&mut encoder, &query, &on_host, words, capacity as u32)?;
        }
        on_host.submission = encoder.submit_for_host()?;
        Ok(on_host)
    }

    fn read_masks(
        &mut self,
        encoder: &mut Encoder,
        request: &VisibilityRequest,
        on_host: &Planes,
        mut words: [usize; abi::PLANE_COUNT as usize],
        capacity: u32,
    ) -> Result<()> {
        // A software device has no bus.
        if encoder.device().is_tuned_for_software() {
            return write_planes(encoder, request, on_host, capacity);
        }
        words[abi::PLANE_COLOR as usize] = 0;
        self.on_device
            .fit(encoder.device(), words, MemoryLocation::Device)?;
        write_planes(encoder, request, &self.on_device, capacity)?;
        for (plane, words) in (0..).zip(words) {
            if let Some((from, to)) = self.on_device.get(plane).zip(on_host.get(plane)) {
                let whole = vk::BufferCopy::default().size(4 * words as u64);
                encoder.commands.copy(from, to, &[whole]);
            }
        }
        Ok(())
    }
}

fn draw_pictures(
    encoder: &mut Encoder,
    visibility: &mut Visibility,
    view: &mut RenderView,
    request: &VisibilityRequest,
) -> Result<()> {
    let mut samples = Samples {
        sums: 0,
        count: request.inputs.look.samples - 1,
    };
    if samples.count > 0 {
        samples.sums = view.sums(encoder, request.area.pixel_count() * request.views.len())?;
    }
    for count in 0..samples.count {
        picture::add_sample(encoder, visibility, request, samples.sums, count)?;
    }
    // The centres come last, so that the masks can be read from them.
    visibility.bind_uniforms(encoder, request)?;
    picture::draw_shaded(encoder, visibility, request)?;
    passes::composite(encoder, request, samples, None)
}

fn write_planes(
    encoder: &mut Encoder,
    request: &VisibilityRequest,
    planes: &Planes,
    capacity: u32,
) -> Result<()> {
    if let Some(table) = planes.get(abi::PLANE_COVERAGE) {
        encoder.commands.fill(table, 0);
        encoder.commands.barrier();
        let constants = CoverageConstants {
            table: table.address,
            capacity,
            unused: 0,
        };
        let workgroups = workgroups(
            request.area,
            [8 * abi::COVERAGE_RUN, 8],
            request.view_count(),
        );
        encoder.pass(c"coverage", |encoder| {
            encoder.dispatch(&COVERAGE, &constants, workgroups)
        })?;
    }
    let mut constants = MaskConstants::default();
    for (plane, address) in (0..).zip(&mut constants.planes) {
        if let Some(buffer) = planes.get(plane) {
            *address = buffer.address;
            constants.wanted |= 1 << plane;
        }
    }
    if constants.wanted == 0 {
        return Ok(());
    }
    let of_surfaces = [
        abi::PLANE_DEPTH,
        abi::PLANE_NORMALS,
        abi::PLANE_POSITIONS,
        abi::PLANE_BARYCENTRICS,
    ];
    let reads_surfaces = of_surfaces
        .into_iter()
        .any(|plane| planes.get(plane).is_some());
    let occupied = request.worth_visiting(encoder.device());
    let dispatch = |encoder: &mut Encoder, area| {
        let constants = MaskConstants {
            area: area_record(area),
            ..constants
        };
        encoder.dispatch(
            &MASKS,
            &constants,
            workgroups(area, [16, 4], request.view_count()),
        )
    };
    encoder.pass(c"masks", |encoder| {
        strips_around(occupied, request.area).try_for_each(|strip| dispatch(encoder, strip))?;
        let features = flags([(abi::FEATURE_SURFACES, reads_surfaces)]);
        encoder.with_features(features, |encoder| dispatch(encoder, occupied))
    })
}

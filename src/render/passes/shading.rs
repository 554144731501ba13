//! Colours the picture: shades each pixel of the visibility buffer once, blends the transparent layers over that,
//! draws edges, and finishes with smoothing and highlights.

use glam::DVec2;

use crate::render::abi::{
    self, Address, AreaConstants, CompositeConstants, HighlightsRecord, SampleConstants,
    ShadeConstants, area_record, flags,
};
use crate::render::encoder::Encoder;
use crate::render::pipelines::{Shader, module};
use crate::render::view::{strips_around, workgroups};
use crate::render::visibility::{TransparentBlocks, VisibilityRequest};
use crate::render::{FrameInputs, Result};
use crate::scene::View;

static SHADE: Shader = Shader::compute(
    module!("shade.comp", samplers),
    abi::SHADING_FEATURES
        | abi::FEATURE_TRANSPARENCY
        | abi::FEATURE_SECTIONS
        | abi::FEATURE_SSAO
        | abi::FEATURE_GRID,
);
static BACKDROP: Shader = Shader::compute(
    module!("shade.comp", samplers),
    abi::FEATURE_ONLY_BACKDROP
        | abi::FEATURE_ORTHOGRAPHIC
        | abi::FEATURE_ENVIRONMENTS
        | abi::FEATURE_GRID,
);
static BLEND: Shader = Shader::compute(module!("blend.comp", samplers), abi::SHADING_FEATURES);
static EDGES: Shader = Shader::compute(
    module!("edges.comp"),
    abi::FEATURE_EDGES | abi::FEATURE_ORTHOGRAPHIC | abi::FEATURE_MANY_VIEWS,
);
static ADD_SAMPLE: Shader = Shader::compute(module!("add_sample.comp"), abi::FEATURE_MANY_VIEWS);
static COMPOSITE: Shader = Shader::compute(
    module!("composite.comp"),
    abi::FEATURE_HIGHLIGHTS
        | abi::FEATURE_ORTHOGRAPHIC
        | abi::FEATURE_ELEMENT_HIGHLIGHTS
        | abi::FEATURE_SECTIONS
        | abi::FEATURE_MANY_VIEWS,
);

/// The sums of the samples beside each pixel's centre, and how many each holds.
#[derive(Clone, Copy, Default)]
pub(in crate::render) struct Samples {
    pub sums: Address,
    pub count: u32,
}

/// Shades the opaque surfaces, over the background and the grid. The grid suits only one view.
pub(in crate::render) fn shade(encoder: &mut Encoder, request: &VisibilityRequest) -> Result<()> {
    let image = request.area;
    let grid = grid(request.inputs, &request.views[0]);
    let occupied = request.worth_visiting(encoder.device());
    let dispatch = |encoder: &mut Encoder, shader, area| {
        let constants = ShadeConstants {
            area: area_record(area),
            ..grid
        };
        encoder.dispatch(
            shader,
            &constants,
            workgroups(area, [8, 8], request.view_count()),
        )
    };
    encoder.bind_textures();
    encoder.pass(c"shading", |encoder| {
        for strip in strips_around(occupied, image) {
            encoder.with_features(abi::FEATURE_ONLY_BACKDROP, |encoder| {
                dispatch(encoder, &BACKDROP, strip)
            })?;
        }
        dispatch(encoder, &SHADE, occupied)
    })
}

/// Blends the transparent layers over the shaded image.
pub(in crate::render) fn blend(encoder: &mut Encoder, blocks: &TransparentBlocks) -> Result<()> {
    encoder.bind_textures();
    blocks.dispatch(encoder, &BLEND)
}

/// Draws the look's edges and X-ray into the shaded image.
pub(in crate::render) fn draw_edges(
    encoder: &mut Encoder,
    request: &VisibilityRequest,
) -> Result<()> {
    let occupied = request.worth_visiting(encoder.device());
    let constants = AreaConstants {
        area: area_record(occupied),
    };
    let workgroups = workgroups(occupied, [16, 8], request.view_count());
    encoder.pass(c"edges", |encoder| {
        encoder.dispatch(&EDGES, &constants, workgroups)
    })
}

/// Adds the shaded image to sums that hold `count` samples.
pub(in crate::render) fn add_sample(
    encoder: &mut Encoder,
    request: &VisibilityRequest,
    sums: Address,
    count: u32,
) -> Result<()> {
    let constants = SampleConstants {
        sums,
        count,
        unused: 0,
    };
    let workgroups = workgroups(request.area, [16, 8], request.view_count());
    encoder.pass(c"samples", |encoder| {
        encoder.dispatch(&ADD_SAMPLE, &constants, workgroups)
    })
}

/// Makes the picture of the shaded image.
pub(in crate::render) fn composite(
    encoder: &mut Encoder,
    request: &VisibilityRequest,
    samples: Samples,
    highlights: Option<HighlightsRecord>,
) -> Result<()> {
    let look = request.inputs.look;
    let opaque = |[red, green, blue]: [u8; 3]| [red, green, blue, 255];
    let constants = CompositeConstants {
        highlights: highlights.unwrap_or_default(),
        sums: samples.sums,
        sample_count: samples.count,
        style: flags([
            (abi::STYLE_TINTS, !look.outline_only),
            (abi::STYLE_GHOSTS, look.ghosting),
        ]),
        selection_color: opaque(look.selection_color),
        hover_color: opaque(look.hover_color),
    };
    let features = flags([
        (abi::FEATURE_HIGHLIGHTS, highlights.is_some()),
        (
            abi::FEATURE_ELEMENT_HIGHLIGHTS,
            constants.highlights.elements != 0,
        ),
    ]);
    encoder.pass(c"composite", |encoder| {
        encoder.with_features(features, |encoder| {
            encoder.dispatch(
                &COMPOSITE,
                &constants,
                workgroups(request.area, [8, 8], request.view_count()),
            )
        })
    })
}

/// The grid lies under the scene, and its cells are a power of ten that suits the camera's distance.
fn grid(FrameInputs { spatial, look, .. }: FrameInputs, view: &View) -> ShadeConstants {
    let (camera, bounds) = (view.camera(), spatial.bounds());
    let [up, across] = look.axes();
    let ground = if bounds.is_empty() {
        0.0
    } else {
        bounds.centre().dot(up) - bounds.size().dot(up.abs()) / 2.0
    };
    let origin = camera.target + up * (ground - camera.target.dot(up));
    let distance = if view.is_orthographic() {
        f64::from(view.size()[1]) / view.focal.y
    } else {
        camera.eye.distance(origin)
    };
    let spacing = 10_f64.powf((distance.max(1e-20) / 6.0).log10().floor());
    let cells = DVec2::new(origin.dot(across), origin.dot(up.cross(across))) / spacing;
    ShadeConstants {
        grid_origin: (origin - camera.eye).as_vec3(),
        grid_spacing: spacing as f32,
        grid_across: across.as_vec3(),
        grid_reach: (distance * 1.5) as f32,
        grid_phase: cells.rem_euclid(DVec2::splat(10.0)).as_vec2(),
        ..Default::default()
    }
}

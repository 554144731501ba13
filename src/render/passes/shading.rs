//! Colours the picture: shades each pixel of the visibility buffer once, blends the transparent layers over that,
//! and finishes with smoothed edges and highlights.

use glam::{DVec2, DVec3};

use crate::render::abi::{self, HighlightsRecord, ShadeConstants, area_record, flags};
use crate::render::encoder::Encoder;
use crate::render::pipelines::{Shader, module};
use crate::render::view::{strips_around, workgroups};
use crate::render::visibility::{TransparentBlocks, VisibilityRequest};
use crate::render::{FrameInputs, Result};
use crate::scene::View;

static SHADE: Shader = Shader::compute(
    module!("shade.comp"),
    abi::SHADING_FEATURES | abi::FEATURE_SECTIONS | abi::FEATURE_SSAO | abi::FEATURE_GRID,
);
static BACKDROP: Shader = Shader::compute(
    module!("shade.comp"),
    abi::FEATURE_ONLY_BACKDROP | abi::FEATURE_ORTHOGRAPHIC | abi::FEATURE_GRID,
);
static BLEND: Shader = Shader::compute(module!("blend.comp"), abi::SHADING_FEATURES);
static COMPOSITE: Shader = Shader::compute(
    module!("composite.comp"),
    abi::FEATURE_HIGHLIGHTS
        | abi::FEATURE_ELEMENT_HIGHLIGHTS
        | abi::FEATURE_SECTIONS
        | abi::FEATURE_MANY_VIEWS,
);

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
    blocks.dispatch(encoder, &BLEND)
}

/// Makes the picture of the shaded image.
pub(in crate::render) fn composite(
    encoder: &mut Encoder,
    request: &VisibilityRequest,
    highlights: Option<HighlightsRecord>,
) -> Result<()> {
    let constants = highlights.unwrap_or_default();
    let features = flags([
        (abi::FEATURE_HIGHLIGHTS, highlights.is_some()),
        (abi::FEATURE_ELEMENT_HIGHLIGHTS, constants.elements != 0),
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
    let (camera, bounds, up) = (
        view.camera(),
        spatial.bounds(),
        look.up.normalize_or(DVec3::Y),
    );
    let across = if up.x.abs() > 0.7 { DVec3::Y } else { DVec3::X }
        .reject_from(up)
        .normalize();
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

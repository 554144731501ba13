//! Colours the picture: shades each pixel of the visibility buffer once, blends the transparent layers over that,
//! and finishes with smoothed edges and highlights.

use glam::{DVec2, DVec3};

use crate::query::Rect;
use crate::render::abi::{self, HighlightsRecord, ShadeConstants, area_record, flags};
use crate::render::encoder::Encoder;
use crate::render::pipelines::{Shader, module};
use crate::render::view::workgroups;
use crate::render::visibility::TransparentBlocks;
use crate::render::{FrameInputs, Result};
use crate::scene::{Bounds, View};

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
    abi::FEATURE_HIGHLIGHTS | abi::FEATURE_ELEMENT_HIGHLIGHTS | abi::FEATURE_SECTIONS,
);

/// How many pixels beyond their bounds lines and points can be drawn, and a little more for rounding.
const SPRITE_REACH: f64 = 4.0;

/// Shades the opaque surfaces, over the backdrop and the grid. `bounds` holds all that is drawn.
pub(in crate::render) fn shade(
    encoder: &mut Encoder,
    inputs: FrameInputs,
    bounds: Bounds,
) -> Result<()> {
    let image = inputs.view.rect();
    let grid = grid(inputs);
    // A software device takes both sides of every branch, so an empty pixel costs it as much as any other.
    let occupied = if encoder.device().is_tuned_for_software() {
        occupied(inputs.view, bounds)
    } else {
        image
    };
    let dispatch = |encoder: &mut Encoder, shader, area| {
        let constants = ShadeConstants {
            area: area_record(area),
            ..grid
        };
        encoder.dispatch(shader, &constants, workgroups(area, [8, 8], 1))
    };
    encoder.pass(c"shading", |encoder| {
        for strip in around(occupied, image) {
            encoder.with_features(abi::FEATURE_ONLY_BACKDROP, |encoder| {
                dispatch(encoder, &BACKDROP, strip)
            })?;
        }
        dispatch(encoder, &SHADE, occupied)
    })
}

/// Blends the transparent layers over the shaded image.
pub(in crate::render) fn blend(encoder: &mut Encoder, blocks: &TransparentBlocks) -> Result<()> {
    encoder.pass(c"blending", |encoder| blocks.dispatch(encoder, &BLEND))
}

/// Makes the picture of the shaded image.
pub(in crate::render) fn composite(
    encoder: &mut Encoder,
    image: Rect,
    highlights: Option<HighlightsRecord>,
) -> Result<()> {
    let constants = highlights.unwrap_or_default();
    let features = flags([
        (abi::FEATURE_HIGHLIGHTS, highlights.is_some()),
        (abi::FEATURE_ELEMENT_HIGHLIGHTS, constants.elements != 0),
    ]);
    encoder.pass(c"composite", |encoder| {
        encoder.with_features(features, |encoder| {
            encoder.dispatch(&COMPOSITE, &constants, workgroups(image, [8, 8], 1))
        })
    })
}

/// A part of the image outside which nothing within `bounds` is drawn.
fn occupied(view: &View, bounds: Bounds) -> Rect {
    let corners: Option<Vec<_>> = (0..8)
        .map(|bits| {
            view.project(bounds.corner(bits))
                .filter(|at| at.is_finite())
        })
        .collect();
    let rect = corners.map(|corners| {
        let low = (corners.iter().copied().fold(DVec2::MAX, DVec2::min) - SPRITE_REACH).as_ivec2();
        let high = (corners.iter().copied().fold(DVec2::MIN, DVec2::max) + SPRITE_REACH).as_ivec2();
        Rect::new((low.x, low.y), (high.x, high.y))
    });
    rect.and_then(|rect| rect.intersection(view.rect()))
        .unwrap_or(view.rect())
}

/// The rest of the image: above, below, left and right.
fn around(inner: Rect, image: Rect) -> impl Iterator<Item = Rect> {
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

/// The grid lies under the scene, and its cells are a power of ten that suits the camera's distance.
fn grid(
    FrameInputs {
        spatial,
        view,
        look,
        ..
    }: FrameInputs,
) -> ShadeConstants {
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

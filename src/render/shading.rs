//! Shades each pixel of the main pass once, over the backdrop and the grid.

use glam::{DVec2, DVec3};

use super::records::{Address, ShadeConstants};
use super::shaders::Shader;
use super::targets::pixel_groups;
use super::{Renderer, Result, Stage};
use crate::gpu::Commands;
use crate::query::Rect;
use crate::scene::{Bounds, View};

/// How many pixels beyond their bounds lines and points can be drawn, and a little more for rounding.
const SPRITE_REACH: f64 = 4.0;

impl Renderer {
    /// `standings` are those of the main pass's contest, if it had one.
    pub(super) fn shade(
        &mut self,
        commands: &Commands,
        stage: Stage,
        standings: Option<Address>,
    ) -> Result<()> {
        let (image, grid) = (stage.view.rect(), grid(stage));
        // A software device takes both sides of every branch, so an empty pixel costs it as much as any other.
        let occupied = if self.device.is_software() {
            occupied(stage.view, self.bounds(stage))
        } else {
            image
        };
        let parts = around(occupied, image).map(|strip| (Shader::Backdrop, strip));
        for (shader, area) in parts.chain([(Shader::Shade, occupied)]) {
            let constants = ShadeConstants {
                standings: standings.unwrap_or(0),
                has_standings: standings.is_some().into(),
                first: [area.min().x, area.min().y],
                last: [area.max().x, area.max().y],
                ..grid
            };
            commands.compute(
                &*self.shaders.get(shader)?,
                &constants,
                pixel_groups([area.width(), area.height()]),
            );
        }
        commands.barrier();
        self.mark(commands, "shading");
        Ok(())
    }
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
    Stage {
        spatial,
        view,
        look,
        ..
    }: Stage,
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

//! The twin of `shaders/visibility/rule.glsl`, which explains it.

use glam::{IVec2, Vec3A};

use crate::render::abi::SUBPIXELS;
use crate::scene::exact;

pub(super) const UNSNAPPED: i32 = 1 << 29;

#[derive(Clone, Copy, Default)]
pub(super) struct ScreenVertex {
    pub at: IVec2,
    pub nearness: f32,
}

impl ScreenVertex {
    pub fn is_snapped(self) -> bool {
        self.at.x != UNSNAPPED
    }
}

pub(super) fn pixel_centre(pixel: IVec2) -> IVec2 {
    pixel * SUBPIXELS as i32 + SUBPIXELS as i32 / 2
}

/// A rectangle of pixels that may be empty.
#[derive(Clone, Copy)]
pub(super) struct PixelBox {
    pub first: IVec2,
    pub last: IVec2,
}

impl PixelBox {
    /// Those of its pixels whose centres lie from `low` to `high`, in subpixels.
    #[inline]
    pub fn between(self, low: IVec2, high: IVec2) -> Self {
        Self {
            first: self.first.max((low + 127) >> 8),
            last: self.last.min((high - 128) >> 8),
        }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        (self.first.x > self.last.x) | (self.first.y > self.last.y)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub normal: IVec2,
    pub origin: IVec2,
}

impl Edge {
    #[inline]
    pub fn between(start: IVec2, end: IVec2) -> Self {
        Self {
            normal: IVec2::new(start.y - end.y, end.x - start.x),
            origin: start,
        }
    }

    #[inline]
    pub fn oriented(self, orientation: i32) -> Self {
        Self {
            normal: self.normal * orientation,
            ..self
        }
    }

    #[inline]
    pub fn value_at(self, point: IVec2) -> i64 {
        self.normal
            .as_i64vec2()
            .dot((point - self.origin).as_i64vec2())
    }

    /// The least value that is inside, by the top-left rule.
    #[inline]
    pub fn least_inside(self) -> i64 {
        let owns_centres = (self.normal.x > 0) | ((self.normal.x == 0) & (self.normal.y > 0));
        (!owns_centres).into()
    }
}

#[derive(Clone, Copy)]
pub(super) struct NearnessPlane {
    pub slopes: Vec3A,
    pub base: f32,
    pub least: f32,
    pub most: f32,
}

impl NearnessPlane {
    #[inline]
    pub fn at(&self, coordinates: Vec3A) -> f32 {
        (self.base + exact::dot(self.slopes, coordinates))
            .max(self.least)
            .min(self.most)
    }
}

/// A triangle that is set up for the rule.
pub(super) struct Footprint {
    pub edges: [Edge; 3],
    pub pixels: PixelBox,
    pub nearness: NearnessPlane,
    /// Whether its coordinates are the values of its edge functions, rather than subpixels from the middle and 1.
    pub by_edges: bool,
}

impl Footprint {
    /// `pixels` are those within its box. `None` if it has no area, or an area with the sign `culled`.
    #[inline]
    pub fn of_snapped([a, b, c]: [ScreenVertex; 3], pixels: PixelBox, culled: i32) -> Option<Self> {
        let doubled_area = Edge::between(a.at, b.at).value_at(c.at);
        let orientation = doubled_area.signum() as i32;
        if orientation == 0 || orientation == culled {
            return None;
        }
        let edge = |start: ScreenVertex, end: ScreenVertex| {
            Edge::between(start.at, end.at).oriented(orientation)
        };
        let corners = Vec3A::new(a.nearness, b.nearness, c.nearness);
        let least = corners.min_element();
        let slopes =
            (corners - least) * exact::reciprocal(exact::wide_to_float(doubled_area.abs()));
        Some(Self {
            edges: [edge(b, c), edge(c, a), edge(a, b)],
            pixels,
            nearness: NearnessPlane {
                slopes,
                base: least,
                least,
                most: corners.max_element(),
            },
            by_edges: true,
        })
    }
}

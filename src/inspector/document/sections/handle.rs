//! The knobs in the scene by which a plane, or a side of the box, is dragged along its normal.

use glam::DVec3;

use crate::inspector::sight;
use vkpick::Pixel;
use vkpick::scene::View;

/// How near a press must be, in logical pixels.
const REACH: f64 = 12.0;
/// Within about 15 degrees of the line of sight, a pixel would move the plane too far to control.
const END_ON_COSINE: f64 = 0.965;

/// What a handle moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Held {
    Plane(usize),
    BoxSide { axis: usize, is_max: bool },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handle {
    pub held: Held,
    pub position: DVec3,
    /// The unit vector that it slides along.
    pub direction: DVec3,
}

impl Handle {
    /// The one that a press at a pixel takes. Of two that overlap, it is the nearer to the eye.
    pub fn at(handles: Vec<Self>, view: &View, pixel: Pixel, scale: f64) -> Option<Self> {
        let pointer = sight::centre_of(pixel);
        let is_in_reach = |handle: &Self| {
            let seen = view.project(handle.position);
            seen.is_some_and(|seen| seen.distance(pointer) <= REACH * scale)
        };
        let depth = |handle: &Self| sight::depth(view, handle.position);
        let in_reach = handles.into_iter().filter(is_in_reach);
        in_reach.min_by(|a, b| depth(a).total_cmp(&depth(b)))
    }

    /// Whether it slides nearly along the line of sight.
    pub fn is_end_on(&self, view: &View) -> bool {
        sight::line_to(view, self.position)
            .dot(self.direction)
            .abs()
            > END_ON_COSINE
    }
}

/// A handle that is being dragged, as it was when the button went down.
#[derive(Clone, Copy)]
pub struct Grab {
    pub handle: Handle,
    pub start: Pixel,
}

impl Grab {
    /// Where the handle goes for a place of the pointer. One that is seen end on goes away as the pointer goes up.
    pub fn position_for(&self, view: &View, pointer: Pixel) -> DVec3 {
        let Handle {
            position,
            direction,
            ..
        } = self.handle;
        let travel = if self.handle.is_end_on(view) {
            let upward = f64::from(self.start.y) - f64::from(pointer.y);
            let away = direction.dot(sight::line_to(view, position)).signum();
            upward * away * view.pixel_size(position)
        } else {
            let along = |pixel| sight::along_line(view, pixel, position, direction);
            along(pointer) - along(self.start)
        };
        position + direction * if travel.is_finite() { travel } else { 0.0 }
    }
}

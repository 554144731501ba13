//! What a drag of one of the gizmo's handles does to the selection.

use glam::{DAffine3, DVec3};
use vkpick::Pixel;

use super::handles::{Handle, Placement};
use crate::inspector::numbers::rounded;
use crate::inspector::sight;

/// What snapping rounds to.
#[derive(Clone, Copy)]
pub struct Steps {
    pub length: f64,
    pub degrees: f64,
}

/// A handle that is being dragged, as it was when the button went down.
#[derive(Clone, Copy)]
pub struct Drag {
    pub handle: Handle,
    pub placement: Placement,
    pub start: Pixel,
}

impl Drag {
    /// The change in the world for a place of the pointer, and that change in words. `None` if the pointer is beyond the
    /// handle's horizon.
    pub fn change(&self, pointer: Pixel, steps: Option<Steps>) -> Option<(DAffine3, String)> {
        let Placement { view, centre, size } = self.placement;
        let axis = DVec3::AXES[self.handle.axis()];
        let snapped = |value: f64, step: Option<f64>| {
            step.map_or(value, |step| (value / step).round() * step)
        };
        let shift = match self.handle {
            Handle::Arrow(_) => {
                let along = |pixel| sight::along_line(&view, pixel, centre, axis);
                axis * (along(pointer) - along(self.start))
            }
            Handle::Square(_) => self.in_plane(pointer)? - self.in_plane(self.start)?,
            Handle::Arc(_) => {
                let (from, to) = (self.in_plane(self.start)?, self.in_plane(pointer)?);
                let radians = from.cross(to).dot(axis).atan2(from.dot(to));
                let degrees = snapped(radians.to_degrees(), steps.map(|steps| steps.degrees));
                let turn = DAffine3::from_axis_angle(axis, degrees.to_radians());
                let about_centre =
                    DAffine3::from_translation(centre) * turn * DAffine3::from_translation(-centre);
                return Some((about_centre, format!("{}°", rounded(degrees, 1000.0))));
            }
        };
        let shift = shift.map(|length| snapped(length, steps.map(|steps| steps.length)));
        let is_free =
            |own: &usize| (*own == self.handle.axis()) == matches!(self.handle, Handle::Arrow(_));
        let text =
            |own: usize| format!("{} {}", &"XYZ"[own..=own], rounded(shift[own], size * 10.0));
        let texts: Vec<_> = (0..3).filter(is_free).map(text).collect();
        shift
            .is_finite()
            .then(|| (DAffine3::from_translation(shift), texts.join("   ")))
    }

    /// From the centre to where a pixel's ray meets the handle's plane.
    fn in_plane(&self, pixel: Pixel) -> Option<DVec3> {
        let ray = self.placement.view.ray(pixel);
        let axis = self.handle.axis();
        let origin = ray.origin - self.placement.centre;
        let distance = -origin[axis] / ray.direction[axis];
        let mut point = origin + ray.direction * distance;
        point[axis] = 0.0;
        (distance > 0.0 && point.is_finite()).then_some(point)
    }
}

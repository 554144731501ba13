//! How a view sees a point: from where, how deep, and whether anything is in the way.

use glam::{DVec2, DVec3};

use vkpick::scene::{Bounds, Projection, Ray, Scene, Section, View};
use vkpick::{Filter, Method, Pixel, RayCaster};

/// A point lies on its own surface, so only what is this share of its distance in front of it hides it.
const DEPTH_TOLERANCE: f64 = 1e-4;

/// Whether no surface is between the eye and a point.
pub fn is_unobstructed(caster: &RayCaster, view: &View, point: DVec3) -> bool {
    let depth = depth(view, point);
    if depth <= 0.0 {
        return false;
    }
    let origin = if is_orthographic(view) {
        point - forward(view) * depth
    } else {
        view.camera().eye
    };
    let ray = Ray {
        origin,
        direction: point - origin,
    };
    let least = origin.distance(point) * (1.0 - DEPTH_TOLERANCE);
    let hits = caster.cast_ray(ray, Method::Ray, false, &Filter::default());
    hits.is_ok_and(|hits| hits.iter().all(|hit| hit.distance >= least))
}

/// Whether a section has removed a point. One that lies on a cut, give or take `tolerance`, remains.
pub fn is_cut_away(scene: &Scene, point: DVec3, tolerance: f64) -> bool {
    let is_beyond = |plane: &Section| {
        plane.normal.dot(point) - plane.distance > tolerance * plane.normal.length()
    };
    let is_outside =
        |bounds: Bounds| (bounds.min - point).max(point - bounds.max).max_element() > tolerance;
    scene.sections().iter().any(is_beyond) || scene.section_box().is_some_and(is_outside)
}

pub fn is_orthographic(view: &View) -> bool {
    matches!(view.camera().projection, Projection::Orthographic { .. })
}

/// The unit vector along the view axis.
pub fn forward(view: &View) -> DVec3 {
    let [.., back] = view.camera().axes();
    -back
}

pub fn depth(view: &View, point: DVec3) -> f64 {
    (point - view.camera().eye).dot(forward(view))
}

/// The unit vector along which the eye sees a point.
pub fn line_to(view: &View, point: DVec3) -> DVec3 {
    if is_orthographic(view) {
        forward(view)
    } else {
        (point - view.camera().eye).normalize_or_zero()
    }
}

/// How far along a line the point is that is nearest to a pixel's ray. `direction` has unit length.
pub fn along_line(view: &View, pixel: Pixel, origin: DVec3, direction: DVec3) -> f64 {
    let ray = view.ray(pixel);
    let across = direction.reject_from_normalized(ray.direction);
    (ray.origin - origin).dot(across) / across.length_squared()
}

pub fn centre_of(pixel: Pixel) -> DVec2 {
    DVec2::new(pixel.x.into(), pixel.y.into()) + 0.5
}

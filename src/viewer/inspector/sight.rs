//! Whether a point of the model can be seen, for what is painted over the picture.

use glam::DVec3;

use crate::scene::{Ray, Scene, View};
use crate::{Filter, Method, RayCaster};

/// A point lies on its own surface, so only what is this share of its distance in front of it hides it.
const DEPTH_TOLERANCE: f64 = 1e-4;

/// Whether no surface is between the eye and a point.
pub(super) fn is_unobstructed(caster: &RayCaster, view: &View, point: DVec3) -> bool {
    let Some(at) = view.project(point) else {
        return false;
    };
    let origin = view.ray_through(at).origin;
    let ray = Ray {
        origin,
        direction: point - origin,
    };
    let least = origin.distance(point) * (1.0 - DEPTH_TOLERANCE);
    let hits = caster.cast_ray(ray, Method::Ray, false, &Filter::default());
    hits.is_ok_and(|hits| hits.iter().all(|hit| hit.distance >= least))
}

/// Whether a section has removed a point. One that lies on a cut, give or take `tolerance`, remains.
pub(super) fn is_cut_away(scene: &Scene, point: DVec3, tolerance: f64) -> bool {
    let mut planes = scene.cutting_planes().iter();
    planes.any(|plane| plane.height(point) > tolerance * plane.normal.length())
}

/// How long a pixel is at the depth of a point.
pub(super) fn pixel_size(view: &View, point: DVec3) -> f64 {
    view.homogeneous(point).z.abs() / view.focal.y
}

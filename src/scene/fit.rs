//! The sphere, box and capsule that stand in for an object that has no proxies of its own.
//!
//! All three are centred on the mesh's box, and the capsule lies along its longest side. They hold every keyframe.

use glam::{DAffine3, DVec3};

use super::solid::{Solid, stretch};
use super::{Bounds, ClusteredMesh, Object, Scene};
use crate::query::Method;

/// Relative room for the rounding of blended keyframes and of the ray tests.
const SLACK: f64 = 1e-6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    sphere_radius: f64,
    capsule_radius: f64,
    /// From the centre to one end of the capsule's segment.
    capsule_arm: DVec3,
}

impl Fit {
    fn of_mesh(mesh: &ClusteredMesh) -> Self {
        let primitives = &mesh.mesh.primitives;
        let used: Vec<Vec<u32>> = primitives
            .iter()
            .map(|primitive| primitive.used_vertices().collect())
            .collect();
        Self::of_points(mesh.bounds.to_f64(), || {
            primitives.iter().zip(&used).flat_map(|(primitive, used)| {
                let frames = primitive
                    .keyframes
                    .iter()
                    .map(|frame| &frame.positions)
                    .chain([&primitive.positions]);
                frames.flat_map(|frame| used.iter().map(|&index| frame[index as usize].as_dvec3()))
            })
        })
    }

    fn of_points<I: Iterator<Item = DVec3>>(bounds: Bounds, points: impl Fn() -> I) -> Self {
        let (centre, axis) = (bounds.centre(), DVec3::AXES[bounds.size().max_position()]);
        let offsets = || {
            let offsets = points().map(|point| point - centre);
            offsets.map(|offset| {
                (
                    offset.dot(axis).abs(),
                    (offset * (1.0 - axis)).length_squared(),
                )
            })
        };
        let (sphere, capsule) = offsets().fold(
            (0.0_f64, 0.0_f64),
            |(sphere, capsule), (along, across_squared)| {
                (
                    sphere.max(along * along + across_squared),
                    capsule.max(across_squared),
                )
            },
        );
        let arm = offsets()
            .map(|(along, across_squared)| along - (capsule - across_squared).sqrt())
            .fold(0.0, f64::max);
        Self {
            sphere_radius: sphere.sqrt(),
            capsule_radius: capsule.sqrt(),
            capsule_arm: axis * arm,
        }
    }
}

impl Scene {
    /// The solid in the world that a proxy method tests by default; `None` for other methods and empty meshes.
    pub(super) fn fitted_solid(&self, object: &Object, method: Method) -> Option<Solid> {
        let posed = self.posed(object);
        let bounds = Some(posed.local_bounds).filter(|bounds| !bounds.is_empty())?;
        let slack = bounds.reach().max_element() * SLACK;
        let fit = || match posed.deformation {
            // The solids are symmetric, so one corner of the pose's box speaks for all eight.
            Some(_) => Fit::of_points(bounds, || [bounds.max].into_iter()),
            None => *posed.mesh.fit.get_or_init(|| Fit::of_mesh(posed.mesh)),
        };
        let (arm, radius) = match method {
            Method::Box => {
                return Some(Solid::Box {
                    bounds: bounds.grown(slack),
                    transform: posed.world_from_local,
                });
            }
            Method::Sphere => (DVec3::ZERO, fit().sphere_radius),
            Method::Capsule => {
                let fit = fit();
                (fit.capsule_arm, fit.capsule_radius)
            }
            _ => return None,
        };
        let local = Solid::Round {
            ends: [bounds.centre() - arm, bounds.centre() + arm],
            radius: radius + slack,
        };
        let mut solid = local.transformed(&posed.world_from_local);
        if let (Solid::Round { radius, .. }, Some(pose)) = (&mut solid, self.pose_of(object)) {
            // An uneven scale in the animation must not push the solid out of `lasting_fit_bounds`.
            *radius = radius.min(radius_around(pose.bounds, &object.transform));
        }
        Some(solid)
    }

    /// Holds the object's fitted solids for as long as [`Self::lasting_bounds`] holds the object.
    pub(super) fn lasting_fit_bounds(&self, object: &Object) -> Bounds {
        if object.pose.is_some() {
            let animated = self.lasting_local_bounds(object);
            return self
                .lasting_bounds(object)
                .grown(radius_around(animated, &object.transform));
        }
        let (mesh, placement) = (&self.meshes[object.mesh], self.placement(object));
        let (bounds, fit) = (
            mesh.bounds.to_f64(),
            mesh.fit.get_or_init(|| Fit::of_mesh(mesh)),
        );
        let (matrix, stretch) = (placement.matrix3, stretch(&placement.matrix3));
        let capsule = (matrix * fit.capsule_arm).abs() + fit.capsule_radius * stretch;
        let reach = capsule
            .max(matrix.abs() * bounds.size() / 2.0)
            .max(DVec3::splat(fit.sphere_radius * stretch));
        let centre = placement.transform_point3(bounds.centre());
        Bounds {
            min: centre - reach,
            max: centre + reach,
        }
        .grown(bounds.reach().max_element() * stretch * 2.0 * SLACK)
    }
}

/// The radius of a sphere around a transformed box.
fn radius_around(bounds: Bounds, transform: &DAffine3) -> f64 {
    bounds.size().length() / 2.0 * stretch(&transform.matrix3)
}
